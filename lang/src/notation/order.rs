//! The lattice that `order` lines declare, and the names of its values.

use do10_ir::Span;
use do10_ir::dataflow::spec::{Element, FiniteLattice, NoLattice};
use itertools::Itertools;

use super::Read;
use super::entries::{Entries, Keyword};
use super::parse::{Node, Rule, parse};
use crate::{Diagnostic, limits};

const EXAMPLE: &str = "⊥ < even, odd < ⊤";
/// These mean something else in a rule.
const RESERVED: &str = "x y z a i p c e n op relop mod if then else and or not in is meet join input call _ ∅";

/// The values as they are declared, each with its first mention.
#[derive(Default)]
struct Declared {
    values: Vec<(String, Span)>,
    below: Vec<[Element; 2]>,
}

pub(super) fn read(entries: &Entries) -> Read<FiniteLattice> {
    entries.required(Keyword::Order, EXAMPLE)?;
    let advice = format!("an order is written `{EXAMPLE}`, and a value's name is a word, such as `neg` or `r0`");
    let mut declared = Declared::default();
    for line in entries.headings(Keyword::Order) {
        for ladder in parse(Rule::order, line, &advice)?.parts() {
            declared.add_ladder(&ladder)?;
        }
    }
    let names = declared.values.iter().map(|(name, _)| name.clone()).collect();
    let lattice = FiniteLattice::new(names, &declared.below).map_err(|fault| declared.explain(fault))?;
    declared.check_ends(&lattice)?;
    Ok(lattice)
}

/// The value that a word names. `⊤` and `⊥` are the two ends, whatever else those are called.
pub(crate) fn value_named(lattice: &FiniteLattice, word: &str) -> Option<Element> {
    match spelt(word) {
        "⊤" => Some(lattice.top()),
        "⊥" => Some(lattice.bottom()),
        _ => lattice.elements().find(|&value| is_same(lattice.name(value), word)),
    }
}

pub(crate) fn no_such_value(lattice: &FiniteLattice, word: &str, span: Span) -> Diagnostic {
    let names = lattice.elements().map(|value| lattice.name(value)).collect_vec();
    Diagnostic::error(span, crate::no_such("value", word, &names))
}

fn spelt(word: &str) -> &str {
    match word.to_lowercase().as_str() {
        "top" | "t" => "⊤",
        "bottom" | "bot" | "_|_" | "⟂" => "⊥",
        _ => word,
    }
}

fn is_same(name: &str, other: &str) -> bool {
    name.to_lowercase() == other.to_lowercase()
}

impl Declared {
    /// Every value on one rung is below every value on the next.
    fn add_ladder(&mut self, ladder: &Node) -> Read<()> {
        let (mut last, mut rises) = (Vec::new(), true);
        for part in ladder.parts() {
            if part.rule() != Rule::rung {
                rises = part.rule() == Rule::under;
                continue;
            }
            let rung: Vec<Element> = part.parts().iter().map(|name| self.value(name)).try_collect()?;
            let rung = rung.into_iter().unique().collect_vec();
            for (&before, &after) in last.iter().cartesian_product(&rung) {
                self.below.push(if rises { [before, after] } else { [after, before] });
            }
            last = rung;
        }
        Ok(())
    }

    fn value(&mut self, node: &Node) -> Read<Element> {
        let name = spelt(node.text());
        if let Some(known) = self.values.iter().position(|(known, _)| is_same(known, name)) {
            return Ok(Element(known));
        }
        if RESERVED.split(' ').any(|reserved| is_same(reserved, name)) {
            let message = format!("`{name}` means something else in a rule, so it cannot name a value");
            return Err(node.error(message).help("use a longer word, such as `even`, `pos` or `zero`"));
        }
        if name.chars().count() > limits::VALUE_LETTERS {
            return Err(node.error(format!("this name is too long: the limit is {} letters", limits::VALUE_LETTERS)));
        }
        if self.values.len() == limits::LATTICE_VALUES {
            return Err(node.error(format!("there are too many values: the limit is {}", limits::LATTICE_VALUES)));
        }
        self.values.push((name.into(), node.span()));
        Ok(Element(self.values.len() - 1))
    }

    fn explain(&self, fault: NoLattice) -> Diagnostic {
        let name = |value: &Element| format!("`{}`", self.values[value.0].0);
        let ([first, second], why, advice) = match &fault {
            NoLattice::Cycle([a, b]) if a == b => {
                return Diagnostic::error(self.values[a.0].1, format!("{} cannot be below itself", name(a)));
            }
            NoLattice::Cycle(pair) => {
                (pair, "are each below the other".into(), "take out one of the steps between them")
            }
            NoLattice::NoMeet(pair, bounds) => match &bounds[..] {
                [a, b, ..] => (
                    pair,
                    format!("have no meet: {} and {} are below both, and neither is the greater", name(a), name(b)),
                    "put a new value between the two pairs",
                ),
                _ => {
                    (pair, "have no meet: nothing is below both".into(), "put `⊥` under them, for \"may be anything\"")
                }
            },
            NoLattice::NoJoin(pair, bounds) => match &bounds[..] {
                [a, b, ..] => (
                    pair,
                    format!("have no join: {} and {} are above both, and neither is the lesser", name(a), name(b)),
                    "put a new value between the two pairs",
                ),
                _ => (pair, "have no join: nothing is above both".into(), "put `⊤` over them, for \"no value yet\""),
            },
        };
        let message = format!("this order is not a lattice, since {} and {} {why}", name(first), name(second));
        Diagnostic::error(self.values[first.0].1, message)
            .label("this")
            .also(self.values[second.0].1, "and this")
            .help(advice)
    }

    /// A value that is called top or bottom must be so.
    fn check_ends(&self, lattice: &FiniteLattice) -> Read<()> {
        for (nth, (name, span)) in self.values.iter().enumerate() {
            if let Some(end) = value_named(lattice, name).filter(|&end| end != Element(nth)) {
                let side = if name == "⊤" { "above" } else { "below" };
                let message =
                    format!("`{name}` must be {side} every other value, but `{}` is {side} it", lattice.name(end));
                return Err(Diagnostic::error(*span, message));
            }
        }
        Ok(())
    }
}
