//! What an offset counts, in an array that 3AC does not declare.
//!
//! Such an array has a cell at every offset, but a machine has bytes. If every offset is a multiple of the element's
//! size, as after `t1 = 4 * i`, the offsets are bytes already. Otherwise each must be multiplied by that size.
//! Arrays that one pointer may lead to must agree.

use do10_ir::{
    BinaryOp, BitSet, BlockId, Cfg, Dialect, EntityRef, Expr, Instr, Operand, Program, Routine, RoutineId,
    SecondaryMap, Shape, Span, UnaryOp, VarId,
};
use petgraph::unionfind::UnionFind;

use crate::analysis::{Object, PointsTo};

/// No element is larger than 2³ bytes, so more zeros than this tell nothing new.
const MOST_ZEROS: u32 = 3;
/// If what is known of the variables has not settled by then, nothing is known.
const MOST_SWEEPS: usize = 8;

/// For each object of the points-to analysis, how many bytes lie between one offset and the next.
#[derive(Debug, Default)]
pub struct CellUnits {
    units: Vec<(i64, Ground)>,
    /// An access whose pointer may lead to bytes or to cells, so that no unit is right.
    pub conflict: Option<Span>,
    /// Andersen's sets, if the passes have Steensgaard's. A layout must not depend on `--alias`.
    finer: Option<PointsTo>,
}

/// What settles the unit of some objects that share pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// One is a declared array, whose offsets are bytes.
    Declared,
    /// One is allocated, and its offsets are elements.
    Allocated,
    /// An offset may be no multiple of the element's size.
    Uneven,
    Multiples,
}

/// What is known of some objects that share pointers.
#[derive(Clone, Copy, Default)]
struct Class {
    has_bytes: bool,
    has_cells: bool,
    is_allocated: bool,
    element: u64,
    /// A statement whose offset may be no multiple of the element's size.
    uneven: Option<Span>,
}

impl CellUnits {
    pub fn new(program: &Program, points_to: &PointsTo) -> CellUnits {
        if !CellUnits::are_needed(program) {
            return CellUnits::default();
        }
        if points_to.is_unified {
            let finer = PointsTo::new(program);
            let units = CellUnits::new(program, &finer);
            return CellUnits { finer: Some(finer), ..units };
        }
        let objects = points_to.object_count();
        let (mut sets, mut classes) = (UnionFind::new(objects), vec![Class::default(); objects]);
        let mut sightings = Vec::new();
        for (id, routine) in program.defined() {
            each_address(routine, |address, seen| {
                let mut targets = points_to.targets(id, address).iter();
                if let Some(first) = targets.next() {
                    targets.for_each(|other| _ = sets.union(first, other));
                    sightings.push((first, seen));
                }
            });
        }
        for (object, seen) in sightings {
            classes[sets.find(object)].add(seen);
        }
        for object in 0..objects {
            classes[sets.find(object)].is_allocated |= match points_to.object(object) {
                Object::Heap(..) => true,
                Object::Unknown => program.dialect == Dialect::Bril,
                _ => false,
            };
        }
        let is_mixed = |class: &&Class| class.has_bytes && (class.has_cells || class.is_allocated);
        let conflict = classes.iter().filter(is_mixed).find_map(|class| class.uneven);
        CellUnits {
            units: (0..objects).map(|object| classes[sets.find(object)].unit()).collect(),
            conflict,
            finer: None,
        }
    }

    /// Whether the program has any cells.
    pub fn are_needed(program: &Program) -> bool {
        program.dialect == Dialect::Bril || program.routines.values().any(has_cells)
    }

    /// The unit of offsets from an address.
    pub fn of(&self, points_to: &PointsTo, id: RoutineId, address: Operand) -> i64 {
        self.find(points_to, id, address).0
    }

    pub(crate) fn ground(&self, points_to: &PointsTo, id: RoutineId, address: Operand) -> Ground {
        self.find(points_to, id, address).1
    }

    fn find(&self, points_to: &PointsTo, id: RoutineId, address: Operand) -> (i64, Ground) {
        let object = self.finer.as_ref().unwrap_or(points_to).targets(id, address).iter().next();
        object.and_then(|object| self.units.get(object).copied()).unwrap_or((1, Ground::Declared))
    }
}

impl Class {
    fn add(&mut self, seen: Class) {
        self.has_bytes |= seen.has_bytes;
        self.has_cells |= seen.has_cells;
        self.element = self.element.max(seen.element);
        self.uneven = self.uneven.or(seen.uneven);
    }

    fn unit(self) -> (i64, Ground) {
        let element = self.element.max(1) as i64;
        if self.has_bytes {
            (1, Ground::Declared)
        } else if self.is_allocated {
            (element, Ground::Allocated)
        } else if self.has_cells && self.uneven.is_some() {
            (element, Ground::Uneven)
        } else {
            (1, Ground::Multiples)
        }
    }
}

