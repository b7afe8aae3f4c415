//! Decides whether the runs left part of the other program untested.
//!
//! Real programs have code that no input reaches, and a correct pass keeps it. So a test that never went one way is
//! accounted for, and the code behind it let off, in three cases:
//!
//! - **Twin.** The original has a test that ran just as often in every run, and when both are reversed, so that the
//!   code behind them does run, the programs still agree.
//! - **Copy.** It compares only values that a test of the original compares, though that ran more or less often. This
//!   is what inlining and unrolling leave. An inequality may be shifted a little, and scaled by a constant.
//! - **Decided.** Constant propagation, or following the values that no input affects, shows that it cannot go that way.
//!
//! Only the last applies to a test of values that the original never compares, which is what a hidden special case
//! looks like. That goes for a comparison, `min` or `max` that is merely computed too, and for a division, which
//! compares its divisor with zero.

use do10_ir::run::Site;
use do10_ir::{BinaryOp, BlockId, Branch, Cfg, Expr, Instr, Operand, Program, Routine, RoutineId, RoutineKind, Test};
use do10_passes::Pipeline;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assembly::turns::Approach;
use super::feasible::feasible_edges;
use super::pair::Pair;
use super::period::operation;
use super::runner::{Finding, Runner};
use super::trace::{ABOVE, BELOW, EQUAL, Next, Operands, Trace, widen};
use super::trial::{Trial, digest};
use super::{ORIGINAL, OTHER, Obstacle, Statement, instrs};

/// How many trials to run with two tests reversed, and how many pairs of tests to try that on.
const FORCED_TRIALS: usize = 24;
const MOST_FORCED: u32 = 200;
/// How many of the original's tests to try as the twin of any one.
const MOST_TWINS: usize = 8;

/// What all the runs that counted did in one program.
pub(crate) struct Coverage {
    /// For each block, the sizes of its counts in single runs, as bits.
    counts: Vec<u8>,
    /// For each block, a number that two blocks share if they ran equally often in every run. Zero if it never ran.
    pub rhythm: Vec<u64>,
    next: Vec<Next>,
    /// For each probe, the sides of its boundary that it was on.
    pub sides: Vec<u8>,
    /// For each probe, the least and the greatest integer that it had on the left.
    ranges: Vec<Option<(i64, i64)>>,
    pub approaches: Vec<Option<Approach>>,
}

impl Coverage {
    pub(super) fn new(trace: &Trace) -> Coverage {
        let blocks = trace.hits.len();
        Coverage {
            counts: vec![0; blocks],
            rhythm: vec![0; blocks],
            next: vec![Next::Nothing; blocks],
            sides: vec![0; trace.probes.len()],
            ranges: vec![None; trace.probes.len()],
            approaches: vec![None; trace.probes.len()],
        }
    }

    /// Adds a run, and says whether it did anything new.
    pub(crate) fn add(&mut self, trace: &Trace, run: u64) -> bool {
        let (mut is_new, weight) = (false, digest(&run) | 1);
        for &block in &trace.entered {
            let size = 1 << trace.hits[block].next_power_of_two().ilog2().min(7);
            is_new |= self.counts[block] & size == 0;
            self.counts[block] |= size;
            let before = self.next[block];
            self.next[block].merge(trace.next[block]);
            is_new |= self.next[block] != before;
            self.rhythm[block] = self.rhythm[block].wrapping_add(weight.wrapping_mul(trace.hits[block].into()));
        }
        for &probe in &trace.probed {
            is_new |= trace.probes[probe].sides & !self.sides[probe] != 0;
            self.sides[probe] |= trace.probes[probe].sides;
            if let Some(range) = trace.probes[probe].range {
                widen(&mut self.ranges[probe], range);
            }
            self.approaches[probe] = Some(Approach::after(self.approaches[probe], trace.probes[probe].nearest));
        }
        is_new
    }
}

