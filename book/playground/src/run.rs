//! Running a program after each of some pipelines, on the interpreter or on the simulator, and its assembly.

use std::collections::BTreeMap;

use do10_backend::riscv::Assembly;
use do10_ir::run::cache::CacheShape;
use do10_ir::run::{Datum, Limits};
use do10_ir::{Routine, Shape, Span, Type, VarId};
use do10_lang::Source;
use do10_render::Text;
use do10_runner::given::BadSetting;
use do10_runner::{Compiled, Fault, Manner, Run, given};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::misses::Misses;
use crate::setup::{Recipe, Setup, compilable};
use crate::{Reply, shown};

/// What a page can show, and a phone can spare.
const OUTPUT_BYTES: usize = 64 << 10;
const MOST_RESULTS: usize = 1000;
const MEMORY_BYTES: u32 = 128 << 20;
/// How the interpreter and the simulator both start to say that a run has used up its steps.
const OUT_OF_STEPS: &str = "the program is still running";

/// What `do10 asm` prints.
#[inline(never)]
pub(crate) fn assembly(setup: &Setup, recipe: &Recipe) -> Reply<String> {
    let mut program = setup.load()?.program;
    compilable(recipe.with_levels(true)?.to_assembly(), &program)?.run(&mut program);
    Ok(Assembly::new(&program).text)
}

#[derive(Deserialize)]
pub(crate) struct Runs {
    setup: Setup,
    recipes: Vec<Recipe>,
    /// Each input's value, or an array's first few, or settings of its elements. Those that are missing or empty are zero.
    values: BTreeMap<String, String>,
    /// What READ takes.
    input: String,
    /// The cache to count misses in, as `--cache` takes it. Only the interpreter counts them.
    cache: Option<String>,
    /// A run that gets this far is cut short. A worker that is stopped can tell nothing, so the page asks for more and more.
    #[serde(default)]
    steps: Option<u64>,
}

impl Runs {
    #[inline(never)]
    pub(crate) fn reply(&self) -> Reply {
        let loaded = self.setup.for_run(self.setup.load()?)?;
        let (source, run) = (loaded.source.clone(), loaded.into_run()?);
        let manner = Manner { is_counted: true, ..Manner::default() };
        let mut replies = Vec::new();
        for recipe in &self.recipes {
            let pipeline = compilable(recipe.pipeline()?, run.program())?;
            replies.push(self.execute(&run.clone().after(&pipeline, manner), &source)?);
        }
        Ok(Value::Array(replies))
    }

    fn execute(&self, run: &Run, source: &Source) -> Reply {
        let limits = Limits { memory: MEMORY_BYTES, steps: self.steps.unwrap_or(u64::MAX), ..Limits::default() };
        let mut printed = vec![0; OUTPUT_BYTES];
        let mut room = &mut printed[..];
        let (given, input) = (self.given(run.entry())?, &mut self.input.as_bytes());
        let (cache, mut misses) = (self.cache()?, None);
        let (end, executed, machine) = if run.program().is_machine_code() {
            let simulated = Compiled::new(run.program())?.run(&given, limits, input, &mut room);
            let (counts, assembly) = (simulated.counts, Assembly::new(run.program()).text);
            let machine = json!({ "cycles": counts.cycles(), "stalls": counts.stalls, "assembly": assembly });
            (simulated.end, counts.instructions, Some(machine))
        } else {
            let outcome = match cache {
                Some(shape) => {
                    let (outcome, counts) = run.execute_with_cache(shape, &given, limits, input, &mut room);
                    misses = Some(Misses::new(shape, &counts));
                    outcome
                }
                None => run.execute(&given, limits, input, &mut room),
            };
            (outcome.end.map_err(|failure| Fault::new(failure, run.program())), outcome.executed, None)
        };
        let length = OUTPUT_BYTES - room.len();

        let unfinished = matches!(&end, Err(Fault::Program { message, .. }) if message.starts_with(OUT_OF_STEPS));
        let (results, failure) = match end {
            Ok(ending) => (first_few(ending.lines(run.entry())), None),
            Err(fault) => (Vec::new(), Some(report(fault, source)?)),
        };
        Ok(json!({
            "printed": String::from_utf8_lossy(&printed[..length]),
            "results": results,
            "executed": executed,
            "machine": machine,
            "misses": misses,
            "unfinished": unfinished,
            "failure": failure.as_ref().map(shown::text),
        }))
    }

