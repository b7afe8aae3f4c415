//! "May these two be the same storage?" Every analysis and pass asks here what a statement reads and writes.
//!
//! The answer is in terms of *places*. Each variable and each whole array is a place. So is each class of loads and
//! stores that no one array accounts for: a virtual variable, as in HSSA. A scalar that only its own name can reach is
//! a *register*; all other places are *memory*, and may overlap.
//!
//! Thousands of calls that may each change thousands of variables would make every analysis quadratic, and so would a
//! [`tangle`] of jumps. In such a routine most variables share one place, the [`pool`].

mod candidates;
mod overlaps;
mod places;
mod pool;
mod tangle;

use std::str::FromStr;

use do10_ir::machine::Stage;
use do10_ir::{BitSet, EntityRef, Expr, Instr, Operand, Routine, StmtId, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Facts;
use pool::Budget;
pub(crate) use tangle::Tangle;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place(u32);
cranelift_entity::entity_impl!(Place, "place");

/// How hard to look. Every level is sound; as a rule, each sees more than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// A pointer, an argument or a call may reach any variable but a temporary.
    Everything,
    /// They may reach only what has its address taken or is shared.
    AddressTaken,
    /// And only what has the right type, unless EQUIVALENCE, COMMON or a call overlays two types.
    Types,
    /// They reach the class that Steensgaard's analysis says they point to, across the file's calls.
    Steensgaard,
    /// They reach only what Andersen's says they may point to.
    #[default]
    PointsTo,
    /// Likewise, but memory is pooled as it is in a huge routine. This lets small programs test that.
    #[doc(hidden)]
    Pooled,
}

#[derive(Debug)]
pub struct Aliases {
    /// The places in memory are numbered first.
    memory: Vec<Memory>,
    /// For each variable, its place.
    places: Vec<Place>,
    /// For each place, the one variable that it is, if it is one.
    variables: Vec<Option<VarId>>,
    /// For each address variable, the place that a load or store through it goes to.
    homes: Vec<Place>,
    calls: FxHashMap<StmtId, CallPlaces>,
    at_exit: BitSet,
    pool: Option<Pool>,
    /// How many registers might need merges.
    reassigned: usize,
}

/// One place that stands for several. Like an array, it holds many values and is never written whole.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    pub place: Place,
    /// How many it stands for.
    pub members: usize,
}

type Places = smallvec::SmallVec<[Place; 4]>;

#[derive(Debug)]
struct Memory {
    address: Operand,
    /// The other places that may share storage with it, in order.
    overlapping: Places,
}

#[derive(Debug)]
struct CallPlaces {
    reads: Places,
    writes: Places,
}

impl Aliases {
    pub fn new(routine: &Routine, facts: Facts) -> Aliases {
        // The allocator must tell all the registers of machine code apart.
        if routine.stage >= Stage::Selected {
            return Aliases::given(routine, facts, &mut Tangle::default());
        }
        let tangle = &mut *facts.tangle();
        let aliases = Aliases::given(routine, facts, tangle);
        if !tangle.is_due(routine, facts, &aliases) {
            return aliases;
        }
        // To count the merges takes aliases, so the first answer stands in meanwhile.
        let (has_demoted, aliases) = facts.supposing(aliases, |facts| tangle.count(routine, facts));
        if has_demoted { Aliases::given(routine, facts, tangle) } else { aliases }
    }

    /// Finds the places, and then their overlaps. If those are too many, it makes the pool and finds them again.
    fn given(routine: &Routine, facts: Facts, tangle: &mut Tangle) -> Aliases {
        let mut aliases = places::find(routine, facts, &tangle.demoted);
        let mut memory = candidates::find(&aliases, routine, facts);
        let mut budget = Budget::new(&aliases, routine, facts, tangle.needs_pool);
        if overlaps::find(&mut aliases, routine, facts, &memory, &mut budget).is_err() {
            tangle.needs_pool = true;
            pool::gather(&mut aliases, &mut memory, routine, facts);
            overlaps::find(&mut aliases, routine, facts, &memory, &mut Budget::Unlimited).expect("it is unlimited");
        }
        aliases
    }

    pub fn pool(&self) -> Option<Pool> {
        self.pool
    }

    pub fn is_pool(&self, place: Place) -> bool {
        self.pool.is_some_and(|pool| pool.place == place)
    }

    /// Whether a variable shares its place with others. Nothing may then be concluded about its value.
    #[inline]
    pub fn is_pooled(&self, var: VarId) -> bool {
        self.pool.is_some_and(|pool| self.places.get(var.index()) == Some(&pool.place))
    }

    /// Whether a statement goes through an address, or names a variable that is in the pool.
    pub(crate) fn may_involve_pool(&self, instr: &Instr) -> bool {
        let mut found = instr.base().is_some() || instr.dest().is_some_and(|dest| self.is_pooled(dest));
        instr.each_operand(|operand| {
            found |= matches!(operand, Operand::Var(var) | Operand::Addr(var) if self.is_pooled(var));
        });
        found
    }

