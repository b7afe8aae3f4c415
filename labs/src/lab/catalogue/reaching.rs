//! Reaching definitions, and the chains that they give.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use do10_ir::{StmtId, VarId};
use do10_passes::analysis::{self, Chain, Definition, Reaching};

use super::prelude::*;
use crate::lab::marking::tables::flow::{Flow, GEN_KILL, IN_OUT, Phrases};

pub(super) const LAB: Lab = Lab {
    number: 4,
    name: "reaching",
    title: "Reaching definitions and chains",
    purpose: "
Which assignments may have given a variable the value that a statement reads? A *definition* is an
assignment, and goes by its line number. It *reaches* a point if some path from it gets there without
assigning its variable again.

- `gen[B]`: the definitions in B that reach its end.
- `kill[B]`: all other definitions, anywhere, of the variables that B assigns.
- `in[B]` is the union of `out[P]` over B's predecessors. Nothing comes from Entry.
- `out[B] = gen[B] ∪ (in[B] − kill[B])`

Start with every set empty, and apply the last two rules until a whole round changes nothing.

The *use-def chain* `ud[x, 7]` holds the definitions of `x` that reach its use at line 7. The *def-use
chain* `du[3]` holds the lines that may read what line 3 assigns.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "results $sum
             ~ $sum = 0
             ~ $i = {0|1}
             {~ $x = $a|}
             top: $x = $i * {$i|$a|{2..9}}
             $x = $x {+|-} {$b|$sum}
             if $x {<|>} {$c|0} goto other
             {$sum = $sum + $x|$x = -$x|$sum = $x}
             goto next
             other: {$sum = $sum - 1|$i = $i + 1|$x = 0}
             next: {$sum = $sum + $x; |}$i = $i + 1
             if $i < $n goto top
             print {$x|$i}",
            "results $x, $y
             ~ $x = $a
             ~ $y = {1|$b}
             top: if $x {<=|<} {0..3} goto done
             {$z = $x % 2; if $z == 0 goto even|if $x < $y goto even}
             {$y = $y * {2..5}; $y = $y + $x|$x = $x - 1; $y = $y + $x; $x = $x - {1..3}}
             {goto top|}
             even: $x = $x / {2..4}
             {$y = $y - 1|}
             goto top
             done: {$y = $y + $x|print $x, $y}",
            "results $sum
             ~ $sum = 0
             ~ $i = 1
             outer: $j = {1|$i}
             {$x = 0|$x = $sum}
             inner: {$x = $x + $j; $x = $x % {5..19}|$j = $j + 1; $x = $x + $j}
             $j = $j + 1
             if $j <= $n goto inner
             {if $x {<|>} $a goto next|if $x == 0 goto next}
             $sum = $sum {+|-} $x
             next: $i = $i + 1
             if $i <= $n goto outer
             {print $sum|print $x}",
        ],
        plans: &PLANS,
        example: "results s; s = 0; i = 1; top: s = s + i; i = i + 1; if i < n goto top; s = s * 2",
        asks: &[
            Ask {
                id: GEN_KILL,
                points: 3,
                prompt: "Give gen and kill.",
                hints: [
                    "First list each variable's definitions by line. A test or a `print` defines nothing.",
                    "gen has the last definition of each variable that the block assigns. kill has that variable's others.",
                ],
                traps: &[OverwrittenInGen],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: IN_OUT,
                points: 4,
                prompt: "Give the definitions that reach the top (in) and the bottom (out).",
                hints: [
                    "Go down the blocks. in is the union of the predecessors' outs; out is gen plus what kill spares.",
                    "A jump back brings new definitions to the top of the loop, so go round again until nothing changes.",
                ],
                traps: &[MeetExchanged, WrongDirection, InOutSwapped, OneRound, KillForgotten],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: "chains",
                points: 3,
                prompt: "Give these use-def and def-use chains.",
                hints: [
                    "For ud, look above the use in its own block first. If the variable is assigned there, that is all.",
                    "Otherwise take that variable's definitions from the block's in. du is ud read backwards.",
                ],
                traps: &[],
                fit: Fit::empty_if("no use that it could ask about is reached only by the program's own assignments")
                    .given_away_by(&[Style::Ssa]),
                form: Form::Grid(grid),
            },
        ],
    }],
    methods: &[Method::new(IN_OUT, Reaching::VIEW, &[])],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    motifs: &["any: $x = {$i|$sum} * {$a|{2..9}}; $x = $x {+|-} {$b|{1..9}}", ANY_JUMP],
    fillers: &[
        "$sum = $sum {+|-} {$x|$i|{1..9}}",
        "$x = $x {+|-} {$i|$b|{1..5}}",
        "$sum = {$x|$sum / 2|-$sum}",
        "$x = {$sum|{0..9}|$x / 2}",
    ],
    loop_forms: LoopForm::ALL,
    others: 1,
    latest_line: 70,
    lines: 14,
    work: 145,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [EXAM, Plan { extras: &[SIDE_ENTRY, RETURN], branches: 0, lines: 17, work: 170, ..EXAM }];

