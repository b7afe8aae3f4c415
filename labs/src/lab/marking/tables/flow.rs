//! The table of a bit-vector analysis: the questions `gen-kill` and `in-out`.

use std::rc::Rc;

use do10_ir::dataflow::{self, Direction, GenKill, Meet};
use do10_ir::{BitSet, StmtId};
use do10_passes::analysis::{Expressions, SetAnalysis, SetRow};
use itertools::Itertools;

use crate::lab::marking::grid::{Column, Grid, Vocabulary};
use crate::lab::marking::subject::path;
use crate::lab::marking::{Misconception, Set, Subject};

pub(crate) const GEN_KILL: &str = "gen-kill";
pub(crate) const IN_OUT: &str = "in-out";

/// How an analysis is spoken of. `{line}` stands for a statement, and `{route}` for a path.
pub(crate) struct Phrases {
    /// The question that asks for the two `columns`.
    pub question: &'static str,
    pub columns: [&'static str; 2],
    /// Why a member is in gen.
    pub generated: &'static str,
    /// Why it is not, though the block mentions it.
    pub spoilt: &'static str,
    /// Why else it is not.
    pub not_generated: &'static str,
    /// Why a member is in kill.
    pub killed: &'static str,
    pub not_killed: &'static str,
    /// The path that decides whether a member is in IN or OUT ends at a statement.
    pub path_to_line: &'static str,
    /// It ends at Entry or Exit.
    pub path_to_boundary: &'static str,
    /// There is no such path.
    pub no_path: &'static str,
}

pub(crate) struct Flow<'a> {
    pub grid: Grid<'a>,
    model: Rc<Model<'a>>,
    /// For each node.
    cells: Vec<Cells>,
}

/// The grid's cells for a node's gen, kill, IN and OUT.
#[derive(Clone, Copy, Default)]
struct Cells {
    generated: usize,
    killed: usize,
    top: usize,
    bottom: usize,
}

impl Cells {
    /// The set that the meet gives.
    fn met(self, direction: Direction) -> usize {
        if direction == Direction::Forward { self.top } else { self.bottom }
    }

    /// The set that the transfer function gives.
    fn transferred(self, direction: Direction) -> usize {
        if direction == Direction::Forward { self.bottom } else { self.top }
    }
}

struct Model<'a> {
    subject: &'a Subject,
    phrases: &'static Phrases,
    members: Vec<String>,
    direction: Direction,
    meet: Meet,
    boundary: BitSet,
    /// The statements of each block or, by convention, each statement alone.
    nodes: Vec<&'a [StmtId]>,
    transfers: Vec<GenKill>,
    /// Each statement's own, in listing order.
    steps: Vec<GenKill>,
}

/// A way to solve the equations, right or wrong.
#[derive(Clone, Copy)]
struct Method {
    direction: Direction,
    meet: Meet,
    starts_empty: bool,
    kills: bool,
    rounds: usize,
}

