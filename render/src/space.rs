//! Iteration spaces to be drawn: a dot for each trip of a loop nest, and arrows for its dependences.

use do10_passes::analysis::nests::Kind;
use itertools::Itertools;
use smol_str::SmolStr;

use crate::{Edge, Graph, Line, Node, Text};

/// The trips of one innermost loop of the source, perhaps before and after some passes.
#[derive(Clone, Debug, PartialEq)]
pub struct Spaces {
    /// Of the source, where that loop starts.
    pub line: usize,
    /// The outermost loop round it, as the source has it.
    pub code: Vec<Line>,
    pub sides: Vec<Space>,
    /// Whole sentences on the values that were chosen, and on all that is left out.
    pub remarks: Text,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    /// Such as "Before". It is empty if there is no other.
    pub caption: String,
    /// One DO variable or two. The last runs across the page.
    pub axes: Vec<SmolStr>,
    /// In the order in which the trips start.
    pub dots: Vec<Dot>,
    pub arrows: Vec<Arrow>,
    /// The dots of a group are a tile, and not trips that were jammed together.
    pub is_tiled: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dot {
    /// A value for each axis.
    pub at: Vec<i64>,
    pub group: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrow {
    /// Indices of dots.
    pub from: usize,
    pub to: usize,
    pub kind: Kind,
    pub variable: SmolStr,
}

impl Spaces {
    pub fn title(&self) -> String {
        format!("The loop on line {}", self.line)
    }

    /// Whether the passes moved any dot, or changed their order or their groups.
    pub fn differ(&self) -> bool {
        !self.sides.iter().map(|side| &side.dots).all_equal()
    }
}

impl Space {
    /// How far an arrow goes along each axis.
    pub fn distance(&self, arrow: &Arrow) -> Vec<i64> {
        self.dots[arrow.to].at.iter().zip(&self.dots[arrow.from].at).map(|(to, from)| to - from).collect()
    }

    /// One arrow for each two dots that have any: flow if there is one, or else anti, or else output.
    pub(crate) fn drawn_arrows(&self) -> Vec<&Arrow> {
        self.arrows.iter().sorted().dedup_by(|a, b| (a.from, a.to) == (b.from, b.to)).collect()
    }

    /// For a format that does its own layout.
    pub(crate) fn graph(&self, title: &str) -> Graph {
        let node = |(nth, dot): (usize, &Dot)| {
            let values = self.axes.iter().zip(&dot.at).map(|(axis, value)| format!("{axis} = {value}"));
            Node::round(format!("{}: {}", nth + 1, { values }.join(", ")))
        };
        let edge = |arrow: &Arrow| Edge {
            from: arrow.from,
            to: arrow.to,
            label: format!("{} {}", arrow.kind.name(), arrow.variable),
            is_weighted: true,
            ..Edge::default()
        };
        Graph {
            name: if self.caption.is_empty() { title.into() } else { format!("{title}, {}", self.caption) },
            nodes: self.dots.iter().enumerate().map(node).collect(),
            edges: self.arrows.iter().map(edge).collect(),
        }
    }
}
