//! Live intervals, linear scan, and sharing registers.

use std::collections::BTreeSet;

use do10_ir::{Cfg, Expr, Instr, StmtId, VarId};
use do10_passes::analysis::{self, Allocation, Home, Interval, intervals};

use super::prelude::*;
use crate::generate::dice::Dice;
use crate::lab::tasks::Fault;
use crate::lab::tasks::programs::in_any_order;

pub(super) const LAB: Lab = Lab {
    number: 15,
    name: "registers",
    title: "Register allocation",
    purpose: "
A machine has few registers, but two variables can share one if they are never live together.

A variable's *live interval* runs from the first line that assigns it to the last that reads it or
that it is live after. One that the next trip of a loop reads is live down to the jump back. An
interval that ends where it is read does not overlap one that starts on that line.

*Linear scan* takes the intervals in order of their starts. For each one:

1. Free the registers of the intervals that have ended.
2. If a register is free, take it.
3. Otherwise *spill* to memory whichever ends last, of this interval and those that hold registers. In
   a tie, spill the one that started later. If that was another, take its register.

In this lab every register is given out. `do10 show intervals` also has to run the spill code, so once
anything spills it sets two registers aside and scans again, and may spill more than you do.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "results (none)
             ~ $n = input
             ~ $a = input
             ~ $sum = 0
             top: $x = $n * {$a|$a|{2..9}}
             {$y = $x + $a; $z = $x * $y|$y = $n + $a; $z = $x - $y|$z = $x + $a}
             t1 = $z % {3..9}
             {t2 = t1 * $z; $sum = $sum + t2|$sum = $sum + t1}
             $n = $n - 1
             if $n > 0 goto top
             $b = $sum * {2..9}
             {$c = $b - $sum; print $b, $c|print $b, $sum}",
            "results (none)
             ~ $a = input
             ~ $b = input
             $c = $a {+|*} {$b|{2..9}}
             {$i = 0|$i = $b % {2..5}}
             top: t1 = $i * $b
             {t2 = t1 + {1..9}; $x = t1 * t2|$x = t1 - {1..9}}
             $y = $x / {2..5}
             print {$x, $y|$y}
             $i = $i + 1
             if $i < {3..9} goto top
             $z = $c {-|+} {$a|$i}
             {$d = $z * $z; print $d, $c|print $z}",
        ],
        plans: &PLANS,
        example: "results (none); a = input; b = a * a; c = b + 1; d = b * c; e = d - a; print e",
        asks: &[
            Ask {
                id: "intervals",
                points: 4,
                prompt: "Give each variable's live interval.",
                hints: [
                    "Start from the first and the last line that mention the variable.",
                    "If it is live at the top of a loop, it is live at the jump back too, so its interval reaches that line.",
                ],
                traps: &[LoopIgnored],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: "spills",
                points: 3,
                prompt: "Which variables does linear scan spill?",
                hints: [
                    "Draw the intervals as bars beside the listing, and sweep down them.",
                    "When there is one bar too many, cross out the one that reaches furthest down. It stays out.",
                ],
                traps: &[SpillsNewest],
                fit: Fit::empty_if("two registers are enough, and nothing is spilled"),
                form: Form::Grid(grid),
            },
            Ask {
                id: "allocate",
                points: 3,
                prompt: "Now take as many registers as you need to spill nothing: rename the variables `r1`, `r2`, ….",
                hints: [
                    "Sweep down the intervals again, and give each the lowest register that is free.",
                    "A register is free on the line where its interval is last read, so `r2 = r2 + 1` may change hands.",
                ],
                traps: &[LoopIgnored],
                fit: Fit::ANY,
                form: Form::Rewrite(Recipe::new("regalloc:32", &[Measure::Names])),
            },
        ],
    }],
    methods: &[
        Method::new("intervals", Interval::VIEW, &["The intervals"]),
        Method {
            settle: |s, settings| settings.registers = Some(registers(&candidates(s))),
            ..Method::new("spills", Interval::VIEW, &["Linear scan"])
        },
    ],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let d = $n; results (none); ~ $n = input; ~ $a = input; ~ $sum = 0",
    closing: "print $sum",
    motifs: &[
        "loop: $x = $i * {$a|{2..9}}
         under: $y = $x {+|-} {$a|{1..9}}
         under: $sum = $sum + {$y|$y; print $x}",
        "any: $b = {$a|$sum} * {2..9}
         under: $c = $b {+|-} {$n|$sum}
         under: print {$c|$b, $c}",
    ],
    fillers: &["t1 = $i % {3..9}; $sum = $sum + t1", "$z = $a - $i; print $z"],
    tests: &["$sum {<|>} {$a|{5..20}}", "$i {<|>} {3..6}"],
    lines: 17,
    work: 90,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [EXAM, Plan { loops: 2, lines: 21, work: 109, ..EXAM }];

