//! Makes a block's arrows into its last statement, or into the targets of the test that it ends with.

use do10_ir::Instr;
use do10_ir::text::counted;
use itertools::Itertools;

use super::{Block, EXIT};
use crate::Diagnostic;
use crate::tac::Outcome;
use crate::tac::blocks::check_has_target;
use crate::tac::syntax::{Action, Mark, Statement};

/// `next` is the block below it in the listing, which needs no jump.
pub(super) fn end(block: &mut Block, next: &str) -> Outcome<()> {
    match block.statements.last().map(|last| (&last.action, last.targets.len())) {
        Some((Action::Branch { .. }, 0 | 1)) => complete_test(block, next)?,
        Some((Action::Branch { .. } | Action::Goto | Action::Switch(_), _)) => check_agrees(block)?,
        Some((Action::Return | Action::End | Action::Plain(Instr::Stop), _)) => check_agrees(block)?,
        _ => add_arrow(block, next),
    }
    block.statements.iter().try_for_each(check_has_target)
}

fn add_arrow(block: &mut Block, next: &str) {
    let mut targets = block.successors.iter().unique_by(|mark| &mark.key).cloned().collect_vec();
    if targets.is_empty() {
        block.arrow = block.span;
        targets.push(Mark::of_label(EXIT, block.span));
    }
    if !matches!(&targets[..], [only] if leads_to(only, next)) {
        block.statements.push(Statement::bare(Action::Arrow { from: Vec::new() }, targets, block.arrow));
    }
}

/// The first arrow is taken if the test holds. Where only one way is given, the other is to the block below in the text.
fn complete_test(block: &mut Block, next: &str) -> Outcome<()> {
    let test = block.statements.last_mut().expect("it ends with one");
    let has_goto = !test.targets.is_empty();
    let mut ways = test.targets.clone();
    ways.extend(block.successors.iter().filter(|to| test.targets.iter().all(|own| own.key != to.key)).cloned());
    let is_falling = ways.len() == 1;
    if is_falling {
        let below = block.below.clone().unwrap_or_else(|| Mark::of_label(EXIT, test.span));
        block.successors.push(below.clone());
        ways.push(below);
    }
    if ways.len() > 2 {
        let message = format!("a test has two ways out, and this one is given {}", counted(ways.len(), "way"));
        return Err(Diagnostic::error(test.span, message).also(block.arrow, "its arrows"));
    }
    ways.pop_if(|other| (has_goto || is_falling) && leads_to(other, next));
    test.targets = ways;
    Ok(())
}

/// Arrows may repeat what a jump says, but not add to it.
fn check_agrees(block: &Block) -> Outcome<()> {
    let jump = block.statements.last().expect("it ends with one");
    let is_taken = |to: &&Mark| match &jump.targets[..] {
        [] => leads_to(to, EXIT),
        targets => targets.iter().any(|target| target.key == to.key),
    };
    match block.successors.iter().find(|to| !is_taken(to)) {
        Some(stray) => {
            Err(Diagnostic::error(stray.span, format!("control cannot follow this arrow to `{}`", stray.key))
                .also(jump.span, "this statement always goes elsewhere"))
        }
        None => Ok(()),
    }
}

fn leads_to(mark: &Mark, block: &str) -> bool {
    mark.label().is_some_and(|name| name == block)
}
