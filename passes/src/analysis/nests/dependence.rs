//! Dependences: two accesses to one element, of which one at least is a write (Allen and Kennedy, chapters 2 and 3).
//!
//! The two subscripts must be equal, and each access must lie within the bounds of its loops. Each direction, `<`, `=`
//! or `>`, is one more constraint. They are added a loop at a time, outermost first, for as long as there is a
//! solution.

use do10_ir::nests::{Expr, Linear, Loop};
use itertools::Itertools;
use smol_str::SmolStr;

use super::accesses::{Access, Accesses};
use super::bounds::Ends;
use super::omega::{Constraints, Row, value_of};
use super::quick::{self, Attempt};
use super::system::{Owner, System, add, difference};

/// How the sink's trip of a loop compares with the source's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    /// `<`: the sink's is later.
    Later,
    Same,
    Earlier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Flow,
    Anti,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Ziv,
    Siv,
    Gcd,
    Banerjee,
    Exact,
}

#[derive(Clone, Debug)]
pub struct Dependence<'a, 'n> {
    pub source: &'a Access<'n>,
    pub sink: &'a Access<'n>,
    pub vectors: Vec<Vector>,
    /// Why it is only assumed, if it is: a clause in which `backticks` mark code.
    pub doubt: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Vector {
    /// For each loop round both accesses, outermost first.
    pub directions: Vec<Direction>,
    solution: Option<Row>,
}

/// Two trips that touch one element.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The values of the indices, at the source and at the sink.
    pub trips: [Vec<(SmolStr, i64)>; 2],
    pub element: String,
    /// The values of such things as `n` for which this happens.
    pub given: Vec<(Expr, i64)>,
}

/// The question whether two accesses can meet, and the answer.
pub struct Pair<'a, 'n> {
    pub sides: [&'a Access<'n>; 2],
    /// What the quick tests made of each subscript.
    pub attempts: Vec<Attempt>,
    pub decided_by: Test,
    /// From the first to the second, and back.
    pub dependences: Vec<Dependence<'a, 'n>>,
    accesses: &'a Accesses<'n>,
    system: System,
    doubt: Option<String>,
}

impl<'n> Accesses<'n> {
    /// Each two accesses to one variable, of which one writes. A write is also paired with itself.
    pub fn pairs(&self) -> impl Iterator<Item = Pair<'_, 'n>> {
        let changed = self.all.iter().filter(|access| self.assigned.contains(access.name));
        // A statement that reads one element twice has the same dependences twice.
        let distinct = changed.unique_by(|access| (&access.path, access.reference, access.writes)).collect_vec();
        let pairs = distinct.into_iter().combinations_with_replacement(2).map(|pair| [pair[0], pair[1]]);
        pairs
            .filter(|[one, other]| one.name == other.name && (one.writes || other.writes))
            .map(|sides| Pair::test(self, sides))
    }

    pub fn dependences(&self) -> impl Iterator<Item = Dependence<'_, 'n>> {
        self.pairs().flat_map(|pair| pair.dependences)
    }
}

impl<'a, 'n> Pair<'a, 'n> {
    fn test(accesses: &'a Accesses<'n>, sides: [&'a Access<'n>; 2]) -> Pair<'a, 'n> {
        let attempts = quick::attempts(accesses, sides);
        let refuted = attempts.iter().find_map(Attempt::refuted_by);
        let mut pair = Pair {
            sides,
            attempts,
            decided_by: refuted.unwrap_or(Test::Exact),
            dependences: Vec::new(),
            accesses,
            system: System::default(),
            doubt: None,
        };
        if refuted.is_none() {
            pair.set_up();
            let mut vectors = Vec::new();
            pair.refine(&mut vec![Direction::Same; accesses.depth], &Constraints::default(), &mut vectors);
            pair.decided_by =
                quick::sufficient(&pair.attempts, pair.common().len(), vectors.len()).unwrap_or(Test::Exact);
            pair.orient(vectors);
        }
        pair
    }

