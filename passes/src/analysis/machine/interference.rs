//! The interference graph (Appel, sections 10.1 and 11.1).
//!
//! Where a statement assigns one variable while another is live, the two interfere. A copy is the exception: its two
//! sides hold the same value, and would like the same register. The machine's own registers are no nodes here. A node
//! that meets one, as all that are live across a call do, just has that colour struck from those it may take.

mod steps;

use do10_ir::machine::{Bank, Reg, RegSet, Stage};
use do10_ir::trace::Trace;
use do10_ir::{BitSet, Cfg, EntityRef, Routine, SecondaryMap, StmtId, VarId};

use super::{Effects, LiveRegisters, Palette};
use crate::analysis::Loops;

/// With more live at once the graph would grow as their square, so the cheapest are spilled before it is built.
pub const MOST_LIVE: usize = 128;
/// Each loop round a statement is supposed to make it run this many times as often.
const TRIPS: f64 = 10.0;
/// Loops nested deeper than this add nothing to the cost.
const DEEPEST: usize = 30;

pub type NodeIndex = usize;

#[derive(Clone, Debug)]
pub struct Interference {
    /// In the order in which the listing first names them.
    pub nodes: Vec<Candidate>,
    /// Those that run most often come first.
    pub moves: Vec<Move>,
    /// For each node, its neighbours among the nodes before it.
    earlier_neighbours: Vec<BitSet>,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub var: VarId,
    pub bank: Bank,
    pub neighbours: Vec<NodeIndex>,
    /// The colours that it may take.
    pub allowed: RegSet,
    /// A register of the machine's that it is copied to or from.
    pub preferred: Option<Reg>,
    /// How many loads and stores spilling it would add to a run, at a guess.
    pub cost: f64,
    /// It was spilled to keep within [`MOST_LIVE`].
    pub is_crowded_out: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub stmt: StmtId,
    pub ends: [NodeIndex; 2],
}

impl Interference {
    pub const VIEW: &str = "interference";

    pub fn new(routine: &Routine, cfg: &Cfg, loops: &Loops, palette: &Palette, role: impl Fn(VarId) -> Role) -> Self {
        Interference::traced(routine, cfg, loops, palette, role, &Trace::off())
    }

    pub fn traced(
        routine: &Routine,
        cfg: &Cfg,
        loops: &Loops,
        palette: &Palette,
        role: impl Fn(VarId) -> Role,
        trace: &Trace,
    ) -> Self {
        let liveness = LiveRegisters::new(routine);
        let graph = Interference { nodes: Vec::new(), moves: Vec::new(), earlier_neighbours: Vec::new() };
        let (index, live, crowded_out) = Default::default();
        let mut builder = Builder { graph, index, live, live_physical: RegSet::default(), crowded_out };
        let solution = liveness.solve(routine, cfg);
        let weight = |id| TRIPS.powi(loops.depth(cfg.block_of(id)).min(DEEPEST) as i32);

        for reg in solution.entry(Cfg::ENTRY).iter().map(Reg::new) {
            builder.count(routine, palette, &role, reg, 0.0);
        }
        for &id in cfg.listing() {
            let effects = liveness.effects(&routine[id].instr);
            for &reg in effects.uses.iter().chain(&effects.dest) {
                builder.count(routine, palette, &role, reg, weight(id));
            }
        }
        builder.tell_nodes(routine, trace);
        builder.graph.earlier_neighbours = vec![BitSet::new(); builder.graph.nodes.len()];
        for block in cfg.blocks() {
            builder.start_from(solution.exit(block));
            for &id in cfg.stmts(block).iter().rev() {
                let effects = liveness.effects(&routine[id].instr);
                let live_after = if trace.is_on() { builder.live.clone() } else { Vec::new() };
                builder.step_back(id, &effects);
                builder.tell_statement(routine, id, &effects, live_after, trace);
            }
        }
        // Whatever is live on entry was assigned all at once.
        builder.start_from(solution.entry(Cfg::ENTRY));
        let arriving = builder.live.clone();
        while let Some(node) = builder.live.pop() {
            builder.interfere_with_live(node, None);
        }
        builder.tell_entry(routine, arriving, trace);
        builder.graph.moves.sort_by(|a, b| {
            weight(b.stmt).total_cmp(&weight(a.stmt)).then(cfg.position(a.stmt).cmp(&cfg.position(b.stmt)))
        });
        builder.graph
    }

    pub fn interferes(&self, a: NodeIndex, b: NodeIndex) -> bool {
        self.earlier_neighbours[a.max(b)].contains(a.min(b))
    }

    /// For each node, those at the other ends of its moves.
    pub fn partners(&self) -> Vec<Vec<NodeIndex>> {
        let mut partners = vec![Vec::new(); self.nodes.len()];
        for Move { ends: [a, b], .. } in &self.moves {
            if !partners[*a].contains(b) {
                partners[*a].push(*b);
                partners[*b].push(*a);
            }
        }
        partners
    }

