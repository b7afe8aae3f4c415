//! Reads the program that a student's code gives back.

use do10_ir::Program;
use do10_lang::{Language, Options, Source};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Atom, Block, Document, Statement};
use crate::lab::marking::first_version_of;
use crate::lab::tasks::programs::TESTS;

/// A run is bounded in statements, so each must be small.
const MOST_ARGS: usize = 32;

impl Document {
    /// Reads a student's blocks as a program with these inputs. Gives their listing too.
    pub(crate) fn rewritten(&self, mut blocks: Vec<Block>) -> Result<(Program, String), String> {
        check(&blocks)?;
        // A phi must open a basic block, and falling in does not start one.
        for index in 1..blocks.len() {
            let opens_with_phi = blocks[index].statements.first().is_some_and(|first| first.op == "phi");
            if opens_with_phi && blocks[index - 1].statements.last().is_none_or(|last| last.target.is_none()) {
                let target = Some(blocks[index].name.clone());
                blocks[index - 1].statements.push(Statement { op: "goto".into(), target, ..Statement::default() });
            }
        }
        self.read_first_versions(&mut blocks);
        for (each, line) in blocks.iter_mut().flat_map(|block| &mut block.statements).zip(1..) {
            each.line = line;
        }

        // Wide variables, since computing a value early is no mistake even if it would overflow.
        let names = blocks.iter().flat_map(|block| &block.statements).flat_map(Statement::names).chain(&self.inputs);
        let declarations: String = names.unique().map(|name| format!("integer*8 `{name}`\n")).collect();
        let listing = Document { blocks, ..Document::default() }.to_string();
        let source = Source::new("answer", &format!("{declarations}results (none)\n{listing}"));
        match do10_lang::read(&source, Language::Tac, &Options { strict: true, ..Options::default() }) {
            Ok(reading) if reading.program.entry().is_some() => Ok((reading.program, listing)),
            Ok(_) => Err("it has no statements".into()),
            Err(errors) => {
                let line = source.text.lines().nth(source.line(errors[0].span) - 1).unwrap_or_default();
                Err(format!("in `{}`, {}", line.trim(), errors[0].message))
            }
        }
    }

    /// Makes `a_0` the input `a`, unless something assigns it.
    fn read_first_versions(&self, blocks: &mut [Block]) {
        let statements = blocks.iter().flat_map(|block| &block.statements);
        let assigned: FxHashSet<String> = statements.filter_map(|statement| statement.dest.clone()).collect();
        for arg in blocks.iter_mut().flat_map(|block| &mut block.statements).flat_map(|statement| &mut statement.args) {
            if let Atom::Name(name) = arg
                && let Some(input) = self.inputs.iter().find(|input| Some(input.as_str()) == first_version_of(name))
                && !assigned.contains(name)
                && !assigned.contains(input)
            {
                name.clone_from(input);
            }
        }
    }
}

fn check(blocks: &[Block]) -> Result<(), String> {
    let mut known = FxHashSet::default();
    for Block { name, .. } in blocks {
        check_name(name)?;
        if !known.insert(name) {
            return Err(format!("two blocks are called {name}"));
        }
    }
    for block in blocks {
        for (index, statement) in block.statements.iter().enumerate() {
            let fault = |fault| format!("in statement {} of {}, {fault}", index + 1, block.name);
            statement.check().map_err(fault)?;
            if let Some(name) = statement.target.iter().chain(&statement.sources).find(|name| !known.contains(name)) {
                return Err(fault(format!("there is no block `{name}`")));
            }
            if statement.target.is_some() && index + 1 < block.statements.len() {
                return Err(fault("a jump is not the last of its block".into()));
            }
        }
    }
    Ok(())
}

fn check_name(name: &str) -> Result<(), String> {
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .split('.')
            .all(|piece| !piece.is_empty() && piece.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    match name.parse::<i64>() {
        _ if is_name => Ok(()),
        Ok(number) => Err(format!("\"{name}\" is a string; write the constant as the number {number}")),
        Err(_) => Err(format!("`{name}` is not a name, which is a letter and then letters, digits, `_` and `.`")),
    }
}

impl Statement {
    fn check(&self) -> Result<(), String> {
        let op = self.op.as_str();
        let (assigns, operands, jumps) = match op {
            "copy" => (true, 1, false),
            "+" | "-" | "*" | "/" | "%" => (true, 2, false),
            "phi" => (true, self.sources.len().max(1), false),
            "print" => (false, self.args.len().max(1), false),
            "goto" => (false, 0, true),
            "if" => (false, 2, true),
            _ => return Err(format!("`{op}` is not an op that a rewritten program may have")),
        };
        let needs =
            |wanted: bool, field| Err(format!("`{op}` {} `{field}`", if wanted { "needs a" } else { "has no" }));
        if self.args.len() > MOST_ARGS {
            return Err(format!("there are more than {MOST_ARGS} `args`"));
        } else if self.dest.is_some() != assigns {
            return needs(assigns, "dest");
        } else if self.target.is_some() != jumps {
            return needs(jumps, "target");
        } else if op == "phi" && self.args.len() != self.sources.len() {
            return Err("`phi` needs as many `sources` as `args`".into());
        } else if self.args.len() != operands {
            return Err(format!("`{op}` takes {operands} `args`, not {}", self.args.len()));
        } else if op == "if" && !self.test.as_deref().is_some_and(|test| TESTS.contains(&test)) {
            return Err(format!("the `test` of an `if` is one of {}", TESTS.join(" ")));
        }
        self.names().try_for_each(|name| check_name(name))
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.dest
            .iter()
            .chain(self.args.iter().filter_map(|arg| if let Atom::Name(name) = arg { Some(name) } else { None }))
    }
}
