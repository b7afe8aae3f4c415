//! The names of one routine. Declarations say things about a name; its first use settles what it is.

use std::collections::BTreeSet;
use std::rc::Rc;

use do10_ir::{Bound, Dimension, Routine, RoutineId, Shape, Span, Storage, Type, Value, VarId, Variable};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};

use super::Checker;
use super::arrays::{Forall, Masks};
use super::blocks::Nested;
use super::storage::Given;
use super::units::Unit;
use crate::Diagnostic;
use crate::fortran::syntax::{self, Intent, Name, Statement, UnitKind, Use};
use crate::fortran::typed::{Block, Body, StatementFunction};
use crate::fortran::{Result, outside};

pub(crate) struct Scope<'s> {
    pub unit: &'s Unit,
    pub routine: Routine,
    /// In the order of their first mention.
    pub symbols: Vec<Symbol<'s>>,
    index: FxHashMap<SmolStr, usize>,
    /// By first letter.
    pub implicit: [Implicit<'s>; 26],
    /// The original that this may replace, whose declarations it takes where it has none.
    lender: Option<&'s Routine>,

    pub uses: Vec<&'s Use>,
    /// In a module, which names are public, and whether the rest are private.
    pub access: FxHashMap<SmolStr, bool>,
    pub is_private: bool,
    /// Its variables for those of other scopes, by their scope's index and their identity there.
    pub imports: FxHashMap<(usize, VarId), VarId>,
    /// The variables that a host shares with its internal routines, and those routines.
    pub captured: Vec<VarId>,
    pub internals: FxHashSet<RoutineId>,
    /// It is one of those routines, and has such variables.
    pub is_internal: bool,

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
    /// The arrays that are allocated on entry, in the order in which their bounds can be worked out.
    pub automatic: Vec<VarId>,
    dynamic: FxHashMap<VarId, Variable>,
    /// How many variables have been generated.
    generated: usize,

    pub given: Vec<Given>,
    pub prologue: Block,
    pub nested: Nested,
    pub epilogue: Block,
    /// The statement in hand, with what must run before it and after it.
    pub span: Span,
    pub before: Block,
    pub after: Block,
    /// The open WHERE and FORALL constructs.
    pub masks: Vec<Masks>,
    pub foralls: Vec<Forall>,
    pub scalarised: FxHashMap<Span, Vec<String>>,

    /// Names that hide the routine's own for a while: a statement function's arguments, or the counters of a DATA.
    pub bindings: Vec<(SmolStr, Meaning)>,
    /// The variables of the open DO loops.
    pub counters: Vec<(VarId, Span)>,
    /// The variables that serve as units of I/O, with the unit that each must be.
    pub units: Vec<(VarId, i64, Span)>,
}

#[derive(Clone)]
pub(crate) struct Symbol<'s> {
    pub name: Name,
    pub meaning: Meaning,
    /// With where it was declared.
    pub ty: Option<(Type, Span)>,
    pub dimensions: Option<&'s [syntax::Expr]>,
    pub length: Option<&'s syntax::Expr>,
    /// Whether its variable has been given those two.
    pub is_shaped: bool,
    pub initial: Option<&'s syntax::Expr>,
    /// The elements of a constant array or text.
    pub values: Option<Rc<[Value]>>,
    pub intent: Option<Intent>,
    pub is_optional: bool,
    /// It is an argument with VALUE.
    pub is_copied: bool,
    pub is_allocatable: bool,
    pub is_equivalenced: bool,
    pub has_assumed_shape: bool,
    /// It lies on the heap.
    pub is_dynamic: bool,
    /// The length of a dynamic array's texts, if that is a constant.
    pub fixed_length: Option<i64>,
    /// The variables that are passed along with it: its length and extents, or its descriptor if it is dynamic.
    pub hidden: Vec<VarId>,
    /// The flags of an ALLOCATABLE array, and of an OPTIONAL argument.
    pub allocated: Option<VarId>,
    pub present: Option<VarId>,
    /// The scope that it really belongs to, and its variable there.
    pub origin: Option<(usize, VarId)>,
    /// Other scopes use it: through an area, or as an argument.
    pub is_shared: bool,
    pub is_captured: bool,
    pub is_dummy: bool,
    pub in_common: bool,
    pub saved: bool,
    /// Why it may not be assigned.
    pub read_only: Option<&'static str>,
    /// The values that the routine gives it, which tell whether it can be a standard unit.
    pub assigned: Assigned,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Assigned {
    Never,
    Only(i64),
    Variously,
}

