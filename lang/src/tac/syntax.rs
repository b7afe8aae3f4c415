//! Three-address code as it was typed, before types are known.

use do10_ir::{AreaKind, BinaryOp, Dialect, Instr, Number, RoutineId, RoutineKind, Span, Type, UnaryOp, Value, VarId};
use smol_str::SmolStr;

use super::tuples::{Heading, Row};

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: SmolStr,
    pub span: Span,
    /// In backquotes, so never a keyword.
    pub quoted: bool,
}

/// What stands before a statement, or what a jump or a phi names.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub key: Key,
    pub span: Span,
    /// In a figure `4:` may name a block, where `4.` numbers a statement.
    pub has_colon: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Number(Number),
    Label(SmolStr),
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub node: Node,
    pub args: Vec<Tree>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    /// Wide enough for the digits of the most negative integer.
    Int(i128),
    Const(Value),
    Text(String),
    Unary(UnaryOp),
    Binary(BinaryOp),
    Deref,
    Index,
    AddressOf,
    /// `x:integer*8`, as an argument or an output item.
    Typed(Type),
    /// The predecessor that each argument names, if any.
    Phi(Vec<Option<Mark>>),

    // `names` turns these three into the rest.
    Name(Name),
    Apply(Name),
    CallByName(Name, Passing),

    Var(VarId),
    Call(RoutineId, Passing),
    Input {
        ends_line: bool,
        wanted: do10_ir::Wanted,
    },
    Alloc {
        in_bytes: bool,
    },
}

/// Where a call's arguments are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Passing {
    Listed,
    /// In `param` statements above it: this many, or all that are waiting.
    Params(Option<usize>),
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub marks: Vec<Mark>,
    pub action: Action,
    pub operands: Vec<Tree>,
    pub targets: Vec<Mark>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Action {
    /// The operands are the place and the value.
    Assign,
    Goto,
    /// With no operand, the condition is open. With no target, the block's arrows give them.
    Branch {
        when: bool,
    },
    /// The range of each case. The last target is the default.
    Switch(Vec<(i64, i64)>),
    /// `ARG` gives the last argument first.
    Param {
        is_reversed: bool,
    },
    Call,
    Return,
    Print {
        format: Option<String>,
        continued: bool,
    },
    Free,
    Plain(Instr),
    End,
    /// A `param` whose operand has moved to its call, or a triple whose place has moved to its store.
    Passed,
    /// Leads to the targets from each of these blocks or, with none, from the one that it stands in.
    Arrow {
        from: Vec<Mark>,
    },
    /// Holds the place of an empty block.
    Filler,
}

#[derive(Debug)]
pub(crate) enum Item {
    Mark(Mark),
    Statement(Statement),
    Header(Header),
    Variables(Vec<Declarator>),
    Inputs(Vec<Name>),
    Results(Vec<Name>),
    Externals(Vec<Name>),
    Area {
        kind: AreaKind,
        name: Name,
        bytes: u64,
    },
    Data {
        at: Location,
        ty: Type,
        values: Vec<Tree>,
    },
    Dialect(Dialect),
    /// `tuples` leaves neither of these.
    Heading(Heading),
    Row(Row),
}

#[derive(Debug)]
pub(crate) struct Header {
    pub kind: RoutineKind,
    pub name: Name,
    /// Each with whether it is passed by reference.
    pub params: Vec<(Name, bool)>,
    pub returns: Option<Type>,
    /// `FUNCTION f :`, whose parameters follow it as `PARAM` statements.
    pub is_open: bool,
}

#[derive(Debug)]
pub(crate) struct Declarator {
    pub name: Name,
    pub ty: Option<Type>,
    pub temporary: bool,
    pub cells: bool,
    /// Each lower bound, if written, and each upper bound, unless it is `*`.
    pub dimensions: Vec<(Option<Tree>, Option<Tree>)>,
    pub at: Option<Location>,
}

#[derive(Debug)]
pub(crate) struct Location {
    pub area: Name,
    pub offset: u64,
}

impl Statement {
    /// The marks by which it names other places: an arrow's sources, a jump's targets, and the ways into a phi.
    pub(crate) fn mentions_mut(&mut self) -> Vec<&mut Mark> {
        let mut marks: Vec<&mut Mark> = self.targets.iter_mut().collect();
        if let Action::Arrow { from } = &mut self.action {
            marks.extend(from);
        }
        if let Some(Node::Phi(ways)) = self.operands.last_mut().map(|value| &mut value.node) {
            marks.extend(ways.iter_mut().flatten());
        }
        marks
    }

    /// One with no marks or operands.
    pub(crate) fn bare(action: Action, targets: Vec<Mark>, span: Span) -> Statement {
        Statement { marks: Vec::new(), action, operands: Vec::new(), targets, span }
    }

    pub(crate) fn is_hidden(&self) -> bool {
        matches!(self.action, Action::Arrow { .. } | Action::Filler)
    }
}

impl Mark {
    pub(crate) fn of_label(text: impl Into<SmolStr>, span: Span) -> Mark {
        Mark { key: Key::Label(text.into()), span, has_colon: true }
    }

    pub(super) fn label(&self) -> Option<&SmolStr> {
        if let Key::Label(label) = &self.key { Some(label) } else { None }
    }

    /// The number that `d4` stands for.
    pub(crate) fn definition(&self) -> Option<Number> {
        let label = self.label().filter(|label| label.starts_with('d'))?;
        // A figure that is pasted from a book has `d₄`.
        let on_the_line = |c: char| ('₀'..='₉').zip('0'..='9').find(|&(low, _)| low == c).map_or(c, |(_, digit)| digit);
        let label: String = label.chars().map(on_the_line).collect();
        label.parse().ok().filter(|number: &Number| number.to_string() == label)
    }
}

impl Name {
    /// A name that the text did not spell.
    pub(crate) fn supplied(text: &str) -> Name {
        Name { text: text.into(), span: Span::default(), quoted: true }
    }
}

impl Tree {
    pub(crate) fn leaf(node: Node, span: Span) -> Tree {
        Tree { node, args: Vec::new(), span }
    }

    pub(crate) fn walk(&self, visit: &mut impl FnMut(&Tree)) {
        visit(self);
        for arg in &self.args {
            arg.walk(visit);
        }
    }

    pub(crate) fn var(&self) -> Option<VarId> {
        if let Node::Var(var) = self.node { Some(var) } else { None }
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Key::Number(number) => number.fmt(f),
            Key::Label(label) => label.fmt(f),
        }
    }
}

impl Node {
    pub(super) fn input(ends_line: bool) -> Node {
        Node::Input { ends_line, wanted: do10_ir::Wanted::Value }
    }
}
