//! Sorts a figure's statements and arrows into blocks.

use do10_ir::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, ToSmolStr};

use super::{Block, is_exit};
use crate::Diagnostic;
use crate::tac::Outcome;
use crate::tac::outline::Unit;
use crate::tac::syntax::{Action, Key, Mark, Statement};

#[derive(Default)]
struct Gatherer {
    blocks: Vec<Block>,
    index: FxHashMap<SmolStr, usize>,
    /// The block whose label came last.
    open: Option<usize>,
    /// The arrow that has come since, after which no statement can.
    closed_by: Option<Span>,
    /// The numbers and definitions' names that wait for a statement.
    marks: Vec<Mark>,
    /// The arrows that name their sources, in order: a source, its targets, and where they stand.
    paths: Vec<(Mark, Vec<Mark>, Span)>,
}

/// Takes the unit's statements. Blocks with labels come first, then those that arrows leave, then the rest.
pub(super) fn gather(unit: &mut Unit, warnings: &mut Vec<Diagnostic>) -> Outcome<Vec<Block>> {
    numbers_as_names(unit);
    let nodes: FxHashSet<Key> = unit.statements.iter().flat_map(nodes).map(|node| node.key.clone()).collect();
    let opens_block =
        |mark: &Mark| mark.label().is_some() && (mark.definition().is_none() || nodes.contains(&mark.key));

    let mut gatherer = Gatherer::default();
    for mut statement in std::mem::take(&mut unit.statements) {
        gatherer.take_marks(std::mem::take(&mut statement.marks), opens_block)?;
        gatherer.take_statement(statement)?;
    }
    gatherer.take_marks(std::mem::take(&mut unit.end), opens_block)?;
    unit.end = std::mem::take(&mut gatherer.marks);
    gatherer.finish(warnings)
}

/// What an arrow names at either end.
fn nodes(statement: &Statement) -> impl Iterator<Item = &Mark> {
    let (from, to) = match &statement.action {
        Action::Arrow { from } => (&from[..], &statement.targets[..]),
        _ => Default::default(),
    };
    from.iter().chain(to)
}

/// Where numbers name the nodes, `4:` opens a block. So does `4.`, if no block is opened in any other way.
fn numbers_as_names(unit: &mut Unit) {
    let is_number = |mark: &Mark| mark.label().is_none();
    let marks = || unit.statements.iter().flat_map(|statement| &statement.marks).chain(&unit.end);
    let has_labels = marks().any(|mark| !is_number(mark) && mark.definition().is_none());
    let has_colons = marks().any(|mark| is_number(mark) && mark.has_colon);
    let named = unit.statements.iter().flat_map(nodes).filter(|node| is_number(node));
    let mut names: FxHashSet<Key> = named.map(|node| node.key.clone()).collect();
    if names.is_empty() && (has_labels || !has_colons) {
        return;
    }
    let rename = |mark: &mut Mark| mark.key = Key::Label(mark.key.to_smolstr());
    let marks = unit.statements.iter_mut().flat_map(|statement| &mut statement.marks).chain(&mut unit.end);
    for mark in marks.filter(|mark| is_number(mark) && (mark.has_colon || !has_colons && !has_labels)) {
        names.insert(mark.key.clone());
        rename(mark);
    }
    for statement in &mut unit.statements {
        for mark in statement.mentions_mut() {
            if names.contains(&mark.key) {
                rename(mark);
            }
        }
    }
}

impl Gatherer {
    fn take_marks(&mut self, marks: Vec<Mark>, opens_block: impl Fn(&Mark) -> bool) -> Outcome<()> {
        for mark in marks {
            if !opens_block(&mark) {
                self.marks.push(mark);
                continue;
            }
            let nth = self.block(&mark)?;
            let block = &mut self.blocks[nth];
            if !block.statements.is_empty() {
                let error = Diagnostic::error(mark.span, format!("`{}` names two blocks", mark.key));
                return Err(error.label("again here").also(block.span, "first here"));
            }
            (block.has_label, self.closed_by) = (true, None);
            if let Some(above) = self.open.replace(nth) {
                self.blocks[above].below = Some(mark);
            }
        }
        Ok(())
    }

