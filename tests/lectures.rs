//! Decks that can be presented: the lectures that come with do10, textbooks' figures, and instructors' outlines.

use std::fs;

use crate::support::{Folder, installed};

/// A slide of a web page.
struct Slide {
    title: String,
    /// Each line of text on it.
    lines: Vec<String>,
    notes: String,
}

impl Slide {
    fn has(&self, words: &str) -> bool {
        self.lines.iter().any(|line| line.contains(words))
    }

    /// How often a block's name opens a line.
    fn count(&self, block: &str) -> usize {
        self.lines.iter().filter(|line| line.split(' ').next() == Some(block)).count()
    }
}

fn untagged(html: &str) -> String {
    let text: String = format!(">{html}").split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect();
    quick_xml::escape::unescape(&text).unwrap().replace('\u{a0}', " ")
}

/// Fails on any warning, and on any slide that `--check` finds fault with.
#[track_caller]
fn slides(folder: &Folder, args: &[&str]) -> Vec<Slide> {
    let outcome = folder.do10(&[&["slides", "-o", "deck.html", "--check"], args].concat());
    assert!(outcome.status == 0 && outcome.stderr.lines().count() == 1, "{args:?}: {}", outcome.stderr);
    let slide = |section: &str| {
        let between = |start: &str, end: &str| section.split_once(start).unwrap().1.split_once(end).unwrap().0;
        let lines =
            section.split("<text").skip(1).map(|text| untagged(&format!("<{}", text.split("</text>").next().unwrap())));
        Slide {
            title: untagged(between("aria-label=\"", "\"")),
            lines: lines.collect(),
            notes: untagged(between("-1\">", "</aside>")),
        }
    };
    folder.read("deck.html").split("<section").skip(1).map(slide).collect()
}

fn example(name: &str) -> Folder {
    Folder::with(name, Folder::new().do10(&["example", name]).ok())
}

fn outline(text: &str) -> Vec<Slide> {
    slides(&Folder::with("talk.md", text), &["talk.md"])
}

fn titles(slides: &[Slide]) -> Vec<&str> {
    slides.iter().map(|slide| slide.title.as_str()).collect()
}

#[track_caller]
fn refusal(folder: &Folder, text: &str) -> String {
    folder.write("talk.md", text);
    let outcome = folder.do10(&["slides", "talk.md", "-o", "deck.html"]);
    assert!(outcome.status == 2 && !folder.path().join("deck.html").exists(), "{text}: {outcome:?}");
    outcome.stderr
}

const ROWS: &str = "real a(n, n)\ndo i = 1, n\ndo j = 1, n\na(i, j) = i\nend do\nend do\n";

#[test]
fn a_cache_adds_a_last_slide_that_charts_the_misses() {
    // The second load of an element goes, and with it a conflict between the two arrays.
    let text = "real a(n), b(n)\ndo i = 1, n\ns = s + a(i)*b(i) + a(i)\nend do\n";
    let folder = Folder::with("p.f90", text);
    let plain = slides(&folder, &["p.f90", "-p", "lcse"]);
    let inputs = ["--cache", "256,32,1", "--set", "n=64", "--set", "s=0"];
    let deck = slides(&folder, &[&["p.f90", "-p", "lcse"], &inputs[..]].concat());
    assert_eq!(titles(&deck), [titles(&plain), vec!["Cache misses"]].concat());
    let chart = deck.last().unwrap();
    assert!(chart.has("136 misses became 128, with n=64, s=0."), "{:?}", chart.lines);
    assert!(chart.notes.contains("a: 72 of 128 accesses missed before, and 64 of 64 accesses missed after."));
}

