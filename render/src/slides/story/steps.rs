//! A trace, a step to a slide: the place lit in the code, the table so far, the algorithm's state, and the sentence.

use itertools::Itertools;

use super::plates::{code_beside, drawing};
use super::{Head, Story};
use crate::slides::layout::exhibit::{Arrangement, Companion};
use crate::slides::layout::panel::Panel;
use crate::slides::{MOST_SLIDES, Unfit};
use crate::steps::{Board, Phase, Step, Steps, is_equation};
use crate::{Cell, Graph, Lighting, Node, Spot, Style, Table, Text};

/// Steps share a slide only while their words have no more characters than this.
const MOST_CHARACTERS: usize = 330;
/// A step with no more characters than this needs no slide of its own, unless it changes something.
const ASIDE: usize = 70;
/// In a phase with more steps than this, those at one block share a slide.
const MOST_SINGLE: usize = 24;
/// A table that is too long for a slide is cut down to this many rows, around what changes.
const FEWER_ROWS: [usize; 4] = [usize::MAX, 9, 5, 2];

/// What one slide shows.
struct Frame<'s> {
    phase: &'s Phase,
    steps: &'s [Step],
    table: Table,
    /// The table as a graph, if it is one.
    graph: Option<Graph>,
    lighting: Lighting,
}

impl Story<'_> {
    /// An algorithm that `is_local` makes no use of the flow graph's edges.
    pub(super) fn steps(&mut self, head: &Head, steps: &Steps, flow: &Graph, is_local: bool) -> Result<(), Unfit> {
        let wanted = steps.phases.iter().filter(|phase| self.wants(&phase.title.to_string())).collect_vec();
        // The instructor's title says enough of a phase that is alone.
        let are_titled = wanted.len() > 1 || self.caption.title.is_empty();
        for phases in steps.phases.chunk_by(|_, next| next.board.is_none()) {
            let (mut board, mut frames) = (phases[0].board.clone().unwrap_or_default(), Vec::new());
            for phase in phases {
                if !wanted.iter().any(|other| std::ptr::eq(*other, phase)) {
                    for step in &phase.steps {
                        board.apply(step);
                    }
                    continue;
                }
                let groups = grouped(phase, flow);
                if steps.is_cut || self.slides.len() + frames.len() + groups.len() > MOST_SLIDES {
                    return Err(Unfit::Slides);
                }
                for steps in groups {
                    let table = board.showing(steps);
                    frames.push(Frame {
                        phase,
                        steps,
                        table,
                        graph: board.graph(steps),
                        lighting: board.lighting(steps),
                    });
                }
            }
            if !frames.is_empty() {
                self.frames(&self.opening(head.clone()), are_titled, &frames, &board, flow, is_local);
            }
        }
        Ok(())
    }

    /// The slides that fill in one table share an arrangement, so that they can be flipped through.
    fn frames(&mut self, head: &Head, are_titled: bool, frames: &[Frame], last: &Board, flow: &Graph, is_local: bool) {
        if last.sketch.is_some() && self.sketches(head, are_titled, frames, flow) {
            return;
        }
        let mut code = Companion::all(flow, &[]);
        // One block needs no graph around it.
        if let Some(block) = only_block(frames, flow).filter(|_| last.edges.is_some() || is_local) {
            code.insert(0, Companion::block(block));
        }
        let each = |panels: &dyn Fn(&Frame) -> Vec<Panel>| frames.iter().map(panels).collect_vec();
        let drawn = frames.iter().map(|frame| match &frame.graph {
            Some(graph) => Some(frame.panels(Panel::graph(graph.clone())?)),
            None => frame.table.rows.is_empty().then(|| frame.panels(Panel::table(Table::default()))),
        });
        let drawn = Vec::from_iter(drawn.collect::<Option<Vec<_>>>().filter(|_| last.edges.is_some()));
        let rows = FEWER_ROWS.into_iter().dedup_by(|a, b| a.min(b) >= &last.table.rows.len());
        let tables = rows.map(|rows| each(&|frame| frame.panels(frame.table(&last.table, rows, &[])))).collect_vec();
        let narrow = Vec::from_iter((!last.givens.is_empty()).then(|| each(&|frame| frame.narrow_panels(last))));

        // From the best. The code is worth more than every block's gen and kill, and less than a whole table.
        let choices = [
            (&code[..], &drawn[..]),
            (&code[..1], &tables[..1]),
            (&code[..1], &narrow),
            (&code, &tables[..1]),
            (&code, &narrow),
            (&code, &tables[1..]),
            (&[Companion::None], &drawn),
            (&[Companion::None], &tables),
        ];
        let area = self.area(head);
        let arranged = choices.into_iter().find_map(|(code, accounts)| {
            accounts
                .iter()
                .find_map(|panels| Arrangement::find(code, &panels.iter().map(Vec::as_slice).collect_vec(), area))
        });
        self.add_frames(head, are_titled, frames, arranged);
    }

    /// The view's own drawing, with the words beside or under it. Returns whether that fits.
    fn sketches(&mut self, head: &Head, are_titled: bool, frames: &[Frame], flow: &Graph) -> bool {
        let area = self.area(head);
        for (code, is_brief) in frames[0].graph.iter().flat_map(|graph| code_beside(graph, flow)) {
            let drawings = frames.iter().map(|frame| drawing(frame.graph.as_ref()?, is_brief));
            let Some(drawings) = drawings.collect::<Option<Vec<_>>>() else { return false };
            let beside = drawings.iter().zip(frames).map(|(it, frame)| vec![it.clone().with_beside(frame.account())]);
            let under = drawings.iter().zip(frames).map(|(it, frame)| [vec![it.clone()], frame.account()].concat());
            for panels in [beside.collect_vec(), under.collect_vec()] {
                let groups = panels.iter().map(Vec::as_slice).collect_vec();
                if let Some(arranged) = Arrangement::find(std::slice::from_ref(&code), &groups, area) {
                    self.add_frames(head, are_titled, frames, Some(arranged));
                    return true;
                }
            }
        }
        false
    }

    fn add_frames(&mut self, head: &Head, are_titled: bool, frames: &[Frame], arranged: Option<Arrangement>) {
        for (index, frame) in frames.iter().enumerate() {
            let mut head = Head { notes: frame.steps.iter().flat_map(Step::account).collect(), ..head.clone() };
            if are_titled {
                head.title = head.title.with(Style::Faint, format_args!(": {}", frame.phase.title));
            }
            match &arranged {
                Some(arranged) => self.add(&head, arranged.body(index, &frame.lighting)),
                None => self.add_pages(&head, Panel::account(head.notes.clone()).pages(self.area(&head))),
            }
        }
    }
}

