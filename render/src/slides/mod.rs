//! A lecture from a record or from an instructor's [`outline`], as HTML, PDF, PowerPoint or Beamer.
//!
//! `story` decides what each slide says and `layout` where it goes, once for all formats. The result is a list of
//! slides made of [picture](crate::picture) items, which each writer only spells.

mod beamer;
mod faults;
mod html;
mod layout;
pub mod outline;
#[cfg(feature = "binary-formats")]
mod pptx;
mod slide;
mod story;

use std::fmt::from_fn;
use std::ops::Range;

use do10_ir::text::Speller;
use do10_ir::{Record, RoutineId};
use do10_passes::Pass;
use itertools::Itertools;
use outline::{Directive, Outline, Section};
pub use slide::Aspect;
use slide::Slide;
use story::Pace;
pub use story::{Figure, Misses, Shows};

use crate::picture::geometry::rect;
use crate::picture::ink::Ink;
pub use crate::picture::ink::Theme;
use crate::picture::item::{Item, Shape};
use crate::picture::paragraph::Span;
use crate::picture::primitive::{Primitive, primitives, undrawn};
use crate::views::{Settings, VIEWS, View};

/// The most statements that the routines of a deck may start with.
const MOST_STATEMENTS: usize = 200;
const MOST_SLIDES: usize = 200;
/// In a name or a statement. It would fill several slides.
const MOST_LETTERS: usize = 5_000;

/// A program that slides are about.
pub struct Subject {
    /// Its file's.
    pub name: String,
    /// The text that it was read from, which its spans refer to.
    pub source: String,
    /// Whether the source is in another language than 3AC, and so is worth showing.
    pub is_translated: bool,
    pub record: Record,
    pub routines: Vec<RoutineId>,
}

impl Subject {
    fn check_lengths(&self) -> Result<(), Unfit> {
        let program = &self.record.original;
        for &id in &self.routines {
            let (routine, speller) = (&program[id], Speller::new(program, id));
            let names = routine.vars().values().map(|variable| &variable.name).chain([&routine.name]);
            let statements = routine.stmts().map(|stmt| speller.stmt(stmt).to_string());
            if names.map(ToString::to_string).chain(statements).any(|text| text.chars().count() > MOST_LETTERS) {
                return Err(Unfit::Letters);
            }
        }
        Ok(())
    }

    /// Whether its 3AC has a part in a deck. It has none if all that is asked for is about Fortran.
    fn has_tac(&self, options: &Options) -> bool {
        let asks_for_fortran = !self.record.nests.is_empty() || !options.show.is_empty();
        let asks_for_tac = !self.record.passes.is_empty() || options.show.iter().any(|view| !view.is_of_fortran());
        !options.stops_at_nests && (asks_for_tac || !asks_for_fortran)
    }
}

#[derive(Clone, Default)]
pub struct Options {
    pub aspect: Aspect,
    pub theme: Theme,
    /// Analyses of the original program, to show round by round.
    pub show: Vec<&'static View>,
    /// The course's conventions, and how finely the pipeline told addresses apart, which the facts shown must match.
    pub settings: Settings,
    /// One edit of a pass, or one step of an analysis, to a slide.
    pub steps: bool,
    /// A question before each answer.
    pub questions: bool,
    /// Cache misses to chart, on the last slide.
    pub misses: Option<Misses>,
    /// Only the passes on loop nests are told, whatever follows them.
    pub stops_at_nests: bool,
}

#[derive(Clone, Debug)]
pub struct Deck {
    title: String,
    aspect: Aspect,
    theme: Theme,
    slides: Vec<Slide>,
    lacks_steps: bool,
    /// Why it ends with the passes on loop nests, if more were asked for.
    lacks_tac: Option<Unfit>,
}

/// Why there can be no deck.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error("{0} statements are too many for a deck, which can show {MOST_STATEMENTS}")]
    Statements(usize),
    #[error("the deck would have over {MOST_SLIDES} slides")]
    Slides,
    #[error("a name or a statement has over {MOST_LETTERS} characters, which is too long for a slide")]
    Letters,
    #[error("a paragraph here is too long for one slide; part it with a blank line, or make it a note")]
    Words,
    #[error("it has no part `{wanted}`, only {}", .offered.iter().map(|part| format!("\"{part}\"")).join(", "))]
    Part { wanted: String, offered: Vec<String> },
    #[error("this figure has no parts to choose from")]
    Whole,
    #[error("this has nothing to show")]
    Nothing,
}

impl Deck {
    /// Refuses a program of this many statements, before any work is spent on it.
    pub fn can_hold(statements: usize) -> Result<(), Unfit> {
        if statements > MOST_STATEMENTS { Err(Unfit::Statements(statements)) } else { Ok(()) }
    }

    /// The whole story of a program.
    pub fn new(title: &str, subject: &Subject, options: &Options) -> Result<Deck, Unfit> {
        subject.check_lengths()?;
        match Deck::whole(title, subject, options) {
            // Jamming makes much 3AC of a short loop, whose story can still be told as Fortran.
            Err(unfit) if subject.has_tac(options) && subject.record.original.nests.is_some() => {
                let deck = Deck::whole(title, subject, &Options { stops_at_nests: true, ..options.clone() })?;
                Ok(Deck { lacks_tac: Some(unfit), ..deck })
            }
            deck => deck,
        }
    }

