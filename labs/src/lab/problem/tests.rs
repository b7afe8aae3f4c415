//! Every lab over many seeds.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Problem;
use super::paper::Posed;
use crate::lab::catalogue::{Form, LABS, Lab};
use crate::lab::marking::{Conventions, Misconception, Sheet};
use crate::lab::variety::Difficulty;

/// Unoptimised, 200 take minutes. `DO10_SEEDS` overrides this.
const SEEDS: u64 = if cfg!(debug_assertions) { 4 } else { 200 };

/// Each lab has a thread, whose name a failure shows. `DO10_LAB` picks one lab by its number.
#[test]
fn every_seed_of_every_lab_has_a_right_key_and_named_traps() {
    let labs = match std::env::var("DO10_LAB") {
        Ok(number) => vec![Lab::numbered(number.parse().unwrap()).unwrap()],
        Err(_) => LABS.to_vec(),
    };
    std::thread::scope(|scope| {
        for lab in labs {
            std::thread::Builder::new()
                .name(lab.heading())
                .spawn_scoped(scope, || Difficulty::ALL.map(|it| every_seed(lab, it)))
                .unwrap();
        }
    });
}

fn every_seed(lab: &Lab, difficulty: Difficulty) {
    let seeds = std::env::var("DO10_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    let mut programs = BTreeSet::new();
    for seed in 0..seeds {
        let problem = Problem::generate_at(difficulty, lab, seed, conventions(seed));
        assert!(problem.grade(&problem.blank_sheet()).score == 0.0 && problem.solution().contains("## ["));
        let mut texts = Vec::new();
        for opened in problem.exercises() {
            let (text, routine) = (&opened.subject.text, opened.subject.routine());
            let is_cramped = |rest: &str| !rest.is_empty() && !rest.starts_with(' ');
            assert!(!text.lines().any(|line| line.split(':').nth(1).is_some_and(is_cramped)), "{text}");
            assert!(text.lines().count() <= 45, "this does not fit on a page:\n{text}");
            assert!(routine.inputs.iter().all(|&var| !routine[var].temporary), "a temporary is an input:\n{text}");
            if let Form::Grid(grid) = opened.exercise.asks[0].form {
                assert_eq!(grid(&opened.subject).inconsistent(), [""; 0], "rules do not give the key:\n{text}");
            }
            let posed = opened.posed().collect_vec();
            key_is_right(&posed);
            for posed in posed.iter().filter(|_| conventions(seed) == Conventions::default()) {
                traps_are_named(posed, text, difficulty);
            }
            texts.push(text.clone());
        }
        assert!(programs.insert(texts), "seed {seed} repeats another");
    }
}

/// Mostly the defaults.
fn conventions(seed: u64) -> Conventions {
    let is_other = seed % 50 == 3;
    Conventions {
        per_statement: is_other && seed < 100,
        undefined: is_other,
        entry_exit: is_other,
        separate_loops: is_other,
    }
}

fn key_is_right(posed: &[Posed]) {
    let ids = posed.iter().map(|posed| posed.ask.id).collect_vec();
    let key = posed.iter().map(|posed| format!("\n[{}]\n{}", posed.ask.id, posed.quiz.key())).join("");
    for text in [reworded(&key), key] {
        let sheet = Sheet::read(&text, &ids);
        for merit in posed.iter().map(|posed| posed.mark(&sheet)) {
            assert_eq!(merit.share, 1.0, "{text}\n{merit:#?}");
        }
    }
}

fn traps_are_named(posed: &Posed, program: &str, difficulty: Difficulty) {
    for &trap in posed.ask.traps.iter().filter(|&&trap| difficulty.exposes(trap)) {
        let sheet = format!("[{}]\n{}", posed.ask.id, posed.quiz.mistaken(trap).unwrap());
        let merit = posed.mark(&Sheet::read(&sheet, &[posed.ask.id]));
        let is_named =
            merit.feedback.iter().any(|feedback| feedback.misconception == Some(trap) && feedback.line.is_some());
        assert!(merit.share < 1.0 && is_named, "{trap:?}\n{program}\n{sheet}\n{merit:#?}");
    }
}

/// The same answers in another order, with other names and spellings, and no comments.
fn reworded(sheet: &str) -> String {
    let sections = sheet.split("\n[").skip(1).map(|section| {
        let (id, body) = section.split_once("]\n").unwrap();
        let lines = body.lines().filter(|line| !line.starts_with('#')).collect_vec();
        let body = match id {
            "rewrite" => lines.iter().map(|line| line.to_uppercase().replace("END DO", "enddo")).join("\r\n"),
            "design" => {
                lines.iter().map(|line| line.to_uppercase().replace('⊥', "bot").replace("->", "→")).join("\r\n")
            }
            "witness" => lines.iter().rev().map(|line| line.to_uppercase().replace(" = ", "=")).join("; "),
            _ if body.contains("\n    ") => lines.iter().map(|line| reworded_statement(line)).join("\r\n"),
            "blocks" | "edges" => lines
                .iter()
                .rev()
                .map(|line| line.replace('B', "part").replace(" -> ", "→").replace('-', ".."))
                .join("\n"),
            _ => lines.iter().rev().map(|line| reworded_cell(line)).join("\n"),
        };
        format!("[ {} ]\n{body}\n", id.to_uppercase())
    });
    sections.collect_vec().into_iter().rev().collect()
}

fn reworded_statement(line: &str) -> String {
    let line = line.replace('B', "L.").replace(" = ", " := ").replace("goto", "GOTO").replace(" * ", "×");
    line.replace(" t1", " T101").replace("[t1", "[T101").replace("×t1", "×T101")
}

fn reworded_cell(line: &str) -> String {
    if let Some((from, to)) = line.split_once(" -> ") {
        return format!("({from}, {to})");
    }
    let (label, value) = line.split_once(" = ").unwrap_or(("", line));
    let value = match value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        Some("") => "∅".into(),
        Some(members) => members.rsplit(", ").map(|member| member.rsplit(" + ").join("+").replace('B', "b")).join(" "),
        None => value.replace("varies", "⊥").replace("never", "top").replace(" * ", ""),
    };
    if label.is_empty() {
        value
    } else {
        format!("{}: {value}", label.to_uppercase().replace('[', " (").replace(']', ")"))
    }
}

