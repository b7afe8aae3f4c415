//! Expression trees, and the tiles that cover them.

use do10_ir::StmtId;
use do10_passes::analysis::machine::{CellUnits, Covering, Forest, Match, Method, NodeId, Operator, TILES, residents};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::picture::ink::Ink;
use crate::steps::Sketch;
use crate::views::{Context, Plate, Sheet};
use crate::{Cell, Edge, Graph, Line, Node, Part, Table, Text, counted};

const LEAST_COST: &str =
    "From the leaves up, each subtree gets the tile that makes it cheapest, counting instructions.";
const MUNCH: &str = "From the root down, maximal munch takes the largest tile that fits. A cost counts instructions.";
const NUMBERS: &str = "In brackets is a node's Sethi–Ullman number: the registers that it needs if each leaf takes one \
                       and the harder operand goes first. A copy needs no tile, and is not counted.";
const KEY: &str = "In a tile, `a`, `b` and `c` are subtrees, `imm` is a constant of twelve bits and `k` any constant, \
                   `slot` is an address in the frame and `label` one that the linker fixes. `r` gets the result. A \
                   value that is in a register needs no tile, and copying it to a variable is not counted. A call or a \
                   `goto` has no tree.";

pub(in crate::views) fn tiles(cx: &Context) -> Sheet {
    let units = cx.cell_units.get_or_init(|| CellUnits::new(cx.program, cx.facts.points_to));
    let forest = Forest::new(cx.routine, cx.cfg, residents(cx.routine, cx.facts, units));
    let method = if cx.settings.munch { Method::Munch } else { Method::LeastCost };
    let covering = Covering::new(&forest, &TILES, method);

    let columns = [("at", "line"), ("tree", "tree"), ("tiles", "tiles"), ("cost", "cost"), ("registers", "registers")];
    let (mut rows, trace) = (Table::new(&columns), cx.trace());
    let (mut sections, mut plates, mut sketches) = (Vec::new(), Vec::new(), FxHashMap::default());
    for &id in cx.wanted_blocks().flat_map(|block| cx.cfg.stmts(block)) {
        let Some(root) = forest.root(id) else { continue };
        let tiles = covering.tiles(root);
        rows.push([
            Cell::prose(cx.number(id)),
            Cell::code(statement(cx, &forest, id, root)),
            Cell::list(tiles.iter().map(|tile| tile.tile.tree)),
            Cell::Count(covering.cost(root) as usize),
            Cell::Count(forest.registers_needed(root) as usize),
        ]);
        // A leaf is not worth a drawing.
        if forest[root].children.is_empty() {
            continue;
        }
        let (tree, title) = (Tree::new(cx, &forest, root), format!("The tree of {}", cx.number(id)));
        let laid = tiles.iter().map(|tile| tree.laid(tile)).collect_vec();
        let total = Part::prose(&format!(
            "`{}` takes {}, and costs {}.",
            statement(cx, &forest, id, root),
            counted(tiles.len(), "tile"),
            covering.cost(root)
        ));
        let beside = vec![Part::Table(table(&tiles)), total];
        sections.extend([Part::Heading(title.as_str().into()), Part::Listing(tree.lines(&laid))]);
        sections.extend(beside.iter().cloned());
        plates.push(Plate { title: title.clone(), graph: covered(tree.graph.clone(), &laid, true), beside });
        if trace.is_on() {
            covering.trace(cx.routine, &forest, id, &trace);
            sketches.insert(title, tree.sketch(&covering, &forest));
        }
    }

    let overview = Part::titled("All the trees", rows.clone().without(&["tiles"]));
    let caption = format!("{} {NUMBERS}", if method == Method::Munch { MUNCH } else { LEAST_COST });
    let sheet = Sheet::showing(&caption, overview.into_iter().chain(sections).collect(), rows);
    let notes = Vec::from_iter((!sheet.rows.rows.is_empty()).then(|| Text::markup(KEY)));
    let sheet = Sheet { notes, ..sheet }.or_say("No statement has a tree.").with_plates(plates);
    sheet.with_steps(cx, trace).with_sketches(|title| sketches.remove(title))
}

/// The tree, with the register that gets its value.
fn statement(cx: &Context, forest: &Forest, id: StmtId, root: NodeId) -> String {
    let tree = forest.spelt(cx.routine, root);
    match cx.routine[id].instr.dest().filter(|_| forest[root].operator != Operator::Store) {
        Some(dest) => format!("{} = {tree}", cx.routine[dest].name),
        None => tree,
    }
}