/// A branch or switch that ran.
pub(crate) struct Decision {
    pub site: Site,
    /// The statement that compares, which may be an assignment above the branch.
    pub comparison: Site,
    /// Its block's number in the trace.
    block: usize,
    pub rhythm: u64,
    is_inequality: bool,
    /// The edges that it never took.
    untaken: Vec<(BlockId, BlockId)>,
    /// The first statement of a block that it could have gone to, and that nothing reached.
    unreached: Option<Site>,
}

impl Decision {
    pub(crate) fn is_one_sided(&self) -> bool {
        !self.untaken.is_empty()
    }
}

/// How many statements of each never ran, if the other's are all accounted for, or else the first thing that is not.
pub(crate) fn unreached(
    runner: &mut Runner,
    coverage: &[Coverage; 2],
    trials: &[Trial],
    runs: u64,
) -> Result<[usize; 2], Obstacle> {
    let pair = runner.pair;
    let (originals, idle) = survey_original(runner, &coverage[ORIGINAL]);
    let (mut open, mut computed, mut count) = (Vec::new(), Vec::new(), [idle, 0]);
    for (id, _) in pair.programs[OTHER].defined().filter(|(_, routine)| is_answerable(pair, routine)) {
        let (found, idle) = survey(&pair.programs[OTHER], id, &runner.traces[OTHER], &coverage[OTHER]);
        open.extend(found);
        count[OTHER] += idle;
        computed.extend(one_sided_values(&pair.programs[OTHER], id, &runner.traces[OTHER], &coverage[OTHER]));
    }
    open.retain(Decision::is_one_sided);
    keep_feasible(&mut open, &pair.programs[OTHER]);
    if open.is_empty() && computed.is_empty() {
        return Ok(count);
    }

    let Replay { operands: [compared, also_compared], reaching } = replay(runner, trials, |trace| &trace.entered);
    let (none, factors) = (Operands::default(), runner.supply.constants.factors());
    let is_copy = |decision: &Decision, of: &Decision| {
        let values = also_compared.get(&decision.comparison).unwrap_or(&none);
        let theirs = compared.get(&of.comparison).unwrap_or(&none);
        let is_exact = values.pairs.is_subset(&theirs.pairs) && values.pairs.is_empty() == theirs.pairs.is_empty();
        of.rhythm != decision.rhythm
            && (is_exact || decision.is_inequality && of.is_inequality && is_scaled(values, theirs, &factors))
    };

    // Code motion can make a comparison run where the original's never does.
    let idle_operators: FxHashSet<BinaryOp> = sites(&pair.programs[ORIGINAL])
        .filter(|site| !compared.contains_key(site))
        .filter_map(|site| computed_test(&pair.programs[ORIGINAL], site))
        .collect();
    let is_novel = |site: Site| {
        also_compared.get(&site).is_some_and(|values| {
            !compared.values().any(|theirs| overlaps(values, theirs))
                && !compared.values().any(|theirs| is_scaled(values, theirs, &factors))
                && computed_test(&pair.programs[OTHER], site).is_none_or(|op| !idle_operators.contains(&op))
        })
    };
    computed.retain(|&site| is_novel(site));

    let mut forced = 0;
    open.retain(|decision| {
        if is_novel(decision.comparison) {
            return true;
        }
        let trials = reaching.get(&decision.block).map_or(&[][..], Vec::as_slice);
        let twins = originals.iter().filter(|twin| twin.rhythm == decision.rhythm);
        // The likeliest twins first.
        let mut twins = twins.sorted_by_key(|twin| {
            (compared.get(&twin.comparison) != also_compared.get(&decision.comparison), !twin.is_one_sided())
        });
        let has_twin = |twin: &Decision| {
            forced += 1;
            if forced > MOST_FORCED {
                twin.is_one_sided()
            } else {
                // The original may now always fail, as when the test guards against bad input.
                let is_same_test = compared.get(&twin.comparison) == also_compared.get(&decision.comparison);
                agree_reversed(runner, [twin, decision], trials).unwrap_or(is_same_test || twin.is_one_sided())
            }
        };
        !(originals.iter().any(|of| is_copy(decision, of)) || twins.by_ref().take(MOST_TWINS).any(has_twin))
    });
    if open.is_empty() && computed.is_empty() {
        return Ok(count);
    }
    match first_undecided(pair, open, computed, runs) {
        Some(obstacle) => Err(obstacle),
        None => Ok(count),
    }
}

