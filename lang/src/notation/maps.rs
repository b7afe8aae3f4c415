//! An analysis that maps each variable to a value of a lattice.

use do10_ir::dataflow::Direction;
use do10_ir::dataflow::spec::{
    self, Condition, Element, FiniteLattice, Formula, Kind, MapSpec, NumberTest, Pattern, Slot, ValueTest,
};
use itertools::Itertools;

use super::conditions::{self, Comparison, Relation};
use super::entries::{Entries, Keyword, Piece};
use super::forms::{self, Scope};
use super::parse::{Node, Rule, parse};
use super::{Read, headings, order, table};
use crate::Diagnostic;

const ADVICE: &str = "a rule gives a value, as in `even`, `y ∧ z` or `if y == z then even else ⊥`, or has a table \
                      with a `|` in each row";

type MapRule = spec::Rule<Vec<(Slot, Formula)>>;

pub(super) fn read(entries: &Entries, errors: &mut Vec<Diagnostic>) -> Read<MapSpec> {
    if let Some(piece) = entries.heading(Keyword::Direction)
        && headings::direction(piece)? == Direction::Backward
    {
        return Err(piece.error("a map can only go forward").help("a backward analysis needs a domain of sets"));
    }
    entries.heading(Keyword::Meet).map(headings::check_meet_of_map).transpose()?;
    let lattice = order::read(entries)?;
    let boundary = match entries.heading(Keyword::Boundary) {
        Some(piece) => value(&lattice, piece)?,
        None => lattice.bottom(),
    };
    let mut map = MapSpec { lattice, meanings: Vec::new(), boundary, rules: Vec::new() };
    for &[name, condition] in &entries.meanings {
        match meaning(&map, name, condition) {
            Ok(meaning) => map.meanings.push(meaning),
            Err(error) => errors.push(error),
        }
    }
    for &[left, right] in &entries.rules {
        match rules(&map.lattice, left, right) {
            Ok(more) => map.rules.extend(more),
            Err(error) => errors.push(error),
        }
    }
    Ok(map)
}

/// Whether no later rule is tried for what fits this one's form.
pub(crate) fn always_applies(rule: &MapRule) -> bool {
    !rule.form.kind.is_of_edge() && !rule.body.iter().any(|(_, formula)| matches!(formula, Formula::Table(_)))
}

pub(crate) fn value(lattice: &FiniteLattice, name: Piece) -> Read<Element> {
    order::value_named(lattice, name.text).ok_or_else(|| order::no_such_value(lattice, name.text, name.span()))
}

/// `even is n % 2 == 0`
fn meaning(map: &MapSpec, name: Piece, condition: Piece) -> Read<(Element, Condition<NumberTest>)> {
    let value = value(&map.lattice, name)?;
    if value == map.lattice.top() && map.top_is_no_value() {
        let message = "`⊤` means \"no value yet\", so it stands for no number";
        return Err(name.error(message).help("give the value a name of its own. \"May be anything\" is `⊥`"));
    }
    if map.meanings.iter().any(|&(other, _)| other == value) {
        return Err(name.error(format!("`{}` has a meaning already", name.text)).help("join the two with `or`"));
    }
    let advice = "a meaning tests the number `n`, as in `n > 0`, `n % 2 == 0` or `n >= 1 and n <= 9`";
    let test = |comparison: Comparison| comparison.of_number("n").map(Condition::Test);
    Ok((value, conditions::read(&parse(Rule::whole, condition, advice)?, &test)?))
}

/// One for each form before the arrow.
fn rules(lattice: &FiniteLattice, left: Piece, right: Piece) -> Read<Vec<MapRule>> {
    let mut rules = Vec::new();
    for scope in forms::read(left, Some(lattice))? {
        let reader = Reader { lattice, scope: &scope };
        reader.check_form()?;
        let body = reader.body(right)?;
        rules.push(MapRule { form: scope.form, body, span: scope.span });
    }
    Ok(rules)
}

struct Reader<'a> {
    lattice: &'a FiniteLattice,
    scope: &'a Scope,
}

