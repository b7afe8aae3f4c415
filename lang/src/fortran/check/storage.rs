//! Decides where each variable lives: COMMON, EQUIVALENCE, SAVE and DATA.

use do10_ir::{Area, AreaId, AreaKind, Bound, Initial, SecondaryMap, Span, Storage, Type, VarId};
use smol_str::{SmolStr, format_smolstr};

use super::scope::Symbol;
use super::{Checker, File};
use crate::Diagnostic;
use crate::fortran::syntax::{Expr, ExprKind, Name, UnitKind};
use crate::fortran::typed::{self, Block, Designator, Stmt};
use crate::fortran::{Result, is_generated, outside};

/// A value for part of a variable, at an offset from the variable's own start.
pub(crate) struct Given {
    pub var: VarId,
    pub initial: Initial,
    pub span: Span,
}

/// For each variable, those that EQUIVALENCE ties to it, and how many bytes after its start each of them starts.
type Ties = SecondaryMap<VarId, Vec<(VarId, i64, Span)>>;

impl File {
    pub(crate) fn declare_common(&mut self, name: &SmolStr) {
        if !self.commons.contains_key(name) {
            let area = self.new_area(name.clone(), AreaKind::Common);
            self.commons.insert(name.clone(), area);
        }
    }

    fn new_area(&mut self, mut name: SmolStr, kind: AreaKind) -> AreaId {
        while !self.area_names.insert(name.clone()) {
            name = format_smolstr!("{name}_{}", self.program.areas.len());
        }
        self.program.areas.push(Area { name, kind, bytes: 0, initial: Vec::new() })
    }
}

impl Checker<'_, '_> {
    /// Gives variables their storage and first values. The result is the assignments to start the routine with.
    pub(crate) fn lay_out(&mut self) -> Block {
        let mut given = std::mem::take(&mut self.scope.given);
        given.extend(self.constants());
        self.save_descriptors();
        let mut ties = Ties::new();
        for group in std::mem::take(&mut self.scope.equivalences) {
            self.attempt(|this| this.tie(group, &mut ties));
        }
        self.lay_out_commons(&ties);

        let kind = self.scope.unit.kind();
        let mut initialised = SecondaryMap::<VarId, bool>::new();
        for given in &given {
            initialised[given.var] = true;
        }
        for var in self.scope.routine.vars().keys() {
            let (variable, symbol) = (&self.scope.routine[var], self.scope.symbol_of(var));
            let can_be_saved =
                variable.storage == Storage::Local && variable.bytes().is_some() && !is_generated(&variable.name);
            let can_be_saved = can_be_saved && (symbol.allocated.is_some() || !symbol.is_dynamic);
            let is_saved = symbol.saved || self.scope.saves_all && can_be_saved && self.scope.result != Some(var);
            // A main program runs once, so it has nothing to save, and an assignment can initialise a scalar.
            let is_static = symbol.is_shared
                || match kind {
                    _ if self.scope.unit.is_interface => false,
                    UnitKind::Program => initialised[var] && !variable.is_scalar(),
                    UnitKind::Module => false,
                    _ => is_saved || initialised[var],
                };
            if (is_static || !ties[var].is_empty()) && !matches!(variable.storage, Storage::Area { .. }) {
                let span = symbol.name.span;
                self.attempt(|this| this.give_own_area(var, span, &ties));
            }
        }

        let mut assignments = Block::new();
        for Given { var, initial, span } in given {
            if let Storage::Area { area, offset } = self.scope.routine[var].storage {
                self.file.program.areas[area].initial.push(Initial { offset: offset + initial.offset, ..initial });
            } else {
                let (place, value) = (Designator::whole(var), typed::Expr::literal(initial.value, initial.ty));
                assignments.push(Stmt { kind: typed::Kind::Assign(place, value), span });
            }
        }
        assignments
    }

    /// An allocatable array's bounds last as long as it does.
    fn save_descriptors(&mut self) {
        let is_saved = |symbol: &&Symbol| {
            symbol.allocated.is_some()
                && symbol.origin.is_none()
                && !symbol.is_dummy
                && (symbol.saved || self.scope.saves_all)
        };
        let parts: Vec<VarId> =
            self.scope.symbols.iter().filter(is_saved).flat_map(|symbol| symbol.hidden.clone()).collect();
        for part in parts {
            self.scope.symbol_of_mut(part).saved = self.scope.routine[part].storage == Storage::Local;
        }
    }

    fn tie(&mut self, group: &[Expr], ties: &mut Ties) -> Result<()> {
        let mut first = None;
        for member in group {
            let (var, offset) = self.fixed_place(member, "EQUIVALENCE")?;
            let (leader, at) = *first.get_or_insert((var, offset as i64));
            ties[leader].push((var, at - offset as i64, member.span));
            ties[var].push((leader, offset as i64 - at, member.span));
        }
        Ok(())
    }

