//! How a pass's reasons are worded for a slide, which has room for only a few.

use do10_ir::StmtId;
use itertools::Itertools;

use crate::slides::layout::reasons::Reason;
use crate::{Mark, Sentence, SentenceKind, Text, counted};

/// More than this would not be read from a slide.
const MOST_REASONS: usize = 6;
/// More statements than this are counted, and not listed.
const MOST_LISTED: usize = 12;

/// A step, with the rule that it follows.
#[derive(Clone)]
pub(crate) struct Told {
    pub rule: &'static str,
    pub sentence: Sentence,
}

/// The ways to word some steps, from the fullest: each in full, and then only the first few of each rule.
pub(crate) fn wordings(told: &[Told]) -> impl Iterator<Item = Vec<Reason>> {
    let wordings = [usize::MAX, 2, 1].into_iter().map(|examples| worded(told, examples));
    wordings.dedup_by(|a, b| a.len() == b.len()).filter(|reasons| reasons.len() <= MOST_REASONS)
}

/// The first step of each rule. The rest are left to a picture of the outcome.
pub(crate) fn examples(told: &[Told]) -> Vec<Reason> {
    let example = |first: &Told| {
        let mut reason = in_full(&first.sentence);
        if told.iter().filter(|told| told.rule == first.rule).count() > 1 {
            reason.rest = reason.rest.prose(" The others are alike.");
        }
        reason
    };
    told.iter().unique_by(|told| told.rule).map(example).collect()
}

fn worded(told: &[Told], examples: usize) -> Vec<Reason> {
    if examples == usize::MAX {
        return told.iter().map(|told| in_full(&told.sentence)).collect();
    }
    let mut reasons = Vec::new();
    for rule in told.iter().map(|told| told.rule).unique() {
        let alike = told.iter().filter(|told| told.rule == rule).map(|told| &told.sentence).collect_vec();
        let (first, rest) = alike.split_at(examples.min(alike.len()));
        reasons.extend(first.iter().map(|sentence| in_full(sentence)));
        if let Some(last) = reasons.last_mut().filter(|_| !rest.is_empty()) {
            last.rest = last.rest.clone().prose(" ").then(likewise(rest));
            last.stmts.extend(subjects(rest));
        }
    }
    reasons
}

/// The new code is beside it on the slide, so it gives only the statements' numbers.
pub(crate) fn in_full(sentence: &Sentence) -> Reason {
    let deed = deeds(&[sentence]).capitalised();
    let rest = if deed.is_empty() {
        sentence.text.clone()
    } else {
        Text::from(" because ").then(sentence.reason.clone()).prose(".")
    };
    let stmts = [&sentence.subjects[..], &sentence.cited].concat();
    Reason { deed, rest, stmts, aside: sentence.kind == SentenceKind::Declined, is_explained: true }
}

/// What a pass that has been explained already does this time, to the statements that are on show.
pub(crate) fn in_brief(title: &str, sentences: &[&Sentence], is_shown: impl Fn(StmtId) -> bool) -> Reason {
    let shown = |sentence: &&Sentence| {
        let changes = sentence.changes.iter().filter(|change| is_shown(change.stmt)).cloned().collect();
        Sentence { changes, ..(*sentence).clone() }
    };
    let shown = sentences.iter().map(shown).collect_vec();
    let sentences = &shown.iter().collect_vec();
    let deeds = Some(deeds(sentences)).filter(|deeds| !deeds.is_empty()).unwrap_or("took a step on the way".into());
    let rest = Text::from(" ").then(deeds).prose(".");
    Reason {
        deed: Text::from(title).capitalised(),
        rest,
        stmts: subjects(sentences),
        aside: false,
        is_explained: false,
    }
}

fn likewise(sentences: &[&Sentence]) -> Text {
    match deeds(sentences) {
        deeds if deeds.is_empty() => format!("Likewise in {}.", counted(sentences.len(), "other place")).into(),
        deeds => Text::from("Likewise ").then(deeds).prose("."),
    }
}

fn subjects(sentences: &[&Sentence]) -> Vec<StmtId> {
    sentences.iter().flat_map(|sentence| &sentence.changes).map(|change| change.stmt).collect()
}

/// "moved 4 to 2a, changed 7 and 8"
fn deeds(sentences: &[&Sentence]) -> Text {
    let deed = |mark: Mark| {
        let changes = sentences.iter().flat_map(|sentence| &sentence.changes).filter(|change| change.mark == mark);
        let changes = changes.sorted_by_key(|change| change.from.or(change.to));
        let numbers =
            changes.map(|change| [change.from, change.to].iter().flatten().dedup().join(" to ")).dedup().collect_vec();
        let which = match numbers.len() {
            0 => return None,
            1..=MOST_LISTED => Text::list(numbers.into_iter().map(Text::from)),
            count => counted(count, "statement").into(),
        };
        Some(format!("{} {which}", mark.name()))
    };
    [Mark::Moved, Mark::Added, Mark::Changed, Mark::Removed].into_iter().filter_map(deed).join(", ").into()
}
