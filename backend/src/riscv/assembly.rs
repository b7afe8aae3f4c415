//! Machine code as a file for the GNU assembler: the routines, their data, and the support that they call.

mod data;
mod start;
mod support;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Formatter, Write};

use do10_ir::machine::{Instruction, Names, Reg, Stage, Symbol, symbols};
use do10_ir::{Cfg, EntityRef, Program, Routine, RoutineId, Span, VarId};
use indexmap::IndexSet;

pub(crate) use start::{RETURNED, RETURNED_VALUE};
pub use support::support_in;

/// A jump reaches a megabyte either way. A routine with more instructions than this may need to go further.
const LONGEST_NEAR: usize = 100_000;

#[derive(Clone, Debug, Default)]
pub struct Assembly {
    pub text: String,
    /// Where each of the program's own instructions starts in the text, and the source that it came from.
    origins: Vec<(usize, Span)>,
}

impl Assembly {
    /// Of a program whose frames have been laid out.
    pub fn new(program: &Program) -> Assembly {
        Assembly::of(program, &program.defined().map(|(id, _)| id).collect::<Vec<_>>())
    }

    /// With only these routines, which are in order.
    pub fn of(program: &Program, routines: &[RoutineId]) -> Assembly {
        let mut file = File { program, assembly: Assembly::default(), used: Used::default(), labels: 0 };
        file.assembly.text.push_str("    .text\n");
        for (id, routine) in program.defined().filter(|(id, _)| routines.binary_search(id).is_ok()) {
            assert_eq!(routine.stage, Stage::Framed, "only a routine with its frame can be assembled");
            file.routine(id, routine);
        }
        let File { mut assembly, mut used, .. } = file;
        let entry = program.entry().filter(|entry| routines.binary_search(entry).is_ok()).map(|id| &program[id]);
        data::write(&mut assembly.text, program, entry, &mut used);
        support::write(&mut assembly.text, entry, used.library.get_mut());
        assembly
    }

    /// The source of the instruction at some place in the text, if it is one of the program's own.
    pub fn source_of(&self, at: Span) -> Option<Span> {
        let line = self.text[..at.range().start].rfind('\n').map_or(0, |end| end + 1);
        let nth = self.origins.binary_search_by_key(&line, |origin| origin.0).ok()?;
        Some(self.origins[nth].1).filter(|&span| span != Span::default())
    }
}

/// What the instructions name, which must then be written too.
#[derive(Default)]
struct Used {
    constants: RefCell<IndexSet<Symbol>>,
    statics: RefCell<BTreeSet<VarId>>,
    library: RefCell<BTreeSet<&'static str>>,
}

struct File<'a> {
    program: &'a Program,
    assembly: Assembly,
    used: Used,
    labels: usize,
}

impl File<'_> {
    fn routine(&mut self, id: RoutineId, routine: &Routine) {
        let (cfg, name, text) = (Cfg::new(routine), symbols::routine(routine), &mut self.assembly.text);
        let mut labels = vec![None; cfg.size()];
        for target in routine.instrs().flat_map(|instr| instr.targets()) {
            labels[cfg.block_at(target).index()] = Some(0);
        }
        for label in labels.iter_mut().flatten() {
            self.labels += 1;
            *label = self.labels;
        }
        let names = Spelling { program: self.program, routine, cfg: &cfg, labels: &labels, used: &self.used };

        text.push('\n');
        if Some(id) != self.program.entry() {
            _ = writeln!(text, "    .globl {name}");
        }
        _ = writeln!(text, "{name}:");
        for block in cfg.nodes() {
            if let Some(label) = labels[block.index()] {
                _ = writeln!(text, ".L{label}:");
            }
            for &id in cfg.stmts(block) {
                let Some(instruction) = routine[id].instr.machine() else { continue };
                self.assembly.origins.push((text.len(), routine[id].span));
                match instruction.symbol.as_ref().filter(|_| routine.len() > LONGEST_NEAR) {
                    Some(target @ Symbol::Label(_)) => write_far(text, instruction, target, &names),
                    _ => write_instruction(text, instruction, &names),
                }
            }
        }
    }
}

fn write_instruction(text: &mut String, instruction: &Instruction, names: &Spelling) {
    _ = write!(text, "    {:<7} {}", instruction.op.name(), instruction.operands(names));
    text.truncate(text.trim_end().len());
    if let Some(Symbol::Real(value)) = instruction.symbol {
        _ = write!(text, "    # {value}");
    }
    text.push('\n');
}

/// A branch goes round a jump that can reach anywhere.
fn write_far(text: &mut String, instruction: &Instruction, target: &Symbol, names: &Spelling) {
    if let Some(op) = instruction.op.opposite() {
        let round = Instruction { op, symbol: Some(Symbol::Library("1f")), ..instruction.clone() };
        write_instruction(text, &round, names);
    }
    _ = writeln!(text, "    jump    {}, t6\n1:", fmt::from_fn(|f| names.write_symbol(f, target)));
}

struct Spelling<'a> {
    program: &'a Program,
    routine: &'a Routine,
    cfg: &'a Cfg,
    /// Each block's number, if a jump leads to it.
    labels: &'a [Option<usize>],
    used: &'a Used,
}

impl Names for Spelling<'_> {
    fn write_register(&self, f: &mut Formatter, reg: Reg) -> fmt::Result {
        f.write_str(reg.name().expect("registers have been allocated"))
    }

    fn write_symbol(&self, f: &mut Formatter, symbol: &Symbol) -> fmt::Result {
        match *symbol {
            Symbol::Label(label) => write!(f, ".L{}", self.labels[self.cfg.block_at(label).index()].unwrap_or(0)),
            Symbol::Routine(id) => f.write_str(&symbols::routine(&self.program[id])),
            Symbol::Area(area) => f.write_str(&symbols::area(&self.program.areas[area])),
            Symbol::Library(name) => {
                self.used.library.borrow_mut().insert(name);
                f.write_str(name)
            }
            Symbol::Static(var) => {
                self.used.statics.borrow_mut().insert(var);
                f.write_str(&symbols::variable(&self.routine[var].name))
            }
            Symbol::Real(_) | Symbol::Text(_) => {
                write!(f, ".LC{}", self.used.constants.borrow_mut().insert_full(symbol.clone()).0)
            }
            Symbol::Slot(_) | Symbol::Incoming => unreachable!("the frame has been laid out"),
        }
    }
}
