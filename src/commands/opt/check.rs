//! `do10 opt --check`

use do10_ir::nests::NestPass;
use do10_ir::{Program, Record};
use do10_labs::equiv::{self, Rules, Verdict};
use do10_render::{counted, stages};

use crate::console::message;
use crate::failure::{Failure, Outcome};

/// Checks a record of what was done to a program, and tells the outcome on standard error.
pub(crate) fn check_all(unchanged: &Program, record: &Record) -> Outcome {
    if record.nests.iter().any(NestPass::changed) {
        let verdict = equiv::check(unchanged, &record.original, Rules::PASS);
        message(format_args!("check: after the passes on loop nests, {verdict}"));
        if verdict.difference().is_some() {
            return Err(Failure::Negative);
        } else if record.passes.is_empty() {
            return Ok(());
        }
    }
    check_passes(record)
}

fn check_passes(record: &Record) -> Outcome {
    let title = |index: usize| format!("`{}` (pass {} of the pipeline)", record.passes[index].name, index + 1);
    match equiv::check_passes(record) {
        Ok(equiv::PassCheck { untested: Some((pass, obstacle)), .. }) => {
            message(format_args!("check: after {}, {}", title(pass), Verdict::CouldNotTest(obstacle)));
        }
        Ok(equiv::PassCheck { passes: 0, .. }) => {
            message(format_args!("check: no pass changed the program, so there is nothing to compare"));
            return Ok(());
        }
        Ok(equiv::PassCheck { passes, runs, .. }) => {
            let passes = if passes == 1 { "1 pass".into() } else { format!("{passes} passes") };
            message(format_args!(
                "check: no difference in {}, over the {passes} that changed the program",
                counted(runs as usize, "run")
            ));
            return Ok(());
        }
        Err(wrong) => {
            let (title, stage) = (title(wrong.pass), stages(record).nth(wrong.pass));
            match wrong.step {
                Some(step) => {
                    let sentence = stage.map(|stage| stage.sentences().swap_remove(step).text).unwrap_or_default();
                    message(format_args!("check: {title} goes wrong at its step {}:\n  {sentence}", step + 1));
                }
                None => message(format_args!("check: {title} goes wrong")),
            }
            message(format_args!("{}\n\nThis is a fault in do10; `--no` switches a pass off.", wrong.evidence));
        }
    }
    Err(Failure::Negative)
}
