//! Where the values of a loop's registers are, part way through a run of copies.
//!
//! A step or a copy is not made, but noted: after `addi %p, %p, 8`, the value of `%p` is what that register holds, and 8
//! more. Every other result gets a new register, so nothing that a note rests on is overwritten.

use std::collections::{BTreeMap, VecDeque};

use do10_ir::machine::{Instruction, Op, Reg};
use do10_ir::{BitSet, EntityRef, StepEditor};

/// Each load that is remembered may hold a register until it is forgotten.
const MOST_REMEMBERED: usize = 12;

/// What a register holds, and a constant that fits an immediate.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Value {
    pub(super) holder: Reg,
    pub(super) offset: i64,
}

#[derive(Default)]
pub(super) struct Values {
    /// Any other register holds its own value.
    noted: BTreeMap<Reg, Value>,
    /// The latest loads that would still give the same result.
    loads: VecDeque<Instruction>,
}

impl Value {
    pub(super) fn held_by(holder: Reg) -> Value {
        Value { holder, offset: 0 }
    }

    /// The instruction that puts it in a register.
    pub(super) fn put_in(self, step: &StepEditor, rd: Reg) -> Instruction {
        match self.offset {
            0 => Instruction::copy(rd.bank(step), rd, self.holder),
            offset => Instruction::immediate(Op::Addi, rd, self.holder, offset),
        }
    }
}

impl Values {
    pub(super) fn of(&self, reg: Reg) -> Value {
        self.noted.get(&reg).copied().unwrap_or(Value::held_by(reg))
    }

    pub(super) fn note(&mut self, reg: Reg, value: Value) {
        self.noted.insert(reg, value);
    }

    /// The register that already has what a load would read.
    pub(super) fn loaded(&self, load: &Instruction) -> Option<Reg> {
        self.loads.iter().find(|it| (it.op, it.rs1, it.imm) == (load.op, load.rs1, load.imm)).map(|it| it.rd)
    }

    pub(super) fn remember(&mut self, load: Instruction) {
        if self.loads.len() == MOST_REMEMBERED {
            self.loads.pop_front();
        }
        self.loads.push_back(load);
    }

    /// Forgets the loads whose bytes a store may change.
    pub(super) fn forget(&mut self, store: &Instruction) {
        let end = |access: &Instruction| access.imm + access.width().expect("it loads or stores");
        self.loads.retain(|load| {
            let has_same_base = load.rs1 == store.rs1 && store.symbol.is_none();
            load.region != store.region || has_same_base && (end(load) <= store.imm || end(store) <= load.imm)
        });
    }

    /// The code that gives each live register its own value again. It is a parallel copy, as on leaving SSA form.
    pub(super) fn settling(&self, step: &mut StepEditor, live: &BitSet) -> Vec<Instruction> {
        let mut waiting: Vec<(Reg, Value)> = self.noted.iter().map(|(&reg, &value)| (reg, value)).collect();
        waiting.retain(|&(reg, value)| live.contains(reg.index()) && value != Value::held_by(reg));
        let mut code = Vec::new();
        while !waiting.is_empty() {
            let is_needed = |reg: Reg| waiting.iter().any(|&(other, value)| other != reg && value.holder == reg);
            if let Some(nth) = waiting.iter().position(|&(reg, _)| !is_needed(reg)) {
                let (reg, value) = waiting.remove(nth);
                code.push(value.put_in(step, reg));
            } else {
                // They form cycles, and a spare register breaks one.
                let (reg, value) = waiting[0];
                let spare = another_like(step, reg);
                code.push(value.put_in(step, spare));
                waiting[0].1 = Value::held_by(spare);
            }
        }
        code
    }
}

pub(super) fn another_like(step: &mut StepEditor, reg: Reg) -> Reg {
    let ty = step[reg.var().expect("it is virtual")].ty;
    step.temporary(ty).into()
}
