//! DO loops with their subscripts, as the source has them: what the first stage of passes works on.
//!
//! A reader of Fortran leaves an [`Origin`] in its program. That gives the nests when they are wanted, and turns changed
//! ones back into Fortran, and so into 3AC.

mod expr;
mod linear;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smol_str::SmolStr;

pub use expr::{Binding, Expr};
pub use linear::Linear;
pub use text::Line;

use crate::{Program, RoutineId, Span, Type};

/// The source that a program was read from.
pub trait Origin: std::fmt::Debug + Send + Sync {
    fn nests(&self) -> Nests;
    /// The whole source in free form with these nests in place of its own, or why it cannot be written so.
    fn fortran(&self, nests: &[Nest]) -> Result<String, String>;
    /// The same as 3AC, whose spans still point into the source.
    fn lowered(&self, nests: &[Nest]) -> Result<Program, String>;
}

#[derive(Clone, Debug, Default)]
pub struct Nests {
    pub nests: Vec<Nest>,
    pub obstacles: Vec<Obstacle>,
    /// The program's clock counts statements, so it would show any change.
    pub reads_clock: bool,
}

/// A DO loop that is part of no nest.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub routine: RoutineId,
    pub line: usize,
    /// A clause that can follow "because", in which `backticks` mark code.
    pub why: String,
}

/// One or more DO loops in a row, which hold only assignments, IFs and other such loops.
#[derive(Clone, Debug, PartialEq)]
pub struct Nest {
    pub routine: RoutineId,
    pub span: Span,
    pub body: Vec<Node>,
    pub variables: BTreeMap<SmolStr, Variable>,
    /// Every word of the source, so that a new name can avoid them.
    pub taken: Arc<BTreeSet<SmolStr>>,
    /// The intrinsics that cannot be called here, since their names mean something else.
    pub hidden: Vec<&'static str>,
    /// Its routine is PURE, and so may not start threads.
    pub is_pure: bool,
    pub is_changed: bool,
    /// Once it is changed, these give their last values to the DO variables that are read afterwards.
    pub endings: Vec<Node>,
    /// Until then, these of them go by other names.
    pub stand_ins: BTreeMap<SmolStr, SmolStr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub ty: Type,
    /// Its value may be read after the nest.
    pub is_live: bool,
    /// A pass made it.
    pub is_new: bool,
    /// If it is a new array, its bounds.
    pub bounds: Option<[Expr; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub kind: Kind,
    /// Of the statement of the source that it comes from.
    pub line: usize,
    pub span: Span,
    pub comments: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Assign(Expr, Expr),
    /// The condition, and the statements of THEN and of ELSE.
    If(Expr, Vec<Node>, Vec<Node>),
    Loop(Loop),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub index: SmolStr,
    pub first: Expr,
    pub last: Expr,
    pub step: Expr,
    pub body: Vec<Node>,
    /// If its trips may run in parallel, the variables that each needs its own copy of.
    pub private: Option<Vec<SmolStr>>,
}

/// What one nest pass did.
#[derive(Clone, Debug)]
pub struct NestPass {
    /// As `-p` spells it.
    pub name: String,
    pub steps: Vec<NestStep>,
}

#[derive(Clone, Debug)]
pub struct NestStep {
    pub routine: RoutineId,
    /// The span of its nest, if it is in one that can be examined.
    pub nest: Span,
    /// Of the loop that it is about, or 0 if it is about none.
    pub line: usize,
    /// The transformation, which may be one that the pass needs first.
    pub pass: &'static str,
    /// A stable name for the reason.
    pub rule: &'static str,
    /// Whole sentences, in which `backticks` mark code.
    pub text: String,
    pub action: NestAction,
}

#[derive(Clone, Debug)]
pub enum NestAction {
    /// The nest before and after. One step's second is the next step's first.
    Changed([Arc<Nest>; 2]),
    Declined,
    Noted,
}

impl NestStep {
    /// The nest before and after, if it is a change.
    pub fn changed(&self) -> Option<[&Nest; 2]> {
        if let NestAction::Changed([before, after]) = &self.action { Some([before, after]) } else { None }
    }
}

impl NestPass {
    pub fn changed(&self) -> bool {
        self.steps.iter().any(|step| step.changed().is_some())
    }

    /// With a refusal in the place of its changes.
    pub fn withdrawn(mut self, why: &str) -> NestPass {
        self.steps.retain(|step| step.changed().is_some());
        self.steps.dedup_by_key(|step| step.routine);
        for step in &mut self.steps {
            (step.rule, step.action) = ("withdrawn", NestAction::Declined);
            step.text = format!("The changes to the loops are not made, because {why}.");
        }
        self
    }
}

impl Node {
    /// Another statement from the same place in the source.
    pub fn with(&self, kind: Kind) -> Node {
        Node { kind, line: self.line, span: self.span, comments: Vec::new() }
    }

