//! Decides whether a test in assembly that always went one way could hide anything.
//!
//! A compiler leaves many tests that no input can turn, such as the guard of a loop that is known to run. As in
//! [`reach`](crate::equiv::reach), a test is let off only for a reason:
//!
//! - **Twin.** The original makes the same test just as often, and when both are reversed the programs still agree.
//! - **Copy.** It compares what a test of the original compares, perhaps shifted and scaled.
//! - **Cornered.** The runs brought its operands as close as they can come without turning it, to judge by the steps in
//!   which they moved. That includes a test that no input affects.
//!
//! A hidden special case is none of these: it compares values of its own, which stay far apart.

use do10_backend::riscv::simulator::harness::{branch_block, routine_address, site_of};
use do10_ir::Instr;
use do10_ir::arith::gcd;
use do10_ir::machine::{Form, Op, Reg};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Answer, Assembly};
use crate::equiv::pair::Pair;
use crate::equiv::reach::{self, Coverage, Decision};
use crate::equiv::runner::Runner;
use crate::equiv::trace::{ABOVE, BELOW, EQUAL, Operands};
use crate::equiv::trial::Trial;
use crate::equiv::{ORIGINAL, OTHER, Obstacle};

/// How far above a branch to look for the comparison that sets its flag.
const FARTHEST_FLAG: usize = 8;
/// Each reversal repeats runs of both programs, so no further test is tried as a twin after this many.
const MOST_REVERSED: usize = 200;

/// A branch, or an instruction that computes a comparison, which never came out the other way.
struct OneSided {
    at: usize,
    /// For a branch, how often it ran. See [`Coverage`].
    rhythm: Option<u64>,
}

/// How many of the original's statements never ran and how many of the answer's branches were let off, or else the first
/// test that was not.
pub(crate) fn untested(
    runner: &mut Runner,
    answer: &Answer,
    coverage: &[Coverage; 2],
    trials: &[Trial],
    runs: u64,
) -> Result<[usize; 2], Obstacle> {
    let (pair, assembly) = (runner.pair, answer.assembly);
    let (decisions, idle) = reach::survey_original(runner, &coverage[ORIGINAL]);
    let tests =
        answerable(pair, assembly).filter_map(|at| one_sided(runner, assembly, &coverage[OTHER], at)).collect_vec();
    let counts = [idle, tests.iter().filter(|test| test.rhythm.is_some()).count()];
    if tests.is_empty() {
        return Ok(counts);
    }

    let reach::Replay { operands: [ours, theirs], reaching } = reach::replay(runner, trials, |trace| &trace.probed);
    let (none, factors) = (Operands::default(), runner.supply.constants.factors());
    let is_copy = |at: usize, of: &Operands| {
        let values = theirs.get(&site_of(at)).unwrap_or(&none);
        !values.pairs.is_empty() && values.pairs.is_subset(&of.pairs) || reach::is_scaled(values, of, &factors)
    };

    let mut reversals = 0;
    for OneSided { at, rhythm } in tests {
        let as_often = decisions.iter().filter(|it| it.is_one_sided() && Some(it.rhythm) == rhythm).collect_vec();
        let is_same_test =
            |it: &&Decision| is_copy(comparison_for(assembly, at), ours.get(&it.comparison).unwrap_or(&none));
        // Tests of constants all look alike, so the twin may be any that ran as often.
        let is_let_off = if as_often.iter().any(is_same_test) && reversals < MOST_REVERSED {
            let trials = reaching.get(&at).map_or(&[][..], Vec::as_slice);
            as_often.into_iter().sorted_by_key(|it| !is_same_test(it)).any(|twin| {
                reversals += 1;
                agree_reversed(runner, twin, at, trials)
            })
        } else {
            is_cornered(assembly, &coverage[OTHER], at) || ours.values().any(|of| is_copy(at, of))
        };
        if !is_let_off {
            let statement = assembly.statement(site_of(at));
            return Err(if divides(assembly.image.code[at].op) {
                Obstacle::NewDivisor { statement, runs }
            } else {
                Obstacle::OneSided { statement, runs }
            });
        }
    }
    Ok(counts)
}

/// In a file of subprograms each is answerable only when it is the one being called. It runs to the next one's label.
fn answerable(pair: &Pair, assembly: &Assembly) -> impl Iterator<Item = usize> {
    let mut starts = FxHashMap::default();
    if let Some(called) = &pair.routine {
        for (_, routine) in pair.programs[ORIGINAL].defined() {
            let start = routine_address(routine, &assembly.image).and_then(|it| assembly.image.code_index(it));
            starts.extend(start.map(|start| (start, routine.name.eq_ignore_ascii_case(called))));
        }
    }
    let mut is_answerable = true;
    (0..assembly.image.code.len()).filter(move |&at| {
        is_answerable = starts.get(&at).copied().unwrap_or(is_answerable);
        is_answerable && !assembly.is_support(site_of(at))
    })
}

