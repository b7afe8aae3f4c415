//! The names of one routine. Declarations say things about a name; its first use settles what it is.

use std::collections::BTreeSet;

use do10_ir::{Bound, Dimension, Routine, RoutineId, Shape, Span, Storage, Type, Value, VarId, Variable};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Checker;
use super::blocks::Nested;
use super::units::Unit;
use crate::Diagnostic;
use crate::fortran::syntax::{self, Name, Statement, UnitKind};
use crate::fortran::typed::{Body, StatementFunction};
use crate::fortran::{Result, outside};

pub struct Scope<'s> {
    pub unit: Unit<'s>,
    pub routine: Routine,
    /// In the order of their first mention.
    pub symbols: Vec<Symbol<'s>>,
    index: FxHashMap<SmolStr, usize>,
    /// By first letter.
    pub implicit: [Implicit; 26],
    /// The original that this may replace, whose declarations it takes where it has none.
    lender: Option<&'s Routine>,

    pub result: Option<VarId>,
    pub saves_all: bool,
    pub commons: Vec<(&'s Name, &'s [syntax::Entity])>,
    pub equivalences: Vec<&'s [syntax::Expr]>,
    /// The statements that define statement functions, and the statements after the last declaration.
    pub definitions: Vec<&'s Statement>,
    pub executable: &'s [Statement],
    pub statement_functions: Vec<StatementFunction>,
    pub formats: FxHashMap<u32, &'s str>,
    pub arrays: BTreeSet<VarId>,
    pub transferred: BTreeSet<VarId>,

    /// Names that hide the routine's own for a while: a statement function's arguments, or the counters of a DATA.
    pub bindings: Vec<(SmolStr, Meaning)>,
    /// The variables of the open DO loops.
    pub counters: Vec<(VarId, Span)>,
    /// The variables that serve as units of I/O, with the unit that each must be.
    pub units: Vec<(VarId, i64, Span)>,
}

pub struct Symbol<'s> {
    pub name: Name,
    pub meaning: Meaning,
    /// With where it was declared.
    pub ty: Option<(Type, Span)>,
    pub dimensions: Option<&'s [syntax::Expr]>,
    pub initial: Option<&'s syntax::Expr>,
    pub is_dummy: bool,
    pub in_common: bool,
    pub saved: bool,
    /// Why it may not be assigned.
    pub read_only: Option<&'static str>,
    /// The values that the routine gives it, which tell whether it can be a standard unit.
    pub assigned: Assigned,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Assigned {
    Never,
    Only(i64),
    Variously,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Undecided,
    Variable(VarId),
    Constant(Value, Type),
    /// Named by EXTERNAL, or called.
    Routine,
    Intrinsic,
    StatementFunction(usize),
    Formal(usize, Type),
}

#[derive(Clone)]
pub enum Implicit {
    Type(Type),
    /// A type outside the subset, which is harmless until a name takes it.
    Refused(Box<Diagnostic>),
    None,
}

