//! Programs of which a claim is true: the one that the student sees, and those that an answer is tried on.
//!
//! Each takes a step of reasoning, and then whatever further steps lead from its result to something to print.

use do10_ir::BinaryOp;
use do10_ir::dataflow::spec::Element;
use itertools::Itertools;

use super::claim::Claim;
use super::model::{Model, Step, Way};
use crate::generate::dice::Dice;
use crate::lab::marking::subject::path;

/// For each value of the lattice, the variable that holds such a number.
const NAMES: [[&str; 3]; 3] = [["a", "b", "c"], ["u", "v", "w"], ["f", "g", "h"]];

/// The program to show for a claim. It takes `most_steps` steps with three sorts of number, or else all that two allow.
pub(crate) fn shown(claim: Claim, most_steps: Option<usize>, dice: &mut Dice) -> Option<String> {
    let third = match claim {
        Claim::Remainder { modulus, .. } if most_steps.is_some() => 1 + dice.below(modulus as usize - 1) as i64,
        _ => 0,
    };
    let model = Model::new(claim, &[0, third]);
    let mut steps = model.all_steps();
    dice.shuffle(&mut steps);
    steps.truncate(most_steps.unwrap_or(usize::MAX));
    // A third sort is there to make something of the first.
    let (claimed, last) = (model.values()[0], *model.values().last()?);
    let is_useful = |step: &Step| step.result == claimed && step.operands().contains(&last);
    if third != 0 && (model.values().len() < 3 || !steps.iter().any(is_useful)) {
        return None;
    }
    // Those that lead straight to the claim are likely to be taken on the way from others.
    steps.sort_by_key(|step| step.result == claimed);

    let mut writer = Writer::new(&model, &steps, dice);
    writer.set_variables();
    writer.lines.push("top: k = input".into());
    for &step in &steps {
        if !writer.taken.contains(&step) {
            let constant = writer.dice.pick(&[None, None, Some(1)]);
            writer.prove(step, constant)?;
        }
    }
    writer.lines.push("if k < q goto top".into());
    Some(writer.finish())
}

/// For each step, a program for each way to write it. Some variables get their values by a copy, or on two paths.
pub(crate) fn unseen(model: &Model, steps: &[Step], dice: &mut Dice) -> Vec<String> {
    let mut programs = Vec::new();
    for step in steps.iter().flat_map(|&step| [step, step.mirrored()]).unique() {
        for constant in [None, Some(0), Some(1)] {
            let mut writer = Writer::new(model, steps, dice);
            writer.set_variables();
            writer.lines.push("top: k = input".into());
            if writer.prove(step, constant).is_some() {
                let ending = writer.dice.pick(&["", "if k < q goto top"]);
                writer.lines.push(ending.into());
                programs.push(writer.finish());
            }
        }
    }
    programs
}

impl Step {
    fn operands(self) -> Vec<Element> {
        if let Way::Arithmetic(_, operands) = self.way { operands.into() } else { Vec::new() }
    }

    /// With its operands exchanged, if that makes no difference.
    fn mirrored(self) -> Step {
        match self.way {
            Way::Arithmetic(op, [left, right]) if op != BinaryOp::Sub => {
                Step { way: Way::Arithmetic(op, [right, left]), ..self }
            }
            _ => self,
        }
    }
}

struct Writer<'a> {
    model: &'a Model,
    steps: &'a [Step],
    dice: &'a mut Dice,
    names: [&'static str; 3],
    lines: Vec<String>,
    taken: Vec<Step>,
    /// How many temporaries and labels it has made.
    count: usize,
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model, steps: &'a [Step], dice: &'a mut Dice) -> Writer<'a> {
        let names = dice.pick(&NAMES);
        Writer { model, steps, dice, names, lines: Vec::new(), taken: Vec::new(), count: 0 }
    }

    /// Each gets a constant, and one gets another on some paths, by way of a copy.
    fn set_variables(&mut self) {
        let values = self.model.values();
        for &value in &values {
            let line = format!("{} = {}", self.variable(value), self.constant(value));
            self.lines.push(line);
        }
        let value = self.dice.pick(&values);
        let (name, other) = (self.variable(value), self.constant(value));
        self.lines.extend([format!("m = {other}"), "if p < q goto top".into(), format!("{name} = m")]);
    }

    /// Takes a step, with a constant for one of its operands if that is asked for, and goes on to print.
    fn prove(&mut self, first: Step, constant: Option<usize>) -> Option<()> {
        let claimed = self.model.values()[0];
        // The steps that have not been taken are tried first.
        let steps = self.steps.iter().copied().sorted_by_key(|step| self.taken.contains(step)).collect_vec();
        let onward = |last: Step| steps.iter().copied().filter(move |step| step.operands().contains(&last.result));
        let chain = path([first], onward, |step| step.result == claimed)?;

        let (mut held, mut label) = (None, None);
        for (nth, &step) in chain.iter().enumerate() {
            let value = match step.way {
                Way::Arithmetic(op, operands) => self.arithmetic(op, operands, held, constant.filter(|_| nth == 0)),
                Way::Square => "k * k".into(),
                Way::Test => {
                    let (past, least) = (self.fresh("past"), self.model.constants(step.result)[0]);
                    let test = if constant == Some(0) { format!("{least} > k") } else { format!("k < {least}") };
                    self.lines.push(format!("if {test} goto {past}"));
                    label = Some(past);
                    "k".into()
                }
            };
            let is_last = nth + 1 == chain.len();
            let dest = if is_last { self.variable(claimed).into() } else { self.fresh("t") };
            self.lines.push(format!("{dest} = {value}"));
            held = Some((step.result, dest));
            self.taken.push(step);
        }
        self.lines.push(format!("print {}", self.variable(claimed)));
        self.lines.extend(label.map(|label| format!("{label}:")));
        Some(())
    }

    /// `held` is the result of the step before, which takes the place of one operand.
    fn arithmetic(
        &mut self,
        op: BinaryOp,
        operands: [Element; 2],
        held: Option<(Element, String)>,
        constant: Option<usize>,
    ) -> String {
        let mut texts = operands.map(|value| self.variable(value).to_owned());
        if let Some((value, name)) = held {
            texts[usize::from(operands[1] == value)] = name;
        } else if let Some(nth) = constant.filter(|&nth| operands[nth] != self.model.lattice().bottom()) {
            texts[nth] = self.constant(operands[nth]).to_string();
        } else if operands[0] == operands[1] {
            // `a - a` would need no knowledge of `a`.
            texts[1] = self.fresh("t");
            let line = format!("{} = {}", texts[1], self.constant(operands[1]));
            self.lines.push(line);
        }
        format!("{} {} {}", texts[0], op.spelling(), texts[1])
    }

    /// For ⊥ it is the input.
    fn variable(&self, value: Element) -> &'static str {
        self.model.values().iter().position(|&other| other == value).map_or("k", |nth| self.names[nth])
    }

    fn constant(&mut self, value: Element) -> i64 {
        let constants = self.model.constants(value).into_iter().filter(|&number| number != 0);
        self.dice.pick(&constants.collect_vec())
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.count += 1;
        format!("{stem}{}", self.count)
    }

    fn finish(self) -> String {
        format!("results (none)\n{}\n", self.lines.join("\n"))
    }
}
