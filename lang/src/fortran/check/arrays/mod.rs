//! Array expressions, and the loops that they become (*scalarisation*).
//!
//! An array's value is its shape, and a scalar expression for the element at `Index(0)`, `Index(1)` and so on. A
//! section, a transpose or a sum of two arrays only changes that expression. Nothing is computed until a statement puts
//! a loop round it.
//!
//! ```text
//!                                   do i = 1, n - 1
//! a(2:n) = b(1:n - 1) + x     =>      a(i + 1) = b(i) + x
//!                                   end do
//! ```

mod allocation;
mod assignment;
mod constructors;
mod dependence;
mod inquiries;
mod masks;
mod reductions;
mod reshaping;
mod sections;
mod temporaries;

use do10_ir::Span;
use do10_ir::text::counted;

pub(crate) use assignment::first_place;
pub(crate) use masks::{Forall, Masks};

use super::Checker;
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::typed::Expr;

impl Checker<'_, '_> {
    /// The shape of operands that are combined element by element. Any scalars among them are worked out first.
    pub(crate) fn conform(&mut self, operands: &mut [&mut Expr], span: Span) -> Result<Box<[Expr]>> {
        let mut shape = Box::<[Expr]>::default();
        for operand in operands.iter().filter(|operand| operand.rank() > 0) {
            if shape.is_empty() {
                shape = operand.shape.clone();
            }
            agree(&shape, &operand.shape, span)?;
            // A constant extent makes a better loop.
            for (ours, theirs) in shape.iter_mut().zip(&operand.shape).filter(|(_, it)| it.constant.is_some()) {
                *ours = theirs.clone();
            }
        }
        for operand in operands.iter_mut().filter(|_| !shape.is_empty()) {
            match operand.rank() {
                0 => **operand = self.settled(operand.clone()),
                _ => operand.shape = shape.clone(),
            }
        }
        Ok(shape)
    }
}

fn agree(one: &[Expr], other: &[Expr], span: Span) -> Result<()> {
    let differ = |what: String| Diagnostic::error(span, format!("these arrays differ in shape: {what}"));
    if one.len() != other.len() {
        return Err(differ(format!("one has {}, and the other {}", counted(one.len(), "dimension"), other.len())));
    }
    for (nth, (ours, theirs)) in one.iter().zip(other).enumerate() {
        if let (Some(ours), Some(theirs)) = (ours.integer().map(|n| n.max(0)), theirs.integer().map(|n| n.max(0)))
            && ours != theirs
        {
            let along = if one.len() > 1 { format!(" along dimension {}", nth + 1) } else { String::new() };
            return Err(differ(format!("one has {}{along}, and the other {theirs}", counted(ours, "element"))));
        }
    }
    Ok(())
}
