//! A verdict in sentences. Its first words are always one of the five verdicts.

use std::fmt::{self, Display, Formatter};

use do10_render::counted;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Difference, End, Input, ORIGINAL, OTHER, Obstacle, Proof, Run, Statement, Symptom, Verdict};

const NAMES: [&str; 2] = ["the original", "the other"];
const MOST_SHOWN: usize = 12;
const WIDEST: usize = 200;

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Verdict::Differs(difference) => write!(f, "differs: {difference}"),
            Verdict::Proved(Proof::NoInput) => f.write_str("proved: they take no input, and agree on their only run"),
            Verdict::Proved(Proof::Solver) => {
                f.write_str("proved: they agree on every input for which the original has no run-time error")
            }
            Verdict::Proved(Proof::SameData) => f.write_str("proved: they have no routines, and the same BLOCK DATA"),
            Verdict::ProvedUpTo { trips } => write!(
                f,
                "proved up to {trips} trips: they agree on every input for which neither goes round its loops, \
                 or recurses, more than {trips} times in all"
            ),
            Verdict::NoDifference { runs, unreached } => {
                write!(f, "no difference in {}", counted(*runs as usize, "run"))?;
                let [ours, theirs] = unreached.map(|count| counted(count, "statement"));
                if unreached[OTHER] > 0 {
                    write!(f, "\nNo run reached {theirs} of the other, behind a test that the original makes too")?;
                    f.write_str(" or that no input can turn.")?;
                }
                if unreached[ORIGINAL] > 0 {
                    write!(f, "\nNo run reached {ours} of the original, taken to be dead code.")?;
                }
                Ok(())
            }
            Verdict::CouldNotTest(obstacle) => write!(f, "could not test: {obstacle}"),
        }
    }
}

impl Verdict {
    /// The same sentences, where the other program is assembly.
    pub fn on_assembly(&self) -> impl Display {
        fmt::from_fn(move |f| match *self {
            Verdict::NoDifference { runs, unreached: [ours, branches] } if branches > 0 => {
                Verdict::NoDifference { runs, unreached: [ours, 0] }.fmt(f)?;
                let branches = if branches == 1 { "1 branch".into() } else { format!("{branches} branches") };
                write!(f, "\nNo run turned {branches} of the other, on a test that the original makes too")?;
                f.write_str(" or that seems settled whatever the input.")
            }
            _ => self.fmt(f),
        })
    }
}

impl Display for Obstacle {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Obstacle::Mismatch(reason) | Obstacle::Uncallable(reason) => f.write_str(reason),
            Obstacle::Unrunnable(error) => write!(f, "{error}, and no stand-in can make up an address"),
            Obstacle::Unassigned { name, statement } => write!(
                f,
                "the other is right only if a variable starts at zero\n\
                 It reads `{name}` before giving it a value, at {statement}."
            ),
            Obstacle::Unset { what, read } => {
                writeln!(f, "the other is right only if {what} starts at zero")?;
                match read {
                    Some(statement) => write!(f, "It reads that before giving it a value, at {statement}."),
                    None => f.write_str("On some inputs it does not give that a value."),
                }
            }
            Obstacle::NewPeriod { statement, runs } => {
                let runs = counted(*runs as usize, "run");
                writeln!(f, "none of {runs} took the operand past the constant in the other's {statement}")?;
                f.write_str("They agree on those runs. If no input can, remove the operation.")
            }
            Obstacle::Unconfirmed => f.write_str("they differed on an input that `do10 run` cannot repeat"),
            Obstacle::TooFewRuns { valid, tried, error, in_other, routine } => {
                let (of, who) =
                    (routine.iter().map(|name| format!(" of `{name}`")).join(""), NAMES[*in_other as usize]);
                let runs = counted(*tried as usize, "run");
                write!(f, "{valid} of {runs}{of} could be compared, which is too few\nMostly {who} fails: {error}.")
            }
            Obstacle::Unreached { statement, runs } => {
                let runs = counted(*runs as usize, "run");
                write!(f, "none of {runs} reached the other's {statement}\nThey agree on those runs. ")?;
                f.write_str("If no input can reach it, remove it.")
            }
            Obstacle::OneSided { statement, runs } => {
                let runs = counted(*runs as usize, "run");
                write!(f, "none of {runs} made the other's {statement} go the other way\nThey agree on those runs. ")?;
                f.write_str("If no input can, remove the test.")
            }
            Obstacle::Partial { name, writes, statement } => {
                let verb = if *writes { "writes" } else { "reads" };
                writeln!(f, "the other {verb} only part of a number in `{name}`, at {statement}")?;
                write!(f, "That may be right only for small values. Load and store each number whole.")
            }
            Obstacle::NewDivisor { statement, runs } => {
                let runs = counted(*runs as usize, "run");
                write!(
                    f,
                    "none of {runs} made the divisor zero in the other's {statement}\nThey agree on those runs, "
                )?;
                f.write_str("but the original never divides by those values.")
            }
        }
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write_summary(f)?;
        if let Some(name) = &self.routine {
            write!(f, "\n\n  calling:   {name}")?;
            if self.calls > 1 {
                write!(f, ", {} times", self.calls)?;
            } else if self.setting.overlap {
                f.write_str(", with later pointers at these offsets in the first one's array")?;
            }
        } else {
            writeln!(f)?;
        }
        write!(f, "\n  input:     {}", self.input())?;
        write!(f, "\n  original:  {}\n  other:     {}", self.shown(ORIGINAL), self.shown(OTHER))?;
        self.write_parting(f)?;
        if self.setting.stand_ins {
            f.write_str(
                "\n\nEach `if ?` reads its outcome from the input. Each undefined routine prints its arguments,",
            )?;
            f.write_str("\nreads its result, and then changes what it can reach if the next number is odd.")?;
        }
        Ok(())
    }
}

