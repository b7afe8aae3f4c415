//! The arguments that choose a pipeline.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use do10_ir::RoutineKind;
use do10_passes::Pipeline;
use do10_passes::analysis::Precision;

use crate::console::message;
use crate::failure::{Failure, Outcome};
use crate::input::Loaded;

#[derive(Args)]
#[command(next_help_heading = "Pipeline")]
pub struct PipelineArgs {
    /// 0 for no passes, 1 for the classic lecture, 2 for the best that do10 can do
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=2))]
    #[arg(overrides_with = "level")]
    level: Option<u8>,
    /// These passes in this order, such as lcse,licm,unssa:naive (`do10 passes` lists them)
    #[arg(short, long, value_name = "PASSES", conflicts_with = "level")]
    passes: Vec<String>,
    /// Switch a pass off
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    no: Vec<String>,
    /// How precisely to tell what may alias what
    #[arg(long, value_name = "LEVEL", default_value = "points-to")]
    #[arg(value_parser = precision_parser())]
    pub alias: Precision,
}

impl PipelineArgs {
    /// The pipeline that was asked for, or else `-O{default}`.
    pub fn chosen(&self, default: u8) -> Outcome<Pipeline> {
        let pipeline = match self.passes.is_empty() {
            true => Ok(Pipeline::level(self.level.unwrap_or(default))),
            false => Pipeline::parse(&self.passes.join(",")),
        };
        let pipeline = pipeline.and_then(|pipeline| pipeline.without(&self.no.join(",")));
        Ok(pipeline.map_err(Failure::refused)?.aliasing(self.alias))
    }

    /// Likewise, but a level does without `inline` if that would remove the one routine that is to be displayed.
    pub fn displaying(&self, default: u8, loaded: &Loaded) -> Outcome<Pipeline> {
        let pipeline = self.chosen(default)?;
        let &[routine] = &loaded.routines[..] else { return Ok(pipeline) };
        let level_inlines = self.passes.is_empty() && pipeline.passes().any(|pass| pass.name == "inline");
        if !level_inlines || loaded.is_whole() || loaded.program.entry() == Some(routine) {
            return Ok(pipeline);
        }
        // Which calls are inlined depends on the passes before, so only a trial can tell.
        let mut trial = loaded.program.clone();
        pipeline.run(&mut trial);
        if trial[routine].kind != RoutineKind::External {
            return Ok(pipeline);
        }
        let name = &loaded.program[routine].name;
        message(format_args!(
            "note: `inline` is switched off, since it would remove `{name}`; leave out --routine to see it inlined"
        ));
        pipeline.without("inline").map_err(Failure::refused)
    }
}

fn precision_parser() -> impl TypedValueParser<Value = Precision> {
    PossibleValuesParser::new(Precision::NAMES.map(|(name, _)| name)).try_map(|name| name.parse::<Precision>())
}
