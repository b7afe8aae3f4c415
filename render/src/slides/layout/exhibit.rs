//! Panels of facts, with the code that they are about to their left.

use super::listing::Listing;
use super::panel::{Panel, stacked};
use super::{GAP, SIZES, graph, most_legible, place};
use crate::picture::Picture;
use crate::picture::geometry::Rect;
use crate::picture::item::Item;
use crate::{Graph, Node};

/// The facts get at least this much of the width.
const NARROWEST: f32 = 260.0;

/// A way to show the code.
pub enum Companion {
    Graph(Graph),
    Listing(Listing),
    None,
}

/// A slide's body for each group of panels, if all fit beside one of the companions. The first that works is taken.
pub fn exhibit(companions: &[Companion], groups: &[&[Panel]], area: Rect) -> Option<Vec<Vec<Item>>> {
    let has_code = groups.iter().copied().flatten().any(Panel::shows_code);
    let companions = if has_code { &[Companion::None] } else { companions };
    let (code, room, facts) = companions.iter().find_map(|companion| {
        most_legible(SIZES.into_iter().filter_map(|size| {
            let code = companion.picture(size, area.less_left(NARROWEST + GAP))?;
            let room = area.less_left(if code.items.is_empty() { 0.0 } else { code.size.x + GAP });
            let all = |size| groups.iter().map(|panels| stacked(panels, size, room)).collect::<Option<Vec<_>>>();
            let (other, facts) = SIZES.into_iter().find_map(|size| Some((size, all(size)?)))?;
            Some((size.min(other), (code, room, facts)))
        }))
    })?;
    Some(facts.into_iter().map(|facts| [place(code.clone(), area), place(facts, room)].concat()).collect())
}

impl Companion {
    /// The ways to show a whole routine, from the best.
    pub fn all(graph: &Graph) -> Vec<Companion> {
        let code = [Companion::Graph(graph.clone()), Companion::Listing(Listing::of_blocks(graph))];
        code.into_iter().chain(graph::outlines(graph).map(Companion::Graph)).collect()
    }

    pub fn block(node: &Node) -> Companion {
        Companion::Listing(Listing::of_blocks(&Graph { nodes: vec![node.clone()], ..Graph::default() }))
    }

    fn picture(&self, size: f32, area: Rect) -> Option<Picture> {
        match self {
            Companion::Graph(graph) => graph::drawn([graph], size, area).map(|[picture]| picture),
            Companion::Listing(listing) => listing.on_one_slide(size, area),
            Companion::None => Some(Picture::default()),
        }
    }
}