    pub fn as_loop(&self) -> Option<&Loop> {
        if let Kind::Loop(it) = &self.kind { Some(it) } else { None }
    }

    /// The statements directly within it. Those of an ELSE follow those of its THEN.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let (first, second): (&[Node], &[Node]) = match &self.kind {
            Kind::Assign(..) => (&[], &[]),
            Kind::If(_, then, otherwise) => (then, otherwise),
            Kind::Loop(it) => (&it.body, &[]),
        };
        first.iter().chain(second)
    }

    /// Its own expressions, with an assignment's target first.
    pub fn exprs(&self) -> Vec<&Expr> {
        match &self.kind {
            Kind::Assign(target, value) => vec![target, value],
            Kind::If(condition, ..) => vec![condition],
            Kind::Loop(it) => vec![&it.first, &it.last, &it.step],
        }
    }

    /// Itself and all that lie within it, in the order of the text.
    pub fn all(&self) -> Vec<&Node> {
        let mut nodes = vec![self];
        self.children().for_each(|child| nodes.extend(child.all()));
        nodes
    }

    /// Whether any expression of its own, or within it, names a variable.
    pub fn mentions(&self, variable: &str) -> bool {
        self.all().into_iter().flat_map(Node::exprs).any(|expr| expr.mentions(variable))
    }

    /// The variables and arrays that it and the statements within it assign, apart from DO variables.
    pub fn assigned(&self) -> BTreeSet<&SmolStr> {
        let assignments = self.all().into_iter().filter(|node| matches!(node.kind, Kind::Assign(..)));
        assignments.filter_map(|node| Some(node.exprs()[0].reference()?.0)).collect()
    }

    /// Its own DO variable, and those of the loops within it.
    pub fn indices(&self) -> impl Iterator<Item = &SmolStr> {
        self.all().into_iter().filter_map(|node| Some(&node.as_loop()?.index))
    }

    /// Changes itself and then all that lie within it.
    pub fn each_mut(&mut self, change: &mut impl FnMut(&mut Node)) {
        change(self);
        match &mut self.kind {
            Kind::Assign(..) => {}
            Kind::If(_, then, otherwise) => then.iter_mut().chain(otherwise).for_each(|it| it.each_mut(change)),
            Kind::Loop(it) => it.body.iter_mut().for_each(|it| it.each_mut(change)),
        }
    }

    /// Puts an expression in the place of each for which there is one, here and within.
    pub fn replace(&mut self, substitute: &impl Fn(&Expr) -> Option<Expr>) {
        self.each_mut(&mut |node| match &mut node.kind {
            Kind::Assign(target, value) => [target, value].into_iter().for_each(|it| *it = it.replaced(substitute)),
            Kind::If(condition, ..) => *condition = condition.replaced(substitute),
            Kind::Loop(it) => {
                for limit in [&mut it.first, &mut it.last, &mut it.step] {
                    let new = limit.replaced(substitute);
                    *limit = if new == *limit { new } else { new.tidied() };
                }
            }
        });
    }

    /// Gives a scalar or a DO variable another name, here and within.
    pub fn rename(&mut self, old: &str, new: &SmolStr) {
        self.replace(&|expr| expr.is_name(old).then(|| Expr::Name(new.clone())));
        self.each_mut(&mut |node| {
            if let Kind::Loop(it) = &mut node.kind {
                let names = [&mut it.index].into_iter().chain(it.private.iter_mut().flatten());
                names.filter(|name| *name == old).for_each(|name| *name = new.clone());
            }
        });
    }
}

impl Nest {
    /// A name that nothing has yet: the first of these that is free, or else the last with a number.
    fn fresh_name(&self, wishes: &[&str]) -> SmolStr {
        // Fortran allows a name 63 characters, and a number may have to fit too.
        let numbered = (1..).map(|n| smol_str::format_smolstr!("{:.55}_{n}", wishes[wishes.len() - 1]));
        let mut names = wishes.iter().filter(|wish| wish.len() <= 63).map(SmolStr::new).chain(numbered);
        names.find(|name| !self.taken.contains(name) && !self.variables.contains_key(name)).expect("they never end")
    }

    /// A new variable with the type of another, or of its elements.
    pub fn declare_like(&mut self, model: &str, wishes: &[&str], bounds: Option<[Expr; 2]>) -> SmolStr {
        let (name, ty) = (self.fresh_name(wishes), self.variables[model].ty);
        self.variables.insert(name.clone(), Variable { ty, is_live: false, is_new: true, bounds });
        name
    }
}
