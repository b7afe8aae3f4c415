//! Variables and memory, for a run on symbols. Each object is a term of its own, so it can be seen as one type only.

use do10_ir::{
    AreaId, BinaryOp, Bound, Dialect, EntityRef, Operand, Routine, SecondaryMap, Shape, Storage, Type, VarId, Variable,
};

use super::Unproved;
use super::execute::{Executor, Frame, State, Symbol, Symbolic};
use super::terms::{BOOL, FALSE, Sort, TRUE, Term, Terms, Unknown, int};

/// The most initial values in one array.
const MOST_DATA: u64 = 2000;
pub(crate) const PUNNING: Unproved = Unproved::Unmodelled("storage that is seen in two ways, as by EQUIVALENCE");

#[derive(Clone)]
pub(crate) struct Object {
    pub ty: Type,
    pub extent: Extent,
    /// The input that it starts as.
    pub slot: Option<u32>,
    /// Its area and its bytes there.
    pub place: Option<(AreaId, u64, u64)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Scalar,
    /// In bytes, if it has an end.
    Array(Option<Term>),
    Cells,
    /// So many cells from `alloc`.
    Allocated(Term),
}

/// An object at one point of a run.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    /// A scalar's value, or an array of them.
    pub values: Term,
    /// When it has been made and not freed.
    pub exists: Term,
    /// In Bril, an array that says which cells have been stored in.
    pub stored: Option<Term>,
}

impl Contents {
    /// These where the test holds, and otherwise the others.
    pub(crate) fn merged(self, other: Contents, test: Term, terms: &mut Terms) -> Contents {
        Contents {
            values: terms.ite(test, self.values, other.values),
            exists: terms.ite(test, self.exists, other.exists),
            stored: self.stored.zip(other.stored).map(|(mine, theirs)| terms.ite(test, mine, theirs)),
        }
    }

    pub(crate) fn only_if(self, test: Term, terms: &mut Terms) -> Contents {
        Contents { exists: terms.and(test, self.exists), ..self }
    }
}

impl<'a> Executor<'a> {
    pub(crate) fn lay_out_areas(&mut self, state: &mut State) -> Symbolic {
        let (entry, slot_of) = (self.pair.entry(self.side), &self.pair.slot_of[self.side]);
        // Of several names for the same storage, the one that is an input must make the object.
        let inputs = entry.vars().iter().filter_map(|(var, variable)| Some((variable, Some(slot_of[var]?))));
        let others = self.program.routines.values().flat_map(|routine| routine.vars().values()).map(|v| (v, None));
        for (variable, slot) in inputs.chain(others) {
            let Some(place @ (area, start, end)) = place(variable) else { continue };
            let ty = variable.ty;
            if slot.is_none() && self.objects.iter().any(|object| object.place == Some(place) && object.ty == ty) {
                continue;
            } else if self
                .objects
                .iter()
                .filter_map(|object| object.place)
                .any(|(a, s, e)| a == area && s < end && start < e)
            {
                return Err(PUNNING);
            }
            let extent =
                if variable.is_scalar() { Extent::Scalar } else { Extent::Array(Some(int((end - start) as i64))) };
            let address = self.allocate(state, Object { ty, extent, slot, place: Some(place) });
            for initial in self.program.areas[area].initial.iter().filter(|_| slot.is_none()) {
                let size = initial.ty.size();
                let (first, last) = (initial.offset.max(start), initial.end().min(end));
                if first < last
                    && (initial.ty != ty || (first - start) % size != 0 || (first - initial.offset) % size != 0)
                {
                    return Err(PUNNING);
                } else if last.saturating_sub(first) > MOST_DATA * size {
                    return Err(Unproved::TooLarge);
                }
                for offset in (first..last).step_by(size as usize) {
                    let element = Symbol { term: int((offset - start) as i64), ..address.clone() };
                    self.store(state, &element, ty, Term::Const(initial.value))?;
                }
            }
        }
        Ok(())
    }

