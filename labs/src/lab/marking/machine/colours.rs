//! Colouring an interference graph. Any colouring is right that is valid, and meets the question's target.

use do10_ir::trace::Trace;
use do10_passes::analysis::machine::{Move, NodeIndex};
use do10_render::counted;
use itertools::Itertools;

use super::Conflicts;
use crate::lab::marking::grid::spelling::without_bullet;
use crate::lab::marking::puzzle::pairs::{Lexicon, Pairs, tokens};
use crate::lab::marking::puzzle::{Puzzle, Verdict};
use crate::lab::marking::sheet::Line;
use crate::lab::marking::{Feedback, Subject};

const FORMAT: &str = "Give each variable a register, as `x = r2`.";
const FORMAT_WITH_SPILLS: &str = "Give each variable a register, as `x = r2`, or write `x = spill`.";
const SPILL: &str = "spill";
const COLOURS: &str = "red green blue yellow orange purple black white pink brown grey gray cyan magenta violet indigo \
                       teal gold silver";

/// What is wanted of a colouring, besides being one.
#[derive(Clone, Copy)]
enum Aim {
    Any,
    /// So many copies have the same register on both sides.
    Copies(usize),
    /// What is spilled costs no more than this.
    Spills(u64),
}

struct Task<'a> {
    subject: &'a Subject,
    conflicts: Conflicts<'a>,
    registers: usize,
    aim: Aim,
}

/// One way to read an answer.
struct Words<'a> {
    conflicts: &'a Conflicts<'a>,
    /// Whether `A` is a register, and not a way to write the variable `a`.
    has_letters: bool,
}

/// With as many registers as simplifying needs.
pub(crate) fn plain(subject: &Subject) -> Puzzle<'_> {
    let conflicts = Conflicts::of(subject);
    let registers = conflicts.registers();
    let key = conflicts.simplified(registers, &Trace::off());
    Task { subject, conflicts, registers, aim: Aim::Any }.puzzle(&key)
}

/// With the same registers, and as few copies left as coalescing leaves.
pub(crate) fn coalescing(subject: &Subject) -> Puzzle<'_> {
    let conflicts = Conflicts::of(subject);
    let registers = conflicts.registers();
    let key = conflicts.coalesced(registers, &Trace::off());
    let aim = Aim::Copies(needless_copies(&conflicts, &key).len());
    Task { subject, conflicts, registers, aim }.puzzle(&key)
}

/// With one register fewer, and spills as cheap as Chaitin's rule makes them.
pub(crate) fn spilling(subject: &Subject) -> Puzzle<'_> {
    let conflicts = Conflicts::of(subject);
    let registers = conflicts.registers().saturating_sub(1);
    let key = conflicts.simplified(registers, &Trace::off());
    let aim = Aim::Spills(key.iter().positions(Option::is_none).map(|node| conflicts.cost(node)).sum());
    Task { subject, conflicts, registers, aim }.puzzle(&key)
}

/// The copies whose two sides have the same register.
pub(crate) fn needless_copies<T: PartialEq>(conflicts: &Conflicts, colours: &[Option<T>]) -> Vec<Move> {
    let is_needless = |&Move { ends: [a, b], .. }: &Move| colours[a].is_some() && colours[a] == colours[b];
    conflicts.graph.moves.iter().copied().filter(is_needless).collect()
}

/// The pairs that interfere and have the same register.
pub(crate) fn clashes<T: PartialEq>(conflicts: &Conflicts, colours: &[Option<T>]) -> Vec<(NodeIndex, NodeIndex)> {
    let clash =
        |&(a, b): &(usize, usize)| colours[a].is_some() && colours[a] == colours[b] && conflicts.graph.interferes(a, b);
    conflicts.nodes().into_iter().tuple_combinations().filter(clash).collect()
}

