//! Finds the DO loops that the nest passes can work on, once their routine has been checked.

use std::collections::BTreeMap;

use do10_ir::nests::{Expr, Kind, Loop, Nest, Node, Obstacle, Variable};
use do10_ir::{BinaryOp, RoutineId, Span, Type, Value};
use smol_str::{SmolStr, format_smolstr};

use super::scope::Meaning;
use super::{Checker, intrinsics};
use crate::fortran::nests::{Found, Layout, Text};
use crate::fortran::syntax::{self, Action, ExprKind, Prefix, Statement};

/// A longer chain of operators would make too deep a tree.
const MOST_OPERATORS: usize = 200;
/// Besides the simple intrinsics, these work on single values too.
const ELEMENTAL: &str = "merge erf erfc gamma log_gamma hypot asinh acosh atanh ibset ibclr ibits shiftl shiftr shifta";
const INQUIRIES: [&str; 3] = ["size", "lbound", "ubound"];

/// Why a loop is no nest, as a clause.
type Reading<T> = Result<T, String>;

struct Reader<'c, 'a, 's> {
    checker: &'c mut Checker<'a, 's>,
    text: &'c Text<'c>,
    statements: &'s [Statement],
    next: usize,
    variables: BTreeMap<SmolStr, Variable>,
    /// Those that wait for the next statement that is kept.
    comments: Vec<String>,
    operators: usize,
}

impl Checker<'_, '_> {
    pub(crate) fn find_nests(&mut self, text: &Text, found: &mut Found) {
        let (unit, statements) = (self.scope.unit, self.scope.executable);
        let Some(routine) = self.file.signatures[self.outer.len()].id.filter(|_| unit.has_code()) else { return };
        let declarations = unit.statements.iter().filter(|it| matches!(it.kind, syntax::Kind::Declaration(_)));
        let last = declarations.map(|it| it.span).next_back().or(unit.header.as_ref().map(|_| unit.span));
        found.layouts.insert(routine, Layout { first: unit.span, last_declaration: last });
        let own = Span { end: statements.last().map_or(unit.span.end, |last| last.span.end), ..unit.span };
        let has_directives = text.has_directives(own);

        let (mut at, mut ends_at, mut terminals) = (0, None, Vec::new());
        while let Some(statement) = statements.get(at) {
            let syntax::Kind::Do(terminal, _) = &statement.kind else {
                at += 1;
                continue;
            };
            let (variables, comments) = Default::default();
            let mut reader = Reader { checker: self, text, statements, next: at, variables, comments, operators: 0 };
            let read = match terminal {
                _ if has_directives => Err("its routine has directives for another compiler".into()),
                Some(label) if terminals.contains(&label.number) => {
                    Err("it shares its last line with the loop round it".into())
                }
                _ => reader.whole_loop(),
            };
            match read {
                Ok(node) => {
                    let span = Span { end: statements[reader.next - 1].span.end, ..statement.span };
                    let (next, variables) = (reader.next, reader.variables);
                    let nest = self.nest(routine, span, node, variables, text);
                    let follows = ends_at.replace(next) == Some(at) && statement.label.is_none();
                    found.add(nest, follows, statement.label.is_some(), text);
                    at = next;
                }
                Err(why) => {
                    found.nests.obstacles.push(Obstacle { routine, line: text.line(statement.span), why });
                    terminals.extend(terminal.map(|label| label.number));
                    at += 1;
                }
            }
        }
    }

    fn nest(
        &mut self,
        routine: RoutineId,
        span: Span,
        node: Node,
        variables: BTreeMap<SmolStr, Variable>,
        text: &Text,
    ) -> Nest {
        let is_hidden = |name: &&str| {
            let name = syntax::Name { text: (*name).into(), span };
            !matches!(self.meaning(&name, true), Meaning::Undecided | Meaning::Intrinsic)
                || self.scope.unit.name() == name.text
        };
        let hidden = ["min", "max", "mod"].into_iter().filter(is_hidden).collect();
        let (body, taken, (endings, stand_ins)) = (vec![node], text.words.clone(), Default::default());
        let is_pure = self.scope.unit.header.as_ref().is_some_and(|it| it.pure.unwrap_or(it.elemental));
        Nest { routine, span, body, variables, taken, hidden, is_pure, is_changed: false, endings, stand_ins }
    }
}