/// Drops the tests that could not have gone the other way, to judge by the values that no input affects.
fn keep_feasible(open: &mut Vec<Decision>, program: &Program) {
    let mut feasible = FxHashMap::default();
    open.retain(|Decision { site, untaken, .. }| {
        let routine = &program[site.routine];
        let edges = feasible.entry(site.routine).or_insert_with(|| feasible_edges(routine, &Cfg::new(routine)));
        edges.as_ref().is_none_or(|edges| untaken.iter().any(|edge| edges.contains(edge)))
    });
}

/// The first of the other program's branches and computed tests that constant propagation does not decide.
fn first_undecided(pair: &Pair, mut open: Vec<Decision>, mut computed: Vec<Site>, runs: u64) -> Option<Obstacle> {
    let mut folded = pair.programs[OTHER].clone().into_owned();
    Pipeline::parse("const,jumps,sccp").expect("they are passes").run(&mut folded);
    let decides = |site: Site| folded[site.routine][site.stmt].instr.chooses();
    open.retain(|decision| folded[decision.site.routine].contains(decision.site.stmt) && decides(decision.site));
    computed.retain(|&site| folded[site.routine].contains(site.stmt) && computed_test(&folded, site).is_some());

    let statement = |site| Statement::new(&pair.programs[OTHER], site);
    if let Some(site) = open.iter().find_map(|decision| decision.unreached) {
        return Some(Obstacle::Unreached { statement: statement(site), runs });
    }
    let site = open.iter().map(|decision| decision.site).chain(computed).next()?;
    if computed_test(&folded, site).is_some_and(divides) {
        return Some(Obstacle::NewDivisor { statement: statement(site), runs });
    }
    Some(Obstacle::OneSided { statement: statement(site), runs })
}

/// What running the trials again shows.
pub(crate) struct Replay<'t> {
    /// For each program, the values that each of its tests compared.
    pub operands: [FxHashMap<Site, Operands>; 2],
    /// For each place in the other program, the trials that got there.
    pub reaching: FxHashMap<usize, Vec<&'t Trial>>,
}

/// `visited` picks the places of interest from a run's trace: its blocks, or its probes.
pub(crate) fn replay<'t>(runner: &mut Runner, trials: &'t [Trial], visited: fn(&Trace) -> &[usize]) -> Replay<'t> {
    let mut reaching: FxHashMap<usize, Vec<&Trial>> = FxHashMap::default();
    for (trial, run) in trials.iter().zip(0..) {
        for trace in &mut runner.traces {
            trace.keep_operands(run);
        }
        runner.run(trial);
        for &place in visited(&runner.traces[OTHER]) {
            reaching.entry(place).or_default().push(trial);
        }
    }
    let operands = runner.traces.each_mut().map(|trace| trace.operands.take().unwrap_or_default());
    Replay { operands, reaching }
}

/// The original's decisions, and how many of its statements no run reached.
pub(crate) fn survey_original(runner: &Runner, coverage: &Coverage) -> (Vec<Decision>, usize) {
    let (program, mut decisions, mut count) = (&runner.pair.programs[ORIGINAL], Vec::new(), 0);
    for (id, routine) in program.defined() {
        let (found, idle) = survey(program, id, &runner.traces[ORIGINAL], coverage);
        decisions.extend(found);
        count += if is_answerable(runner.pair, routine) { idle } else { 0 };
    }
    (decisions, count)
}

/// In a file of subprograms each is answerable only when it is the one being called.
fn is_answerable(pair: &Pair, routine: &Routine) -> bool {
    let is_shared = || pair.programs[ORIGINAL].defined().any(|(_, twin)| twin.name == routine.name);
    pair.routine.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&routine.name) || !is_shared())
}

