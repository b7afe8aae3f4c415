//! Tells a student why their program is no replacement for the original.

use do10_ir::Span;
use itertools::Itertools;

use crate::equiv::{Difference, End, Input, Obstacle, Statement, Symptom, Verdict};
use crate::lab::marking::Feedback;
use crate::lab::marking::report::quoted;

/// Gives the line of the sheet that a piece of the answer is on.
type LineOf<'a> = &'a dyn Fn(Span) -> Option<usize>;

/// Why a verdict is no pass, at the line that is most to blame.
pub(crate) fn objection(verdict: &Verdict, line_of: LineOf, heading: Option<usize>) -> Feedback {
    let message = match verdict {
        Verdict::Differs(difference) => {
            let (blamed, what) = symptom(difference, line_of);
            return Feedback::new(blamed.or(heading), format!("{}, {what}.", given(difference)));
        }
        Verdict::CouldNotTest(Obstacle::Unreached { .. }) => {
            "No input that was tried reaches this statement, so it could not be tested. If none can, remove it.".into()
        }
        Verdict::CouldNotTest(Obstacle::OneSided { .. }) => {
            "This test came out the same way on every input that was tried. If it always does, remove it.".into()
        }
        Verdict::CouldNotTest(Obstacle::NewDivisor { .. }) => {
            "The original never divides by these values, so it could not be tested whether one can be zero.".into()
        }
        _ => {
            let why = verdict.to_string().trim_end_matches('.').replace('\n', ". ").replace("the other", "yours");
            format!("It earns nothing, because do10 {why}.")
        }
    };
    Feedback::new(verdict.untested().and_then(|statement| line_of(statement.span)).or(heading), message)
}

fn symptom(difference: &Difference, line_of: LineOf) -> (Option<usize>, String) {
    let at = |statement: Option<&Statement>| line_of(statement?.span);
    match (&difference.symptom, &difference.runs[1].end) {
        (_, End::Failed(failure)) => {
            (line_of(failure.span), format!("the original runs, but yours fails: {}", failure.message))
        }
        (Symptom::Output { line, printers }, _) => {
            let [original, yours] = difference.runs.each_ref().map(|run| match run.printed.lines().nth(line - 1) {
                Some(text) => format!("prints {}", quoted(&text.split_whitespace().join(" "))),
                None => "prints no more".into(),
            });
            let nth = if *line > 1 { format!("as line {line} of its output ") } else { String::new() };
            (at(printers[1].as_ref()), format!("{nth}the original {original}, but yours {yours}"))
        }
        (Symptom::Result { name, place, values, next, .. }, _) => {
            let [original, yours] =
                values.map(|value| value.map_or("unchanged".into(), |value| value.plain().to_string()));
            let blamed = at(next[1].as_ref().map(|(statement, _)| statement));
            (blamed, format!("`{name}{place}` ends up {original} in the original, but {yours} in yours"))
        }
        (Symptom::RunsOn(statement), _) => (at(statement.as_ref()), "the original ends, but yours runs on".into()),
        _ => (None, "yours does not end as the original does".into()),
    }
}

fn given(difference: &Difference) -> String {
    let [Input { settings, stdin, .. }, other] = &difference.inputs;
    let spelt = |settings: Vec<&String>| settings.iter().map(|setting| setting.replacen('=', " = ", 1)).join(", ");
    let read = stdin.split_whitespace().join(" ");
    let input = match (spelt(settings.iter().collect()), stdin.is_empty()) {
        (settings, true) if settings.is_empty() => "With every input zero".into(),
        (settings, true) => format!("With `{settings}` (and any other input zero)"),
        (settings, false) if settings.is_empty() => format!("With the input `{read}`"),
        (settings, false) => format!("With the input `{read}`, and `{settings}` at the start"),
    };
    // These are no inputs, but variables that the answer may read before it assigns them.
    let leftovers = other.settings.iter().filter(|setting| !settings.contains(setting) && !setting.ends_with("=0"));
    match spelt(leftovers.collect()) {
        leftovers if leftovers.is_empty() => input,
        leftovers => format!("{input}, if by chance `{leftovers}` before you assign anything"),
    }
}
