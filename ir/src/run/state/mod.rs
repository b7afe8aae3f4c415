//! One run: its start, its end, and its dealings with the world.

mod cache;
mod careful;
mod interface;
mod stand_in;
mod storage;

use std::slice;

use super::cache::Counter;
use super::code::{Call, Code, Kind, Op};
use super::execute::{Exit, WINDOW};
use super::failure::{Cause, Failure, Trap};
use super::memory::{Address, Memory, Role};
use super::streams::Streams;
use super::{Datum, Ending, Limits, Observer, Outcome, Selector, Watch};
use crate::{Dialect, Instr, RoutineKind, Type, Value, VarId, Wanted};
use careful::SharedInput;

const CALLERS_SHOWN: usize = 4;

pub(crate) struct State<'a> {
    pub code: &'a Code<'a>,
    pub limits: Limits,
    /// Moved here for the run, which saves the inner loop an indirection.
    pub memory: Memory,
    pub observer: &'a mut dyn Observer,
    /// Only a run with a cache has one.
    pub counter: Option<Box<Counter<'a>>>,
    pub activations: Vec<Activation<'a>>,
    /// The objects that belong to calls in progress, oldest first.
    pub owned: Vec<Address>,
    /// An operation, and what to add to its `counted` to give the statements executed.
    pub at: usize,
    pub skipped: i64,
    streams: Streams<'a>,
    given: &'a [Datum],
    /// The first contents of the fragment's arrays, by offset, where those are not zero.
    before: Vec<(VarId, i64, u64)>,
    /// The first contents of the areas, if one of those arrays lies there.
    first_areas: Vec<u8>,
    shared_inputs: Vec<SharedInput>,
}

/// A call in progress.
pub(crate) struct Activation<'a> {
    pub call: &'a Call,
    pub next: slice::Iter<'a, Op>,
    /// How many objects outlast it.
    pub owned: usize,
}

