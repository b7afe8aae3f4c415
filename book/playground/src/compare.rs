//! What two pipelines make of one routine.

use std::collections::BTreeSet;

use do10_render::{Line, Mark, counted, lines, loop_costs};
use serde::{Deserialize, Serialize};

use crate::setup::{Recipe, Setup};
use crate::{Reply, shown};

#[derive(Deserialize)]
pub struct Request {
    setup: Setup,
    recipes: [Recipe; 2],
}

#[derive(Serialize)]
pub struct Side {
    lines: Vec<shown::Line>,
    costs: Vec<String>,
}

impl Request {
    #[inline(never)]
    pub fn reply(&self) -> Reply<[Side; 2]> {
        let loaded = self.setup.load()?;
        let programs = [self.recipes[0].on_show(&loaded)?, self.recipes[1].on_show(&loaded)?];
        let listings = programs.each_ref().map(|program| lines(program, loaded.routine));
        let side = |n: usize| {
            // What the two pipelines add has no identity in common, so statements are matched by their text.
            let theirs: BTreeSet<&str> = listings[1 - n].iter().map(|line| line.code.as_str()).collect();
            let mark = |line: &Line| if theirs.contains(line.code.as_str()) { Mark::Same } else { Mark::Changed };
            let marked: Vec<Line> = listings[n].iter().map(|line| Line { mark: mark(line), ..line.clone() }).collect();
            let noun = if programs[n].is_machine_code() { "instruction" } else { "statement" };
            let loops = loop_costs(&programs[n], loaded.routine).into_iter().map(|cost| {
                let (statements, products) =
                    (counted(cost.statements, noun), counted(cost.multiplications, "multiplication"));
                format!("Loop at {}: {statements}, {products}", cost.header)
            });
            let size = format!("{} in all", counted(marked.len(), noun));
            Side { lines: shown::lines(&marked), costs: std::iter::once(size).chain(loops).collect() }
        };
        Ok([side(0), side(1)])
    }
}
