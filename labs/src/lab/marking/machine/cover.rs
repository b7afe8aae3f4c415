//! Covering a tree with tiles. Any covering of least cost is right.

use do10_ir::machine::fits_immediate;
use do10_passes::analysis::machine::{Covering, Match, Method, NodeId};
use itertools::Itertools;

use super::Tree;
use super::tree::TILES;
use crate::lab::marking::puzzle::pairs::{Lexicon, Pairs, tokens};
use crate::lab::marking::puzzle::{ONE_SLIP, Puzzle, Verdict};
use crate::lab::marking::{Feedback, Misconception, Subject};

const FORMAT: &str = "Write each tile at its root, as `t7 = loadi`. Leave a node blank if it is inside another's tile. \
                      You need not write `li`.";
/// What is written for a node that is the root of no tile.
const INSIDE: &str = "-";
/// The tallest tile has this many levels of operators.
const LEVELS: usize = 3;
/// With fewer tiles than this, one that is wrong is half of the answer, and no slip.
const FEWEST_TILES: usize = 3;

/// What is wrong at a node.
pub(crate) struct Flaw {
    node: String,
    pub words: String,
}

/// A covering that somebody has proposed.
pub(crate) struct Proposal<'a> {
    tree: &'a Tree<'a>,
    best: Covering<'static>,
    /// Those that fit, each after the tiles below it, with what its whole subtree costs.
    laid: Vec<(Match<'static>, u32)>,
    /// What keeps it from being a covering at all.
    pub flaws: Vec<Flaw>,
}

impl<'a> Proposal<'a> {
    /// `tile_at` gives the name of the tile that is proposed for a node of this name.
    pub(crate) fn new(tree: &'a Tree<'a>, tile_at: &dyn Fn(&str) -> Option<String>) -> Proposal<'a> {
        let mut proposal =
            Proposal { tree, best: tree.covering(Method::LeastCost), laid: Vec::new(), flaws: Vec::new() };
        proposal.lay(tree.root, "it is the root".into(), tile_at);
        proposal
    }

    /// Follows the tiles down from a node whose value is needed in a register, and gives their cost.
    fn lay(&mut self, node: NodeId, need: String, tile_at: &dyn Fn(&str) -> Option<String>) -> u32 {
        let (tree, name) = (self.tree, self.tree.name(node));
        if tree.is_leaf(node) {
            return self.best.cost(node);
        }
        let Some(wanted) = tile_at(&name) else {
            return self.fail(node, format!("`{name}` needs a tile, since {need}."));
        };
        let Some(tile) = self.best.candidates(&tree.forest, node).find(|tile| tile.tile.text == wanted) else {
            return self.fail(node, misfit(tree, node, &wanted));
        };
        // A tile's name may be written at every node that it covers.
        for &inner in tile.covered[1..].iter().filter(|&&inner| !tree.is_leaf(inner)) {
            if let Some(other) = tile_at(&tree.name(inner)).filter(|other| *other != wanted) {
                let words = format!(
                    "`{wanted}` at `{name}` covers `{}` too, so that cannot also have `{other}`. Tiles do not overlap.",
                    tree.name(inner)
                );
                self.fail(inner, words);
            }
        }
        let mut cost = tile.cost();
        for hole in tile.holes() {
            cost += self.lay(hole, format!("`{wanted}` at `{name}` does not cover it"), tile_at);
        }
        self.laid.push((tile, cost));
        cost
    }

    fn fail(&mut self, node: NodeId, words: String) -> u32 {
        self.flaws.push(Flaw { node: self.tree.name(node), words });
        0
    }

    fn cost(&self) -> u32 {
        self.laid.last().map_or(0, |&(_, cost)| cost)
    }

    /// How many operators each tile covers, apart from `li`.
    fn sizes(&self) -> impl Iterator<Item = usize> {
        self.laid.iter().map(|(tile, _)| tile.covered.iter().filter(|&&node| !self.tree.is_leaf(node)).count())
    }

    /// A tile for each operator takes no choosing, so it earns nothing unless it is the best.
    fn share(&self) -> f64 {
        if !self.flaws.is_empty() {
            return 0.0;
        }
        let excess = self.cost() - self.best.cost(self.tree.root);
        if excess > 0 && self.sizes().all(|size| size == 1) { 0.0 } else { ONE_SLIP.powi(excess as i32) }
    }

    /// The lowest tile of a whole covering that makes it dearer than it need be.
    pub(crate) fn waste(&self) -> Option<Flaw> {
        let (tile, cost) = self.laid.iter().find(|(tile, cost)| *cost > self.best.cost(tile.covered[0]))?;
        let (node, name) = (tile.covered[0], self.tree.name(tile.covered[0]));
        let words = format!(
            "It is a covering, but it costs {}, and a cheaper one exists. With `{}` at `{name}` that subtree costs {cost}, \
             and it can be had for {}.",
            self.cost(),
            tile.tile.text,
            self.best.cost(node)
        );
        Some(Flaw { node: name, words })
    }
}