    fn whole(title: &str, subject: &Subject, options: &Options) -> Result<Deck, Unfit> {
        if subject.has_tac(options) {
            Deck::can_hold(crate::size(&subject.record.original, &subject.routines))?;
        }
        let has_view = |pass: &str| VIEWS.iter().any(|view| view.passes().contains(&pass));
        let mut passes = subject.record.passes.iter().filter_map(|pass| Pass::named(&pass.name));
        let has_algorithms = !options.show.is_empty() || passes.any(|pass| has_view(pass.name));
        let pace = if options.steps && has_algorithms { Pace::Steps } else { Pace::Rounds };
        let (slides, lacks_steps) = match story::tell(title, subject, options, pace) {
            Err(Unfit::Slides) if pace == Pace::Steps => (story::tell(title, subject, options, Pace::Rounds)?, true),
            told => (told?, false),
        };
        Ok(Deck { lacks_steps, ..Deck::of_slides(title, options, slides) })
    }

    /// An instructor's lecture. `make` turns a directive into its figure, and `refuse` words what does not fit.
    pub fn of_outline<E>(
        title: &str,
        outline: &Outline,
        options: &Options,
        mut make: impl FnMut(&Directive) -> Result<Figure, E>,
        refuse: impl Fn(Range<usize>, Unfit) -> E,
    ) -> Result<Deck, E> {
        let mut slides = vec![story::divider(options.aspect, title, &outline.subtitle, &outline.notes)];
        for (span, section) in &outline.sections {
            let added = match section {
                Section::Divider(page) => {
                    slides.extend([story::divider(options.aspect, &page.title.to_string(), &page.lead(), &page.notes)]);
                    Ok(())
                }
                Section::Words(page) => story::words(options.aspect, page, &mut slides),
                Section::Figure(page, directive) => {
                    let figure = make(directive)?;
                    figure.subject.check_lengths().and_then(|()| story::figure(page, directive, &figure, &mut slides))
                }
            };
            let added = added.and(if slides.len() > MOST_SLIDES { Err(Unfit::Slides) } else { Ok(()) });
            added.map_err(|unfit| refuse(span.clone(), unfit))?;
        }
        Ok(Deck::of_slides(title, options, slides))
    }

    fn of_slides(title: &str, options: &Options, slides: Vec<Slide>) -> Deck {
        let title = crate::format::printable(title).into_owned();
        Deck { title, aspect: options.aspect, theme: options.theme, slides, lacks_steps: false, lacks_tac: None }
    }

    /// A warning, if the steps of its views did not fit, or its 3AC.
    pub fn abridged(&self) -> Option<String> {
        if let Some(unfit) = &self.lacks_tac {
            return Some(format!(
                "the deck ends with the passes on loop nests, and has no three-address code: {unfit}"
            ));
        }
        self.lacks_steps.then(|| {
            format!(
                "a step to a slide would make over {MOST_SLIDES} slides, so the views are shown without their steps; \
                 show fewer views or passes, or a shorter routine"
            )
        })
    }

    /// The title of each slide.
    pub fn headings(&self) -> Vec<String> {
        self.slides.iter().map(Slide::heading).collect()
    }

    pub fn html(&self) -> String {
        from_fn(|f| html::write(f, self)).to_string()
    }

    pub fn beamer(&self) -> String {
        from_fn(|f| beamer::write(f, self)).to_string()
    }

    /// A warning, if pdflatex cannot show some of the deck's characters.
    pub fn unset(&self) -> Option<String> {
        self.lacking(|_, c| crate::format::latex::can_set(c))
    }

    fn lacking(&self, drawn: impl Fn(&Span, char) -> bool) -> Option<String> {
        undrawn(&(0..self.slides.len()).flat_map(|n| self.primitives(n)).collect_vec(), drawn)
    }

    /// A slide's title, lead, body and footer.
    fn items(&self, index: usize) -> Vec<Item> {
        let slide = &self.slides[index];
        let footer = self.aspect.footer(&self.title, index + 1).into_iter().filter(|_| !slide.is_cover);
        let above = [slide.title.clone()].into_iter().chain(slide.lead.clone()).map(Item::from);
        above.chain(slide.body.iter().cloned()).chain(footer.map(Item::from)).collect()
    }

    /// All of a slide, from its background up.
    fn primitives(&self, index: usize) -> Vec<Primitive> {
        let size = self.aspect.size();
        let background = [Shape::filled(rect(0.0, 0.0, size.x, size.y), Ink::Paper), self.slides[index].ornament()];
        primitives(background.map(Item::from).iter().chain(&self.items(index)))
    }
}

#[cfg(feature = "binary-formats")]
impl Deck {
    pub fn pptx(&self) -> Vec<u8> {
        pptx::pptx(self)
    }

    pub fn pdf(&self) -> Vec<u8> {
        use crate::picture::pdf::{Page, pdf};
        let page = |(n, slide): (usize, &Slide)| Page {
            zoom: None,
            primitives: self.primitives(n),
            bookmark: (n == 0 || slide.title != self.slides[n - 1].title).then(|| slide.heading()),
            notes: slide.notes.iter().join("\n"),
        };
        pdf(&self.title, self.aspect.size(), &self.slides.iter().enumerate().map(page).collect_vec(), self.theme)
    }

    /// A warning, if the PDF cannot show some of the deck's characters.
    pub fn undrawn(&self) -> Option<String> {
        self.lacking(|span, c| span.font.glyph(c).is_some())
    }
}
