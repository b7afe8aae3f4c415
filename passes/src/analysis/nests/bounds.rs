//! A loop's range, as inequalities.

use do10_ir::nests::{Expr, Linear, Loop};

use super::omega::Constraints;
use super::system::{Owner, System};

/// The index is at least each of `lows`, and at most each of `highs`, whichever way it runs.
#[derive(Clone, Debug)]
pub struct Ends {
    pub lows: Vec<Linear>,
    pub highs: Vec<Linear>,
    pub step: i64,
}

impl Ends {
    /// There are none unless the step is a constant.
    pub fn of(it: &Loop) -> Option<Ends> {
        let step = it.step.integer().filter(|&step| step != 0)?;
        let (low, high) = if step > 0 { (&it.first, &it.last) } else { (&it.last, &it.first) };
        Some(Ends { lows: arguments(low, "max"), highs: arguments(high, "min"), step })
    }

    /// Each is at least zero on every trip.
    pub(crate) fn inequalities(&self, index: &str) -> Vec<Linear> {
        let above = self.lows.iter().map(|low| Linear::name(index) - low.clone());
        above.chain(self.highs.iter().map(|high| high.clone() - Linear::name(index))).collect()
    }

    /// Gives a loop this range.
    pub(crate) fn apply_to(&self, it: &mut Loop) {
        let [low, high] = [self.low(), self.high()];
        (it.first, it.last) = if self.step > 0 { (low, high) } else { (high, low) };
    }

    pub fn low(&self) -> Expr {
        extreme("max", &self.lows)
    }

    pub fn high(&self) -> Expr {
        extreme("min", &self.highs)
    }

    pub fn all(&self) -> impl Iterator<Item = &Linear> {
        self.lows.iter().chain(&self.highs)
    }
}

fn arguments(bound: &Expr, intrinsic: &str) -> Vec<Linear> {
    match bound {
        Expr::Call(name, args) if name == intrinsic => args.iter().flat_map(|arg| arguments(arg, intrinsic)).collect(),
        _ => vec![Linear::of(bound)],
    }
}

fn extreme(intrinsic: &str, bounds: &[Linear]) -> Expr {
    match bounds {
        [only] => only.expr(),
        _ => {
            let call = Expr::Call(intrinsic.into(), bounds.iter().map(Linear::expr).collect());
            call.integer().map_or(call, Expr::Integer)
        }
    }
}

/// Whether `claim` is at least zero wherever all the `facts` are. Equal terms must have equal values.
pub(crate) fn always_holds<'a>(claim: &Linear, facts: impl IntoIterator<Item = &'a Linear>) -> bool {
    let (mut system, opposite) = (System::default(), claim.clone().times(-1) - 1);
    for fact in facts {
        let row = system.row(fact, |_| Owner::Both);
        system.require_at_least_zero(row);
    }
    let row = system.row(&opposite, |_| Owner::Both);
    system.solve_with(&Constraints { equations: Vec::new(), inequalities: vec![row] }) == Ok(None)
}
