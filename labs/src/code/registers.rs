//! What any assignment of registers must respect.

use do10_ir::{Cfg, Expr, Instr};
use do10_passes::analysis::intervals;
use itertools::Itertools;

use super::case::Fault;
use super::facts::{Table, line, names};
use crate::lab::Subject;

pub struct Pressure {
    variables: Vec<String>,
    /// Two variables that cannot share a register, and why.
    conflicts: Vec<(String, String, String)>,
    /// How many registers linear scan needs.
    most: usize,
}

impl Pressure {
    pub fn of(s: &Subject) -> Pressure {
        let liveness = s.facts().liveness(s.routine());
        let on_entry = names(s, liveness.live_in(Cfg::ENTRY)).into_iter().tuple_combinations();
        let mut conflicts = on_entry.map(|(a, b)| (a, b, "both are live on entry".to_owned())).collect_vec();
        for (id, row) in s.stmts().zip(s.statement_rows(liveness)) {
            let Instr::Assign { dest, value } = *s.instr(id) else { continue };
            // A copy may share with its source, as in Chaitin's allocator.
            let source = if let Expr::Copy(source) = value { source.var().map(|var| s.name(var)) } else { None };
            let dest = s.name(dest);
            for live in names(s, &row.exit).into_iter().filter(|live| *live != dest && Some(live) != source.as_ref()) {
                let why = format!("{} assigns `{dest}` while `{live}` is live", line(s, id));
                conflicts.push((dest.clone(), live, why));
            }
        }
        // In whole lines, which is the coarsest that a textbook counts.
        let spans = intervals(s.routine(), s.facts());
        let covering = |line| spans.iter().filter(|span| (span.start / 2..=span.end / 2).contains(&line)).count();
        let most = (0..s.routine().len()).map(covering).max().unwrap_or(0);
        Pressure { variables: spans.iter().map(|span| s.name(span.var)).collect(), conflicts, most }
    }

    pub fn allows_sharing(&self) -> bool {
        self.most < self.variables.len()
    }

    pub fn judge(&self, given: &Table) -> Result<(), Fault> {
        let Pressure { variables, conflicts, most } = self;
        if let Some(name) = variables.iter().find(|name| given.get(*name).is_none_or(|registers| registers.len() != 1))
        {
            return Err(Fault::new("leaves a variable without a register", format!("`{name}` needs exactly one.")));
        }
        if let Some((a, b, why)) = conflicts.iter().find(|(a, b, _)| given[a] == given[b]) {
            let words = format!("`{a}` and `{b}` share a register, but {why}.");
            return Err(Fault::new("puts two live values in one register", words));
        }
        let used = variables.iter().map(|name| &given[name]).unique().count();
        let words =
            format!("It uses {used}, and {most} will do: a register is free again once its interval has ended.");
        if used > *most { Err(Fault::new("uses too many registers", words)) } else { Ok(()) }
    }
}
