//! The programs of lab 24. Each writer draws calls or pointers at random, and the lab keeps what has its traps.

use itertools::Itertools;

use crate::generate::dice::Dice;

/// Some of the names, in any order.
fn some(names: &[&'static str], count: usize, dice: &mut Dice) -> Vec<&'static str> {
    let mut names = names.to_vec();
    dice.shuffle(&mut names);
    names.truncate(count);
    names
}

/// Gives each name once, so that few routines are never called, and then any.
struct Dealer<'a> {
    names: &'a [&'static str],
    dealt: usize,
}

impl Dealer<'_> {
    fn deal(&mut self, dice: &mut Dice) -> &'static str {
        self.dealt += 1;
        self.names.get(self.dealt - 1).copied().unwrap_or_else(|| dice.pick(self.names))
    }
}

/// Fortran with three routines that take a routine, and this many that can be passed. Every call counts `n` down.
pub(crate) fn with_procedure_arguments(workers: usize, dice: &mut Dice) -> String {
    let drivers = some(&["apply", "visit", "relay", "sweep", "walk", "drive", "each", "tour"], 3, dice);
    let workers =
        some(&["add", "show", "tally", "reset", "mark", "tidy", "grow", "emit", "probe", "shift"], workers, dice);
    let (mut driver, mut worker) = (Dealer { names: &drivers, dealt: 0 }, Dealer { names: &workers, dealt: 0 });

    let from_main = [(); 2].map(|()| (driver.deal(dice), Some(worker.deal(dice))));
    let mut units = vec![unit("program main", "", &from_main)];
    for name in &drivers {
        let argument = dice.pick(&["f", "g"]);
        let calls = match dice.below(5) {
            0 | 1 => vec![(argument, None)],
            2 => vec![(driver.deal(dice), Some(argument)), (worker.deal(dice), None)],
            _ => vec![(argument, None), (driver.deal(dice), Some(argument))],
        };
        units.push(unit(&format!("recursive subroutine {name}({argument}, n)"), argument, &calls));
    }
    for &name in &workers {
        let calls = match dice.below(5) {
            0 | 1 => Vec::new(),
            2 => vec![(worker.deal(dice), None)],
            _ => vec![(driver.deal(dice), Some(worker.deal(dice)))],
        };
        // A routine cannot declare itself EXTERNAL.
        let calls = calls.into_iter().filter(|call| call.1 != Some(name)).collect_vec();
        units.push(unit(&format!("recursive subroutine {name}(n)"), "", &calls));
    }
    dice.shuffle(&mut units[1..]);
    units.concat()
}

/// `calls` has each callee, with the routine that it is passed.
fn unit(heading: &str, argument: &str, calls: &[(&str, Option<&str>)]) -> String {
    let mut lines = vec![heading.to_string()];
    let external = calls.iter().filter_map(|call| call.1).chain([argument]).filter(|name| !name.is_empty()).unique();
    lines.extend(
        Some(external.collect_vec()).filter(|names| !names.is_empty()).map(|it| format!("external {}", it.join(", "))),
    );
    for (callee, passed) in calls.iter().unique() {
        let passed = passed.map_or(String::new(), |name| format!("{name}, "));
        lines.push(if heading.starts_with("program") {
            format!("call {callee}({passed}3)")
        } else {
            format!("if (n > 0) call {callee}({passed}n - 1)")
        });
    }
    if calls.is_empty() {
        lines.push("print *, n".into());
    }
    lines.join("\n") + "\nend\n"
}

