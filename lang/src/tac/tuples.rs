//! Quadruples and triples (Aho et al., sections 6.2.2 and 6.2.3), turned into the statements that they stand for.
//!
//! Books differ on which field a blank goes in, so blanks are dropped, and the operator says what the rest are.

mod statement;
mod stores;
mod triples;

use do10_ir::{BinaryOp, Span};

use super::Outcome;
use super::syntax::{Action, Item, Mark, Name, Statement, Tree};
use crate::Diagnostic;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Heading {
    pub has_result: bool,
    pub is_result_first: bool,
}

#[derive(Debug)]
pub(crate) struct Row {
    pub operator: Operator,
    pub fields: Vec<Field>,
    /// How many fields follow the operator, with those that are empty between commas.
    pub width: usize,
    pub is_bracketed: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Field {
    Blank,
    /// `?`
    Open,
    /// `(3)`: that row's value, or a jump's target.
    Row(Mark),
    Value(Tree),
}

#[derive(Debug)]
pub(crate) enum Operator {
    Copy,
    Negate,
    Not,
    Binary(BinaryOp),
    Function(Name),
    /// `=[]` and `[]=`
    Load,
    Store,
    /// `=*` and `*=`
    Deref,
    StoreThrough,
    Address,
    Phi,
    Goto,
    /// Jumps if its operand has this truth value.
    If(bool),
    /// `j<` and its kin.
    Compare(BinaryOp),
    Label,
    Param,
    Call,
    Return,
    Print,
    Read {
        ends_line: bool,
        wanted: do10_ir::Wanted,
    },
    Free,
    Stop,
    Nop,
    /// A triple that only names the place that another assigns.
    Place,
}

/// Leaves no rows or headings among the items.
pub(crate) fn translate(mut items: Vec<Item>, text: &str, warnings: &mut Vec<Diagnostic>) -> Outcome<Vec<Item>> {
    let heading = items.iter().find_map(|item| if let Item::Heading(heading) = item { Some(*heading) } else { None });
    items.retain(|item| !matches!(item, Item::Heading(_)));
    let has_results = match heading {
        Some(heading) => heading.has_result,
        None => are_quadruples(&items)?,
    };
    for row in rows_mut(&mut items) {
        if heading.is_some_and(|heading| heading.is_result_first) && !row.fields.is_empty() {
            row.fields.rotate_left(1);
        }
        row.fields.retain(|field| !matches!(field, Field::Blank));
    }
    if !has_results {
        triples::number(&mut items)?;
    }
    // Each routine has its own numbers and names.
    let is_end = |item: &Item| matches!(item, Item::Header(_) | Item::Statement(Statement { action: Action::End, .. }));
    let first_temporary = triples::first_temporary(text);
    for routine in items.split_mut(is_end) {
        if has_results {
            stores::put_in_order(routine, warnings)
        } else {
            triples::add_results(routine, first_temporary)?
        }
    }
    let translated = |item| if let Item::Row(row) = item { statement::translate(row) } else { Ok(item) };
    items.into_iter().map(translated).collect()
}

/// Without a heading, the widest row tells.
fn are_quadruples(items: &[Item]) -> Outcome<bool> {
    let is_full = |row: &Row| row.width == 2 && (row.is_bracketed || matches!(row.operator, Operator::Binary(_)));
    let refers = |row: &Row| !row.operator.jumps() && row.fields.iter().any(|field| matches!(field, Field::Row(_)));
    if rows(items).any(|row| row.width > 2) {
        return Ok(true);
    }
    if rows(items).any(|row| is_full(row) || refers(row)) {
        return Ok(false);
    }
    let span = rows(items).next().map_or(Span::default(), |row| row.span);
    Err(Diagnostic::error(span, "these rows could be quadruples or triples")
        .help("put a heading above them: `op arg1 arg2 result`, or `op arg1 arg2`"))
}

fn rows(items: &[Item]) -> impl Iterator<Item = &Row> {
    items.iter().filter_map(|item| if let Item::Row(row) = item { Some(row) } else { None })
}

fn rows_mut(items: &mut [Item]) -> impl Iterator<Item = &mut Row> {
    items.iter_mut().filter_map(|item| if let Item::Row(row) = item { Some(row) } else { None })
}

impl Operator {
    /// Whether its last field is a target.
    fn jumps(&self) -> bool {
        matches!(self, Operator::Goto | Operator::If(_) | Operator::Compare(_) | Operator::Label)
    }

    /// Whether it works out a value, which a quadruple puts in its last field.
    fn computes(&self) -> bool {
        use Operator::*;
        matches!(self, Copy | Negate | Not | Binary(_) | Function(_) | Load | Deref | Address | Phi)
    }
}

impl Field {
    fn name(&self) -> Option<&Name> {
        if let Field::Value(Tree { node: super::syntax::Node::Name(name), .. }) = self { Some(name) } else { None }
    }
}
