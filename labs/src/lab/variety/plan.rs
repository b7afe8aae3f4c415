//! What a lab says of the programs that are generated for it.
//!
//! All its text is in the notation of [`template`](super::template), with these additions:
//!
//! | Written | Stands for |
//! |---|---|
//! | `t1`, `L1` | A temporary or a label that belongs to this one filler or motif |
//! | `$i`, `$outer` | The counter of the innermost loop and of the outermost; outside any loop, an input |
//! | `$top`, `$done`, `$step` | The innermost loop's header, the label after it, and its counter's increment |
//! | `TEST` | One of the plan's tests |
//!
//! A motif is a few lines that make one point, such as a copy, a change to its source, and a use. Its lines stay in
//! order, and each opens with the sort of place that it needs, one of [`Place`](super::outline::Place).

use super::outline::Outline;
use super::{spelling, template};
use crate::generate::dice::Dice;
use crate::lab::marking::Subject;

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    /// The `let` lines, the results and the first statements.
    pub opening: &'static str,
    pub closing: &'static str,
    pub motifs: &'static [&'static str],
    /// More motifs, for what makes this plan harder than the one that it is based on.
    pub extras: &'static [&'static str],
    /// Ordinary work, for whatever the motifs leave empty.
    pub fillers: &'static [&'static str],
    pub tests: &'static [&'static str],
    pub loops: usize,
    pub loop_forms: &'static [LoopForm],
    /// Branches with two arms.
    pub forks: usize,
    /// Branches with one arm or two.
    pub branches: usize,
    /// Constructs that may be either a branch or a loop.
    pub others: usize,
    /// The passes that make it what the student sees.
    pub passes: &'static str,
    /// The highest number that its first line may have. Where answers are line numbers, an excerpt that may start
    /// anywhere keeps one variant's from fitting another's by chance.
    pub latest_line: usize,
    /// Likewise for its first block. If it is more than 1, the listing names its blocks.
    pub latest_block: usize,
    /// How many lines it has, more or less.
    pub lines: usize,
    /// How much its answers take to write, more or less.
    pub work: usize,
    /// How many of its assignments may be dead.
    pub most_dead: usize,
    /// Some of its code may never run.
    pub has_idle_code: bool,
    /// For a program that has no loops or branches to arrange: writes it whole, given how many lines are wanted.
    /// A writer of loop nests counts something else by them, such as dependences.
    pub writer: Option<fn(usize, &mut Dice) -> String>,
    /// Whatever else the lab needs of it.
    pub suits: fn(&Subject) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoopForm {
    TestFirst,
    TestLast,
    /// The test is at the bottom, and the loop is entered by a jump to it.
    JumpToTest,
}

/// A second way out of a loop.
pub(crate) const BREAK: &str = "loop: if TEST goto $done";
/// A second way out of a loop, or a second back edge, or neither.
pub(crate) const ANY_JUMP: &str = "{loop: if TEST goto $done|loop: if TEST goto L1; $step; goto $top; L1:|}";
/// A second way to Exit.
pub(crate) const RETURN: &str = "any: if TEST goto L1; print {$i|$a}; return; L1:";
/// A second way into a loop, which makes the graph irreducible.
pub(crate) const SIDE_ENTRY: &str = "door: if TEST goto L1
                              body: L1:";

/// More than the templates have, so that two variants seldom share any.
const NAMES: &str = "
let first second third = {i j k|j k m|k m i|m i j|i k m|j i k}
let n = {n|len|count|last|lim|num}
let sum = {sum|total|acc|score|tally|net}
let a b c d = {a b c d|e f g h|b c d e|d a b c|g h e f|h g f e|c e a g}
let x y z = {x y z|u v w|y z x|w u v|z x y|v w u}
";

impl LoopForm {
    pub(crate) const ALL: &[LoopForm] = &[LoopForm::TestFirst, LoopForm::TestLast, LoopForm::JumpToTest];
}

impl Plan {
    pub(crate) const BASE: Plan = Plan {
        opening: "results $sum; ~ $sum = {0|1}; ~ $x = {$a|$b|{1..9}}",
        closing: "print $x",
        motifs: &[],
        extras: &[],
        fillers: &[
            "$sum = $sum {+|-} {$x|$i|{1..9}}",
            "$x = $x {+|-} {$i|$b|{1..5}}",
            "t1 = $i * {$a|{2..9}}; $sum = $sum + t1",
            "$x = $x / {2..4}",
            "print {$x|$sum}",
        ],
        tests: &[
            "$x {<|>|>=} {$a|$i|{2..9}}",
            "$a {<|>} {$b|$i|{2..7}}",
            "$sum {<|>} {$b|{5..20}}",
            "$i {==|<|>} {2..4}",
        ],
        loops: 1,
        loop_forms: &[LoopForm::TestFirst, LoopForm::TestLast],
        forks: 0,
        branches: 1,
        others: 0,
        passes: "",
        latest_line: 1,
        latest_block: 1,
        lines: 0,
        work: 0,
        most_dead: 0,
        has_idle_code: false,
        writer: None,
        suits: |_| true,
    };

    /// A program's text, unless a motif found no place or the length is wrong.
    pub(crate) fn write(&self, is_fortran: bool, dice: &mut Dice) -> Option<String> {
        /// How many lines it may have more or fewer than it should.
        const LEEWAY: usize = 2;
        if let Some(write) = self.writer {
            return Some(write(self.lines, dice));
        }
        let outline = Outline::new(self, dice)?;
        let body = if is_fortran { spelling::fortran(&outline) } else { spelling::tac(&outline) };
        let whole = format!("{NAMES}let i = $d\nlet outer = $d\n{}\n--\n{body}\n{}", self.opening, self.closing);
        let text = spelling::with_labels_in_order(&template::expand(&whole, dice));
        let lines = text.lines().filter(|line| template::is_statement(line)).count();
        (lines.abs_diff(self.lines) <= LEEWAY).then_some(text)
    }
}
