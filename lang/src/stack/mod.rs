//! Stack code: the JVM's integer instructions, as bare mnemonics or as `javap -c` prints them.
//!
//! Bare instructions become a fragment, and static methods become routines. A real class holds much else, so a method
//! that needs more of the JVM is left out with a warning.

mod driver;
mod effect;
mod frame;
mod instruction;
mod jimple;
mod listing;
mod operands;
mod signature;

use do10_ir::{Program, Routine, RoutineId, RoutineKind, Span, interface};
use rustc_hash::FxHashMap;

use crate::names::Names;
use crate::{Diagnostic, Options, Reading, Source, limits};
use listing::Method;
use signature::Signature;

pub(crate) fn read(source: &Source, options: &Options) -> Result<Reading, Vec<Diagnostic>> {
    let listing::Listing { bare, mut methods } = listing::parse(&source.text).map_err(|error| vec![error])?;
    methods.retain(|method| !method.is_initialiser());
    let mut program = Program::default();
    let mut names = Names::reserving(methods.iter().map(|method| &method.name));
    let mut callees = Callees::default();
    let (mut skipped, mut errors, mut declared) = (Vec::new(), Vec::new(), Vec::new());
    for method in &methods {
        match Signature::of(method) {
            Ok(signature) => {
                let id = program.routines.push(Routine::new(names.fresh(&method.name), RoutineKind::External));
                let callee = Callee { id, class: &method.class, signature: signature.clone() };
                callees.entry(method.name.as_str()).or_default().push(callee);
                declared.push((id, method, signature));
            }
            Err(cause) => skipped.push((method, Diagnostic::error(method.span, cause))),
        }
    }
    for (id, method, signature) in &declared {
        let routine = Routine::new(program[*id].name.clone(), RoutineKind::Subprogram);
        match jimple::translate(routine, method, signature, &callees) {
            Ok(routine) => program.routines[*id] = routine,
            Err(Failure::Outside(cause)) => skipped.push((method, *cause)),
            Err(Failure::Wrong(error)) => errors.push(*error),
        }
        if errors.len() > limits::MESSAGES {
            break;
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    let left_out = |(method, cause): &(&Method, Diagnostic)| {
        (cause.span, format!("`{}` is left out: {}", method.name, cause.message))
    };
    let mut warnings: Vec<_> = skipped.iter().map(left_out).map(|(span, why)| Diagnostic::warning(span, why)).collect();
    let mut fragment = Routine::new(names.fresh(&"main".into()), RoutineKind::Fragment);
    if !bare.code.is_empty() {
        fragment = jimple::translate(fragment, &bare, &Signature::default(), &callees)
            .map_err(|(Failure::Outside(error) | Failure::Wrong(error))| vec![*error])?;
    } else if program.defined().next().is_none() {
        let nothing = Diagnostic::error(Span::default(), "this file has no code that do10 can read");
        return Err(skipped
            .iter()
            .map(left_out)
            .map(|(span, why)| Diagnostic::error(span, why))
            .chain([nothing])
            .collect());
    } else if let Some(id) = driver::choose(&program, options.routine.as_deref(), &mut warnings) {
        let (_, method, signature) = &declared[id.as_u32() as usize];
        if signature.is_main {
            program.routines[id].kind = RoutineKind::Main;
        } else {
            driver::call(&mut fragment, id, &program[id], method.span);
        }
    }
    if !bare.code.is_empty() || !fragment.is_empty() {
        let results = interface::assigned(&fragment);
        interface::set_results(&mut fragment, results);
        program.routines.push(fragment);
    }
    Ok(Reading { program, warnings })
}

/// The file's static methods, by name.
type Callees<'a> = FxHashMap<&'a str, Vec<Callee<'a>>>;

struct Callee<'a> {
    id: RoutineId,
    class: &'a str,
    signature: Signature,
}

/// Why some code has no translation.
enum Failure {
    /// It is good JVM code, but needs more than ints and their arrays.
    Outside(Box<Diagnostic>),
    Wrong(Box<Diagnostic>),
}

impl Failure {
    fn outside(span: Span, what: impl std::fmt::Display) -> Failure {
        let error = Diagnostic::error(span, format!("{what} is outside the subset of the JVM that do10 reads"));
        Failure::Outside(error.help("do10 reads static methods on ints and arrays of ints").into())
    }

    fn wrong(span: Span, message: impl Into<String>) -> Failure {
        Diagnostic::error(span, message).into()
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure::Wrong(error.into())
    }
}