#[test]
fn labs_are_numbered_in_order_and_every_misconception_is_some_trap() {
    assert!(LABS.iter().map(|lab| lab.number).eq(1..=LABS.len() as u8));
    let asks = || LABS.iter().flat_map(|lab| lab.exercises).flat_map(|exercise| exercise.asks);
    let untrapped =
        Misconception::ALL.iter().filter(|misconception| asks().all(|ask| !ask.traps.contains(misconception)));
    // That one is told by counting, not by comparing with a mistaken answer.
    assert_eq!(untrapped.collect_vec(), [&Misconception::Speculated]);
}

#[test]
fn each_template_often_holds_its_traps() {
    let mut poor = Vec::new();
    for lab in LABS {
        for (exercise, template) in lab
            .exercises
            .iter()
            .flat_map(|exercise| exercise.templates.iter().map(move |template| (exercise, template)))
        {
            let mut dice = crate::generate::dice::Dice::new(0);
            let lacks = (0..10).map(|_| Problem::of_template(lab, exercise, template, &mut dice).err()).counts();
            if lacks.get(&None) < Some(&3) || lacks.keys().flatten().any(|lack| !lack.starts_with('`')) {
                poor.push(format!("lab {}: {lacks:?}\n{template}", lab.number));
            }
        }
    }
    assert!(poor.is_empty(), "{}", poor.join("\n"));
}

#[test]
fn each_worked_example_shows_every_question_and_is_right() {
    for lab in LABS {
        let example = Problem::generate(lab, 1, Conventions::default()).example();
        let asks =
            lab.exercises.iter().filter(|exercise| !exercise.example.is_empty()).flat_map(|exercise| exercise.asks);
        assert_eq!(
            asks.map(|ask| ask.id).collect_vec(),
            example.questions.iter().map(|question| &question.id).collect_vec()
        );
        assert!(example.grade(&example.key_sheet()).is_perfect(), "{}", example.key_sheet());
    }
}
