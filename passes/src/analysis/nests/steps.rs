//! The tests on one pair of accesses, in words.

use do10_ir::says;
use do10_ir::trace::{Phase, Sentence, Step, Term, Trace};
use itertools::Itertools;

use super::dependence::{Pair, Test, spelt};
use super::quick::{Attempt, Finding};

const COLUMNS: &[(&str, &str)] = &[("pair", "accesses"), ("test", "decided by"), ("outcome", "outcome")];

impl Pair<'_, '_> {
    /// Begins the steps for the loop on this line.
    pub fn begin(trace: &Trace, line: usize) {
        trace.phase(|| Phase::new(says!("The loop on line {line}", line)).with_table(COLUMNS));
    }

    pub fn trace(&self, trace: &Trace) {
        trace.step(|| {
            let [one, other] = self.sides.map(|side| Term::symbol(side.reference));
            let [first, second] = self.sides.map(|side| side.line);
            let [does, also] = self.sides.map(|side| Term::words(if side.writes { "assigned" } else { "read" }));
            let place = Term::symbol(format_args!(
                "{first}: {}, {second}: {}",
                self.sides[0].reference, self.sides[1].reference
            ));
            let mut step = Step::new(
                place.clone(),
                says!(
                    "{one} is {does} on line {first}, and {other} is {also} on line {second}.",
                    one,
                    does,
                    first,
                    other,
                    also,
                    second
                ),
            );
            self.attempts.iter().for_each(|attempt| step.say(self.attempted(attempt)));
            let vectors = self.dependences.iter().map(|it| {
                Term::symbol(format_args!(
                    "{} {}",
                    it.kind().name(),
                    it.vectors.iter().map(|it| spelt(&it.directions)).format(" ")
                ))
            });
            let found = vectors.collect_vec();
            let outcome = if found.is_empty() { Term::words("independent") } else { Term::list(found.clone()) };
            if self.attempts.iter().all(|attempt| attempt.refuted_by().is_none()) {
                step.say(self.conclusion(found));
            }
            let is_assumed = self.dependences.iter().any(|it| it.doubt.is_some());
            let test = Term::words(if is_assumed { "assumed" } else { self.decided_by.name() });
            step.writing(place.clone(), "test", test).writing(place, "outcome", outcome)
        });
    }

    fn attempted(&self, attempt: &Attempt) -> Sentence {
        let [ours, theirs] = self.sides.map(|side| Term::symbol(&side.reference.operands()[attempt.position]));
        let (is_refuted, number) = (attempt.refuted_by().is_some(), |n: &i64| Term::words(n));
        match &attempt.finding {
            Finding::NotAffine(term) => {
                says!(
                    "{ours} and {theirs}: no test can use {term}, so they may be equal.",
                    ours,
                    theirs,
                    term = Term::symbol(term)
                )
            }
            Finding::Symbolic(gap) => {
                says!("{ours} and {theirs}: the quick tests need to know {gap}.", ours, theirs, gap = Term::symbol(gap))
            }
            Finding::Ziv { .. } if is_refuted => {
                says!("ZIV: {ours} and {theirs} have no index, and differ. Independent.", ours, theirs)
            }
            Finding::Ziv { .. } => says!("ZIV: {ours} and {theirs} have no index, and are equal.", ours, theirs),
            Finding::Siv { coefficient, gap, .. } if gap % coefficient != 0 => {
                says!(
                    "SIV: {ours} and {theirs} are equal only at a distance that is no whole number. Independent.",
                    ours,
                    theirs
                )
            }
            Finding::Siv { index, coefficient, gap, span } => {
                let (index, apart) = (index.clone(), number(&(gap / coefficient).abs()));
                match span.filter(|_| is_refuted) {
                    Some(_) => says!(
                        "SIV: {ours} and {theirs} are equal only if the two values of {index} are {apart} apart, \
                         which its bounds do not allow. Independent.",
                        ours,
                        theirs,
                        index,
                        apart
                    ),
                    None => says!(
                        "SIV: {ours} and {theirs} are equal if the two values of {index} are {apart} apart.",
                        ours,
                        theirs,
                        index,
                        apart
                    ),
                }
            }
            Finding::Gcd { divisor, gap } => {
                let (divisor, gap) = (number(divisor), number(gap));
                let verdict = Term::words(if is_refuted { "does not divide it. Independent" } else { "divides it" });
                says!(
                    "GCD: for {ours} to equal {theirs}, the first's terms in the indices less the second's must come \
                     to {gap}. The coefficients' GCD, {divisor}, {verdict}.",
                    ours,
                    theirs,
                    gap,
                    divisor,
                    verdict
                )
            }
            Finding::Banerjee { least, most, gap } => {
                let (least, most, gap) = (number(least), number(most), number(gap));
                let verdict = Term::words(if is_refuted { "is outside. Independent" } else { "is within that" });
                says!(
                    "Banerjee: within the bounds, that difference lies from {least} to {most}, and {gap} {verdict}.",
                    least,
                    most,
                    gap,
                    verdict
                )
            }
        }
    }

    fn conclusion(&self, found: Vec<Term>) -> Sentence {
        let is_assumed = self.dependences.iter().any(|it| it.doubt.is_some());
        match self.decided_by {
            _ if found.is_empty() && self.decided_by == Test::Exact => {
                says!("The exact test finds no two runs of the statements that meet. Independent.")
            }
            _ if found.is_empty() => {
                says!("So they meet only within one run of one statement, which is no dependence.")
            }
            _ if is_assumed => says!("What cannot be ruled out is assumed: {found}.", found = Term::all(found)),
            Test::Exact => says!(
                "The exact test tries each direction within the bounds, and finds {found}.",
                found = Term::all(found)
            ),
            _ => says!("Any other loop can have every direction. That gives {found}.", found = Term::all(found)),
        }
    }
}
