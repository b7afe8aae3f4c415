//! Analyses that give each variable a value from a lattice (Kildall; Aho et al., section 9.4).
//!
//! A fact is a table of the variables. The meet is taken a variable at a time, and a block's transfer function works
//! through its assignments. Only live scalars are kept from block to block, since no other's value can matter.
//!
//! Constants, signs and ranges differ only in their [`Domain`].

mod branches;
mod cycles;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;

use do10_ir::dataflow::{Analysis, ByStatement, Diagram, Direction, Shown, Widening};
use do10_ir::trace::Term;
use do10_ir::{BinaryOp, BitSet, BlockId, Cfg, Edge, EntityRef, Expr, Instr, Routine, StmtId, Type, VarId, formula};
use rustc_hash::FxHashMap;

use super::{Aliases, Facts, Liveness, Place, Range};
use cycles::Cycles;

/// What an analysis knows of one variable.
pub trait Domain: Copy + PartialEq + Into<Term> {
    /// It learns from which way a test goes, and so needs `range` and `satisfying`.
    const LEARNS_FROM_TESTS: bool = false;

    /// Whether it has anything to say of a variable of this type.
    fn covers(ty: Type) -> bool;
    /// ⊥: any value of the type.
    fn unknown(ty: Type) -> Self;
    fn meet(self, other: Self) -> Self;
    /// What a variable of type `ty` holds once it is assigned the expression.
    fn evaluate(routine: &Routine, expr: Expr, ty: Type, value_of: impl Fn(VarId) -> Self) -> Self;
    /// The elements that are worth drawing along with these, and whether they are the whole lattice.
    fn neighbours(seen: &[Self]) -> (Vec<Self>, bool);

    /// A range that holds all that it stands for.
    fn range(self) -> Range {
        Range::ANY
    }

    /// What is left of it where `self op other` is true, if anything is.
    fn satisfying(self, _op: BinaryOp, _other: Range) -> Option<Self> {
        Some(self)
    }

    fn widened(self, _last: Self, _ty: Type) -> Self {
        self
    }

    fn narrowed(self, _last: Self, _ty: Type) -> Self {
        self
    }
}

pub struct DenseValues<'a, V> {
    routine: &'a Routine,
    cfg: &'a Cfg,
    aliases: &'a Aliases,
    liveness: &'a Liveness,
    widening: Widening,
    /// Only an analysis that widens needs them.
    cycles: Option<Cycles<'a>>,
    /// For each block, the comparison that its last statement tests.
    tests: Vec<Option<branches::Comparison>>,
    cases: FxHashMap<(BlockId, BlockId), Range>,
    /// A block passes on all that it assigns, live or not.
    keeps_assigned: bool,
    domain: PhantomData<V>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ValueTable<V> {
    /// `None` if no path has come this way yet, so that every variable is ⊤.
    pub values: Option<BTreeMap<VarId, V>>,
    /// At the end of a block, the two sides of its test, which may be live no longer.
    tested: Option<[V; 2]>,
}

impl<V: Domain> ValueTable<V> {
    const TOP: ValueTable<V> = ValueTable { values: None, tested: None };

    fn of(values: BTreeMap<VarId, V>) -> ValueTable<V> {
        ValueTable { values: Some(values), tested: None }
    }

    pub fn get(&self, var: VarId) -> Option<V> {
        self.values.as_ref()?.get(&var).copied()
    }
}

impl<'a, V: Domain> DenseValues<'a, V> {
    pub fn new(routine: &'a Routine, facts: Facts<'a>) -> Self {
        let (cfg, aliases, liveness) = (facts.cfg(routine), facts.aliases(routine), facts.liveness(routine));
        let test = |block| if V::LEARNS_FROM_TESTS { branches::comparison(routine, facts, block) } else { None };
        DenseValues {
            routine,
            cfg,
            aliases,
            liveness,
            widening: Widening::Off,
            cycles: None,
            tests: cfg.nodes().map(test).collect(),
            cases: branches::cases(routine, cfg),
            keeps_assigned: false,
            domain: PhantomData,
        }
    }

    /// For a view that must see a value even if its own block is the last to read it.
    pub fn keeping_assigned(self, keeps_assigned: bool) -> Self {
        DenseValues { keeps_assigned, ..self }
    }

