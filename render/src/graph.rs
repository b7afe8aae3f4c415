//! Graphs to be drawn: flow graphs, trees and DAGs.

use do10_ir::{Cfg, EdgeKind, EntityRef, Instr, Program, Routine, RoutineId, StmtId};
use do10_passes::analysis::Dominators;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Line, lines};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub name: String,
    pub nodes: Vec<Node>,
    /// A node's edges come in the order in which they are best drawn, from left to right.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub title: String,
    pub shape: NodeShape,
    /// Facts that hold on the way in, one a line.
    pub above: Vec<String>,
    pub lines: Vec<Line>,
    /// Facts that hold on the way out, or the names attached to a DAG's node.
    pub below: Vec<String>,
    /// It never runs.
    pub faint: bool,
    /// An algorithm is at this node, and perhaps at one of its statements.
    pub is_lit: bool,
    pub lit_stmt: Option<StmtId>,
    /// Whether some fact holds on the way in, and on the way out.
    pub shading: [bool; 2],
    /// Which of a few colours it has, as a tile or a register does.
    pub tint: Option<usize>,
    /// A shorter title for a crowded slide, and the line of code that must then be seen beside the graph.
    pub brief: Option<(String, Line)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NodeShape {
    /// A basic block.
    #[default]
    Box,
    /// Entry, Exit, or a node of a tree or DAG.
    Round,
    /// A node of a graph whose edges have no direction. Such nodes are drawn in a ring.
    Disc,
    /// A slot of a frame. Such nodes are drawn one under another, each with its `above` beside it.
    Slot,
    /// A statement of a loop nest. Such nodes are drawn one under another, with their edges and whole labels beside them.
    Statement,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edge {
    /// Indices of nodes.
    pub from: usize,
    pub to: usize,
    /// `T`, `F`, a switch's cases, or nothing.
    pub label: String,
    /// Its head dominates its tail.
    pub back: bool,
    /// It closes a cycle, so a layout should let it point up. Every back edge does, and so do some in irreducible code.
    pub retreating: bool,
    /// It is never taken.
    pub faint: bool,
    /// An algorithm is at this edge.
    pub is_lit: bool,
    /// Its label is a quantity, and not the place of an operand, which a drawing may show by order alone.
    pub is_weighted: bool,
    /// It is a broad band of this colour, which makes one shape of its ends.
    pub tint: Option<usize>,
}

/// Where an algorithm is in a flow graph. Blocks go by their indices.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Spot {
    #[default]
    Nowhere,
    Block(usize),
    Edge(usize, usize),
    Stmt(StmtId),
}

/// What is lit in the code, and what is dimmed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lighting {
    pub places: Vec<Spot>,
    /// If only some edges are known to run, those.
    pub followed: Option<FxHashSet<(usize, usize)>>,
}

impl Graph {
    /// A routine's flow graph. A node's index is its block's.
    pub fn flow(program: &Program, routine: RoutineId) -> Graph {
        Graph::marked_flow(&program[routine], &Cfg::new(&program[routine]), lines(program, routine))
    }

    /// Several routines' graphs as one picture. The first node of each says whose it is.
    pub fn together(mut graphs: Vec<Graph>) -> Graph {
        if graphs.len() == 1 {
            return graphs.remove(0);
        }
        let mut all = Graph { name: "program".into(), ..Graph::default() };
        for mut graph in graphs {
            if let Some(first) = graph.nodes.first_mut() {
                first.title = format!("{}: {}", graph.name, first.title);
            }
            let base = all.nodes.len();
            all.nodes.append(&mut graph.nodes);
            let moved = |edge: Edge| Edge { from: base + edge.from, to: base + edge.to, ..edge };
            all.edges.extend(graph.edges.into_iter().map(moved));
        }
        all
    }

    /// Shows where an algorithm is in a flow graph.
    pub fn light(&mut self, Lighting { places, followed }: &Lighting) {
        for (index, node) in self.nodes.iter_mut().enumerate() {
            node.lit_stmt = node.lines.iter().filter_map(|line| line.stmt).find(|&id| places.contains(&Spot::Stmt(id)));
            node.is_lit = node.lit_stmt.is_some() || places.contains(&Spot::Block(index));
            if let Some(followed) = followed {
                node.faint = index > 0 && !followed.iter().any(|&(_, to)| to == index);
            }
        }
        for edge in &mut self.edges {
            edge.is_lit = places.contains(&Spot::Edge(edge.from, edge.to));
            if let Some(followed) = followed {
                edge.faint = !followed.contains(&(edge.from, edge.to));
            }
        }
    }