    /// Says whether the edge is new.
    pub(super) fn add_edge(&mut self, a: NodeIndex, b: NodeIndex) -> bool {
        let is_new = a != b && self.earlier_neighbours[a.max(b)].insert(a.min(b));
        if is_new {
            self.nodes[a].neighbours.push(b);
            self.nodes[b].neighbours.push(a);
        }
        is_new
    }
}

/// What spilling would mean for a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Ordinary,
    /// It holds a constant, which can be made again where it is needed, at about half the price.
    Constant,
    /// It only carries a value to or from a spill slot, so spilling it would gain nothing.
    Carrier,
    /// It is a spill slot, or for some other reason takes no register.
    Memory,
}

struct Builder {
    graph: Interference,
    index: SecondaryMap<Reg, Option<u32>>,
    live: Vec<NodeIndex>,
    live_physical: RegSet,
    crowded_out: BitSet,
}

impl Builder {
    /// Notes one mention of a register.
    fn count(&mut self, routine: &Routine, palette: &Palette, role: impl Fn(VarId) -> Role, reg: Reg, weight: f64) {
        let Some(var) = reg.var().filter(|&var| role(var) != Role::Memory) else { return };
        let nodes = &mut self.graph.nodes;
        let node = *self.index[reg].get_or_insert_with(|| {
            // 3AC has one set of registers for all types.
            let bank = if routine.stage == Stage::Tac { Bank::Integer } else { reg.bank(routine) };
            let (neighbours, allowed) = (Vec::new(), palette.all(bank));
            nodes.push(Candidate { var, bank, neighbours, allowed, preferred: None, cost: 0.0, is_crowded_out: false });
            nodes.len() as u32 - 1
        });
        nodes[node as usize].cost += match role(var) {
            Role::Carrier => f64::INFINITY,
            Role::Constant => weight / 2.0,
            _ => weight,
        };
    }

    fn node(&self, reg: Reg) -> Option<NodeIndex> {
        self.index[reg].map(|node| node as usize).filter(|&node| !self.graph.nodes[node].is_crowded_out)
    }

    fn start_from(&mut self, live: &BitSet) {
        self.live.clear();
        self.live_physical = RegSet::default();
        for reg in live.minus(&self.crowded_out).iter() {
            self.make_live(Reg::new(reg));
        }
    }

    fn step_back(&mut self, id: StmtId, effects: &Effects) {
        let source = effects.uses.first().copied().filter(|_| effects.is_copy);
        let twin = source.and_then(|source| self.node(source));
        let mut assigned = effects.clobbers;
        if let Some(dest) = effects.dest {
            match self.node(dest) {
                Some(node) => {
                    self.live.retain(|&other| other != node);
                    self.interfere_with_live(node, source);
                }
                None if !dest.is_virtual() => assigned.insert(dest),
                None => {}
            }
            if let Some(source) = source {
                self.note_copy(id, dest, source);
            }
        }
        if assigned.0 != 0 {
            for &node in self.live.iter().filter(|&&node| Some(node) != twin) {
                self.graph.nodes[node].allowed.0 &= !assigned.0;
            }
            self.live_physical.0 &= !assigned.0;
        }
        for &reg in &effects.uses {
            self.make_live(reg);
        }
    }

    fn interfere_with_live(&mut self, node: NodeIndex, copied_from: Option<Reg>) {
        let twin = copied_from.and_then(|source| self.node(source));
        for &other in &self.live {
            if Some(other) != twin && self.graph.nodes[other].bank == self.graph.nodes[node].bank {
                self.graph.add_edge(node, other);
            }
        }
        let same_value: RegSet = copied_from.into_iter().filter(|reg| !reg.is_virtual()).collect();
        self.graph.nodes[node].allowed.0 &= !(self.live_physical.0 & !same_value.0);
    }

    fn note_copy(&mut self, stmt: StmtId, dest: Reg, source: Reg) {
        match (self.node(dest), self.node(source)) {
            (Some(a), Some(b)) if a != b => self.graph.moves.push(Move { stmt, ends: [a, b] }),
            (Some(node), None) if !source.is_virtual() => self.graph.nodes[node].preferred = Some(source),
            (None, Some(node)) if !dest.is_virtual() => self.graph.nodes[node].preferred = Some(dest),
            _ => {}
        }
    }

    fn make_live(&mut self, reg: Reg) {
        match self.node(reg) {
            Some(node) if !self.live.contains(&node) => self.live.push(node),
            None if !reg.is_virtual() => self.live_physical.insert(reg),
            _ => {}
        }
        if self.live.len() > MOST_LIVE {
            let cost = |&nth: &usize| self.graph.nodes[self.live[nth]].cost;
            let cheapest = (0..self.live.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("some are live");
            let node = &mut self.graph.nodes[self.live.swap_remove(cheapest)];
            node.is_crowded_out = true;
            self.crowded_out.insert(Reg::from(node.var).index());
        }
    }
}
