//! Which passes to run, and in what order.

use std::convert::Infallible;

use do10_ir::nests::{NestPass, Nests, Node};
use do10_ir::{Dialect, Program, Record, RoutineId};
use itertools::Itertools;

use crate::analysis::Precision;
use crate::driver::{Driver, Passes, stand_in};
use crate::transform::machine::frame;
use crate::{Options, PASSES, Pass, levels, nests};

#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// The passes on loop nests, which come first.
    nests: Vec<Invocation>,
    pub(crate) groups: Vec<Group>,
    pub(crate) precision: Precision,
    pub(crate) kept: Option<RoutineId>,
    /// Speed is worth far more code than usual.
    pub(crate) is_lavish: bool,
}

/// Passes that are run in order, and again while they find more, up to `times` times.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) passes: Vec<Invocation>,
    pub(crate) times: usize,
    /// The only dialect that it is for, if any.
    pub(crate) only: Option<Dialect>,
}

#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    pub(crate) pass: &'static Pass,
    pub(crate) option: String,
    /// For a nest pass, the line or the DO variable of the loops that it is for. If it is empty, it is for all.
    pub(crate) at: String,
    /// What it needs is brought about, but it is not run.
    pub(crate) is_only_prepared_for: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadPipeline(String);

impl Pipeline {
    /// `-O0` to `-O3`, which end in 3AC. Higher levels are `-O3`.
    pub fn level(level: u8) -> Pipeline {
        let nests = Vec::from_iter((level >= 3).then(|| Invocation::new(&nests::choose::PASS, "")));
        Pipeline { nests, groups: levels::groups(level), is_lavish: level >= 3, ..Pipeline::default() }
    }

    /// The same levels, all the way to assembly.
    pub fn machine_level(level: u8) -> Pipeline {
        Pipeline { groups: levels::machine_groups(level), ..Pipeline::level(level) }
    }

    /// Passes separated by commas, as in `lcse,unssa:naive`. Those on nests run before the others, and the machine's
    /// after.
    pub fn parse(text: &str) -> Result<Pipeline, BadPipeline> {
        let (nests, mut passes): (_, Vec<_>) =
            Invocation::list(text)?.into_iter().partition(|it| it.pass.is_for_nests());
        passes.sort_by_key(|invocation| invocation.pass.is_machine());
        Ok(Pipeline { nests, groups: vec![Group { passes, times: 1, only: None }], ..Pipeline::default() })
    }

    /// With whatever more it takes to end in assembly.
    pub fn to_assembly(self) -> Pipeline {
        if self.passes().any(|pass| pass.name == frame::PASS.name) {
            self
        } else {
            self.then(Invocation::new(&frame::PASS, ""))
        }
    }

    /// As far as the first of these passes, with what that needs but without it. If it has none of them, all of it, and
    /// then what the first needs. A view of how a pass works wants the program that the pass gets.
    pub fn up_to(mut self, names: &[&str]) -> Pipeline {
        let mut places =
            self.groups.iter().enumerate().flat_map(|(group, it)| (0..it.passes.len()).map(move |nth| (group, nth)));
        let wanted = names.iter().filter_map(|name| Pass::named(name)).collect_vec();
        // A pass that needs a later stage would add the wanted one itself.
        let is_past = |pass: &Pass| wanted.iter().any(|it| it.name == pass.name || pass.needs_result_of(it));
        let first = places.find(|&(group, nth)| is_past(self.groups[group].passes[nth].pass));
        let Some((group, nth)) = first else {
            let pass = wanted.iter().find(|pass| pass.is_machine() || !self.reaches_machine()).expect("one will do");
            return self.then(Invocation { is_only_prepared_for: true, ..Invocation::new(pass, "") });
        };
        let reached = self.groups[group].passes[nth].clone();
        self.groups.truncate(group + 1);
        self.groups[group].passes.truncate(nth);
        let invocation = match wanted.iter().find(|it| reached.pass.needs_result_of(it)) {
            Some(pass) => Invocation::new(pass, ""),
            None => reached,
        };
        self.then(Invocation { is_only_prepared_for: true, ..invocation })
    }

    /// The option that it gives a pass, if it runs it.
    pub fn option_of(&self, name: &str) -> Option<&str> {
        let mut all = self.groups.iter().flat_map(|group| &group.passes);
        all.find(|invocation| invocation.pass.name == name).map(|invocation| invocation.option.as_str())
    }

