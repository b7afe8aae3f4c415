//! Counted loops, in each of the shapes that people write them.

use super::expression::{Range, Term, Ty};
use super::scope::{MEDIUM, Role, Var};
use super::{Generator, Kind};

/// The most times that any statement may run in one call of its routine.
const MOST_TRIPS: i128 = 250;

struct Count {
    ty: Ty,
    from: Term,
    to: Term,
    step: Term,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Do,
    DoWhile,
    TestAtTop,
    TestAtBottom,
}

impl Generator {
    pub(super) fn can_loop(&self, trips: i128) -> Option<()> {
        self.can_nest().filter(|()| self.body.trips * trips <= MOST_TRIPS)
    }

    pub(super) fn counted_loop(&mut self) -> Option<()> {
        let is_bound = |var: &Var| var.ty.is_integer() && var.range.1 <= 12 && (var.role != Role::Counter || var.held);
        let low = self.var_or(|var| is_bound(var) && var.range.0 >= -2, 20, &[1, 1, 1, 0, 0, 2]);
        let high = self.var_or(is_bound, 60, &[0, 1, 2, 3, 4, 4, 5, 6, 8]);
        let ty = if self.dice.chance(10) { Ty::Wide } else { low.ty.max(high.ty) };
        let size = self.var_or(|var| var.name == "step", 30, &[1, 1, 1, 1, 2, 3]);
        if !high.range.within(MEDIUM) || self.dice.chance(75) {
            return self.count(Count { ty, from: low, to: high, step: size });
        }
        let step = match size.range {
            Range(1, 3) if self.is_fortran() && self.dice.chance(50) => {
                Term::atom("sign(step, a)".into(), Ty::Integer, Range(-3, 3))
            }
            Range(least, most) => Term::atom(format!("(-{})", size.text), Ty::Integer, Range(-most, -least)),
        };
        self.count(Count { ty, from: high, to: low, step })
    }

    /// Now and then a variable that suits, and otherwise one of the numbers.
    fn var_or(&mut self, suits: impl Fn(&Var) -> bool, percent: u32, numbers: &[i128]) -> Term {
        self.var(suits).filter(|_| self.dice.chance(percent)).map(|var| var.term()).unwrap_or_else(|| {
            let n = self.dice.pick(numbers);
            self.literal(n, Ty::Integer)
        })
    }

    /// A few trips next to where a multiple of the index, or the index itself, would overflow.
    pub(super) fn extreme_loop(&mut self) -> Option<()> {
        let (ty, bits) =
            self.dice.pick(&[(Ty::Integer, 29), (Ty::Integer, 31), (Ty::Wide, 61), (Ty::Wide, 62), (Ty::Wide, 63)]);
        let last = if bits % 32 == 31 { (1 << bits) - 3 } else { (1 << bits) + 1 };
        let sign = self.dice.pick(&[1, 1, -1]);
        let [from, to, step] = [last - 4, last, 1].map(|n| self.literal(sign * n, ty));
        self.count(Count { ty, from, to, step })
    }

    fn count(&mut self, count: Count) -> Option<()> {
        let Count { ty, from, to, step } = &count;
        let shapes = match self.kind {
            _ if step.range.has_zero() => &[Shape::Do][..],
            Kind::Fortran => &[Shape::Do, Shape::Do, Shape::Do, Shape::DoWhile, Shape::TestAtTop, Shape::TestAtBottom],
            _ => &[Shape::TestAtTop, Shape::TestAtBottom],
        };
        let shape = self.dice.pick(shapes);
        // The values that the index has in the body. The first is there even if the body cannot run.
        let ends = [(step.range.1 > 0).then_some(to.range.1), (step.range.0 < 0).then_some(to.range.0)];
        let range = Range::around(ends.into_iter().flatten().chain([from.range.0, from.range.1]));
        let trips = range.count();
        self.can_loop(trips)?;

        let (index, follower) = (self.counter("i", *ty), self.follower(trips));
        let (top, next, done) = (self.new_label(), self.new_label(), self.new_label());
        let (goes_on, stops) = self.tests(&index, &count, shape);
        if shape == Shape::Do {
            let step = if step.text == "1" { String::new() } else { format!(", {}", step.text) };
            self.line(format!("do {index} = {}, {}{step}", from.text, to.text));
        } else {
            self.line(format!("{index} = {}", from.text));
        }
        match shape {
            Shape::Do => {}
            Shape::DoWhile => self.line(format!("do while ({goes_on})")),
            Shape::TestAtTop | Shape::TestAtBottom => self.place(top),
        }
        if !self.is_fortran() && self.dice.chance(10) {
            self.phis();
        }
        if shape == Shape::TestAtTop {
            self.goto_if(&stops, done);
        }

        self.body.trips *= trips;
        self.body.ways_out.extend([next, done]);
        let body = |this: &mut Self| this.holding(&index, range, |this| this.loop_body(&index, next, follower));
        // A loop that runs from 1 to n guards a division by n.
        let is_guard = shape != Shape::TestAtBottom && from.range.0 >= 1 && step.range.0 > 0;
        match self.var(|var| var.name == to.text && var.role == Role::Private && is_guard && var.range.1 >= 1) {
            Some(var) if self.dice.chance(50) => self.holding(&var.name, Range(1, var.range.1), body),
            _ => body(self),
        }
        self.body.ways_out.truncate(self.body.ways_out.len() - 2);
        if shape != Shape::Do {
            self.indented(|this| this.advance(&index, step));
        }
        self.body.trips /= trips;

        match shape {
            Shape::Do | Shape::DoWhile => self.line("end do"),
            Shape::TestAtTop => self.line(self.goto(top)),
            Shape::TestAtBottom => self.goto_if(&goes_on, top),
        }
        self.place(done);
        if self.dice.chance(20) {
            self.line(format!("s = s + mod({index}, {})", self.literal(1000, *ty).text));
        }
        Some(())
    }