impl<'a> Task<'a> {
    fn puzzle(self, key: &[Option<usize>]) -> Puzzle<'a> {
        let (nodes, registers) = (self.conflicts.nodes(), counted(self.registers, "register"));
        let home = |node: NodeIndex| key[node].map_or(SPILL.into(), |colour| format!("r{colour}"));
        let (has_aim, target) = match self.aim {
            Aim::Any => (self.registers < nodes.len(), String::new()),
            Aim::Copies(1) => (true, " At least 1 copy must have the same register on both sides.".into()),
            Aim::Copies(count) => {
                (count > 0, format!(" At least {count} copies must have the same register on both sides."))
            }
            Aim::Spills(cost) => (cost > 0, format!(" What you spill must cost at most {cost} in all.")),
        };
        let dodge = match self.aim {
            Aim::Any => "A register for each variable",
            Aim::Copies(_) => "A colouring with too few such copies",
            Aim::Spills(_) => "A register too many, over twice that cost, or a slip with nothing spilled",
        };
        let is_solved = matches!(self.aim, Aim::Spills(_)) || key.iter().all(Option::is_some);
        Puzzle {
            id: "",
            is_worth_asking: has_aim && is_solved && self.registers > 1,
            detail: format!("Use at most {registers}.{target}"),
            format: self.format(),
            blank: nodes.iter().map(|&node| format!("{} = ", self.conflicts.name(node))).collect(),
            key: nodes.iter().map(|&node| format!("{} = {}", self.conflicts.name(node), home(node))).collect(),
            mistakes: Vec::new(),
            working: self.working(key),
            marking: format!(
                "Any colouring with at most {registers} is right, if no two neighbours share one.{target} One slip, such \
                 as one pair of neighbours alike, costs half of the marks, and two cost all. {dodge} earns nothing."
            ),
            judge: Box::new(move |lines| self.judge(lines)),
        }
    }

    fn format(&self) -> &'static str {
        if matches!(self.aim, Aim::Spills(_)) { FORMAT_WITH_SPILLS } else { FORMAT }
    }

    fn listed(&self, nodes: impl IntoIterator<Item = NodeIndex>) -> String {
        nodes.into_iter().map(|node| format!("`{}`", self.conflicts.name(node))).join(", ")
    }

    fn working(&self, key: &[Option<usize>]) -> Vec<String> {
        let with = |colour| self.conflicts.nodes().into_iter().filter(|&node| key[node] == colour).collect_vec();
        match self.aim {
            Aim::Any => {
                let shared = (1..=self.registers).map(|colour| with(Some(colour))).filter(|nodes| nodes.len() > 1);
                shared
                    .map(|nodes| format!("No two of {} interfere, so they can share a register.", self.listed(nodes)))
                    .collect()
            }
            Aim::Copies(_) => {
                let sentence =
                    |it: &Move| format!("The two sides of {} can share a register.", self.subject.cite(it.stmt));
                needless_copies(&self.conflicts, key).iter().map(sentence).collect()
            }
            Aim::Spills(cost) => {
                vec![format!("Spilling {} costs {cost}, and the rest can then be coloured.", self.listed(with(None)))]
            }
        }
    }

    /// Of the two ways to read an answer, the better counts.
    fn judge(&self, lines: &[Line]) -> Verdict {
        let [(plain, named), (lettered, named_by_letter)] = [false, true].map(|has_letters| {
            let pairs = Words { conflicts: &self.conflicts, has_letters }.read(lines, self.format());
            (self.judge_pairs(&pairs), pairs.names().count())
        });
        if (lettered.share, named_by_letter) > (plain.share, named) { lettered } else { plain }
    }

    fn judge_pairs(&self, pairs: &Pairs) -> Verdict {
        let conflicts = &self.conflicts;
        let homes = (0..conflicts.graph.nodes.len()).map(|node| pairs.value(conflicts.name(node))).collect_vec();
        let colours = homes.iter().map(|home| home.filter(|&home| home != SPILL)).collect_vec();
        let mut slips = conflicts.nodes().into_iter().filter_map(|node| self.homeless(node, pairs)).collect_vec();
        for (a, b) in clashes(conflicts, &colours) {
            let ([first, second], why) =
                ([a, b].map(|node| conflicts.name(node)), conflicts.why(a, b, &|id| self.subject.cite(id)));
            let message = format!("`{first}` and `{second}` cannot share a register: {why}.");
            slips.push(Feedback::new(pairs.line(first).max(pairs.line(second)), message));
        }
        let used = colours.iter().flatten().unique().count();
        // To dodge what the question is about is more than a slip.
        let mut is_far = match self.aim {
            Aim::Spills(_) => used > self.registers || !slips.is_empty() && colours.iter().all(Option::is_some),
            _ => used > self.registers + 1 || used > self.registers && used == colours.len(),
        };
        if used > self.registers {
            slips.push(Feedback::new(
                None,
                format!("This uses {used} registers, and there are only {}.", self.registers),
            ));
        }
        if let Some((words, is_near)) = self.shortfall(&homes, &colours) {
            slips.push(Feedback::new(None, words));
            is_far |= !is_near;
        }
        let verdict = Verdict::of_slips(slips, Vec::new(), pairs.notes.clone());
        if is_far { Verdict { share: 0.0, ..verdict } } else { verdict }
    }

    fn homeless(&self, node: NodeIndex, pairs: &Pairs) -> Option<Feedback> {
        let (name, may_spill) = (self.conflicts.name(node), matches!(self.aim, Aim::Spills(_)));
        let message = match pairs.value(name) {
            Some(SPILL) if !may_spill => format!("`{name}` is spilled, but here every variable must have a register."),
            Some(_) => return None,
            None if may_spill => format!("`{name}` has no register. If it is spilled, write `{name} = spill`."),
            None => format!("`{name}` has no register."),
        };
        Some(pairs.hedge(name).unwrap_or(Feedback::new(pairs.line(name), message)))
    }

    /// How the aim is missed, and whether so narrowly that it counts as one slip.
    fn shortfall(&self, homes: &[Option<&str>], colours: &[Option<&str>]) -> Option<(String, bool)> {
        match self.aim {
            Aim::Any => None,
            Aim::Copies(target) => {
                let gone = needless_copies(&self.conflicts, colours).iter().map(|it| it.stmt).collect_vec();
                let kept = self.conflicts.graph.moves.iter().map(|it| it.stmt).filter(|stmt| !gone.contains(stmt));
                let kept = kept.sorted().map(|stmt| self.subject.cite(stmt)).join(", ");
                let words =
                    format!("Of the copies, this makes {} needless and not {target}. It keeps {kept}.", gone.len());
                // A colouring that takes no notice of copies often comes within one of the target.
                (gone.len() < target).then_some((words, false))
            }
            Aim::Spills(target) => {
                let spilled =
                    self.conflicts.nodes().into_iter().filter(|&node| homes[node] == Some(SPILL)).collect_vec();
                let cost: u64 = spilled.iter().map(|&node| self.conflicts.cost(node)).sum();
                let words = format!("Spilling {} costs {cost}, and {target} is enough.", self.listed(spilled));
                (cost > target).then_some((words, cost <= 2 * target))
            }
        }
    }
}

