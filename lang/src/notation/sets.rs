//! An analysis whose facts are sets. Every set is checked to hold the right sort of member.

use do10_ir::dataflow::Direction;
use do10_ir::dataflow::spec::{self, Condition, Given, Kind, Members, Set, SetOp, SetSpec, SetTest};
use itertools::Itertools;

use super::conditions::{self, Comparison, Relation};
use super::entries::{Entries, Keyword, Piece};
use super::forms::{self, Scope};
use super::parse::{Node, Rule, parse};
use super::{Read, headings};
use crate::Diagnostic;

const ADVICE: &str = "a set is written like `use ∪ (OUT − def)`, or `use + (OUT - def)`";
const EMPTY: Set = Set::Given(Given::Listed(Vec::new()));

/// The sets that have names, and what they hold.
const NAMED: [(&str, Given, Members); 7] = [
    ("use", Given::Use, Members::Variables),
    ("def", Given::Def, Members::Variables),
    ("maydef", Given::MayDef, Members::Variables),
    ("inputs", Given::Inputs, Members::Variables),
    ("results", Given::Results, Members::Variables),
    ("computed", Given::Computed, Members::Expressions),
    ("this", Given::This, Members::Definitions),
];

pub(super) fn read(entries: &Entries, members: Members, errors: &mut Vec<Diagnostic>) -> Read<SetSpec> {
    if let Some(stray) = entries.heading(Keyword::Order).or(entries.meanings.first().map(|[value, _]| *value)) {
        return Err(stray.error("only a map has values of its own").help("for those, write `domain map of variables`"));
    }
    let direction = headings::direction(entries.required(Keyword::Direction, "forward")?)?;
    let meet = headings::meet_of_sets(entries.required(Keyword::Meet, "union")?)?;
    let reader = Reader { direction, members, scope: None };
    let boundary = match entries.heading(Keyword::Boundary) {
        Some(piece) => {
            reader.set(&parse(Rule::whole, piece, "a boundary is a set, such as `{}` or `all − inputs`")?, members)?
        }
        None => EMPTY,
    };
    let mut rules = Vec::new();
    for &[left, right] in &entries.rules {
        match reader.rules(left, right) {
            Ok(more) => rules.extend(more),
            Err(error) => errors.push(error),
        }
    }
    Ok(SetSpec { direction, members, meet, boundary, rules })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    direction: Direction,
    members: Members,
    /// The boundary has none.
    scope: Option<&'a Scope>,
}