#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    Undecided,
    Variable(VarId),
    Constant(Value, Type),
    /// Named by EXTERNAL, or called.
    Routine,
    /// A routine that its host or an interface makes known, by the index of its signature.
    Procedure(usize),
    Generic(usize),
    /// An argument that is a routine: the variable with its tag, and its interface.
    Dummy(VarId, Option<usize>),
    Intrinsic,
    StatementFunction(usize),
    Formal(usize, Type),
}

#[derive(Clone)]
pub(crate) enum Implicit<'s> {
    Type(Type),
    /// CHARACTER, with its length.
    Text(Option<&'s syntax::Expr>),
    /// A type outside the subset, which is harmless until a name takes it.
    Refused(Box<Diagnostic>),
    None,
}

impl<'s> Scope<'s> {
    pub(super) fn new(unit: &'s Unit, lender: Option<&'s Routine>) -> Scope<'s> {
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
            uses: Vec::new(),
            access: FxHashMap::default(),
            is_private: false,
            imports: FxHashMap::default(),
            captured: Vec::new(),
            internals: FxHashSet::default(),
            is_internal: false,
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
            automatic: Vec::new(),
            dynamic: FxHashMap::default(),
            generated: 0,
            given: Vec::new(),
            prologue: Block::new(),
            nested: Nested::default(),
            epilogue: Block::new(),
            span: unit.span,
            before: Block::new(),
            after: Block::new(),
            masks: Vec::new(),
            foralls: Vec::new(),
            scalarised: FxHashMap::default(),
            bindings: Vec::new(),
            counters: Vec::new(),
            units: Vec::new(),
        }
    }

    pub(crate) fn into_body(mut self, routine: RoutineId, called: bool) -> (Routine, Body) {
        self.arrays.retain(|&var| !self.routine[var].is_scalar());
        let body = Body {
            routine,
            block: self.nested.block,
            epilogue: self.epilogue,
            result: self.result.filter(|_| self.routine.returns.is_some()),
            statement_functions: self.statement_functions,
            targets: self.nested.targets,
            arrays: self.arrays,
            transferred: self.transferred,
            dynamic: self.dynamic,
            captured: self.captured,
            internals: self.internals,
            called,
            jumps_inward: self.nested.jumps_inward,
            scalarised: self.nested.scalarised,
            header: self.unit.span,
            end: self.unit.end.as_ref().map_or(self.unit.span, |end| end.span),
        };
        (self.routine, body)
    }

    pub(crate) fn turn_dynamic_arrays_into_addresses(&mut self) {
        for var in self.routine.vars().keys() {
            if self.symbol_of(var).is_dynamic {
                let variable = self.routine.var_mut(var);
                self.dynamic.insert(var, variable.clone());
                (variable.ty, variable.shape) = (variable.ty.address(), Shape::Scalar);
            }
        }
    }

    /// A name such as `i.3`, which no variable of the source can have.
    pub(crate) fn generated_name(&mut self, stem: &str) -> SmolStr {
        loop {
            self.generated += 1;
            let name = format_smolstr!("{stem}.{}", self.generated);
            if !self.index.contains_key(&name) {
                return name;
            }
        }
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Symbol<'s>> {
        self.index.get(name).map(|&index| &self.symbols[index])
    }

    /// The symbol of this name, which is made if it is new.
    pub(crate) fn symbol(&mut self, name: &Name) -> &mut Symbol<'s> {
        let index = *self.index.entry(name.text.clone()).or_insert_with(|| {
            self.symbols.push(Symbol::new(name.clone()));
            self.symbols.len() - 1
        });
        &mut self.symbols[index]
    }

    pub(crate) fn symbol_of(&self, var: VarId) -> &Symbol<'s> {
        self.find(&self.routine[var].name).expect("every variable has a symbol")
    }

    pub(crate) fn symbol_of_mut(&mut self, var: VarId) -> &mut Symbol<'s> {
        &mut self.symbols[self.index[&self.routine[var].name]]
    }

    pub(crate) fn meaning(&self, name: &str) -> Meaning {
        let bound = self.bindings.iter().rev().find(|(bound, _)| bound == name).map(|&(_, meaning)| meaning);
        bound.or_else(|| self.find(name).map(|symbol| symbol.meaning)).unwrap_or(Meaning::Undecided)
    }

    pub(crate) fn lent(&self, name: &str) -> Option<&'s Variable> {
        let lender = self.lender?;
        let usable = |lent: &&Variable| lent.ty != Type::Char && !lent.ty.is_address() && !lent.temporary;
        lender.lookup(name).map(|var| &lender[var]).filter(usable)
    }

    pub(crate) fn dimensions(&self, var: VarId) -> &[Dimension] {
        self.routine[var].dimensions()
    }

    /// Those that the source gives subscripts for, which leaves out the letters of a text.
    pub(crate) fn axes(&self, var: VarId) -> &[Dimension] {
        self.dimensions(var).get(usize::from(self.routine[var].ty == Type::Char)..).unwrap_or_default()
    }
}

