//! Analyses on demand, each kept until the routine changes.

use std::cell::{OnceCell, RefCell, RefMut};

use do10_ir::{BlockId, Cfg, EntityRef, Program, Routine, RoutineId, StmtId};

use super::alias::Tangle;
use super::{
    Aliases, Dominators, Form, Hssa, InLoops, Liveness, Loops, Occurrences, PointsTo, Pool, Precision, Ranges,
};

/// The analyses of a program that is not being changed.
pub struct Analyses {
    points_to: PointsTo,
    precision: Precision,
    caches: Vec<(Cache, usize)>,
}

/// The analyses of one routine. A pass asks for what it needs before its first edit.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub id: RoutineId,
    pub points_to: &'a PointsTo,
    pub(crate) precision: Precision,
    cache: &'a Cache,
    contents: &'a Contents,
    /// The routine's revision that they describe.
    revision: usize,
}

#[derive(Default)]
pub(crate) struct Cache {
    tangle: RefCell<Tangle>,
    cfg: OnceCell<Cfg>,
    dominators: OnceCell<Dominators>,
    loops: OnceCell<Loops>,
    contents: Contents,
}

/// What depends on the statements themselves, and not only on the shape of the flow graph.
#[derive(Default)]
struct Contents {
    aliases: OnceCell<Aliases>,
    liveness: OnceCell<Liveness>,
    hssa: OnceCell<Hssa>,
    occurrences: OnceCell<Occurrences>,
    in_loops: OnceCell<InLoops>,
    ranges: OnceCell<Option<Ranges>>,
    first_calls: OnceCell<Vec<Option<StmtId>>>,
}

impl Analyses {
    pub fn new(program: &Program, precision: Precision) -> Analyses {
        let caches = program.routines.values().map(|routine| (Cache::default(), routine.revision())).collect();
        Analyses { points_to: PointsTo::at(program, precision), precision, caches }
    }

    pub fn points_to(&self) -> &PointsTo {
        &self.points_to
    }

    pub fn calls(&self) -> &super::CallGraph {
        &self.points_to.calls
    }

    pub fn of(&self, id: RoutineId) -> Facts<'_> {
        let (cache, revision) = &self.caches[id.index()];
        cache.facts(id, &self.points_to, self.precision, *revision)
    }
}

impl Cache {
    pub(crate) fn facts<'a>(
        &'a self,
        id: RoutineId,
        points_to: &'a PointsTo,
        precision: Precision,
        revision: usize,
    ) -> Facts<'a> {
        Facts { id, points_to, precision, cache: self, contents: &self.contents, revision }
    }

    pub(crate) fn forget_layout(&mut self) {
        *self = Cache { tangle: std::mem::take(&mut self.tangle), ..Cache::default() };
    }

    pub(crate) fn has_phis(&self, routine: &Routine) -> bool {
        let cfg = self.cfg.get_or_init(|| Cfg::new(routine));
        cfg.blocks().any(|block| cfg.phis(routine, block).next().is_some())
    }

    pub(crate) fn forget_contents(&mut self) {
        self.contents = Contents::default();
    }
}

impl<'a> Facts<'a> {
    pub const CFG_VIEW: &'static str = "cfg";

    pub fn cfg(self, routine: &Routine) -> &'a Cfg {
        self.get(routine, &self.cache.cfg, || Cfg::new(routine))
    }

    pub fn dominators(self, routine: &Routine) -> &'a Dominators {
        self.get(routine, &self.cache.dominators, || Dominators::new(self.cfg(routine)))
    }

    pub fn loops(self, routine: &Routine) -> &'a Loops {
        self.get(routine, &self.cache.loops, || Loops::new(self.cfg(routine), self.dominators(routine)))
    }

    pub fn aliases(self, routine: &Routine) -> &'a Aliases {
        self.get(routine, &self.contents.aliases, || Aliases::new(routine, self))
    }

    pub(super) fn tangle(self) -> RefMut<'a, Tangle> {
        self.cache.tangle.borrow_mut()
    }

    /// Asks what would follow from some aliases, and gives them back.
    pub(super) fn supposing<T>(self, aliases: Aliases, ask: impl FnOnce(Facts) -> T) -> (T, Aliases) {
        let contents = Contents { aliases: aliases.into(), ..Contents::default() };
        let answer = ask(Facts { contents: &contents, ..self });
        (answer, contents.aliases.into_inner().expect("they were put there"))
    }

    /// The routine's pool, if anything has asked for its aliases and found that it needs one.
    pub fn pool(self) -> Option<Pool> {
        self.contents.aliases.get()?.pool()
    }

    pub fn liveness(self, routine: &Routine) -> &'a Liveness {
        self.get(routine, &self.contents.liveness, || Liveness::new(routine, self))
    }

    /// The pruned form.
    pub fn hssa(self, routine: &Routine) -> &'a Hssa {
        self.get(routine, &self.contents.hssa, || Hssa::new(routine, self, Form::Pruned))
    }

    /// `None` for a routine that is past the analysis's limits.
    pub fn ranges(self, routine: &Routine) -> Option<&'a Ranges> {
        self.get(routine, &self.contents.ranges, || Ranges::new(routine, self)).as_ref()
    }

    pub(crate) fn occurrences(self, routine: &Routine) -> &'a Occurrences {
        self.get(routine, &self.contents.occurrences, || Occurrences::new(routine, self))
    }

    pub(crate) fn in_loops(self, routine: &Routine) -> &'a InLoops {
        self.get(routine, &self.contents.in_loops, || InLoops::new(routine, self))
    }

    /// The first call in a block, if it comes before `stmt` or no statement is given. It may never return.
    pub(crate) fn call_before(self, routine: &Routine, block: BlockId, stmt: Option<StmtId>) -> Option<StmtId> {
        let cfg = self.cfg(routine);
        let first_call = |block| cfg.stmts(block).iter().copied().find(|&id| routine[id].instr.is_call());
        let calls = self.get(routine, &self.contents.first_calls, || cfg.nodes().map(first_call).collect());
        calls[block.index()].filter(|&call| stmt.is_none_or(|stmt| cfg.position(call) < cfg.position(stmt)))
    }

    #[inline]
    fn get<T>(self, routine: &Routine, kept: &'a OnceCell<T>, compute: impl FnOnce() -> T) -> &'a T {
        kept.get_or_init(|| {
            assert_eq!(routine.revision(), self.revision, "an analysis was first asked for after an edit");
            compute()
        })
    }
}
