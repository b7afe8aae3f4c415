//! The front end's work as data to show: the tokens, and the syntax tree with or without types.

use do10_ir::syntax::{Token, Tree};
use do10_ir::{Program, Routine, Span, Type, Value};

use super::typed::{Action, Argument, Block, Body, Call, Callee, Counter, Designator, Expr, Item, Kind, Loop, Primary};
use super::{Form, Result, parse};
use crate::{Diagnostic, Language, Options, Source};

/// The deepest tree that is shown. Whoever draws one recurses through it.
const MAX_DEPTH: usize = 400;

pub fn tokens(source: &Source, language: Language) -> Result<Vec<Token>, Vec<Diagnostic>> {
    let log = parse::TokenLog::default();
    let parsed = parse::parse(source, form(language)?, Some(&log))?;
    if parsed.has_errors() {
        return Err(parsed.messages);
    }
    let token = |(kind, span): (_, Span)| {
        let lines = source.text[span.range()].lines();
        Token { kind, text: itertools::join(lines.map(str::trim), " "), span }
    };
    Ok(log.into_inner().into_iter().map(token).collect())
}

/// One tree for each routine. A typed tree also has the conversions that the source left implicit.
pub fn syntax_tree(source: &Source, language: Language, typed: bool) -> Result<Vec<Tree>, Vec<Diagnostic>> {
    let checked = super::analyse(source, &Options::default(), form(language)?)?;
    let trees = checked.bodies.iter().map(|body| {
        let (program, routine) = (&checked.program, &checked.program[body.routine]);
        let mut builder = Builder { program, routine, body, typed, formals: &[], depth: 0, too_deep: false };
        let tree = builder.routine();
        let message = format!("`{}` is too deep to show as a tree: the limit is {MAX_DEPTH} levels", routine.name);
        if builder.too_deep { Err(vec![Diagnostic::error(body.header, message)]) } else { Ok(tree) }
    });
    trees.collect()
}

fn form(language: Language) -> Result<Form, Vec<Diagnostic>> {
    let message = || format!("this view is of Fortran, not of {language}");
    Form::of(language).ok_or_else(|| vec![Diagnostic::error(Span::default(), message())])
}

struct Builder<'a> {
    program: &'a Program,
    routine: &'a Routine,
    body: &'a Body,
    typed: bool,
    formals: &'a [(smol_str::SmolStr, Type)],
    /// The operators above the expression in hand.
    depth: usize,
    too_deep: bool,
}

fn node(label: impl ToString, children: impl IntoIterator<Item = Tree>) -> Tree {
    Tree { label: label.to_string(), ty: None, children: children.into_iter().collect() }
}

fn leaf(label: impl ToString) -> Tree {
    node(label, [])
}

