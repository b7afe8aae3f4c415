//! Expressions of a given type and shape, made by filling the holes of forms.

use super::forms::{self, Form, Size};
use super::section::Access;
use super::{Extent, Generator, LONGEST, Ty};

/// The greatest magnitude of a variable.
pub(crate) const STORED: i128 = 99;
/// The greatest magnitude of an operand. A real holds six products of two such exactly.
const OPERAND: i128 = 999;

pub(super) struct Term {
    pub text: String,
    /// No element has a greater magnitude.
    pub bound: i128,
}

impl Term {
    pub(crate) fn small(text: String) -> Term {
        Term { text, bound: STORED }
    }

    /// Reduces it if it may be greater than the limit.
    pub(crate) fn within(self, limit: i128, ty: Ty) -> Term {
        match ty {
            Ty::Integer if self.bound > limit => Term::small(format!("mod({}, 97)", self.text)),
            Ty::Real if self.bound > limit => Term::small(format!("mod({}, 97._wp)", self.text)),
            _ => self,
        }
    }
}

/// What the letters in the holes of one form stand for.
struct Letters {
    ty: Ty,
    numeric: Ty,
    shape: Vec<Extent>,
    other_shape: Vec<Extent>,
    extents: Vec<(char, Extent)>,
}

impl Letters {
    fn extent(&self, letter: char) -> Extent {
        match letter.to_digit(10) {
            Some(count) => Extent::fixed(count.into()),
            None => self.extents.iter().find(|pair| pair.0 == letter).expect("the form's rank has it").1.clone(),
        }
    }
}

const TYPES: [(char, Ty); 4] = [('I', Ty::Integer), ('R', Ty::Real), ('L', Ty::Logical), ('C', Ty::Text)];

impl Generator {
    /// An expression that is small enough to store.
    pub(super) fn value(&mut self, ty: Ty, shape: &[Extent], depth: usize) -> String {
        self.expression(ty, shape, depth).within(STORED, ty).text
    }

    /// Forms nest in it no more deeply than `depth`.
    pub(super) fn expression(&mut self, ty: Ty, shape: &[Extent], depth: usize) -> Term {
        self.body.cost += self.body.trips * elements(shape);
        if depth == 0 || self.dice.chance(15) {
            return self.leaf(ty, shape, depth);
        }
        if self.dice.chance(25)
            && let Some(reference) = self.function_reference(ty, shape, depth - 1)
        {
            return Term::small(reference);
        }
        let of_this_rank = [forms::SCALARS, forms::VECTORS, forms::MATRICES][shape.len()];
        let table = if self.dice.chance(55) { forms::OF_ANY_RANK } else { of_this_rank };
        self.one_of(table, ty, shape, depth - 1)
    }

    pub(super) fn vector_of_any_length(&mut self, ty: Ty, depth: usize) -> Term {
        self.one_of(forms::OF_ANY_LENGTH, ty, &[], depth.saturating_sub(1))
    }

    fn leaf(&mut self, ty: Ty, shape: &[Extent], depth: usize) -> Term {
        let counter = self.dice.among(self.scope.counters.iter()).filter(|_| ty == Ty::Integer && shape.is_empty());
        if let Some(counter) = counter.filter(|_| self.dice.chance(30)) {
            return Term { text: counter.text, bound: LONGEST };
        }
        if shape.is_empty() && self.dice.chance(25) {
            return Term { text: self.literal(ty), bound: 9 };
        }
        if let Some(part) = self.part_of_some_variable(ty, shape, Access::Read, depth) {
            return Term::small(part);
        }
        // The module has an integer matrix with a section of every shape.
        let integers = self.leaf(Ty::Integer, shape, 0).text;
        Term::small(match ty {
            Ty::Integer => integers,
            Ty::Real => format!("real({integers}, wp)"),
            Ty::Logical => format!("{integers} > 0"),
            Ty::Text => format!("achar(97 + modulo({integers}, 26))"),
        })
    }

    pub(super) fn literal(&mut self, ty: Ty) -> String {
        match ty {
            Ty::Integer => self.dice.between(-4, 9).to_string(),
            Ty::Real => format!("{}._wp", self.dice.between(-4, 9)),
            Ty::Logical => self.dice.pick(&[".true.", ".false."]).to_owned(),
            Ty::Text => self.dice.pick(&["'a'", "'ab '", "' ba'", "'c ab'", "'  '", "'fortran'"]).to_owned(),
        }
    }

