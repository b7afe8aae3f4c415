//! The variables that a routine may use, and the range that each stays in.

use super::expression::{Range, Term, Ty};
use super::{Generator, Kind};

/// Every integer that can be reached by two names has this range, so a store by one cannot surprise the other.
pub(crate) const SMALL: Range = Range(-100, 100);
pub(crate) const MEDIUM: Range = Range(-40_000, 40_000);

#[derive(Default)]
pub(crate) struct Scope {
    pub vars: Vec<Var>,
    pub arrays: Vec<Array>,
}

#[derive(Clone)]
pub(crate) struct Var {
    pub name: String,
    pub ty: Ty,
    pub range: Range,
    pub role: Role,
    /// A guard or a loop relies on its value for now, so nothing else may assign it.
    pub held: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Its address may be passed or taken.
    Shared,
    /// Only its name reaches it, so a test of it stays true until it is assigned.
    Private,
    /// Only ever added to, too few times to overflow.
    Sum,
    /// A loop's index, or a variable that moves in step with one.
    Counter,
    Parameter,
    /// At this offset in COMMON.
    Common(u32),
    Saved,
    /// Another name for this offset in the routine's EQUIVALENCE area.
    Overlay(u32),
    /// `*p`
    Pointee,
}

#[derive(Clone)]
pub(crate) struct Array {
    pub name: &'static str,
    pub ty: Ty,
    /// With no bounds, it has a cell at every offset.
    pub bounds: &'static [Range],
}

/// The array that routines pass to each other.
pub(crate) const PASSED: Array = Array { name: "va", ty: Ty::Integer, bounds: &[Range(1, 12)] };

impl Var {
    pub(super) fn new(name: &str, ty: Ty, range: Range, role: Role) -> Var {
        Var { name: name.to_owned(), ty, range, role, held: false }
    }

    pub(crate) fn term(&self) -> Term {
        Term::atom(
            if self.role == Role::Pointee { format!("({})", self.name) } else { self.name.clone() },
            self.ty,
            self.range,
        )
    }

    pub(crate) fn is_assignable(&self) -> bool {
        !self.held && !matches!(self.role, Role::Sum | Role::Counter)
    }

    pub(crate) fn is_small(&self) -> bool {
        self.ty == Ty::Integer && self.range == SMALL && self.is_assignable()
    }
}

impl Array {
    pub(crate) fn elements(&self) -> i128 {
        self.bounds.iter().map(|bounds| bounds.count()).product()
    }
}

