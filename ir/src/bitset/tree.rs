//! A long set: its words as the leaves of a tree, whose nodes it shares with the sets that it was made from.
//!
//! A block's set is mostly the same as its neighbour's. So a copy costs nothing, a change copies one path, and an
//! operation on two sets passes over whatever they share.

use std::rc::Rc;

use smallvec::SmallVec;

/// A node has this many children, or words.
const WIDTH: usize = 16;
const BITS_OF_A_LEVEL: u32 = WIDTH.ilog2();

/// It is no taller than its last word needs, and has no empty nodes. So equal sets are equal trees.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Tree {
    /// The levels of branches above the leaves.
    height: u32,
    root: Link,
}

type Link = Option<Rc<Node>>;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Node {
    Leaf([u64; WIDTH]),
    Branch([Link; WIDTH]),
}

// Nearly all sets are short, and their methods are quick only if these stay out of them.
impl Tree {
    #[inline(never)]
    pub(super) fn of(words: &[(u32, u64)]) -> Tree {
        let mut tree = Tree::default();
        for &(index, word) in words {
            tree.set_bits(index, word);
        }
        tree
    }

    pub(super) fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    #[inline(never)]
    pub(super) fn word(&self, index: u32) -> u64 {
        let (mut link, mut height) = (&self.root, self.height);
        while let Some(node) = link.as_deref().filter(|_| self.has_room_for(index)) {
            match node {
                Node::Leaf(words) => return words[slot(index, 0)],
                Node::Branch(children) => (link, height) = (&children[slot(index, height)], height - 1),
            }
        }
        0
    }

    /// Says whether any of the bits is new.
    #[inline(never)]
    pub(super) fn set_bits(&mut self, index: u32, bits: u64) -> bool {
        let before = self.word(index);
        let is_new = bits & !before != 0;
        if is_new {
            while !self.has_room_for(index) {
                self.grow();
            }
            set_word(&mut self.root, self.height, index, before | bits);
        }
        is_new
    }

    #[inline(never)]
    pub(super) fn clear_bits(&mut self, index: u32, bits: u64) {
        let before = self.word(index);
        if before & bits != 0 {
            set_word(&mut self.root, self.height, index, before & !bits);
            self.shrink();
        }
    }

    /// The words that are not zero, each with its index, in order.
    pub(super) fn words(&self) -> impl Iterator<Item = (u32, u64)> {
        // Each node that is still to be visited, with its place among those of its level.
        let mut pending = SmallVec::<[_; 2 * WIDTH]>::from_iter(self.root.as_deref().map(|root| (0, root)));
        let leaves = std::iter::from_fn(move || {
            loop {
                let (place, node) = pending.pop()?;
                let first = place * WIDTH as u32;
                match node {
                    Node::Leaf(words) => return Some((first..).zip(words.iter().copied())),
                    Node::Branch(children) => {
                        for (n, child) in children.iter().enumerate().rev() {
                            pending.extend(child.as_deref().map(|child| (first + n as u32, child)));
                        }
                    }
                }
            }
        });
        leaves.flatten().filter(|&(_, word)| word != 0)
    }

    /// Applies a bitwise operator, which must make nothing of two zeros. Says whether that changed the set.
    pub(super) fn combine(&mut self, other: &Tree, operator: impl Fn(u64, u64) -> u64 + Copy) -> bool {
        let mut other = other.clone();
        while self.height < other.height {
            self.grow();
        }
        while other.height < self.height {
            other.grow();
        }
        let root = combined(&self.root, &other.root, operator);
        let has_changed = !is_shared(&root, &self.root);
        self.root = root;
        self.shrink();
        has_changed
    }

    fn has_room_for(&self, index: u32) -> bool {
        u64::from(index) >> (BITS_OF_A_LEVEL * (self.height + 1)) == 0
    }

    fn grow(&mut self) {
        let mut children: [Link; WIDTH] = Default::default();
        children[0] = self.root.take();
        self.root = linked(Node::Branch(children));
        self.height += 1;
    }

    fn shrink(&mut self) {
        while self.height > 0 {
            match self.root.as_deref() {
                Some(Node::Branch([first, rest @ ..])) if rest.iter().all(Option::is_none) => self.root = first.clone(),
                Some(_) => return,
                None => {}
            }
            self.height -= 1;
        }
    }
}

impl Node {
    fn is_empty(&self) -> bool {
        match self {
            Node::Leaf(words) => *words == [0; WIDTH],
            Node::Branch(children) => children.iter().all(Option::is_none),
        }
    }

    /// Whether it has the same words, or the very same children.
    fn is_copy_of(&self, other: &Node) -> bool {
        match (self, other) {
            (Node::Branch(ours), Node::Branch(theirs)) => ours.iter().zip(theirs).all(|(a, b)| is_shared(a, b)),
            _ => self == other,
        }
    }
}

/// Which way a word lies from a node of this height.
fn slot(index: u32, height: u32) -> usize {
    (index >> (BITS_OF_A_LEVEL * height)) as usize % WIDTH
}

fn linked(node: Node) -> Link {
    (!node.is_empty()).then(|| Rc::new(node))
}

fn is_shared(a: &Link, b: &Link) -> bool {
    a.as_ref().map(Rc::as_ptr) == b.as_ref().map(Rc::as_ptr)
}

fn set_word(link: &mut Link, height: u32, index: u32, word: u64) {
    let empty = || Rc::new(if height == 0 { Node::Leaf([0; WIDTH]) } else { Node::Branch(Default::default()) });
    // This copies the node only if another set has it too.
    let node = Rc::make_mut(link.get_or_insert_with(empty));
    match node {
        Node::Leaf(words) => words[slot(index, 0)] = word,
        Node::Branch(children) => set_word(&mut children[slot(index, height)], height - 1, index, word),
    }
    if word == 0 && node.is_empty() {
        *link = None;
    }
}

/// Where the result is the same as one of its operands it is that one, so that they go on sharing.
fn combined(a: &Link, b: &Link, operator: impl Fn(u64, u64) -> u64 + Copy) -> Link {
    let kept_if = |link: &Link, word: u64| if word == 0 { None } else { link.clone() };
    let (ours, theirs) = match (a, b) {
        (_, None) => return kept_if(a, operator(!0, 0)),
        (None, _) => return kept_if(b, operator(0, !0)),
        _ if is_shared(a, b) => return kept_if(a, operator(!0, !0)),
        (Some(ours), Some(theirs)) => (&**ours, &**theirs),
    };
    let node = match (ours, theirs) {
        (Node::Leaf(x), Node::Leaf(y)) => Node::Leaf(std::array::from_fn(|n| operator(x[n], y[n]))),
        (Node::Branch(x), Node::Branch(y)) => Node::Branch(std::array::from_fn(|n| combined(&x[n], &y[n], operator))),
        _ => unreachable!("the trees are equally tall"),
    };
    if node.is_copy_of(ours) {
        a.clone()
    } else if node.is_copy_of(theirs) {
        b.clone()
    } else {
        linked(node)
    }
}
