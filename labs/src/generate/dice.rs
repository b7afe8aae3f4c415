//! Random choices. None depends on the size of `usize`, so a browser makes the same ones.

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn chance(&mut self, percent: u32) -> bool {
        self.0.u32(..100) < percent
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    pub(crate) fn between(&mut self, low: i128, high: i128) -> i128 {
        self.0.i128(low..=high)
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// One of the choices, if there are any.
    pub(crate) fn among<'a, T: Clone + 'a>(&mut self, choices: impl Iterator<Item = &'a T>) -> Option<T> {
        let choices: Vec<&T> = choices.collect();
        (!choices.is_empty()).then(|| self.pick(&choices).clone())
    }

    /// An index, as likely as its weight says.
    pub(crate) fn weighted(&mut self, weights: &[u32]) -> usize {
        let mut left = self.0.u32(..weights.iter().sum::<u32>());
        let reaches = |&weight: &u32| left.checked_sub(weight).map(|rest| left = rest).is_none();
        weights.iter().position(reaches).expect("the roll is below the total")
    }
}
