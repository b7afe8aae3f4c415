//! The storage that routines share: `common`, `saved` and `data`.

use do10_ir::{Area, AreaId, BinaryOp, Initial, Program, Span, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::syntax::{Location, Name, Node, Tree};
use super::{Outcome, each_one, expression};
use crate::Diagnostic;

pub(crate) fn lay_out(
    program: &mut Program,
    areas: Vec<(Span, Area)>,
    data: Vec<(Location, Type, Vec<Tree>)>,
) -> Result<(), Vec<Diagnostic>> {
    let (mut ids, mut stated) = (by_name(program), FxHashSet::default());
    each_one(areas, |(span, area)| {
        if !stated.insert(area.name.clone()) {
            return Err(Diagnostic::error(span, "this area is declared twice"));
        }
        match ids.get(&area.name) {
            Some(&id) => program.areas[id] = Area { bytes: area.bytes.max(program.areas[id].bytes), ..area },
            None => _ = ids.insert(area.name.clone(), program.areas.push(area)),
        }
        Ok(())
    })?;
    each_one(data, |(mut at, ty, values)| {
        for tree in &values {
            let (count, value) = match (&tree.node, &tree.args[..]) {
                (Node::Binary(BinaryOp::Mul), [Tree { node: Node::Int(count), .. }, value]) => (*count, value),
                _ => (1, tree),
            };
            let value = initial_value(value, ty)?;
            let count = u64::try_from(count).unwrap_or(u64::MAX);
            let bytes = count.saturating_mul(ty.size());
            let area = locate(program, &ids, &at, bytes)?;
            program.areas[area].initial.push(Initial { offset: at.offset, ty, value, count });
            at.offset += bytes;
        }
        Ok(())
    })
}

fn initial_value(tree: &Tree, ty: Type) -> Outcome<Value> {
    let value = match &tree.node {
        Node::Name(name) => name.text.to_lowercase().parse().ok().map(Value::Logical),
        _ => expression::constant(tree)?,
    };
    let value = value.and_then(|value| expression::converted(value, ty)).filter(|value| value.fits(ty));
    value.ok_or_else(|| Diagnostic::error(tree.span, format!("this is not a constant of type {ty}")))
}

pub(crate) fn by_name(program: &Program) -> FxHashMap<SmolStr, AreaId> {
    program.areas.iter().map(|(id, area)| (area.name.clone(), id)).collect()
}

/// The area that holds `bytes` bytes at a location.
pub(crate) fn locate(
    program: &Program,
    ids: &FxHashMap<SmolStr, AreaId>,
    at: &Location,
    bytes: u64,
) -> Outcome<AreaId> {
    let Name { text, span, .. } = &at.area;
    let Some(&id) = ids.get(text) else {
        let error = Diagnostic::error(*span, "no area has this name").help("declare it, as in `common work size 400`");
        return Err(error.did_you_mean(text, ids.keys()));
    };
    let size = program.areas[id].bytes;
    match at.offset.checked_add(bytes) {
        Some(end) if end <= size => Ok(id),
        _ => Err(Diagnostic::error(
            *span,
            format!("{bytes} bytes from offset {} do not fit an area of {size}", at.offset),
        )),
    }
}
