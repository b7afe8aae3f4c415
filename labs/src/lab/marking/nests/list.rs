//! The question that asks for all of a nest's dependences, each with its ends, its kind and a direction vector.

use std::collections::{BTreeMap, BTreeSet};

use do10_passes::analysis::nests::{Direction, Kind, spelt};
use do10_render::counted;
use itertools::Itertools;

use super::notation::{Claim, claims};
use super::{Dependence, Nest, nest};
use crate::lab::marking::puzzle::{Puzzle, Verdict};
use crate::lab::marking::report::quoted;
use crate::lab::marking::sheet::Line;
use crate::lab::marking::{Feedback, Misconception, Subject};

const FORMAT: &str = "Write one a line, with its source, sink, kind and direction vector, as `S1 -> S2 flow (<, =)`.";
const MISTAKES: [Misconception; 2] = [Misconception::WriteFirst, Misconception::SubscriptOrder];

/// A dependence as an answer gives it. Which array it is on is not asked.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    ends: [usize; 2],
    kind: Kind,
    directions: Vec<Direction>,
}

impl Entry {
    fn of(nest: &Nest, dependence: &Dependence) -> Entry {
        Entry { ends: nest.ends(dependence), kind: dependence.kind, directions: dependence.directions.clone() }
    }

    fn spelt(&self) -> String {
        format!("S{} -> S{} {} {}", self.ends[0] + 1, self.ends[1] + 1, self.kind.name(), spelt(&self.directions))
    }

    /// One run of a statement reads before it assigns. Some textbooks call that a dependence, and some do not.
    fn is_disputed(&self, nest: &Nest) -> bool {
        let own = || nest.accesses.iter().filter(|it| it.statement == self.ends[0]);
        let reads_own_array = own().any(|write| write.writes && own().any(|it| !it.writes && it.array == write.array));
        let is_same_trip = self.directions.iter().all(|&it| it == Direction::Same);
        self.ends[0] == self.ends[1] && self.kind == Kind::Anti && is_same_trip && reads_own_array
    }
}

pub(crate) fn puzzle(subject: &Subject) -> Puzzle<'_> {
    let nest = nest(subject);
    let (key, written) = (key(nest), |entries: &BTreeSet<Entry>| entries.iter().map(Entry::spelt).collect_vec());
    let mistakes = MISTAKES.into_iter().map(|mistake| (mistake, mistaken(nest, mistake)));
    Puzzle {
        id: "",
        is_worth_asking: !key.is_empty(),
        detail: format!("A vector's entries are for `{}`, in that order.", nest.indices().join("`, `")),
        format: FORMAT,
        blank: vec![String::new()],
        key: written(&key),
        mistakes: mistakes.filter(|(_, list)| *list != key).map(|(mistake, list)| (mistake, written(&list))).collect(),
        working: nest.dependences.iter().map(|it| format!("`{}`: {}.", nest.spelt(it), nest.evidence(it))).collect(),
        marking: format!(
            "Take off 1/{} of the points for each that is missing, or for each that is extra, whichever there are more \
             of. A distance may stand for its directions, and a `*` for each direction that could be there.",
            key.len()
        ),
        judge: Box::new(move |lines| judge(nest, lines)),
    }
}

pub(crate) fn key(nest: &Nest) -> BTreeSet<Entry> {
    nest.dependences.iter().map(|it| Entry::of(nest, it)).collect()
}

fn mistaken(nest: &Nest, mistake: Misconception) -> BTreeSet<Entry> {
    let entry = |dependence: &Dependence| {
        let Entry { ends: [from, to], kind, directions } = Entry::of(nest, dependence);
        match (mistake, kind) {
            (Misconception::WriteFirst, Kind::Anti) => Entry {
                ends: [to, from],
                kind: Kind::Flow,
                directions: directions.iter().map(|it| it.reversed()).collect(),
            },
            (Misconception::WriteFirst, _) => Entry { ends: [from, to], kind, directions },
            _ => Entry { ends: [from, to], kind, directions: nest.in_subscript_order(dependence, &directions) },
        }
    };
    nest.dependences.iter().map(entry).collect()
}

