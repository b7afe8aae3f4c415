//! Calls, returns, jumps to an address in a register, and traps.

use do10_ir::EntityRef;
use do10_ir::machine::{Image, Op, Reg};
use do10_ir::run::Cause;

use super::convention::{OUTSIDE, near, return_address};
use super::decode::Step;
use super::outcome::{Ending, Fault, Stop};
use super::{A0, Core};

impl Core<'_, '_> {
    /// Gives the index of the next instruction.
    pub(super) fn transfer(&mut self, step: &Step, at: usize) -> Result<usize, Stop> {
        match step.op {
            Op::Ecall => return self.serve(at).map(|()| at + 1),
            Op::Ebreak => {
                let fault = Fault::new(Cause::Unrunnable, "this test is open, so it cannot be run");
                return Err(fault.help("`ebreak` stops the program, and is what do10 writes for `if ?`").into());
            }
            _ => {}
        }
        let (link, base) = (Reg::new(step.rd.into()), Reg::new(step.sources[0].into()));
        // One that names a label has `zero` for its base.
        let target = Op::Jalr.compute(self.registers[base.index()], step.imm, 0);
        self.registers[link.index()] = if link == Reg::RA { return_address(at) } else { Image::code_address(at + 1) };
        let sp = self.registers[Reg::SP.index()];
        if link == Reg::RA {
            self.call(target, at, sp)
        } else if base == Reg::RA || self.watch.is_way_back(target, sp) {
            self.return_to(target)
        } else if let Some(external) = self.image.external_index(target) {
            // After a tail call the routine returns for its caller.
            let back = self.operand(Reg::RA)?;
            self.play(external, at)?;
            self.return_to(back)
        } else {
            self.instruction_at(target)
        }
    }

    fn call(&mut self, target: i64, at: usize, sp: i64) -> Result<usize, Stop> {
        if sp % 16 != 0 {
            let fault = Fault::new(Cause::Convention, "`sp` is not a multiple of 16 at this call");
            return Err(fault.help("round the size of the frame up to a multiple of 16").into());
        }
        if let Some(external) = self.image.external_index(target) {
            self.play(external, at)?;
            return Ok(at + 1);
        }
        if self.watch.depth() >= self.limits.depth {
            let message = format!("the calls are nested more deeply than the limit of {}", self.limits.depth);
            return Err(Cause::DepthLimit.trap(message).into());
        }
        let first = self.instruction_at(target)?;
        self.watch.enter(at, sp);
        Ok(first)
    }

    fn return_to(&mut self, target: i64) -> Result<usize, Stop> {
        self.watch.leave(target, self.registers, self.image)?;
        if target == OUTSIDE {
            return Err(Stop::Ended(Ending::Returned(self.registers[A0.index()] as i32)));
        }
        self.instruction_at(target)
    }

    fn instruction_at(&self, address: i64) -> Result<usize, Stop> {
        let wild = || Cause::Address.trap(format!("this goes to {address:#x}, where there is no instruction")).into();
        self.image.code_index(near(address)).ok_or_else(wild)
    }
}
