//! Loop distribution, or fission (Allen and Kennedy, section 6.2).
//!
//! The statements of a loop are the nodes of a graph, and their dependences its edges. Each strongly connected
//! component gets a loop of its own, in an order that follows the edges.

use do10_ir::nests::{Kind, Nest, Node};
use itertools::Itertools;
use petgraph::graph::{DiGraph, NodeIndex};

use super::editor::{Editor, Outcome, SHAPE, replace, why, with_body};
use super::expand;
use super::legality::{child, no_inner_loop, only_loop, provisos, sibling, steady_bounds};
use crate::analysis::nests::{Accesses, Names, loop_at, node_at, privacy, spelt};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "distribute",
    title: "Loop distribution",
    idea: "A loop is split into several, with only the statements of a cycle of dependences kept together.",
    relies_on: &["deps"],
    needs: Needs::Nests,
    on_loop: |editor, path, _| split(editor, path, |_| true).map(drop),
    ..Pass::PLAIN
};

/// Some statements of a loop, by their places in its body, in order.
type Group = Vec<usize>;

/// Gives how many loops it made. Neighbours stay together unless one of them `stands_alone`.
pub(super) fn split(editor: &mut Editor, path: &[usize], stands_alone: fn(&Node) -> bool) -> Outcome<usize> {
    let mut count = 0;
    editor.change(PASS.name, path, |nest, changed| {
        let (node, it, accesses) = (node_at(nest, path), loop_at(nest, path), Accesses::of(nest, path));
        if it.body.len() < 2 {
            return Err(why(SHAPE, format!("The `{}` loop has only one statement.", it.index)));
        }
        steady_bounds(&accesses, &[it])?;
        let mut loops = Vec::new();
        for group in join_neighbours(components(nest, path, &accesses)?, |nth| stands_alone(&it.body[nth])) {
            let statements = group.into_iter().map(|nth| it.body[nth].clone()).collect();
            loops.push(node.with(Kind::Loop(with_body(it, statements))));
        }
        count = loops.len();
        replace(changed, path, loops);
        let end = provisos(&accesses, &local_scalars(nest, path));
        let text = format!(
            "Split the `{}` loop into {count}: no cycle of dependences passes through two of the new loops{end}",
            it.index
        );
        Ok(why("no-cycle", text))
    })?;
    Ok(count)
}

/// Joins each group to the one before it, unless either has a statement that stands alone.
fn join_neighbours(groups: Vec<Group>, stands_alone: impl Fn(usize) -> bool) -> Vec<Group> {
    let may_join = |group: &Group| !group.iter().any(|&nth| stands_alone(nth));
    let mut joined: Vec<Group> = Vec::new();
    for group in groups {
        match joined.last_mut() {
            Some(last) if may_join(last) && may_join(&group) => {
                last.extend(group);
                last.sort_unstable();
            }
            _ => joined.push(group),
        }
    }
    joined
}

/// The strongly connected components of the loop's statements, unless there is only one.
fn components(nest: &Nest, path: &[usize], accesses: &Accesses) -> Outcome<Vec<Group>> {
    let it = loop_at(nest, path);
    let mut graph = DiGraph::<(), ()>::new();
    for _ in &it.body {
        graph.add_node(());
    }
    let mut backward = None;
    let local = local_scalars(nest, path);
    for dependence in accesses.dependences() {
        let [from, to] = [dependence.source, dependence.sink].map(|end| end.path[path.len()]);
        if from != to && !local.contains(dependence.source.name) {
            graph.update_edge(NodeIndex::new(from), NodeIndex::new(to), ());
            backward = backward.or((to < from).then_some(dependence));
        }
    }
    let groups = petgraph::algo::kosaraju_scc(&graph)
        .into_iter()
        .map(|it| it.into_iter().map(NodeIndex::index).sorted().collect_vec())
        .sorted()
        .collect_vec();
    if let ([_], Some(dependence)) = (&groups[..], backward) {
        let (index, vector) = (&it.index, spelt(&dependence.vectors[0].directions));
        let text = format!(
            "The statements of the `{index}` loop all lie on cycles with one another. One that leads back is \
             {vector}, {}.",
            dependence.named()
        );
        return Err(why("cycle", text));
    }
    Ok(in_topological_order(groups, &graph))
}

/// In an order that the dependences allow, and otherwise in that of the text.
fn in_topological_order(mut waiting: Vec<Group>, graph: &DiGraph<(), ()>) -> Vec<Group> {
    let has_edge = |(&from, &to): (&usize, &usize)| graph.contains_edge(NodeIndex::new(from), NodeIndex::new(to));
    let leads_to = |from: &Group, to: &Group| from != to && itertools::iproduct!(from, to).any(has_edge);
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let ready = waiting.iter().position(|group| !waiting.iter().any(|other| leads_to(other, group)));
        ordered.push(waiting.remove(ready.expect("components have no cycles among them")));
    }
    ordered
}

/// The scalars that pass no value from one statement of a loop to another: each that names one is a loop that has it to
/// itself.
pub(super) fn local_scalars(nest: &Nest, path: &[usize]) -> Names {
    let body = &loop_at(nest, path).body;
    let private = |nth: usize| body[nth].as_loop().map_or(Names::new(), |_| privacy(nest, &child(path, nth)).private);
    let each: Vec<Names> = (0..body.len()).map(private).collect();
    let is_local = |name: &&smol_str::SmolStr| {
        body.iter().zip(&each).all(|(node, own)| own.contains(*name) || !node.mentions(name))
    };
    each.iter().flatten().filter(is_local).cloned().collect()
}

/// As `split`, but if scalars tie the statements together, they are expanded first.
pub(super) fn split_by_any_means(
    editor: &mut Editor,
    path: &[usize],
    stands_alone: fn(&Node) -> bool,
) -> Outcome<usize> {
    let expanded =
        editor.attempt(|editor| expand::expand(editor, path, true).and_then(|()| split(editor, path, stands_alone)));
    expanded.or_else(|_| split(editor, path, stands_alone))
}

/// Does some work on a loop and the one inside it. Whatever else the outer one holds is first moved to loops of its
/// own.
pub(super) fn each_perfect(
    editor: &mut Editor,
    path: &[usize],
    mut work: impl FnMut(&mut Editor, &[usize]) -> Outcome,
) -> Outcome {
    let it = loop_at(editor, path);
    let index = it.index.clone();
    if it.body.iter().all(|node| node.as_loop().is_none()) {
        return Err(no_inner_loop(it));
    } else if only_loop(it).is_some() {
        return work(editor, path);
    }
    let imperfect =
        |more: &str| format!("The `{index}` loop holds more than a loop, and that cannot be moved out. {more}");
    editor.attempt(|editor| {
        let is_loop = |node: &Node| node.as_loop().is_some();
        let count = split_by_any_means(editor, path, is_loop).map_err(|it| why(it.rule, imperfect(&it.text)))?;
        let mut outcome =
            Err(why("cycle", imperfect("Each inner loop lies on a cycle of dependences with another statement.")));
        // The last comes first, so that the others stay where they are whatever becomes of it.
        for nth in (0..count).rev() {
            let piece = sibling(path, nth);
            if only_loop(loop_at(editor, &piece)).is_some() {
                let done = editor.attempt(|editor| work(editor, &piece));
                outcome = outcome.or(done);
            }
        }
        outcome
    })
}