impl<'a> State<'a> {
    pub(crate) fn new(
        code: &'a Code,
        limits: Limits,
        memory: Memory,
        given: &'a [Datum],
        streams: Streams<'a>,
        observer: &'a mut dyn Observer,
    ) -> State<'a> {
        let (activations, owned, before, first_areas, shared_inputs) = Default::default();
        State {
            code,
            limits,
            memory,
            observer,
            counter: None,
            activations,
            owned,
            at: 0,
            skipped: 0,
            streams,
            given,
            before,
            first_areas,
            shared_inputs,
        }
    }

    pub(crate) fn run(&mut self, stack: &mut Vec<u64>) -> Outcome {
        if let Err(trap) = self.set_up_areas() {
            let (cause, message) = *trap;
            let failure = Failure { cause, message, site: None, span: Default::default(), callers: Vec::new() };
            return Outcome { executed: 0, end: Err(failure) };
        }
        let (frame, widest) = (&self.code.frames[self.code.entry], self.code.widest);
        // A watched run is short, so clearing a whole window would cost it more than bounds checks do.
        let small = widest <= WINDOW && self.code.mode.watch == Watch::Nothing;
        if stack.is_empty() {
            *stack = vec![0; if small { WINDOW } else { widest } + 256];
        }
        stack[frame.size - frame.initial.len()..frame.size].copy_from_slice(&frame.initial);
        self.fill_scalars(stack);
        let exit = if small { self.execute::<true>(stack, widest) } else { self.execute::<false>(stack, widest) };
        let end = self.check_steps().and(exit).and_then(|exit| self.ending(exit, stack));
        Outcome { executed: self.executed().min(self.limits.steps), end: end.map_err(|trap| self.failure(*trap)) }
    }

    fn ending(&mut self, exit: Exit, registers: &[u64]) -> Result<Ending, Trap> {
        self.streams.finish()?;
        let Exit::Returned(bits) = exit else {
            return Ok(Ending { stopped: true, status: self.streams.status.take(), ..Ending::default() });
        };
        self.require_all_freed()?;
        let ty = self.code.program[self.code.entry].returns.filter(|ty| !ty.is_address());
        let returned = ty.zip(bits).map(|(ty, bits)| Kind::of(ty).value(bits));
        Ok(Ending { results: self.results(registers), returned, ..Ending::default() })
    }

    /// Bril's rule. A function that is called by itself may hand its memory to its caller, though.
    fn require_all_freed(&self) -> Result<(), Trap> {
        let program = self.code.program;
        if program.dialect != Dialect::Bril {
            return Ok(());
        }
        let hands_over = |instr: &Instr| match instr {
            Instr::Call(call) => call.dest.is_none() && program[call.callee].returns.is_some_and(Type::is_address),
            _ => false,
        };
        match self.memory.unfreed() {
            0 => Ok(()),
            _ if self.entry().kind == RoutineKind::Fragment && self.entry().instrs().any(hands_over) => Ok(()),
            1 => Err(Cause::Undefined.trap("the program ends without freeing the memory of one `alloc`")),
            count => {
                Err(Cause::Undefined.trap(format!("the program ends without freeing the memory of {count} `alloc`s")))
            }
        }
    }

    fn failure(&self, (cause, message): (Cause, String)) -> Failure {
        let calls = self.activations.iter().rev().take(CALLERS_SHOWN);
        let mut callers: Vec<_> =
            calls.filter_map(|a| self.code.site(self.code.ops.len() - a.next.len() - 1)).collect();
        // What fails while a routine sets up its arrays is put down to the call.
        let site = self.code.site(self.at).or_else(|| (!callers.is_empty()).then(|| callers.remove(0)));
        let span = site.map(|site| self.code.program[site.routine][site.stmt].span).unwrap_or_default();
        Failure { cause, message, site, span, callers }
    }

    /// Carries out the operation at `self.at`, which reads, prints or tells the observer of an assignment.
    pub(crate) fn communicate(&mut self, registers: &mut [u64]) -> Result<(), Trap> {
        let site = self.code.site(self.at).expect("only statements communicate");
        match self.code.ops[self.at] {
            Op::Print(print) => {
                self.observer.printing(site);
                self.streams.print(&self.code.prints[print as usize], registers)?;
            }
            Op::Input(wanted, ty, to, operand) => {
                registers[to as usize] = self.answer(wanted, ty, registers[operand as usize])?;
            }
            Op::StandIn(call) => {
                self.observer.printing(site);
                self.stand_in(&self.code.stand_ins[call as usize], registers)?;
            }
            Op::EndLine if self.observer.end_line() => {}
            Op::EndLine => self.streams.input()?.end_line()?,
            Op::Assigned(var, from) => {
                let value = Kind::of(self.code.program[site.routine][var].ty).value(registers[from as usize]);
                self.observer.assigned(site, site.routine, Datum::scalar(var, value));
            }
            Op::Stored(kind, from, base, offset) => {
                let [bits, base, offset] = [from, base, offset].map(|register| registers[register as usize]);
                if let Ok((object, offset)) = self.memory.find(Address(base), offset as i64)
                    && let Role::Variable(owner) = object.role
                {
                    let place = object.array.as_ref().map_or(Selector::Whole, |array| array.place(offset));
                    self.observer.assigned(
                        site,
                        owner.routine,
                        Datum { var: owner.var, place, value: kind.value(bits) },
                    );
                }
            }
            _ => unreachable!("the loop runs every other operation itself"),
        }
        Ok(())
    }

    fn input(&mut self, ty: Type) -> Result<Value, Trap> {
        self.observer.input(ty).map_or_else(|| Ok(self.streams.input()?.value(ty)?.unwrap_or(Value::zero(ty))), Ok)
    }

    /// What an input statement gives. An observer's text is one letter.
    fn answer(&mut self, wanted: Wanted, ty: Type, operand: u64) -> Result<u64, Trap> {
        let input = self.streams.input()?;
        Ok(match wanted {
            Wanted::Value => match self.observer.input(ty) {
                Some(value) => value.bits(),
                None => input.value(ty)?.map_or(operand, Value::bits),
            },
            Wanted::Word | Wanted::Text => {
                let length = (operand as i64).max(0) as u64;
                let text = match self.observer.input(Type::Char) {
                    Some(letter) => Some(letter.plain().to_string().into_bytes()),
                    None if wanted == Wanted::Word => input.word()?,
                    None => input.text(length)?,
                };
                text.map_or(0, |text| {
                    input.letters = text.into_iter();
                    length
                })
            }
            Wanted::Letter => input.letters.next().unwrap_or(b' ').into(),
            Wanted::Attempt => {
                self.observer.attempting();
                input.attempt();
                0
            }
            Wanted::Status => {
                if !self.observer.end_line() {
                    input.end_line()?;
                }
                input.status() as u64
            }
        })
    }

    /// Makes room on the stack for a frame at `top`.
    #[cold]
    pub(crate) fn deepen(&self, stack: &mut Vec<u64>, top: usize, window: usize) -> Result<(), Trap> {
        let depth = self.activations.len();
        if depth >= self.limits.depth || top > self.limits.memory as usize / 8 {
            let message = format!("calls are nested {depth} deep, which is the limit; does the recursion ever stop?");
            return Err(Cause::DepthLimit.trap(message));
        }
        stack.resize(top + window + 4096, 0);
        Ok(())
    }

    /// Small enough that adding corrections to it cannot wrap.
    pub(crate) fn step_limit(&self) -> i64 {
        self.limits.steps.min(1 << 62) as i64
    }

    fn executed(&self) -> u64 {
        (self.skipped + i64::from(self.code.origins[self.at].counted)) as u64
    }

    pub(crate) fn check_steps(&self) -> Result<(), Trap> {
        if self.executed() > self.limits.steps { Err(self.out_of_steps()) } else { Ok(()) }
    }

    #[cold]
    pub(crate) fn out_of_steps(&self) -> Trap {
        Cause::StepLimit.trap(format!("the program is still running after the limit of {} steps", self.limits.steps))
    }

    #[cold]
    pub(crate) fn overflow(&self, op: usize, value: i64) -> Trap {
        let site = self.code.site(op).expect("only statements overflow");
        let routine = &self.code.program[site.routine];
        let instr = &routine[site.stmt].instr;
        let returned = op > 0 && matches!(self.code.ops[op - 1], Op::Call(_)) && self.code.site(op - 1) == Some(site);
        let holder = match (instr, instr.dest()) {
            (Instr::Call(_), _) if !returned => "an argument".into(),
            (_, Some(dest)) => format!("`{}`", routine[dest].name),
            (Instr::Return(_), _) => format!("the result of `{}`", routine.name),
            (Instr::Print(_), _) => "an output item".into(),
            _ => "an element".into(),
        };
        let range = format!("an INTEGER runs from {} to {}", i32::MIN, i32::MAX);
        Cause::Overflow.trap(format!("integer overflow: {holder} cannot hold {value}; {range}"))
    }

    #[cold]
    pub(crate) fn no_value(&self, op: usize) -> Trap {
        let name = &self.code.program[self.code.origins[op].routine].name;
        Cause::Undefined.trap(format!("`{name}` has a return type, but ends without returning a value"))
    }

    #[cold]
    pub(crate) fn unrunnable(&self, op: usize) -> Trap {
        let (program, site) = (self.code.program, self.code.site(op).expect("it is a statement"));
        Cause::Unrunnable.trap(match &program[site.routine][site.stmt].instr {
            Instr::Call(call) => {
                format!("`{}` cannot be called: this file does not define it", program[call.callee].name)
            }
            Instr::Choice(_) => {
                let block = program[site.routine].name_above(site.stmt);
                format!("no test chooses between the arrows from {block}, so the figure can be analysed but not run")
            }
            _ => "`if ?` leaves its condition open, so it can be analysed but not run".into(),
        })
    }
}