/// A line should break between the sets of an equation, and not inside a short one.
fn with_whole_sets(mut line: Text) -> Text {
    const LONGEST_WHOLE: usize = 24;
    for run in line.runs.iter_mut().filter(|run| run.style == Style::Code) {
        let glued = |piece: &str| match piece.strip_suffix('}') {
            Some(members) if members.chars().count() <= LONGEST_WHOLE => piece.replace(' ', "\u{a0}"),
            _ => piece.into(),
        };
        run.text = run.text.split_inclusive(['{', '}']).map(glued).collect();
    }
    line
}

/// A visit to a block that leaves the table as it was, and has only its working to show, if that.
fn is_dull(step: &Step) -> bool {
    step.changes.is_empty() && matches!(step.place, Spot::Block(_)) && (step.state.is_empty() || has_working(step))
}

/// An equation with its values filled in.
fn has_working(step: &Step) -> bool {
    step.lines.iter().any(|line| is_equation(line) && line.to_string().matches(" = ").count() > 1)
}

/// The steps of each slide.
fn grouped<'p>(phase: &'p Phase, flow: &Graph) -> Vec<&'p [Step]> {
    let steps = &phase.steps[..];
    let is_idle = |step: &Step| step.changes.is_empty();
    let is_same_work = |a: &Step, b: &Step| {
        let is_same_block = block_of(a, flow).is_some_and(|block| block_of(b, flow) == Some(block));
        is_same_block && matches!(b.place, Spot::Stmt(_)) && (is_idle(a) || steps.len() > MOST_SINGLE)
    };
    let length = |steps: &[Step]| words(steps).iter().map(|line| line.to_string().chars().count()).sum::<usize>();

    let (mut groups, mut start) = (Vec::new(), 0);
    for end in 1..steps.len() {
        let (so_far, step) = (&steps[start..end], &steps[end]);
        let both = length(&steps[start..=end]);
        // A short step that changes nothing goes with a neighbour: with the next, if it opens the work on a block.
        let opens_work =
            is_idle(step) && steps.get(end + 1).is_some_and(|next| !is_idle(next) && is_same_work(step, next));
        let is_aside = is_idle(step)
            && (is_idle(&steps[end - 1])
                || both <= MOST_CHARACTERS / 2
                || length(&steps[end..=end]) <= ASIDE && step.state.is_empty());
        let follows_aside = so_far.iter().all(|step| is_idle(step) && step.state.is_empty()) && length(so_far) <= ASIDE;
        let shares = !opens_work && is_aside || follows_aside || is_same_work(&steps[end - 1], step);
        let adds_little =
            is_idle(step) && so_far.iter().all(is_idle) && both <= length(&so_far[..1]) + MOST_CHARACTERS * 2 / 3;
        if !shares || both > MOST_CHARACTERS && !adds_little {
            groups.push(so_far);
            start = end;
        }
    }
    groups.push(&steps[start..]);
    groups
}

