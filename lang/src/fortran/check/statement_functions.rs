//! One-line functions such as `area(r) = 3.14 * r**2`, which lowering writes out where they are used.

use super::Checker;
use super::scope::{Implicit, Meaning};
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::syntax::{Action, Expr, ExprKind, Kind, Name};
use crate::fortran::typed::{self, Primary, StatementFunction};

/// Operands in a statement function, with the ones that it uses written out.
const MAX_INLINE_SIZE: usize = 500;

impl Checker<'_, '_> {
    /// Whether `f(x, y) = …`, before any executable statement, defines a function.
    pub(crate) fn defines_function(&mut self, target: &Expr) -> bool {
        let ExprKind::Apply(apply) = &target.kind else { return false };
        self.meaning(&apply.name, true);
        let scope = &self.scope;
        let is_array = scope.find(&apply.name.text).is_some_and(|symbol| symbol.dimensions.is_some());
        let is_integer = |name: &str| match (scope.find(name).and_then(|symbol| symbol.ty), scope.lent(name)) {
            (Some((ty, _)), _) => ty.is_integer(),
            (None, Some(lent)) => lent.ty.is_integer(),
            _ => {
                matches!(scope.implicit[usize::from(name.as_bytes()[0] - b'a')], Implicit::Type(ty) if ty.is_integer())
            }
        };
        let names = apply.args.iter().map(|arg| if let ExprKind::Name(name) = &arg.kind { Some(name) } else { None });
        let Some(names) = names.collect::<Option<Vec<_>>>().filter(|_| !is_array && !apply.square) else {
            return false;
        };
        // On a slide, `a(i) = 0` sets an element of an array that nobody declared.
        !scope.unit.is_fragment() || names.is_empty() || !names.iter().all(|name| is_integer(name))
    }

    pub(crate) fn statement_functions(&mut self) {
        for statement in std::mem::take(&mut self.scope.definitions) {
            if let Kind::Action(Action::Assign(target, value)) = &statement.kind
                && let Some((name, Some(formals))) = target.reference()
            {
                self.attempt(|this| this.statement_function(&name, formals, value));
                self.scope.bindings.clear();
            }
        }
    }

    fn statement_function(&mut self, name: &Name, written: &[Expr], value: &Expr) -> Result<()> {
        if matches!(self.scope.find(&name.text).and_then(|symbol| symbol.ty), Some((do10_ir::Type::Char, _))) {
            return Err(crate::fortran::outside(name.span, "statement functions of text"));
        } else if !matches!(self.scope.meaning(&name.text), Meaning::Undecided) {
            return Err(self.not_an_array(name, written.len()));
        }
        let mut formals = Vec::new();
        for (formal, _) in written.iter().filter_map(Expr::reference) {
            let ty = self.type_of(&formal);
            if ty == do10_ir::Type::Char {
                return Err(crate::fortran::outside(formal.span, "statement functions of text"));
            }
            self.scope.bindings.push((formal.text.clone(), Meaning::Formal(formals.len(), ty)));
            formals.push((formal.text, ty));
        }
        let ty = self.type_of(name);
        let checked = self.converted(value, ty)?.cast(ty);
        let size = self.inline_size(&checked);
        if size > MAX_INLINE_SIZE {
            let message =
                format!("`{name}` is too large: the limit for a statement function is {MAX_INLINE_SIZE} operands");
            return Err(Diagnostic::error(name.span, message).help("make it a FUNCTION"));
        }
        self.scope.symbol(name).meaning = Meaning::StatementFunction(self.scope.statement_functions.len());
        self.scope.statement_functions.push(StatementFunction {
            name: name.text.clone(),
            formals,
            value: checked,
            size,
        });
        Ok(())
    }

    fn inline_size(&self, expr: &typed::Expr) -> usize {
        let mut size = 0;
        expr.each_primary(&mut |primary| match primary {
            Primary::Inline(function, _) => size += 1 + self.scope.statement_functions[*function].size,
            _ => size += 1,
        });
        size
    }
}