impl Reader<'_, '_, '_> {
    fn whole_loop(&mut self) -> Reading<Node> {
        let start = self.next;
        let mut node = self.statement(start)?.expect("it is a loop");
        node.comments.append(&mut self.comments);
        match stray_index(std::slice::from_ref(&node)) {
            Some((index, line)) => Err(format!("line {line} uses the DO variable `{index}` outside its loop")),
            None => Ok(node),
        }
    }

    /// Up to the statement that divides or closes the block, which is left, or through the one with this label.
    fn block(&mut self, terminal: Option<u32>) -> Reading<Vec<Node>> {
        let mut nodes = Vec::new();
        loop {
            use syntax::Kind::{Else, ElseIf, EndDo, EndIf};
            if matches!(self.statements[self.next].kind, Else | ElseIf(_) | EndIf | EndDo) {
                return Ok(nodes);
            }
            nodes.extend(self.statement(usize::MAX)?);
            if self.has_passed(terminal) {
                return Ok(nodes);
            }
        }
    }

    fn has_passed(&self, terminal: Option<u32>) -> bool {
        terminal.is_some() && self.statements[self.next - 1].label.map(|label| label.number) == terminal
    }

    /// Steps over a statement. The one at `start` opens the nest, and keeps its label and the comments above it.
    fn take(&mut self, start: usize) -> Reading<usize> {
        let (statement, line) = (&self.statements[self.next], self.text.line(self.statements[self.next].span));
        if self.next != start {
            self.comments.extend(self.text.comments(self.statements[self.next - 1].span, statement.span));
            if statement.label.is_some_and(|label| self.checker.scope.nested.targets.contains(&label.number)) {
                return Err(format!("a jump leads to line {line}"));
            }
        }
        (self.next, self.operators) = (self.next + 1, 0);
        Ok(line)
    }

    fn statement(&mut self, start: usize) -> Reading<Option<Node>> {
        let (statement, line) = (&self.statements[self.next], self.take(start)?);
        if matches!(statement.kind, syntax::Kind::Action(Action::Continue)) {
            return Ok(None);
        }
        let mut comments = std::mem::take(&mut self.comments);
        comments.extend(self.text.comment_after(statement.span).filter(|_| self.next < self.statements.len()));
        let node = |kind| Node { kind, line, span: statement.span, comments: Vec::new() };
        let on_line = |what: String| format!("line {line} has {what}");
        let kind = match &statement.kind {
            syntax::Kind::Do(terminal, syntax::Loop::Counted(counter)) => {
                let mut it = self.header(counter).map_err(on_line)?;
                it.body = self.block(terminal.map(|label| label.number))?;
                if !self.has_passed(terminal.map(|label| label.number)) {
                    self.take(usize::MAX)?;
                }
                Kind::Loop(it)
            }
            syntax::Kind::If(condition) | syntax::Kind::ElseIf(condition) => {
                let (condition, then) = (self.expr(condition).map_err(on_line)?, self.block(None)?);
                Kind::If(condition, then, self.otherwise()?)
            }
            syntax::Kind::Action(Action::If(condition, then)) => {
                let condition = self.expr(condition).map_err(on_line)?;
                Kind::If(condition, vec![node(self.assignment(&then.kind).map_err(on_line)?)], Vec::new())
            }
            other => self.assignment(other).map_err(on_line)?,
        };
        Ok(Some(Node { comments, ..node(kind) }))
    }

    /// The rest of an IF, after its first block.
    fn otherwise(&mut self) -> Reading<Vec<Node>> {
        let mut nodes = Vec::new();
        match self.statements[self.next].kind {
            syntax::Kind::ElseIf(_) => return Ok(Vec::from_iter(self.statement(usize::MAX)?)),
            syntax::Kind::Else => nodes = self.take(usize::MAX).and_then(|_| self.block(None))?,
            _ => {}
        }
        self.take(usize::MAX).map(|_| nodes)
    }

    fn header(&mut self, counter: &syntax::Counter) -> Reading<Loop> {
        let index = syntax::Expr { kind: ExprKind::Name(counter.var.text.clone()), span: counter.var.span };
        let mut integer = |written: &syntax::Expr| match self.checker.gathered(|checker| checker.value(written)).1 {
            Ok(value) if value.ty.is_integer() => self.expr(written),
            _ => Err("a DO loop that counts in reals".into()),
        };
        let (_, first, last) = (integer(&index)?, integer(&counter.first)?, integer(&counter.last)?);
        let step = counter.step.as_ref().map_or(Ok(Expr::Integer(1)), integer)?;
        Ok(Loop { index: counter.var.text.clone(), first, last, step, body: Vec::new(), private: None })
    }

    fn assignment(&mut self, statement: &syntax::Kind) -> Reading<Kind> {
        let what = match statement {
            syntax::Kind::Action(Action::Assign(target, value)) => {
                return Ok(Kind::Assign(self.expr(target)?, self.expr(value)?));
            }
            syntax::Kind::Action(Action::Call(..)) => "a CALL",
            syntax::Kind::Action(Action::Read(_) | Action::Write(_)) => "input or output",
            syntax::Kind::Action(Action::Goto(_) | Action::Exit | Action::Cycle | Action::Return) => "a jump",
            syntax::Kind::Do(..) => "a loop that is no plain DO with a counter",
            _ => "a statement that is no assignment, IF or DO",
        };
        Err(what.into())
    }

    fn expr(&mut self, expr: &syntax::Expr) -> Reading<Expr> {
        let spelt = || Expr::Fixed(self.text.spelling(expr.span));
        Ok(match &expr.kind {
            ExprKind::Number(digits, None) if let Ok(n) = digits.parse() => Expr::Integer(n),
            ExprKind::Number(..) | ExprKind::Logical(..) => spelt(),
            ExprKind::Keyword(keyword) if keyword.0.text == "kind" => spelt(),
            ExprKind::Name(text) => {
                match self.checker.meaning(&syntax::Name { text: text.clone(), span: expr.span }, false) {
                    Meaning::Constant(Value::Int(n), _) => Expr::Constant(text.clone(), n),
                    Meaning::Constant(..) => Expr::Fixed(text.clone()),
                    meaning => self.variable(text, meaning, 0).map(|()| Expr::Name(text.clone()))?,
                }
            }
            ExprKind::Apply(apply) => self.applied(apply)?,
            ExprKind::Bracketed(inner) => Expr::Bracketed(self.expr(inner)?.into()),
            ExprKind::Prefix(prefix, operand) => {
                let sign = match prefix {
                    Prefix::Plus => "+",
                    Prefix::Minus => "-",
                    Prefix::Not => ".not.",
                };
                Expr::Prefix(sign, self.expr(operand)?.into())
            }
            ExprKind::Chain(first, rest) => {
                self.operators += rest.len();
                if self.operators > MOST_OPERATORS {
                    return Err(format!("over {MOST_OPERATORS} operators"));
                }
                let mut left = self.expr(first)?;
                for (operator, right) in rest {
                    left = left.infix(sign(operator), self.expr(right)?);
                }
                left
            }
            ExprKind::Text(_) | ExprKind::Substring(..) => return Err("text".into()),
            ExprKind::Keyword(_) => return Err("an argument with a keyword".into()),
            _ => return Err("an array expression".into()),
        })
    }

    fn applied(&mut self, apply: &syntax::Apply) -> Reading<Expr> {
        let (name, meaning) = (&apply.name.text, self.checker.meaning(&apply.name, true));
        let is_intrinsic = matches!(meaning, Meaning::Undecided | Meaning::Intrinsic);
        if is_intrinsic && INQUIRIES.contains(&&**name) {
            let is_plain = |(nth, arg): (usize, &syntax::Expr)| match arg.kind {
                ExprKind::Name(_) => nth == 0,
                _ => matches!(arg.kind, ExprKind::Number(..)),
            };
            if apply.args.iter().enumerate().all(is_plain) {
                let args = itertools::join(apply.args.iter().map(|arg| self.text.spelling(arg.span)), ", ");
                return Ok(Expr::Fixed(format_smolstr!("{name}({args})")));
            }
        }
        let is_elemental = intrinsics::exists(name) || ELEMENTAL.split(' ').any(|known| known == name);
        match meaning {
            Meaning::Variable(_) => self.variable(name, meaning, apply.args.len())?,
            _ if is_intrinsic && is_elemental => {}
            _ => return Err(format!("a call of `{name}`")),
        }
        let args = apply.args.iter().map(|arg| self.expr(arg)).collect::<Reading<_>>()?;
        Ok(if is_intrinsic { Expr::Call(name.clone(), args) } else { Expr::Element(name.clone(), args) })
    }

    fn variable(&mut self, name: &SmolStr, meaning: Meaning, subscripts: usize) -> Reading<()> {
        let scope = &self.checker.scope;
        let Meaning::Variable(var) = meaning else { return Err(format!("`{name}`, which is no plain variable")) };
        let (ty, symbol) = (scope.routine[var].ty, scope.symbol_of(var));
        if ty == Type::Char {
            return Err("text".into());
        } else if scope.axes(var).len() != subscripts {
            return Err("an array expression".into());
        } else if symbol.is_equivalenced {
            return Err(format!("`{name}`, which is in an EQUIVALENCE"));
        } else if symbol.name.text != *name {
            return Err(format!("`{name}`, which has another name here too"));
        }
        // What other routines can see is taken to be read afterwards. The rest is settled once the routine is lowered.
        let is_live = symbol.is_captured || symbol.is_shared || symbol.origin.is_some();
        self.variables.insert(name.clone(), Variable { ty, is_live, is_new: false, bounds: None });
        Ok(())
    }
}

