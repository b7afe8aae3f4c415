//! The blocks that are open at a statement, and which of them an ELSE, END or EXIT belongs to.

use std::ops::Range;

use do10_ir::{Span, VarId};
use rustc_hash::FxHashMap;

use crate::fortran::syntax::{self, Action, Label, Name, Statement};
use crate::fortran::typed::{Arm, Block, Case, Expr, Kind, Loop, Stmt};
use crate::fortran::{Result, outside};
use crate::{Diagnostic, limits};

/// The blocks that are open, and the labels and jumps seen so far.
#[derive(Default)]
pub(crate) struct Nest<'s> {
    pub open: Vec<Open<'s>>,
    /// The innermost open block.
    pub block: Block,
    /// The source that each block covers.
    pub extents: Vec<Range<u32>>,
    pub labels: FxHashMap<u32, Target>,
    pub jumps: Vec<Label>,
}

pub(crate) struct Open<'s> {
    pub construct: Construct,
    pub statement: &'s Statement,
    /// The block that it will join.
    pub outer: Block,
    pub extent: usize,
}

/// A construct with all its finished blocks. The last arm or case is still without its block.
pub(crate) enum Construct {
    If {
        arms: Vec<Arm>,
        in_else: bool,
    },
    /// A DO CONCURRENT opens one for each index. All but the first are `inner`, and close with it.
    Do {
        control: Loop,
        terminal: Option<Label>,
        binds: bool,
        inner: bool,
    },
    Select {
        value: Expr,
        cases: Vec<Case>,
    },
    /// SELECT CASE on text, which first finds the number of its case by comparisons.
    SelectText {
        text: Expr,
        number: VarId,
        tests: Vec<Arm>,
        cases: Vec<Case>,
        needs: [Block; 2],
    },
    /// With what must be freed at its end.
    Where(Block),
    Forall(Block),
}

pub(crate) struct Target {
    pub span: Span,
    /// The extent of its block, unless it is in none.
    pub extent: Option<usize>,
    pub accepts_jumps: bool,
}

impl<'s> Nest<'s> {
    pub(crate) fn jump(&mut self, label: Label) -> u32 {
        self.jumps.push(label);
        label.number
    }

    /// Which open DO loop an EXIT or CYCLE belongs to.
    pub(crate) fn enclosing_loop(&self, statement: &Statement) -> Result<usize> {
        let loops = self.open.iter().filter(|open| matches!(open.construct, Construct::Do { .. }));
        let is_meant = |open: &Open| statement.construct.as_ref().is_none_or(|name| open.is_named(name));
        let is_exit = matches!(statement.kind, syntax::Kind::Action(Action::Exit));
        let found = loops.enumerate().filter(|(_, open)| is_meant(open)).last();
        found.map(|(depth, _)| depth).ok_or_else(|| match &statement.construct {
            Some(_) if is_exit && self.open.iter().any(is_meant) => {
                outside(statement.span, "EXITs from an IF or a SELECT CASE").help("use GO TO")
            }
            Some(name) => Diagnostic::error(name.span, format!("this is not inside a DO loop named `{name}`")),
            None if is_exit => {
                Diagnostic::error(statement.span, "EXIT is not inside a DO loop").help("STOP ends the program")
            }
            None => Diagnostic::error(statement.span, "CYCLE is not inside a DO loop"),
        })
    }

    pub(crate) fn define(&mut self, statement: &Statement, accepts_jumps: bool) -> Result<()> {
        let Some(Label { number, span }) = statement.label else { return Ok(()) };
        let target = Target { span, extent: self.open.last().map(|open| open.extent), accepts_jumps };
        if let Some(first) = self.labels.insert(number, target) {
            return Err(Diagnostic::error(span, format!("label {number} is used twice")).also(first.span, "first here"));
        }
        if accepts_jumps {
            self.block.push(Stmt { kind: Kind::Label(number), span });
        }
        Ok(())
    }

    pub(crate) fn open(&mut self, statement: &'s Statement, construct: Construct) -> Result<()> {
        if self.open.len() == limits::NESTING {
            return Err(limits::too_deep(statement.span, "blocks"));
        }
        self.open.push(Open {
            construct,
            statement,
            outer: std::mem::take(&mut self.block),
            extent: self.extents.len(),
        });
        self.extents.push(statement.span.end..u32::MAX);
        Ok(())
    }

    /// Ends one block of the innermost construct and starts its next.
    pub(crate) fn next_block(&mut self, divider: Span) -> Block {
        if let Some(open) = self.open.last_mut() {
            self.extents[open.extent].end = divider.start;
            open.extent = self.extents.len();
            self.extents.push(divider.end..u32::MAX);
        }
        std::mem::take(&mut self.block)
    }

