//! Sets a problem: draws programs until one exposes every trap, and is as much work as any other variant.

use do10_ir::{Cfg, NumberKind, Program};
use do10_lang::{Language, Options, Source};
use do10_passes::Pipeline;
use do10_render::listing::listing;
use itertools::Itertools;

use super::{BadProblem, Problem, Question, Stored, VERSION, read};
use crate::generate::dice::Dice;
use crate::lab::catalogue::{Exercise, Form, Lab, Style};
use crate::lab::marking::machine::{Tree, body};
use crate::lab::marking::nests::{Nest, tuning};
use crate::lab::marking::rewrite::labelled;
use crate::lab::marking::samples::{self, Sample};
use crate::lab::marking::{Conventions, Subject, design};
use crate::lab::variety::{Difficulty, Plan, sense, template};

/// Every template and plan yields a program far sooner.
const MOST_TRIES: usize = 100_000;
/// How far a variant's work may be from its plan's, in percent.
const WORK_LEEWAY: usize = 12;

/// Why a program that was drawn is passed over.
type Flaw = String;

impl Problem {
    /// The practice variant with this seed, at the first difficulty.
    pub fn generate(lab: &Lab, seed: u64, conventions: Conventions) -> Problem {
        Problem::generate_at(Difficulty::First, lab, seed, conventions)
    }

    /// The practice variant with this seed. Each question has something to find, and exposes each of its traps.
    pub fn generate_at(difficulty: Difficulty, lab: &Lab, seed: u64, conventions: Conventions) -> Problem {
        let mut dice = Dice::new(seed ^ u64::from(lab.number) << 56 ^ (difficulty as u64 - 1) << 48);
        let mut problem = Problem { seed: Some(seed), difficulty, ..Problem::empty(lab, conventions) };
        for exercise in lab.exercises {
            let template = dice.pick(exercise.templates);
            let found = (0..MOST_TRIES).find_map(|_| match exercise.plan(difficulty) {
                None => Problem::of_template(lab, exercise, template, &mut dice).ok(),
                Some(plan) => Problem::of_plan(lab, exercise, plan, &mut dice).ok(),
            });
            let mut found = found.expect("a lab's programs can hold its traps");
            problem.programs.append(&mut found.programs);
            problem.questions.append(&mut found.questions);
        }
        problem.stamped()
    }

    pub(super) fn of_template(
        lab: &Lab,
        exercise: &Exercise,
        template: &str,
        dice: &mut Dice,
    ) -> Result<Problem, Flaw> {
        let (stored, subject) = drawn(exercise, &template::expand(template, dice), &Plan::BASE, dice)?;
        check_traps(exercise, &subject, Difficulty::First)?;
        Problem::with_every_question(lab, exercise, stored, &subject)
    }

    /// The checks that cost least come first.
    fn of_plan(lab: &Lab, exercise: &Exercise, plan: &Plan, dice: &mut Dice) -> Result<Problem, Flaw> {
        let text = plan.write(exercise.style == Style::Fortran, dice).ok_or("its motifs do not fit")?;
        let (stored, subject) = drawn(exercise, &text, plan, dice)?;
        if let Some(oddity) = sense::oddity(&subject, plan) {
            return Err(oddity.into());
        }
        if 100 * work(exercise, &subject).abs_diff(plan.work) > WORK_LEEWAY * plan.work {
            return Err("it is too much work, or too little".into());
        }
        check_traps(exercise, &subject, Difficulty::Exam)?;
        let problem = Problem::with_every_question(lab, exercise, stored, &subject)?;
        check_shortcuts(exercise, &subject, &problem.questions)?;
        // The checker may be unable to reach a branch, and then no program could earn marks.
        if !problem.grade(&problem.key_sheet()).is_perfect() {
            return Err("its own key cannot be marked".into());
        }
        Ok(problem)
    }

    fn with_every_question(lab: &Lab, exercise: &Exercise, stored: Stored, subject: &Subject) -> Result<Problem, Flaw> {
        let mut problem = Problem::empty(lab, Conventions::default());
        problem.ask_about(exercise, stored, subject);
        match exercise.asks.iter().find(|ask| problem.questions.iter().all(|question| question.id != ask.id)) {
            Some(ask) => Err(format!("`{}` has nothing to find", ask.id)),
            None => Ok(problem),
        }
    }

    /// The problem of the handout's worked example.
    pub(super) fn example(&self) -> Problem {
        let mut example = Problem::empty(self.lab(), self.conventions);
        for exercise in self.lab().exercises.iter().filter(|exercise| !exercise.example.is_empty()) {
            let text = template::expand(exercise.example, &mut Dice::new(0));
            let (stored, subject) = drawn(exercise, &text, &Plan::BASE, &mut Dice::new(0)).expect("the example is fit");
            let Subject { program, text, samples, .. } = subject;
            example.ask_about(exercise, stored, &Subject::of(program).shown(text, samples, self.conventions));
        }
        example.questions.retain(|shown| self.questions.iter().any(|asked| asked.id == shown.id));
        example
    }

