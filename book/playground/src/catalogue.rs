//! What the page's menus offer.

use do10_labs::lab::LABS;
use do10_passes::analysis::Precision;
use do10_passes::{Options, PASSES};
use do10_render::views::{Make, VIEWS};
use serde_json::{Value, json};

#[inline(never)]
pub fn catalogue() -> Value {
    let passes = PASSES.iter().map(|pass| {
        let options: Vec<String> = match pass.options {
            Options::Words(words) => words.iter().map(|word| word.to_string()).collect(),
            Options::Number { least, most, .. } => (least..=most).take(4).map(|n| n.to_string()).collect(),
        };
        json!({ "name": pass.name, "title": pass.title, "idea": pass.idea.replace('`', ""), "options": options })
    });
    let views = VIEWS.iter().map(|view| {
        let source = !matches!(view.make, Make::Routine(_));
        json!({ "name": view.name, "title": view.title, "options": view.options, "source": source, "midway": !view.passes().is_empty() })
    });
    json!({
        "passes": passes.collect::<Value>(),
        "views": views.collect::<Value>(),
        "aliasing": Precision::NAMES.map(|(name, _)| name),
        "labs": LABS.iter().map(|lab| json!({ "number": lab.number, "heading": lab.heading() })).collect::<Value>(),
    })
}
