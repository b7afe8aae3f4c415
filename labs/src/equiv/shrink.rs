//! Makes an input on which two programs differ as simple as it can.

use do10_ir::{Type, Value};
use itertools::Itertools;

use super::runner::{Finding, Runner};
use super::supply::{self, Touch};
use super::trial::{Key, Style, Trial, converted, magnitude};

struct Shrinker<'a, 'p> {
    runner: &'a mut Runner<'p>,
    best: Trial,
    /// The values of `best`, scalars first.
    values: Vec<Touch>,
    /// A run that is only suspect will do if the first one was.
    accepts_suspect: bool,
    stop_at: u64,
}

pub(super) fn shrink(runner: &mut Runner, trial: Trial) -> Trial {
    let work = runner.work;
    let mut shrinker =
        Shrinker { runner, best: Trial::default(), values: Vec::new(), accepts_suspect: true, stop_at: u64::MAX };
    shrinker.offer(trial);
    shrinker.stop_at = work + shrinker.runner.pair.rules.effort + 100 * (shrinker.runner.work - work);
    if !shrinker.offer(Trial::default()) && shrinker.best.has_spare_input {
        shrinker.offer(Trial { has_spare_input: false, ..shrinker.best.clone() });
    }
    for _ in 0..4 {
        let before = shrinker.best.fixed.clone();
        shrinker.round();
        if shrinker.best.fixed == before {
            break;
        }
    }
    shrinker.best
}

impl Shrinker<'_, '_> {
    fn round(&mut self) {
        // Smaller scalars mean shorter loops, and so fewer elements to think about.
        self.simplify_each(|key| !matches!(key, Key::Element(..)));
        self.relocate();
        self.offer(Trial { filler: None, scalars: Style::Zero, elements: Style::Zero, ..self.best.clone() });
        let mut size = self.values.len();
        while size > 1 {
            for group in self.values.clone().chunks(size) {
                self.offer_all(group, Value::Int(0));
            }
            size /= 2;
        }
        self.simplify_each(|_| true);
    }

    /// A count or a subscript cannot shrink alone when it leads to the one element or READ that matters. So this makes
    /// it small and puts that value everywhere.
    fn relocate(&mut self) {
        let is_large = |touch: &&Touch| matches!(touch.value, Value::Int(n) if !(0..=1).contains(&n));
        let leads = self.values.iter().filter(is_large).filter(|touch| !matches!(touch.key, Key::Element(..)));
        for key in leads.map(|touch| touch.key).take(4).collect_vec() {
            let follows = |other: Key| other > key && matches!(other, Key::Element(..) | Key::Read(_));
            let data = self.values.iter().filter(|touch| follows(touch.key) && touch.value != Value::zero(touch.ty));
            let fillers = data.rev().map(|touch| touch.value).take(2).collect_vec();
            let mut kept = self.best.clone();
            kept.fixed.retain(|&other, _| !follows(other));
            let mut options = (0..2).cartesian_product(fillers);
            options.any(|(n, filler)| self.offer(Trial { filler: Some(filler), ..kept.with(key, Value::Int(n)) }));
        }
    }

    fn simplify_each(&mut self, wanted: impl Fn(Key) -> bool) {
        for key in self.values.iter().map(|touch| touch.key).filter(|&key| wanted(key)).collect_vec() {
            if self.is_spent() {
                break;
            }
            let Ok(index) = self.values.binary_search_by_key(&key, |touch| touch.key) else { continue };
            let touch = self.values[index].clone();
            if touch.value == Value::zero(touch.ty) {
                continue;
            }
            // Values that must be equal, such as two subscripts, can only shrink together.
            let equals = self.values.iter().filter(|other| other.value == touch.value).cloned().collect_vec();
            if !self.simplify(&[touch]) && equals.len() > 1 {
                self.simplify(&equals);
            }
        }
    }

    /// Gives a group of equal values the simplest that keeps the difference, and says whether that is a change.
    fn simplify(&mut self, group: &[Touch]) -> bool {
        let Touch { value, ty, .. } = group[0];
        let x = magnitude(value);
        let plain = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, 4.0].into_iter();
        let reals = [0.5, 0.1, 10.0, 1e10, 1e-10].into_iter().chain((0..4).map(|places| rounded(x, places)));
        let candidates = plain.chain(reals.filter(|_| ty.is_real())).map(|x| converted(Value::Double(x), ty));
        if candidates.take_while(|&candidate| candidate != value).any(|candidate| self.offer_all(group, candidate)) {
            return true;
        }
        let (Value::Int(first), Type::Integer | Type::Integer8) = (value, ty) else { return false };
        // The boundary between a value that keeps the difference and one, nearer zero, that does not.
        let (mut loses, mut keeps) = (0, first);
        while keeps.abs_diff(loses) > 1 {
            let middle = i64::midpoint(loses, keeps);
            if self.offer_all(group, Value::Int(middle)) { keeps = middle } else { loses = middle }
        }
        keeps != first
    }

    fn is_spent(&self) -> bool {
        self.runner.work > self.stop_at
    }

    fn offer_all(&mut self, group: &[Touch], value: Value) -> bool {
        if self.is_spent() {
            return false;
        }
        let mut trial = self.best.clone();
        let simpler =
            |touch: &Touch| if value == Value::Int(0) { Value::zero(touch.ty) } else { converted(value, touch.ty) };
        trial.fixed.extend(group.iter().map(|touch| (touch.key, simpler(touch))));
        // Copying the values is work, even if nothing is run.
        self.runner.work += trial.fixed.len() as u64;
        trial.fixed != self.best.fixed && self.offer(trial)
    }

    /// Takes the trial for the best so far, if the programs still differ on it.
    fn offer(&mut self, trial: Trial) -> bool {
        match self.runner.run(&trial) {
            Finding::Differs => self.accepts_suspect = false,
            Finding::Suspect if self.accepts_suspect => {}
            _ => return false,
        }
        self.values = self.runner.supply.values();
        self.best = Trial { fixed: supply::fixed(&self.values), ..trial };
        true
    }
}

/// To one more significant digit than `places`.
fn rounded(x: f64, places: usize) -> f64 {
    format!("{x:.places$e}").parse().unwrap_or(x)
}
