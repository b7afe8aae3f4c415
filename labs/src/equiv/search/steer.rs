//! Makes new trials from kept ones.
//!
//! It nudges one value at a time, sees which comparisons move, and solves for the value that makes their operands equal
//! by the secant method (Korel, "Automated software test data generation", 1990).

use std::ops::ControlFlow::Continue;

use do10_ir::{Type, Value};

use super::{LONG_RUN, MOST_STEPS, Search, Step};
use crate::equiv::runner::Finding;
use crate::equiv::supply::Touch;
use crate::equiv::trace::{ABOVE, BELOW, EQUAL};
use crate::equiv::trial::{Key, Style, Trial, distance, magnitude, neighbour, pick, shifted};

const NUDGED_PER_TRIAL: usize = 16;
const ATTEMPTS_PER_PROBE: u8 = 6;

/// A probe of one side.
type Target = (usize, usize);

impl Search<'_> {
    /// Runs a kept trial with new data, and then with a few of its values changed.
    pub(super) fn mutate(&mut self) -> Step {
        let mut trial = self.any_kept();
        if self.rng.bool() {
            trial.elements = Trial::random(&mut self.rng).elements;
        }
        self.attempt(&trial)?;
        let touched = self.sample();
        for _ in 0..if touched.is_empty() { 0 } else { 4 } {
            let (key, ty, old) = pick(&mut self.rng, &touched);
            let (_, other_ty, other) = pick(&mut self.rng, &touched);
            let value = match self.rng.u8(..6) {
                0 if other_ty == ty => other,
                1 => neighbour(old, self.rng.bool(), ty),
                _ => {
                    let style = Style::any(&mut self.rng);
                    self.runner.supply.constants.draw(&mut self.rng, style, ty, 0)
                }
            };
            let changed = trial.with(key, value);
            if let Finding::Same = self.attempt(&changed)? {
                trial = changed;
            }
        }
        Continue(())
    }

    /// Some of the values that the last run used, in random order, and mostly not elements.
    fn sample(&mut self) -> Vec<(Key, Type, Value)> {
        let is_element = |touch: &Touch| matches!(touch.key, Key::Element(..));
        let odds = |touch| if is_element(touch) { u32::MAX } else { u32::MAX / 16 };
        let mut touched: Vec<_> = self.runner.supply.touched.iter().map(|t| (self.rng.u32(..odds(t)), t)).collect();
        touched.sort_by_key(|&(rank, _)| rank);
        touched.iter().take(NUDGED_PER_TRIAL).map(|(_, touch)| (touch.key, touch.ty, touch.value)).collect()
    }

    pub(super) fn integers(&mut self) -> Vec<(Key, Type, Value)> {
        let mut sample = self.sample();
        sample.retain(|&(key, ty, _)| ty.is_integer() && !matches!(key, Key::Element(..)));
        sample
    }

    /// Two comparisons that depend on the same two values cannot be met one at a time. This takes both for linear, and
    /// solves them together by Cramer's rule.
    pub(super) fn solve_two(&mut self) -> Step {
        let trial = self.any_kept();
        self.attempt(&trial)?;
        let (base, keys) = (self.distances(), self.integers());
        let &[first, second, ..] = &keys[..] else { return Continue(()) };
        let mut slopes = vec![[0.0; 2]; base.len()];
        for (n, (key, ty, value)) in [first, second].into_iter().enumerate() {
            self.attempt(&trial.with(key, shifted(value, 1.0, ty)))?;
            for (slope, &((side, probe), before)) in slopes.iter_mut().zip(&base) {
                slope[n] = self.runner.traces[side].nearest(probe).map_or(0.0, |after| after - before);
            }
        }
        let lines: Vec<_> =
            base.iter().zip(slopes).map(|(&(_, y), [a, b])| [a, b, -y]).filter(|l| l[..2] != [0.0; 2]).collect();
        for _ in 0..lines.len().min(3) {
            let ([a, b, p], [c, d, q]) = (pick(&mut self.rng, &lines), pick(&mut self.rng, &lines));
            let steps = [p * d - b * q, a * q - p * c].map(|numerator| numerator / (a * d - b * c));
            if steps.iter().all(|step| step.is_finite()) {
                let mut solved = trial.clone();
                let moves = [first, second].into_iter().zip(steps);
                solved.fixed.extend(moves.map(|((key, ty, value), step)| (key, shifted(value, step, ty))));
                self.attempt(&solved)?;
            }
        }
        Continue(())
    }

    /// Nudges each value of a trial, and follows the comparisons that move. A greedy exploration follows one for each
    /// value and keeps what it gains, so that many boundaries are met at once. Otherwise it follows those that have a
    /// side yet to be seen.
    pub(super) fn explore(&mut self, mut trial: Trial, is_greedy: bool) -> Step {
        self.attempt(&trial)?;
        let mut base = self.distances();
        for (key, ty, value) in self.sample() {
            if !self.has_effort() {
                break;
            }
            // The longer step finds what a division hides from the shorter.
            let far = if matches!(key, Key::Element(..)) || is_greedy { None } else { Some(1 << self.rng.u8(4..17)) };
            let sign = if self.rng.u8(..4) == 0 { -1.0 } else { 1.0 };
            for step in [1].into_iter().chain(far) {
                let size = if ty.is_real() { magnitude(value).abs().clamp(64.0, 1e30) / 64.0 } else { 1.0 };
                let nudged = shifted(value, sign * size * f64::from(step), ty);
                self.attempt(&trial.with(key, nudged))?;
                let moved = base.iter().filter_map(|&((side, probe), before)| {
                    let after = self.runner.traces[side].nearest(probe).filter(|&after| after != before)?;
                    Some(((side, probe), [(value, before), (nudged, after)]))
                });
                let mut moved: Vec<_> = moved.filter(|_| !ty.is_logical()).collect();
                if is_greedy && !moved.is_empty() {
                    moved = vec![pick(&mut self.rng, &moved)];
                }
                for (target @ (side, probe), points) in moved {
                    let is_open = self.coverage[side].sides[probe] & (BELOW | EQUAL | ABOVE) != BELOW | EQUAL | ABOVE;
                    let is_wanted = is_open && self.attempts[side][probe] < ATTEMPTS_PER_PROBE;
                    if !(is_wanted || is_greedy) || !self.has_effort() {
                        continue;
                    }
                    self.attempts[side][probe] += u8::from(is_wanted);
                    let root = self.solve(&trial, key, ty, target, points, is_wanted)?;
                    let mut choices = [neighbour(root, false, ty), neighbour(root, true, ty), root];
                    choices.swap(2, pick(&mut self.rng, &[0, 1, 2, 2, 2]));
                    let mut finding = Finding::Suspect;
                    for value in choices {
                        finding = self.attempt_far(&trial.with(key, value), is_wanted)?;
                    }
                    if is_greedy && let Finding::Same = finding {
                        (trial, base) = (trial.with(key, choices[2]), self.distances());
                    }
                }
            }
        }
        Continue(())
    }

    /// The value that comes nearest to making a comparison's operands equal, from two points on its graph.
    fn solve(
        &mut self,
        trial: &Trial,
        key: Key,
        ty: Type,
        target: Target,
        mut points: [(Value, f64); 2],
        is_wanted: bool,
    ) -> Step<Value> {
        let (side, probe) = target;
        let most_steps = if is_wanted { 12 } else { 3 };
        let mut reach = 1.0;
        for _ in 0..most_steps {
            // The secant method, from the point that is nearer to the boundary.
            points.sort_by(|(_, a), (_, b)| a.abs().total_cmp(&b.abs()));
            let [(x0, y0), (x1, y1)] = points;
            let step = -y0 * distance(x1, x0) / (y1 - y0) * reach;
            let x = shifted(x0, step, ty);
            if !step.is_finite() || x == x0 || x == x1 {
                break;
            }
            self.attempt_far(&trial.with(key, x), is_wanted)?;
            match self.runner.traces[side].nearest(probe) {
                Some(y) if y != y0 && y.abs() < y1.abs() => (points[1], reach) = ((x, y), 1.0),
                // It overshot, or went where the comparison is not made.
                _ => reach /= 4.0,
            }
        }
        let [(x0, y0), (x1, y1)] = points;
        Continue(if y1.abs() < y0.abs() { x1 } else { x0 })
    }

    /// Runs a trial, and if it is worth it lets the original run on well past the usual limit.
    fn attempt_far(&mut self, trial: &Trial, is_worth_it: bool) -> Step<Finding> {
        let finding = self.attempt(trial)?;
        if !is_worth_it || self.long_runs == 0 || self.runner.original.cost.executed < self.runner.steps {
            return Continue(finding);
        }
        self.long_runs -= 1;
        let (usual, work) = (self.runner.steps, self.runner.work);
        self.runner.steps = (usual * LONG_RUN).min(MOST_STEPS);
        let finding = self.attempt(trial)?;
        self.runner.steps = usual;
        self.budget += (self.runner.work - work) / 2;
        Continue(finding)
    }

    fn distances(&self) -> Vec<(Target, f64)> {
        let traces = self.runner.traces.iter().enumerate();
        let probes =
            traces.flat_map(|(side, trace)| trace.probed.iter().map(move |&n| ((side, n), trace.probes[n].nearest)));
        probes.collect()
    }
}