    pub(super) fn empty(lab: &Lab, conventions: Conventions) -> Problem {
        let (seed, title, introduction, programs, questions, code_points) = Default::default();
        Problem {
            version: VERSION,
            lab: lab.number,
            practice: true,
            seed,
            difficulty: Difficulty::First,
            conventions,
            title,
            introduction,
            programs,
            questions,
            code_points,
            languages: Vec::new(),
            book: None,
        }
    }

    /// Adds a program, and each question that has something to find in it.
    pub(super) fn add(
        &mut self,
        exercise: &Exercise,
        ending: &str,
        text: &str,
        samples: impl FnOnce(&Program) -> Vec<Sample>,
    ) -> Result<Subject, BadProblem> {
        let (stored, subject) = opened(exercise, ending, text, self.conventions, samples)?;
        self.ask_about(exercise, stored, &subject);
        Ok(subject)
    }

    fn ask_about(&mut self, exercise: &Exercise, stored: Stored, subject: &Subject) {
        self.programs.push(stored);
        for ask in exercise.asks {
            let goals = match &ask.form {
                Form::Rewrite(recipe) => recipe.goals(subject),
                Form::Grid(grid) => grid(subject).asks(ask.id).then(Vec::new),
                Form::GridAfter(_) => Some(Vec::new()),
                Form::Puzzle(puzzle) => puzzle(subject).is_worth_asking.then(Vec::new),
                Form::Tuning => tuning::goals(subject),
            };
            let (id, points) = (ask.id.into(), ask.points.into());
            self.questions.extend(goals.map(|goals| Question { id, points, goals, prompt: None, written: None }));
        }
    }
}

/// About how many things the answers must have written in them.
fn work(exercise: &Exercise, subject: &Subject) -> usize {
    exercise.asks.iter().map(|ask| ask.about(subject, &[]).quiz().work()).sum()
}

fn check_traps(exercise: &Exercise, subject: &Subject, difficulty: Difficulty) -> Result<(), Flaw> {
    for ask in exercise.asks {
        let quiz = ask.about(subject, &[]).quiz();
        if !difficulty.is_first() && quiz.can_be_guessed() {
            return Err(format!("`{}` can be guessed", ask.id));
        }
        let mut traps = ask.traps.iter().copied().filter(|&trap| difficulty.exposes(trap));
        if let Some(trap) = traps.find(|&trap| quiz.mistaken(trap).is_none()) {
            return Err(format!("`{}` lacks the trap `{}`", ask.id, trap.name()));
        }
    }
    Ok(())
}

fn check_shortcuts(exercise: &Exercise, subject: &Subject, questions: &[Question]) -> Result<(), Flaw> {
    for (ask, question) in exercise.asks.iter().zip(questions) {
        if let Form::Rewrite(recipe) = &ask.form
            && let Some(passes) = recipe.open_shortcut(subject, &question.goals)
        {
            return Err(format!("`{}` can be won by `{passes}`", ask.id));
        }
    }
    Ok(())
}

/// A program that a template or a plan gave, as the student is to see it.
fn drawn(exercise: &Exercise, text: &str, plan: &Plan, dice: &mut Dice) -> Result<(Stored, Subject), Flaw> {
    let mut up_to = |latest: usize| if latest > 1 { 1 + dice.below(latest) } else { 1 };
    let (first_line, first_block) = (up_to(plan.latest_line), up_to(plan.latest_block));
    let tac = |text: &str| read(&Source::new("template", text), Language::Tac).map_err(|why| why.0);
    let (ending, text) = match exercise.style {
        Style::Fortran | Style::Kernel => ("f90", indented(text)),
        Style::Subprograms => ("f90", indented_units(text)),
        Style::Nest | Style::Equations => {
            let source = Source::new("template", &indented(text));
            let nest = Nest::of(&read(&source, Language::FreeForm).map_err(|why| why.0)?).ok_or("it has no nest")?;
            ("f90", nest.named_in(&source.text))
        }
        Style::Labelled => ("tac", numbered(text, first_line)),
        Style::Tree => ("tac", Tree::longest_in(tac(text)?, first_line).ok_or("it has no tree")?),
        Style::Block => ("tac", numbered_plainly(text, first_line)),
        Style::Claim => {
            let steps = plan.writer.map(|_| plan.lines);
            ("tac", design::program_for(text, steps, dice).ok_or("`design` has no program for its claim")?)
        }
        Style::Assembly => (body::ENDING, text.into()),
        _ if !plan.passes.is_empty() => ("tac", listing_after(plan.passes, tac(text)?)),
        _ if plan.latest_line > 1 => ("tac", listing(&tac(&numbered(text, first_line))?)),
        _ if plan.latest_block > 1 => ("tac", listing(&tac(&with_blocks_named(text, &tac(text)?, first_block, dice))?)),
        style => ("tac", in_style(tac(text)?, style)),
    };
    opened(exercise, ending, &text, Conventions::default(), |program| samples::choose(program, dice))
        .map_err(|why| why.0)
}

