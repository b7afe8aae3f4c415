//! The blocks that the author has named: by any label in a figure, and by `B` and a number anywhere.

use do10_ir::Program;

use super::outline::Unit;
use super::syntax::{Action, Mark, Statement};
use super::{each_one, figure};
use crate::{Diagnostic, Options};

pub(crate) fn find(
    program: &mut Program,
    units: &mut [Unit],
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Vec<Diagnostic>> {
    let statements = || units.iter().flat_map(|unit| &unit.statements);
    if statements().any(|statement| matches!(statement.action, Action::Arrow { .. })) {
        return each_one(units, |unit| figure::arrange(unit, &mut program.routines[unit.id].figure, warnings));
    }
    each_one(statements(), check_has_target)?;
    // An answer is given `B1:` for a label to jump to. Unless its question names blocks, that is all it is.
    let names_blocks = |lender: &Program| lender.routines.values().any(|routine| routine.figure.has_names());
    if options.borrow.map_or(!options.strict, names_blocks) {
        units.iter_mut().for_each(name_by_letter);
    }
    Ok(())
}

/// Only a block's arrows can stand in for the `goto` of an `if`.
pub(crate) fn check_has_target(statement: &Statement) -> Result<(), Diagnostic> {
    if matches!(statement.action, Action::Branch { .. }) && statement.targets.is_empty() {
        return Err(Diagnostic::error(statement.span, "this test leads nowhere")
            .help("write `if x < y goto L`, or end a figure's block with `if x < y -> B2, B3`"));
    }
    Ok(())
}

/// `B2`, or `B2a` as a pass would name the block after it.
pub(crate) fn names_block(mark: &Mark) -> bool {
    let number = mark.label().and_then(|label| label.strip_prefix('B')).unwrap_or_default();
    let digits = number.trim_end_matches(|c: char| c.is_ascii_lowercase());
    !digits.is_empty() && digits.chars().all(|c| matches!(c, '0'..='9' | '₀'..='₉'))
}

fn name_by_letter(unit: &mut Unit) {
    let marks = unit.statements.iter().flat_map(|statement| &statement.marks).chain(&unit.end);
    unit.blocks = marks.filter(|mark| names_block(mark)).filter_map(Mark::label).cloned().collect();
    if unit.blocks.is_empty() {
        return;
    }
    for mut statement in std::mem::take(&mut unit.statements) {
        fill(&mut statement.marks, 1, &mut unit.statements);
        unit.statements.push(statement);
    }
    fill(&mut unit.end, 0, &mut unit.statements);
}

/// Of the blocks that open at one place, all but the last `kept` are empty. Each gets a filler.
fn fill(marks: &mut Vec<Mark>, kept: usize, statements: &mut Vec<Statement>) {
    let mut empty = marks.iter().filter(|mark| names_block(mark)).count().saturating_sub(kept);
    let mut labels = Vec::new();
    for mark in std::mem::take(marks) {
        if empty == 0 || mark.label().is_none() {
            marks.push(mark);
            continue;
        }
        let (opens_block, span) = (names_block(&mark), mark.span);
        labels.push(mark);
        if opens_block {
            let filler = Statement::bare(Action::Filler, Vec::new(), span);
            statements.push(Statement { marks: std::mem::take(&mut labels), ..filler });
            empty -= 1;
        }
    }
}
