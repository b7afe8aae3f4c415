//! A guess at how often each block runs, for each call of its routine.

use do10_ir::{Cfg, EntityRef};

use super::Loops;

/// How many trips a loop is supposed to make.
const TRIPS: f64 = 8.0;

/// A branch goes each way equally often, except that it rarely leaves a loop, and usually goes into one.
pub(crate) fn frequencies(cfg: &Cfg, loops: &Loops) -> Vec<f64> {
    let mut frequency = vec![0.0; cfg.size()];
    frequency[Cfg::ENTRY.index()] = 1.0;
    let mut entered = vec![0.0; cfg.size()];
    for &block in cfg.reverse_postorder() {
        if loops.headed_by(block).is_some() {
            entered[block.index()] = frequency[block.index()];
            frequency[block.index()] = (frequency[block.index()] * TRIPS).min(1e100);
        }
        let left = |to| loops.outermost(block, |id| !loops.contains(id, to));
        let leads_to_loop = |to| {
            let next = cfg.succs(to).next().filter(|_| cfg.succs(to).count() == 1);
            [Some(to), next]
                .into_iter()
                .flatten()
                .any(|to| loops.headed_by(to).is_some_and(|id| !loops.contains(id, block)))
        };
        let weight = |to| if leads_to_loop(to) { 4.0 } else { 1.0 };
        let staying: f64 = cfg.succs(block).filter(|&to| left(to).is_none()).map(weight).sum();
        for edge in cfg.edges_from(block).filter(|&edge| !loops.is_retreating(edge)) {
            frequency[edge.to.index()] += match left(edge.to) {
                // Whatever enters a loop leaves it.
                Some(id) => entered[loops[id].header.index()] / loops.exits(id).len() as f64,
                None => frequency[block.index()] * weight(edge.to) / staying,
            };
        }
    }
    frequency
}
