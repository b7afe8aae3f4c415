//! Input. A value that the input leaves out, as `1,,3` does, leaves its variable alone: `x = input(x)`.
//!
//! A variable that has no value yet has nothing to keep, so most READs become the textbook's plain `x = input`.

use do10_ir::{Expr, Instr, Operand, Position, StmtId, Storage, VarId, Wanted};
use rustc_hash::FxHashSet;

use super::Lowering;
use super::changes::Changes;
use crate::fortran::typed::{self, Designator, Item};

/// What tells whether a READ is the first to give its target a value.
#[derive(Default)]
pub(crate) struct History {
    /// The routine has been searched as far as this statement, and these variables found.
    searched: Option<StmtId>,
    touched: FxHashSet<VarId>,
    /// The counter of each open loop, if it has one.
    pub loops: Vec<Option<VarId>>,
    /// Which of the routine's outermost statements is in hand, and what that changes in more than one place.
    outermost: usize,
    repeated: Option<FxHashSet<VarId>>,
}

impl History {
    pub(crate) fn begin(&mut self, outermost: usize) {
        (self.outermost, self.repeated) = (outermost, None);
    }
}

impl Lowering<'_> {
    pub(super) fn read(&mut self, items: &[Item], is_open: bool) {
        let ends_plainly = matches!(items.last(), Some(Item::Target(_)));
        self.read_items(items, ends_plainly && !is_open);
        if !ends_plainly && !is_open {
            self.emit(Instr::input(None, true));
        }
    }

    pub(crate) fn read_items(&mut self, items: &[Item], last_ends_line: bool) {
        for (index, item) in items.iter().enumerate() {
            let ends_line = last_ends_line && index + 1 == items.len();
            match item {
                Item::Target(place) => {
                    let keeps = self.may_have_value(place);
                    if place.subscripts.is_empty() {
                        let (dest, operand) = (Some(place.var), keeps.then(|| place.var.into()));
                        self.emit(Instr::Input { dest, ends_line, wanted: Wanted::Value, operand });
                    } else {
                        let (base, offset) = self.element(place);
                        self.read_element(place.var, [base, offset], keeps, ends_line);
                    }
                }
                Item::Array(array) => {
                    let keeps = self.may_have_value(&Designator::whole(*array));
                    self.each_element(*array, |this, offset| {
                        this.read_element(*array, [Operand::Addr(*array), offset], keeps, false);
                    });
                }
                Item::Loop(counter, inner) => {
                    self.implied_do(counter, inner, true, |this| this.read_items(inner, false))
                }
                Item::Code(block) => self.block(block),
                Item::Value(_) | Item::Text(_) => unreachable!("only output has these"),
            }
        }
    }

    fn read_element(&mut self, array: VarId, [base, offset]: [Operand; 2], keeps: bool, ends_line: bool) {
        let operand = keeps.then(|| self.compute(Expr::Index(base, offset)).into());
        let value = self.temporary(self.declared(array).ty);
        self.emit(Instr::Input { dest: Some(value), ends_line, wanted: Wanted::Value, operand });
        self.emit(Instr::Store { base, offset: Some(offset), value: value.into() });
    }

    pub(super) fn input(&mut self, place: &Designator, wanted: Wanted, operand: &Option<typed::Expr>) {
        self.assign(place, |this| {
            let operand = operand.as_ref().map(|operand| this.folded(operand));
            let value = this.temporary(this.declared(place.var).ty);
            this.emit(Instr::Input { dest: Some(value), ends_line: false, wanted, operand });
            value.into()
        });
    }

    fn may_have_value(&mut self, place: &Designator) -> bool {
        let History { searched, touched, loops, outermost, repeated } = &mut self.history;
        for id in self.routine.below(searched.map_or(Position::Start, Position::After)) {
            let instr = &self.routine[id].instr;
            *searched = Some(id);
            touched.extend(instr.dest());
            instr.each_operand(|operand| {
                if let Operand::Addr(var) = operand {
                    touched.insert(var);
                }
            });
        }
        let is_local = self.routine[place.var].storage == Storage::Local;
        if !is_local || touched.contains(&place.var) || self.body.captured.contains(&place.var) {
            return true;
        }
        // Otherwise only an earlier trip, or a jump back, can have given it one.
        let moves_with = |counter: &Option<VarId>| {
            place.subscripts.iter().any(|it| it.place().is_some_and(|it| Some(it.var) == *counter))
        };
        let repeated = repeated.get_or_insert_with(|| {
            let mut changes = Changes::new(self.body);
            changes.block(&self.body.block[*outermost..=*outermost]);
            changes.repeated
        });
        !self.labels.is_empty() || !loops.iter().all(moves_with) || !loops.is_empty() && repeated.contains(&place.var)
    }
}
