//! Output. A list of plain items is one `print`; an implied DO or a whole array is a loop of pieces.

use do10_ir::{Arg, BinaryOp, Expr, Instr, Operand, Print, VarId};

use super::Lowering;
use super::changes::Changes;
use crate::fortran::typed::{Counter, Item};

impl Lowering<'_> {
    pub(super) fn print(&mut self, format: &Option<String>, items: &[Item]) {
        self.format.clone_from(format);
        self.print_items(format, items, false);
    }

    pub(crate) fn more_items(&mut self, items: &[Item]) {
        match items {
            [Item::Target(_), ..] => self.read_items(items, false),
            [Item::Code(block)] => self.block(block),
            _ => self.print_items(&self.format.clone(), items, true),
        }
    }

    pub(crate) fn print_items(&mut self, format: &Option<String>, items: &[Item], continued: bool) {
        let piece = |items, continued| Instr::Print(Print { format: format.clone(), items, continued }.into());
        let mut plain = Vec::new();
        let last_call =
            items.iter().rposition(|item| matches!(item, Item::Value(value) if self.calls_a_routine(value)));
        let mut changes = Changes::new(self.body);
        changes.items(&items[..last_call.map_or(0, |last| last + 1)], false);
        for (index, item) in items.iter().enumerate() {
            if matches!(item, Item::Array(_) | Item::Loop(..) | Item::Code(_)) && !plain.is_empty() {
                self.emit(piece(std::mem::take(&mut plain), true));
            }
            match item {
                Item::Text(text) => plain.push(do10_ir::Item::Text(text.clone())),
                Item::Value(expr) => {
                    // In `print *, k, next(k)`, the first item is `k` as it was before the call.
                    let value = self.value(expr);
                    let value = if Some(index) < last_call { self.preserved(value, &changes) } else { value };
                    plain.push(do10_ir::Item::Value(Arg { value, ty: expr.ty }));
                }
                Item::Array(array) => self.each_element(*array, |this, offset| {
                    let value = this.compute(Expr::Index(Operand::Addr(*array), offset)).into();
                    this.emit(piece(vec![do10_ir::Item::Value(Arg { value, ty: this.routine[*array].ty })], true));
                }),
                Item::Loop(counter, inner) => {
                    self.implied_do(counter, inner, false, |this| this.print_items(format, inner, true));
                }
                Item::Code(block) => self.block(block),
                Item::Target(_) => unreachable!("only input has these"),
            }
        }
        if !(continued && plain.is_empty()) || items.is_empty() {
            self.emit(piece(plain, continued));
        }
    }

    pub(crate) fn implied_do(
        &mut self,
        counter: &Counter,
        items: &[Item],
        reading: bool,
        body: impl FnOnce(&mut Self),
    ) {
        let exit = self.routine.new_label();
        self.counted_loop(counter, exit, |changes| changes.items(items, reading), body);
    }

    /// A loop over the byte offsets of an array's elements.
    pub(crate) fn each_element(&mut self, array: VarId, body: impl FnOnce(&mut Self, Operand)) {
        let (size, exit) = (self.size_in_bytes(array), self.routine.new_label());
        let offset = self.compute(Expr::Copy(0.into()));
        let top = self.top_of_loop();
        self.jump_if(BinaryOp::Ge, offset.into(), size, exit);
        body(self, offset.into());
        self.advance(offset, (self.routine[array].ty.size() as i64).into());
        self.go_to(top);
        self.land(exit);
    }
}
