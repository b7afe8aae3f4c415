//! The sign that each assignment gives: the question `signs` at the fixed point, and `paths` over all paths.

mod spelling;

use std::collections::BTreeMap;
use std::rc::Rc;

use do10_ir::dataflow::{self, AllPaths, ByStatement, Solution, Solver};
use do10_ir::trace::Term;
use do10_ir::{BinaryOp, BlockId, Expr, Instr, Routine, StmtId, Type, UnaryOp, VarId};
use do10_passes::analysis::{DenseValues, Domain, Range, Signs, ValueTable, chains};
use itertools::Itertools;

use crate::lab::marking::grid::{Column, Grid, Offer};
use crate::lab::marking::{Misconception, Set, Subject};
use spelling::{ALL, signs_of, spelt, vocabulary, word};

pub(crate) const SIGNS: &str = "signs";
pub(crate) const PATHS: &str = "paths";

/// What each assignment gives. One that is never reached is left out.
pub(crate) type Assigned = BTreeMap<StmtId, Signs>;
/// The different signs that paths make each assignment give.
type ByPath = BTreeMap<StmtId, Vec<Signs>>;

/// Signs as a student might have them: learning nothing from tests, or with no element for two signs together.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Variant<const LEARNS: bool, const IS_FLAT: bool>(Signs);

type Proper = Variant<true, false>;
pub(crate) type Untested = Variant<false, false>;
type Flat = Variant<true, true>;

pub(crate) fn grid(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    if !s.stmts().all(|id| is_simple(s, id)) {
        return grid;
    }
    let model = Rc::new(Model::new(s));
    let column = Column::new(SIGNS, "sign", vocabulary());
    let cells = (0..model.asked.len()).collect_vec();
    for &id in &model.asked {
        let (explained, derived) = (model.clone(), model.clone());
        let cell = grid.add(&column, s.line(id), spelt(model.key.get(&id)), move |_, _| explained.why(id));
        grid.rule(cell, cells.clone(), move |sets| spelt(derived.following(id, sets).as_ref()));
    }
    let mistakes = [
        (Misconception::TestIgnored, at_fixed_point::<Untested>(s)),
        (Misconception::FlatMeet, at_fixed_point::<Flat>(s)),
        (Misconception::OneRound, after_one_round(s)),
    ];
    for (misconception, table) in mistakes {
        grid.mistake(misconception, model.asked.iter().map(|id| spelt(table.get(id))).enumerate());
    }
    add_paths(&mut grid, &model);
    for question in [SIGNS, PATHS] {
        grid.offer(question, Offer::Among(ALL.map(String::from).into()));
    }
    grid
}

/// Books differ over how much is known of any other operator.
fn is_simple(s: &Subject, id: StmtId) -> bool {
    match s.computed(id).filter(|_| s.instr(id).dest().is_some_and(|dest| s.routine()[dest].ty.is_integer())) {
        Some(Expr::Binary(op, ..)) => [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul].contains(&op),
        Some(Expr::Unary(op, _)) => op == UnaryOp::Neg,
        _ => true,
    }
}

fn add_paths(grid: &mut Grid, model: &Model) {
    let s = model.subject;
    let Some(by_path) = on_each_path::<Proper>(s) else { return };
    let (column, mut early) = (Column::new(PATHS, "mop", vocabulary()), Vec::new());
    for id in &model.asked_of_paths(&by_path) {
        let each = by_path.get(id).into_iter().flatten().map(|signs| format!("`{}`", word(Some(signs)))).collect_vec();
        let why = match &each[..] {
            [] => format!("no path can get to {}", s.cite(*id)),
            [only] => format!("each path makes {} give {only}", s.cite(*id)),
            _ => format!("the paths make {} give {}, and that is their meet", s.cite(*id), each.join(" or ")),
        };
        let cell = grid.add(&column, s.line(*id), spelt(met(&by_path, id).as_ref()), move |_, _| why.clone());
        early.push((cell, spelt(model.key.get(id))));
    }
    grid.mistake(Misconception::MetEarly, early);
}

/// At how many of the lines that `paths` asks about it tells more than the fixed point, and how many those are.
pub(crate) fn gains(s: &Subject) -> (usize, usize) {
    let Some(by_path) = on_each_path::<Proper>(s) else { return (0, 0) };
    let model = Model::new(s);
    let lines = model.asked_of_paths(&by_path);
    (lines.iter().filter(|id| met(&by_path, id).as_ref() != model.key.get(id)).count(), lines.len())
}