/// Each entry with the line that first has it, and notes on what was passed over.
fn read(nest: &Nest, lines: &[Line]) -> (BTreeMap<Entry, usize>, Vec<Feedback>) {
    let (mut entries, mut notes, mut heading) = (BTreeMap::new(), Vec::new(), None);
    for line in lines {
        let claims = claims(&line.text, nest);
        // A kind alone heads the lines below it.
        if let [Claim { ends, kind, vectors, .. }] = &claims[..]
            && ends.is_empty()
            && vectors.is_empty()
        {
            heading = *kind;
            continue;
        }
        let mut note =
            |why: String| notes.push(Feedback::new(Some(line.number), format!("{} {why}", quoted(&line.text))));
        for claim in claims {
            match (lack(nest, &claim), claim.kind.or(heading)) {
                _ if claim.is_input => note("is passed over, since two reads need no order.".into()),
                (Some(lack), _) => note(format!("is not counted, since it {lack}. {FORMAT}")),
                (None, None) => note("is not counted, since it does not say `flow`, `anti` or `output`.".into()),
                (None, Some(kind)) => {
                    for directions in claim.directions() {
                        entries
                            .entry(Entry { ends: [claim.ends[0], claim.ends[1]], kind, directions })
                            .or_insert(line.number);
                    }
                }
            }
        }
    }
    (entries, notes)
}

/// A clause on what keeps a claim from naming a dependence.
pub(crate) fn lack(nest: &Nest, claim: &Claim) -> Option<String> {
    if claim.ends.len() < 2 {
        Some("does not name both a source and a sink".into())
    } else if claim.ends.iter().any(|&end| end >= nest.lines.len()) {
        Some(format!("names a statement that is not there: the last is S{}", nest.lines.len()))
    } else if claim.vectors.is_empty() {
        Some(format!("has no vector with an entry for each of the {}", counted(nest.depth(), "loop")))
    } else {
        None
    }
}

fn judge(nest: &Nest, lines: &[Line]) -> Verdict {
    let (key, (mut given, notes)) = (key(nest), read(nest, lines));
    given.retain(|entry, _| !entry.is_disputed(nest));
    let extra = given.iter().filter(|(entry, _)| !key.contains(entry)).collect_vec();
    let missing = key.iter().filter(|entry| !given.contains_key(entry)).collect_vec();

    let mut faults = Vec::new();
    for mistake in MISTAKES {
        let own = &mistaken(nest, mistake) - &key;
        let explains_most = 3 * own.len() >= 2 * extra.len();
        if let Some(line) = own.first().and_then(|first| given.get(first))
            && own.iter().all(|entry| given.contains_key(entry))
            && explains_most
        {
            faults.push(Feedback::naming(Some(*line), mistake));
        }
    }
    for &(entry, &line) in &extra {
        faults.push(Feedback::new(
            Some(line),
            format!("`{}` is not a dependence: {}.", entry.spelt(), why_not(nest, entry)),
        ));
    }
    for dependence in nest.dependences.iter().filter(|it| missing.contains(&&Entry::of(nest, it))) {
        faults.push(Feedback::new(
            None,
            format!("One on `{}` is missing: {}.", nest.array_of(dependence), nest.evidence(dependence)),
        ));
    }
    let share = 1.0 - missing.len().max(extra.len()) as f64 / key.len().max(1) as f64;
    Verdict { share: share.max(0.0), faults, notes }
}

/// A clause on an entry that is not in the key.
fn why_not(nest: &Nest, entry: &Entry) -> String {
    let [from, to] = entry.ends.map(|end| end + 1);
    let (source_writes, sink_writes) = (entry.kind != Kind::Anti, entry.kind != Kind::Flow);
    let of = |end: usize, writes| nest.accesses.iter().filter(move |it| it.statement == end && it.writes == writes);
    let mut pairs = of(entry.ends[0], source_writes).cartesian_product(of(entry.ends[1], sink_writes).collect_vec());
    let verb = |writes| if writes { "assigns" } else { "reads" };
    match (
        entry.directions.iter().find(|&&it| it != Direction::Same),
        pairs.find(|(one, other)| one.array == other.array),
    ) {
        (Some(Direction::Earlier), _) => {
            "the source is whichever access comes first, so no vector has `>` before any `<`".into()
        }
        (None, _) if from >= to => format!("within one trip, S{from} does not come before S{to}"),
        (_, None) => format!("S{from} {} no array that S{to} {}", verb(source_writes), verb(sink_writes)),
        (_, Some((source, sink))) => {
            format!(
                "no two trips with those directions make `{}` and then `{}` the same element",
                source.text, sink.text
            )
        }
    }
}
