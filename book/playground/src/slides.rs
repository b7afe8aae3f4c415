//! Slides to take away, as a web page.

use do10_render::slides::{Deck, Options, Subject};
use do10_render::views::Settings;

use crate::{Reply, timeline};

#[inline(never)]
pub fn of_passes(step: &timeline::Request) -> Reply<String> {
    let (loaded, record) = step.record()?;
    let title = format!("Optimising {}", loaded.program[loaded.routine].name);
    let (is_translated, routines) = (loaded.language.is_worth_showing(), vec![loaded.routine]);
    let subject = Subject { name: loaded.source.name, source: loaded.source.text, is_translated, record, routines };
    let settings = Settings { precision: step.recipe.pipeline()?.precision(), ..Settings::default() };
    let options = Options { settings, ..Options::default() };
    Ok(Deck::new(&title, &subject, &options).map_err(|why| why.to_string())?.html())
}
