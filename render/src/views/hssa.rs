//! HSSA (Chow, Chan, Liu, Lo and Streich), built up step by step.

use do10_ir::{BitSet, BlockId, EntityRef, Operand, StmtId, Variable};
use do10_passes::analysis::{Aliases, Def, Hssa, Place, ValueNumber, ValueNumbers, Version};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Context, Sheet, stand_in};
use crate::steps::{self, Board, Phase, Steps};
use crate::{Cell, Line, Part, Table, Text};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Step {
    MayUse,
    Versions,
    ZeroVersions,
    ValueNumbers,
}

const LATER_STEPS: [(Step, &str, &str); 4] = [
    (
        Step::MayUse,
        "Step 2: μ for what a statement may read, χ for what it may write",
        "The aliases of what a statement names are written beside it, and so is what a call may touch.",
    ),
    (
        Step::Versions,
        "Step 3: φ where versions meet, and a version for each definition",
        "This is the usual way into SSA form, with each χ a definition and each μ a use.",
    ),
    (
        Step::ZeroVersions,
        "Step 4: zero versions, for those that come from a χ and that no statement names",
        "Nothing could be learnt from telling these apart, so they all get the number 0.",
    ),
    (
        Step::ValueNumbers,
        "Step 5: value numbers, by hashing each operation with its operands' numbers",
        "The view `numbers` takes this a definition at a time, and counts the numbers in its own order.",
    ),
];

pub(super) fn hssa(cx: &Context) -> Sheet {
    let (aliases, hssa) = (cx.facts.aliases(cx.routine), cx.facts.hssa(cx.routine));
    let mut form = Form { cx, aliases, hssa, step: Step::MayUse, names: Vec::new(), zero: BitSet::new() };
    form.names = form.version_names();
    form.zero = hssa.zero_versions(cx.routine, cx.facts);

    let steps = cx.settings.steps.then(|| form.steps());
    form.step = Step::ValueNumbers;
    let rows = form.table();
    // The last step's table is the answer.
    let parts = if steps.is_some() { Vec::new() } else { vec![Part::Table(rows.clone())] };
    let caption = "`μ(x_1)` means that the statement may read `x`, and `x_2 = χ(x_1)` that it may write it. `v^p` is the \
                   memory behind `p`. A bare name is the value on entry, and `x_0` any version that comes from a χ and \
                   that no statement names. Definitions with the same value number give the same value.";
    Sheet { steps, ..Sheet::showing(caption, parts, rows) }
}

struct Form<'a> {
    cx: &'a Context<'a>,
    aliases: &'a Aliases,
    hssa: &'a Hssa,
    step: Step,
    names: Vec<String>,
    zero: BitSet,
}