    /// Only its passes on 3AC.
    pub fn short_of_machine(mut self) -> Pipeline {
        self.groups.iter_mut().for_each(|group| group.passes.retain(|invocation| !invocation.pass.is_machine()));
        self
    }

    /// Only its passes on loop nests.
    pub fn short_of_tac(self) -> Pipeline {
        Pipeline { groups: Vec::new(), ..self }
    }

    /// Only its other passes.
    pub fn past_nests(self) -> Pipeline {
        Pipeline { nests: Vec::new(), ..self }
    }

    /// Whether what it leaves is machine code.
    pub fn reaches_machine(&self) -> bool {
        self.groups.iter().flat_map(|group| &group.passes).any(|invocation| invocation.pass.is_machine())
    }

    fn then(mut self, invocation: Invocation) -> Pipeline {
        self.groups.push(Group { passes: vec![invocation], times: 1, only: None });
        self
    }

    /// Switches a pass off. It still runs where another pass needs it, as `ssa` or `select` may.
    pub fn without(mut self, name: &str) -> Result<Pipeline, BadPipeline> {
        let off = Invocation::list(name)?;
        let is_off = |invocation: &Invocation| off.iter().any(|other| other.pass.name == invocation.pass.name);
        self.nests.retain(|invocation| !is_off(invocation));
        for group in &mut self.groups {
            group.passes.retain(|invocation| !is_off(invocation));
        }
        Ok(self)
    }

    pub fn aliasing(self, precision: Precision) -> Pipeline {
        Pipeline { precision, ..self }
    }

    /// Leaves the calls to a routine as they are, so that no pass removes it or changes its parameters.
    pub fn keeping(self, routine: RoutineId) -> Pipeline {
        Pipeline { kept: Some(routine), ..self }
    }

    pub fn precision(&self) -> Precision {
        self.precision
    }

    pub fn is_empty(&self) -> bool {
        self.nests.is_empty() && self.groups.iter().all(|group| group.passes.is_empty())
    }

    /// The passes as they are written, each once.
    pub fn passes(&self) -> impl Iterator<Item = &'static Pass> {
        self.nests
            .iter()
            .chain(self.groups.iter().flat_map(|group| &group.passes))
            .map(|it| it.pass)
            .unique_by(|pass| pass.name)
    }

    /// Its passes for a dialect, in order and with their options. A group that repeats is listed once.
    pub fn written(&self, dialect: Dialect) -> Vec<String> {
        let groups = self.groups.iter().filter(|group| group.is_for(dialect));
        let nests = self.nests.iter().filter(|_| dialect == Dialect::Fortran);
        nests.chain(groups.flat_map(|group| &group.passes)).map(Invocation::name).collect()
    }

    /// Optimises without keeping a record.
    pub fn run(&self, program: &mut Program) {
        self.run_on_nests(program);
        let Ok(()) = Driver::new(program, self, None, &mut carry_on).run_in_batches();
    }

    /// Optimises, and shows `after` the program each time that a pass has changed it. An error stops the pipeline.
    ///
    /// It takes a large library whole, where [`Pipeline::run`] takes it in batches, so the two may copy different code.
    pub fn inspect<E>(
        &self,
        program: &mut Program,
        mut after: impl FnMut(&str, &Program) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(last) = self.run_on_nests(program).iter().rfind(|pass| pass.changed()) {
            after(&last.name, program)?;
        }
        Driver::new(program, self, None, &mut after).run()
    }

    /// Optimises, and gives every step with its reason.
    pub fn record(&self, program: &mut Program) -> Record {
        let nests = self.run_on_nests(program);
        let (mut original, mut passes) = (program.clone(), Passes::new());
        let Ok(()) = Driver::new(program, self, Some(&mut passes), &mut carry_on).run_in_batches();
        // A routine that a pass has added is in every listing of the record, as an external until it is defined.
        for added in program.routines.values().skip(original.routines.len()) {
            original.routines.push(stand_in(added));
        }
        Record { nests, original, passes: passes.into_values().collect() }
    }

    /// The program's loop nests after its passes on them, and what each of those did.
    pub fn transform_nests(&self, program: &Program) -> (Nests, Vec<NestPass>) {
        let mut found = program.current_nests();
        let record = nests::run(&mut found, program, &self.nests, self.precision);
        (found, record)
    }

    /// Puts the 3AC of the changed nests in the program's place.
    fn run_on_nests(&self, program: &mut Program) -> Vec<NestPass> {
        let Some(origin) = program.origin.clone().filter(|_| !self.nests.is_empty()) else { return Vec::new() };
        let (found, record) = self.transform_nests(program);
        if !record.iter().any(NestPass::changed) {
            return record;
        }
        let clock = "the program reads the clock, which counts its statements; `--format f90` makes them all the same";
        match if found.reads_clock { Err(clock.into()) } else { origin.lowered(&found.nests) } {
            Ok(lowered) => {
                *program = Program { origin: Some(origin), nests: Some(found.into()), ..lowered };
                record
            }
            Err(why) => record.into_iter().map(|pass| pass.withdrawn(&why)).collect(),
        }
    }
}

