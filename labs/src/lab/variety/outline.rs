//! A program's shape: loops and branches nested at random, with a plan's motifs and fillers between them.
//!
//! It is a flat list, in which each construct has an item where it opens and another where it closes. So whatever is
//! put into a gap is nested in the constructs that are open there.

use super::plan::{LoopForm, Plan};
use super::template::{choose, is_statement, renamed};
use crate::generate::dice::Dice;

/// More than these are hard to follow by hand.
const DEEPEST: usize = 3;
const DEEPEST_LOOP: usize = 2;

pub(crate) struct Outline {
    pub items: Vec<Item>,
    /// How many constructs, motifs and fillers it has. Each is known by its number.
    count: usize,
}

#[derive(Clone)]
pub(crate) enum Item {
    /// A loop's counter is set. The gap after it is the loop's door.
    Start(Construct),
    /// A branch has its test.
    Open(Construct, String),
    Else(Construct),
    Close(Construct),
    Code(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Construct {
    pub number: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Loop {
        form: LoopForm,
        counts_up: bool,
    },
    If,
    /// A fork is `Then` up to its `else`, and `Else` from there.
    Then,
    Else,
}

/// Where a line of a motif may go, which is always below the line before it.
#[derive(Clone, Copy)]
enum Place {
    /// `any:`
    Any,
    /// `top:` outside every loop and branch.
    Top,
    /// `loop:` in a loop, and in no branch within that.
    Loop,
    /// `inner:` likewise, in a loop that is inside another.
    Inner,
    /// `arm:` in a branch.
    Arm,
    /// `then:` in the first arm of a fork.
    Then,
    /// `else:` in the other arm of the fork that holds the line before.
    Else,
    /// `under:` where the line before is sure to have run.
    Under,
    /// `after:` past the end of whatever holds the line before.
    After,
    /// `door:` between the setting of a loop's counter and its header.
    Door,
    /// `body:` in the loop whose door holds the line before, and not at its header.
    Body,
}

/// The place before an item, or at the end.
#[derive(Clone, Default)]
struct Gap {
    at: usize,
    /// From the outermost.
    open: Vec<Construct>,
    door_of: Option<Construct>,
}

impl Outline {
    pub(super) fn new(plan: &Plan, dice: &mut Dice) -> Option<Outline> {
        let mut outline = Outline { items: Vec::new(), count: 0 };
        for kind in kinds(plan, dice) {
            outline.add_construct(kind, plan, dice)?;
        }
        for motif in plan.motifs.iter().chain(plan.extras) {
            outline.add_motif(motif, plan, dice)?;
        }
        outline.add_fillers(plan, dice)?;
        Some(outline)
    }

    fn add_construct(&mut self, kind: Kind, plan: &Plan, dice: &mut Dice) -> Option<()> {
        let has_room = |gap: &Gap| gap.open.len() < DEEPEST && !(kind.is_loop() && gap.loops() == DEEPEST_LOOP);
        let gap = self.pick_busy_gap(dice, has_room)?;
        let construct = Construct { number: self.next_number(), kind };
        let (open, close) = (Item::Open(construct, dice.pick(plan.tests).into()), Item::Close(construct));
        let items = match kind {
            Kind::Loop { .. } => vec![Item::Start(construct), open, close],
            Kind::If => vec![open, close],
            Kind::Then | Kind::Else => vec![open, Item::Else(construct), close],
        };
        self.items.splice(gap.at..gap.at, items);
        Some(())
    }

    fn add_motif(&mut self, motif: &str, plan: &Plan, dice: &mut Dice) -> Option<()> {
        let motif = self.own_copy(motif, plan, dice);
        let mut last = Gap::default();
        for line in motif.lines().filter(|line| !line.trim().is_empty()) {
            let (place, code) = line.trim().split_once(": ").expect("a motif's line opens with its place");
            let place = Place::named(place);
            last = self.pick_gap(dice, |gap| gap.at >= last.at && place.admits(gap, &last))?;
            self.items.insert(last.at, Item::Code(code.into()));
            last.at += 1;
        }
        Some(())
    }

    /// First no arm or body is left empty, and then the program is brought up to its length.
    fn add_fillers(&mut self, plan: &Plan, dice: &mut Dice) -> Option<()> {
        let mut unused = Vec::new();
        loop {
            let at = match (0..self.items.len()).find(|&at| self.opens_idle_part(at)) {
                Some(above) => above + 1,
                None if self.lines(plan) < plan.lines => self.pick_busy_gap(dice, |_| true)?.at,
                None => return Some(()),
            };
            // Each is used once before any is used again, so that two arms seldom do the same.
            if unused.is_empty() {
                unused = plan.fillers.to_vec();
                dice.shuffle(&mut unused);
            }
            let filler = unused.pop()?;
            let filler = self.own_copy(filler, plan, dice);
            self.items.insert(at, Item::Code(filler));
        }
    }

    /// Whether an arm or a body starts here that has nothing in it but jumps.
    fn opens_idle_part(&self, at: usize) -> bool {
        let only_jumps = |code: &str| code.split(';').all(|line| line.contains("goto") || line.ends_with(':'));
        let mut inside =
            self.items[at + 1..].iter().filter(|item| !matches!(item, Item::Code(code) if only_jumps(code)));
        matches!(self.items[at], Item::Open(..) | Item::Else(_))
            && matches!(inside.next(), Some(Item::Else(_) | Item::Close(_)))
    }

    /// With its choices made, and with temporaries and labels that nothing else has.
    fn own_copy(&mut self, text: &str, plan: &Plan, dice: &mut Dice) -> String {
        let number = self.next_number();
        let text = choose(&text.replace("TEST", dice.pick(plan.tests)), dice);
        renamed(&text, |word| is_numbered(word).then(|| format!("{word}00{number}")))
    }

    fn next_number(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    /// About how many lines it will have.
    fn lines(&self, plan: &Plan) -> usize {
        let statements = |text: &str| text.split(['\n', ';']).filter(|line| is_statement(line)).count();
        let lines = self.items.iter().map(|item| match item {
            Item::Code(code) => statements(code),
            Item::Close(construct) if !construct.kind.is_loop() => 0,
            _ => 1,
        });
        statements(plan.opening) + lines.sum::<usize>() + statements(plan.closing)
    }

    /// Most of what a program does is in its loops.
    fn pick_busy_gap(&self, dice: &mut Dice, will_do: impl Fn(&Gap) -> bool) -> Option<Gap> {
        let will_do = |gap: &Gap| gap.door_of.is_none() && will_do(gap);
        let in_loop = dice.chance(60).then(|| self.pick_gap(dice, |gap| will_do(gap) && gap.loops() > 0));
        in_loop.flatten().or_else(|| self.pick_gap(dice, will_do))
    }

    fn pick_gap(&self, dice: &mut Dice, will_do: impl Fn(&Gap) -> bool) -> Option<Gap> {
        let mut gap = Gap::default();
        let mut found = Vec::from_iter(will_do(&gap).then(|| gap.clone()));
        for item in &self.items {
            gap.pass(item);
            if will_do(&gap) {
                found.push(gap.clone());
            }
        }
        dice.among(found.iter())
    }
}

/// The plan's constructs, in the order in which to add them.
fn kinds(plan: &Plan, dice: &mut Dice) -> Vec<Kind> {
    let mut kinds = vec![Kind::Then; plan.forks];
    let more_loops = (0..plan.others).filter(|_| dice.chance(45)).count();
    for _ in 0..plan.branches + plan.others - more_loops {
        kinds.push(dice.pick(&[Kind::If, Kind::If, Kind::Then]));
    }
    dice.shuffle(&mut kinds);
    for _ in 0..plan.loops + more_loops {
        // What comes later may be nested in what came earlier, and a loop is seldom in a branch.
        let place = usize::from(!kinds.is_empty() && dice.chance(25));
        kinds.insert(place, Kind::Loop { form: dice.pick(plan.loop_forms), counts_up: dice.chance(70) });
    }
    kinds
}

/// `t1` or `L1`
pub(crate) fn is_numbered(word: &str) -> bool {
    word.strip_prefix(['t', 'L']).is_some_and(|digits| digits.parse::<u32>().is_ok())
}

impl Kind {
    pub(crate) fn is_loop(self) -> bool {
        matches!(self, Kind::Loop { .. })
    }
}

impl Gap {
    fn pass(&mut self, item: &Item) {
        self.at += 1;
        match *item {
            Item::Start(construct) => self.door_of = Some(construct),
            Item::Open(construct, _) => {
                self.open.push(construct);
                self.door_of = None;
            }
            Item::Else(construct) => {
                self.open.pop();
                self.open.push(Construct { kind: Kind::Else, ..construct });
            }
            Item::Close(_) => _ = self.open.pop(),
            Item::Code(_) => {}
        }
    }

    fn loops(&self) -> usize {
        self.open.iter().filter(|construct| construct.kind.is_loop()).count()
    }
}

impl Place {
    fn named(name: &str) -> Place {
        match name {
            "any" => Place::Any,
            "top" => Place::Top,
            "loop" => Place::Loop,
            "inner" => Place::Inner,
            "arm" => Place::Arm,
            "then" => Place::Then,
            "else" => Place::Else,
            "under" => Place::Under,
            "after" => Place::After,
            "door" => Place::Door,
            "body" => Place::Body,
            _ => unreachable!("`{name}` is no place for a motif"),
        }
    }

    /// `last` is where the line before went.
    fn admits(self, gap: &Gap, last: &Gap) -> bool {
        let (innermost, holder) = (gap.open.last().copied(), last.open.last().copied());
        let is_in = |wanted: fn(Kind) -> bool| innermost.is_some_and(|construct| wanted(construct.kind));
        match self {
            Place::Door => gap.door_of.is_some(),
            _ if gap.door_of.is_some() => false,
            Place::Any => true,
            Place::Top => gap.open.is_empty(),
            Place::Loop => is_in(Kind::is_loop),
            Place::Inner => is_in(Kind::is_loop) && gap.loops() > 1,
            Place::Arm => is_in(|kind| !kind.is_loop()),
            Place::Then => is_in(|kind| kind == Kind::Then),
            Place::Else => innermost == holder.map(|fork| Construct { kind: Kind::Else, ..fork }),
            Place::Under => gap.open.starts_with(&last.open),
            Place::After => gap.open.len() < last.open.len() && last.open.starts_with(&gap.open),
            Place::Body => {
                // A loop that is tested last has its header at the top of its body.
                let is_tested_last = is_in(|kind| matches!(kind, Kind::Loop { form: LoopForm::TestLast, .. }));
                innermost == last.door_of && !(is_tested_last && gap.at == last.at + 1)
            }
        }
    }
}