impl Reader<'_> {
    /// One for each form before the arrow.
    fn rules(self, left: Piece, right: Piece) -> Read<Vec<spec::Rule<Set>>> {
        let scopes = forms::read(left, None)?;
        let outcomes = parse(Rule::outcomes, right.trimmed(), ADVICE)?.parts();
        if let Some(second) = outcomes.get(1) {
            return Err(second.error("a rule gives one set").help("join sets with `∪` or `+`"));
        }
        let [before, after] = self.direction.sides();
        let mut parts = outcomes[0].parts();
        let formula = parts.pop().expect("an outcome ends in its formula");
        if let Some(target) = parts.pop().filter(|target| !target.text().eq_ignore_ascii_case(after)) {
            return Err(target.error(format!("in this direction a rule finds `{after}` from `{before}`")));
        }
        let mut rules = Vec::new();
        for scope in scopes {
            let body = Reader { scope: Some(&scope), ..self }.set(&formula, self.members)?;
            rules.push(spec::Rule { form: scope.form, body, span: scope.span });
        }
        Ok(rules)
    }

    fn set(self, node: &Node, wanted: Members) -> Read<Set> {
        let node = node.core();
        let parts = node.parts();
        let (set, holds) = match (node.rule(), &parts[..]) {
            (Rule::choice, [condition, then, otherwise]) => {
                let condition = conditions::read(condition, &|comparison| self.test(comparison))?;
                (
                    Set::If(Box::new(condition), Box::new([self.set(then, wanted)?, self.set(otherwise, wanted)?])),
                    wanted,
                )
            }
            (Rule::chain, _) => (self.chain(&node, wanted)?, wanted),
            (Rule::listed, []) => (EMPTY, wanted),
            (Rule::listed, _) => self.listed(&parts)?,
            (Rule::call, [function, argument]) => self.call(function, argument)?,
            (Rule::word, _) => self.named(&node, wanted)?,
            _ => return Err(node.error("this is not a set").help(ADVICE)),
        };
        if holds != wanted {
            let message = format!("this is a set of {}, and one of {} is wanted here", holds.name(), wanted.name());
            let error = node.error(message);
            return Err(match (holds, wanted) {
                (Members::Variables, Members::Expressions) => {
                    error.help("`using(…)` gives the expressions that use them")
                }
                (Members::Variables, Members::Definitions) => error.help("`defining(…)` gives their definitions"),
                _ => error,
            });
        }
        Ok(set)
    }

    fn chain(self, node: &Node, wanted: Members) -> Read<Set> {
        let (sign, operands) = node.chain()?;
        let op = match sign.rule() {
            Rule::union => SetOp::Union,
            Rule::intersection => SetOp::Intersection,
            Rule::difference => SetOp::Difference,
            _ => return Err(sign.error("this does not join sets").help("use `∪`, `∩` and `−`, or `+`, `&` and `-`")),
        };
        Ok(Set::Chain(op, operands.iter().map(|operand| self.set(operand, wanted)).try_collect()?))
    }

    /// `{x, y}`, `{e}` or `{this}`.
    fn listed(self, names: &[Node]) -> Read<(Set, Members)> {
        let scope = self.scope(&names[0])?;
        match names {
            [name] if name.word() == "e" && scope.form.kind == Kind::Assignment => {
                return Ok((Set::Given(Given::Computed), Members::Expressions));
            }
            [name] if name.word() == "this" => return Ok((Set::Given(Given::This), Members::Definitions)),
            _ => {}
        }
        let mut slots = Vec::new();
        for name in names {
            let unknown = || {
                name.error("only the names in a rule's form can be listed").help("a set such as `use` needs no braces")
            };
            let lacking = || scope.lacks(name).filter(|_| name.word() != "e" || scope.form.kind != Kind::Assignment);
            slots.push(scope.slot(&name.word()).ok_or_else(|| lacking().unwrap_or_else(unknown))?);
        }
        Ok((Set::Given(Given::Listed(slots)), Members::Variables))
    }

    fn call(self, function: &Node, argument: &Node) -> Read<(Set, Members)> {
        let variables = || self.set(argument, Members::Variables).map(Box::new);
        match function.word().as_str() {
            "using" => Ok((Set::Given(Given::Using(variables()?)), Members::Expressions)),
            "defining" => Ok((Set::Given(Given::Defining(variables()?)), Members::Definitions)),
            _ => Err(function
                .error(crate::no_such("function", function.text(), &["using", "defining"]))
                .help("`use` and `def` are sets as they stand, with no brackets")),
        }
    }

    fn named(self, node: &Node, wanted: Members) -> Read<(Set, Members)> {
        let (word, [before, after]) = (node.word(), self.direction.sides());
        if let Some((_, given, holds)) = NAMED.into_iter().find(|(name, ..)| *name == word) {
            if !matches!(given, Given::Inputs | Given::Results) {
                self.scope(node)?;
            }
            return Ok((Set::Given(given), holds));
        }
        match word.as_str() {
            "∅" | "ø" | "empty" | "none" => Ok((EMPTY, wanted)),
            "all" | "u" => Ok((Set::Given(Given::All(wanted)), wanted)),
            _ if word.eq_ignore_ascii_case(before) => self.scope(node).map(|_| (Set::Fact, self.members)),
            _ if word.eq_ignore_ascii_case(after) => Err(node
                .error(format!("in this direction a rule finds `{after}` from `{before}`"))
                .help(format!("write `{before}`"))),
            // A lone `x` is the set of just that.
            _ if self.scope.is_some_and(|scope| scope.lacks(node).is_some()) => self.listed(std::slice::from_ref(node)),
            _ => {
                let known = [before, "all"].into_iter().chain(NAMED.map(|(name, ..)| name)).collect_vec();
                Err(node.error(crate::no_such("set", node.text(), &known)))
            }
        }
    }

    fn test(self, comparison: Comparison) -> Read<Condition<SetTest>> {
        let Comparison { left, right, relation, whole } = &comparison;
        if comparison.is_of_numbers() {
            let test = comparison.of_number("c")?;
            self.scope(whole)?.slot("c").ok_or_else(|| whole.error("the rule's form has no `c`"))?;
            return Ok(Condition::Test(SetTest::Number(test)));
        }
        let [left, right] = [self.set(left, self.members)?, self.set(right, self.members)?];
        let has_one_member = matches!(&left, Set::Given(Given::Def | Given::Computed | Given::This))
            || matches!(&left, Set::Given(Given::Listed(slots)) if slots.len() == 1);
        Ok(match *relation {
            Relation::Order(op) => conditions::ordered([left, right], op, SetTest::Subset, SetTest::Equal),
            _ if !has_one_member => {
                let advice = "for every member write `S ⊆ T` or `S <= T`, and for some member `S ∩ T != {}`";
                return Err(comparison.left.error("this may have several members").help(advice));
            }
            Relation::In => Condition::Test(SetTest::Member(left, right)),
            Relation::NotIn => conditions::not(Condition::Test(SetTest::Member(left, right))),
        })
    }

    fn scope(&self, node: &Node) -> Read<&Scope> {
        let outside = || node.error(format!("`{}` means nothing outside a rule", node.text()));
        self.scope.ok_or_else(|| outside().help("a boundary is made of `{}`, `all`, `inputs` and `results`"))
    }
}
