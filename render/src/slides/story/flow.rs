//! A whole flow graph, with as much of its code as a slide can hold.

use do10_ir::Program;
use do10_passes::analysis::Facts;
use itertools::Itertools;

use super::{Head, Story};
use crate::picture::geometry::point;
use crate::picture::paragraph::SMALLEST;
use crate::picture::{Fitted, Picture};
use crate::slides::layout::graph::{Detail, abridged, fullest, whole};
use crate::slides::layout::listing::Listing;
use crate::slides::layout::{GAP, SIZES, most_legible, spread};
use crate::views::{self, Settings, View};
use crate::{Graph, Text};

impl Story<'_> {
    /// The flow graph as the course draws it, perhaps with an edge from Entry to Exit.
    pub(super) fn drawn(&self, program: &Program) -> Graph {
        let settings = Settings { entry_exit: self.options.settings.entry_exit, ..Settings::default() };
        let sheet = views::find(Facts::CFG_VIEW).and_then(|cfg| cfg.sheets(program, &[self.routine], &settings).pop());
        sheet.and_then(|sheet| sheet.graph).unwrap_or_default()
    }

    /// The flow graph that a view works on. Where only its shape matters, the code must not spoil that.
    pub(super) fn graph_for(&self, view: &View, program: &Program) -> Graph {
        if !view.options.contains(&"--entry-exit") {
            return Graph::flow(program, self.routine);
        }
        let (graph, area) = (self.drawn(program), self.area(&Head::new("", "A line")));
        let fitted = Fitted::new(&graph, SMALLEST, point(area.width / 2.0, area.height));
        let is_plain = fitted.is_some_and(|fitted| fitted.legibility() == SMALLEST);
        if is_plain || view.name == Facts::CFG_VIEW { graph } else { abridged(&graph, Detail::Names, &[]) }
    }

    /// `is_new` asks for the listing too, where there is room, so that it can be seen to turn into the graph.
    pub(super) fn flow_graph(&mut self, mut head: Head, graph: &Graph, is_new: bool) {
        let name = |node: usize| &graph.nodes[node].title;
        let back = graph.edges.iter().filter(|edge| edge.back);
        head.notes.extend(back.map(|edge| {
            format!("{0} → {1} is a back edge, because {1} dominates {0}.", name(edge.from), name(edge.to)).into()
        }));
        self.drawn_whole(head, graph, is_new);
    }

    /// As [`Story::flow_graph`], with no notes of its own.
    pub(super) fn drawn_whole(&mut self, head: Head, graph: &Graph, is_new: bool) {
        // All the code is worth more than a sentence about it.
        let mut terse = Head { lead: Text::new(), ..head.clone() };
        terse.notes.insert(0, head.lead.clone());
        let heads = [Some(head.clone()), head.shorter(), (!head.is_quoted && !head.lead.is_empty()).then_some(terse)];
        for (may_tangle, head) in [false, true].into_iter().cartesian_product(heads.iter().flatten()) {
            let area = self.area(head);
            let with_listing = if is_new { self.beside_listing(head, graph, graph) } else { None };
            if let Some(pictures) = with_listing.or_else(|| Some(vec![whole(graph, area, may_tangle)?])) {
                return self.add(head, spread(pictures, area));
            }
        }

        let area = self.area(&head);
        let alone = |graph: &Graph| fullest(graph, &[], area).map(|picture| vec![picture]);
        let pictures = self
            .beside_listing(&head, &abridged(graph, Detail::Names, &[]), graph)
            .or_else(|| alone(graph))
            .or_else(|| alone(&graph.unannotated()));
        match pictures {
            Some(pictures) => self.add(&head, spread(pictures, area)),
            None => self.successors(head, graph),
        }
    }

    /// The listing of `code`, and the picture of `graph`.
    fn beside_listing(&self, head: &Head, graph: &Graph, code: &Graph) -> Option<Vec<Picture>> {
        let (area, listing) = (self.area(head), Listing::of_blocks(code));
        let arrangements = SIZES.into_iter().rev().map_while(|size| {
            let fitted = Fitted::new(graph, size, point(area.width / 2.0, area.height))?;
            if graph == code && fitted.legibility() < size {
                return None;
            }
            let room = area.less_left(fitted.size().x + GAP);
            let (other, listing) =
                SIZES.into_iter().find_map(|size| Some((size, listing.on_one_slide(size, room)?)))?;
            Some((fitted.legibility().min(other), vec![listing, fitted.picture(graph)]))
        });
        most_legible(arrangements.collect_vec().into_iter().rev())
    }

    /// A graph that cannot be drawn, as a listing that says where each block leads.
    fn successors(&mut self, head: Head, graph: &Graph) {
        let mut listing = Listing::of_blocks(graph);
        for entries in listing.entries.chunk_by_mut(|a, b| a.node == b.node) {
            let edges = graph.edges.iter().filter(|edge| Some(edge.from) == entries[0].node);
            let succs = edges.map(|edge| &graph.nodes[edge.to].title).dedup().join(", ");
            entries[entries.len() - 1].remark = format!("→ {succs}").into();
        }
        let lead =
            if head.is_quoted { head.lead.clone() } else { "Each block ends with those that may follow it.".into() };
        let head = Head { lead, ..head };
        self.add_pages(&head, listing.pages(self.area(&head)));
    }
}
