//! Several routines, as the task on calls gives them.

use std::fmt::{self, Display, Formatter};

use do10_ir::{Call, Cfg, Instr, Operand, Program, Routine, RoutineKind, StmtId, Storage};
use itertools::Itertools;
use serde::Serialize;

use super::{Atom, Statement};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct RoutineDocument {
    name: String,
    params: Vec<String>,
    statements: Vec<Statement>,
}

impl RoutineDocument {
    /// `None` unless it has a body with no jumps, and takes and passes every variable by reference.
    pub(super) fn of(program: &Program, routine: &Routine) -> Option<RoutineDocument> {
        let is_by_reference = routine.params.iter().all(|&param| routine[param].storage == Storage::Reference);
        let is_unit = matches!(routine.kind, RoutineKind::Main | RoutineKind::Subprogram);
        if !is_unit || !is_by_reference || routine.instrs().any(Instr::is_jump) {
            return None;
        }
        let cfg = Cfg::new(routine);
        let statement = |id: StmtId| match &routine[id].instr {
            Instr::Call(call) => Some(Statement { line: cfg.position(id) + 1, ..of_call(program, routine, call)? }),
            _ => Statement::of(routine, &cfg, id),
        };
        Some(RoutineDocument {
            name: routine.name.to_string(),
            params: routine.params.iter().map(|&param| routine[param].name.to_string()).collect(),
            statements: routine.stmts().map(statement).collect::<Option<_>>()?,
        })
    }
}

fn of_call(program: &Program, routine: &Routine, call: &Call) -> Option<Statement> {
    let atom = |operand: Operand| match operand {
        Operand::Addr(var) => Some(Atom::Name(routine[var].name.to_string())),
        _ => operand.int().map(Atom::Number),
    };
    let args = call.args.iter().map(|arg| atom(arg.value)).collect::<Option<_>>()?;
    let target = Some(program[call.callee].name.to_string());
    call.dest.is_none().then(|| Statement { op: "call".into(), args, target, ..Statement::default() })
}

/// As 3AC that reads back.
impl Display for RoutineDocument {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.name.as_str() {
            "main" => writeln!(f, "program main")?,
            name => writeln!(f, "subroutine {name}({})", self.params.iter().map(|it| format!("&{it}")).format(", "))?,
        }
        for statement in &self.statements {
            writeln!(f, "{statement}")?;
        }
        writeln!(f, "end")
    }
}

impl Atom {
    /// As a call has it.
    pub(super) fn passed(&self) -> String {
        if let Atom::Name(name) = self { format!("&{name}") } else { self.to_string() }
    }
}
