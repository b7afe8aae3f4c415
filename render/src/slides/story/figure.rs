//! One figure of an instructor's outline, under the instructor's own heading and words.

use do10_ir::Program;
use do10_passes::analysis::Facts;
use itertools::Itertools;

use super::{Head, Pace, Story, busy_stages, is_blank, last_program, words};
use crate::slides::layout::exhibit::Companion;
use crate::slides::layout::graph::Detail;
use crate::slides::layout::listing::Listing;
use crate::slides::layout::panel::Panel;
use crate::slides::outline::{Block, Directive, Page};
use crate::slides::slide::Slide;
use crate::slides::{Options, Subject, Unfit};
use crate::views::{self, View};
use crate::{Line, Text};

pub struct Figure {
    /// For text that is no program, it is an empty one.
    pub subject: Subject,
    pub shows: Shows,
    pub options: Options,
}

pub enum Shows {
    /// The subject's source, under this title unless the outline gives one.
    Text(Text),
    /// Of the program as the subject's passes leave it.
    View(&'static View),
    Picture(&'static View),
    Passes,
    /// The chart of the misses in its options.
    Misses,
}

/// What the instructor says of a figure.
#[derive(Default)]
pub(crate) struct Caption {
    pub is_given: bool,
    pub title: Text,
    pub lead: Text,
    /// Words that are too many for a lead.
    blocks: Vec<Block>,
    pub notes: Vec<Text>,
    /// The parts to show, or none for all.
    pub parts: Vec<String>,
}

pub(crate) fn figure(
    page: &Page,
    directive: &Directive,
    figure: &Figure,
    slides: &mut Vec<Slide>,
) -> Result<(), Unfit> {
    let pace = match figure.options.steps {
        _ if directive.is_by_rounds => Pace::Rounds,
        true => Pace::Steps,
        false => Pace::Answer,
    };
    let mut story = Story::new(&figure.subject, &figure.options, pace, slides);
    let (title, lead, notes, parts) = (page.title.clone(), page.lead(), page.notes.clone(), directive.parts.clone());
    let blocks = if lead.is_empty() { page.blocks.clone() } else { Vec::new() };
    story.caption = Caption { is_given: true, title, lead, blocks, notes, parts };
    story.caption.notes.extend(directive.alt.clone().map(Text::from));

    let start = story.slides.len();
    match figure.shows {
        Shows::Text(ref title) => story.text(title)?,
        Shows::Misses => story.misses()?,
        _ => story.routines(&figure.shows)?,
    }
    let offered = story.offered.into_iter().unique().collect_vec();
    match directive.parts.iter().find(|part| !offered.iter().any(|title| title.contains(*part))) {
        Some(_) if offered.is_empty() => Err(Unfit::Whole),
        Some(wanted) => Err(Unfit::Part { wanted: wanted.clone(), offered }),
        _ if story.slides.len() == start => Err(Unfit::Nothing),
        _ => Ok(()),
    }
}

impl Story<'_> {
    fn text(&mut self, title: &Text) -> Result<(), Unfit> {
        let lines =
            self.subject.source.trim_end().lines().map(|line| Line::plain(line.trim_end().replace('\t', "      ")));
        let listing = Listing::of(lines.pad_using(1, |_| Line::default()));
        let head = Head { title: title.clone(), ..Head::default() };
        if !self.words_beside(&head, Companion::Listing(listing.clone()))? {
            let head = self.opening(head);
            self.add_pages(&head, listing.pages(self.area(&head)));
        }
        Ok(())
    }

    fn routines(&mut self, shows: &Shows) -> Result<(), Unfit> {
        let stages = busy_stages(self.subject);
        let last = last_program(self.subject, &stages);
        for &routine in &self.subject.routines {
            self.turn_to(routine);
            match *shows {
                Shows::View(_) | Shows::Picture(_) if is_blank(&last[routine]) => {}
                Shows::View(view) => self.view(view, &last)?,
                Shows::Picture(view) => self.once_if_of_file(view, &last, |story| story.picture(view, &last))?,
                _ => {
                    self.words_alone()?;
                    let (start, own) = (self.slides.len(), self.own(&stages));
                    self.nest_passes()?;
                    if !self.subject.has_tac(self.options) {
                        continue;
                    }
                    self.passes(&own, Vec::new())?;
                    // These come only when they are asked for by name.
                    if !self.caption.parts.is_empty() {
                        self.final_graph(&last);
                        self.savings(&last);
                    }
                    if own.is_empty() && self.slides.len() == start {
                        self.no_change(&last);
                    }
                }
            }
        }
        Ok(())
    }

    fn view(&mut self, view: &View, program: &Program) -> Result<(), Unfit> {
        if view.name == views::TAC.name && program[self.routine].figure.has_arrows {
            return self.picture(views::find(Facts::CFG_VIEW).expect("it is a view"), program);
        }
        if view.name == views::TAC.name {
            let listing = Companion::Listing(Listing::of(crate::lines(program, self.routine)));
            let title = if program.is_machine_code() { "Machine code" } else { view.title };
            if !self.words_beside(&Head::new(title, ""), listing)? {
                self.three_address_code(program);
            }
            return Ok(());
        }
        self.words_alone()?;
        if view.name == views::LEADERS.name {
            self.blocks(program);
            return Ok(());
        }
        self.analysis(view, program)
    }

    fn picture(&mut self, view: &View, program: &Program) -> Result<(), Unfit> {
        let Some(sheet) = view.sheets(program, &[self.routine], &self.options.settings).pop() else { return Ok(()) };
        let (head, program) = (Head::new(sheet.title_in(view), ""), &*view.prepared(program, &self.options.settings));
        match sheet.graph.as_ref().filter(|graph| graph.is_flow() && sheet.shadings.is_empty()) {
            Some(graph) => {
                if !self.words_beside(&head, Companion::Graph(graph.clone(), Detail::Whole, Vec::new()))? {
                    self.flow_graph(self.opening(head), graph, false);
                }
            }
            None => {
                self.words_alone()?;
                let graph = self.graph_for(view, program);
                // A picture that is too large for a slide is given as the view's tables.
                let is_drawn = match sheet.plates.is_empty() {
                    _ if !sheet.spaces.is_empty() => self.all_spaces(&head, &sheet),
                    true if view.is_of_fortran() => false,
                    true => sheet.shadings.is_empty() && self.diagram(&self.opening(head), &graph, &sheet),
                    false => self.pictures(&head, &graph, &sheet),
                };
                if !is_drawn {
                    self.analysis(view, program)?;
                }
            }
        }
        Ok(())
    }

    /// That a pass can do nothing is often the point.
    fn no_change(&mut self, program: &Program) {
        let stages = crate::stages(&self.subject.record).collect_vec();
        let told = stages.iter().flat_map(|stage| self.told(stage)).collect_vec();
        self.refusals(program, &told);
    }

    /// Sets the instructor's words beside the code, and returns true, or else gives them a slide of their own.
    fn words_beside(&mut self, head: &Head, code: Companion) -> Result<bool, Unfit> {
        let words = [Panel::blocks(self.caption.blocks.clone())];
        if !self.caption.blocks.is_empty() && self.exhibit(head, &[code], &[&words]) {
            self.caption.blocks.clear();
            return Ok(true);
        }
        self.words_alone().map(|()| false)
    }

    pub(super) fn words_alone(&mut self) -> Result<(), Unfit> {
        let blocks = std::mem::take(&mut self.caption.blocks);
        if blocks.is_empty() {
            return Ok(());
        }
        let page = Page { title: self.caption.title.clone(), blocks, notes: self.caption.notes.clone() };
        words(self.options.aspect, &page, self.slides)
    }
}
