//! One grade from two gradings. As within one download, the sheet and the code each come from the latest that has one.

use do10_labs::lab::{Kind, Marked, Report, SHEET};

use crate::{Grade, Status};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Paper,
    Code,
}

const PARTS: [Part; 2] = [Part::Paper, Part::Code];

/// The grade of a student who had `old`, and has handed in `new`.
pub(crate) fn replace(mut old: Grade, mut new: Grade) -> Grade {
    new.receipt.complete_from(&old.receipt);
    let (is_same, old_score) = (old.receipt.digests == new.receipt.digests, old.score());
    let marked = if old.report.is_some() { Some(Box::new(old.clone())) } else { old.superseded.take() };

    if let Some(why) = doubt(&old, marked.as_deref(), &new) {
        let mut receipt = new.receipt;
        // So that grading the same files once more does not end the doubt.
        receipt.may_hold.paper |= old.receipt.may_hold.paper;
        receipt.may_hold.code |= old.receipt.may_hold.code;
        new = Grade { receipt, teammates: new.teammates, ..Grade::refused((Status::Ambiguous, why)) };
    }
    if new.report.is_none() {
        new.superseded = marked;
    } else if let Some(marked) = marked {
        complete(&mut new, &marked);
    }
    if let Some(score) = old_score.filter(|&score| !is_same && new.score().is_none_or(|new| new < score)) {
        new.notes.push(format!("the work that this replaces earned {score}"));
    }
    new
}

/// Work that is dated before what was graded only supplies a part that the later work lacks.
pub(crate) fn with_older(mut stored: Grade, older: &Grade) -> Grade {
    complete(&mut stored, older);
    stored
}

/// Why a part that `new` lacks can be given neither its earlier marks nor a zero.
fn doubt(old: &Grade, marked: Option<&Grade>, new: &Grade) -> Option<String> {
    for part in PARTS.into_iter().filter(|part| part.is_lacking(new)) {
        let was_marked = marked.is_some_and(|marked| part.is_attempted(marked));
        if was_marked && part == Part::Paper && part.may_be_in(new) {
            return Some(
                "this sheet is blank, and the one graded before has answers; grade the one that counts".into(),
            );
        } else if was_marked && new.has_unmarked && part.may_be_in(new) {
            return new.notes.first().cloned();
        } else if !was_marked
            && (old.report.is_none() || old.has_unmarked)
            && part.may_be_in(old)
            && !part.may_be_in(new)
        {
            let name = part.name();
            return Some(format!("the {name} may be in earlier work that got no mark; grade all of the work together"));
        }
    }
    None
}

/// Gives `grade` the marks of each part that only `earlier` has.
fn complete(grade: &mut Grade, earlier: &Grade) {
    let has_work = PARTS.iter().any(|part| part.is_attempted(grade));
    for part in PARTS {
        if !part.is_lacking(grade) || !part.is_attempted(earlier) {
            continue;
        }
        let Some(report) = grade.report.take() else { return };
        let mut questions = report.questions;
        questions.retain(|marked| !part.has(marked));
        questions.extend(earlier.questions().filter(|marked| part.has(marked)).cloned());
        questions.sort_by_key(|marked| marked.kind == Kind::Code);
        grade.report = Some(Report::new(report.lab, questions));

        // Marks that were in doubt stay so.
        if earlier.has_unmarked && !grade.has_unmarked && earlier.questions().any(|it| part.has(it) && !it.attempted) {
            grade.has_unmarked = true;
            grade.notes.splice(0..0, earlier.notes.first().cloned());
        }
        if part == Part::Paper {
            grade.notes.retain(|note| *note != format!("there is no {SHEET}"));
            let likenesses = earlier.likenesses.iter().filter(|how| !grade.likenesses.contains(how));
            grade.likenesses.extend(likenesses.cloned().collect::<Vec<_>>());
        } else {
            (grade.code_mistake, grade.fingerprint) = (earlier.code_mistake.clone(), earlier.fingerprint.clone());
            if earlier.status == Status::Ungraded {
                grade.status = Status::Ungraded;
                grade.notes.push("the earlier code could not be run; grade it again".into());
            }
        }
        grade.notes.push(format!("the marks for the {} are those of earlier work", part.name()));
        if !has_work {
            (grade.receipt.time, grade.receipt.is_late) = (earlier.receipt.time, earlier.receipt.is_late);
        }
    }
}

impl Part {
    fn name(self) -> &'static str {
        if self == Part::Code { "code" } else { "sheet" }
    }

    fn has(self, marked: &Marked) -> bool {
        (marked.kind == Kind::Code) == (self == Part::Code)
    }

    fn is_attempted(self, grade: &Grade) -> bool {
        grade.questions().any(|marked| self.has(marked) && marked.attempted)
    }

    /// Whether it was asked for, and not tried.
    fn is_lacking(self, grade: &Grade) -> bool {
        grade.questions().any(|marked| self.has(marked)) && !self.is_attempted(grade)
    }

    fn may_be_in(self, grade: &Grade) -> bool {
        if self == Part::Code { grade.receipt.may_hold.code } else { grade.receipt.may_hold.paper }
    }
}
