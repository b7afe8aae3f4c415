//! Which transformations keep a nest's dependences, and the question that asks what forbids the others.

use std::collections::BTreeMap;

use do10_passes::analysis::nests::{Direction, spelt};
use itertools::Itertools;

use super::list::lack;
use super::notation::{Claim, claims, split_while};
use super::{Dependence, Nest, nest};
use crate::lab::marking::puzzle::{Puzzle, Verdict};
use crate::lab::marking::report::quoted;
use crate::lab::marking::sheet::Line;
use crate::lab::marking::{Feedback, Subject};

const FORMAT: &str =
    "Write one a line, with the dependence's source, sink and direction vector, as `T1: S1 -> S2 (<, >, =)`.";

/// Loops are given by their depths.
#[derive(Clone, Copy)]
pub(crate) enum Transformation {
    Interchange(usize, usize),
    Reverse(usize),
    /// Into a nest for the first statement, and then one for the rest.
    Distribute,
    Tile,
}

impl Transformation {
    /// Those that are asked about, each with its name. Stored answers use the names, so the order may not change.
    pub(crate) fn all(nest: &Nest) -> Vec<(String, Transformation)> {
        let pairs = (0..nest.depth()).tuple_combinations();
        let mut all = pairs.map(|(outer, inner)| Transformation::Interchange(outer, inner)).collect_vec();
        all.extend((0..nest.depth()).map(Transformation::Reverse));
        if nest.lines.len() > 1 {
            all.push(Transformation::Distribute);
        }
        if nest.depth() > 1 {
            all.push(Transformation::Tile);
        }
        all.into_iter().zip(1..).map(|(it, number)| (format!("T{number}"), it)).collect()
    }

    pub(crate) fn words(self, nest: &Nest) -> String {
        let index = |depth: usize| &nest.loops[depth].index;
        match self {
            Transformation::Interchange(outer, inner) => {
                format!("interchange `{}` and `{}`", index(outer), index(inner))
            }
            Transformation::Reverse(depth) => format!("reverse `{}`", index(depth)),
            Transformation::Distribute => "distribute into a whole nest for S1, followed by one for the rest".into(),
            Transformation::Tile => "tile all the loops".into(),
        }
    }

    /// What an interchange or a reversal makes of a vector.
    fn applied(self, directions: &[Direction]) -> Vec<Direction> {
        let mut changed = directions.to_vec();
        match self {
            Transformation::Interchange(outer, inner) => changed.swap(outer, inner),
            Transformation::Reverse(depth) => changed[depth] = changed[depth].reversed(),
            Transformation::Distribute | Transformation::Tile => {}
        }
        changed
    }

    pub(crate) fn breaks(self, nest: &Nest, dependence: &Dependence) -> bool {
        match self {
            Transformation::Distribute => matches!(nest.ends(dependence), [from, 0] if from > 0),
            Transformation::Tile => dependence.directions.contains(&Direction::Earlier),
            _ => runs_backwards(&self.applied(&dependence.directions)),
        }
    }

    fn obstacle(self, nest: &Nest) -> Option<&Dependence> {
        nest.dependences.iter().find(|dependence| self.breaks(nest, dependence))
    }

    /// A clause on why it is legal, or is not.
    pub(crate) fn why(self, nest: &Nest) -> String {
        match (self.obstacle(nest), self) {
            (Some(dependence), _) => self.effect(nest, dependence),
            (None, Transformation::Distribute) => "no dependence leads back to S1 from a later statement".into(),
            (None, Transformation::Tile) => "no vector has a `>`".into(),
            (None, _) => format!("if you {}, no vector has a `>` before its first `<`", self.words(nest)),
        }
    }

    /// A clause on what it does to one dependence.
    fn effect(self, nest: &Nest, dependence: &Dependence) -> String {
        let named = format!("`{}`, on `{}`,", nest.spelt(dependence), nest.array_of(dependence));
        match (self, self.breaks(nest, dependence)) {
            (Transformation::Distribute, true) => {
                format!("{named} leads back to S1, all of whose trips would come first")
            }
            (Transformation::Distribute, false) => format!("{named} does not lead back to S1 from a later statement"),
            (Transformation::Tile, true) => format!("{named} has a `>`, so its sink may lie in an earlier tile"),
            (Transformation::Tile, false) => format!("{named} has no `>`"),
            (_, is_broken) => {
                let after = spelt(&self.applied(&dependence.directions));
                let order = if is_broken { "the sink would come first" } else { "the source would still come first" };
                format!("if you {}, {named} has `{after}`, and {order}", self.words(nest))
            }
        }
    }
}

/// Whether the sink's trip would come before the source's.
pub(crate) fn runs_backwards(directions: &[Direction]) -> bool {
    directions.iter().find(|&&it| it != Direction::Same) == Some(&Direction::Earlier)
}

