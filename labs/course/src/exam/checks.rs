//! What would spoil an exam: a page that answers another, and neighbours with the same answers.

use do10_labs::lab::Answer;
use do10_render::Text;
use itertools::{Itertools, iproduct};

use super::{Part, Variant};
use crate::{Error, Result};

/// Two exercises may be about one program. Within each, the questions have been chosen not to clash.
pub(crate) fn nothing_is_given_away(variant: &Variant) -> Result<()> {
    for (shown, asked) in iproduct!(&variant.parts, &variant.parts) {
        if shown.assignment.name == asked.assignment.name || !shown.assignment.shares_program(asked.assignment) {
            continue;
        }
        if let Some(item) = asked.items().find(|item| shown.sections.iter().any(|it| it.gives_away(item))) {
            let (shown, asked, id) = (&shown.assignment.name, &asked.assignment.name, &item.id);
            return Err(Error(format!(
                "{shown} prints the program of {asked} in a form that gives away `{id}`; give one of them another \
                 program, or choose among their questions with --questions"
            )));
        }
    }
    Ok(())
}

/// A warning for each group of variants in which copying a lab's answers would earn half of its points.
pub(crate) fn alike(variants: &[Variant]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (place, part) in variants.iter().take(1).flat_map(|first| &first.parts).enumerate() {
        let mut groups: Vec<Vec<&Variant>> = Vec::new();
        for variant in variants {
            let is_like = |other: &&Variant| are_alike(&other.parts[place], &variant.parts[place]);
            match groups.iter_mut().find(|group| group.iter().any(is_like)) {
                Some(group) => group.push(variant),
                None => groups.push(vec![variant]),
            }
        }
        let letters = |group: &Vec<&Variant>| Text::list(group.iter().map(|it| it.letter.to_string().into()));
        let alike = groups.iter().filter(|group| group.len() > 1).map(letters).join(", and in ");
        let name = part.assignment.stem();
        if !alike.is_empty() && part.assignment.has_variants() {
            warnings.push(format!(
                "{name} comes out alike in variants {alike}: half its points or more have the same answers, so seat \
                 those apart"
            ));
        } else if !alike.is_empty() {
            warnings
                .push(format!("{name} is the same in every variant; a `template` in place of its `program` varies"));
        }
    }
    warnings
}

fn are_alike(a: &Part, b: &Part) -> bool {
    let has_same_programs = a.sections.iter().map(|it| &it.listing).eq(b.sections.iter().map(|it| &it.listing));
    let (mut same, mut all) = (0.0, 0.0);
    for (a, b) in a.items().zip(b.items()) {
        // Nothing is known of an answer in words but what it is about.
        let is_known = !matches!(a.scheme.answer, Answer::Words { .. }) || has_same_programs;
        if is_known && a.scheme.answer == b.scheme.answer {
            same += a.points;
        }
        all += a.points;
    }
    2.0 * same >= all
}