#[test]
fn an_outline_charts_the_misses_of_a_run() {
    let figure = |line: &str| format!("# Talk\n\n```f90 rows.f90\n{ROWS}```\n\n## By rows\n\n{{{{#report {line}}}}}\n");
    for pipeline in ["-O2", "-O2 --machine"] {
        let line = format!("run rows.f90 {pipeline} --cache 256,32,2 --set n=32 | says '1024 misses stayed 1024'");
        let deck = outline(&figure(&line));
        assert_eq!(titles(&deck), ["Talk", "By rows"]);
        assert!(deck[1].has("100.0% miss, then 100.0%"), "{:?}", deck[1].lines);
    }
    for (line, why) in [
        ("run rows.f90 --set n=4", "add --cache"),
        ("run rows.f90 --cache 256,32,2 --set n=0", "no misses to chart"),
        ("run rows.f90 --cache 256,32,2 --set n=9 --max-steps 5", "fails as it is written"),
        ("run rows.f90 --cache 256,32,3", "sets of 3"),
    ] {
        let said = refusal(&Folder::new(), &figure(line));
        assert!(said.contains(why), "{said}");
    }
}

#[test]
fn the_arrays_that_miss_least_share_a_pair_of_bars() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let mut text = String::from("subroutine fill\n");
    text.extend(names.iter().zip(1..).map(|(name, nth)| format!("real {name}({})\n", 80_000 * nth / 8)));
    text.extend(names.iter().map(|name| format!("{name} = 1\n")));
    let talk =
        format!("# Talk\n\n```f90 p.f90\n{text}end\n```\n\n{{{{#report run p.f90 --routine fill --cache 64,4,1}}}}\n");
    for aspect in ["16:9", "4:3"] {
        let deck = slides(&Folder::with("talk.md", &talk), &["talk.md", "--aspect", aspect]);
        assert!(deck[1].has("3 others") && deck[1].has("360000 misses stayed"), "{:?}", deck[1].lines);
    }
}

fn lectures(folder: &Folder) -> Vec<String> {
    folder.do10(&["example", "--lectures", "course"]).ok();
    let names = fs::read_dir(folder.path().join("course"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut lectures: Vec<String> =
        names.filter(|name| name.ends_with(".md")).map(|name| format!("course/{name}")).collect();
    lectures.sort();
    lectures
}

#[test]
fn each_lab_has_a_lecture_that_can_be_presented() {
    let folder = Folder::new();
    let (mut lectures, labs) = (lectures(&folder), folder.do10(&["lab", "list"]).ok());
    assert!(slides(&folder, &[&lectures.pop().unwrap()])[0].has("Array statements"));
    let numbers: Vec<&str> =
        labs.lines().filter_map(|line| line.get(..2)).filter(|number| number.parse::<u8>().is_ok()).collect();
    assert_eq!(lectures.iter().map(|name| &name["course/".len()..][..2]).collect::<Vec<_>>(), numbers);
    for (lecture, number) in lectures.iter().zip(1..) {
        let slides = slides(&folder, &[lecture]);
        assert!(slides.len() >= 10 && slides.last().unwrap().has(&format!("do10 lab start {number}")), "{lecture}");
    }
}

#[test]
fn the_lectures_fit_a_narrow_slide_and_the_fonts_of_every_format() {
    let folder = Folder::new();
    for lecture in lectures(&folder) {
        for output in ["deck.pdf", "deck.tex"] {
            let said = folder.do10(&["slides", &lecture, "--aspect", "4:3", "--check", "-o", output]).stderr;
            let is_broken =
                ["warning", "margins", "overflows", "overlap", "rror"].iter().any(|word| said.contains(word));
            assert!(!is_broken, "{lecture}: {said}");
        }
    }
}

#[test]
fn an_edited_course_is_never_written_over() {
    let folder = Folder::new();
    let first = lectures(&folder).remove(0);
    folder.write(&first, "## Mine\n");
    assert_eq!(folder.do10(&["example", "--lectures", "course"]).status, 2);
    assert_eq!(folder.read(&first), "## Mine\n");
}

#[test]
fn the_deck_of_every_example_can_be_presented() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/book/examples")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_file() {
            let slides = slides(&example(&name), &[&name]);
            assert!(!slides.iter().any(|slide| slide.has("… and")), "{name}");
        }
    }
}

