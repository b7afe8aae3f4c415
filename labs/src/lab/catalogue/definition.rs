//! What a lab's file must say.

use crate::lab::marking::grid::{Grid, Table};
use crate::lab::marking::machine::{Block, Tree};
use crate::lab::marking::method::Method;
use crate::lab::marking::nests::equation::Equation;
use crate::lab::marking::nests::tuning::{self, Tuning};
use crate::lab::marking::puzzle::Puzzle;
use crate::lab::marking::rewrite::{Goal, Recipe, Rewrite};
use crate::lab::marking::{Misconception, Sheet, Subject, design};
use crate::lab::tasks::{Brief, Task};
use crate::lab::variety::{Difficulty, Plan};

pub struct Lab {
    pub number: u8,
    /// A word for it, fit for a folder's name.
    pub name: &'static str,
    pub title: &'static str,
    /// What it is for and the rules that it teaches, in Markdown.
    pub(crate) purpose: &'static str,
    pub(crate) exercises: &'static [Exercise],
    pub(super) methods: &'static [Method],
    pub(super) code: Option<Brief>,
}

/// A program, and what is asked about it.
pub(crate) struct Exercise {
    /// The stem of its file's name.
    pub name: &'static str,
    pub style: Style,
    /// Programs with choices in them, in the notation of `variety/template.rs`.
    pub templates: &'static [&'static str],
    /// For an exam's difficulty, and for the hardest.
    pub plans: &'static [Plan; 2],
    /// The tiny program of the handout's worked example.
    pub example: &'static str,
    pub asks: &'static [Ask],
}

/// How a program is put before the student.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// A numbered listing, with its flow graph.
    Listing,
    /// The same in SSA form.
    Ssa,
    /// With its labels and no picture, since finding the blocks is the task.
    Labelled,
    /// The source alone, since lowering it is the task.
    Fortran,
    /// One expression, with an operator on each line, and a picture of its tree.
    Tree,
    /// One block, in which each statement is an instruction.
    Block,
    /// A routine's body in assembly, which still lacks its frame.
    Assembly,
    /// A perfect nest of Fortran, whose statements have names.
    Nest,
    /// The same, with arrays whose one write and one read make an equation.
    Equations,
    /// Fortran that is run at any size, to count its cache misses.
    Kernel,
    /// A listing of a whole file, which may have several routines.
    Routines,
    /// The same as Fortran.
    Subprograms,
    /// A listing under a claim about what it prints. Its template or plan gives only the claim.
    Claim,
}

/// A question. Stored problems name it by its id, so a question that changes its meaning takes a new id.
pub(crate) struct Ask {
    pub id: &'static str,
    pub points: u32,
    pub prompt: &'static str,
    /// A nudge, and then the method.
    pub hints: [&'static str; 2],
    /// The mistakes that every generated program is sure to expose.
    pub traps: &'static [Misconception],
    pub fit: Fit,
    pub form: Form,
}

pub(crate) enum Form {
    /// The cells of this grid that bear the question's id. Questions that build on one another share a grid.
    Grid(fn(&Subject) -> Grid<'_>),
    /// A grid whose very names come from an earlier answer.
    GridAfter(for<'a> fn(&'a Subject, &Sheet) -> Grid<'a>),
    Rewrite(Recipe),
    Puzzle(fn(&Subject) -> Puzzle<'_>),
    /// Fortran that misses the cache less.
    Tuning,
}

/// How a question fares on someone's own program, which no template has made to suit it.
pub(crate) struct Fit {
    /// Why every cell of its table would be empty. Completes "it is left out, since …".
    pub if_empty: &'static str,
    /// The sight of the same program in one of these styles would answer it.
    pub given_away_by: &'static [Style],
}

/// A question about one program.
pub(crate) enum Asked<'a> {
    Table(Table<'a>),
    Rewrite(Rewrite<'a>),
    Puzzle(Puzzle<'a>),
    Tuning(Tuning<'a>),
}

impl Lab {
    /// The ids of its paper questions, in order.
    pub fn questions(&self) -> Vec<&'static str> {
        self.exercises.iter().flat_map(|exercise| exercise.asks).map(|ask| ask.id).collect()
    }

    pub fn task(&'static self) -> Option<Task> {
        self.code.as_ref().map(|brief| Task::new(self.number, brief))
    }

    /// Its page of the book.
    pub fn chapter(&self) -> String {
        format!("chapters/{:02}-{}.html", self.number, self.name)
    }

    pub(crate) fn method(&self, question: &str) -> Option<&'static Method> {
        self.methods.iter().find(|method| method.question == question)
    }

    /// `Lab 05: Liveness and dead code`
    pub fn heading(&self) -> String {
        format!("Lab {:02}: {}", self.number, self.title)
    }
}

impl Exercise {
    pub(crate) fn plan(&self, difficulty: Difficulty) -> Option<&'static Plan> {
        match difficulty {
            Difficulty::First => None,
            Difficulty::Exam => Some(&self.plans[0]),
            Difficulty::Hard => Some(&self.plans[1]),
        }
    }
}

impl Style {
    pub(crate) fn has_routines(self) -> bool {
        matches!(self, Style::Routines | Style::Subprograms)
    }

    /// Whether a program is of the sort that questions in this style can be asked about.
    pub(crate) fn holds(self, subject: &Subject) -> bool {
        match self {
            Style::Routines | Style::Subprograms => true,
            _ if subject.program.defined().count() > 1 => false,
            Style::Tree => Tree::of(subject).is_some(),
            Style::Block => Block::of(subject.routine()).is_some(),
            Style::Assembly => subject.routine().instrs().all(|instr| instr.machine().is_some()),
            Style::Nest => subject.nest().is_some(),
            Style::Equations => subject.nest().is_some_and(|nest| !Equation::all(nest).is_empty()),
            Style::Kernel => tuning::is_kernel(subject),
            Style::Claim => design::is_task(subject),
            Style::Listing | Style::Ssa | Style::Labelled | Style::Fortran => true,
        }
    }
}

impl Ask {
    /// As it stands before anything has been answered.
    pub(crate) fn about<'a>(&'a self, subject: &'a Subject, goals: &'a [Goal]) -> Asked<'a> {
        let Ask { id, traps, .. } = *self;
        match &self.form {
            Form::Grid(grid) => Asked::Table(grid(subject).question(id)),
            Form::GridAfter(grid) => Asked::Table(grid(subject, &Sheet::default()).question(id)),
            Form::Rewrite(recipe) => Asked::Rewrite(Rewrite { id, traps, recipe, subject, goals }),
            Form::Puzzle(puzzle) => Asked::Puzzle(Puzzle { id, ..puzzle(subject) }),
            Form::Tuning => Asked::Tuning(Tuning { id, subject, goals }),
        }
    }
}

impl Fit {
    pub(crate) const ANY: Fit = Fit { if_empty: "its whole answer would be empty", given_away_by: &[] };

    pub(crate) const fn empty_if(why: &'static str) -> Fit {
        Fit { if_empty: why, ..Fit::ANY }
    }

    pub(crate) const fn given_away_by(self, styles: &'static [Style]) -> Fit {
        Fit { given_away_by: styles, ..self }
    }
}
