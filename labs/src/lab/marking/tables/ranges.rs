//! The questions on ranges: `widened`, `values` and `decided`.
//!
//! Every key is that of do10's own analysis, and is asked for only if working by hand gives the same.

mod by_hand;
mod spelling;

use std::collections::BTreeMap;
use std::rc::Rc;

use do10_ir::dataflow::{self, Solution, Widening};
use do10_ir::{BlockId, Expr, Instr, Operand, StmtId, Type, VarId};
use do10_passes::analysis::{DenseRanges, Range, Ranges};
use itertools::Itertools;

use crate::lab::marking::grid::{Column, Grid, Offer, Vocabulary};
use crate::lab::marking::{Misconception, Set, Subject};
use by_hand::{ByHand, Table, assigned_in_loop, on_paper, operand_range};

pub(crate) const WIDENED: &str = "widened";
pub(crate) const VALUES: &str = "values";
pub(crate) const DECIDED: &str = "decided";

const FORMAT: &str = "Write a range as `[0, 9]`, with `-inf` or `inf` where it has no bound.";
const FORMAT_OR_NEVER: &str =
    "Write a range as `[0, 9]`, with `-inf` or `inf` where it has no bound, or `never` (⊤) if the line cannot run.";

/// A program's ranges, as do10 finds them and as they are found by hand.
pub(crate) struct Worked<'a> {
    subject: &'a Subject,
    right: ByHand<'a>,
    ranges: Ranges,
    /// By hand, in each of several orders.
    solutions: Vec<Solution<Table>>,
}

impl<'a> Worked<'a> {
    pub(crate) fn new(subject: &'a Subject, widening: Widening) -> Option<Worked<'a>> {
        let (routine, facts, right) = (subject.routine(), subject.facts(), ByHand::new(subject, widening));
        let solution = dataflow::solve(subject.cfg(), &DenseRanges::with_widening(routine, facts, widening));
        let solutions = right.solve_every_way().into_iter().collect::<Option<_>>()?;
        Some(Worked { subject, right, ranges: Ranges::from_solution(routine, facts, solution), solutions })
    }

    /// Makes it ask too that a book which widens every variable should agree.
    pub(crate) fn with_every_book(mut self) -> Option<Worked<'a>> {
        self.solutions.push(ByHand { widens_all: true, ..self.right.clone() }.solve()?);
        Some(self)
    }

    /// What an assignment gives, with `None` for ⊤, if all the ways agree.
    pub(crate) fn assigned(&self, id: StmtId) -> Option<Option<Range>> {
        let (s, value) = (self.subject, self.subject.instr(id).value()?);
        let range_of = |var: VarId| self.ranges.at(id, var.into()).unwrap_or(Range::ANY);
        let own = Range::of_expr(s.routine(), value, range_of).stored_as(Type::Integer);
        let own = self.ranges.is_reached(s.cfg().block_of(id)).then_some(own.rounded());
        let by_hand = |solution| self.right.evaluate(value, &self.right.before(solution, id)).map(Range::rounded);
        self.solutions.iter().all(|solution| by_hand(solution) == own).then_some(own)
    }

    /// Likewise a live variable's range at the top of a block.
    fn on_entry(&self, block: BlockId, var: VarId) -> Option<Range> {
        let own = self.ranges.on_entry(block, var)?.rounded();
        let by_hand = |solution: &Solution<Table>| operand_range(var.into(), solution.entry(block)).map(Range::rounded);
        self.solutions.iter().all(|solution| by_hand(solution) == Some(own)).then_some(own)
    }

    /// Likewise the outcome of a test, with `None` if it is open or never reached.
    fn outcome(&self, id: StmtId) -> Option<Option<bool>> {
        let Expr::Binary(op, left, right) = self.subject.instr(id).tested()? else { return None };
        let sides = self.ranges.at(id, left).zip(self.ranges.at(id, right));
        let own = sides.and_then(|(left, right)| Range::compare(op, left, right));
        self.solutions.iter().all(|solution| outcome(&self.right, solution, id) == own).then_some(own)
    }

    /// "at line 7, `i` is `[0, 9]` and `x` is `[1, 5]`"
    fn operands(&self, id: StmtId) -> String {
        let (s, table) = (self.subject, self.right.before(&self.solutions[0], id));
        if table.is_none() {
            return format!("no test allows a way into {}", s.block(s.cfg().block_of(id)));
        }
        let vars = s.instr(id).value().or(s.instr(id).tested()).into_iter().flat_map(Expr::vars).unique();
        let told =
            vars.map(|var| format!("`{}` is `{}`", s.name(var), spelling::spelt(operand_range(var.into(), &table))));
        match told.collect_vec() {
            told if told.is_empty() => format!("see {}", s.cite(id)),
            told => format!("at {}, {}", s.cite(id), told.join(" and ")),
        }
    }
}

