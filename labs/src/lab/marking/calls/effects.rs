//! MOD and REF of each routine but the main program.

use std::collections::BTreeMap;
use std::rc::Rc;

use do10_ir::trace::Trace;
use do10_ir::{EntityRef, Operand, RoutineId, RoutineKind, Storage, VarId};
use do10_passes::analysis::{CallSite, ModRef, Summary, Target, Touched};
use itertools::Itertools;

use super::{mentions, source};
use crate::lab::marking::Misconception::{CalleesIgnored, ParametersKept, PassedIsTouched};
use crate::lab::marking::grid::{Column, Grid, Vocabulary};
use crate::lab::marking::{Set, Subject};

pub(crate) const MOD_REF: &str = "mod-ref";

/// The two sets: the name of each, what it records, and where it is found.
const SIDES: [(&str, &str, Side); 2] = [("mod", "assign", |it| &it.modifies), ("ref", "read", |it| &it.uses)];

type Side = fn(&Summary) -> &Touched;

/// The equation of one of a routine's sets.
struct Equation {
    name: String,
    verb: &'static str,
    /// What its own statements give.
    own: Set,
    locals: Set,
    calls: Vec<Binding>,
}

/// How a call turns its callee's names into the caller's.
struct Binding {
    text: String,
    /// The callee's row.
    callee: usize,
    /// For each parameter, the argument, if the caller's own callers can see that.
    arguments: BTreeMap<String, Option<String>>,
    globals: Set,
}

pub(crate) fn grid(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    let found = ModRef::new(&s.program, s.analyses(), &Trace::off());
    let Some(names) = Names::new(s, &found) else { return grid };
    let variables = s.program.routines.values().flat_map(|routine| routine.vars().values());
    let variables = variables.map(|it| it.name.to_string()).filter(|name| mentions(&s.text, name)).sorted().dedup();
    let vocabulary = Rc::new(Vocabulary::variables(variables).reworded(without_areas));

    let mut all = Vec::new();
    for (column, verb, side) in SIDES {
        let (column, first) = (Column::new(MOD_REF, column, vocabulary.clone()), all.len());
        let keys = names.rows.iter().map(|&id| names.spell(id, side(found.of(id)))).collect_vec();
        for (&id, key) in names.rows.iter().zip(&keys) {
            let equation = Rc::new(names.equation(&found, id, verb, side));
            let (explained, derived, keys) = (equation.clone(), equation.clone(), keys.clone());
            let cell = grid.add(&column, &equation.name, key.clone(), move |name, _| explained.why(name, &keys));
            let inputs = equation.calls.iter().map(|call| first + call.callee).collect();
            grid.rule(cell, inputs, move |sets| derived.solve(sets, Binding::bind));
            all.push(equation);
        }
    }
    let mistaken = |bind: Bind| {
        let halves = all.chunks(names.rows.len().max(1));
        halves.flat_map(|half| least_solution(half, bind)).enumerate().collect_vec()
    };
    grid.mistake(CalleesIgnored, mistaken(|_, _| Set::new()));
    grid.mistake(ParametersKept, mistaken(|_, set| set.clone()));
    grid.mistake(
        PassedIsTouched,
        mistaken(|call, set| &call.bind(set) | &call.arguments.values().flatten().cloned().collect()),
    );
    grid
}

/// `show modref` writes a shared variable after the name of its area, as `/shared/g`.
fn without_areas(answer: &str) -> String {
    let pieces = answer.split('/').collect_vec();
    if pieces.len() % 2 == 1 { pieces.into_iter().step_by(2).collect() } else { answer.into() }
}

type Bind = fn(&Binding, &Set) -> Set;

fn least_solution(equations: &[Rc<Equation>], bind: Bind) -> Vec<Set> {
    let mut sets = vec![Set::new(); equations.len()];
    loop {
        let next = |it: &Rc<Equation>| it.solve(&it.calls.iter().map(|call| &sets[call.callee]).collect_vec(), bind);
        let next = equations.iter().map(next).collect_vec();
        if next == sets {
            return sets;
        }
        sets = next;
    }
}

impl Equation {
    /// Given the callee's set for each call.
    fn solve(&self, sets: &[&Set], bind: Bind) -> Set {
        let from_calls = self.calls.iter().zip(sets).flat_map(|(call, set)| bind(call, set));
        self.own.iter().cloned().chain(from_calls).collect()
    }

