//! The groups of programs that a task is tried on: one for each case that its algorithm must get right.
//!
//! Random programs meet a rare case only by luck, and may not show that it went wrong. So each case has templates,
//! tiny programs that show it whatever the seed. Random programs are for the mistakes that nobody foresaw.

use itertools::Itertools;

use super::case::Case;
use super::programs::{Programs, VARIABLES, in_any_order, shuffled};
use super::task::Task;
use crate::generate::dice::Dice;

/// The most that code can earn if it is wrong in any group, however rare the case.
pub const MOST_IF_WRONG: f64 = 0.8;

/// What a template calls its constants. They are different, and none is 0 or 1, which hide mistakes.
const CONSTANTS: [&str; 3] = ["K", "L", "M"];
const VALUES: [&str; 8] = ["2", "3", "4", "5", "6", "7", "8", "9"];
/// The sizes of random programs, in statements.
const SMALLEST: usize = 8;
const LARGEST: usize = 26;
/// Every template and generator yields a fit program far sooner.
const MOST_TRIES: usize = 100_000;

pub struct Group {
    /// The case, as the handout and the feedback name it.
    pub name: &'static str,
    /// What to think about if it goes wrong.
    pub hint: &'static str,
    source: Source,
}

enum Source {
    /// Statements with `;` between them. The names in [`VARIABLES`] are dealt afresh, and so are [`CONSTANTS`].
    /// A template with `` `one|other` `` gives a program for each choice, which is made alike in all its backticks.
    /// Braces are kept for a lab's paper templates, in which each is one choice at random.
    Templates(&'static [&'static str]),
    Random {
        count: usize,
        write: fn(&Programs, usize, &mut Dice) -> String,
    },
}

impl Group {
    pub(crate) const MIXED: Group = Group::random(
        "random programs",
        "These mix all the cases. Work the small program that `do10 lab check` shows by hand, print the same steps from \
         your code, and find the first that differs.",
        24,
        |programs, size, dice| (programs.write)(size, dice),
    );

    pub(crate) const SHUFFLED: Group = Group::random(
        "blocks in any order",
        "A block may be listed before the ones that lead to it. Go by `preds` and `succs`, never by a block's place or \
         its number.",
        8,
        |programs, size, dice| shuffled(&(programs.write)(size * 2 / 3, dice), dice),
    );

    pub const fn new(name: &'static str, hint: &'static str, templates: &'static [&'static str]) -> Group {
        Group { name, hint, source: Source::Templates(templates) }
    }

    pub const fn random(
        name: &'static str,
        hint: &'static str,
        count: usize,
        write: fn(&Programs, usize, &mut Dice) -> String,
    ) -> Group {
        Group { name, hint, source: Source::Random { count, write } }
    }

    pub fn is_random(&self) -> bool {
        matches!(self.source, Source::Random { .. })
    }
}

impl Task {
    /// The programs of every group, as a course stores them. On each, every part of the task has something to do.
    pub fn programs(self, seed: u64) -> Vec<String> {
        let (mut dice, mut stored) = (Dice::new(seed), Vec::new());
        let programs = &self.brief.programs;
        for group in self.groups() {
            match group.source {
                Source::Templates(templates) => {
                    for template in templates {
                        for choice in 0..choices(template) {
                            stored.push(self.first_fit(group, &mut dice, |dice| self.filled(template, choice, dice)));
                        }
                    }
                }
                Source::Random { count, write } => {
                    for index in 0..count {
                        let size = SMALLEST + (LARGEST - SMALLEST) * index / (count - 1);
                        stored.push(self.first_fit(group, &mut dice, |dice| write(programs, size, dice)));
                    }
                }
            }
        }
        stored
    }

    /// A small program to begin with, which is that of the first template.
    pub fn sample(self) -> Case {
        let first = self.groups().iter().find_map(|group| match group.source {
            Source::Templates(templates) => templates.first(),
            Source::Random { .. } => None,
        });
        let text = self.filled(first.expect("every task has templates"), 0, &mut Dice::new(0));
        Case::new(self, &text).expect("a template gives a program of its task")
    }

    fn first_fit(self, group: &Group, dice: &mut Dice, write: impl Fn(&mut Dice) -> String) -> String {
        let found = (0..MOST_TRIES).find_map(|_| Case::new(self, &write(dice))?.stored_in(group, dice));
        found.unwrap_or_else(|| panic!("in lab {}, `{}` gives no fit program:\n{}", self.lab, group.name, write(dice)))
    }

    fn filled(self, template: &str, choice: usize, dice: &mut Dice) -> String {
        let mut dealt = VARIABLES.into_iter().zip(in_any_order(&VARIABLES, dice)).collect_vec();
        dealt.extend(CONSTANTS.into_iter().zip(in_any_order(&VALUES, dice)));

        let mut text = String::from(self.brief.programs.declarations);
        // A label has a line to itself, so that shrinking can take its statement and leave it.
        for line in chosen(template, choice).replace(':', ":;").split(';').filter(|line| !line.trim().is_empty()) {
            for (_, letters) in &line.trim().chars().chunk_by(char::is_ascii_alphabetic) {
                let word = String::from_iter(letters);
                text += dealt.iter().find(|(old, _)| *old == word).map_or(&word[..], |(_, new)| new);
            }
            text.push('\n');
        }
        text
    }
}

/// Every other piece of a template is what stood in backticks.
fn pieces(template: &str) -> impl Iterator<Item = Vec<&str>> {
    template.split('`').map(|piece| piece.split('|').collect())
}

fn choices(template: &str) -> usize {
    pieces(template).map(|options| options.len()).max().unwrap_or(1)
}

fn chosen(template: &str, choice: usize) -> String {
    pieces(template).map(|options| options[choice % options.len()]).collect()
}
