//! What do10's own passes make of a kernel, which sets the target and is the key.

use do10_ir::nests::{Kind, NestPass, Node};
use do10_passes::Pipeline;
use itertools::Itertools;

use super::runs::misses;
use crate::lab::marking::Subject;

/// What is tried on each nest, simplest first. `O` and `I` stand for the lines of its outer loop and of the next one in,
/// and a loop keeps its line when it moves. A pass that would be wrong changes nothing.
const MOVES: [&str; 7] = [
    "interchange@O",
    "interchange@I",
    "interchange@O, interchange@O",
    "reverse@I, interchange@O",
    "tile:8@O",
    "interchange@O, tile:8@I",
    "reverse@I, interchange@O, tile:8@I",
];
/// A later route is better than an earlier only if it saves this many percent more.
const WORTH_A_STEP: u64 = 3;

pub(crate) struct Route {
    pub fortran: String,
    pub misses: u64,
    passes: Vec<String>,
    record: Vec<NestPass>,
    /// For each nest that it leaves, the lines of its outer two loops.
    nests: Vec<[usize; 2]>,
}

impl Route {
    /// Tries each way to group the statements into nests, and then improves those nests one at a time.
    pub(crate) fn best(subject: &Subject) -> Option<Route> {
        let mut tried = Vec::new();
        let mut best = Route::by(subject, Vec::new(), &mut tried)?;
        let pairs = best.nests.iter().map(|[outer, inner]| format!("fuse@{outer}, fuse@{inner}"));
        let groupings =
            pairs.chain(["fuse, fuse, fuse, fuse", "distribute, distribute"].map(String::from)).collect_vec();
        best = best.with_each_nest_improved(subject, &mut tried);
        for grouping in groupings {
            if let Some(grouped) = Route::by(subject, vec![grouping], &mut tried) {
                best = best.or(grouped.with_each_nest_improved(subject, &mut tried));
            }
        }
        Some(best)
    }

    fn with_each_nest_improved(mut self, subject: &Subject, tried: &mut Vec<String>) -> Route {
        for [outer, inner] in self.nests.clone() {
            let so_far = self.passes.clone();
            for passes in MOVES {
                let passes = passes.replace('O', &outer.to_string()).replace('I', &inner.to_string());
                if let Some(other) = Route::by(subject, [&so_far[..], &[passes]].concat(), tried) {
                    self = self.or(other);
                }
            }
        }
        self
    }

    fn or(self, later: Route) -> Route {
        if 100 * later.misses < (100 - WORTH_A_STEP) * self.misses { later } else { self }
    }

    /// `None` if the passes give Fortran that has been tried already.
    pub(crate) fn by(subject: &Subject, passes: Vec<String>, tried: &mut Vec<String>) -> Option<Route> {
        let pipeline = if passes.is_empty() { Pipeline::level(0) } else { Pipeline::parse(&passes.join(", ")).ok()? };
        let (found, record) = pipeline.transform_nests(&subject.program);
        let fortran = subject.program.origin.as_ref()?.fortran(&found.nests).ok().filter(|it| !tried.contains(it))?;
        tried.push(fortran.clone());
        let misses = misses(&super::reading::like(&fortran, &subject.program)?)?;
        let lines = |top: &Node| Some([top.line, top.children().find(|it| it.as_loop().is_some())?.line]);
        let nests = found.nests.iter().flat_map(|nest| &nest.body).filter_map(lines).unique().collect();
        Some(Route { fortran, misses, passes, record, nests })
    }

    /// A sentence or two for each change.
    pub(crate) fn working(&self) -> Vec<String> {
        let changes = self.record.iter().flat_map(|pass| &pass.steps).filter(|step| step.changed().is_some());
        changes
            .map(|step| format!("Line {}: {}", step.line, step.text))
            .chain([format!("That leaves {} misses.", self.misses)])
            .collect()
    }
}

/// The program as it is handed out to be edited.
pub(crate) fn free_form(subject: &Subject) -> String {
    let written = subject.program.origin.as_ref().and_then(|it| it.fortran(&it.nests().nests).ok());
    written.unwrap_or_else(|| subject.text.clone())
}

/// With each pair of loops swapped whatever their dependences, if do10 would refuse to swap some.
pub(crate) fn blindly_interchanged(subject: &Subject) -> Option<String> {
    let (_, record) = Pipeline::parse("interchange").ok()?.transform_nests(&subject.program);
    record.iter().flat_map(|pass| &pass.steps).find(|step| step.rule == "crossing")?;
    let mut nests = subject.program.current_nests().nests;
    for nest in &mut nests {
        nest.body.iter_mut().for_each(swap_headers);
        nest.is_changed = true;
    }
    subject.program.origin.as_ref()?.fortran(&nests).ok()
}

fn swap_headers(node: &mut Node) {
    if let Kind::Loop(outer) = &mut node.kind
        && let [Node { kind: Kind::Loop(inner), .. }] = &mut outer.body[..]
    {
        std::mem::swap(&mut outer.index, &mut inner.index);
        std::mem::swap(&mut outer.first, &mut inner.first);
        std::mem::swap(&mut outer.last, &mut inner.last);
        std::mem::swap(&mut outer.step, &mut inner.step);
    }
}