fn has_cells(routine: &Routine) -> bool {
    routine.vars().values().any(|variable| variable.shape == Shape::Cells)
        || routine.instrs().any(|instr| matches!(instr, Instr::Alloc { in_bytes: false, .. }))
}

/// Visits each address that a statement names, with what that statement shows about it.
fn each_address(routine: &Routine, mut visit: impl FnMut(Operand, Class)) {
    let cfg = Cfg::new(routine);
    let mut zeros = Zeros::settled(routine, &cfg);
    for &id in cfg.listing() {
        let (instr, block) = (&routine[id].instr, cfg.block_of(id));
        let offset = offset_in(routine, instr).map(|offset| zeros.of(block, offset));
        let mut see = |address: Operand| {
            let Some(element) = address.ty(routine).pointee().map(|ty| ty.size()) else { return };
            let shape = if let Operand::Addr(var) = address { &routine[var].shape } else { &Shape::Scalar };
            let uneven = offset.filter(|&zeros| zeros < element.ilog2()).map(|_| routine[id].span);
            let has_bytes = matches!(shape, Shape::Array(_)) || matches!(instr, Instr::Alloc { in_bytes: true, .. });
            let has_cells = *shape == Shape::Cells;
            visit(address, Class { has_bytes, has_cells, is_allocated: false, element, uneven });
        };
        instr.each_operand(&mut see);
        if let Instr::Alloc { dest, .. } = *instr {
            see(dest.into());
        }
        zeros.pass(block, instr);
    }
}

/// What a statement adds to an address.
fn offset_in(routine: &Routine, instr: &Instr) -> Option<Operand> {
    match *instr {
        Instr::Store { offset, .. } => offset,
        Instr::Assign { value: Expr::Index(_, offset), .. } => Some(offset),
        Instr::Assign { dest, value: Expr::Binary(_, a, b) } if routine[dest].ty.is_address() => {
            Some(if a.ty(routine).is_address() { b } else { a })
        }
        _ => None,
    }
}

/// How many of each integer's low bits are sure to be zero.
struct Zeros {
    anywhere: SecondaryMap<VarId, u32>,
    /// What its last assignment gave it, which holds for the rest of that block.
    lately: SecondaryMap<VarId, (BlockId, u32)>,
    /// The variables that may change without being named.
    in_memory: BitSet,
    is_changed: bool,
}

impl Zeros {
    fn settled(routine: &Routine, cfg: &Cfg) -> Zeros {
        let in_memory = super::in_memory(routine);
        let mut anywhere = SecondaryMap::with_default(MOST_ZEROS);
        for var in routine.params.iter().chain(&routine.inputs).copied().chain(in_memory.iter().map(VarId::new)) {
            anywhere[var] = 0;
        }
        let mut zeros = Zeros { anywhere, lately: SecondaryMap::new(), in_memory, is_changed: true };
        for _ in 0..MOST_SWEEPS {
            zeros.lately.clear();
            if !std::mem::take(&mut zeros.is_changed) {
                return zeros;
            }
            cfg.listing().iter().for_each(|&id| zeros.pass(cfg.block_of(id), &routine[id].instr));
        }
        Zeros { anywhere: SecondaryMap::new(), lately: SecondaryMap::new(), ..zeros }
    }

    fn of(&self, block: BlockId, operand: Operand) -> u32 {
        match operand {
            Operand::Var(var) if self.lately[var].0 == block => self.lately[var].1,
            Operand::Var(var) => self.anywhere[var],
            _ => operand.int().map_or(0, i64::trailing_zeros).min(MOST_ZEROS),
        }
    }

    fn pass(&mut self, block: BlockId, instr: &Instr) {
        let Some(dest) = instr.dest().filter(|dest| !self.in_memory.contains(dest.index())) else { return };
        let of = |operand| self.of(block, operand);
        let zeros = match instr.value() {
            Some(Expr::Copy(a) | Expr::Unary(UnaryOp::Neg | UnaryOp::Abs, a)) => of(a),
            Some(Expr::Binary(BinaryOp::Add | BinaryOp::Sub, a, b)) => of(a).min(of(b)),
            Some(Expr::Binary(BinaryOp::Mul, a, b)) => of(a) + of(b),
            Some(Expr::Binary(BinaryOp::Shl, a, b)) => of(a) + b.int().map_or(0, |places| places as u32 & 63),
            _ => 0,
        };
        let zeros = zeros.min(MOST_ZEROS);
        if zeros < self.anywhere[dest] {
            (self.anywhere[dest], self.is_changed) = (zeros, true);
        }
        self.lately[dest] = (block, zeros);
    }
}
