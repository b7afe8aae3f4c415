//! Sorts a file's lines into routines.

use do10_ir::{Area, Program, Routine, RoutineId, RoutineKind, Span, Storage, VarId};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::syntax::{Action, Declarator, Header, Item, Mark, Name, Statement};
use super::{areas, dialects, each_one};
use crate::Diagnostic;

/// The text of one routine.
pub(crate) struct Unit {
    pub id: RoutineId,
    pub header: Option<Header>,
    pub declarators: Vec<Declarator>,
    pub inputs: Option<Vec<Name>>,
    pub results: Option<Vec<Name>>,
    pub externals: Vec<Name>,
    pub statements: Vec<Statement>,
    /// The numbers and labels after the last statement.
    pub end: Vec<Mark>,
    /// The variables whose types are left to inference.
    pub untyped: Vec<VarId>,
    /// The labels that name blocks.
    pub blocks: FxHashSet<SmolStr>,
}

/// Gives a program with an empty routine for each unit. What the text does not define is the lender's.
pub(crate) fn outline(items: Vec<Item>, lender: Option<&Program>) -> Result<(Program, Vec<Unit>), Vec<Diagnostic>> {
    let mut program = lender.cloned().unwrap_or_default();
    let (mut units, mut open, mut bare) = (Vec::<Unit>::new(), None, None);
    let (mut shared, mut data) = (Vec::new(), Vec::new());
    let mut externals = Vec::new();
    for item in items {
        match item {
            Item::Dialect(dialect) => program.dialect = dialect,
            Item::Area { kind, name, bytes } => {
                shared.push((name.span, Area { name: name.text, kind, bytes, initial: Vec::new() }))
            }
            Item::Data { at, ty, values } => data.push((at, ty, values)),
            Item::Externals(names) => externals.extend(names),
            Item::Header(header) => {
                open = Some(units.len());
                units.push(Unit::new(Some(header)));
            }
            Item::Statement(Statement { action: Action::End, .. }) if open.is_some() => open = None,
            item => {
                // All that lies outside routines makes one unit, which starts with the first of it.
                let index = open.unwrap_or_else(|| *bare.get_or_insert(units.len()));
                if index == units.len() {
                    units.push(Unit::new(None));
                }
                units[index].add(item);
            }
        }
    }
    if units.is_empty() {
        if lender.is_none() {
            return Err(vec![Diagnostic::error(Span::default(), "there are no statements in this file")]);
        }
        units.push(Unit::new(None));
    }
    units[0].externals = externals;
    dialects::close_headers(&mut units);
    areas::lay_out(&mut program, shared, data)?;
    make_routines(&mut program, &mut units)?;
    Ok((program, units))
}

impl Unit {
    /// Its `id` is settled once the whole file has been seen.
    fn new(header: Option<Header>) -> Unit {
        let (declarators, inputs, results, externals, statements, end, untyped, blocks) = Default::default();
        Unit {
            id: RoutineId::from_u32(0),
            header,
            declarators,
            inputs,
            results,
            externals,
            statements,
            end,
            untyped,
            blocks,
        }
    }

    fn add(&mut self, item: Item) {
        match item {
            Item::Mark(mark) => self.end.push(mark),
            Item::Variables(declarators) => self.declarators.extend(declarators),
            Item::Inputs(names) => self.inputs.get_or_insert_default().extend(names),
            Item::Results(names) => self.results.get_or_insert_default().extend(names),
            Item::Statement(statement) => {
                self.statements.push(Statement { marks: std::mem::take(&mut self.end), ..statement });
            }
            _ => unreachable!("the other items belong to the whole file"),
        }
    }
}

fn make_routines(program: &mut Program, units: &mut [Unit]) -> Result<(), Vec<Diagnostic>> {
    let callable = program.routines.iter().filter(|(_, routine)| routine.kind != RoutineKind::Fragment);
    let lent: FxHashMap<SmolStr, RoutineId> = callable.map(|(id, routine)| (routine.name.clone(), id)).collect();
    let lent_entry = program.entry();
    // Bare statements stand for the lender's main program, or for its only routine.
    let lent_body = lent_entry.or_else(|| program.defined().exactly_one().ok().map(|only| only.0));
    let (mut names, mut taken, mut entry) = (FxHashMap::default(), FxHashSet::default(), None);
    each_one(units, |unit| {
        // An `end` below bare statements only says that they are over.
        if let Some(last) = unit.statements.pop_if(|last| matches!(last.action, Action::End)) {
            unit.end.splice(..0, last.marks);
        }
        let span = unit.statements.first().map_or(Span::default(), |first| first.span);
        let header = unit.header.get_or_insert_with(|| {
            let lent = lent_body.map(|id| &program[id]).filter(|_| unit.results.is_none());
            supplied_header(lent, span)
        });
        let Header { kind, name, returns, .. } = &*header;
        if *kind != RoutineKind::Subprogram
            && let Some(first) = entry.replace(name.span)
        {
            let message = "a file has one main program, or one run of statements outside any routine";
            return Err(Diagnostic::error(name.span, message).label("a second starts here").also(first, "the first"));
        }
        if *kind != RoutineKind::Fragment
            && let Some(first) = names.insert(name.text.clone(), name.span)
        {
            return Err(
                Diagnostic::error(name.span, format!("`{}` is defined twice", name.text)).also(first, "first here")
            );
        }
        if let (RoutineKind::Fragment, Some((param, _))) = (kind, header.params.first()) {
            return Err(Diagnostic::error(param.span, "a fragment has inputs, not parameters"));
        }
        if let Some(stated) = unit.inputs.iter().chain(&unit.results).flatten().next()
            && *kind != RoutineKind::Fragment
        {
            return Err(Diagnostic::error(stated.span, "only a fragment has `inputs` and `results`"));
        }
        let mut routine = Routine::new(name.text.clone(), *kind);
        routine.returns = *returns;
        let slot = if *kind == RoutineKind::Subprogram { lent.get(&name.text).copied() } else { lent_entry };
        unit.id = match slot.filter(|&id| taken.insert(id)) {
            Some(id) => {
                program.routines[id] = routine;
                id
            }
            None => program.routines.push(routine),
        };
        Ok(())
    })
}

fn supplied_header(lent: Option<&Routine>, span: Span) -> Header {
    let name = |text| Name { span, ..Name::supplied(text) };
    let Some(lent) = lent else {
        return Header {
            kind: RoutineKind::Fragment,
            name: name("main"),
            params: Vec::new(),
            returns: None,
            is_open: false,
        };
    };
    let param = |&var: &VarId| (name(&lent[var].name), lent[var].storage == Storage::Reference);
    let params = lent.params.iter().map(param).collect();
    Header { kind: lent.kind, name: name(&lent.name), params, returns: lent.returns, is_open: false }
}
