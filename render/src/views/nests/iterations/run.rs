//! Runs the bounds and subscripts of a nest, and joins each access to those before it that it conflicts with.

use do10_ir::nests::{Expr, Kind, Loop, Nest, Node};
use do10_passes::analysis::nests::Kind as Dependence;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::inputs::Inputs;
use super::values::Values;

/// Of statements run and trips made, together.
const MOST_WORK: usize = 100_000;
/// Two values of a DO variable can then be subtracted.
const LARGEST_INDEX: u64 = 1 << 40;

/// What went wrong, as a clause in which `backticks` mark code.
pub(super) type Outcome<T = ()> = Result<T, String>;

#[derive(Default)]
pub(super) struct Run<'n> {
    pub events: Vec<Event<'n>>,
    pub links: Vec<Link<'n>>,
    /// The inputs that it read.
    pub used: Inputs,
    /// An IF tested data, so all that is in it was run.
    pub has_guessed: bool,
}

/// One run of one statement.
pub(super) struct Event<'n> {
    pub node: &'n Node,
    /// The DO variables round it, outermost first.
    pub indices: Vec<(&'n SmolStr, i64)>,
}

/// A dependence between two events.
pub(super) struct Link<'n> {
    pub from: usize,
    pub to: usize,
    pub kind: Dependence,
    pub variable: &'n SmolStr,
}

/// The events that last touched a scalar or an element.
#[derive(Default)]
struct History {
    write: Option<usize>,
    reads_since: Vec<usize>,
}

struct Runner<'n, 'i> {
    nest: &'n Nest,
    values: Values<'i>,
    indices: Vec<(&'n SmolStr, i64)>,
    memory: FxHashMap<(&'n SmolStr, Vec<i64>), History>,
    work: usize,
    run: Run<'n>,
}

/// Runs some of the nest's outermost statements.
pub(super) fn run<'n>(nest: &'n Nest, tops: &[usize], inputs: &Inputs) -> Outcome<Run<'n>> {
    let (indices, memory, work, run) = Default::default();
    let mut runner = Runner { nest, values: Values::new(inputs), indices, memory, work, run };
    for &top in tops {
        runner.statement(&nest.body[top], true)?;
    }
    Ok(Run { used: runner.values.used, ..runner.run })
}

impl<'n> Runner<'n, '_> {
    /// A statement is not sure to run if it is within an IF that tests data.
    fn statement(&mut self, node: &'n Node, is_sure: bool) -> Outcome {
        self.spend()?;
        self.run.events.push(Event { node, indices: self.indices.clone() });
        let mut references: Vec<&Expr> = node.exprs().into_iter().rev().flat_map(Expr::references).collect();
        let target = references.pop_if(|_| matches!(node.kind, Kind::Assign(..)));
        for reference in references {
            self.access(reference, false, node)?;
        }
        if let Some(target) = target {
            self.access(target, true, node)?;
        }

        match &node.kind {
            Kind::Assign(Expr::Name(name), value) => {
                let is_integer = self.nest.variables.get(name).is_some_and(|it| it.ty.is_integer());
                let value = if is_sure && is_integer { self.values.of(value) } else { None };
                self.values.assign(name, value);
                Ok(())
            }
            Kind::Assign(..) => Ok(()),
            Kind::If(condition, then, otherwise) => match self.values.of(condition) {
                Some(0) => self.statements(otherwise, is_sure),
                Some(_) => self.statements(then, is_sure),
                None => {
                    self.run.has_guessed = true;
                    self.statements(then, false)?;
                    self.statements(otherwise, false)
                }
            },
            Kind::Loop(it) => self.trips(node, it, is_sure),
        }
    }

    fn statements(&mut self, nodes: &'n [Node], is_sure: bool) -> Outcome {
        nodes.iter().try_for_each(|node| self.statement(node, is_sure))
    }

    fn trips(&mut self, node: &'n Node, it: &'n Loop, is_sure: bool) -> Outcome {
        let mut value = self.known(&it.first, "bound", node)?;
        let (last, step) = (self.known(&it.last, "bound", node)?, self.known(&it.step, "step", node)?);
        if step == 0 {
            return Err(format!("the step on line {} is zero", node.line));
        }
        while if step > 0 { value <= last } else { value >= last } {
            self.spend()?;
            self.values.assign(&it.index, Some(value));
            self.indices.push((&it.index, value));
            self.statements(&it.body, is_sure)?;
            self.indices.pop();
            value += step;
        }
        self.values.assign(&it.index, is_sure.then_some(value));
        Ok(())
    }

    /// A read follows the last write. A write follows that too, and every read since.
    fn access(&mut self, reference: &'n Expr, writes: bool, node: &Node) -> Outcome {
        let Some((variable, subscripts)) = reference.reference() else { return Ok(()) };
        let subscripts = subscripts.iter().map(|it| self.known(it, "subscript", node)).collect::<Outcome<_>>()?;
        let (history, to) = (self.memory.entry((variable, subscripts)).or_default(), self.run.events.len() - 1);
        let mut link = |from, kind| self.run.links.push(Link { from, to, kind, variable });
        if let Some(from) = history.write {
            link(from, if writes { Dependence::Output } else { Dependence::Flow });
        }
        if writes {
            history.reads_since.drain(..).for_each(|from| link(from, Dependence::Anti));
            history.write = Some(to);
        } else {
            history.reads_since.push(to);
        }
        Ok(())
    }

    fn known(&mut self, expr: &Expr, role: &str, node: &Node) -> Outcome<i64> {
        let line = node.line;
        match self.values.of(expr) {
            Some(value) if value.unsigned_abs() <= LARGEST_INDEX => Ok(value),
            Some(_) => Err(format!("the {role} `{expr}` on line {line} is too large")),
            None if matches!(expr, Expr::Section(_)) => {
                Err(format!("line {line} is an array statement, whose elements have no order"))
            }
            None if expr.has(&|part| matches!(part, Expr::Element(..))) => {
                Err(format!("the {role} `{expr}` on line {line} reads data"))
            }
            None => Err(format!("the {role} `{expr}` on line {line} cannot be worked out without the data")),
        }
    }

    fn spend(&mut self) -> Outcome {
        self.work += 1;
        if self.work > MOST_WORK {
            return Err("it makes too many trips; give its bounds names, and they will get small values".into());
        }
        Ok(())
    }
}