impl Difference {
    /// What both programs were given. The other may have inputs of its own.
    pub fn input(&self) -> Input {
        let [original, other] = &self.inputs;
        Input {
            settings: original.settings.iter().chain(&other.settings).unique().cloned().collect(),
            ..original.clone()
        }
    }

    fn write_summary(&self, f: &mut Formatter) -> fmt::Result {
        match &self.symptom {
            Symptom::Output { line, .. } => write!(f, "line {line} of the output is not the same"),
            Symptom::Result { name, place, values, .. } => {
                let [original, other] = values.map(|value| value.map_or("unchanged".into(), |v| v.plain().to_string()));
                write!(f, "{name}{place} ends up {original} in the original, but {other} in the other")
            }
            Symptom::Error(_) => f.write_str("only the other has a run-time error"),
            Symptom::RunsOn(_) => f.write_str("the original ends, but the other runs on"),
            Symptom::Ends(_) => f.write_str("the original never ends, but the other does"),
            Symptom::Unread([original, other]) => write!(
                f,
                "the original leaves {} of the input for its caller to read, but the other leaves {other}",
                counted(*original, "value")
            ),
            Symptom::Ending => f.write_str("they do not end in the same way"),
        }
    }

    fn write_parting(&self, f: &mut Formatter) -> fmt::Result {
        match &self.symptom {
            Symptom::Output { printers, .. } => {
                f.write_str("\n\nThe runs part where")?;
                printers.iter().zip(NAMES).try_for_each(|(printer, who)| match printer {
                    Some(statement) => write!(f, "\n  {who} prints at {statement}"),
                    None => write!(f, "\n  {who} prints no more"),
                })
            }
            Symptom::Result { next: [None, None], .. } => Ok(()),
            Symptom::Result { name, place, agreed, next, .. } => {
                match agreed {
                    0 => write!(f, "\n\nThe runs part at the first change to {name}{place}:")?,
                    1 => write!(f, "\n\nThe runs part at the second change to {name}{place}:")?,
                    _ => {
                        write!(f, "\n\nThe runs part after the same {} to {name}{place}:", counted(*agreed, "change"))?
                    }
                }
                next.iter().zip(NAMES).try_for_each(|(next, who)| match next {
                    Some((statement, value)) => write!(f, "\n  {who} makes it {} at {statement}", value.plain()),
                    None => write!(f, "\n  {who} leaves it as it is"),
                })
            }
            Symptom::Error(Some(statement)) => write!(f, "\n\nThe other fails at {statement}"),
            Symptom::RunsOn(Some(statement)) => write!(f, "\n\nThe other was stopped at {statement}"),
            Symptom::Ends(statement) => write!(f, "\n\nThe original comes back for ever to {statement}"),
            Symptom::Error(None) | Symptom::RunsOn(None) | Symptom::Unread(_) | Symptom::Ending => Ok(()),
        }
    }

    /// One run in a line: the output that differs, if any does, and how it ends.
    fn shown(&self, side: usize) -> String {
        let Run { printed, executed, end } = &self.runs[side];
        if let Symptom::Output { line, .. } = self.symptom {
            let cut = |text: &str| format!("prints \"{}\"", text.chars().take(WIDEST).collect::<String>());
            return printed.lines().nth(line - 1).map_or(format!("prints no line {line}"), cut);
        }
        let step = if side == OTHER && self.setting.assembly { "instruction" } else { "statement" };
        let statements = counted(*executed as usize, step);
        match end {
            End::Finished(results) if results.is_empty() => format!("ends after {statements}"),
            End::Finished(results) if results.len() <= MOST_SHOWN => abridged(results.iter().cloned()),
            End::Finished(results) => {
                // Of many results, those that differ come first.
                let theirs: FxHashSet<_> = match &self.runs[1 - side].end {
                    End::Finished(theirs) => theirs.iter().collect(),
                    _ => FxHashSet::default(),
                };
                abridged(results.iter().sorted_by_key(|result| theirs.contains(result)).cloned())
            }
            End::Stopped => format!("ends at `stop` after {statements}"),
            End::Failed(failure) => failure.to_string(),
            End::Unfinished => format!("is still running after {statements}"),
        }
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let arguments = (!self.arguments.is_empty()).then(|| format!("arguments {}", self.arguments.join(" ")));
        let lines = self.stdin.lines().map(|line| format!("the line \"{line}\""));
        let parts = self.settings.iter().map(|setting| setting.replacen('=', " = ", 1)).chain(arguments).chain(lines);
        let text = abridged(parts);
        f.write_str(if text.is_empty() { "none" } else { &text })
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.number.is_hidden() {
            write!(f, "`{}`", self.text)?
        } else {
            write!(f, "`{}{} {}`", self.number, self.number.stop(), self.text)?
        }
        if let Some(line) = &self.line {
            write!(f, " on line {line}")?;
        }
        self.routine.iter().try_for_each(|routine| write!(f, " in {routine}"))
    }
}

fn abridged(mut parts: impl Iterator<Item = String>) -> String {
    let shown = parts.by_ref().take(MOST_SHOWN).join("; ");
    match parts.count() {
        0 => shown,
        more => format!("{shown}; and {more} more"),
    }
}