    /// For a domain that is too tall to descend.
    pub fn with_widening(routine: &'a Routine, facts: Facts<'a>, widening: Widening) -> Self {
        DenseValues { widening, cycles: Some(Cycles::new(routine, facts)), ..DenseValues::new(routine, facts) }
    }

    /// What an expression would give a variable of this type.
    fn evaluate(&self, expr: Expr, ty: Type, values: &BTreeMap<VarId, V>) -> V {
        let value_of = |var| values.get(&var).copied().unwrap_or_else(|| V::unknown(self.routine[var].ty));
        V::evaluate(self.routine, expr, ty, value_of)
    }

    /// Gives a statement's destination this value, or else ⊥. Whatever else it may write is no longer known.
    fn assign(&self, id: StmtId, value: Option<V>, values: &mut BTreeMap<VarId, V>) {
        let instr = &self.routine[id].instr;
        self.aliases.each_write(id, instr, |place| {
            if let Some(var) = self.aliases.variable(place)
                && let Some(old) = values.get_mut(&var)
            {
                *old = V::unknown(self.routine[var].ty);
            }
        });
        if let Some(dest) = instr.dest().filter(|&dest| V::covers(self.routine[dest].ty))
            && !self.aliases.is_pooled(dest)
        {
            values.insert(dest, value.unwrap_or(V::unknown(self.routine[dest].ty)));
        }
    }

    fn keep_only(&self, live: &BitSet, values: &mut BTreeMap<VarId, V>) {
        values.retain(|&var, _| live.contains(self.aliases.place(var).index()));
    }

    /// Phis choose by the edge, and all at once, so they are worked out there.
    fn across_phis(&self, edge: Edge, before: &BTreeMap<VarId, V>) -> BTreeMap<VarId, V> {
        let mut values = before.clone();
        self.keep_only(self.liveness.live_in(edge.to), &mut values);
        for (id, phi) in self.cfg.phis(self.routine, edge.to) {
            let arg = Expr::Copy(phi.args[phi.arg_index(edge)].1);
            self.assign(id, Some(self.evaluate(arg, self.routine[phi.dest].ty, before)), &mut values);
        }
        values
    }

    /// Applies widening or narrowing to each variable that the cycles through a block may change.
    fn each_changing(
        &self,
        block: BlockId,
        last: &ValueTable<V>,
        table: &mut ValueTable<V>,
        operator: fn(V, V, Type) -> V,
    ) {
        let (Some(cycles), Some(values)) = (&self.cycles, &mut table.values) else { return };
        for (&var, value) in values {
            if let Some(last) = last.get(var)
                && cycles.may_change(block, var)
            {
                *value = operator(*value, last, self.routine[var].ty);
            }
        }
    }
}

