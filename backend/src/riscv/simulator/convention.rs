//! Holds each call to the calling convention.
//!
//! The first time that a routine writes a register, the old value is noted. At the return, one that still differs is
//! an error if the routine had to preserve it. Otherwise it is *destroyed*, and the caller must write it before
//! reading it again.

use do10_ir::EntityRef;
use do10_ir::machine::{Image, Reg, RegSet};
use do10_ir::run::Cause;

use super::PerRegister;
use super::decode::Step;
use super::outcome::{Fault, Stop};

/// Labels lie below 2 GiB, where `%hi` and `%lo` reach them, but a real caller may be anywhere. So a call leaves an
/// address in a second view of the code, this far up, and a routine that keeps only half of `ra` is caught.
const FAR: i64 = 0x0055_5500_0000_0000;

/// Where the routine that a run starts at returns to.
pub(super) const OUTSIDE: i64 = FAR + Image::CODE - 4;

/// What the call with this index leaves in `ra`.
pub(super) fn return_address(call: usize) -> i64 {
    FAR + Image::code_address(call + 1)
}

/// An address in either view of the code, as a label would give it.
pub(super) fn near(address: i64) -> i64 {
    if address >> 32 == FAR >> 32 { address - FAR } else { address }
}

/// What the library leaves in the registers that it destroys: no address, and a NaN in either precision.
const RUBBISH: i64 = 0x7ff8_dead_dead_beef;

pub(super) struct Watch {
    current: Frame,
    callers: Vec<Frame>,
    /// Those of all the frames, the current one's last.
    changes: Vec<Change>,
    /// The index of the call that last destroyed each register.
    destroyers: [u32; Reg::PHYSICAL],
}

#[derive(Clone, Copy)]
struct Frame {
    /// The index of the call that made it.
    call: Option<u32>,
    first_change: u32,
    sp: i64,
    /// The bits of the registers that have a change, and of those that its calls have destroyed.
    written: u64,
    destroyed: u64,
}

#[derive(Clone, Copy)]
struct Change {
    reg: Reg,
    /// The index of the instruction.
    by: u32,
    old: i64,
}

impl Frame {
    fn way_back(&self) -> i64 {
        self.call.map_or(OUTSIDE, |call| return_address(call as usize))
    }
}

impl Watch {
    pub(super) fn new(sp: i64) -> Watch {
        let current = Frame { call: None, first_change: 0, sp, written: 0, destroyed: 0 };
        Watch { current, callers: Vec::new(), changes: Vec::new(), destroyers: [0; Reg::PHYSICAL] }
    }

    pub(crate) fn depth(&self) -> usize {
        self.callers.len()
    }

    /// The indices of the calls in progress, innermost first.
    pub(crate) fn calls(&self) -> impl Iterator<Item = usize> {
        [&self.current].into_iter().chain(self.callers.iter().rev()).filter_map(|frame| Some(frame.call? as usize))
    }

    /// Whether a jump is a return, though not through `ra`. One that has lost half its address counts, for `leave` to refuse.
    pub(crate) fn is_way_back(&self, target: i64, sp: i64) -> bool {
        low_halves_agree(target, self.current.way_back()) && sp == self.current.sp
    }

    /// Whether there is anything to `note`. In a loop there seldom is.
    #[inline(always)]
    pub(crate) fn is_concerned(&self, step: &Step) -> bool {
        let destroyed = (step.reads.0 | step.writes.0) & self.current.destroyed;
        let first_writes = step.writes.0 & !self.current.written;
        destroyed | first_writes != 0
    }

