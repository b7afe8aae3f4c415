//! `opt`, `why`, `passes` and `example`, as a user meets them.

use std::fs;
use std::process::{Command, Stdio};

use insta::assert_snapshot;
use serde_json::Value;

use crate::support::{Folder, installed};

const SUMSQ: &str = include_str!("../book/examples/sumsq.f90");
const DIVISION: &str = "results s\ns = 0\nif s >= n goto 6\nt1 = 100 / d\ns = s + t1\ngoto 2\n";
const INLINED: &str = "read *, k\ncall scale(k)\nprint *, k\nend\nsubroutine scale(m)\nm = 2*3*m\nend\n";
const TWO_ROUTINES: &str = "subroutine f(&x)\nt1 = 2 * 3\nx = t1\nend\nsubroutine g(&y)\nt1 = 4 * 5\ny = t1\nend\n";

fn sumsq() -> Folder {
    Folder::with("sumsq.f90", SUMSQ)
}

fn names(folder: &Folder, dir: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path().join(dir)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn opt_tells_the_classic_lecture() {
    assert_snapshot!(sumsq().do10(&["opt", "sumsq.f90"]).ok());
}

#[test]
fn opt_folds_unchanged_runs_and_wraps_long_statements() {
    let filler = "print x\n".repeat(15);
    let text = format!("{filler}k = 2 * 3\nprint 'a heading too long for half of a terminal', k, x\n{filler}");
    let folder = Folder::with("long.tac", text);
    assert_snapshot!(folder.do10(&["opt", "long.tac", "-p", "lconst"]).ok().split("── Result").next().unwrap());
    assert!(!folder.do10(&["opt", "long.tac", "-p", "lconst", "--full"]).ok().contains("unchanged"));
}

#[test]
fn opt_shows_refusals_only_when_asked() {
    let folder = Folder::with("d.tac", DIVISION);
    assert!(!folder.do10(&["opt", "d.tac", "-p", "licm"]).ok().contains("alone"));
    let report = folder.do10(&["opt", "d.tac", "-p", "licm,licm", "--declined"]).ok();
    assert_eq!(report.matches("Left 3 alone").count(), 1, "{report}");
}

#[test]
fn a_pass_that_the_pipeline_added_says_so() {
    let report = sumsq().do10(&["opt", "sumsq.f90", "-p", "ssa,licm"]).ok();
    assert!(report.contains("The pipeline added this pass, because `licm` needs it."), "{report}");
}

#[test]
fn one_routine_can_be_picked_out() {
    let folder = Folder::with("two.tac", TWO_ROUTINES);
    let report = folder.do10(&["opt", "two.tac", "--routine", "G"]).ok();
    assert!(report.contains("y = 20") && !report.contains("x = "), "{report}");
    assert!(folder.do10(&["why", "two.tac", "1"]).ok().contains("`--routine g`"));
}

#[test]
fn inlining_keeps_the_routine_that_was_asked_for() {
    let folder = Folder::with("a.f90", INLINED);
    let ask =
        |words: &str| folder.do10(&words.split(' ').chain(["a.f90", "-O2", "--routine=scale"]).collect::<Vec<_>>());
    for words in ["opt", "opt --final", "opt --format json", "show cfg"] {
        assert!(ask(words).ok().contains("m = 6 * m"), "{words}");
    }
    ask("slides -o a.html").ok();
    assert!(folder.read("a.html").contains(r#"aria-label="The result""#));
    let history = folder.do10(&["why", "a.f90", "2", "-O2", "--routine=scale"]).ok();
    assert!(history.contains("In the end it is 2, `m = 6 * m`"), "{history}");
}

#[test]
fn the_routine_that_was_asked_for_has_its_own_calls_inlined() {
    let text = INLINED.replace("read *, k", "read *, k\ncall outer(k)\nend\nsubroutine outer(k)");
    let folder = Folder::with("a.f90", text);
    assert!(folder.do10(&["opt", "a.f90", "-O2", "--final", "--routine=outer"]).ok().contains("k = 6 * k"));
}

#[test]
fn the_record_s_edits_lead_from_the_original_to_the_result() {
    let record: Value = serde_json::from_str(&sumsq().do10(&["opt", "sumsq.f90", "--format", "json"]).ok()).unwrap();
    let list = |value: &Value| value.as_array().unwrap().clone();
    let numbers = |side: &str| -> std::collections::BTreeMap<u64, Value> {
        list(&record[side][0]["statements"]).iter().map(|it| (it["id"].as_u64().unwrap(), it["at"].clone())).collect()
    };
    let mut now = numbers("original");
    let steps = list(&record["passes"]).into_iter().flat_map(|pass| list(&pass["steps"]));
    for edit in steps.flat_map(|step| list(&step["edits"])) {
        let id = edit["id"].as_u64().unwrap();
        assert_eq!(now.remove(&id).unwrap_or(Value::Null), edit["from"]);
        now.extend((!edit["to"].is_null()).then(|| (id, edit["to"].clone())));
    }
    assert_eq!((&record["version"], now), (&Value::from(1), numbers("result")));
}

#[test]
fn out_writes_listings_that_read_back_and_graphs_that_draw() {
    let folder = sumsq();
    folder.do10(&["opt", "sumsq.f90", "-p", "lcse,licm,ssa:minimal", "--out", "figures"]).ok();
    assert_eq!(names(&folder, "figures").len(), 1 + 3 * 6);
    assert_eq!(folder.read("figures/01-lcse.after.tac"), folder.read("figures/02-licm.before.tac"));
    let last = folder.do10(&["run", "figures/03-ssa-minimal.after.tac", "--set", "n=2", "--set", "a=3,4"]);
    assert_eq!(last.ok(), "sum = 25\n");
    assert_snapshot!(folder.read("figures/02-licm.after.dot"));
    if installed("dot") {
        let drawn =
            Command::new("dot").arg("-Tsvg").arg(folder.path().join("figures/02-licm.after.dot")).output().unwrap();
        assert!(drawn.status.success() && drawn.stderr.is_empty(), "{drawn:?}");
    }
}

#[test]
fn a_rerun_replaces_do10_s_files_and_keeps_everyone_else_s() {
    let folder = sumsq();
    let run = |passes| folder.do10(&["opt", "sumsq.f90", "-p", passes, "--out", "out"]);
    run("lcse,licm").ok();
    folder.write("out/notes.txt", "mine");
    folder.write("out/07-mine.before.tac", "mine");
    folder.write("out/02-licm.after.tac", "edited");

    assert!(run("licm").stderr.contains("02-licm.after.tac has changed"));
    let others: Vec<_> = names(&folder, "out").into_iter().filter(|name| !name.starts_with("01-licm.")).collect();
    assert_eq!(others, [".do10-files.json", "02-licm.after.tac", "07-mine.before.tac", "notes.txt"]);

    assert!(run("lcse,licm").stderr.contains("it is now 02-licm.after.edited-1.tac"));
    assert_eq!(folder.read("out/02-licm.after.edited-1.tac"), "edited");
    assert!(folder.read("out/02-licm.after.tac").contains("sum = 0"));
}

#[test]
fn the_program_being_read_is_never_replaced() {
    let folder = sumsq();
    folder.do10(&["opt", "sumsq.f90", "-p", "lcse", "--out", "out"]).ok();
    folder.do10(&["opt", "out/01-lcse.after.tac", "-p", "licm", "--out", "out"]).ok();
    assert!(folder.read("out/01-lcse.after.tac").contains("t4 = t1"));
    assert_eq!(folder.do10(&["show", "cfg", "sumsq.f90", "--format", "text", "-o", "./sumsq.f90"]).status, 2);
    assert_eq!(folder.read("sumsq.f90"), SUMSQ);
}

#[test]
fn why_follows_a_statement_through_a_move() {
    let folder = sumsq();
    assert_snapshot!(["4", "2A"].map(|line| folder.do10(&["why", "sumsq.f90", line]).ok()).join("\n"));
}

#[test]
fn why_names_the_condition_that_kept_a_division_in_its_loop() {
    assert_snapshot!(Folder::with("d.tac", DIVISION).do10(&["why", "d.tac", "3", "-p", "licm"]).ok());
}

#[test]
fn why_can_start_from_a_line_of_the_source() {
    let history = sumsq().do10(&["why", "sumsq.f90", "3", "--source"]).ok();
    assert_eq!(history.matches("── Statement").count(), 1, "{history}");
    assert!(history.starts_with("── Statement 1: sum = 0"), "{history}");
}

#[test]
fn mistakes_are_named_and_exit_with_2() {
    let folder = sumsq();
    folder.write("loop.txt", SUMSQ);
    let mistakes = [
        "opt loop.txt",
        "opt -",
        "opt sumsq.f90 -p lcse,lcim",
        "opt sumsq.f90 --no strength",
        "opt sumsq.f90 --routine mian",
        "why sumsq.f90 99",
        "why sumsq.f90 1 --source",
        "show leaders sumsq.f90 --format svg",
        "show cfg sumsq.f90 -o cfg.jpg",
        "example sumqs",
        "passes gsce",
    ];
    let messages = mistakes.map(|line| {
        let outcome = folder.do10(&line.split(' ').collect::<Vec<_>>());
        assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""), "{line}");
        format!("$ do10 {line}\n{}", outcome.stderr)
    });
    assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with("long.tac", "print 'enough output to fill any pipe'\n".repeat(5000));
    let mut command = Command::new(env!("CARGO_BIN_EXE_do10"));
    command.args(["opt", "long.tac", "-O0"]).current_dir(folder.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn passes_lists_names_that_the_pipeline_takes() {
    let folder = sumsq();
    let list = folder.do10(&["passes"]).ok();
    let named = list.lines().filter(|line| line.starts_with(char::is_lowercase));
    let names: Vec<_> = named.map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(names, do10_passes::PASSES.iter().map(|pass| pass.name).collect::<Vec<_>>());
    for view in do10_passes::PASSES.iter().flat_map(|pass| pass.relies_on) {
        assert!(do10_render::views::find(view).is_some(), "there is no view {view}");
    }
    assert_snapshot!(folder.do10(&["passes", "licm"]).ok());
}

#[test]
fn every_example_is_listed_and_its_report_fits_80_columns() {
    let folder = Folder::new();
    let list = folder.do10(&["example"]).ok();
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/book/examples")).unwrap();
    for path in entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(list.lines().any(|line| line.starts_with(name) && line.len() > name.len() + 20), "{name} in\n{list}");
        let text = folder.do10(&["example", name]).ok();
        assert_eq!(text, fs::read_to_string(&path).unwrap());
        let report =
            folder.do10_with_input(&["opt", "-", "--lang", name.rsplit('.').next().unwrap(), "-O2"], &text).ok();
        let passes = report.split("── Result").next().unwrap();
        assert_eq!(passes.lines().find(|line| line.chars().count() > 80), None, "{name}");
    }
}