static PHRASES: Phrases = Phrases {
    question: GEN_KILL,
    columns: ["gen", "kill"],
    generated: "nothing after {line} in the block assigns its variable",
    spoilt: "{line} overwrites it",
    not_generated: "it is not a definition in the block",
    killed: "{line} assigns its variable",
    not_killed: "the block has no other assignment to its variable",
    path_to_line: "{line} reaches here {route}",
    path_to_boundary: "its variable is still unassigned {route}",
    no_path: "no path from it gets here without assigning its variable again",
};

fn grid(s: &Subject) -> Grid<'_> {
    let reaching = Reaching::new(s.routine(), s.facts(), s.conventions.undefined);
    let spell = |definition: &Definition| match *definition {
        Definition::Stmt(id) => s.line(id),
        Definition::Undefined(var) => format!("{}?", s.name(var)),
    };
    let members = reaching.definitions.iter().map(spell).collect_vec();
    let undefined = members.iter().filter(|member| member.ends_with('?')).cloned().collect_vec();
    let lines = || {
        Vocabulary::lines(s, &undefined).also(|name| {
            name.strip_suffix('?').into_iter().flat_map(|var| [format!("({var},?)"), format!("?{var}")]).collect()
        })
    };
    let mut flow = Flow::new(s, &reaching, members.clone(), lines().with_bits(&members), &PHRASES);
    flow.careless_gen(OverwrittenInGen, |_, step, _| Some(step.generated.clone()));
    if !undefined.is_empty() {
        flow.grid.detail(
            GEN_KILL,
            "In this course Entry defines each variable `x` as undefined, which is written `x?`.".into(),
        );
    }
    add_chains(s, &mut flow, lines());
    flow.grid
}

/// The most use-def chains, and the most def-use chains, that are asked for.
const MOST_USES: usize = 4;
const MOST_DEFINITIONS: usize = 2;

/// A use of a variable, with what it takes to work out its chain from the table.
#[derive(Clone, Copy)]
struct Use {
    user: StmtId,
    var: VarId,
    /// The cell that holds the IN set of its block.
    input: usize,
    /// The last assignment to the variable above it in that block.
    above: Option<StmtId>,
}

impl Use {
    fn new(s: &Subject, flow: &Flow, user: StmtId, var: VarId) -> Use {
        let (node, input) = flow.around(user);
        let earlier = node.iter().copied().take_while(|&id| id != user);
        Use { user, var, input, above: earlier.filter(|&id| s.instr(id).dest() == Some(var)).last() }
    }

    /// Its use-def chain, given the definitions that reach its block.
    fn chain(self, s: &Subject, reaching: &Set) -> Set {
        match self.above {
            Some(id) => s.lines([id]),
            None => &s.lines(s.assignments(self.var)) & reaching,
        }
    }
}

fn add_chains<'a>(s: &'a Subject, flow: &mut Flow<'a>, lines: Vocabulary) {
    let aliases = s.facts().aliases(s.routine());
    let mut chains = Vec::new();
    for chain in analysis::chains(s.routine(), s.facts()) {
        if let Some(var) = aliases.variable(chain.place).filter(|&var| aliases.is_register(var)) {
            chains.push((Use::new(s, flow, chain.user, var), chain));
        }
    }
    add_use_def(s, &mut flow.grid, &Column::new("chains", "ud", lines.clone()), &chains);
    add_def_use(s, &mut flow.grid, &Column::new("chains", "du", lines), &chains);
}

/// Asks for the longest chains that differ, in the order of their uses.
fn add_use_def<'a>(s: &'a Subject, grid: &mut Grid<'a>, column: &Column, chains: &[(Use, Chain)]) {
    let asked = chains
        .iter()
        .filter(|(_, chain)| !chain.from_entry)
        .sorted_by_key(|(_, chain)| Reverse(chain.definitions.len()))
        .unique_by(|(it, chain)| (it.var, chain.definitions.clone()))
        .take(MOST_USES)
        .sorted_by_key(|(it, _)| s.cfg().position(it.user));
    for &(it, ref chain) in asked {
        let row = format!("{}, {}", s.name(it.var), s.line(it.user));
        let key = s.lines(chain.definitions.iter().copied());
        let cell = grid.add(column, row, key, move |line, _| why(s, s.at_line(line), Some(it.user), it.var));
        grid.rule(cell, vec![it.input], move |sets| it.chain(s, sets[0]));
    }
}

/// Asks about the first definitions, of different variables, that have several uses.
fn add_def_use<'a>(s: &'a Subject, grid: &mut Grid<'a>, column: &Column, chains: &[(Use, Chain)]) {
    let reached = |definition: StmtId| chains.iter().filter(move |(_, chain)| chain.definitions.contains(&definition));
    let asked = s.stmts().filter(|&id| reached(id).count() > 1).unique_by(|&id| s.instr(id).dest());
    for id in asked.take(MOST_DEFINITIONS) {
        let Some(var) = s.instr(id).dest() else { continue };
        let key = s.lines(reached(id).map(|(it, _)| it.user));
        let cell = grid.add(column, s.line(id), key, move |line, _| why(s, Some(id), s.at_line(line), var));

        let uses = chains.iter().map(|&(it, _)| it).filter(|it| it.var == var).collect_vec();
        grid.rule(cell, uses.iter().map(|it| it.input).collect(), move |sets| {
            let reached = uses.iter().zip(sets).filter(|(it, reaching)| it.chain(s, reaching).contains(&s.line(id)));
            reached.map(|(it, _)| s.line(it.user)).collect()
        });
    }
}

