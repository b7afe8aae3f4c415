//! The last phase of colouring: the nodes come off the stack, and each takes a colour.

use do10_ir::machine::{Reg, RegSet};
use itertools::Itertools;

use super::{Class, Colouring, Standing};
use crate::analysis::machine::NodeIndex;

/// A node, the colours that its neighbours had when its turn came, and the one that it took.
type Choice = (NodeIndex, RegSet, Option<Reg>);

/// What coalescing has made of the graph.
struct Merged {
    owner: Vec<NodeIndex>,
    members: Vec<Vec<NodeIndex>>,
    /// The other ends of each node's moves.
    partners: Vec<Vec<NodeIndex>>,
}

impl Colouring<'_> {
    pub(super) fn select(mut self) -> Vec<Class> {
        let (nodes, merged) = (self.graph.nodes.len(), self.merged());
        let mut choices = self.choose(&merged, self.palette.is_machine);
        // Taking registers in turn can use up those that need no saving, and a save costs more than it gains.
        if self.palette.is_machine && price(&choices) != (0, 0) {
            choices = std::cmp::min_by_key(choices, self.choose(&merged, false), |choices| price(choices));
        }
        self.tell_select();
        let mut colours = vec![None; nodes];
        for (node, taken, colour) in choices {
            self.stack.pop();
            colours[node] = colour;
            self.tell_selected(node, taken, colour);
        }
        self.tell_spills(&colours);

        let Merged { owner, members, .. } = merged;
        let class = |node: NodeIndex| Class {
            vars: members[node].iter().map(|&member| self.graph.nodes[member].var).sorted().collect(),
            colour: colours[node],
            choices: self.colours(node),
            is_crowded_out: self.standing[node] == Standing::CrowdedOut,
        };
        (0..nodes).filter(|&node| members[owner[node]][0] == node).map(|node| class(owner[node])).collect()
    }

    fn merged(&self) -> Merged {
        let nodes = self.graph.nodes.len();
        let owner: Vec<NodeIndex> = (0..nodes).map(|node| self.representative(node)).collect();
        let mut members = vec![Vec::new(); nodes];
        (0..nodes).for_each(|node| members[owner[node]].push(node));
        let mut partners = vec![Vec::new(); nodes];
        for [a, b] in self.graph.moves.iter().map(|it| it.ends.map(|end| owner[end])) {
            partners[a].push(b);
            partners[b].push(a);
        }
        Merged { owner, members, partners }
    }

    /// From the top of the stack down.
    fn choose(&self, Merged { owner, members, partners }: &Merged, in_turn: bool) -> Vec<Choice> {
        let (mut colours, mut turns, mut choices) = (vec![None; owner.len()], [0, 0], Vec::new());
        for &node in self.stack.iter().rev() {
            let (mut taken, mut coveted) = (RegSet::default(), RegSet::default());
            let neighbours = members[node].iter().flat_map(|&member| &self.graph.nodes[member].neighbours);
            for other in neighbours.map(|&other| owner[other]) {
                match (colours[other], self.graph.nodes[other].preferred) {
                    (Some(colour), _) => taken.insert(colour),
                    (None, Some(preferred)) => coveted.insert(preferred),
                    (None, None) => {}
                }
            }
            let candidate = &self.graph.nodes[node];
            let free = RegSet(candidate.allowed.0 & !taken.0);
            // With the colour of the other end of a move, the move does nothing, though it was not coalesced.
            let of_partners = partners[node].iter().filter_map(|&partner| colours[partner]);
            let wished = candidate.preferred.into_iter().chain(of_partners).find(|&colour| free.contains(colour));
            let turn = in_turn.then_some(&mut turns[candidate.bank as usize]);
            colours[node] = wished.or_else(|| self.any_of(node, free, coveted, turn));
            choices.push((node, taken, colours[node]));
        }
        choices
    }

    /// The first that is free. The machine's unsaved registers may be taken in turn instead, since using one again at
    /// once would tie the scheduler's hands, and those that a neighbour would like are left for it if they can be.
    fn any_of(&self, node: NodeIndex, free: RegSet, coveted: RegSet, turn: Option<&mut usize>) -> Option<Reg> {
        let all = self.palette.in_order(self.graph.nodes[node].bank);
        if let Some(turn) = turn {
            let unsaved = all.partition_point(|&reg| RegSet::CALLER_SAVED.contains(reg));
            let mut in_turn = (1..=unsaved).map(|step| (*turn + step) % unsaved);
            if let Some(nth) = in_turn.find(|&nth| free.contains(all[nth]) && !coveted.contains(all[nth])) {
                *turn = nth;
                return Some(all[nth]);
            }
        }
        all.iter().copied().find(|&colour| free.contains(colour))
    }
}

/// How many nodes are spilled, and how many registers must be saved.
fn price(choices: &[Choice]) -> (usize, u32) {
    let used: RegSet = choices.iter().filter_map(|choice| choice.2).collect();
    (choices.iter().filter(|choice| choice.2.is_none()).count(), (used.0 & RegSet::CALLEE_SAVED.0).count_ones())
}