fn sites(program: &Program) -> impl Iterator<Item = Site> {
    program.defined().flat_map(|(routine, body)| body.stmts().map(move |stmt| Site { routine, stmt }))
}

/// The operator of a statement that tests without branching.
fn computed_test(program: &Program, site: Site) -> Option<BinaryOp> {
    let Instr::Assign { value: Expr::Binary(op, _, right), .. } = program[site.routine][site.stmt].instr else {
        return None;
    };
    (op.is_comparison() || matches!(op, BinaryOp::Min | BinaryOp::Max) || divides(op) && right.var().is_some())
        .then_some(op)
}

fn divides(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Div | BinaryOp::Mod | BinaryOp::Modulo)
}

/// A routine's computed tests that no run brought to their boundary.
fn one_sided_values(program: &Program, id: RoutineId, trace: &Trace, coverage: &Coverage) -> Vec<Site> {
    let one_sided = trace.probes.iter().zip(&coverage.sides).filter_map(|(probe, &sides)| {
        let site = probe.site.filter(|site| site.routine == id && sides != 0 && sides & EQUAL == 0)?;
        let op = computed_test(program, site)?;
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne) || divides(op);
        (is_equality || sides & (BELOW | ABOVE) != BELOW | ABOVE).then_some(site)
    });
    one_sided.collect()
}

/// A routine's decisions, and how many of its statements lie in blocks that a path reaches but no run did.
fn survey(program: &Program, id: RoutineId, trace: &Trace, coverage: &Coverage) -> (Vec<Decision>, usize) {
    let rhythm = |block: BlockId| coverage.rhythm[trace.number(id, block)];
    let (routine, cfg) = (&program[id], &Cfg::new(&program[id]));
    let site = |stmt| Site { routine: id, stmt };
    let is_idle = |block| block != cfg.exit() && rhythm(block) == 0;
    // A block that does nothing is worth reaching only for where it leads.
    let first_idle = |mut block| {
        for _ in 0..cfg.size() {
            if !is_idle(block) {
                return None;
            }
            match cfg.stmts(block).iter().find(|&&stmt| !matches!(routine[stmt].instr, Instr::Goto(_) | Instr::Nop)) {
                Some(&stmt) => return Some(stmt),
                None => block = cfg.succs(block).next()?,
            }
        }
        cfg.stmts(block).first().copied()
    };
    let decisions = cfg.blocks().filter(|&block| !is_idle(block)).filter_map(|block| {
        let (&last, above) = cfg.stmts(block).split_last()?;
        let comparison = match routine[last].instr {
            Instr::Branch(Branch { test: Test::Truth(Operand::Var(flag)), .. }) => {
                let definition = above.iter().rev().find(|&&stmt| routine[stmt].instr.dest() == Some(flag));
                definition.filter(|&&stmt| matches!(routine[stmt].instr, Instr::Assign { value: Expr::Binary(..), .. }))
            }
            Instr::Branch(_) | Instr::Switch(_) | Instr::Choice(_) => None,
            _ => return None,
        };
        let unreached = cfg.succs(block).find_map(first_idle).map(site);
        let as_next = |succ| if succ == cfg.exit() { Next::End } else { Next::Block(trace.number(id, succ)) };
        let next = coverage.next[trace.number(id, block)];
        let only_taken = cfg.succs(block).find(|&succ| as_next(succ) == next);
        let is_untaken = |&succ: &BlockId| first_idle(succ).is_some() || only_taken.is_some_and(|taken| taken != succ);
        Some(Decision {
            untaken: cfg.succs(block).filter(is_untaken).map(|succ| (block, succ)).collect(),
            site: site(last),
            comparison: site(*comparison.unwrap_or(&last)),
            block: trace.number(id, block),
            rhythm: rhythm(block),
            is_inequality: is_inequality(&routine[*comparison.unwrap_or(&last)].instr),
            unreached,
        })
    });
    let is_run = routine.kind != RoutineKind::Subprogram || cfg.blocks().any(|block| !is_idle(block));
    let idle = cfg.blocks().filter(|&block| is_run && cfg.is_reachable(block) && is_idle(block));
    (decisions.collect(), idle.map(|block| cfg.shown(block).count()).sum())
}

