//! Dependences beside every pair of accesses that a small nest really makes.

use std::collections::{BTreeMap, BTreeSet};

use do10_ir::nests::{Expr, Kind, Node};
use do10_passes::analysis::nests::{Accesses, Test};
use itertools::Itertools;

use super::random::{DECLARATIONS, Writer};
use crate::random::seeds;

/// The line, the reference as it is written, and whether it writes.
type End = (usize, String, bool);
type Gaps = Vec<(i64, i64)>;
type Values = Vec<(String, i64)>;

#[derive(Clone)]
struct Touch {
    end: End,
    /// For each loop round it: its line, its index, that index's value, and its step.
    trips: Vec<(usize, String, i64, i64)>,
}

fn value(expr: &Expr, values: &Values) -> i64 {
    let known = |part: &Expr| values.iter().rfind(|(name, _)| part.is_name(name)).map(|&(_, n)| Expr::Integer(n));
    expr.replaced(&|part| known(part).or(part.integer().map(Expr::Integer))).integer().unwrap()
}

fn run(node: &Node, n: i64, trips: &mut Vec<(usize, String, i64, i64)>, touched: &mut BTreeMap<String, Vec<Touch>>) {
    let values: Values = trips.iter().map(|it| (it.1.clone(), it.2)).chain([("n".into(), n)]).collect();
    match &node.kind {
        Kind::Assign(target, right) => {
            for (reference, writes) in right.references().into_iter().map(|it| (it, false)).chain([(target, true)]) {
                let (name, subscripts) = reference.reference().unwrap();
                let list = subscripts.iter().map(|it| value(it, &values)).join(", ");
                let element = if list.is_empty() { name.to_string() } else { format!("{name}({list})") };
                touched
                    .entry(element)
                    .or_default()
                    .push(Touch { end: (node.line, reference.to_string(), writes), trips: trips.clone() });
            }
        }
        Kind::Loop(it) => {
            let [first, last, step] = [&it.first, &it.last, &it.step].map(|it| value(it, &values));
            for trip in 0..(last - first + step) / step {
                trips.push((node.line, it.index.to_string(), first + trip * step, step));
                it.body.iter().for_each(|inner| run(inner, n, trips, touched));
                trips.pop();
            }
        }
        Kind::If(..) => unreachable!(),
    }
}

fn touches(top: &Node, n: i64) -> BTreeMap<String, Vec<Touch>> {
    let mut touched = BTreeMap::new();
    run(top, n, &mut Vec::new(), &mut touched);
    touched
}

/// For each source and sink, how far the sink's indices are past the source's in the direction of each step, with the
/// steps.
fn gaps(top: &Node, n: i64) -> BTreeMap<(End, End), BTreeSet<Gaps>> {
    let mut found = BTreeMap::<_, BTreeSet<_>>::new();
    for (source, sink) in touches(top, n)
        .values()
        .filter(|all| all.iter().any(|it| it.end.2))
        .flat_map(|all| all.iter().tuple_combinations())
    {
        if (source.end.2 || sink.end.2) && (source.end.0, &source.trips) != (sink.end.0, &sink.trips) {
            let shared = source.trips.iter().zip(&sink.trips).take_while(|(a, b)| a.0 == b.0);
            let gaps = shared.map(|(a, b)| ((b.2 - a.2) * a.3.signum(), a.3.abs())).collect();
            found.entry((source.end.clone(), sink.end.clone())).or_default().insert(gaps);
        }
    }
    found
}

#[test]
fn dependences_are_exact_and_their_witnesses_and_distances_true() {
    let (mut witnesses, mut tests) = (0, BTreeSet::new());
    for seed in seeds("DO10_NESTS", 200) {
        let mut writer = Writer::new(seed, false);
        writer.nest(0);
        // With `n` a constant the answer must be exact, and otherwise it must cover what happens for this `n`.
        for is_constant in [true, false] {
            let text = format!(
                "{DECLARATIONS}\n{}\n{}\n",
                if is_constant { "parameter (n = 5)" } else { "" },
                writer.lines.join("\n")
            );
            let nest = super::read(&text).current_nests().nests.remove(0);
            let (top, accesses) = (&nest.body[0], Accesses::of(&nest, &[0]));
            let mut real = gaps(top, 5);
            for pair in accesses.pairs() {
                tests.insert((pair.decided_by.name(), pair.dependences.is_empty()));
                for dependence in &pair.dependences {
                    let [source, sink] =
                        [dependence.source, dependence.sink].map(|it| (it.line, it.reference.to_string(), it.writes));
                    let gaps = real.remove(&(source.clone(), sink.clone())).unwrap_or_default();
                    let signs = |gaps: &Vec<(i64, i64)>| {
                        gaps.iter().map(|it| ['>', '=', '<'][(it.0.signum() + 1) as usize]).collect::<String>()
                    };
                    let wanted: BTreeSet<String> = gaps.iter().map(signs).collect();
                    let said = dependence
                        .vectors
                        .iter()
                        .map(|it| it.directions.iter().map(|it| it.sign()).collect())
                        .collect();
                    assert!(
                        if is_constant { wanted == said } else { wanted.is_subset(&said) },
                        "seed {seed}: {source:?} {sink:?} {said:?} {wanted:?}\n{text}"
                    );

                    let distances: BTreeSet<Option<Vec<i64>>> = gaps
                        .iter()
                        .map(|gaps| gaps.iter().map(|&(gap, step)| (gap % step == 0).then(|| gap / step)).collect())
                        .collect();
                    match pair.distance(dependence) {
                        None => assert!(
                            !is_constant || distances.len() > 1 || distances.contains(&None),
                            "seed {seed}\n{text}"
                        ),
                        said => assert!(distances.iter().all(|it| *it == said), "seed {seed}: {said:?}\n{text}"),
                    }
                    for vector in &dependence.vectors {
                        let witness = pair.witness(dependence, vector).unwrap();
                        let touched =
                            touches(top, witness.given.iter().find(|it| it.0.is_name("n")).map_or(5, |it| it.1));
                        let place = |end: &End, trip: &[(_, i64)]| {
                            let is_it = |it: &Touch| {
                                it.end == *end && it.trips.iter().map(|it| it.2).eq(trip.iter().map(|it| it.1))
                            };
                            touched[&witness.element].iter().position(is_it).unwrap()
                        };
                        assert!(
                            place(&source, &witness.trips[0]) < place(&sink, &witness.trips[1]),
                            "seed {seed}: {witness:?}\n{text}"
                        );
                        witnesses += 1;
                    }
                }
            }
            assert!(real.is_empty(), "seed {seed}: missed {real:?}\n{text}");
        }
    }
    eprintln!("{witnesses} witnesses");
    for test in [Test::Ziv, Test::Siv, Test::Gcd, Test::Banerjee, Test::Exact] {
        assert!(tests.contains(&(test.name(), true)), "{test:?} told no pair apart");
    }
}
