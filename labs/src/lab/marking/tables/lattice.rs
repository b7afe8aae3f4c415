//! Which assignments give a constant: the question `values` and, where tests are evaluated too, `unreached`.

use std::collections::BTreeMap;
use std::rc::Rc;

use do10_ir::{BlockId, Cfg, Edge, EdgeKind, Expr, Instr, Operand, StmtId, Value, VarId, arith};
use do10_passes::analysis::{Constants, Lattice, chains};
use itertools::Itertools;

use crate::lab::marking::grid::{Column, Grid, Vocabulary};
use crate::lab::marking::{Misconception, Set, Subject};

pub(crate) const VALUES: &str = "values";
pub(crate) const UNREACHED: &str = "unreached";

type Values = BTreeMap<StmtId, Lattice>;

/// A way to evaluate, right or wrong.
#[derive(Clone, Copy)]
struct Method {
    /// Only the edges that a test allows are followed.
    conditional: bool,
    meet: fn(&[Lattice]) -> Lattice,
}

struct Model<'a> {
    subject: &'a Subject,
    method: Method,
    /// The definitions that reach each use. `None` is the value on entry.
    reaching: BTreeMap<(StmtId, VarId), Vec<Option<StmtId>>>,
    key: Values,
    /// The assignments that have a cell, which is all of integers but those of a literal or of input.
    asked: Vec<StmtId>,
}

pub(crate) fn grid(subject: &Subject, conditional: bool) -> Grid<'_> {
    let constants = Constants::new(subject.routine(), subject.facts(), conditional);
    let model = Rc::new(Model::new(subject, &constants, Method { conditional, meet }));
    let mut grid = Grid::default();
    let format = if conditional {
        "Write a number, `varies` (⊥), or `never` (⊤) if the assignment cannot run."
    } else {
        "Write a number, or `varies` (⊥, the bottom of the lattice) if it is not a constant."
    };
    let column = Column::new(VALUES, "value", Vocabulary::single(read, format));
    for &id in &model.asked {
        let row = subject.instr(id).dest().filter(|_| conditional).map_or(subject.line(id), |var| subject.name(var));
        let explained = model.clone();
        grid.add(&column, row, spelt(model.key[&id]), move |_, _| explained.why(id));
    }
    let all = (0..model.asked.len()).collect_vec();
    for (cell, &id) in model.asked.iter().enumerate() {
        let model = model.clone();
        grid.rule(cell, all.clone(), move |sets| spelt(model.evaluate(id, &model.believed(sets), model.method)));
    }

    let right = model.method;
    let mistakes = if conditional {
        [
            (Misconception::EveryBranch, Method { conditional: false, ..right }, Lattice::Top),
            (Misconception::Pessimistic, right, Lattice::Bottom),
        ]
    } else {
        [
            (Misconception::OnePath, Method { meet: first_constant, ..right }, Lattice::Top),
            (Misconception::JoinVaries, Method { meet: only_one, ..right }, Lattice::Top),
        ]
    };
    for (misconception, method, start) in mistakes {
        let values = model.solve(method, start);
        grid.mistake(misconception, model.asked.iter().map(|id| spelt(values[id])).enumerate());
    }

    if conditional {
        let key = subject.blocks(subject.cfg().blocks().filter(|&block| !constants.is_reached(block)));
        let explained = model.clone();
        let why = move |block: &str, _| explained.why_unreached(block);
        let cell = grid.add(&Column::new(UNREACHED, UNREACHED, Vocabulary::blocks(subject)), "", key, why);
        grid.rule(cell, all, move |sets| {
            let edges = model.executable(&model.believed(sets), model.method);
            subject.blocks(subject.cfg().blocks().filter(|&block| edges.iter().all(|edge| edge.to != block)))
        });
    }
    grid
}