impl Words<'_> {
    /// Sets that are given no register, as in `{a, b} {c}`, have one each.
    fn read(&self, lines: &[Line], format: &str) -> Pairs {
        let mut pairs = Pairs::read(lines, self, format);
        if pairs.names().next().is_none() {
            for line in lines.iter().filter(|line| line.text.starts_with('{')) {
                for group in line.text.split_inclusive('}') {
                    let register = format!("r{}", pairs.names().count() + 1);
                    for name in tokens(group).filter_map(|word| self.name(word)) {
                        pairs.add(&name, &register, line.number);
                    }
                }
            }
        }
        pairs
    }
}

impl Lexicon for Words<'_> {
    fn name(&self, word: &str) -> Option<String> {
        let names = (0..self.conflicts.graph.nodes.len()).map(|node| self.conflicts.name(node));
        let alike = names.clone().filter(|name| name.eq_ignore_ascii_case(word)).exactly_one().ok();
        let alike = alike.filter(|_| !self.has_letters || word.len() > 1);
        names.clone().find(|&name| name == word).or(alike).map(String::from)
    }

    /// `r2`, `R2`, `2` and `reg2` are one register. Any other word that ends in a number is a register too, as is a colour.
    fn value(&self, word: &str) -> Option<String> {
        let word = word.trim_start_matches(['$', '%']).to_lowercase();
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        match (stem.trim_end_matches('_'), word[stem.len()..].parse::<u32>()) {
            ("spill" | "spilled" | "spilt" | "memory" | "mem" | "stack", _) => Some(SPILL.into()),
            ("" | "r" | "reg" | "register" | "colour" | "color", Ok(number)) => Some(format!("r{number}")),
            (stem, Ok(_)) if stem.chars().all(char::is_alphabetic) => Some(word),
            _ if self.has_letters && word.chars().exactly_one().is_ok_and(char::is_alphabetic) => Some(word),
            _ => COLOURS.split(' ').any(|colour| colour == stem).then_some(word),
        }
    }

    fn is_filler(&self, word: &str) -> bool {
        ["in", "r", "reg", "register", "colour", "color", "colouring", "coloring", "home", "variable"].contains(&word)
    }

    fn reword(&self, text: &str) -> String {
        let words = tokens(text).collect_vec();
        match words[..] {
            // The allocator's stack is working, and says nothing of where variables end up.
            [first, ..] if first.eq_ignore_ascii_case("stack") && self.name(first).is_none() => String::new(),
            // A register may be called what a variable is.
            [name, register]
                if self.name(name).is_some() && self.name(register).is_some() && text.contains(['=', ':']) =>
            {
                format!("{name} = ${register}")
            }
            _ => {
                let rest = without_bullet(text, true);
                let has_register = tokens(rest).any(|word| self.name(word).is_none() && self.value(word).is_some());
                if has_register { rest } else { text }.into()
            }
        }
    }
}