    fn one_of(&mut self, table: &[Form], ty: Ty, shape: &[Extent], depth: usize) -> Term {
        let usual = TYPES[ty as usize].0;
        loop {
            let suitable = table.iter().filter(|form| form.0.contains(usual));
            let form = self.dice.among(suitable).expect("each table has each type");
            let term = self.instance(form, ty, shape, depth);
            if !self.misleads_gfortran(form.2, ty, shape, &term.text) {
                return term;
            }
        }
    }

    fn instance(&mut self, (_, size, text): Form, ty: Ty, shape: &[Extent], depth: usize) -> Term {
        let mut letters = self.letters(ty, shape);
        let outside = (self.scope.counters.len(), self.body.trips);
        for (letter, hole) in [('j', "{j}"), ('k', "{k}")] {
            if text.contains(hole) {
                let most = if let [only] = shape { only.most } else { LONGEST };
                letters.extents.push((letter, Extent { text: self.counter(1, most), least: 1, most }));
                self.body.trips *= LONGEST;
            }
        }
        let (text, bounds) = self.fill(text, &letters, depth);
        self.scope.counters.truncate(outside.0);
        self.body.trips = outside.1;
        let bound = match size {
            Size::Kept => bounds.into_iter().fold(STORED, i128::max),
            Size::Added => 1 + bounds.into_iter().sum::<i128>(),
            Size::Large => i128::MAX,
        };
        Term { text, bound }
    }

    fn letters(&mut self, ty: Ty, shape: &[Extent]) -> Letters {
        let mut extents: Vec<_> = ['a', 'b'].into_iter().zip(shape.iter().cloned()).collect();
        let not_zero = Some(self.extent()).filter(|extent| extent.least > 0).unwrap_or(Extent::fixed(2));
        extents.extend([('p', self.extent()), ('q', self.extent()), ('u', not_zero)]);
        let (numeric, rank) = (self.dice.pick(&[Ty::Integer, Ty::Integer, Ty::Real]), self.dice.pick(&[1, 1, 2]));
        Letters { ty, numeric, shape: shape.to_vec(), other_shape: self.shape(rank), extents }
    }

    /// The form with its holes filled, and the bound of each operand.
    fn fill(&mut self, mut form: &str, letters: &Letters, depth: usize) -> (String, Vec<i128>) {
        let (mut text, mut bounds) = (String::new(), Vec::new());
        while let Some((before, rest)) = form.split_once('{') {
            let (hole, after) = rest.split_once('}').expect("a hole is closed");
            text += before;
            if hole.contains('|') {
                text += self.dice.pick(&Vec::from_iter(hole.split('|')));
            } else if hole.starts_with(char::is_lowercase) {
                text.extend(hole.chars().map(|letter| letters.extent(letter).text));
            } else {
                let operand = self.operand(hole, letters, depth);
                let is_beside_operator = after.starts_with(' ') || text.ends_with(' ') && !text.ends_with(", ");
                text += &if is_beside_operator { bracketed(operand.text) } else { operand.text };
                bounds.push(operand.bound);
            }
            form = after;
        }
        (text + form, bounds)
    }

    fn operand(&mut self, hole: &str, letters: &Letters, depth: usize) -> Term {
        let named = TYPES.iter().find(|pair| hole.starts_with(pair.0)).map(|pair| pair.1);
        let ty = named.unwrap_or(if hole.starts_with('N') { letters.numeric } else { letters.ty });
        let shape = match &hole[1..] {
            "~" => return self.vector_of_any_length(ty, depth).within(OPERAND, ty),
            "?" if self.dice.chance(40) => Vec::new(),
            "?" | "*" => letters.shape.clone(),
            "#" => letters.other_shape.clone(),
            extents => extents.chars().map(|letter| letters.extent(letter)).collect(),
        };
        self.expression(ty, &shape, depth).within(OPERAND, ty)
    }
}

/// The most that an array of this shape has.
pub(crate) fn elements(shape: &[Extent]) -> i128 {
    shape.iter().map(|extent| extent.most.max(1)).product()
}

/// Puts an expression in brackets if it has an operator outside any.
pub(crate) fn bracketed(text: String) -> String {
    let mut open = 0;
    for c in text.chars() {
        open += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        if open == 0 && " -".contains(c) {
            return format!("({text})");
        }
    }
    text
}