#[test]
fn twelve_blocks_are_shown_whole_with_their_code_and_beside_their_dominator_tree() {
    let slides = slides(&example("cytron.tac"), &["cytron.tac", "-p", "ssa", "--show", "dom"]);
    let each_block = |slide: &Slide, times| (1..=12).all(|n| slide.count(&format!("B{n}")) == times);
    assert!(each_block(&slides[1], 1) && slides[1].has("i = i + 6") && slides[1].has("print i, j, k, l"));
    assert!(slides.iter().any(|slide| each_block(slide, 2) && slide.has("frontier {B2, B9}")));
    let phis =
        |slide: &Slide| slide.lines.iter().filter(|line| line.contains("= φ(") || line.contains("= phi(")).count();
    assert!(
        slides.iter().any(|slide| slide.title.starts_with("Into SSA") && each_block(slide, 1) && phis(slide) == 10)
    );
}

#[test]
fn any_twenty_blocks_and_their_dominator_tree_are_shown_whole() {
    let mut random = fastrand::Rng::with_seed(16);
    for shape in 0..12 {
        let block = |n: usize| {
            let other = match shape {
                0 => n + 1,
                1 => 21,
                _ if random.usize(..shape) == 0 => random.usize(1..=20),
                _ => n + random.usize(1..4),
            };
            let name = |n: usize| if n > 20 { "Exit".into() } else { format!("B{n}") };
            let succs =
                if other == n + 1 || n == 20 { name(n + 1) } else { format!("{}, {}", name(n + 1), name(other)) };
            format!("B{n}: x = x + {n} -> {succs}\n")
        };
        let text: String = (1..=20).map(block).collect();
        let slides = slides(&Folder::with("a.tac", &text), &["a.tac", "-O0", "--show", "dom"]);
        let each_block = |slide: &Slide, least| (1..=20).all(|n| slide.count(&format!("B{n}")) >= least);
        assert!(each_block(&slides[1], 1) && slides[1].has("Entry") && slides[1].has("Exit"), "{text}");
        let tree = slides.last().unwrap();
        assert!(each_block(tree, 1) && !tree.has("immediate"), "{text}");
    }
}

#[test]
fn a_global_pass_is_shown_on_the_graph_and_repeats_share_a_slide() {
    let slides = slides(&example("matmul.f90"), &["matmul.f90"]);
    let motion = slides.iter().filter(|slide| slide.title.starts_with("Loop-invariant") && slide.has("Moved"));
    assert!(motion.clone().count() > 0 && motion.clone().all(|slide| slide.has("Entry") && slide.count("B13") == 1));
    let repeats =
        titles(&slides).iter().filter(|title| title.contains("again") || title.starts_with("Earlier")).count();
    assert!(repeats <= 4, "{:?}", titles(&slides));
}

#[test]
fn a_routine_that_was_inlined_away_saves_nothing_on_the_cover() {
    for args in [&["gcd.f90", "-O2"][..], &["gcd.f90", "-O2", "--routine", "gcd"]] {
        assert!(!slides(&example("gcd.f90"), args)[0].has(" to 0"));
    }
}

#[test]
fn a_step_has_its_equation_its_gen_and_kill_and_its_worklist() {
    let args = ["defs.tac", "-O0", "--show", "reach", "--bits", "--solver", "worklist"];
    let slides = slides(&example("defs.tac"), &args);
    let step = slides.iter().find(|slide| slide.has("B2: IN")).unwrap();
    // The textbook's vectors for B2: gen, kill, and its first OUT.
    for shown in ["0001 100", "1100 001", "0011 100 *", "Worklist", "bits stand for d1, d2", "d4: i = i + 1"] {
        assert!(step.has(shown), "{shown}: {:?}", step.lines);
    }
}

#[test]
fn a_round_that_changes_nothing_takes_one_slide() {
    let slides = slides(&example("cytron.tac"), &["cytron.tac", "-O0", "--show", "dom", "--steps"]);
    assert_eq!(titles(&slides).iter().filter(|title| title.ends_with("Round 2")).count(), 1);
}

#[test]
fn a_course_s_conventions_reach_the_graph_and_the_outline() {
    let folder = example("defs.tac");
    folder.write(
        "talk.md",
        "## Reaching\n{{#report show reach defs.tac}}\n## Dominators\n{{#report show dom defs.tac}}\n",
    );
    let slides = slides(&folder, &["talk.md", "--undefined", "--entry-exit"]);
    assert!(slides[1].has("i?") && slides[2].has("{B2, Exit}") && slides[2].has("{Entry, Exit}"));
}

