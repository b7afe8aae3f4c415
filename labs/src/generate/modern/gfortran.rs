//! Valid Fortran that gfortran 12 gets wrong. It could not judge a program that had any, so such text is drawn again.

use super::{Extent, Generator, Ty, Variable};

/// In WHERE, a constructor of unknown size crashes it.
pub(crate) const IN_WHERE: &[&str] = &["[("];
/// It gives an ALLOCATABLE array the wrong shape for a value that is transposed.
pub(crate) const IN_ALLOCATION: &[&str] = &["transpose"];
/// In a FORALL that assigns rows, a reduction of one dimension crashes it.
pub(crate) const IN_FORALL_OF_ROWS: &[&str] = &["sum(", "val(", "loc(", "count(", "any(", "all("];

impl Generator {
    /// A value that has none of these words.
    pub(super) fn value_without(&mut self, words: &[&str], ty: Ty, shape: &[Extent], depth: usize) -> String {
        loop {
            let value = self.value(ty, shape, depth);
            if !has_any(&value, words) {
                return value;
            }
        }
    }

    /// Whether gfortran may go wrong on this form, filled in as `text`.
    pub(super) fn misleads_gfortran(&self, form: &str, ty: Ty, shape: &[Extent], text: &str) -> bool {
        // Its library sizes a buffer by a stride, which may be negative.
        let multiplies_backwards = form.starts_with("matmul") && text.contains(":-");
        // An empty constructor loses its type.
        let has_no_trips = has_any(text, &["= 1, 0)", "= 0, 1, -1)"]);
        // It loses the length of a text that is computed or cut inside an array intrinsic.
        let rearranges = ty == Ty::Text && has_any(form, &["shift", "transpose", "pack", "["]);
        let loses_length = rearranges && has_any(text, &["//", "trim", "repeat", "adjust", ")("]);
        // Its temporary for an array of joined texts has only the length of the left side.
        let overruns = form.contains("//") && !shape.is_empty() && text.contains(&self.assigned);
        multiplies_backwards || has_no_trips || loses_length || overruns
    }
}

/// Its temporary for a FORALL is wrong for text, and crashes it for an ALLOCATABLE array.
pub(crate) fn can_assign_in_forall(array: &Variable) -> bool {
    array.ty != Ty::Text && !array.lower_bounds[0].starts_with("lbound")
}

/// It may take an optional argument that has no elements to be absent.
pub(crate) fn looks_present(shape: &[Extent]) -> bool {
    shape.iter().all(|extent| extent.least > 0)
}

/// An argument that is a copy of a variable. Brackets should do for a text too, but gfortran drops them.
pub(crate) fn copy_of(variable: &str, ty: Ty) -> String {
    if ty == Ty::Text { format!("{variable} // ' '") } else { format!("({variable})") }
}

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}
