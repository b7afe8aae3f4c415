//! A perfect nest of assignments to arrays, with the dependences that the exact test finds in it.

use std::fmt::Display;

use do10_ir::nests::{self as source, Expr, Linear};
use do10_ir::{Program, Storage};
use do10_passes::analysis::nests::{self as analysis, Accesses, Direction, Kind, Witness, spelt};
use itertools::Itertools;

/// More would be too much to work by hand.
const MOST_LOOPS: usize = 4;
const MOST_STATEMENTS: usize = 9;
/// Below this, no sum of products of a nest's numbers overflows.
const LARGEST_NUMBER: i64 = 1_000_000;

pub(crate) struct Nest {
    /// Outermost first. Each has a step of 1.
    pub loops: Vec<Loop>,
    /// The line of each statement. The first is S1.
    pub lines: Vec<usize>,
    /// In the order in which one trip makes them. A statement that reads an element twice has one access for it.
    pub accesses: Vec<Access>,
    pub dependences: Vec<Dependence>,
}

pub(crate) struct Loop {
    pub index: String,
    /// Its first and last values, if they are constants.
    pub range: Option<[i64; 2]>,
}

pub(crate) struct Access {
    /// Counting from 0.
    pub statement: usize,
    pub array: String,
    /// `a(i - 1, j)`
    pub text: String,
    pub writes: bool,
    pub subscripts: Vec<Subscript>,
}

#[derive(Clone, serde::Serialize, Debug)]
pub(crate) struct Subscript {
    /// One for each loop.
    pub coefficients: Vec<i64>,
    pub constant: i64,
}

/// Two accesses with several direction vectors have one of these for each.
pub(crate) struct Dependence {
    /// Places in the list of accesses.
    pub source: usize,
    pub sink: usize,
    pub kind: Kind,
    pub directions: Vec<Direction>,
    pub distance: Option<Vec<i64>>,
    witness: Option<Witness>,
}

impl Nest {
    /// The program's first nest of this sort.
    pub(crate) fn of(program: &Program) -> Option<Nest> {
        let found = program.current_nests().nests;
        let mut tops = found.iter().flat_map(|nest| (0..nest.body.len()).map(move |nth| (nest, nth)));
        tops.find_map(|(nest, nth)| Nest::at(program, nest, nth))
    }

    fn at(program: &Program, whole: &source::Nest, nth: usize) -> Option<Nest> {
        let (mut loops, mut body) = (Vec::new(), &whole.body[nth..=nth]);
        while let [only] = body
            && let Some(it) = only.as_loop()
        {
            if it.step.integer() != Some(1) {
                return None;
            }
            let range = it.first.integer().zip(it.last.integer()).map(<[i64; 2]>::from);
            loops.push(Loop { index: it.index.to_string(), range: range.filter(|ends| ends.iter().all(is_small)) });
            body = &it.body;
        }
        let sets_element = |node: &source::Node| matches!(node.kind, source::Kind::Assign(Expr::Element(..), _));
        let lines = body.iter().map(|node| node.line).dedup().collect_vec();
        let is_plain = body.iter().all(sets_element) && lines.len() == body.len();
        if !is_plain || !(1..=MOST_LOOPS).contains(&loops.len()) || !(1..=MOST_STATEMENTS).contains(&lines.len()) {
            return None;
        }

        let (mut nest, found) =
            (Nest { loops, lines, accesses: Vec::new(), dependences: Vec::new() }, Accesses::of(whole, &[nth]));
        let routine = &program[whole.routine];
        for access in found.all.iter().filter(|access| !access.subscripts.is_empty()) {
            // An array that shares its storage has dependences that its name does not show.
            if routine[routine.lookup(access.name)?].storage != Storage::Local {
                return None;
            } else if nest.place_of(access).is_none() {
                nest.accesses.push(nest.access(access)?);
            }
        }
        nest.add_dependences(&found)?;
        Some(nest)
    }

    fn access(&self, found: &analysis::Access) -> Option<Access> {
        Some(Access {
            statement: *found.path.last()?,
            array: found.name.to_string(),
            text: found.reference.to_string(),
            writes: found.writes,
            subscripts: found.subscripts.iter().map(|sum| self.subscript(sum)).collect::<Option<_>>()?,
        })
    }

    /// `None` if anything but the indices and constants is in it.
    fn subscript(&self, sum: &Linear) -> Option<Subscript> {
        let coefficients = self.indices().map(|index| sum.coefficient(index)).collect_vec();
        let constant = self.indices().fold(sum.clone(), |rest, index| rest.at(index, &Linear::default())).value()?;
        let fits = coefficients.iter().chain([&constant]).all(is_small);
        fits.then_some(Subscript { coefficients, constant })
    }

    fn place_of(&self, found: &analysis::Access) -> Option<usize> {
        let text = found.reference.to_string();
        let is_it =
            |it: &Access| found.path.last() == Some(&it.statement) && it.writes == found.writes && it.text == text;
        self.accesses.iter().position(is_it)
    }

