//! A program that questions are asked about, with its analyses and the names that answers use for its parts.

use std::cell::OnceCell;
use std::collections::{BTreeSet, VecDeque};

use do10_ir::dataflow::{self, Direction};
use do10_ir::text::Speller;
use do10_ir::{BlockId, Cfg, Expr, Instr, Program, Routine, RoutineId, Span, StmtId, VarId};
use do10_passes::analysis::{Analyses, Facts, Object, Precision, SetAnalysis, SetRow};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::nests::Nest;
use super::nests::tuning::Route;
use super::samples::{self, Sample};

/// Names of variables, blocks or lines, as an answer spells them.
pub(crate) type Set = BTreeSet<String>;

pub struct Subject {
    pub program: Program,
    pub id: RoutineId,
    /// The program as the student sees it.
    pub text: String,
    pub samples: Vec<Sample>,
    pub conventions: Conventions,
    analyses: Analyses,
    long_samples: OnceCell<Vec<Sample>>,
    nest: OnceCell<Option<Nest>>,
    route: OnceCell<Option<Route>>,
}

/// The choices on which textbooks disagree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Conventions {
    /// Data-flow tables have a row for each statement, not for each block.
    pub per_statement: bool,
    /// Entry gives each variable an "undefined" pseudo-definition.
    pub undefined: bool,
    /// Entry has an edge straight to Exit.
    pub entry_exit: bool,
    /// Each back edge has a loop of its own, even where two share a header.
    pub separate_loops: bool,
}

/// A statement that keeps a program from being in SSA form.
pub(crate) struct Breach {
    pub var: VarId,
    /// The variable's first assignment.
    pub definition: StmtId,
    pub at: StmtId,
    /// It assigns the variable again. Otherwise it reads it where the definition may not have run.
    pub assigns: bool,
}

impl Subject {
    /// With no text, samples or conventions.
    pub fn of(program: Program) -> Subject {
        let id = program.entry().expect("a lab's program has an entry");
        let analyses = Analyses::new(&program, Precision::PointsTo);
        let (text, samples, conventions, long_samples, nest, route) = Default::default();
        Subject { program, id, text, samples, conventions, analyses, long_samples, nest, route }
    }

    pub(crate) fn shown(self, text: String, samples: Vec<Sample>, conventions: Conventions) -> Subject {
        let entry_exit = conventions.entry_exit || self.routine().figure.has_shortcut;
        Subject { text, samples, conventions: Conventions { entry_exit, ..conventions }, ..self }
    }

    /// Inputs on which the program's loops make many trips.
    pub(crate) fn long_samples(&self) -> &[Sample] {
        self.long_samples.get_or_init(|| {
            let loops = self.facts().loops(self.routine());
            let depth = self.cfg().blocks().map(|block| loops.depth(block)).max().unwrap_or(0);
            samples::long(&self.program, &self.samples, depth)
        })
    }

    /// Its first perfect nest of assignments to arrays.
    pub(crate) fn nest(&self) -> Option<&Nest> {
        self.nest.get_or_init(|| Nest::of(&self.program)).as_ref()
    }

    /// The way by which do10's passes save it most cache misses.
    pub(crate) fn best_route(&self) -> Option<&Route> {
        self.route.get_or_init(|| Route::best(self)).as_ref()
    }

    pub fn routine(&self) -> &Routine {
        &self.program[self.id]
    }

    pub fn analyses(&self) -> &Analyses {
        &self.analyses
    }