    /// ELSE IF, or with no arm ELSE.
    pub(crate) fn next_arm(&mut self, statement: &Statement, arm: Option<Arm>) -> Result<()> {
        self.innermost(statement)?;
        let block = self.next_block(statement.span);
        let Some(Open { construct: Construct::If { arms, in_else }, statement: head, .. }) = self.open.last_mut()
        else {
            unreachable!("the innermost construct is an IF")
        };
        if std::mem::replace(in_else, arm.is_none()) {
            return Err(Diagnostic::error(statement.span, "this IF has already had its ELSE")
                .also(head.span, "it starts here")
                .help("ELSE comes last, and only once; is an END IF missing above?"));
        }
        arms.last_mut().expect("an IF has an arm").block = block;
        arms.extend(arm);
        Ok(())
    }

    /// The construct that an ELSE, CASE or END belongs to, which must be the innermost.
    pub(crate) fn innermost(&self, statement: &Statement) -> Result<&Open<'s>> {
        let (word, opener) = match statement.kind {
            syntax::Kind::ElseIf(_) => ("ELSE IF", "IF"),
            syntax::Kind::Else => ("ELSE", "IF"),
            syntax::Kind::EndIf => ("END IF", "IF"),
            syntax::Kind::EndDo => ("END DO", "DO"),
            syntax::Kind::ElseWhere(_) => ("ELSEWHERE", "WHERE"),
            syntax::Kind::EndWhere => ("END WHERE", "WHERE"),
            syntax::Kind::EndForall => ("END FORALL", "FORALL"),
            syntax::Kind::EndSelect => ("END SELECT", "SELECT CASE"),
            _ => ("CASE", "SELECT CASE"),
        };
        match self.open.last() {
            Some(open) if open.keywords().0 == opener => open.check_name(statement, word).map(|()| open),
            Some(open) if self.open.iter().any(|outer| outer.keywords().0 == opener) => {
                Err(open.never_closed().also(statement.span, format!("it must close before this {word}")))
            }
            innermost => {
                let error = Diagnostic::error(statement.span, format!("this {word} has no {opener} above it"));
                Err(match innermost {
                    Some(open) if word.starts_with("END") => error
                        .also(open.statement.span, "this is still open")
                        .help(format!("did you mean {}?", open.keywords().1)),
                    _ if opener == "IF" => error.help("an IF opens a block only when its line ends with THEN"),
                    _ => error,
                })
            }
        }
    }
}

impl Open<'_> {
    /// The words that open and close it.
    fn keywords(&self) -> (&'static str, &'static str) {
        match self.construct {
            Construct::If { .. } => ("IF", "END IF"),
            Construct::Do { .. } => ("DO", "END DO"),
            Construct::Select { .. } | Construct::SelectText { .. } => ("SELECT CASE", "END SELECT"),
            Construct::Where(_) => ("WHERE", "END WHERE"),
            Construct::Forall(_) => ("FORALL", "END FORALL"),
        }
    }

    pub(crate) fn terminal(&self) -> Option<Label> {
        if let Construct::Do { terminal, .. } = self.construct { terminal } else { None }
    }

    fn is_named(&self, name: &Name) -> bool {
        self.statement.construct.as_ref().is_some_and(|own| own.text == name.text)
    }

    pub(crate) fn never_closed(&self) -> Diagnostic {
        let (opener, closer) = self.keywords();
        let error = Diagnostic::error(self.statement.span, format!("this {opener} is never closed"));
        match self.terminal() {
            Some(Label { number, .. }) => error.help(format!("end it with label {number}, as in `{number} continue`")),
            None => error.help(format!("add {closer} after its last statement")),
        }
    }

    pub(crate) fn check_ends_with(&self, end: &Statement) -> Result<()> {
        if self.terminal().is_some_and(|terminal| end.label.is_none_or(|label| label.number != terminal.number)) {
            return Err(self.never_closed().also(end.span, "this END DO lacks its label"));
        }
        Ok(())
    }

    /// Any word after ELSE, CASE or END parses as the construct's name, even the `stop` of `else stop`.
    fn check_name(&self, statement: &Statement, word: &str) -> Result<()> {
        let Some(name) = statement.construct.as_ref().filter(|name| !self.is_named(name)) else { return Ok(()) };
        let message = format!("the {} of this {word} is not named `{name}`", self.keywords().0);
        let error = Diagnostic::error(name.span, message).also(self.statement.span, "it starts here");
        Err(match self.statement.construct {
            Some(_) => error,
            None => error.help(format!("if `{name}` is a statement, put it on a line of its own")),
        })
    }
}
