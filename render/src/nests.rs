//! What the passes on loop nests did, as Fortran before and after.

use do10_ir::nests::{self, Nest, NestAction, NestPass, NestStep};
use do10_ir::{Program, RoutineId};
use do10_passes::Pass;

use crate::comparison::Row;
use crate::{Comparison, Line, Mark, Part, Text};

/// Each line with that of the source that it comes from.
pub fn numbered(lines: &[nests::Line]) -> Vec<Line> {
    let width = lines.iter().map(|it| it.line.to_string().len()).max().unwrap_or(0);
    let number = |it: &nests::Line| if it.is_statement() { it.line.to_string() } else { String::new() };
    lines.iter().map(|it| Line::plain(format!("{:>width$}  {it}", number(it)))).collect()
}

/// The two side by side. Lines keep their places where they can, and one that comes from the same statement is changed.
pub fn comparison(before: &Nest, after: &Nest) -> Comparison {
    let [old, new] = [before, after].map(|nest| nest.lines());
    let [left, right] = [&old, &new].map(|lines| numbered(lines));
    let worth = |a: usize, b: usize| match (old[a].span == new[b].span, old[a].text == new[b].text) {
        // One `end do` is as good as another, and best at the same depth.
        (_, true) if !old[a].is_statement() => 1 + usize::from(old[a].depth == new[b].depth),
        (true, true) => 6,
        (true, false) if old[a].is_statement() && new[b].is_statement() && old[a].is_loop() == new[b].is_loop() => 4,
        _ => 0,
    };
    // `best[a][b]` is the most that the lines from there on can be worth.
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (a, b) in itertools::iproduct!((0..old.len()).rev(), (0..new.len()).rev()) {
        best[a][b] = (best[a + 1][b + 1] + worth(a, b)).max(best[a + 1][b]).max(best[a][b + 1]);
    }
    let (mut rows, mut a, mut b) = (Vec::new(), 0, 0);
    while a < old.len() || b < new.len() {
        let pairs = a < old.len() && b < new.len() && worth(a, b) > 0 && best[a][b] == best[a + 1][b + 1] + worth(a, b);
        let mark = match pairs {
            true if old[a].text == new[b].text => Mark::Same,
            true => Mark::Changed,
            false if a < old.len() && best[a][b] == best[a + 1][b] => Mark::Removed,
            false => Mark::Added,
        };
        let take = |lines: &[Line], at: &mut usize| Line { mark, ..lines[std::mem::replace(at, *at + 1)].clone() };
        let before = (mark != Mark::Added).then(|| take(&left, &mut a));
        rows.push(Row { before, after: (mark != Mark::Removed).then(|| take(&right, &mut b)) });
    }
    Comparison { rows }
}

pub fn title(pass: &NestPass) -> Text {
    let title = Text::from(format!("{} (", Pass::named(&pass.name).map_or("", |it| it.title))).code(&pass.name);
    title.prose(if pass.changed() { ")" } else { "), which changed nothing" })
}

pub fn sentence(step: &NestStep) -> Text {
    let place = if step.line == 0 { String::new() } else { format!("Line {}: ", step.line) };
    Text::markup(&format!("{place}{}", step.text))
}

/// What a pass did in these routines. With `each_step`, every change has a comparison of its own.
pub fn report(
    pass: &NestPass,
    program: &Program,
    routines: &[RoutineId],
    each_step: bool,
    declined: bool,
) -> Vec<Part> {
    let is_wanted = |step: &&NestStep| step.line == 0 || routines.binary_search(&step.routine).is_ok();
    let steps: Vec<&NestStep> = pass.steps.iter().filter(is_wanted).collect();
    let mut parts = Vec::new();
    for steps in steps.chunk_by(|one, next| (one.routine, one.nest) == (next.routine, next.nest)) {
        if !declined && steps.iter().all(|step| step.changed().is_none()) {
            continue;
        }
        if program.defined().nth(1).is_some() && steps[0].line > 0 {
            parts.push(Part::Heading(Text::from("In ").code(&program[steps[0].routine].name)));
        }
        for steps in steps.split_inclusive(|step| each_step && matches!(step.action, NestAction::Changed(_))) {
            let changes: Vec<[&Nest; 2]> = steps.iter().filter_map(|step| step.changed()).collect();
            if let Some(([before, _], [_, after])) = changes.first().zip(changes.last()) {
                parts.push(Part::Comparison { comparison: comparison(before, after), context: usize::MAX });
            }
            parts.push(Part::Points(steps.iter().map(|step| sentence(step)).collect()));
        }
    }
    if parts.is_empty() && declined {
        parts.push(Part::prose("No loop is of the kind that it works on."));
    }
    if parts.is_empty() { parts } else { [vec![Part::Title(title(pass))], parts].concat() }
}