fn grid(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    let found = candidates(s);
    let left_out = left_out(s, &found);
    let spelt = |[first, last]: [StmtId; 2]| Set::from([format!("{}-{}", s.line(first), s.line(last))]);

    let column =
        Column::new("intervals", "interval", Vocabulary::single(read, "Write its first and last lines, as `3-9`."));
    let mut mentioned = Vec::new();
    for interval @ &Interval { var, end, .. } in &found {
        let ends = interval.ends(s.cfg());
        let mentions = s.mentions(var).map(|id| s.cfg().position(id));
        let (first, last) = mentions.minmax().into_option().unwrap_or_default();
        let ending = if last == end / 2 { "is last needed at" } else { "is still live, for another trip, at" };
        let why = format!("`{}` starts at line {}, and {ending} {}", s.name(var), s.line(ends[0]), s.cite(ends[1]));
        let cell = grid.add(&column, s.name(var), spelt(ends), move |_, _| why.clone());
        mentioned.push((cell, spelt([first, last].map(|position| s.cfg().listing()[position]))));
    }
    grid.mistake(LoopIgnored, mentioned);
    grid.offer("intervals", Offer::Runs(s.routine().shown().map(|id| s.line(id)).collect()));

    let registers = registers(&found);
    grid.detail(
        "spills",
        format!("There are {registers} registers to give out, and none is set aside for spill code."),
    );
    for question in ["intervals", "spills"] {
        if let Some(words) = &left_out {
            grid.detail(question, words.clone());
        }
    }
    let (right, held) = (spilled(s, found.clone(), registers), found.clone());
    let why = move |name: &str, belongs| match held.iter().find(|interval| s.name(interval.var) == name) {
        Some(interval) if belongs => format!(
            "registers run out while it is live, and none then in play ends later than its line {}",
            s.line(interval.ends(s.cfg())[1])
        ),
        _ => "whenever registers run out while it is live, another is the one to go".into(),
    };
    let names = Vocabulary::variables(found.iter().map(|interval| s.name(interval.var)));
    let cell = grid.add(&Column::new("spills", "spilled", names), "", right, why);
    grid.mistake(SpillsNewest, [(cell, spilled_on_arrival(s, &found, registers))]);
    grid.rule(cell, (0..cell).collect(), move |sets| {
        let stated = found.iter().zip(sets).map(|(&right, set)| stated(s, right, set).unwrap_or(right));
        spilled(s, stated.collect(), registers)
    });
    grid
}

/// Inputs and results stay in memory.
fn candidates(s: &Subject) -> Vec<Interval> {
    let stays = |var: VarId| s.routine().inputs.contains(&var) || s.routine().results.contains(&var);
    intervals(s.routine(), s.facts()).into_iter().filter(|interval| !stays(interval.var)).collect()
}

/// Two too few, so that something is spilled.
fn registers(found: &[Interval]) -> usize {
    let overlapping = |point| found.iter().filter(|interval| (interval.start..=interval.end).contains(&point)).count();
    found.iter().map(|interval| overlapping(interval.start)).max().unwrap_or(0).saturating_sub(2).max(2)
}

/// Names the variables that have no interval here. The lab's own programs have none such.
fn left_out(s: &Subject, found: &[Interval]) -> Option<String> {
    let names = s.left_out(|var| found.iter().any(|interval| interval.var == var));
    let rule = "inputs, results, arrays and variables that have an address stay in memory, and take no register";
    (!names.is_empty()).then(|| format!("Leave out {names}: here {rule}."))
}

fn read(text: &str) -> Option<String> {
    let lines = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && *word != "to");
    match lines.map(|line| line.parse::<do10_ir::Number>().ok()).collect::<Option<Vec<_>>>()?[..] {
        [only] => Some(format!("{only}-{only}")),
        [first, last] => Some(format!("{first}-{last}")),
        _ => None,
    }
}

