//! Watches a run for an [`Observer`], and notes what it reads that nothing has given a value.

use std::ops::Range;

use do10_ir::machine::{Form, Op, Reg, RegSet};
use do10_ir::run::{Datum, Observer, Site, Trap};
use do10_ir::{BlockId, EntityRef, RoutineId, StmtId, Storage, Type, Value, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::in_register;
use super::variables::{Placed, Variables, write};
use crate::riscv::simulator::PerRegister;
use crate::riscv::simulator::decode::Step;
use crate::riscv::simulator::memory::Memory;

/// What may hold anything when a run starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unset {
    Register(Reg),
    /// All of it below `sp`.
    Stack,
    Variable(VarId),
}

/// What a run finds there in place of zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rubbish {
    pub sign: i64,
    /// The only thing to spoil, if not everything.
    pub only: Option<Unset>,
}

impl Rubbish {
    pub const NONE: Rubbish = Rubbish { sign: 0, only: None };

    pub(super) fn spoils(self, unset: Unset) -> bool {
        self.sign != 0 && self.only.is_none_or(|only| only == unset)
    }

    /// Neighbours differ, so that they cannot cancel. Each is far from zero, as an integer and as a real.
    pub(super) fn word(self, nth: i64) -> i64 {
        self.sign * (0x4110_0003 + 4 * (nth % 1024))
    }

    pub(super) fn fill(self, registers: &mut PerRegister<i64>, which: RegSet) {
        for reg in which.iter() {
            let word = if self.spoils(Unset::Register(reg)) { self.word(reg.index() as i64) } else { 0 };
            let is_float = reg.index() >= Reg::PHYSICAL / 2;
            registers[reg.index()] =
                if is_float { (word as f64).to_bits() as i64 } else { word << 32 | word & 0xffff_ffff };
        }
    }
}

/// To an observer, assembly is one routine whose statements are its instructions.
pub fn site_of(instruction: usize) -> Site {
    Site { routine: RoutineId::new(0), stmt: StmtId::new(instruction) }
}

/// Each way out of a branch is a block of that routine.
pub fn branch_block(instruction: usize, is_taken: bool) -> BlockId {
    BlockId::new(1 + 2 * instruction + usize::from(is_taken))
}

/// A load or a store that took in only part of one of a variable's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Partial {
    pub var: VarId,
    /// The index of the instruction.
    pub at: usize,
    pub writes: bool,
}

/// A variable that holds numbers, and the bytes in each.
struct Numbers {
    placed: Placed,
    size: i64,
}

impl Numbers {
    fn are_cut_by(&self, access: Range<i64>) -> bool {
        let Placed { addresses, origin, .. } = &self.placed;
        [access.start, access.end].iter().any(|edge| addresses.contains(edge) && (edge - origin) % self.size != 0)
    }
}

pub(in crate::riscv::simulator) struct Witness<'r> {
    observer: &'r mut dyn Observer,
    rubbish: Rubbish,
    /// For each region of memory, the arrays there that the observer fills, and the scalars that have no value.
    watched: FxHashMap<usize, Vec<Placed>>,
    /// For each segment, where the program's variables lie in it. The rest is the assembly's own data.
    shared: FxHashMap<usize, Vec<Range<i64>>>,
    /// For each region, the program's integers and reals there.
    numbers: FxHashMap<usize, Vec<Numbers>>,
    /// The addresses of the watched words that have values.
    assigned: FxHashSet<i64>,
    /// The same for each word of the stack, from `sp` at the start downwards.
    on_stack: Vec<bool>,
    sp: i64,
    unset_registers: RegSet,
    /// The instruction in hand.
    at: usize,
    /// Each word that the observer gave, by its address.
    pub supplied: Vec<(i64, u32)>,
    pub unset_reads: Vec<(Unset, usize)>,
    pub own_stores: FxHashSet<usize>,
    pub partial: Option<Partial>,
}

