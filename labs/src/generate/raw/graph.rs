//! The flow graph of a raw routine, which is drawn before any statement is written.

use crate::generate::dice::Dice;

/// How a block ends. Blocks are known by their places in the listing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    FallsThrough,
    Goto(usize),
    If(usize),
    IfElse(usize, usize),
    Switch([usize; 3]),
    /// Goes to the last block once the fuel is spent. Nothing jumps past this test to the next block, which can
    /// therefore jump anywhere.
    Fuel,
    /// Steps a counter, and goes back to a header while it is in range. The block above the header sets the counter.
    Count(usize),
}

/// Nothing jumps to the first block, and the last one leaves the routine.
pub(super) struct Graph {
    pub endings: Vec<Ending>,
}

impl Graph {
    pub(super) fn new(dice: &mut Dice, size: usize) -> Graph {
        let mut graph = Graph { endings: vec![Ending::FallsThrough; size] };
        for block in 1..size - 2 {
            if !graph.is_fuelled(block) && dice.chance(25) {
                graph.endings[block] = Ending::Fuel;
            }
        }
        for block in 0..size - 1 {
            if graph.endings[block] != Ending::Fuel {
                graph.endings[block] = graph.ending(dice, block);
            }
        }
        graph
    }

    pub(crate) fn last(&self) -> usize {
        self.endings.len() - 1
    }

    /// Whether some jump names a block. One that is only fallen into is part of the basic block above.
    pub(crate) fn is_target(&self, block: usize) -> bool {
        (0..self.last()).any(|from| self.targets(from).contains(&block))
    }

    pub(crate) fn predecessors(&self, block: usize) -> Vec<usize> {
        let falls_through = |from: usize| {
            matches!(self.endings[from], Ending::FallsThrough | Ending::If(_) | Ending::Fuel | Ending::Count(_))
        };
        let leads_here =
            |&from: &usize| self.targets(from).contains(&block) || from + 1 == block && falls_through(from);
        (0..self.last()).filter(leads_here).collect()
    }

    fn targets(&self, block: usize) -> Vec<usize> {
        match self.endings[block] {
            Ending::FallsThrough => Vec::new(),
            Ending::Goto(target) | Ending::If(target) | Ending::Count(target) => vec![target],
            Ending::IfElse(yes, no) => vec![yes, no],
            Ending::Switch(targets) => targets.to_vec(),
            Ending::Fuel => vec![self.last()],
        }
    }

    fn is_fuelled(&self, block: usize) -> bool {
        block > 0 && self.endings[block - 1] == Ending::Fuel
    }

    fn ending(&self, dice: &mut Dice, block: usize) -> Ending {
        let ahead = |dice: &mut Dice| self.target(dice, block + 1, self.last().min(block + 4));
        if !self.is_fuelled(block) && block > 0 && dice.chance(25) {
            return Ending::Count(self.target(dice, block.saturating_sub(2).max(1), block));
        }
        let goes_back = self.is_fuelled(block) && dice.chance(85);
        let first = if goes_back { self.target(dice, 1, block) } else { ahead(dice) };
        match dice.weighted(&[if goes_back { 0 } else { 3 }, 2, 10, 2, 1]) {
            0 => Ending::FallsThrough,
            1 => Ending::Goto(first),
            2 => Ending::If(first),
            3 => Ending::IfElse(first, ahead(dice)),
            _ => Ending::Switch([ahead(dice), first, ahead(dice)]),
        }
    }

    fn target(&self, dice: &mut Dice, first: usize, last: usize) -> usize {
        let block = first + dice.below(last - first + 1);
        if self.is_fuelled(block) { block - 1 } else { block }
    }
}
