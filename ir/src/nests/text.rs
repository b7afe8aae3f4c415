//! A nest as Fortran.

use itertools::Itertools;

use super::{Expr, Kind, Loop, Nest, Node};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub depth: usize,
    pub text: String,
    /// Of the statement of the source that it comes from.
    pub line: usize,
    pub span: Span,
}

impl Nest {
    /// All that takes the place of the source's loops, with any new arrays allocated around it.
    pub fn lines(&self) -> Vec<Line> {
        let (mut lines, first) = (Vec::new(), &self.body[0]);
        let arrays = self.variables.iter().filter_map(|(name, it)| Some((name, it.bounds.as_ref()?)));
        for (name, [low, high]) in arrays.clone() {
            lines.push(first.line(0, format!("allocate ({name}({low}:{high}))")));
        }
        for node in &self.body {
            let mut node = node.clone();
            for (name, stand_in) in &self.stand_ins {
                node.rename(name, stand_in);
            }
            node.write(0, &mut lines);
        }
        lines.extend(arrays.map(|(name, _)| first.line(0, format!("deallocate ({name})"))));
        for node in &self.endings {
            node.write(0, &mut lines);
        }
        lines
    }
}

impl Node {
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        self.write(0, &mut lines);
        lines
    }

    fn line(&self, depth: usize, text: String) -> Line {
        Line { depth, text, line: self.line, span: self.span }
    }

    fn write(&self, depth: usize, lines: &mut Vec<Line>) {
        lines.extend(self.comments.iter().map(|comment| self.line(depth, format!("! {comment}"))));
        let inner = |nodes: &[Node], lines: &mut _| nodes.iter().for_each(|node| node.write(depth + 1, lines));
        match &self.kind {
            Kind::Assign(target, value) => lines.push(self.line(depth, format!("{target} = {value}"))),
            Kind::If(condition, then, otherwise) => {
                if let ([only @ Node { kind: Kind::Assign(target, value), .. }], []) = (&then[..], &otherwise[..])
                    && only.comments.is_empty()
                {
                    return lines.push(self.line(depth, format!("if ({condition}) {target} = {value}")));
                }
                lines.push(self.line(depth, format!("if ({condition}) then")));
                inner(then, lines);
                if !otherwise.is_empty() {
                    lines.push(self.line(depth, "else".into()));
                }
                inner(otherwise, lines);
                lines.push(self.line(depth, "end if".into()));
            }
            Kind::Loop(it) => {
                lines.extend(it.private.as_ref().map(|private| match &private[..] {
                    [] => self.line(depth, "!$omp parallel do".into()),
                    _ => self.line(depth, format!("!$omp parallel do private({})", private.iter().format(", "))),
                }));
                lines.push(self.line(depth, it.header()));
                inner(&it.body, lines);
                lines.push(self.line(depth, "end do".into()));
            }
        }
    }
}

impl Loop {
    pub fn header(&self) -> String {
        let Loop { index, first, last, step, .. } = self;
        if *step == Expr::Integer(1) {
            format!("do {index} = {first}, {last}")
        } else {
            format!("do {index} = {first}, {last}, {step}")
        }
    }
}

impl Line {
    /// Whether it is more than a comment, or a line that divides or closes a block.
    pub fn is_statement(&self) -> bool {
        !self.text.starts_with('!') && !["end do", "end if", "else"].contains(&self.text.as_str())
    }

    pub fn is_loop(&self) -> bool {
        self.text.starts_with("do ") && !self.text.starts_with("do =")
    }
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:indent$}{}", "", self.text, indent = 2 * self.depth)
    }
}
