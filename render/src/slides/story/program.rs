//! The opening: source, three-address code, leaders and blocks, and the flow graph.

use do10_ir::{RoutineKind, StmtId, leaders};
use itertools::Itertools;

use super::{Head, Story};
use crate::line::source_line;
use crate::picture::paragraph::SMALLEST;
use crate::slides::layout::listing::Listing;
use crate::slides::layout::{GAP, SIZES, graph, most_legible, spread};
use crate::{Graph, Line, Text, counted, lines, listing};

/// A source with more lines than this is not worth its slides. Its lines still stand beside the 3AC.
const LONGEST_SOURCE: usize = 100;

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
        // Straight-line code has no more to show.
        if graph.nodes.len() > 3 || !graph::loops(&graph).is_empty() {
            if graph.nodes.len() > 3 {
                self.blocks(&graph);
            }
            self.ask("Which edges join the blocks, and which of them close a loop?", &Listing::of_blocks(&graph));
            let back = if graph::loops(&graph).is_empty() { "" } else { " A thick edge goes back, and closes a loop." };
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

    /// The index of the source line that a statement of the original came from.
    fn source_line(&self, id: StmtId) -> Option<usize> {
        source_line(self.lecture.source, self.original()[self.routine][id].span)
    }

    /// The whole file if it is one routine, or else the paragraph of it that this routine's statements are in.
    fn source(&mut self) {
        let program = self.original();
        let text = self.lecture.source.lines().collect_vec();
        let made = program[self.routine].stmts().filter_map(|id| Some((self.source_line(id)?, id))).collect_vec();
        let (mut start, mut end) = (0, text.len());
        if program.defined().nth(1).is_some() {
            let Some((first, last)) = made.iter().map(|&(line, _)| line).minmax().into_option() else { return };
            let closes = |line: &&str| closes_routine(line);
            start = text[..first].iter().rposition(closes).map_or(0, |line| line + 1);
            end = text[last..].iter().position(closes).map_or(end, |line| last + line + 1);
        }
        // A comment that opens it says what it is for.
        start += text[start..end].iter().take_while(|line| line.trim().is_empty()).count();
        let comment = text[start..end].iter().map_while(|line| comment(line)).take(3).collect_vec();
        let head = Head { lead: comment.join(" ").into(), ..Head::new("The source", "") };
        start += comment.len();
        let written = |&n: &usize| !text[n].trim().is_empty();
        let Some((first, last)) = (start..end).filter(written).minmax().into_option() else { return };
        if last - first < LONGEST_SOURCE {
            let stmt = |n| made.iter().find(|&&(line, _)| line == n).map(|&(_, id)| id);
            let line = |n: usize| Line { stmt: stmt(n), ..Line::plain(text[n].trim_end().replace('\t', "      ")) };
            self.add_pages(&head, Listing::of((first..=last).map(line)).pages(self.area(&head)));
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

    /// The listing beside its graph. Of a graph too large for that, an outline and then its main loop.
    pub(super) fn flow_graph(&mut self, mut head: Head, graph: &Graph) {
        let name = |node: usize| &graph.nodes[node].title;
        let back = graph.edges.iter().filter(|edge| edge.back);
        head.notes.extend(back.map(|edge| {
            format!("{0} → {1} is a back edge, because {1} dominates {0}.", name(edge.from), name(edge.to)).into()
        }));
        let area = self.area(&head);
        let beside = |graph: &Graph, listing: &Listing| {
            let arrangements = SIZES.into_iter().filter_map(|size| {
                let [picture] = graph::drawn([graph], size, area)?;
                let room = area.less_left(picture.size.x + GAP);
                let (other, listing) =
                    SIZES.into_iter().find_map(|size| Some((size, listing.on_one_slide(size, room)?)))?;
                Some((size.min(other), vec![listing, picture]))
            });
            most_legible(arrangements)
        };
        let blocks = Listing::of_blocks(graph);
        if let Some(pictures) = beside(graph, &blocks).or_else(|| graph::largest([graph], area).map(Vec::from)) {
            return self.add(&head, spread(pictures, area));
        }

        let mut outlines = [graph::outline(graph)].into_iter().chain(graph::bare_outlines(graph).take(1));
        match outlines.find_map(|outline| beside(&outline, &blocks)) {
            Some(pictures) => self.add(&head, spread(pictures, area)),
            None => self.large_graph(head, graph),
        }
    }

    /// As much of a graph's outline as fits, beside the code of its main loop.
    fn large_graph(&mut self, head: Head, graph: &Graph) {
        // Any lead of one line leaves the same room.
        let area = self.area(&Head { lead: "…".into(), ..head.clone() });
        let outline = graph::bare_outlines(graph)
            .find_map(|outline| Some((graph::largest([&outline], area)?, outline.nodes.len())));
        let room = area.less_left(outline.as_ref().map_or(0.0, |([picture], _)| picture.size.x + GAP));
        let close_up = graph::main_loop(graph).map(|nodes| graph::part(graph, nodes)).and_then(|part| {
            let folded = || (3..20).rev().find_map(|most| graph::drawn([&graph::folded(&part, most)], SMALLEST, room));
            graph::largest([&part], room).or_else(folded)
        });
        let scope = |nodes: usize| if nodes == graph.nodes.len() { "The whole graph" } else { "A nest of loops" };
        let lead = match (&outline, &close_up) {
            (Some((_, nodes)), Some(_)) => format!("{} in outline, and the longest inner loop.", scope(*nodes)),
            (Some((_, nodes)), None) => format!("{} in outline.", scope(*nodes)),
            (None, Some(_)) => "The longest inner loop. The whole graph is too large for a slide.".into(),
            (None, None) => return self.successors(head, graph),
        };
        let pictures = outline.map(|(picture, _)| picture).into_iter().chain(close_up).flatten().collect();
        self.add(&Head { lead: lead.into(), ..head }, spread(pictures, area));
    }

    /// A graph that cannot be drawn, as a listing that says where each block leads.
    fn successors(&mut self, head: Head, graph: &Graph) {
        let mut listing = Listing::of_blocks(graph);
        let mut end = 0;
        for (n, node) in graph.nodes.iter().enumerate().filter(|(_, node)| !node.lines.is_empty()) {
            let succs = graph.edges.iter().filter(|edge| edge.from == n).map(|edge| &graph.nodes[edge.to].title);
            end += node.lines.len();
            listing.entries[end - 1].remark = format!("→ {}", succs.dedup().format(", ")).into();
        }
        let head = Head { lead: "Each block ends with the blocks that may follow it.".into(), ..head };
        self.add_pages(&head, listing.pages(self.area(&head)));
    }
}

fn comment(line: &str) -> Option<&str> {
    ["!", "#", "//"].into_iter().find_map(|sign| line.trim_start().strip_prefix(sign)).map(str::trim)
}

/// Fortran's END, or the brace that closes a function.
fn closes_routine(line: &str) -> bool {
    let words = line.trim_start_matches(|c: char| c.is_ascii_digit() || c.is_whitespace()).to_lowercase();
    let words = words.split('!').next().unwrap_or_default().replace(' ', "");
    let named = |kind: &str| words.strip_prefix("end").is_some_and(|rest| rest.starts_with(kind));
    words == "}"
        || words == "end"
        || ["program", "subroutine", "function"].into_iter().any(named) && !words.contains('=')
}