impl Form<'_> {
    fn steps(&mut self) -> Steps {
        let phase = |title: &str, words: &str, table: Table| {
            let step = steps::Step { at: steps::WHOLE.into(), lines: vec![Text::markup(words)], ..Default::default() };
            Phase { title: title.into(), board: Some(Board::new(table)), is_round: true, steps: vec![step] }
        };
        let virtuals = self.virtuals();
        let words = match virtuals.rows.len() {
            0 => "None is needed.",
            _ => {
                "Loads and stores that no one array accounts for go to a variable that stands for what they may touch."
            }
        };
        let mut phases = vec![phase("Step 1: a virtual variable for the memory behind each pointer", words, virtuals)];
        for (step, title, words) in LATER_STEPS {
            self.step = step;
            phases.push(phase(title, words, self.table()));
        }
        Steps { phases, is_cut: false }
    }

    fn virtuals(&self) -> Table {
        let Form { cx, aliases, .. } = *self;
        let mut virtuals = Table::new(&[("at", "virtual variable"), ("base", "stands for"), ("aliases", "may alias")]);
        for place in aliases.memory().filter(|&place| aliases.variable(place).is_none()) {
            let others = Cell::set(aliases.overlapping(place).iter().map(|&other| self.place(other)));
            virtuals.push([Cell::code(self.place(place)), Cell::code(aliases.name(cx.routine, place)), others]);
        }
        virtuals
    }

    /// A row for each statement, and one named by its block for each φ and for what outlives the routine.
    fn table(&self) -> Table {
        let cx = self.cx;
        let numbers = (self.step == Step::ValueNumbers).then(|| ValueNumbers::new(cx.routine, cx.facts));
        let mut seen: FxHashMap<ValueNumber, usize> = FxHashMap::default();
        let mut value = |version: Option<Version>| {
            let next = seen.len() + 1;
            let number = numbers.as_ref().zip(version).map(|(numbers, version)| numbers.of(version));
            number.map_or(Cell::Empty, |number| Cell::code(format_args!("#{}", seen.entry(number).or_insert(next))))
        };
        let mut spelt = self.statements().into_iter();
        let columns =
            [("at", "line"), ("text", "statement"), ("mu", "may read"), ("chi", "may write"), ("value", "value")];
        let mut table = Table::new(&columns);
        let none = || Cell::List(Vec::new());
        for block in cx.cfg.nodes() {
            let (phis, at_exit) = self.merges(block);
            for (merge, phi) in phis {
                table.push([cx.block(block), Cell::code(phi), none(), none(), value(Some(merge))]);
            }
            if !at_exit.is_empty() {
                table.push([cx.block(block), Cell::Empty, Cell::list(at_exit), none(), Cell::Empty]);
            }
            for (id, line) in cx.cfg.shown(block).zip(spelt.by_ref()) {
                let [mu, chi] = [self.mus(id), self.chis(id)].map(Cell::list);
                table.push([Cell::prose(cx.number(id)), Cell::code(line.code), mu, chi, value(cx.assigned(id))]);
            }
        }
        if numbers.is_some() { table } else { table.without(&["value"]) }
    }

    /// The listing, with each variable's version in its place.
    fn statements(&self) -> Vec<Line> {
        let cx = self.cx;
        let mut program = cx.scratch();
        let routine = &mut program.routines[cx.id];
        *routine = cx.routine.clone();
        for &id in cx.cfg.listing().iter().filter(|&&id| cx.is_reachable(id)) {
            let mut instr = cx.routine[id].instr.clone();
            let (is_phi, mut nth) = (instr.is_phi(), 0);
            let mut version = |variable: &Variable, version| stand_in(routine, &self.name(version), variable.ty);
            instr.each_operand_mut(|operand| {
                if let Operand::Var(var) = operand
                    && !self.aliases.is_pooled(*var)
                {
                    let read =
                        if is_phi { self.hssa.reads(id)[nth] } else { self.hssa.read(id, self.aliases.place(*var)) };
                    *var = version(&cx.routine[*var], read);
                }
                nth += 1;
            });
            if let Some(dest) = instr.dest_mut().filter(|dest| !self.aliases.is_pooled(**dest)) {
                *dest = version(&cx.routine[*dest], self.hssa.defined_by(id));
            }
            *routine.instr_mut(id) = instr;
        }
        crate::lines(&program, cx.id)
    }

    /// A block's φs and, at Exit, a μ for all that may be read after the routine has ended.
    fn merges(&self, block: BlockId) -> (Vec<(Version, String)>, Vec<String>) {
        let (mut phis, mut mus) = (Vec::new(), Vec::new());
        for &merge in self.hssa.merges(block) {
            let args = self.cx.cfg.preds(block).zip(self.hssa.merge_args(merge));
            let args = args.filter(|(from, _)| self.cx.cfg.is_reachable(*from)).dedup().collect_vec();
            let is_trivial = block == self.cx.cfg.exit() && args.iter().map(|arg| arg.1).all_equal();
            if !is_trivial && self.step >= Step::Versions {
                let spelt = args.iter().map(|&(from, &arg)| format!("{}: {}", self.cx.cfg.name(from), self.name(arg)));
                phis.push((merge, format!("{} = φ({})", self.name(merge), spelt.format(", "))));
            }
            if block == self.cx.cfg.exit() {
                let last = args.first().filter(|_| is_trivial).map_or(merge, |arg| *arg.1);
                mus.push(format!("μ({})", self.name(last)));
            }
        }
        (phis, mus)
    }

    fn mus(&self, id: StmtId) -> Vec<String> {
        let is_phi = self.cx.routine[id].instr.is_phi();
        let unnamed = self.hssa.reads(id).iter().filter(|&&version| !is_phi && !self.cx.names(id, version));
        self.cx.members(unnamed).unique().map(|&version| format!("μ({})", self.name(version))).collect()
    }

    fn chis(&self, id: StmtId) -> Vec<String> {
        let chi = |version| match self.hssa.def(version) {
            Def::Chi(_, earlier) => Some(format!("{} = χ({})", self.name(version), self.name(earlier))),
            _ => None,
        };
        self.cx.members(self.hssa.writes(id)).filter_map(chi).collect()
    }

    fn name(&self, version: Version) -> String {
        match self.step {
            Step::MayUse => self.place(self.hssa.place(version)),
            step if step >= Step::ZeroVersions && self.zero.contains(version.index()) => {
                self.place(self.hssa.place(version)) + "_0"
            }
            _ => self.names[version.index()].clone(),
        }
    }

    fn place(&self, place: Place) -> String {
        let name = self.aliases.name(self.cx.routine, place);
        if self.aliases.variable(place).is_some() { name } else { name.replacen('*', "v^", 1) }
    }

    /// Numbers each place's versions in listing order, passing over any name that the program has taken.
    fn version_names(&self) -> Vec<String> {
        let Context { routine, cfg, .. } = *self.cx;
        let mut names = self.hssa.versions().map(|version| self.place(self.hssa.place(version))).collect_vec();
        let mut counts = vec![0; self.aliases.count()];
        for block in cfg.nodes() {
            let written = cfg.stmts(block).iter().flat_map(|&id| self.hssa.writes(id));
            for version in self.hssa.merges(block).iter().copied().chain(written) {
                let place = self.hssa.place(version);
                // A name that `ssa` gave is a version already.
                if self.aliases.variable(place).is_none_or(|var| routine[var].version_of.is_none()) {
                    let (name, count) = (&mut names[version.index()], &mut counts[place.index()]);
                    *count = (*count + 1..).find(|n| routine.lookup(&format!("{name}_{n}")).is_none()).unwrap_or(0);
                    *name = format!("{name}_{count}");
                }
            }
        }
        names
    }
}
