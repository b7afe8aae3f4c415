use do10_labs::lab::{LABS, Problem};
use serde_json::{Value, json};

const SUMSQ: &str = include_str!("../../examples/sumsq.f90");

fn ask(request: Value) -> Value {
    serde_json::from_str(&crate::answer(request.to_string().as_bytes())).unwrap()
}

fn setup(text: &str) -> Value {
    json!({ "text": text, "language": "f90", "results": "", "routine": "" })
}

fn level(level: u8) -> Value {
    json!({ "level": level, "passes": [], "aliasing": "points-to" })
}

#[test]
fn each_step_starts_from_the_listing_that_the_last_one_left() {
    let without = |reply: &Value, marks: &[&str]| -> Vec<Value> {
        let lines = reply["ok"]["lines"].as_array().unwrap().iter();
        lines.filter(|line| !marks.contains(&line["mark"].as_str().unwrap())).map(|line| line["stmt"].clone()).collect()
    };
    for declined in [false, true] {
        let step = |at: u64| {
            let request =
                json!({ "setup": setup(SUMSQ), "recipe": level(1), "declined": declined, "at": at, "dark": false });
            ask(json!({ "step": request }))
        };
        let steps: Vec<Value> = (0..=step(0)["ok"]["last"].as_u64().unwrap()).map(step).collect();
        assert!(steps.len() > 10);
        assert_eq!(steps.iter().any(|step| step["ok"]["declined"] == true), declined);
        for [before, after] in steps.array_windows() {
            assert_eq!(without(before, &["removed"]), without(after, &["added", "changed", "moved"]));
        }
    }
}

#[test]
fn the_source_views_are_of_fortran_and_the_tree_of_the_chosen_routine() {
    let show = |view, language, text| {
        let setup = json!({ "text": text, "language": language, "results": "", "routine": "gcd" });
        ask(json!({ "analyse": {
            "setup": setup, "recipe": level(1), "optimised": false, "view": view, "options": ["--typed"], "dark": false
        } }))
    };
    let gcd = include_str!("../../examples/gcd.f90");
    assert_eq!(show("tokens", "f90", gcd)["ok"]["parts"][0]["rows"][1][3]["text"][0][1], "euclid");
    let tree = show("ast", "f90", gcd)["ok"]["parts"].to_string();
    assert!(tree.contains("m : integer") && !tree.contains("1071"), "{tree}");
    assert!(show("ast", "tac", "x = 1")["error"].as_str().unwrap().contains("is of Fortran"));
}

#[test]
fn spans_count_as_javascript_does() {
    let text = "! é 😀\nx = y + $\n";
    let reply = ask(json!({ "read": setup(text) }));
    let dollar = text.encode_utf16().position(|unit| unit == u16::from(b'$'));
    assert_eq!(reply["ok"]["diagnostics"][0]["span"][0], json!(dollar));
}

#[test]
fn a_run_gives_results_and_counts() {
    let run = |values| {
        ask(json!({ "run": { "setup": setup(SUMSQ), "recipes": [level(0), level(1)], "values": values, "input": "" } }))
    };
    let runs = &run(json!({ "n": "3", "a": "1, 2 3" }))["ok"];
    for run in runs.as_array().unwrap() {
        assert!(run["results"].as_array().unwrap().contains(&json!("sum = 14")), "{run}");
    }
    assert!(runs[1]["executed"].as_u64() < runs[0]["executed"].as_u64());
    assert!(run(json!({ "n": "three" }))["error"].as_str().unwrap().contains("`n` is integer"));
}

#[test]
fn endless_printing_is_cut_short() {
    let setup = setup("10 print *, 1\ngoto 10\n");
    let reply = ask(json!({ "run": { "setup": setup, "recipes": [level(0)], "values": {}, "input": "" } }));
    assert_eq!(reply["ok"][0]["failure"][0][1], "Stopped after 64 kB of output.");
}

#[test]
fn each_lab_takes_its_key_and_not_its_blank() {
    for lab in LABS {
        let posed = &ask(json!({ "pose": { "lab": lab.number, "seed": 1, "dark": false } }))["ok"];
        let printed = Problem::from_json(posed["problem"].as_str().unwrap()).unwrap().printed();
        let keys: Value = printed.iter().map(|question| json!([question.id, question.key])).collect();
        let exercises = posed["exercises"].as_array().unwrap().iter();
        let question = exercises.flat_map(|exercise| exercise["questions"].as_array().unwrap()).next().unwrap();
        let mark = |answers| {
            ask(json!({ "mark": { "problem": posed["problem"], "question": question["id"], "answers": answers } }))
        };
        assert_eq!(mark(keys)["ok"]["right"], true, "lab {}", lab.number);
        assert_eq!(mark(json!([[question["id"], question["blank"]]]))["ok"]["score"], 0.0, "lab {}", lab.number);
    }
}

#[test]
fn a_malformed_request_is_refused() {
    assert!(ask(json!({ "step": 3 }))["error"].is_string());
}
