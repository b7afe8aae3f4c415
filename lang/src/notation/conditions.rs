//! What follows `if` in a rule, or `is` in a meaning.

use do10_ir::BinaryOp;
use do10_ir::dataflow::spec::{Condition, NumberTest};
use itertools::Itertools;

use super::parse::{Node, Rule};
use super::{Read, forms};

/// One comparison, with its relation in a single spelling.
pub(super) struct Comparison<'a> {
    pub left: Node<'a>,
    pub relation: Relation,
    pub right: Node<'a>,
    pub whole: Node<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    In,
    NotIn,
    /// Of numbers, values or sets.
    Order(BinaryOp),
}

/// `test` reads each comparison.
pub(super) fn read<Test>(node: &Node, test: &impl Fn(Comparison) -> Read<Condition<Test>>) -> Read<Condition<Test>> {
    let node = node.core();
    let parts = node.parts();
    let each = || parts.iter().map(|part| read(part, test)).try_collect();
    match (node.rule(), &parts[..]) {
        (Rule::disjunction, _) => Ok(Condition::Any(each()?)),
        (Rule::conjunction, _) => Ok(Condition::All(each()?)),
        (Rule::negation, [nots @ .., last]) if nots.len() % 2 == 1 => Ok(not(read(last, test)?)),
        (Rule::negation, [.., last]) => read(last, test),
        (Rule::test, _) if node.contains(Rule::choice) => {
            Err(node.error("an `if` cannot stand inside a comparison").help("put the `if` outside it"))
        }
        (Rule::test, [left, sign, right]) => {
            test(Comparison { left: left.core(), relation: relation(sign)?, right: right.core(), whole: node.clone() })
        }
        (Rule::word, _) if node.word() == "true" => Ok(Condition::All(Vec::new())),
        _ => Err(node
            .error("this is not a condition")
            .help("compare something, as in `x in OUT`, `y == even` or `c > 0`")),
    }
}

pub(crate) fn not<Test>(condition: Condition<Test>) -> Condition<Test> {
    Condition::Not(Box::new(condition))
}

/// A comparison in a partial order, from its two basic tests. In `a < b`, `a` is at most `b` and is not `b`.
pub(crate) fn ordered<Side: Clone, Test>(
    [left, right]: [Side; 2],
    op: BinaryOp,
    at_most: fn(Side, Side) -> Test,
    equal: fn(Side, Side) -> Test,
) -> Condition<Test> {
    let is_equal = Condition::Test(equal(left.clone(), right.clone()));
    let is_in_order = match op {
        BinaryOp::Gt | BinaryOp::Ge => Condition::Test(at_most(right, left)),
        _ => Condition::Test(at_most(left, right)),
    };
    match op {
        BinaryOp::Eq => is_equal,
        BinaryOp::Ne => not(is_equal),
        BinaryOp::Le | BinaryOp::Ge => is_in_order,
        _ => Condition::All(vec![is_in_order, not(is_equal)]),
    }
}

fn relation(sign: &Node) -> Read<Relation> {
    Ok(match sign.word().split_whitespace().join("").as_str() {
        "in" | "∈" => Relation::In,
        "notin" | "∉" => Relation::NotIn,
        "is" => Relation::Order(BinaryOp::Eq),
        "isnot" => Relation::Order(BinaryOp::Ne),
        "⊆" | "⊑" => Relation::Order(BinaryOp::Le),
        "⊇" | "⊒" => Relation::Order(BinaryOp::Ge),
        _ => Relation::Order(forms::binary(sign)?.expect("the grammar has no `op` here")),
    })
}

impl Comparison<'_> {
    pub(crate) fn is_of_numbers(&self) -> bool {
        self.left.rule() == Rule::number || self.right.rule() == Rule::number
    }

    /// `n % 2 == 0`, or `0 < n`, where `subject` is the name of the number that is tested.
    pub(crate) fn of_number(&self, subject: &str) -> Read<NumberTest> {
        let advice = format!("write a test such as `{subject} > 0` or `{subject} % 2 == 1`");
        let wrong = |node: &Node| node.error(format!("this must compare `{subject}` with a number")).help(&advice);
        let (tested, comparison, bound) = match self.relation {
            Relation::Order(op) if self.right.rule() == Rule::number => (&self.left, op, &self.right),
            Relation::Order(op) if self.left.rule() == Rule::number => {
                (&self.right, op.mirrored().unwrap_or(op), &self.left)
            }
            _ => return Err(wrong(&self.whole)),
        };
        let (name, modulus) = match (tested.rule(), &tested.parts()[..]) {
            (Rule::chain, [name, sign, modulus]) if sign.rule() == Rule::remainder => {
                (name.core(), Some(modulus.core()))
            }
            (Rule::call, [function, name, modulus]) if function.word() == "mod" => (name.core(), Some(modulus.core())),
            _ => (tested.clone(), None),
        };
        if name.word() != subject {
            return Err(wrong(&name));
        }
        let modulus = modulus.map(|modulus| positive(&modulus)).transpose()?;
        if modulus.is_some() && bound.number()? < 0 {
            return Err(bound.error("a remainder is never negative here").help("-1 % 3 is 2, as in mathematics"));
        }
        Ok(NumberTest { modulus, comparison, bound: bound.number()? })
    }
}

fn positive(node: &Node) -> Read<i64> {
    if node.rule() == Rule::number && node.number()? > 0 {
        return node.number();
    }
    Err(node.error("a modulus must be a number above 0"))
}
