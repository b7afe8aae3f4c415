//! The steps of an algorithm, as one would work it by hand.
//!
//! A trace is a series of phases, such as the rounds of an analysis. Each step has a place, a sentence, the cells of a
//! table that it fills in, and the algorithm's own state. It is made of [`Term`]s, which a view spells.
//!
//! An algorithm hands over closures, so a trace that is off costs one test for each step.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use smol_str::{SmolStr, ToSmolStr};

use crate::reason::{Piece, pieces};
use crate::{BitSet, BlockId, Edge, Expr, Operand, RoutineId, StmtId, Value, VarId};

/// Spelt out, even a short step takes as much room as this many members of a set.
const STEP_SIZE: usize = 32;

/// The place of a step that only says why the algorithm stops.
pub const END: &str = "end";

#[derive(Debug, Default)]
pub struct Trace {
    phases: RefCell<Vec<Phase>>,
    /// How many more terms it may hold.
    room: Cell<usize>,
    is_cut: Cell<bool>,
}

#[derive(Debug)]
pub struct Phase {
    pub title: Sentence,
    /// A new table for its steps to fill in. Without one they go on with the last.
    pub board: Option<Board>,
    /// Its table is worth seeing whole when it ends, as a round's is.
    pub is_round: bool,
    pub steps: Vec<Step>,
}

#[derive(Debug, Default)]
pub struct Board {
    /// Each column's key and heading. The first column names the rows.
    pub columns: Vec<(&'static str, &'static str)>,
    /// The keys of the columns that are written once, at the start, such as gen and kill.
    pub givens: Vec<&'static str>,
    /// If the rows are the nodes of a graph, the column that lists where their edges lead.
    pub edges: Option<&'static str>,
    /// The flow graph counts as never reached, but for the edges that steps have been at.
    pub explores: bool,
}

#[derive(Debug)]
pub struct Step {
    /// A block, an edge, a statement, or a node of the algorithm's own.
    pub at: Term,
    pub sentences: Vec<Sentence>,
    pub entries: Vec<Entry>,
    /// Worklists, stacks and the like, as the step leaves them.
    pub state: Vec<(&'static str, Term)>,
}

/// What a step writes in one cell. A row is added when it is first written in.
#[derive(Debug)]
pub struct Entry {
    pub row: Term,
    pub column: &'static str,
    pub value: Term,
}

/// Build one with [`says!`](crate::says).
#[derive(Debug)]
pub struct Sentence {
    /// With each term's name in braces, and code in backticks.
    pub text: &'static str,
    pub terms: Vec<(&'static str, Term)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Block(BlockId),
    Edge(BlockId, BlockId),
    /// A statement's number.
    Stmt(StmtId),
    /// A statement's text.
    Code(StmtId),
    /// Likewise, with these names for the variables that it reads, in order, and then for the one that it assigns.
    Renamed(StmtId, Rc<[SmolStr]>),
    Routine(RoutineId),
    Operand(Operand),
    Expr(Rc<Expr>),
    /// Any other name or sign, set as code.
    Symbol(SmolStr),
    /// Set as prose.
    Words(SmolStr),
    /// Terms side by side, as one piece of code.
    Formula(Rc<[Term]>),
    /// `{b, a}`
    Set(Rc<[Term]>),
    /// `{a, b}`
    SortedSet(Rc<[Term]>),
    /// Some members of a universe. It is a set too, and far smaller to keep.
    Subset(Rc<Universe>, Rc<BitSet>),
    /// `b, a`
    List(Rc<[Term]>),
    /// `b and a`
    All(Rc<[Term]>),
}

/// What the members of an analysis's sets stand for.
#[derive(Debug, PartialEq)]
pub struct Universe {
    pub members: Vec<Term>,
    /// List them alphabetically, and not in the order of their numbers.
    pub is_sorted: bool,
}

/// A [`Sentence`]: its text, and then the terms that the text names.
///
/// ```
/// let rounds = 3_usize;
/// assert_eq!(do10_ir::says!("It took {rounds} rounds.", rounds).terms.len(), 1);
/// ```
#[macro_export]
macro_rules! says {
    ($text:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        // Has the compiler check that the text names exactly these terms.
        let _ = format_args!(concat!($text) $(, $name = "")*);
        let terms = vec![$((stringify!($name), $crate::trace::Term::from($crate::because!(@ $name $($value)?)))),*];
        $crate::trace::Sentence { text: $text, terms }
    }};
}

/// A [`Term::Formula`] of terms and signs.
#[macro_export]
macro_rules! formula {
    ($($part:expr),* $(,)?) => {
        $crate::trace::Term::Formula([$($crate::trace::Term::from($part)),*].into())
    };
}

impl Trace {
    pub fn off() -> Trace {
        Trace::default()
    }

    /// A trace that keeps steps until they hold this many terms in all.
    pub fn with_room(terms: usize) -> Trace {
        Trace { room: Cell::new(terms), ..Trace::default() }
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.room.get() > 0
    }

    /// Whether it ran out of room, so that it lacks the later steps.
    pub fn is_cut(&self) -> bool {
        self.is_cut.get()
    }

    pub fn room(&self) -> usize {
        self.room.get()
    }

    #[inline]
    pub fn phase(&self, phase: impl FnOnce() -> Phase) {
        if self.is_on() {
            let phase = phase();
            self.phases.borrow_mut().push(phase);
        }
    }

    /// Adds a step to the last phase.
    #[inline]
    pub fn step(&self, step: impl FnOnce() -> Step) {
        if self.is_on() {
            self.keep(step());
        }
    }

    /// For an algorithm that can see that the step in hand will not fit.
    pub fn cut(&self) {
        self.room.set(0);
        self.is_cut.set(true);
    }

