//! Finds edges that no run can take, whatever its input.
//!
//! This runs a routine without knowing its input. It follows each path with the values that are known on it, and takes
//! both ways at a test that they do not decide. That sees more than constant propagation, which forgets a value as soon
//! as two paths disagree on it. It forgets too, but only at a block that it has entered in many different states.

use do10_ir::{
    BinaryOp, BlockId, Cfg, EntityRef, Expr, Instr, Operand, Routine, RoutineKind, SecondaryMap, Storage, Value, VarId,
    Way, arith,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_STATES_OF_A_BLOCK: usize = 128;
/// In values copied and statements run.
const MOST_WORK: usize = 4_000_000;

/// What is known of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    Constant(Value),
    /// `times * symbol + plus`, in 64 bits, where the symbol stands for some unknown integer.
    Linear {
        symbol: u32,
        times: i64,
        plus: i64,
    },
    Unknown,
}

/// A fact for each variable that is followed.
type State = Vec<Fact>;

struct Explorer<'r> {
    routine: &'r Routine,
    /// Each variable's place in a state.
    places: SecondaryMap<VarId, Option<usize>>,
    symbols: u32,
}

/// The edges that some run may take, or `None` if the routine is too large to tell.
pub(crate) fn feasible_edges(routine: &Routine, cfg: &Cfg) -> Option<FxHashSet<(BlockId, BlockId)>> {
    let followed = followed(routine);
    let places = followed.iter().enumerate().map(|(place, &var)| (var, Some(place))).collect();
    let mut explorer = Explorer { routine, places, symbols: 0 };
    let is_given = |var: &VarId| routine.kind == RoutineKind::Fragment || routine.params.contains(var);
    let start = followed
        .iter()
        .map(|var| if is_given(var) { explorer.unknown(*var) } else { Fact::Constant(Value::zero(routine[*var].ty)) });
    let mut waiting = vec![(Cfg::ENTRY, start.collect_vec())];
    let mut entered: SecondaryMap<BlockId, Entered> = SecondaryMap::new();
    let (mut edges, mut work) = (FxHashSet::default(), 0);

    while let Some((block, mut state)) = waiting.pop() {
        work += cfg.stmts(block).len() + state.len();
        if work > MOST_WORK {
            return None;
        }
        for &stmt in cfg.stmts(block) {
            explorer.execute(&routine[stmt].instr, &mut state);
        }
        let decided = cfg.last(block).and_then(|last| {
            let instr = &routine[last].instr;
            let Fact::Constant(value) = explorer.evaluate(instr.tested()?, &state) else { return None };
            Some(instr.decided(value).map_or(BlockId::new(block.index() + 1), |label| cfg.block_at(label)))
        });
        for next in cfg.succs(block).filter(|&next| decided.is_none_or(|decided| decided == next)) {
            edges.insert((block, next));
            let way = cfg.edges_into(next).find(|edge| edge.from == block).expect("it is a successor").way;
            let arriving = explorer.phis(cfg.stmts(next).iter().map(|&stmt| &routine[stmt].instr), way, &state);
            waiting.extend(entered[next].admit(renumbered(arriving)).map(|state| (next, state)));
        }
    }
    Some(edges)
}

/// The local scalars that only their own names can reach, and that a test depends on.
fn followed(routine: &Routine) -> Vec<VarId> {
    let mut sources: SecondaryMap<VarId, Vec<VarId>> = SecondaryMap::new();
    let (mut waiting, mut addressed) = (Vec::new(), FxHashSet::default());
    for instr in routine.instrs() {
        waiting.extend(instr.tested().into_iter().flat_map(Expr::vars));
        instr.each_operand(|operand| match (operand, instr.dest()) {
            (Operand::Addr(var), _) => _ = addressed.insert(var),
            (Operand::Var(var), Some(dest)) => sources[dest].push(var),
            _ => {}
        });
    }
    let mut found = Vec::new();
    while let Some(var) = waiting.pop() {
        found.push(var);
        waiting.append(&mut sources[var]);
    }
    let is_plain = |var: &VarId| routine[*var].storage == Storage::Local && !addressed.contains(var);
    found.into_iter().unique().filter(is_plain).collect()
}