impl Builder<'_> {
    fn routine(&mut self) -> Tree {
        let mut children = Vec::new();
        for function in &self.body.statement_functions {
            self.formals = &function.formals;
            let formals = itertools::join(function.formals.iter().map(|(name, _)| name), ", ");
            children.push(node(format!("define {}({formals})", function.name), [self.expr(&function.value)]));
        }
        children.extend(self.block(&self.body.block));
        node(&self.routine.name, children)
    }

    fn block(&mut self, block: &Block) -> Vec<Tree> {
        let targets = &self.body.targets;
        let is_shown = |kind: &Kind| !matches!(kind, Kind::Label(number) if !targets.contains(number));
        block.iter().map(|stmt| &stmt.kind).filter(|kind| is_shown(kind)).map(|kind| self.stmt(kind)).collect()
    }

    fn stmt(&mut self, kind: &Kind) -> Tree {
        match kind {
            Kind::Label(number) => leaf(format!("label {number}")),
            Kind::Assign(place, value) => node("=", [self.place(place), self.expr(value)]),
            Kind::If(arms, otherwise) => {
                let mut children = Vec::new();
                for arm in arms {
                    let parts = [self.expr(&arm.condition), node("then", self.block(&arm.block))];
                    if children.is_empty() { children.extend(parts) } else { children.push(node("else if", parts)) }
                }
                if !otherwise.is_empty() {
                    children.push(node("else", self.block(otherwise)));
                }
                node("if", children)
            }
            Kind::ArithmeticIf(value, [a, b, c]) => node(format!("if {a}, {b}, {c}"), [self.expr(value)]),
            Kind::Do(control, block) => {
                let (label, mut children) = match control {
                    Loop::Counted(counter) => ("do", self.counter(counter)),
                    Loop::While(condition) => ("do while", vec![self.expr(condition)]),
                    Loop::Forever => ("do", Vec::new()),
                };
                children.push(node("body", self.block(block)));
                node(label, children)
            }
            Kind::Exit(_) | Kind::Leave => leaf("exit"),
            Kind::Cycle(_) => leaf("cycle"),
            Kind::Goto(number) => leaf(format!("go to {number}")),
            Kind::ComputedGoto(index, labels) => {
                node(format!("go to ({})", itertools::join(labels, ", ")), [self.expr(index)])
            }
            Kind::Select(value, cases) => {
                let value = self.expr(value);
                let cases = cases.iter().map(|case| node(case_label(&case.ranges), self.block(&case.block)));
                node("select case", [value].into_iter().chain(cases))
            }
            Kind::Call(call) => self.call(call),
            Kind::Return => leaf("return"),
            Kind::Stop => leaf("stop"),
            Kind::Read { items, .. } => node("read", self.items(items)),
            Kind::Input(place, wanted, operand) => {
                let value = node(wanted.spelling(false), operand.as_ref().map(|operand| self.expr(operand)));
                node("=", [self.place(place), value])
            }
            Kind::Transfer(items) => node("items", self.items(items)),
            Kind::Signal(format, items) => node(format, self.items(items)),
            Kind::Allocate(var) => node("allocate", [self.place(&Designator::whole(*var))]),
            Kind::Free(var) => node("deallocate", [self.place(&Designator::whole(*var))]),
            Kind::Print(None, items) => node("print", self.items(items)),
            Kind::Print(Some(format), items) => node(format!("print {format}"), self.items(items)),
        }
    }

    fn counter(&mut self, counter: &Counter) -> Vec<Tree> {
        let var = self.place(&Designator::whole(counter.var));
        [var].into_iter().chain(counter.limits().map(|limit| self.expr(limit))).collect()
    }

    fn items(&mut self, items: &[Item]) -> Vec<Tree> {
        let trees = items.iter().map(|item| match item {
            Item::Value(value) => self.expr(value),
            Item::Target(place) => self.place(place),
            Item::Text(text) => leaf(format!("'{}'", text.replace('\'', "''"))),
            Item::Array(var) => self.place(&Designator::whole(*var)),
            Item::Code(block) => node("steps", self.block(block)),
            Item::Loop(counter, inner) => {
                node("implied do", self.counter(counter).into_iter().chain([node("items", self.items(inner))]))
            }
        });
        trees.collect()
    }

    fn expr(&mut self, expr: &Expr) -> Tree {
        if self.depth + expr.steps.len() > MAX_DEPTH {
            self.too_deep = true;
            return leaf("…");
        }
        self.depth += expr.steps.len();
        let mut tree = self.primary(&expr.first);
        for step in &expr.steps {
            let operation = match &step.action {
                Action::Convert(_) if !self.typed => continue,
                Action::Convert(op) | Action::Unary(op) => node(op.spelling(), [tree]),
                Action::Binary(op, right) => node(op.spelling(), [tree, self.expr(right)]),
            };
            tree = self.with_type(operation, step.ty);
        }
        self.depth -= expr.steps.len();
        tree
    }

    fn primary(&mut self, primary: &Primary) -> Tree {
        let (tree, ty) = match primary {
            Primary::Literal(Value::Logical(truth), ty) => (leaf(format!(".{truth}.")), *ty),
            Primary::Literal(value, ty) => (leaf(value), *ty),
            Primary::Parameter(parameter) => (leaf(&parameter.0), parameter.2),
            Primary::Designator(place) => return self.place(place),
            Primary::Call(call, ty) => (self.call(call), *ty),
            Primary::Inline(index, args) => {
                let function = &self.body.statement_functions[*index];
                (node(format!("call {}", function.name), args.iter().map(|arg| self.expr(arg))), function.value.ty)
            }
            Primary::Formal(index) => (leaf(&self.formals[*index].0), self.formals[*index].1),
            Primary::Bound(var) => return self.place(&Designator::whole(*var)),
            Primary::After(block, var) => {
                (node(format!("{} after", self.routine[*var].name), self.block(block)), self.routine[*var].ty)
            }
            Primary::Index(_) | Primary::Text(_) => unreachable!("the checker has made loops of these"),
        };
        self.with_type(tree, ty)
    }

    fn place(&mut self, place: &Designator) -> Tree {
        let variable = self.body.declared(self.routine, place.var);
        let tree = match &place.subscripts[..] {
            [] => leaf(&variable.name),
            subscripts => node(format!("{}( )", variable.name), subscripts.iter().map(|expr| self.expr(expr))),
        };
        self.with_type(tree, variable.ty)
    }

    fn call(&mut self, call: &Call) -> Tree {
        let label = match call.callee {
            Callee::Routine(id) => format!("call {}", self.program[id].name),
            Callee::Dummy { tag, .. } => format!("call {}", self.routine[tag].name),
        };
        let args = call.args.iter().map(|arg| match arg {
            Argument::Designator(place) => self.place(place),
            Argument::Pointer(var) => self.place(&Designator::whole(*var)),
            Argument::Value(value) => self.expr(value),
        });
        node(label, args)
    }

    fn with_type(&self, tree: Tree, ty: Type) -> Tree {
        Tree { ty: self.typed.then(|| ty.to_string()), ..tree }
    }
}

fn case_label(ranges: &[(i64, i64)]) -> String {
    let spelt = ranges.iter().map(|&range| match range {
        (low, high) if low == high => low.to_string(),
        (i64::MIN, high) => format!(":{high}"),
        (low, i64::MAX) => format!("{low}:"),
        (low, high) => format!("{low}:{high}"),
    });
    if ranges.is_empty() { "case default".into() } else { format!("case ({})", itertools::join(spelt, ", ")) }
}