fn opened(
    exercise: &Exercise,
    ending: &str,
    text: &str,
    conventions: Conventions,
    samples: impl FnOnce(&Program) -> Vec<Sample>,
) -> Result<(Stored, Subject), BadProblem> {
    let (file, lines) = (format!("{}.{ending}", exercise.name), text.lines().map_into().collect());
    let mut stored = Stored { file, lines, samples: Vec::new() };
    let mut subject = stored.open(conventions)?;
    if exercise.style == Style::Claim && !exercise.style.holds(&subject) {
        return Err(BadProblem("`design` cannot prove its claim".into()));
    }
    // The machine's questions are about code that is never run, and a kernel's runs are not stored.
    if matches!(exercise.style, Style::Listing | Style::Ssa | Style::Labelled | Style::Fortran) {
        subject.samples = samples(&subject.program);
    }
    stored.samples = subject.samples.clone();
    Ok((stored, subject))
}

/// The listing, in SSA form or out of it as the style wants.
pub(super) fn in_style(program: Program, style: Style) -> String {
    let wants_phis = style == Style::Ssa;
    if wants_phis == samples::entry(&program).has_phis() {
        return listing(&program);
    }
    listing_after(if wants_phis { "ssa" } else { "unssa" }, program)
}

fn listing_after(passes: &str, mut program: Program) -> String {
    Pipeline::parse(passes).expect("they are passes").run(&mut program);
    // The author's names for definitions would not survive a new numbering.
    let routine = samples::entry(&program);
    if routine.stmts().any(|id| routine[id].number.kind == NumberKind::Definition) {
        return listing(&program);
    }
    // Reading it again numbers it afresh.
    let options = Options { borrow: Some(&program), ..Options::default() };
    let afresh = do10_lang::read(&Source::new("", &labelled(&program)), Language::Tac, &options);
    listing(afresh.as_ref().map_or(&program, |reading| &reading.program))
}

/// Numbers the statements and keeps their labels.
fn numbered(text: &str, first_line: usize) -> String {
    let parts = |line| str::split_inclusive(line, ": ").collect_tuple().unwrap_or(("", line));
    let width = text.lines().map(|line| parts(line).0.len()).fold(7, usize::max);
    let numbered = |nth: usize, line| {
        let (label, statement) = parts(line);
        format!("{:3}. {label:width$}{statement}", first_line + nth)
    };
    with_each_statement(text, numbered)
}

/// Numbers statements that have no labels.
pub(super) fn numbered_plainly(text: &str, first_line: usize) -> String {
    with_each_statement(text, |nth, line| format!("{:3}. {line}", first_line + nth))
}

/// `program` is what the text says. Some numbers are skipped, as if earlier passes had removed those blocks.
fn with_blocks_named(text: &str, program: &Program, first_block: usize, dice: &mut Dice) -> String {
    let cfg = Cfg::new(samples::entry(program));
    let leaders = cfg.blocks().map(|block| cfg.position(cfg.stmts(block)[0])).collect_vec();
    let numbers = (first_block..).filter(|_| dice.chance(75)).take(leaders.len()).collect_vec();
    with_each_statement(text, |nth, line| match leaders.binary_search(&nth) {
        Ok(block) => format!("B{}: {line}", numbers[block]),
        Err(_) => line.into(),
    })
}

/// `respell` is given each line that has a statement, and how many came before it.
fn with_each_statement<'t>(text: &'t str, respell: impl Fn(usize, &'t str) -> String) -> String {
    let (mut respelt, mut count) = (String::new(), 0);
    for line in text.lines() {
        if template::is_statement(line) {
            respelt += &respell(count, line);
            count += 1;
        } else {
            respelt += line;
        }
        respelt.push('\n');
    }
    respelt
}

/// For routines that have no loops or blocks.
fn indented_units(fortran: &str) -> String {
    let is_outer = |line: &str| line == "end" || line.starts_with("program ") || line.contains("subroutine ");
    fortran.lines().map(|line| format!("{}{line}\n", if is_outer(line) { "" } else { "  " })).collect()
}

fn indented(fortran: &str) -> String {
    let mut depth = 0;
    let lines = fortran.lines().map(|line| {
        depth -= usize::from(line.starts_with("end") || line.starts_with("else"));
        let indented = format!("{}{line}\n", "  ".repeat(depth));
        depth += usize::from(line.starts_with("do ") || line.starts_with("else") || line.ends_with("then"));
        indented
    });
    lines.collect()
}