    fn cache(&self) -> Reply<Option<CacheShape>> {
        let shape = self.cache.as_deref().map(str::parse).transpose();
        shape.map_err(|why| format!("there is no such cache: {why}"))
    }

    /// Values under other names are left over from earlier versions of the program, and are passed over.
    fn given(&self, entry: &Routine) -> Reply<Vec<Datum>> {
        let mut given = Vec::new();
        for var in fields(entry) {
            let text = self.values.get(entry[var].name.as_str()).map_or("", String::as_str);
            if entry[var].shape != Shape::Scalar {
                for piece in text.split(';').map(str::trim).filter(|piece| !piece.is_empty()) {
                    given.extend(elements(entry, var, piece)?);
                }
            } else if text == " " && entry[var].ty == Type::Char {
                given.extend(given::values(entry, var, text)?);
            } else if !text.trim().is_empty() {
                given.extend(given::values(entry, var, text.trim())?);
            }
        }
        Ok(given)
    }
}

/// The inputs that the page has a field for.
pub(crate) fn fields(entry: &Routine) -> impl Iterator<Item = VarId> {
    given::inputs(entry).filter(|&var| !entry[var].ty.is_address())
}

/// An array's first values, or a setting as `--set` takes it. The field has given the array's name, so that may be left out.
fn elements(entry: &Routine, var: VarId, text: &str) -> Reply<Vec<Datum>> {
    if !text.contains('=') {
        let values = with_commas(text);
        return if values.is_empty() { Ok(Vec::new()) } else { given::values(entry, var, &values) };
    }
    let name = if text.starts_with(['(', '[']) { entry[var].name.as_str() } else { "" };
    given::setting(entry, &format!("{name}{text}")).map_err(|why| match why {
        BadSetting::NoSuchInput(message) | BadSetting::Malformed(message) => message,
        BadSetting::MainProgram => "a main program has no inputs to set".into(),
    })
}

/// In a field, blanks also part an array's values, and a comma may follow the last.
fn with_commas(text: &str) -> String {
    let items = text.trim_end_matches([',', ' ']).split(',');
    items.map(|item| item.split_whitespace().collect::<Vec<_>>().join(",")).collect::<Vec<_>>().join(",")
}

fn first_few(mut lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut few: Vec<String> = lines.by_ref().take(MOST_RESULTS).collect();
    if let more @ 1.. = lines.count() {
        few.push(format!("… and {more} more"));
    }
    few
}

/// What is shown under a run's output. A value that has no place refuses the whole request, as any bad value does.
fn report(fault: Fault, source: &Source) -> Reply<Text> {
    match fault {
        Fault::Given(problem) => Err(format!("the input {problem}")),
        Fault::Output(_) => Ok(format!("Stopped after {} kB of output.", OUTPUT_BYTES >> 10).into()),
        Fault::Program { message, span, statement, calls } => {
            let mut text = Text::new();
            if span != Span::default() {
                text = text.prose(format_args!("Line {}: ", source.line(span)));
            }
            text = text.then(if message.starts_with(OUT_OF_STEPS) { "stopped".into() } else { Text::markup(&message) });
            if let Some(statement) = statement {
                text = text.prose(", at ").code(statement);
            }
            for call in calls {
                text = text.prose(format_args!(", during the call on line {}", source.line(call)));
            }
            Ok(text)
        }
    }
}
