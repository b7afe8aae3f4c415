//! A routine before and after some steps, aligned by the identity of its statements.

use std::collections::VecDeque;

use do10_ir::text::Speller;
use do10_ir::{Edit, Instr, Program, Routine, RoutineId, Step, StmtId};
use rustc_hash::FxHashSet;

use crate::line::spelt;
use crate::outline::is_arrow;
use crate::{Line, Mark, outlined_lines};

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub rows: Vec<Row>,
}

/// A statement on one side or both. One that moved has two rows, where it was and where it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub before: Option<Line>,
    pub after: Option<Line>,
}

impl Comparison {
    /// `steps` are those that turned `before` into `after`.
    pub fn new<'s>(
        before: &Program,
        after: &Program,
        routine: RoutineId,
        steps: impl IntoIterator<Item = &'s Step>,
    ) -> Comparison {
        let (old, new) = (&before[routine], &after[routine]);
        let edits = steps.into_iter().filter(|step| step.routine == routine).flat_map(Step::edits);
        let moved: FxHashSet<StmtId> =
            edits.filter_map(|edit| if let Edit::Move { id, .. } = edit { Some(*id) } else { None }).collect();

        // The statements that neither came, went nor moved are in the same order on both sides.
        let mark = |id| match id {
            _ if !old.shows(id) => Mark::Added,
            _ if !new.shows(id) => Mark::Removed,
            _ if moved.contains(&id) => Mark::Moved,
            _ => Mark::Same,
        };
        let line =
            |side: &Routine, id, code| Line { stmt: Some(id), number: Some(side[id].number), code, mark: mark(id) };
        let is_untouched = |id| {
            let offset = |side: &Routine| side.folded_into(id).and_then(|sum| side[sum].instr.value());
            old[id].instr == new[id].instr && offset(old) == offset(new)
        };
        let spellers = [before, after].map(|program| Speller::new(program, routine));
        let (mut left, mut right) = (old.shown().peekable(), new.shown().peekable());
        let mut rows = Vec::with_capacity(old.len());
        loop {
            let (take_left, take_right) = match (left.peek(), right.peek()) {
                (None, None) => return Comparison { rows },
                (Some(a), Some(b)) if a == b => (true, true),
                (Some(&a), Some(&b)) => {
                    let left_first = mark(b) == Mark::Same || mark(a) != Mark::Same && old[a].number < new[b].number;
                    (left_first, !left_first)
                }
                (a, b) => (a.is_some(), b.is_some()),
            };
            let before = left.next_if(|_| take_left).map(|id| line(old, id, spelt(&spellers[0], id)));
            let after = right.next_if(|_| take_right).map(|id| match &before {
                // An assignment's text depends on no other statement.
                Some(before) if matches!(old[id].instr, Instr::Assign { .. }) && is_untouched(id) => {
                    line(new, id, before.code.clone())
                }
                _ => line(new, id, spelt(&spellers[1], id)),
            });
            let mut row = Row { before, after };
            if let (Some(a), Some(b)) = (&mut row.before, &mut row.after)
                && let Some(id) = a.stmt
            {
                // A jump or a phi reads differently when an edit elsewhere renumbers what it names.
                let same = a.code == b.code || is_untouched(id);
                a.mark = match same {
                    _ if moved.contains(&id) => Mark::Moved,
                    true => Mark::Same,
                    false => Mark::Changed,
                };
                b.mark = a.mark;
            }
            rows.push(row);
        }
    }

    /// Adds rows for the names of blocks and for a figure's arrows, if the routine has any. They hold no statement.
    pub(crate) fn outlined(self, before: &Program, after: &Program, routine: RoutineId) -> Comparison {
        if !before[routine].figure.has_names() {
            return self;
        }
        let mut sides = [before, after].map(|program| Side::new(outlined_lines(program, routine)));
        let mut rows = Vec::new();
        for row in self.rows {
            let has_line = [row.before.is_some(), row.after.is_some()];
            rows.extend(std::iter::from_fn(|| outline_row(&mut sides, has_line)));
            for (side, _) in sides.iter_mut().zip(has_line).filter(|(_, has_line)| *has_line) {
                side.lines.pop_front();
            }
            rows.push(row);
        }
        rows.extend(std::iter::from_fn(|| outline_row(&mut sides, [true, true])));
        Comparison { rows }
    }

    pub fn before(&self) -> impl Iterator<Item = &Line> {
        self.rows.iter().filter_map(|row| row.before.as_ref())
    }

    pub fn after(&self) -> impl Iterator<Item = &Line> {
        self.rows.iter().filter_map(|row| row.after.as_ref())
    }

    /// How many statements have this mark.
    pub fn count(&self, mark: Mark) -> usize {
        let marked = |line: &&Line| line.mark == mark && line.stmt.is_some();
        self.before().filter(marked).count().max(self.after().filter(marked).count())
    }

    /// Splits the rows into those to show and, as `Err`, the lengths of unchanged runs that can be left out.
    /// `context` rows stay on each side of a change.
    pub(crate) fn folded(&self, context: usize) -> Vec<Result<&Row, usize>> {
        if context >= self.rows.len() {
            return self.rows.iter().map(Ok).collect();
        }
        let mut shown = Vec::new();
        let mut seen = 0;
        for run in self.rows.chunk_by(|a, b| a.is_same() == b.is_same()) {
            let head = if seen == 0 { 0 } else { context };
            seen += run.len();
            let tail = if seen == self.rows.len() { 0 } else { context };
            let is_statement = |row: &&Row| row.before.as_ref().is_some_and(|line| line.stmt.is_some());
            let middle = run.get(head..run.len().saturating_sub(tail)).unwrap_or_default();
            let left_out = middle.iter().filter(is_statement).count();
            if run[0].is_same() && left_out > 2 {
                shown.extend(run[..head].iter().map(Ok));
                shown.push(Err(left_out));
                shown.extend(run[run.len() - tail..].iter().map(Ok));
            } else {
                shown.extend(run.iter().map(Ok));
            }
        }
        shown
    }
}

