//! The loop that runs the code. Whatever is rare or long is a method of `State`, to keep this small.

use super::code::{Kind, Op};
use super::failure::Trap;
use super::memory::Address;
use super::state::{Activation, State};
use crate::{BinaryOp, Type, UnaryOp, arith};

/// When no frame has more registers than this, a 16-bit register number needs no bounds check.
pub(crate) const WINDOW: usize = 1 << 16;

/// How a run ended without failing.
pub(crate) enum Exit {
    Returned(Option<u64>),
    Stopped,
}

impl State<'_> {
    /// Runs the entry routine, whose frame is at the bottom of the stack. `self.at` and `self.skipped` are left at
    /// the last operation.
    pub(super) fn execute<const SMALL: bool>(&mut self, stack: &mut Vec<u64>, widest: usize) -> Result<Exit, Trap> {
        let code = self.code;
        let window = if SMALL { WINDOW } else { widest };
        let all = &code.ops[..];
        let mut ops = all[code.frames[code.entry].start as usize..].iter();
        let mut base = 0;
        let mut registers = &mut stack[..window];
        // The statements executed are `limit - fuel`, plus the `counted` of the operation in hand.
        let limit = self.step_limit();
        let mut fuel = limit;

        let end = 'run: loop {
            macro_rules! r {
                ($register:expr) => {
                    registers[if SMALL { usize::from($register as u16) } else { $register as usize }]
                };
            }
            // A test for the likeliest next operation costs less than going round the loop for it.
            macro_rules! then {
                ($next:pat => $action:expr) => {
                    if let &[$next, ..] = ops.as_slice() {
                        ops.next();
                        $action
                    }
                };
            }
            macro_rules! attempt {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(trap) => break 'run Err(trap.into()),
                    }
                };
            }
            // For the operations that need to know where they are, and must not run past the limit on steps.
            macro_rules! synchronise {
                () => {
                    (self.at, self.skipped) = (all.len() - ops.len() - 1, limit - fuel);
                    attempt!(self.check_steps());
                };
            }
            macro_rules! unary {
                ($op:ident, $kind:ident, $a:expr) => {
                    attempt!(arith::unary(UnaryOp::$op, Kind::$kind.value(r!($a)))).bits()
                };
            }
            macro_rules! binary {
                ($op:ident, $kind:ident, $a:expr, $b:expr) => {
                    attempt!(arith::binary(BinaryOp::$op, Kind::$kind.value(r!($a)), Kind::$kind.value(r!($b)))).bits()
                };
            }
            macro_rules! narrow {
                ($bits:expr) => {
                    match $bits {
                        bits if i32::try_from(bits as i64).is_ok() => bits,
                        bits => break 'run Err(self.overflow(all.len() - ops.len() - 1, bits as i64)),
                    }
                };
            }
            macro_rules! load {
                ($size:literal, $base:expr, $offset:expr) => {{
                    let (address, offset) = (Address(r!($base)), r!($offset) as i64);
                    match self.memory.position(address, offset, $size) {
                        Some(position) => self.memory.peek::<$size>(position),
                        None => attempt!(self.load(address, offset, $size)),
                    }
                }};
            }
            macro_rules! store {
                ($size:literal, $bits:expr, $base:expr, $offset:expr) => {{
                    let (bits, address, offset) = ($bits, Address(r!($base)), r!($offset) as i64);
                    match self.memory.position(address, offset, $size) {
                        Some(position) => self.memory.poke::<$size>(position, bits),
                        None => attempt!(self.store(address, offset, $size, bits)),
                    }
                }};
            }
            macro_rules! jump_if {
                ($taken:expr, $jump:expr) => {
                    if $taken {
                        ops = all[$jump.to as usize..].iter();
                        fuel -= i64::from($jump.correction);
                        if fuel < 0 {
                            ops.next();
                            break 'run Err(self.out_of_steps());
                        }
                    }
                };
            }

            match *ops.next().expect("a routine ends with a return") {
                Op::Copy(to, a) => r!(to) = r!(a),
                Op::CopyNarrow(to, a) => r!(to) = narrow!(r!(a)),
                Op::Add(to, a, b) => {
                    r!(to) = binary!(Add, Int, a, b);
                    then!(Op::IfLt(a, b, jump) => jump_if!(binary!(Lt, Int, a, b) != 0, jump));
                }
                Op::Sub(to, a, b) => r!(to) = binary!(Sub, Int, a, b),
                Op::Mul(to, a, b) => {
                    r!(to) = binary!(Mul, Int, a, b);
                    then!(Op::Add(to, a, b) => r!(to) = binary!(Add, Int, a, b));
                }
                Op::Div(to, a, b) => r!(to) = binary!(Div, Int, a, b),
                Op::Mod(to, a, b) => r!(to) = binary!(Mod, Int, a, b),
                Op::AddNarrow(to, a, b) => {
                    r!(to) = narrow!(binary!(Add, Int, a, b));
                    then!(Op::IfLe(a, b, jump) => jump_if!(binary!(Le, Int, a, b) != 0, jump));
                }
                Op::SubNarrow(to, a, b) => r!(to) = narrow!(binary!(Sub, Int, a, b)),
                Op::MulNarrow(to, a, b) => r!(to) = narrow!(binary!(Mul, Int, a, b)),
                Op::Eq(to, a, b) => r!(to) = binary!(Eq, Int, a, b),
                Op::Ne(to, a, b) => r!(to) = binary!(Ne, Int, a, b),
                Op::Lt(to, a, b) => r!(to) = binary!(Lt, Int, a, b),
                Op::Le(to, a, b) => r!(to) = binary!(Le, Int, a, b),
                Op::And(to, a, b) => r!(to) = binary!(And, Logical, a, b),
                Op::Or(to, a, b) => r!(to) = binary!(Or, Logical, a, b),
                Op::Not(to, a) => r!(to) = unary!(Not, Logical, a),
                Op::AddReal(to, a, b) => r!(to) = binary!(Add, Real, a, b),
                Op::SubReal(to, a, b) => r!(to) = binary!(Sub, Real, a, b),
                Op::MulReal(to, a, b) => r!(to) = binary!(Mul, Real, a, b),
                Op::DivReal(to, a, b) => r!(to) = binary!(Div, Real, a, b),
                Op::LtReal(to, a, b) => r!(to) = binary!(Lt, Real, a, b),
                Op::LeReal(to, a, b) => r!(to) = binary!(Le, Real, a, b),
                Op::AddDouble(to, a, b) => r!(to) = binary!(Add, Double, a, b),
                Op::SubDouble(to, a, b) => r!(to) = binary!(Sub, Double, a, b),
                Op::MulDouble(to, a, b) => r!(to) = binary!(Mul, Double, a, b),
                Op::DivDouble(to, a, b) => r!(to) = binary!(Div, Double, a, b),
                Op::LtDouble(to, a, b) => r!(to) = binary!(Lt, Double, a, b),
                Op::LeDouble(to, a, b) => r!(to) = binary!(Le, Double, a, b),
                Op::IntToReal(to, a) => r!(to) = unary!(ToReal, Int, a),
                Op::IntToDouble(to, a) => r!(to) = unary!(ToDouble, Int, a),
                Op::Unary(op, kind, to, a) => r!(to) = attempt!(any_unary(op, kind, r!(a))),
                Op::Binary(op, left, right, to, a, b) => r!(to) = attempt!(any_binary(op, left, r!(a), right, r!(b))),

                Op::AddAddress(to, a, b) => r!(to) = attempt!(self.memory.add(Address(r!(a)), r!(b) as i64)).0,
                Op::SubAddress(to, a, b) => {
                    r!(to) = attempt!(self.memory.add(Address(r!(a)), r!(b).wrapping_neg() as i64)).0;
                }
                Op::LoadInteger(to, a, b) => r!(to) = load!(4, a, b) as i32 as u64,
                Op::Load4(to, a, b) => r!(to) = load!(4, a, b),
                Op::Load8(to, a, b) => r!(to) = load!(8, a, b),
                Op::StoreInteger(from, a, b) => store!(4, narrow!(r!(from)), a, b),
                Op::Store4(from, a, b) => store!(4, r!(from), a, b),
                Op::Store8(from, a, b) => store!(8, r!(from), a, b),
                Op::LoadCareful(ty, to, a, b) => {
                    let (address, offset) = (Address(r!(a)), r!(b) as i64);
                    r!(to) = match self.memory.load_plain(address, offset, ty) {
                        Some(bits) => bits,
                        None => attempt!(self.load_carefully(all.len() - ops.len() - 1, address, offset, ty)),
                    };
                }
                Op::StoreCareful(ty, from, a, b) => {
                    let (address, offset) = (Address(r!(a)), r!(b) as i64);
                    let bits = if ty == Type::Integer && !code.mode.wide { narrow!(r!(from)) } else { r!(from) };
                    if !self.memory.store_plain(address, offset, ty, bits) {
                        attempt!(self.store_carefully(address, offset, ty, bits));
                    }
                }
                Op::LoadCell(ty, to, a, b) => {
                    let (address, offset) = (Address(r!(a)), r!(b) as i64);
                    r!(to) = match self.memory.position(address, offset, 8) {
                        Some(position) if self.memory.is_assigned_at(position) => self.memory.peek::<8>(position),
                        _ => attempt!(self.load_carefully(all.len() - ops.len() - 1, address, offset, ty)),
                    };
                }
                Op::StoreCell(from, a, b) => {
                    let (address, offset) = (Address(r!(a)), r!(b) as i64);
                    match self.memory.position(address, offset, 8) {
                        Some(position) => self.memory.assign(position, 8, r!(from)),
                        None => attempt!(self.store_carefully(address, offset, Type::Integer8, r!(from))),
                    }
                }
                Op::PeekInteger(to, at) => r!(to) = self.memory.peek::<4>(r!(at)) as i32 as u64,
                Op::Peek4(to, at) => r!(to) = self.memory.peek::<4>(r!(at)),
                Op::Peek8(to, at) => r!(to) = self.memory.peek::<8>(r!(at)),
                Op::PokeInteger(from, at) => {
                    let bits = narrow!(r!(from));
                    self.memory.poke::<4>(r!(at), bits);
                }
                Op::Poke4(from, at) => self.memory.poke::<4>(r!(at), r!(from)),
                Op::Poke8(from, at) => self.memory.poke::<8>(r!(at), r!(from)),
                Op::Length(to, a) => r!(to) = attempt!(self.length(Address(r!(a)))),
                Op::Allocate(to, bytes, size) => r!(to) = attempt!(self.allocate(r!(bytes) as i64, size)).0,
                Op::Alloc(to, cells) => r!(to) = attempt!(self.alloc(r!(cells) as i64)).0,
                Op::Free(a) => attempt!(self.free(Address(r!(a)))),
                Op::Local(local) => attempt!(self.local(&code.locals[local as usize], registers)),
                Op::Bind(size, to, a) => {
                    let address = Address(r!(a));
                    r!(to) = match self.memory.position(address, 0, size.into()) {
                        Some(position) => position,
                        None => attempt!(self.bind(address, size.into())),
                    };
                }
                Op::Cell(ty, to, a) => r!(to) = attempt!(self.cell(ty, r!(a))).0,
                Op::FillArrays => attempt!(self.fill_arrays(registers)),

                Op::Goto(jump) => jump_if!(true, jump),
                Op::If(a, jump) => jump_if!(r!(a) != 0, jump),
                Op::Unless(a, jump) => jump_if!(r!(a) == 0, jump),
                Op::IfEq(a, b, jump) => jump_if!(binary!(Eq, Int, a, b) != 0, jump),
                Op::IfNe(a, b, jump) => jump_if!(binary!(Ne, Int, a, b) != 0, jump),
                Op::IfLt(a, b, jump) => jump_if!(binary!(Lt, Int, a, b) != 0, jump),
                Op::IfLe(a, b, jump) => jump_if!(binary!(Le, Int, a, b) != 0, jump),
                Op::Switch(a, switch) => {
                    let (switch, value) = (&code.switches[switch as usize], r!(a) as i64);
                    let case = switch.cases.get(switch.cases.partition_point(|case| case.1 < value));
                    let chosen = case.filter(|case| case.0 <= value).map_or(switch.default, |case| case.2);
                    ops = ops.as_slice()[chosen as usize..].iter();
                }
                Op::Call(call) => {
                    let call = &code.calls[call as usize];
                    let (callee, top) = (&code.frames[call.callee], base + call.caller_size);
                    if fuel < call.counted.into() {
                        break Err(self.out_of_steps());
                    } else if self.activations.len() >= self.limits.depth || stack.len() < top + window {
                        attempt!(self.deepen(stack, top, window));
                    }
                    let (below, above) = stack.split_at_mut(top);
                    registers = &mut above[..window];
                    for (param, &arg) in registers.iter_mut().zip(&call.args) {
                        *param = below[base + arg as usize];
                    }
                    registers[callee.size - callee.initial.len()..callee.size].copy_from_slice(&callee.initial);
                    self.activations.push(Activation { call, next: ops, owned: self.owned.len() - call.cells });
                    (base, ops) = (top, all[callee.start as usize..].iter());
                    fuel -= i64::from(call.counted);
                }
                Op::Return(a, counted, named) => {
                    let value = r!(a);
                    let Some(Activation { call, next, owned }) = self.activations.pop() else {
                        break Ok(Exit::Returned(named.then_some(value)));
                    };
                    if self.owned.len() > owned {
                        self.release(owned);
                    }
                    fuel -= i64::from(counted) - i64::from(call.counted);
                    (base, ops) = (base - call.caller_size, next);
                    registers = &mut stack[base..][..window];
                    r!(call.dest) = value;
                }
                Op::Stop => break Ok(Exit::Stopped),
                Op::NoValue => break Err(self.no_value(all.len() - ops.len() - 1)),
                Op::Unrunnable => break Err(self.unrunnable(all.len() - ops.len() - 1)),

                Op::Entered(routine, block) => self.observer.entered(routine, block),
                Op::Compared(kind, a, b) => {
                    let probe = all.len() - ops.len() - 1;
                    let site = code.site(probe).expect("only statements compare");
                    self.observer.compared(probe, site, kind.value(r!(a)), kind.value(r!(b)));
                }
                Op::Accessing(stores, a, b) => {
                    let (object, offset) = self.memory.resolve(Address(r!(a)), r!(b) as i64);
                    self.observer.accessing(all.len() - ops.len() - 1, object, offset, stores);
                }
                Op::PlaceArray(var, a) => self.place_array(all.len() - ops.len() - 1, var, Address(r!(a))),
                Op::PlaceArgument(var, holder, a) => {
                    self.place_argument(all.len() - ops.len() - 1, var, Address(r!(holder)), Address(r!(a)));
                }
                Op::CountAccess(size, a, b) => self.count_access(Address(r!(a)), r!(b) as i64, size.into()),
                Op::ForgetArray(a) => self.forget_array(Address(r!(a))),
                Op::ForgetLocalArrays => self.forget_local_arrays(),
                Op::Print(_) | Op::Input(..) | Op::EndLine | Op::StandIn(_) | Op::Assigned(..) | Op::Stored(..) => {
                    synchronise!();
                    attempt!(self.communicate(registers));
                }
            }
        };
        (self.at, self.skipped) = (all.len() - ops.len() - 1, limit - fuel);
        end
    }
}

#[inline(never)]
fn any_unary(op: UnaryOp, kind: Kind, a: u64) -> Result<u64, Trap> {
    Ok(arith::unary(op, kind.value(a))?.bits())
}

#[inline(never)]
fn any_binary(op: BinaryOp, left: Kind, a: u64, right: Kind, b: u64) -> Result<u64, Trap> {
    Ok(arith::binary(op, left.value(a), right.value(b))?.bits())
}
