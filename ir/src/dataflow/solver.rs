//! Iterating to a fixed point, by rounds or by a worklist. Both only choose which block to visit next.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::VecDeque;

use cranelift_entity::EntityRef;

use super::{Analysis, Order, Solution, Widening, order};
use crate::{BitSet, BlockId, Cfg};

/// Depth-first order settles most routines within this many rounds.
const USUAL_ROUNDS: usize = 3;

/// How to iterate, for someone who is going to watch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Solver {
    pub method: Method,
    /// Of each round, or of the first worklist. The default is [`Order::by_hand`].
    pub order: Option<Order>,
    /// For a worklist, a round is as many visits as there are nodes.
    pub most_rounds: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Rounds,
    Worklist,
}

/// The facts were still changing at the limit, so they cannot be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the facts are still changing after {0} rounds")]
pub struct Unsettled(pub usize);

/// What a solver tells its watcher, along with the table as it then stands.
#[derive(Debug)]
pub enum Event<'a, F> {
    /// Nothing has been visited. The blocks will be taken in this order.
    Start(&'a [BlockId]),
    /// Counts from 1.
    Round(usize),
    /// Widening has settled. Every block will be visited again, and the rounds are counted afresh.
    Narrowing,
    /// None of the block's neighbours has changed since its last visit, so it would come out the same.
    Skipped(BlockId),
    /// A visit has begun, and this is the meet of what the neighbours bring.
    Met(BlockId, &'a F),
    /// It has ended, and what the block passes on may have changed.
    Visited { block: BlockId, changed: bool, worklist: &'a VecDeque<BlockId> },
}

/// Solves as quickly as it can. There is no limit, so the analysis must be monotone, and must widen if its lattice is
/// tall.
pub fn solve<A: Analysis>(cfg: &Cfg, analysis: &A) -> Solution<A::Fact> {
    solve_within(cfg, analysis, usize::MAX).expect("there is no limit")
}

/// Solves in depth-first order.
///
/// That order needs a round for each loop of a nest whose tests are at the top. So later rounds take turns with the
/// depth-first order from Exit, which carries a fact through the whole nest at once. An analysis that widens keeps to
/// the one order, since its answer may depend on that.
pub fn solve_within<A: Analysis>(cfg: &Cfg, analysis: &A, most_rounds: usize) -> Result<Solution<A::Fact>, Unsettled> {
    let from_entry = Order::depth_first(analysis.direction()).blocks(cfg);
    let from_exit = LazyCell::new(|| order::from_exit(cfg, analysis.direction()));
    let mut run = Run::new(cfg, analysis, |_, _| {});
    let takes_turns = analysis.widening() == Widening::Off;
    let is_settled = run.settle(|run| {
        for round in 1..=most_rounds {
            let is_turn_of_exit = takes_turns && round > USUAL_ROUNDS && round % 2 == 0;
            run.round(if is_turn_of_exit { &from_exit } else { &from_entry });
            if !run.is_stale.contains(&true) {
                return true;
            }
        }
        false
    });
    if is_settled { Ok(run.table) } else { Err(Unsettled(most_rounds)) }
}

impl Default for Solver {
    fn default() -> Solver {
        Solver { method: Method::Rounds, order: None, most_rounds: Solver::MOST_ROUNDS }
    }
}

impl Method {
    pub const NAMES: [(&str, Method); 2] = [("rounds", Method::Rounds), ("worklist", Method::Worklist)];
}

impl Solver {
    pub const MOST_ROUNDS: usize = 1000;

    pub(crate) fn order_for(&self, analysis: &impl Analysis) -> Order {
        self.order.unwrap_or(Order::by_hand(analysis.direction()))
    }

    pub fn solve<A: Analysis>(&self, cfg: &Cfg, analysis: &A) -> Result<Solution<A::Fact>, Unsettled> {
        self.watch(cfg, analysis, &mut |_, _| {}, &|| true)
    }

    /// Solves, and tells `watcher` of every move. It gives up, as at its limit, once it is no longer `is_wanted`.
    pub fn watch<A: Analysis>(
        &self,
        cfg: &Cfg,
        analysis: &A,
        watcher: Watcher<A::Fact>,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Solution<A::Fact>, Unsettled> {
        let mut order = self.order_for(analysis).blocks(cfg);
        order.retain(|&block| block != analysis.direction().start(cfg));
        let mut run = Run::new(cfg, analysis, watcher);
        (run.watcher)(Event::Start(&order), &run.table);
        let may_go_on = |round: usize| round <= self.most_rounds && is_wanted();
        let is_settled = run.settle(|run| match self.method {
            Method::Rounds => run.by_rounds(&order, may_go_on),
            Method::Worklist => run.by_worklist(&order, |visits| may_go_on(1 + visits / order.len())),
        });
        if is_settled { Ok(run.table) } else { Err(Unsettled(self.most_rounds)) }
    }
}

type Watcher<'w, F> = &'w mut dyn FnMut(Event<F>, &Solution<F>);

struct Run<'a, A: Analysis, W> {
    cfg: &'a Cfg,
    analysis: &'a A,
    watcher: W,
    table: Solution<A::Fact>,
    /// For each block, whether a neighbour has changed since its last visit.
    is_stale: Vec<bool>,
    /// The stale blocks in the order in which they became so, if that is the method.
    worklist: VecDeque<BlockId>,
    method: Method,
    /// The blocks where it widens and narrows.
    heads: BitSet,
    is_narrowing: bool,
    /// The fact in hand. It is kept from visit to visit for the sake of its allocation.
    fact: A::Fact,
}

impl<'a, A: Analysis, W: FnMut(Event<A::Fact>, &Solution<A::Fact>)> Run<'a, A, W> {
    fn new(cfg: &'a Cfg, analysis: &'a A, watcher: W) -> Self {
        let direction = analysis.direction();
        let start = direction.start(cfg);
        let mut met = vec![None; cfg.size()];
        met[start.index()] = Some(analysis.boundary());
        let table = Solution { direction, initial: analysis.initial(), transferred: met.clone(), met };
        let is_stale = cfg.nodes().map(|block| block != start).collect();
        Run {
            cfg,
            analysis,
            watcher,
            table,
            is_stale,
            worklist: VecDeque::new(),
            method: Method::Rounds,
            heads: if analysis.widening() == Widening::Off { BitSet::new() } else { order::heads(cfg) },
            is_narrowing: false,
            fact: analysis.boundary(),
        }
    }

    /// Iterates until the facts settle, and again if they are to be narrowed. Says whether it got that far.
    fn settle(&mut self, iterate: impl Fn(&mut Self) -> bool) -> bool {
        let is_settled = iterate(self);
        if !is_settled || self.analysis.widening() != Widening::ThenNarrowing || self.heads.is_empty() {
            return is_settled;
        }
        (self.watcher)(Event::Narrowing, &self.table);
        self.is_narrowing = true;
        self.is_stale.fill(true);
        self.is_stale[self.table.direction.start(self.cfg).index()] = false;
        iterate(self)
    }

    /// Goes round the blocks until a whole round changes nothing, and says whether it got that far.
    fn by_rounds(&mut self, order: &[BlockId], may_go_on: impl Fn(usize) -> bool) -> bool {
        let mut round = 1;
        while may_go_on(round) {
            (self.watcher)(Event::Round(round), &self.table);
            if !self.round(order) {
                return true;
            }
            round += 1;
        }
        false
    }

    /// Visits each stale block in turn, and says whether any changed.
    fn round(&mut self, order: &[BlockId]) -> bool {
        let mut changed = false;
        for &block in order {
            if self.is_stale[block.index()] {
                changed |= self.visit(block);
            } else {
                (self.watcher)(Event::Skipped(block), &self.table);
            }
        }
        changed
    }

    /// Visits the block that has waited longest until none waits, and says whether it got that far.
    fn by_worklist(&mut self, order: &[BlockId], may_go_on: impl Fn(usize) -> bool) -> bool {
        self.method = Method::Worklist;
        self.worklist.extend(order);
        let mut visits = 0;
        while may_go_on(visits)
            && let Some(block) = self.worklist.pop_front()
        {
            self.visit(block);
            visits += 1;
        }
        self.worklist.is_empty()
    }

    /// Applies both equations to one block, and says whether what it passes on has changed.
    fn visit(&mut self, block: BlockId) -> bool {
        self.is_stale[block.index()] = false;
        self.meet_neighbours(block);
        (self.watcher)(Event::Met(block, &self.fact), &self.table);
        self.widen_or_narrow(block);
        store(&mut self.table.met[block.index()], &self.fact);

        self.analysis.transfer(block, &mut self.fact);
        let changed = self.fact != *self.table.transferred(block);
        if changed {
            store(&mut self.table.transferred[block.index()], &self.fact);
            self.wake_neighbours(block);
        }
        (self.watcher)(Event::Visited { block, changed, worklist: &self.worklist }, &self.table);
        changed
    }

    fn meet_neighbours(&mut self, block: BlockId) {
        let (table, mut is_first) = (&self.table, true);
        for (edge, neighbour) in table.direction.upstream(self.cfg, block) {
            let brought = self.analysis.transfer_edge(edge, table.transferred(neighbour));
            // The initial fact changes nothing in a meet, and may be large.
            if matches!(brought, Cow::Borrowed(_)) && table.transferred[neighbour.index()].is_none() {
                continue;
            }
            if is_first {
                self.fact.clone_from(&brought);
            } else {
                self.analysis.meet(&mut self.fact, &brought);
            }
            is_first = false;
        }
        if is_first {
            self.fact.clone_from(&table.initial);
        }
    }

    fn widen_or_narrow(&mut self, block: BlockId) {
        if self.heads.contains(block.index())
            && let Some(last) = &self.table.met[block.index()]
        {
            if self.is_narrowing {
                self.analysis.narrow(block, last, &mut self.fact);
            } else {
                self.analysis.widen(block, last, &mut self.fact);
            }
        }
    }

    fn wake_neighbours(&mut self, block: BlockId) {
        for neighbour in self.table.direction.downstream(self.cfg, block) {
            if self.method == Method::Worklist && !self.is_stale[neighbour.index()] {
                self.worklist.push_back(neighbour);
            }
            self.is_stale[neighbour.index()] = true;
        }
    }
}

/// Reuses the room that the last visit's fact had.
fn store<F: Clone>(slot: &mut Option<F>, fact: &F) {
    match slot {
        Some(old) => old.clone_from(fact),
        None => *slot = Some(fact.clone()),
    }
}
