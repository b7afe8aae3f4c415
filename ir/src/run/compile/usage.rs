//! How a routine's statements use each variable, found in one sweep.

use crate::{BlockId, Cfg, Operand, Routine, SecondaryMap, Storage, VarId};

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub mentioned: bool,
    pub address_taken: bool,
    /// It lives in a register, so only statements that name it can change it.
    pub is_plain: bool,
    /// Its value may outlast a block, because some use has no assignment above it in its own.
    pub exposed: bool,
    /// The first block assigns it before any use.
    pub assigned_first: bool,
    pub assignments: u32,
    last_assigned_in: Option<BlockId>,
}

pub(crate) fn usage(routine: &Routine, cfg: &Cfg) -> SecondaryMap<VarId, Usage> {
    let mut usage: SecondaryMap<VarId, Usage> = SecondaryMap::with_capacity(routine.vars().len());
    let bounds = routine.vars().values().flat_map(|variable| variable.bound_variables());
    for var in [&routine.params, &routine.inputs, &routine.results].into_iter().flatten().copied().chain(bounds) {
        usage[var] = Usage { mentioned: true, exposed: true, ..Usage::default() };
    }
    for (n, block) in cfg.blocks().enumerate() {
        for instr in cfg.stmts(block).iter().map(|&id| &routine[id].instr) {
            instr.each_operand(|operand| {
                if let Operand::Var(var) | Operand::Addr(var) = operand {
                    let usage = &mut usage[var];
                    usage.mentioned = true;
                    usage.address_taken |= operand == Operand::Addr(var);
                    usage.exposed |= usage.address_taken || instr.is_phi() || usage.last_assigned_in != Some(block);
                }
            });
            if let Some(dest) = instr.dest() {
                let usage = &mut usage[dest];
                (usage.mentioned, usage.assignments) = (true, usage.assignments + 1);
                usage.assigned_first |= n == 0 && !usage.exposed;
                usage.last_assigned_in = Some(block);
            }
        }
    }
    for (var, variable) in routine.vars() {
        usage[var].is_plain = variable.storage == Storage::Local && !usage[var].address_taken;
    }
    usage
}