    /// The loops round both.
    pub fn common(&self) -> &'a [&'n Loop] {
        let [one, other] = self.sides.map(|side| &side.loops);
        &one[..one.iter().zip(other).take_while(|&(&a, &b)| std::ptr::eq(a, b)).count()]
    }

    /// A sum as one of the accesses sees it. One that is not affine has no row, and leaves a doubt.
    fn row(&mut self, sum: &Linear, side: usize) -> Option<Row> {
        let indices = &self.accesses.indices;
        if let Some(term) = self.accesses.not_affine(sum) {
            let problem = if matches!(term, Expr::Name(_)) { "changes within the loop" } else { "is not affine" };
            self.doubt.get_or_insert_with(|| format!("`{term}` {problem}"));
            return None;
        }
        Some(self.system.row(sum, |term| match term {
            Expr::Name(name) if indices.contains(name) => Owner::Side(side),
            _ => Owner::Both,
        }))
    }

    /// The subscripts are equal, and each access lies within the bounds of its loops.
    fn set_up(&mut self) {
        for (ours, theirs) in self.sides[0].subscripts.iter().zip(&self.sides[1].subscripts) {
            if let Some((ours, theirs)) = self.row(ours, 0).zip(self.row(theirs, 1)) {
                self.system.require_zero(difference(ours, &theirs));
            }
        }
        for side in 0..2 {
            // The loops round the whole run stand still, so their bounds are needed only once.
            for (depth, &it) in self.sides[side].loops.iter().enumerate().skip(side * self.accesses.depth) {
                let is_stale = |bound: &Expr| self.accesses.assigned_outside.iter().any(|name| bound.mentions(name));
                if depth >= self.accesses.depth || ![&it.first, &it.last].into_iter().any(is_stale) {
                    self.bound(it, side);
                }
            }
        }
    }

    fn bound(&mut self, it: &Loop, side: usize) {
        let Some(ends) = Ends::of(it) else {
            self.system.column(&Expr::Name(it.index.clone()), Owner::Side(side));
            self.doubt.get_or_insert_with(|| format!("the step `{}` is not a constant", it.step));
            return;
        };
        self.row(&Linear::name(&it.index), side);
        for inequality in ends.inequalities(&it.index) {
            if let Some(row) = self.row(&inequality, side) {
                self.system.require_at_least_zero(row);
            }
        }
        // `i = first + step * trips`
        if ends.step.abs() > 1
            && let Some(mut row) = self.row(&(Linear::name(&it.index) - Linear::of(&it.first)), side)
        {
            add(&mut row, self.system.column(&Expr::Name(it.index.clone()), Owner::Trips(side)), -ends.step);
            self.system.require_zero(row);
        }
    }

    /// How far the second access's index is past the first's, in the direction of its step.
    fn gap(&self, it: &Loop) -> Row {
        let (mut row, sign) = (Row::from_slice(&[0]), it.step.integer().map_or(1, i64::signum));
        for (side, count) in [(0, -sign), (1, sign)] {
            let is_own = |(term, owner): &(Expr, Owner)| term.is_name(&it.index) && *owner == Owner::Side(side);
            if let Some(nth) = self.system.unknowns.iter().position(is_own) {
                add(&mut row, nth + 1, count);
            }
        }
        row
    }

    fn constrain(&self, constraints: &mut Constraints, it: &Loop, direction: Direction) {
        let mut gap = self.gap(it);
        match direction {
            Direction::Same => return constraints.equations.push(gap),
            // A step that may have either sign leaves the order open, but two trips never share a value of the index.
            _ if it.step.integer().is_none() && self.can_be_apart(constraints, &gap) => return,
            Direction::Later => {}
            Direction::Earlier => gap.iter_mut().for_each(|count| *count = -*count),
        }
        gap[0] -= 1;
        constraints.inequalities.push(gap);
    }

    fn can_be_apart(&self, constraints: &Constraints, gap: &Row) -> bool {
        [1, -1].into_iter().any(|sign| {
            let (mut tried, mut row) = (constraints.clone(), gap.iter().map(|count| sign * count).collect::<Row>());
            row[0] -= 1;
            tried.inequalities.push(row);
            !matches!(self.system.solve_with(&tried), Ok(None))
        })
    }

    /// Tries each direction for the next loop in, unless those chosen so far have no solution.
    fn refine(&mut self, directions: &mut Vec<Direction>, so_far: &Constraints, found: &mut Vec<Vector>) {
        let solution = match self.system.solve_with(so_far) {
            Ok(None) => return,
            Ok(solution) => solution,
            Err(_) => {
                self.doubt.get_or_insert_with(|| "the exact test reached its limit".into());
                None
            }
        };
        let Some(&it) = self.common().get(directions.len()) else {
            found.push(Vector { directions: directions.clone(), solution });
            return;
        };
        for direction in [Direction::Later, Direction::Same, Direction::Earlier] {
            let mut constraints = so_far.clone();
            self.constrain(&mut constraints, it, direction);
            directions.push(direction);
            self.refine(directions, &constraints, found);
            directions.pop();
        }
    }

    /// A dependence runs from the access that comes first. So a vector that starts with `>` is turned round.
    fn orient(&mut self, vectors: Vec<Vector>) {
        let [first, second] = self.sides;
        let (mut onward, mut back) = (Vec::new(), Vec::new());
        for mut vector in vectors {
            match vector.carrier().map(|depth| vector.directions[depth]) {
                None if first.path == second.path => {}
                None | Some(Direction::Later) => onward.push(vector),
                _ if std::ptr::eq(first, second) => {}
                _ => {
                    vector.directions.iter_mut().for_each(|direction| *direction = direction.reversed());
                    back.insert(0, vector);
                }
            }
        }
        for (source, sink, vectors) in [(first, second, onward), (second, first, back)] {
            if !vectors.is_empty() {
                self.dependences.push(Dependence { source, sink, vectors, doubt: self.doubt.clone() });
            }
        }
    }

    /// 1 if the dependence runs from the first access to the second, and otherwise -1.
    fn sense(&self, dependence: &Dependence) -> i64 {
        if std::ptr::eq(dependence.source, self.sides[0]) { 1 } else { -1 }
    }

    /// The trips from source to sink in each loop, if they are always the same.
    pub fn distance(&self, dependence: &Dependence) -> Option<Vec<i64>> {
        let [Vector { directions, solution: Some(solution) }] = &dependence.vectors[..] else { return None };
        let (sense, mut within) = (self.sense(dependence), Constraints::default());
        let levels = || self.common().iter().zip(directions);
        for (it, &direction) in levels() {
            self.constrain(&mut within, it, if sense > 0 { direction } else { direction.reversed() });
        }
        let trips = levels().map(|(it, &direction)| {
            if direction == Direction::Same {
                return Some(0);
            }
            let (gap, step) = (value_of(&self.gap(it), solution).ok()?, it.step.integer()?.abs());
            let can_differ = |sign: i64| {
                let (mut constraints, mut beyond) = (within.clone(), self.gap(it));
                beyond[0] -= gap + sign;
                constraints.inequalities.push(beyond.into_iter().map(|count| count * sign).collect());
                self.system.solve_with(&constraints) != Ok(None)
            };
            (gap % step == 0 && !can_differ(1) && !can_differ(-1)).then(|| sense * gap / step)
        });
        trips.collect()
    }

    /// There is none if the dependence is only assumed, or rests on such a term as `n*n`, which cannot have every
    /// value.
    pub fn witness(&self, dependence: &Dependence, vector: &Vector) -> Option<Witness> {
        let solution = vector.solution.as_ref().filter(|_| dependence.doubt.is_none())?;
        let values = || self.system.unknowns.iter().zip(&solution[1..]);
        let value = |term: &Expr, side| {
            let is_own = |owner: Owner| owner == Owner::Both || owner == Owner::Side(side);
            values().find(|((known, owner), _)| known == term && is_own(*owner)).map(|(_, &value)| value)
        };
        let sides = if self.sense(dependence) > 0 { [0, 1] } else { [1, 0] };
        let trip = |side: usize| {
            let index = |it: &&Loop| Some((it.index.clone(), value(&Expr::Name(it.index.clone()), side)?));
            self.sides[side].loops.iter().map(index).collect::<Option<Vec<_>>>()
        };
        let known = |expr: &Expr| value(expr, sides[0]).map(Expr::Integer);
        let element = match dependence.source.reference {
            Expr::Element(name, list) => {
                let subscripts = list.iter().map(|subscript| subscript.replaced(&known).integer().map(Expr::Integer));
                Expr::Element(name.clone(), subscripts.collect::<Option<_>>()?)
            }
            scalar => scalar.clone(),
        };
        let given =
            values().filter(|((_, owner), _)| *owner == Owner::Both).map(|((term, _), &value)| (term.clone(), value));
        let given = given.collect_vec();
        let is_free = |term: &Expr| matches!(term, Expr::Name(_) | Expr::Fixed(_) | Expr::Element(..));
        // Any other term is worked out from those, and must agree.
        for (term, claimed) in given.iter().filter(|(term, _)| !is_free(term)) {
            if term.replaced(&|part| known(part).filter(|_| part != term)).integer() != Some(*claimed) {
                return None;
            }
        }
        Some(Witness {
            trips: [trip(sides[0])?, trip(sides[1])?],
            element: element.to_string(),
            given: given.into_iter().filter(|(term, _)| is_free(term)).collect(),
        })
    }
}