fn misfit(tree: &Tree, node: NodeId, wanted: &str) -> String {
    let Some((_, pattern, _)) = TILES.iter().find(|(name, ..)| *name == wanted) else {
        return format!("The machine has no tile `{wanted:.40}`, which is given for `{}`.", tree.name(node));
    };
    let top = tree.top(node, LEVELS);
    let is_wide = |word: &&str| word.parse().is_ok_and(|n| !fits_immediate(n));
    let wide = tokens(&top).find(is_wide).filter(|_| pattern.contains("imm"));
    let reminder = wide.map(|constant| format!(" {constant} is too large to be an `imm`.")).unwrap_or_default();
    format!("`{wanted}` is `{pattern}`, which does not fit `{}`: that is `{top}`.{reminder}", tree.name(node))
}

/// The root and the name of each tile that an algorithm chooses, apart from `li`.
pub(crate) fn chosen(tree: &Tree, method: Method) -> Vec<(String, &'static str)> {
    let covering = tree.covering(method);
    let tiles = covering.tiles(tree.root).into_iter().filter(|tile| !tree.is_leaf(tile.covered[0]));
    tiles.map(|tile| (tree.name(tile.covered[0]), tile.tile.text)).collect()
}

pub(crate) fn puzzle(subject: &Subject) -> Puzzle<'_> {
    let tree = Tree::of(subject).expect("the program is a tree");
    let written = |method| chosen(&tree, method).iter().map(|(node, tile)| format!("{node} = {tile}")).collect_vec();
    let [least, munched] = [Method::LeastCost, Method::Munch].map(|method| tree.covering(method).cost(tree.root));
    Puzzle {
        id: "",
        is_worth_asking: true,
        detail: String::new(),
        format: FORMAT,
        blank: tree.operators().into_iter().map(|node| format!("{} = ", tree.name(node))).collect(),
        key: written(Method::LeastCost),
        mistakes: Vec::from_iter((munched > least).then(|| (Misconception::Munched, written(Method::Munch)))),
        working: working(&tree),
        marking: format!(
            "Any tiles that fit, cover every operator once and cost {least} with their `li`s are right. A covering that \
             costs 1 more earns half, 2 more a quarter, and so on, but nothing if every operator has a tile to itself. One tile \
             that is missing, extra or does not fit halves the marks, and two cost all."
        ),
        judge: Box::new(move |lines| judge(&tree, Pairs::read(lines, &tree, FORMAT))),
    }
}

/// From the root down, as a covering is read off the table of costs.
fn working(tree: &Tree) -> Vec<String> {
    let covering = tree.covering(Method::LeastCost);
    let sentence = |tile: &Match| {
        let (node, left) = (tile.covered[0], tile.holes().map(|hole| format!("`{}`", tree.name(hole))).join(" and "));
        format!(
            "At `{}`, `{}` gives the least cost, {}, and leaves {left}.",
            tree.name(node),
            tile.tile.text,
            covering.cost(node)
        )
    };
    covering.tiles(tree.root).into_iter().rev().filter(|tile| !tree.is_leaf(tile.covered[0])).map(sentence).collect()
}

