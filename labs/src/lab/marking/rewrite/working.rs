//! The reasons that go with a program's key.

use do10_ir::Record;
use do10_render::{Sentence, SentenceKind, Style, Text, stages};

pub(crate) struct Working {
    /// What the passes change.
    pub changes: Vec<String>,
    /// What they decline to, where that still stands at the end.
    pub refusals: Vec<String>,
}

impl Working {
    pub(super) fn of(record: &Record) -> Working {
        let mut changes = Vec::new();
        let mut refusals: Vec<(&str, Sentence)> = Vec::new();
        for stage in stages(record) {
            // A pass that runs again thinks again.
            refusals.retain(|(pass, _)| *pass != stage.pass.name);
            for sentence in stage.sentences() {
                if !sentence.changes.is_empty() {
                    refusals.retain(|(_, refusal)| !overtakes(&sentence, refusal));
                    changes.push(without_types(markup(&sentence.text)));
                } else if sentence.kind == SentenceKind::Declined {
                    refusals.push((&stage.pass.name, sentence));
                }
            }
        }
        Working { changes, refusals: refusals.iter().map(|(_, refusal)| markup(&refusal.text)).collect() }
    }
}

/// Whether an edit changes the statement that was left alone, or one that was the reason.
fn overtakes(edit: &Sentence, refusal: &Sentence) -> bool {
    edit.subjects.iter().any(|id| refusal.subjects.contains(id) || refusal.cited.contains(id))
}

/// A key declares no types, and all its integers have 64 bits, so it has nothing to widen.
fn without_types(sentence: String) -> String {
    if let Some((deeds, rest)) = sentence.split_once("; widened ")
        && let Some((_, reason)) = rest.split_once(": ")
    {
        return format!("{deeds}: {reason}");
    }
    sentence
}

fn markup(text: &Text) -> String {
    text.runs
        .iter()
        .map(|run| if run.style == Style::Code { format!("`{}`", run.text) } else { run.text.clone() })
        .collect()
}