fn sign(operator: &syntax::Operator) -> &'static str {
    match (operator.op, operator.logical) {
        (BinaryOp::And, _) => ".and.",
        (BinaryOp::Or, _) => ".or.",
        (BinaryOp::Eq, true) => ".eqv.",
        (BinaryOp::Ne, true) => ".neqv.",
        (BinaryOp::Ne, false) => "/=",
        (op, _) => op.spelling(),
    }
}

/// A DO variable that some statement names outside any loop that it counts, with that statement's line.
pub(crate) fn stray_index(nodes: &[Node]) -> Option<(SmolStr, usize)> {
    fn search(node: &Node, idle: &[&SmolStr]) -> Option<(SmolStr, usize)> {
        if let Some(&index) = idle.iter().find(|index| node.exprs().iter().any(|expr| expr.mentions(index))) {
            return Some((index.clone(), node.line));
        }
        let counted = node.as_loop().map(|it| &it.index);
        let idle: Vec<&SmolStr> = idle.iter().copied().filter(|&index| Some(index) != counted).collect();
        node.children().find_map(|child| search(child, &idle))
    }
    let mut indices: Vec<&SmolStr> = nodes.iter().flat_map(Node::indices).collect();
    indices.sort_unstable();
    indices.dedup();
    nodes.iter().find_map(|node| search(node, &indices))
}
