//! The view of an analysis that the user has written.

use do10_ir::dataflow::spec::Spec;
use do10_passes::analysis::own::Own;

use super::{Aspect, Context, Sheet};
use crate::{Part, Table, Text};

pub(super) fn flow(cx: &Context) -> Sheet {
    let Some(spec) = &cx.settings.analysis else {
        return Sheet::showing("", vec![Part::prose("No analysis has been given.")], Table::default());
    };
    if cx.facts.aliases(cx.routine).pool().is_some() {
        return Sheet::refusing(super::context::pooled(&cx.routine.name));
    }
    let sheet = match Own::new(spec, cx.program, cx.facts) {
        Ok(Own::Sets(sets)) => Sheet::of_analysis(cx, &sets, ""),
        Ok(Own::Map(map)) => Sheet::of_analysis(cx, &map, ""),
        Err(refusal) => return Sheet::refusing(refusal.to_string()),
    };
    if cx.aspect.get() != Aspect::Facts {
        return sheet;
    }
    Sheet { title: spec.name.clone(), caption: about(spec).then(sheet.caption.clone()), ..sheet }
}

/// The author's words, with code in backticks if those are in pairs.
fn about(spec: &Spec) -> Text {
    let words = spec.about.as_deref().unwrap_or("The facts are those that the rules give.");
    let text = if words.matches('`').count().is_multiple_of(2) { Text::markup(words) } else { Text::from(words) };
    text.prose(if words.ends_with(['.', '?', '!']) { "" } else { "." })
}
