//! The arguments that choose a pipeline.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use do10_backend::riscv::refusal;
use do10_ir::Program;
use do10_lang::{Diagnostic, Source};
use do10_passes::Pipeline;
use do10_passes::analysis::Precision;
use do10_render::views::View;

use crate::failure::{Failure, Outcome};
use crate::input::Loaded;

#[derive(Args)]
#[command(next_help_heading = "Pipeline")]
pub(crate) struct PipelineArgs {
    /// 0 for no passes, 1 for the classic lecture, 2 for the least work, 3 for the fastest code
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    #[arg(overrides_with = "level")]
    level: Option<u8>,
    /// These passes in this order, such as lcse,licm,unssa:naive (`do10 passes` lists them)
    #[arg(short, long, value_name = "PASSES", conflicts_with = "level")]
    passes: Vec<String>,
    /// Switch a pass off
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    no: Vec<String>,
    /// Go on to RISC-V machine code
    #[arg(long)]
    pub machine: bool,
    /// How precisely to tell what may alias what
    #[arg(long, value_name = "LEVEL", default_value = "points-to")]
    #[arg(value_parser = precision_parser())]
    pub alias: Precision,
}

impl PipelineArgs {
    /// The pipeline that was asked for, or else `-O{default}`.
    pub(crate) fn chosen(&self, default: u8) -> Outcome<Pipeline> {
        self.choose(default, self.machine)
    }

    /// The whole pipeline, of which a view shows the end or some point on the way. It keeps what `--routine` names.
    pub(crate) fn for_view(&self, view: &View, loaded: &Loaded) -> Outcome<Pipeline> {
        let pipeline = self.choose(0, self.machine || view.is_of_machine())?;
        check_compilable(&view.cut(pipeline.clone()), &loaded.program, &loaded.source)?;
        Ok(keeping(pipeline, loaded))
    }

    fn choose(&self, default: u8, is_machine_level: bool) -> Outcome<Pipeline> {
        let level = self.level.unwrap_or(default);
        let pipeline = match (self.passes.is_empty(), is_machine_level) {
            (true, false) => Ok(Pipeline::level(level)),
            (true, true) => Ok(Pipeline::machine_level(level)),
            (false, _) => Pipeline::parse(&self.passes.join(",")),
        };
        let pipeline = pipeline.and_then(|pipeline| pipeline.without(&self.no.join(",")));
        let pipeline = pipeline.map_err(Failure::refused)?.aliasing(self.alias);
        Ok(if self.machine { pipeline.to_assembly() } else { pipeline })
    }

    pub(crate) fn names_passes(&self) -> bool {
        !self.passes.is_empty()
    }

    /// Whether any pass or level was named.
    pub(crate) fn is_given(&self) -> bool {
        self.level.is_some() || !self.passes.is_empty() || !self.no.is_empty()
    }

    /// As `chosen`, but it keeps the routine that `--routine` asks to see.
    pub(crate) fn displaying(&self, default: u8, loaded: &Loaded) -> Outcome<Pipeline> {
        let pipeline = self.chosen(default)?;
        check_compilable(&pipeline, &loaded.program, &loaded.source)?;
        Ok(keeping(pipeline, loaded))
    }
}

fn keeping(pipeline: Pipeline, loaded: &Loaded) -> Pipeline {
    if let [routine] = loaded.routines[..] { pipeline.keeping(routine) } else { pipeline }
}

/// Refuses to take a program to machine code if it has no right translation.
pub(crate) fn check_compilable(pipeline: &Pipeline, program: &Program, source: &Source) -> Outcome {
    if !pipeline.reaches_machine() {
        return Ok(());
    }
    refusal::check(program, pipeline)
        .map_err(|why| Failure::reported(source, &[Diagnostic::error(why.span, why.message).help(why.help)]))
}

fn precision_parser() -> impl TypedValueParser<Value = Precision> {
    PossibleValuesParser::new(Precision::NAMES.map(|(name, _)| name)).try_map(|name| name.parse::<Precision>())
}
