//! Scalar replacement (Allen and Kennedy, section 8.3).
//!
//! In an innermost loop, an element that is the same on every trip is loaded once above the loop and stored once below
//! it. One that a trip names several times is loaded once at its top and stored once at its bottom.

use do10_ir::nests::{Expr, Kind, Linear, Nest, Node};
use itertools::Itertools;

use super::editor::{Editor, Outcome, SHAPE, replace, why, with_body};
use super::legality::{constant_step, has_loop, if_entered, listed};
use crate::analysis::nests::{Access, Accesses, Direction, loop_at, node_at};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "scalars",
    title: "Scalar replacement",
    idea: "An element that an inner loop uses again and again is kept in a scalar, and so in a register.",
    relies_on: &["deps"],
    needs: Needs::Nests,
    on_loop: |editor, path, _| replace_elements(editor, path),
    ..Pass::PLAIN
};

/// A reason lists this many elements, and counts the rest.
const MOST_NAMED: usize = 4;

/// All the accesses of the loop that name one element alike.
struct Group<'a, 'n> {
    members: Vec<&'a Access<'n>>,
    is_invariant: bool,
}

pub(super) fn replace_elements(editor: &mut Editor, path: &[usize]) -> Outcome {
    editor.change(PASS.name, path, |nest, changed| {
        let (node, it, accesses) = (node_at(nest, path), loop_at(nest, path), Accesses::of(nest, path));
        if has_loop(it) {
            return Err(why(SHAPE, format!("The `{}` loop is not an innermost one.", it.index)));
        }
        constant_step(it)?;
        let groups = safe(&accesses, worthwhile(&accesses, &it.index), &it.index)?;

        let mut body = it.body.clone();
        let scalars = groups.iter().map(|group| scalar_for(changed, group.members[0].name)).collect_vec();
        let scalar_of = |expr: &Expr| groups.iter().position(|group| group.has(expr)).map(|nth| scalars[nth].clone());
        for node in &mut body {
            node.replace(&scalar_of);
        }

        // An invariant element is loaded above the loop and stored below it. For any other, each trip does both.
        let (mut above, mut below) = (Vec::new(), Vec::new());
        let (mut top, mut bottom) = (Vec::new(), Vec::new());
        for (group, scalar) in groups.iter().zip(&scalars) {
            let first = group.members[0];
            let assign = |target: &Expr, value: &Expr| {
                node_at(nest, &first.path).with(Kind::Assign(target.clone(), value.clone()))
            };
            let (loads, stores) = if group.is_invariant { (&mut above, &mut below) } else { (&mut top, &mut bottom) };
            if !first.writes {
                loads.push(assign(scalar, first.reference));
            }
            if group.is_written() {
                stores.push(assign(first.reference, scalar));
            }
        }
        let new_loop = node.with(Kind::Loop(with_body(it, [top, body, bottom].concat())));
        let nodes: Vec<Node> = [above, vec![new_loop], below].concat();
        replace(changed, path, if nodes.len() > 1 { if_entered(nest, path, nodes) } else { nodes });

        let named = listed(groups.iter().take(MOST_NAMED).map(|group| group.members[0].reference));
        let more = if groups.len() > MOST_NAMED {
            format!(", and {} more,", groups.len() - MOST_NAMED)
        } else {
            String::new()
        };
        let place = if groups.len() == 1 { "a scalar" } else { "scalars" };
        Ok(why(
            "one-name",
            format!(
                "Kept {named}{more} in {place} in the `{}` loop: no access by other subscripts comes between.",
                it.index
            ),
        ))
    })
}

fn scalar_for(nest: &mut Nest, array: &str) -> Expr {
    Expr::Name(nest.declare_like(array, &[array], None))
}

/// The elements that every trip touches, and that a scalar would save a load or a store of.
fn worthwhile<'a, 'n>(accesses: &'a Accesses<'n>, index: &str) -> Vec<Group<'a, 'n>> {
    let mut groups: Vec<Group> = Vec::new();
    for access in accesses.all.iter().filter(|it| !it.subscripts.is_empty()) {
        match groups.iter_mut().find(|group| group.has(access.reference)) {
            Some(group) => group.members.push(access),
            None => groups.push(Group { members: vec![access], is_invariant: !access.reference.mentions(index) }),
        }
    }
    groups.retain(|group| {
        let (first, subscripts) = (group.members[0], group.members[0].reference.operands());
        let is_steady = |subscript: &Expr| {
            accesses.is_invariant(&subscript.replaced(&|it| it.is_name(index).then_some(Expr::Integer(0))))
        };
        let is_sure = |it: &&Access| !it.is_guarded && !it.may_be_skipped;
        let needed = usize::from(!first.writes) + usize::from(group.is_written());
        subscripts.iter().all(is_steady)
            && group.members.iter().all(is_sure)
            && (group.is_invariant || group.members.len() > needed)
    });
    groups
}

/// Those that nothing else can read or write while they are in their scalars.
fn safe<'a, 'n>(
    accesses: &'a Accesses<'n>,
    mut groups: Vec<Group<'a, 'n>>,
    index: &str,
) -> Outcome<Vec<Group<'a, 'n>>> {
    let mut refusal = why(SHAPE, format!("No element is sure to be used again in the `{index}` loop."));
    for dependence in accesses.dependences().filter(|it| !it.source.subscripts.is_empty()) {
        let is_within_trip = dependence.vectors.iter().any(|it| it.directions[accesses.depth] == Direction::Same);
        let is_crossed = |group: &mut Group| {
            group.has(dependence.source.reference) != group.has(dependence.sink.reference)
                && (group.is_invariant || is_within_trip)
        };
        if let Some(group) = groups.extract_if(.., is_crossed).last() {
            let element = group.members[0].reference;
            refusal = why("other-name", format!("`{element}` must stay in memory, for {}.", dependence.named()));
        }
    }
    if groups.is_empty() { Err(refusal) } else { Ok(groups) }
}

impl Group<'_, '_> {
    fn has(&self, expr: &Expr) -> bool {
        let first = self.members[0];
        let is_same = |(ours, theirs): (&Linear, &Expr)| (ours.clone() - Linear::of(theirs)).value() == Some(0);
        let Expr::Element(name, subscripts) = expr else { return false };
        name == first.name && first.subscripts.iter().zip(subscripts).all(is_same)
    }

    fn is_written(&self) -> bool {
        self.members.iter().any(|it| it.writes)
    }
}