fn is_inequality(instr: &Instr) -> bool {
    use BinaryOp::{Ge, Gt, Le, Lt};
    matches!(
        instr,
        Instr::Branch(Branch { test: Test::Compare(Lt | Le | Gt | Ge, ..), .. })
            | Instr::Assign { value: Expr::Binary(Lt | Le | Gt | Ge, ..), .. }
    )
}

/// Whether two tests compared some of the same values, in most of the runs that made both.
fn overlaps(test: &Operands, of: &Operands) -> bool {
    let shared = test.pairs.intersection(&of.pairs).map(|&(run, _)| run).unique().count();
    shared > 0 && 2 * shared > test.runs.intersection(&of.runs).count()
}

/// Whether one test is another's, a few trips on and multiplied through, as a loop's guard is after `unroll` or `lftr`.
///
/// A few runs may make the guard and then leave the loop before its test.
pub(crate) fn is_scaled(test: &Operands, of: &Operands, factors: &[i64]) -> bool {
    let shared = || test.differences.iter().filter(|(run, _)| of.runs.contains(run));
    let matches = |(&factor, ahead): (&i64, i64)| {
        shared().all(|&(run, difference)| {
            difference.checked_rem(factor) == Some(0)
                && of.differences.contains(&(run, (difference / factor).wrapping_sub(ahead)))
        })
    };
    2 * shared().count() > test.differences.len() && factors.iter().cartesian_product(-16..=16).any(matches)
}

/// Whether the programs still agree when these two tests go the other way, if any run then counts.
fn agree_reversed(runner: &Runner, decisions: [&Decision; 2], trials: &[&Trial]) -> Option<bool> {
    let mut pair = runner.pair.clone();
    let mut switches = 0;
    for (program, Decision { site, .. }) in pair.programs.iter_mut().zip(decisions) {
        match program.to_mut().routines[site.routine].instr_mut(site.stmt) {
            Instr::Branch(branch) => branch.when = !branch.when,
            _ => switches += 1,
        }
    }
    if switches > 0 {
        return Some(switches == 2);
    }
    agree(&pair, runner.steps, trials)
}

/// Whether a pair agrees on the last few of these trials, if any of them counts.
pub(crate) fn agree(pair: &Pair, steps: u64, trials: &[&Trial]) -> Option<bool> {
    let mut reversed = Runner::new(pair);
    reversed.steps = steps;
    let mut agreed = false;
    for trial in trials.iter().rev().take(FORCED_TRIALS) {
        match reversed.run(trial) {
            Finding::Same => agreed = true,
            Finding::Void(_) => {}
            Finding::Differs | Finding::Suspect => return Some(false),
        }
    }
    agreed.then_some(true)
}

/// A division, shift or mask that only the other program has, and whose operand never crossed a boundary in all the runs.
pub(crate) fn untested_period(pair: &Pair, trace: &Trace, coverage: &Coverage) -> Option<Site> {
    trace.probes.iter().zip(&coverage.ranges).find_map(|(probe, range)| {
        let (site, (least, most)) = (probe.site?, (*range)?);
        let (op, right) = operation(&pair.programs[OTHER][site.routine][site.stmt].instr)?;
        let period = op.period(right)?;
        let quotient =
            |n: i64| if matches!(op, BinaryOp::Div | BinaryOp::Mod) { n / period } else { n.div_euclid(period) };
        // The original's own may have had a variable there, which turned out to be constant.
        let is_like = |(theirs, by): (BinaryOp, Operand)| {
            theirs.period(by) == Some(period) || by.var().is_some() && theirs.period(right).is_some()
        };
        let is_new = || !instrs(&pair.programs[ORIGINAL]).filter_map(operation).any(is_like);
        // An operand that never changes hides nothing.
        (least < most && quotient(least) == quotient(most) && is_new()).then_some(site)
    })
}
