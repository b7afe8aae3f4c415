//! Where values come from and which are known: chains and constants.

use do10_ir::dataflow::{self, Rows};
use do10_ir::{BitSet, BlockId, EntityRef, StmtId};
use do10_passes::analysis::{
    self, Constants, DenseConstants, Dominators, Hssa, Lattice, Place, Reaching, ShownSets, Version,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Aspect, Context, Sheet, alphabetical, flow};
use crate::{Cell, Part, Table};

/// The tables of `sccp` grow only as the routine does, so its graph goes without values if they would be more than this.
const MOST_ON_GRAPH: usize = 50_000;

pub(super) fn chains(cx: &Context) -> Sheet {
    let (aliases, hssa) = (cx.facts.aliases(cx.routine), cx.facts.hssa(cx.routine));
    let mut use_def =
        Table::new(&[("at", "line"), ("text", "statement"), ("variable", "reads"), ("definitions", "as defined at")]);
    let mut users: FxHashMap<StmtId, Vec<String>> = FxHashMap::default();
    // Each link is in both tables.
    let Some(chains) = analysis::chains_within(cx.routine, cx.facts, cx.room.get() / 2) else { return cx.too_large() };
    for chain in chains {
        cx.spend(2 * chain.definitions.len());
        chain.definitions.iter().for_each(|&id| users.entry(id).or_default().push(cx.number(chain.user)));
        let definitions = chain.from_entry.then(|| "Entry".to_owned()).into_iter().chain(cx.numbers(chain.definitions));
        let cells = [Cell::code(aliases.name(cx.routine, chain.place)), Cell::set(definitions)];
        use_def.push(cx.stmt(chain.user).into_iter().chain(cells));
    }
    let outliving = hssa.merges(cx.cfg.exit()).iter().flat_map(|&merge| hssa.definitions(merge)).flatten();
    for id in cx.members(outliving) {
        users.entry(id).or_default().push("Exit".into());
    }

    let mut def_use = Table::new(&[("at", "line"), ("text", "statement"), ("uses", "is used at")]);
    for &id in cx.cfg.listing().iter().filter(|&&id| cx.is_reachable(id) && hssa.writes(id).next().is_some()) {
        def_use.push(cx.stmt(id).into_iter().chain([Cell::set(users.get(&id).into_iter().flatten().dedup())]));
    }
    let parts = [("Use-def chains", &use_def), ("Def-use chains", &def_use)].into_iter();
    let parts = parts.flat_map(|(title, table)| Part::titled(title, table.clone())).collect();
    let caption = "A chain links a use to the definitions that reach it, or a definition to the uses that it reaches. \
                   Entry stands for the value that a variable starts with, and Exit for a use after the routine ends.";
    // By hand, chains are read off the definitions that reach each block.
    let trace = cx.trace();
    if trace.is_on() {
        let reaching = Reaching::new(cx.routine, cx.facts, false);
        flow::steps(cx, &ShownSets::new(&reaching, cx.routine, cx.facts), &Rows::by_block(), &trace);
    }
    Sheet::showing(caption, parts, use_def).with_steps(cx, trace)
}

/// The steps are those of the dense analysis. The answer is the same by the sparse one, which needs no limit on rounds.
pub(super) fn constants(cx: &Context) -> Sheet {
    let dense = DenseConstants::new(cx.routine, cx.facts).keeping_assigned(cx.aspect.get() == Aspect::Paths);
    if let Some(sheet) = flow::other_aspect(cx, &dense) {
        return sheet;
    }
    if !cx.has_room_for_live(cx.room.get(), |_| true) {
        return cx.too_large();
    }
    let trace = cx.trace();
    flow::steps(cx, &dense, &Rows::by_block(), &trace);
    let equations = dataflow::equations(&dense);
    let caption = &format!("{} {equations} `f` works through the block's statements.", DenseConstants::DEFINITION);
    let values = Values { cx, constants: Constants::new(cx.routine, cx.facts, false) };
    let ends = values.at_block_ends();
    let mut table = cx.table(&[("in", "IN"), ("out", "OUT")]);
    if cx.settings.per_statement {
        table = values.per_statement();
    } else {
        cx.cfg.nodes().for_each(|block| table.push([cx.block(block)].into_iter().chain(ends[block.index()].clone())));
    }
    Sheet::new(caption, table).with_graph(cx.overlay(|block| ends[block.index()].clone())).with_steps(cx, trace)
}

