//! The program in the editor, and the pipeline to put it through.

use do10_backend::riscv::refusal;
use do10_ir::run::Calls;
use do10_ir::{Dialect, Program, RoutineId, RoutineKind, Shape, Span};
use do10_lang::{Diagnostic, Language, Options, Reading, Severity, Source};
use do10_passes::{Pass, Pipeline};
use do10_render::views::View;
use do10_runner::{Run, Start, Unrunnable};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Reply, run};

#[derive(Deserialize)]
pub(crate) struct Setup {
    text: String,
    language: String,
    /// A fragment's results, as `--live` takes them, or `none`. Empty for the default.
    results: String,
    /// The routine to show. If there is no such routine, the longest is shown.
    pub routine: String,
}

/// A level with some passes switched off, or else a list of passes.
#[derive(Deserialize)]
pub(crate) struct Recipe {
    level: Option<u8>,
    passes: Vec<Switch>,
    aliasing: String,
    /// It goes on to assembly.
    #[serde(default)]
    machine: bool,
}

#[derive(Deserialize)]
struct Switch {
    name: String,
    on: bool,
}

/// A program that was read without errors.
pub(crate) struct Loaded {
    pub source: Source,
    pub language: Language,
    pub program: Program,
    pub routine: RoutineId,
    /// The name that was asked for, if no routine is written with it. A pass may yet add one.
    pub missing: Option<String>,
    warnings: Vec<Diagnostic>,
}

impl Setup {
    /// The program's messages and, if it has no errors, what the page can offer for it.
    pub(crate) fn describe(&self) -> Reply {
        let language: Language = self.language.parse()?;
        let loaded = match self.read(language, None) {
            Ok(loaded) => loaded,
            Err(errors) => {
                let levels = levels(if language.is_bril() { Dialect::Bril } else { Dialect::Fortran });
                return Ok(
                    json!({ "diagnostics": diagnostics(&self.source(), &errors), "levels": levels, "program": null }),
                );
            }
        };
        let program = &loaded.program;
        let (entry, levels) = (program.entry(), levels(program.dialect));
        let mut described = json!({
            "routines": program.defined().map(|(_, routine)| routine.name.as_str()).collect::<Value>(),
            "routine": program[loaded.routine].name.as_str(),
            "fragment": entry.is_some_and(|entry| program[entry].kind == RoutineKind::Fragment),
        });
        let mut warnings = diagnostics(&loaded.source, &loaded.warnings);
        let mut run = None;
        if let Ok(loaded) = self.for_run(loaded) {
            // A warning may say where a run starts, so those that count are of the reading that is run.
            warnings = diagnostics(&loaded.source, &loaded.warnings);
            run = loaded.into_run().ok();
        }
        let inputs = run.iter().map(Run::entry).flat_map(|entry| {
            run::fields(entry).map(|var| {
                let array = entry[var].shape != Shape::Scalar;
                let (name, matrix) = (entry[var].name.as_str(), entry[var].dimensions().len() > 1);
                json!({ "name": name, "type": entry[var].ty.to_string(), "array": array, "matrix": matrix })
            })
        });
        described["inputs"] = inputs.collect();
        Ok(json!({ "diagnostics": warnings, "levels": levels, "program": described }))
    }

    pub(crate) fn load(&self) -> Reply<Loaded> {
        self.load_from(None)
    }

    /// Stack code is read again if a run is to start at the method on show, as the command's `--routine` has it read.
    pub(crate) fn for_run(&self, loaded: Loaded) -> Reply<Loaded> {
        let (program, entry) = (&loaded.program, loaded.program.entry());
        let has_main = entry.is_some_and(|entry| program[entry].kind == RoutineKind::Main);
        let is_chosen = program.routine_named(&self.routine).is_some();
        if loaded.language == Language::Stack && entry != Some(loaded.routine) && (is_chosen || !has_main) {
            return self.load_from(Some(program[loaded.routine].name.to_string()));
        }
        Ok(loaded)
    }

    fn load_from(&self, start: Option<String>) -> Reply<Loaded> {
        self.read(self.language.parse()?, start).map_err(|_| "the program has errors".into())
    }

    fn source(&self) -> Source {
        Source::new("program", &self.text)
    }

    fn read(&self, language: Language, start: Option<String>) -> Result<Loaded, Vec<Diagnostic>> {
        let source = self.source();
        let options = Options { live: self.result_names(), routine: start, ..Options::default() };
        let Reading { program, warnings } = do10_lang::read(&source, language, &options)?;
        let longest = || program.defined().max_by_key(|(_, routine)| routine.len()).map(|(id, _)| id);
        let Some(routine) = program.routine_named(&self.routine).or_else(longest) else {
            return Err(vec![Diagnostic::error(Span::default(), "there is no code here yet")]);
        };
        let is_missing = !self.routine.is_empty() && program.routine_named(&self.routine).is_none();
        let missing = is_missing.then(|| self.routine.clone());
        Ok(Loaded { source, language, program, routine, missing, warnings })
    }

