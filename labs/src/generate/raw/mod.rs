//! Raw 3AC: one operator to a statement, in blocks that jump anywhere.
//!
//! The other kinds nest their statements as a source program would, and keep track of every range. This one draws a flow
//! graph and fills its blocks blindly from a few variables, so the same names and expressions meet in every way. Each
//! backward jump burns fuel or steps a counter, so programs end, but a few overflow or divide by zero.

mod graph;
mod ssa;
mod statement;

use do10_lang::Language;
use itertools::Itertools;

use super::Sample;
use super::dice::Dice;
use graph::{Ending, Graph};

pub(crate) fn sample(seed: u64) -> Sample {
    let mut dice = Dice::new(seed);
    let ty = dice.pick(&["integer", "integer*8"]);
    let (has_callee, is_fragment, is_ssa) = (dice.chance(25), dice.chance(65), dice.chance(20));
    let has_common = has_callee && !is_ssa && dice.chance(50);
    let inputs = ["a", "b", "c"].into_iter().filter(|_| dice.chance(60)).collect_vec();
    let values = inputs.iter().map(|_| dice.between(-2, 5) as i64).collect_vec();

    let mut lines = Vec::from_iter(has_common.then(|| "common shared size 8".to_owned()));
    let size = dice.between(4, 11) as usize;
    let mut main = Writer::new(&mut dice, size, Style { ty, is_ssa, has_common, calls: has_callee });
    let mut sample =
        Sample { language: Language::Tac, text: String::new(), input: String::new(), settings: Vec::new() };
    if is_fragment {
        lines.push(listed("inputs", &inputs));
        sample.settings = inputs.iter().zip(values).map(|(name, value)| (name.to_string(), vec![value])).collect();
    } else {
        lines.push("program main".into());
        main.blocks[0].extend(inputs.iter().map(|name| format!("{name} = input")));
        sample.input = values.iter().map(|value| format!("{value}\n")).collect();
    }
    main.fill(&inputs);
    // Leaving some variables out is what makes code dead.
    let results = main.vars.iter().copied().filter(|_| main.dice.chance(60)).collect_vec();
    let has_results = is_fragment && !is_ssa;
    if is_fragment {
        lines.push(listed("results", if has_results { &results } else { &[] }));
    }
    if !has_results {
        for var in &results {
            main.print(main.graph.last(), var);
        }
    }
    lines.extend(main.finish());
    if !is_fragment {
        lines.push("end".to_owned());
    }

    if has_callee {
        let size = dice.between(2, 5) as usize;
        let mut callee = Writer::new(&mut dice, size, Style { ty, is_ssa: false, has_common, calls: false });
        callee.fill(&["a", "b"]);
        let value = callee.operand();
        callee.blocks[size - 1].push(format!("return {value}"));
        lines.push(format!("function f(a, &b): {ty}"));
        lines.extend(callee.finish());
        lines.push("end".into());
    }
    Sample { text: lines.into_iter().map(|line| line + "\n").collect(), ..sample }
}

fn listed(keyword: &str, names: &[&str]) -> String {
    format!("{keyword} {}", if names.is_empty() { "(none)".to_owned() } else { names.join(", ") })
}

fn label(block: usize) -> String {
    format!("L{block}0")
}

fn counter(block: usize) -> String {
    format!("i{block}")
}

#[derive(Clone, Copy)]
struct Style {
    /// The type of every integer in the program.
    ty: &'static str,
    is_ssa: bool,
    /// The variable `g` is shared between the routines.
    has_common: bool,
    calls: bool,
}

/// One routine as it is written.
struct Writer<'a> {
    dice: &'a mut Dice,
    style: Style,
    graph: Graph,
    /// The statements of each block.
    blocks: Vec<Vec<String>>,
    /// What a block further down is to start with.
    openings: Vec<Option<String>>,
    /// What any statement may assign.
    vars: Vec<&'static str>,
    /// These may only be read, or a loop might not end.
    counters: Vec<String>,
    /// The right-hand sides so far, to be repeated.
    seen: Vec<String>,
    has_pointers: bool,
    has_arrays: bool,
    has_reals: bool,
    has_phis: bool,
}

