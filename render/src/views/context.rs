//! What the views of a routine share.

use std::cell::{OnceCell, RefCell, RefMut};

use do10_ir::text::Speller;
use do10_ir::{BitSet, BlockId, Cfg, EntityRef, Program, Routine, RoutineId, StmtId, Type, VarId, Variable};
use do10_passes::analysis::machine::CellUnits;
use do10_passes::analysis::{CallConstants, Facts, PointsTo, Version};
use itertools::Itertools;

use super::flow::Aspect;
use super::terms::SpeltUniverse;
use super::{Settings, Sheet};
use crate::text::natural_order;
use crate::{Cell, Graph, Table};

/// A line of facts on a graph wraps at about this many characters.
const FACT_WIDTH: usize = 44;

/// The routine that a view is of, its analyses, and how to name its parts.
pub struct Context<'a> {
    pub(super) program: &'a Program,
    pub(super) id: RoutineId,
    pub routine: &'a Routine,
    pub cfg: &'a Cfg,
    pub facts: Facts<'a>,
    pub(super) speller: Speller<'a>,
    pub(super) settings: &'a Settings,
    /// How many more members the view's sets may have, in all routines together.
    pub(super) room: &'a std::cell::Cell<usize>,
    /// Likewise the terms of its steps, and the members of the tables of its rounds.
    pub(super) step_room: &'a std::cell::Cell<usize>,
    pub(super) round_room: &'a std::cell::Cell<usize>,
    /// It is the first routine on show, under which goes whatever covers the whole file.
    pub(super) is_first: bool,
    /// What is wanted of a data-flow analysis.
    pub(super) aspect: std::cell::Cell<Aspect>,
    pub(super) universe: SpeltUniverse,
    /// What offsets count, which is found once for the whole program.
    pub(super) cell_units: &'a OnceCell<CellUnits>,
    /// Andersen's sets, for comparison with Steensgaard's. Likewise.
    pub(super) andersen: &'a OnceCell<PointsTo>,
    pub(super) nests: &'a OnceCell<do10_ir::nests::Nests>,
    pub(super) call_constants: &'a OnceCell<CallConstants>,
    pub(super) scratch: &'a OnceCell<RefCell<Program>>,
}

