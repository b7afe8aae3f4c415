//! A deck from an instructor's outline. A figure's line is read as the command that it spells.

use std::cell::Cell;
use std::ops::Range;
use std::path::Path;

use clap::Parser;
use do10_ir::{Cfg, EntityRef, Program, Record, RoutineId};
use do10_lang::{Diagnostic, Language, Source, notation};
use do10_passes::Pipeline;
use do10_passes::analysis::Precision;
use do10_render::slides::outline::{Directive, Kind, Outline};
use do10_render::slides::{Deck, Figure, Options, Shows, Subject, Unfit};
use do10_render::views::{Make, Settings, View};
use do10_render::{Text, size};
use unicode_normalization::UnicodeNormalization;

use super::misses::{MOST_STEPS, Trial};
use super::printed::{BY_ENDING, printed};
use super::{Args, shows_tac, subject};
use crate::commands::show::{self, check_drawn, check_made, check_shading};
use crate::commands::{Command, run};
use crate::console::{diagnose, message};
use crate::failure::{Failure, Outcome};
use crate::input::{Loaded, ProgramArgs, read_program, read_text};
use crate::{Cli, analysis, built_in};

/// An `example` or an `output` with more lines than this is refused.
const MOST_LINES: usize = 200;

/// With whether any figure no longer says what the outline relies on.
pub(crate) fn deck(args: &Args) -> Outcome<(Deck, bool)> {
    let program = &args.program;
    if args.pipeline.is_given()
        || args.pipeline.machine
        || args.pipeline.alias != Precision::default()
        || !args.show.is_empty()
        || args.steps
        || !program.with.is_empty()
        || program.routine.is_some()
        || program.live.is_some()
        || args.conventions.shade.is_some()
    {
        return Err(Failure::refused(
            "an outline chooses its own passes, aliasing, views and steps, in the line of each figure",
        ));
    }
    if args.cache.is_some() {
        return Err(Failure::refused(
            "an outline asks for its own chart, as in `{{#report run loop.f90 -O2 --cache 1k,32,2 --set n=64}}`",
        ));
    }
    let mut text = read_text(&program.file)?;
    // Pasted text may have its accents apart from their letters, and spaces that Markdown does not take for any.
    text.text = text.text.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect();
    let outline = Outline::read(&text.text).map_err(|mistake| error(&text, mistake.span, mistake.message))?;
    let stem = program.file.file_stem().unwrap_or_default().to_string_lossy();
    let given = args.title.as_deref().filter(|title| !title.trim().is_empty());
    let title = given.or(outline.title.as_deref()).unwrap_or(&stem);

    for (name, _) in &outline.programs {
        if !outline
            .directives()
            .any(|directive| directive.args.iter().any(|arg| arg.ends_with(name) || notation::file_name(arg) == *name))
        {
            message(format_args!("warning: no figure uses `{name}`, so its block of code is on no slide"));
        }
    }

    let lecture = Lecture { args, text: &text, outline: &outline, has_stale_words: Cell::new(false) };
    let make = |directive: &Directive| {
        lecture.figure(directive).map_err(|failure| match failure {
            Failure::Refused(why) => error(&text, directive.span.clone(), why),
            _ => error(&text, directive.span.clone(), "this figure's program has errors".into()),
        })
    };
    let refuse = |span, unfit: Unfit| error(&text, span, unfit.to_string());
    let deck = Deck::of_outline(title, &outline, &args.options(), make, refuse)?;
    Ok((deck, lecture.has_stale_words.get()))
}

/// The argument parser's complaint, without its summary of usage.
fn in_one_line(error: clap::Error) -> Failure {
    let message = error.to_string();
    let is_summary = |paragraph: &&str| paragraph.starts_with("Usage") || paragraph.starts_with("For more");
    let complaint = message.trim_start_matches("error: ").split("\n\n").take_while(|paragraph| !is_summary(paragraph));
    Failure::refused(complaint.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "))
}

fn error(text: &Source, span: Range<usize>, message: String) -> Failure {
    Failure::reported(text, &[Diagnostic::error(span, message)])
}

struct Lecture<'a> {
    args: &'a Args,
    text: &'a Source,
    outline: &'a Outline,
    has_stale_words: Cell<bool>,
}

