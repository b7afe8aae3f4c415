//! What do10's own passes make of a kernel, which sets the target and is the key.

use do10_ir::nests::{Kind, NestPass, Node};
use do10_passes::Pipeline;
use itertools::{Itertools, iproduct};

use super::runs::misses;
use crate::lab::marking::Subject;

/// A route takes one choice from each of these in turn. A pass that would be wrong changes nothing.
const GROUPINGS: [&str; 3] = ["", "fuse, fuse, fuse", "distribute, distribute"];
const ORDERS: [&str; 4] = ["", "interchange", "interchange, fuse, fuse", "reverse, interchange"];
const TILES: [&str; 2] = ["", "tile:8"];
/// A longer route is the key only if it saves this many percent more.
const WORTH_A_STEP: u64 = 3;

pub struct Route {
    pub fortran: String,
    pub misses: u64,
    record: Vec<NestPass>,
}

impl Route {
    pub fn best(subject: &Subject) -> Option<Route> {
        let routes = iproduct!(GROUPINGS, ORDERS, TILES).map(<[&str; 3]>::from);
        let routes = routes.map(|parts| parts.into_iter().filter(|part| !part.is_empty()).join(", ")).skip(1);
        let written = routes.filter_map(|passes| written_after(subject, &passes));
        let (mut best, changes) = (None::<Route>, |record: &[NestPass]| changes(record).count());
        for (fortran, record) in
            written.sorted_by_key(|(_, record)| changes(record)).unique_by(|(text, _)| text.clone())
        {
            let Some(misses) = misses_of(&fortran, subject) else { continue };
            if best.as_ref().is_none_or(|best| 100 * misses < (100 - WORTH_A_STEP) * best.misses) {
                best = Some(Route { fortran, misses, record });
            }
        }
        best
    }

    /// A sentence or two for each change.
    pub fn working(&self) -> Vec<String> {
        let steps = changes(&self.record).map(String::from).dedup();
        steps.chain([format!("That leaves {} misses.", self.misses)]).collect()
    }
}

fn changes(record: &[NestPass]) -> impl Iterator<Item = &str> {
    record.iter().flat_map(|pass| &pass.steps).filter(|step| step.changed().is_some()).map(|step| step.text.as_str())
}

pub fn misses_after(subject: &Subject, passes: &str) -> Option<u64> {
    misses_of(&written_after(subject, passes)?.0, subject)
}

fn written_after(subject: &Subject, passes: &str) -> Option<(String, Vec<NestPass>)> {
    let (found, record) = Pipeline::parse(passes).expect("they are passes").transform_nests(&subject.program);
    Some((subject.program.origin.as_ref()?.fortran(&found.nests).ok()?, record))
}

fn misses_of(fortran: &str, subject: &Subject) -> Option<u64> {
    misses(&super::reading::like(fortran, &subject.program)?)
}

/// The program as it is handed out to be edited.
pub fn free_form(subject: &Subject) -> String {
    let written = subject.program.origin.as_ref().and_then(|it| it.fortran(&it.nests().nests).ok());
    written.unwrap_or_else(|| subject.text.clone())
}

/// With each pair of loops swapped whatever their dependences, if do10 would refuse to swap some.
pub fn blindly_interchanged(subject: &Subject) -> Option<String> {
    let (_, record) = written_after(subject, "interchange")?;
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