#[test]
fn shading_follows_the_table() {
    let folder = example("lazy.tac");
    let dot = folder.do10(&["show", "verybusy", "lazy.tac", "--shade", "b+c", "--format", "dot"]).ok();
    let halves = |block: &str| {
        let node = dot.lines().find(|line| line.contains(&format!("<b>{block}</b>"))).unwrap();
        [node.contains("#C6E4F8;0.5"), node.contains("0.5:#C6E4F8")]
    };
    // B2 changes `c`, and B7 is the last to be sure of computing it.
    assert_eq!(["B1", "B2", "B3", "B7"].map(halves), [[false, false], [false, true], [true, true], [true, false]]);
    let wrong = folder.do10(&["show", "verybusy", "lazy.tac", "--shade", "b - c", "--format", "svg"]);
    assert!(wrong.status == 2 && wrong.stderr.contains("`b + c`"), "{wrong:?}");
    let slides = slides(&folder, &["lazy.tac", "-p", "lcm"]);
    for analysis in ["Anticipated", "Available", "Postponable", "Used", "The motion"] {
        assert!(slides.iter().any(|slide| slide.has(&format!("{analysis}: b + c"))), "{analysis}");
    }
}

const TALK: &str = "\
# Week 5

Liveness

## Why

- One **two**
  1. `three`

<!-- a secret -->
Notes: Ask first.

```tac mine.tac
x = a * b
y = a * b
```

## The program

A lead.

