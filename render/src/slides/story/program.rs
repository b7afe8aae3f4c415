//! The opening: source, three-address code, leaders and blocks, and the flow graph.

use do10_ir::{RoutineKind, leaders};
use itertools::Itertools;

use super::{Head, Story};
use crate::slides::layout::graph;
use crate::slides::layout::listing::Listing;
use crate::{Graph, Text, counted, lines, listing};

impl Story<'_> {
    pub(super) fn program(&mut self) {
        let graph = Graph::flow(self.original(), self.routine);
        if self.lecture.translated {
            self.source();
        }
        if self.original()[self.routine].is_empty() {
            return;
        }
        self.three_address_code();
        // Entry and Exit are nodes too.
        let (has_blocks, has_loops) = (graph.nodes.len() > 3, !graph::loops(&graph).is_empty());
        if has_blocks {
            self.blocks(&graph);
        }
        if has_blocks || has_loops {
            self.ask("Which edges join the blocks, and which of them close a loop?", &Listing::of_blocks(&graph));
            let back = if has_loops { " A thick edge goes back, and closes a loop." } else { "" };
            let lead = format!("An edge shows where control may go next.{back}");
            self.flow_graph(Head::new("The control-flow graph", &lead), &graph);
        }
    }

    /// A slide that puts a question about a listing, if the deck has those.
    pub(super) fn ask(&mut self, question: &str, listing: &Listing) {
        if self.options.questions {
            let head = Head::new("Your turn", question);
            self.add_pages(&head, listing.pages(self.area(&head)));
        }
    }

    fn three_address_code(&mut self) {
        let (program, routine) = (self.original(), &self.original()[self.routine]);
        let mut listing = Listing::of(lines(program, self.routine));
        if self.lecture.translated {
            let text = self.lecture.source.lines().collect_vec();
            let mut above = None;
            for entry in &mut listing.entries {
                let line = entry.line.stmt.and_then(|id| self.source_line(id)).or(above);
                entry.opens = line != above;
                let source = line.filter(|_| entry.opens).and_then(|line| text.get(line));
                entry.remark = source.map(|line| Text::new().code(line.trim())).unwrap_or_default();
                above = line;
            }
        }

        let size = counted(routine.len(), "statement");
        let mut head = Head::new("Three-address code", &format!("{size}, with at most one operator in each."));
        if routine.kind == RoutineKind::Fragment && (1..=6).contains(&routine.results.len()) {
            let results = Text::list(routine.results.iter().map(|&var| Text::new().code(&routine[var].name)));
            let opening = if routine.results.len() == 1 { " The result is " } else { " The results are " };
            head.lead = head.lead.prose(opening).then(results).prose(".");
        }
        head.notes = listing::header(program, self.routine).iter().map(|line| Text::new().code(line)).collect();
        self.add_pages(&head, listing.pages(self.area(&head)));
    }

    fn blocks(&mut self, graph: &Graph) {
        let routine = &self.original()[self.routine];
        self.ask("Which statements are leaders, and why?", &Listing::of(lines(self.original(), self.routine)));
        let lead = "A leader is the first statement, the target of a jump, or the statement after a jump. Each starts a block.";
        let mut head = Head::new("Leaders and basic blocks", lead);
        // The middle of a long block tells nothing about leaders.
        let whole = routine.len() <= 32;
        let mut listing = Listing::of_blocks(&graph::folded(graph, if whole { usize::MAX } else { 3 }));
        for (entry, leader) in listing.entries.iter_mut().filter(|entry| entry.opens).zip(leaders(routine)) {
            let rules = [
                leader.first.then(|| "first".into()),
                leader.target_of.map(|jump| format!("target of {}", routine[jump].number)),
                leader.follows.map(|jump| format!("after {}", routine[jump].number)),
            ];
            (entry.remark, entry.stressed) = (rules.iter().flatten().join(", ").into(), true);
            head.notes
                .push(format!("{} starts at {}: {}.", entry.block, routine[leader.stmt].number, entry.remark).into());
        }
        self.add_pages(&head, listing.pages(self.area(&head)));
    }
}