    /// The same graph with no facts written on it.
    pub(crate) fn unannotated(&self) -> Graph {
        let bare = |node: &Node| Node { above: Vec::new(), below: Vec::new(), ..node.clone() };
        Graph { nodes: self.nodes.iter().map(bare).collect(), name: self.name.clone(), edges: self.edges.clone() }
    }

    /// The same graph with its shorter titles.
    pub(crate) fn in_brief(&self) -> Graph {
        let mut graph = self.clone();
        for node in &mut graph.nodes {
            if let Some((title, _)) = node.brief.take() {
                node.title = title;
            }
        }
        graph
    }

    /// The lines of code that those leave out.
    pub(crate) fn code(&self) -> impl Iterator<Item = &Line> {
        self.nodes.iter().filter_map(|node| Some(&node.brief.as_ref()?.1))
    }

    /// Whether its nodes are blocks of code in listing order.
    pub(crate) fn is_flow(&self) -> bool {
        self.nodes.iter().any(|node| node.shape == NodeShape::Box)
    }

    /// How many nodes and edges it has.
    pub(crate) fn parts(&self) -> usize {
        self.nodes.len() + self.edges.len()
    }

    pub(crate) fn is_made_of(&self, shape: NodeShape) -> bool {
        self.nodes.first().is_some_and(|node| node.shape == shape)
    }

    /// For a tree whose nodes and edges are in preorder, what goes in front of each node to draw it as text.
    pub(crate) fn branches(&self) -> Vec<String> {
        let last_child: FxHashMap<usize, usize> = self.edges.iter().map(|edge| (edge.from, edge.to)).collect();
        let (mut branches, mut stems) = (vec![String::new(); self.nodes.len()], vec![String::new(); self.nodes.len()]);
        for &Edge { from, to, .. } in &self.edges {
            let (branch, stem) = if last_child[&from] == to { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            branches[to] = format!("{}{branch}", stems[from]);
            stems[to] = format!("{}{stem}", stems[from]);
        }
        branches
    }

    /// The flow graph of a routine whose statements, in listing order, are these lines.
    pub(crate) fn marked_flow(routine: &Routine, cfg: &Cfg, lines: impl IntoIterator<Item = Line>) -> Graph {
        let dominators = Dominators::new(cfg);
        let mut lines = lines.into_iter().into_group_map_by(|line| line.stmt.map(|id| cfg.block_of(id)));
        let nodes = cfg.nodes().map(|block| Node {
            title: cfg.name(block).to_string(),
            shape: if block == Cfg::ENTRY || block == cfg.exit() { NodeShape::Round } else { NodeShape::Box },
            lines: lines.remove(&Some(block)).unwrap_or_default(),
            faint: !cfg.is_reachable(block),
            ..Node::default()
        });

        // Unreachable blocks follow the rest, in listing order.
        let mut rank: Vec<usize> = (cfg.size()..2 * cfg.size()).collect();
        cfg.reverse_postorder().iter().enumerate().for_each(|(n, block)| rank[block.index()] = n);
        let edges = cfg.edges().map(|edge| {
            let (from, to) = (edge.from.index(), edge.to.index());
            let retreating = rank[to] <= rank[from] && cfg.is_reachable(edge.from) == cfg.is_reachable(edge.to);
            let (back, faint) = (dominators.dominates(edge.to, edge.from), !cfg.is_reachable(edge.from));
            Edge { from, to, label: edge_label(routine, cfg, edge), back, retreating, faint, ..Edge::default() }
        });
        Graph { name: routine.name.to_string(), nodes: nodes.collect(), edges: edges.collect() }
    }
}

impl Node {
    pub(crate) fn round(title: impl Into<String>) -> Node {
        Node { title: title.into(), shape: NodeShape::Round, ..Node::default() }
    }
}

fn edge_label(routine: &Routine, cfg: &Cfg, edge: do10_ir::Edge) -> String {
    match (edge.kind, cfg.stmts(edge.from).last().map(|&last| &routine[last].instr)) {
        (EdgeKind::When(true), _) => "T".into(),
        (EdgeKind::When(false), _) => "F".into(),
        (EdgeKind::Case, Some(Instr::Switch(switch))) => {
            let cases = switch.cases.iter().filter(|case| cfg.block_at(case.target) == edge.to);
            let cases = cases.map(|case| match (case.low, case.high) {
                (low, high) if low == high => low.to_string(),
                (i64::MIN, high) => format!("..{high}"),
                (low, i64::MAX) => format!("{low}.."),
                (low, high) => format!("{low}..{high}"),
            });
            cases.chain((cfg.block_at(switch.default) == edge.to).then(|| "else".into())).join(", ")
        }
        _ => String::new(),
    }
}
