//! The sets that data-flow analyses compute.
//!
//! A full-length bit vector for every block would make each analysis quadratic. Usually few of a routine's names matter
//! at any one place, so a set keeps only its non-zero [`words`]. Where many do, it becomes a [`tree`] that it shares.

mod tree;
mod words;

use std::hash::{Hash, Hasher};

use itertools::Either;

use tree::Tree;
use words::Words;

/// A set that comes to have more words than this becomes a tree.
const MOST_WORDS: usize = 32;

#[derive(Debug)]
pub struct BitSet(Form);

#[derive(Clone, Debug)]
enum Form {
    Short(Words),
    Long(Tree),
}

impl BitSet {
    pub fn new() -> BitSet {
        BitSet(Form::Short(Words::default()))
    }

    /// Every number below `size`.
    pub fn full(size: usize) -> BitSet {
        let word = |index: usize| (index as u32, u64::MAX >> (64 - (size - 64 * index).min(64)));
        let mut set = BitSet(Form::Short((0..size.div_ceil(64)).map(word).collect()));
        set.lengthen_if_due();
        set
    }

    pub fn is_empty(&self) -> bool {
        match &self.0 {
            Form::Short(words) => words.as_slice().is_empty(),
            Form::Long(tree) => tree.is_empty(),
        }
    }

    pub fn len(&self) -> usize {
        self.words().map(|(_, word)| word.count_ones() as usize).sum()
    }

    #[inline]
    pub fn contains(&self, n: usize) -> bool {
        self.word((n / 64) as u32) >> (n % 64) & 1 == 1
    }

    /// Says whether `n` is new.
    #[inline]
    pub fn insert(&mut self, n: usize) -> bool {
        self.set_bits((n / 64) as u32, 1 << (n % 64))
    }

    #[inline]
    pub fn remove(&mut self, n: usize) {
        self.clear_bits((n / 64) as u32, 1 << (n % 64));
    }

    /// The members in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.words().flat_map(|(index, word)| members(index, word))
    }

    /// The members of both sets, at a cost that follows the shorter.
    pub fn common<'a>(&'a self, other: &'a BitSet) -> impl Iterator<Item = usize> + 'a {
        let (shorter, longer) = if self.length() <= other.length() { (self, other) } else { (other, self) };
        shorter.words().flat_map(|(index, word)| members(index, word & longer.word(index)))
    }

    pub fn intersects(&self, other: &BitSet) -> bool {
        self.common(other).next().is_some()
    }

    /// Says whether the set grew.
    pub fn union_with(&mut self, other: &BitSet) -> bool {
        match (&mut self.0, &other.0) {
            (Form::Short(ours), Form::Short(theirs)) => {
                let grew = ours.union_with(theirs);
                self.lengthen_if_due();
                grew
            }
            (Form::Long(ours), Form::Long(theirs)) => ours.combine(theirs, |a, b| a | b),
            (Form::Long(_), Form::Short(theirs)) => {
                let mut grew = false;
                for &(index, word) in theirs.as_slice() {
                    grew |= self.set_bits(index, word);
                }
                grew
            }
            (Form::Short(_), Form::Long(_)) => {
                let before = std::mem::replace(self, other.clone());
                self.union_with(&before);
                *self != before
            }
        }
    }

    /// `self ∪ other`
    pub fn or(&self, other: &BitSet) -> BitSet {
        let mut union = self.clone();
        union.union_with(other);
        union
    }

    /// `self − other`
    pub fn minus(&self, other: &BitSet) -> BitSet {
        let mut rest = self.clone();
        rest.subtract(other);
        rest
    }

    pub fn intersect_with(&mut self, other: &BitSet) {
        match (&mut self.0, &other.0) {
            (Form::Short(ours), Form::Short(theirs)) => {
                let mut their_word = theirs.reader();
                ours.mask(|index, word| word & their_word(index));
            }
            (Form::Short(ours), Form::Long(theirs)) => ours.mask(|index, word| word & theirs.word(index)),
            (Form::Long(ours), Form::Long(theirs)) => _ = ours.combine(theirs, |a, b| a & b),
            (Form::Long(_), Form::Short(_)) => {
                let before = std::mem::replace(self, other.clone());
                self.intersect_with(&before);
            }
        }
    }

    pub fn subtract(&mut self, other: &BitSet) {
        match (&mut self.0, &other.0) {
            (Form::Short(ours), Form::Short(theirs)) if 8 * theirs.as_slice().len() >= ours.as_slice().len() => {
                let mut their_word = theirs.reader();
                ours.mask(|index, word| word & !their_word(index));
            }
            (Form::Short(ours), Form::Long(theirs)) => ours.mask(|index, word| word & !theirs.word(index)),
            (Form::Long(ours), Form::Long(theirs)) => _ = ours.combine(theirs, |a, b| a & !b),
            (_, Form::Short(theirs)) => {
                for &(index, word) in theirs.as_slice() {
                    self.clear_bits(index, word);
                }
            }
        }
    }

    /// Those that are not zero, each with its index, in order.
    #[inline]
    fn words(&self) -> impl Iterator<Item = (u32, u64)> {
        match &self.0 {
            Form::Short(words) => Either::Left(words.as_slice().iter().copied()),
            Form::Long(tree) => Either::Right(tree.words()),
        }
    }

    /// How many of those it has, or for a tree more than any short set does.
    fn length(&self) -> usize {
        if let Form::Short(words) = &self.0 { words.as_slice().len() } else { usize::MAX }
    }

    #[inline]
    fn word(&self, index: u32) -> u64 {
        match &self.0 {
            Form::Short(words) => words.word(index),
            Form::Long(tree) => tree.word(index),
        }
    }

    /// Says whether any of the bits is new.
    #[inline]
    fn set_bits(&mut self, index: u32, bits: u64) -> bool {
        match &mut self.0 {
            Form::Short(words) => {
                let is_new = words.set_bits(index, bits);
                self.lengthen_if_due();
                is_new
            }
            Form::Long(tree) => tree.set_bits(index, bits),
        }
    }

    #[inline]
    fn clear_bits(&mut self, index: u32, bits: u64) {
        match &mut self.0 {
            Form::Short(words) => words.clear_bits(index, bits),
            Form::Long(tree) => tree.clear_bits(index, bits),
        }
    }

    #[inline]
    fn lengthen_if_due(&mut self) {
        if let Form::Short(words) = &self.0
            && words.as_slice().len() > MOST_WORDS
        {
            self.0 = Form::Long(Tree::of(words.as_slice()));
        }
    }
}