fn met(by_path: &ByPath, id: &StmtId) -> Option<Signs> {
    by_path.get(id)?.iter().copied().reduce(Signs::meet)
}

pub(crate) fn over_all_paths<V: Domain + Into<Signs>>(s: &Subject) -> Option<Assigned> {
    let by_path = on_each_path::<V>(s)?;
    Some(by_path.keys().filter_map(|id| Some((*id, met(&by_path, id)?))).collect())
}

pub(crate) fn at_fixed_point<V: Domain + Into<Signs>>(s: &Subject) -> Assigned {
    let analysis = DenseValues::<V>::new(s.routine(), s.facts());
    assigned(s, &analysis, &dataflow::solve(s.cfg(), &analysis))
}

fn after_one_round(s: &Subject) -> Assigned {
    let (analysis, mut last) = (DenseValues::<Proper>::new(s.routine(), s.facts()), None);
    let solver = Solver { most_rounds: 1, ..Solver::default() };
    _ = solver.watch(s.cfg(), &analysis, &mut |_, table| last = Some(table.clone()), &|| true);
    assigned(s, &analysis, &last.expect("the watcher is told of the start"))
}

fn assigned<V: Domain + Into<Signs>>(
    s: &Subject,
    analysis: &DenseValues<V>,
    solution: &Solution<ValueTable<V>>,
) -> Assigned {
    s.cfg().blocks().flat_map(|block| through(s, analysis, block, solution.entry(block))).collect()
}

/// `None` if there are too many paths to follow.
fn on_each_path<V: Domain + Into<Signs>>(s: &Subject) -> Option<ByPath> {
    let analysis = DenseValues::<V>::new(s.routine(), s.facts());
    let (paths, mut found) = (AllPaths::new(s.cfg(), &analysis), ByPath::new());
    for block in s.cfg().blocks() {
        if paths.is_partial(block) {
            return None;
        }
        for (id, signs) in paths.brought(block).flat_map(|table| through(s, &analysis, block, table)) {
            let each = found.entry(id).or_default();
            if !each.contains(&signs) {
                each.push(signs);
            }
        }
    }
    Some(found)
}

/// What a block's assignments give, from this table at its top.
fn through<V: Domain + Into<Signs>>(
    s: &Subject,
    analysis: &DenseValues<V>,
    block: BlockId,
    top: &ValueTable<V>,
) -> Assigned {
    let (mut table, mut found) = (top.clone(), Assigned::new());
    for &id in s.cfg().stmts(block) {
        analysis.transfer_stmt(id, &mut table);
        found.extend(s.instr(id).dest().and_then(|dest| Some((id, table.get(dest)?.into()))));
    }
    found
}

struct Model<'a> {
    subject: &'a Subject,
    /// Those that have a cell: all of integers that read a variable and no memory.
    asked: Vec<StmtId>,
    key: Assigned,
    /// The table just before each statement.
    before: BTreeMap<StmtId, ValueTable<Signs>>,
    /// The definitions that reach each use, unless the value on entry does too.
    reaching: BTreeMap<(StmtId, VarId), Vec<StmtId>>,
}

