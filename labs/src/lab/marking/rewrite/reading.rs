//! A program on an answer sheet.

use do10_ir::text::Speller;
use do10_ir::{
    Cfg, Editor, Instr, Operand, Position, Program, Routine, RoutineKind, Span, Storage, VarId, because, interface,
};
use do10_lang::{Language, Options, Source};
use do10_render::outlined_lines;
use itertools::Itertools;

use crate::lab::marking::samples::entry;
use crate::lab::marking::sheet::Line;
use crate::lab::marking::{Feedback, Subject, first_version_of};

/// Room to unroll a lab's loop many times over.
pub(crate) const MOST_STATEMENTS: usize = 500;
/// A run is bounded in statements, so none may be much larger than the original's largest.
const MOST_PARTS: usize = 16;

pub(super) struct Answer {
    pub written: Program,
    /// The same, with `n_0` given the value of the input `n`, as textbooks mean it in SSA form.
    pub runnable: Program,
    source: Source,
}

impl Answer {
    pub(super) fn read(lines: &[Line], original: &Subject) -> Result<Answer, Vec<Feedback>> {
        let first = lines.first().map(|line| line.number);
        let results = original.routine().results.iter().map(|&var| original.name(var)).collect();
        let options =
            Options { live: Some(results), borrow: Some(&original.program), strict: true, ..Options::default() };
        let read = |lines: &[Line]| {
            let source = in_place(lines);
            (do10_lang::read(&source, Language::Tac, &options), source)
        };
        let (mut reading, mut source) = read(&with_empty_blocks_kept(lines));
        // Two labels may also be two names for one block.
        if reading.is_err()
            && let plain @ (Ok(_), _) = read(lines)
        {
            (reading, source) = plain;
        }
        let written = match reading {
            Ok(reading) => reading.program,
            Err(errors) => {
                let feedback = errors.iter().take(3).map(|error| {
                    let help = error.advice().map(|help| format!("; {help}")).unwrap_or_default();
                    let line = (error.span != Span::default()).then(|| source.line(error.span)).or(first);
                    Feedback::new(line, format!("This cannot be read: {}{help}.", error.message))
                });
                return Err(feedback.collect());
            }
        };
        if let Some(rule) = broken_rule(&written, original) {
            return Err(vec![Feedback::new(first, rule)]);
        }
        let mut runnable = with_first_versions(written.clone(), original);
        find_inputs(&mut runnable, original);
        Ok(Answer { runnable, written, source })
    }

    pub(crate) fn line(&self, span: Span) -> Option<usize> {
        (span != Span::default()).then(|| self.source.line(span))
    }
}

/// Each line keeps its place, so that a line of the text is that line of the sheet.
fn in_place(lines: &[Line]) -> Source {
    let (mut text, mut reached) = (String::new(), 1);
    for line in lines {
        text += &"\n".repeat(line.number - reached);
        text += &line.whole;
        reached = line.number;
    }
    Source::new("", &text)
}

/// A block that has lost its statements is still a way into the phis below it. A `nop` keeps it so.
fn with_empty_blocks_kept(lines: &[Line]) -> Vec<Line> {
    let mut kept = lines.to_vec();
    // Those since the last statement, each with the index of its line.
    let mut labels = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let mut statement = line.text.as_str();
        while let Some((label, rest)) = first_label(statement) {
            labels.push((index, label));
            statement = rest;
        }
        if statement.is_empty() {
            continue;
        }
        // The last label is the statement's own.
        labels.pop();
        for (index, label) in labels.drain(..) {
            if may_come_from(statement, label) {
                kept[index].whole = kept[index].whole.replacen(&format!("{label}:"), &format!("{label}: nop;"), 1);
            }
        }
    }
    kept
}

/// The label that opens a text, and what follows it.
fn first_label(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = text.split_once(':')?;
    let is_label = label.chars().all(is_in_name) && !rest.starts_with('=');
    is_label.then_some((label, rest.trim_start()))
}

