//! Transformations done wrongly on purpose.
//!
//! Each mistaken rule is applied wherever it can be in the student's own problem. An answer that behaves just as one
//! of the results does, and has changed the same statements among others, is put down to that rule.

use do10_ir::run::Cause;
use do10_ir::{BinaryOp, Branch, Editor, Expr, Instr, Operand, Phi, Position, Program, StmtId, Test, Type, VarId, Way};
use do10_ir::{because, interface, verify};
use itertools::{Itertools, iproduct};

use crate::equiv::{self, Rules};
use crate::lab::marking::samples::{self, Behaviour};
use crate::lab::marking::subject::mirrored;
use crate::lab::marking::{Misconception, Subject};

/// How many ways of making each mistake are tried.
const MOST_SITES: usize = 40;
/// How many harmful ones are also tried in pairs.
const MOST_PAIRED: usize = 6;
/// A name for a mistake changes no mark, so it takes less testing than a pass does.
const ALIKE: Rules = Rules { effort: super::RULES.effort / 15, ..super::RULES };

/// One mistake at one place.
type Blunder = Vec<Change>;

enum Change {
    Replace(StmtId, Instr),
    Insert(Position, Instr),
}

/// The original with the mistake made, where that changes what it does.
pub(crate) fn example(subject: &Subject, misconception: Misconception) -> Option<Program> {
    let (stage, right) = (Stage::new(subject), behaviour(subject, &subject.program));
    let programs = stage.blunders(misconception).into_iter().filter_map(|blunder| stage.with(&[&blunder]));
    programs.into_iter().find(|program| is_harmful(subject, program, &right))
}

/// The one mistake, or the two, that make the original behave as the answer does.
pub(crate) fn behind(subject: &Subject, suspects: &[Misconception], answer: &Program) -> Vec<Misconception> {
    let stage = Stage::new(subject);
    let [right, wrong] = [&subject.program, answer].map(|program| behaviour(subject, program));
    // The checker would wait a long time for an original that never ends, and then learn nothing.
    let is_endless = wrong.iter().any(|behaviour| behaviour.1 == Err(Cause::StepLimit));
    let is_alike = |program: &Program| {
        let agrees = |a, b| equiv::check(a, b, ALIKE).difference().is_none();
        behaves(subject, program, &wrong) && (is_endless || agrees(program, answer) && agrees(answer, program))
    };
    let mut harmful = Vec::new();
    for &suspect in suspects {
        for blunder in stage.blunders(suspect) {
            let Some(program) = stage.with(&[&blunder]).filter(|it| could_have_made(answer, &blunder, it, subject))
            else {
                continue;
            };
            // An answer that is wrong only on rare inputs looks, on these, like any harmless change.
            let is_harmful = is_harmful(subject, &program, &right);
            if is_alike(&program)
                && (is_harmful || equiv::check(&subject.program, &program, ALIKE).difference().is_some())
            {
                return vec![suspect];
            }
            if is_harmful {
                harmful.push((suspect, blunder));
            }
        }
    }
    let mut pairs = harmful.iter().take(MOST_PAIRED).tuple_combinations();
    let pair = pairs.find(|((_, a), (_, b))| stage.with(&[a, b]).is_some_and(|program| is_alike(&program)));
    pair.map_or(Vec::new(), |((a, _), (b, _))| [*a, *b].into_iter().dedup().collect())
}

/// An answer that still has a statement which the mistake changes went wrong in some other way, however it behaves.
fn could_have_made(answer: &Program, blunder: &Blunder, blundered: &Program, subject: &Subject) -> bool {
    let [answer, blundered] = [answer, blundered].map(|program| Subject::of(program.clone()));
    blunder.iter().all(|change| {
        let Change::Replace(changed, _) = *change else { return true };
        let copies = |s: &Subject| s.stmts().filter(|&id| s.spelt(id) == subject.spelt(changed)).count();
        copies(&answer) <= copies(&blundered)
    })
}

fn behaviour(subject: &Subject, program: &Program) -> Vec<Behaviour> {
    samples::runs(program, &subject.samples).map(|run| run.behaviour).collect()
}

/// An overflow is no sure harm, since an answer's integers have 64 bits.
fn is_harmful(subject: &Subject, program: &Program, right: &[Behaviour]) -> bool {
    let behaviours = samples::narrow_runs(program, &subject.samples).map(|run| run.behaviour);
    behaviours.zip(right).any(|(behaviour, right)| behaviour != *right && behaviour.1 != Err(Cause::Overflow))
}

