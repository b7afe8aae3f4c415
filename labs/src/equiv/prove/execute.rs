//! Runs a program on symbols.
//!
//! Blocks are visited in order of the trips made so far and then in reverse postorder, so all the paths that reach a
//! block after the same number of trips are merged before it runs. The formula thus grows with the program's size
//! times the bound, and not with the number of paths.

use std::collections::BTreeMap;

use do10_ir::{
    Arg, BinaryOp, BitSet, BlockId, Call, Cfg, Dialect, EntityRef, Expr, Instr, Item, Print, Program, Routine,
    RoutineId, RoutineKind, SecondaryMap, StmtId, Storage, Type, UnaryOp, Value, VarId, Way, interface,
};

use super::Unproved;
use super::memory::{Contents, Object, PUNNING};
use super::terms::{BOOL, FALSE, INT, Sort, TRUE, Term, Terms, Unknown, int};
use crate::equiv::ORIGINAL;
use crate::equiv::pair::Pair;

const MOST_TERMS: usize = 100_000;
/// In statements run and variables merged.
const MOST_WORK: usize = 3_000_000;

/// A whole run, as conditions and values over the inputs.
pub(super) struct Summary {
    /// It has a run-time error.
    pub fails: Term,
    /// It passes the bound before any error.
    pub is_cut: Term,
    pub stops: Term,
    /// Everything printed and read, in order, folded into one number by functions that nothing is known about.
    pub dialogue: Term,
    /// One for each of the original's results, and then the value returned.
    pub results: Vec<Term>,
}

/// A number, or an address, whose `term` is then its offset.
#[derive(Clone, PartialEq)]
pub(crate) struct Symbol {
    pub term: Term,
    /// Which object it points into, and those that it might.
    pub object: Term,
    pub candidates: BitSet,
}

#[derive(Clone)]
pub(crate) struct State {
    /// When control is here, errors aside.
    guard: Term,
    /// The value of each variable or, if it lives in memory, its address.
    pub vars: Vec<Symbol>,
    /// What each object holds. It has nothing if it was made on another path, or belongs to a call that has returned.
    pub memory: Vec<Option<Contents>>,
    dialogue: Term,
    reads: Term,
}

pub(crate) struct Executor<'a> {
    pub terms: &'a mut Terms,
    pub pair: &'a Pair<'a>,
    pub side: usize,
    pub program: &'a Program,
    pub objects: Vec<Object>,
    trips: u32,
    /// The routines of the calls in progress.
    calls: Vec<RoutineId>,
    work: usize,
    fails: Term,
    is_cut: Term,
    /// The guard and the dialogue of each `stop`.
    stops: Vec<(Term, Term)>,
}

/// What a call in progress knows about its routine.
pub(crate) struct Frame<'a> {
    pub routine: &'a Routine,
    pub in_memory: SecondaryMap<VarId, bool>,
}

pub(crate) type Symbolic<T = ()> = Result<T, Unproved>;

pub(crate) fn summarise(terms: &mut Terms, pair: &Pair, side: usize, trips: u32) -> Symbolic<Summary> {
    let program = &*pair.programs[side];
    let (objects, calls, stops) = Default::default();
    let [fails, is_cut] = [FALSE; 2];
    let mut executor = Executor { terms, pair, side, program, objects, trips, calls, work: 0, fails, is_cut, stops };
    let mut state = State { guard: TRUE, vars: Vec::new(), memory: Vec::new(), dialogue: int(0), reads: int(0) };
    executor.lay_out_areas(&mut state)?;
    let entry = program.entry().expect("both programs of a pair can run");
    let (frame, state, returned) = executor.run(entry, state, Vec::new())?;

    executor.require_all_freed(&state);
    let mut results = Vec::new();
    for &var in pair.entry(ORIGINAL).results.iter().filter(|&&var| !pair.entry(ORIGINAL)[var].ty.is_address()) {
        results.push(match if side == ORIGINAL { Some(var) } else { pair.twins[var] } {
            Some(var) if frame.in_memory[var] => executor.contents(&state, var),
            Some(var) => state.vars[var.index()].term,
            None => executor.unknown_array(pair.slot_of[ORIGINAL][var].ok_or(PUNNING)?),
        });
    }
    let Executor { terms, fails, is_cut, stops, .. } = executor;
    match pair.entry(ORIGINAL).returns.filter(|ty| !ty.is_address()) {
        Some(ty) if frame.routine.returns.map(Type::widened) == Some(ty.widened()) => results.push(returned.term),
        Some(_) => return Err(Unproved::Unmodelled("programs that return values of different types")),
        None => {}
    }
    let dialogue = stops.iter().fold(state.dialogue, |rest, &(guard, dialogue)| terms.ite(guard, dialogue, rest));
    Ok(Summary { fails, is_cut, stops: terms.any(stops.iter().map(|stop| stop.0)), dialogue, results })
}