/// What is left of the outlined listing on one side of a comparison.
struct Side {
    lines: VecDeque<Line>,
    all: FxHashSet<String>,
}

impl Side {
    fn new(lines: Vec<Line>) -> Side {
        let all = lines.iter().filter(|line| line.stmt.is_none()).map(|line| line.code.clone()).collect();
        Side { lines: lines.into(), all }
    }

    /// The name or arrow that comes next, if no statement does.
    fn next(&self) -> Option<&Line> {
        self.lines.front().filter(|line| line.stmt.is_none())
    }
}

/// The next row of names or arrows. One goes without a partner only if a statement is `due` below it on its side.
fn outline_row([left, right]: &mut [Side; 2], due: [bool; 2]) -> Option<Row> {
    let (take_left, take_right) = match (left.next(), right.next()) {
        (Some(a), Some(b)) if a == b || is_arrow(a) && is_arrow(b) => (true, true),
        (Some(a), Some(b)) if is_arrow(b) || !is_arrow(a) && !left.all.contains(&b.code) => (false, true),
        (Some(_), other) if due[0] || other.is_some() && due[1] => (true, false),
        (_, Some(_)) if due[1] => (false, true),
        _ => return None,
    };
    let [before, after] =
        [(left, take_left), (right, take_right)].map(|(side, take)| side.lines.pop_front_if(|_| take));
    let mark = match (&before, &after) {
        (Some(a), Some(b)) if a == b => Mark::Same,
        (Some(_), Some(_)) => Mark::Changed,
        (Some(_), None) => Mark::Removed,
        (None, _) => Mark::Added,
    };
    Some(Row { before: before.map(|line| Line { mark, ..line }), after: after.map(|line| Line { mark, ..line }) })
}

impl Row {
    pub fn mark(&self) -> Mark {
        self.before.as_ref().or(self.after.as_ref()).map_or(Mark::Same, |line| line.mark)
    }

    pub fn is_same(&self) -> bool {
        self.mark() == Mark::Same
    }
}
