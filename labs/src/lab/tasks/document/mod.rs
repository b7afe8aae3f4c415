//! The JSON form of a program, which `starters/README.md` describes to students.

mod answer;
mod nest;
mod routines;

use std::fmt::{self, Display, Formatter};

use do10_ir::{BinaryOp, Cfg, Expr, Instr, Item, Operand, Program, Routine, StmtId, Test, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::lab::marking::nests::Nest;
use nest::NestDocument;
use routines::RoutineDocument;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Document {
    version: u32,
    inputs: Vec<String>,
    blocks: Vec<Block>,
    /// For the task that finds the blocks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    statements: Vec<Statement>,
    /// For the task that writes the statements.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assignments: Vec<Assignment>,
    /// For the task on calls, which has no blocks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    routines: Vec<RoutineDocument>,
    /// For the tasks on loop nests, which have no blocks.
    #[serde(flatten)]
    nest: Option<NestDocument>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Block {
    name: String,
    #[serde(skip_deserializing)]
    preds: Vec<String>,
    #[serde(skip_deserializing)]
    succs: Vec<String>,
    statements: Vec<Statement>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Statement {
    #[serde(skip_deserializing)]
    line: usize,
    op: String,
    dest: Option<String>,
    #[serde(default)]
    args: Vec<Atom>,
    #[serde(skip_serializing_if = "Option::is_none")]
    test: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    target_line: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sources: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "each of `args` must be a name or a whole number")]
enum Atom {
    Name(String),
    Number(i64),
}

#[derive(Clone, Debug, Serialize)]
struct Assignment {
    dest: String,
    tree: Tree,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Tree {
    Leaf(Atom),
    Node { op: String, left: Box<Tree>, right: Box<Tree> },
}

impl Document {
    /// `None` if the fragment uses more of 3AC than code tasks do.
    pub fn of(routine: &Routine, cfg: &Cfg) -> Option<Document> {
        let name = |block| cfg.name(block).to_string();
        let block = |block| {
            Some(Block {
                name: name(block),
                preds: cfg.preds(block).dedup().map(name).collect(),
                succs: cfg.succs(block).dedup().map(name).collect(),
                statements: cfg
                    .stmts(block)
                    .iter()
                    .map(|&id| Statement::of(routine, cfg, id))
                    .collect::<Option<_>>()?,
            })
        };
        let inputs = routine.inputs.iter().map(|&var| routine[var].name.to_string()).collect();
        let blocks = cfg.nodes().map(block).collect::<Option<_>>()?;
        Some(Document { version: VERSION, inputs, blocks, ..Document::default() })
    }

    pub(crate) fn of_nest(nest: &Nest, with_vectors: bool) -> Option<Document> {
        Some(Document { version: VERSION, nest: Some(NestDocument::of(nest, with_vectors)?), ..Document::default() })
    }

    pub(crate) fn of_routines(program: &Program) -> Option<Document> {
        let routines = program.routines.values().map(|routine| RoutineDocument::of(program, routine));
        Some(Document { version: VERSION, routines: routines.collect::<Option<_>>()?, ..Document::default() })
    }

    /// The same statements in one list, whose jumps name lines.
    pub(crate) fn flattened(mut self) -> Document {
        let mut first_lines = FxHashMap::default();
        for block in self.blocks.drain(..) {
            first_lines.insert(block.name, self.statements.len() + 1);
            self.statements.extend(block.statements);
        }
        for statement in &mut self.statements {
            statement.target_line = statement.target.take().map(|target| first_lines[&target]);
        }
        self
    }

    /// The trees that straight-line code was lowered from, and an empty block to lower them into.
    pub(crate) fn raised(mut self) -> Option<Document> {
        let [_, block, _] = &mut self.blocks[..] else { return None };
        let mut temporaries: FxHashMap<String, Tree> = FxHashMap::default();
        for Statement { op, dest, args, .. } in block.statements.drain(..) {
            let mut operands =
                args.into_iter().map(|arg| temporaries.remove(&arg.to_string()).unwrap_or(Tree::Leaf(arg)));
            let tree = match (operands.next()?, operands.next()) {
                (only, None) => only,
                (left, Some(right)) => Tree::Node { op, left: left.into(), right: right.into() },
            };
            match dest? {
                dest if do10_ir::is_temporary_name(&dest) => _ = temporaries.insert(dest, tree),
                dest => self.assignments.push(Assignment { dest, tree }),
            }
        }
        Some(self)
    }
}

impl Statement {
    fn of(routine: &Routine, cfg: &Cfg, id: StmtId) -> Option<Statement> {
        let instr = &routine[id].instr;
        let name = |var: VarId| routine[var].name.to_string();
        let mut statement =
            Statement { line: cfg.position(id) + 1, dest: instr.dest().map(name), ..Statement::default() };
        statement.target = instr.targets().first().map(|&label| cfg.name(cfg.block_at(label)).to_string());
        let mut operands = Vec::new();
        instr.each_operand(|operand| operands.push(operand));
        let op = match instr {
            Instr::Assign { value: Expr::Copy(Operand::Addr(var)), .. } => {
                operands = vec![Operand::Var(*var)];
                "address"
            }
            Instr::Assign { value: Expr::Copy(_), .. } => "copy",
            Instr::Assign { value: Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), ..), .. } => {
                op.spelling()
            }
            Instr::Assign { value: Expr::Deref(_), .. } => "load",
            Instr::Store { offset: None, .. } => "store",
            Instr::Print(print) if print.items.iter().all(|item| matches!(item, Item::Value(_))) => "print",
            Instr::Goto(_) => "goto",
            Instr::Branch(branch) if branch.when && branch.otherwise.is_none() => {
                let Test::Compare(test, ..) = branch.test else { return None };
                statement.test = Some(test.spelling().into());
                "if"
            }
            Instr::Phi(phi) => {
                let args = phi.args.iter().map(|&(way, arg)| (cfg.source(cfg.block_of(id), way), arg));
                let args = args.sorted_by_key(|arg| arg.0).dedup_by(|a, b| a.0 == b.0);
                (statement.sources, operands) = args.map(|(source, arg)| (cfg.name(source).to_string(), arg)).unzip();
                "phi"
            }
            _ => return None,
        };
        let atom = |operand: Operand| operand.var().map(name).map(Atom::Name).or(operand.int().map(Atom::Number));
        let args = operands.into_iter().map(atom).collect::<Option<Vec<_>>>()?;
        (op == "goto" || !args.is_empty()).then(|| Statement { op: op.into(), args, ..statement })
    }
}

/// As 3AC that reads back, with the names and numbers that the JSON has.
impl Display for Document {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let is_named = |name: &String| {
            let mut statements = self.blocks.iter().flat_map(|block| &block.statements);
            statements.any(|each| each.target.as_ref() == Some(name) || each.sources.contains(name))
        };
        let shown = self.blocks.iter().filter(|block| !block.statements.is_empty() || is_named(&block.name));
        let width = shown.clone().map(|block| block.name.len().min(12) + 1).max().unwrap_or(0);
        for block in shown {
            let mut label = format!("{}:", block.name);
            if block.statements.is_empty() {
                writeln!(f, "{label}")?;
            }
            for statement in &block.statements {
                writeln!(f, "{:width$}{statement}", std::mem::take(&mut label))?;
            }
        }
        for routine in &self.routines {
            routine.fmt(f)?;
        }
        if let Some(nest) = &self.nest {
            nest.fmt(f)?;
        }
        for statement in &self.statements {
            writeln!(f, "{statement}")?;
        }
        self.assignments.iter().try_for_each(|Assignment { dest, tree }| writeln!(f, "{dest} = {tree}"))
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, " {:2}. ", self.line)?;
        if let Some(dest) = &self.dest {
            write!(f, "{dest} = ")?;
        }
        let target = self.target.clone().or(self.target_line.map(|line| line.to_string())).unwrap_or_default();
        match (self.op.as_str(), &self.args[..]) {
            ("copy", [a]) => write!(f, "{a}"),
            ("address", [a]) => write!(f, "&{a}"),
            ("load", [a]) => write!(f, "*{a}"),
            ("store", [a, b]) => write!(f, "*{a} = {b}"),
            ("goto", _) => write!(f, "goto {target}"),
            ("if", [a, b]) => write!(f, "if {a} {} {b} goto {target}", self.test.as_deref().unwrap_or_default()),
            ("call", args) => write!(f, "call {target}({})", args.iter().map(Atom::passed).format(", ")),
            ("print", args) => write!(f, "print {}", args.iter().format(", ")),
            ("phi", args) => {
                let pairs = self.sources.iter().zip(args).map(|(source, arg)| format!("{source}: {arg}"));
                write!(f, "phi({})", pairs.format(", "))
            }
            (op, args) => write!(f, "{}", args.iter().format(&format!(" {op} "))),
        }
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Atom::Name(name) => name.fmt(f),
            Atom::Number(number) => number.fmt(f),
        }
    }
}

impl Display for Tree {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let bracketed = |tree: &Tree| if let Tree::Leaf(atom) = tree { atom.to_string() } else { format!("({tree})") };
        match self {
            Tree::Leaf(atom) => atom.fmt(f),
            Tree::Node { op, left, right } => write!(f, "{} {op} {}", bracketed(left), bracketed(right)),
        }
    }
}
