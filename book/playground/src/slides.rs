//! Slides to take away, as a web page.

use do10_render::slides::{Deck, Options, Subject};
use do10_render::views::Settings;
use serde::Serialize;

use crate::{Reply, optimised, timeline};

#[derive(Serialize)]
pub(crate) struct Slides {
    html: String,
    /// What had to be left out.
    warning: Option<String>,
}

impl Slides {
    #[inline(never)]
    pub(crate) fn new(title: &str, subject: &Subject, options: &Options) -> Reply<Slides> {
        let deck = Deck::new(title, subject, options).map_err(|why| why.to_string())?;
        Ok(Slides { html: deck.html(), warning: deck.abridged() })
    }
}

#[inline(never)]
pub(crate) fn of_passes(step: &timeline::Request) -> Reply<Slides> {
    let (loaded, record) = step.record()?;
    let routine = optimised::on_show(&loaded, &record.original);
    let title = format!("Optimising {}", record.original[routine].name);
    let (is_translated, routines) = (loaded.language.is_worth_showing(), vec![routine]);
    let subject = Subject { name: loaded.source.name, source: loaded.source.text, is_translated, record, routines };
    let settings = Settings { precision: step.recipe.pipeline()?.precision(), ..Settings::default() };
    Slides::new(&title, &subject, &Options { settings, ..Options::default() })
}