    /// An empty field means the default, so it takes a word to ask for no results.
    fn result_names(&self) -> Option<Vec<String>> {
        if self.results.trim().eq_ignore_ascii_case("none") {
            return Some(Vec::new());
        }
        Some(do10_lang::result_names(&self.results)).filter(|names| !names.is_empty())
    }
}

impl Loaded {
    /// The run of the main program or, if there is none, of the routine on show.
    pub(crate) fn into_run(self) -> Reply<Run> {
        let Loaded { program, language, routine, .. } = self;
        let name = program[routine].name.clone();
        let start = program.entry().is_none().then_some(Start { routine, calls: Calls::ONCE, like: None });
        Run::new(program, language, start).map_err(|why| match why {
            Unrunnable::NoStart => format!("`{name}` cannot be run"),
            Unrunnable::Argument => format!("`{name}` takes an argument that cannot be typed in"),
        })
    }
}

/// Refuses to take a program to machine code if it has no right translation.
pub(crate) fn compilable(pipeline: Pipeline, program: &Program) -> Reply<Pipeline> {
    if pipeline.reaches_machine() {
        refusal::check(program, &pipeline).map_err(|why| format!("{}; {}", why.message, why.help))?;
    }
    Ok(pipeline)
}

impl Recipe {
    pub(crate) fn pipeline(&self) -> Reply<Pipeline> {
        self.with_levels(self.machine)
    }

    /// With the machine's levels in place of those that end in 3AC, if `of_machine`.
    pub(crate) fn with_levels(&self, of_machine: bool) -> Reply<Pipeline> {
        let names = |on| {
            let chosen = self.passes.iter().filter(|switch| switch.on == on);
            chosen.map(|switch| switch.name.as_str()).collect::<Vec<_>>().join(",")
        };
        let pipeline = match self.level {
            Some(level) if of_machine => Pipeline::machine_level(level).without(&names(false)),
            Some(level) => Pipeline::level(level).without(&names(false)),
            None => Pipeline::parse(&names(true)),
        };
        let pipeline = pipeline.map_err(|error| error.to_string())?.aliasing(self.aliasing.parse()?);
        Ok(if self.machine { pipeline.to_assembly() } else { pipeline })
    }

    /// Whether it asks for a pass on loop nests by name. A level does not.
    pub(crate) fn names_a_nest_pass(&self) -> bool {
        let is_for_nests = |switch: &Switch| Pass::named(&switch.name).is_some_and(Pass::is_for_nests);
        self.level.is_none() && self.passes.iter().any(|switch| switch.on && is_for_nests(switch))
    }

    /// The pipeline that a view is of. One that is of the machine takes a level to end there.
    pub(crate) fn for_view(&self, view: &View) -> Reply<Pipeline> {
        self.with_levels(self.machine || view.is_of_machine())
    }
}

/// The passes of each level that ends in 3AC, and of each that ends in assembly.
fn levels(dialect: Dialect) -> [[Vec<String>; 4]; 2] {
    [Pipeline::level, Pipeline::machine_level].map(|level| [0, 1, 2, 3].map(|n| level(n).written(dialect)))
}

pub(crate) fn diagnostics(source: &Source, messages: &[Diagnostic]) -> Value {
    let places = Places::new(source);
    let diagnostic = |message: &Diagnostic| {
        json!({
            "severity": if message.severity == Severity::Error { "error" } else { "warning" },
            "span": places.of(message.span),
            "line": (message.span != Span::default()).then(|| source.line(message.span)),
            "message": crate::shown::markup(&message.message.replace("`--live`", "the list of results")),
            "help": message.advice().map(crate::shown::markup),
        })
    };
    messages.iter().map(diagnostic).collect()
}

/// Turns offsets in bytes into JavaScript's, which count UTF-16 units.
pub(crate) struct Places(Vec<usize>);

impl Places {
    pub(crate) fn new(source: &Source) -> Places {
        let mut places = Vec::with_capacity(source.text.len() + 1);
        let mut units = 0;
        for c in source.text.chars() {
            places.extend(std::iter::repeat_n(units, c.len_utf8()));
            units += c.len_utf16();
        }
        places.push(units);
        Places(places)
    }

    pub(crate) fn of(&self, span: Span) -> [usize; 2] {
        [span.start, span.end].map(|at| self.0[(at as usize).min(self.0.len() - 1)])
    }
}