impl Lecture<'_> {
    fn figure(&self, directive: &Directive) -> Outcome<Figure> {
        if directive.kind == Kind::Example {
            return self.example(directive);
        }
        let words = ["do10"].into_iter().chain(directive.args.iter().map(String::as_str));
        let command = Cli::try_parse_from(words).map_err(in_one_line)?.command;
        let figure = match (directive.kind, command) {
            (Kind::Output, command) => return self.output(directive, &command),
            (_, Command::Show(show)) if matches!(show.view.make, Make::Routine(_)) => {
                self.view(directive.kind, show)?
            }
            (_, Command::Show(_)) => return Err(Failure::refused("this view of the source can only be an `output`")),
            (Kind::Report, Command::Opt(opt)) => {
                let settings = self.args.conventions.settings(opt.pipeline.alias);
                let loaded = self.read(&opt.program)?;
                let pipeline = opt.pipeline.displaying(1, &loaded)?;
                check_length(&loaded, &pipeline, &[])?;
                let subject = subject(loaded, &pipeline);
                // The passes on loop nests may have made more of it.
                if !subject.record.passes.is_empty() {
                    Deck::can_hold(size(&subject.record.original, &subject.routines)).map_err(Failure::refused)?;
                }
                Figure { subject, shows: Shows::Passes, options: Options { settings, ..self.options() } }
            }
            (Kind::Report, Command::Run(run)) => return self.misses(directive, &run),
            _ => {
                return Err(Failure::refused("a `report` is of `show`, `opt` or `run`, and a `picture` is of `show`"));
            }
        };
        if !directive.says.is_empty() {
            self.check_claims(directive, &printed(directive, &["--format", "md"], |name| self.text_of(name))?);
        }
        Ok(figure)
    }

    fn options(&self) -> Options {
        Options { steps: false, ..self.args.options() }
    }

    fn example(&self, directive: &Directive) -> Outcome<Figure> {
        let name = &directive.args[0];
        // A `.json` file may be anything.
        if self.own(name).is_none() && !notation::is_named_so(name) {
            let (source, language) = self.program(name)?;
            read_program(&source, language, &do10_lang::Options::default())?;
        }
        let text = self.text_of(name)?;
        self.check_claims(directive, &text);
        text_figure(without_opening_comment(&text), name, self.options())
    }

    fn output(&self, directive: &Directive, command: &Command) -> Outcome<Figure> {
        use Command::{Equiv, Opt, Passes, Run, Show, Why};
        if !matches!(command, Show(_) | Opt(_) | Why(_) | Run(_) | Equiv(_) | Passes(_)) {
            return Err(Failure::refused("an `output` is of `show`, `opt`, `why`, `run`, `equiv` or `passes`"));
        }
        let output = printed(directive, &[], |name| self.text_of(name))?;
        self.check_claims(directive, &output);
        let text = format!("$ do10 {}\n{output}", directive.args.join(" "));
        text_figure(&text, &format!("do10 {}", directive.args[0]), self.options())
    }

    fn misses(&self, directive: &Directive, run: &run::Args) -> Outcome<Figure> {
        let Some(shape) = run.cache else {
            return Err(Failure::refused(
                "a `report` of `run` charts cache misses; add --cache, or make it an `output`",
            ));
        };
        if run.is_replay() {
            return Err(Failure::refused("--like, --wide, --stand-ins and --unread are for an `output`, not a chart"));
        }
        let most_steps = run.max_steps.unwrap_or(MOST_STEPS);
        let trial = Trial { shape, launch: run.launch(), set: &run.set, arguments: &run.arguments, most_steps };
        let loaded = self.read(&run.program)?;
        let pipeline = run.pipeline.displaying(0, &loaded)?;
        let (subject, misses) = trial.subject(loaded, &pipeline)?;
        self.check_claims(directive, &misses.words());
        Ok(Figure { subject, shows: Shows::Misses, options: Options { misses: Some(misses), ..self.options() } })
    }

    fn view(&self, kind: Kind, mut show: show::Args) -> Outcome<Figure> {
        let own = show.settings();
        show.conventions = show.conventions.or(&self.args.conventions);
        let loaded = self.read(&show.program)?;
        let pipeline = show.pipeline.for_view(show.view, &loaded)?;
        check_length(&loaded, &show.view.cut(pipeline.clone()), &[show.view])?;
        let analysis = show.analysis(|name| self.analysis(&name.to_string_lossy()))?;
        let settings = Settings { facts: own.facts, analysis, ..show.conventions.settings(own.precision) };
        let mut settings = show.view.following(&pipeline, settings);
        let mut subject = subject(loaded, &show.view.cut(pipeline));
        let program = subject.record.replay();
        if let Some(why) = show.view.objection(&program, &settings) {
            return Err(Failure::Refused(why));
        }
        if let Some(name) = &show.block {
            let named = |&id: &RoutineId| Some((id, Cfg::new(&program[id]).block_named(name)?));
            let found = subject.routines.iter().find_map(named);
            let (id, block) = found.ok_or_else(|| Failure::Refused(format!("there is no block {name}")))?;
            (subject.routines, settings.block) = (vec![id], Some(block.index()));
        }
        let sheets = show.view.sheets(&program, &subject.routines, &settings);
        if settings.analysis.is_some() {
            check_made(&sheets)?;
        }
        check_shading(show.view, &sheets, &settings)?;
        if kind == Kind::Picture && sheets.iter().any(|sheet| !sheet.has_picture()) {
            return Err(Failure::Refused(format!("`{}` has no picture; make it a `report`", show.view.name)));
        }
        if kind == Kind::Picture {
            check_drawn(show.view, &sheets)?;
        }
        let shows = if kind == Kind::Report { Shows::View(show.view) } else { Shows::Picture(show.view) };
        Ok(Figure { subject, shows, options: Options { settings, steps: own.steps, ..self.options() } })
    }

    fn read(&self, args: &ProgramArgs) -> Outcome<Loaded> {
        if args.lang.is_some() {
            return Err(Failure::refused(BY_ENDING));
        }
        let (mut source, language) = self.program(&args.file.to_string_lossy())?;
        args.append_to(&mut source, language, |path| self.program(&path.to_string_lossy()))?;
        args.load_from(source, language, None)
    }

    fn own(&self, name: &str) -> Option<&str> {
        self.outline.programs.iter().find(|(own, _)| own == name).map(|(_, text)| text.as_str())
    }

    fn text_of(&self, name: &str) -> Outcome<String> {
        Ok(if notation::is_named_so(name) { self.analysis(name)?.text } else { self.program(name)?.0.text })
    }

    /// It is looked for as a program is. A name without the ending is given one.
    fn analysis(&self, name: &str) -> Outcome<Source> {
        let name = notation::file_name(name);
        match self.own(&name) {
            Some(text) => Ok(Source::new(name, text)),
            None => analysis::text(&self.args.program.file.with_file_name(""), Path::new(&name)),
        }
    }

    /// From the outline itself, or else a file beside it, or else the built-in examples. It must have a program's
    /// ending, so that an outline from elsewhere cannot put any other file on a slide.
    fn program(&self, name: &str) -> Outcome<(Source, Language)> {
        let language = Language::from_path(name)
            .ok_or_else(|| Failure::Refused(format!("`{name}` is not the name of a program, such as `loop.tac`")))?;
        let path = self.args.program.file.with_file_name("").join(name);
        let source = match (self.own(name), built_in::programs().find(|(file, _)| *file == name)) {
            (Some(text), _) => Source::new(name, text),
            (None, Some((_, text))) if !path.exists() => Source::new(name, text),
            _ => read_text(&path)?,
        };
        Ok((source, language))
    }

    /// The words around a figure may have gone stale since its program was edited.
    fn check_claims(&self, directive: &Directive, output: &str) {
        let plain = |text: &str| text.replace(['`', '|', '\\'], "").split_whitespace().collect::<Vec<_>>().join(" ");
        let output = plain(output);
        for claim in directive.says.iter().filter(|claim| !output.contains(&plain(claim))) {
            self.has_stale_words.set(true);
            let warning =
                Diagnostic::warning(directive.span.clone(), format!("this figure no longer says \"{claim}\""));
            diagnose(self.text, &[warning.help("check the words around it, and then change or remove the `says`")]);
        }
    }
}