    /// The variable and byte offset of `x` or `a(2, 3)` in an EQUIVALENCE or DATA.
    pub(crate) fn fixed_place(&mut self, expr: &Expr, statement: &str) -> Result<(VarId, u64)> {
        let Some((name, subscripts)) = expr.reference() else {
            return Err(Diagnostic::error(expr.span, format!("{statement} takes only variables, arrays and elements")));
        };
        let var = self.variable(&name)?;
        self.fixed_size(var, name.span, statement)?;
        let is_text = self.scope.routine[var].ty == Type::Char;
        if self.scope.symbol_of(var).is_dynamic || self.scope.symbol_of(var).origin.is_some() {
            return Err(Diagnostic::error(
                name.span,
                format!("`{name}` is allocated, or is another routine's, so {statement} cannot apply to it"),
            ));
        } else if is_text
            && (statement != "DATA"
                || matches!(expr.kind, ExprKind::Substring(..))
                || subscripts.is_some() && self.scope.axes(var).is_empty())
        {
            return Err(outside(expr.span, "substrings in DATA, and text in EQUIVALENCE,"));
        }
        let Some(subscripts) = subscripts else { return Ok((var, 0)) };
        self.check_rank(&name, var, subscripts.len())?;
        let (mut offset, mut stride) = (0, self.element_size(var));
        for (index, subscript) in subscripts.iter().enumerate() {
            let at = self.constant_integer(subscript)?;
            let dimension = &self.scope.axes(var)[index];
            let (&Bound::Const(lower), &Some(Bound::Const(upper))) = (&dimension.lower, &dimension.upper) else {
                unreachable!("its size is fixed")
            };
            if !(lower..=upper).contains(&at) {
                return Err(Diagnostic::error(subscript.span, out_of_bounds(&name, at, lower, upper)));
            }
            offset += at.abs_diff(lower) * stride;
            stride *= upper.abs_diff(lower) + 1;
        }
        Ok((var, offset))
    }

    /// In bytes, with all the letters of a text.
    pub(crate) fn element_size(&self, var: VarId) -> u64 {
        let variable = &self.scope.routine[var];
        match variable.dimensions().first().and_then(|letters| letters.upper.as_ref()) {
            Some(&Bound::Const(letters)) if variable.ty == Type::Char => variable.ty.size() * letters as u64,
            _ => variable.ty.size(),
        }
    }

    /// The size of a variable that lasts the whole run, which no call can have a say in.
    pub(crate) fn fixed_size(&self, var: VarId, span: Span, statement: &str) -> Result<u64> {
        let variable = &self.scope.routine[var];
        let why = match variable.bytes() {
            _ if variable.storage == Storage::Reference => "is an argument",
            Some(bytes) => return Ok(bytes),
            None => "has no constant size",
        };
        Err(Diagnostic::error(span, format!("`{}` {why}, so {statement} cannot apply to it", variable.name)))
    }

    /// Members follow one another, each aligned to its type's size as gfortran does.
    fn lay_out_commons(&mut self, ties: &Ties) {
        let mut ends = SecondaryMap::<AreaId, u64>::new();
        for (block, members) in std::mem::take(&mut self.scope.commons) {
            let area = self.file.commons[&block.text];
            for member in members {
                self.attempt(|this| {
                    let var = this.variable(&member.name)?;
                    if this.scope.symbol_of(var).is_dynamic {
                        return Err(Diagnostic::error(
                            member.name.span,
                            "an array in COMMON must have a constant size",
                        ));
                    }
                    let offset = ends[area].next_multiple_of(this.scope.routine[var].ty.size());
                    ends[area] = offset + this.fixed_size(var, member.name.span, "COMMON")?;
                    let group = tied_to(var, offset as i64, ties)?;
                    group.into_iter().try_for_each(|(var, offset)| this.put(var, area, offset, member.name.span))
                });
            }
        }
    }

    fn give_own_area(&mut self, var: VarId, span: Span, ties: &Ties) -> Result<()> {
        self.fixed_size(var, span, "SAVE")?;
        let group = tied_to(var, 0, ties)?;
        let is_saved = self.scope.saves_all || group.iter().any(|&(var, _)| self.scope.symbol_of(var).saved);
        if group.len() > 1 && self.scope.unit.is_recursive() && !is_saved {
            return Err(outside(span, "EQUIVALENCEs of the local variables of a RECURSIVE routine"));
        }
        let name = format_smolstr!("{}_{}", self.scope.routine.name, self.scope.routine[var].name);
        let area = self.file.new_area(name.trim_start_matches('_').into(), AreaKind::Saved);
        let lowest = group.iter().map(|&(_, offset)| offset).min().unwrap_or_default();
        group.into_iter().try_for_each(|(var, offset)| self.put(var, area, offset - lowest, span))
    }

    fn put(&mut self, var: VarId, area: AreaId, offset: i64, span: Span) -> Result<()> {
        let variable = self.scope.routine.var_mut(var);
        let refusal = |what| Diagnostic::error(span, format!("EQUIVALENCE would put `{}` {what}", variable.name));
        let offset = u64::try_from(offset).map_err(|_| refusal("before the start of its COMMON block"))?;
        let storage = Storage::Area { area, offset };
        if variable.storage != Storage::Local && variable.storage != storage {
            return Err(refusal("in two places in COMMON"));
        }
        variable.storage = storage;
        let bytes = &mut self.file.program.areas[area].bytes;
        *bytes = (*bytes).max(offset + variable.bytes().unwrap_or_default());
        Ok(())
    }
}

/// A variable at this offset, and all that are tied to it, at theirs.
fn tied_to(var: VarId, offset: i64, ties: &Ties) -> Result<Vec<(VarId, i64)>> {
    let mut offsets = std::collections::BTreeMap::from([(var, offset)]);
    let mut waiting = vec![var];
    while let Some(var) = waiting.pop() {
        for &(other, distance, span) in &ties[var] {
            let offset = offsets[&var] + distance;
            match offsets.insert(other, offset) {
                None => waiting.push(other),
                Some(earlier) if earlier == offset => {}
                Some(_) => return Err(Diagnostic::error(span, "this EQUIVALENCE contradicts another")),
            }
        }
    }
    Ok(offsets.into_iter().collect())
}

pub(crate) fn out_of_bounds(array: &Name, subscript: i64, lower: i64, upper: i64) -> String {
    format!("subscript {subscript} is outside the bounds of `{array}`, which are {lower} to {upper}")
}