    fn why(&self, name: &str, keys: &[Set]) -> String {
        let Equation { name: routine, verb, .. } = self;
        if self.own.contains(name) {
            return format!("a statement of `{routine}` may {verb} `{name}`");
        } else if self.locals.contains(name) {
            return format!("`{name}` is a local of `{routine}`, which no caller can see");
        }
        for call in &self.calls {
            let becomes_it = |member: &&String| call.bound(member).is_some_and(|it| it == name);
            if let Some(member) = keys[call.callee].iter().find(becomes_it) {
                return if call.globals.contains(member) {
                    format!("the callee of `{}` may {verb} `{name}`, which is shared", call.text)
                } else {
                    format!("`{}` passes `{name}` for `{member}`, which the callee may {verb}", call.text)
                };
            }
        }
        format!("neither the statements of `{routine}` nor its calls can {verb} `{name}`")
    }
}

impl Binding {
    fn bind(&self, set: &Set) -> Set {
        set.iter().filter_map(|member| self.bound(member)).cloned().collect()
    }

    fn bound(&self, member: &str) -> Option<&String> {
        self.arguments.get(member).map_or(self.globals.get(member), Option::as_ref)
    }
}

/// What the student calls the members of the sets.
struct Names<'a> {
    s: &'a Subject,
    rows: Vec<RoutineId>,
    /// By their objects.
    globals: BTreeMap<usize, String>,
}

impl<'a> Names<'a> {
    /// `None` unless each member has one name, which is in the source and means nothing else.
    fn new(s: &'a Subject, found: &ModRef) -> Option<Names<'a>> {
        let points_to = s.facts().points_to;
        let rows = s.program.defined().map(|(id, _)| id).filter(|&id| id != s.id).collect_vec();
        let (mut globals, mut others) = (BTreeMap::new(), Set::new());
        for (id, routine) in s.program.defined() {
            for (var, variable) in routine.vars() {
                let name = variable.name.to_string();
                if matches!(variable.storage, Storage::Area { .. }) {
                    let object = points_to.targets(id, Operand::Addr(var)).iter().next()?;
                    if globals.insert(object, name.clone()).is_some_and(|other| other != name) {
                        return None;
                    }
                } else {
                    others.insert(name);
                }
            }
        }
        let names = Names { s, rows, globals };
        let is_named = |id: RoutineId, set: &Touched| {
            set.objects.iter().all(|object| names.globals.contains_key(&object))
                && names.spell(id, set).iter().all(|name| mentions(&s.text, name))
        };
        let is_plain = |&id: &RoutineId| {
            s.program[id].calls_of_arguments.is_empty()
                && points_to.calls.callees(id).all(|callee| s.program[callee].kind == RoutineKind::Subprogram)
                && SIDES.iter().all(|(_, _, side)| is_named(id, side(found.of(id))))
        };
        let are_distinct = names.globals.values().all_unique() && names.globals.values().all(|it| !others.contains(it));
        (are_distinct && names.rows.iter().all(is_plain)).then_some(names)
    }

    fn spell(&self, id: RoutineId, set: &Touched) -> Set {
        let params = set.params.iter().map(|index| self.s.program[id][VarId::new(index)].name.to_string());
        params.chain(set.objects.iter().filter_map(|object| self.globals.get(&object).cloned())).collect()
    }

    fn equation(&self, found: &ModRef, id: RoutineId, verb: &'static str, side: Side) -> Equation {
        let routine = &self.s.program[id];
        let locals = routine.vars().values().filter(|variable| variable.storage == Storage::Local);
        Equation {
            name: routine.name.to_string(),
            verb,
            own: self.spell(id, side(&found.own_statements(id))),
            locals: locals.map(|variable| variable.name.to_string()).collect(),
            calls: CallSite::all_in(routine).into_iter().map(|site| self.binding(found, id, site)).collect(),
        }
    }

    fn binding(&self, found: &ModRef, id: RoutineId, site: CallSite) -> Binding {
        let (routine, callee) = (&self.s.program[id], &self.s.program[site.call.callee]);
        let visible = |argument: Operand| match found.bases(id).target(argument) {
            Target::Variable(var) if routine[var].storage != Storage::Local => Some(routine[var].name.to_string()),
            _ => None,
        };
        let arguments = callee.params.iter().zip(&site.call.args);
        Binding {
            text: source(self.s, id, site.stmt).into(),
            callee: self.rows.iter().position(|&row| row == site.call.callee).expect("every callee has a row"),
            arguments: arguments.map(|(&param, arg)| (callee[param].name.to_string(), visible(arg.value))).collect(),
            globals: self.globals.values().cloned().collect(),
        }
    }
}
