//! An analysis of the original program, a round to a slide.

use std::slice;

use itertools::Itertools;

use super::{Head, Story};
use crate::slides::layout::exhibit::Companion;
use crate::slides::layout::listing::Listing;
use crate::slides::layout::panel::Panel;
use crate::views::{Settings, Sheet, View};
use crate::{Graph, Part, Text};

impl Story<'_> {
    pub(super) fn analysis(&mut self, view: &View) {
        let settings = Settings { steps: true, ..self.settings() };
        let Some(mut sheet) = view.sheets(self.original(), &[self.routine], &settings).pop() else { return };
        let graph = Graph::flow(self.original(), self.routine);
        self.ask(&format!("{}: what does the analysis find?", view.title), &Listing::of_blocks(&graph));

        let mut head = Head { title: view.title.into(), lead: sheet.caption.clone(), notes: Vec::new() };
        gen_and_kill_first(&mut sheet);
        if let [Part::Prose(remark), _, ..] = &sheet.parts[..] {
            head.notes.push(remark.clone());
            sheet.parts.remove(0);
        }
        let code = Companion::all(&graph);
        let drawing = Panel::drawing(&sheet);
        // Bars beside a listing say all that their text would.
        let bars = drawing.as_ref().filter(|drawing| drawing.shows_code());
        if bars.is_some_and(|bars| self.exhibit(&head, &code, &[slice::from_ref(bars)])) {
            return;
        }

        // A remark goes under what it follows, and rounds that share an arrangement can be flipped through.
        let panels = Panel::parts(&sheet).into_iter().chain(drawing).collect_vec();
        let slides = panels.chunk_by(|_, next| next.is_remark()).collect_vec();
        let start = self.slides.len();
        for rounds in slides.chunk_by(|a, b| a[0].is_like(&b[0])) {
            if self.exhibit(&head, &code, rounds) {
                continue;
            }
            // Once the caption has been read, it gives up its room.
            if self.slides.len() > start {
                head.lead = Text::new();
            }
            for panel in rounds.iter().copied().flatten() {
                if !self.exhibit(&head, &code, &[slice::from_ref(panel)]) {
                    self.add_pages(&head, panel.pages(self.area(&head)));
                }
            }
        }
    }
}

/// The rounds cannot be followed without each block's own sets, which a page gives last, with the answer.
fn gen_and_kill_first(sheet: &mut Sheet) {
    let keys = sheet.rows.columns.iter().map(|column| column.key);
    if keys.eq(["at", "gen", "kill", "in", "out"])
        && let [.., Part::Table(_), Part::Heading(_), Part::Table(_)] = sheet.parts[..]
    {
        sheet.parts.truncate(sheet.parts.len() - 2);
        let first = sheet.parts.iter().position(|part| matches!(part, Part::Heading(_))).unwrap_or(0);
        let own = Part::titled("What each block does", sheet.rows.clone().without(&["in", "out"]));
        sheet.parts.splice(first..first, own);
    }
}
