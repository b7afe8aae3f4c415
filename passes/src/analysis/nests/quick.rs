//! The tests that a lecture works by hand, each on one pair of subscripts. They can show that two accesses never meet.

use do10_ir::nests::{Expr, Linear, Loop};
use smol_str::SmolStr;

use super::accesses::{Access, Accesses};
use super::bounds::Ends;
use super::dependence::Test;
use super::omega::common_divisor;

/// What one test made of the subscripts at one position.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub position: usize,
    pub finding: Finding,
}

/// The equation is `the first's indices - the second's = gap`.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    NotAffine(Expr),
    /// The two differ by something that only a run can know.
    Symbolic(Expr),
    /// Neither has an index.
    Ziv {
        gap: i64,
    },
    /// Both have one index, with the same coefficient. `span` is how far that index can move, if that is known.
    Siv {
        index: SmolStr,
        coefficient: i64,
        gap: i64,
        span: Option<i64>,
    },
    Gcd {
        divisor: i64,
        gap: i64,
    },
    Banerjee {
        least: i64,
        most: i64,
        gap: i64,
    },
}

impl Attempt {
    pub(crate) fn refuted_by(&self) -> Option<Test> {
        let (test, is_refuted) = match self.finding {
            Finding::NotAffine(_) | Finding::Symbolic(_) => return None,
            Finding::Ziv { gap } => (Test::Ziv, gap != 0),
            Finding::Siv { coefficient, gap, span, .. } => {
                (Test::Siv, gap % coefficient != 0 || span.is_some_and(|span| (gap / coefficient).abs() > span))
            }
            Finding::Gcd { divisor, gap } => (Test::Gcd, gap % divisor != 0),
            Finding::Banerjee { least, most, gap } => (Test::Banerjee, !(least..=most).contains(&gap)),
        };
        is_refuted.then_some(test)
    }
}

/// Up to the first that shows the two never to meet.
pub(super) fn attempts(accesses: &Accesses, sides: [&Access; 2]) -> Vec<Attempt> {
    let mut attempts = Vec::new();
    for position in 0..sides[0].subscripts.len() {
        for finding in findings(accesses, sides, position) {
            attempts.push(Attempt { position, finding });
            if attempts[attempts.len() - 1].refuted_by().is_some() {
                return attempts;
            }
        }
    }
    attempts
}

/// The quick test that found just as many direction vectors as there are. Each index that SIV does not fix has three.
pub(super) fn sufficient(attempts: &[Attempt], loops: usize, vectors: usize) -> Option<Test> {
    let mut fixed = Vec::new();
    for attempt in attempts {
        match &attempt.finding {
            Finding::Ziv { .. } => {}
            Finding::Siv { index, .. } if !fixed.contains(&index) => fixed.push(index),
            _ => return None,
        }
    }
    let test = if fixed.is_empty() { Test::Ziv } else { Test::Siv };
    (3_usize.checked_pow((loops - fixed.len()) as u32) == Some(vectors)).then_some(test)
}

fn findings(accesses: &Accesses, sides: [&Access; 2], position: usize) -> Vec<Finding> {
    let subscripts = sides.map(|side| &side.subscripts[position]);
    if let Some(term) = subscripts.iter().find_map(|subscript| accesses.not_affine(subscript)) {
        return vec![Finding::NotAffine(term.clone())];
    }
    // Each index that moves, with its coefficient on the left of the equation.
    let (mut terms, mut rest) = (Vec::<(&Loop, i64)>::new(), Linear::default());
    for (side, sign) in [(0, 1), (1, -1)] {
        let mut fixed = subscripts[side].clone();
        for &it in &sides[side].loops[accesses.depth..] {
            terms.extend(Some((it, sign * fixed.coefficient(&it.index))).filter(|&(_, count)| count != 0));
            fixed = fixed.at(&it.index, &Linear::default());
        }
        rest = rest - fixed.times(sign);
    }
    let Some(gap) = rest.value() else { return vec![Finding::Symbolic(rest.expr())] };
    match terms[..] {
        [] => vec![Finding::Ziv { gap }],
        [(ours, coefficient), (theirs, opposite)] if std::ptr::eq(ours, theirs) && coefficient == -opposite => {
            let span = constant_range(ours).map(|[low, high]| high - low);
            vec![Finding::Siv { index: ours.index.clone(), coefficient, gap, span }]
        }
        _ => {
            let divisor = common_divisor(terms.iter().map(|&(_, count)| count));
            [Finding::Gcd { divisor, gap }].into_iter().chain(banerjee(&terms, gap)).collect()
        }
    }
}

/// The least and the most that the left side can be, with each index anywhere in its range.
fn banerjee(terms: &[(&Loop, i64)], gap: i64) -> Option<Finding> {
    let (mut least, mut most) = (0_i64, 0_i64);
    for &(it, count) in terms {
        let [low, high] = constant_range(it).filter(|[low, high]| low <= high)?;
        let (one, other) = (low.checked_mul(count)?, high.checked_mul(count)?);
        (least, most) = (least.checked_add(one.min(other))?, most.checked_add(one.max(other))?);
    }
    Some(Finding::Banerjee { least, most, gap })
}

fn constant_range(it: &Loop) -> Option<[i64; 2]> {
    let ends = Ends::of(it)?;
    Some([ends.low().integer()?, ends.high().integer()?])
}
