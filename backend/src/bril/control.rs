//! Blocks and the jumps between them. A `br` names both of its targets, and only falling through is free.

use do10_ir::{
    BinaryOp, BlockId, Branch, Case, Cfg, EntityRef, Expr, Instr, Label, Operand, Routine, StmtId, Switch, Test, Value,
};

use super::emitter::Emitter;
use super::{Cause, Inexpressible};

pub(super) fn routine(mut emitter: Emitter) -> Result<Routine, Inexpressible> {
    let cfg = &Cfg::new(emitter.source);
    let landings = if emitter.verbatim { cfg.nodes().collect() } else { landings(emitter.source, cfg) };
    let labels = cfg.nodes().map(|_| emitter.out.new_label()).collect();
    let kept = |&block: &BlockId| emitter.verbatim || cfg.is_reachable(block) && landings[block.index()] == block;
    let blocks: Vec<_> = cfg.blocks().filter(kept).chain([cfg.exit()]).collect();
    for &id in blocks.iter().flat_map(|&block| cfg.stmts(block)) {
        emitter.check_statement(id).map_err(|cause| emitter.refusal(Some(id), cause))?;
    }
    emitter.prologue().map_err(|cause| emitter.refusal(None, cause))?;

    let mut flow = Flow { emitter, cfg, landings, labels, next: blocks[0], exit_is_reached: false };
    flow.continue_at(BlockId::new(1));
    for pair in blocks.windows(2) {
        flow.next = pair[1];
        flow.block(pair[0])?;
    }
    let Flow { mut emitter, labels, exit_is_reached, .. } = flow;
    emitter.join(labels[cfg.exit().index()]);
    if exit_is_reached {
        emitter.epilogue();
    }
    Ok(emitter.out)
}

/// Where each block's first useful instruction is: past the blocks that only jump.
fn landings(routine: &Routine, cfg: &Cfg) -> Vec<BlockId> {
    let only_jumps = |&id: &StmtId| {
        let instr = &routine[id].instr;
        matches!(instr, Instr::Goto(_) | Instr::Return(None)) || does_nothing(instr)
    };
    let mut landings = vec![None; cfg.size()];
    for start in cfg.nodes() {
        let (mut block, mut passed) = (start, Vec::new());
        // A block is first marked as its own landing, so an empty endless loop ends the walk and is kept.
        while landings[block.index()].is_none() {
            landings[block.index()] = Some(block);
            passed.push(block);
            if cfg.stmts(block).iter().all(only_jumps) {
                block = cfg.succs(block).next().unwrap_or(block);
            }
        }
        let landing = landings[block.index()];
        for block in &passed {
            landings[block.index()] = landing;
        }
    }
    landings.into_iter().flatten().collect()
}

fn does_nothing(instr: &Instr) -> bool {
    *instr == Instr::Nop || instr.dest().is_some_and(|dest| *instr == Instr::copy(dest, dest))
}

struct Flow<'a> {
    emitter: Emitter<'a>,
    cfg: &'a Cfg,
    landings: Vec<BlockId>,
    labels: Vec<Label>,
    /// The block that will be written after the current one.
    next: BlockId,
    exit_is_reached: bool,
}

impl Flow<'_> {
    fn block(&mut self, block: BlockId) -> Result<(), Inexpressible> {
        let (source, below) = (self.emitter.source, BlockId::new(block.index() + 1));
        self.emitter.join(self.labels[block.index()]);
        for &id in self.cfg.stmts(block) {
            self.emitter.span = source[id].span;
            self.statement(&source[id].instr, below).map_err(|cause| self.emitter.refusal(Some(id), cause))?;
        }
        if self.cfg.stmts(block).last().is_some_and(|&last| !source[last].instr.is_jump()) {
            self.continue_at(below);
        }
        Ok(())
    }

    fn statement(&mut self, instr: &Instr, below: BlockId) -> Result<(), Cause> {
        let verbatim = self.emitter.verbatim;
        match instr {
            _ if !verbatim && does_nothing(instr) => {}
            Instr::Goto(target) if verbatim => self.jump(self.cfg.block_at(*target)),
            Instr::Goto(target) => self.continue_at(self.cfg.block_at(*target)),
            Instr::Branch(branch) => self.branch(branch, below)?,
            Instr::Switch(switch) => self.switch(switch),
            Instr::Choice(_) => return Err("no test chooses between these arrows".into()),
            Instr::Return(None) if !verbatim => self.continue_at(self.cfg.exit()),
            Instr::Return(value) => self.emitter.leave(*value),
            Instr::Stop if self.emitter.outermost => self.emitter.leave(None),
            Instr::Stop => return Err("only a return from `main` ends a Bril program".into()),
            _ => self.emitter.statement(instr)?,
        }
        Ok(())
    }

    fn branch(&mut self, branch: &Branch, below: BlockId) -> Result<(), Cause> {
        let taken = self.cfg.block_at(branch.target);
        let other = branch.otherwise.map_or(below, |label| self.cfg.block_at(label));
        let (yes, no) = if branch.when { (taken, other) } else { (other, taken) };
        let (test, yes, no) = match branch.test {
            Test::Open => return Err("`?` leaves the condition open".into()),
            Test::Truth(Operand::Const(value)) => {
                self.continue_at(if value == Value::Logical(true) { yes } else { no });
                return Ok(());
            }
            Test::Truth(truth) => (self.emitter.read(truth), yes, no),
            Test::Compare(BinaryOp::Ne, a, b) => (self.emitter.evaluate(Expr::Binary(BinaryOp::Eq, a, b))?, no, yes),
            Test::Compare(op, a, b) => (self.emitter.evaluate(Expr::Binary(op, a, b))?, yes, no),
        };
        let (yes, no) = (self.label(yes), self.label(no));
        self.emitter.branch(test, yes, no);
        Ok(())
    }

    /// The cases are tried in turn.
    fn switch(&mut self, Switch { value, cases, default }: &Switch) {
        let default = self.cfg.block_at(*default);
        if cases.is_empty() {
            return self.continue_at(default);
        }
        let value = self.emitter.read(*value);
        for (at, &Case { low, high, target }) in cases.iter().enumerate() {
            let last = at + 1 == cases.len();
            let mut compare = |op, bound| {
                let bound = self.emitter.constant(Value::Int(bound));
                self.emitter.binary(op, value, bound)
            };
            let matches = match (low, high) {
                _ if low == high => compare(BinaryOp::Eq, low),
                (i64::MIN, _) => compare(BinaryOp::Le, high),
                (_, i64::MAX) => compare(BinaryOp::Ge, low),
                _ => {
                    let (above, below) = (compare(BinaryOp::Ge, low), compare(BinaryOp::Le, high));
                    self.emitter.binary(BinaryOp::And, above, below)
                }
            };
            let target = self.label(self.cfg.block_at(target));
            let rest = if last { self.label(default) } else { self.emitter.out.new_label() };
            self.emitter.branch(matches, target, rest);
            if !last {
                self.emitter.out.place_label(rest);
            }
        }
    }

    fn continue_at(&mut self, block: BlockId) {
        if self.landing(block) != self.next {
            self.jump(block);
        }
    }

    fn jump(&mut self, block: BlockId) {
        let label = self.label(block);
        self.emitter.push(Instr::Goto(label));
    }

    fn label(&mut self, block: BlockId) -> Label {
        let landing = self.landing(block);
        self.labels[landing.index()]
    }

    fn landing(&mut self, block: BlockId) -> BlockId {
        self.exit_is_reached |= self.landings[block.index()] == self.cfg.exit();
        self.landings[block.index()]
    }
}