/// Refuses a program whose 3AC is to be shown, and is too long.
fn check_length(loaded: &Loaded, pipeline: &Pipeline, views: &[&View]) -> Outcome {
    if !shows_tac(pipeline, views, loaded) {
        return Ok(());
    }
    Deck::can_hold(size(&loaded.program, &loaded.routines)).map_err(Failure::refused)
}

fn text_figure(text: &str, title: &str, options: Options) -> Outcome<Figure> {
    if text.lines().count() > MOST_LINES {
        return Err(Failure::Refused(format!("this has over {MOST_LINES} lines, which are too many for slides")));
    }
    let record = Record::of(Program::default());
    let subject =
        Subject { name: title.into(), source: text.into(), is_translated: false, record, routines: Vec::new() };
    Ok(Figure { subject, shows: Shows::Text(Text::new().code(title)), options })
}

/// It says what the program shows, which the lecture is about to.
fn without_opening_comment(text: &str) -> &str {
    let is_comment = |line: &str| ["!", "//", "#"].iter().any(|sign| line.starts_with(sign));
    &text[text.split_inclusive('\n').take_while(|line| is_comment(line)).map(str::len).sum()..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn all_of_an_opening_comment_is_dropped() {
        assert_eq!(super::without_opening_comment("// One\n// Two\nx = 1\n// Three\n"), "x = 1\n// Three\n");
    }
}