    #[inline(always)]
    pub(crate) fn note(
        &mut self,
        step: &Step,
        at: usize,
        registers: &PerRegister<i64>,
        image: &Image,
    ) -> Result<(), Stop> {
        self.check_reads(step.reads, image)?;
        if step.writes.0 != 0 {
            self.note_write(Reg::new(step.rd.into()), at, registers);
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn check_reads(&self, reads: RegSet, image: &Image) -> Result<(), Stop> {
        match reads.0 & self.current.destroyed {
            0 => Ok(()),
            bits => Err(self.destroyed(Reg::new(bits.trailing_zeros() as usize), image).into()),
        }
    }

    /// To be called before the register is written.
    #[inline(always)]
    pub(crate) fn note_write(&mut self, reg: Reg, at: usize, registers: &PerRegister<i64>) {
        if self.current.written & bit(reg) == 0 {
            self.current.written |= bit(reg);
            self.changes.push(Change { reg, by: at as u32, old: registers[reg.index()] });
        }
        self.current.destroyed &= !bit(reg);
    }

    /// What a routine of the library does to every register that it may.
    pub(crate) fn destroy_all(&mut self, at: usize, registers: &mut PerRegister<i64>) {
        for reg in RegSet::CALLER_SAVED.iter() {
            self.note_write(reg, at, registers);
            registers[reg.index()] = RUBBISH;
            self.destroyers[reg.index()] = at as u32;
        }
        self.current.destroyed = RegSet::CALLER_SAVED.0;
    }

    /// A routine may save and restore any register, so for it none is destroyed.
    pub(crate) fn enter(&mut self, at: usize, sp: i64) {
        let first_change = self.changes.len() as u32;
        let frame = Frame { call: Some(at as u32), first_change, sp, written: 0, destroyed: 0 };
        self.callers.push(std::mem::replace(&mut self.current, frame));
    }

    pub(crate) fn leave(&mut self, target: i64, registers: &PerRegister<i64>, image: &Image) -> Result<(), Stop> {
        let frame = self.current;
        if registers[Reg::SP.index()] != frame.sp {
            return Err(sp_not_restored(registers[Reg::SP.index()].wrapping_sub(frame.sp)).into());
        }
        if target != frame.way_back() {
            return Err(self.wrong_return(target, image).into());
        }
        let mut caller = self.callers.last().copied().unwrap_or(frame);
        let mut kept = frame.first_change as usize;
        for index in frame.first_change as usize..self.changes.len() {
            let change = self.changes[index];
            let reg = change.reg;
            if holds_result(reg) {
                caller.destroyed &= !bit(reg);
            }
            if registers[reg.index()] == change.old {
                continue;
            }
            // `gp` and `tp` are the C library's, and may no more be changed than a saved register.
            if !RegSet::CALLER_SAVED.contains(reg) {
                return Err(not_restored(change, registers[reg.index()], image).into());
            }
            if !holds_result(reg) {
                caller.destroyed |= bit(reg);
                self.destroyers[reg.index()] = frame.call.unwrap_or_default();
            }
            // What a routine has changed, so has its caller.
            if caller.written & bit(reg) == 0 {
                caller.written |= bit(reg);
                self.changes[kept] = change;
                kept += 1;
            }
        }
        self.changes.truncate(kept);
        self.callers.pop();
        self.current = caller;
        Ok(())
    }

    #[cold]
    fn destroyed(&self, reg: Reg, image: &Image) -> Fault {
        let fault = Fault::new(Cause::Convention, format!("`{}` is read after a call has destroyed it", name(reg)));
        fault.after(image.code[self.destroyers[reg.index()] as usize].span, "this call destroyed it").help(match reg {
            Reg::RA => SAVE_RA,
            _ => "set it again, or keep the value on the stack or in a saved register such as `s1` or `fs1`",
        })
    }

    #[cold]
    fn wrong_return(&self, target: i64, image: &Image) -> Fault {
        if low_halves_agree(target, self.current.way_back()) {
            let message = "this returns to the wrong address: only the low 32 bits of `ra` were kept";
            return Fault::new(Cause::Convention, message).help(SAVE_WHOLE);
        }
        let fault = Fault::new(Cause::Convention, "this returns to the wrong address: `ra` is not what the call left");
        match self.changes[self.current.first_change as usize..].iter().find(|change| change.reg == Reg::RA) {
            Some(change) => {
                fault.after(image.code[change.by as usize].span, "`ra` is first changed here").help(SAVE_RA)
            }
            None => fault,
        }
    }
}

const SAVE_RA: &str = "a routine that calls another must save `ra` on the stack, and load it again before it returns";
const SAVE_WHOLE: &str =
    "a register has 64 bits: give it 8 bytes, and use `sd` and `ld` (or `fsd` and `fld`), not `sw` and `lw`";

fn low_halves_agree(a: i64, b: i64) -> bool {
    a as u32 == b as u32
}

#[inline(always)]
fn bit(reg: Reg) -> u64 {
    1 << (reg.index() % Reg::PHYSICAL)
}

fn name(reg: Reg) -> &'static str {
    reg.name().expect("an image has no virtual registers")
}

/// `a0`, `a1`, `fa0` or `fa1`.
fn holds_result(reg: Reg) -> bool {
    const RESULTS: u64 = 0b11 << 10 | 0b11 << 42;
    bit(reg) & RESULTS != 0
}

#[cold]
fn sp_not_restored(by: i64) -> Fault {
    let way = if by < 0 { "lower" } else { "higher" };
    let message = format!("`sp` is not restored: it is {} bytes {way} than at the call", by.unsigned_abs());
    Fault::new(Cause::Convention, message).help("add to `sp` just what the routine took from it")
}

#[cold]
fn not_restored(change: Change, now: i64, image: &Image) -> Fault {
    // Many a round number, and any simple real, has a low half of zeros by chance.
    if low_halves_agree(now, change.old) && now as u32 != 0 {
        let message = format!("`{}` is not restored: only its low 32 bits were kept", name(change.reg));
        return Fault::new(Cause::Convention, message).help(SAVE_WHOLE);
    }
    let message = format!("`{}` is not restored, though a routine must leave it as it was", name(change.reg));
    Fault::new(Cause::Convention, message)
        .after(image.code[change.by as usize].span, "it is first changed here")
        .help("save it on the stack first, and load it again before returning")
}
