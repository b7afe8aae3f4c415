//! An outline as a template.

use itertools::Itertools;

use super::outline::{Construct, Item, Kind, Outline, is_numbered};
use super::plan::LoopForm;
use super::template::{renamed, words};

/// The counters of loops, by depth.
const COUNTERS: [&str; 3] = ["$first", "$second", "$third"];

pub(crate) fn tac(outline: &Outline) -> String {
    spelt(outline, |item, counter| match *item {
        Item::Start(Construct { kind: Kind::Loop { counts_up: true, .. }, .. }) => format!("{counter} = {{0|1}}"),
        Item::Start(_) => format!("{counter} = $n"),
        Item::Open(construct, ref test) => {
            let [top, body, _, _] = labels(construct);
            match construct.kind {
                Kind::Loop { form: LoopForm::TestFirst, counts_up } => {
                    format!("$top:; if $i {} goto $done", if counts_up { "{>|>=} $n" } else { "{<= 0|< 1|< 0}" })
                }
                Kind::Loop { form: LoopForm::TestLast, .. } => "$top:".into(),
                Kind::Loop { form: LoopForm::JumpToTest, .. } => format!("goto {top}; {body}:"),
                Kind::If => format!("if {test} goto {}", labels(construct)[3]),
                Kind::Then | Kind::Else => format!("if {test} goto {}", labels(construct)[2]),
            }
        }
        Item::Else(construct) => {
            let [_, _, other, end] = labels(construct);
            format!("goto {end}; {other}:")
        }
        Item::Close(construct) => {
            let [top, body, _, end] = labels(construct);
            let Kind::Loop { form, counts_up } = construct.kind else { return format!("{end}:") };
            let goes_on = if counts_up { "$i {<|<=} $n" } else { "$i > {0|1}" };
            match form {
                LoopForm::TestFirst => format!("$step; goto {top}; {end}:"),
                LoopForm::TestLast => format!("$step; if {goes_on} goto {top}; {end}:"),
                LoopForm::JumpToTest => format!("$step; {top}:; if {goes_on} goto {body}; {end}:"),
            }
        }
        Item::Code(ref code) => code.clone(),
    })
}

/// Its counters stay within 2 to `$n`, so an array of that size has an element at `$i - 1` too.
pub(crate) fn fortran(outline: &Outline) -> String {
    spelt(outline, |item, _| match item {
        Item::Start(_) => String::new(),
        Item::Open(Construct { kind: Kind::Loop { counts_up: true, .. }, .. }, _) => "do $i = 2, $n{||, 2}".into(),
        Item::Open(Construct { kind: Kind::Loop { .. }, .. }, _) => "do $i = $n, 2, -1".into(),
        Item::Open(_, test) => format!("if ({test}) then"),
        Item::Else(_) => "else".into(),
        Item::Close(construct) => if construct.kind.is_loop() { "end do" } else { "end if" }.into(),
        Item::Code(code) => code.clone(),
    })
}

/// `spell` is given each item, and the counter that a loop which starts there would have. Between items, the names that
/// stand for parts of the innermost loop are bound afresh.
fn spelt(outline: &Outline, spell: impl Fn(&Item, &str) -> String) -> String {
    let mut lines = Vec::new();
    // What is bound in each loop that is open, and outside them all.
    let mut bindings = vec!["let i = $d; let outer = $d".to_owned()];
    for item in &outline.items {
        let counter = COUNTERS[(bindings.len() - 1) % COUNTERS.len()];
        if let Item::Open(construct @ Construct { kind: Kind::Loop { counts_up, .. }, number }, _) = *item {
            let [top, _, _, done] = labels(construct);
            let step = format!("{counter} = {counter} {} {}", if counts_up { '+' } else { '-' }, 1 + number % 3 / 2);
            let outer = COUNTERS[0];
            bindings.push(format!(
                "let i = {counter}; let outer = {outer}; let top = {top}; let done = {done}; let step = {step}"
            ));
            lines.extend(bindings.last().cloned());
        }
        lines.push(spell(item, counter));
        if matches!(item, Item::Close(construct) if construct.kind.is_loop()) {
            bindings.pop();
            lines.extend(bindings.last().cloned());
        }
    }
    lines.join("\n")
}

/// Those of a loop's header and its body, of a fork's second arm, and of what follows.
fn labels(construct: Construct) -> [String; 4] {
    [1, 2, 3, 4].map(|nth| format!("L{nth}00{}", construct.number))
}

/// One label at most to a line, called `L1`, `L2`, … down the page. One that stands alone is dropped unless it is used.
pub(crate) fn with_labels_in_order(text: &str) -> String {
    let is_label = |word: &str| word.starts_with('L') && is_numbered(word);
    let mentions = words(text).into_iter().filter(|word| is_label(word)).counts();
    let mut names = Vec::new();
    let (mut lines, mut count, mut is_waiting) = (Vec::new(), 0, false);
    for line in text.lines() {
        let (label, statement) = line.split_once(':').filter(|(label, _)| is_label(label)).unwrap_or(("", line));
        if !label.is_empty() && (!statement.is_empty() || mentions[label] > 1) {
            count += usize::from(!is_waiting);
            is_waiting = true;
            names.push((label, count));
        }
        if !statement.is_empty() {
            let label = if std::mem::take(&mut is_waiting) { format!("L{count}: ") } else { String::new() };
            lines.push(format!("{label}{}\n", statement.trim()));
        }
    }
    if is_waiting {
        lines.push(format!("L{count}:\n"));
    }
    renamed(&lines.concat(), |word| names.iter().find(|(old, _)| *old == word).map(|(_, new)| format!("L{new}")))
}
