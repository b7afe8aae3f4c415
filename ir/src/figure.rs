//! Blocks that have names, and routines that were typed as a textbook's figure.
//!
//! A block's name belongs to a label. The author's names make leaders, so their blocks last. Any other block is called
//! after the one above it, B2a after B2, for as long as the jumps make it a block.
//!
//! An arrow is a hidden `goto` or choice, or nothing where it leads to the next block. An empty block holds a hidden
//! `nop`. So analyses and passes meet ordinary code, and only what is shown leaves those statements out.

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use crate::layout::Entry;
use crate::number::letters;
use crate::{Cfg, Instr, Label, Number, Position, Routine, RoutineKind, Span, Stmt, StmtId};

#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// Its blocks are joined by arrows, and their order means nothing.
    pub has_arrows: bool,
    /// The author drew the edge from Entry to Exit.
    pub has_shortcut: bool,
    names: FxHashMap<Label, BlockName>,
}

#[derive(Clone, Debug)]
struct BlockName {
    text: SmolStr,
    is_authors: bool,
}

impl Figure {
    /// Whether the blocks go by names, and not by their places in the listing.
    #[inline]
    pub fn has_names(&self) -> bool {
        self.has_arrows || !self.names.is_empty()
    }

    /// Has a block open at the label, under this name.
    pub fn name_block(&mut self, label: Label, text: SmolStr) {
        self.names.insert(label, BlockName { text, is_authors: true });
    }

    /// The author's name for the block that opens at the label.
    #[inline]
    pub(crate) fn authors_name(&self, label: Label) -> Option<&SmolStr> {
        self.names.get(&label).filter(|name| name.is_authors).map(|name| &name.text)
    }

    pub(crate) fn labels(&self) -> impl Iterator<Item = Label> {
        self.names.keys().copied()
    }

    /// Whether such a statement is hidden when a pass makes it.
    pub(crate) fn hides(&self, instr: &Instr) -> bool {
        match instr {
            Instr::Goto(_) | Instr::Choice(_) => self.has_arrows,
            Instr::Nop => self.has_names(),
            _ => false,
        }
    }
}

impl Routine {
    /// How words point to a statement: by its number or, if it is hidden, as "the end of B2".
    pub fn cite(&self, id: StmtId) -> SmolStr {
        let id = self.whole_statement(id);
        match self.is_hidden(id) {
            true => format_smolstr!("the end of {}", self.name_above(id)),
            false => self[id].number.to_smolstr(),
        }
    }

    /// The nearest name of a block above a statement. It needs no flow graph, so it serves in the middle of a pass.
    pub fn name_above(&self, id: StmtId) -> &str {
        let name = |entry| if let Entry::Label(label) = entry { self.figure.names.get(&label) } else { None };
        let above = self.layout.above(Position::Before(id)).take(self.capacity());
        above.filter_map(name).next().map_or("Entry", |name| &name.text)
    }

    /// The label just above a leader that holds the name of its block.
    pub fn name_label(&self, leader: StmtId) -> Option<Label> {
        let label = |entry| if let Entry::Label(label) = entry { Some(label) } else { None };
        self.layout.above(Position::Before(leader)).map_while(label).find(|label| self.figure.names.contains_key(label))
    }

    /// A test that comes down to a `goto` is an arrow from then on, and an arrow that becomes anything else is shown.
    pub(crate) fn replace_in_figure(&mut self, id: StmtId, instr: Instr) {
        let Stmt { instr: old, number, .. } = &self[id];
        match (number.is_hidden(), self.figure.hides(&instr)) {
            (false, true) if !self.figure.hides(old) => self.layout.renumber(id, Number::hidden(number.line)),
            (true, false) if !self.is_folded(id) => {
                self.layout.renumber(id, self.layout.number_for(Position::Before(id)))
            }
            _ => {}
        }
        *self.instr_mut(id) = instr;
    }

    /// Leaves each block with a statement and a name of its own. A reader ends with this, and so does each pass.
    pub fn settle_blocks(&mut self) {
        if self.figure.has_names() && self.kind != RoutineKind::External {
            self.fill_empty_blocks();
            let cfg = Cfg::new(self);
            self.keep_names(&cfg);
            self.remove_spare_fillers(&cfg);
        }
    }

