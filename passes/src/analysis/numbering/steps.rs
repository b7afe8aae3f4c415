//! Value numbers as a reader sees them: a row and a step for each definition, in the order in which they are numbered.

use do10_ir::trace::{Phase, Sentence, Step, Term, Trace};
use do10_ir::{BlockId, Cfg, EntityRef, Expr, Instr, Operand, Routine, StmtId, VarId, formula, says};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Join, ValueNumber, ValueNumbers, simplified};
use crate::analysis::{Aliases, Def, Facts, Hssa, Version, VersionNames};

pub struct Numbered {
    /// The statement, or for a merge or a value on entry the block.
    pub at: Term,
    pub name: Term,
    /// What is looked up, with numbers for its operands.
    pub operation: Option<Term>,
    pub number: Term,
}

impl ValueNumbers {
    /// Numbers are shown counted from 1, in the order in which they are first needed.
    pub fn explain(&self, routine: &Routine, facts: Facts, trace: &Trace) -> Vec<Numbered> {
        let columns = [("at", "number"), ("operation", "operation"), ("names", "held by")];
        trace.phase(|| Phase::new(says!("The blocks in reverse postorder")).with_table(&columns));
        let (cfg, hssa) = (facts.cfg(routine), facts.hssa(routine));
        let mut walk = Walk {
            numbers: self,
            routine,
            cfg,
            aliases: facts.aliases(routine),
            hssa,
            names: VersionNames::new(routine, facts),
            trace,
            shown: FxHashMap::default(),
            count: 0,
            listed: FxHashSet::default(),
            is_done: vec![false; cfg.size()],
            rows: Vec::new(),
        };
        walk.is_done[Cfg::ENTRY.index()] = true;
        for &block in cfg.reverse_postorder().iter().filter(|&&block| block != cfg.exit()) {
            walk.block(block);
        }
        walk.rows
    }
}

struct Walk<'a> {
    numbers: &'a ValueNumbers,
    routine: &'a Routine,
    cfg: &'a Cfg,
    aliases: &'a Aliases,
    hssa: &'a Hssa,
    names: VersionNames<'a>,
    trace: &'a Trace,
    shown: FxHashMap<ValueNumber, Label>,
    /// How many of those are no constant.
    count: usize,
    listed: FxHashSet<Version>,
    is_done: Vec<bool>,
    rows: Vec<Numbered>,
}

struct Label {
    number: Term,
    holders: Vec<Version>,
}

