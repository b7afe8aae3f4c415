//! Spelling the terms of an analysis or a trace, as cells and as text.

use std::cell::RefCell;
use std::fmt::Write;
use std::rc::Rc;

use do10_ir::text::Speller;
use do10_ir::trace::{self, Sentence, Term, Trace, Universe};
use do10_ir::{EntityRef, Operand, Piece, StmtId, VarId};
use itertools::Itertools;
use smol_str::{SmolStr, ToSmolStr};

use super::{Context, alphabetical, stand_in};
use crate::steps::{Board, Change, Phase, Step, Steps, is_equation};
use crate::text::natural_order;
use crate::{Cell, Spot, Table, Text};

/// The members of the last universe, since a table spells each many times over.
pub(super) type SpeltUniverse = RefCell<Option<(Rc<Universe>, Rc<[SmolStr]>)>>;

/// How many a term has, if it is a set.
pub(super) fn members(term: &Term) -> usize {
    match term {
        Term::Subset(_, members) => members.len(),
        Term::Set(members) | Term::SortedSet(members) => members.len(),
        _ => 0,
    }
}

impl Context<'_> {
    /// A term of an answer. The members of its sets count towards the view's limit.
    pub(super) fn answer(&self, term: &Term) -> Cell {
        self.spend(members(term));
        if self.room.get() > 0 { self.cell(term) } else { Cell::Empty }
    }

    pub(super) fn cell(&self, term: &Term) -> Cell {
        match term {
            Term::Subset(..) if self.settings.bits => self.text(term).into(),
            Term::Set(_) | Term::SortedSet(_) | Term::Subset(..) => Cell::Set(self.items(term)),
            Term::List(_) => Cell::List(self.items(term)),
            _ => self.text(term).into(),
        }
    }

    pub(super) fn sentence(&self, sentence: &Sentence) -> Text {
        sentence.pieces().fold(Text::new(), |text, piece| match piece {
            Piece::Text(words) => text.marked_up(words),
            Piece::Fact(term) => text.then(self.text(term)),
        })
    }

    fn text(&self, term: &Term) -> Text {
        match term {
            Term::Block(_) | Term::Edge(..) | Term::Stmt(_) | Term::Words(_) => Text::new().prose(self.spelt(term)),
            Term::All(items) => Text::list(items.iter().map(|item| self.text(item))),
            _ => Text::new().code(self.spelt(term)),
        }
    }

    pub(super) fn spelt(&self, term: &Term) -> SmolStr {
        match term {
            Term::Block(block) => self.cfg.name(*block).to_smolstr(),
            Term::Edge(from, to) => format_args!("{} → {}", self.cfg.name(*from), self.cfg.name(*to)).to_smolstr(),
            Term::Stmt(id) => self.routine.cite(*id),
            Term::Code(id) => self.speller.stmt(*id).to_smolstr(),
            Term::Renamed(id, names) => self.renamed(*id, names),
            Term::Routine(id) => self.program[*id].name.clone(),
            Term::Operand(operand) => self.speller.operand(*operand).to_smolstr(),
            Term::Expr(expr) => self.speller.expr(**expr).to_smolstr(),
            Term::Symbol(text) | Term::Words(text) => text.clone(),
            Term::Formula(parts) => {
                let mut text = String::new();
                for part in parts.iter() {
                    _ = write!(text, "{}", self.spelt(part));
                }
                text.into()
            }
            Term::Subset(universe, members) if self.settings.bits => {
                let bit = |&member: &usize| if members.contains(member) { '1' } else { '0' };
                let order = self.bit_order(universe);
                self.spend(order.len() / 4);
                order.chunks(4).map(|four| four.iter().map(bit).collect::<String>()).join("\u{a0}").into()
            }
            Term::Set(_) | Term::SortedSet(_) | Term::Subset(..) => {
                format!("{{{}}}", self.items(term).join(", ")).into()
            }
            Term::List(_) | Term::All(_) => self.items(term).join(", ").into(),
        }
    }

    /// The members of a set or list.
    pub(super) fn items(&self, term: &Term) -> Vec<SmolStr> {
        match term {
            Term::Set(items) | Term::List(items) | Term::All(items) => {
                items.iter().map(|item| self.spelt(item)).collect()
            }
            Term::SortedSet(items) => alphabetical(items.iter().map(|item| self.spelt(item))),
            Term::Subset(universe, members) => {
                let names = self.universe(universe);
                let names = members.iter().map(|member| names[member].clone());
                if universe.is_sorted { alphabetical(names) } else { names.collect() }
            }
            _ => vec![self.spelt(term)],
        }
    }

    /// The members of a universe, from the leftmost bit.
    fn bit_order(&self, universe: &Rc<Universe>) -> Vec<usize> {
        let names = self.universe(universe);
        let mut order = (0..names.len()).collect_vec();
        if universe.is_sorted {
            order.sort_by(|&a, &b| natural_order(&names[a], &names[b]));
        }
        order
    }

    /// What each bit stands for, if the view's sets were spelt as bits.
    pub(super) fn key_to_bits(&self) -> Option<Text> {
        let (universe, names) = self.universe.borrow().clone().filter(|_| self.settings.bits)?;
        let members = self.bit_order(&universe).into_iter().map(|member| Text::new().code(&names[member]));
        Some(Text::from("From the left, the bits stand for ").then(Text::list(members)).prose("."))
    }

    fn universe(&self, universe: &Rc<Universe>) -> Rc<[SmolStr]> {
        if let Some((known, names)) = &*self.universe.borrow()
            && Rc::ptr_eq(known, universe)
        {
            return names.clone();
        }
        let names: Rc<[SmolStr]> = universe.members.iter().map(|member| self.spelt(member)).collect();
        self.universe.replace(Some((universe.clone(), names.clone())));
        names
    }

    fn renamed(&self, id: StmtId, names: &[SmolStr]) -> SmolStr {
        let mut program = self.scratch();
        let routine = &mut program.routines[self.id];
        let (mut instr, mut names) = (self.routine[id].instr.clone(), names.iter());
        let mut rename =
            |var: &mut VarId| *var = stand_in(routine, names.next().expect("each has a name"), self.routine[*var].ty);
        instr.each_operand_mut(|operand| {
            if let Operand::Var(var) = operand {
                rename(var);
            }
        });
        if let Some(dest) = instr.dest_mut() {
            rename(dest);
        }
        *routine.instr_mut(id) = instr;
        Speller::new(&program, self.id).stmt(id).to_smolstr()
    }

    /// A trace for an algorithm to fill. It is off unless steps were asked for.
    pub fn trace(&self) -> Trace {
        if self.settings.steps { Trace::with_room(self.step_room.get().max(1)) } else { Trace::off() }
    }

    /// The trace, spelt out.
    pub fn steps(&self, trace: Trace) -> Option<Steps> {
        if !self.settings.steps {
            return None;
        }
        self.step_room.set(trace.room());
        let (mut steps, mut board) = (Steps { phases: Vec::new(), is_cut: trace.is_cut() }, Board::default());
        let mut new_board = None;
        for phase in trace.into_phases() {
            if let Some(empty) = &phase.board {
                board = Board::empty(empty);
                new_board = Some(board.clone());
            }
            let spelt = phase.steps.iter().map(|step| self.step(step, &mut board)).collect_vec();
            if spelt.is_empty() {
                continue;
            }
            // A page prints the whole table again after each round, however little has changed.
            if phase.is_round && !self.has_room_for(&board.table) {
                steps.is_cut = true;
                break;
            }
            let (title, is_round) = (self.sentence(&phase.title), phase.is_round);
            steps.phases.push(Phase { title, board: new_board.take(), is_round, steps: spelt });
        }
        Some(steps)
    }

    fn has_room_for(&self, table: &Table) -> bool {
        let size = |cell: &Cell| if let Cell::Set(members) = cell { 1 + members.len() } else { 1 };
        self.round_room.update(|room| room.saturating_sub(table.rows.iter().flatten().map(size).sum()));
        self.round_room.get() > 0
    }

    /// Prose runs on, but a sentence that is nothing but a formula stands apart, with no full stop.
    fn lines(&self, sentences: &[Sentence]) -> Vec<Text> {
        let mut lines: Vec<Text> = Vec::new();
        for sentence in sentences {
            match sentence.pieces().collect_vec()[..] {
                [Piece::Text(""), Piece::Fact(formula @ Term::Formula(_)), Piece::Text(".")] => {
                    lines.push(self.text(formula))
                }
                _ => {
                    let before = lines.pop_if(|line| !is_equation(line)).map(|line| line.prose(" "));
                    lines.push(before.unwrap_or_default().then(self.sentence(sentence)));
                }
            }
        }
        lines
    }

    fn step(&self, step: &trace::Step, board: &mut Board) -> Step {
        let place = match step.at {
            Term::Block(block) => Spot::Block(block.index()),
            Term::Edge(from, to) => Spot::Edge(from.index(), to.index()),
            Term::Stmt(id) => Spot::Stmt(id),
            _ => Spot::Nowhere,
        };
        let mut changes = Vec::new();
        for entry in &step.entries {
            let change = Change { row: self.cell(&entry.row), column: entry.column, value: self.cell(&entry.value) };
            if board.write(&change) {
                changes.push(change);
            }
        }
        let state = step.state.iter().map(|(name, value)| (*name, self.cell(value))).collect();
        Step { at: self.spelt(&step.at).into(), place, lines: self.lines(&step.sentences), changes, state }
    }
}
