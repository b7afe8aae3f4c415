//! Scalars that each trip of a loop assigns before it reads them. Their dependences between trips pass no value.

use std::collections::BTreeSet;

use do10_ir::nests::{Expr, Kind, Nest, Node};
use smol_str::SmolStr;

use super::accesses::{loop_at, node_at};

pub type Names = BTreeSet<SmolStr>;

#[derive(Debug, Default)]
pub struct Privacy {
    /// Nothing reads their last values either.
    pub private: Names,
    /// Every trip assigns these before it reads them, but the last value may be read after the loop.
    pub kept: Names,
}

pub fn privacy(nest: &Nest, path: &[usize]) -> Privacy {
    let body = &loop_at(nest, path).body;
    let exposed = live_before(body, Names::new());
    let afterwards = live_after(nest, path);
    let is_always_assigned = |name: &SmolStr| !live_before(body, [name.clone()].into()).contains(name);
    let mut privacy = Privacy::default();
    for node in node_at(nest, path).all() {
        let Kind::Assign(Expr::Name(name), _) = &node.kind else { continue };
        if exposed.contains(name) {
            continue;
        }
        if !afterwards.contains(name) {
            privacy.private.insert(name.clone());
        } else if is_always_assigned(name) {
            privacy.kept.insert(name.clone());
        }
    }
    privacy
}

fn live_before<'n>(nodes: impl IntoIterator<Item = &'n Node, IntoIter: DoubleEndedIterator>, mut live: Names) -> Names {
    for node in nodes.into_iter().rev() {
        let mut read: Vec<&Expr> = node.exprs();
        match &node.kind {
            Kind::Assign(Expr::Name(name), _) => {
                live.remove(name);
                read.remove(0);
            }
            Kind::Assign(..) => {}
            Kind::If(_, then, otherwise) => live = &live_before(then, live.clone()) | &live_before(otherwise, live),
            // It may make no trips.
            Kind::Loop(it) => live.extend(live_before(&it.body, Names::new())),
        }
        live.extend(read.into_iter().flat_map(Expr::references).filter_map(|it| Some(it.reference()?.0.clone())));
    }
    live
}

fn live_after(nest: &Nest, path: &[usize]) -> Names {
    let after_nest = nest.variables.iter().filter(|(_, it)| it.is_live).map(|(name, _)| name.clone());
    let mut live = live_before(&nest.body[path[0] + 1..], after_nest.collect());
    for (depth, &nth) in path.iter().enumerate().skip(1) {
        let rest = match &node_at(nest, &path[..depth]).kind {
            Kind::Loop(it) => {
                live.extend(live_before(&it.body, Names::new()));
                &it.body[nth + 1..]
            }
            Kind::If(_, then, _) if nth < then.len() => &then[nth + 1..],
            Kind::If(_, then, otherwise) => &otherwise[nth + 1 - then.len()..],
            Kind::Assign(..) => unreachable!("nothing lies within one"),
        };
        live = live_before(rest, live);
    }
    live
}
