//! Whether linear constraints have a solution in integers: the Omega test (Pugh, 1991).
//!
//! Equations are solved by Euclid's algorithm. Inequalities lose one unknown at a time, as in Fourier–Motzkin
//! elimination. That is exact for integers if a coefficient is 1; otherwise the *dark shadow* and *splinters* decide.

use do10_ir::arith::gcd;
use smallvec::SmallVec;

/// No subscripts that people write come near this many systems for one question.
const MOST_SYSTEMS: usize = 2_000;
const MOST_ROWS: usize = 400;

/// A constant, and then a coefficient for each unknown.
pub(super) type Row = SmallVec<[i64; 12]>;

#[derive(Clone, Debug, Default)]
pub(super) struct Constraints {
    /// Each row is 0.
    pub equations: Vec<Row>,
    /// Each row is at least 0.
    pub inequalities: Vec<Row>,
}

/// The search reached its limit, or its numbers grew too large.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TooHard;

/// A solution starts with a 1, so that it can be multiplied by a row.
pub(super) type Answer = Result<Option<Row>, TooHard>;

/// All rows must have this width.
pub(super) fn solve(constraints: Constraints, width: usize) -> Answer {
    Search { width, systems: 0 }.solve(constraints)
}

struct Search {
    width: usize,
    systems: usize,
}

impl Search {
    fn solve(&mut self, mut system: Constraints) -> Answer {
        self.systems += 1;
        if self.systems > MOST_SYSTEMS || system.inequalities.len() > MOST_ROWS {
            return Err(TooHard);
        }
        if !system.normalise() {
            return Ok(None);
        }
        if !system.equations.is_empty() {
            return self.reduce_equation(system);
        }
        match self.easiest_unknown(&system.inequalities) {
            Some(unknown) => self.eliminate(system, unknown),
            None => Ok(Some(smallvec::smallvec![1; self.width])),
        }
    }

    /// Takes the unknown `x` with the least coefficient. If that is ±1, the equation gives `x`. Otherwise `x` is
    /// written as a new unknown less multiples of the others, which leaves the equation with smaller coefficients.
    fn reduce_equation(&mut self, mut system: Constraints) -> Answer {
        let equation = system.equations.last().expect("there is one");
        let x = (1..self.width).filter(|&x| equation[x] != 0).min_by_key(|&x| equation[x].unsigned_abs());
        let x = x.expect("it is normalised");
        let mut value: Row = equation.iter().map(|coefficient| -coefficient.div_euclid(equation[x])).collect();
        value[x] = i64::from(equation[x].abs() != 1);
        for row in system.equations.iter_mut().chain(&mut system.inequalities).filter(|row| row[x] != 0) {
            let count = std::mem::take(&mut row[x]);
            *row = combined(1, row, count, &value)?;
        }
        let Some(mut solution) = self.solve(system)? else { return Ok(None) };
        solution[x] = value_of(&value, &solution)?;
        Ok(Some(solution))
    }

    /// One whose elimination is exact, if there is such, and which makes the fewest new rows.
    fn easiest_unknown(&self, rows: &[Row]) -> Option<usize> {
        let difficulty = |&x: &usize| {
            let count = |is_wanted: fn(i64) -> bool| rows.iter().filter(|row| is_wanted(row[x])).count();
            (count(|n| n > 1) > 0 && count(|n| n < -1) > 0, count(|n| n > 0) * count(|n| n < 0))
        };
        (1..self.width).filter(|&x| rows.iter().any(|row| row[x] != 0)).min_by_key(difficulty)
    }

    fn eliminate(&mut self, system: Constraints, x: usize) -> Answer {
        let rows = &system.inequalities;
        let (lower, upper): (Vec<&Row>, Vec<&Row>) = rows.iter().filter(|row| row[x] != 0).partition(|row| row[x] > 0);
        // Each pair of bounds must leave room for a real `x`, or in the dark shadow for a whole one.
        let shadow = |is_dark: bool| {
            let mut inequalities: Vec<Row> = rows.iter().filter(|row| row[x] == 0).cloned().collect();
            for (low, high) in itertools::iproduct!(&lower, &upper) {
                let mut row = combined(-high[x], low, low[x], high)?;
                let room = if is_dark { (low[x] - 1).checked_mul(-high[x] - 1) } else { Some(0) };
                row[0] = room.and_then(|room| row[0].checked_sub(room)).ok_or(TooHard)?;
                inequalities.push(row);
            }
            Ok(Constraints { equations: Vec::new(), inequalities })
        };
        if let Some(mut solution) = self.solve(shadow(true)?)? {
            solution[x] = 0;
            let (mut least, mut most) = (None, None);
            for row in &lower {
                least = least.max(Some(-value_of(row, &solution)?.div_euclid(row[x])));
            }
            for row in &upper {
                let bound = value_of(row, &solution)?.div_euclid(-row[x]);
                most = Some(bound.min(most.unwrap_or(bound)));
            }
            solution[x] = least.or(most.map(|most| most.min(1))).expect("it has a bound");
            return Ok(Some(solution));
        }
        let is_exact = lower.iter().all(|row| row[x] == 1) || upper.iter().all(|row| row[x] == -1);
        if is_exact || self.solve(shadow(false)?)?.is_none() {
            return Ok(None);
        }
        // Any solution outside the dark shadow lies close above one of the lower bounds.
        let widest = upper.iter().map(|row| -row[x]).max().expect("it has a bound");
        for low in &lower {
            for gap in 0..=(widest.checked_mul(low[x]).ok_or(TooHard)? - widest - low[x]) / widest {
                let (mut splinter, mut equation) = (system.clone(), Row::clone(low));
                equation[0] -= gap;
                splinter.equations.push(equation);
                if let Some(solution) = self.solve(splinter)? {
                    return Ok(Some(solution));
                }
            }
        }
        Ok(None)
    }
}

