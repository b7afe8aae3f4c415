//! The only way to change a nest. Each change needs a reason, and one that is begun can be taken back.

use std::ops::Deref;
use std::sync::Arc;

use do10_ir::nests::{Expr, Kind, Loop, Nest, NestAction, NestStep, Node};

use super::endings;
use crate::analysis::nests::node_at;

/// The rule of a refusal where the loop is not of the kind that the pass is for.
pub(super) const SHAPE: &str = "shape";

#[derive(Clone, Debug)]
pub(crate) struct Why {
    pub rule: &'static str,
    /// Whole sentences, in which `backticks` mark code.
    pub text: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Why>;

pub(super) fn why(rule: &'static str, text: String) -> Why {
    Why { rule, text }
}

pub(crate) struct Editor<'a> {
    nest: Arc<Nest>,
    steps: &'a mut Vec<NestStep>,
}

impl<'a> Editor<'a> {
    pub(super) fn new(nest: Nest, steps: &'a mut Vec<NestStep>) -> Editor<'a> {
        Editor { nest: Arc::new(nest), steps }
    }

    pub(super) fn finish(self) -> Nest {
        Arc::unwrap_or_clone(self.nest)
    }

    /// If the work fails, all its changes are taken back.
    pub(super) fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let (before, told) = (self.nest.clone(), self.steps.len());
        let outcome = work(self);
        if outcome.is_err() {
            self.nest = before;
            self.steps.truncate(told);
        }
        outcome
    }

    /// One step on the loop at a path. `edit` is given the nest as it is, and a copy to change.
    pub(super) fn change(
        &mut self,
        pass: &'static str,
        path: &[usize],
        edit: impl FnOnce(&Nest, &mut Nest) -> Outcome<Why>,
    ) -> Outcome {
        let mut after = Nest::clone(&self.nest);
        let mut why = edit(&self.nest, &mut after)?;
        if !after.is_changed {
            after.is_changed = true;
            why.text += &endings::keep_last_values(&self.nest, &mut after)?;
        }
        if pass != super::parallel::PASS.name && unmark(&mut after) {
            why.text += " Loops that were marked as parallel no longer are.";
        }
        if let Some(name) = after.hidden.iter().find(|name| calls(&after, name)) {
            let text =
                format!("The new loops would need the intrinsic `{name}`, but here that name means something else.");
            return Err(Why { rule: "hidden", text });
        }
        let after = Arc::new(after);
        self.tell(pass, path, why, NestAction::Changed([self.nest.clone(), after.clone()]));
        self.nest = after;
        Ok(())
    }

    pub(super) fn decline(&mut self, pass: &'static str, path: &[usize], why: Why) {
        // Two transformations in a row may meet the same obstacle.
        let line = node_at(&self.nest, path).line;
        if self.steps.last().is_none_or(|last| last.line != line || last.text != why.text) {
            self.tell(pass, path, why, NestAction::Declined);
        }
    }

    pub(super) fn note(&mut self, pass: &'static str, path: &[usize], why: Why) {
        self.tell(pass, path, why, NestAction::Noted);
    }

    fn tell(&mut self, pass: &'static str, path: &[usize], Why { rule, text }: Why, action: NestAction) {
        self.steps.push(NestStep {
            routine: self.nest.routine,
            nest: self.nest.span,
            line: node_at(&self.nest, path).line,
            pass,
            rule,
            text,
            action,
        });
    }
}

impl Deref for Editor<'_> {
    type Target = Nest;

    fn deref(&self) -> &Nest {
        &self.nest
    }
}

/// Whether a nest calls an intrinsic, in a statement or in the bounds of an array.
fn calls(nest: &Nest, intrinsic: &str) -> bool {
    let in_statements = nest.body.iter().chain(&nest.endings).flat_map(Node::all).flat_map(Node::exprs);
    let in_bounds = nest.variables.values().flat_map(|it| it.bounds.iter().flatten());
    let is_call = |part: &Expr| matches!(part, Expr::Call(name, _) if name == intrinsic);
    in_statements.chain(in_bounds).any(|expr| expr.has(&is_call))
}

/// Takes away the marks of parallel loops, and says whether there were any.
fn unmark(nest: &mut Nest) -> bool {
    let mut found = false;
    for top in &mut nest.body {
        top.each_mut(&mut |node| {
            if let Kind::Loop(it) = &mut node.kind {
                found |= it.private.take().is_some();
            }
        });
    }
    found
}

/// The list that a statement is in, and its place there.
pub(super) fn siblings<'n>(nest: &'n mut Nest, path: &[usize]) -> (&'n mut Vec<Node>, usize) {
    let (mut list, mut at) = (&mut nest.body, path[0]);
    for &nth in &path[1..] {
        (list, at) = match &mut list[at].kind {
            Kind::Loop(it) => (&mut it.body, nth),
            Kind::If(_, then, otherwise) => match nth.checked_sub(then.len()) {
                Some(nth) => (otherwise, nth),
                None => (then, nth),
            },
            Kind::Assign(..) => unreachable!("nothing lies within one"),
        };
    }
    (list, at)
}

/// Puts statements in the place of one. Its comments go with the first of them.
pub(super) fn replace(nest: &mut Nest, path: &[usize], mut nodes: Vec<Node>) {
    let (list, at) = siblings(nest, path);
    nodes[0].comments.splice(..0, std::mem::take(&mut list[at].comments));
    list.splice(at..=at, nodes);
}

pub(super) fn loop_mut<'n>(nest: &'n mut Nest, path: &[usize]) -> &'n mut Loop {
    let (list, at) = siblings(nest, path);
    if let Kind::Loop(it) = &mut list[at].kind { it } else { unreachable!("the path leads to a loop") }
}

/// A loop like another, round other statements.
pub(super) fn with_body(it: &Loop, body: Vec<Node>) -> Loop {
    let Loop { index, first, last, step, .. } = it;
    Loop { index: index.clone(), first: first.clone(), last: last.clone(), step: step.clone(), body, private: None }
}
