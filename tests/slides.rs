//! Decks and pictures.

use std::fs;
use std::io::{Cursor, Read};
use std::path::Path;

use do10_ir::{Program, Record};
use do10_labs::generate::{Kind, generate};
use do10_lang::{Language, Source};
use do10_passes::Pipeline;
use do10_render::Graph;
use do10_render::picture::Picture;
use do10_render::slides::{Aspect, Deck, Options, Subject, Unfit};
use do10_render::views::{self, Settings, VIEWS};
use quick_xml::events::Event;

use crate::support::{Folder, installed};

const SUMSQ: &str = include_str!("../book/examples/sumsq.f90");
const AWKWARD: &str = r#"</script><b id=x> \input{x} 50% & $_#^~ "| --"#;
const FORMATS: [&str; 4] = ["deck.html", "deck.pdf", "deck.pptx", "deck.tex"];

fn optimised(name: &str, text: &str, pipeline: &Pipeline) -> (Record, Program) {
    let language = Language::from_path(Path::new(name)).unwrap();
    let mut program = do10_lang::read(&Source::new(name, text), language, &Default::default()).unwrap().program;
    (pipeline.record(&mut program), program)
}

fn deck(name: &str, text: &str, pipeline: &Pipeline, options: &Options) -> Result<Deck, Unfit> {
    let (record, _) = optimised(name, text, pipeline);
    let routines: Vec<_> = record.original.defined().map(|(id, _)| id).collect();
    let is_translated = !name.ends_with(".tac");
    Deck::new(name, &Subject { name: name.into(), source: text.into(), is_translated, record, routines }, options)
}

#[track_caller]
fn assert_sound(name: &str, text: &str, pipeline: &Pipeline, options: &Options) {
    for aspect in [Aspect::Wide, Aspect::Standard] {
        let deck = deck(name, text, pipeline, &Options { aspect, ..options.clone() }).unwrap();
        assert_eq!(deck.faults(), [""; 0], "{name}, {aspect:?}");
        assert_eq!((deck.undrawn(), deck.unset()), (None, None), "{name}");
    }
}

fn examples() -> impl Iterator<Item = (String, String)> {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/book/examples")).unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    files.map(|entry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap()))
}

/// The text of each element with this tag. It fails on XML that is not well formed.
fn texts(xml: &str, tag: &str) -> Vec<String> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut found = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(start) if start.name().as_ref() == tag => {
                let raw = reader.read_text(start.name()).unwrap();
                found.push(quick_xml::escape::unescape(&raw).unwrap().into_owned());
            }
            Event::Eof => return found,
            _ => {}
        }
    }
}

fn parts(pptx: Vec<u8>) -> Vec<(String, String)> {
    let mut zip = zip::ZipArchive::new(Cursor::new(pptx)).unwrap();
    let part = |n| {
        let (mut file, mut xml) = (zip.by_index(n).ok()?, String::new());
        file.read_to_string(&mut xml).unwrap();
        Some((file.name().unwrap().to_string(), xml))
    };
    (0..).map_while(part).collect()
}

