//! Turns a figure's blocks and arrows into a list of statements.
//!
//! | Step | What it does |
//! |---|---|
//! | `gather` | Sorts the statements and arrows into blocks |
//! | `order` | Finds the first block, and which nodes are only Entry and Exit |
//! | `ending` | Makes each block's arrows into its last statement |

mod ending;
mod gather;
mod order;

use do10_ir::{Figure, Span};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::Outcome;
use super::outline::Unit;
use super::syntax::{Action, Mark, Statement};
use crate::Diagnostic;

/// The name by which a jump leaves the routine. No block is allowed to keep it.
const EXIT: &str = "Exit";

#[derive(Default)]
struct Block {
    /// Empty for statements above the first label.
    name: SmolStr,
    /// Its label or, if it has none, where an arrow first names it.
    span: Span,
    has_label: bool,
    statements: Vec<Statement>,
    /// Where its arrows lead, and the first of them.
    successors: Vec<Mark>,
    arrow: Span,
    /// The block whose label comes next in the text, which an `if … goto` falls into.
    below: Option<Mark>,
}

pub(crate) fn arrange(unit: &mut Unit, figure: &mut Figure, warnings: &mut Vec<Diagnostic>) -> Outcome<()> {
    figure.has_arrows = true;
    let mut blocks = gather::gather(unit, warnings)?;
    figure.has_shortcut = order::order(&mut blocks)?;
    for nth in 0..blocks.len() {
        let next = blocks.get(nth + 1).map_or(EXIT.into(), |next| next.name.clone());
        ending::end(&mut blocks[nth], &next)?;
    }
    warn_of_orphans(&blocks, warnings);
    for Block { name, span, mut statements, .. } in blocks {
        if statements.is_empty() {
            statements.push(Statement::bare(Action::Filler, Vec::new(), span));
        }
        if !name.is_empty() {
            statements[0].marks.push(Mark::of_label(name.clone(), span));
            unit.blocks.insert(name);
        }
        unit.statements.append(&mut statements);
    }
    Ok(())
}

/// Whoever is used to listings expects control to fall into the next block.
fn warn_of_orphans(blocks: &[Block], warnings: &mut Vec<Diagnostic>) {
    let mut reached = FxHashSet::default();
    for block in blocks {
        reached.extend(block.mentions().filter_map(Mark::label).filter(|&name| *name != block.name));
    }
    for block in blocks.iter().skip(1).filter(|block| !reached.contains(&block.name)) {
        let warning = Diagnostic::warning(block.span, format!("no arrow leads to `{}`", block.name));
        warnings.push(warning.help("in a figure control follows only the arrows, and a block with none leads to Exit"));
    }
}

impl Block {
    /// What its arrows and its jumps name.
    fn mentions(&self) -> impl Iterator<Item = &Mark> {
        self.successors.iter().chain(self.statements.iter().flat_map(|statement| &statement.targets))
    }
}

fn is_exit(name: &str) -> bool {
    name.eq_ignore_ascii_case(EXIT)
}