    fn take_statement(&mut self, statement: Statement) -> Outcome<()> {
        let Action::Arrow { from } = &statement.action else {
            if let Some(arrow) = self.closed_by {
                return Err(Diagnostic::error(statement.span, "this statement follows an arrow, so it is in no block")
                    .also(arrow, "the arrow")
                    .help("in a file with an arrow each block starts with its name, as in `B2: x = 1 -> B3`"));
            }
            let marks = std::mem::take(&mut self.marks);
            self.open_block(statement.span).statements.push(Statement { marks, ..statement });
            return Ok(());
        };
        self.marks.clear();
        self.closed_by = Some(statement.span);
        if from.is_empty() {
            self.open_block(statement.span).lead_to(&statement.targets, statement.span);
        } else if self.blocks.is_empty() {
            self.block(&from[0])?;
        }
        self.paths.extend(from.iter().map(|source| (source.clone(), statement.targets.clone(), statement.span)));
        Ok(())
    }

    /// Adds the blocks that only arrows name.
    fn finish(mut self, warnings: &mut Vec<Diagnostic>) -> Outcome<Vec<Block>> {
        let paths = std::mem::take(&mut self.paths);
        for (source, ..) in &paths {
            self.block(source)?;
        }
        if self.blocks.iter().any(|block| !block.statements.is_empty()) {
            self.check_targets(warnings)?;
        }
        for (source, targets, span) in &paths {
            let nth = self.block(source)?;
            self.blocks[nth].lead_to(targets, *span);
        }
        let targets: Vec<Mark> = self.blocks.iter().flat_map(|block| block.successors.clone()).collect();
        for target in &targets {
            self.block(target)?;
        }
        // What is drawn above all else, though it has no label, is where the figure starts.
        let is_source = |nth: &usize| {
            let name = Key::Label(self.blocks[*nth].name.clone());
            !self.blocks[*nth].has_label && self.blocks.iter().flat_map(Block::mentions).all(|mark| mark.key != name)
        };
        let first_source = paths.first().and_then(|(source, ..)| self.index.get(source.label()?).copied());
        if let Some(nth) = first_source.filter(is_source)
            && !self.blocks[0].name.is_empty()
        {
            self.blocks[..=nth].rotate_right(1);
        }
        Ok(self.blocks)
    }

    /// Among blocks of code, a name that is seen only after a block's own arrow is likely to be a slip.
    fn check_targets(&self, warnings: &mut Vec<Diagnostic>) -> Outcome<()> {
        for block in &self.blocks {
            for target in &block.successors {
                let Some(name) = target.label().filter(|name| !self.index.contains_key(*name) && !is_exit(name)) else {
                    continue;
                };
                let is_tight = block.statements.last().is_some_and(|last| last.span.end + 2 == target.span.start);
                if is_tight && block.successors.len() == 1 {
                    return Err(Diagnostic::error(block.arrow, format!("there is no block `{name}` for this arrow"))
                        .help(crate::tac::mistakes::NO_FIELDS));
                }
                if warnings.len() <= crate::limits::MESSAGES {
                    let warning = Diagnostic::warning(target.span, format!("`{name}` is taken for an empty block"));
                    let warning = warning.help(format!("if that is meant, add a line `{name}:`"));
                    warnings.push(warning.did_you_mean(name, self.blocks.iter().map(|block| &block.name)));
                }
            }
        }
        Ok(())
    }

    /// The index of the block of this name, which is made if it is new.
    fn block(&mut self, mark: &Mark) -> Outcome<usize> {
        let name = mark.key.to_smolstr();
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_$%.".contains(c)) {
            return Err(Diagnostic::error(mark.span, "a block's name is a word or a number, without backquotes"));
        }
        Ok(*self.index.entry(name.clone()).or_insert_with(|| {
            self.blocks.push(Block { name, span: mark.span, ..Block::default() });
            self.blocks.len() - 1
        }))
    }

    /// What comes above the first label is a block too.
    fn open_block(&mut self, span: Span) -> &mut Block {
        let nth = *self.open.get_or_insert_with(|| {
            self.blocks.push(Block { span, has_label: true, ..Block::default() });
            self.blocks.len() - 1
        });
        &mut self.blocks[nth]
    }
}

impl Block {
    fn lead_to(&mut self, targets: &[Mark], arrow: Span) {
        if self.successors.is_empty() {
            self.arrow = arrow;
        }
        self.successors.extend_from_slice(targets);
    }
}