fn outcome(way: &ByHand, solution: &Solution<Table>, id: StmtId) -> Option<bool> {
    let Expr::Binary(op, left, right) = way.subject.instr(id).tested()? else { return None };
    let table = way.before(solution, id);
    Range::compare(op, operand_range(left, &table)?, operand_range(right, &table)?)
}

pub(crate) fn grid(subject: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    if let Some(worked) = Worked::new(subject, Widening::Only) {
        add_widened(&mut grid, &worked);
    }
    if let Some(worked) = Worked::new(subject, Widening::ThenNarrowing).map(Rc::new) {
        let cells = add_values(&mut grid, &worked);
        add_decided(&mut grid, &worked, &cells);
    }
    grid
}

/// A cell for each live variable that a loop assigns, at the first header where it is one.
fn add_widened(grid: &mut Grid, worked: &Worked) {
    let s = worked.subject;
    let column = Column::new(WIDENED, "wide", vocabulary(FORMAT));
    let mistaken = ByHand { mistake: Some(Misconception::BothEndsWidened), ..worked.right.clone() }.solve();
    let in_loops = s
        .cfg()
        .blocks()
        .flat_map(|header| assigned_in_loop(s, header).into_iter().flatten().map(move |var| (header, var)));
    let asked = in_loops.filter_map(|(header, var)| Some((header, var, worked.on_entry(header, var)?)));
    let (mut places, mut wrong, mut choices) = (Vec::new(), Vec::new(), Vec::new());
    for (header, var, range) in asked.unique_by(|&(_, var, _)| var) {
        let why = why_widened(worked, header, var, range);
        let cell = grid.add(&column, s.name(var), set_of(Some(range)), move |_, _| why.clone());
        let slip = mistaken.as_ref().map(|solution| operand_range(var.into(), solution.entry(header)));
        wrong.extend(slip.map(|slip| (cell, set_of(slip))));
        // A quiz offers what narrowing would give too, so that not every choice has an ∞.
        let narrowed = s.facts().ranges(s.routine()).and_then(|ranges| ranges.on_entry(header, var));
        choices.extend([Some(range), slip.flatten(), narrowed].into_iter().flatten().map(Some));
        places.push(format!("`{}` at {}", s.name(var), s.block(header)));
    }
    grid.detail(WIDENED, format!("Give {}.", places.join(", ")));
    grid.mistake(Misconception::BothEndsWidened, wrong);
    grid.offer(WIDENED, offer(choices));
}

fn why_widened(worked: &Worked, header: BlockId, var: VarId, range: Range) -> String {
    let (s, solution) = (worked.subject, &worked.solutions[0]);
    let brought = s.cfg().edges_into(header).map(|edge| {
        let table = dataflow::Analysis::transfer_edge(&worked.right, edge, solution.exit(edge.from));
        format!("`{}` from {}", spelling::spelt(operand_range(var.into(), &table)), s.block(edge.from))
    });
    let moved = match (range.low == i64::MIN, range.high == i64::MAX) {
        (false, false) => "no bound ever moves, so none is widened",
        _ => "a bound that has once moved there is ∞ for good",
    };
    format!("in the end {} gets {}, and {moved}", s.block(header), brought.format(" and "))
}

/// A cell for each assignment to an INTEGER but those of a literal. Gives each cell's index and statement.
fn add_values<'a>(grid: &mut Grid<'a>, worked: &Rc<Worked<'a>>) -> Vec<(usize, StmtId)> {
    let s = worked.subject;
    let column = Column::new(VALUES, "range", vocabulary(FORMAT_OR_NEVER));
    let (mut cells, mut choices) = (Vec::new(), vec![None]);
    for id in s.stmts().filter(|&id| is_computed(s, id)) {
        let Some(range) = worked.assigned(id) else { continue };
        let explained = worked.clone();
        cells.push((grid.add(&column, s.line(id), set_of(range), move |_, _| explained.operands(id)), id));
        choices.push(range);
    }
    for &(cell, id) in &cells {
        let others = cells.iter().copied().filter(|&(other, _)| other != cell).collect_vec();
        add_rule(grid, worked, cell, &others, move |way, solution| set_of(assigned(way, solution, id)));
    }
    for mistake in [Misconception::TestIgnored, Misconception::EndsPaired, Misconception::NotNarrowed] {
        let way = ByHand { mistake: Some(mistake), ..worked.right.clone() };
        let Some(solution) = way.solve() else { continue };
        let slips = cells.iter().map(|&(cell, id)| (cell, assigned(&way, &solution, id))).collect_vec();
        choices.extend(slips.iter().map(|&(_, slip)| slip));
        grid.mistake(mistake, slips.into_iter().map(|(cell, slip)| (cell, set_of(slip))));
    }
    grid.offer(VALUES, offer(choices));
    cells
}

