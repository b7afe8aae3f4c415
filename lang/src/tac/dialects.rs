//! The intermediate codes of other courses: the one that do10 reads, and those that it can only name.

use do10_ir::RoutineKind;

use super::outline::Unit;
use super::syntax::{Action, Node, Passing, Statement};
use crate::Diagnostic;

/// After `FUNCTION f :`, the `PARAM`s are the routine's own parameters, and `main` is where a run starts.
pub(crate) fn close_headers(units: &mut [Unit]) {
    let has_fragment =
        units.iter().any(|unit| unit.header.as_ref().is_none_or(|it| it.kind != RoutineKind::Subprogram));
    for unit in units {
        let Some(header) = unit.header.as_mut().filter(|header| header.is_open) else { continue };
        if header.name.text == "main" && !has_fragment {
            header.kind = RoutineKind::Main;
        }
        // A routine that counts the arguments of its calls passes them by `param`, as the rest of 3AC does.
        let is_arg = |statement: &Statement| matches!(statement.action, Action::Param { is_reversed: true });
        if unit.statements.iter().any(counts_arguments) && !unit.statements.iter().any(is_arg) {
            continue;
        }
        for statement in &mut unit.statements {
            let Action::Param { is_reversed: false } = statement.action else { break };
            let Node::Name(name) = &statement.operands[0].node else { break };
            header.params.push((name.clone(), false));
            (statement.action, statement.operands) = (Action::Passed, Vec::new());
        }
    }
}

fn counts_arguments(statement: &Statement) -> bool {
    statement.operands.last().is_some_and(|last| matches!(last.node, Node::CallByName(_, Passing::Params(Some(1..)))))
}

/// One message in place of many, if a line that could not be read gives its dialect away.
pub(crate) fn foreign(text: &str, errors: &[Diagnostic]) -> Option<Diagnostic> {
    errors.iter().find_map(|error| {
        let at = error.span.range().start;
        let start = text.get(..at)?.rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next()?;
        let (name, help) = dialect_of(line)?;
        let span = start + line.len() - line.trim_start().len()..start + line.trim_end().len();
        Some(Diagnostic::error(span, format!("this is {name}, which do10 does not read")).help(help))
    })
}

fn dialect_of(line: &str) -> Option<(&'static str, &'static str)> {
    const DECAF: [&str; 7] = ["BeginFunc", "EndFunc", "PushParam", "PopParams", "LCall", "ACall", "VTable"];
    const ILOC: [&str; 19] = [
        "load", "store", "cload", "cstore", "add", "sub", "rsub", "mult", "div", "lshift", "rshift", "and", "or",
        "xor", "i2i", "cmp_", "comp", "cbr", "jump",
    ];
    let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
    if words.any(|word| DECAF.contains(&word)) {
        let help = "write `function f(a)` … `end` for `BeginFunc` … `EndFunc`, and `x = call f(a)` for `PushParam` and `LCall`";
        return Some(("Decaf's TAC", help));
    }
    let operation = line.rsplit(':').next()?.split_whitespace().find(|word| word.starts_with(char::is_alphabetic))?;
    let has_arrow = line.contains('⇒') || line.contains("=>") || operation.starts_with("cbr");
    (has_arrow && ILOC.iter().any(|stem| operation.starts_with(stem)))
        .then_some(("ILOC", "write `r3 = r1 + r2` for `add r1, r2 => r3`, and `if r1 goto L1 else goto L2` for `cbr`"))
}
