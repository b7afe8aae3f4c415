//! The trace of graph colouring, with the graph as it shrinks and the stack beside it.

use std::cell::RefCell;

use do10_ir::machine::{Reg, RegSet};
use do10_ir::trace::{Phase, Sentence, Step, Term, Trace};
use do10_ir::{Routine, says};

use super::{Colouring, Standing};
use crate::analysis::machine::{NodeIndex, register_term};

const COLUMNS: [(&str, &str); 5] =
    [("at", "variable"), ("neighbours", "neighbours"), ("moves", "moves"), ("state", "state"), ("home", "home")];

pub(super) struct Narrator<'a> {
    routine: &'a Routine,
    trace: &'a Trace,
    /// The variables that each node stands for.
    members: RefCell<Vec<Vec<NodeIndex>>>,
}

/// Why a merge is safe.
#[derive(Clone, Copy)]
pub(super) enum Test {
    /// With how many significant neighbours the merged node has.
    Briggs(usize),
    George,
}

impl<'a> Colouring<'a> {
    pub(super) fn begin_telling(&mut self, routine: &'a Routine, trace: &'a Trace) {
        let members = RefCell::new((0..self.graph.nodes.len()).map(|node| vec![node]).collect());
        self.narrator = Some(Narrator { routine, trace, members });
        trace.phase(|| Phase::new(says!("Taking the graph apart")).with_table(&COLUMNS));
        trace.step(|| {
            let sentence =
                says!("A node is significant if it has at least as many neighbours as colours to choose from.");
            let mut step = Step::new(Term::words("all"), sentence);
            for node in 0..self.graph.nodes.len() {
                self.write_row(&mut step, node);
            }
            step
        });
    }

    pub(super) fn tell_simplified(&self, node: NodeIndex) {
        self.tell(node, || {
            let (name, degree, colours) = (self.name(node), self.degree[node], self.colours(node));
            // A graph that is coloured without coalescing has no moves, though its routine may have copies.
            if self.graph.moves.is_empty() {
                return says!("Simplify: {name} has degree {degree}, which is less than {colours}. It goes on the stack.", name, degree, colours);
            }
            says!(
                "Simplify: {name} has degree {degree}, which is less than {colours}, and no move that may be coalesced. \
                 It goes on the stack.",
                name,
                degree,
                colours
            )
        });
    }

    pub(super) fn tell_given_up(&self, nth: usize, a: NodeIndex, b: NodeIndex) {
        let (at, [first, second]) = (self.graph.moves[nth].stmt, [a, b]);
        self.tell(a, || match a == b {
            true => says!("Both ends of the move at {at} are in {node} already.", at, node = self.name(a)),
            false => says!(
                "The move at {at} is constrained: {first} and {second} interfere, so it must stay.",
                at,
                first = self.name(first),
                second = self.name(second)
            ),
        });
    }

    pub(super) fn tell_failed(&self, a: NodeIndex, b: NodeIndex) {
        self.tell(a, || {
            let (a, b) = (self.name(a), self.name(b));
            says!("Merging {a} and {b} might make the graph harder to colour, so their move must wait.", a, b)
        });
    }

    /// The sentence is made before the merge, while the two have their own names.
    pub(super) fn merging(&self, small: NodeIndex, large: NodeIndex, test: Test) -> Option<Sentence> {
        self.narrator.as_ref().filter(|narrator| narrator.trace.is_on())?;
        let colours = (self.graph.nodes[small].allowed.0 & self.graph.nodes[large].allowed.0).count_ones() as usize;
        let (small, large) = (self.name(small), self.name(large));
        Some(match test {
            Test::Briggs(count) => says!(
                "Coalesce {large} and {small}: together they have {count} of significant degree among their neighbours, \
                 which is less than {colours} (Briggs).",
                large,
                small,
                count,
                colours
            ),
            Test::George => says!(
                "Coalesce {large} and {small}: each significant neighbour of {small} interferes with {large} already \
                 (George).",
                large,
                small
            ),
        })
    }

    pub(super) fn tell_merged(&self, sentence: Option<Sentence>, small: NodeIndex, large: NodeIndex) {
        let Some((narrator, sentence)) = self.narrator.as_ref().zip(sentence) else { return };
        let gone = std::mem::take(&mut narrator.members.borrow_mut()[small]);
        narrator.members.borrow_mut()[large].extend(gone);
        self.tell(large, || sentence);
    }

    pub(super) fn tell_frozen(&self, node: NodeIndex) {
        self.tell(node, || {
            let name = self.name(node);
            says!("Freeze: nothing can be simplified or coalesced now, so {name} gives up its moves.", name)
        });
    }

