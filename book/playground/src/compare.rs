//! What two pipelines make of one routine.

use std::collections::BTreeMap;

use do10_render::{Line, Mark, counted, lines, loop_costs};
use serde::{Deserialize, Serialize};

use crate::optimised::{Optimised, Routines};
use crate::setup::{Recipe, Setup};
use crate::{Reply, shown};

#[derive(Deserialize)]
pub(crate) struct Request {
    setup: Setup,
    recipes: [Recipe; 2],
}

#[derive(Serialize)]
pub(crate) struct Side {
    lines: Vec<shown::Line>,
    costs: Vec<String>,
    routines: Routines,
}

impl Request {
    #[inline(never)]
    pub(crate) fn reply(&self) -> Reply<[Side; 2]> {
        let loaded = self.setup.load()?;
        let [first, second] = [&self.recipes[0], &self.recipes[1]].map(|it| Optimised::new(&loaded, it.pipeline()?));
        let (first, second) = (first?, second?);
        let listings = [&first, &second].map(|side| lines(&side.program, side.routine));
        Ok([side(first, &listings[0], &listings[1]), side(second, &listings[1], &listings[0])])
    }
}

fn side(Optimised { program, routine, routines }: Optimised, ours: &[Line], theirs: &[Line]) -> Side {
    let noun = if program.is_machine_code() { "instruction" } else { "statement" };
    let mut costs = vec![format!("{} in all", counted(ours.len(), noun))];
    for cost in loop_costs(&program, routine) {
        let (statements, products) = (counted(cost.statements, noun), counted(cost.multiplications, "multiplication"));
        costs.push(format!("Loop at {}: {statements}, {products}", cost.header));
    }
    Side { lines: shown::lines(&marked(ours, theirs)), costs, routines }
}

/// What the two pipelines add has no identity in common, so statements are matched by their text, each only once.
fn marked(ours: &[Line], theirs: &[Line]) -> Vec<Line> {
    let mut unmatched: BTreeMap<&str, usize> = BTreeMap::new();
    for line in theirs {
        *unmatched.entry(&line.code).or_default() += 1;
    }
    let mut marked = Vec::new();
    for line in ours {
        let left = unmatched.entry(&line.code).or_default();
        marked.push(Line { mark: if *left > 0 { Mark::Same } else { Mark::Changed }, ..line.clone() });
        *left = left.saturating_sub(1);
    }
    marked
}