/// Steps that say the same say it once, and of a run of dull steps only the first with working is worked out.
fn words(steps: &[Step]) -> Vec<Text> {
    let labelled = |steps: &[&Step], rest: Text| {
        let places = Text::short_list(steps.iter().map(|step| Text::from(step.at.as_str())));
        Text::new().with(Style::Strong, format_args!("{places}: ")).then(rest)
    };
    let mut words = Vec::new();
    for run in steps.chunk_by(|a, b| is_dull(a) && is_dull(b)) {
        if let Some(worked) = run.iter().position(has_working).filter(|_| run.len() > 1) {
            let others = run[..worked].iter().chain(&run[worked + 1..]).collect_vec();
            words.extend(run[worked].placed_lines());
            words.push(labelled(&others, "No change either.".into()));
            continue;
        }
        for alike in run.chunk_by(|a, b| a.lines == b.lines) {
            match alike {
                [only] => words.extend(only.placed_lines()),
                _ => words.push(labelled(&alike.iter().collect_vec(), alike[0].text())),
            }
        }
    }
    words
}

fn block_of(step: &Step, flow: &Graph) -> Option<usize> {
    match step.place {
        Spot::Block(block) => Some(block),
        Spot::Stmt(id) => flow.nodes.iter().position(|node| node.lines.iter().any(|line| line.stmt == Some(id))),
        Spot::Edge(..) | Spot::Nowhere => None,
    }
}

/// The block that holds every step that has a place.
fn only_block<'g>(frames: &[Frame], flow: &'g Graph) -> Option<&'g Node> {
    let blocks = frames.iter().flat_map(|frame| frame.steps).filter_map(|step| block_of(step, flow));
    Some(&flow.nodes[blocks.dedup().exactly_one().ok()?])
}

impl Frame<'_> {
    fn panels(&self, facts: Panel) -> Vec<Panel> {
        (!self.table.rows.is_empty()).then_some(facts).into_iter().chain(self.account()).collect()
    }

    /// The algorithm's state, and the words.
    fn account(&self) -> Vec<Panel> {
        let state = self.steps.iter().rfind(|step| !step.state.is_empty()).map(|step| Panel::state(step.state.clone()));
        let words = Panel::account(words(self.steps).into_iter().map(with_whole_sets).collect());
        state.into_iter().chain([words]).collect()
    }

    /// With the given sets of only the row in hand, which makes the table narrower.
    fn narrow_panels(&self, last: &Board) -> Vec<Panel> {
        let mut panels = self.panels(self.table(&last.table, usize::MAX, &last.givens));
        let step = self.steps.iter().rfind(|step| !step.changes.is_empty()).unwrap_or(&self.steps[0]);
        if let Some(row) = self.table.rows.iter().find(|row| row[0].text().to_string() == step.at) {
            let givens = self.table.columns.iter().zip(row).filter(|(column, _)| last.givens.contains(&column.key));
            let sets = givens.map(|(column, set)| {
                Text::new().code(format_args!("{}[{}] = {}", column.heading, step.at, set.text()))
            });
            panels.insert(1, Panel::remark(with_whole_sets(Text::list(sets))));
        }
        panels
    }

    /// At most `most` rows, around the last that changed. The columns are as wide as they will need to be.
    fn table(&self, last: &Table, most: usize, hidden: &[&str]) -> Panel {
        let rows = &self.table.rows;
        let is_current = |row: &Vec<Cell>| {
            row.iter().any(|cell| matches!(cell, Cell::Changed(_))) || row[0].text().to_string() == self.steps[0].at
        };
        let middle = rows.iter().rposition(is_current).unwrap_or(0);
        let start = middle.saturating_sub(most / 2).min(rows.len().saturating_sub(most));
        let end = start.saturating_add(most).min(rows.len());
        let dots = || [Cell::prose("…")].into_iter().pad_using(last.columns.len(), |_| Cell::Empty).collect();
        let shown = (start > 0)
            .then(dots)
            .into_iter()
            .chain(rows[start..end].iter().cloned())
            .chain((end < rows.len()).then(dots));
        let shown = Table { columns: self.table.columns.clone(), rows: shown.collect() }.without(hidden);
        let starred = |cell: &Cell| Cell::Changed(Box::new(cell.clone()));
        Panel::table_among(
            shown,
            last.clone().without(hidden).rows.iter().map(|row| row.iter().map(starred).collect()).collect(),
        )
    }
}