impl<'s> Scope<'s> {
    pub fn new(unit: Unit<'s>, lender: Option<&'s Routine>) -> Scope<'s> {
        let by_letter = |letter: usize| match b'a' + letter as u8 {
            b'i'..=b'n' => Implicit::Type(Type::Integer),
            _ => Implicit::Type(Type::Real),
        };
        Scope {
            unit,
            routine: Routine::new(unit.name(), unit.routine_kind()),
            symbols: Vec::new(),
            index: FxHashMap::default(),
            implicit: std::array::from_fn(by_letter),
            lender: lender.filter(|_| unit.is_fragment()),
            result: None,
            saves_all: false,
            commons: Vec::new(),
            equivalences: Vec::new(),
            definitions: Vec::new(),
            executable: &[],
            statement_functions: Vec::new(),
            formats: FxHashMap::default(),
            arrays: BTreeSet::new(),
            transferred: BTreeSet::new(),
            bindings: Vec::new(),
            counters: Vec::new(),
            units: Vec::new(),
        }
    }

    pub fn into_body(self, routine: RoutineId, nested: Nested) -> (Routine, Body) {
        let body = Body {
            routine,
            block: nested.block,
            result: self.result,
            statement_functions: self.statement_functions,
            targets: nested.targets,
            arrays: self.arrays,
            transferred: self.transferred,
            called: false,
            jumps_inward: nested.jumps_inward,
            header: self.unit.span,
            end: self.unit.end.map_or(self.unit.span, |end| end.span),
        };
        (self.routine, body)
    }

    pub fn find(&self, name: &str) -> Option<&Symbol<'s>> {
        self.index.get(name).map(|&index| &self.symbols[index])
    }

    /// The symbol of this name, which is made if it is new.
    pub fn symbol(&mut self, name: &Name) -> &mut Symbol<'s> {
        let index = *self.index.entry(name.text.clone()).or_insert_with(|| {
            self.symbols.push(Symbol {
                name: name.clone(),
                meaning: Meaning::Undecided,
                ty: None,
                dimensions: None,
                initial: None,
                is_dummy: false,
                in_common: false,
                saved: false,
                read_only: None,
                assigned: Assigned::Never,
            });
            self.symbols.len() - 1
        });
        &mut self.symbols[index]
    }

    pub fn symbol_of(&self, var: VarId) -> &Symbol<'s> {
        self.find(&self.routine[var].name).expect("every variable has a symbol")
    }

    pub fn meaning(&self, name: &str) -> Meaning {
        let bound = self.bindings.iter().rev().find(|(bound, _)| bound == name).map(|&(_, meaning)| meaning);
        bound.or_else(|| self.find(name).map(|symbol| symbol.meaning)).unwrap_or(Meaning::Undecided)
    }

    pub fn lent(&self, name: &str) -> Option<&'s Variable> {
        let lender = self.lender?;
        let usable = |lent: &&Variable| lent.ty != Type::Char && !lent.ty.is_address() && !lent.temporary;
        lender.lookup(name).map(|var| &lender[var]).filter(usable)
    }

    pub fn dimensions(&self, var: VarId) -> &[Dimension] {
        self.routine[var].dimensions()
    }
}

impl Checker<'_, '_> {
    /// A name's declared type, or else its implicit one.
    pub fn type_of(&mut self, name: &Name) -> Type {
        let declared = self.scope.find(&name.text).and_then(|symbol| symbol.ty).map(|(ty, _)| ty);
        if let Some(ty) = declared.or_else(|| self.scope.lent(&name.text).map(|lent| lent.ty)) {
            return ty;
        }
        let letter = name.text.as_bytes()[0];
        let error = match &self.scope.implicit[usize::from(letter - b'a')] {
            Implicit::Type(ty) => return *ty,
            Implicit::Refused(error) => error.clone().also(name.span, format!("so `{name}` has that type")),
            Implicit::None if self.file.is_hopeless() => return Type::Integer,
            Implicit::None => {
                let declared = self.scope.symbols.iter().filter(|symbol| symbol.ty.is_some());
                Diagnostic::error(name.span, format!("`{name}` is not declared"))
                    .label("IMPLICIT NONE gives it no type")
                    .help(format!("declare it, as in `integer {name}` or `real {name}`"))
                    .did_you_mean(&name.text, declared.map(|symbol| &symbol.name.text))
            }
        };
        // With a type, it is reported once; INTEGER suits the most places.
        self.file.report(error);
        self.scope.symbol(name).ty = Some((Type::Integer, name.span));
        Type::Integer
    }

