//! A figure's arrows.

use super::{Line, Pair, Rule, lines};
use crate::tac::syntax::{Action, Item, Mark, Statement};
use crate::tac::{Outcome, mistakes};

/// Whether a text has an arrow outside its comments and quotes.
pub(crate) fn are_in(text: &str) -> bool {
    const SIGNS: [&str; 8] = ["->", "→", "⟶", "➔", "➝", "–>", "—>", "−>"];
    let has_arrow = |line: Line| {
        let code: String = mistakes::code(&line.plain.text).map(|place| place.1).collect();
        SIGNS.iter().any(|sign| code.contains(sign))
    };
    (!text.is_ascii() || text.contains("->")) && lines(text).any(has_arrow)
}

impl Line<'_> {
    /// A chain such as `A -> B -> C` gives a statement for each link.
    pub(super) fn arrows(&self, pair: Pair, items: &mut Vec<Item>) -> Outcome<()> {
        let (span, mut from) = (self.span(&pair), Vec::new());
        for group in pair.into_inner() {
            let is_target = group.as_rule() == Rule::nodes;
            let nodes = group.into_inner().map(|node| self.mark(node)).collect::<Outcome<Vec<Mark>>>()?;
            if is_target {
                items.push(Item::Statement(Statement::bare(Action::Arrow { from }, nodes.clone(), span)));
            }
            from = nodes;
        }
        Ok(())
    }
}