impl<'a> Model<'a> {
    fn new(subject: &'a Subject, constants: &Constants, method: Method) -> Model<'a> {
        let (routine, facts) = (subject.routine(), subject.facts());
        let reaching = chains(routine, facts).into_iter().filter_map(|chain| {
            let definitions = chain.definitions.iter().copied().map(Some).chain(chain.from_entry.then_some(None));
            Some(((chain.user, facts.aliases(routine).variable(chain.place)?), definitions.collect()))
        });
        let assignments = subject.stmts().filter(|&id| subject.instr(id).dest().is_some());
        let is_asked = |&id: &StmtId| match subject.instr(id) {
            Instr::Assign { value: Expr::Copy(Operand::Const(_)), .. } => false,
            Instr::Assign { dest, .. } | Instr::Phi(do10_ir::Phi { dest, .. }) => routine[*dest].ty.is_integer(),
            _ => false,
        };
        Model {
            subject,
            method,
            reaching: reaching.collect(),
            key: assignments.clone().map(|id| (id, constants.of(facts.hssa(routine).defined_by(id)))).collect(),
            asked: assignments.filter(is_asked).collect(),
        }
    }

    /// The values that these cells state.
    fn believed(&self, sets: &[&Set]) -> Values {
        let mut values = self.key.clone();
        for (&id, set) in self.asked.iter().zip(sets) {
            let value = match set.first().map(String::as_str) {
                Some("never") => Lattice::Top,
                Some(word) => word.parse().map_or(Lattice::Bottom, |n| Lattice::Constant(Value::Int(n))),
                None => Lattice::Bottom,
            };
            values.insert(id, value);
        }
        values
    }

    /// A mistaken meet may never settle, so the rounds are counted.
    fn solve(&self, method: Method, start: Lattice) -> Values {
        const MOST_ROUNDS: usize = 8;
        let mut values = self.key.clone();
        for &id in &self.asked {
            values.insert(id, start);
        }
        for _ in 0..MOST_ROUNDS {
            let before = values.clone();
            for &id in &self.asked {
                values.insert(id, self.evaluate(id, &values, method));
            }
            if values == before {
                break;
            }
        }
        values
    }

    fn definitions(&self, user: StmtId, var: VarId) -> &[Option<StmtId>] {
        self.reaching.get(&(user, var)).map_or(&[None], Vec::as_slice)
    }

    /// What a definition gives a variable. A literal counts even where its block never runs.
    fn given(&self, definition: Option<StmtId>, var: VarId, values: &Values) -> Lattice {
        match definition.map(|id| (id, self.subject.instr(id))) {
            Some((_, &Instr::Assign { dest, value: Expr::Copy(Operand::Const(value)) })) if dest == var => {
                Lattice::Constant(value)
            }
            Some((id, instr)) if instr.dest() == Some(var) => values[&id],
            _ => Lattice::Bottom,
        }
    }

    fn operand(&self, user: StmtId, operand: Operand, values: &Values, method: Method) -> Lattice {
        match operand {
            Operand::Const(value) => Lattice::Constant(value),
            Operand::Var(var) => {
                (method.meet)(&self.definitions(user, var).iter().map(|&id| self.given(id, var, values)).collect_vec())
            }
            Operand::Addr(_) => Lattice::Bottom,
        }
    }

    fn fold(&self, id: StmtId, expr: Expr, values: &Values, method: Method) -> Lattice {
        let operands = expr.operands().map(|operand| self.operand(id, operand, values, method)).collect_vec();
        let value = match (expr, &operands[..]) {
            _ if operands.contains(&Lattice::Top) => return Lattice::Top,
            (Expr::Copy(_), &[value]) => return value,
            (Expr::Unary(op, _), &[Lattice::Constant(a)]) => arith::unary(op, a).ok(),
            (Expr::Binary(op, ..), &[Lattice::Constant(a), Lattice::Constant(b)]) => arith::binary(op, a, b).ok(),
            _ => None,
        };
        value.map_or(Lattice::Bottom, Lattice::Constant)
    }

    fn evaluate(&self, id: StmtId, values: &Values, method: Method) -> Lattice {
        let ways = self.ways_to(id, values, method);
        match self.subject.instr(id) {
            _ if ways.is_empty() => Lattice::Top,
            Instr::Assign { value, .. } => self.fold(id, *value, values, method),
            Instr::Phi(phi) => {
                let args = ways.iter().filter_map(|edge| phi.arg(edge.way));
                (method.meet)(&args.map(|arg| self.operand(id, arg, values, method)).collect_vec())
            }
            _ => Lattice::Bottom,
        }
    }

    /// What the test that ends a block comes to.
    fn outcome(&self, block: BlockId, values: &Values, method: Method) -> Option<bool> {
        let last = self.subject.cfg().last(block).filter(|_| method.conditional)?;
        let Instr::Branch(branch) = self.subject.instr(last) else { return None };
        Some(self.fold(last, branch.test.expr()?, values, method).constant()? == Value::Logical(true))
    }

    fn executable(&self, values: &Values, method: Method) -> Vec<Edge> {
        let (mut edges, mut blocks, mut next) = (Vec::new(), vec![Cfg::ENTRY], 0);
        while let Some(&block) = blocks.get(next) {
            let barred = self.outcome(block, values, method).map(|outcome| EdgeKind::When(!outcome));
            for edge in self.subject.cfg().edges_from(block).filter(|edge| Some(edge.kind) != barred) {
                edges.push(edge);
                if !blocks.contains(&edge.to) {
                    blocks.push(edge.to);
                }
            }
            next += 1;
        }
        edges
    }

    /// The executable edges into a statement's block.
    fn ways_to(&self, id: StmtId, values: &Values, method: Method) -> Vec<Edge> {
        let block = self.subject.cfg().block_of(id);
        self.executable(values, method).into_iter().filter(|edge| edge.to == block).collect()
    }

    fn why(&self, id: StmtId) -> String {
        let (s, block) = (self.subject, self.subject.cfg().block_of(id));
        let ways = self.ways_to(id, &self.key, self.method);
        let state = |value| match value {
            Lattice::Constant(value) => format!("is {value}"),
            _ => "varies".into(),
        };
        match s.instr(id) {
            _ if ways.is_empty() => format!("{} never runs", s.block(block)),
            Instr::Phi(phi) => {
                let args = s.cfg().edges_into(block).filter_map(|edge| Some((edge, phi.arg(edge.way)?)));
                let args = args.map(|(edge, arg)| {
                    if ways.contains(&edge) {
                        format!(
                            "what comes from {} {}",
                            s.block(edge.from),
                            state(self.operand(id, arg, &self.key, self.method))
                        )
                    } else {
                        format!("the edge from {} is never taken", s.block(edge.from))
                    }
                });
                args.format(", and ").to_string()
            }
            Instr::Assign { value, .. } if value.base().is_none() && value.vars().next().is_some() => {
                let sources = |var| {
                    let sources = self.definitions(id, var).iter().map(|&from| match from {
                        Some(from) => {
                            format!("{} from line {}", state(self.given(Some(from), var, &self.key)), s.line(from))
                        }
                        None => "comes from outside".into(),
                    });
                    format!("`{}` {}", s.name(var), sources.format(" and "))
                };
                format!("at {}, {}", s.cite(id), value.vars().unique().map(sources).join("; "))
            }
            _ => format!("see {}", s.cite(id)),
        }
    }

    fn why_unreached(&self, name: &str) -> String {
        let (s, edges) = (self.subject, self.executable(&self.key, self.method));
        let Some(block) = s.block_named(name).filter(|&block| block != Cfg::ENTRY) else {
            return "every run starts there".into();
        };
        if let Some(edge) = edges.iter().find(|edge| edge.to == block) {
            return format!("the edge from {} may be taken", s.block(edge.from));
        }
        let reasons =
            s.cfg().preds(block).map(|pred| match (self.outcome(pred, &self.key, self.method), s.cfg().last(pred)) {
                (Some(outcome), Some(test)) if edges.iter().any(|edge| edge.to == pred) => {
                    format!("the test at {} is always {outcome}", s.cite(test))
                }
                _ => format!("{} never runs", s.block(pred)),
            });
        reasons.format(", and ").to_string()
    }
}

fn meet(values: &[Lattice]) -> Lattice {
    values.iter().copied().fold(Lattice::Top, Lattice::meet)
}

/// Among constants that disagree, believes the first.
fn first_constant(values: &[Lattice]) -> Lattice {
    if values.contains(&Lattice::Bottom) {
        Lattice::Bottom
    } else {
        values.iter().copied().find(|value| *value != Lattice::Top).unwrap_or(Lattice::Top)
    }
}

fn only_one(values: &[Lattice]) -> Lattice {
    if let [only] = values { *only } else { Lattice::Bottom }
}

pub(crate) fn spelt(value: Lattice) -> Set {
    Set::from([match value {
        Lattice::Top => "never".into(),
        Lattice::Constant(value) => value.to_string(),
        Lattice::Bottom => "varies".into(),
    }])
}

pub(crate) fn read(text: &str) -> Option<String> {
    let word = text.trim_matches(['{', '}', '(', ')']).to_lowercase().replace([' ', '_'], "");
    match word.as_str() {
        "never" | "⊤" | "top" | "t" | "undef" | "undefined" | "unreached" | "unreachable" | "dead" => {
            Some("never".into())
        }
        "varies" | "vary" | "varying" | "variable" | "⊥" | "bottom" | "bot" | "nac" | "notaconstant"
        | "notconstant" | "neverconstant" | "notconst" | "nonconst" | "nonconstant" | "non-constant"
        | "overdefined" => Some("varies".into()),
        number => Some(number.parse::<i64>().ok()?.to_string()),
    }
}