fn members(index: u32, mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(64 * index as usize + bit as usize)
    })
}

impl Default for BitSet {
    fn default() -> BitSet {
        BitSet::new()
    }
}

impl Clone for BitSet {
    fn clone(&self) -> BitSet {
        BitSet(self.0.clone())
    }

    fn clone_from(&mut self, source: &BitSet) {
        match (&mut self.0, &source.0) {
            (Form::Short(ours), Form::Short(theirs)) => ours.clone_from(theirs),
            _ => *self = source.clone(),
        }
    }
}

/// A tree stays one though it loses members, so equal sets may differ in form.
impl PartialEq for BitSet {
    fn eq(&self, other: &BitSet) -> bool {
        match (&self.0, &other.0) {
            (Form::Short(ours), Form::Short(theirs)) => ours == theirs,
            (Form::Long(ours), Form::Long(theirs)) => ours == theirs,
            _ => self.is_empty() == other.is_empty() && self.words().eq(other.words()),
        }
    }
}

impl Eq for BitSet {}

impl Hash for BitSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.words().for_each(|word| word.hash(state));
    }
}

impl FromIterator<usize> for BitSet {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> BitSet {
        let mut set = BitSet::new();
        for n in numbers {
            set.insert(n);
        }
        set
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::hash::BuildHasher;

    use super::*;

    /// Short and long ones of several heights, and for each a tree that has the same members whatever its length.
    fn samples() -> Vec<(BTreeSet<usize>, BitSet)> {
        let shapes = [(0, 1), (64, 1), (130, 3), (2100, 1), (9000, 7), (9000, 200), (9000, 4001), (400_000, 5003)];
        let mut samples = Vec::new();
        for (size, step) in shapes {
            let set: BTreeSet<usize> = (0..size).step_by(step).collect();
            let mut worn_down: BitSet = set.iter().copied().chain(500_000..503_000).collect();
            (500_000..503_000).for_each(|n| worn_down.remove(n));
            samples.extend([(set.clone(), set.iter().copied().collect()), (set, worn_down)]);
        }
        samples
    }

    #[test]
    fn agrees_with_an_ordinary_set() {
        let samples = samples();
        for ((a, ours), (b, theirs)) in itertools::iproduct!(&samples, &samples) {
            let [mut union, mut both, mut rest] = [ours; 3].map(BitSet::clone);
            assert_eq!(union.union_with(theirs), !b.is_subset(a));
            both.intersect_with(theirs);
            rest.subtract(theirs);
            for (found, expected) in [(union, a | b), (both, a & b), (rest, a - b)] {
                assert!(found.iter().eq(expected.iter().copied()));
                assert_eq!((found.len(), found.is_empty()), (expected.len(), expected.is_empty()));
                let afresh: BitSet = expected.into_iter().collect();
                assert_eq!(found, afresh);
                assert_eq!(rustc_hash::FxBuildHasher.hash_one(&found), rustc_hash::FxBuildHasher.hash_one(&afresh));
            }
            assert!(ours.common(theirs).eq(a & b));
            assert_eq!(ours == theirs, a == b);
        }
        assert!(BitSet::full(130).iter().eq(0..130) && BitSet::full(20_000).iter().eq(0..20_000));
    }

    #[test]
    fn changing_a_copy_leaves_the_original() {
        let original = BitSet::full(20_000);
        let mut copy = original.clone();
        copy.remove(17_000);
        assert!(copy.insert(300_000) && !copy.insert(300_000) && !copy.contains(17_000));
        assert!(original.iter().eq(0..20_000) && !original.contains(300_000));
    }
}
