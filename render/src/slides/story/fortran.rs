//! The views of Fortran, which stand beside the source's loops or alone, since 3AC would tell nothing about them.

use itertools::{Itertools, iproduct};

use super::{Head, Pace, Story};
use crate::picture::Picture;
use crate::picture::geometry::{Point, Rect, point};
use crate::picture::space::PITCHES;
use crate::slides::Unfit;
use crate::slides::layout::exhibit::Companion;
use crate::slides::layout::listing::Listing;
use crate::slides::layout::panel::{Panel, stacked};
use crate::slides::layout::{GAP, SIZES, fits, place};
use crate::space::{Space, Spaces};
use crate::steps::Step;
use crate::views::{Sheet, View, described};
use crate::{Line, Part, Style, Text};

impl Story<'_> {
    pub(super) fn fortran_view(&mut self, view: &View, sheet: &Sheet) -> Result<(), Unfit> {
        let mut head = Head { lead: sheet.caption.clone(), ..Head::new(view.title, "") };
        if sheet.spaces.is_empty() {
            for section in sheet.parts.chunk_by(|_, next| !matches!(next, Part::Heading(_))) {
                let heading =
                    if let Part::Heading(heading) = &section[0] { heading.to_string() } else { String::new() };
                if !self.wants(if heading.is_empty() { "The answer" } else { &heading }) {
                    continue;
                }
                match section {
                    [Part::Heading(_), Part::Listing(lines), answer @ ..] if !sheet.plates.is_empty() => {
                        self.dependences(&head, sheet, &heading, lines, answer);
                    }
                    [Part::Heading(_), Part::Listing(loops), reason @ ..] => {
                        self.array_statement(head.clone(), &heading, loops, reason);
                    }
                    _ => self.beside_fortran(head.clone(), &[], Panel::parts(section)),
                }
                head = head.without_lead();
                self.check_length()?;
            }
        }
        self.all_spaces(&head, sheet);
        if !sheet.notes.is_empty() && self.caption.parts.is_empty() {
            self.beside_fortran(head.without_lead(), &[], vec![Panel::account(sheet.notes.clone())]);
        }
        self.check_length()
    }

    fn array_statement(&mut self, head: Head, written: &str, loops: &[Line], reason: &[Part]) {
        let mut panels = vec![
            Panel::listing(Listing::of([Line::plain(written)])).titled("As written"),
            Panel::listing(Listing::of(loops.iter().cloned())).titled("As loops"),
        ];
        if let [Part::Prose(reason)] = reason {
            panels.push(Panel::account(vec![reason.clone()]));
        }
        self.beside_fortran(head, &[], panels);
    }

    /// One loop's: its steps if they are wanted, its table, and its graph.
    fn dependences(&mut self, head: &Head, sheet: &Sheet, heading: &str, lines: &[Line], answer: &[Part]) {
        let mut head = head.clone();
        let phases = sheet.steps.iter().flat_map(|steps| &steps.phases).filter(|_| self.pace == Pace::Steps);
        // Loops that a pass has split have the same heading.
        let nth = self.offered.iter().rev().take_while(|title| *title == heading).count().saturating_sub(1);
        let phase = phases.filter(|phase| phase.title.to_string() == heading).nth(nth);
        let pairs = phase.iter().flat_map(|phase| &phase.steps).filter(|step| !step.changes.is_empty()).collect_vec();
        for (nth, step) in pairs.iter().enumerate() {
            let title = head.title.clone().with(Style::Faint, format_args!(": pair {} of {}", nth + 1, pairs.len()));
            self.pair(Head { title, ..head.without_lead() }, lines, step);
        }

        // The general caption is worth less room than the witnesses, unless it is the only introduction.
        if self.caption.is_given || !pairs.is_empty() {
            head.notes.push(std::mem::take(&mut head.lead));
            head.notes.retain(|note| !note.is_empty());
        }
        let code = Panel::listing(Listing::of(lines.iter().cloned()));
        let all = [vec![code], Panel::parts(answer)].concat();
        if !self.exhibit(&self.opening(head.clone()), &[Companion::None], &[&all]) {
            if let [_, Part::Points(witnesses)] = answer {
                head.notes.extend(witnesses.iter().cloned());
            }
            self.beside_fortran(head.clone(), lines, Panel::parts(&answer[..answer.len().min(1)]));
        }
        // An instructor's outline has its own line for the picture.
        let plate = sheet.plates.iter().filter(|plate| plate.title == heading).nth(nth);
        if let Some(plate) = plate.filter(|plate| !self.caption.is_given && !plate.graph.edges.is_empty()) {
            let head = Head { title: head.title.with(Style::Faint, ": the graph"), ..Head::default() };
            if let Some(graph) = Panel::graph(plate.graph.clone()) {
                self.exhibit(&head, &[Companion::None], &[&[graph]]);
            }
        }
    }

    /// The tests on one pair of accesses, with their lines lit.
    fn pair(&mut self, head: Head, lines: &[Line], step: &Step) {
        // Its place reads `8: c(i, j), 9: c(i, j)`.
        let numbers = step.at.split(' ').filter_map(|word| word.strip_suffix(':')).collect_vec();
        let mut listing = Listing::of(lines.iter().cloned());
        for entry in &mut listing.entries {
            entry.is_lit = entry.line.code.split_whitespace().next().is_some_and(|first| numbers.contains(&first));
        }
        self.beside_listing_of_fortran(
            head,
            listing,
            vec![Panel::account(step.lines.iter().flat_map(sentences).collect())],
        );
    }

    /// Returns whether the sheet has any that are wanted.
    pub(super) fn all_spaces(&mut self, head: &Head, sheet: &Sheet) -> bool {
        let start = self.slides.len();
        for spaces in &sheet.spaces {
            if self.wants(&spaces.title()) {
                let mut head = Head { notes: vec![sheet.caption.clone()], ..head.without_lead() };
                if sheet.spaces.len() > 1 {
                    head.title = head.title.with(Style::Faint, format_args!(": line {}", spaces.line));
                }
                self.spaces(&head, spaces);
            }
        }
        self.slides.len() > start
    }

    /// Side by side if they fit, or else a side to a slide, or else in words.
    pub(super) fn spaces(&mut self, head: &Head, spaces: &Spaces) {
        let head = self.opening(head.clone());
        if self.beside_its_code(&head, spaces) || self.sides(&head, &spaces.sides, &spaces.remarks) {
            return;
        }
        for side in spaces.sides.chunks(1) {
            if !self.sides(&head, side, &spaces.remarks) {
                let parts = described(&Spaces { sides: side.into(), ..spaces.clone() });
                self.beside_fortran(head.clone(), &[], Panel::parts(&parts));
            }
        }
    }

    /// Adds a slide, and returns true, if there is one side, and it fits beside or under the loops.
    fn beside_its_code(&mut self, head: &Head, spaces: &Spaces) -> bool {
        let area = self.area(head);
        if !matches!(&spaces.sides[..], [only] if only.caption.is_empty()) {
            return false;
        }
        let listing = Listing::of(spaces.code.iter().cloned());
        for (pitch, size) in iproduct!(PITCHES, SIZES) {
            let Some(code) = listing.whole(size, area) else { continue };
            let (drawn, Point { x: width, y: height }) = (Picture::sides(&spaces.sides, pitch), code.size);
            let legend = |width| Picture::legend(&spaces.sides, &spaces.remarks, width);
            let (corner, words) = match spaces.sides[0].axes.len() {
                1 => (point(0.0, height + GAP), legend(area.width).at(point(0.0, height + drawn.size.y + 2.0 * GAP))),
                _ => (point(width + GAP, 0.0), legend(width).at(point(0.0, height + GAP))),
            };
            let picture = Picture::around([code.items, drawn.at(corner), words].concat());
            if fits(&picture, area) {
                self.add(head, place(picture, area));
                return true;
            }
        }
        false
    }

    /// Adds a slide, and returns true, if they fit one with their key and remarks, under them or beside them.
    fn sides(&mut self, head: &Head, sides: &[Space], remarks: &Text) -> bool {
        const NARROWEST_KEY: f32 = 170.0;
        let area = self.area(head);
        let legend = |width| Picture::legend(sides, remarks, width);
        for pitch in PITCHES {
            let drawn = Picture::sides(sides, pitch);
            let (size, spare) = (drawn.size, area.width - drawn.size.x);
            let under = [drawn.clone().at(point(spare / 2.0, 0.0)), legend(area.width).at(point(0.0, size.y + 14.0))];
            let beside = (spare - GAP >= NARROWEST_KEY)
                .then(|| [drawn.items, legend(spare - GAP).at(point(size.x + GAP, 40.0))]);
            let mut ways = [under].into_iter().chain(beside).map(|items| Picture::around(items.concat()));
            if let Some(picture) = ways.find(|picture| fits(picture, area)) {
                self.add(head, picture.at(point(area.x, area.y)));
                return true;
            }
        }
        false
    }

    /// The panels under some lines of Fortran, or beside them, or else after them. There may be no lines.
    pub(super) fn beside_fortran(&mut self, head: Head, lines: &[Line], panels: Vec<Panel>) {
        self.beside_listing_of_fortran(head, Listing::of(lines.iter().cloned()), panels);
    }

    fn beside_listing_of_fortran(&mut self, head: Head, listing: Listing, panels: Vec<Panel>) {
        let mut head = self.opening(head);
        let code = (!listing.entries.is_empty()).then(|| Panel::listing(listing.clone()));
        let all = code.iter().chain(&panels).cloned().collect_vec();
        let has_both = code.is_some() && !panels.is_empty();
        if self.exhibit(&head, &[Companion::None], &[&all])
            || has_both && self.exhibit(&head, &[Companion::Listing(listing.clone())], &[&panels])
            || has_both && self.under_broken_lines(&head, &listing, &panels)
        {
            return;
        }
        for panel in &all {
            self.add_pages(&head, panel.pages(self.area(&head)));
            head = head.without_lead();
        }
    }

    /// Adds a slide, and returns true, if all fits one once the long lines are broken.
    fn under_broken_lines(&mut self, head: &Head, listing: &Listing, panels: &[Panel]) -> bool {
        let area = self.area(head);
        let Some(facts) = stacked(panels, SIZES[2], Rect { height: area.height / 2.0, ..area }) else { return false };
        let room = Rect { height: area.height - facts.size.y - GAP / 2.0, ..area };
        let Ok(code) = listing.pages(room).into_iter().exactly_one() else { return false };
        let below = area.less_top(code.size.y + GAP / 2.0);
        self.add(head, [place(code, area), place(facts, below)].concat());
        true
    }
}

/// Each on a line of its own, since each is a test.
fn sentences(text: &Text) -> Vec<Text> {
    let (mut whole, mut sentence) = (Vec::new(), Text::new());
    for run in &text.runs {
        for piece in run.text.split_inclusive(". ") {
            sentence = sentence.with(run.style, piece);
            if piece.ends_with(". ") {
                whole.push(std::mem::take(&mut sentence));
            }
        }
    }
    whole.into_iter().chain([sentence]).filter(|sentence| !sentence.is_empty()).collect()
}