impl<'a> Executor<'a> {
    /// Runs a routine, and gives the state in which it returns and its result.
    fn run(&mut self, id: RoutineId, mut state: State, args: Vec<Symbol>) -> Symbolic<(Frame<'a>, State, Symbol)> {
        let routine = &self.program[id];
        if routine.forbids_unassigned()
            && interface::read_before_assigned(routine).iter().any(|var| !routine.params.contains(var))
        {
            return Err(Unproved::Unmodelled("a variable of Bril's that may be read before it is assigned"));
        }
        let frame = self.enter(routine, &mut state, self.calls.is_empty(), args)?;
        self.calls.push(id);
        let cfg = Cfg::new(routine);
        let order: SecondaryMap<BlockId, usize> = cfg.reverse_postorder().iter().copied().zip(0..).collect();
        // The result travels as one more variable.
        state.vars.push(Term::zero(routine.returns.unwrap_or(Type::Integer)).into());
        let mut end = State { guard: FALSE, ..state.clone() };
        let mut waiting = BTreeMap::from([((0, 0), state)]);

        while let Some(((trips, place), mut state)) = waiting.pop_first() {
            let block = cfg.reverse_postorder()[place];
            for &stmt in cfg.stmts(block) {
                self.statement(&frame, &mut state, &routine[stmt].instr)?;
            }
            self.work += cfg.stmts(block).len() + state.vars.len() + state.memory.len();
            if self.work > MOST_WORK || self.terms.len() > MOST_TERMS {
                return Err(Unproved::TooLarge);
            }
            for (to, way, test) in self.ways_out(&frame, &cfg, block, &mut state)? {
                let mut state = State { guard: self.terms.and(state.guard, test), ..state.clone() };
                let trips = trips + u32::from(order[to] <= place);
                if state.guard == FALSE {
                    continue;
                } else if to == cfg.exit() {
                    let has_value =
                        cfg.last(block).is_some_and(|last| matches!(routine[last].instr, Instr::Return(Some(_))));
                    if self.program.dialect == Dialect::Bril && routine.returns.is_some() && !has_value {
                        self.fail_if(&state, TRUE);
                    }
                    end = self.merged(state, end);
                } else if trips > self.trips {
                    self.cut(&mut state);
                } else {
                    self.phis(&frame, &mut state, cfg.stmts(to), way)?;
                    let merged = waiting.remove(&(trips, order[to])).into_iter().fold(state, |a, b| self.merged(a, b));
                    waiting.insert((trips, order[to]), merged);
                }
            }
        }
        self.calls.pop();
        let result = end.vars.pop().expect("it was pushed above");
        Ok((frame, end, result))
    }

    fn ways_out(
        &mut self,
        frame: &Frame,
        cfg: &Cfg,
        block: BlockId,
        state: &mut State,
    ) -> Symbolic<Vec<(BlockId, Way, Term)>> {
        let next = BlockId::new(block.index() + 1);
        let Some(&last) = cfg.stmts(block).last() else { return Ok(vec![(next, Way::Fall, TRUE)]) };
        let jump = |label, test| (cfg.block_at(label), Way::Jump(last), test);
        Ok(match &frame.routine[last].instr {
            Instr::Goto(label) => vec![jump(*label, TRUE)],
            Instr::Branch(branch) => {
                let test = branch.test.expr().ok_or(Unproved::Unmodelled("`if ?`"))?;
                let holds = self.expression(frame, state, test)?.term;
                let fails = self.terms.not(holds);
                let (taken, untaken) = if branch.when { (holds, fails) } else { (fails, holds) };
                let otherwise = branch.otherwise.map_or((next, Way::Fall, untaken), |label| jump(label, untaken));
                vec![jump(branch.target, taken), otherwise]
            }
            Instr::Switch(switch) => {
                let value = self.read(frame, state, switch.value)?.term;
                let cases =
                    switch.cases.iter().map(|case| jump(case.target, self.is_within(value, case.low, case.high)));
                let mut ways: Vec<_> = cases.collect();
                let any = self.terms.any(ways.iter().map(|way| way.2));
                ways.push(jump(switch.default, self.terms.not(any)));
                ways
            }
            Instr::Choice(_) => return Err(Unproved::Unmodelled("a choice of arrows")),
            Instr::Return(_) => vec![(cfg.exit(), Way::Jump(last), TRUE)],
            Instr::Stop => Vec::new(),
            _ => vec![(next, Way::Fall, TRUE)],
        })
    }

