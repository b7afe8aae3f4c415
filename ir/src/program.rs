//! A whole file: its routines, and the storage that outlives a call.

use std::sync::Arc;

use std::ops::Index;

use cranelift_entity::PrimaryMap;
use itertools::Itertools;
use smol_str::SmolStr;

use crate::machine::Stage;
use crate::nests::{Nests, Origin};
use crate::{Routine, RoutineKind, Storage, Type, Value, Variable};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RoutineId(u32);
cranelift_entity::entity_impl!(RoutineId, "r");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AreaId(u32);
cranelift_entity::entity_impl!(AreaId, "area");

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub routines: PrimaryMap<RoutineId, Routine>,
    pub areas: PrimaryMap<AreaId, Area>,
    pub dialect: Dialect,
    /// If it was read from Fortran, the way to its loop nests.
    pub origin: Option<Arc<dyn Origin>>,
    /// Those nests, once passes have been run on them.
    pub nests: Option<Arc<Nests>>,
}

/// Whose conventions a program follows for printing and for what a statement costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Fortran,
    Bril,
}

/// Bytes that last for the whole run, which variables of any type may overlay. They start at zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    /// Unique in the program. Blank COMMON's is empty.
    pub name: SmolStr,
    pub kind: AreaKind,
    pub bytes: u64,
    pub initial: Vec<Initial>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AreaKind {
    /// Routines outside the file can reach it too.
    Common,
    /// One routine's SAVE, DATA or EQUIVALENCE.
    Saved,
}

/// `count` copies of a value, one after another from a byte offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Initial {
    pub offset: u64,
    pub ty: Type,
    pub value: Value,
    pub count: u64,
}

impl Initial {
    /// The offset just past the last copy.
    pub fn end(&self) -> u64 {
        self.offset + self.count * self.ty.size()
    }
}

impl Program {
    /// Its loop nests, as the passes on them have left them.
    pub fn current_nests(&self) -> Nests {
        match (&self.nests, &self.origin) {
            (Some(nests), _) => Nests::clone(nests),
            (None, origin) => origin.as_ref().map(|origin| origin.nests()).unwrap_or_default(),
        }
    }

    /// The fragment or main program, where a run starts. A library of subroutines has none.
    pub fn entry(&self) -> Option<RoutineId> {
        self.routines.keys().find(|&id| matches!(self[id].kind, RoutineKind::Fragment | RoutineKind::Main))
    }

    /// The routines that have a body, in the file's order.
    pub fn defined(&self) -> impl Iterator<Item = (RoutineId, &Routine)> {
        self.routines.iter().filter(|(_, routine)| routine.kind != RoutineKind::External)
    }

    /// The defined routine of this name, in this letter case or failing that in another.
    pub fn routine_named(&self, name: &str) -> Option<RoutineId> {
        let named = |same: fn(&str, &str) -> bool| self.defined().find(|(_, routine)| same(&routine.name, name));
        named(str::eq).or_else(|| named(str::eq_ignore_ascii_case)).map(|(id, _)| id)
    }

    /// What DATA puts in a variable before the run, by offset within the variable. Equal neighbours come as one.
    pub fn data(&self, variable: &Variable) -> Vec<Initial> {
        let Storage::Area { area, offset: start } = variable.storage else { return Vec::new() };
        let end = variable.bytes().map_or(u64::MAX, |bytes| start.saturating_add(bytes));
        let within = |initial: &Initial| {
            let (first, last) = (initial.offset.max(start), initial.end().min(end));
            let count = last.saturating_sub(first).div_ceil(initial.ty.size());
            (count > 0).then(|| Initial { offset: first - start, count, ..*initial })
        };
        let runs = self.areas[area].initial.iter().filter_map(within).sorted_by_key(|initial| initial.offset);
        let joined = runs.coalesce(|a, b| match (a.end(), a.ty, a.value) == (b.offset, b.ty, b.value) {
            true => Ok(Initial { count: a.count + b.count, ..a }),
            false => Err((a, b)),
        });
        joined.collect()
    }

    /// Whether its instructions have been selected, so that it is for the simulator and not the interpreter.
    pub fn is_machine_code(&self) -> bool {
        self.routines.values().any(|routine| routine.stage > Stage::Tac)
    }

    /// How many statements it has in all.
    pub fn size(&self) -> usize {
        self.routines.values().map(Routine::len).sum()
    }
}

impl Index<RoutineId> for Program {
    type Output = Routine;

    fn index(&self, id: RoutineId) -> &Routine {
        &self.routines[id]
    }
}