{{#example mine.tac}}

Notes: And afterwards.

## The pass
{{#report opt mine.tac -p lcse
  | says \"2 becomes y = x\"}}

---

More words. Café

# Part two

## A run
{{#output run mine.tac --set a=6 --set b=7}}
";

#[test]
fn an_outline_gives_words_figures_and_notes() {
    let slides = outline(TALK);
    assert_eq!(titles(&slides), ["Week 5", "Why", "The program", "The pass", "The pass", "Part two", "A run"]);
    assert!(
        slides[0].has("Liveness") && slides[1].has("One two") && slides[1].has("three") && slides[4].has("More words.")
    );
    assert!(
        slides[2].has("A lead.") && slides[2].has("y = a * b") && slides[3].has("y = x") && slides[6].has("y = 42")
    );
    assert_eq!([&slides[1].notes, &slides[2].notes], ["Ask first.", "And afterwards."]);
    assert!(!slides.iter().any(|slide| slide.has("secret") || slide.has("Ask") || slide.notes.contains("secret")));
}

#[test]
fn an_outline_as_editors_save_it_gives_the_same_deck() {
    let deck = |bytes: Vec<u8>| {
        let folder = Folder::with("talk.md", bytes);
        slides(&folder, &["talk.md"]);
        folder.read("deck.html")
    };
    let utf16 = "\u{feff}".encode_utf16().chain(TALK.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let curly = TALK.replace("\"2 becomes y = x\"", "“2 becomes y = x”").replace("--set", "–set");
    let pasted = TALK.replace(' ', "\u{a0}").replace('é', "e\u{301}");
    let versioned = format!("---\nversion: 1\n---\n{TALK}");
    let saved = [
        TALK.replace('\n', "\r\n"),
        format!("\u{feff}{TALK}"),
        TALK.replace("}}\n", "}}  \n"),
        curly,
        versioned,
        pasted,
    ];
    let clean = deck(TALK.into());
    for (n, bytes) in saved.map(String::into_bytes).into_iter().chain([utf16]).enumerate() {
        assert!(deck(bytes) == clean, "variant {n}");
    }
}

#[test]
fn an_outline_s_words_stay_text_in_every_format() {
    const AWKWARD: &str = r"</script><b id=x> \input{x} 50% & $#";
    let folder =
        Folder::with("talk.md", format!("# `{AWKWARD}`\n\n## A {AWKWARD}\n\n1. B {AWKWARD}\n\nNotes: {AWKWARD}\n"));
    assert!(slides(&folder, &["talk.md"])[1].has(&format!("B {AWKWARD}")));
    assert!(!folder.read("deck.html").contains("<b id"));
    for output in ["deck.pptx", "deck.pdf", "deck.tex"] {
        folder.do10(&["slides", "talk.md", "-o", output]).ok();
    }
    assert!(!folder.read("deck.tex").contains(r"\input"));
    if installed("pdflatex") {
        folder.tool("pdflatex", &["-halt-on-error", "deck.tex"]);
    }
}

#[test]
fn long_words_go_on_in_the_next_slide() {
    let points: String = (1..=40).map(|n| format!("- point {n}.\n")).collect();
    let slides = outline(&format!("## Many\n{points}"));
    assert!(slides.len() > 2 && (1..=40).all(|n| slides.iter().any(|slide| slide.has(&format!("point {n}.")))));
}

#[test]
fn a_mistake_in_an_outline_is_named_at_its_line() {
    let folder = Folder::with("broken.tac", "x = = 1\n");
    let long = "word ".repeat(2000);
    for (line, cause) in [
        ("{{#report show liveness sumsq.f90}}", "'live'"),
        ("{{#report show live missing.tac}}", "cannot read missing.tac"),
        ("{{#report show live broken.tac}}", "broken.tac:1"),
        ("{{#report show live sumsq.f90 | part Nothing}}", "it has no part `Nothing`"),
        ("{{#report show live sumsq.f90 | colour red}}", "after each `|`"),
        ("{{#report show live sumsq.f90", "from `{{#` to `}}`"),
        ("See {{#example sumsq.f90}}", "on lines of its own"),
        ("{{#report show avail sumsq.f90 --shade \"i * 4}}", "not closed"),
        ("{{#picture show chains sumsq.f90}}", "has no picture"),
        ("{{#report show dag sumsq.f90 --block B9}}", "no block B9"),
        ("{{#output equiv stale.tac stale-wrong.tac}}", "| status 1"),
        ("{{#rust src/main.rs}}", "a figure on a slide is"),
        ("{{#example sumsq.f90 | part Nothing}}", "no parts"),
        ("<!-- to do\n\n## B", "never closed"),
        ("![a](a.png)", "cannot put an image"),
        (&long, "too long for one slide"),
    ] {
        let said = refusal(&folder, &format!("## A\n\n{line}\n"));
        assert!(said.contains(cause) && said.contains("talk.md:3"), "{cause}: {said}");
    }
    assert!(refusal(&folder, "---\nversion: 2\n---\n## A\n").contains("version 2"));
    assert!(refusal(&folder, "---\ntitle: A\n\n## B\n\n---\n## C\n").contains("missing above `## B`"));
    assert!(refusal(&folder, "## A\n\n| x | y |\n|---|---|\n| `a || b` | c |\n").contains("more cells"));
    assert!(refusal(&folder, "").contains("no slides"));
}

#[test]
fn an_outline_can_neither_write_a_file_nor_show_one_that_is_no_program() {
    let folder = Folder::with("keys.json", "{\"token\": \"hunter2\"}\n");
    folder.write("keys.txt", "hunter2\n");
    let (target, keys) = (folder.path().join("made.svg"), folder.path().join("keys.txt"));
    let [target, keys] = [&target, &keys].map(|path| path.display().to_string().replace('\\', "/"));
    for line in [
        "example keys.json".into(),
        "example keys.txt".into(),
        "output show tac keys.json | status 2".into(),
        format!("output show tokens '{keys}' --lang f90"),
        "report show tac keys.txt --lang tac".into(),
        format!("output show cfg sumsq.f90 -o '{target}'"),
        format!("output opt sumsq.f90 --out='{target}'"),
        "output lab start 1".into(),
    ] {
        refusal(&folder, &format!("## A\n{{{{#{line}}}}}\n"));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn words_that_a_figure_no_longer_bears_out_get_a_warning() {
    let folder = Folder::with("talk.md", TALK.replace("y = a * b", "y = a + b"));
    let outcome = folder.do10(&["slides", "talk.md", "-o", "deck.html"]);
    assert!(outcome.status == 0 && outcome.stderr.contains("no longer says \"2 becomes y = x\""), "{outcome:?}");
    assert_eq!(folder.do10(&["slides", "talk.md", "-o", "deck.html", "--check"]).status, 1);
    folder.write("talk.md", "## A\n{{#example sumsq.f90 | says goto}}\n");
    assert!(folder.do10(&["slides", "talk.md", "-o", "deck.html"]).stderr.contains("no longer says"));
}

#[test]
fn none_of_the_instructor_s_words_are_lost() {
    let slides = outline(
        "---\nsubtitle: Kept\n---\n# Title\n\n## A\n\n*p may alias *q, so 2*x + y*z, a**2 + b**2 and *this*\n\n\
         ```python title=\"a.py\"\nshown()\n```\n\n---\n\nNotes: For A.\n\n## B\n\n- item\n  ### inner\n",
    );
    assert_eq!(titles(&slides), ["Title", "A", "B", "inner"]);
    assert!(slides[0].has("Kept") && slides[1].has("shown()") && slides[2].has("item"));
    assert!(slides[1].has("*p may alias *q, so 2*x + y*z, a**2 + b**2 and this"), "{:?}", slides[1].lines);
    assert_eq!(slides[1].notes, "For A.");
}

#[test]
fn the_symbols_of_lattices_are_set_in_every_format() {
    let folder = Folder::with("talk.md", "## A\n\n∀x ∃y: x₁ ⊑ y ⊓ z ⇒ ⟦x⟧ ↦ ⊢ ∇ ✓\n");
    for output in ["deck.pdf", "deck.tex"] {
        let outcome = folder.do10(&["slides", "talk.md", "-o", output]);
        assert!(outcome.status == 0 && !outcome.stderr.contains("warning"), "{outcome:?}");
    }
    if installed("pdflatex") {
        folder.tool("pdflatex", &["-halt-on-error", "deck.tex"]);
    }
}

#[test]
fn two_programs_with_one_name_in_different_folders_stay_two() {
    let folder = Folder::with("talk.md", "## A\n{{#output equiv old/p.tac new/p.tac | status 1}}\n");
    for (name, value) in [("old", 1), ("new", 2)] {
        fs::create_dir(folder.path().join(name)).unwrap();
        folder.write(&format!("{name}/p.tac"), format!("x = {value}\n"));
    }
    assert!(slides(&folder, &["talk.md"])[1].has("differs"));
}

#[test]
fn a_bare_graph_is_drawn_in_its_own_deck_and_in_an_outline() {
    let folder = Folder::with("g.tac", "A -> B, C\nB -> D\nC -> D\nD -> A, Exit\n");
    let figures = ["picture show cfg", "picture show dom", "report show loops", "report show tac"];
    folder.write("talk.md", figures.map(|figure| format!("## T\n{{{{#{figure} g.tac}}}}\n")).concat());
    for (file, count) in [("g.tac", 2), ("talk.md", 5)] {
        let slides = slides(&folder, &[file]);
        assert!(slides.len() == count && slides[1..].iter().all(|slide| slide.count("C") > 0), "{:?}", titles(&slides));
    }
}

#[test]
fn a_question_about_a_figure_shows_its_blocks_and_a_numbered_block_is_called_one() {
    let figure = "results j\n1: j = 1 -> 2\n2: if j < 20 -> 3, 4\n3: print j -> 5\n4: j = k -> 5\n5: -> 2, Exit\n";
    let slides = slides(&Folder::with("f.tac", figure), &["f.tac", "-p", "sccp", "--questions"]);
    let questions: Vec<_> = slides.iter().filter(|slide| slide.title == "Your turn").collect();
    assert!(!questions.is_empty() && questions.iter().all(|slide| slide.has("Entry") && slide.has("Exit")));
    assert!(slides.iter().any(|slide| slide.notes.contains("no executable edge leads to block 4")));
}

#[test]
fn shading_that_was_asked_for_is_not_shown_again_for_the_pass() {
    let slides = slides(&example("lazy.tac"), &["lazy.tac", "-p", "lcm", "--show", "lcm", "--shade", "b + c"]);
    assert_eq!(slides.iter().filter(|slide| slide.has("Anticipated: b + c")).count(), 1);
}