    pub(crate) fn facts(&self) -> Facts<'_> {
        self.analyses.of(self.id)
    }

    pub(crate) fn cfg(&self) -> &Cfg {
        self.facts().cfg(self.routine())
    }

    /// The flow graph with the edge from Entry to Exit, if the course draws one.
    pub(crate) fn drawn_cfg(&self) -> Cfg {
        if self.conventions.entry_exit { Cfg::with_shortcut(self.routine()) } else { self.cfg().clone() }
    }

    pub(crate) fn stmts(&self) -> impl DoubleEndedIterator<Item = StmtId> + Clone {
        self.cfg().listing().iter().copied()
    }

    pub(crate) fn instr(&self, id: StmtId) -> &Instr {
        &self.routine()[id].instr
    }

    /// The statements that assign a variable by name.
    pub(crate) fn assignments(&self, var: VarId) -> impl Iterator<Item = StmtId> {
        self.stmts().filter(move |&id| self.instr(id).dest() == Some(var))
    }

    /// The statements that assign or read a variable by name.
    pub(crate) fn mentions(&self, var: VarId) -> impl Iterator<Item = StmtId> {
        self.stmts().filter(move |&id| self.instr(id).dest() == Some(var) || self.instr(id).uses(var))
    }

    /// A list in words of the variables that some statement names, but that a question leaves out.
    pub(crate) fn left_out(&self, is_included: impl Fn(VarId) -> bool) -> String {
        let left_out =
            self.routine().vars().keys().filter(|&var| self.mentions(var).next().is_some() && !is_included(var));
        left_out.map(|var| format!("`{}`", self.name(var))).sorted().join(", ")
    }

    /// The names of the variables that a pointer may point to.
    pub(crate) fn targets(&self, pointer: VarId) -> Set {
        let points_to = self.facts().points_to;
        let objects = points_to.targets(self.id, pointer.into()).iter().map(|object| points_to.object(object));
        objects
            .filter_map(|object| if let Object::Local(_, var) = object { Some(self.name(var)) } else { None })
            .collect()
    }

    /// The right-hand side of an assignment that has an operator.
    pub(crate) fn computed(&self, id: StmtId) -> Option<Expr> {
        match *self.instr(id) {
            Instr::Assign { value, .. } if !value.is_copy() => Some(value),
            _ => None,
        }
    }

    /// An analysis's row for each statement, in listing order.
    pub(crate) fn statement_rows(&self, analysis: &dyn SetAnalysis) -> Vec<SetRow> {
        let (routine, facts) = (self.routine(), self.facts());
        let solution = dataflow::solve(self.cfg(), &analysis.problem(routine, facts));
        self.cfg().blocks().flat_map(|block| analysis.statement_rows(routine, facts, &solution, block)).collect()
    }

    pub(crate) fn line(&self, id: StmtId) -> String {
        self.routine().cite(id).into()
    }

    pub(crate) fn lines(&self, ids: impl IntoIterator<Item = StmtId>) -> Set {
        ids.into_iter().map(|id| self.line(id)).collect()
    }

    pub(crate) fn at_line(&self, line: &str) -> Option<StmtId> {
        let number = line.parse().ok()?;
        self.stmts().find(|&id| self.routine()[id].number == number)
    }

    pub(crate) fn block(&self, block: BlockId) -> String {
        self.cfg().name(block).to_string()
    }

    pub(crate) fn blocks(&self, blocks: impl IntoIterator<Item = BlockId>) -> Set {
        blocks.into_iter().map(|block| self.block(block)).collect()
    }

    pub(crate) fn block_named(&self, name: &str) -> Option<BlockId> {
        self.cfg().nodes().find(|&block| self.block(block) == name)
    }

    pub fn name(&self, var: VarId) -> String {
        self.routine()[var].name.to_string()
    }

    pub(crate) fn is_input(&self, name: &str) -> bool {
        self.routine().inputs.iter().any(|&var| self.routine()[var].name == name)
    }

    pub(crate) fn expr(&self, expr: Expr) -> String {
        Speller::new(&self.program, self.id).expr(expr).to_string()
    }

    pub(crate) fn spelt(&self, id: StmtId) -> String {
        Speller::new(&self.program, self.id).stmt(id).to_string()
    }

    /// "line 4 (`x = a + b`)", spelt as the student sees it.
    pub(crate) fn cite(&self, id: StmtId) -> String {
        if self.routine().is_hidden(id) {
            return self.line(id);
        }
        let Span { start, end } = self.routine()[id].span;
        format!("line {} (`{}`)", self.line(id), self.text.get(start as usize..end as usize).unwrap_or_default())
    }

    /// "along B1 → B2 → B4", or "within B1"
    pub(crate) fn route(&self, blocks: &[BlockId]) -> String {
        let names = blocks.iter().map(|&block| self.block(block)).join(" → ");
        format!("{} {names}", if blocks.len() == 1 { "within" } else { "along" })
    }

    /// The statements that facts come to this one from. `None` is Entry or Exit.
    pub(crate) fn upstream(&self, id: StmtId, direction: Direction) -> Vec<Option<StmtId>> {
        let cfg = self.cfg();
        let (block, position) = (cfg.block_of(id), cfg.position(id));
        match direction {
            Direction::Forward if cfg.stmts(block)[0] == id => cfg.preds(block).map(|pred| cfg.last(pred)).collect(),
            Direction::Forward => vec![Some(cfg.listing()[position - 1])],
            _ if cfg.last(block) == Some(id) => cfg.succs(block).map(|succ| cfg.stmts(succ).first().copied()).collect(),
            _ => vec![Some(cfg.listing()[position + 1])],
        }
    }

    /// Likewise, but passing through a figure's arrows and empty blocks to the statements that are shown.
    pub(crate) fn shown_upstream(&self, id: StmtId, direction: Direction) -> Vec<Option<StmtId>> {
        let (mut found, mut passed) = (self.upstream(id, direction), Vec::new());
        while let Some(nth) = found.iter().position(|id| id.is_some_and(|id| self.cfg().is_hidden(id))) {
            if let Some(hidden) = found.remove(nth).filter(|hidden| !passed.contains(hidden)) {
                passed.push(hidden);
                found.extend(self.upstream(hidden, direction));
            }
        }
        found
    }

    /// The statements that may run just before this one.
    pub(crate) fn before(&self, id: StmtId) -> Vec<StmtId> {
        self.upstream(id, Direction::Forward).into_iter().flatten().collect()
    }

    /// A clause on whether a definition of a variable reaches a use, and how.
    pub(crate) fn reach(&self, definition: StmtId, user: StmtId, var: VarId) -> String {
        let onward = |id| if self.instr(id).dest() == Some(var) { Vec::new() } else { self.before(id) };
        let (from, to) = (self.cite(definition), self.line(user));
        let Some(found) = path(self.before(user), onward, |id| id == definition) else {
            return format!("no path from {from} gets to line {to} without assigning `{}` again", self.name(var));
        };
        let blocks = found.into_iter().rev().chain([user]).map(|id| self.cfg().block_of(id)).dedup().collect_vec();
        format!("{from} reaches line {to} {}", self.route(&blocks))
    }

    /// A clause on whether one block dominates another, with a way round if it does not.
    pub(crate) fn dominance(&self, a: BlockId, b: BlockId) -> String {
        let onward = |block| self.cfg().succs(block).filter(|&succ| succ != a);
        let (first, second) = (self.block(a), self.block(b));
        match path((a != Cfg::ENTRY).then_some(Cfg::ENTRY), onward, |block| block == b) {
            Some(way_round) => {
                format!("control can get to {second} without passing {first}, {}", self.route(&way_round))
            }
            None if a == b => "every block dominates itself".into(),
            None => format!("every path to {second} passes through {first}"),
        }
    }

    /// Whether every path to `second` has been through `first`.
    pub(crate) fn dominates(&self, first: StmtId, second: StmtId) -> bool {
        let (cfg, [a, b]) = (self.cfg(), [first, second].map(|id| self.cfg().block_of(id)));
        if a == b {
            cfg.position(first) < cfg.position(second)
        } else {
            self.facts().dominators(self.routine()).dominates(a, b)
        }
    }

    /// The second assignments, and then the early reads. A name that nothing assigns is defined at Entry.
    pub(crate) fn breaches(&self) -> Vec<Breach> {
        let (cfg, dominators) = (self.cfg(), self.facts().dominators(self.routine()));
        let (mut definitions, mut breaches) = (FxHashMap::default(), Vec::new());
        for (at, var) in self.stmts().filter_map(|id| Some((id, self.instr(id).dest()?))) {
            let definition = *definitions.entry(var).or_insert(at);
            if definition != at {
                breaches.push(Breach { var, definition, at, assigns: true });
            }
        }
        for at in self.stmts() {
            let mut read = |var, is_reached: &dyn Fn(StmtId) -> bool| {
                let early = definitions.get(&var).filter(|&&definition| !is_reached(definition));
                breaches.extend(early.map(|&definition| Breach { var, definition, at, assigns: false }));
            };
            match self.instr(at) {
                // A phi reads at the end of a predecessor.
                Instr::Phi(phi) => {
                    for (way, var) in phi.args.iter().filter_map(|&(way, arg)| Some((way, arg.var()?))) {
                        let source = cfg.source(cfg.block_of(at), way);
                        read(var, &|definition| dominators.dominates(cfg.block_of(definition), source));
                    }
                }
                instr => instr.each_use(|var| read(var, &|definition| self.dominates(definition, at))),
            }
        }
        breaches
    }
}