impl<'a> Writer<'a> {
    fn new(dice: &'a mut Dice, size: usize, style: Style) -> Writer<'a> {
        let graph = Graph::new(dice, size);
        let is_counted = |&block: &usize| matches!(graph.endings[block], Ending::Count(_));
        let mut vars = vec!["a", "b", "c"];
        let [has_pointers, has_arrays, has_reals, has_phis] =
            [35, 35, 15, 30].map(|percent| !style.is_ssa && dice.chance(percent));
        vars.extend(["x", "y", "t1", "t2"].into_iter().filter(|_| !style.is_ssa && dice.chance(50)));
        if style.has_common {
            vars.push("g");
        }
        Writer {
            counters: (0..size).filter(is_counted).map(counter).collect(),
            blocks: vec![Vec::new(); size],
            openings: vec![None; size],
            seen: Vec::new(),
            dice,
            style,
            graph,
            vars,
            has_pointers,
            has_arrays,
            has_reals,
            has_phis,
        }
    }

    /// Writes every block. The `given` variables have their first values already.
    fn fill(&mut self, given: &[&str]) {
        for var in self.vars.clone() {
            if !given.contains(&var) && self.dice.chance(80) {
                let value = self.constant();
                self.blocks[0].push(format!("{var} = {value}"));
            }
        }
        if self.graph.endings.contains(&Ending::Fuel) {
            self.blocks[0].push(format!("fuel = {}", self.dice.between(3, 9)));
        }
        if self.has_pointers {
            self.blocks[0].extend(["p = &a", "q = &b", "pp = &p"].map(str::to_owned));
        }
        for block in 0..self.blocks.len() {
            if self.has_phis && self.graph.is_target(block) && self.dice.chance(60) {
                self.phis(block);
            }
            self.blocks[block].extend(self.openings[block].take());
            for _ in 0..self.dice.below(5) {
                self.statement(block);
            }
            self.set_counters(block);
            self.jump(block);
            match self.graph.endings[block] {
                Ending::If(target) if self.dice.chance(30) => self.make_busy([block + 1, target]),
                Ending::IfElse(yes, no) if self.dice.chance(50) => self.make_busy([yes, no]),
                _ => {}
            }
        }
    }

    /// Starts the counters of the loops whose header is next. A jump into such a loop finds the counter as it was left.
    fn set_counters(&mut self, block: usize) {
        for (latch, &ending) in self.graph.endings.iter().enumerate() {
            if ending == Ending::Count(block + 1) {
                self.blocks[block].push(format!("{} = {}", counter(latch), self.dice.between(0, 1)));
            }
        }
    }

    fn jump(&mut self, block: usize) {
        let jump = match self.graph.endings[block] {
            Ending::FallsThrough => return,
            Ending::Goto(target) => format!("goto {}", label(target)),
            Ending::If(target) => format!("if {} goto {}", self.condition(), label(target)),
            Ending::IfElse(yes, no) => format!("if {} goto {} else goto {}", self.condition(), label(yes), label(no)),
            Ending::Switch(targets) => {
                let [low, high, other] = targets.map(label);
                format!("switch {} (..0: goto {low}, 2..3: goto {high}) else goto {other}", self.var())
            }
            Ending::Fuel => {
                self.blocks[block].push("fuel = fuel - 1".into());
                format!("if fuel < 0 goto {}", label(self.graph.last()))
            }
            Ending::Count(header) => {
                let (step, test) = self.dice.pick(&[("+ 1", "< 3"), ("+ 1", "<= 3"), ("+ 2", "< 6"), ("- 1", "> -2")]);
                let counter = counter(block);
                self.blocks[block].push(format!("{counter} = {counter} {step}"));
                format!("if {counter} {test} goto {}", label(header))
            }
        };
        self.blocks[block].push(jump);
    }

    /// The declarations, and then the blocks under their labels.
    fn finish(mut self) -> Vec<String> {
        let mut names = self.vars.iter().map(|var| var.to_string()).chain(self.counters.clone()).collect_vec();
        if self.graph.endings.contains(&Ending::Fuel) {
            names.push("fuel".to_owned());
        }
        if self.style.is_ssa {
            let versions = ssa::rename(self.dice, &self.graph, &mut self.blocks, &names);
            names.extend(versions);
        }
        let ty = self.style.ty;
        let (temporaries, mut names): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| name.starts_with('t'));
        for name in names.iter_mut().filter(|name| *name == "g") {
            *name += " at shared+0";
        }
        if self.has_arrays {
            names.push("u[], v(4)".to_owned());
        }
        let mut lines = vec![format!("{ty} {}", names.join(", "))];
        if !temporaries.is_empty() {
            lines.push(format!("temporary {ty} {}", temporaries.join(", ")));
        }
        if self.has_reals {
            lines.push("real r".to_owned());
        }
        for (block, statements) in self.blocks.into_iter().enumerate() {
            if self.graph.is_target(block) {
                lines.push(format!("{}:", label(block)));
            }
            // An empty block would be one with the next, and a phi there would miscount its predecessors.
            if statements.is_empty() {
                lines.push("  nop".to_owned());
            }
            lines.extend(statements.iter().map(|statement| format!("  {statement}")));
        }
        lines
    }
}
