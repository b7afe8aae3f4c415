//! The few programs that the interpreter can run, but that have no right translation.

use do10_ir::machine::symbols;
use do10_ir::{Program, RoutineKind, Span};
use do10_passes::Pipeline;
use do10_passes::analysis::PointsTo;
use do10_passes::analysis::machine::CellUnits;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// `Span::default()` if it belongs to no line.
    pub span: Span,
    pub message: String,
    pub help: &'static str,
}

/// Whether a program of 3AC can be compiled by a pipeline.
pub fn check(program: &Program, pipeline: &Pipeline) -> Result<(), Refusal> {
    check_labels(program)?;
    check_offsets(program)?;
    check_shared_registers(program, pipeline)
}

/// The allocators for 3AC may give one name to pointers that the program keeps apart.
fn check_shared_registers(program: &Program, pipeline: &Pipeline) -> Result<(), Refusal> {
    if !CellUnits::are_needed(program) || !pipeline.passes().any(|pass| ["regalloc", "colour"].contains(&pass.name)) {
        return Ok(());
    }
    let mut allocated = program.clone();
    pipeline.clone().short_of_machine().run(&mut allocated);
    let help = "`regalloc` or `colour` gives pointers to both one register; leave it out, or declare both arrays";
    check_offsets(&allocated).map_err(|refusal| Refusal { help, ..refusal })
}

/// Routines and COMMON must have the labels that gfortran gives them, so neither of two that clash can be renamed.
fn check_labels(program: &Program) -> Result<(), Refusal> {
    let routines = program.routines.values().map(|routine| match routine.kind {
        RoutineKind::Fragment | RoutineKind::Main => (symbols::routine(routine), "the main program".into()),
        _ => (symbols::routine(routine), format!("the routine `{}`", routine.name)),
    });
    let areas = program.areas.values().map(|area| (symbols::area(area), format!("COMMON /{}/", area.name)));
    let mut owners = FxHashMap::<String, String>::default();
    for (label, owner) in routines.chain(areas) {
        if let Some(first) = owners.insert(label.clone(), owner.clone()) {
            let message = format!("{first} and {owner} would both have the label `{label}` in assembly");
            return Err(Refusal { span: Span::default(), message, help: "rename one of them" });
        }
    }
    Ok(())
}

fn check_offsets(program: &Program) -> Result<(), Refusal> {
    if !CellUnits::are_needed(program) {
        return Ok(());
    }
    let Some(span) = CellUnits::new(program, &PointsTo::new(program)).conflict else { return Ok(()) };
    let message =
        "no machine code suits this offset, which may count the bytes of a declared array or the cells of another";
    Err(Refusal { span, message: message.into(), help: "declare both arrays, or give each a pointer of its own" })
}
