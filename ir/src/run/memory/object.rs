//! An object is what one address can reach: a variable, an array, an argument's cell or the cells of one `alloc`.

use std::fmt::{self, Display};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::run::Selector;
use crate::{Program, RoutineId, VarId, Variable};

pub(crate) type Bounds = SmallVec<[(i64, Option<i64>); 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    pub routine: RoutineId,
    pub var: VarId,
}

#[derive(Default)]
pub(crate) struct Object {
    pub name: u32,
    /// The position in memory of the part that is stored densely, and its length in bytes.
    pub start: u32,
    pub dense: u32,
    /// The offsets below these reach four or eight bytes in the dense part.
    pub reach: [u32; 2],
    /// The low bits that must be clear in the distance to four or eight bytes.
    pub alignment: [u8; 2],
    /// Whether each offset is a cell of its own, of eight bytes. Otherwise offsets count bytes.
    pub cells: bool,
    /// How many offsets it has, from zero, if there is an end to them.
    pub extent: Option<u64>,
    pub role: Role,
    pub array: Option<Box<Array>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Vacant,
    Variable(Owner),
    Argument,
    Allocated,
    StandIn {
        name: u32,
        high: i64,
    },
}

/// What only an array needs.
#[derive(Default)]
pub struct Array {
    /// An undeclared array of 3AC has none.
    pub bounds: Bounds,
    pub element_size: u64,
    /// The four-byte words outside the dense part, by their distance in bytes from offset zero.
    pub sparse: FxHashMap<i128, u32>,
    /// One past the last element that the run was given: the length of an array that has no end.
    pub given: u64,
    /// Its elements get their first values one by one, so it never becomes dense.
    pub lazy: bool,
}

impl Owner {
    pub(crate) fn variable(self, program: &Program) -> &Variable {
        &program[self.routine][self.var]
    }
}

impl Array {
    /// The size in bytes, if the bounds give one.
    pub fn extent(&self) -> Option<u64> {
        let mut lengths = self.bounds.iter().map(|&(lower, upper)| Some(length(lower, upper?)));
        lengths.fold_options(self.element_size, u64::saturating_mul).filter(|_| !self.bounds.is_empty())
    }

    /// The element at an offset, even one outside the array, whose last subscript then takes up the excess.
    pub fn place(&self, offset: i64) -> Selector {
        let size = self.element_size as i64;
        let is_flat = self.bounds.iter().rev().skip(1).any(|&(lower, upper)| upper < Some(lower));
        if self.bounds.is_empty() || is_flat || offset % size != 0 {
            return Selector::Offset(offset);
        }
        let mut rest = offset / size;
        let subscripts = self.bounds.iter().enumerate().map(|(n, &(lower, upper))| {
            let length = upper.filter(|_| n + 1 < self.bounds.len()).map(|upper| length(lower, upper) as i64);
            let within = length.map_or(rest, |length| rest.rem_euclid(length));
            rest = rest.wrapping_sub(within) / length.unwrap_or(1);
            lower.wrapping_add(within)
        });
        Selector::Subscripts(subscripts.collect())
    }

    /// The offset of an element, if each subscript is within its bounds.
    pub fn offset(&self, place: &Selector) -> Option<i64> {
        let size = if self.bounds.is_empty() { 1 } else { self.element_size as i64 };
        match place {
            Selector::Offset(offset) => (offset % size == 0).then_some(*offset),
            Selector::Nth(n) => Some(i64::from(*n) * size),
            Selector::Subscripts(subscripts) if subscripts.len() == self.bounds.len() => {
                let mut dimensions = subscripts.iter().zip(&self.bounds).rev();
                let nth = dimensions.try_fold(0_i64, |outer, (&subscript, &(lower, upper))| {
                    (lower..=upper.unwrap_or(i64::MAX)).contains(&subscript).then_some(())?;
                    let length = upper.map_or(0, |upper| length(lower, upper) as i64);
                    outer.checked_mul(length)?.checked_add(subscript.checked_sub(lower)?)
                });
                nth?.checked_mul(size)
            }
            Selector::Subscripts(_) | Selector::Whole => None,
        }
    }

    /// `(1:3,0:*)`
    pub(crate) fn spelt_bounds(&self) -> impl Display {
        let dimensions = self.bounds.iter().format_with(",", |(lower, upper), f| match upper {
            Some(upper) => f(&format_args!("{lower}:{upper}")),
            None => f(&format_args!("{lower}:*")),
        });
        fmt::from_fn(move |f| write!(f, "({dimensions})"))
    }
}

impl Object {
    /// The bytes from one offset to the next.
    #[inline(always)]
    pub(crate) fn stride(&self) -> u64 {
        if self.cells { 8 } else { 1 }
    }

    #[inline]
    pub(crate) fn set_dense(&mut self, start: u32, bytes: u32) {
        let reach = if self.cells { [bytes / 8; 2] } else { [bytes.saturating_sub(3), bytes.saturating_sub(7)] };
        (self.start, self.dense, self.reach) = (start, bytes, reach);
        self.alignment = [4, 8].map(|size| self.unit(size) as u8 - 1);
    }

    /// An access must start on an element, or on a half of one if it is half as large.
    #[inline]
    pub(crate) fn unit(&self, size: u64) -> u64 {
        self.array.as_ref().map_or(4, |array| array.element_size.min(size))
    }

    /// Whether so many bytes may be read or written at an offset.
    pub(crate) fn holds(&self, offset: i64, size: u64) -> bool {
        match (self.cells, self.extent) {
            (true, None) => true,
            (true, Some(cells)) => (offset as u64) < cells,
            (false, bytes) => {
                offset >= 0 && offset % self.unit(size) as i64 == 0 && offset as u64 + size <= bytes.unwrap_or(u64::MAX)
            }
        }
    }

    /// Tells a student why it does not hold that offset.
    pub(crate) fn explain(&self, offset: i64, size: u64, program: &Program) -> String {
        let extent = self.extent.unwrap_or(0);
        let Role::Variable(owner) = self.role else {
            return match self.role {
                Role::Argument => {
                    format!("the argument is one value of {extent} bytes, so {size} at offset {offset} lie outside it")
                }
                _ if let Some(Array { element_size, .. }) = self.array.as_deref() => {
                    let (nth, count) = (offset.div_euclid(*element_size as i64) + 1, extent / element_size);
                    format!("this is out of bounds: it would be element {nth} of an allocated array of {count}")
                }
                _ => format!("offset {offset} is out of bounds: `alloc({extent})` made this address"),
            };
        };
        let Variable { name, ty, .. } = owner.variable(program);
        let Some(array) = &self.array else {
            return format!(
                "{size} bytes at offset {offset} lie outside `{name}`, which is one {ty} of {extent} bytes"
            );
        };
        match array.place(offset) {
            Selector::Offset(_) if offset % self.unit(size) as i64 != 0 => format!(
                "{name}[{offset}] is not the start of an element: offsets count bytes, and each element takes {}",
                ty.size()
            ),
            _ if self.holds(offset, 4) => format!("{size} bytes at the last element of `{name}` run outside it"),
            place => format!("{name}{place} is outside the bounds of {name}{}", array.spelt_bounds()),
        }
    }
}

fn length(lower: i64, upper: i64) -> u64 {
    upper.saturating_sub(lower).saturating_add(1).max(0) as u64
}
