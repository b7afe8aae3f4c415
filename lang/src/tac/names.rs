//! Decides what each name means: a scalar, an array, a keyword, an intrinsic or a routine.

use do10_ir::text::counted;
use do10_ir::{
    AreaId, BinaryOp, Bound, Dimension, Program, Routine, RoutineId, RoutineKind, Shape, Storage, Type, UnaryOp, Value,
    VarId, Variable, Wanted, is_temporary_name,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::outline::Unit;
use super::syntax::{Declarator, Name, Node, Passing, Tree};
use super::usage::{Usage, keyword};
use super::{Outcome, areas, each, each_one, expression};
use crate::{Diagnostic, suggest};

/// Declares every unit's variables, and leaves no names in its statements.
pub(crate) fn resolve(
    program: &mut Program,
    units: &mut [Unit],
    lender: Option<&Program>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Vec<Diagnostic>> {
    let callable = program.routines.iter().filter(|(_, routine)| routine.kind != RoutineKind::Fragment);
    let routines = callable.map(|(id, routine)| (routine.name.clone(), id)).collect();
    let mut file = File { areas: areas::by_name(program), tenants: FxHashMap::default(), routines, program, warnings };
    for name in units.iter().flat_map(|unit| &unit.externals) {
        file.routine(&name.text);
    }
    each(units, |unit| {
        let lent = lender.and_then(|lender| lender.routines.get(unit.id));
        let usage = Usage::of(unit, lent);
        let mut scope = Scope { id: unit.id, file: &mut file, usage, lent };
        scope.declare(unit)?;
        each_one(unit.statements.iter_mut().flat_map(|statement| &mut statement.operands), |tree| scope.resolve(tree))
    })
}

struct File<'a> {
    program: &'a mut Program,
    routines: FxHashMap<SmolStr, RoutineId>,
    areas: FxHashMap<SmolStr, AreaId>,
    /// The type of the first variable in each area.
    tenants: FxHashMap<AreaId, do10_ir::Type>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl File<'_> {
    /// A routine that the file does not define is external.
    fn routine(&mut self, name: &SmolStr) -> RoutineId {
        let external = || self.program.routines.push(Routine::new(name.clone(), RoutineKind::External));
        *self.routines.entry(name.clone()).or_insert_with(external)
    }
}

struct Scope<'a, 'b> {
    file: &'a mut File<'b>,
    id: RoutineId,
    usage: Usage,
    lent: Option<&'a Routine>,
}

impl Scope<'_, '_> {
    fn routine(&mut self) -> &mut Routine {
        &mut self.file.program.routines[self.id]
    }

    /// A declaration comes first, then the lender's variable of that name, then what the name's uses suggest.
    fn declare(&mut self, unit: &mut Unit) -> Result<(), Vec<Diagnostic>> {
        each_one(&unit.declarators, |Declarator { name, ty, temporary, cells, dimensions, .. }| {
            if self.routine().lookup(&name.text).is_some() {
                return Err(Diagnostic::error(name.span, format!("`{}` is declared twice", name.text)));
            }
            let shape = if *cells || !dimensions.is_empty() { Shape::Cells } else { Shape::Scalar };
            let scalar = Variable::scalar(name.text.clone(), ty.unwrap_or(Type::Integer));
            let var = self.routine().declare(Variable { shape, temporary: *temporary, ..scalar });
            if ty.is_none() {
                unit.untyped.push(var);
            }
            Ok(())
        })?;
        if let Some(lent) = self.lent {
            self.borrow(lent, unit);
        }
        for name in std::mem::take(&mut self.usage.names) {
            if self.lookup(&name).is_none() {
                let used = self.usage.uses[&name];
                let shape = if used.indexed && !used.assigned { Shape::Cells } else { Shape::Scalar };
                let temporary = is_temporary_name(&name);
                unit.untyped.push(self.routine().declare(Variable {
                    shape,
                    temporary,
                    ..Variable::scalar(name, Type::Integer)
                }));
            }
        }
        for name in unit.inputs.iter_mut().chain(&mut unit.results).flatten() {
            let var = self.var(name);
            name.text = self.routine()[var].name.clone();
        }
        each_one(&mut unit.declarators, |declarator| self.lay_out(declarator))?;
        let mut seen = FxHashSet::default();
        each_one(unit.header.iter().flat_map(|header| &header.params), |(name, by_reference)| {
            let (var, routine) = (self.var(name), self.routine());
            let problem = match &routine[var] {
                _ if !seen.insert(var) => "is a parameter twice",
                Variable { storage: Storage::Area { .. }, .. } => "is a parameter, so it cannot be in an area",
                variable if !by_reference && !variable.is_scalar() => "is an array, so it needs `&` to be passed",
                _ => {
                    routine.var_mut(var).storage = if *by_reference { Storage::Reference } else { Storage::Local };
                    routine.params.push(var);
                    return Ok(());
                }
            };
            Err(Diagnostic::error(name.span, format!("`{}` {problem}", name.text)))
        })
    }

    /// Takes the lender's variables, but for its temporaries, which the text may use in its own way.
    fn borrow(&mut self, lent: &Routine, unit: &mut Unit) {
        let bounds = lent.vars().values().flat_map(Variable::bound_variables);
        let needed: FxHashSet<_> = bounds.chain(lent.results.iter().chain(&lent.params).copied()).collect();
        let routine = self.routine();
        let mut arrays = Vec::new();
        for (var, variable) in lent.vars() {
            if (!variable.temporary || needed.contains(&var)) && routine.lookup(&variable.name).is_none() {
                let storage = if variable.storage == Storage::Reference { Storage::Local } else { variable.storage };
                arrays.push(routine.declare(Variable { storage, version_of: None, ..variable.clone() }));
            }
        }
        for array in arrays {
            let mut shape = routine[array].shape.clone();
            if let Shape::Array(dimensions) = &mut shape {
                let bounds = dimensions.iter_mut().flat_map(|d| d.upper.iter_mut().chain([&mut d.lower]));
                for bound in bounds {
                    rebind(bound, lent, routine);
                }
            }
            routine.var_mut(array).shape = shape;
        }
        if routine.kind == RoutineKind::Fragment {
            unit.results
                .get_or_insert_with(|| lent.results.iter().map(|&var| Name::supplied(&lent[var].name)).collect());
        }
    }

    fn lay_out(&mut self, declarator: &mut Declarator) -> Outcome<()> {
        let (name, var) = (&declarator.name, self.var(&declarator.name));
        if declarator.dimensions.iter().rev().skip(1).any(|(_, upper)| upper.is_none()) {
            return Err(Diagnostic::error(name.span, "only an array's last upper bound can be `*`"));
        }
        let mut dimensions = Vec::new();
        for (lower, upper) in &mut declarator.dimensions {
            let [lower, upper] = [lower, upper]
                .map(|tree| tree.as_mut().map(|tree| self.resolve(tree).and_then(|()| self.bound(tree))).transpose());
            dimensions.push(Dimension { lower: lower?.unwrap_or(Bound::Const(1)), upper: upper? });
        }
        if !dimensions.is_empty() {
            self.routine().var_mut(var).shape = Shape::Array(dimensions.into());
        }
        let Some(at) = &declarator.at else { return Ok(()) };
        let Some((ty, bytes)) = declarator.ty.zip(self.routine()[var].bytes()) else {
            return Err(Diagnostic::error(name.span, "a variable in an area needs a stated type and constant bounds"));
        };
        let area = areas::locate(self.file.program, &self.file.areas, at, bytes)?;
        // Otherwise a number could be made to pass for an address.
        let (first, room) = (*self.file.tenants.entry(area).or_insert(ty), &self.file.program.areas[area]);
        if (ty.is_address() || first.is_address())
            && (ty != first || room.bytes != ty.size() || !room.initial.is_empty())
        {
            return Err(Diagnostic::error(name.span, "an area that holds an address can hold nothing else"));
        }
        self.routine().var_mut(var).storage = Storage::Area { area, offset: at.offset };
        Ok(())
    }

    fn bound(&self, tree: &Tree) -> Outcome<Bound> {
        let operand = |index: usize| self.bound(&tree.args[index]).map(Box::new);
        Ok(match (&tree.node, expression::constant(tree)?) {
            (_, Some(Value::Int(n))) => Bound::Const(n),
            (Node::Var(var), _) if self.file.program[self.id][*var].is_scalar() => Bound::Var(*var),
            (Node::Unary(UnaryOp::Neg), _) => Bound::Binary(BinaryOp::Sub, Box::new(Bound::Const(0)), operand(0)?),
            (Node::Binary(op), _) if op.result(Type::Integer, Type::Integer).is_some_and(Type::is_integer) => {
                Bound::Binary(*op, operand(0)?, operand(1)?)
            }
            _ => return Err(Diagnostic::error(tree.span, "a bound is made of integers, variables and arithmetic")),
        })
    }

    /// A lender's names are in lower case if it is Fortran, and `SUM` then means `sum`, unless the text has both.
    fn lookup(&self, name: &str) -> Option<VarId> {
        let routine = &self.file.program[self.id];
        routine.lookup(name).or_else(|| {
            let lower = self.lent.map(|_| name.to_lowercase())?;
            routine.lookup(&lower).filter(|_| !self.usage.uses.contains_key(&*lower))
        })
    }

    fn var(&self, name: &Name) -> VarId {
        self.lookup(&name.text).expect("every name in the text has a variable")
    }

    fn resolve(&mut self, tree: &mut Tree) -> Outcome<()> {
        for arg in &mut tree.args {
            self.resolve(arg)?;
        }
        tree.node = match &tree.node {
            Node::Name(name) => match keyword(&name.text) {
                Some(meaning) if !name.quoted && !self.usage.uses[&name.text].claimed => meaning,
                _ => Node::Var(self.var(name)),
            },
            Node::Apply(name) => match expression::constant(tree)? {
                Some(value) => {
                    tree.args.clear();
                    Node::Const(value)
                }
                None => self.function(name, tree.args.len())?,
            },
            Node::CallByName(name, passing) => Node::Call(self.callee(name), *passing),
            _ => return Ok(()),
        };
        Ok(())
    }

    fn function(&mut self, name: &Name, count: usize) -> Outcome<Node> {
        // The file's own routine hides an intrinsic that few programs know of.
        let lower = name.text.to_lowercase();
        let is_hidden = do10_ir::is_rare_function(&lower) && self.file.routines.contains_key(lower.as_str());
        let meaning = if is_hidden { None } else { intrinsic(&lower) };
        let Some((node, wanted)) = meaning else {
            let text = &name.text;
            if let Some(&callee) = self.file.routines.get(text) {
                return Ok(Node::Call(callee, Passing::Listed));
            }
            let known = UnaryOp::ALL.iter().map(|op| op.spelling()).chain(BinaryOp::ALL.iter().map(|op| op.spelling()));
            return Err(Diagnostic::error(name.span, format!("`{text}` is not a function that do10 knows"))
                .help(format!("write `{text}[…]` for an array's element, or `call {text}(…)` for a routine"))
                .did_you_mean(text, known));
        };
        let own =
            self.file.routines.get(&name.text).map(|_| format!("to call your own, write `call {}(…)`", name.text));
        let has_default =
            count == 1 && name.text.starts_with("input") && matches!(node, Node::Input { wanted: Wanted::Value, .. });
        if count != wanted && !has_default {
            let message = format!("`{}` takes {}, not {count}", name.text, counted(wanted, "argument"));
            let error = Diagnostic::error(name.span, message);
            return Err(if let Some(help) = own { error.help(help) } else { error });
        }
        if let Some(help) = own {
            let message = format!("this is the intrinsic `{}`, not the routine in this file", name.text);
            self.file.warnings.push(Diagnostic::warning(name.span, message).help(help));
        }
        Ok(node)
    }

    fn callee(&mut self, name: &Name) -> RoutineId {
        /// Among this many routines or more, none is searched for a likely slip.
        const TOO_MANY_TO_SEARCH: usize = 100;
        let File { routines, warnings, .. } = &mut *self.file;
        if !routines.contains_key(&name.text)
            && routines.len() < TOO_MANY_TO_SEARCH
            && let Some(near) = suggest(&name.text, routines.keys())
        {
            let warning = Diagnostic::warning(name.span, format!("`{}` is not defined in this file", name.text));
            warnings.push(warning.help(format!("did you mean `{near}`? If not, write `external {}`", name.text)));
        }
        self.file.routine(&name.text)
    }
}

fn rebind(bound: &mut Bound, lent: &Routine, routine: &Routine) {
    match bound {
        Bound::Const(_) => {}
        Bound::Var(var) => *var = routine.lookup(&lent[*var].name).expect("a bound's variables are borrowed too"),
        Bound::Binary(_, left, right) => {
            rebind(left, lent, routine);
            rebind(right, lent, routine);
        }
    }
}

pub(crate) fn is_intrinsic(name: &str) -> bool {
    intrinsic(name).is_some()
}

/// A function's meaning, and how many arguments it takes.
fn intrinsic(name: &str) -> Option<(Node, usize)> {
    let name = match name {
        "addr" => return Some((Node::AddressOf, 1)),
        "alloc" | "allocate" => return Some((Node::Alloc { in_bytes: name == "allocate" }, 1)),
        "input" | "inputln" | "read" => return Some((Node::input(name == "inputln"), 0)),
        _ if let Some(wanted) = Wanted::SPECIAL.into_iter().find(|wanted| wanted.spelling(false) == name) => {
            return Some((Node::Input { ends_line: false, wanted }, wanted.takes_length().into()));
        }
        "inttoreal" | "inttofloat" | "int2real" | "real" | "float" => "cvttoreal",
        "realtoint" | "floattoint" | "int" => "cvttoint",
        "dble" => "cvttodouble",
        "char" => "cvttochar",
        "mod" => "%",
        "pow" => "**",
        name => name,
    };
    let unary = UnaryOp::ALL.iter().find(|op| op.spelling() == name).map(|&op| (Node::Unary(op), 1));
    unary.or_else(|| BinaryOp::ALL.iter().find(|op| op.spelling() == name).map(|&op| (Node::Binary(op), 2)))
}