impl<V: Domain> Analysis for DenseValues<'_, V> {
    type Fact = ValueTable<V>;

    fn direction(&self) -> Direction {
        Direction::Forward
    }

    /// Nothing is known of what the routine starts with.
    fn boundary(&self) -> ValueTable<V> {
        let live =
            self.liveness.live_in(Cfg::ENTRY).iter().filter_map(|place| self.aliases.variable(Place::new(place)));
        let scalars = live.filter(|&var| self.routine[var].is_scalar() && V::covers(self.routine[var].ty));
        ValueTable::of(scalars.map(|var| (var, V::unknown(self.routine[var].ty))).collect())
    }

    fn initial(&self) -> ValueTable<V> {
        ValueTable::TOP
    }

    fn meet(&self, table: &mut ValueTable<V>, other: &ValueTable<V>) {
        let Some(others) = &other.values else { return };
        let Some(values) = &mut table.values else { return table.clone_from(other) };
        for (&var, &value) in others {
            values.entry(var).and_modify(|own| *own = own.meet(value)).or_insert(value);
        }
        table.tested = table.tested.zip(other.tested).map(|([a, b], [c, d])| [a.meet(c), b.meet(d)]);
    }

    fn transfer(&self, block: BlockId, table: &mut ValueTable<V>) {
        for &id in self.cfg.stmts(block) {
            self.transfer_stmt(id, table);
        }
        if let Some(values) = &mut table.values {
            let side = |operand| self.evaluate(Expr::Copy(operand), Type::Integer8, values);
            table.tested = self.tests[block.index()].map(|test| test.sides.map(side));
            let mut kept = Cow::Borrowed(self.liveness.live_out(block));
            for &id in self.cfg.stmts(block).iter().filter(|_| self.keeps_assigned) {
                if let Some(dest) = self.routine[id].instr.dest() {
                    kept.to_mut().insert(self.aliases.place(dest).index());
                }
            }
            self.keep_only(&kept, values);
        }
    }

    fn transfer_edge<'f>(&self, edge: Edge, table: &'f ValueTable<V>) -> Cow<'f, ValueTable<V>> {
        let Some(before) = &table.values else { return Cow::Borrowed(table) };
        let mut values = match table.tested {
            None => self.across_phis(edge, before),
            Some(sides) => match self.refined(edge, sides, before) {
                Some(refined) => self.across_phis(edge, &refined),
                None => return Cow::Owned(ValueTable::TOP),
            },
        };
        if let Some(cycles) = self.cycles.as_ref().filter(|cycles| cycles.is_back_edge(edge)) {
            values.retain(|&var, _| cycles.loop_assigns(edge.to, var));
        }
        Cow::Owned(ValueTable::of(values))
    }

    fn widening(&self) -> Widening {
        self.widening
    }

    fn widen(&self, block: BlockId, last: &ValueTable<V>, table: &mut ValueTable<V>) {
        self.each_changing(block, last, table, V::widened);
    }

    fn narrow(&self, block: BlockId, last: &ValueTable<V>, table: &mut ValueTable<V>) {
        self.each_changing(block, last, table, V::narrowed);
    }
}

impl<V: Domain> Shown for DenseValues<'_, V> {
    fn show(&self, table: &ValueTable<V>) -> Term {
        if table.values.is_none() {
            return Term::list(["⊤"]);
        }
        Term::sorted_set(self.values(table).into_iter().map(|(var, value)| formula![var, " = ", value]))
    }

    fn edge_does(&self, edge: Edge) -> &'static str {
        let is_back_edge = self.cycles.as_ref().is_some_and(|cycles| cycles.is_back_edge(edge));
        match (self.tests[edge.from.index()].is_some(), is_back_edge) {
            (true, true) => {
                "goes round a loop, and keeps what its test allows of the live variables that the loop assigns"
            }
            (false, true) => "goes round a loop, and keeps only the live variables that the loop assigns",
            (true, false) => "keeps what its test allows of the live variables",
            _ if self.routine.has_phis() => "keeps what is live at its end, and works out any phis there",
            _ => "keeps only what is live at its end",
        }
    }

    fn unshown(&self) -> &'static str {
        "A bound that is written as ∞, or a side of the block's test that is not live after it,"
    }

    fn values(&self, table: &ValueTable<V>) -> Vec<(VarId, Term)> {
        table.values.iter().flatten().map(|(&var, &value)| (var, value.into())).collect()
    }

    fn diagram(&self, of: Option<VarId>, tables: &[ValueTable<V>]) -> Diagram {
        // `None` is ⊤.
        let marked: Vec<Option<V>> = tables.iter().map(|table| table.get(of?)).collect();
        let (others, is_whole) = V::neighbours(&marked.iter().flatten().copied().collect::<Vec<_>>());
        let elements: Vec<Option<V>> = [None].into_iter().chain(others.into_iter().map(Some)).collect();
        let meet = |x: &Option<V>, y: &Option<V>| x.zip(*y).map(|(x, y)| x.meet(y)).or(*x).or(*y);
        Diagram { is_whole, ..Diagram::new(&elements, &marked, meet, |value| value.map_or("⊤".into(), V::into)) }
    }
}

impl<V: Domain> ByStatement for DenseValues<'_, V> {
    fn transfer_stmt(&self, id: StmtId, table: &mut ValueTable<V>) {
        let Some(values) = &mut table.values else { return };
        let value = match self.routine[id].instr {
            Instr::Phi(_) => return,
            Instr::Assign { dest, value } if V::covers(self.routine[dest].ty) => {
                Some(self.evaluate(value, self.routine[dest].ty, values))
            }
            _ => None,
        };
        self.assign(id, value, values);
    }
}