impl<'a> Model<'a> {
    fn new(s: &'a Subject) -> Model<'a> {
        let (routine, facts, cfg) = (s.routine(), s.facts(), s.cfg());
        let analysis = DenseValues::<Signs>::new(routine, facts);
        let (solution, mut before) = (dataflow::solve(cfg, &analysis), BTreeMap::new());
        for block in cfg.blocks() {
            let ends = solution.within(cfg, block, |id, table| analysis.transfer_stmt(id, table));
            before.extend(cfg.stmts(block).iter().zip(ends).map(|(&id, [top, _])| (id, top)));
        }
        let is_asked = |&id: &StmtId| match *s.instr(id) {
            Instr::Assign { dest, value } => {
                let are_integers = value.operands().all(|operand| operand.ty(routine).is_integer());
                routine[dest].ty.is_integer() && are_integers && value.vars().next().is_some()
            }
            _ => false,
        };
        let reaching = chains(routine, facts).into_iter().filter(|chain| !chain.from_entry).filter_map(|chain| {
            Some(((chain.user, facts.aliases(routine).variable(chain.place)?), chain.definitions.into_iter().collect()))
        });
        let (asked, key) = (s.stmts().filter(is_asked).collect(), assigned(s, &analysis, &solution));
        Model { subject: s, asked, key, before, reaching: reaching.collect() }
    }

    /// Those of the last block in which following each path tells more.
    fn asked_of_paths(&self, by_path: &ByPath) -> Vec<StmtId> {
        let block = |id: &StmtId| self.subject.cfg().block_of(*id);
        let last = self.asked.iter().rfind(|id| met(by_path, id).as_ref() != self.key.get(id)).map(block);
        self.asked.iter().copied().filter(|id| Some(block(id)) == last).collect()
    }

    /// What a statement gives if the cells are as these `sets` have them.
    fn following(&self, id: StmtId, sets: &[&Set]) -> Option<Signs> {
        let (table, mut believed) = (&self.before[&id], self.key.clone());
        table.values.as_ref()?;
        believed.extend(self.asked.iter().zip(sets).filter_map(|(&id, set)| Some((id, signs_of(set.first()?)?))));
        // An operand follows from other cells only where it is just their meet, and no test has had a say.
        let value_of = |var| {
            let known = table.get(var).unwrap_or(Signs::unknown(Type::Integer));
            let is_own = |id: &&StmtId| self.subject.instr(**id).dest() == Some(var);
            let definitions = self.reaching.get(&(id, var)).filter(|all| all.iter().all(|id| is_own(&id)));
            let meet =
                |values: &Assigned| definitions?.iter().filter_map(|id| values.get(id).copied()).reduce(Signs::meet);
            if meet(&self.key) == Some(known) { meet(&believed).unwrap_or(known) } else { known }
        };
        Some(Signs::evaluate(self.subject.routine(), self.subject.instr(id).value()?, Type::Integer8, value_of))
    }

    fn why(&self, id: StmtId) -> String {
        let (s, table) = (self.subject, &self.before[&id]);
        if table.values.is_none() {
            return format!("no way to {} gets past the tests", s.cite(id));
        }
        let vars = s.instr(id).value().into_iter().flat_map(Expr::vars).unique();
        let mut operands = vars.map(|var| format!("`{}` is `{}`", s.name(var), word(table.get(var).as_ref())));
        format!("at {}, {}", s.cite(id), operands.join(" and "))
    }
}

impl<const LEARNS: bool, const IS_FLAT: bool> Domain for Variant<LEARNS, IS_FLAT> {
    const LEARNS_FROM_TESTS: bool = LEARNS;

    fn covers(ty: Type) -> bool {
        Signs::covers(ty)
    }

    fn unknown(ty: Type) -> Self {
        Variant(Signs::unknown(ty))
    }

    fn meet(self, other: Self) -> Self {
        if IS_FLAT && self != other { Self::unknown(Type::Integer) } else { Variant(self.0.meet(other.0)) }
    }

    fn evaluate(routine: &Routine, expr: Expr, ty: Type, value_of: impl Fn(VarId) -> Self) -> Self {
        Variant(Signs::evaluate(routine, expr, ty, |var| value_of(var).0))
    }

    fn neighbours(seen: &[Self]) -> (Vec<Self>, bool) {
        (seen.to_vec(), false)
    }

    fn range(self) -> Range {
        self.0.range()
    }

    fn satisfying(self, op: BinaryOp, other: Range) -> Option<Self> {
        self.0.satisfying(op, other).map(Variant)
    }
}

impl<const LEARNS: bool, const IS_FLAT: bool> From<Variant<LEARNS, IS_FLAT>> for Signs {
    fn from(variant: Variant<LEARNS, IS_FLAT>) -> Signs {
        variant.0
    }
}

impl<const LEARNS: bool, const IS_FLAT: bool> From<Variant<LEARNS, IS_FLAT>> for Term {
    fn from(variant: Variant<LEARNS, IS_FLAT>) -> Term {
        variant.0.into()
    }
}

/// Whether it may have the sign that this number has.
pub(crate) fn may_be_like(signs: Signs, number: i64) -> bool {
    signs.meet(Signs::of(Range::exactly(number))) == signs
}
