//! Loop nests as the timeline shows them: their lines, and the graph of their dependences.

use do10_ir::nests::{self, Nest, Nests};
use do10_ir::{EntityRef, Program, Span, StmtId};
use do10_lang::Source;
use do10_passes::analysis::Precision;
use do10_render::Mark;
use do10_render::nests::comparison;
use do10_render::views::{self, Settings, Sheet};

use crate::setup::Loaded;
use crate::shown;

/// Past any statement of 3AC, so that what is selected in the Fortran selects nothing by chance there.
const FIRST_ID: usize = 1 << 30;

/// All that comes from one line of the source has one id, and so is lit together.
pub(crate) fn id_of_line(line: usize) -> usize {
    FIRST_ID + line
}

#[derive(Default)]
pub(crate) struct Listing {
    pub lines: Vec<shown::Line>,
    pub spans: Vec<(usize, Span)>,
}

type Marked = (nests::Line, Mark);

/// The nests in the order of the source, with one `change` marked. A loop that is in no nest has only its first line.
pub(super) fn listing(found: &Nests, change: Option<[&Nest; 2]>, source: &Source) -> Listing {
    let mut pieces: Vec<(usize, Vec<Marked>)> = Vec::new();
    for nest in &found.nests {
        let lines = match change {
            Some([before, after]) if after.span == nest.span => marked(before, after),
            _ => nest.lines().into_iter().map(|line| (line, Mark::Same)).collect(),
        };
        pieces.push((source.line(nest.span), lines));
    }
    for obstacle in &found.obstacles {
        pieces.push((obstacle.line, vec![(as_written(source, obstacle.line), Mark::Same)]));
    }
    pieces.sort_by_key(|&(line, _)| line);

    let mut listing = Listing::default();
    for (_, lines) in pieces {
        if !listing.lines.is_empty() {
            listing.push_gap();
        }
        for (line, mark) in lines {
            listing.push(&line, mark);
        }
    }
    listing
}

impl Listing {
    fn push(&mut self, line: &nests::Line, mark: Mark) {
        let id = id_of_line(line.line);
        let label = if line.is_statement() { line.line.to_string() } else { String::new() };
        self.lines.push(shown::Line { stmt: Some(id), label, code: line.to_string(), mark: mark.name() });
        self.spans.push((id, line.span));
    }

    /// It stands for whatever the source has between two nests.
    fn push_gap(&mut self) {
        self.lines.push(shown::Line { stmt: None, label: String::new(), code: "⋮".into(), mark: Mark::Same.name() });
    }
}

/// Both sides in one column, as [`shown::unified`] has them. A comparison's rows take each side's lines in order.
fn marked(before: &Nest, after: &Nest) -> Vec<Marked> {
    let [mut old, mut new] = [before, after].map(|nest| nest.lines().into_iter());
    let mut lines = Vec::new();
    for row in comparison(before, after).rows {
        if let Some(line) = row.before.as_ref().and_then(|_| old.next())
            && !row.is_same()
        {
            lines.push((line, Mark::Removed));
        }
        if let Some(shown) = &row.after {
            lines.extend(new.next().map(|line| (line, shown.mark)));
        }
    }
    lines
}

/// A line of the source, by its number.
fn as_written(source: &Source, line: usize) -> nests::Line {
    let mut lines = source.text.split_inclusive('\n');
    let above: usize = lines.by_ref().take(line - 1).map(str::len).sum();
    let whole = lines.next().unwrap_or_default();
    let (start, text) = (above + whole.len() - whole.trim_start().len(), whole.trim());
    let span = Span { start: start as u32, end: (start + text.len()) as u32 };
    nests::Line { depth: 0, text: text.into(), line, span }
}

/// The view `deps` of these nests, whose statements can be clicked as the listing's can.
pub(crate) fn dependences(found: Nests, loaded: &Loaded, precision: Precision) -> Sheet {
    let program = Program { nests: Some(found.into()), ..loaded.program.clone() };
    let view = views::find("deps").expect("it is a view");
    let mut sheet = view.sheets(&program, &[loaded.routine], &Settings { precision, ..Settings::default() }).remove(0);
    for node in sheet.plates.iter_mut().flat_map(|plate| &mut plate.graph.nodes) {
        let number = node.title.strip_prefix("line ").and_then(|number| number.parse().ok());
        for line in &mut node.lines {
            line.stmt = number.map(|number| StmtId::new(id_of_line(number)));
        }
    }
    sheet
}
