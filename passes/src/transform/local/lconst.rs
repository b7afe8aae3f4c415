//! Local constant propagation and folding (Gries, *Compiler Construction for Digital Computers*).
//!
//! Go down the block with a table of the variables whose values are known. Put those values in, and do at compile
//! time any operation whose operands are all constants. Whatever may write a variable takes it out of the table.
//!
//! ```text
//! a = 1              a = 1
//! b = a + 2    =>    b = 3
//! ```

use do10_ir::{Cfg, Editor, Expr, Instr, Operand, Routine, SecondaryMap, StmtId, Value, VarId, because};
use itertools::Itertools;

use crate::analysis::Aliases;
use crate::pass::{Context, Pass};
use crate::rewrite;

pub(crate) const PASS: Pass = Pass {
    name: "lconst",
    title: "Local constant folding",
    idea: "Within a block, known values are put in and arithmetic on constants is done at compile time.",
    is_local: true,
    run,
    ..Pass::PLAIN
};

fn run(edit: &mut Editor, cx: &Context) {
    let (cfg, aliases) = (cx.cfg(edit), cx.aliases(edit));
    let mut table = Table { cfg, entries: SecondaryMap::new() };
    for &id in cfg.listing() {
        fold(edit, &table, id);
        table.update(edit, aliases, id);
    }
}

/// Puts the known values into a statement, and works it out if it can.
fn fold(edit: &mut Editor, table: &Table, id: StmtId) {
    let value_of = |var| table.get(var, id).map(|known| known.value);
    let Some(folded) = rewrite::with_constants(&edit[id].instr, value_of) else { return };

    let used = table.used_by(edit, id);
    let mut step = match used[..] {
        [] => edit.step(because!("fold", "its operands are constants, so it can be worked out now")),
        [Known { var, value, def }] => {
            edit.step(because!("constant", "{var} has been {value} since {def}", var, value, def))
        }
        _ => edit.step(because!(
            "constants",
            "{vars} were given constants at {defs}",
            vars = used.iter().map(|known| known.var).collect_vec(),
            defs = used.iter().map(|known| known.def).collect_vec()
        )),
    };
    step.replace(id, folded);
}

/// `var` has had `value` since the statement `def`.
#[derive(Clone, Copy)]
struct Known {
    var: VarId,
    value: Value,
    def: StmtId,
}

struct Table<'a> {
    cfg: &'a Cfg,
    entries: SecondaryMap<VarId, Option<Known>>,
}

impl Table<'_> {
    /// Ignoring what other blocks entered is cheaper than emptying the table at the top of each.
    fn get(&self, var: VarId, at: StmtId) -> Option<Known> {
        self.entries[var].filter(|known| self.cfg.block_of(known.def) == self.cfg.block_of(at))
    }

    /// The entries for a statement's operands, each once.
    fn used_by(&self, routine: &Routine, id: StmtId) -> Vec<Known> {
        let mut operands = Vec::new();
        routine[id].instr.each_use(|var| operands.push(var));
        operands.into_iter().filter_map(|var| self.get(var, id)).unique_by(|known| known.var).collect()
    }

    /// Takes out whatever a statement may write, and enters the constant that it assigns, if any.
    fn update(&mut self, routine: &Routine, aliases: &Aliases, id: StmtId) {
        let instr = &routine[id].instr;
        aliases.each_write(id, instr, |place| {
            if let Some(var) = aliases.variable(place)
                && self.entries[var].is_some()
            {
                self.entries[var] = None;
            }
        });
        if let Instr::Assign { dest, value: Expr::Copy(Operand::Const(value)) } = *instr
            && value.fits(routine[dest].ty)
            && !aliases.is_pooled(dest)
        {
            self.entries[dest] = Some(Known { var: dest, value, def: id });
        }
    }
}
