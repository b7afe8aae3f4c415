//! READ. Text is taken from the input whole, and then stored letter by letter.

use do10_ir::{BinaryOp, Type, Wanted};

use super::Checker;
use super::arrays::first_place;
use super::build::int;
use super::nest::Nest;
use crate::Diagnostic;
use crate::fortran::syntax::{self, ExprKind, Label, Transfer};
use crate::fortran::typed::{Designator, Expr, Item, Kind};
use crate::fortran::{Result, lines, outside};

const INPUT_UNIT: i64 = 5;

impl Checker<'_, '_> {
    pub(super) fn read(&mut self, transfer: &Transfer, nest: &mut Nest) -> Result<()> {
        self.unit(transfer, INPUT_UNIT)?;
        if let Some(advance) = &transfer.advance {
            return Err(outside(advance.span, "READs with ADVANCE="));
        }
        let items = match &transfer.format {
            Some(format) => self.line_of_text(format, &transfer.items)?,
            None => self.items(&transfer.items, Self::input_item)?,
        };
        let may_fail = [&transfer.status, &transfer.at_end, &transfer.on_error].iter().any(|it| it.is_some());
        if !may_fail {
            self.emit(Kind::Read { items, is_open: false });
            return Ok(());
        }
        self.ask(Wanted::Attempt, None);
        self.emit(Kind::Read { items, is_open: true });
        let status = self.ask(Wanted::Status, None);
        transfer.status.as_ref().map(|written| self.give(written, status.clone())).transpose()?;
        for (written, op) in [(&transfer.at_end, BinaryOp::Lt), (&transfer.on_error, BinaryOp::Gt)] {
            let happened = status.clone().with(op, int(0));
            match written.as_deref().map(label).transpose()? {
                Some(label) => self.when(happened, |this| this.emit(Kind::Goto(nest.jump(label)))),
                None if transfer.status.is_some() => {}
                None => {
                    self.when(happened, |this| this.stop_with(Some(int(2)), "the input is bad or has ended".into()))
                }
            }
        }
        Ok(())
    }

    fn ask(&mut self, wanted: Wanted, operand: Option<Expr>) -> Expr {
        let answer = self.fresh("k", Type::Integer);
        self.emit(Kind::Input(Designator::whole(answer), wanted, operand));
        self.current(answer)
    }

    fn input_item(&mut self, item: &syntax::Expr) -> Result<Item> {
        self.item(
            item,
            |this| this.input_target(item),
            |this, target| match target.ty {
                Type::Char => this.read_text(&target, Wanted::Word, target.length()),
                _ => Item::Target(first_place(&target).clone()),
            },
        )
    }

    fn input_target(&mut self, item: &syntax::Expr) -> Result<Expr> {
        let (var, target) = self.target(item)?;
        self.note_assignment(var, None);
        Ok(target)
    }

    /// `read '(a)', line`, the one format that is read.
    fn line_of_text(&mut self, written: &syntax::Expr, items: &[syntax::Expr]) -> Result<Vec<Item>> {
        let format = self.format(written, true)?.replace(' ', "").to_lowercase();
        let width = format.strip_prefix("(a").and_then(|rest| rest.strip_suffix(')'));
        let width = width.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
        let (block, target) = self.gathered(|this| items.first().map(|item| this.input_target(item)).transpose());
        match (target?, width) {
            (None, _) if !format.contains('/') => Ok(Vec::new()),
            (Some(text), Some(width)) if items.len() == 1 && text.ty == Type::Char && text.rank() == 0 => {
                let width = width.parse().map_or_else(|_| text.length(), int);
                let reading = self.read_text(&text, Wanted::Text, width);
                Ok(vec![Item::Code(block), reading])
            }
            _ => Err(outside(written.span, "READs with a format, other than `(a)` for one text,")
                .help("write `read *, x`, or `read (*, *) x`")),
        }
    }

    /// Of a field that is wider than its target, the last letters are kept.
    fn read_text(&mut self, target: &Expr, wanted: Wanted, width: Expr) -> Item {
        let (block, ()) = self.gathered(|this| {
            let (target, given) = (this.slice(target), this.ask(wanted, Some(width.clone())));
            this.when(given.with(BinaryOp::Gt, int(0)), |this| {
                this.count([target.length.clone().plus(int(1)), width], 1, |this, _| {
                    this.emit(Kind::Input(target.place(int(1)), Wanted::Letter, None));
                });
                this.count([int(1), target.length.clone()], 1, |this, nth| {
                    this.emit(Kind::Input(target.place(nth), Wanted::Letter, None));
                });
            });
        });
        Item::Code(block)
    }
}

fn label(written: &syntax::Expr) -> Result<Label> {
    match &written.kind {
        ExprKind::Number(digits, None) => lines::label_from(digits, written.span),
        _ => Err(Diagnostic::error(written.span, "this must be the label of a statement")),
    }
}