/// Has the command write a deck of a program that prints this text.
fn printing(text: &str, output: &str) -> (Folder, String) {
    let folder = Folder::with("talk.f90", format!("print *, '{text}'\nend\n"));
    let outcome = folder.do10(&["slides", "talk.f90", "--title", text, "-o", output]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    (folder, outcome.stderr)
}

/// `None` if Poppler is not installed.
fn pdf_text(folder: &Folder) -> Option<String> {
    installed("pdftotext").then(|| folder.tool("pdftotext", &["-enc", "UTF-8", "deck.pdf", "-"]))
}

#[test]
fn the_classic_lecture_tells_its_story_in_order() {
    let deck = deck("sumsq.f90", SUMSQ, &Pipeline::level(1), &Options::default()).unwrap();
    insta::assert_snapshot!(deck.headings().join("\n"));
}

#[test]
fn every_example_fits_its_slides() {
    for (name, text) in examples() {
        assert_sound(&name, &text, &Pipeline::level(1), &Options::default());
    }
}

#[test]
fn every_pass_fits_its_slides() {
    let every = do10_passes::PASSES.iter().map(|pass| pass.name).collect::<Vec<_>>().join(",");
    let pipelines = [&every, "ssa,sccp,gvn,ssapre,copy,adce,unssa", "lcm,regalloc:2"];
    for (name, text) in examples().filter(|(name, _)| ["sumsq.f90", "swap.tac", "partial.tac"].contains(&name.as_str()))
    {
        for passes in pipelines {
            assert_sound(&name, &text, &Pipeline::parse(passes).unwrap(), &Options::default());
        }
    }
}

/// `SLIDES_SEEDS=100` tries more.
#[test]
fn random_programs_fit_their_slides_or_are_refused() {
    let seeds = std::env::var("SLIDES_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    let mut made = 0;
    for seed in 0..seeds {
        let aspect = if seed % 2 == 0 { Aspect::Standard } else { Aspect::Wide };
        for (name, kind) in [("random.f90", Kind::Fortran), ("random.tac", Kind::Fragment)] {
            let options = Options { aspect, ..Options::default() };
            if let Ok(deck) = deck(name, &generate(kind, seed).text, &Pipeline::level(2), &options) {
                assert_eq!(deck.faults(), [""; 0], "{name}, seed {seed}");
                made += 1;
            }
        }
    }
    assert!(made > 0);
}

#[test]
fn every_view_fits_its_slides() {
    for name in ["sumsq.f90", "partition.tac", "pointer.tac"] {
        let (_, text) = examples().find(|example| example.0 == name).unwrap();
        for view in VIEWS {
            assert_sound(name, &text, &Pipeline::level(0), &Options { show: vec![view], ..Options::default() });
        }
    }
}

#[test]
fn long_names_lines_and_listings_fit() {
    let name = "v".repeat(60);
    let wide = format!("do i = 1, n\n{name} = {name} + (n*4) * (n*4)\nprint *, '{}'\nend do\n", "word ".repeat(600));
    let long = format!("do i = 1, n\n{}end do\n", "k = k + i*4 + n*n\n".repeat(25));
    let branching: String = (1..25).map(|n| format!("if (k > {n}) m = m + k*2\n")).collect();
    let cases: String = (1..9).map(|n| format!("case ({n}000, {n}001, {n}002)\nm = {n} + 1\n")).collect();
    for text in [wide, long, branching, format!("select case (k)\n{cases}end select\n"), "end\n".into()] {
        let pipeline = Pipeline::parse("lcse,lconst,licm,sr,dce").unwrap();
        assert_sound(&format!("{}.f90", "long ".repeat(40)), &text, &pipeline, &Options::default());
    }
}

#[test]
fn steps_and_questions_add_slides() {
    let pipeline = Pipeline::parse("lcse").unwrap();
    let options = Options { steps: true, questions: true, ..Options::default() };
    assert_sound("sumsq.f90", SUMSQ, &Pipeline::level(1), &options);
    insta::assert_snapshot!(deck("sumsq.f90", SUMSQ, &pipeline, &options).unwrap().headings().join("\n"));
}

#[test]
fn a_pass_that_runs_twice_is_introduced_once() {
    let page = |passes| {
        let text = include_str!("../book/examples/partition.tac");
        deck("partition.tac", text, &Pipeline::parse(passes).unwrap(), &Options::default()).unwrap().html()
    };
    let introduction = "This is the pass <code>gcse</code>";
    let (once, twice) = (page("gcse,copy"), page("gcse,copy,gcse"));
    assert!(once.contains(introduction) && twice.contains("Global common subexpressions, again"));
    assert_eq!(once.matches(introduction).count(), twice.matches(introduction).count());
}

#[test]
fn a_routine_that_was_inlined_is_not_counted_as_a_saving() {
    let text = "read *, k\ncall twice(k)\nprint *, k\nend\nsubroutine twice(m)\nm = 2*m\nend\n";
    let headings = deck("a.f90", text, &Pipeline::parse("inline").unwrap(), &Options::default()).unwrap().headings();
    assert_eq!(headings.last().unwrap(), "twice: Inlining");
}

#[test]
fn powerpoint_has_titles_tables_and_notes() {
    let deck = deck("sumsq.f90", SUMSQ, &Pipeline::level(1), &Options::default()).unwrap();
    let parts = parts(deck.pptx());
    let under = |folder: &'static str| parts.iter().filter(move |part| part.0.starts_with(folder)).map(|part| &part.1);
    assert_eq!(under("ppt/slides/slide").count(), deck.headings().len());
    assert!(under("ppt/slides/slide").skip(1).all(|xml| xml.contains(r#"<p:ph type="title"/>"#)));
    assert!(under("ppt/slides/slide").any(|xml| xml.contains("<a:tbl>") && xml.contains("t1 = addr(a) - 4")));
    assert!(under("ppt/notesSlides/notesSlide").any(|xml| texts(xml, "a:t").concat().contains("Moved 4 to 2a")));

    // Every relationship leads to a part.
    for (name, xml) in parts.iter().filter(|part| part.0.ends_with(".rels")) {
        for target in xml.split("Target=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
            assert!(parts.iter().any(|part| part.0.ends_with(target.trim_start_matches("../"))), "{name}: {target}");
        }
    }
}

#[test]
fn each_edge_in_powerpoint_is_glued_to_its_two_blocks() {
    let text = include_str!("../book/examples/chapters/cytron.tac");
    let parts = parts(deck("cytron.tac", text, &Pipeline::level(0), &Options::default()).unwrap().pptx());
    let slide = &parts.iter().find(|part| part.0 == "ppt/slides/slide2.xml").unwrap().1;
    let end = |connector: &str, tag: &str| {
        let mut values = connector.split_once(tag).unwrap().1.split('"').skip(1).step_by(2);
        let (id, site) = (values.next().unwrap(), values.next().unwrap());
        let shape = slide.split("<p:sp>").find(|shape| shape.contains(&format!("<p:cNvPr id=\"{id}\""))).unwrap();
        assert!(shape.matches("<a:cxn ").count() > site.parse().unwrap());
        shape.split_once("<a:t>").unwrap().1.split([' ', '<']).next().unwrap().to_owned()
    };
    let edges =
        slide.split("<p:cxnSp>").skip(1).map(|edge| format!("{}>{}", end(edge, "<a:stCxn"), end(edge, "<a:endCxn")));
    assert_eq!(
        edges.collect::<Vec<_>>().join(" "),
        "Entry>B1 B1>B2 B2>B3 B2>B7 B3>B4 B3>B5 B4>B6 B5>B6 B6>B8 B7>B8 B8>B9 B9>B10 B9>B11 B10>B11 B11>B9 B11>B12 \
         B12>B2 B12>Exit"
    );
}

#[test]
fn program_text_stays_text_in_html() {
    let page = printing(AWKWARD, "deck.html").0.read("deck.html");
    assert!(!page.contains("<b id") && page.matches("</script>").count() == 1);
    let slides = &page[page.find("<section").unwrap()..page.find("<nav>").unwrap()];
    assert!(texts(slides, "tspan").contains(&format!("print *, '{AWKWARD}'")));
}

#[test]
fn program_text_stays_text_in_powerpoint() {
    let (folder, _) = printing(&format!("{AWKWARD}\u{1}"), "deck.pptx");
    let parts = parts(fs::read(folder.path().join("deck.pptx")).unwrap());
    assert!(parts.iter().all(|(_, xml)| !xml.contains('\u{1}')));
    let runs: Vec<String> = parts.iter().flat_map(|(_, xml)| texts(xml, "a:t")).collect();
    assert!(runs.iter().any(|run| run.starts_with(&format!("print *, '{AWKWARD}"))));
}

#[test]
fn program_text_stays_text_in_latex() {
    let (folder, _) = printing(AWKWARD, "deck.tex");
    let document = folder.read("deck.tex");
    assert!(document.contains(r"\textbackslash{}input\{x\}") && !document.contains(r"\input"));
    if installed("pdflatex") {
        folder.tool("pdflatex", &["-halt-on-error", "deck.tex"]);
        assert!(pdf_text(&folder).is_none_or(|text| text.contains(r"\input{x} 50% &")));
    }
}

#[test]
fn a_character_outside_the_fonts_is_reported_and_can_be_copied() {
    for (output, warns) in FORMATS.into_iter().zip([false, true, false, true]) {
        let (folder, messages) = printing("φ ∅ 語", output);
        assert_eq!(messages.contains("lack 語 (U+8A9E), so"), warns, "{output}: {messages}");
        if output == "deck.pdf"
            && let Some(text) = pdf_text(&folder)
        {
            assert!(text.contains("print *, 'φ ∅ 語'"));
        }
    }
}

#[test]
fn output_repeats_byte_for_byte() {
    for output in FORMATS {
        let [first, second] = [(); 2].map(|()| {
            let folder = Folder::with("sumsq.f90", SUMSQ);
            folder.do10(&["slides", "sumsq.f90", "-o", output]).ok();
            fs::read(folder.path().join(output)).unwrap()
        });
        assert!(first == second, "{output}");
    }
}

#[test]
fn a_failed_run_leaves_an_earlier_deck_and_nothing_else() {
    let folder = Folder::with("deck.pptx", "last year's");
    folder.write("broken.f90", "x = = 1\n");
    folder.write("large.f90", "k = k + 1\n".repeat(300));
    folder.write("sumsq.f90", SUMSQ);
    folder.write("taken.pdf/file", "");
    let failures = [
        ("broken.f90", "deck.pptx", "broken.f90:1"),
        ("large.f90", "deck.pptx", "too many for a deck"),
        ("sumsq.f90", "taken.pdf", "cannot write taken.pdf"),
        ("sumsq.f90", "missing/deck.pdf", "cannot write missing/deck.pdf"),
        ("sumsq.f90", "deck.key", "end it in .pptx, .pdf, .tex or .html"),
        ("sumsq.f90", "sumsq.f90", "is the program being read"),
    ];
    for (input, output, cause) in failures {
        let outcome = folder.do10(&["slides", input, "-o", output]);
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{outcome:?}");
    }
    assert_eq!(folder.read("deck.pptx"), "last year's");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 5);
}

#[test]
fn a_program_too_large_is_told_what_to_leave_out() {
    let routine = |name: &str, lines| format!("subroutine {name}(k, m)\n{}end\n", "k = k + m*m\n".repeat(lines));
    let folder = Folder::with("two.f90", routine("large", 66) + &routine("small", 2));
    let refusal = |args: &[&str]| folder.do10(&[&["slides", "two.f90", "-o", "deck.html"], args].concat());
    assert!(refusal(&[]).stderr.contains("`--routine small`"));
    assert!(
        refusal(&["--routine", "large", "--steps"]).stderr.contains("leave out --steps, name fewer passes with -p")
    );
    refusal(&["--routine", "small"]).ok();
}

#[test]
fn before_and_after_share_a_layout() {
    let (record, after) = optimised("sumsq.f90", SUMSQ, &Pipeline::parse("lcse,lcopy,ldce,licm").unwrap());
    let graphs = [&record.original, &after].map(|program| Graph::flow(program, program.entry().unwrap()));
    let [before, after] = Picture::pair(&graphs).unwrap().map(|picture| picture.svg());
    let line_of = |svg: &str, words: &str| svg.lines().find(|line| line.contains(words)).unwrap().to_owned();
    for words in ["<svg", "if i &gt; n goto", "Exit"] {
        assert_eq!(line_of(&before, words), line_of(&after, words));
    }
    assert_ne!(before, after);
}

#[test]
fn the_points_to_graph_follows_a_pointer_to_a_pointer() {
    let folder = Folder::with("chain.tac", "p = &x\nq = &p\nr = *q\n*r = 1\n*p = 2\nprint x\n");
    let svg = folder.do10(&["show", "alias", "chain.tac", "--format", "svg"]).ok();
    let mut nodes = texts(&svg, "tspan");
    nodes.sort();
    assert_eq!(nodes, ["p", "q", "r", "x"]);
    // A shaft and a head each for q → p, p → x and r → x.
    assert_eq!(svg.matches("<path").count(), 6);
}

/// `INSTA_UPDATE=always` redraws it.
#[test]
fn the_picture_in_the_readme_is_up_to_date() {
    let (record, after) = optimised("sumsq.f90", SUMSQ, &Pipeline::level(1));
    let drawn = [("Before", &record.original), ("After do10 opt -O1", &after)].map(|(caption, program)| {
        (caption.into(), Picture::graph(&Graph::flow(program, program.entry().unwrap())).unwrap())
    });
    let svg = Picture::beside(drawn.into()).svg();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/book/src/sumsq.svg");
    if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        fs::write(path, &svg).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == svg, "book/src/sumsq.svg is stale");
}

#[test]
fn an_edited_deck_is_kept_and_an_untouched_one_is_replaced() {
    let folder = Folder::with("a.tac", "x = 1 + 2\n");
    for ending in ["pptx", "pdf", "tex", "html"] {
        let (deck, kept) = (format!("d.{ending}"), folder.path().join(format!("d.edited-1.{ending}")));
        folder.do10(&["slides", "a.tac", "-o", &deck]).ok();
        folder.do10(&["slides", "a.tac", "--title", "Again", "-o", &deck]).ok();
        assert!(!kept.exists());

        let mut edited = std::fs::read(folder.path().join(&deck)).unwrap();
        edited[100] ^= 1;
        folder.write(&deck, &edited);
        let said = folder.do10(&["slides", "a.tac", "-o", &deck]).stderr;
        assert!(said.contains(&format!("it is now d.edited-1.{ending}")), "{said}");
        assert_eq!(std::fs::read(kept).unwrap(), edited);
    }
}

fn stepping(view: &str) -> Options {
    let settings = Settings { registers: Some(3), ..Settings::default() };
    Options { show: vec![views::find(view).unwrap()], steps: true, settings, ..Options::default() }
}

#[test]
fn every_algorithm_s_steps_fit_their_slides() {
    let programs = [
        ("largest.tac", include_str!("../book/examples/chapters/largest.tac")),
        ("partial.tac", include_str!("../book/examples/partial.tac")),
        ("indirect.tac", include_str!("../book/examples/chapters/indirect.tac")),
    ];
    // These programs have no frame, no loop of one block, and no loop nest. `flow` needs an analysis.
    let left_out = ["hssa", "unssa", "frame", "modulo", "deps", "flow"];
    for view in VIEWS.iter().filter(|view| view.options.contains(&"--steps") && !left_out.contains(&view.name)) {
        let mut grew = false;
        for (name, text) in programs {
            let (none, options) = (Pipeline::level(0), stepping(view.name));
            assert_sound(name, text, &none, &options);
            let length =
                |steps| deck(name, text, &none, &Options { steps, ..options.clone() }).unwrap().headings().len();
            grew |= length(true) > length(false);
        }
        assert!(grew, "`{}` has no slides for its steps", view.name);
    }
}

#[test]
fn each_of_the_machine_s_passes_comes_after_its_algorithm() {
    let (name, text) = examples().find(|example| example.0 == "saxpy.f90").unwrap();
    let pipeline = Pipeline::parse("rotate,jumps,pointers,adce,select,overlap,allocate:4,frame,schedule").unwrap();
    assert_sound(&name, &text, &pipeline, &Options::default());
    let headings = deck(&name, &text, &pipeline, &Options::default()).unwrap().headings();
    let first = |title: &str| headings.iter().position(|heading| heading.starts_with(title)).expect(title);
    for pass in
        ["select", "overlap", "allocate", "frame", "schedule"].map(|name| do10_passes::Pass::named(name).unwrap())
    {
        for view in pass.relies_on {
            assert!(first(views::find(view).unwrap().title) < first(pass.title), "{view}");
        }
    }
    // Instructions are not weighed against statements.
    assert!(!headings.iter().any(|heading| heading.starts_with("What")), "{headings:?}");
}

#[test]
fn the_steps_of_a_frame_and_of_a_modulo_schedule_fit_their_slides() {
    let (call, squares) =
        ("k = 1\ncall f(k, 2)\n", "L: t1 = x[i]\nt2 = t1 * t1\nx[i] = t2\ni = i + 4\nif i < n goto L\n");
    for (view, name, text, phase) in
        [("frame", "a.f90", call, "Laying out"), ("modulo", "a.tac", squares, "its bounds")]
    {
        assert_sound(name, text, &Pipeline::level(0), &stepping(view));
        let headings = deck(name, text, &Pipeline::level(0), &stepping(view)).unwrap().headings();
        assert!(headings.iter().any(|heading| heading.contains(phase)), "{headings:?}");
    }
}

#[test]
fn colouring_is_drawn_at_every_step_with_the_registers_of_its_pass() {
    let (appel, pipeline) = (include_str!("../book/examples/appel.tac"), Pipeline::parse("colour:4").unwrap());
    // It is shown once, though it is both asked for and relied on.
    let options = stepping("colouring");
    assert_sound("appel.tac", appel, &pipeline, &options);
    let deck = deck("appel.tac", appel, &pipeline, &options).unwrap();
    let count = |title: &str| deck.headings().iter().filter(|heading| *heading == title).count();
    assert_eq!(
        [count("Graph colouring: Taking the graph apart"), count("Graph colouring: Selecting colours")],
        [11, 8]
    );
    assert!(deck.html().contains("It takes 4 registers") && deck.flaws().is_empty());
}

#[test]
fn an_outline_can_pick_one_tree_block_or_loop() {
    let outline = "# Machines\n\n\
        ## Tiles\n{{#picture show tiles sumsq.f90 --munch | part \"The tree of 12\"}}\n\n\
        ## Colours\n{{#picture show colouring appel.tac --registers 4 | says \"nothing is spilled\"}}\n\n\
        ## Frame\n{{#picture show frame quicksort.f90 --routine quick}}\n\n\
        ## Loop\n{{#report show modulo saxpy.f90 -O2 | part \"reservation table\"}}\n";
    let outcome = Folder::with("talk.md", outline).do10(&["slides", "talk.md", "--check", "-o", "deck.html"]);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, "Wrote 5 slides to deck.html\n"));
}

#[test]
fn leaving_ssa_is_shown_just_before_its_pass() {
    let (swap, passes) = (include_str!("../book/examples/swap.tac"), Pipeline::parse("ssa,copy,dce,unssa").unwrap());
    assert_sound("swap.tac", swap, &passes, &stepping("unssa"));
    let headings = deck("swap.tac", swap, &passes, &stepping("unssa")).unwrap().headings();
    let first = |words: &str| headings.iter().position(|heading| heading.starts_with(words)).unwrap();
    assert!(first("Copy propagation") < first("Out of SSA form: Sharing names"));
    assert!(first("Out of SSA form: Copies on the edges") < first("Out of SSA form: step 1"));
}

#[test]
fn steps_that_would_overflow_a_deck_are_left_out_with_a_warning() {
    let text: String = (0..60).map(|n| format!("x{n} = x{} + 1\nif x{n} > y goto L{n}\nL{n}:\n", n / 2)).collect();
    let folder = Folder::with("long.tac", text);
    let outcome = folder.do10(&["slides", "long.tac", "-O0", "--show", "sccp,numbers", "--steps", "-o", "deck.html"]);
    assert_eq!(outcome.status, 0);
    assert!(outcome.stderr.contains("shown without their steps"), "{}", outcome.stderr);
}

#[test]
fn a_long_descent_has_slides_for_its_first_rounds_and_its_last() {
    let folder = Folder::with("p.tac", "results i\ni = 0\nL: if i >= 100 goto exit\ni = i + 1\ngoto L\n");
    folder.do10(&["slides", "p.tac", "-O0", "--show", "ranges", "--no-widening", "-o", "p.html"]).ok();
    let deck = folder.read("p.html");
    assert!(deck.contains("Round 4") && !deck.contains("Round 50") && deck.contains("that are not shown"));
}

#[test]
fn a_routine_s_source_is_whole_beside_interfaces_and_modules() {
    let text = "module m\ncontains\nsubroutine app(f)\ninterface\nsubroutine f()\nend subroutine\nend interface\n\
                call f()\nend subroutine\nend module\nprogram p\nprint *, 1\nend\n";
    let folder = Folder::with("p.f90", text);
    folder.do10(&["slides", "p.f90", "-O0", "-o", "p.html"]).ok();
    let deck = folder.read("p.html");
    assert!(deck.contains("subroutine app(f)") && !deck.contains("end module"));
}

#[test]
fn a_name_that_would_fill_several_slides_is_refused() {
    let outcome = Folder::with("a.tac", "x".repeat(5_001) + " = a + b\n").do10(&["slides", "a.tac", "-o", "a.html"]);
    assert!(outcome.status == 2 && outcome.stderr.contains("over 5000 characters"), "{outcome:?}");
}
