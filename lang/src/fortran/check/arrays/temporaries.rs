//! Arrays of the front end's own, for values that must be kept in memory.

use do10_ir::{Bound, Dimension, Shape, Storage, Type, Value, VarId};

use crate::fortran::check::Checker;
use crate::fortran::check::build::int;
use crate::fortran::typed::{Expr, Kind, Stmt};

/// A larger temporary is made on the heap, and only when its statement runs.
const MOST_FIXED_ELEMENTS: i64 = 4_096;

impl Checker<'_, '_> {
    /// Room for an array with these extents, until the statement is done. The first extent of text is its length.
    pub(crate) fn temporary(&mut self, ty: Type, extents: &[Expr]) -> VarId {
        let fixed: Option<Vec<i64>> = extents.iter().map(|extent| Some(extent.integer()?.max(0))).collect();
        if let Some(fixed) =
            fixed.filter(|it| it.iter().fold(1, |all, &n| n.saturating_mul(all)) <= MOST_FIXED_ELEMENTS)
        {
            return self.own_array("temp", ty, fixed.into_iter().map(Bound::Const).collect());
        }
        let bounds = extents.iter().map(|extent| match extent.integer() {
            Some(n) => Bound::Const(n),
            None => Bound::Var(self.started("n", extent.clone())),
        });
        let bounds = bounds.collect();
        let var = self.own_array("temp", ty, bounds);
        self.scope.symbol_of_mut(var).is_dynamic = true;
        self.emit(Kind::Allocate(var));
        self.free_afterwards(var);
        var
    }

    pub(crate) fn free_afterwards(&mut self, var: VarId) {
        self.scope.after.push(Stmt { kind: Kind::Free(var), span: self.scope.span });
    }

    pub(crate) fn own_array(&mut self, stem: &str, ty: Type, extents: Vec<Bound>) -> VarId {
        let name = self.scope.generated_name(stem);
        let var = self.hidden(name, ty, Storage::Local);
        let dimensions = extents.into_iter().map(|extent| Dimension { lower: Bound::Const(1), upper: Some(extent) });
        self.scope.routine.var_mut(var).shape = Shape::Array(dimensions.collect());
        var
    }

    /// An array that has these values from the start, and for ever.
    pub(crate) fn table(&mut self, ty: Type, extents: &[i64], values: Vec<Value>) -> VarId {
        let var = self.own_array("table", ty, extents.iter().map(|&n| Bound::Const(n)).collect());
        self.scope.symbol_of_mut(var).values = Some(values.into());
        var
    }

    pub(crate) fn room_for(&mut self, value: &Expr) -> VarId {
        let length = (value.ty == Type::Char).then(|| value.length());
        self.temporary(value.ty, &length.into_iter().chain(value.shape.iter().cloned()).collect::<Vec<_>>())
    }

    /// A temporary with the elements of an array or a text, where a mask allows.
    pub(crate) fn copy_of(&mut self, value: &Expr, mask: Option<&Expr>) -> VarId {
        let copy = self.room_for(value);
        let target = self.whole_of(copy);
        self.store(&target, value, mask);
        copy
    }

    pub(crate) fn in_memory(&mut self, value: &Expr, mask: Option<&Expr>) -> Expr {
        let copy = self.copy_of(value, mask);
        self.whole_of(copy)
    }

    /// An array whose elements will each be used many times should not be worked out each time.
    pub(crate) fn cheap(&mut self, mut value: Expr) -> Expr {
        if value.is_costly() { self.in_memory(&value, None) } else { value }
    }

    /// The array of these scalars.
    pub(crate) fn vector(&mut self, ty: Type, elements: Vec<Expr>) -> Expr {
        let count = elements.len() as i64;
        if let Some(values) = elements.iter().map(|element| element.constant).collect() {
            let table = self.table(ty, &[count], values);
            return self.whole_of(table);
        }
        let temporary = self.temporary(ty, &[int(count)]);
        let vector = self.whole_of(temporary);
        for (nth, element) in (1..).zip(elements) {
            self.store_element(&vector.at(&[int(nth)]), element);
        }
        vector
    }
}