/// For each transformation that is not legal, any dependence that it breaks.
pub(crate) fn puzzle(subject: &Subject) -> Puzzle<'_> {
    let nest = nest(subject);
    let (mut key, mut working, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for (name, it) in Transformation::all(nest) {
        let broken = nest.dependences.iter().filter(|dependence| it.breaks(nest, dependence));
        if let Some((first, rest)) =
            broken.map(|dependence| nest.spelt(dependence)).unique().collect_vec().split_first()
        {
            key.push(format!("{name}: {first}"));
            working.push(format!("{name} is forbidden: {}.", it.why(nest)));
            others.extend(rest.iter().map(|other| format!(" For {name}, `{other}` is right too.")));
        }
    }
    Puzzle {
        id: "",
        is_worth_asking: !key.is_empty(),
        detail: String::new(),
        format: FORMAT,
        blank: vec![String::new()],
        marking: format!(
            "Take off 1/{} of the points for each that is missing, or for each that is wrong or extra, whichever there \
             are more of. Give nothing if every legal one is said to be forbidden. The kind may be left out.{}",
            key.len(),
            others.concat()
        ),
        key,
        mistakes: Vec::new(),
        working,
        judge: Box::new(move |lines| judge(nest, lines)),
    }
}

fn judge(nest: &Nest, lines: &[Line]) -> Verdict {
    let all = Transformation::all(nest);
    let (given, notes) = read(nest, lines);
    let mut faults = Vec::new();
    let (mut forbidden, mut missing, mut wrong, mut accused) = (0, 0, 0, 0);
    for (nth, (name, it)) in all.iter().enumerate() {
        let own = given.get(&(nth + 1)).map_or(&[][..], Vec::as_slice);
        let fault = own.iter().find_map(|(claim, line)| Some((fault(nest, *it, claim)?, *line)));
        let is_forbidden = it.obstacle(nest).is_some();
        if is_forbidden {
            forbidden += 1;
            if own.is_empty() || fault.is_some() {
                missing += 1;
            }
        } else if given.contains_key(&(nth + 1)) {
            accused += 1;
        }
        if fault.is_some() {
            wrong += 1;
        }
        match fault {
            Some((why, line)) => faults.push(Feedback::new(Some(line), format!("That does not forbid {name}: {why}."))),
            None if is_forbidden && own.is_empty() => {
                faults.push(Feedback::new(None, format!("{name} needs a dependence that forbids it.")));
            }
            None => {}
        }
    }
    // Calling everything illegal must not pay.
    let lost = if accused > 0 && accused + forbidden == all.len() { forbidden } else { missing.max(wrong) };
    Verdict { share: (1.0 - lost as f64 / forbidden.max(1) as f64).max(0.0), faults, notes }
}

/// A clause, unless each vector of the claim is that of a dependence which the transformation breaks.
fn fault(nest: &Nest, transformation: Transformation, claim: &Claim) -> Option<String> {
    for vector in &claim.vectors {
        let directions = Claim { vectors: vec![vector.clone()], ..claim.clone() }.directions();
        let mut meant = Vec::new();
        for directions in directions {
            let fits = |it: &&Dependence| {
                nest.ends(it) == claim.ends[..]
                    && it.directions == directions
                    && claim.kind.is_none_or(|kind| kind == it.kind)
            };
            let Some(dependence) = nest.dependences.iter().find(fits) else {
                let kind = claim.kind.map_or(String::new(), |kind| format!("{} ", kind.name()));
                let [from, to] = [0, 1].map(|end| claim.ends[end] + 1);
                return Some(format!(
                    "there is no {kind}dependence from S{from} to S{to} with `{}`",
                    spelt(&directions)
                ));
            };
            meant.push(dependence);
        }
        if !meant.iter().any(|dependence| transformation.breaks(nest, dependence)) {
            return Some(transformation.effect(nest, meant.first()?));
        }
    }
    None
}

/// By a transformation's number, what is said to forbid it and on which line.
type Given = BTreeMap<usize, Vec<(Claim, usize)>>;

fn read(nest: &Nest, lines: &[Line]) -> (Given, Vec<Feedback>) {
    let (mut given, mut notes, mut numbers) = (Given::new(), Vec::new(), Vec::new());
    for line in lines {
        for piece in line.text.split(';') {
            // A line that names none goes on from the line above.
            numbers = Some(numbers_in(piece)).filter(|own| !own.is_empty()).unwrap_or(numbers);
            for claim in claims(without_outcome(piece), nest) {
                match lack(nest, &claim).or_else(|| numbers.is_empty().then(|| "names no transformation".into())) {
                    Some(lack) => {
                        let message = format!("{} is not counted, since it {lack}. {FORMAT}", quoted(piece));
                        notes.push(Feedback::new(Some(line.number), message));
                    }
                    None => {
                        numbers.iter().for_each(|&it| given.entry(it).or_default().push((claim.clone(), line.number)))
                    }
                }
            }
        }
    }
    (given, notes)
}

/// The numbers of `T1, T3`, or that of a line that opens with `1:`.
fn numbers_in(text: &str) -> Vec<usize> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let named =
        words.filter_map(|word| word.strip_prefix(['T', 't'])?.trim_start_matches('_').parse().ok()).collect_vec();
    let (digits, rest) = split_while(text.trim_start(), |c| c.is_ascii_digit());
    if named.is_empty() && rest.starts_with([':', '.', ')']) { digits.parse().into_iter().collect() } else { named }
}

/// `(<, >)` of `(<, >) -> (>, <)`, whose second vector is what the first would become.
fn without_outcome(text: &str) -> &str {
    let is_outcome = |&(at, _): &(usize, &str)| {
        let after = text[at + 1..].trim_start();
        let arrowless = ["->", "=>", "→", "⇒", "to"].iter().find_map(|arrow| after.strip_prefix(arrow));
        arrowless.is_some_and(|rest| rest.trim_start().starts_with(['(', '[']))
    };
    text.match_indices([')', ']']).find(is_outcome).map_or(text, |(at, _)| &text[..=at])
}
