//! WRITE and PRINT, and the units and lists that they share with READ.

use do10_ir::run::format::{self, Format};
use do10_ir::{BinaryOp, Span, Type};

use super::Checker;
use super::blocks::missing_label;
use super::build::int;
use super::scope::Assigned;
use crate::Diagnostic;
use crate::fortran::syntax::{self, Expr, ExprKind, Transfer};
use crate::fortran::typed::{self, Item, Kind, Piece, Primary};
use crate::fortran::{Result, lines, outside};

const OUTPUT_UNIT: i64 = 6;

impl Checker<'_, '_> {
    pub(crate) fn collect_formats(&mut self) {
        for statement in &self.scope.unit.statements {
            if let (syntax::Kind::Format(text), Some(label)) = (&statement.kind, statement.label) {
                self.attempt(|_| check_format(text, statement.span));
                self.scope.formats.insert(label.number, text);
            }
        }
    }

    pub(super) fn write(&mut self, transfer: &Transfer) -> Result<Kind> {
        self.unit(transfer, OUTPUT_UNIT)?;
        // Output cannot fail.
        transfer.status.as_ref().map(|status| self.give(status, int(0))).transpose()?;
        let advances = transfer.advance.as_ref().map_or(Ok(true), |advance| self.advances(advance))?;
        let Some(written) = &transfer.format else {
            return Ok(Kind::Print(None, self.items(&transfer.items, Self::output_item)?));
        };
        let (opening, format) = self.gathered(|this| this.format(written, advances));
        let (format, mut items) = (format?, self.items(&transfer.items, Self::output_item)?);
        if format == format::GATHERED {
            items.insert(0, Item::Code(opening));
        }
        Ok(Kind::Print(Some(format), items))
    }

    fn advances(&mut self, written: &Expr) -> Result<bool> {
        match self.value(written)?.pieces() {
            [Piece::Literal(word)] if word.trim_ascii().eq_ignore_ascii_case(b"yes") => Ok(true),
            [Piece::Literal(word)] if word.trim_ascii().eq_ignore_ascii_case(b"no") => Ok(false),
            _ => Err(outside(written.span, "values of ADVANCE= other than 'yes' and 'no'")),
        }
    }

    pub(crate) fn unit(&mut self, transfer: &Transfer, standard: i64) -> Result<()> {
        let Some(written) = &transfer.unit else { return Ok(()) };
        let unit = self.value(written)?;
        if unit.ty == Type::Char {
            return Err(outside(written.span, "internal files").label("this is CHARACTER"));
        }
        let unit = self.require_integer(unit, written, "a unit")?;
        match (unit.integer(), &unit.first) {
            (Some(number), _) if number != standard => return Err(other_unit(written.span, number, standard)),
            (None, Primary::Designator(place)) if unit.steps.is_empty() && place.subscripts.is_empty() => {
                self.scope.units.push((place.var, standard, written.span));
            }
            _ => {}
        }
        Ok(())
    }

    /// A unit in a variable is taken for the standard one, unless the routine plainly sets it to another.
    pub(crate) fn check_units(&mut self) {
        for (var, standard, span) in std::mem::take(&mut self.scope.units) {
            if let Assigned::Only(number) = self.scope.symbol_of(var).assigned
                && number != standard
            {
                self.file.report(other_unit(span, number, standard));
            }
        }
    }

    /// A `$` in a format keeps its last line open. One that only a run can know is gathered before the items.
    pub(super) fn format(&mut self, written: &Expr, advances: bool) -> Result<String> {
        let opening = if advances { "(" } else { "($," };
        let text = match &written.kind {
            ExprKind::Number(digits, None) => self.labelled_format(lines::label_from(digits, written.span)?)?,
            _ => match &self.value(written)? {
                value if value.ty != Type::Char || value.rank() > 0 => {
                    let message = "a format must come first: `*`, a string or the label of a FORMAT";
                    return Err(
                        Diagnostic::error(written.span, message).help("for the usual layout, write `print *, x`")
                    );
                }
                value if let [Piece::Literal(bytes)] = value.pieces() => String::from_utf8_lossy(bytes).into(),
                value => {
                    self.gather_format(value, opening);
                    return Ok(format::GATHERED.into());
                }
            },
        };
        check_format(&text, written.span)?;
        Ok(text.trim().replacen('(', opening, 1))
    }