fn judge(tree: &Tree, pairs: Pairs) -> Verdict {
    let tiles = |name: &str| pairs.values(name).filter(|&tile| tile != INSIDE).map(String::from).collect_vec();
    // After `inside`, a tile's name only says which the node is in.
    let is_inside = |name: &str| pairs.values(name).next() == Some(INSIDE);
    let hedges = pairs.names().filter(|name| tiles(name).len() > 1).filter_map(|name| pairs.hedge(name)).collect_vec();
    // Several tiles at one node make a name that fits nowhere.
    let tile_at = |name: &str| Some(tiles(name).join(" or ")).filter(|tile| !tile.is_empty() && !is_inside(name));
    let proposal = Proposal::new(tree, &tile_at);
    let feedback = |flaw: &Flaw| Feedback::new(pairs.line(&flaw.node), &flaw.words);

    let mut verdict = Verdict { notes: pairs.notes.clone(), ..Verdict::default() };
    if hedges.len() < 2 && hedges.len() + proposal.flaws.len() > 0 {
        verdict.share = ONE_SLIP * once_mended(tree, &tile_at);
    }
    if !hedges.is_empty() {
        verdict.faults = hedges;
    } else if !proposal.flaws.is_empty() {
        verdict.faults = proposal.flaws.iter().map(feedback).collect();
    } else {
        verdict.share = proposal.share();
        if let Some(waste) = proposal.waste() {
            if chosen(tree, Method::Munch).iter().all(|(node, tile)| tiles(node) == [*tile]) {
                verdict.faults.push(Feedback::naming(pairs.line(&waste.node), Misconception::Munched));
            }
            verdict.faults.push(feedback(&waste));
        }
    }
    verdict
}

/// The most that an answer would earn if one node had another tile, or none.
fn once_mended(tree: &Tree, tile_at: &dyn Fn(&str) -> Option<String>) -> f64 {
    let mut most = 0.0;
    for node in tree.operators().into_iter().map(|node| tree.name(node)) {
        for tile in TILES[1..].iter().map(|&(name, ..)| Some(name)).chain([None]) {
            let mended = Proposal::new(tree, &|name| if name == node { tile.map(String::from) } else { tile_at(name) });
            if mended.laid.len() >= FEWEST_TILES {
                most = mended.share().max(most);
            }
        }
    }
    most
}

impl Lexicon for Tree<'_> {
    fn name(&self, word: &str) -> Option<String> {
        self.operators().into_iter().map(|node| self.name(node)).find(|name| name.eq_ignore_ascii_case(word))
    }

    fn value(&self, word: &str) -> Option<String> {
        let word = word.to_lowercase();
        if [INSIDE, "^", "none", "in", "inside", "covered", "part", "blank"].contains(&word.as_str()) {
            return Some(INSIDE.into());
        }
        TILES[1..].iter().any(|(name, ..)| *name == word).then_some(word)
    }

    fn is_filler(&self, word: &str) -> bool {
        ["li", "tile", "node", "cover", "root"].contains(&word)
    }

    fn reword(&self, text: &str) -> String {
        let text = &without_number(text, self);
        if let Some((node, tile)) = text.split_once(['=', ':']).and_then(|(node, rest)| Some((node, drawn(rest)?))) {
            return format!("{node} = {tile}");
        }
        // In an instruction, the root is the node that is assigned, and the operands need not be read.
        match text.split_whitespace().collect_vec()[..] {
            [tile, root, ..] if self.value(tile).is_some() && !text.contains(['=', ':', '|', '{']) => {
                let nodes = self.operators().into_iter().map(|node| self.name(node));
                let highest = nodes.rev().find(|name| tokens(text).any(|word| name.eq_ignore_ascii_case(word)));
                if self.value(root).is_some() {
                    text.clone()
                } else {
                    format!("{tile} {}", highest.unwrap_or_default())
                }
            }
            _ => text.replace("n/a", INSIDE),
        }
    }
}

/// A number that opens a line stands for that line's node, unless the node is named too.
fn without_number(text: &str, tree: &Tree) -> String {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let names_node = tokens(rest.trim_start_matches('.')).take(2).any(|word| Lexicon::name(tree, word).is_some());
    match &text[..text.len() - rest.len()] {
        "" => text.into(),
        _ if names_node => rest.trim_start_matches(['.', ')', ':', ' ']).into(),
        line => format!("t{line} {}", rest.trim_start_matches(['.', ')'])),
    }
}

/// The tile whose tree this is.
fn drawn(text: &str) -> Option<&'static str> {
    let bare = |text: &str| text.to_lowercase().replace([' ', '`', '(', ')'], "");
    TILES[1..].iter().find(|(_, tree, _)| bare(tree) == bare(text)).map(|&(name, ..)| name)
}
