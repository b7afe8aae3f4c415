//! What a routine's text does with each name, which is all that says what an undeclared one is.

use do10_ir::{Routine, Value};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::outline::Unit;
use super::syntax::{Action, Name, Node, Tree};

#[derive(Default)]
pub(crate) struct Usage {
    /// In order of first appearance.
    pub names: Vec<SmolStr>,
    pub uses: FxHashMap<SmolStr, Use>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Use {
    /// Assigned by name, or passed by value.
    pub assigned: bool,
    /// As in `a[i]` or `addr(a)`.
    pub indexed: bool,
    quoted: bool,
    /// Declared or assigned without quotes, which overrides a keyword.
    pub claimed: bool,
}

impl Usage {
    pub(super) fn of(unit: &Unit, lent: Option<&Routine>) -> Usage {
        let mut usage = Usage::default();
        for (param, by_reference) in unit.header.iter().flat_map(|header| &header.params) {
            usage.claim(param).assigned |= !by_reference;
        }
        for declarator in &unit.declarators {
            usage.claim(&declarator.name);
            let bounds = declarator.dimensions.iter().flat_map(|(lower, upper)| lower.iter().chain(upper));
            for bound in bounds {
                usage.scan(bound);
            }
        }
        for statement in &unit.statements {
            if let (Action::Assign, [Tree { node: Node::Name(name), .. }, ..]) =
                (&statement.action, &*statement.operands)
            {
                usage.claim(name).assigned = true;
            }
            for tree in &statement.operands {
                usage.scan(tree);
            }
        }
        for name in unit.inputs.iter().chain(&unit.results).flatten() {
            usage.claim(name);
        }
        let is_lent = |name: &str| lent.is_some_and(|lent| lent.lookup(name).is_some());
        usage.names.retain(|name| {
            let used = usage.uses.get_mut(name).expect("every name has its uses");
            used.claimed |= !used.quoted && is_lent(name);
            used.claimed || used.quoted || keyword(name).is_none()
        });
        usage
    }

    fn scan(&mut self, tree: &Tree) {
        tree.walk(&mut |tree| match (&tree.node, tree.args.first().map(|arg| &arg.node)) {
            (Node::Name(name), _) => _ = self.note(name),
            (Node::Index, Some(Node::Name(array))) => self.note(array).indexed = true,
            (Node::Apply(function), Some(Node::Name(array))) if function.text.eq_ignore_ascii_case("addr") => {
                self.note(array).indexed = true;
            }
            _ => {}
        });
    }

    fn claim(&mut self, name: &Name) -> &mut Use {
        let used = self.note(name);
        used.claimed |= !name.quoted;
        used
    }

    fn note(&mut self, name: &Name) -> &mut Use {
        let used = self.uses.entry(name.text.clone()).or_insert_with(|| {
            self.names.push(name.text.clone());
            Use::default()
        });
        used.quoted |= name.quoted;
        used
    }
}

/// The words that look like variables.
pub(crate) fn keyword(word: &str) -> Option<Node> {
    let words = [
        ("true", Node::Const(Value::Logical(true))),
        ("false", Node::Const(Value::Logical(false))),
        ("input", Node::input(false)),
        ("inputln", Node::input(true)),
    ];
    words.into_iter().find(|known| known.0.eq_ignore_ascii_case(word)).map(|known| known.1)
}