    fn phis(&mut self, frame: &Frame, state: &mut State, stmts: &[StmtId], way: Way) -> Symbolic {
        let mut values = Vec::new();
        for &stmt in stmts {
            let Instr::Phi(phi) = &frame.routine[stmt].instr else { break };
            values.push((phi.dest, self.read(frame, state, phi.arg(way).expect("a phi covers every way in"))?));
        }
        values.into_iter().try_for_each(|(dest, value)| self.write(frame, state, dest, value))
    }

    fn statement(&mut self, frame: &Frame, state: &mut State, instr: &Instr) -> Symbolic {
        match instr {
            _ if state.guard == FALSE => {}
            Instr::Assign { dest, value } => {
                let value = self.expression(frame, state, *value)?;
                self.write(frame, state, *dest, value)?;
            }
            Instr::Store { base, offset, value } => {
                let (address, ty) = self.address(frame, state, *base, *offset)?;
                let value = self.read(frame, state, *value)?.term;
                self.store(state, &address, ty, value)?;
            }
            Instr::Call(call) => self.call(frame, state, call)?,
            Instr::Return(Some(value)) => {
                let ty = frame.routine.returns.expect("the program is verified");
                *state.vars.last_mut().expect("the result") = self.argument(frame, state, Arg { value: *value, ty })?;
            }
            Instr::Stop => self.stops.push((state.guard, state.dialogue)),
            Instr::Print(print) => self.print(frame, state, print)?,
            Instr::Input { wanted, operand, .. } if *wanted != do10_ir::Wanted::Value || operand.is_some() => {
                return Err(Unproved::Unmodelled("input that is text, or that may be missing"));
            }
            Instr::Input { dest, ends_line, .. } => {
                if let Some(dest) = *dest {
                    let stored = self.terms.call("read", &[state.reads], Sort::stored(frame.routine[dest].ty), None);
                    let value = self.terms.widened(stored);
                    self.terms.unknowns.push((Unknown::Read(state.reads), value));
                    state.reads = self.terms.compute(BinaryOp::Add, state.reads, int(1));
                    self.say(state, format!("read {}", frame.routine[dest].ty), None);
                    self.write(frame, state, dest, value.into())?;
                }
                if *ends_line {
                    self.say(state, "next line".into(), None);
                }
            }
            Instr::Alloc { in_bytes: true, .. } => return Err(Unproved::Unmodelled("allocatable arrays")),
            Instr::Alloc { dest, cells, .. } => {
                let cells = self.read(frame, state, *cells)?.term;
                let address = self.alloc(state, frame.routine[*dest].ty, cells)?;
                self.write(frame, state, *dest, address)?;
            }
            Instr::Free(address) => {
                let address = self.read(frame, state, *address)?;
                self.free(state, &address);
            }
            Instr::Phi(_) | Instr::Goto(_) | Instr::Branch(_) | Instr::Switch(_) | Instr::Choice(_) => {}
            Instr::Return(None) | Instr::Nop => {}
            Instr::Machine(_) => unreachable!("only 3AC is proved"),
        }
        Ok(())
    }

    fn call(&mut self, frame: &Frame, state: &mut State, call: &Call) -> Symbolic {
        let callee = &self.program[call.callee];
        if callee.kind == RoutineKind::External {
            return Err(Unproved::Unmodelled("routines that the file does not define"));
        } else if self.calls.iter().filter(|&&id| id == call.callee).count() > self.trips as usize {
            self.cut(state);
            return Ok(());
        } else if self.calls.len() > 64 {
            return Err(Unproved::TooLarge);
        }
        let (objects, mut args) = (self.objects.len(), Vec::new());
        for (&arg, &param) in call.args.iter().zip(&callee.params) {
            let value = self.argument(frame, state, arg)?;
            let needs_cell = callee[param].storage == Storage::Reference && !arg.ty.is_address();
            args.push(if needs_cell { self.cell(state, arg.ty, value.term) } else { value });
        }
        let vars = std::mem::take(&mut state.vars);
        let (_, after, result) = self.run(call.callee, state.clone(), args)?;
        *state = State { vars, ..after };
        self.release(state, objects);
        call.dest.map_or(Ok(()), |dest| self.write(frame, state, dest, result))
    }

    fn print(&mut self, frame: &Frame, state: &mut State, print: &Print) -> Symbolic {
        self.say(state, format!("print {:?} {:?} {}", self.program.dialect, print.format, print.continued), None);
        for item in &print.items {
            match item {
                Item::Text(text) => self.say(state, format!("text {text}"), None),
                Item::Value(arg) => {
                    let value = self.argument(frame, state, *arg)?.term;
                    self.say(state, format!("value {}", arg.ty), Some(value));
                }
            }
        }
        Ok(())
    }

