//! What the key assumes, where variables are to be renamed as registers.

use do10_ir::Program;
use itertools::Itertools;

use crate::lab::marking::samples::entry;

/// Sentences on each way in which the key's names are not simply `r1`, `r2`, ….
pub(crate) fn assumptions(original: &Program, key: &Program) -> Vec<String> {
    let (before, after) = (names(original), names(key));
    let is_plain = |name: &String| name.strip_prefix('r').is_some_and(|number| number.parse::<u32>().is_ok());
    let (kept, typed): (Vec<_>, Vec<_>) =
        after.iter().filter(|name| !is_plain(name)).partition(|name| before.contains(name));

    let mut sentences = Vec::new();
    if !kept.is_empty() {
        let kept = kept.iter().map(|name| format!("`{name}`")).join(", ");
        sentences.push(format!("What stays in memory keeps its name, which counts too: {kept}."));
    }
    if let Some((_, kind)) = typed.first().and_then(|name| name.split_once('_')) {
        sentences.push(format!(
            "A name has one type, so a register that holds anything but an integer takes a name such as \
             `r1_{kind}`, which counts apart from `r1`."
        ));
    }
    sentences
}

/// Those that its statements read or assign.
fn names(program: &Program) -> Vec<String> {
    let routine = entry(program);
    let is_mentioned = |&var: &_| routine.instrs().any(|instr| instr.dest() == Some(var) || instr.uses(var));
    routine.vars().keys().filter(is_mentioned).map(|var| routine[var].name.to_string()).sorted().collect()
}
