//! A source's tokens, syntax trees and array statements, as a reader hands them to a view.

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// Such as `keyword`, `name` or `number`.
    pub kind: &'static str,
    /// As the source spells it.
    pub text: String,
    pub span: Span,
}

/// A routine's tree has the routine's name at its root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub label: String,
    /// Only the expressions of a typed tree have one.
    pub ty: Option<String>,
    pub children: Vec<Tree>,
}

/// A statement on arrays, with the loops that the front end made of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scalarised {
    pub written: String,
    pub loops: Vec<String>,
    /// Why it has a temporary or needs none, in sentences where `backticks` mark names.
    pub reasons: Vec<String>,
}
