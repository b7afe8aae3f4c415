//! A view: its answer, and if that is wanted the way there, a round or a step to a slide.

use std::slice;

use do10_ir::Program;
use do10_passes::Pass;
use do10_passes::analysis::OutOfSsa;
use itertools::Itertools;

use super::{Head, Pace, Story, is_blank};
use crate::slides::Unfit;
use crate::slides::layout::exhibit::Companion;
use crate::slides::layout::listing::Listing;
use crate::slides::layout::panel::Panel;
use crate::steps::Steps;
use crate::views::{Input, Settings, Sheet, View};
use crate::{Graph, Part, Stage, Style};

/// Of more rounds than this, as there are without widening, only the first few and the last have slides.
const MOST_ROUNDS: usize = 40;
const FIRST_ROUNDS: usize = 5;

impl Story<'_> {
    /// Leaving SSA form can be shown only once there are phis, and a view of how a pass works is of what the pass gets.
    /// So a view may have to wait for its pass.
    pub(super) fn must_wait(&self, view: &View, stages: &[&Stage]) -> bool {
        let lacks_phis = view.name == OutOfSsa::VIEW && !self.original()[self.routine].has_phis();
        (lacks_phis || !view.passes().is_empty()) && stages.iter().any(|stage| is_of(view, stage))
    }

    pub(super) fn analysis(&mut self, view: &View, program: &Program) -> Result<(), Unfit> {
        self.once_if_of_file(view, program, |story| story.analysis_with(view, program, story.options.settings.clone()))
    }

    /// A view of the whole file is told once every routine has been seen, and its slides bear no routine's name.
    pub(super) fn once_if_of_file(
        &mut self,
        view: &View,
        program: &Program,
        tell: impl FnOnce(&mut Self) -> Result<(), Unfit>,
    ) -> Result<(), Unfit> {
        if view.input != Input::File {
            return tell(self);
        }
        if self.subject.routines.iter().rfind(|&&id| !is_blank(&program[id])) != Some(&self.routine) {
            return Ok(());
        }
        let was = std::mem::replace(&mut self.is_of_whole_run, true);
        let told = tell(self);
        self.is_of_whole_run = was;
        told
    }

    pub(super) fn analysis_with(&mut self, view: &View, program: &Program, settings: Settings) -> Result<(), Unfit> {
        let settings = Settings { steps: self.pace != Pace::Answer, ..settings };
        let Some(sheet) = view.sheets(program, &[self.routine], &settings).pop() else { return Ok(()) };
        self.sheet(view, &view.prepared(program, &settings), sheet)
    }

    pub(super) fn sheet(&mut self, view: &View, program: &Program, mut sheet: Sheet) -> Result<(), Unfit> {
        if view.is_of_fortran() {
            return self.fortran_view(view, &sheet);
        }
        let graph = self.graph_for(view, program);
        let title = sheet.title_in(view);
        self.ask_about(&format!("{title}: what does the analysis find?"), program, &Listing::of_blocks(&graph));

        let mut head = Head {
            lead: sheet.caption.clone(),
            key: sheet.key.clone(),
            notes: sheet.notes.clone(),
            ..Head::new(title, "")
        };
        if !sheet.shadings.is_empty() {
            self.remember(view, &sheet);
            self.shadings(&head, &sheet);
            return self.check_length();
        }
        let start = self.slides.len();
        // A view whose steps are whole tables has nothing finer to show.
        let steps = sheet.steps.take().filter(|steps| steps.iter().any(|(_, step)| !step.changes.is_empty()));
        match steps {
            Some(steps) if self.pace == Pace::Steps => {
                self.definition(&head, &graph, &steps);
                self.steps(&Head { notes: Vec::new(), ..head.without_lead() }, &steps, &graph, view.is_of_machine())?;
                // The steps have said all that the remarks under its tables would.
                if !sheet.rows.rows.is_empty() && sheet.plates.is_empty() {
                    sheet.parts.retain(|part| !matches!(part, Part::Prose(_)));
                }
            }
            // An answer of several tables is long enough without the rounds behind each.
            Some(steps) if self.caption.is_given || !matches!(sheet.parts.first(), Some(Part::Heading(_))) => {
                let ends_in_answer = self.rounds(&head, &graph, &steps);
                if ends_in_answer && sheet.tables_of_sets().count() == 1 && self.caption.parts.is_empty() {
                    return self.check_length();
                }
            }
            _ => {}
        }
        self.remember(view, &sheet);
        if self.slides.len() > start {
            head = Head { title: head.title.clone().with(Style::Faint, ": the answer"), ..head.without_lead() };
        }
        if sheet.plates.is_empty() {
            self.answer(head, &graph, &sheet)
        } else {
            self.plates(head, &graph, &sheet)
        }
        self.check_length()
    }

    /// What the analysis is, with the code that it is about and the sets that each block starts from.
    fn definition(&mut self, head: &Head, graph: &Graph, steps: &Steps) {
        if !self.caption.parts.is_empty() {
            return;
        }
        let head = self.opening(head.clone());
        match steps.givens() {
            Some(givens) => self.panels(head, graph, vec![Panel::table(givens).titled("What each block does")]),
            None => self.flow_graph(head, graph, false),
        }
    }

    /// Returns whether the last round was the answer.
    fn rounds(&mut self, head: &Head, graph: &Graph, steps: &Steps) -> bool {
        let mut rounds = steps.rounds();
        rounds.retain(|(title, _)| self.wants(&title.to_string()));
        if rounds.is_empty() {
            return false;
        }
        if rounds.len() > MOST_ROUNDS {
            let left_out = rounds.drain(FIRST_ROUNDS..rounds.len() - 1).count();
            let title = &mut rounds[FIRST_ROUNDS].0;
            *title = title.clone().prose(format_args!(", after {left_out} that are not shown"));
        }
        let mut head = head.clone();
        if steps.givens().is_some() && self.caption.parts.is_empty() {
            self.definition(&head, graph, steps);
            head = head.without_lead();
        }
        // How it starts is said once, with the first round.
        self.caption.notes.extend(steps.iter().take(1).map(|(_, first)| first.text()));
        let parts = rounds.into_iter().flat_map(|(title, table)| Part::titled(title, table)).collect_vec();
        self.panels(self.opening(head), graph, Panel::parts(&parts));
        steps.is_whole_in_rounds()
    }

    fn answer(&mut self, head: Head, graph: &Graph, sheet: &Sheet) {
        // Bars beside a listing say all that their text would.
        let bars = Panel::drawing(sheet).filter(Panel::shows_code);
        let head = self.opening(head);
        let mut is_wanted = false;
        let mut parts = Vec::new();
        for (n, part) in sheet.parts.iter().enumerate() {
            match part {
                Part::Heading(title) => is_wanted = self.wants(&title.to_string()),
                _ if n == 0 => is_wanted = self.wants("The answer"),
                _ => {}
            }
            if is_wanted {
                parts.push(part.clone());
            }
        }
        if parts.is_empty() || bars.is_some_and(|bars| self.exhibit(&head, &[Companion::None], &[&[bars]])) {
            return;
        }
        let start = self.slides.len();
        self.panels(head.clone(), &backdrop(sheet, graph), Panel::parts(&parts));
        // An instructor's outline has its own line for the picture.
        if !self.caption.is_given {
            self.diagram(&if self.slides.len() > start { head.without_lead() } else { head }, graph, sheet);
        }
    }

    /// A view's tree or DAG, beside the code. Returns whether it has one, and that fits.
    pub(super) fn diagram(&mut self, head: &Head, graph: &Graph, sheet: &Sheet) -> bool {
        let code = [Companion::all(graph, &[]), vec![Companion::None]].concat();
        let (beside, alone) = code.split_at(code.len() - 1);
        let drawings = [Panel::drawing(sheet), Panel::bare_tree(sheet)].into_iter().flatten().collect_vec();
        [beside, alone]
            .into_iter()
            .cartesian_product(&drawings)
            .any(|(code, drawing)| self.exhibit(head, code, &[slice::from_ref(drawing)]))
    }

    /// A slide for each analysis, with the graph shaded where the fact holds.
    pub(super) fn shadings(&mut self, head: &Head, sheet: &Sheet) {
        let mut head = head.clone();
        for shading in &sheet.shadings {
            let words = Panel::account(shading.words.clone()).titled(shading.title.clone());
            let code = Companion::all(&shading.graph, &shading.stmts);
            if !self.exhibit(&self.opening(head.clone()), &code, &[slice::from_ref(&words)]) {
                self.add_pages(&head, words.pages(self.area(&head)));
            }
            if head.shorter().is_some() {
                head = head.without_lead();
            }
        }
    }

    /// Each panel beside the code. A remark goes under what it follows, and rounds share an arrangement, so that they
    /// can be flipped through.
    pub(super) fn panels(&mut self, mut head: Head, graph: &Graph, panels: Vec<Panel>) {
        let all = Companion::all(graph, &[]);
        let bare = all.iter().filter(|code| !code.has_code()).cloned().chain([Companion::None]).collect_vec();
        let slides = panels.chunk_by(|_, next| next.is_remark()).collect_vec();
        for rounds in slides.chunk_by(|a, b| a[0].is_like(&b[0])) {
            let code = if rounds[0][0].shows_code() { &bare } else { &all };
            if !self.exhibit(&head, code, rounds) {
                for panel in rounds.iter().copied().flatten() {
                    self.in_pieces(&head, code, panel);
                    head = head.without_lead();
                }
            }
            // Once the caption has been read, it gives up its room.
            head = head.without_lead();
        }
    }

    /// A long table goes on over a few slides, with the code beside each piece.
    fn in_pieces(&mut self, head: &Head, code: &[Companion], panel: &Panel) {
        const MOST_PIECES: usize = 5;
        let mut divisions =
            [vec![panel.clone()]].into_iter().chain((2..=MOST_PIECES).map_while(|count| panel.pieces(count)));
        if !divisions.any(|pieces| self.exhibit(head, code, &pieces.chunks(1).collect_vec())) {
            self.add_pages(head, panel.pages(self.area(head)));
        }
    }
}

/// Whether a view shows how the stage's pass works.
pub(super) fn is_of(view: &View, stage: &Stage) -> bool {
    let own = if view.passes().is_empty() { &[view.name] } else { view.passes() };
    Pass::named(&stage.pass.name).is_some_and(|pass| own.contains(&pass.name))
}

/// The flow graph as the view marks it, less any IN and OUT, which its table has.
pub(super) fn backdrop(sheet: &Sheet, plain: &Graph) -> Graph {
    match sheet.graph.as_ref().filter(|graph| graph.is_flow()) {
        Some(graph) if sheet.rows.columns.iter().any(|column| column.key == "phis") => graph.clone(),
        Some(graph) => graph.unannotated(),
        None => plain.clone(),
    }
}