/// The tiles in the order of their instructions.
fn table(tiles: &[&Match]) -> Table {
    let mut table = Table::new(&[("at", "#"), ("tile", "tile"), ("code", "code"), ("cost", "cost")]);
    for (tile, number) in tiles.iter().zip(1..) {
        let code = if tile.tile.text.is_empty() { Cell::prose("none") } else { Cell::code(tile.tile.text) };
        table.push([Cell::Count(number), Cell::code(tile.tile.tree), code, Cell::Count(tile.cost() as usize)]);
    }
    table
}

/// A tree as a graph, in preorder.
struct Tree {
    graph: Graph,
    ids: Vec<NodeId>,
}

/// The nodes of a [`Tree`] that one tile covers, its root first.
type Laid = Vec<usize>;

impl Tree {
    fn new(cx: &Context, forest: &Forest, root: NodeId) -> Tree {
        let mut tree = Tree { graph: Graph { name: cx.routine.name.to_string(), ..Graph::default() }, ids: Vec::new() };
        let mut waiting = vec![(root, None)];
        while let Some((id, parent)) = waiting.pop() {
            let (index, mut label) = (tree.ids.len(), forest.label(cx.routine, id));
            if !forest[id].children.is_empty() {
                label += &format!(" ({})", forest.registers_needed(id));
            }
            tree.ids.push(id);
            tree.graph.nodes.push(Node::round(label));
            tree.graph.edges.extend(parent.map(|from| Edge { from, to: index, ..Edge::default() }));
            waiting.extend(forest[id].children.iter().rev().map(|&child| (child, Some(index))));
        }
        tree
    }

    fn laid(&self, tile: &Match) -> Laid {
        tile.covered.iter().filter_map(|id| self.ids.iter().position(|other| other == id)).collect()
    }

    fn lines(&self, tiles: &[Laid]) -> Vec<Line> {
        let drawn = self.graph.branches().into_iter().zip(&self.graph.nodes).map(|(branch, node)| branch + &node.title);
        let drawn = drawn.collect_vec();
        let width = drawn.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let line = |(node, line): (usize, String)| match tiles.iter().position(|tile| tile.contains(&node)) {
            Some(nth) => Line::plain(format!("{line:width$}   tile {}", nth + 1)),
            None => Line::plain(line),
        };
        drawn.into_iter().enumerate().map(line).collect()
    }

    /// After each step: the tiles that munch has taken so far, or else the best covering of the subtree in hand.
    fn sketch(&self, covering: &Covering, forest: &Forest) -> Sketch {
        let choices = covering.choices(forest, self.ids[0]);
        let shown = |nth: usize| match covering.method {
            Method::Munch => choices[..=nth].iter().map(|tile| self.laid(tile)).collect_vec(),
            Method::LeastCost => covering.tiles(choices[nth].covered[0]).iter().map(|tile| self.laid(tile)).collect(),
        };
        let (graph, frames) = (self.graph.clone(), (0..choices.len()).map(shown).collect_vec());
        Sketch::new(move |board, _| {
            let tiles = &frames[board.applied - 1];
            let mut graph = covered(graph.clone(), tiles, false);
            graph.nodes[tiles[tiles.len() - 1][0]].is_lit = true;
            graph
        })
    }
}

/// Each tile is one patch of colour. One that is numbered has its number in front of its root.
fn covered(mut tree: Graph, tiles: &[Laid], are_numbered: bool) -> Graph {
    // From the root down, so that each tile can differ from the one above it. The last tint is too faint for a band.
    let mut tints = (0..Ink::TINTS.len() - 1).cycle();
    for (nth, tile) in tiles.iter().enumerate().sorted_by_key(|(_, tile)| tile[0]) {
        let above = tree.edges.iter().find(|edge| edge.to == tile[0]).and_then(|edge| tree.nodes[edge.from].tint);
        let tint = tints.find(|&tint| Some(tint) != above);
        for &node in tile {
            tree.nodes[node].tint = tint;
        }
        for edge in tree.edges.iter_mut().filter(|edge| tile[1..].contains(&edge.to)) {
            edge.tint = tint;
        }
        if are_numbered {
            tree.nodes[tile[0]].title.insert_str(0, &format!("#{} ", nth + 1));
        }
    }
    tree
}
