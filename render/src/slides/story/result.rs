//! The close: the program as it ends up, and what was saved.

use std::cmp::Reverse;

use do10_ir::{Cfg, Program};
use itertools::Itertools;

use super::{Head, Story, is_blank};
use crate::picture::geometry::point;
use crate::picture::{Fitted, Picture};
use crate::slides::layout::chart::{Measure, bars};
use crate::slides::layout::{GAP, SIZES, fits, spread};
use crate::{Graph, LoopCost, Text, counted, loop_costs, size};

impl Story<'_> {
    pub(super) fn final_graph(&mut self, last: &Program) {
        const CAPTION: f32 = 38.0;
        if is_blank(&last[self.routine]) || !self.wants("Result") {
            return;
        }
        let [before, after] = [self.original(), last].map(|program| Graph::flow(program, self.routine));
        let head = self.opening(Head::new("The result", ""));
        let area = self.area(&head);
        let half = point(area.width / 2.0 - GAP, area.height - CAPTION);
        let captioned = |caption: &str, graph, size| {
            let fitted = Fitted::new(graph, size, half).filter(|fitted| fitted.legibility() == size)?;
            Some(Picture::beside(vec![(caption.into(), fitted.picture(graph))]))
        };
        let both = SIZES
            .into_iter()
            .find_map(|size| Some([captioned("Before", &before, size)?, captioned("After", &after, size)?]));
        match both.filter(|both| both.iter().all(|picture| fits(picture, area))) {
            Some(both) => self.add(&head, spread(both.into(), area)),
            None => self.flow_graph(head, &after, false),
        }
    }

    pub(super) fn savings(&mut self, last: &Program) {
        // Instructions cannot be weighed against statements.
        if !self.wants("Summary") || last.is_machine_code() {
            return;
        }
        let programs = [self.original(), last];
        let counts = programs.map(|program| size(program, &[self.routine]));
        let mut measures = vec![Measure { name: "Statements".into(), detail: "in the listing".into(), counts }];
        let mut lead = Text::from(change(counts, "statement")).capitalised();
        let mut loops = matched(programs.map(|program| loop_costs(program, self.routine)));
        loops.retain(|[old, new]| (old.statements, old.multiplications) != (new.statements, new.multiplications));
        for (n, costs) in loops.iter().enumerate() {
            let place = self.place_of(&costs[0]);
            let detail = format!("in the loop at {place}");
            let (statements, multiplications) =
                (costs.map(|cost| cost.statements), costs.map(|cost| cost.multiplications));
            measures.push(Measure { name: "Statements".into(), detail: detail.clone(), counts: statements });
            if multiplications != [0, 0] {
                measures.push(Measure { name: "Multiplications".into(), detail, counts: multiplications });
            }
            if n == 0 {
                lead = lead.prose(format_args!(". In the loop at {place}, {}", change(statements, "statement")));
            }
        }
        if measures.iter().all(|measure| measure.counts[0] == measure.counts[1]) {
            return;
        }

        let saved = measures.iter().any(|measure| measure.counts[1] < measure.counts[0]);
        let title = if saved { "What was saved" } else { "What it cost" };
        let note = |Measure { name, detail, counts: [before, after] }: &Measure| {
            format!("{name}, {detail}: {before} before, {after} after.")
        };
        let caveat = "A loop's figures count the statements on all its paths, and none of a loop inside it.";
        let notes =
            measures.iter().map(note).chain((!loops.is_empty()).then(|| caveat.into())).map(Text::from).collect();
        let head = self.opening(Head { notes, lead: lead.prose("."), ..Head::new(title, "") });
        self.add(&head, bars(&measures, self.area(&head)));
    }

    /// Where a loop of the original starts, in the author's terms.
    fn place_of(&self, cost: &LoopCost) -> String {
        let routine = &self.original()[self.routine];
        if routine.figure.has_names() { Cfg::new(routine).cite(cost.header_block) } else { cost.header.to_string() }
    }
}

fn change([before, after]: [usize; 2], noun: &str) -> String {
    let verb = if before == after { "stayed" } else { "became" };
    format!("{} {verb} {after}", counted(before, noun))
}

/// The two deepest loops, each before and after. There are none if a pass made or removed a loop, since then it is
/// not known which became which.
fn matched([before, after]: [Vec<LoopCost>; 2]) -> Vec<[LoopCost; 2]> {
    if !before.iter().map(|cost| cost.depth).eq(after.iter().map(|cost| cost.depth)) {
        return Vec::new();
    }
    let pairs = before.into_iter().zip(after).map(<[LoopCost; 2]>::from);
    pairs.sorted_by_key(|[before, _]| Reverse((before.depth, before.statements))).take(2).collect()
}