impl<'a> Flow<'a> {
    /// `members` spells each number of the analysis's universe.
    pub(crate) fn new(
        subject: &'a Subject,
        analysis: &dyn SetAnalysis,
        members: Vec<String>,
        vocabulary: Vocabulary,
        phrases: &'static Phrases,
    ) -> Flow<'a> {
        let (routine, facts, cfg) = (subject.routine(), subject.facts(), subject.cfg());
        let (nodes, rows): (Vec<_>, Vec<SetRow>) = if subject.conventions.per_statement {
            let rows = cfg.listing().chunks(1).zip(subject.statement_rows(analysis));
            rows.filter(|(node, _)| !cfg.is_hidden(node[0])).unzip()
        } else {
            let solution = dataflow::solve(cfg, &analysis.problem(routine, facts));
            cfg.blocks().map(|block| (cfg.stmts(block), analysis.block_row(routine, facts, &solution, block))).unzip()
        };
        let model = Rc::new(Model {
            subject,
            phrases,
            members,
            direction: analysis.direction(),
            meet: analysis.meet(),
            boundary: analysis.boundary(),
            nodes,
            transfers: rows.iter().map(|row| row.transfer.clone()).collect(),
            steps: subject.stmts().map(|id| analysis.transfer(routine, facts, &[id])).collect(),
        });
        let mut flow = Flow { grid: Grid::default(), cells: vec![Cells::default(); rows.len()], model };
        let vocabulary = Rc::new(vocabulary);
        flow.add_transfers(&vocabulary);
        flow.add_solution(&vocabulary, &rows);
        flow.add_equations();
        flow.add_mistakes();
        flow
    }

    pub(crate) fn of_expressions(
        subject: &'a Subject,
        analysis: &dyn SetAnalysis,
        of: &Expressions,
        phrases: &'static Phrases,
    ) -> Flow<'a> {
        let members = of.exprs.iter().map(|&expr| subject.expr(expr)).collect_vec();
        let vocabulary = Vocabulary::expressions(subject, &of.exprs).with_bits(&members);
        Flow::new(subject, analysis, members, vocabulary, phrases)
    }

    /// The node that holds a statement: its statements, and the cell of its IN set.
    pub(crate) fn around(&self, id: StmtId) -> (&'a [StmtId], usize) {
        let node = self.model.node_of(id);
        (self.model.nodes[node], self.cells[node].top)
    }

    /// Adds the mistake of putting into gen whatever this gives for any one statement.
    pub(crate) fn careless_gen(
        &mut self,
        misconception: Misconception,
        of: impl Fn(StmtId, &GenKill, &[GenKill]) -> Option<BitSet>,
    ) {
        let model = &self.model;
        let mut transfers = model.transfers.clone();
        for (node, transfer) in model.nodes.iter().zip(&mut transfers) {
            let steps = &model.steps[model.subject.cfg().position(node[0])..][..node.len()];
            for (nth, &id) in node.iter().enumerate() {
                if let Some(more) = of(id, &steps[nth], &steps[nth + 1..]) {
                    transfer.generated.union_with(&more);
                }
            }
        }
        let generated = self
            .cells
            .iter()
            .zip(&transfers)
            .map(|(cells, transfer)| (cells.generated, model.spelt(&transfer.generated)));
        let cells = generated.chain(self.placed(model.solve(model.method(), &transfers))).collect_vec();
        self.grid.mistake(misconception, cells);
    }

    fn add_transfers(&mut self, vocabulary: &Rc<Vocabulary>) {
        let [generated, killed] =
            self.model.phrases.columns.map(|name| Column::new(self.model.phrases.question, name, vocabulary.clone()));
        for (node, transfer) in self.model.transfers.iter().enumerate() {
            let name = self.model.name(node);
            let model = self.model.clone();
            let why = move |member: &str, belongs| model.why_generated(node, member, belongs);
            self.cells[node].generated = self.grid.add(&generated, &name, self.model.spelt(&transfer.generated), why);
            let model = self.model.clone();
            let why = move |member: &str, belongs| model.why_killed(node, member, belongs);
            self.cells[node].killed = self.grid.add(&killed, &name, self.model.spelt(&transfer.killed), why);

            // Textbooks differ on what a block both kills and generates, and no solution depends on it.
            let [mut born, mut dies] = [BitSet::new(), BitSet::new()];
            for step in self.model.nodes[node].iter().map(|&id| self.model.step(id)) {
                born.union_with(&step.generated);
                dies.union_with(&step.killed);
            }
            // Only a reaching definition is killed by its own kind, which one edition leaves out of kill.
            let is_own = self.model.meet == Meet::Union && self.model.direction == Direction::Forward;
            dies.intersect_with(if is_own { &born } else { &transfer.generated });
            self.grid.allow(self.cells[node].killed, self.model.spelt(&dies));
        }
    }

    fn add_solution(&mut self, vocabulary: &Rc<Vocabulary>, rows: &[SetRow]) {
        let [ins, outs] = ["in", "out"].map(|name| Column::new(IN_OUT, name, vocabulary.clone()));
        for (node, row) in rows.iter().enumerate() {
            let mut add = |column: &Column, key: &BitSet, at_top: bool| {
                let model = self.model.clone();
                let why = move |member: &str, _| model.witness(node, at_top, member);
                self.grid.add(column, self.model.name(node), self.model.spelt(key), why)
            };
            self.cells[node].top = add(&ins, &row.entry, true);
            self.cells[node].bottom = add(&outs, &row.exit, false);
        }
    }

    fn add_equations(&mut self) {
        let Model { direction, meet, .. } = *self.model;
        let start = if meet == Meet::Union { Set::new() } else { self.model.members.iter().cloned().collect() };
        self.grid.iterate(IN_OUT, start);
        for (node, cells) in self.cells.iter().enumerate() {
            // The transfer function: gen ∪ (x − kill).
            let inputs = vec![cells.generated, cells.killed, cells.met(direction)];
            self.grid.rule(cells.transferred(direction), inputs, |sets| sets[0] | &(sets[2] - sets[1]));

            // The meet, over the neighbours that facts come from.
            let upstream = self.model.upstream(node, direction);
            let boundary = upstream.contains(&None).then(|| self.model.spelt(&self.model.boundary));
            let inputs = upstream.into_iter().flatten().map(|other| self.cells[other].transferred(direction)).collect();
            self.grid.rule(cells.met(direction), inputs, move |sets| {
                let all = sets.iter().copied().chain(&boundary).cloned();
                all.reduce(|a, b| if meet == Meet::Union { &a | &b } else { &a & &b }).unwrap_or_default()
            });
        }
    }

    fn add_mistakes(&mut self) {
        let model = self.model.clone();
        let right = model.method();
        let meet = if right.meet == Meet::Union { Meet::Intersection } else { Meet::Union };
        let direction = if right.direction == Direction::Forward { Direction::Backward } else { Direction::Forward };
        for (misconception, method) in [
            (Misconception::MeetExchanged, Method { meet, starts_empty: meet == Meet::Union, ..right }),
            (Misconception::MeetExchanged, Method { meet, ..right }),
            (Misconception::StartsEmpty, Method { starts_empty: true, ..right }),
            (Misconception::WrongDirection, Method { direction, ..right }),
            (Misconception::OneRound, Method { rounds: 1, ..right }),
            (Misconception::KillForgotten, Method { kills: false, ..right }),
        ] {
            self.grid.mistake(misconception, self.placed(model.solve(method, &model.transfers)));
        }
        let swapped = model.solve(right, &model.transfers).into_iter().map(|[top, bottom]| [bottom, top]);
        self.grid.mistake(Misconception::InOutSwapped, self.placed(swapped.collect()));
    }

    fn placed(&self, solution: Vec<[BitSet; 2]>) -> Vec<(usize, Set)> {
        let cells = self.cells.iter().flat_map(|cells| [cells.top, cells.bottom]);
        cells.zip(solution.iter().flatten().map(|set| self.model.spelt(set))).collect()
    }
}

