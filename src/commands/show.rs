//! `do10 show`

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use do10_course::output::Seal;
use do10_ir::dataflow::spec::Spec;
use do10_ir::{Cfg, EntityRef};
use do10_lang::{Source, fortran};
use do10_passes::analysis::own::NotMonotone;
use do10_render::format::{dot, json, latex, markdown};
use do10_render::views::{self, Make, Settings, Sheet, VIEWS, View};
use do10_render::{Graph, Terminal, listing};

use crate::analysis;
use crate::console::{Console, message};
use crate::conventions::ConventionArgs;
use crate::disk::write_file;
use crate::failure::{Failure, Outcome};
use crate::input::{Loaded, ProgramArgs};
use crate::pipeline::PipelineArgs;

const EXAMPLES: &str = "\
The pipeline is -O0 unless you give another. Every view can be text, json, md or \
latex; one that is a graph can also be dot, svg, png, pdf or tikz. The views from tiles on \
show how a pass works, so they stop the pipeline just before it.

Examples:
  do10 show cfg sumsq.f90 -o cfg.svg         The flow graph as a picture
  do10 show live sumsq.f90 --per statement   Live variables at each statement
  do10 show reach sumsq.f90 --steps          Every step of the analysis
  do10 show live sumsq.f90 --solver worklist Likewise, with a worklist
  do10 show ssa sumsq.f90 --steps            Placing phis, and then renaming
  do10 show cfg sumsq.f90 --facts avail      The flow graph with facts on it
  do10 show flow gcd.f90 --analysis my.flow  An analysis that you have written
  do10 show tac sumsq.f90 -p ssa             The listing in SSA form
  do10 show colouring appel.tac --registers 4 --steps
                                             Graph colouring, with its stack
  do10 show schedule saxpy.f90 -O2           What is ready in each cycle";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[arg(ignore_case = true, value_parser = view_parser(VIEWS.iter()))]
    pub(super) view: &'static View,
    #[command(flatten)]
    pub(super) program: ProgramArgs,
    /// Every step on the way to the answer
    #[arg(long)]
    steps: bool,
    /// How to write it [default: text, or what the ending of --output says]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// For ast: each expression's type, with conversions made explicit
    #[arg(long)]
    typed: bool,
    /// For cfg: lay this view's facts over the graph. For lattice and paths: the analysis [default: constants]
    #[arg(long, value_name = "VIEW", ignore_case = true, conflicts_with = "entry_exit")]
    #[arg(value_parser = view_parser(VIEWS.iter().filter(|view| view.overlays)))]
    facts: Option<&'static View>,
    /// For flow, cfg, lattice and paths: the file of an analysis that you have written, or an example's name, such as parity
    #[arg(long, value_name = "SPEC")]
    analysis: Option<PathBuf>,
    /// For dag, lattice, tiles, schedule and modulo: only this block, such as B3
    #[arg(long)]
    pub(super) block: Option<String>,
    #[command(flatten)]
    pub(super) conventions: ConventionArgs,
    #[command(flatten)]
    pub(super) pipeline: PipelineArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    #[value(aliases = ["txt", "tac"])]
    Text,
    Json,
    #[value(alias = "markdown")]
    Md,
    #[value(alias = "tex")]
    Latex,
    #[value(alias = "gv")]
    Dot,
    Svg,
    Png,
    Pdf,
    Tikz,
}