    fn say(&mut self, state: &mut State, what: String, value: Option<Term>) {
        for term in [self.terms.token(what)].into_iter().chain(value) {
            state.dialogue = self.terms.call("then", &[state.dialogue, term], INT, None);
        }
    }

    fn expression(&mut self, frame: &Frame, state: &mut State, expr: Expr) -> Symbolic<Symbol> {
        let ty = expr.ty(frame.routine).expect("the program is verified");
        let (term, fails) = match expr {
            Expr::Copy(a) => return self.read(frame, state, a),
            Expr::Deref(base) | Expr::Index(base, _) => {
                let (address, ty) = self.address(frame, state, base, expr.operands().nth(1))?;
                (self.load(state, &address, ty)?, FALSE)
            }
            Expr::Unary(UnaryOp::Length, address) => {
                let address = self.read(frame, state, address)?;
                (self.length(state, &address)?, FALSE)
            }
            Expr::Unary(op, a) => {
                let a = self.read(frame, state, a)?.term;
                self.terms.unary(op, a, ty)?
            }
            Expr::Binary(op, left, right) => {
                let (a, b) = (self.read(frame, state, left)?, self.read(frame, state, right)?);
                let (term, fails) = self.terms.binary(op, a.term, b.term);
                if ty.is_address() {
                    return Ok(Symbol { term, ..if left.ty(frame.routine).is_address() { a } else { b } });
                }
                (term, fails)
            }
        };
        self.fail_if(state, fails);
        Ok(term.into())
    }

    fn argument(&mut self, frame: &Frame, state: &mut State, arg: Arg) -> Symbolic<Symbol> {
        let value = self.read(frame, state, arg.value)?;
        if arg.value.ty(frame.routine) != Type::Integer {
            self.require_fit(state, value.term, arg.ty);
        }
        Ok(value)
    }

    pub(crate) fn require_fit(&mut self, state: &State, value: Term, ty: Type) {
        let is_wide = self.pair.rules.is_answer && self.side != ORIGINAL;
        if ty == Type::Integer && !is_wide {
            let fits = self.fits_integer(value);
            let too_large = self.terms.not(fits);
            self.fail_if(state, too_large);
        }
    }

    pub(crate) fn fits_integer(&mut self, value: Term) -> Term {
        self.is_within(value, i32::MIN.into(), i32::MAX.into())
    }

    pub(crate) fn fail_if(&mut self, state: &State, condition: Term) {
        let here = self.terms.and(state.guard, condition);
        self.fails = self.terms.any([self.fails, here]);
    }

    fn cut(&mut self, state: &mut State) {
        let here = self.terms.ite(self.fails, FALSE, state.guard);
        self.is_cut = self.terms.any([self.is_cut, here]);
        state.guard = FALSE;
    }

    fn is_within(&mut self, value: Term, low: i64, high: i64) -> Term {
        match value {
            Term::Const(Value::Int(n)) => Term::Const(Value::Logical((low..=high).contains(&n))),
            _ => self.terms.node(BOOL, format!("(and (bvsle {} {value}) (bvsle {value} {}))", int(low), int(high))),
        }
    }

    fn merged(&mut self, mut a: State, mut b: State) -> State {
        if b.guard == FALSE {
            return a;
        }
        let (terms, guard) = (&mut *self.terms, a.guard);
        b.memory.resize(b.memory.len().max(a.memory.len()), None);
        for (mine, theirs) in a.vars.iter_mut().zip(b.vars).filter(|(mine, theirs)| **mine != *theirs) {
            mine.term = terms.ite(guard, mine.term, theirs.term);
            mine.object = terms.ite(guard, mine.object, theirs.object);
            mine.candidates.union_with(&theirs.candidates);
        }
        a.memory.resize(b.memory.len(), None);
        for (mine, theirs) in a.memory.iter_mut().zip(b.memory) {
            *mine = match (*mine, theirs) {
                (Some(mine), Some(theirs)) => Some(mine.merged(theirs, guard, terms)),
                (Some(mine), None) => Some(mine.only_if(guard, terms)),
                (None, theirs) => theirs.map(|theirs| theirs.only_if(b.guard, terms)),
            };
        }
        (a.dialogue, a.reads) = (terms.ite(guard, a.dialogue, b.dialogue), terms.ite(guard, a.reads, b.reads));
        State { guard: terms.any([guard, b.guard]), ..a }
    }
}

/// A number, or an address that points to nothing.
impl From<Term> for Symbol {
    fn from(term: Term) -> Symbol {
        Symbol { term, object: int(-1), candidates: BitSet::default() }
    }
}
