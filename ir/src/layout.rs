//! The order of a routine's statements, and the labels between them.
//!
//! A label is a place in the list, not a statement. Jumps name labels, so removing a statement never touches a
//! jump, and a pass can insert either before a label (outside a loop) or after it (inside).

use rustc_hash::FxHashMap;

use crate::{Instr, Number};

/// A statement's identity. It lasts while the statement is changed, moved or renumbered, and is never reused.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StmtId(u32);
cranelift_entity::entity_impl!(StmtId, "s");

/// A place that jumps can name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);
cranelift_entity::entity_impl!(Label, "L");

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub instr: Instr,
    pub number: Number,
    pub span: Span,
}

/// Where to put a statement or a label. A statement that the current pass removed still marks its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Ahead of every label, so it runs once.
    Start,
    /// Behind every label, so jumps past the end reach it.
    End,
    /// Jumps to the statement reach the new one first.
    Before(StmtId),
    /// Jumps to the next statement pass the new one by.
    After(StmtId),
    BeforeLabel(Label),
    AfterLabel(Label),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Stmt,
    Label,
    Removed,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    prev: u32,
    next: u32,
    kind: Kind,
}

/// A circular list through slot 0. Statements and labels share the slots; the links lie apart from the statements
/// so that walking the list stays in the cache.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    links: Vec<Link>,
    stmts: Vec<Stmt>,
    len: usize,
    /// How many of the statements are hidden.
    pub(crate) hidden: usize,
    letters_used: FxHashMap<u32, u32>,
    pub(crate) end_number: Number,
}

/// What a walk along the list meets.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    Stmt(StmtId),
    Label(Label),
}