impl Explorer<'_> {
    fn execute(&mut self, instr: &Instr, state: &mut State) {
        let Some((dest, place)) = instr.dest().and_then(|dest| Some((dest, self.places[dest]?))) else { return };
        state[place] = match instr.value().map_or(Fact::Unknown, |value| self.evaluate(value, state)) {
            _ if instr.is_phi() => return,
            Fact::Unknown => self.unknown(dest),
            fact => fact,
        };
    }

    /// The state once the phis that open a block have all taken their arguments for one way in.
    fn phis<'i>(&self, block: impl Iterator<Item = &'i Instr>, way: Way, state: &State) -> State {
        let mut after = state.clone();
        for instr in block {
            let Instr::Phi(phi) = instr else { break };
            if let (Some(place), Some(arg)) = (self.places[phi.dest], phi.arg(way)) {
                after[place] = self.operand(arg, state);
            }
        }
        after
    }

    fn unknown(&mut self, var: VarId) -> Fact {
        // A state's own symbols are numbered from zero, so these count down.
        self.symbols = self.symbols.wrapping_sub(1);
        if self.routine[var].ty.is_integer() {
            Fact::Linear { symbol: self.symbols, times: 1, plus: 0 }
        } else {
            Fact::Unknown
        }
    }

    fn operand(&self, operand: Operand, state: &State) -> Fact {
        match operand {
            Operand::Const(value) => Fact::Constant(value),
            Operand::Var(var) => self.places[var].map_or(Fact::Unknown, |place| state[place]),
            Operand::Addr(_) => Fact::Unknown,
        }
    }

    fn evaluate(&self, expr: Expr, state: &State) -> Fact {
        let folded = |result: Result<Value, arith::Fault>| result.map_or(Fact::Unknown, Fact::Constant);
        match expr {
            Expr::Copy(a) => self.operand(a, state),
            Expr::Unary(op, a) => match self.operand(a, state) {
                Fact::Constant(a) => folded(arith::unary(op, a)),
                _ => Fact::Unknown,
            },
            Expr::Binary(op, a, b) => match (self.operand(a, state), self.operand(b, state)) {
                (Fact::Constant(a), Fact::Constant(b)) => folded(arith::binary(op, a, b)),
                // Whatever an integer is, it compares with itself as zero does.
                _ if a == b && op.is_comparison() && a.ty(self.routine).is_integer() => {
                    folded(arith::binary(op, Value::Int(0), Value::Int(0)))
                }
                (a, b) => linear(op, a, b).unwrap_or(Fact::Unknown),
            },
            Expr::Deref(_) | Expr::Index(..) => Fact::Unknown,
        }
    }
}

/// An operation on integers that depend on one symbol at most.
fn linear(op: BinaryOp, left: Fact, right: Fact) -> Option<Fact> {
    let terms = |fact| match fact {
        Fact::Constant(Value::Int(n)) => Some((None, 0, n)),
        Fact::Linear { symbol, times, plus } => Some((Some(symbol), times, plus)),
        _ => None,
    };
    let ((x, a, b), (y, c, d)) = (terms(left)?, terms(right)?);
    let symbol = x.into_iter().chain(y).all_equal_value().ok()?;
    let (times, plus) = match op {
        BinaryOp::Add => (a.wrapping_add(c), b.wrapping_add(d)),
        BinaryOp::Sub => (a.wrapping_sub(c), b.wrapping_sub(d)),
        BinaryOp::Mul if a == 0 => (b.wrapping_mul(c), b.wrapping_mul(d)),
        BinaryOp::Mul if c == 0 => (a.wrapping_mul(d), b.wrapping_mul(d)),
        // A sum may wrap round, so `x + 1` need not be more than `x`. It is never the same, though.
        _ if a == c && (matches!(op, BinaryOp::Eq | BinaryOp::Ne) || op.is_comparison() && b == d) => {
            return arith::binary(op, Value::Int(b), Value::Int(d)).ok().map(Fact::Constant);
        }
        _ => return None,
    };
    Some(if times == 0 { Fact::Constant(Value::Int(plus)) } else { Fact::Linear { symbol, times, plus } })
}

/// The same state with its symbols numbered in order, so that states which say the same are equal.
fn renumbered(mut state: State) -> State {
    let mut numbers = FxHashMap::default();
    for fact in &mut state {
        if let Fact::Linear { symbol, .. } = fact {
            let next = numbers.len() as u32;
            *symbol = *numbers.entry(*symbol).or_insert(next);
        }
    }
    state
}

/// The states in which a block has been entered.
#[derive(Clone, Default)]
struct Entered {
    states: FxHashSet<State>,
    /// The constants on which all the states agree that came after there were too many.
    rest: Option<State>,
}

impl Entered {
    /// The state to go on in, unless the block has been through that already.
    fn admit(&mut self, state: State) -> Option<State> {
        if self.states.contains(&state) {
            return None;
        } else if self.states.len() < MOST_STATES_OF_A_BLOCK {
            self.states.insert(state.clone());
            return Some(state);
        }
        let agreed = |(old, new): (&Fact, &Fact)| {
            if old == new && matches!(old, Fact::Constant(_)) { *old } else { Fact::Unknown }
        };
        let rest: State = self.rest.as_ref().unwrap_or(&state).iter().zip(&state).map(agreed).collect();
        (self.rest.as_ref() != Some(&rest)).then(|| self.rest.insert(rest).clone())
    }
}
