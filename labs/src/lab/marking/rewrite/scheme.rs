//! A program's key for a person who marks it by eye.

use do10_render::{Line, Mark, lines};
use itertools::Itertools;

use super::{Goal, Measure, Rewrite};
use crate::lab::marking::quiz::Quiz;
use crate::lab::marking::scheme::{Answer, Scheme, share};

/// More reasons than this are no help to a marker.
const MOST_REASONS: usize = 8;

impl Rewrite<'_> {
    pub(crate) fn scheme(&self, points: f64) -> Scheme {
        let mut scheme = if self.recipe.translates() { self.translation() } else { self.improvement(points) };
        let traps = self.traps.iter().map(|trap| format!("A common mistake. {}", trap.explanation()));
        scheme.marking.extend(traps);
        scheme
    }

    fn translation(&self) -> Scheme {
        let marking = [
            "Any three-address code that does the same is right, whatever its labels, temporaries and addressing.",
            "Share the points evenly among the Fortran's assignments, tests and loops.",
        ];
        Scheme {
            directions: "Use labels such as `top:`. It needs no declarations.".into(),
            answer: Answer::Program(self.key().lines().map(Line::plain).collect()),
            marking: marking.map(String::from).into(),
        }
    }

    fn improvement(&self, points: f64) -> Scheme {
        // Nobody in an exam can count what runs on inputs that they have not seen.
        let (listed, run): (Vec<Goal>, Vec<Goal>) = self.goals.iter().partition(|goal| is_listed(goal.measure));
        let aim = if run.is_empty() {
            Rewrite { goals: &listed, ..*self }.detail()
        } else {
            format!("Aim for the fewest {}.", run.iter().map(|goal| goal.measure.noun()).join(" and "))
        };
        let how = "Write the new program, or only the lines that you change, add or delete; a new line after 4 is 4a.";

        let before = lines(&self.subject.program, self.subject.id);
        let after = lines(&self.recipe.key(self.subject), self.subject.id);
        let deleted = before.iter().filter(|old| after.iter().all(|new| new.stmt != old.stmt));
        let deleted = deleted.filter_map(|line| line.number).join(", ");

        let mut marking = Vec::new();
        if !deleted.is_empty() {
            marking.push(format!("Deleted: {deleted}."));
        }
        if self.subject.routine().has_phis() && after.iter().any(|line| line.code.contains("phi(")) {
            marking.push("The phis name this program's blocks, counted afresh. The old names are right too.".into());
        }
        marking.push("Any program that does the same on every input, and is as good, is right.".into());
        marking.push(part_marks(&listed, points));
        let reasons = self.steps().changes;
        if reasons.len() <= MOST_REASONS {
            marking.extend(reasons);
        }
        let answer = Answer::Program(after.iter().map(|line| numbered(line, &before)).collect());
        Scheme { directions: format!("{aim} {how}"), answer, marking }
    }
}

/// Whether it can be counted in a listing.
fn is_listed(measure: Measure) -> bool {
    !measure.is_of_long_runs() && !matches!(measure, Measure::OperationsRun | Measure::StatementsRun)
}

fn part_marks(goals: &[Goal], points: f64) -> String {
    let mut sentences = Vec::new();
    for Goal { measure, from, to } in goals {
        let each = share(points, from.saturating_sub(*to).max(1) as usize * goals.len());
        sentences.push(format!("Count the {}: give {each} for each below {from}, down to {to}.", measure.noun()));
    }
    if goals.is_empty() {
        sentences.push("Give the share of this program's savings that an answer makes.".into());
    }
    sentences.join(" ") + " A change that alters what the program does earns nothing, and cancels one that is right."
}

/// With its number before it, and marked unless the original has the very same line.
fn numbered(line: &Line, original: &[Line]) -> Line {
    let is_old = original.iter().any(|old| old.number == line.number && old.code == line.code);
    let mark = if is_old { Mark::Same } else { Mark::Changed };
    Line { mark, ..Line::plain(format!("{:>4} {}", line.label(), line.code)) }
}