/// Whether the statement is a phi that names this block, or that takes its arguments in order and names none.
fn may_come_from(statement: &str, label: &str) -> bool {
    let words = statement.split(|c| !is_in_name(c)).collect_vec();
    let is_phi = words.iter().any(|word| ["phi", "φ", "ϕ"].contains(&word.to_lowercase().as_str()));
    is_phi && (words.contains(&label) || !statement.replace(":=", "=").contains(':'))
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// Work that is hidden in another routine or in new storage would escape every count.
fn broken_rule(answer: &Program, original: &Subject) -> Option<String> {
    if answer.entry().is_none() || answer.defined().count() > 1 {
        return Some("Write bare statements, with no routines of your own.".into());
    }
    if answer.size() > MOST_STATEMENTS {
        return Some(format!("An answer may have at most {MOST_STATEMENTS} statements."));
    }
    let most_parts = original.routine().instrs().map(parts).fold(MOST_PARTS, usize::max);
    if entry(answer).instrs().any(|instr| parts(instr) > most_parts) {
        return Some(format!("A statement may have at most {most_parts} operands and targets."));
    }
    let Program { areas, dialect, .. } = &original.program;
    if answer.areas != *areas || answer.dialect != *dialect {
        return Some("Write statements only, with no `common`, `saved`, `data` or `dialect` of your own.".into());
    }
    let known = storage(original.routine());
    let new = storage(entry(answer)).into_iter().find(|name| !known.contains(name))?;
    Some(format!("The original keeps nothing in memory through `{new}`. Use scalars, and the arrays that it has."))
}

fn parts(instr: &Instr) -> usize {
    let mut operands = 0;
    instr.each_operand(|_| operands += 1);
    operands + instr.targets().len()
}

fn storage(routine: &Routine) -> Vec<String> {
    let in_memory = routine.vars().values().filter(|var| !var.is_scalar() || var.storage != Storage::Local);
    let mut names = in_memory.map(|var| var.name.to_string()).collect_vec();
    for instr in routine.instrs() {
        if matches!(instr, Instr::Alloc { .. }) {
            names.push("alloc".into());
        }
        instr.each_operand(|operand| {
            if let Operand::Addr(var) = operand {
                names.push(routine[var].name.to_string());
            }
        });
    }
    names
}

fn never_assigned(routine: &Routine) -> impl Iterator<Item = VarId> {
    let is_read = |var| routine.instrs().any(|instr| instr.uses(var));
    routine.vars().keys().filter(move |&var| is_read(var) && routine.instrs().all(|instr| instr.dest() != Some(var)))
}

fn with_first_versions(mut program: Program, original: &Subject) -> Program {
    let id = program.entry().expect("it was checked");
    let routine = &mut program.routines[id];
    let firsts = never_assigned(routine).filter_map(|var| {
        let name = &routine[var].name;
        let input = original.routine().lookup(first_version_of(name)?)?;
        let fits = original.routine()[input].is_scalar() && original.routine()[input].ty == routine[var].ty;
        (fits && original.routine().lookup(name).is_none() && original.routine().inputs.contains(&input))
            .then_some((var, input))
    });
    for (first, input) in firsts.collect_vec() {
        let input = &original.routine()[input];
        let input = routine.lookup(&input.name).unwrap_or_else(|| routine.declare(input.clone()));
        if routine[input].is_scalar() && routine[input].ty == routine[first].ty {
            let mut editor = Editor::new(id, routine, None);
            editor
                .step(because!("first-version", "it is the value on entry"))
                .insert(Position::Start, Instr::copy(first, input));
        }
    }
    program
}

/// Whatever a fragment reads before it assigns it may hold anything, even if its `inputs` line says otherwise.
fn find_inputs(program: &mut Program, original: &Subject) {
    let id = program.entry().expect("it was checked");
    let routine = &mut program.routines[id];
    if routine.kind == RoutineKind::Fragment {
        interface::set_results(routine, routine.results.clone());
        let is_free = |&var: &VarId| routine[var].storage == Storage::Local || original.is_input(&routine[var].name);
        routine.inputs = routine.inputs.iter().copied().filter(is_free).collect();
    }
}

/// The statements with a label for each block and no numbers, so that any line can be moved or deleted.
pub(crate) fn labelled(program: &Program) -> String {
    let id = program.entry().expect("a lab's program has an entry");
    let (routine, speller) = (&program[id], Speller::new(program, id));
    if routine.figure.has_names() {
        let unnumbered =
            |line: do10_render::Line| format!("{}{}\n", if line.stmt.is_some() { "     " } else { "" }, line.code);
        return outlined_lines(program, id).into_iter().map(unnumbered).collect();
    }
    let cfg = Cfg::new(routine);
    let mut text = String::new();
    for block in cfg.blocks() {
        if cfg.size() > 3 || cfg.preds(block).count() > 1 {
            text += &format!("{block}:\n");
        }
        for &stmt in cfg.stmts(block) {
            let spelt = speller.stmt(stmt).to_string();
            let mut targets = routine[stmt].instr.targets().into_iter().map(|label| cfg.name(cfg.block_at(label)));
            let pieces = spelt.split("goto ").enumerate().map(|(nth, piece)| {
                match (nth > 0).then(|| targets.next()).flatten() {
                    Some(target) => format!("{target}{}", piece.trim_start_matches(char::is_alphanumeric)),
                    None => piece.into(),
                }
            });
            text += &format!("    {}\n", pieces.format("goto "));
        }
    }
    let jumps_out = routine.instrs().flat_map(Instr::targets).any(|label| routine.target(label).is_none());
    text + if jumps_out { "Exit:\n" } else { "" }
}