/// Fortran in which every routine has the same names for its parameters, in an order of its own. With over three
/// routines, the last calls itself with its arguments exchanged.
pub(crate) fn with_side_effects(routines: usize, dice: &mut Dice) -> String {
    let names =
        some(&["blend", "step", "scale", "turn", "fold", "mix", "settle", "nudge", "carve", "pack"], routines, dice);
    let params = dice.pick(&[["x", "y", "z"], ["a", "b", "c"], ["p", "q", "r"]]);
    let globals = dice.pick(&[["g", "h"], ["e", "f"], ["s", "v"]]);
    let common = format!("common /shared/ {}", globals.join(", "));
    let mut text = format!("program main\n{common}\nread *, {0}\ncall {1}({0})\nend\n", params.join(", "), names[0]);
    for (nth, name) in names.iter().enumerate() {
        let (own, visible) = (some(&params, 3, dice), some(&[&params[..], &globals].concat(), 2, dice));
        let has_local = nth + 1 < routines && dice.chance(60);
        let (dest, operator) = (if has_local { "w" } else { visible[0] }, dice.pick(&["+", "*", "-"]));
        let mut lines = vec![format!("{dest} = {} {operator} {}", visible[1], dice.between(2, 9))];
        let later = &names[nth + 1..];
        for callee in later.first().into_iter().chain(later.get(1).filter(|_| dice.chance(40))) {
            let variables = if has_local { [&params[..], &["w"]].concat() } else { params.to_vec() };
            lines.push(format!("call {callee}({})", some(&variables, 3, dice).join(", ")));
        }
        let is_recursive = later.is_empty() && routines > 3;
        if is_recursive {
            let (mut exchanged, count) = (own.clone(), globals.iter().find(|&&it| it != dest).expect("there are two"));
            exchanged.swap(dice.below(2), 2);
            lines.push(format!("{count} = {count} - 1\nif ({count} > 0) call {name}({})", exchanged.join(", ")));
        }
        let prefix = if is_recursive { "recursive " } else { "" };
        text += &format!("{prefix}subroutine {name}({})\n{common}\n{}\nend\n", own.join(", "), lines.join("\n"));
    }
    text
}

/// 3AC whose main program makes this many calls, of two functions that compute and two that call. With over five,
/// one of those may call the other, and a result is passed on.
pub(crate) fn with_constant_arguments(calls: usize, dice: &mut Dice) -> String {
    let names = some(&["bump", "scale", "step", "lift", "fold", "trim", "wrap", "pad"], 4, dice);
    let results =
        dice.pick(&[["a", "b", "c", "e", "f", "g"], ["p", "q", "r", "s", "v", "w"], ["e", "f", "g", "x", "y", "z"]]);
    let (numbers, is_hard) = (some(&["2", "3", "4", "5", "6", "7", "8"], 3, dice), calls > 5);

    let mut callees = [&names[..], &[dice.pick(&names[2..]), dice.pick(&names)]].concat();
    callees.truncate(calls);
    dice.shuffle(&mut callees);
    let mut text = String::from("program main\n");
    for (nth, callee) in callees.iter().enumerate() {
        let argument = if is_hard && nth == calls - 1 { dice.pick(&results[..nth]) } else { dice.pick(&numbers) };
        text += &format!("{} = call {callee}({argument})\n", results[nth]);
    }
    text += &format!("print {}\nend\n", results[..calls].join(", "));
    for (nth, name) in names.iter().enumerate() {
        let (operator, number) = (dice.pick(&["+", "*", "-"]), dice.between(2, 6));
        let mut body = format!("t1 = n {operator} {number}\nreturn t1");
        if nth >= 2 {
            let callee = dice.pick(&names[..if is_hard { nth } else { 2 }]);
            body = if dice.chance(50) {
                format!("t1 = n {operator} {number}\nt2 = call {callee}(t1)\nreturn t2")
            } else {
                format!("t1 = call {callee}(n)\nt2 = t1 {operator} {number}\nreturn t2")
            };
        }
        text += &format!("function {name}(n)\n{body}\nend\n");
    }
    text
}

/// 3AC with this many pointers to integers, and some pointers to those. With over six, one is loaded or stored through.
pub(crate) fn with_pointers(count: usize, dice: &mut Dice) -> String {
    let pointers = some(&["p", "q", "r", "s", "v", "w", "m", "n"], count, dice);
    let targets = some(&["a", "b", "c", "e", "f", "x", "y", "z"], count - 1, dice);
    let mut lines =
        pointers.iter().zip(&targets).map(|(pointer, target)| format!("{pointer} = &{target}")).collect_vec();
    // The last pointer has a target only from another.
    lines.push(format!("{} = {}", pointers[count - 1], dice.pick(&pointers[..count - 1])));

    let [first, second, third, fourth] = some(&pointers, 4, dice)[..] else { unreachable!("four were asked for") };
    let [one, other, last] = some(&["g", "h", "j", "k"], 3, dice)[..] else { unreachable!("three were asked for") };
    let through = dice.pick(&[format!("{third} = *{last}"), format!("*{last} = {third}")]);
    let mut later = [
        format!("{one} = &{first}\n{other} = &{second}\n{other} = {one}"),
        if count > 6 { format!("{last} = &{fourth}\n{through}") } else { format!("{third} = {fourth}") },
    ];
    dice.shuffle(&mut later);
    format!("inputs (none)\nresults (none)\n{}\n{}\n", lines.join("\n"), later.join("\n"))
}