impl<'s> Symbol<'s> {
    fn new(name: Name) -> Symbol<'s> {
        Symbol {
            name,
            meaning: Meaning::Undecided,
            ty: None,
            dimensions: None,
            length: None,
            is_shaped: false,
            initial: None,
            values: None,
            intent: None,
            is_optional: false,
            is_copied: false,
            is_allocatable: false,
            is_equivalenced: false,
            has_assumed_shape: false,
            is_dynamic: false,
            fixed_length: None,
            hidden: Vec::new(),
            allocated: None,
            present: None,
            origin: None,
            is_shared: false,
            is_captured: false,
            is_dummy: false,
            in_common: false,
            saved: false,
            read_only: None,
            assigned: Assigned::Never,
        }
    }

    /// As another scope sees it, which has no say in its storage.
    pub(crate) fn borrowed(self) -> Symbol<'s> {
        let Symbol { name, ty, dimensions, length, values, is_equivalenced, is_dynamic, fixed_length, .. } = self;
        let Symbol { hidden, allocated, present, read_only, .. } = self;
        let plain = Symbol { is_shaped: true, assigned: Assigned::Variously, ..Symbol::new(name) };
        Symbol {
            ty,
            dimensions,
            length,
            values,
            is_equivalenced,
            is_dynamic,
            fixed_length,
            hidden,
            allocated,
            present,
            read_only,
            ..plain
        }
    }
}

impl Checker<'_, '_> {
    /// A name's declared type, or else its implicit one.
    pub(crate) fn type_of(&mut self, name: &Name) -> Type {
        if let Meaning::Variable(var) = self.meaning(name, true)
            && self.scope.symbol_of(var).origin.is_some()
        {
            return self.scope.routine[var].ty;
        }
        let declared = self.scope.find(&name.text).and_then(|symbol| symbol.ty).map(|(ty, _)| ty);
        if let Some(ty) = declared.or_else(|| self.scope.lent(&name.text).map(|lent| lent.ty)) {
            return ty;
        }
        let letter = name.text.as_bytes()[0];
        let error = match &self.scope.implicit[usize::from(letter - b'a')] {
            Implicit::Type(ty) => return *ty,
            &Implicit::Text(length) => {
                let symbol = self.scope.symbol(name);
                symbol.length = symbol.length.or(length);
                return Type::Char;
            }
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
    pub(crate) fn variable(&mut self, name: &Name) -> Result<VarId> {
        let var = self.bare_variable(name)?;
        self.shape(var)?;
        Ok(var)
    }

    /// The same, though it may still lack its bounds.
    pub(crate) fn bare_variable(&mut self, name: &Name) -> Result<VarId> {
        let what = match self.meaning(name, false) {
            Meaning::Variable(var) => return Ok(var),
            Meaning::Undecided if self.names_this_routine(name) => "the name of this routine",
            Meaning::Undecided => return self.new_variable(name),
            Meaning::Constant(..) => "a constant",
            Meaning::Routine | Meaning::Procedure(_) | Meaning::Generic(_) | Meaning::Dummy(..) => "a routine",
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
        self.scope.unit.header.as_ref().is_some_and(|header| {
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
    pub(crate) fn undeclared_array(&mut self, name: &Name, rank: usize) -> Result<VarId> {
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
