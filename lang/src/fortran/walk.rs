//! Visits the parts of a typed tree, so that they can be searched or changed. Inner parts come first.

use super::typed::{Action, Argument, Call, Counter, Designator, Expr, Item, Kind, Loop, Piece, Primary, Stmt};

pub(super) enum Part<'a> {
    Value(&'a mut Expr),
    /// A place that is read, or passed to a routine.
    Read(&'a mut Designator),
    Assigned(&'a mut Designator),
}

type Visit<'v> = &'v mut dyn FnMut(Part);

pub(crate) fn block(block: &mut [Stmt], visit: Visit) {
    for stmt in block {
        match &mut stmt.kind {
            Kind::Assign(target, value) => {
                assigned(target, visit);
                expr(value, visit);
            }
            Kind::If(arms, otherwise) => {
                for arm in arms {
                    expr(&mut arm.condition, visit);
                    self::block(&mut arm.block, visit);
                }
                self::block(otherwise, visit);
            }
            Kind::Do(control, body) => {
                match control {
                    Loop::Counted(control) => counter(control, visit),
                    Loop::While(condition) => expr(condition, visit),
                    Loop::Forever => {}
                }
                self::block(body, visit);
            }
            Kind::Select(value, cases) => {
                expr(value, visit);
                for case in cases.iter_mut() {
                    self::block(&mut case.block, visit);
                }
            }
            Kind::ArithmeticIf(value, _) | Kind::ComputedGoto(value, _) => expr(value, visit),
            Kind::Call(it) => call(it, visit),
            Kind::Input(target, _, operand) => {
                assigned(target, visit);
                if let Some(operand) = operand {
                    expr(operand, visit);
                }
            }
            Kind::Read { items: list, .. } | Kind::Print(_, list) | Kind::Transfer(list) | Kind::Signal(_, list) => {
                items(list, visit)
            }
            Kind::Label(_) | Kind::Exit(_) | Kind::Cycle(_) | Kind::Leave | Kind::Goto(_) => {}
            Kind::Return | Kind::Stop | Kind::Allocate(_) | Kind::Free(_) => {}
        }
    }
}

pub(crate) fn expr(value: &mut Expr, visit: Visit) {
    match &mut value.first {
        Primary::Designator(place) => read(place, visit),
        Primary::Call(it, _) => call(it, visit),
        Primary::Inline(_, args) => args.iter_mut().for_each(|arg| expr(arg, visit)),
        Primary::After(statements, _) => block(statements, visit),
        Primary::Text(pieces) => pieces.iter_mut().for_each(|it| piece(it, visit)),
        Primary::Literal(..) | Primary::Parameter(_) | Primary::Formal(_) | Primary::Bound(_) | Primary::Index(_) => {}
    }
    for step in &mut value.steps {
        if let Action::Binary(_, right) = &mut step.action {
            expr(right, visit);
        }
    }
    visit(Part::Value(value));
}

fn piece(piece: &mut Piece, visit: Visit) {
    match piece {
        Piece::Literal(_) => {}
        Piece::Letter(letter) => expr(letter, visit),
        Piece::Slice(place, length) => {
            read(place, visit);
            expr(length, visit);
        }
    }
}

fn read(place: &mut Designator, visit: Visit) {
    for subscript in &mut place.subscripts {
        expr(subscript, visit);
    }
    visit(Part::Read(place));
}

fn assigned(place: &mut Designator, visit: Visit) {
    for subscript in &mut place.subscripts {
        expr(subscript, visit);
    }
    visit(Part::Assigned(place));
}

fn call(call: &mut Call, visit: Visit) {
    for arg in &mut call.args {
        match arg {
            Argument::Designator(place) => read(place, visit),
            Argument::Value(value) => expr(value, visit),
            Argument::Pointer(_) => {}
        }
    }
}

fn counter(counter: &mut Counter, visit: Visit) {
    for limit in [&mut counter.first, &mut counter.last].into_iter().chain(&mut counter.step) {
        expr(limit, visit);
    }
}

fn items(list: &mut [Item], visit: Visit) {
    for item in list {
        match item {
            Item::Value(value) => expr(value, visit),
            Item::Target(place) => assigned(place, visit),
            Item::Loop(control, inner) => {
                counter(control, visit);
                items(inner, visit);
            }
            Item::Code(statements) => block(statements, visit),
            Item::Text(_) | Item::Array(_) => {}
        }
    }
}
