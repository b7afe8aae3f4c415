//! What a rewritten program must achieve, besides meaning the same.
//!
//! An aim is the least that the handout's algorithm does. It is not what do10's own pass does, which is more.

use do10_ir::{BinaryOp, Expr, Instr, Operand, Program, StmtId};
use do10_passes::Pipeline;
use itertools::Itertools;

use super::facts::line;
use super::task::Shortfall;
use crate::generate::dice::Dice;
use crate::lab::marking::{Subject, Work, samples};

/// A cost that must fall by one for each statement that could be spared.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub cost: fn(&Subject) -> usize,
    /// What the cost counts.
    pub unit: &'static str,
    pub spare: fn(&Subject) -> Vec<StmtId>,
    /// Completes "the statement at line 4 …".
    pub why: &'static str,
    /// Whether spare statements are deleted, and not replaced.
    pub deletes: bool,
    /// Given the original and the answer, how the answer has only moved the work elsewhere.
    pub evasion: fn(&Subject, &Subject) -> Option<String>,
}

impl Aim {
    /// To turn the `spare` operations into copies.
    pub(crate) const fn redundancy(spare: fn(&Subject) -> Vec<StmtId>, why: &'static str) -> Aim {
        Aim { cost: operations, unit: "arithmetic operations", spare, why, deletes: false, evasion: |_, _| None }
    }

    /// Why an answer that behaves as the original does has not done the task.
    pub(crate) fn shortfall(&self, original: &Subject, answer: &Subject) -> Option<Shortfall> {
        let undone = self.too_costly(original, answer).or_else(|| self.left_in(original, answer));
        let evaded = || (self.evasion)(original, answer).or_else(|| added_tests(original, answer));
        undone.map(|words| ("leaves work undone", words)).or_else(|| Some(("adds work of another kind", evaded()?)))
    }

    fn too_costly(&self, original: &Subject, answer: &Subject) -> Option<String> {
        let Aim { cost, unit, spare, .. } = self;
        let (cost, most) = (cost(answer), cost(original) - spare(original).len());
        (cost > most).then(|| format!("The number of {unit} is {cost}, and can be {most}. {}", self.work(original)))
    }

    /// A sentence on what there is to do.
    pub(crate) fn work(&self, original: &Subject) -> String {
        let spare = (self.spare)(original).into_iter().map(|id| line(original, id)).sorted().collect_vec();
        match &spare[..] {
            [] => "The original has nothing to spare, so it can stay as it is.".into(),
            [only] => format!("In the original, line {only} {}.", self.why),
            several => format!("In the original, each of lines {} {}.", several.iter().join(", "), self.why),
        }
    }

    /// A saving made elsewhere does not pay for a statement that is as needless as it was.
    fn left_in(&self, original: &Subject, answer: &Subject) -> Option<String> {
        let needless = (self.spare)(original).into_iter().map(|id| original.spelt(id)).collect_vec();
        let id = (self.spare)(answer).into_iter().find(|&id| needless.contains(&answer.spelt(id)))?;
        Some(format!("There, `{}` still {}.", answer.spelt(id), self.why))
    }

    /// Whether there is work that deleting dead code would not do too.
    pub(crate) fn is_demanding(&self, original: &Subject) -> bool {
        let has_work = |s: &Subject| !(self.spare)(s).is_empty();
        has_work(original) && (self.deletes || has_work(&Subject::of(through("dce", &original.program))))
    }
}

fn operations(s: &Subject) -> usize {
    s.stmts().filter_map(|id| operation(s, id)).count()
}

/// With tests of its own, a program can share one statement among many places, or hide a loop.
fn added_tests(original: &Subject, answer: &Subject) -> Option<String> {
    let samples = samples::choose(&original.program, &mut Dice::new(0));
    Work::Tests.excess(&original.program, &answer.program, &samples)
}

pub(crate) fn operation(s: &Subject, id: StmtId) -> Option<(BinaryOp, Operand, Operand)> {
    match *s.instr(id) {
        Instr::Assign { value: Expr::Binary(op, a, b), .. } => Some((op, a, b)),
        _ => None,
    }
}

pub(crate) fn through(passes: &str, program: &Program) -> Program {
    let mut after = program.clone();
    Pipeline::parse(passes).expect("they are do10's own passes").run(&mut after);
    after
}