/// The interval that a cell states, starting and ending at the same half of a statement as the right one.
fn stated(s: &Subject, right: Interval, set: &Set) -> Option<Interval> {
    let (first, last) = set.first()?.split_once('-')?;
    let point = |line, (stmt, right): (StmtId, usize)| {
        let id = s.at_line(line)?;
        Some(if id == stmt { right } else { 2 * s.cfg().position(id) })
    };
    let [top, bottom] = right.ends(s.cfg());
    let start = point(first, (top, right.start))? | (right.start % 2);
    Some(Interval { start, end: point(last, (bottom, right.end))?, ..right })
}

fn spilled(s: &Subject, mut intervals: Vec<Interval>, registers: usize) -> Set {
    intervals.sort_by_key(|interval| interval.start);
    let homes = intervals.iter().zip(Allocation::scan(&intervals, registers));
    homes.filter(|(_, home)| matches!(home, Home::Spill(_))).map(|(interval, _)| s.name(interval.var)).collect()
}

fn spilled_on_arrival(s: &Subject, intervals: &[Interval], registers: usize) -> Set {
    let (mut active, mut spilled): (Vec<usize>, Vec<VarId>) = Default::default();
    for interval in intervals {
        active.retain(|&end| end >= interval.start);
        if active.len() < registers { active.push(interval.end) } else { spilled.push(interval.var) }
    }
    spilled.into_iter().map(|var| s.name(var)).collect()
}

const CODE: Brief = Brief {
    title: "Allocate registers",
    given: Given::Blocks,
    programs: Programs { is_fair: |s| Pressure::of(s).suits_colouring(), ..Programs::PLAIN },
    groups: GROUPS,
    parts: &[REGISTERS],
};

const REGISTERS: Part = Part {
    name: "registers",
    asks: "For each variable, the number of its register, using no more registers than linear scan does.",
    how: "A variable's interval runs from the first line to the last at which it is live, read or assigned. Take the \
          intervals in order of their starts, and give each the lowest register that no overlapping one has. Colouring the \
          interference graph is welcome too.",
    plan: "Find what is live before and after each statement, as in lab 05. Stretch each variable's interval over \
           every line where it is live, read or assigned. Sort by start, and free every register whose interval has \
           ended.",
    kind: Kind::Judged {
        rows: Rows::NameToNumber,
        is_demanding: |s| Pressure::of(s).allows_sharing(),
        judge: |s, given| Pressure::of(s).judge(given),
        model: intervals_by_line,
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "a register comes free",
        "Before you choose a register, free those of all the intervals that have ended.",
        &["a = K; b = a + L; print a, b; c = M; d = c + K; print c, d; x = L; y = x; print x, y"],
    ),
    Group::new(
        "many live at once",
        "There are as many registers as you need, and every operand of a `print` or an `if` is read.",
        &["a = 1; b = 2; c = 3; d = 4; e = 5; f = 6; g = 7; h = 8; i = 9; if h < i goto out; \
             print a, b, c, d, e, f, g; out: x = K; print x"],
    ),
    Group::new(
        "inputs",
        "An input is live from the first line, however late it is first read. Two that are both live there cannot \
         share.",
        &["x = K; print x; y = L; print y; print a; print b", "x = a + b; print x; y = K; print y"],
    ),
    Group::new(
        "assigned and never read",
        "It needs a register all the same, and one that holds nothing live.",
        &["a = K; x = L; print a; y = M; print y", "x = K; print x; a = L; x = M; print a; y = K; print y"],
    ),
    Group::new(
        "live round a loop",
        "A variable that the next trip reads is live to the end of the loop, past its last use.",
        &[
            "a = K; i = 0; top: print a; x = i * L; print x; i = i + 1; if i < M goto top; y = K; print y",
            "a = K; one: print a; two: if b < K goto one; three: if b < L goto two; four: if b < M goto three; \
             x = L; print x; if b < 1 goto four; y = K; print y",
        ],
    ),
    Group::new(
        "live above its first mention",
        "Liveness, and not the text, says where an interval starts.",
        &["goto two; one: x = K; print x; print a; goto out; two: a = L; goto one; out: y = M; print y"],
    ),
    Group::new(
        "the order of the intervals",
        "Take them by their starts. In another order, the lowest free register may be one too many.",
        &[
            "a = K; b = a + L; c = b + M; d = K; print d; print c",
            "a = K; b = a + L; c = b + M; d = c + K; x = d + L; y = x + M; e = y + K; f = e + L; print f",
        ],
    ),
];