    /// Sets up a call's variables: scalars first, since the arrays' bounds may mention them.
    pub(crate) fn enter(
        &mut self,
        routine: &'a Routine,
        state: &mut State,
        is_entry: bool,
        args: Vec<Symbol>,
    ) -> Symbolic<Frame<'a>> {
        let stored = routine.vars().iter().map(|(var, v)| (var, !v.is_scalar() || v.storage != Storage::Local));
        let mut in_memory: SecondaryMap<VarId, bool> = stored.collect();
        for instr in routine.instrs() {
            instr.each_operand(|operand| {
                if let Operand::Addr(var) = operand {
                    in_memory[var] = true;
                }
            });
        }
        let frame = Frame { routine, in_memory };
        state.vars = routine.vars().values().map(|variable| Term::zero(variable.ty).into()).collect();
        for (&param, arg) in routine.params.iter().zip(args) {
            match &routine[param] {
                Variable { storage: Storage::Reference, shape: Shape::Scalar, ty, .. } => {
                    _ = self.check(state, &arg, *ty)?
                }
                Variable { storage: Storage::Local, ty, .. } => self.require_fit(state, arg.term, *ty),
                _ => {}
            }
            state.vars[param.index()] = arg;
        }
        let (scalars, arrays): (Vec<_>, Vec<_>) = routine.vars().iter().partition(|(_, variable)| variable.is_scalar());
        for (var, variable) in scalars.into_iter().chain(arrays) {
            let (ty, slot) = (variable.ty, self.pair.slot_of[self.side][var].filter(|_| is_entry));
            state.vars[var.index()] = match (variable.storage, &variable.shape) {
                _ if frame.in_memory[var] && ty.is_address() => {
                    return Err(Unproved::Unmodelled("addresses in memory"));
                }
                (Storage::Reference, _) => continue,
                (Storage::Area { .. }, _) => {
                    address_of(self.objects.iter().position(|object| object.place == place(variable)).ok_or(PUNNING)?)
                }
                (Storage::Local, Shape::Scalar) => {
                    let value = slot.map_or(state.vars[var.index()].clone(), |slot| self.unknown_scalar(slot).into());
                    if frame.in_memory[var] { self.cell(state, ty, value.term) } else { value }
                }
                (Storage::Local, shape) => {
                    let extent = self.extent(&frame, state, shape, ty)?;
                    self.allocate(state, Object { ty, extent, slot, place: None })
                }
            };
        }
        Ok(frame)
    }

    fn extent(&mut self, frame: &Frame, state: &mut State, shape: &Shape, ty: Type) -> Symbolic<Extent> {
        let Shape::Array(dimensions) = shape else { return Ok(Extent::Cells) };
        let mut bytes = int(ty.size() as i64);
        for dimension in dimensions {
            let Some(upper) = &dimension.upper else { return Ok(Extent::Array(None)) };
            let (lower, upper) = (self.bound(frame, state, &dimension.lower)?, self.bound(frame, state, upper)?);
            let before = self.terms.compute(BinaryOp::Sub, lower, int(1));
            let length = self.terms.compute(BinaryOp::Sub, upper, before);
            let length = self.terms.compute(BinaryOp::Max, length, int(0));
            bytes = self.terms.compute(BinaryOp::Mul, bytes, length);
            // An array past the limit on memory is an error, and ruling it out keeps the product from wrapping.
            let limits = [length, bytes].map(|size| self.terms.compute(BinaryOp::Gt, size, int(1 << 30)));
            let too_large = self.terms.any(limits);
            self.fail_if(state, too_large);
        }
        Ok(Extent::Array(Some(bytes)))
    }

    fn bound(&mut self, frame: &Frame, state: &mut State, bound: &Bound) -> Symbolic<Term> {
        Ok(match bound {
            Bound::Const(n) => int(*n),
            Bound::Var(var) => self.read(frame, state, Operand::Var(*var))?.term,
            Bound::Binary(op, left, right) => {
                let (left, right) = (self.bound(frame, state, left)?, self.bound(frame, state, right)?);
                let (value, fails) = self.terms.binary(*op, left, right);
                self.fail_if(state, fails);
                value
            }
        })
    }

    pub(super) fn allocate(&mut self, state: &mut State, object: Object) -> Symbol {
        let values = match (object.extent, object.slot) {
            (Extent::Scalar, Some(slot)) => self.unknown_scalar(slot),
            (Extent::Scalar, None) => Term::zero(object.ty),
            (_, Some(slot)) => self.unknown_array(slot),
            (_, None) => self.terms.filled(Term::zero(object.ty)),
        };
        let starts_empty = matches!(object.extent, Extent::Allocated(_)) && self.program.dialect == Dialect::Bril;
        let stored = starts_empty.then(|| self.terms.filled(FALSE));
        state.memory.resize(self.objects.len(), None);
        state.memory.push(Some(Contents { values, exists: TRUE, stored }));
        self.objects.push(object);
        address_of(self.objects.len() - 1)
    }

    pub(crate) fn cell(&mut self, state: &mut State, ty: Type, value: Term) -> Symbol {
        let address = self.allocate(state, Object { ty, extent: Extent::Scalar, slot: None, place: None });
        *state.memory.last_mut().expect("it was just made") =
            Some(Contents { values: value, exists: TRUE, stored: None });
        address
    }

    fn unknown_scalar(&mut self, slot: u32) -> Term {
        let stored =
            self.terms.call(&format!("input {slot}"), &[], Sort::stored(self.pair.slots[slot as usize].ty), None);
        let value = self.terms.widened(stored);
        self.terms.unknowns.push((Unknown::Scalar(slot), value));
        value
    }

    pub(crate) fn unknown_array(&mut self, slot: u32) -> Term {
        self.terms.call(&format!("input {slot}"), &[], Sort::Array(self.pair.slots[slot as usize].ty.widened()), None)
    }

    /// All of a variable that lives in memory.
    pub(crate) fn contents(&self, state: &State, var: VarId) -> Term {
        let object = state.vars[var.index()].candidates.iter().next().expect("it has an address");
        state.memory[object].expect("a fragment's variables last the whole run").values
    }

    pub(super) fn read(&mut self, frame: &Frame, state: &mut State, operand: Operand) -> Symbolic<Symbol> {
        Ok(match operand {
            Operand::Const(value) => Term::Const(value).into(),
            Operand::Var(var) if frame.in_memory[var] => {
                self.load(state, &state.vars[var.index()], frame.routine[var].ty)?.into()
            }
            Operand::Var(var) | Operand::Addr(var) => state.vars[var.index()].clone(),
        })
    }

    pub(super) fn write(&mut self, frame: &Frame, state: &mut State, var: VarId, value: Symbol) -> Symbolic {
        let ty = frame.routine[var].ty;
        if frame.in_memory[var] {
            return self.store(state, &state.vars[var.index()].clone(), ty, value.term);
        }
        self.require_fit(state, value.term, ty);
        state.vars[var.index()] = value;
        Ok(())
    }

    /// The address that a load or store uses, and the type that it sees there.
    pub(super) fn address(
        &mut self,
        frame: &Frame,
        state: &mut State,
        base: Operand,
        offset: Option<Operand>,
    ) -> Symbolic<(Symbol, Type)> {
        let (address, offset) = (self.read(frame, state, base)?, self.read(frame, state, offset.unwrap_or(0.into()))?);
        let ty = base.ty(frame.routine).pointee().filter(|ty| !ty.is_address());
        let term = self.terms.compute(BinaryOp::Add, address.term, offset.term);
        Ok((Symbol { term, ..address }, ty.ok_or(Unproved::Unmodelled("addresses in memory"))?))
    }

    pub(crate) fn load(&mut self, state: &State, address: &Symbol, ty: Type) -> Symbolic<Term> {
        let mut value = None;
        for (_, contents, is_it) in self.check(state, address, ty)? {
            if let Some(stored) = contents.stored {
                let is_empty = self.terms.node(BOOL, format!("(not (select {stored} {}))", address.term));
                let fails = self.terms.and(is_it, is_empty);
                self.fail_if(state, fails);
            }
            let here = self.element(contents.values, address.term);
            value = Some(value.map_or(here, |rest| self.terms.ite(is_it, here, rest)));
        }
        Ok(value.unwrap_or(Term::zero(ty)))
    }

    pub(crate) fn store(&mut self, state: &mut State, address: &Symbol, ty: Type, value: Term) -> Symbolic {
        self.require_fit(state, value, ty);
        for (object, old, is_it) in self.check(state, address, ty)? {
            let mut changed = |old: Term, value: Term| match old.sort() {
                Sort::Of(_) => value,
                sort => self.terms.node(sort, format!("(store {old} {} {value})", address.term)),
            };
            let new = Contents {
                values: changed(old.values, value),
                stored: old.stored.map(|old| changed(old, TRUE)),
                ..old
            };
            state.memory[object] = Some(new.merged(old, is_it, self.terms));
        }
        Ok(())
    }

    /// Fails unless the access is in bounds, and gives each object that it may reach, with when it does.
    fn check(&mut self, state: &State, address: &Symbol, ty: Type) -> Symbolic<Vec<(usize, Contents, Term)>> {
        let (offset, mut reached, mut is_allowed) = (address.term, Vec::new(), FALSE);
        for (index, contents, is_it) in self.targets(state, address) {
            let object = self.objects[index].clone();
            let holds = match object.extent {
                _ if object.ty != ty => {
                    return Err(PUNNING);
                }
                Extent::Scalar => self.terms.compute(BinaryOp::Eq, offset, int(0)),
                Extent::Cells => TRUE,
                Extent::Allocated(cells) => self.terms.node(BOOL, format!("(bvult {offset} {cells})")),
                Extent::Array(bytes) => {
                    // The sign bit and the low bits must all be clear.
                    let stray = self.terms.compute(BinaryOp::BitAnd, offset, int(i64::MIN | (ty.size() as i64 - 1)));
                    let is_element = self.terms.compute(BinaryOp::Eq, stray, int(0));
                    let is_below = bytes.map_or(TRUE, |bytes| self.terms.compute(BinaryOp::Lt, offset, bytes));
                    self.terms.and(is_element, is_below)
                }
            };
            let holds = self.terms.and(contents.exists, holds);
            is_allowed = self.terms.ite(is_it, holds, is_allowed);
            if let Some(slot) = object.slot.filter(|_| object.extent != Extent::Scalar) {
                let first = self.unknown_array(slot);
                let value = self.element(first, offset);
                self.terms.unknowns.push((Unknown::Element(slot, offset), value));
                if self.pair.slots[slot as usize].ty == Type::Integer {
                    let fits = self.fits_integer(value);
                    self.terms.assume(fits);
                }
            }
            // An address that points to nothing fails, so with one candidate there is no choice to make.
            reached.push((index, contents, if address.candidates.iter().nth(1).is_none() { TRUE } else { is_it }));
        }
        let is_outside = self.terms.not(is_allowed);
        self.fail_if(state, is_outside);
        Ok(reached)
    }

    /// Each object that an address may point into, with when it does.
    pub(crate) fn targets(&mut self, state: &State, address: &Symbol) -> Vec<(usize, Contents, Term)> {
        let target = |index: usize| {
            let contents = state.memory.get(index).copied().flatten()?;
            Some((index, contents, self.terms.compute(BinaryOp::Eq, address.object, int(index as i64))))
        };
        address.candidates.iter().filter_map(target).collect()
    }

    fn element(&mut self, contents: Term, offset: Term) -> Term {
        let Sort::Array(ty) = contents.sort() else { return contents };
        self.terms.node(Sort::Of(ty), format!("(select {contents} {offset})"))
    }
}

fn address_of(object: usize) -> Symbol {
    Symbol { term: int(0), object: int(object as i64), candidates: [object].into_iter().collect() }
}

fn place(variable: &Variable) -> Option<(AreaId, u64, u64)> {
    let Storage::Area { area, offset } = variable.storage else { return None };
    Some((area, offset, offset + variable.bytes()?))
}