    /// `None` if one is only assumed.
    fn add_dependences(&mut self, found: &Accesses) -> Option<()> {
        for pair in found.pairs() {
            for dependence in &pair.dependences {
                if dependence.doubt.is_some() {
                    return None;
                }
                for vector in &dependence.vectors {
                    self.dependences.push(Dependence {
                        source: self.place_of(dependence.source)?,
                        sink: self.place_of(dependence.sink)?,
                        kind: dependence.kind(),
                        directions: vector.directions.clone(),
                        distance: pair.distance(dependence),
                        witness: pair.witness(dependence, vector),
                    });
                }
            }
        }
        let accesses = &self.accesses;
        self.dependences.sort_by_key(|it| (accesses[it.source].statement, accesses[it.sink].statement, it.kind));
        Some(())
    }

    pub(crate) fn depth(&self) -> usize {
        self.loops.len()
    }

    pub(crate) fn indices(&self) -> impl Iterator<Item = &str> + Clone {
        self.loops.iter().map(|it| it.index.as_str())
    }

    /// The first and last value of each index, if all are constants.
    pub(crate) fn ranges(&self) -> Option<Vec<[i64; 2]>> {
        self.loops.iter().map(|it| it.range.filter(|[first, last]| first <= last)).collect()
    }

    /// Those that it assigns.
    pub(crate) fn arrays(&self) -> impl Iterator<Item = &str> {
        self.accesses.iter().filter(|it| it.writes).map(|it| it.array.as_str()).unique()
    }

    pub(crate) fn array_of(&self, dependence: &Dependence) -> &str {
        &self.accesses[dependence.source].array
    }

    /// The statements of its source and its sink.
    pub(crate) fn ends(&self, dependence: &Dependence) -> [usize; 2] {
        [dependence.source, dependence.sink].map(|end| self.accesses[end].statement)
    }

    /// `S1 -> S2 flow (<, =)`
    pub(crate) fn spelt(&self, dependence: &Dependence) -> String {
        let [from, to] = self.ends(dependence);
        format!("S{} -> S{} {} {}", from + 1, to + 1, dependence.kind.name(), spelt(&dependence.directions))
    }

    /// A clause that shows the dependence happening.
    pub(crate) fn evidence(&self, dependence: &Dependence) -> String {
        let [source, sink] = [dependence.source, dependence.sink].map(|end| &self.accesses[end]);
        let does = |it: &Access| format!("S{} {}", it.statement + 1, if it.writes { "assigns" } else { "reads" });
        let Some(Witness { trips, element, given }) = &dependence.witness else {
            return format!(
                "{} `{}`, and later {} that element as `{}`",
                does(source),
                source.text,
                does(sink),
                sink.text
            );
        };
        let [first, second] =
            trips.each_ref().map(|trip| trip.iter().map(|(index, n)| format!("{index} = {n}")).join(", "));
        let sizes: String = given.iter().map(|(name, n)| format!("with `{name} = {n}`, ")).collect();
        format!("{sizes}{} `{element}` at `{first}`, and then {} it at `{second}`", does(source), does(sink))
    }

    /// A vector as someone would give it who went by the source's subscripts, and not by the loops.
    pub(crate) fn in_subscript_order<T: Copy>(&self, dependence: &Dependence, entries: &[T]) -> Vec<T> {
        let only_index = |it: &Subscript| it.coefficients.iter().positions(|&count| count != 0).exactly_one().ok();
        let order = self.accesses[dependence.source].subscripts.iter().filter_map(only_index).unique().collect_vec();
        if order.len() == self.depth() { order.iter().map(|&depth| entries[depth]).collect() } else { entries.into() }
    }

    /// The source that it was read from, with each statement's name in a comment.
    pub(crate) fn named_in(&self, text: &str) -> String {
        let width = self.lines.iter().filter_map(|line| text.lines().nth(line - 1)).map(str::len).max().unwrap_or(0);
        let named = text.lines().zip(1..).map(|(line, number)| match self.lines.iter().position(|&it| it == number) {
            Some(nth) if !line.ends_with(&format!("! S{}", nth + 1)) => format!("{line:width$}  ! S{}\n", nth + 1),
            _ => format!("{line}\n"),
        });
        named.collect()
    }
}

impl Dependence {
    /// The depth of the loop that carries it, from 0.
    pub(crate) fn carrier(&self) -> Option<usize> {
        self.directions.iter().position(|&direction| direction != Direction::Same)
    }
}

impl Subscript {
    pub(crate) fn at(&self, trip: &[i64]) -> i64 {
        self.constant + self.coefficients.iter().zip(trip).map(|(count, index)| count * index).sum::<i64>()
    }
}

fn is_small(number: &i64) -> bool {
    number.abs() <= LARGEST_NUMBER
}

/// `(1, -2)`
pub(crate) fn vector(entries: &[impl Display]) -> String {
    format!("({})", entries.iter().format(", "))
}