impl Layout {
    pub(crate) fn new() -> Layout {
        let (links, stmts, letters_used) = Default::default();
        let mut layout = Layout { links, stmts, len: 0, hidden: 0, letters_used, end_number: 1.into() };
        layout.new_label();
        layout
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn slots(&self) -> usize {
        self.links.len()
    }

    #[inline]
    pub(crate) fn get(&self, id: StmtId) -> &Stmt {
        &self.stmts[id.0 as usize]
    }

    pub(crate) fn get_mut(&mut self, id: StmtId) -> &mut Stmt {
        &mut self.stmts[id.0 as usize]
    }

    #[inline]
    pub(crate) fn contains(&self, id: StmtId) -> bool {
        self.links.get(id.0 as usize).is_some_and(|link| link.kind == Kind::Stmt)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        self.walk(0, |link| link.next)
    }

    /// What follows a position, nearest first.
    pub(crate) fn below(&self, at: Position) -> impl Iterator<Item = Entry> {
        self.walk(self.slot_above(at), |link| link.next)
    }

    /// What precedes a position, nearest first.
    pub(crate) fn above(&self, at: Position) -> impl Iterator<Item = Entry> {
        self.walk(self.links[self.slot_above(at) as usize].next, |link| link.prev)
    }

    fn walk(&self, mut slot: u32, step: impl Fn(&Link) -> u32) -> impl Iterator<Item = Entry> {
        std::iter::from_fn(move || {
            loop {
                slot = step(&self.links[slot as usize]);
                match self.links[slot as usize].kind {
                    _ if slot == 0 => return None,
                    Kind::Stmt => return Some(Entry::Stmt(StmtId(slot))),
                    Kind::Label => return Some(Entry::Label(Label(slot))),
                    Kind::Removed => {}
                }
            }
        })
        .fuse()
    }

    pub(crate) fn new_label(&mut self) -> Label {
        Label(self.new_slot(Kind::Label, Stmt { instr: Instr::Nop, number: Number::default(), span: Span::default() }))
    }

    pub(crate) fn place_label(&mut self, label: Label, at: Position) {
        self.unlink(label.0);
        self.link(label.0, self.slot_above(at));
    }

    pub(crate) fn push(&mut self, stmt: Stmt) -> StmtId {
        self.end_number = self.end_number.max((stmt.number.line + 1).into());
        self.insert(Position::End, stmt)
    }

    pub(crate) fn insert(&mut self, at: Position, stmt: Stmt) -> StmtId {
        self.use_up(stmt.number);
        self.hidden += usize::from(stmt.number.is_hidden());
        let slot = self.new_slot(Kind::Stmt, stmt);
        self.link(slot, self.slot_above(at));
        self.len += 1;
        StmtId(slot)
    }

    pub(crate) fn remove(&mut self, id: StmtId) {
        assert!(self.contains(id), "{id} was removed twice");
        self.links[id.0 as usize].kind = Kind::Removed;
        self.len -= 1;
        self.hidden -= usize::from(self.get(id).number.is_hidden());
    }

    pub(crate) fn renumber(&mut self, id: StmtId, number: Number) {
        self.use_up(number);
        let old = std::mem::replace(&mut self.get_mut(id).number, number);
        self.hidden = self.hidden + usize::from(number.is_hidden()) - usize::from(old.is_hidden());
    }

    pub(crate) fn relocate(&mut self, id: StmtId, at: Position, number: Number) {
        self.renumber(id, number);
        let above = self.slot_above(at);
        if above != id.0 {
            self.unlink(id.0);
            self.link(id.0, above);
        }
    }

    /// Unlinks removed statements and the labels that no jump names and no block needs, so that walks stay short.
    pub(crate) fn tidy(&mut self, needed: impl Iterator<Item = Label>) {
        let mut keep: Vec<bool> = self.links.iter().map(|link| link.kind == Kind::Stmt).collect();
        needed.for_each(|label| keep[label.0 as usize] = true);
        for id in self.entries().filter_map(Entry::stmt).filter(|&id| self.get(id).instr.is_jump()) {
            self.get(id).instr.targets().iter().for_each(|label| keep[label.0 as usize] = true);
        }
        let mut slot = self.links[0].next;
        while slot != 0 {
            let next = self.links[slot as usize].next;
            if !keep[slot as usize] {
                self.unlink(slot);
            }
            slot = next;
        }
    }

    /// The number of the statement above, with the next letter that it has not had.
    pub(crate) fn number_for(&self, at: Position) -> Number {
        let line = self.above(at).find_map(Entry::stmt).map_or(0, |above| self.get(above).number.line);
        Number::lettered(line, self.letters_used.get(&line).map_or(1, |used| used + 1))
    }

    fn use_up(&mut self, Number { line, letters, .. }: Number) {
        if letters > 0 {
            let used = self.letters_used.entry(line).or_default();
            *used = letters.max(*used);
        }
    }

    fn new_slot(&mut self, kind: Kind, stmt: Stmt) -> u32 {
        let slot = self.links.len() as u32;
        self.links.push(Link { prev: slot, next: slot, kind });
        self.stmts.push(stmt);
        slot
    }

    fn slot_above(&self, at: Position) -> u32 {
        match at {
            Position::Start => 0,
            Position::End => self.links[0].prev,
            Position::Before(StmtId(slot)) | Position::BeforeLabel(Label(slot)) => self.links[slot as usize].prev,
            Position::After(StmtId(slot)) | Position::AfterLabel(Label(slot)) => slot,
        }
    }

    fn link(&mut self, slot: u32, prev: u32) {
        let next = std::mem::replace(&mut self.links[prev as usize].next, slot);
        self.links[next as usize].prev = slot;
        let link = &mut self.links[slot as usize];
        (link.prev, link.next) = (prev, next);
    }

    fn unlink(&mut self, slot: u32) {
        let Link { prev, next, .. } = self.links[slot as usize];
        self.links[prev as usize].next = next;
        self.links[next as usize].prev = prev;
    }
}

impl Entry {
    pub(crate) fn stmt(self) -> Option<StmtId> {
        if let Entry::Stmt(id) = self { Some(id) } else { None }
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(range: std::ops::Range<usize>) -> Span {
        Span { start: range.start as u32, end: range.end as u32 }
    }
}

impl Span {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}
