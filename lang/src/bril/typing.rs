//! The types that each variable may hold, and where.
//!
//! Bril's interpreter types values, not variables: an annotation may be missing, and a name may hold an int here and
//! a bool there. A first pass ignores control flow and finds every type that each name is given. Nearly always there
//! is one. For the other names, reaching definitions then tell which of their types can reach each use.

use do10_ir::dataflow::{self, Analysis, Direction};
use do10_ir::{BitSet, BlockId, Cfg, Type};
use rustc_hash::FxHashMap;

use super::operation::Operation;
use super::syntax::{Function, Instruction};

pub(super) struct Typing<'a> {
    function: &'a Function,
    operations: &'a [Operation],
    /// What each instruction assigns, unless its first argument decides that.
    stated: Vec<Option<Type>>,
    given: FxHashMap<&'a str, Vec<Type>>,
    /// A name with several types has a bit for each, from this one on.
    first_bit: FxHashMap<&'a str, usize>,
}

impl<'a> Typing<'a> {
    pub(super) fn new(
        function: &'a Function,
        operations: &'a [Operation],
        returned_by: impl Fn(&str) -> Option<Type>,
    ) -> Typing<'a> {
        let stated = |(instruction, operation): (&Instruction, &Operation)| match *operation {
            Operation::Const(value) => Some(value.ty()),
            Operation::Unary(op, ty) => op.result(ty),
            Operation::Binary(op, ty) => op.result(ty, ty),
            Operation::Alloc => instruction.annotation,
            Operation::Call => returned_by(&instruction.funcs[0].text).or(instruction.annotation),
            _ => None,
        };
        let stated = function.instructions.iter().zip(operations).map(stated).collect();
        let (given, first_bit) = Default::default();
        let mut typing = Typing { function, operations, stated, given, first_bit };
        typing.find_given();
        let mut bits = 0;
        for (name, types) in typing.given.iter().filter(|(_, types)| types.len() > 1) {
            typing.first_bit.insert(name, bits);
            bits += types.len();
        }
        typing
    }

    /// For each block, the bits of the types that reach its top.
    pub(super) fn solve(&self, cfg: &Cfg) -> dataflow::Solution<BitSet> {
        dataflow::solve(cfg, &Reaching { typing: self, cfg })
    }

    /// The types that a name may hold where these bits reach. If no assignment does, all that it is ever given.
    pub(super) fn held(&self, name: &str, reaching: &BitSet) -> Vec<Type> {
        let found = self.reached(name, reaching);
        if found.is_empty() { self.given.get(name).cloned().unwrap_or_default() } else { found }
    }

    /// What an instruction assigns, when that does not depend on its arguments.
    pub(super) fn stated(&self, index: usize) -> Option<Type> {
        self.stated[index]
    }

    /// Carries the reaching types past one instruction.
    pub(super) fn step(&self, index: usize, reaching: &mut BitSet) {
        let instruction = &self.function.instructions[index];
        let Some(dest) = instruction.dest.as_deref().filter(|dest| self.first_bit.contains_key(dest)) else { return };
        let types = match self.source(index) {
            Some(source) => self.reached(source, reaching).iter().filter_map(|&ty| self.derived(index, ty)).collect(),
            None => Vec::from_iter(self.stated[index]),
        };
        self.assign(dest, &types, reaching);
    }

    fn find_given(&mut self) {
        let Function { params, instructions, .. } = self.function;
        let mut waiting: Vec<(&str, Type)> = params.iter().map(|(name, ty)| (name.text.as_str(), *ty)).collect();
        let mut readers: FxHashMap<&str, Vec<(usize, &str)>> = FxHashMap::default();
        let assignments = || instructions.iter().enumerate().filter_map(|(at, line)| Some((at, line.dest.as_deref()?)));
        for (index, dest) in assignments() {
            match self.source(index) {
                Some(source) => readers.entry(source).or_default().push((index, dest)),
                None => waiting.extend(self.stated[index].map(|ty| (dest, ty))),
            }
        }
        self.spread(waiting, &readers);
        // What is copied from an undefined name has only its annotation to go by.
        for (index, dest) in assignments() {
            if self.source(index).is_some_and(|source| !self.given.contains_key(source)) {
                self.spread(Vec::from_iter(instructions[index].annotation.map(|ty| (dest, ty))), &readers);
            }
        }
    }

    fn spread(&mut self, mut waiting: Vec<(&'a str, Type)>, readers: &FxHashMap<&str, Vec<(usize, &'a str)>>) {
        while let Some((name, ty)) = waiting.pop() {
            let types = self.given.entry(name).or_default();
            if !types.contains(&ty) {
                types.push(ty);
                let readers = readers.get(name).into_iter().flatten();
                waiting.extend(readers.filter_map(|&(index, dest)| Some((dest, self.derived(index, ty)?))));
            }
        }
    }

    /// The argument whose type decides the result's.
    fn source(&self, index: usize) -> Option<&'a str> {
        let derives = matches!(self.operations[index], Operation::Id | Operation::PtrAdd | Operation::Load);
        derives.then(|| self.function.instructions[index].args[0].text.as_str())
    }

    fn derived(&self, index: usize, source: Type) -> Option<Type> {
        if self.operations[index] == Operation::Load { source.pointee() } else { Some(source) }
    }

    fn reached(&self, name: &str, reaching: &BitSet) -> Vec<Type> {
        let first = self.first_bit.get(name);
        let types = self.given.get(name).into_iter().flatten().enumerate();
        types.filter(|(at, _)| first.is_none_or(|first| reaching.contains(first + at))).map(|(_, ty)| *ty).collect()
    }

    fn assign(&self, name: &str, types: &[Type], reaching: &mut BitSet) {
        let Some(&first) = self.first_bit.get(name) else { return };
        for (bit, ty) in (first..).zip(&self.given[name]) {
            if types.contains(ty) {
                reaching.insert(bit);
            } else {
                reaching.remove(bit);
            }
        }
    }
}

struct Reaching<'a> {
    typing: &'a Typing<'a>,
    cfg: &'a Cfg,
}

impl Analysis for Reaching<'_> {
    type Fact = BitSet;

    fn direction(&self) -> Direction {
        Direction::Forward
    }

    fn boundary(&self) -> BitSet {
        let mut reaching = BitSet::new();
        for (name, ty) in &self.typing.function.params {
            self.typing.assign(&name.text, &[*ty], &mut reaching);
        }
        reaching
    }

    fn initial(&self) -> BitSet {
        BitSet::new()
    }

    fn meet(&self, fact: &mut BitSet, other: &BitSet) {
        fact.union_with(other);
    }

    fn transfer(&self, block: BlockId, fact: &mut BitSet) {
        if self.cfg.is_reachable(block) {
            for &id in self.cfg.stmts(block) {
                self.typing.step(self.cfg.position(id), fact);
            }
        }
    }
}
