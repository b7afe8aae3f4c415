//! The first stage of passes, which works on DO loops and subscripts before they are lowered.
//!
//! Each pass is one file, and changes one loop at a time through an [`Editor`].

pub(crate) mod choose;
mod cost;
pub(crate) mod distribute;
mod editor;
mod endings;
pub(crate) mod expand;
pub(crate) mod fuse;
pub(crate) mod interchange;
pub(crate) mod jam;
mod legality;
pub(crate) mod parallel;
pub(crate) mod reverse;
pub(crate) mod scalars;
pub(crate) mod skew;
pub(crate) mod tile;
pub(crate) mod vectorise;

use std::collections::BTreeSet;

use do10_ir::nests::{Expr, Nest, NestAction, NestPass, NestStep, Nests, Node};
use do10_ir::{Program, Routine, RoutineId};

pub(crate) use editor::{Editor, Outcome};
use legality::child_count;

use crate::analysis::nests::{Path, node_at};
use crate::analysis::{Aliases, Analyses, Facts, Precision};
use crate::pipeline::Invocation;

/// Every two accesses are compared, in three directions for each loop. A nest that could take more is left alone.
const MOST_COMPARISONS: usize = 2_000_000;

/// What a pass does to the loop at a path. It is given the number after its colon.
pub(crate) type Transformation = fn(&mut Editor, &[usize], i64) -> Outcome;

/// Runs passes on the nests, and tells what each did.
pub(crate) fn run(found: &mut Nests, program: &Program, passes: &[Invocation], precision: Precision) -> Vec<NestPass> {
    let analyses = Analyses::new(program, precision);
    let objections: Vec<_> =
        found.nests.iter().map(|nest| objection(nest, &program[nest.routine], analyses.of(nest.routine))).collect();
    let mut record = Vec::new();
    for invocation in passes {
        let (pass, mut steps) = (invocation.pass.name, Vec::new());
        let declined = |routine, line, rule, text| NestStep {
            routine,
            nest: Default::default(),
            line,
            pass,
            rule,
            text,
            action: NestAction::Declined,
        };
        for (nest, objection) in found.nests.iter_mut().zip(&objections) {
            let chosen = nest.body.iter().flat_map(Node::all).find(|node| invocation.chooses(node));
            match (chosen, objection.clone().or_else(|| too_large(nest))) {
                (None, _) => {}
                (Some(node), Some(why)) => {
                    steps.push(declined(
                        nest.routine,
                        node.line,
                        "unexamined",
                        format!("The loop is left alone, because {why}."),
                    ));
                }
                (Some(_), None) => {
                    let mut editor = Editor::new(nest.clone(), &mut steps);
                    visit(&mut editor, invocation, &mut Path::new());
                    *nest = editor.finish();
                }
            }
        }
        for it in found.obstacles.iter().filter(|it| invocation.at.is_empty() || invocation.at == it.line.to_string()) {
            steps.push(declined(
                it.routine,
                it.line,
                "unexamined",
                format!("The loop is left alone, because {}.", it.why),
            ));
        }
        if steps.is_empty() && !invocation.at.is_empty() {
            let text = format!("No loop of a nest has `{}` as its line or its DO variable.", invocation.at);
            steps.push(declined(RoutineId::from_u32(0), 0, "no-such-loop", text));
        }
        steps.sort_by_key(|step| step.routine);
        record.push(NestPass { name: invocation.name(), steps });
    }
    record
}

/// Tries each chosen loop among the children of a statement. Where that changes nothing, it tries the loops within.
fn visit(editor: &mut Editor, invocation: &Invocation, path: &mut Path) {
    let mut nth = 0;
    while nth < child_count(editor, path) {
        let later = child_count(editor, path) - nth - 1;
        path.push(nth);
        let (node, mut is_changed) = (node_at(editor, path), false);
        if invocation.chooses(node) {
            match editor.attempt(|editor| (invocation.pass.on_loop)(editor, path, invocation.number())) {
                Ok(()) => is_changed = true,
                // Nobody who names no loop wants to hear that an innermost one has none inside it.
                Err(why) if why.rule == editor::SHAPE && invocation.at.is_empty() => {}
                Err(why) => editor.decline(invocation.pass.name, path, why),
            }
        }
        if !is_changed {
            visit(editor, invocation, path);
        }
        path.pop();
        nth = child_count(editor, path) - later;
    }
}

/// Why the dependences of a nest cannot be found, if they cannot: a clause in which `backticks` mark code.
pub fn objection(nest: &Nest, routine: &Routine, facts: Facts) -> Option<String> {
    let aliases = facts.aliases(routine);
    too_large(nest).or_else(|| shared_storage(nest, routine, aliases))
}

/// Dependences are found by name, so nothing that the nest assigns may have a second name in it.
fn shared_storage(nest: &Nest, routine: &Routine, aliases: &Aliases) -> Option<String> {
    let places: Vec<_> =
        nest.variables.keys().filter_map(|name| Some((name, aliases.place(routine.lookup(name)?)))).collect();
    let assigned: BTreeSet<_> =
        nest.body.iter().flat_map(|top| top.assigned().into_iter().chain(top.indices())).collect();
    for &(one, ours) in places.iter().filter(|(name, _)| assigned.contains(name)) {
        for &(other, theirs) in &places {
            if one == other || !aliases.may_alias(ours, theirs) {
                continue;
            }
            return Some(if aliases.is_pool(ours) || aliases.is_pool(theirs) {
                format!("in so large a routine `{one}` and `{other}` are not told apart")
            } else {
                format!("`{one}` and `{other}` may be the same storage")
            });
        }
    }
    None
}

fn too_large(nest: &Nest) -> Option<String> {
    fn depth(node: &Node) -> usize {
        usize::from(node.as_loop().is_some()) + node.children().map(depth).max().unwrap_or(0)
    }
    let accesses = |top: &Node| {
        let indices: Vec<_> = top.indices().collect();
        let references = top.all().into_iter().flat_map(Node::exprs).flat_map(Expr::references);
        top.all().len() + references.filter(|it| !indices.iter().any(|index| it.is_name(index))).count()
    };
    let comparisons = |top| accesses(top).saturating_pow(2).saturating_mul(3_usize.saturating_pow(depth(top) as u32));
    let is_large = nest.body.iter().any(|top| comparisons(top) > MOST_COMPARISONS);
    is_large.then(|| "it is too long for its depth, by a limit of do10's own".into())
}