impl Context<'_> {
    /// An empty table with a row for each block or each statement, as the settings say.
    pub(super) fn table(&self, columns: &[(&'static str, &'static str)]) -> Table {
        let place: &[_] =
            if self.settings.per_statement { &[("at", "line"), ("text", "statement")] } else { &[("at", "block")] };
        Table::new(&[place, columns].concat())
    }

    pub(super) fn spend(&self, members: usize) {
        self.room.update(|room| room.saturating_sub(members));
    }

    /// Gives up on the view, which is then refused.
    pub(super) fn too_large(&self) -> Sheet {
        self.room.set(0);
        Sheet::default()
    }

    /// Whether there is `room` to show, at both ends of each block, the live variables of the types that are `covered`.
    pub(super) fn has_room_for_live(&self, room: usize, covered: impl Fn(Type) -> bool) -> bool {
        let (aliases, liveness) = (self.facts.aliases(self.routine), self.facts.liveness(self.routine));
        let vars = self.routine.vars().iter().filter(|(_, variable)| variable.is_scalar() && covered(variable.ty));
        let shown: BitSet = vars.map(|(var, _)| aliases.place(var).index()).collect();
        let sets = self.cfg.nodes().flat_map(|block| [liveness.live_in(block), liveness.live_out(block)]);
        sets.flat_map(|live| live.common(&shown)).nth(room).is_none()
    }

    /// The members of a set, or as many as there is room for. A view that runs out of room is refused whole.
    pub(super) fn members<T>(&self, set: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        set.into_iter().take_while(|_| self.room.replace(self.room.get().saturating_sub(1)) > 0)
    }

    pub(super) fn block(&self, block: BlockId) -> Cell {
        Cell::prose(self.cfg.name(block))
    }

    pub(super) fn blocks(&self, blocks: impl IntoIterator<Item = BlockId>) -> Vec<String> {
        self.members(blocks).map(|block| self.cfg.name(block).to_string()).collect()
    }

    /// The block that the settings name, or else all.
    pub(super) fn wanted_blocks(&self) -> impl Iterator<Item = BlockId> {
        self.cfg.blocks().filter(|block| self.settings.block.is_none_or(|wanted| wanted == block.index()))
    }

    pub(super) fn number(&self, id: StmtId) -> String {
        self.routine.cite(id).into()
    }

    pub(super) fn numbers(&self, ids: impl IntoIterator<Item = StmtId>) -> Vec<String> {
        self.members(ids).map(|id| self.number(id)).collect()
    }

    /// The first two cells of a statement's row.
    pub(super) fn stmt(&self, id: StmtId) -> [Cell; 2] {
        [Cell::prose(self.number(id)), Cell::code(self.speller.stmt(id))]
    }

    pub(super) fn is_reachable(&self, id: StmtId) -> bool {
        self.cfg.is_reachable(self.cfg.block_of(id))
    }

    /// Whether the statement reads this version by its variable's name, and not through a pointer or a call.
    pub(super) fn names(&self, id: StmtId, version: Version) -> bool {
        let place = self.facts.hssa(self.routine).place(version);
        self.facts.aliases(self.routine).variable(place).is_some_and(|var| self.routine[id].instr.uses(var))
    }

    /// The version that the statement assigns by name. One that is never reached has none.
    pub(super) fn assigned(&self, id: StmtId) -> Option<Version> {
        let assigns = self.routine[id].instr.dest().is_some() && self.is_reachable(id);
        assigns.then(|| self.facts.hssa(self.routine).defined_by(id))
    }

    pub(super) fn flow_graph(&self) -> Graph {
        Graph::marked_flow(self.routine, self.cfg, crate::lines(self.program, self.id))
    }

    /// The flow graph with IN above each block's statements and OUT below them.
    pub(super) fn overlay(&self, facts: impl Fn(BlockId) -> [Cell; 2]) -> Graph {
        let wrapped = |word: &str, cell: Cell| {
            let text = format!("{word:<3} {}", cell.text());
            let mut lines: Vec<String> = Vec::new();
            for piece in text.split_inclusive(", ").filter(|_| cell != Cell::Empty) {
                match lines.last_mut() {
                    Some(line) if line.len() + piece.len() <= FACT_WIDTH => *line += piece,
                    Some(_) => lines.push(format!("     {piece}")),
                    None => lines.push(piece.into()),
                }
            }
            lines.iter_mut().for_each(|line| line.truncate(line.trim_end().len()));
            lines
        };
        let mut graph = self.flow_graph();
        for (block, node) in self.cfg.nodes().zip(&mut graph.nodes) {
            let [entry, exit] = facts(block);
            node.above = wrapped("IN", if block == Cfg::ENTRY { Cell::Empty } else { entry });
            node.below = wrapped("OUT", if block == self.cfg.exit() { Cell::Empty } else { exit });
        }
        graph
    }

    /// A copy of the program, in which a view may rewrite this routine in order to spell it.
    pub(super) fn scratch(&self) -> RefMut<'_, Program> {
        self.scratch.get_or_init(|| RefCell::new(self.program.clone())).borrow_mut()
    }
}

/// A variable whose name is this text, so that the speller will put the text in an operand's place.
pub(super) fn stand_in(routine: &mut Routine, text: &str, ty: Type) -> VarId {
    routine.lookup(text).unwrap_or_else(|| routine.declare(Variable::scalar(text, ty)))
}

/// With `t2` before `t10`.
pub(super) fn alphabetical<S: AsRef<str>>(names: impl Iterator<Item = S>) -> Vec<S> {
    names.sorted_by(|a, b| natural_order(a.as_ref(), b.as_ref())).collect()
}

/// Why a view that must tell every variable apart refuses a routine.
pub(super) fn pooled(routine: &str) -> String {
    format!("`{routine}` is too large for this view, since so many of its variables would share one name")
}