impl Dependence<'_, '_> {
    pub fn kind(&self) -> Kind {
        match (self.source.writes, self.sink.writes) {
            (true, true) => Kind::Output,
            (true, false) => Kind::Flow,
            (false, _) => Kind::Anti,
        }
    }

    /// "the flow dependence from `b(i, j)` on line 3 to `b(i - 1, j + 1)` on line 3"
    pub fn named(&self) -> String {
        let (kind, source, sink) = (self.kind().name(), self.source, self.sink);
        let ends = match source.line == sink.line {
            true => format!("from `{}` to `{}` on line {}", source.reference, sink.reference, sink.line),
            false => format!(
                "from `{}` on line {} to `{}` on line {}",
                source.reference, source.line, sink.reference, sink.line
            ),
        };
        match &self.doubt {
            Some(doubt) => format!("the {kind} dependence {ends}, which is assumed since {doubt}"),
            None => format!("the {kind} dependence {ends}"),
        }
    }
}

impl Vector {
    /// The depth of the loop that carries it, from 0. With none, it is *loop-independent*.
    pub fn carrier(&self) -> Option<usize> {
        self.directions.iter().position(|&direction| direction != Direction::Same)
    }
}

impl Direction {
    pub fn reversed(self) -> Direction {
        match self {
            Direction::Later => Direction::Earlier,
            Direction::Same => Direction::Same,
            Direction::Earlier => Direction::Later,
        }
    }

    pub fn sign(self) -> char {
        match self {
            Direction::Later => '<',
            Direction::Same => '=',
            Direction::Earlier => '>',
        }
    }
}

/// `(<, =)`
pub fn spelt(directions: &[Direction]) -> String {
    format!("({})", directions.iter().map(|direction| direction.sign()).format(", "))
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Flow => "flow",
            Kind::Anti => "anti",
            Kind::Output => "output",
        }
    }
}

impl Test {
    pub fn name(self) -> &'static str {
        match self {
            Test::Ziv => "ZIV",
            Test::Siv => "SIV",
            Test::Gcd => "GCD",
            Test::Banerjee => "Banerjee",
            Test::Exact => "exact",
        }
    }
}
