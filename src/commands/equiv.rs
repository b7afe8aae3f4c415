//! `do10 equiv`

use std::io::Write;
use std::path::{Path, PathBuf};

use do10_ir::{Program, RoutineKind};
use do10_labs::equiv::{self, Assembly, Difference, End, Obstacle, Rules, Setting, Symptom, Verdict};
use do10_lang::{Language, Options, Source};

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::input::{ProgramArgs, read_program, read_source};

const EXAMPLES: &str = "\
The verdict comes first: differs, proved, proved up to N trips, no difference in N runs, or could not test.
The first and the last exit with status 1.

Examples:
  do10 equiv sumsq.f90 answer.tac              Test an answer on many inputs
  do10 equiv sumsq.f90 answer.tac --live sum   Only sum matters afterwards
  do10 equiv ddot.f ddot.s                     RISC-V assembly as the answer
  do10 equiv before.tac after.tac --prove      Also look for a proof, with z3";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("file", |arg| arg.value_name("ORIGINAL").index(1)))]
#[command(mut_arg("with", crate::input::as_option))]
pub(crate) struct Args {
    #[command(flatten)]
    original: ProgramArgs,
    /// The replacement, which borrows the declarations and results that it lacks
    #[arg(index = 2)]
    other: PathBuf,
    /// OTHER's language, where its name does not say [default: --lang]
    #[arg(long, value_name = "LANGUAGE")]
    other_lang: Option<Language>,
    /// If testing finds no difference, look for a proof with z3
    #[arg(long)]
    prove: bool,
    /// The longest that z3 may take over one question, or 0 to limit only its work
    #[arg(long, value_name = "SECONDS", default_value_t = 20, requires = "prove")]
    timeout: u32,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let piped = Path::new("-");
    if args.original.file == piped && args.other == piped {
        return Err(Failure::refused("only one of the two programs can come from standard input"));
    }
    let original = args.original.load()?;
    let language = args.other_lang.or_else(|| Language::from_path(&args.other)).or(args.original.lang);
    let (mut source, language) = read_source(&args.other, language)?;
    if language.is_fortran() {
        args.original.append_to(&mut source, language, |path| read_source(path, None))?;
    }
    // For stack code the reader has already written the fragment that calls the chosen method.
    let chosen = if original.language == Language::Stack {
        original.program.entry()
    } else {
        original.routines.first().copied()
    };
    let rules = Rules { routine: chosen.filter(|_| args.original.routine.is_some()), ..Rules::ANSWER };
    if language == Language::Assembly {
        return check_assembly(&args, &original.program, source, rules, console);
    }

    let other =
        read_program(&source, language, &Options { borrow: Some(&original.program), ..args.original.options() })?;
    let mut verdict = equiv::check(&original.program, &other, rules);
    let mut remark = None;
    if args.prove
        && !matches!(
            verdict,
            Verdict::Differs(_) | Verdict::Proved(_) | Verdict::CouldNotTest(Obstacle::Unassigned { .. })
        )
    {
        match equiv::prove(&original.program, &other, rules, args.timeout) {
            Ok(bounded @ Verdict::ProvedUpTo { .. }) if !verdict.passes() => remark = Some(format!("Only {bounded}.")),
            Ok(proof) => verdict = proof,
            Err(unproved) => remark = Some(format!("There is no proof: {unproved}.")),
        }
    }
    writeln!(console, "{verdict}")?;
    remark.map_or(Ok(()), |remark| writeln!(console, "{remark}"))?;
    let has_fragment = other.routines.values().any(|routine| routine.kind == RoutineKind::Fragment);
    conclude(&args, &verdict, language, language == Language::Tac || language.is_fortran() && has_fragment, console)
}

fn check_assembly(args: &Args, original: &Program, source: Source, rules: Rules, console: &mut Console) -> Outcome {
    let assembly = Assembly::read(source.clone(), original).map_err(|errors| Failure::reported(&source, &errors))?;
    let verdict = equiv::check_assembly(original, &assembly, rules);
    writeln!(console, "{}", verdict.on_assembly())?;
    if args.prove && matches!(verdict, Verdict::NoDifference { .. }) {
        writeln!(console, "There is no proof: the prover does not read assembly.")?;
    }
    conclude(args, &verdict, Language::Assembly, true, console)
}

/// Says how to see a difference. The other program `borrows` if it cannot be run without the original's declarations.
fn conclude(args: &Args, verdict: &Verdict, language: Language, borrows: bool, console: &mut Console) -> Outcome {
    if let Some(difference) = verdict.difference() {
        writeln!(console, "\nTo see it:")?;
        let borrows = borrows || difference.routine.is_some() || difference.setting.stand_ins;
        for side in 0..2 {
            writeln!(console, "  {}", command(args, difference, side, language, borrows))?;
        }
    }
    if verdict.passes() { Ok(()) } else { Err(Failure::Negative) }
}

/// The `do10 run` command that shows one side of a difference.
fn command(args: &Args, difference: &Difference, side: usize, language: Language, borrows: bool) -> String {
    let (original, input) = (&args.original, &difference.inputs[side]);
    let path = |path: &Path| {
        let text = path.display().to_string();
        if text.len() > 1 && text.starts_with('-') { format!("./{text}") } else { text }
    };
    let (file, lang) = if side == 0 { (&original.file, original.lang) } else { (&args.other, Some(language)) };
    let mut words = vec!["do10".into(), "run".into(), path(file)];
    words.extend(original.with.iter().filter(|_| side == 0 || language.is_fortran()).map(|file| path(file)));
    let mut option = |name: &str, value: Option<String>| words.extend(value.into_iter().flat_map(|v| [name.into(), v]));
    option("--lang", lang.filter(|&lang| Language::from_path(file) != Some(lang)).map(|lang| lang.ending().into()));
    option("--like", (side == 1 && borrows).then(|| path(&original.file)));
    option("--live", original.live.clone());
    option("--routine", difference.routine.clone().or(original.routine.clone()));
    option("--calls", (difference.calls > 1).then(|| difference.calls.to_string()));
    input.settings.iter().for_each(|setting| option("--set", Some(setting.clone())));
    let run = &difference.runs[side];
    option("--max-steps", (run.end == End::Unfinished).then(|| run.executed.to_string()));
    let Setting { overlap, stand_ins, wide, .. } = difference.setting;
    let unread = matches!(difference.symptom, Symptom::Unread(_));
    let flags =
        [("--overlap", overlap), ("--stand-ins", stand_ins), ("--wide", wide && side == 1), ("--unread", unread)];
    words.extend(flags.into_iter().filter(|&(_, is_needed)| is_needed).map(|(flag, _)| flag.into()));
    if !input.arguments.is_empty() {
        words.push("--".into());
        words.extend(input.arguments.iter().cloned());
    }
    let line = |words: Vec<String>| words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
    match input.stdin.lines().map(String::from).collect::<Vec<_>>() {
        lines if lines.is_empty() => line(words),
        lines => format!("printf '%s\\n' {} | {}", line(lines), line(words)),
    }
}

/// As a POSIX shell needs it.
fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=,./+:".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', "'\\''")) }
}