fn one_sided(runner: &Runner, assembly: &Assembly, coverage: &Coverage, at: usize) -> Option<OneSided> {
    let (op, sides) = (assembly.image.code[at].op, coverage.sides[at]);
    if is_branch(op) {
        let block = |is_taken| runner.traces[OTHER].number(site_of(at).routine, branch_block(at, is_taken));
        let [fell, jumped] = [false, true].map(|is_taken| coverage.rhythm[block(is_taken)]);
        return ((fell == 0) != (jumped == 0)).then_some(OneSided { at, rhythm: Some(fell | jumped) });
    }
    let has_turned = sides & EQUAL != 0 || !is_equality(op) && sides & (BELOW | ABOVE) == BELOW | ABOVE;
    (sides != 0 && !has_turned).then_some(OneSided { at, rhythm: None })
}

fn is_cornered(assembly: &Assembly, coverage: &Coverage, at: usize) -> bool {
    let sides = coverage.sides[at];
    // Values that pass an equality on both sides may have been unlucky not to meet. A divisor is only of either sign.
    let op = assembly.image.code[at].op;
    let has_passed = is_equality(op) && !divides(op) && sides & (BELOW | ABOVE) == BELOW | ABOVE;
    coverage.approaches[at].is_some_and(|approach| approach.is_fixed() || approach.is_closest() && !has_passed)
}

/// The instruction that sets the flag which a branch tests, or else the branch itself.
fn comparison_for(assembly: &Assembly, branch: usize) -> usize {
    let code = &assembly.image.code;
    let [flag, other, _] = code[branch].sources;
    let setter = (branch.saturating_sub(FARTHEST_FLAG)..branch).rfind(|&at| code[at].rd == flag);
    let compares = |op: Op| {
        ["feq", "flt", "fle", "fgt", "fge", "slt", "sgt", "seq", "sne"].iter().any(|it| op.name().starts_with(it))
    };
    setter.filter(|&at| other == Reg::ZERO && compares(code[at].op)).unwrap_or(branch)
}

/// Whether the programs still agree when both tests go the other way. The original may then always fail, as when its
/// test guards against bad input.
fn agree_reversed(runner: &Runner, twin: &Decision, at: usize, trials: &[&Trial]) -> bool {
    let mut pair = runner.pair.clone();
    let Instr::Branch(branch) = pair.programs[ORIGINAL].to_mut().routines[twin.site.routine].instr_mut(twin.site.stmt)
    else {
        return true;
    };
    branch.when = !branch.when;
    pair.answer.as_mut().expect("the other is assembly").harness.reverse(at);
    reach::agree(&pair, runner.steps, trials) != Some(false)
}

fn is_branch(op: Op) -> bool {
    matches!(op.form(), Form::Branch | Form::BranchOnZero)
}

fn is_equality(op: Op) -> bool {
    matches!(op, Op::Beq | Op::Bne | Op::Beqz | Op::Bnez | Op::Seqz | Op::Snez | Op::FeqS | Op::FeqD) || divides(op)
}

pub(crate) fn divides(op: Op) -> bool {
    matches!(op, Op::Div | Op::Divu | Op::Divw | Op::Divuw | Op::Rem | Op::Remu | Op::Remw | Op::Remuw)
}

/// How near a test's operands came to each other, over all the runs.
#[derive(Clone, Copy)]
pub(crate) struct Approach {
    /// Of the least distance in each run, the least and the greatest.
    least: f64,
    most: f64,
    /// The greatest common divisor of those distances, if all were whole numbers.
    step: Option<u64>,
}

impl Approach {
    pub(crate) fn after(earlier: Option<Approach>, distance: f64) -> Approach {
        let distance = distance.abs();
        let Approach { least, most, step } =
            earlier.unwrap_or(Approach { least: distance, most: distance, step: Some(0) });
        let step = step.filter(|_| distance.fract() == 0.0).map(|step| gcd(step, distance as u64));
        Approach { least: least.min(distance), most: most.max(distance), step }
    }

    fn is_fixed(self) -> bool {
        self.least == self.most
    }

    fn is_closest(self) -> bool {
        self.least <= self.step.unwrap_or(0) as f64
    }
}
