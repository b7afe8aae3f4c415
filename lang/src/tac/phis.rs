//! Matches each phi's arguments with the ways into its block.

use do10_ir::text::counted;
use do10_ir::{BlockId, Cfg, EntityRef, Instr, Operand, Routine, StmtId, Storage};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::blocks::names_block;
use super::numbering::Numbering;
use super::outline::Unit;
use super::syntax::{Key, Mark, Node, Tree};
use super::{Outcome, each_one};
use crate::Diagnostic;

/// `starts` gives the position in the routine of each statement of the text, and of the end.
pub(crate) fn connect(
    routine: &mut Routine,
    phis: &[(StmtId, &Tree)],
    unit: &Unit,
    numbering: &Numbering,
    starts: &[usize],
) -> Result<(), Vec<Diagnostic>> {
    if phis.is_empty() {
        return Ok(());
    }
    let has_label = |index: &usize| unit.statements[*index].marks.iter().any(|mark| matches!(mark.key, Key::Label(_)));
    let labelled = (0..unit.statements.len()).filter(has_label).map(|index| starts[index]).collect();
    let has_names = routine.figure.has_names();
    let blocks = Blocks { cfg: Cfg::new(routine), unit, numbering, starts, labelled, has_names };
    let mut assigned = FxHashSet::default();
    each_one(phis, |&(id, tree)| {
        let (cfg, span) = (&blocks.cfg, routine[id].span);
        let (block, Instr::Phi(phi)) = (cfg.block_of(id), &routine[id].instr) else { return Ok(()) };
        if cfg.stmts(block)[0] != id && !routine[cfg.listing()[cfg.position(id) - 1]].instr.is_phi() {
            return Err(Diagnostic::error(span, "a phi must open its block")
                .help("put it straight after a label that a jump names, ahead of the other statements"));
        }
        let name = &routine[phi.dest].name;
        if !assigned.insert((block, phi.dest)) {
            return Err(Diagnostic::error(span, format!("two phis of this block assign `{name}`")));
        }
        if routine[phi.dest].storage != Storage::Local {
            return Err(Diagnostic::error(
                span,
                format!("a phi cannot assign `{name}`, which is not a local variable"),
            ));
        }
        let preds = cfg.preds(block).sorted().dedup().collect_vec();
        let values = blocks.values(tree, &phi.args.iter().map(|arg| arg.1).collect_vec(), &preds)?;
        let args =
            cfg.edges_into(block).map(|edge| (edge.way, values[preds.partition_point(|&pred| pred < edge.from)]));
        *routine.instr_mut(id) = Instr::Phi(do10_ir::Phi { dest: phi.dest, args: args.collect() });
        Ok(())
    })
}

struct Blocks<'a> {
    cfg: Cfg,
    unit: &'a Unit,
    numbering: &'a Numbering,
    starts: &'a [usize],
    /// The positions that have a label in the text.
    labelled: Vec<usize>,
    has_names: bool,
}

impl Blocks<'_> {
    /// The value that comes from each predecessor.
    fn values(&self, phi: &Tree, args: &[Operand], preds: &[BlockId]) -> Outcome<Vec<Operand>> {
        let Node::Phi(marks) = &phi.node else { unreachable!("only a phi lowers to one") };
        let error = |span, message: String| {
            let names = preds.iter().map(|&pred| self.describe(pred)).join(", ");
            let help = if preds.is_empty() {
                "nothing leads to this block".into()
            } else {
                format!("its predecessors are {names}")
            };
            Diagnostic::error(span, message).help(help)
        };
        if marks.iter().all(Option::is_none) {
            if args.len() == preds.len() {
                return Ok(args.to_vec());
            }
            let (has, needs) = (counted(args.len(), "argument"), counted(preds.len(), "predecessor"));
            return Err(error(phi.span, format!("this phi has {has}, but its block has {needs}")));
        }
        let mut values = vec![None; preds.len()];
        for ((mark, &arg), tree) in marks.iter().zip(args).zip(&phi.args) {
            let mark =
                mark.as_ref().ok_or_else(|| error(tree.span, "name every argument's predecessor, or none".into()))?;
            let named = self.named(mark, preds);
            if named.is_empty() {
                return Err(error(mark.span, format!("`{}` is not a predecessor of this block", mark.key)));
            }
            if values[named].iter_mut().any(|value| value.replace(arg).is_some_and(|other| other != arg)) {
                return Err(error(mark.span, format!("this phi has two values for `{}`", mark.key)));
            }
        }
        let value = |(value, &pred): (Option<Operand>, &BlockId)| {
            value.ok_or_else(|| error(phi.span, format!("this phi has no value for {}", self.describe(pred))))
        };
        values.into_iter().zip(preds).map(value).collect()
    }

    /// Which of the predecessors a mark names. A label covers the blocks that end before the next label, or else
    /// the block that it is in. Any other name is a block's as do10 numbers them.
    fn named(&self, mark: &Mark, preds: &[BlockId]) -> std::ops::Range<usize> {
        let among = |from: BlockId, to: usize| {
            preds.partition_point(|&pred| pred < from)
                ..preds.partition_point(|pred| pred.index() < to.max(from.index() + 1))
        };
        let only = |block: BlockId| among(block, block.index() + 1);
        let block_at =
            |position: usize| self.cfg.listing().get(position).map_or(self.cfg.exit(), |&id| self.cfg.block_of(id));
        match (self.numbering.place(&mark.key).map(|index| self.starts[index]), &mark.key) {
            (Some(position), Key::Number(_)) => only(block_at(position)),
            (Some(position), Key::Label(_)) => {
                let next = self.labelled.get(self.labelled.partition_point(|&other| other <= position));
                let named = among(block_at(position), next.map_or(self.cfg.exit(), |&next| block_at(next)).index());
                // Text that opens with a label but is entered from above is still entered from Entry.
                if named.is_empty() && position == 0 { only(Cfg::ENTRY) } else { named }
            }
            (None, Key::Label(name)) if name.eq_ignore_ascii_case("entry") => {
                // People also call the statements above the first label the entry.
                let named = only(Cfg::ENTRY);
                if named.is_empty() { only(BlockId::new(1)) } else { named }
            }
            (None, key) if self.has_names => {
                let block = preds.iter().find(|&&pred| self.cfg.name(pred).to_string() == key.to_string());
                block.map_or(0..0, |&block| only(block))
            }
            (None, key) => match key.to_string().strip_prefix('B').and_then(|digits| digits.parse().ok()) {
                Some(index) if index < self.cfg.size() => only(BlockId::new(index)),
                _ => 0..0,
            },
        }
    }

    /// `B3 (which ends at 14)`
    fn describe(&self, block: BlockId) -> String {
        let Some(&last) = self.cfg.stmts(block).last() else { return "Entry".into() };
        if self.has_names {
            return self.cfg.name(block).to_string();
        }
        let index = self.starts.partition_point(|&start| start <= self.cfg.position(last)) - 1;
        // A lab's answer keeps its question's labels, which are no longer the blocks' numbers.
        let marks = self.unit.statements[..=index].iter().flat_map(|statement| &statement.marks);
        if let Some(mark) = marks.rev().find(|mark| names_block(mark)) {
            return mark.key.to_string();
        }
        format!("{block} (which ends at {})", self.numbering.numbers[index])
    }
}