pub(crate) fn view_parser(views: impl Iterator<Item = &'static View>) -> impl TypedValueParser<Value = &'static View> {
    let names = PossibleValuesParser::new(views.map(|view| PossibleValue::new(view.name).help(view.title)));
    names.try_map(|name| views::find(&name).ok_or("there is no such view"))
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let format = args.format()?;
    let analysis = args.analysis(|name| analysis::text(Path::new(""), name))?;
    let mut settings = Settings { analysis, ..args.settings() };
    let view = args.view;
    if !matches!(view.make, Make::Routine(_)) && !args.pipeline.chosen(0)?.is_empty() {
        message(format_args!("note: passes make no difference to `{}`, which shows the source", view.name));
    }
    let sheets = match view.make {
        Make::Tokens(make) => {
            let (source, language) = args.program.source()?;
            let tokens = fortran::tokens(&source, language).map_err(|errors| Failure::reported(&source, &errors))?;
            vec![make(&source.text, &tokens)]
        }
        Make::Trees(make) => {
            let Loaded { source, language, program, routines } = args.program.load()?;
            let trees = fortran::syntax_tree(&source, language, args.typed)
                .map_err(|errors| Failure::reported(&source, &errors))?;
            let wanted = program.defined().zip(trees).filter(|((id, _), _)| routines.binary_search(id).is_ok());
            wanted.map(|(_, tree)| make(&tree)).collect()
        }
        Make::Routine(_) => {
            let mut loaded = args.program.load()?;
            let pipeline = args.pipeline.for_view(view, &loaded)?;
            settings = view.following(&pipeline, settings);
            loaded.optimise(|program| view.cut(pipeline).run(program));
            if let Some(why) = view.objection(&loaded.program, &settings) {
                return Err(Failure::Refused(why));
            }
            if view.name == views::TAC.name && format == Format::Text {
                return args.write(listing::listing_of(&loaded.program, &loaded.routines).as_bytes(), format, console);
            }
            match args.block.as_ref().filter(|_| view.options.contains(&"--block")) {
                Some(name) => sheets_of_block(view, &loaded, name, &settings)?,
                None => view.sheets(&loaded.program, &loaded.routines, &settings),
            }
        }
    };

    check_made(&sheets)?;
    check_shading(view, &sheets, &settings)?;
    let is_words = matches!(format, Format::Text | Format::Json | Format::Md | Format::Latex);
    if is_words && sheets.iter().any(|sheet| !sheet.shadings.is_empty()) {
        message("note: --shade shows only in a picture; add -o FILE.svg");
    }
    if !is_words && view.is_of_fortran() {
        check_drawn(view, &sheets)?;
        sheets.iter().flat_map(|sheet| &sheet.notes).for_each(|note| message(format_args!("note: {}", note.quoted())));
    }
    let terminal = if args.output.is_some() { Terminal::new(80, false) } else { console.terminal() };
    args.write(&written(view, sheets, format, terminal)?, format, console)
}

/// Refuses a view that could not be made. That is for its size, unless the analysis is at fault.
pub(super) fn check_made(sheets: &[Sheet]) -> Outcome {
    match sheets.iter().find_map(|sheet| sheet.refusal.as_ref()) {
        Some(why) if why.starts_with(NotMonotone::OPENING) || why.starts_with(views::NO_ANSWER) => {
            Err(Failure::refused(why))
        }
        Some(why) => Err(Failure::Refused(format!("{why}; try one routine with --routine, or a shorter program"))),
        None => Ok(()),
    }
}

/// Refuses a picture of loops if every loop had to be left out of it.
pub(super) fn check_drawn(view: &View, sheets: &[Sheet]) -> Outcome {
    let is_blank =
        view.is_of_fortran() && sheets.iter().all(|sheet| sheet.plates.is_empty() && sheet.spaces.is_empty());
    let reasons: Vec<String> = sheets.iter().flat_map(|sheet| &sheet.notes).map(|note| note.quoted()).collect();
    if is_blank && !reasons.is_empty() {
        return Err(Failure::Refused(format!("there is nothing to draw. {}", reasons.join(" "))));
    }
    Ok(())
}

/// Refuses to shade for something that is in none of the sets.
pub(super) fn check_shading(view: &View, sheets: &[Sheet], settings: &Settings) -> Outcome {
    let Some(wanted) = settings.shade.as_ref().filter(|_| view.options.contains(&"--shade")) else { return Ok(()) };
    if sheets.iter().any(|sheet| !sheet.shadings.is_empty()) {
        return Ok(());
    }
    let members: Vec<_> = sheets.iter().flat_map(Sheet::members).collect();
    let members: Vec<&str> = members.iter().map(|member| member.as_str()).collect();
    Err(Failure::unknown("set member", wanted, &members))
}

/// The view of the block of this name, in each routine that has one.
fn sheets_of_block(view: &View, loaded: &Loaded, name: &str, settings: &Settings) -> Outcome<Vec<Sheet>> {
    let mut sheets = Vec::new();
    for &id in &loaded.routines {
        if let Some(block) = Cfg::new(&loaded.program[id]).block_named(name) {
            let settings = Settings { block: Some(block.index()), ..settings.clone() };
            sheets.extend(view.sheets(&loaded.program, &[id], &settings));
        }
    }
    if sheets.is_empty() {
        return Err(Failure::Refused(format!("there is no block {name}; `do10 show cfg` lists them")));
    }
    Ok(sheets)
}

fn written(view: &View, sheets: Vec<Sheet>, format: Format, terminal: Terminal) -> Outcome<Vec<u8>> {
    let no_graph =
        || Failure::Refused(format!("`{}` is not a graph; its formats are text, json, md and latex", view.name));
    let picture = || views::picture(&sheets).ok_or_else(no_graph)?.map_err(Failure::refused);
    Ok(match format {
        Format::Text => terminal.page(&view.page(sheets)).into(),
        Format::Json => json::sheets(&sheets).into(),
        Format::Md => markdown::page(&view.page(sheets)).into(),
        Format::Latex => latex::page(&view.page(sheets)).into(),
        Format::Dot => {
            let graphs: Option<Vec<Vec<Graph>>> = sheets.into_iter().map(Sheet::graphs).collect();
            dot::graph(&Graph::together(graphs.ok_or_else(no_graph)?.concat())).into()
        }
        Format::Svg => picture()?.svg().into(),
        Format::Tikz => picture()?.tikz().into(),
        Format::Png | Format::Pdf => {
            let picture = picture()?;
            picture.undrawn().inspect(|warning| message(format_args!("warning: {warning}")));
            if format == Format::Pdf { picture.pdf() } else { picture.png().map_err(Failure::refused)? }
        }
    })
}

impl Format {
    fn seal(self) -> Option<Seal> {
        match self {
            Format::Latex | Format::Tikz | Format::Pdf => Some(Seal::PERCENT),
            Format::Md | Format::Svg => Some(Seal::MARKUP),
            Format::Dot => Some(Seal::Line("// ", "")),
            Format::Text | Format::Json | Format::Png => None,
        }
    }
}

impl Args {
    fn format(&self) -> Outcome<Format> {
        let Some(path) = &self.output else {
            if matches!(self.format, Some(Format::Png | Format::Pdf)) && std::io::stdout().is_terminal() {
                return Err(Failure::refused("that format cannot be shown in a terminal; add -o FILE"));
            }
            return Ok(self.format.unwrap_or(Format::Text));
        };
        self.program.protect(path)?;
        analysis::protect(self.analysis.as_deref(), path)?;
        let by_ending = || Format::from_str(path.extension()?.to_str()?, true).ok();
        let unknown =
            || Failure::Refused(format!("cannot tell a format from the name {}; add --format", path.display()));
        self.format.or_else(by_ending).ok_or_else(unknown)
    }

    fn write(&self, bytes: &[u8], format: Format, console: &mut Console) -> Outcome {
        match &self.output {
            Some(path) => write_file(path, bytes, format.seal()),
            None => Ok(console.write_all(bytes)?),
        }
    }

    /// `--analysis` needs no `--facts flow` beside it.
    fn facts(&self) -> Option<&'static View> {
        let is_implied = self.analysis.is_some() && self.view.options.contains(&"--facts");
        self.facts.or(is_implied.then_some(&views::OWN))
    }

    /// The analysis that it names, if its view takes one. `text_of` finds that.
    pub(super) fn analysis(&self, text_of: impl Fn(&Path) -> Outcome<Source>) -> Outcome<Option<Arc<Spec>>> {
        let views: Vec<&View> = [self.view].into_iter().chain(self.facts()).collect();
        analysis::for_views(&views, self.analysis.as_deref(), text_of)
    }

    pub(super) fn settings(&self) -> Settings {
        let own = [
            ("--steps", self.steps),
            ("--typed", self.typed),
            ("--facts", self.facts.is_some()),
            ("--analysis", self.analysis.is_some()),
            ("--block", self.block.is_some()),
        ];
        let takes = |option| [self.view].into_iter().chain(self.facts()).any(|view| view.options.contains(&option));
        // A course may pass its conventions to every view, so an option with no effect is no error.
        for (option, is_given) in own.into_iter().chain(self.conventions.given()) {
            if is_given && !takes(option) {
                message(format_args!("note: {option} makes no difference to `{}`", self.view.name));
            }
        }
        let steps = self.steps || self.conventions.imply_steps() && takes("--solver");
        Settings { steps, facts: self.facts(), ..self.conventions.settings(self.pipeline.alias) }
    }
}
