//! One analysis that proves a claim, which is the key, and the steps of reasoning that it can take.

use do10_ir::dataflow::spec::{Element, FiniteLattice, Kind, Spec};
use do10_ir::{BinaryOp, Value, arith};
use do10_lang::{Source, notation};
use itertools::Itertools;

use super::claim::Claim;
use super::meanings::{LARGEST, Meanings};
use super::trial::{self, Trial};

pub(crate) const DOMAIN: &str = "domain map of variables";
pub(crate) const OPERATORS: [BinaryOp; 3] = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul];

pub(crate) struct Model {
    pub claim: Claim,
    /// The name and meaning of each value between ⊤ and ⊥. The claim's own comes first.
    kinds: Vec<(String, Claim)>,
    /// It has the lattice and the meanings, and no rules yet.
    bare: Spec,
    meanings: Meanings,
}

/// A way to know that a result has some value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub way: Way,
    pub result: Element,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Way {
    /// An operand that is ⊥ may be anything.
    Arithmetic(BinaryOp, [Element; 2]),
    /// `y * y`
    Square,
    /// A branch has found that it is at least some constant.
    Test,
}

pub(super) fn result(op: BinaryOp, left: i64, right: i64) -> i64 {
    match arith::binary(op, Value::Int(left), Value::Int(right)) {
        Ok(Value::Int(number)) => number,
        other => i64::from(other == Ok(Value::Logical(true))),
    }
}

impl Model {
    /// With a value for the claim, and one for each other sort of number that is among these constants.
    pub(super) fn new(claim: Claim, constants: &[i64]) -> Model {
        let kinds = match claim {
            Claim::Remainder { modulus, remainder } => {
                let others = constants.iter().map(|constant| constant.rem_euclid(modulus)).sorted();
                let kind = |remainder| (format!("r{remainder}"), Claim::Remainder { modulus, remainder });
                [remainder].into_iter().chain(others).unique().map(kind).collect()
            }
            Claim::AtLeast(least) => {
                let smaller = constants.iter().any(|&constant| constant < least);
                let nonneg = smaller.then(|| ("nonneg".into(), Claim::AtLeast(0)));
                [("large".into(), claim)].into_iter().chain(nonneg).collect_vec()
            }
        };
        let bare = read(&headings(claim, &kinds));
        let meanings = Meanings::of(trial::map(&bare), claim).expect("a claim's numbers are small");
        Model { claim, kinds, bare, meanings }
    }

    pub(crate) fn lattice(&self) -> &FiniteLattice {
        &trial::map(&self.bare).lattice
    }

    /// The claim's own first.
    pub(crate) fn values(&self) -> Vec<Element> {
        let lattice = self.lattice();
        self.kinds.iter().flat_map(|(name, _)| lattice.elements().find(|&value| lattice.name(value) == name)).collect()
    }

    /// The few smallest numbers that have just this value.
    pub(crate) fn constants(&self, value: Element) -> Vec<i64> {
        const FEW: usize = 5;
        let by_size = (0..=LARGEST).flat_map(|number| [number, -number]).dedup();
        by_size.filter(|&number| trial::map(&self.bare).value_of(number) == value).take(FEW).collect()
    }

    /// The highest value that stands for all that the operator can give.
    fn best(&self, op: BinaryOp, [left, right]: [Element; 2]) -> Element {
        let [left, right] = [left, right].map(|value| self.meanings.numbers_of(value));
        let is_true = |&value: &Element| {
            left.iter().cartesian_product(&right).all(|(&y, &z)| self.meanings.allows(value, result(op, y, z)))
        };
        self.values().into_iter().find(is_true).unwrap_or(self.lattice().bottom())
    }

    /// The lines of the analysis. Its table for `-` is made for `minus`, which is `Sub` unless it is to be wrong.
    pub(crate) fn lines(&self, minus: BinaryOp) -> Vec<String> {
        let mut lines = headings(self.claim, &self.kinds);
        lines.push("x = y -> y".into());
        if let Claim::AtLeast(_) = self.claim {
            lines.push("assume y >= z -> y = y ∨ z".into());
            lines.extend(self.kinds.get(1).map(|(nonneg, _)| format!("x = y * y -> y ∨ {nonneg}")));
        }
        for op in OPERATORS {
            lines.extend(self.table(op.spelling(), if op == BinaryOp::Sub { minus } else { op }));
        }
        lines
    }