fn intervals_by_line(s: &Subject) -> String {
    let row = |span: &Interval| format!("{}: lines {} to {}\n", s.name(span.var), span.start / 2 + 1, span.end / 2 + 1);
    format!("Its intervals are:\n{}", intervals(s.routine(), s.facts()).iter().map(row).join(""))
}

/// What any assignment of registers must respect.
struct Pressure {
    variables: Vec<String>,
    /// Two variables that cannot share a register, and why.
    conflicts: Vec<(String, String, String)>,
    /// How many registers linear scan needs.
    most: usize,
}

impl Pressure {
    fn of(s: &Subject) -> Pressure {
        let liveness = s.facts().liveness(s.routine());
        let on_entry = facts::names(s, liveness.live_in(Cfg::ENTRY)).into_iter().tuple_combinations();
        let mut conflicts = on_entry.map(|(a, b)| (a, b, "both are live on entry".to_owned())).collect_vec();
        for (id, row) in s.stmts().zip(s.statement_rows(liveness)) {
            let Instr::Assign { dest, value } = *s.instr(id) else { continue };
            // A copy may share with its source, as in Chaitin's allocator.
            let source = if let Expr::Copy(source) = value { source.var().map(|var| s.name(var)) } else { None };
            let dest = s.name(dest);
            for live in
                facts::names(s, &row.exit).into_iter().filter(|live| *live != dest && Some(live) != source.as_ref())
            {
                let why = format!("{} assigns `{dest}` while `{live}` is live", facts::line(s, id));
                conflicts.push((dest.clone(), live, why));
            }
        }
        // In whole lines, which is the coarsest that a textbook counts.
        let spans = analysis::intervals(s.routine(), s.facts());
        let covering = |line| spans.iter().filter(|span| (span.start / 2..=span.end / 2).contains(&line)).count();
        let most = (0..s.routine().len()).map(covering).max().unwrap_or(0);
        Pressure { variables: spans.iter().map(|span| s.name(span.var)).collect(), conflicts, most }
    }

    fn allows_sharing(&self) -> bool {
        self.most < self.variables.len()
    }

    /// Whether greedy colouring needs no more than linear scan in whatever order it goes, since the task welcomes it.
    fn suits_colouring(&self) -> bool {
        const ORDERS: usize = 200;
        let index = |name| self.variables.iter().position(|each| each == name).expect("it has an interval");
        let mut neighbours = vec![BTreeSet::new(); self.variables.len()];
        for (a, b, _) in &self.conflicts {
            neighbours[index(a)].insert(index(b));
            neighbours[index(b)].insert(index(a));
        }
        let (nodes, mut dice) = (Vec::from_iter(0..neighbours.len()), Dice::new(0));
        for _ in 0..ORDERS {
            let mut colours = vec![None; nodes.len()];
            for node in in_any_order(&nodes, &mut dice) {
                let is_free = |colour: &usize| neighbours[node].iter().all(|&other| colours[other] != Some(*colour));
                let Some(colour) = (0..self.most).find(is_free) else { return false };
                colours[node] = Some(colour);
            }
        }
        true
    }

    fn judge(&self, given: &Table) -> Result<(), Fault> {
        let Pressure { variables, conflicts, most } = self;
        if let Some(name) = variables.iter().find(|name| given.get(*name).is_none_or(|registers| registers.len() != 1))
        {
            return Err(Fault::new("leaves a variable without a register", format!("`{name}` needs exactly one.")));
        }
        if let Some((a, b, why)) = conflicts.iter().find(|(a, b, _)| given[a] == given[b]) {
            let words = format!("`{a}` and `{b}` share a register, but {why}.");
            return Err(Fault::new("puts two live values in one register", words));
        }
        let used = variables.iter().map(|name| &given[name]).unique().count();
        let words =
            format!("It uses {used}, and {most} will do: a register is free again once its interval has ended.");
        if used > *most { Err(Fault::new("uses too many registers", words)) } else { Ok(()) }
    }
}