impl Model<'_> {
    fn name(&self, node: usize) -> String {
        let (subject, first) = (self.subject, self.nodes[node][0]);
        if subject.conventions.per_statement {
            subject.line(first)
        } else {
            subject.block(subject.cfg().block_of(first))
        }
    }

    fn spelt(&self, set: &BitSet) -> Set {
        set.iter().map(|member| self.members[member].clone()).collect()
    }

    fn step(&self, id: StmtId) -> &GenKill {
        &self.steps[self.subject.cfg().position(id)]
    }

    fn node_of(&self, id: StmtId) -> usize {
        let cfg = self.subject.cfg();
        self.nodes.partition_point(|node| cfg.position(node[0]) <= cfg.position(id)) - 1
    }

    /// A node's statements in the order in which facts pass them.
    fn along(&self, node: usize, direction: Direction) -> Vec<StmtId> {
        let stmts = self.nodes[node].iter().copied();
        if direction == Direction::Forward { stmts.collect() } else { stmts.rev().collect() }
    }

    fn upstream(&self, node: usize, direction: Direction) -> Vec<Option<usize>> {
        let (subject, first) = (self.subject, self.along(node, direction)[0]);
        let neighbours = if subject.conventions.per_statement {
            subject.shown_upstream(first, direction)
        } else {
            subject.upstream(first, direction)
        };
        neighbours.into_iter().map(|id| Some(self.node_of(id?))).collect()
    }

    fn method(&self) -> Method {
        Method {
            direction: self.direction,
            meet: self.meet,
            starts_empty: self.meet == Meet::Union,
            kills: true,
            rounds: usize::MAX,
        }
    }

    /// IN and OUT for each node, found as one does by hand.
    fn solve(&self, method: Method, transfers: &[GenKill]) -> Vec<[BitSet; 2]> {
        const IN: usize = 0;
        const OUT: usize = 1;
        let initial = if method.starts_empty { BitSet::new() } else { BitSet::full(self.members.len()) };
        let mut table = vec![[initial.clone(), initial]; self.nodes.len()];
        let mut order = (0..table.len()).map(|node| (node, self.upstream(node, method.direction))).collect_vec();
        if method.direction == Direction::Backward {
            order.reverse();
        }
        let (met, transferred) = if method.direction == Direction::Backward { (OUT, IN) } else { (IN, OUT) };
        for _ in 0..method.rounds {
            let before = table.clone();
            for (node, upstream) in &order {
                let mut facts = upstream.iter().map(|other| match other {
                    Some(other) => &table[*other][transferred],
                    None => &self.boundary,
                });
                let mut fact = facts.next().cloned().unwrap_or_default();
                for other in facts {
                    if method.meet == Meet::Union {
                        fact.union_with(other);
                    } else {
                        fact.intersect_with(other);
                    }
                }
                table[*node][met] = fact.clone();
                if method.kills {
                    fact.subtract(&transfers[*node].killed);
                }
                fact.union_with(&transfers[*node].generated);
                table[*node][transferred] = fact;
            }
            if table == before {
                break;
            }
        }
        table
    }

    /// Whether a statement generates a member, or else kills it, or does neither.
    fn effect(&self, id: StmtId, member: &str) -> Option<bool> {
        let (step, member) = (self.step(id), self.members.iter().position(|other| other == member)?);
        (step.generated.contains(member) || step.killed.contains(member)).then(|| step.generated.contains(member))
    }

    fn why_generated(&self, node: usize, member: &str, belongs: bool) -> String {
        let stmts = self.along(node, self.direction);
        let is_mentioned = stmts.iter().any(|&id| {
            self.effect(id, member) == Some(true)
                || self.subject.computed(id).is_some_and(|value| self.subject.expr(value) == member)
        });
        let decisive = stmts.into_iter().rfind(|&id| self.effect(id, member).is_some()).filter(|_| is_mentioned);
        let phrase = match (belongs, decisive) {
            (true, _) => self.phrases.generated,
            (false, Some(_)) => self.phrases.spoilt,
            (false, None) => self.phrases.not_generated,
        };
        self.phrase(phrase, decisive, "")
    }

    fn why_killed(&self, node: usize, member: &str, belongs: bool) -> String {
        let index = self.members.iter().position(|other| other == member);
        let killer =
            self.nodes[node].iter().find(|&&id| index.is_some_and(|index| self.step(id).killed.contains(index)));
        let phrase = if belongs { self.phrases.killed } else { self.phrases.not_killed };
        self.phrase(phrase, killer.copied(), "")
    }

    /// One path settles it that a fact about some path holds, or that a fact about every path does not.
    fn witness(&self, node: usize, at_top: bool, member: &str) -> String {
        let (stmts, is_forward) = (self.along(node, self.direction), self.direction == Direction::Forward);
        let starts = if at_top == is_forward {
            self.subject.upstream(stmts[0], self.direction)
        } else {
            vec![stmts.last().copied()]
        };
        let at_boundary = self.spelt(&self.boundary).contains(member);
        // On a path, `None` is Entry or Exit. The path goes on only past statements that leave the member alone.
        let effect = |id: Option<StmtId>| id.map_or(Some(at_boundary), |id| self.effect(id, member));
        let onward = |id: Option<StmtId>| match id {
            Some(id) if self.effect(id, member).is_none() => self.subject.upstream(id, self.direction),
            _ => Vec::new(),
        };
        let Some(found) = path(starts, onward, |id| effect(id) == Some(self.meet == Meet::Union)) else {
            return self.phrases.no_path.into();
        };
        let cfg = self.subject.cfg();
        let boundary = if is_forward { do10_ir::Cfg::ENTRY } else { cfg.exit() };
        let blocks = [Some(stmts[0])]
            .into_iter()
            .chain(found.iter().copied())
            .map(|id| id.map_or(boundary, |id| cfg.block_of(id)));
        let mut blocks = blocks.dedup().collect_vec();
        if is_forward {
            blocks.reverse();
        }
        let route = self.subject.route(&blocks);
        let end = found.last().copied().flatten();
        let phrase = if end.is_some() { self.phrases.path_to_line } else { self.phrases.path_to_boundary };
        self.phrase(phrase, end, &route)
    }

    fn phrase(&self, phrase: &str, id: Option<StmtId>, route: &str) -> String {
        phrase.replace("{route}", route).replace("{line}", &id.map(|id| self.subject.cite(id)).unwrap_or_default())
    }
}