/// In SSA form, textbooks write `n_0`, `n0` or `n.0` for the value that `n` has on entry.
pub(crate) fn first_version_of(name: &str) -> Option<&str> {
    Some(name.strip_suffix('0')?.trim_end_matches(['_', '.']))
}

/// The same computation with its operands exchanged, as `b + a` is of `a + b`.
pub(crate) fn mirrored(expr: Expr) -> Expr {
    let Expr::Binary(op, a, b) = expr else { return expr };
    op.mirrored().map_or(expr, |op| Expr::Binary(op, b, a))
}

/// A shortest path from one of the starts to a goal.
pub(crate) fn path<N: Copy + PartialEq, I: IntoIterator<Item = N>>(
    starts: impl IntoIterator<Item = N>,
    next: impl Fn(N) -> I,
    is_goal: impl Fn(N) -> bool,
) -> Option<Vec<N>> {
    let mut paths: VecDeque<Vec<N>> = starts.into_iter().map(|start| vec![start]).collect();
    let mut seen = Vec::new();
    while let Some(path) = paths.pop_front() {
        let last = *path.last()?;
        if is_goal(last) {
            return Some(path);
        }
        if !seen.contains(&last) {
            seen.push(last);
            paths.extend(next(last).into_iter().map(|node| [&path[..], &[node]].concat()));
        }
    }
    None
}