impl Reader<'_> {
    fn check_form(&self) -> Read<()> {
        let (form, error) = (&self.scope.form, |message| Diagnostic::error(self.scope.span, message));
        if !form.kind.assigns() && !form.kind.is_of_edge() && !matches!(form.kind, Kind::Other | Kind::Call) {
            return Err(error("a map's rule gives a variable its value, and this form assigns none").help(
                "for what a branch teaches, write `assume y < z`. Whatever a store may change becomes `⊥` unasked",
            ));
        }
        Ok(())
    }

    fn body(&self, right: Piece) -> Read<Vec<(Slot, Formula)>> {
        if let Some((target, rows)) = table::parts(right) {
            if self.scope.form.operands.len() != 2 {
                return Err(Diagnostic::error(self.scope.span, "a table needs a form with two operands")
                    .help("for one operand, write a rule for each value, as in `x = -pos -> neg`"));
            }
            let slot = self.target(target.map(|name| (name.text.to_lowercase(), name.span())))?;
            return Ok(vec![(slot, Formula::Table(table::read(self.lattice, &rows)?))]);
        }
        let mut body = Vec::new();
        for outcome in parse(Rule::outcomes, right.trimmed(), ADVICE)?.parts() {
            let mut parts = outcome.parts();
            let formula = parts.pop().expect("an outcome ends in its formula");
            let slot = self.target(parts.pop().map(|name| (name.word(), name.span())))?;
            if body.iter().any(|&(other, _)| other == slot) {
                return Err(outcome.error("the rule has given this variable a value already"));
            }
            body.push((slot, self.formula(&formula)?));
        }
        Ok(body)
    }

    /// The variable that gets a value: `x`, or after `assume` whichever operand is named.
    fn target(&self, name: Option<(String, do10_ir::Span)>) -> Read<Slot> {
        let form = &self.scope.form;
        match name {
            None if !form.kind.is_of_edge() => Ok(Slot::Dest),
            Some((name, _)) if !form.kind.is_of_edge() && name == "x" => Ok(Slot::Dest),
            Some((_, span)) if !form.kind.is_of_edge() => {
                Err(Diagnostic::error(span, "this rule can only give `x` a value"))
            }
            Some((name, span)) => {
                let slot = self.scope.slot(&name).filter(|_| name != "c");
                slot.ok_or_else(|| Diagnostic::error(span, "this is not one of the variables that are compared"))
            }
            // `assume y > 0` can only be about `y`.
            None => match form.operands.iter().positions(|&pattern| pattern == Pattern::Any).exactly_one() {
                Ok(nth) => Ok(Slot::Operand(nth)),
                Err(_) => {
                    Err(Diagnostic::error(self.scope.span, "this rule does not say which variable gets the value")
                        .help("name it after the arrow, as in `assume y == z -> y = y ∨ z`"))
                }
            },
        }
    }

    fn formula(&self, node: &Node) -> Read<Formula> {
        let node = node.core();
        match (node.rule(), &node.parts()[..]) {
            (Rule::choice, [condition, then, otherwise]) => {
                let condition = conditions::read(condition, &|comparison| self.test(comparison))?;
                Ok(Formula::If(Box::new(condition), Box::new([self.formula(then)?, self.formula(otherwise)?])))
            }
            (Rule::chain, _) => {
                let (sign, operands) = node.chain()?;
                self.bound(&sign, &operands)
            }
            (Rule::call, [function, arguments @ ..]) => self.bound(function, arguments),
            (Rule::word, _) => self.named(&node),
            (Rule::number, _) => Err(node.error("a rule gives a value of the lattice, and not a number")),
            _ => Err(node.error("this is not a value").help(ADVICE)),
        }
    }

    /// `y ∧ z`, or `meet(y, z)`.
    fn bound(&self, sign: &Node, operands: &[Node]) -> Read<Formula> {
        let operands = || operands.iter().map(|operand| self.formula(operand)).try_collect();
        match (sign.rule(), sign.word().as_str()) {
            (Rule::meet, _) | (_, "meet" | "glb") => Ok(Formula::Meet(operands()?)),
            (Rule::join, _) | (_, "join" | "lub") => Ok(Formula::Join(operands()?)),
            _ => Err(sign.error(format!("`{}` does not apply to values", sign.text())).help(
                "they have only `∧` or `meet`, and `∨` or `join`. Spell out anything else with `if`, or in a table",
            )),
        }
    }

    fn named(&self, node: &Node) -> Read<Formula> {
        if let Some(value) = order::value_named(self.lattice, node.text()) {
            return Ok(Formula::Fixed(value));
        }
        match self.scope.slot(&node.word()) {
            Some(Slot::Dest) => Err(node.error("the new value of `x` can depend only on the operands")),
            Some(slot) => Ok(Formula::Of(slot)),
            None if node.word() == "e" => {
                Err(node.error("`e` has no value of its own").help("write a rule for each operator, as in `x = y + z`"))
            }
            None => Err(self
                .scope
                .lacks(node)
                .unwrap_or_else(|| order::no_such_value(self.lattice, node.text(), node.span()))),
        }
    }

    fn test(&self, comparison: Comparison) -> Read<Condition<ValueTest>> {
        let Comparison { left, right, relation, whole } = &comparison;
        if comparison.is_of_numbers() {
            if self.scope.slot("c").is_none() {
                let advice =
                    "a variable has a value of the lattice, as in `y == zero`. For a constant, put `c` in the form";
                return Err(whole.error("only `c` can be compared with a number").help(advice));
            }
            return Ok(Condition::Test(ValueTest::Number(comparison.of_number("c")?)));
        }
        let left = self.formula(left)?;
        if let Relation::Order(op) = *relation {
            return Ok(conditions::ordered([left, self.formula(right)?], op, ValueTest::AtMost, ValueTest::Equal));
        }
        if right.rule() != Rule::listed {
            return Err(right.error("values are listed in braces").help("write `y in {zero, pos}`"));
        }
        let mut tests = Vec::new();
        for member in right.parts().iter().unique_by(|member| member.word()) {
            tests.push(Condition::Test(ValueTest::Equal(left.clone(), self.named(member)?)));
        }
        Ok(if *relation == Relation::In { Condition::Any(tests) } else { conditions::not(Condition::Any(tests)) })
    }
}
