//! What a check finds. `wording` puts it into sentences.

use do10_ir::run::{Failure, Selector, Site};
use do10_ir::text::Speller;
use do10_ir::{Number, Program, Span, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Differs(Box<Difference>),
    Proved(Proof),
    /// They agree on every input for which neither goes round its loops, or recurses, more often than this.
    ProvedUpTo {
        trips: u32,
    },
    /// They agreed on this many different inputs.
    NoDifference {
        runs: u64,
        /// How many statements of each never ran. Those of the other are accounted for, but the original's may be dead
        /// code that the other has rightly dropped, or code that some input does reach. For assembly the other's figure
        /// counts the branches that always went one way.
        unreached: [usize; 2],
    },
    CouldNotTest(Obstacle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// There is only one run.
    NoInput,
    Solver,
    /// There is nothing to run, and their BLOCK DATA is the same.
    SameData,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    /// The programs' routines, inputs or results do not correspond, for this reason.
    Mismatch(String),
    /// No caller can be made up for a subprogram, for this reason.
    Uncallable(String),
    /// Some runs reach a call that no stand-in can play.
    Unrunnable(String),
    /// Nearly every run failed, mostly with this error of the original's, or else the other was too slow.
    TooFewRuns { valid: u64, tried: u64, error: String, in_other: bool, routine: Option<String> },
    /// No run reached this statement of the other program, and nothing in the original accounts for that.
    Unreached { statement: Statement, runs: u64 },
    /// This test of the other program always came out the same way, and nothing in the original accounts for that.
    OneSided { statement: Statement, runs: u64 },
    /// This statement of the other program divides by values of its own, which no run made zero.
    NewDivisor { statement: Statement, runs: u64 },
    /// This statement of the other program divides, shifts or masks by a large constant of its own, and no run showed
    /// what that does.
    NewPeriod { statement: Statement, runs: u64 },
    /// The other program is right only if this variable starts at zero. The statement reads it before it has a value.
    Unassigned { name: String, statement: Statement },
    /// The other is assembly that is right only if this starts at zero. It may be what it leaves, and not what it reads.
    Unset { what: String, read: Option<Statement> },
    /// The other is assembly, and this statement reads or writes only part of a number in this variable.
    Partial { name: String, writes: bool, statement: Statement },
    /// They differed in a watched run, but not in an ordinary one.
    Unconfirmed,
}

/// An input on which the programs disagree. Each pair holds the original's and then the other's.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// The subprogram that was called, if it was not the whole program that ran.
    pub routine: Option<String>,
    /// How many times it was called.
    pub calls: usize,
    pub setting: Setting,
    pub inputs: [Input; 2],
    pub runs: [Run; 2],
    pub symptom: Symptom,
}

/// The options of `do10 run` that a difference needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Setting {
    /// The subprogram's pointers point into one array.
    pub overlap: bool,
    pub stand_ins: bool,
    /// One of the other program's INTEGERs holds more than 32 bits.
    pub wide: bool,
    /// The other program is assembly, whose steps are instructions.
    pub assembly: bool,
}

/// What to give `do10 run`. Whatever it leaves out is zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// Each as `--set` takes it: `n=3`, `a=1,2` or `a[8]=5`.
    pub settings: Vec<String>,
    /// For Bril's `main`.
    pub arguments: Vec<String>,
    pub stdin: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub printed: String,
    pub executed: u64,
    pub end: End,
}

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// With these results, each as `do10 run` prints it.
    Finished(Vec<String>),
    Stopped,
    Failed(Box<Failure>),
    /// It was cut short, for running on or for printing more than the original.
    Unfinished,
}

/// The first thing that tells the runs apart, and where in each program that comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Symptom {
    /// A line of output, counted from 1, and the statements that print the first character that differs.
    Output { line: usize, printers: [Option<Statement>; 2] },
    Result {
        name: String,
        place: Selector,
        /// `None` is an element that keeps its first value.
        values: [Option<Value>; 2],
        /// How many values both programs give it, in the same order, before they part.
        agreed: usize,
        /// The next value that each gives it.
        next: [Option<(Statement, Value)>; 2],
    },
    /// Only the other program has a run-time error.
    Error(Option<Statement>),
    /// Only the other program was still running at the limit, here.
    RunsOn(Option<Statement>),
    /// Only the original is caught in a loop for ever, here.
    Ends(Statement),
    /// A subprogram leaves so many values of the input for its caller to read.
    Unread([usize; 2]),
    /// Only one ends at `stop`, or they return different values.
    Ending,
}

/// A statement as its listing shows it, or an instruction as its file does.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Its routine, in a program with several.
    pub routine: Option<String>,
    pub number: Number,
    /// An instruction has no number, but a line.
    pub line: Option<usize>,
    pub text: String,
    pub span: Span,
}

impl Verdict {
    /// Whether the other program may be accepted.
    pub fn passes(&self) -> bool {
        !matches!(self, Verdict::Differs(_) | Verdict::CouldNotTest(_))
    }

    pub fn difference(&self) -> Option<&Difference> {
        if let Verdict::Differs(difference) = self { Some(difference) } else { None }
    }

    /// The statement of the other program that the runs left untested, though they all agreed.
    pub(crate) fn untested(&self) -> Option<&Statement> {
        use Obstacle::*;
        match self {
            Verdict::CouldNotTest(
                Unreached { statement, .. }
                | OneSided { statement, .. }
                | NewDivisor { statement, .. }
                | NewPeriod { statement, .. }
                | Unassigned { statement, .. },
            ) => Some(statement),
            _ => None,
        }
    }

    /// The verdict on two routines together, which is the weaker.
    pub(super) fn and(self, other: Verdict) -> Verdict {
        use Verdict::*;
        match (self, other) {
            (weaker @ Differs(_), _) | (_, weaker @ Differs(_)) => weaker,
            (weaker @ CouldNotTest(_), _) | (_, weaker @ CouldNotTest(_)) => weaker,
            (NoDifference { runs, unreached }, NoDifference { runs: more, unreached: others }) => {
                NoDifference { runs: runs + more, unreached: [unreached[0] + others[0], unreached[1] + others[1]] }
            }
            // The proof took a run.
            (NoDifference { runs, unreached }, _) | (_, NoDifference { runs, unreached }) => {
                NoDifference { runs: runs.max(1), unreached }
            }
            (ProvedUpTo { trips }, ProvedUpTo { trips: others }) => ProvedUpTo { trips: trips.min(others) },
            (weaker @ ProvedUpTo { .. }, _) | (_, weaker @ ProvedUpTo { .. }) => weaker,
            (Proved(Proof::SameData), proved)
            | (Proved(Proof::NoInput), proved @ Proved(Proof::Solver))
            | (proved, _) => proved,
        }
    }
}

impl Statement {
    pub(super) fn new(program: &Program, Site { routine, stmt }: Site) -> Statement {
        let several = program.defined().nth(1).is_some();
        Statement {
            routine: several.then(|| program[routine].name.to_string()),
            number: program[routine][stmt].number,
            line: None,
            text: Speller::new(program, routine).stmt(stmt).to_string(),
            span: program[routine][stmt].span,
        }
    }
}
