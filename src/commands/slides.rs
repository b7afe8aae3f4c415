//! `do10 slides`

mod lecture;
mod misses;
mod printed;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use do10_course::output::Seal;
use do10_ir::Record;
use do10_ir::run::Calls;
use do10_ir::run::cache::CacheShape;
use do10_passes::Pipeline;
use do10_render::slides::{Aspect, Deck, Options, Subject, Theme, Unfit};
use do10_render::views::{Make, OWN, VIEWS, View};
use do10_render::{counted, size};

use super::run::Launch;
use super::show::{check_made, check_shading, view_parser};
use crate::analysis;
use crate::console::message;
use crate::conventions::ConventionArgs;
use crate::disk::write_file;
use crate::failure::{Failure, Outcome};
use crate::input::{Loaded, ProgramArgs};
use crate::pipeline::PipelineArgs;
use misses::{MOST_STEPS, Trial};

const EXAMPLES: &str = "\
FILE is a program, or your own outline of a lecture in Markdown. For a program, the \
pipeline is -O1 unless you give another.

Examples:
  do10 slides sumsq.f90 -o lecture.pptx                    The classic lecture, to present or edit
  do10 slides sumsq.f90 -p licm --steps -o licm.html       One pass, an edit at a time
  do10 slides sumsq.f90 -O0 --show reach,dom -o flow.pdf   Two analyses, round by round
  do10 slides sumsq.f90 -O0 --show ssa --steps -o ssa.pdf  An algorithm, a step at a time
  do10 slides matmul.f90 -p tile:3 -o tiles.pdf            A pass on loop nests, as Fortran
  do10 example --lectures course                           A lecture for each lab, to edit
  do10 slides course/05-liveness.md -o week5.pptx          One of those";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// The deck to write: .pptx, .pdf, .tex or .html
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Add these analyses of the original program, round by round
    #[arg(long, value_name = "VIEWS", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = view_parser(VIEWS.iter().filter(|view| matches!(view.make, Make::Routine(_)))))]
    show: Vec<&'static View>,
    /// For --show flow, lattice or paths: the file of an analysis that you have written, or an example's name
    #[arg(long, value_name = "SPEC", requires = "show")]
    analysis: Option<PathBuf>,
    /// For --show lattice or paths: the built-in analysis that they are of [default: constants]
    #[arg(long, value_name = "VIEW", ignore_case = true, requires = "show", conflicts_with = "analysis")]
    #[arg(value_parser = view_parser(VIEWS.iter().filter(|view| view.overlays)))]
    facts: Option<&'static View>,
    /// One edit of a pass, or one step of an analysis, to a slide
    #[arg(long)]
    steps: bool,
    /// Put a question before each answer
    #[arg(long)]
    questions: bool,
    /// Chart each array's misses before and after the passes, in a cache such as 32k,64,8
    #[arg(long, value_name = "SIZE,LINE,WAYS")]
    cache: Option<CacheShape>,
    /// An input of the runs that --cache makes, such as n=64
    #[arg(long, value_name = "NAME=VALUE", requires = "cache")]
    set: Vec<String>,
    /// Tell of any slide that is hard to present, and then end with status 1
    #[arg(long)]
    check: bool,
    /// The deck's title [default: from the file's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The shape of a slide
    #[arg(long, value_enum, default_value = "16:9")]
    aspect: Shape,
    /// Dark on light, or light on dark
    #[arg(long, value_enum, default_value = "light")]
    theme: Colours,
    #[command(flatten)]
    conventions: ConventionArgs,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Shape {
    #[value(name = "16:9")]
    Wide,
    #[value(name = "4:3")]
    Standard,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Colours {
    Light,
    Dark,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Pptx,
    Pdf,
    Tex,
    #[value(alias = "htm")]
    Html,
}

pub(crate) fn run(args: Args) -> Outcome {
    let format = args.format()?;
    let is_outline = args.program.file.extension().is_some_and(|ending| {
        args.program.lang.is_none() && ["md", "markdown"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    });
    let (deck, has_stale_words) = if is_outline { lecture::deck(&args)? } else { (args.story()?, false) };
    let (bytes, seal, warning) = match format {
        Format::Pptx => (deck.pptx(), Seal::ZipComment, None),
        Format::Pdf => (deck.pdf(), Seal::PERCENT, deck.undrawn()),
        Format::Tex => (deck.beamer().into(), Seal::PERCENT, deck.unset()),
        Format::Html => (deck.html().into(), Seal::MARKUP, None),
    };
    write_file(&args.output, &bytes, Some(seal))?;
    for warning in [deck.abridged(), warning].into_iter().flatten() {
        message(format_args!("warning: {warning}"));
    }
    message(format_args!("Wrote {} to {}", counted(deck.headings().len(), "slide"), args.output.display()));
    let flaws = if args.check { [deck.faults(), deck.flaws()].concat() } else { Vec::new() };
    flaws.iter().for_each(message);
    if !flaws.is_empty() || args.check && has_stale_words { Err(Failure::Negative) } else { Ok(()) }
}

/// The program, with the record of its passes.
fn subject(mut loaded: Loaded, pipeline: &Pipeline) -> Subject {
    let record = loaded.optimise(|program| pipeline.record(program));
    recorded(loaded, record)
}

/// Whether slides of these passes and views have 3AC on them, so that its length matters.
fn shows_tac(pipeline: &Pipeline, views: &[&View], loaded: &Loaded) -> bool {
    let asks_for_fortran = loaded.program.origin.is_some() && !(pipeline.is_empty() && views.is_empty());
    !asks_for_fortran || !pipeline.clone().past_nests().is_empty() || views.iter().any(|view| !view.is_of_fortran())
}

fn recorded(loaded: Loaded, record: Record) -> Subject {
    let Loaded { source, language, routines, .. } = loaded;
    Subject { name: source.name, source: source.text, is_translated: language.is_worth_showing(), record, routines }
}

impl Args {
    fn story(&self) -> Outcome<Deck> {
        let (loaded, mut options) = (self.program.load()?, self.options());
        let text_of = |name: &Path| analysis::text(Path::new(""), name);
        // With an analysis, `lattice` and `paths` are of that.
        options.settings.facts = self.analysis.as_ref().map(|_| &OWN).or(self.facts);
        let views = [&self.show[..], options.settings.facts.as_slice()].concat();
        options.settings.analysis = analysis::for_views(&views, self.analysis.as_deref(), text_of)?;
        let smallest = loaded.routines.iter().map(|&id| &loaded.program[id]).min_by_key(|routine| routine.len());
        let smallest = smallest.filter(|_| loaded.routines.len() > 1).map(|routine| routine.name.to_string());
        let (title, pipeline) = (self.title(&loaded), self.pipeline.displaying(1, &loaded)?);
        if shows_tac(&pipeline, &options.show, &loaded) {
            Deck::can_hold(size(&loaded.program, &loaded.routines)).map_err(|error| self.advice(error, &smallest))?;
        }
        for view in options.show.iter().filter(|_| options.settings.shade.is_some() || options.settings.facts.is_some())
        {
            let sheets = view.sheets(&loaded.program, &loaded.routines, &options.settings);
            check_made(&sheets)?;
            check_shading(view, &sheets, &options.settings)?;
        }
        let subject = match self.trial() {
            Some(trial) => {
                let (subject, misses) = trial.subject(loaded, &pipeline)?;
                options.misses = Some(misses);
                subject
            }
            None => subject(loaded, &pipeline),
        };
        Deck::new(&title, &subject, &options).map_err(|error| self.advice(error, &smallest))
    }

    fn trial(&self) -> Option<Trial<'_>> {
        let launch = Launch { is_of_routine: self.program.routine.is_some(), calls: Calls::ONCE };
        Some(Trial { shape: self.cache?, launch, set: &self.set, arguments: &[], most_steps: MOST_STEPS })
    }

    fn format(&self) -> Outcome<Format> {
        let (path, name) = (&self.output, self.output.display());
        self.program.protect(path)?;
        let format = path.extension().and_then(|ending| Format::from_str(ending.to_str()?, true).ok());
        format.ok_or_else(|| {
            Failure::Refused(format!("cannot tell a format from the name {name}; end it in .pptx, .pdf, .tex or .html"))
        })
    }

    fn title(&self, loaded: &Loaded) -> String {
        let routine = self.program.routine.as_ref().map(|_| loaded.program[loaded.routines[0]].name.as_str().into());
        let file = self.program.file.file_stem().filter(|&stem| stem != "-").map(|stem| stem.to_string_lossy());
        let given = self.title.clone().filter(|title| !title.trim().is_empty());
        given.unwrap_or_else(|| format!("Optimising {}", routine.or(file).unwrap_or("a program".into())))
    }

    fn options(&self) -> Options {
        Options {
            aspect: if self.aspect == Shape::Wide { Aspect::Wide } else { Aspect::Standard },
            theme: if self.theme == Colours::Light { Theme::Light } else { Theme::Dark },
            show: self.show.clone(),
            settings: self.conventions.settings(self.pipeline.alias),
            steps: self.steps || self.conventions.imply_steps(),
            questions: self.questions,
            misses: None,
            stops_at_nests: false,
        }
    }

    /// `smallest` is the routine to suggest, if there are several.
    fn advice(&self, error: Unfit, smallest: &Option<String>) -> Failure {
        let routine = match smallest {
            Some(name) => format!("choose one routine, as in `--routine {name}`"),
            None => "move the part that matters into a file or routine of its own, and name that with --routine".into(),
        };
        let passes = match error {
            Unfit::Letters => return Failure::Refused(error.to_string()),
            Unfit::Slides if self.steps => "leave out --steps, name fewer passes with -p, or ",
            Unfit::Slides => "name fewer passes with -p, or ",
            _ => "",
        };
        Failure::Refused(format!("{error}; {passes}{routine}"))
    }
}
