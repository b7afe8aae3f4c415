//! Variables: their types, shapes and storage.

use smol_str::SmolStr;

use crate::{AreaId, BinaryOp, Type};

/// A variable of one routine. Variables are never removed or renamed, so this lasts through every pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(u32);
cranelift_entity::entity_impl!(VarId, "v");

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: SmolStr,
    /// Of an array, the type of its elements.
    pub ty: Type,
    pub shape: Shape,
    pub storage: Storage,
    /// Made by a compiler, so not a fragment's result by default, and passes may rename it freely.
    pub temporary: bool,
    /// The variable that this is an SSA version of.
    pub version_of: Option<VarId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar,
    /// Elements in column-major order, reached by byte offset and checked against the whole array's extent.
    /// An array that is a `Storage::Reference` is checked against what the caller passed instead.
    Array(Box<[Dimension]>),
    /// An undeclared array of 3AC, with an independent cell at every offset.
    Cells,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    pub lower: Bound,
    /// `None` is Fortran's `*`, which only the last dimension may be.
    pub upper: Option<Bound>,
}

/// An array bound, evaluated once, on entry to the routine.
#[derive(Clone, Debug, PartialEq)]
pub enum Bound {
    Const(i64),
    Var(VarId),
    Binary(BinaryOp, Box<Bound>, Box<Bound>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Belongs to one call and starts at zero, unless it is a parameter passed by value or a fragment's input.
    Local,
    /// A parameter passed by reference: another name for the caller's storage.
    Reference,
    /// At a byte offset in COMMON, or in the area behind SAVE, DATA or EQUIVALENCE.
    Area { area: AreaId, offset: u64 },
}

impl Variable {
    pub fn scalar(name: impl Into<SmolStr>, ty: Type) -> Variable {
        let name = name.into();
        Variable { name, ty, shape: Shape::Scalar, storage: Storage::Local, temporary: false, version_of: None }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.shape, Shape::Scalar)
    }

    /// Empty for a scalar, or for an array of cells.
    pub fn dimensions(&self) -> &[Dimension] {
        if let Shape::Array(dimensions) = &self.shape { dimensions } else { &[] }
    }

    /// Its size, when constants alone decide that.
    pub fn bytes(&self) -> Option<u64> {
        match &self.shape {
            Shape::Scalar => Some(self.ty.size()),
            Shape::Cells => None,
            Shape::Array(dimensions) => dimensions.iter().try_fold(self.ty.size(), |bytes, dimension| {
                let (Bound::Const(lower), Some(Bound::Const(upper))) = (&dimension.lower, &dimension.upper) else {
                    return None;
                };
                bytes.checked_mul(upper.checked_sub(*lower)?.checked_add(1)?.max(0) as u64)
            }),
        }
    }

    /// The variables that its bounds mention.
    pub fn bound_variables(&self) -> Vec<VarId> {
        let Shape::Array(dimensions) = &self.shape else { return Vec::new() };
        let mut bounds: Vec<&Bound> = dimensions.iter().flat_map(|d| d.upper.iter().chain([&d.lower])).collect();
        let mut found = Vec::new();
        while let Some(bound) = bounds.pop() {
            match bound {
                Bound::Const(_) => {}
                Bound::Var(var) => found.push(*var),
                Bound::Binary(_, left, right) => bounds.extend([&**left, &**right]),
            }
        }
        found
    }
}

/// Whether undeclared 3AC takes this name for a temporary: `t1`, `T1` or `_t1`.
pub fn is_temporary_name(name: &str) -> bool {
    temporary_digits(name).is_some()
}

pub(crate) fn temporary_digits(name: &str) -> Option<&str> {
    let digits = name.strip_prefix('_').unwrap_or(name).strip_prefix(['t', 'T'])?;
    (!digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit())).then_some(digits)
}
