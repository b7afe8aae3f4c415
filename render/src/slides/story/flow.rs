//! A flow graph, or as much of it as a slide can hold.

use itertools::Itertools;

use super::{Head, Story};
use crate::Graph;
use crate::picture::paragraph::SMALLEST;
use crate::slides::layout::listing::Listing;
use crate::slides::layout::{GAP, SIZES, graph, most_legible, spread};

impl Story<'_> {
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

        match graph::outlines(graph).find_map(|outline| beside(&outline, &blocks)) {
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
