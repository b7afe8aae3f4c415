//! The arguments that name a program, and the reading of it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use do10_ir::{Program, RoutineId};
use do10_lang::{Language, Options, Source, limits};

use crate::console::diagnose;
use crate::disk::is_same;
use crate::failure::{Failure, Outcome};

#[derive(Args)]
pub(crate) struct ProgramArgs {
    /// The program: .f90, .f, .tac, .bril, .json, .jvm or (to run) .s, or - for standard input
    pub file: PathBuf,
    /// More files of a Fortran program, such as those of its modules
    #[arg(value_name = "MORE")]
    pub with: Vec<PathBuf>,
    /// Its language, where its name does not say: f90, f, tac, bril, json, jvm or s
    #[arg(long, value_name = "LANGUAGE")]
    pub lang: Option<Language>,
    /// A fragment's results, such as a,b ('' for none) [default: all that it assigns, less temporaries]
    #[arg(long, value_name = "NAMES")]
    pub live: Option<String>,
    /// Only this routine
    #[arg(long, value_name = "NAME")]
    pub routine: Option<String>,
}

/// For a command that has something else after the file.
pub(crate) fn as_option(more: clap::Arg) -> clap::Arg {
    more.long("with").value_name("FILE").num_args(1)
}

/// A program that was read without errors.
pub(crate) struct Loaded {
    pub source: Source,
    pub language: Language,
    pub program: Program,
    /// Those to display: the one that `--routine` names, or all that have a body.
    pub routines: Vec<RoutineId>,
}

impl Loaded {
    /// Whether every routine is to be displayed.
    pub(crate) fn is_whole(&self) -> bool {
        self.program.defined().all(|(id, _)| self.routines.binary_search(&id).is_ok())
    }

    /// Runs passes on the program. If every routine is to be displayed, so is each that they add.
    pub(crate) fn optimise<T>(&mut self, passes: impl FnOnce(&mut Program) -> T) -> T {
        let (is_whole, known) = (self.is_whole(), self.program.routines.len());
        let outcome = passes(&mut self.program);
        self.routines.extend(self.program.routines.keys().skip(known).filter(|_| is_whole));
        outcome
    }
}

impl ProgramArgs {
    /// Reads the program, and reports its errors and warnings.
    pub(crate) fn load(&self) -> Outcome<Loaded> {
        let (source, language) = self.source()?;
        self.load_from(source, language, None)
    }

    /// The text of all its files.
    pub(crate) fn source(&self) -> Outcome<(Source, Language)> {
        let (mut source, language) = read_source(&self.file, self.lang)?;
        self.append_to(&mut source, language, |path| read_source(path, Language::from_path(path).or(self.lang)))?;
        Ok((source, language))
    }

    /// Adds the files after the first.
    pub(crate) fn append_to(
        &self,
        source: &mut Source,
        language: Language,
        read: impl Fn(&Path) -> Outcome<(Source, Language)>,
    ) -> Outcome {
        for path in &self.with {
            match language.is_fortran().then(|| read(path)).transpose()? {
                Some((other, language)) if language.is_fortran() => source.append(&other, language),
                _ => {
                    let name = path.display();
                    return Err(Failure::Refused(format!(
                        "only Fortran can be in several files, so {name} is one too many"
                    )));
                }
            }
        }
        Ok(())
    }

    pub(crate) fn has_file(&self, path: &Path) -> bool {
        self.with.iter().chain([&self.file]).any(|file| is_same(path, file))
    }

    /// Likewise, when its text is at hand. It may take the declarations that it lacks from another program.
    pub(crate) fn load_from(&self, source: Source, language: Language, borrow: Option<&Program>) -> Outcome<Loaded> {
        let program = read_program(&source, language, &Options { borrow, ..self.options() })?;
        let routines = self.chosen(&program)?;
        Ok(Loaded { source, language, program, routines })
    }

    pub(crate) fn options(&self) -> Options<'static> {
        let live = self.live.as_deref().map(do10_lang::result_names);
        Options { live, routine: self.routine.clone(), ..Options::default() }
    }

    /// Refuses to write over the program.
    pub(crate) fn protect(&self, output: &Path) -> Outcome {
        if self.has_file(output) {
            return Err(Failure::Refused(format!("{} is the program being read; name another file", output.display())));
        }
        Ok(())
    }

    fn chosen(&self, program: &Program) -> Outcome<Vec<RoutineId>> {
        let Some(wanted) = &self.routine else { return Ok(program.defined().map(|(id, _)| id).collect()) };
        let wanted = wanted.trim_start_matches('@');
        match program.routine_named(wanted) {
            Some(id) => Ok(vec![id]),
            None => {
                let names: Vec<&str> = program.defined().map(|(_, routine)| routine.name.as_str()).collect();
                Err(Failure::unknown("routine", wanted, &names))
            }
        }
    }
}

/// The text of a file or, for `-`, of standard input.
pub(crate) fn read_source(path: &Path, lang: Option<Language>) -> Outcome<(Source, Language)> {
    let Some(language) = lang.or_else(|| Language::from_path(path)) else {
        if path != Path::new("-") {
            File::open(path).map_err(Failure::file("read", path))?;
        }
        let name = name_of(path);
        let message = format!("cannot tell the language of {name}; add --lang with f90, f, tac, bril, json or jvm");
        return Err(Failure::Refused(message));
    };
    Ok((read_text(path)?, language))
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "stdin".into() } else { path.display().to_string() }
}

pub(crate) fn read_text(path: &Path) -> Outcome<Source> {
    let (name, piped) = (name_of(path), path == Path::new("-"));
    let reader: Box<dyn Read> =
        if piped { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(Failure::file("read", path))?) };
    // One byte past the limit is enough to refuse a file, however long it is.
    let mut bytes = Vec::new();
    reader.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Failure::file("read", path))?;
    Source::decode(&name, &bytes).map_err(|error| Failure::reported(&Source::new(&name, ""), &[error]))
}

/// Reads a program from its text, and reports its errors and warnings.
pub(crate) fn read_program(source: &Source, language: Language, options: &Options) -> Outcome<Program> {
    let reading = do10_lang::read(source, language, options).map_err(|errors| Failure::reported(source, &errors))?;
    diagnose(source, &reading.warnings);
    Ok(reading.program)
}
