//! The lines of a listing, and their marks.

use std::fmt::{Display, Write};

use do10_ir::text::Speller;
use do10_ir::{Number, NumberKind, Program, RoutineId, Span, StmtId};

/// What a pass did to a statement. Each has a sign as well as a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    Same,
    Added,
    Removed,
    Moved,
    Changed,
}

/// One line of code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    /// The statement that it shows, which keeps this identity through every pass.
    pub stmt: Option<StmtId>,
    pub number: Option<Number>,
    pub code: String,
    pub mark: Mark,
}

/// A routine's statements, unmarked. A figure's arrows are not among them.
pub fn lines(program: &Program, routine: RoutineId) -> Vec<Line> {
    let speller = Speller::new(program, routine);
    let line = |id: StmtId| Line {
        stmt: Some(id),
        number: Some(program[routine][id].number),
        code: spelt(&speller, id),
        mark: Mark::Same,
    };
    program[routine].shown().map(line).collect()
}

/// The index of the line of the source that a statement came from, if it came from one.
pub(crate) fn source_line(source: &str, span: Span) -> Option<usize> {
    Some(source.get(..span.range().start).filter(|_| span != Span::default())?.matches('\n').count())
}

/// Most statements fit this room, so spelling one allocates once.
pub(crate) fn spelt(speller: &Speller, id: StmtId) -> String {
    let mut code = String::with_capacity(24);
    _ = write!(code, "{}", speller.stmt(id));
    code
}

/// How many characters a statement's number takes.
pub(crate) fn width_of(number: Number) -> usize {
    let letters = std::iter::successors(Some(number.letters), |rest| Some(rest.checked_sub(1)? / 26)).count() - 1;
    number.line.max(1).ilog10() as usize + 1 + letters + usize::from(number.kind == NumberKind::Definition)
}

impl Mark {
    pub(crate) const CHANGES: [Mark; 4] = [Mark::Added, Mark::Removed, Mark::Changed, Mark::Moved];

    /// Its sign and its name.
    pub(crate) fn legend(self) -> &'static str {
        match self {
            Mark::Same => "  same",
            Mark::Added => "+ added",
            Mark::Removed => "- removed",
            Mark::Moved => "> moved",
            Mark::Changed => "~ changed",
        }
    }

    pub fn sign(self) -> char {
        self.legend().as_bytes()[0].into()
    }

    pub fn name(self) -> &'static str {
        &self.legend()[2..]
    }
}

impl Line {
    /// A line that is no statement, such as a declaration.
    pub fn plain(code: impl Into<String>) -> Line {
        Line { code: code.into(), ..Line::default() }
    }

    /// A remark between statements.
    pub(crate) fn aside(remark: impl Display) -> Line {
        Line::plain(format!("     {remark}"))
    }

    /// `4.`, `d4:`, or nothing.
    pub fn label(&self) -> String {
        self.number.map(|number| format!("{number}{}", number.stop())).unwrap_or_default()
    }
}