fn is_computed(s: &Subject, id: StmtId) -> bool {
    match *s.instr(id) {
        Instr::Assign { value: Expr::Copy(Operand::Const(_)), .. } => false,
        Instr::Assign { dest, value } => s.routine()[dest].ty.is_integer() && value.base().is_none(),
        _ => false,
    }
}

fn assigned(way: &ByHand, solution: &Solution<Table>, id: StmtId) -> Option<Range> {
    way.evaluate(way.subject.instr(id).value()?, &way.before(solution, id))
}

fn add_decided<'a>(grid: &mut Grid<'a>, worked: &Rc<Worked<'a>>, values: &[(usize, StmtId)]) {
    let s = worked.subject;
    let tests = s.stmts().filter(|&id| s.instr(id).tested().is_some()).collect_vec();
    let key = s.lines(tests.iter().copied().filter(|&id| worked.outcome(id).flatten().is_some()));
    let explained = worked.clone();
    let why = move |line: &str, _| match s.at_line(line).filter(|&id| s.instr(id).tested().is_some()) {
        None => "it is no test".into(),
        Some(id) => match explained.outcome(id).flatten() {
            Some(outcome) => format!("{}, so the test is always {outcome}", explained.operands(id)),
            None => explained.operands(id),
        },
    };
    let cell = grid.add(&Column::new(DECIDED, DECIDED, Vocabulary::lines(s, &[])), "", key, why);
    // A test that is never reached, or on which the ways disagree, is right whether in or out.
    let is_moot = |&id: &StmtId| worked.outcome(id).is_none() || !worked.ranges.is_reached(s.cfg().block_of(id));
    grid.allow(cell, s.lines(tests.iter().copied().filter(is_moot)));
    grid.distrust(cell, s.lines(tests.iter().copied()), "every test");
    add_rule(grid, worked, cell, values, move |way, solution| {
        s.lines(tests.iter().copied().filter(|&id| outcome(way, solution, id).is_some()))
    });
}

/// Lets a cell follow from what the student says of some assignments, so that a slip there is charged only once.
fn add_rule<'a>(
    grid: &mut Grid<'a>,
    worked: &Rc<Worked<'a>>,
    cell: usize,
    inputs: &[(usize, StmtId)],
    answer: impl Fn(&ByHand, &Solution<Table>) -> Set + 'a,
) {
    let (worked, key) = (worked.clone(), grid.key(cell).clone());
    let keys = inputs.iter().map(|&(input, id)| (id, grid.key(input).clone())).collect_vec();
    grid.rule(cell, inputs.iter().map(|&(input, _)| input).collect(), move |given| {
        let slips = keys.iter().zip(given).filter(|((_, key), given)| key != **given);
        let stated =
            |((id, _), given): (&(StmtId, Set), &&Set)| Some((*id, on_paper(spelling::read(given.first()?)??)));
        let believed: BTreeMap<_, _> = slips.filter_map(stated).collect();
        if believed.is_empty() {
            return key.clone();
        }
        let way = ByHand { believed, ..worked.right.clone() };
        way.solve().map_or_else(|| key.clone(), |solution| answer(&way, &solution))
    });
}

fn vocabulary(format: &'static str) -> Vocabulary {
    Vocabulary::single(spelling::standard, format).reworded(spelling::reworded)
}

fn set_of(range: Option<Range>) -> Set {
    Set::from([spelling::spelt(range)])
}

/// A learning system would mark a typed range by its spacing, so it offers a choice.
fn offer(ranges: Vec<Option<Range>>) -> Offer {
    let sorted =
        ranges.into_iter().sorted_by_key(|range| range.map(Range::rounded).map(|range| (range.low, range.high)));
    Offer::Among(sorted.map(spelling::spelt).dedup().collect())
}