    fn keep(&self, step: Step) {
        let size = step.size();
        if size >= self.room.get() {
            self.cut();
        } else {
            self.room.update(|room| room - size);
            self.phases.borrow_mut().last_mut().expect("a phase is begun before its steps").steps.push(step);
        }
    }

    pub fn into_phases(self) -> Vec<Phase> {
        self.phases.into_inner()
    }
}

impl Phase {
    pub fn new(title: Sentence) -> Phase {
        Phase { title, board: None, is_round: false, steps: Vec::new() }
    }

    pub fn round(title: Sentence) -> Phase {
        Phase { is_round: true, ..Phase::new(title) }
    }

    pub fn with_table(self, columns: &[(&'static str, &'static str)]) -> Phase {
        Phase { board: Some(Board { columns: columns.to_vec(), ..Board::default() }), ..self }
    }

    /// A table of which some columns are only there to be looked up.
    pub(crate) fn with_givens(self, columns: &[(&'static str, &'static str)], givens: Vec<&'static str>) -> Phase {
        Phase { board: Some(Board { columns: columns.to_vec(), givens, ..Board::default() }), ..self }
    }

    /// A table for an algorithm that finds out which edges can run.
    pub fn exploring(self, columns: &[(&'static str, &'static str)]) -> Phase {
        Phase { board: Some(Board { columns: columns.to_vec(), explores: true, ..Board::default() }), ..self }
    }

    /// A table whose rows are nodes, and whose column `edges` joins them.
    pub fn with_graph(self, columns: &[(&'static str, &'static str)], edges: &'static str) -> Phase {
        Phase { board: Some(Board { columns: columns.to_vec(), edges: Some(edges), ..Board::default() }), ..self }
    }
}

impl Step {
    pub fn new(at: impl Into<Term>, sentence: Sentence) -> Step {
        Step { at: at.into(), sentences: vec![sentence], entries: Vec::new(), state: Vec::new() }
    }

    pub fn last(sentence: Sentence) -> Step {
        Step::new(Term::words(END), sentence)
    }

    pub fn say(&mut self, sentence: Sentence) {
        self.sentences.push(sentence);
    }

    pub fn write(&mut self, row: impl Into<Term>, column: &'static str, value: impl Into<Term>) {
        self.entries.push(Entry { row: row.into(), column, value: value.into() });
    }

    pub fn writing(mut self, row: impl Into<Term>, column: &'static str, value: impl Into<Term>) -> Step {
        self.write(row, column, value);
        self
    }

    pub fn with_state(mut self, name: &'static str, value: Term) -> Step {
        self.state.push((name, value));
        self
    }

    fn size(&self) -> usize {
        let written = self.entries.iter().map(|entry| &entry.value);
        let state = self.state.iter().map(|(_, term)| term);
        let said: usize = self.sentences.iter().map(Sentence::size).sum();
        STEP_SIZE + said + written.chain(state).map(Term::size).sum::<usize>()
    }
}

impl Sentence {
    /// How much of a trace's room it takes.
    pub fn size(&self) -> usize {
        self.terms.iter().map(|(_, term)| term.size()).sum()
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_, Term>> {
        pieces(self.text, &self.terms)
    }
}

impl Term {
    pub fn symbol(symbol: impl ToSmolStr) -> Term {
        Term::Symbol(symbol.to_smolstr())
    }

    pub fn words(words: impl ToSmolStr) -> Term {
        Term::Words(words.to_smolstr())
    }

    pub fn set(members: impl IntoIterator<Item: Into<Term>>) -> Term {
        Term::Set(members.into_iter().map(Into::into).collect())
    }

    pub fn sorted_set(members: impl IntoIterator<Item: Into<Term>>) -> Term {
        Term::SortedSet(members.into_iter().map(Into::into).collect())
    }

    pub fn subset(universe: &Rc<Universe>, members: &BitSet) -> Term {
        Term::Subset(universe.clone(), Rc::new(members.clone()))
    }

    pub fn list(items: impl IntoIterator<Item: Into<Term>>) -> Term {
        Term::List(items.into_iter().map(Into::into).collect())
    }

    pub fn all(items: impl IntoIterator<Item: Into<Term>>) -> Term {
        Term::All(items.into_iter().map(Into::into).collect())
    }

    /// `a ∪ b ∪ c`
    pub fn joined(terms: impl IntoIterator<Item = Term>, sign: &str) -> Term {
        Term::Formula(itertools::intersperse(terms, Term::symbol(format_args!(" {sign} "))).collect())
    }

    fn size(&self) -> usize {
        match self {
            Term::Formula(terms) | Term::Set(terms) | Term::SortedSet(terms) | Term::List(terms) | Term::All(terms) => {
                1 + terms.iter().map(Term::size).sum::<usize>()
            }
            Term::Subset(_, members) => 1 + members.len(),
            _ => 1,
        }
    }
}

macro_rules! terms_from {
    ($($from:ty => $make:expr),* $(,)?) => {$(
        impl From<$from> for Term {
            fn from(from: $from) -> Term {
                $make(from)
            }
        }
    )*};
}

terms_from!(
    BlockId => Term::Block,
    StmtId => Term::Stmt,
    Operand => Term::Operand,
    SmolStr => Term::Symbol,
    &str => Term::symbol,
    usize => Term::words,
    Edge => |edge: Edge| Term::Edge(edge.from, edge.to),
    VarId => |var: VarId| Term::Operand(var.into()),
    Value => |value: Value| Term::Operand(value.into()),
    Expr => |expr| Term::Expr(Rc::new(expr)),
    &Term => Term::clone,
);