    /// The condition for going on, and its opposite.
    fn tests(&mut self, index: &str, Count { from, to, step, .. }: &Count, shape: Shape) -> (String, String) {
        let is_exact = [from, to, step].iter().all(|term| term.range.count() == 1) && step.range.size() == 1;
        let is_ahead = (to.range.0 - from.range.0) * step.range.0 >= i128::from(shape == Shape::TestAtBottom);
        let tests = match self.dice.below(6) {
            0 if is_exact && is_ahead => ["/=", "==", "/=", "=="],
            1 | 2 if step.range.0 > 0 => ["<", ">=", ">", "<="],
            1 | 2 => [">", "<=", "<", ">="],
            _ if step.range.0 > 0 => ["<=", ">", ">=", "<"],
            _ => [">=", "<", "<=", ">"],
        };
        let to = &to.text;
        if self.dice.chance(80) {
            (format!("{index} {} {to}", tests[0]), format!("{index} {} {to}", tests[1]))
        } else {
            (format!("{to} {} {index}", tests[2]), format!("{to} {} {index}", tests[3]))
        }
    }

    /// Starts a second induction variable, and gives its name, its step and its range in the body.
    fn follower(&mut self, trips: i128) -> Option<(String, Term, Range)> {
        if !self.dice.chance(35) {
            return None;
        }
        let wraps = !self.is_fortran() && self.has_extremes && self.dice.chance(30);
        let (ty, start) =
            if wraps { (Ty::Wide, self.number_in(Range::WRAPPED)) } else { (Ty::Integer, self.dice.between(0, 3)) };
        let (name, step) = (self.counter("j", ty), self.dice.pick(&[1, 1, 2, 4, -1, -3]));
        self.line(format!("{name} = {start}"));
        let range = if wraps { Range::WRAPPED } else { Range::around([start, start + 2 * step * trips]) };
        Some((name, self.literal(step, Ty::Integer), range))
    }

    fn loop_body(&mut self, index: &str, next: u32, follower: Option<(String, Term, Range)>) {
        self.indented(|this| match &follower {
            None => {
                this.work_on(index);
                this.place(next);
            }
            Some((name, step, range)) => this.holding(name, *range, |this| {
                // Early, late or both. A `cycle` may pass the late one by.
                let (early, late) = this.dice.pick(&[(true, false), (false, true), (false, true), (true, true)]);
                let is_skipped = this.dice.chance(30);
                if early {
                    this.advance(name, step);
                }
                let counter = this.dice.pick(&[index, name, name]);
                this.work_on(counter);
                if late && is_skipped {
                    this.advance(name, step);
                }
                this.place(next);
                if late && !is_skipped {
                    this.advance(name, step);
                }
            }),
        });
    }

    /// A block that is likely to hold a linear function of the counter, for strength reduction to find, and may hold
    /// a division that code motion must leave alone.
    fn work_on(&mut self, counter: &str) {
        let bound = self.var(|var| var.held && var.role == Role::Private && !var.range.has_zero());
        if let Some(bound) = bound.filter(|_| self.dice.chance(50)) {
            let quotient = self.guarded_quotient(&bound.term());
            self.line(format!("s = s + {}", quotient.operand()));
        } else if self.dice.chance(12) {
            self.guard();
        }
        // A wide counter that does nothing else tempts test replacement to scale a bound that would wrap.
        let counter = self.var(|var| var.name == counter).expect("it is in scope").term();
        let (has_product, has_no_more) = if counter.ty == Ty::Wide { (85, 70) } else { (55, 30) };
        if self.dice.chance(has_product) {
            let factor = match self.var(|var| var.role == Role::Private && var.ty.is_integer()) {
                Some(var) if self.dice.chance(25) => var.term(),
                _ => {
                    let (n, is_large) = (self.dice.pick(&[2, 3, 4, 4, 8, -2, -4]), !counter.range.within(MEDIUM));
                    self.literal(n, if is_large { Ty::Wide } else { Ty::Integer })
                }
            };
            let mut term = self.arithmetic(counter, "*", factor);
            if self.dice.chance(40) {
                let offset = self.expression(Ty::Integer, 0);
                term = self.arithmetic(term, "+", offset);
            }
            self.body.seen.push(term.clone());
            if self.dice.chance(50) {
                self.keep(term);
            } else {
                let term = self.reduced(term, MEDIUM);
                self.line(format!("s = s + {}", term.operand()));
            }
            if self.dice.chance(has_no_more) {
                return;
            }
        }
        self.block(4);
    }

    fn advance(&mut self, counter: &str, step: &Term) {
        let negative = step.text.trim_matches(['(', ')']).strip_prefix('-');
        match negative.filter(|_| self.dice.chance(80)) {
            Some(size) => self.line(format!("{counter} = {counter} - {size}")),
            None if self.dice.chance(15) => self.line(format!("{counter} = {} + {counter}", step.operand())),
            None => self.line(format!("{counter} = {counter} + {}", step.operand())),
        }
    }
}