fn why(s: &Subject, definition: Option<StmtId>, user: Option<StmtId>, var: VarId) -> String {
    let name = s.name(var);
    match (definition.filter(|&id| s.instr(id).dest() == Some(var)), user.filter(|&id| s.instr(id).uses(var))) {
        (None, _) => format!("that is no definition of `{name}`"),
        (_, None) => format!("that line does not read `{name}`"),
        (Some(definition), Some(user)) => s.reach(definition, user, var),
    }
}

const CODE: Brief = Brief {
    title: "Find reaching definitions",
    given: Given::Blocks,
    programs: Programs::PLAIN,
    groups: GROUPS,
    parts: &[REACHING, CHAINS],
};

const REACHING: Part = Part {
    name: "reaching_in",
    asks: "For each block, the lines of the definitions that reach its top.",
    how: "IN is the union of the predecessors' OUT. A definition kills the others of its variable. Start from empty \
          sets, and repeat until nothing changes. An input has no definition.",
    plan: "Find each block's GEN, the last definition of each variable in it, and its KILL, the other definitions of \
           those variables. Then repeat `OUT = GEN ∪ (IN − KILL)` over all the blocks.",
    kind: Kind::Table {
        rows: Rows::NameToLines,
        key: reaching_in,
        lacks: "One path is enough, and it may go round a loop. Do you take the union, and repeat until nothing changes?",
        extra: "A definition kills every other of its variable, even an earlier one in the same block.",
    },
};

const CHAINS: Part = Part {
    name: "use_def",
    asks: "For each line, the lines of the definitions whose values it may read.",
    how: "Carry IN down the block one statement at a time, and keep the definitions of the variables in `args`.",
    plan: "Start each block from a copy of its IN. At each statement, first record the definitions of its operands, \
           and then let it replace those of its destination.",
    kind: Kind::Table {
        rows: Rows::LineToLines,
        key: use_def,
        lacks: "A statement reads before it assigns, and `if` and `print` read too.",
        extra: "A definition earlier in the block hides those that reach its top.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "paths that join",
        "A definition reaches a join if it comes by any one path.",
        &[
            "x = K; y = L; if a < b goto join; x = M; join: print x, y",
            "if a < b goto other; x = K; goto join; other: if a < c goto last; x = L; goto join; last: x = M; \
             join: print x",
        ],
    ),
    Group::new(
        "a definition kills the others",
        "Any assignment kills all the other definitions of its variable, above it or below, and none of another's.",
        &["x = K; y = K; if a < b goto join; print x; join: x = `L|a|a + b`; if a < c goto out; print x; \
             out: print x, y"],
    ),
    Group::new(
        "two definitions in one block",
        "Only the last leaves the block, even if they read alike. Each hides the one before from later uses.",
        &["x = K; y = x; x = `L|K`; print x; if a < b goto join; print y; join: print x"],
    ),
    Group::new(
        "a statement that reads what it assigns",
        "It reads first, so its own definition reaches it only round a loop.",
        &[
            "x = K; if a < b goto join; x = x + L; x = a - x; join: print x",
            "x = K; top: x = x + L; if x < a goto top; print x",
        ],
    ),
    Group::new(
        "every kind of use",
        "Both operands of an operation or an `if` are uses, as are the source of a copy and all that `print` prints.",
        &["x = K; y = L; c = M; if x < y goto join; d = x; d = K - y; join: print a, x, y, c"],
    ),
    Group::new(
        "inputs",
        "An input has no definition, so a line that reads only inputs has an empty set.",
        &["if a < b goto join; a = a + K; join: print a, b", "top: print a; a = K; if a < b goto top; print a"],
    ),
    Group::new(
        "loops that take several rounds",
        "One pass, or two, is not enough. Go round until a whole pass changes nothing in any block.",
        &[
            "x = K; top: print x; if a < b goto out; x = L; goto top; out: print x",
            "x = K; one: print x; two: if a < b goto one; three: if a < c goto two; four: if a < d goto three; \
             x = L; if b < c goto four; x = M; if b < d goto out; print b; out: print x",
        ],
    ),
];

fn reaching_in(s: &Subject) -> Table {
    let reaching = Reaching::new(s.routine(), s.facts(), false);
    facts::at_tops(s, &reaching, |index| match reaching.definitions[index] {
        Definition::Stmt(id) => facts::line(s, id).to_string(),
        Definition::Undefined(_) => unreachable!("none were asked for"),
    })
}

fn use_def(s: &Subject) -> Table {
    let mut rows: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for chain in analysis::chains(s.routine(), s.facts()) {
        rows.entry(facts::line(s, chain.user))
            .or_default()
            .extend(chain.definitions.iter().map(|&id| facts::line(s, id)));
    }
    table(rows)
}
