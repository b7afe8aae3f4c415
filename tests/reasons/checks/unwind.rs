//! Unrolling loops of machine code.

use do10_ir::StmtId;
use do10_ir::machine::{Instruction, Op, Reg};

use crate::reasons::claim::Moment::{Pass, Shown};
use crate::reasons::claim::{Check, Claim, Verdict, require};
use crate::reasons::oracle::{Listing, Loop};

pub const CHECKS: &[Check] = &[
    Check::new(
        "unwind",
        "counted",
        Pass,
        "only {counter} changes what {closing} compares, and by a constant on every trip, so the trips can be \
         counted first and made {times} to a test",
        |c, l| {
            let of = closed_by(c, l)?;
            require(counter(l, of) == Some(c.stmt("counter")), "that is not its counter")?;
            // Each bit below the factor is tested, and all but the highest twice.
            let own = code(l, of)?.into_iter().filter(|it| it.op == Op::Andi).count();
            let (times, all) = (c.count("times"), c.instructions().iter().filter(|it| it.op == Op::Andi).count());
            let expected = || own * (2 * times - 1) + 2 * times.ilog2() as usize - 1;
            require(times.is_power_of_two() && all == expected(), "it makes another number")
        },
    ),
    Check::new(
        "unwind",
        "tests-kept",
        Pass,
        "every trip of the loop that {closing} closes adds a constant or copies a register, which {times} trips \
         in a row may need to do only once",
        |c, l| {
            let of = closed_by(c, l)?;
            let is_regular = |&id: &StmtId| l.is_on_every_trip(of, id) && l.instruction(id).is_ok_and(is_step_or_copy);
            require(of.body.iter().any(is_regular), "it does neither")?;
            let branches = |code: Vec<&Instruction>| code.into_iter().filter(|it| it.is_branch()).count();
            require(branches(c.instructions()) == c.count("times") * branches(code(l, of)?), "it makes another number")
        },
    ),
    Check::new(
        "unwind",
        "scattered",
        Shown,
        "its loop does not run from here down to a single jump back, with no other way in and no foreign loop between",
        |c, l| require(lines(l, headed_by(c, l)?).is_err(), "it does"),
    ),
    Check::new("unwind", "calls", Shown, "the code of its loop has a call", |c, l| {
        require(code(l, headed_by(c, l)?)?.iter().any(|it| it.op == Op::Call), "it has none")
    }),
    Check::new(
        "unwind",
        "nothing-to-save",
        Shown,
        "the pass can neither count the trips of its loop, nor put off any step or copy",
        |c, l| {
            let of = headed_by(c, l)?;
            let is_straight = code(l, of)?.iter().filter(|it| it.target().is_some()).count() == 1;
            let is_virtual = |it: &Instruction| it.rd.is_virtual() && it.rs1.is_virtual();
            let has_copy = code(l, of)?.into_iter().any(|it| it.as_copy().is_some() && is_virtual(it));
            let counts_down = counter(l, of).is_some() && l.instruction(of.latches[0])?.op == Op::Bnez;
            require(!(is_straight && (has_copy || counts_down)), "it plainly can")
        },
    ),
    Check::new(
        "unwind",
        "too-long",
        Shown,
        "two copies of its loop's {size} instructions would pass the {share} that a loop of this routine is allowed",
        |c, l| {
            require(lines(l, headed_by(c, l)?)?.len() == c.count("size"), "it is of another size")?;
            require(2 * c.count("size") > c.count("share"), "they would not")
        },
    ),
];

fn headed_by<'l>(c: &Claim, l: &'l Listing) -> Result<&'l Loop, String> {
    l.loops().iter().find(|of| of.header == c.it()).ok_or("it heads no loop".into())
}

fn closed_by<'l>(c: &Claim, l: &'l Listing) -> Result<&'l Loop, String> {
    let of = l.loops().iter().find(|of| of.latches == [c.stmt("closing")]).ok_or("it closes no loop")?;
    require(c.edited().contains(&of.header), "another loop is rewritten").map(|()| of)
}

/// The statements from a loop's header down to its only jump back, if they hold it all and can be copied together.
fn lines<'l>(l: &'l Listing, of: &Loop) -> Result<&'l [StmtId], String> {
    let [latch] = of.latches[..] else { return Err("it has several ways round".into()) };
    let row = l.cfg.listing().get(l.cfg.position(of.header)..=l.cfg.position(latch)).unwrap_or_default();
    require(of.body.iter().all(|id| row.contains(id)), "some of it lies elsewhere")?;
    row[1..].iter().try_for_each(|&id| is_own(l, of, row, id)).map(|()| row)
}

fn is_own(l: &Listing, of: &Loop, row: &[StmtId], id: StmtId) -> Verdict {
    require(l.preds(id).iter().all(|from| row.contains(from)), "there is another way in")?;
    require(of.contains(id) || l.loops().iter().all(|other| other.header != id), "another loop lies between")
}

fn code<'l>(l: &'l Listing, of: &Loop) -> Result<Vec<&'l Instruction>, String> {
    lines(l, of)?.iter().map(|&id| l.instruction(id)).collect()
}

fn is_step_or_copy(it: &Instruction) -> bool {
    it.op == Op::Addi && it.symbol.is_none() || it.as_copy().is_some()
}

/// The only statement of a loop that assigns what its closing branch reads, if it steps that once on every trip.
fn counter(l: &Listing, of: &Loop) -> Option<StmtId> {
    let compared: &[Reg] = l.registers_read(of.latches[0]);
    let changes = |&&id: &&StmtId| l.registers_assigned(id).iter().any(|reg| compared.contains(reg));
    let [&id] = of.body.iter().filter(changes).collect::<Vec<_>>()[..] else { return None };
    let (it, is_own) = (l.instruction(id).ok()?, l.innermost(id).ok()?.header == of.header);
    (it.op == Op::Addi && it.rd == it.rs1 && is_own && l.is_on_every_trip(of, id)).then_some(id)
}
