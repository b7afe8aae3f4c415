//! Panels of facts, with the code that they are about to their left.

use do10_ir::StmtId;

use super::graph::{Detail, abridged, abridgements};
use super::listing::Listing;
use super::panel::{Panel, stacked};
use super::{GAP, SIZES, most_legible, place};
use crate::picture::geometry::{Rect, point};
use crate::picture::item::Item;
use crate::picture::{Fitted, Picture};
use crate::{Graph, Lighting, Node};

/// The facts get at least this much of the width.
const NARROWEST: f32 = 196.0;

/// A way to show the code.
#[derive(Clone)]
pub(crate) enum Companion {
    /// The statements are those that must stay in sight.
    Graph(Graph, Detail, Vec<StmtId>),
    Listing(Listing),
    None,
}

/// One way to set several slides: the same code on each, and beside it a group of panels.
pub(crate) struct Arrangement<'c> {
    code: Code<'c>,
    area: Rect,
    facts: Vec<Picture>,
}

/// A companion as it has been set.
struct Code<'c> {
    companion: &'c Companion,
    size: f32,
    fitted: Option<Fitted>,
    width: f32,
}

/// A slide's body for each group of panels, if all fit beside one of the companions.
pub(crate) fn exhibit(companions: &[Companion], groups: &[&[Panel]], area: Rect) -> Option<Vec<Vec<Item>>> {
    let arrangement = Arrangement::find(companions, groups, area)?;
    Some((0..groups.len()).map(|group| arrangement.body(group, &Lighting::default())).collect())
}

impl<'c> Arrangement<'c> {
    /// The first companion that works is taken, in the type that is most legible on both sides.
    pub(crate) fn find(companions: &'c [Companion], groups: &[&[Panel]], area: Rect) -> Option<Arrangement<'c>> {
        let all = |size, room| groups.iter().map(|panels| stacked(panels, size, room)).collect::<Option<Vec<_>>>();
        let smallest = SIZES[SIZES.len() - 1];
        // No companion leaves more room than none does.
        all(smallest, area)?;
        let has_code = groups.iter().copied().flatten().any(Panel::has_listing);
        let companions = if has_code { &[Companion::None] } else { companions };
        companions.iter().find_map(|companion| {
            // What does not fit in small type fits in none.
            let arrangements = SIZES.into_iter().rev().map_while(|size| {
                let code = companion.set(size, area.less_left(NARROWEST + GAP))?;
                let room = code.beside(area);
                let least = all(smallest, room)?;
                let larger = SIZES[..SIZES.len() - 1].iter().find_map(|&size| Some((size, all(size, room)?)));
                let (other, facts) = larger.unwrap_or((smallest, least));
                let legibility = code.fitted.as_ref().map_or(size, Fitted::legibility);
                // Of two whose smaller type is the same, the other decides.
                Some((legibility.min(other) + (legibility + other) / 100.0, Arrangement { code, area, facts }))
            });
            most_legible(arrangements)
        })
    }

    /// One group's slide.
    pub(crate) fn body(&self, group: usize, lighting: &Lighting) -> Vec<Item> {
        let code = place(self.code.picture(lighting, self.area), self.area);
        [code, place(self.facts[group].clone(), self.code.beside(self.area))].concat()
    }
}

impl Companion {
    /// The ways to show a whole routine, from the best.
    pub(crate) fn all(graph: &Graph, focus: &[StmtId]) -> Vec<Companion> {
        let shown = |graph: &Graph, detail, focus: &[StmtId]| Companion::Graph(graph.clone(), detail, focus.into());
        let mut all: Vec<Companion> =
            abridgements(graph, focus).map(|(detail, _)| shown(graph, detail, focus)).collect();
        if !focus.is_empty() {
            all.extend([Detail::Outline, Detail::Names].map(|detail| shown(graph, detail, &[])));
        }
        if graph.unannotated() != *graph {
            all.push(shown(&graph.unannotated(), Detail::Names, &[]));
        }
        all
    }

    pub(crate) fn block(node: &Node) -> Companion {
        Companion::Listing(Listing::of_blocks(&Graph { nodes: vec![node.clone()], ..Graph::default() }))
    }

    /// Whether it has statements in it, and not only the names of blocks.
    pub(crate) fn has_code(&self) -> bool {
        match self {
            Companion::Graph(_, Detail::Outline | Detail::Names, focus) => !focus.is_empty(),
            Companion::Graph(..) | Companion::Listing(_) => true,
            Companion::None => false,
        }
    }

    fn set(&self, size: f32, area: Rect) -> Option<Code<'_>> {
        let (fitted, width) = match self {
            Companion::Graph(graph, detail, focus) => {
                let fitted = Fitted::new(&abridged(graph, *detail, focus), size, point(area.width, area.height))?;
                let is_last_resort = *detail == Detail::Names;
                if fitted.is_tangled() && !is_last_resort {
                    return None;
                }
                let width = fitted.size().x;
                (Some(fitted), width + GAP)
            }
            Companion::Listing(listing) => (None, listing.on_one_slide(size, area)?.size.x + GAP),
            Companion::None => (None, 0.0),
        };
        Some(Code { companion: self, size, fitted, width })
    }
}

impl Code<'_> {
    fn beside(&self, area: Rect) -> Rect {
        area.less_left(self.width)
    }

    fn picture(&self, lighting: &Lighting, area: Rect) -> Picture {
        match (self.companion.clone(), &self.fitted) {
            (Companion::Graph(mut graph, detail, focus), Some(fitted)) => {
                graph.light(lighting);
                fitted.picture(&abridged(&graph, detail, &focus))
            }
            (Companion::Listing(mut listing), _) => {
                listing.light(&lighting.places);
                listing.on_one_slide(self.size, area).expect("it fitted in less room")
            }
            _ => Picture::default(),
        }
    }
}