pub(super) fn sccp(cx: &Context) -> Sheet {
    let caption = "A value starts at `⊤` (never seen to be computed), and may fall to one constant, then to `⊥` (it \
                   varies). An edge is followed only once its branch can go that way.";
    let trace = cx.trace();
    let values = Values { cx, constants: Constants::traced(cx.routine, cx.facts, true, &trace) };
    let is_overlaid = cx.has_room_for_live(MOST_ON_GRAPH, |_| true);
    let ends = if is_overlaid { values.at_block_ends() } else { vec![[Cell::Empty, Cell::Empty]; cx.cfg.size()] };
    let mut graph = cx.overlay(|block| ends[block.index()].clone());
    let mut edges = Table::new(&[("at", "from"), ("to", "to"), ("label", "when"), ("executable", "executable")]);
    for (edge, drawn) in cx.cfg.edges().zip(&mut graph.edges) {
        drawn.faint = !values.constants.is_executable(edge);
        edges.push([cx.block(edge.from), cx.block(edge.to), Cell::prose(&drawn.label), Cell::Truth(!drawn.faint)]);
    }
    cx.cfg.nodes().zip(&mut graph.nodes).for_each(|(block, node)| node.faint = !values.constants.is_reached(block));
    let table = values.per_statement();
    let parts = [Part::titled("Values", table.clone()), Part::titled("Edges", edges)].concat();
    Sheet::showing(caption, parts, table).with_graph(graph).with_steps(cx, trace)
}

struct Values<'a> {
    cx: &'a Context<'a>,
    constants: Constants,
}

impl Values<'_> {
    fn per_statement(&self) -> Table {
        let (cx, hssa) = (self.cx, self.cx.facts.hssa(self.cx.routine));
        let columns =
            [("at", "line"), ("text", "statement"), ("reached", "reached"), ("in", "reads"), ("out", "gives")];
        let mut table = Table::new(&columns);
        for id in cx.routine.shown() {
            let reached = self.constants.is_reached(cx.cfg.block_of(id));
            let read = hssa.reads(id).iter().copied().filter(|&version| reached && cx.names(id, version));
            let made = cx.assigned(id);
            table.push(cx.stmt(id).into_iter().chain([Cell::Truth(reached), self.cell(read), self.cell(made)]));
        }
        table
    }

    /// The variables that are live at the top and bottom of each block, since only they have one version there. Phis
    /// choose on the way in, so the top has their values too.
    fn at_block_ends(&self) -> Vec<[Cell; 2]> {
        let Context { routine, cfg, facts, .. } = *self.cx;
        let (hssa, dominators, liveness) = (facts.hssa(routine), facts.dominators(routine), facts.liveness(routine));
        let mut ends = vec![[Cell::Empty, Cell::Empty]; cfg.size()];
        let mut current = Current { hssa, dominators, made: vec![Vec::new(); facts.aliases(routine).count()] };
        for &block in dominators.preorder().iter().filter(|&&block| self.constants.is_reached(block)) {
            if self.cx.room.get() == 0 {
                break;
            }
            let (phis, others) = cfg.stmts(block).split_at(cfg.phis(routine, block).count());
            let chosen: BitSet = phis.iter().map(|&id| hssa.place(hssa.defined_by(id)).index()).collect();
            current.add(block, hssa.merges(block).iter().copied().chain(phis.iter().flat_map(|&id| hssa.writes(id))));
            let top = self.cell(current.versions(block, &liveness.live_in(block).or(&chosen)));
            current.add(block, others.iter().flat_map(|&id| hssa.writes(id)));
            ends[block.index()] = [top, self.cell(current.versions(block, liveness.live_out(block)))];
        }
        ends
    }

    /// `{i = 1, n = ⊥}`. Arrays are left out.
    fn cell(&self, versions: impl IntoIterator<Item = Version>) -> Cell {
        let Context { routine, facts, .. } = *self.cx;
        let fact = |version| {
            let place: Place = facts.hssa(routine).place(version);
            let variable = &routine[facts.aliases(routine).variable(place)?];
            variable.is_scalar().then(|| match self.constants.of(version) {
                Lattice::Top => format!("{} = ⊤", variable.name),
                Lattice::Constant(value) => format!("{} = {value}", variable.name),
                Lattice::Bottom => format!("{} = ⊥", variable.name),
            })
        };
        Cell::set(alphabetical(self.cx.members(versions).filter_map(fact).unique()))
    }
}

/// The version that each place has, on a walk down the dominator tree.
struct Current<'a> {
    hssa: &'a Hssa,
    dominators: &'a Dominators,
    /// Each place's versions, innermost last, with the blocks that made them.
    made: Vec<Vec<(BlockId, Version)>>,
}

impl Current<'_> {
    fn add(&mut self, block: BlockId, versions: impl Iterator<Item = Version>) {
        for version in versions {
            self.made[self.hssa.place(version).index()].push((block, version));
        }
    }

    fn versions(&mut self, block: BlockId, places: &BitSet) -> Vec<Version> {
        let mut versions = Vec::new();
        for place in places.iter() {
            let made = &mut self.made[place];
            while made.last().is_some_and(|&(maker, _)| !self.dominators.dominates(maker, block)) {
                made.pop();
            }
            versions.push(made.last().map_or(Version::new(place), |&(_, version)| version));
        }
        versions
    }
}