    /// Without the rows and columns that are all ⊥.
    fn table(&self, sign: &str, op: BinaryOp) -> Vec<String> {
        let (lattice, all) = (self.lattice(), [self.values(), vec![self.lattice().bottom()]].concat());
        let tells = |left, right| self.best(op, [left, right]) != lattice.bottom();
        let rows = all.iter().copied().filter(|&left| all.iter().any(|&right| tells(left, right))).collect_vec();
        let columns = all.iter().copied().filter(|&right| rows.iter().any(|&left| tells(left, right))).collect_vec();
        let width = all.iter().map(|&value| lattice.name(value).chars().count()).max().unwrap_or(0);
        let line = |label: &str, cells: Vec<Element>| {
            let cells = cells.into_iter().map(|value| format!("{:width$}", lattice.name(value))).join("  ");
            format!("  {label:width$} | {}", cells.trim_end())
        };
        let mut lines = vec![format!("x = y {sign} z ->"), line("", columns.clone())];
        for &left in &rows {
            lines.push(line(lattice.name(left), columns.iter().map(|&right| self.best(op, [left, right])).collect()));
        }
        if rows.is_empty() { Vec::new() } else { lines }
    }

    pub(crate) fn spec(&self) -> Spec {
        read(&self.lines(BinaryOp::Sub))
    }

    /// Every step that it can take, but for those that hold whatever one operand is, and the mirror images of others.
    pub(crate) fn all_steps(&self) -> Vec<Step> {
        let (values, bottom, mut steps) = (self.values(), self.lattice().bottom(), Vec::new());
        for (op, (nth, &left)) in OPERATORS.into_iter().cartesian_product(values.iter().enumerate()) {
            let rights = if op == BinaryOp::Sub { &values[..] } else { &values[nth..] };
            for &right in rights.iter().chain([&bottom]) {
                let result = self.best(op, [left, right]);
                let is_needless =
                    right != bottom && [[left, bottom], [bottom, right]].iter().any(|&it| self.best(op, it) == result);
                if result != bottom && !is_needless {
                    steps.push(Step { way: Way::Arithmetic(op, [left, right]), result });
                }
            }
        }
        if let (Claim::AtLeast(_), &[large, nonneg]) = (self.claim, &values[..]) {
            let others = [(Way::Square, nonneg), (Way::Test, nonneg), (Way::Test, large)];
            steps.extend(others.map(|(way, result)| Step { way, result }));
        }
        steps
    }

    /// The steps that it took in a trial.
    pub(crate) fn steps_in(&self, trial: &Trial) -> Vec<Step> {
        let (bottom, mut steps) = (self.lattice().bottom(), Vec::new());
        for row in &trial.rows {
            let is_twice = row.shape.operands.iter().all_equal();
            steps.extend(match (row.shape.kind, &row.operands[..], row.result) {
                (Kind::Binary(Some(BinaryOp::Mul)), &[left, _], Some(result)) if is_twice && left == bottom => {
                    Some(Step { way: Way::Square, result })
                }
                (Kind::Binary(Some(op)), &[left, right], Some(result)) => {
                    Some(Step { way: Way::Arithmetic(op, [left, right]), result })
                }
                (Kind::Comparison(_), &[_, result], _) => Some(Step { way: Way::Test, result }),
                _ => None,
            });
        }
        steps.into_iter().filter(|step| step.result != bottom).unique().collect()
    }

    /// "`r3 + r0` is `r3`"
    pub(crate) fn describe(&self, step: Step) -> String {
        let (name, bottom) = (|value| self.lattice().name(value), self.lattice().bottom());
        let subject = match step.way {
            Way::Arithmetic(op, [left, right]) if left == bottom || right == bottom => {
                let known = if left == bottom { right } else { left };
                format!("`{}` {} anything", name(known), if op == BinaryOp::Mul { "times" } else { op.spelling() })
            }
            Way::Arithmetic(op, [left, right]) => format!("`{} {} {}`", name(left), op.spelling(), name(right)),
            Way::Square => "a square".into(),
            Way::Test => format!("what a test has found to be at least {}", self.constants(step.result)[0]),
        };
        format!("{subject} is `{}`", name(step.result))
    }

    /// "`r3` for `n % 8 == 3`, and `r0` for `n % 8 == 0`"
    pub(crate) fn describe_values(&self) -> String {
        self.kinds.iter().map(|(name, meaning)| format!("`{name}` for `{meaning}`")).join(", and ")
    }
}

fn headings(claim: Claim, kinds: &[(String, Claim)]) -> Vec<String> {
    let mut names = kinds.iter().map(|(name, _)| name);
    let order = match claim {
        Claim::Remainder { .. } => names.join(", "),
        Claim::AtLeast(_) => names.rev().join(" < "),
    };
    let meanings = kinds.iter().map(|(name, meaning)| format!("{name} is {meaning}"));
    [DOMAIN.into(), format!("order ⊥ < {order} < ⊤")].into_iter().chain(meanings).collect()
}

fn read(lines: &[String]) -> Spec {
    notation::read(&Source::new("key", &lines.join("\n"))).expect("the key is in the notation").spec
}