fn behaves(subject: &Subject, program: &Program, expected: &[Behaviour]) -> bool {
    samples::runs(program, &subject.samples).zip(expected).all(|(run, expected)| run.behaviour == *expected)
}

/// The original, with a spare integer temporary for mistakes to use.
struct Stage<'a> {
    subject: &'a Subject,
    program: Program,
    spare: VarId,
}

impl<'a> Stage<'a> {
    fn new(subject: &'a Subject) -> Stage<'a> {
        let mut program = subject.program.clone();
        let spare = program.routines[subject.id].declare(subject.routine().next_temporary(Type::Integer));
        Stage { subject, program, spare }
    }

    /// `None` if the changes do not make a well-typed program.
    fn with(&self, blunders: &[&Blunder]) -> Option<Program> {
        let mut program = self.program.clone();
        let routine = &mut program.routines[self.subject.id];
        let mut editor = Editor::new(self.subject.id, routine, None);
        let mut step = editor.step(because!("mistake", "a student might"));
        for change in blunders.iter().copied().flatten() {
            match change {
                Change::Replace(id, instr) => step.replace(*id, instr.clone()),
                Change::Insert(at, instr) => _ = step.insert(*at, instr.clone()),
            }
        }
        interface::set_results(routine, routine.results.clone());
        verify(&program).is_ok().then_some(program)
    }

    fn blunders(&self, misconception: Misconception) -> Vec<Blunder> {
        use Misconception::*;
        let s = self.subject;
        let each = |change: &dyn Fn(&Instr) -> Option<Instr>| {
            s.stmts().filter_map(|id| Some(vec![Change::Replace(id, change(s.instr(id))?)])).collect_vec()
        };
        let mut blunders = match misconception {
            OutputDeleted => each(&|instr| matches!(instr, Instr::Print(_)).then_some(Instr::Nop)),
            LiveDeleted => each(&|instr| matches!(instr, Instr::Assign { .. }).then_some(Instr::Nop)),
            TestReversed => each(&|instr| match instr {
                Instr::Branch(branch) => Some(Instr::Branch(branch.negated(s.routine()))),
                _ => None,
            }),
            OffsetNotScaled => self.unscaled(),
            OffByOne => self.shifted_tests(),
            StaleCopy | OnePath => self.propagations(misconception == OnePath),
            StaleExpression | NotOnEveryPath | LoadAcrossStore => self.reuses(misconception),
            HoistedDivision | HoistedLive => self.hoists(misconception),
            PhisInSequence => self.phis_in_sequence(),
            LostCopy => self.copies_above_branches(),
            LoopIgnored => self.shared_names(),
            _ => Vec::new(),
        };
        if misconception == StaleExpression {
            blunders.extend(self.hoists(misconception));
        }
        blunders.truncate(MOST_SITES);
        blunders
    }

    /// Every `a[offset]` becomes `a[i]`, or `a[4 * i]`.
    fn unscaled(&self) -> Vec<Blunder> {
        let s = self.subject;
        let dropped = |is_dropped: &dyn Fn(BinaryOp, Operand) -> bool| {
            let changes = s.stmts().filter_map(|id| match *s.instr(id) {
                Instr::Assign { dest, value: Expr::Binary(op, a, b) } if b.int() == Some(4) && is_dropped(op, a) => {
                    Some(Change::Replace(id, Instr::copy(dest, a)))
                }
                _ => None,
            });
            changes.collect_vec()
        };
        let is_base = |a| matches!(a, Operand::Addr(_));
        vec![dropped(&|op, a| op == BinaryOp::Mul || is_base(a)), dropped(&|_, a| is_base(a))]
    }

    /// A loop's test with its bound moved a little.
    fn shifted_tests(&self) -> Vec<Blunder> {
        let (s, loops) = (self.subject, self.subject.facts().loops(self.subject.routine()));
        let exits = loops.ids().flat_map(|id| loops.exits(id)).filter_map(|edge| s.cfg().last(edge.from)).unique();
        let shifted = iproduct!(exits.collect_vec(), [-1, 1, -2, 2]).filter_map(|(id, by)| {
            let Instr::Branch(branch @ Branch { test: Test::Compare(op, a, b), .. }) = *s.instr(id) else {
                return None;
            };
            Some(vec![
                Change::Insert(
                    Position::Before(id),
                    Instr::assign(self.spare, Expr::Binary(BinaryOp::Add, b, by.into())),
                ),
                Change::Replace(id, Instr::Branch(Branch { test: Test::Compare(op, a, self.spare.into()), ..branch })),
            ])
        });
        shifted.collect()
    }

    /// A copy's source, or a constant, is put in at one later use or at all of them.
    fn propagations(&self, of_constants: bool) -> Vec<Blunder> {
        let s = self.subject;
        let mut blunders = Vec::new();
        for id in s.stmts() {
            let Instr::Assign { dest, value: Expr::Copy(source) } = *s.instr(id) else { continue };
            if source.constant().is_some() != of_constants {
                continue;
            }
            let users =
                s.stmts().filter(|&user| s.cfg().position(user) > s.cfg().position(id) && s.instr(user).uses(dest));
            let put_in = |user| {
                let mut instr = s.instr(user).clone();
                instr.each_operand_mut(|operand| *operand = if *operand == dest.into() { source } else { *operand });
                Change::Replace(user, instr)
            };
            blunders.extend(users.clone().map(|user| vec![put_in(user)]));
            blunders.push(users.map(put_in).collect());
        }
        blunders
    }

    /// One computation takes the value that the others of the same spelling left.
    fn reuses(&self, wanted: Misconception) -> Vec<Blunder> {
        let s = self.subject;
        let (aliases, hssa) = (s.facts().aliases(s.routine()), s.facts().hssa(s.routine()));
        let mut blunders = Vec::new();
        for (id, value) in s.stmts().filter_map(|id| Some((id, s.computed(id)?))) {
            let others = self.computing(value).filter(|&other| other != id).collect_vec();
            let is_unchanged = |earlier| {
                value
                    .vars()
                    .map(|var| aliases.place(var))
                    .all(|place| hssa.read(earlier, place) == hssa.read(id, place))
            };
            let kind = match others.iter().rfind(|&&other| s.dominates(other, id)) {
                _ if others.iter().all(|&other| s.cfg().position(other) > s.cfg().position(id)) => continue,
                Some(&earlier) if value.base().is_some() && is_unchanged(earlier) => Misconception::LoadAcrossStore,
                Some(_) => Misconception::StaleExpression,
                None => Misconception::NotOnEveryPath,
            };
            if kind == wanted {
                let saves = others
                    .iter()
                    .map(|&other| Change::Insert(Position::Before(other), Instr::assign(self.spare, value)));
                blunders.push(saves.chain([self.served(id)]).collect());
            }
        }
        blunders
    }

    /// An invariant statement leaves its loop, or an expression moves above a branch.
    fn hoists(&self, wanted: Misconception) -> Vec<Blunder> {
        let (s, cfg) = (self.subject, self.subject.cfg());
        let loops = s.facts().loops(s.routine());
        let mut blunders = Vec::new();
        for id in s.stmts() {
            let Instr::Assign { value, .. } = *s.instr(id) else { continue };
            let divides = matches!(value, Expr::Binary(BinaryOp::Div | BinaryOp::Mod, ..));
            if divides != (wanted == Misconception::HoistedDivision) {
                continue;
            }
            for of in loops.around(cfg.block_of(id)).filter(|_| wanted != Misconception::StaleExpression) {
                let is_invariant =
                    value.vars().all(|var| s.assignments(var).all(|def| !loops.contains(of, cfg.block_of(def))));
                if let Some(label) = cfg.label(loops[of].header).filter(|_| is_invariant) {
                    blunders.push(vec![
                        Change::Insert(Position::BeforeLabel(label), s.instr(id).clone()),
                        Change::Replace(id, Instr::Nop),
                    ]);
                }
            }
            if wanted != Misconception::HoistedLive && self.computing(value).next() == Some(id) {
                for branch in
                    s.stmts().filter(|&branch| matches!(s.instr(branch), Instr::Branch(_)) && s.dominates(branch, id))
                {
                    let served = self
                        .computing(value)
                        .filter(|&other| s.dominates(branch, other))
                        .map(|other| self.served(other));
                    blunders.push(
                        served
                            .chain([Change::Insert(Position::Before(branch), Instr::assign(self.spare, value))])
                            .collect(),
                    );
                }
            }
        }
        blunders
    }

    /// A block's phis run one after another, in the order written or in the reverse. So one that reads an earlier one's
    /// variable gets the value that has just come in.
    fn phis_in_sequence(&self) -> Vec<Blunder> {
        let s = self.subject;
        let in_order = |ids: Vec<StmtId>| {
            let mut done: Vec<(StmtId, Phi)> = Vec::new();
            for (id, mut phi) in ids.into_iter().filter_map(|id| Some((id, self.phi(id)?))) {
                for (way, arg) in &mut phi.args {
                    let is_read = |(other, earlier): &&(StmtId, Phi)| {
                        s.cfg().block_of(*other) == s.cfg().block_of(id) && *arg == earlier.dest.into()
                    };
                    *arg = done.iter().find(is_read).and_then(|(_, earlier)| earlier.arg(*way)).unwrap_or(*arg);
                }
                done.push((id, phi));
            }
            done.into_iter().map(|(id, phi)| Change::Replace(id, Instr::Phi(phi))).collect()
        };
        vec![in_order(s.stmts().collect()), in_order(s.stmts().rev().collect())]
    }

    /// The copies for the edges of conditional jumps are put in a safe order, but above the jumps.
    fn copies_above_branches(&self) -> Vec<Blunder> {
        let s = self.subject;
        let mut phis = s.stmts().filter_map(|id| Some((id, self.phi(id)?))).collect_vec();
        let mut changes = Vec::new();
        for branch in s.stmts().filter(|&id| matches!(s.instr(id), Instr::Branch(_))) {
            let mut copies = Vec::new();
            for (_, phi) in &mut phis {
                for (_, arg) in phi.args.iter_mut().filter(|(way, _)| *way == Way::Jump(branch)) {
                    copies.push((phi.dest, std::mem::replace(arg, phi.dest.into())));
                }
            }
            let copies = self.in_safe_order(copies);
            changes.extend(copies.into_iter().map(|copy| Change::Insert(Position::Before(branch), copy)));
        }
        changes.extend(phis.into_iter().map(|(id, phi)| Change::Replace(id, Instr::Phi(phi))));
        vec![changes]
    }

    /// Copies that are meant to act together, as a sequence.
    fn in_safe_order(&self, mut copies: Vec<(VarId, Operand)>) -> Vec<Instr> {
        let mut ordered = Vec::new();
        while let Some(&(first, _)) = copies.first() {
            match copies.iter().position(|&(dest, _)| copies.iter().all(|&(_, source)| source != dest.into())) {
                Some(unread) => {
                    let (dest, source) = copies.remove(unread);
                    ordered.push(Instr::copy(dest, source));
                }
                // They form a circle.
                None => {
                    ordered.push(Instr::copy(self.spare, first));
                    let readers = copies.iter_mut().filter(|(_, source)| *source == first.into());
                    for (_, source) in readers {
                        *source = self.spare.into();
                    }
                }
            }
        }
        ordered
    }

    fn phi(&self, id: StmtId) -> Option<Phi> {
        if let Instr::Phi(phi) = self.subject.instr(id) { Some(phi.clone()) } else { None }
    }

    /// A variable takes over the name of one that the listing does not mention again.
    fn shared_names(&self) -> Vec<Blunder> {
        let s = self.subject;
        let spans = s
            .routine()
            .vars()
            .keys()
            .filter_map(|var| Some((var, s.mentions(var).map(|id| s.cfg().position(id)).minmax().into_option()?)));
        let spans = spans.collect_vec();
        let liveness = s.facts().liveness(s.routine());
        let is_live_at = |var, position: usize| {
            liveness
                .is_live_out(s.cfg().block_of(s.cfg().listing()[position]), s.facts().aliases(s.routine()).place(var))
        };
        let pairs = iproduct!(&spans, &spans)
            .filter(|((old, (_, last)), (new, (first, _)))| old != new && last <= first && is_live_at(*old, *first));
        let renamed = |old, new| {
            s.mentions(new)
                .map(|id| Change::Replace(id, s.instr(id).renamed(|var| if var == new { old } else { var })))
                .collect()
        };
        pairs.map(|(&(old, _), &(new, _))| renamed(old, new)).collect()
    }

    fn computing(&self, value: Expr) -> impl Iterator<Item = StmtId> {
        self.subject.stmts().filter(move |&id| {
            self.subject.computed(id).is_some_and(|other| other == value || other == mirrored(value))
        })
    }

    /// The statement copies the spare temporary in place of computing.
    fn served(&self, id: StmtId) -> Change {
        Change::Replace(id, Instr::copy(self.subject.instr(id).dest().expect("it is an assignment"), self.spare))
    }
}
