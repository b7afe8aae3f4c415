//! Folds away the lines that do not matter.

pub(crate) enum Fold<T> {
    Shown(T),
    /// This many in a row.
    Hidden(usize),
}

/// A single line is never hidden, since the note would take its room.
pub(crate) fn folded<'i, T>(items: &'i [T], is_kept: &[bool]) -> Vec<Fold<&'i T>> {
    let (mut folds, mut rest) = (Vec::new(), items);
    for run in is_kept.chunk_by(|a, b| a == b) {
        let run_items = rest.split_off(..run.len()).expect("each item has a flag");
        match run {
            [false, _, ..] => folds.push(Fold::Hidden(run.len())),
            _ => folds.extend(run_items.iter().map(Fold::Shown)),
        }
    }
    folds
}

/// For each line, whether one that matters is within `context` lines of it.
pub(crate) fn near(matters: &[bool], context: usize) -> Vec<bool> {
    let around = |n: usize| n.saturating_sub(context)..n.saturating_add(context).saturating_add(1).min(matters.len());
    (0..matters.len()).map(|n| matters[around(n)].contains(&true)).collect()
}
