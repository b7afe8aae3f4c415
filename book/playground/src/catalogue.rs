//! What the page's menus offer.

use do10_labs::lab::LABS;
use do10_passes::analysis::Precision;
use do10_passes::{Options, PASSES, Pass};
use do10_render::views::{Input, Make, VIEWS, View};
use serde_json::{Value, json};

/// Sizes of tiles and the like: small ones to follow by hand, and those that suit a real cache.
const NEST_NUMBERS: [usize; 8] = [1, 2, 3, 4, 8, 16, 32, 64];

#[inline(never)]
pub(crate) fn catalogue() -> Value {
    let passes = PASSES.iter().map(|pass| {
        json!({
            "name": pass.name,
            "title": pass.title,
            "idea": pass.idea.replace('`', ""),
            "options": options(pass),
            "stage": stage(pass),
        })
    });
    let views = VIEWS.iter().map(|view| {
        json!({
            "name": view.name,
            "title": view.title,
            "options": view.options,
            "facts": facts(view),
            "source": !matches!(view.make, Make::Routine(_)),
            "fortran": view.is_of_fortran(),
            "midway": !view.passes().is_empty(),
        })
    });
    json!({
        "passes": passes.collect::<Value>(),
        "views": views.collect::<Value>(),
        "aliasing": Precision::NAMES.map(|(name, _)| name),
        "labs": LABS.iter().map(|lab| json!({ "number": lab.number, "heading": lab.heading() })).collect::<Value>(),
    })
}

/// The views that its `--facts` can name. The flow graph takes any that can be laid over it.
fn facts(view: &View) -> Vec<&'static str> {
    let fits = |other: &&View| if view.input == Input::Any { other.overlays } else { view.can_be_of(other) };
    VIEWS.iter().filter(|_| view.options.contains(&"--facts")).filter(fits).map(|other| other.name).collect()
}

fn options(pass: &Pass) -> Vec<String> {
    match pass.options {
        Options::Words(words) => words.iter().map(|word| word.to_string()).collect(),
        Options::Number { least, most, .. } if pass.is_for_nests() => {
            NEST_NUMBERS.iter().filter(|n| (least..=most).contains(n)).map(|n| n.to_string()).collect()
        }
        Options::Number { least, most, .. } => (least..=most).take(4).map(|n| n.to_string()).collect(),
    }
}

fn stage(pass: &Pass) -> &'static str {
    if pass.is_for_nests() {
        "nests"
    } else if pass.is_machine() {
        "machine"
    } else {
        "tac"
    }
}