    /// The place that a statement is sure to write whole.
    #[inline]
    pub fn defined(&self, instr: &Instr) -> Option<Place> {
        instr.dest().filter(|&dest| !self.is_pooled(dest)).map(|dest| self.place(dest))
    }

    /// The size of a side table.
    pub fn count(&self) -> usize {
        self.variables.len()
    }

    #[inline]
    pub fn place(&self, var: VarId) -> Place {
        self.places[var.index()]
    }

    /// `None` for a virtual variable, and for the pool.
    #[inline]
    pub fn variable(&self, place: Place) -> Option<VarId> {
        self.variables[place.index()]
    }

    /// An address of the place: `&x`, or the first base that goes through a virtual variable. The pool's is only that
    /// of its first member.
    pub fn address(&self, place: Place) -> Operand {
        let in_memory = self.memory.get(place.index()).map(|memory| memory.address);
        in_memory.or(self.variable(place).map(Operand::Addr)).unwrap_or(0.into())
    }

    /// A variable's name, or `*p` for a virtual variable.
    pub fn name(&self, routine: &Routine, place: Place) -> String {
        match (self.variable(place), self.address(place)) {
            _ if self.is_pool(place) => Pool::NAME.into(),
            (Some(var), _) => routine[var].name.to_string(),
            (None, Operand::Var(base) | Operand::Addr(base)) => format!("*{}", routine[base].name),
            (None, Operand::Const(_)) => "*".into(),
        }
    }

    /// Whether only its own name can reach a variable. That is so of one that a pass has declared since.
    #[inline]
    pub fn is_register(&self, var: VarId) -> bool {
        !self.places.get(var.index()).is_some_and(|&place| self.is_memory(place))
    }

    #[inline]
    pub(crate) fn is_memory(&self, place: Place) -> bool {
        place.index() < self.memory.len()
    }

    pub fn memory(&self) -> impl Iterator<Item = Place> {
        (0..self.memory.len()).map(Place::new)
    }

    /// The other places that may share storage with this one.
    #[inline]
    pub fn overlapping(&self, place: Place) -> &[Place] {
        self.memory.get(place.index()).map_or(&[], |memory| &memory.overlapping)
    }

    pub fn may_alias(&self, a: Place, b: Place) -> bool {
        a == b || self.overlapping(a).binary_search(&b).is_ok()
    }

    /// The place that a load or store through an address goes to.
    #[inline]
    pub fn home(&self, base: Operand) -> Place {
        match base {
            Operand::Addr(var) => self.place(var),
            Operand::Var(var) => self.homes[var.index()],
            Operand::Const(_) => unreachable!("no constant is an address"),
        }
    }

    /// The places that an expression's value depends on. Whatever may change it writes one of them.
    pub fn inputs(&self, expr: Expr) -> impl Iterator<Item = Place> {
        expr.vars().map(|var| self.place(var)).chain(expr.base().map(|base| self.home(base)))
    }

    /// Visits every place that a statement may read, some perhaps twice.
    #[inline]
    pub fn each_read(&self, id: StmtId, instr: &Instr, mut visit: impl FnMut(Place)) {
        instr.each_use(|var| self.each_overlapping(self.place(var), &mut visit));
        if let Some(base) = instr.value().and_then(Expr::base) {
            self.each_overlapping(self.home(base), visit);
        } else if instr.is_call() {
            for &place in &self.calls[&id].reads {
                visit(place);
            }
        }
    }

    /// Visits every place that a statement may write, some perhaps twice.
    #[inline]
    pub fn each_write(&self, id: StmtId, instr: &Instr, mut visit: impl FnMut(Place)) {
        if let Instr::Store { base, .. } | Instr::Free(base) = *instr {
            self.each_overlapping(self.home(base), &mut visit);
        } else if instr.is_call() {
            for &place in &self.calls[&id].writes {
                visit(place);
            }
        }
        if let Some(dest) = instr.dest() {
            self.each_overlapping(self.place(dest), visit);
        }
    }

    /// The places that may be read once the routine has returned.
    pub fn at_exit(&self) -> &BitSet {
        &self.at_exit
    }

    #[inline]
    fn each_overlapping(&self, place: Place, mut visit: impl FnMut(Place)) {
        visit(place);
        for &other in self.overlapping(place) {
            visit(other);
        }
    }
}

impl Pool {
    pub const NAME: &str = "(pool)";
}

impl Precision {
    pub const NAMES: [(&str, Precision); 5] = [
        ("everything", Precision::Everything),
        ("address-taken", Precision::AddressTaken),
        ("types", Precision::Types),
        ("steensgaard", Precision::Steensgaard),
        ("points-to", Precision::PointsTo),
    ];

    /// Whether points-to sets alone decide what may alias.
    pub fn follows_pointers(self) -> bool {
        self >= Precision::Steensgaard
    }
}

impl FromStr for Precision {
    type Err = String;

    fn from_str(text: &str) -> Result<Precision, String> {
        let found = Precision::NAMES.iter().find(|(name, _)| *name == text).map(|&(_, precision)| precision);
        found.ok_or_else(|| format!("choose one of {}", Precision::NAMES.iter().map(|(name, _)| name).join(", ")))
    }
}