impl Walk<'_> {
    fn block(&mut self, block: BlockId) {
        let (cfg, hssa) = (self.cfg, self.hssa);
        let edges = cfg.edges_into(block).filter(|edge| cfg.is_reachable(edge.from)).collect_vec();
        for &merge in hssa.merges(block) {
            let args = edges.iter().map(|edge| Argument::Version(hssa.merge_args(merge)[edge.nth as usize]));
            self.join(merge, args.collect());
        }
        for (id, phi) in cfg.phis(self.routine, block) {
            let argument = |at: usize| match hssa.phi_arg(id, at, phi.args[at].1) {
                Some(version) => Argument::Version(version),
                None => Argument::Fixed(phi.args[at].1),
            };
            self.join(hssa.defined_by(id), edges.iter().map(|&edge| argument(phi.arg_index(edge))).collect());
        }
        self.is_done[block.index()] = true;
        for &id in cfg.stmts(block) {
            match self.routine[id].instr {
                Instr::Assign { dest, value } => self.assignment(id, dest, value),
                Instr::Store { base, offset, value } => self.store(id, Expr::load(base, offset), value),
                Instr::Phi(_) => {}
                ref other if other.dest().is_some() => self.unknown(hssa.defined_by(id)),
                _ => {}
            }
        }
    }

    fn join(&mut self, version: Version, arguments: Vec<Argument>) {
        let (mut spelt, mut known, mut is_waiting) = (Vec::new(), Vec::new(), false);
        for &argument in &arguments {
            let number = match argument {
                Argument::Version(same) if same == version => {
                    spelt.push(self.names.of(version));
                    continue;
                }
                Argument::Version(later) if !self.is_done[self.hssa.block(self.cfg, later).index()] => {
                    is_waiting = true;
                    "?".into()
                }
                Argument::Version(earlier) => self.number_of(earlier),
                Argument::Fixed(operand) => operand.into(),
            };
            known.push(number.clone());
            spelt.push(number);
        }
        let operation = formula!["phi(", Term::list(spelt), ")"];
        let (phi, is_new) = (&operation, self.is_new(version));
        let (name, number) = (self.names.of(version), self.shown_number(version));
        let sentence = match Join::of(&known, arguments.len()) {
            _ if is_waiting => {
                says!("{phi} has an argument with no number yet, so {name} gets the new {number}.", phi, name, number)
            }
            Join::Meaningless => says!("{phi} can give only one value, so {name} is {number}.", phi, name, number),
            Join::Cyclic => {
                says!("{phi} takes its own value round a loop, so {name} gets the new {number}.", phi, name, number)
            }
            Join::Choice if is_new => says!("{phi} is new in this block, so {name} gets {number}.", phi, name, number),
            Join::Choice => says!("This block has {phi} already, so {name} is {number} too.", phi, name, number),
        };
        self.list(version, Some(operation), sentence);
    }

    fn assignment(&mut self, id: StmtId, dest: VarId, value: Expr) {
        if self.aliases.is_pooled(dest) {
            return self.unknown(self.hssa.defined_by(id));
        }
        let (version, key) = (self.hssa.defined_by(id), self.key(id, value));
        let mut operation = self.spelt(key);
        if let Some(base) = value.base() {
            operation = formula![operation, " in ", self.number_of(self.hssa.read(id, self.aliases.home(base)))];
        }
        let (is_new, name, number) = (self.is_new(version), self.names.of(version), self.shown_number(version));
        let (code, looked_up) = (Term::Code(id), &operation);
        let sentence = match simplified(self.routine, key, dest, value) {
            _ if value.is_copy() => says!("{code} is a copy, so {name} is {number}.", code, name, number),
            Expr::Copy(_) => says!("{code} is {looked_up}, which is simply {number}.", code, looked_up, number),
            _ if is_new => says!(
                "{code} is {looked_up}. The table lacks that, so {name} gets {number}.",
                code,
                looked_up,
                name,
                number
            ),
            _ => says!(
                "{code} is {looked_up}. The table has that, so {name} is {number}.",
                code,
                looked_up,
                name,
                number
            ),
        };
        self.list(version, Some(operation), sentence);
    }

    fn store(&mut self, id: StmtId, load: Expr, value: Operand) {
        let (load_key, value_key) = (self.key(id, load), self.key(id, Expr::Copy(value)));
        let home = self.aliases.home(load.base().expect("a store has a base"));
        let memory =
            self.hssa.writes(id).find(|&version| self.hssa.place(version) == home).expect("it writes its home");
        let (code, name, number) = (Term::Code(id), self.names.of(memory), self.shown_number(memory));
        let known = formula![self.spelt(load_key), " in ", &number, " = ", self.spelt(value_key)];
        let sentence = says!(
            "{code} leaves memory as {name}, which gets {number}. The table learns {known}.",
            code,
            name,
            number,
            known
        );
        self.list(memory, None, sentence);
    }

    /// A value that nothing is known of: one on entry, or that a call, an input or a store to an alias leaves.
    fn unknown(&mut self, version: Version) {
        let (name, number) = (self.names.of(version), self.shown_number(version));
        self.list(version, None, says!("Nothing is known of {name}, so it gets {number}.", name, number));
    }

    fn list(&mut self, version: Version, operation: Option<Term>, sentence: Sentence) {
        let at = match self.hssa.def(version) {
            Def::Stmt(id) | Def::Chi(id, _) => Term::from(id),
            Def::Entry | Def::Merge { .. } => self.hssa.block(self.cfg, version).into(),
        };
        let number = self.shown_number(version);
        let holders = &mut self.shown.get_mut(&self.numbers.of(version)).expect("it has been shown").holders;
        holders.push(version);
        self.trace.step(|| {
            let mut step = Step::new(&at, sentence);
            if let (Some(operation), [_]) = (&operation, &holders[..]) {
                step.write(&number, "operation", operation);
            }
            step.writing(&number, "names", Term::list(holders.iter().map(|&holder| self.names.of(holder))))
        });
        self.listed.insert(version);
        self.rows.push(Numbered { at, name: self.names.of(version), operation, number });
    }

    /// An expression's key, once each of its operands has been listed.
    fn key(&mut self, id: StmtId, expr: Expr) -> Expr {
        for var in expr.vars() {
            let version = self.hssa.read(id, self.aliases.place(var));
            let number = self.number_of(version);
            if let Some(&own) = self.numbers.in_pool.get(&(version, var)) {
                self.shown.entry(own).or_insert(Label { number: formula![var, " in ", number], holders: Vec::new() });
            }
        }
        self.numbers.key(self.aliases, self.hssa, id, expr)
    }

    fn number_of(&mut self, version: Version) -> Term {
        if !self.listed.contains(&version) {
            self.unknown(version);
        }
        self.shown_number(version)
    }

    fn is_new(&self, version: Version) -> bool {
        !self.shown.contains_key(&self.numbers.of(version)) && self.numbers.fixed(self.numbers.of(version)).is_none()
    }

    /// A constant or an address is shown as itself.
    fn shown_number(&mut self, version: Version) -> Term {
        let number = self.numbers.of(version);
        if !self.shown.contains_key(&number) {
            let shown = self.numbers.fixed(number).map(Term::from).unwrap_or_else(|| {
                self.count += 1;
                Term::symbol(format_args!("#{}", self.count))
            });
            self.shown.insert(number, Label { number: shown, holders: Vec::new() });
        }
        self.shown[&number].number.clone()
    }

    fn spelt(&self, key: Expr) -> Term {
        let symbol = |operand: Operand| match operand {
            Operand::Var(number) => self.shown[&ValueNumber::new(number.index())].number.clone(),
            fixed => fixed.into(),
        };
        match key {
            Expr::Copy(a) => symbol(a),
            Expr::Unary(op, a) => formula![op.spelling(), "(", symbol(a), ")"],
            Expr::Binary(op, a, b) if op.is_infix() => formula![symbol(a), " ", op.spelling(), " ", symbol(b)],
            Expr::Binary(op, a, b) => formula![op.spelling(), "(", symbol(a), ", ", symbol(b), ")"],
            Expr::Deref(base) => formula!["*", symbol(base)],
            Expr::Index(base, offset) => formula![symbol(base), "[", symbol(offset), "]"],
        }
    }
}

#[derive(Clone, Copy)]
enum Argument {
    Version(Version),
    Fixed(Operand),
}
