//! The statement that one quadruple stands for.

use do10_ir::text::counted;
use do10_ir::{BinaryOp, Instr, Span, UnaryOp, Wanted};

use super::{Field, Operator, Row};
use crate::Diagnostic;
use crate::tac::Outcome;
use crate::tac::syntax::{Action, Item, Key, Mark, Node, Passing, Statement, Tree};

pub(super) fn translate(Row { operator, mut fields, span, .. }: Row) -> Outcome<Item> {
    let count = fields.len();
    let misfit = || {
        Diagnostic::error(span, format!("this operator does not take {}", counted(count, "field")))
            .help("a quadruple is written `(+, a, b, t1)` or `(j<, a, b, 7)`, and a triple `(+, a, (0))`")
    };
    // A comparison whose result is a line's number jumps there.
    let operator = match (operator, fields.last()) {
        (Operator::Binary(op), Some(Field::Row(_) | Field::Value(Tree { node: Node::Int(_), .. })))
            if op.is_comparison() && count == 3 =>
        {
            Operator::Compare(op)
        }
        (operator, _) => operator,
    };
    let targets = if operator.jumps() { vec![target(fields.pop().ok_or_else(misfit)?, span)?] } else { Vec::new() };
    let is_open = matches!((&operator, &fields[..]), (Operator::If(_), [Field::Open]));
    let mut args =
        fields.into_iter().filter(|_| !is_open).map(|field| value(field, span)).collect::<Outcome<Vec<_>>>()?;
    let tree = |node, args| Tree { node, args, span };

    let (action, operands) = match (operator, args.len()) {
        (operator, 2..) if operator.computes() => {
            let result = args.pop().expect("there are two");
            (Action::Assign, vec![result, computed(operator, args, span).ok_or_else(misfit)?])
        }
        (Operator::Store, 3) => {
            (Action::Assign, vec![tree(Node::Index, vec![args.remove(2), args.remove(1)]), args.remove(0)])
        }
        (Operator::Store, 2) if matches!(args[1].node, Node::Index) => {
            (Action::Assign, vec![args.remove(1), args.remove(0)])
        }
        (Operator::StoreThrough, 2) => (Action::Assign, vec![tree(Node::Deref, args.split_off(1)), args.remove(0)]),
        (Operator::Read { ends_line, wanted }, count @ (1 | 2)) if count == 2 || !wanted.takes_length() => {
            (Action::Assign, vec![args.remove(count - 1), tree(Node::Input { ends_line, wanted }, args)])
        }
        (Operator::Read { ends_line, wanted: Wanted::Value }, 0) => {
            (Action::Plain(Instr::input(None, ends_line)), args)
        }
        (Operator::Label, 0) => return Ok(Item::Mark(targets.into_iter().next().expect("it has one"))),
        (Operator::Goto, 0) => (Action::Goto, args),
        (Operator::If(when), given) if given == usize::from(!is_open) => (Action::Branch { when }, args),
        (Operator::Compare(op), 2) => (Action::Branch { when: true }, vec![tree(Node::Binary(op), args)]),
        (Operator::Call, 1..=3) => call(args, span).ok_or_else(misfit)?,
        (Operator::Param, 1) => (Action::Param { is_reversed: false }, args),
        (Operator::Return, 0 | 1) => (Action::Return, args),
        (Operator::Print, _) => (Action::Print { format: None, continued: false }, args),
        (Operator::Free, 1) => (Action::Free, args),
        (Operator::Stop, 0) => (Action::Plain(Instr::Stop), args),
        (Operator::Nop, 0) => (Action::Plain(Instr::Nop), args),
        (Operator::Place, _) => (Action::Passed, Vec::new()),
        _ => return Err(misfit()),
    };
    Ok(Item::Statement(Statement { operands, ..Statement::bare(action, targets, span) }))
}

/// What an operator makes of its operands, if it can take so many.
pub(super) fn computed(operator: Operator, mut args: Vec<Tree>, span: Span) -> Option<Tree> {
    let node = match (operator, args.len()) {
        (Operator::Copy | Operator::Binary(BinaryOp::Add), 1) => return args.pop(),
        (Operator::Load, 1) => return args.pop().filter(|element| matches!(element.node, Node::Index)),
        (Operator::Negate | Operator::Binary(BinaryOp::Sub), 1) => Node::Unary(UnaryOp::Neg),
        (Operator::Not, 1) => Node::Unary(UnaryOp::Not),
        (Operator::Deref | Operator::Binary(BinaryOp::Mul), 1) => Node::Deref,
        (Operator::Address, 1) => Node::AddressOf,
        (Operator::Binary(op), 2) => Node::Binary(op),
        (Operator::Load, 2) => Node::Index,
        (Operator::Function(name), _) => Node::Apply(name),
        (Operator::Phi, count) => Node::Phi(vec![None; count]),
        _ => return None,
    };
    Some(Tree { node, args, span })
}

/// The routine, then perhaps how many `param`s it takes, then perhaps where its value goes.
fn call(args: Vec<Tree>, span: Span) -> Option<(Action, Vec<Tree>)> {
    let mut args = args.into_iter().peekable();
    let Node::Name(callee) = args.next()?.node else { return None };
    let count = match args.next_if(|arg| matches!(arg.node, Node::Int(_))).map(|count| count.node) {
        Some(Node::Int(count)) => Some(count.try_into().ok()?),
        _ => None,
    };
    let call = Tree::leaf(Node::CallByName(callee, Passing::Params(count)), span);
    match (args.next(), args.next()) {
        (None, _) => Some((Action::Call, vec![call])),
        (Some(result), None) => Some((Action::Assign, vec![result, call])),
        _ => None,
    }
}

pub(super) fn value(field: Field, row: Span) -> Outcome<Tree> {
    match field {
        Field::Value(tree) => Ok(tree),
        Field::Row(mark) => Err(Diagnostic::error(mark.span, "only a triple can use another row's value")
            .help("a quadruple names the result that it uses")),
        Field::Blank | Field::Open => Err(Diagnostic::error(row, "only `if` can leave its operand open")),
    }
}

fn target(field: Field, row: Span) -> Outcome<Mark> {
    let refusal = |span| Diagnostic::error(span, "a jump's last field is a line number or a label");
    match field {
        Field::Row(mark) => Ok(mark),
        Field::Value(Tree { node: Node::Name(name), span, .. }) => Ok(Mark::of_label(name.text, span)),
        Field::Value(Tree { node: Node::Int(line), span, .. }) => {
            let number = line.to_string().parse().map_err(|_| refusal(span))?;
            Ok(Mark { key: Key::Number(number), span, has_colon: false })
        }
        _ => Err(refusal(row)),
    }
}