impl Generator {
    /// Few enough variables that statements keep meeting each other's.
    pub(super) fn fresh_scope(&mut self, is_main: bool) -> Scope {
        let (kind, integer) = (self.kind, |name, range, role| Var::new(name, Ty::Integer, range, role));
        let mut vars = vec![
            integer("a", SMALL, Role::Shared),
            integer("b", SMALL, Role::Shared),
            integer("n", Range(-1, 6), Role::Private),
            integer("x", MEDIUM, Role::Private),
            integer("s", Range::INTEGER, Role::Sum),
        ];
        let single = if kind == Kind::Bril { Ty::Double } else { Ty::Real };
        // Each variable has its chance in a hundred. One of these factors makes that 0 where it is out of place.
        let reals = u32::from(self.has_reals);
        let extremes = u32::from(self.has_extremes);
        let wraps = u32::from(kind != Kind::Fortran);
        let in_3ac = u32::from(kind == Kind::Fragment);
        let has_areas = u32::from(kind != Kind::Bril);
        let optional = [
            (70, integer("c", SMALL, Role::Private)),
            (40, integer("d", SMALL, Role::Private)),
            (50, integer("m", Range(0, 4), Role::Private)),
            (50, integer("y", MEDIUM, Role::Private)),
            (40, integer("step", Range(1, 3), Role::Private)),
            (25, Var::new("ok", Ty::Logical, Range(0, 1), Role::Private)),
            (20 * has_areas, integer("kept", SMALL, Role::Saved)),
            (40 * in_3ac, Var::new("t1", Ty::Wide, SMALL, Role::Private)),
            (40 * in_3ac, Var::new("t2", Ty::Wide, MEDIUM, Role::Private)),
            (100 * reals, Var::new("r", single, SMALL, Role::Private)),
            (60 * reals, Var::new("u", single, SMALL, Role::Private)),
            (50 * reals, Var::new("z", Ty::Double, SMALL, Role::Private)),
            (50 * reals * wraps, Var::new("wild", Ty::Double, Range::WRAPPED, Role::Private)),
            (70 * extremes, integer("big", Range::INTEGER, Role::Private)),
            (60 * extremes, integer("far", Range(Range::INTEGER.0, 6), Role::Private)),
            (70 * extremes, Var::new("w", Ty::Wide, self.widest(), Role::Private)),
            (40 * extremes, Var::new("wfar", Ty::Wide, Range(Range::WIDE.0, 6), Role::Private)),
        ];
        for (chance, var) in optional {
            if self.dice.chance(chance) {
                vars.push(var);
            }
        }
        if self.has_common {
            vars.extend([integer("ga", SMALL, Role::Common(0)), integer("gb", SMALL, Role::Common(4))]);
        }
        if kind != Kind::Bril && is_main && self.dice.chance(20) {
            vars.extend([integer("ea", SMALL, Role::Overlay(0)), integer("eb", SMALL, Role::Overlay(0))]);
            vars.push(Var::new("er", Ty::Real, SMALL, Role::Overlay(4)));
            // The real's bits. It has no range, so only `overlay` uses it.
            vars.push(Var { held: true, ..Var::new("bits", Ty::Bits, Range::INTEGER, Role::Overlay(4)) });
        }
        if kind != Kind::Fortran && self.dice.chance(40) {
            vars.extend(["*p", "*q"].map(|name| integer(name, SMALL, Role::Pointee)));
            if kind == Kind::Fragment && self.dice.chance(30) {
                vars.push(integer("**pp", SMALL, Role::Pointee));
            }
        }

        let optional = [
            (35 * has_areas, Array { name: "vb", ty: Ty::Integer, bounds: &[Range(-2, 9)] }),
            (25 * has_areas, Array { name: "vm", ty: Ty::Integer, bounds: &[Range(0, 6), Range(1, 4)] }),
            (50 * has_areas * reals, Array { name: "vr", ty: Ty::Real, bounds: &[Range(0, 7)] }),
            (50 * in_3ac, Array { name: "vc", ty: Ty::Integer, bounds: &[] }),
        ];
        let mut arrays = vec![PASSED];
        for (chance, array) in optional {
            if self.dice.chance(chance) {
                arrays.push(array);
            }
        }
        Scope { vars, arrays }
    }

    pub(super) fn var(&mut self, suits: impl Fn(&Var) -> bool) -> Option<Var> {
        self.dice.among(self.scope.vars.iter().filter(|var| suits(var)))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.scope.vars.iter().any(|var| var.name == name)
    }

    /// Writes something that relies on a variable being in a narrower range.
    pub(super) fn holding(&mut self, name: &str, range: Range, write: impl FnOnce(&mut Self)) {
        let index = self.scope.vars.iter().position(|var| var.name == name).expect("it is in scope");
        let narrowed = Var { range, held: true, ..self.scope.vars[index].clone() };
        let (before, seen) = (std::mem::replace(&mut self.scope.vars[index], narrowed), self.body.seen.len());
        write(self);
        self.scope.vars[index] = before;
        self.body.seen.truncate(seen);
    }

    /// A counter of this block's own. It can be read only while it is held.
    pub(super) fn counter(&mut self, stem: &str, ty: Ty) -> String {
        let name = format!("{stem}{}{}", if ty == Ty::Wide { "w" } else { "" }, self.body.depth);
        if !self.has(&name) {
            self.scope.vars.push(Var::new(&name, ty, Range::WRAPPED, Role::Counter));
        }
        name
    }
}
