//! `([]=, x, i, a)` is `a[i] = x` in most books, and `x[i] = a` in some.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{Field, Operator, rows, rows_mut};
use crate::Diagnostic;
use crate::tac::syntax::{Item, Node};

/// Puts each store's array last. A table keeps to one order, so any store whose fields give it away settles them all.
pub(super) fn put_in_order(items: &mut [Item], warnings: &mut Vec<Diagnostic>) {
    let name = |field: &Field| field.name().map(|name| name.text.clone());
    let loads = rows(items).filter(|row| matches!(row.operator, Operator::Load));
    let mut arrays: FxHashSet<SmolStr> = loads.filter_map(|row| name(row.fields.first()?)).collect();
    for item in items.iter() {
        if let Item::Variables(declarators) = item {
            let declared = declarators.iter().filter(|it| it.cells || !it.dimensions.is_empty());
            arrays.extend(declared.map(|array| array.name.text.clone()));
        }
    }
    let computing = rows(items).filter(|row| row.operator.computes());
    let results: FxHashSet<SmolStr> = computing.filter_map(|row| name(row.fields.last()?)).collect();

    // From the surest sign that a field is the array to the least sure.
    let signs: [&dyn Fn(&Field) -> bool; 3] = [
        &|field| !matches!(field, Field::Value(tree) if matches!(tree.node, Node::Int(_) | Node::Const(_))),
        &|field| name(field).is_some_and(|name| arrays.contains(&name)),
        &|field| name(field).is_none_or(|name| !results.contains(&name)),
    ];
    let stores = || rows(items).filter(|row| matches!(row.operator, Operator::Store) && row.fields.len() == 3);
    let is_first = signs.iter().find_map(|is_array| {
        let mut sides = stores().map(|store| (is_array(&store.fields[0]), is_array(&store.fields[2])));
        sides.find(|(first, last)| first != last).map(|(first, _)| first)
    });
    if let (None, Some(store)) = (is_first, stores().next()) {
        let warning = Diagnostic::warning(store.span, "the array is taken to be the last field of this store");
        warnings.push(warning.help("to leave no doubt, write `([]=, x, _, a[i])`"));
    }
    if is_first == Some(true) {
        for row in rows_mut(items).filter(|row| matches!(row.operator, Operator::Store) && row.fields.len() == 3) {
            row.fields.swap(0, 2);
        }
    }
}
