//! The opening: three-address code, leaders and blocks, and the flow graph.

use do10_ir::{Program, Routine, RoutineKind, leaders};
use itertools::Itertools;

use super::{Head, Story, is_blank};
use crate::slides::layout::graph::{Detail, abridged};
use crate::slides::layout::listing::{Entry, Listing};
use crate::{Graph, Line, Text, counted, lines, listing};

impl Story<'_> {
    pub(super) fn program(&mut self) {
        let (program, routine) = (self.original(), &self.original()[self.routine]);
        let graph = Graph::flow(program, self.routine);
        if is_blank(routine) {
            return;
        }
        // A figure has no jumps to find its blocks from.
        if routine.figure.has_arrows {
            let lead = results(routine).capitalised();
            return self.flow_graph(Head { lead, ..Head::new("The flow graph", "") }, &self.drawn(program), false);
        }
        self.three_address_code(program);
        // Entry and Exit are nodes too.
        let (has_blocks, has_loops) = (graph.nodes.len() > 3, graph.edges.iter().any(|edge| edge.back));
        if has_blocks {
            self.blocks(program);
        }
        if has_blocks || has_loops {
            self.ask("Which edges join the blocks, and which of them close a loop?", &Listing::of_blocks(&graph));
            let back = if has_loops { " A thick edge goes back, and closes a loop." } else { "" };
            let lead = format!("An edge shows where control may go next.{back}");
            self.flow_graph(Head::new("The control-flow graph", &lead), &self.drawn(program), true);
        }
    }

    /// A slide that puts a question about a listing, if the deck has those.
    fn ask(&mut self, question: &str, listing: &Listing) {
        if self.options.questions {
            let head = Head::new("Your turn", question);
            self.add_pages(&head, listing.pages(self.area(&head)));
        }
    }

    /// As [`Story::ask`], but a figure is drawn, since its statements do not say where control goes.
    pub(super) fn ask_about(&mut self, question: &str, program: &Program, listing: &Listing) {
        if !program[self.routine].figure.has_arrows {
            self.ask(question, listing);
        } else if self.options.questions {
            let head = Head { is_quoted: true, ..Head::new("Your turn", question) };
            // The instructor's lead is for the answer.
            let caption = std::mem::take(&mut self.caption.lead);
            self.drawn_whole(head, &Graph::flow(program, self.routine), false);
            self.caption.lead = caption;
        }
    }

    pub(super) fn three_address_code(&mut self, program: &Program) {
        let routine = &program[self.routine];
        let mut listing = Listing::of(lines(program, self.routine));
        // Once loops have been changed, the source's lines no longer say what their statements do.
        if self.subject.is_translated && std::ptr::eq(program, self.original()) && program.nests.is_none() {
            let text = self.subject.source.lines().collect_vec();
            let mut above = None;
            for entry in &mut listing.entries {
                let line = entry.line.stmt.and_then(|id| self.source_line(id)).or(above);
                entry.opens = line != above;
                let source = line.filter(|_| entry.opens).and_then(|line| text.get(line));
                entry.remark = source.map(|line| Text::new().code(line.trim())).unwrap_or_default();
                above = line;
            }
        }

        let size = crate::size(program, &[self.routine]);
        let mut head = if program.is_machine_code() {
            Head::new("Machine code", &format!("{}. ", counted(size, "instruction")))
        } else {
            Head::new(
                "Three-address code",
                &format!("{}, with at most one operator in each. ", counted(size, "statement")),
            )
        };
        head.lead = head.lead.then(results(routine).capitalised());
        head.notes = listing::header(program, self.routine).iter().map(|line| Text::new().code(line)).collect();
        let head = self.opening(head);
        let (beside, above) = (listing.pages(self.area(&head)), with_remarks_above(&listing).pages(self.area(&head)));
        self.add_pages(&head, if above.len() < beside.len() { above } else { beside });
    }

    pub(super) fn blocks(&mut self, program: &Program) {
        /// The middle of a long block tells nothing about leaders.
        const MOST_SHOWN_WHOLE: usize = 32;
        let (routine, graph) = (&program[self.routine], Graph::flow(program, self.routine));
        self.ask("Which statements are leaders, and why?", &Listing::of(lines(program, self.routine)));
        let lead = "A leader is the first statement, the target of a jump, or the statement after a jump. Each starts a block.";
        let mut head = self.opening(Head::new("Leaders and basic blocks", lead));
        let detail = if routine.len() <= MOST_SHOWN_WHOLE { Detail::Whole } else { Detail::Near(1) };
        let mut listing = Listing::of_blocks(&abridged(&graph, detail, &[]));
        for (entry, leader) in listing.entries.iter_mut().filter(|entry| entry.opens).zip(leaders(routine)) {
            let rules = [
                leader.first.then(|| "first".into()),
                leader.target_of.map(|jump| format!("target of {}", routine.cite(jump))),
                leader.follows.map(|jump| format!("after {}", routine.cite(jump))),
            ];
            let rules = Some(rules.iter().flatten().join(", ")).filter(|rules| !rules.is_empty());
            (entry.remark, entry.stressed) = (rules.unwrap_or("named".into()).into(), true);
            head.notes.extend(
                entry.line.number.map(|at| format!("{} starts at {at}: {}.", entry.block, entry.remark).into()),
            );
        }
        self.add_pages(&head, listing.pages(self.area(&head)));
    }
}

/// "the results are `a` and `b`.", if it is a fragment with a few.
fn results(routine: &Routine) -> Text {
    if routine.kind != RoutineKind::Fragment || !(1..=6).contains(&routine.results.len()) {
        return Text::new();
    }
    let results = Text::list(routine.results.iter().map(|&var| Text::new().code(&routine[var].name)));
    Text::from(if routine.results.len() == 1 { "the result is " } else { "the results are " }).then(results).prose(".")
}

/// Narrower, so that it can stand in several columns.
fn with_remarks_above(listing: &Listing) -> Listing {
    let mut entries = Vec::new();
    for entry in &listing.entries {
        if !entry.remark.is_empty() {
            entries.push(Entry {
                line: Line::plain(entry.remark.to_string()),
                opens: true,
                is_comment: true,
                ..Entry::default()
            });
        }
        entries.push(Entry { line: entry.line.clone(), ..Entry::default() });
    }
    Listing { entries }
}
