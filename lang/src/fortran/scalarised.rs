//! The loops that each array statement became, written as Fortran. The names are those of the listing.

use std::sync::Arc;

use do10_ir::nests::Binding;
use do10_ir::syntax::Scalarised;
use do10_ir::{BinaryOp, Program, Routine, Span, Type, UnaryOp, Value, VarId};
use itertools::Itertools;

use super::typed::{Action, Argument, Arm, Body, Call, Callee, Designator, Expr, Kind, Loop, Primary, Stmt};

pub(crate) fn statements(program: &Program, body: &Body, text: &str) -> Option<Arc<[Scalarised]>> {
    if body.scalarised.is_empty() {
        return None;
    }
    let (mut found, mut waiting) = (Vec::new(), vec![&body.block[..]]);
    while let Some(block) = waiting.pop() {
        for run in block.chunk_by(|one, next| one.span == next.span) {
            let (span, routine) = (run[0].span, &program[body.routine]);
            for stmt in run {
                inner_blocks(stmt, &mut waiting);
            }
            let Some(reasons) = body.scalarised.get(&span) else { continue };
            let mut writer = Writer { program, routine, body, span, lines: Vec::new(), depth: 0, is_whole: true };
            writer.block(run);
            if writer.is_whole && !writer.lines.is_empty() {
                let written = text[span.range()].lines().map(|line| line.trim().trim_matches('&').trim()).join(" ");
                found.push((span, Scalarised { written, loops: writer.lines, reasons: reasons.clone() }));
            }
        }
    }
    // A statement is met again within its own loops, and at the end of a construct.
    found.sort_by_key(|&(span, _)| span);
    found.dedup_by_key(|&mut (span, _)| span);
    Some(found.into_iter().map(|(_, statement)| statement).collect())
}

/// The blocks that hold other statements of the source.
fn inner_blocks<'a>(stmt: &'a Stmt, blocks: &mut Vec<&'a [Stmt]>) {
    let inner: Vec<&[Stmt]> = match &stmt.kind {
        Kind::If(arms, otherwise) => arms.iter().map(|arm| &arm.block[..]).chain([&otherwise[..]]).collect(),
        Kind::Do(_, body) => vec![body],
        Kind::Select(_, cases) => cases.iter().map(|case| &case.block[..]).collect(),
        _ => Vec::new(),
    };
    blocks.extend(inner.into_iter().filter(|block| block.iter().any(|it| it.span != stmt.span)));
}

struct Writer<'a> {
    program: &'a Program,
    routine: &'a Routine,
    body: &'a Body,
    span: Span,
    lines: Vec<String>,
    depth: usize,
    /// False once it meets something that Fortran has no words for, such as half a line of output.
    is_whole: bool,
}