impl Constraints {
    /// Divides each row by the GCD of its coefficients, and drops those that say nothing. Gives false if one cannot
    /// hold.
    fn normalise(&mut self) -> bool {
        let mut holds = true;
        for (rows, is_equation) in [(&mut self.equations, true), (&mut self.inequalities, false)] {
            rows.retain_mut(|row| {
                let divisor = common_divisor(row[1..].iter().copied());
                holds &= match divisor {
                    0 => row[0] == 0 || row[0] > 0 && !is_equation,
                    _ => row[0] % divisor == 0 || !is_equation,
                };
                if divisor > 1 {
                    row.iter_mut().for_each(|number| *number = number.div_euclid(divisor));
                }
                divisor != 0
            });
        }
        // Of parallel bounds only the tightest matters.
        self.inequalities.sort_unstable_by(|one, other| (&one[1..], one[0]).cmp(&(&other[1..], other[0])));
        self.inequalities.dedup_by(|looser, tighter| looser[1..] == tighter[1..]);
        holds
    }
}

/// `a * one + b * other`
fn combined(a: i64, one: &Row, b: i64, other: &Row) -> Result<Row, TooHard> {
    let each = |(&x, &y): (&i64, &i64)| narrowed(i128::from(a) * i128::from(x) + i128::from(b) * i128::from(y));
    one.iter().zip(other).map(each).collect()
}

pub(super) fn value_of(row: &Row, solution: &Row) -> Result<i64, TooHard> {
    narrowed(row.iter().zip(solution).map(|(&a, &x)| i128::from(a) * i128::from(x)).sum())
}

/// With room to spare, so that a sum of many products cannot overflow.
fn narrowed(n: i128) -> Result<i64, TooHard> {
    if n.abs() < 1 << 56 { Ok(n as i64) } else { Err(TooHard) }
}

/// The greatest common divisor of some coefficients, which is 0 if they all are.
pub(super) fn common_divisor(coefficients: impl Iterator<Item = i64>) -> i64 {
    coefficients.map(i64::unsigned_abs).fold(0, gcd) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Random systems within a small box, beside a search of the box.
    #[test]
    fn it_finds_a_solution_just_when_there_is_one() {
        let mut state = 1_u64;
        let mut number = |most: i64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as i64 % (2 * most + 1) - most
        };
        let mut solvable = 0;
        for trial in 0..3_000 {
            let mut row = || Row::from_slice(&[number(12), number(7), number(7), number(7)]);
            let mut system = Constraints {
                equations: (0..trial % 2).map(|_| row()).collect(),
                inequalities: (0..4).map(|_| row()).collect(),
            };
            for (x, sign) in itertools::iproduct!(1..4, [1, -1]) {
                system
                    .inequalities
                    .push((0..4).map(|nth| if nth == 0 { 4 } else { sign * i64::from(nth == x) }).collect());
            }
            let satisfies = |point: &Row| {
                system.equations.iter().all(|row| value_of(row, point) == Ok(0))
                    && system.inequalities.iter().all(|row| value_of(row, point).unwrap() >= 0)
            };
            let exists = itertools::iproduct!(-4..=4, -4..=4, -4..=4)
                .any(|(x, y, z)| satisfies(&Row::from_slice(&[1, x, y, z])));
            let Ok(found) = solve(system.clone(), 4) else { continue };
            assert_eq!(found.as_ref().map(satisfies), exists.then_some(true), "{system:?}");
            solvable += usize::from(exists);
        }
        assert!((500..2_500).contains(&solvable), "{solvable}");
    }
}