    /// An author's block that has lost its statements gets a filler, unless it has lost its ways in too.
    fn fill_empty_blocks(&mut self) {
        let targets: FxHashSet<Label> = self.instrs().flat_map(Instr::targets).collect();
        let entries: Vec<Entry> = self.layout.entries().collect();
        let mut is_entered = true;
        for (nth, &entry) in entries.iter().enumerate() {
            let is_plain =
                |entry: &&Entry| matches!(entry, Entry::Label(it) if self.figure.authors_name(*it).is_none());
            let next = || entries[nth + 1..].iter().find(|entry| !is_plain(entry));
            match entry {
                Entry::Stmt(id) => is_entered = self[id].instr.falls_through(),
                Entry::Label(label) if is_plain(&&entry) => is_entered |= targets.contains(&label),
                Entry::Label(_) if matches!(next(), Some(Entry::Stmt(_))) => {}
                Entry::Label(label) if is_entered || targets.contains(&label) => {
                    let at = Position::AfterLabel(label);
                    let number = Number::hidden(self.layout.number_for(at).line);
                    self.layout.insert(at, Stmt { instr: Instr::Nop, number, span: Span::default() });
                    is_entered = true;
                }
                Entry::Label(label) => _ = self.figure.names.remove(&label),
            }
        }
    }

    /// Ties each new block's name to a label, so that later blocks cannot take it.
    fn keep_names(&mut self, cfg: &Cfg) {
        let labels = naming_labels(self, cfg);
        let mut old = std::mem::take(&mut self.figure.names);
        for block in cfg.blocks() {
            let label = labels[block.index()].unwrap_or_else(|| {
                let label = self.new_label();
                self.layout.place_label(label, cfg.top(block));
                label
            });
            let new = || BlockName { text: cfg.name(block).to_smolstr(), is_authors: false };
            self.figure.names.insert(label, old.remove(&label).unwrap_or_else(new));
        }
    }

    fn remove_spare_fillers(&mut self, cfg: &Cfg) {
        for block in cfg.blocks() {
            let mut left = cfg.stmts(block).len();
            for &id in cfg.stmts(block) {
                if left > 1 && self.is_hidden(id) && self[id].instr == Instr::Nop {
                    self.layout.remove(id);
                    left -= 1;
                }
            }
        }
    }
}

/// For each node, the label above it that names it: the author's if there is one, and otherwise the nearest.
fn naming_labels(routine: &Routine, cfg: &Cfg) -> Vec<Option<Label>> {
    let mut labels = vec![None; cfg.size()];
    let mut best: Option<(Label, &BlockName)> = None;
    for entry in routine.layout.entries() {
        match entry {
            Entry::Label(label) => {
                if let Some(name) = routine.figure.names.get(&label)
                    && best.is_none_or(|(_, best)| name.is_authors || !best.is_authors)
                {
                    best = Some((label, name));
                }
            }
            Entry::Stmt(id) => {
                if let Some((label, _)) = best.take()
                    && cfg.stmts(cfg.block_of(id))[0] == id
                {
                    labels[cfg.block_of(id).index()] = Some(label);
                }
            }
        }
    }
    labels
}

/// The name of each node, Entry and Exit included.
pub(crate) fn block_names(routine: &Routine, cfg: &Cfg) -> Vec<SmolStr> {
    let known = &routine.figure.names;
    let labels = naming_labels(routine, cfg);
    let mut taken: FxHashSet<SmolStr> = labels.iter().flatten().map(|label| known[label].text.clone()).collect();
    taken.extend(known.values().filter(|name| name.is_authors).map(|name| name.text.clone()));

    // What the author left unnamed at the top is B1, if that is free. What a pass puts there is B0.
    let is_first = routine.revision() == 0 && !taken.contains("B1") && !taken.contains("B0");
    let (mut stem, mut count) = (SmolStr::from(if is_first { "B1" } else { "B0" }), 0);
    let mut names = vec![SmolStr::from("Entry")];
    for block in cfg.blocks() {
        if let Some(name) = labels[block.index()].map(|label| &known[&label]) {
            if name.is_authors {
                (stem, count) = (stem_of(&name.text), 1);
            }
            names.push(name.text.clone());
            continue;
        }
        while !taken.insert(format_smolstr!("{stem}{}", letters(count))) {
            count += 1;
        }
        names.push(format_smolstr!("{stem}{}", letters(count)));
    }
    names.push("Exit".into());
    names
}

/// What a letter is added to, for a new block below this one: B2b follows B2a, and `loop_a` follows `loop`.
fn stem_of(name: &str) -> SmolStr {
    let unlettered = name.trim_end_matches(|c: char| c.is_ascii_lowercase());
    if unlettered.ends_with(|c: char| c.is_ascii_digit()) {
        unlettered.into()
    } else if name.ends_with(char::is_lowercase) {
        format_smolstr!("{name}_")
    } else {
        name.into()
    }
}