impl Writer<'_> {
    fn line(&mut self, text: impl std::fmt::Display) {
        self.lines.push(format!("{:indent$}{text}", "", indent = 2 * self.depth));
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.depth += 1;
        write(self);
        self.depth -= 1;
    }

    fn block(&mut self, block: &[Stmt]) {
        if block.iter().any(|stmt| stmt.span != self.span) {
            self.line("...");
        } else {
            for stmt in block {
                self.stmt(&stmt.kind);
            }
        }
    }

    fn stmt(&mut self, kind: &Kind) {
        let line = match kind {
            Kind::Assign(place, value) => format!("{} = {}", self.place(place), self.expr(value)),
            Kind::If(arms, otherwise) => return self.choice(arms, otherwise),
            Kind::Do(control, body) => return self.repetition(control, body),
            Kind::Call(call) => format!("call {}", self.call(call)),
            Kind::Allocate(var) => format!("allocate ({})", self.routine[*var].name),
            Kind::Free(var) => format!("deallocate ({})", self.routine[*var].name),
            Kind::Leave | Kind::Exit(_) => "exit".into(),
            Kind::Cycle(_) => "cycle".into(),
            Kind::Goto(label) => format!("go to {label}"),
            Kind::Return => "return".into(),
            Kind::Label(_) => return,
            _ => return self.is_whole = false,
        };
        self.line(line);
    }

    fn choice(&mut self, arms: &[Arm], otherwise: &[Stmt]) {
        let condition = self.expr(&arms[0].condition);
        self.line(format_args!("if ({condition}) then"));
        self.indented(|this| this.block(&arms[0].block));
        if arms.len() > 1 || !otherwise.is_empty() {
            self.line("else");
            self.indented(|this| if arms.len() > 1 { this.line("...") } else { this.block(otherwise) });
        }
        self.line("end if");
    }

    fn repetition(&mut self, control: &Loop, body: &[Stmt]) {
        let head = match control {
            Loop::Counted(counter) => {
                format!(
                    "do {} = {}",
                    self.routine[counter.var].name,
                    counter.limits().map(|it| self.expr(it)).join(", ")
                )
            }
            _ => "do".into(),
        };
        self.line(head);
        self.indented(|this| {
            if let Loop::While(condition) = control {
                let condition = this.expr(condition);
                this.line(format_args!("if (.not. ({condition})) exit"));
            }
            this.block(body);
        });
        self.line("end do");
    }

    fn expr(&mut self, expr: &Expr) -> String {
        // The lowering copies what such statements give, since they may run again for another operand.
        let mut results: Vec<VarId> = Vec::new();
        expr.each_primary(&mut |first| {
            results.extend(if let Primary::After(_, var) = first { Some(*var) } else { None })
        });
        self.is_whole &= results.iter().all_unique();
        self.operand(expr, Binding::Equivalence)
    }

    /// In brackets, unless it binds at least so tightly.
    fn operand(&mut self, expr: &Expr, least: Binding) -> String {
        let bracketed =
            |(text, binding): (String, Binding), least| if binding < least { format!("({text})") } else { text };
        let mut left = self.primary(&expr.first);
        for step in &expr.steps {
            left = match &step.action {
                Action::Convert(_) => left,
                Action::Unary(UnaryOp::Neg) => (format!("-{}", bracketed(left, Binding::Product)), Binding::Sum),
                Action::Unary(UnaryOp::Not) => {
                    (format!(".not. {}", bracketed(left, Binding::Comparison)), Binding::Not)
                }
                Action::Unary(op) => (format!("{}({})", unary_name(*op), left.0), Binding::Whole),
                Action::Binary(op, right) => match infix(*op, right.ty) {
                    Some((sign, binding, tighter)) => {
                        let left = bracketed(left, if binding == Binding::Power { tighter } else { binding });
                        (left + sign + &self.operand(right, tighter), binding)
                    }
                    None => {
                        let right = self.operand(right, Binding::Equivalence);
                        (format!("{}({}, {right})", binary_name(*op), left.0), Binding::Whole)
                    }
                },
            };
        }
        bracketed(left, least)
    }

    fn primary(&mut self, primary: &Primary) -> (String, Binding) {
        let text = match primary {
            Primary::Literal(Value::Logical(truth), _) => format!(".{truth}."),
            Primary::Literal(value, _) => value.to_string(),
            Primary::Parameter(parameter) => parameter.0.to_string(),
            Primary::Designator(place) => self.place(place),
            Primary::Call(call, _) => self.call(call),
            Primary::Inline(index, args) => {
                format!("{}({})", self.body.statement_functions[*index].name, self.list(args))
            }
            Primary::Bound(var) => self.routine[*var].name.to_string(),
            Primary::After(block, var) => {
                for stmt in block {
                    self.stmt(&stmt.kind);
                }
                self.routine[*var].name.to_string()
            }
            Primary::Formal(_) | Primary::Index(_) | Primary::Text(_) => unreachable!("no statement has these"),
        };
        let binding = if text.starts_with('-') { Binding::Sum } else { Binding::Whole };
        (text, binding)
    }

    fn list(&mut self, values: &[Expr]) -> String {
        values.iter().map(|value| self.operand(value, Binding::Equivalence)).join(", ")
    }

    fn place(&mut self, place: &Designator) -> String {
        let name = &self.routine[place.var].name;
        if place.subscripts.is_empty() { name.to_string() } else { format!("{name}({})", self.list(&place.subscripts)) }
    }

    fn call(&mut self, call: &Call) -> String {
        let name = match call.callee {
            Callee::Routine(id) => &self.program[id].name,
            Callee::Dummy { tag, .. } => &self.routine[tag].name,
        };
        let mut args = call.args.iter().map(|arg| match arg {
            Argument::Designator(place) => self.place(place),
            Argument::Pointer(var) => self.routine[*var].name.to_string(),
            Argument::Value(value) => self.operand(value, Binding::Equivalence),
        });
        format!("{name}({})", args.join(", "))
    }
}

/// An operator's sign, how tightly it binds, and how tightly its right operand must.
fn infix(op: BinaryOp, operands: Type) -> Option<(&'static str, Binding, Binding)> {
    use Binding::*;
    let comparison = |sign| (sign, Comparison, Sum);
    Some(match op {
        BinaryOp::Add => (" + ", Sum, Product),
        BinaryOp::Sub => (" - ", Sum, Product),
        BinaryOp::Mul => (" * ", Product, Power),
        BinaryOp::Div => (" / ", Product, Power),
        BinaryOp::Pow => ("**", Power, Whole),
        BinaryOp::And => (" .and. ", And, Not),
        BinaryOp::Or => (" .or. ", Or, And),
        BinaryOp::Eq if operands.is_logical() => (" .eqv. ", Equivalence, Or),
        BinaryOp::Ne if operands.is_logical() => (" .neqv. ", Equivalence, Or),
        BinaryOp::Eq => comparison(" == "),
        BinaryOp::Ne => comparison(" /= "),
        BinaryOp::Lt => comparison(" < "),
        BinaryOp::Le => comparison(" <= "),
        BinaryOp::Gt => comparison(" > "),
        BinaryOp::Ge => comparison(" >= "),
        _ => return None,
    })
}

fn binary_name(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Mod => "mod",
        BinaryOp::BitAnd => "iand",
        BinaryOp::BitOr => "ior",
        BinaryOp::BitXor => "ieor",
        BinaryOp::Shl => "shiftl",
        BinaryOp::Shr => "shifta",
        _ => op.spelling(),
    }
}

fn unary_name(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::ToInt => "int",
        UnaryOp::ToReal => "real",
        UnaryOp::ToDouble => "dble",
        UnaryOp::ToChar => "achar",
        _ => op.spelling(),
    }
}