    /// The variable of this name, which comes into being if the name has no meaning yet.
    pub fn variable(&mut self, name: &Name) -> Result<VarId> {
        let what = match self.scope.meaning(&name.text) {
            Meaning::Variable(var) => return Ok(var),
            Meaning::Undecided if self.names_this_routine(name) => "the name of this routine",
            Meaning::Undecided => return self.new_variable(name),
            Meaning::Constant(..) => "a constant",
            Meaning::Routine => "a routine",
            Meaning::Intrinsic => "an intrinsic function",
            Meaning::StatementFunction(_) => "a statement function",
            Meaning::Formal(..) => "an argument of the statement function",
        };
        let error = Diagnostic::error(name.span, format!("`{name}` is {what}, not a variable"));
        Err(match self.scope.find(&name.text).filter(|symbol| symbol.name.span != name.span) {
            Some(symbol) => error.also(symbol.name.span, "it first appears here"),
            None => error,
        })
    }

    fn names_this_routine(&self, name: &Name) -> bool {
        self.scope.unit.header.is_some_and(|header| {
            header.name.text == name.text && (header.kind == UnitKind::Subroutine || header.result.is_some())
        })
    }

    fn new_variable(&mut self, name: &Name) -> Result<VarId> {
        let ty = self.type_of(name);
        let symbol = self.scope.symbol(name);
        let is_declared = symbol.dimensions.is_some() || symbol.ty.is_some();
        let storage = if symbol.is_dummy { Storage::Reference } else { Storage::Local };
        let var = self.scope.routine.declare(Variable { storage, ..Variable::scalar(name.text.clone(), ty) });
        self.scope.symbol(name).meaning = Meaning::Variable(var);
        if let Some(Variable { shape: Shape::Array(lent), .. }) = self.scope.lent(&name.text).filter(|_| !is_declared) {
            let dimensions = lent.iter().map(|dimension| {
                let upper = dimension.upper.as_ref().map(|upper| self.borrowed(upper, name.span)).transpose()?;
                Ok(Dimension { lower: self.borrowed(&dimension.lower, name.span)?, upper })
            });
            self.scope.routine.var_mut(var).shape = Shape::Array(dimensions.collect::<Result<_>>()?);
        }
        Ok(var)
    }

    /// A bound of the lender's, in this routine's variables.
    fn borrowed(&mut self, bound: &Bound, span: Span) -> Result<Bound> {
        Ok(match (bound, self.scope.lender) {
            (Bound::Var(var), Some(lender)) if lender[*var].name.starts_with(|c: char| c.is_ascii_lowercase()) => {
                let var = self.variable(&Name { text: lender[*var].name.clone(), span })?;
                if !self.scope.routine[var].is_scalar() || !self.scope.routine[var].ty.is_integer() {
                    return Err(Diagnostic::error(
                        span,
                        "this array's bounds in the original mean something else here",
                    ));
                }
                Bound::Var(var)
            }
            (Bound::Var(_), _) => return Err(outside(span, "bounds with this spelling")),
            (Bound::Binary(op, left, right), _) => {
                Bound::Binary(*op, self.borrowed(left, span)?.into(), self.borrowed(right, span)?.into())
            }
            (Bound::Const(n), _) => Bound::Const(*n),
        })
    }

    /// Makes a name that a fragment subscripts, but never declares, an array that starts at 1 and has no end.
    pub fn undeclared_array(&mut self, name: &Name, rank: usize) -> Result<VarId> {
        let var = self.variable(name)?;
        if self.scope.routine[var].is_scalar() {
            let open = |upper| Dimension { lower: Bound::Const(1), upper };
            // After an error the shape serves only to keep later uses quiet.
            let dimensions = (1..rank).map(|_| open(Some(Bound::Const(i32::MAX.into())))).chain([open(None)]);
            self.scope.routine.var_mut(var).shape = Shape::Array(dimensions.collect());
            if rank > 1 {
                let bounds = vec!["n"; rank].join(", ");
                return Err(Diagnostic::error(
                    name.span,
                    format!("`{name}` has {rank} subscripts, so it must be declared"),
                )
                .label("where an element lies depends on the length of a column")
                .help(format!("declare it as in `dimension {name}({bounds})`, or as EXTERNAL if it is a function")));
            }
        }
        Ok(var)
    }
}
