//! Constraints on named unknowns, for the Omega test.

use do10_ir::nests::{Expr, Linear};

use super::omega::{self, Answer, Constraints, Row};

/// Whose an unknown is. An index has one value at each of two accesses, while `n` is the same at both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Both,
    /// The first access or the second.
    Side(usize),
    /// It counts the trips of that side's loop, whose step is not 1.
    Trips(usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct System {
    pub unknowns: Vec<(Expr, Owner)>,
    constraints: Constraints,
}

impl System {
    /// Where an unknown is in a row.
    pub(super) fn column(&mut self, term: &Expr, owner: Owner) -> usize {
        let known = self.unknowns.iter().position(|known| known.1 == owner && known.0 == *term);
        if let Some(nth) = known {
            return 1 + nth;
        }
        self.unknowns.push((term.clone(), owner));
        self.unknowns.len()
    }

    pub(super) fn row(&mut self, sum: &Linear, owner_of: impl Fn(&Expr) -> Owner) -> Row {
        let sum = sum.clone().resolved();
        let mut row = Row::from_slice(&[sum.constant]);
        for (term, count) in &sum.terms {
            add(&mut row, self.column(term, owner_of(term)), *count);
        }
        row
    }

    pub(super) fn require_zero(&mut self, row: Row) {
        self.constraints.equations.push(row);
    }

    pub(super) fn require_at_least_zero(&mut self, row: Row) {
        self.constraints.inequalities.push(row);
    }

    /// With some more constraints, which it does not keep.
    pub(super) fn solve_with(&self, more: &Constraints) -> Answer {
        let width = 1 + self.unknowns.len();
        let widened = |own: &[Row], more: &[Row]| {
            let mut rows = [own, more].concat();
            rows.iter_mut().for_each(|row| row.resize(width, 0));
            rows
        };
        let equations = widened(&self.constraints.equations, &more.equations);
        let inequalities = widened(&self.constraints.inequalities, &more.inequalities);
        omega::solve(Constraints { equations, inequalities }, width)
    }
}

pub(super) fn add(row: &mut Row, column: usize, count: i64) {
    row.resize(row.len().max(column + 1), 0);
    row[column] += count;
}

pub(super) fn difference(mut one: Row, other: &Row) -> Row {
    for (column, count) in other.iter().enumerate() {
        add(&mut one, column, -count);
    }
    one
}