    pub(super) fn tell_potential_spill(&self, node: NodeIndex) {
        self.tell(node, || {
            let (name, degree, cost) = (self.name(node), self.degree[node], Term::words(self.graph.nodes[node].cost));
            says!(
                "Potential spill: every node left is significant. None has less cost for each neighbour than {name}, \
                 with a cost of {cost} and degree {degree}. It goes on the stack.",
                name,
                cost,
                degree
            )
        });
    }

    pub(super) fn tell_select(&self) {
        if let Some(narrator) = &self.narrator {
            narrator.trace.phase(|| Phase::new(says!("Selecting colours")));
        }
    }

    pub(super) fn tell_selected(&self, node: NodeIndex, taken: RegSet, colour: Option<Reg>) {
        let Some(narrator) = &self.narrator else { return };
        narrator.trace.step(|| {
            let (name, term) = (self.name(node), |colour| Term::symbol(self.palette.name(colour)));
            let home = colour.map_or("spilled".into(), term);
            let mut step = Step::new(
                self.variable(node),
                match taken.0 {
                    0 => says!("No neighbour of {name} has a colour yet.", name),
                    _ => {
                        says!("The neighbours of {name} have {taken}.", name, taken = Term::all(taken.iter().map(term)))
                    }
                },
            );
            step.say(match colour {
                Some(_) => says!("It takes {home}.", home = &home),
                None => says!("No colour that it may take is left, so it is spilled."),
            });
            for &member in &narrator.members.borrow()[node] {
                step.write(self.variable(member), "home", &home);
            }
            step.writing(self.variable(node), "state", Term::words("")).with_state("stack", self.stack_term())
        });
    }

    pub(super) fn tell_spills(&self, colours: &[Option<Reg>]) {
        let Some(narrator) = &self.narrator else { return };
        let is_spilled = |&node: &NodeIndex| colours[self.representative(node)].is_none();
        let spilled: Vec<Term> = (0..colours.len()).filter(is_spilled).map(|node| self.variable(node)).collect();
        if !spilled.is_empty() {
            narrator.trace.step(|| {
                Step::last(says!(
                    "The code is rewritten so that {spilled} can do without a register, with short-lived temporaries \
                     where they are needed. Then the graph is built again.",
                    spilled = Term::all(spilled)
                ))
            });
        }
    }

    /// A step about a node, which brings up to date its row and the rows of all that it touches.
    fn tell(&self, node: NodeIndex, sentence: impl FnOnce() -> Sentence) {
        let Some(narrator) = &self.narrator else { return };
        narrator.trace.step(|| {
            let mut step = Step::new(self.variable(node), sentence());
            let partners = self.moves_of[node].iter().flat_map(|&nth| self.ends(nth));
            let partners = partners.filter(|&partner| self.is_in_graph(partner));
            let members = narrator.members.borrow()[node].clone();
            for row in members.into_iter().chain(self.neighbours(node)).chain(partners) {
                self.write_row(&mut step, row);
            }
            step.with_state("stack", self.stack_term())
        });
    }

    /// A node that has left the graph keeps the neighbours that it had then, which are those that it must avoid.
    fn write_row(&self, step: &mut Step, node: NodeIndex) {
        let row = self.variable(node);
        let names = |nodes: Vec<NodeIndex>| Term::list(nodes.into_iter().map(|node| self.variable(node)));
        let (state, mut neighbours) = match self.standing[node] {
            Standing::InGraph => (Term::words(""), self.neighbours(node).collect()),
            Standing::Stacked => (Term::words("on the stack"), self.neighbours(node).collect()),
            Standing::MergedInto(_) => {
                (do10_ir::formula!["with ", self.variable(self.representative(node))], Vec::new())
            }
            Standing::CrowdedOut => (Term::words("spilled"), Vec::new()),
        };
        neighbours.sort_unstable();
        let open = self.moves_of[node].iter().filter(|&&nth| self.is_open[nth]);
        let mut partners: Vec<_> = open.flat_map(|&nth| self.ends(nth)).filter(|&end| end != node).collect();
        partners.sort_unstable();
        partners.dedup();
        step.write(&row, "neighbours", names(neighbours));
        step.write(&row, "moves", names(partners));
        step.write(&row, "state", state);
    }

    fn stack_term(&self) -> Term {
        Term::list(self.stack.iter().map(|&node| self.name(node)))
    }

    fn variable(&self, node: NodeIndex) -> Term {
        let narrator = self.narrator.as_ref().expect("only a trace needs names");
        register_term(narrator.routine, self.graph.nodes[node].var.into())
    }

    /// `c`, or `c & d` once they are coalesced.
    fn name(&self, node: NodeIndex) -> Term {
        let members = self.narrator.as_ref().expect("only a trace needs names").members.borrow();
        Term::joined(members[node].iter().map(|&member| self.variable(member)), "&")
    }
}