impl<'r> Witness<'r> {
    pub(super) fn new(
        observer: &'r mut dyn Observer,
        variables: &Variables,
        given: &[Datum],
        memory: &Memory,
        rubbish: Rubbish,
    ) -> Witness<'r> {
        let mut watched = FxHashMap::<usize, Vec<Placed>>::default();
        let mut shared = FxHashMap::<usize, Vec<Range<i64>>>::default();
        let mut numbers = FxHashMap::<usize, Vec<Numbers>>::default();
        for placed in variables.placed.values().flatten() {
            if placed.ty.is_integer() || placed.ty.is_real() {
                // In COMMON or an EQUIVALENCE, half of a long number may be the whole of another.
                let may_overlap = matches!(variables.entry[placed.var].storage, Storage::Area { .. });
                let size = if may_overlap { 4 } else { placed.size() };
                numbers
                    .entry(memory.nearest(placed.origin))
                    .or_default()
                    .push(Numbers { placed: placed.clone(), size });
            }
            if memory.nearest(placed.origin) < memory.stack {
                shared.entry(memory.nearest(placed.origin)).or_default().push(placed.addresses.clone());
            }
            if observer.input_number(placed.var).is_some() || variables.unset.contains(&placed.var) {
                watched.entry(memory.nearest(placed.origin)).or_default().push(placed.clone());
            }
        }
        // Of arrays that share storage, the one with the least number is asked.
        for all in watched.values_mut() {
            all.sort_by_key(|placed| observer.input_number(placed.var));
        }
        let mut assigned = FxHashSet::default();
        for datum in given {
            if let Some(placed) = &variables.placed[datum.var]
                && let Some(address) = placed.address_of(&datum.place)
            {
                assigned.extend((address..address + placed.size()).step_by(4));
            }
        }
        let (on_stack, sp, unset_registers, at, supplied, unset_reads, own_stores) = Default::default();
        Witness {
            observer,
            rubbish,
            watched,
            shared,
            numbers,
            assigned,
            on_stack,
            sp,
            unset_registers,
            at,
            supplied,
            unset_reads,
            own_stores,
            partial: None,
        }
    }

    /// The program is about to be entered.
    pub(super) fn start(&mut self, unset_registers: RegSet, sp: i64) {
        (self.unset_registers, self.sp) = (unset_registers, sp);
        self.on_stack.clear();
    }

    #[inline(never)]
    pub(crate) fn executing(&mut self, at: usize, step: &Step, registers: &PerRegister<i64>) {
        self.at = at;
        if self.unset_registers.0 & (step.reads.0 | step.writes.0) != 0 {
            for reg in RegSet(self.unset_registers.0 & step.reads.0).iter() {
                self.note(Unset::Register(reg));
            }
            self.unset_registers.0 &= !step.writes.0;
        }
        let (a, b) = (registers[usize::from(step.sources[0])], registers[usize::from(step.sources[1])]);
        let is_branch = matches!(step.op.form(), Form::Branch | Form::BranchOnZero);
        if is_branch {
            self.observer.compared(at, site_of(at), Value::Int(a), Value::Int(b));
            self.observer.entered(site_of(at).routine, branch_block(at, step.op.compute(a, b, 0) != 0));
        } else if let Some([left, right]) = compared(step.op, a, b | step.imm) {
            self.observer.compared(at, site_of(at), left, right);
        } else if matches!(step.op, Op::Call | Op::Jal | Op::Ecall) {
            // Any of these may print.
            self.observer.printing(site_of(at));
        }
    }

    /// Gives each word that is about to be touched its first value, if it has none yet.
    #[inline(never)]
    pub(crate) fn touching(
        &mut self,
        memory: &mut Memory,
        address: i64,
        length: u64,
        writes: bool,
    ) -> Result<(), Trap> {
        memory.reach(address, length, writes)?;
        let (region, end) = (memory.nearest(address), address.wrapping_add(length as i64));
        if length == 0 {
            return Ok(());
        } else if region == memory.stack {
            return self.touch_stack(memory, address, end, writes);
        }
        if let Some(cut) = self.numbers.get(&region).and_then(|all| all.iter().find(|it| it.are_cut_by(address..end))) {
            self.partial.get_or_insert(Partial { var: cut.placed.var, at: self.at, writes });
        }
        let is_within = |variable: &Range<i64>| variable.start <= address && end <= variable.end;
        if writes && region < memory.stack && !self.shared.get(&region).is_some_and(|all| all.iter().any(is_within)) {
            self.own_stores.insert(self.at);
        }
        for nth in 0..self.watched.get(&region).map_or(0, Vec::len) {
            let addresses = &self.watched[&region][nth].addresses;
            let (first, end) = (address.max(addresses.start), end.min(addresses.end));
            for word in (first - (first - addresses.start) % 4..end).step_by(4) {
                if first < end && !self.assigned.contains(&word) {
                    self.touch_first(memory, &self.watched[&region][nth].clone(), word, writes)?;
                }
            }
        }
        Ok(())
    }

    fn touch_first(&mut self, memory: &mut Memory, placed: &Placed, word: i64, writes: bool) -> Result<(), Trap> {
        let Some(shape) = &placed.shape else {
            self.assigned.insert(word);
            if !writes {
                self.note(Unset::Variable(placed.var));
            }
            return Ok(());
        };
        // Storing what an element already holds is no change, so its first value matters to a store too.
        let element = placed.element_at(word);
        let offset = placed.offset_of(element);
        let mut bits = self.observer.element(placed.var, offset, shape.place(offset), placed.ty).bits();
        for word in (element..element + placed.size()).step_by(4) {
            if self.assigned.insert(word) {
                write(memory, word, 4, Value::Int(bits as i64))?;
                self.supplied.push((word, bits as u32));
            }
            bits >>= 32;
        }
        Ok(())
    }

    fn touch_stack(&mut self, memory: &mut Memory, address: i64, end: i64, writes: bool) -> Result<(), Trap> {
        for word in (address & !3..end.min(self.sp)).step_by(4) {
            let depth = (self.sp - word) as usize / 4;
            if depth >= self.on_stack.len() {
                self.on_stack.resize(2 * depth, false);
            }
            if !std::mem::replace(&mut self.on_stack[depth], true) && !writes {
                self.note(Unset::Stack);
                if self.rubbish.spoils(Unset::Stack) {
                    // It must not pass for a saved register, whose rubbish has the register's number.
                    write(memory, word, 4, Value::Int(self.rubbish.word((Reg::PHYSICAL + depth) as i64)))?;
                }
            }
        }
        Ok(())
    }

    fn note(&mut self, unset: Unset) {
        if self.unset_reads.iter().all(|read| read.0 != unset) {
            self.unset_reads.push((unset, self.at));
        }
    }
}

/// The two numbers that decide an instruction other than a branch. A division compares its divisor with zero.
fn compared(op: Op, a: i64, b: i64) -> Option<[Value; 2]> {
    use Op::*;
    Some(match op {
        Slt | Sltu | Sgt | Sgtu | Slti | Sltiu | Seqz | Snez | Sltz | Sgtz => [a, b].map(Value::Int),
        Div | Divu | Divw | Divuw | Rem | Remu | Remw | Remuw => [b, 0].map(Value::Int),
        FeqS | FltS | FleS | FgtS | FgeS | FminS | FmaxS => [a, b].map(|bits| in_register(Type::Real, bits)),
        FeqD | FltD | FleD | FgtD | FgeD | FminD | FmaxD => [a, b].map(|bits| in_register(Type::Double, bits)),
        _ => return None,
    })
}
