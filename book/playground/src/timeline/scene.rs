//! What is on show at one point of the timeline.

use do10_ir::Span;
use do10_render::picture::{Picture, TooLarge};
use do10_render::views::Sheet;
use do10_render::{Graph, Text};

use crate::shown;

pub(crate) struct Scene {
    pub title: Text,
    pub note: Text,
    pub is_declined: bool,
    /// The statements that the note is about.
    pub subjects: Vec<usize>,
    pub lines: Vec<shown::Line>,
    /// Where in the source each statement comes from.
    pub spans: Vec<(usize, Span)>,
    pub figure: Figure,
}

/// What is drawn beside the lines.
pub(crate) enum Figure {
    Flow(Graph),
    /// The view `deps`, which has a graph for each outermost loop.
    Dependences(Box<Sheet>),
}

impl Figure {
    pub(crate) fn picture(&self) -> Result<Picture, TooLarge> {
        match self {
            Figure::Flow(graph) => Picture::graph(graph),
            Figure::Dependences(sheet) => sheet.picture().expect("`deps` always draws something"),
        }
    }

    pub(crate) fn into_graph(self) -> Graph {
        match self {
            Figure::Flow(graph) => graph,
            Figure::Dependences(sheet) => Graph::together(sheet.graphs().expect("`deps` draws graphs")),
        }
    }
}
