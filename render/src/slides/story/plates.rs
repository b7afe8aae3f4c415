//! A view of how one of the machine's passes works: each of its pictures, with a few facts beside it.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::passes::pass_of;
use super::{Head, Pace, Story};
use crate::slides::Unfit;
use crate::slides::layout::exhibit::{Companion, exhibit};
use crate::slides::layout::graph::Detail;
use crate::slides::layout::listing::Listing;
use crate::slides::layout::panel::Panel;
use crate::views::{Plate, Settings, Sheet, View};
use crate::{Graph, Mark, NodeShape, Part, Stage, Style};

impl Story<'_> {
    /// The course's settings, with the option that the stage's pass was given.
    pub(super) fn settings_for(&self, view: &View, stage: &Stage) -> Settings {
        let settings = self.options.settings.clone();
        if view.passes().is_empty() {
            return settings;
        }
        let option = stage.pass.name.split_once(':').map_or("", |(_, option)| option);
        Settings { registers: None, munch: false, ..settings }.or_option(pass_of(stage), option)
    }

    /// How a pass works, on the largest of the trees, blocks or loops that it changes and a slide can hold.
    pub(super) fn algorithm(&mut self, view: &View, stage: &Stage) -> Result<(), Unfit> {
        let settings = Settings { steps: self.pace == Pace::Steps, ..self.settings_for(view, stage) };
        let sheet = view.sheets(&stage.before, &[self.routine], &settings).pop();
        let Some(sheet) = sheet.filter(|_| !self.has_shown(view)) else { return Ok(()) };
        let area = self.area(&Head { lead: sheet.caption.clone(), ..Head::default() });
        let flow = Graph::flow(&stage.before, self.routine);
        let fits = |plate: &&Plate| {
            let mut ways = ways(plate, &flow, &plate.beside).into_iter();
            ways.any(|(code, panels)| exhibit(&[code], &[&panels], area).is_some())
        };
        let [marked, _] = stage.graphs(self.routine);
        let changed = marked.nodes.iter().flat_map(|node| &node.lines).filter(|line| line.mark != Mark::Same);
        let changed: FxHashSet<_> = changed.map(|line| line.stmt).collect();
        let mut plates =
            sheet.plates.iter().max_set_by_key(|plate| plate.graph.code().any(|it| changed.contains(&it.stmt)));
        plates.sort_by_key(|plate| Reverse(plate.graph.nodes.len()));
        match plates.iter().copied().find(fits).or(plates.last().copied()).cloned() {
            Some(plate) => self.sheet(view, &stage.before, sheet.narrowed_to(plate)),
            None => Ok(()),
        }
    }

    /// The answer, piece by piece. Where a picture leaves no room for its facts, they have a slide of their own.
    pub(super) fn plates(&mut self, head: Head, flow: &Graph, sheet: &Sheet) {
        let mut head = self.opening(head);
        for section in sheet.parts.chunk_by(|_, next| !matches!(next, Part::Heading(_))) {
            let heading = if let Part::Heading(heading) = &section[0] { heading.to_string() } else { String::new() };
            if !self.wants(if heading.is_empty() { "The answer" } else { &heading }) {
                continue;
            }
            let plate = sheet.plates.iter().find(|plate| plate.title == heading);
            if !plate.is_some_and(|plate| self.plate(&head, flow, plate, &plate.beside)) {
                if plate.is_some_and(|plate| self.plate(&head, flow, plate, &[])) {
                    head = head.without_lead();
                }
                // A listing here is only the picture again, drawn as text.
                let facts = section.iter().filter(|part| !matches!(part, Part::Listing(_))).cloned().collect_vec();
                self.panels(head.clone(), flow, Panel::parts(&facts));
            }
            head = Head { notes: Vec::new(), ..head.without_lead() };
        }
    }

    /// The pictures alone. Returns whether any is wanted, and fits.
    pub(super) fn pictures(&mut self, head: &Head, flow: &Graph, sheet: &Sheet) -> bool {
        let start = self.slides.len();
        for plate in &sheet.plates {
            if plate.title.is_empty() || self.wants(&plate.title) {
                self.plate(&self.opening(head.clone()), flow, plate, &[]);
            }
        }
        self.slides.len() > start
    }

    /// Adds a slide, and returns true, if the picture fits one with these facts.
    fn plate(&mut self, head: &Head, flow: &Graph, plate: &Plate, facts: &[Part]) -> bool {
        let mut head = head.clone();
        if !plate.title.is_empty() {
            // "The answer" says nothing that this does not.
            head.title.runs.retain(|run| run.style != Style::Faint);
            head.title = head.title.with(Style::Faint, format_args!(": {}", plate.title));
        }
        ways(plate, flow, facts).into_iter().any(|(code, panels)| self.exhibit(&head, &[code], &[&panels]))
    }
}

/// The ways to set a plate, from the best. Its facts go beside it or under it.
fn ways(plate: &Plate, flow: &Graph, facts: &[Part]) -> Vec<(Companion, Vec<Panel>)> {
    // The picture says all that a table would, but not all that words would.
    let is_enough = facts.iter().all(|part| matches!(part, Part::Table(_)));
    let (mut ways, facts) = (Vec::new(), Panel::parts(facts));
    for (code, is_brief) in code_beside(&plate.graph, flow) {
        let Some(drawing) = drawing(&plate.graph, is_brief) else { continue };
        if !facts.is_empty() {
            ways.push((code.clone(), vec![drawing.clone().with_beside(facts.clone())]));
            ways.push((code.clone(), [vec![drawing.clone()], facts.clone()].concat()));
        }
        if is_enough {
            ways.push((code, vec![drawing]));
        }
    }
    ways
}

pub(super) fn drawing(graph: &Graph, is_brief: bool) -> Option<Panel> {
    Panel::graph(if is_brief { graph.in_brief() } else { graph.clone() })
}

/// The ways to show the code beside a drawing, from the best, each with whether the drawing is then in brief.
pub(super) fn code_beside(drawing: &Graph, flow: &Graph) -> Vec<(Companion, bool)> {
    let alone = (Companion::None, false);
    if drawing.code().next().is_some() {
        return vec![alone, (Companion::Listing(Listing::of(drawing.code().cloned())), true)];
    }
    // Only an interference graph says nothing of its code.
    if !drawing.is_made_of(NodeShape::Disc) {
        return vec![alone];
    }
    // Entry and Exit are nodes too.
    let code = match flow.nodes.len() {
        ..=3 => Companion::Listing(Listing::of(flow.nodes.iter().flat_map(|node| node.lines.clone()))),
        _ => Companion::Graph(flow.clone(), Detail::Whole, Vec::new()),
    };
    vec![(code, false), alone]
}