    fn labelled_format(&self, label: syntax::Label) -> Result<String> {
        self.scope.formats.get(&label.number).map(|&text| text.into()).ok_or_else(|| {
            let mut error = missing_label(label, self.scope.formats.keys().copied());
            error.message = format!("no FORMAT of this routine has label {}", label.number);
            error
        })
    }

    fn gather_format(&mut self, value: &typed::Expr, opening: &str) {
        let text = self.slice(value);
        let is_bracket = |_: &mut Self, nth| text.letter(nth).with(BinaryOp::Eq, super::text::letter(b'('));
        let bracket = self.first_where(text.length.clone(), false, is_bracket);
        let (bracket, opening) = (self.current(bracket), Piece::Literal(opening.into()));
        let rest = text.part(bracket.clone().plus(int(1)), text.length.clone().minus(bracket));
        self.gather(&[&[opening], rest.pieces()].concat());
        self.emit(Kind::Transfer(Vec::new()));
    }

    /// Letters are gathered one by one, and go out in front of the next text that is printed.
    fn gather(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            let item = match piece {
                Piece::Literal(bytes) if let Ok(text) = String::from_utf8(bytes.clone()) => Item::Text(text),
                Piece::Letter(letter) => Item::Value(letter.clone()),
                _ => {
                    let text = self.slice(&typed::Expr::text(vec![piece.clone()]));
                    self.count([int(1), text.length.clone()], 1, |this, nth| {
                        this.emit(Kind::Signal(format::GATHER, vec![Item::Value(text.letter(nth))]));
                    });
                    continue;
                }
            };
            self.emit(Kind::Signal(format::GATHER, vec![item]));
        }
    }

    pub(crate) fn items(&mut self, written: &[Expr], plain: fn(&mut Self, &Expr) -> Result<Item>) -> Result<Vec<Item>> {
        let items = written.iter().map(|item| match &item.kind {
            ExprKind::ImpliedDo(inner, counter) => {
                let counter = self.counter(counter)?;
                self.scope.counters.push((counter.var, item.span));
                let inner = self.items(inner, plain);
                self.scope.counters.pop();
                Ok(Item::Loop(counter.into(), inner?))
            }
            _ => plain(self, item),
        });
        items.collect()
    }

    fn output_item(&mut self, item: &Expr) -> Result<Item> {
        self.item(
            item,
            |this| this.value(item),
            |this, value| {
                if value.ty != Type::Char {
                    return Item::Value(value);
                }
                let (first, last) = match value.pieces() {
                    [first @ .., Piece::Literal(bytes)] if let Ok(last) = String::from_utf8(bytes.clone()) => {
                        (first, last)
                    }
                    all => (all, String::new()),
                };
                this.gather(first);
                Item::Text(last)
            },
        )
    }

    /// An item of the source, as its elements one by one unless it is a scalar or a plain array.
    pub(crate) fn item(
        &mut self,
        written: &Expr,
        check: impl FnOnce(&mut Self) -> Result<typed::Expr>,
        each: impl Fn(&mut Self, typed::Expr) -> Item,
    ) -> Result<Item> {
        let (mut block, plain) = self.gathered(|this| {
            let value = check(this)?;
            if let (ExprKind::Name(_), Some(place)) = (&written.kind, value.place().filter(|_| value.rank() > 0))
                && !this.scope.symbol_of(place.var).is_dynamic
            {
                this.scope.transferred.insert(place.var);
                return Ok(Some(Item::Array(place.var)));
            }
            this.for_each(&value.shape, |this, at| {
                let item = each(this, value.at(at));
                this.emit(Kind::Transfer(vec![item]));
            });
            Ok(None)
        });
        Ok(match (plain?, &mut block[..]) {
            (Some(array), _) => array,
            (None, [typed::Stmt { kind: Kind::Transfer(items), .. }]) => items.remove(0),
            _ => Item::Code(block),
        })
    }
}

fn check_format(text: &str, span: Span) -> Result<()> {
    Format::parse(text).map(drop).map_err(|error| {
        let rest: String = text.get(error.at..).unwrap_or_default().chars().take(12).collect();
        let label = if rest.is_empty() { "at the end of this format".into() } else { format!("at `{rest}`") };
        Diagnostic::error(span, error.message).label(label)
    })
}

fn other_unit(span: Span, number: i64, standard: i64) -> Diagnostic {
    outside(span, "files").label(format!("this is unit {number}")).help(format!("use unit {standard}, or `*`"))
}