fn carry_on(_: &str, _: &Program) -> Result<(), Infallible> {
    Ok(())
}

impl Group {
    pub(crate) fn is_for(&self, dialect: Dialect) -> bool {
        self.only.is_none_or(|only| only == dialect)
    }
}

impl Invocation {
    pub(crate) fn new(pass: &'static Pass, option: &str) -> Invocation {
        Invocation { pass, option: option.into(), at: String::new(), is_only_prepared_for: false }
    }

    pub(crate) fn list(text: &str) -> Result<Vec<Invocation>, BadPipeline> {
        text.split([',', ' '])
            .filter(|word| !word.is_empty())
            .map(|word| Invocation::parse(&word.to_lowercase()))
            .collect()
    }

    fn parse(text: &str) -> Result<Invocation, BadPipeline> {
        let (text, at) = text.split_once('@').unwrap_or((text, ""));
        let (name, option) = text.split_once(':').unwrap_or((text, ""));
        let pass = Pass::named(name).ok_or_else(|| no_such_pass(name))?;
        if !option.is_empty() && !allows(pass.options, option) {
            return Err(BadPipeline(format!("`{name}` takes {}, not `{option}`", describe(pass.options))));
        }
        if !at.is_empty() && !pass.is_for_nests() {
            return Err(BadPipeline(format!("`@` chooses a loop for a pass on loop nests, and `{name}` is not one")));
        } else if !at.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(BadPipeline(format!(
                "a loop is chosen by its line or its DO variable, as in `{text}@3` or `{text}@j`"
            )));
        }
        Ok(Invocation { at: at.into(), ..Invocation::new(pass, option) })
    }

    /// Whether a statement is a loop that this nest pass is for.
    pub(crate) fn chooses(&self, node: &Node) -> bool {
        node.as_loop().is_some_and(|it| self.at.is_empty() || it.index == self.at || self.at.parse() == Ok(node.line))
    }

    /// Its option, if it takes a number.
    pub(crate) fn number(&self) -> i64 {
        if let Options::Number { default, .. } = self.pass.options {
            self.option.parse().unwrap_or(default as i64)
        } else {
            0
        }
    }

    pub(crate) fn name(&self) -> String {
        let marked = |mark: &str, text: &str| if text.is_empty() { String::new() } else { format!("{mark}{text}") };
        format!("{}{}{}", self.pass.name, marked(":", &self.option), marked("@", &self.at))
    }
}

fn no_such_pass(name: &str) -> BadPipeline {
    /// How many letters may be wrong in a name for a pass still to be suggested.
    const MOST_TYPOS: usize = 2;
    let typos = |other: &str| strsim::damerau_levenshtein(name, other);
    let near = PASSES.iter().map(|pass| pass.name).filter(|other| typos(other) <= MOST_TYPOS);
    // Of two that are equally near, the one of the same length is likelier: `lcim` is `licm`, not `lcm`.
    match near.min_by_key(|&other| (typos(other), other.len().abs_diff(name.len()), other)) {
        Some(nearest) => BadPipeline(format!("there is no pass `{name}`; did you mean `{nearest}`?")),
        None => BadPipeline(format!("there is no pass `{name}`; `do10 passes` lists them")),
    }
}

fn allows(options: Options, option: &str) -> bool {
    match options {
        Options::Words(words) => words.contains(&option),
        Options::Number { least, most, .. } => option.parse().is_ok_and(|n| (least..=most).contains(&n)),
    }
}

/// In words that can follow "takes".
fn describe(options: Options) -> String {
    match options {
        Options::Words([]) => "no option".into(),
        Options::Words(words) => words.iter().map(|word| format!("`{word}`")).join(" or "),
        Options::Number { least, most, .. } => format!("a number from {least} to {most}"),
    }
}
