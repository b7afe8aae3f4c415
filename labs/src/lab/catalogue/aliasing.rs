//! What pointers may point to, and the χ and μ of HSSA.

use do10_ir::{Expr, Instr, Operand, StmtId, VarId};
use do10_passes::analysis::chains;
use itertools::iproduct;

use super::prelude::*;
use crate::generate::dice::Dice;
use crate::lab::marking::subject::path;

pub(super) const LAB: Lab = Lab {
    number: 14,
    name: "aliasing",
    title: "Aliasing and HSSA",
    purpose: "
After `p = &x`, the store `*p = 1` assigns `x` without naming it. To stay right, an optimiser must know
what each pointer *may* point to. Andersen's analysis ignores the order of statements, and applies two
rules until nothing changes:

- `p = &x` puts `x` in `pts[p]`.
- `p = q` puts all of `pts[q]` in `pts[p]`, and not the other way round.

HSSA then marks each store with a χ (`chi`) for every variable that it may write, `x_2 = χ(x_1)`, and
each load with a μ (`mu`) for every variable that it may read. A χ reads the old version, because the
store may have gone elsewhere. So it is a definition that kills no other, and a load may be reused only
if no χ or assignment in between touches what it may read. In this lab every store through a pointer
is a χ, even if the pointer has only one target.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "results (none)
             ~ $x = $a
             ~ $y = {1..9}
             ~ $z = $b
             ~ p = &$x
             ~ q = &$y
             ~ r = &$z
             if $a {<|>} {$b|{2..6}} goto join
             {p = q|q = p}
             join: t1 = *p
             t2 = *r
             *q = {$c|{10..20}}
             ~ t3 = *p
             ~ t4 = *r
             {*r = t3|$z = t3 + t4}
             t5 = *p
             print t1, t2, t3, t4, t5
             print $x, $y, $z",
            "results (none)
             ~ $x = {1..9}
             ~ $y = $b
             ~ $z = 0
             ~ p = &$x
             ~ r = &$z
             q = p
             if $a {<|>} {2..6} goto other
             q = &$y
             {$x = $a|*r = $a}
             other: t1 = *{p|q}
             *r = t1
             t2 = *p
             t3 = t2 {+|*} {2..9}
             *q = t3
             ~ t4 = *p
             ~ t5 = *{r|q}
             t6 = *{p|q}
             print t4, t5, t6
             print $x, $y, $z",
        ],
        plans: &PLANS,
        example: "results (none); x = 1; y = 2; p = &x; q = &y; t1 = *p; *q = n; t2 = *p; print t1, t2, y",
        asks: &[
            Ask {
                id: "points-to",
                points: 2,
                prompt: "What may each pointer point to?",
                hints: [
                    "Start with the statements that take an address, wherever they stand.",
                    "Then for each `p = q`, add q's set to p's. Order and branches do not matter.",
                ],
                traps: &[CopyBothWays],
                fit: Fit::empty_if("nothing goes through a pointer to a variable"),
                form: Form::Grid(grid),
            },
            Ask {
                id: "chi-mu",
                points: 2,
                prompt: "Which variables have a χ at each store, and a μ at each load?",
                hints: [
                    "Look at the pointer that the statement goes through.",
                    "It has one for everything in that pointer's set.",
                ],
                traps: &[],
                fit: Fit::empty_if("nothing goes through a pointer to a variable"),
                form: Form::Grid(grid),
            },
            Ask {
                id: "sources",
                points: 3,
                prompt: "`from[x, 9]` holds the lines that may have given `x` the value that line 9 reads. Give these. \
                         Every store counts as a χ and kills nothing, even if its pointer has only one target.",
                hints: [
                    "Walk back from the use along every path, and note each χ for the variable.",
                    "Go on past a χ. Stop only at an assignment that names the variable, and note that too.",
                ],
                traps: &[StoreKills],
                fit: Fit::empty_if("no use that it could ask about is reached only by the program's own assignments"),
                form: Form::Grid(grid),
            },
            Ask {
                id: "loads",
                points: 3,
                prompt: "Remove each load that repeats an earlier one.",
                hints: [
                    "Pair each load with the last one through the same pointer, and look at what lies between.",
                    "If nothing there may write anything in the load's μ set, make it a copy of the earlier one.",
                ],
                traps: &[LoadAcrossStore],
                fit: Fit::ANY,
                form: Form::Rewrite(Recipe::new("gcse", &[Measure::Loads])),
            },
        ],
    }],
    methods: &[Method::new("points-to", "alias", &[])],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let p q r s = {p q r s|q r s p|r s p q|s p q r|ptr cur ref tmp|cur ref tmp ptr}
              results (none)
              ~ $x = $a; ~ $y = {1..9}; ~ $z = $b; ~ $sum = 0; ~ $p = &$x; ~ $q = &$y; ~ $r = &$z",
    closing: "print $x, $y, $z",
    motifs: &[
        "arm: $p = $q
         after: t1 = *$p
         under: *$q = {$c|{10..20}}
         under: t2 = *$p; print t1, t2",
        "arm: $r = &$sum
         after: t1 = *$r
         under: {*$p = $d|$x = t1 + {1..9}|$y = $d}
         under: t2 = *$r; print t1, t2",
    ],
    fillers: &["*$r = {$a|$c}", "{$x|$y|$z} = $c", "print {$x|$y|$z}"],
    tests: &["$a {<|>} {$b|$i|{2..7}}", "$c {<|>} {$b|{2..7}}"],
    loops: 0,
    branches: 2,
    lines: 22,
    work: 40,
    most_dead: 1,
    suits: needs_its_loads,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [
    EXAM,
    Plan {
        // A copy that matters to statements above it.
        extras: &["top: $s = {$r|&$y}
                   loop: *$s = $i
                   under: $s = {$p|$q}"],
        loops: 1,
        branches: 1,
        lines: 27,
        work: 50,
        ..EXAM
    },
];

/// A load could go with no thought of χ and μ if its pointer had one target there, or had just been stored through.
fn needs_its_loads(s: &Subject) -> bool {
    let (hssa, aliases) = (s.facts().hssa(s.routine()), s.facts().aliases(s.routine()));
    let mut stored_through = Vec::new();
    for id in s.stmts() {
        let instr = s.instr(id);
        if let Instr::Store { base, .. } = instr {
            stored_through.extend(base.var());
        } else if let Some(pointer) = instr.value().and_then(|value| value.base()?.var()) {
            let has_one_target = hssa.definitions(hssa.read(id, aliases.place(pointer))).count() == 1;
            if has_one_target || stored_through.contains(&pointer) {
                return false;
            }
        }
    }
    true
}

fn grid(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    let routine = s.routine();
    let by_name = routine.vars().keys().sorted_by_key(|&var| s.name(var));
    let pointers = by_name.clone().filter(|&var| routine[var].ty.is_address()).collect_vec();
    let versions = |name: &str| iproduct!(["_", "", "."], 0..20).map(|(mark, n)| format!("{name}{mark}{n}")).collect();
    let variables = || Vocabulary::variables(by_name.clone().map(|var| s.name(var))).also(versions);

    let column = Column::new("points-to", "pts", variables());
    for &pointer in &pointers {
        grid.add(&column, s.name(pointer), s.targets(pointer), move |target, _| why_points(s, pointer, target));
    }
    let cell_of = |pointer: Operand| pointers.iter().position(|&other| Some(other) == pointer.var());
    let mut joined = pointers.iter().map(|&pointer| s.targets(pointer)).collect_vec();
    // A target needs at most one round for each pointer that it passes through.
    for _round in 0..pointers.len() {
        for id in s.stmts() {
            let Instr::Assign { dest, value: Expr::Copy(source) } = *s.instr(id) else { continue };
            let (Some(a), Some(b)) = (cell_of(dest.into()), cell_of(source)) else { continue };
            joined[a] = &joined[a] | &joined[b];
            joined[b] = joined[a].clone();
        }
    }
    grid.mistake(CopyBothWays, joined.into_iter().enumerate());

    let [chi, mu] = ["chi", "mu"].map(|name| Column::new("chi-mu", name, variables().reworded(operands)));
    let mut stores = Vec::new();
    for id in s.stmts() {
        let (column, base) = match s.instr(id) {
            Instr::Store { base, .. } => (&chi, Some(*base)),
            _ => (&mu, s.computed(id).and_then(Expr::base)),
        };
        let Some(source) = base.and_then(cell_of) else { continue };
        let name = s.name(pointers[source]);
        let why = move |_: &str, belongs| format!("`{name}` {} point to it", if belongs { "may" } else { "cannot" });
        let cell = grid.add(column, s.line(id), grid.key(source).clone(), why);
        grid.rule(cell, vec![source], |sets| sets[0].clone());
        if s.computed(id).is_none() {
            stores.push((id, cell));
        }
    }
    add_sources(s, &mut grid, &stores);
    grid
}

/// The variables of `y_2 = χ(y_1), z_2 = χ(z_1)`, or of `μ(x_1, y_1)`. Other text is left as it is.
fn operands(text: &str) -> String {
    let is_operator = |before: &str| ["χ", "μ", "chi", "mu"].iter().any(|name| before.to_lowercase().ends_with(name));
    let calls = text.split('(').tuple_windows().filter(|(before, _)| is_operator(before.trim_end()));
    let versions = calls.flat_map(|(_, after)| after.split(')').next().unwrap_or_default().split(',')).join(",");
    if versions.is_empty() { text.into() } else { versions }
}

fn why_points(s: &Subject, pointer: VarId, target: &str) -> String {
    let brings = |&id: &StmtId| {
        let mut brings = false;
        s.instr(id).each_operand(|operand| {
            brings |= match operand {
                Operand::Addr(var) => s.name(var) == target,
                operand => operand.var().is_some_and(|source| {
                    source != pointer && s.routine()[source].ty.is_address() && s.targets(source).contains(target)
                }),
            }
        });
        brings
    };
    let source = s.assignments(pointer).find(brings);
    source.map_or(format!("no assignment to `{}` brings its address", s.name(pointer)), |id| {
        format!("{} brings its address", s.cite(id))
    })
}

/// `stores` has each store through a pointer, with the cell of its χs.
fn add_sources<'a>(s: &'a Subject, grid: &mut Grid<'a>, stores: &[(StmtId, usize)]) {
    let aliases = s.facts().aliases(s.routine());
    let column = Column::new("sources", "from", Vocabulary::lines(s, &[]));
    let mut killing = Vec::new();
    for chain in chains(s.routine(), s.facts()) {
        // Only a use by name is asked about, of a scalar that a store could change.
        if chain.from_entry || s.computed(chain.user).is_some_and(|value| value.base().is_some()) {
            continue;
        }
        let Some(var) = aliases.variable(chain.place) else { continue };
        if aliases.is_register(var) || !s.routine()[var].is_scalar() {
            continue;
        }
        let (user, ids) = (chain.user, stores.iter().map(|(id, _)| *id).collect_vec());
        let sources = move |chis: &[&Set], stores_kill: bool| {
            let has_chi = |id| ids.iter().zip(chis).any(|(&store, chi)| store == id && chi.contains(&s.name(var)));
            let assigns = |id| s.instr(id).dest() == Some(var);
            let onward = |id| if assigns(id) || stores_kill && has_chi(id) { Vec::new() } else { s.before(id) };
            s.lines(s.stmts().filter(|&id| {
                (assigns(id) || has_chi(id)) && path(s.before(user), onward, |other| other == id).is_some()
            }))
        };
        let why = move |line: &str, belongs| match s.at_line(line) {
            Some(id) if belongs || s.instr(id).dest() == Some(var) => s.reach(id, user, var),
            _ => format!("it gives `{}` no value that can last until line {}", s.name(var), s.line(user)),
        };
        let cell = grid.add(&column, format!("{}, {}", s.name(var), s.line(user)), s.lines(chain.definitions), why);
        killing.push((cell, sources(&stores.iter().map(|&(_, chi)| grid.key(chi)).collect_vec(), true)));
        grid.rule(cell, stores.iter().map(|(_, chi)| *chi).collect(), move |chis| sources(chis, false));
    }
    grid.mistake(StoreKills, killing);
}

const CODE: Brief = Brief {
    title: "Find what pointers point to",
    given: Given::Blocks,
    programs: Programs {
        write: pointer_statements,
        preamble: "inputs (none)\nresults (none)\n",
        declarations: POINTERS,
        ..Programs::PLAIN
    },
    groups: GROUPS,
    parts: &[POINTS_TO],
};

const POINTERS: &str = "address(integer) p, q, r, s\naddress(address(integer)) u, v\n";

const POINTS_TO: Part = Part {
    name: "points_to",
    asks: "For each pointer, the variables that it may point to, by Andersen's analysis.",
    how: "Ignore the order of the statements, and apply these until nothing changes. `p = &x` puts `x` in the set of `p`. \
          `p = q` adds the set of `q` to that of `p`. `p = *u` adds to `p` the set of everything that `u` points to. \
          `*u = q` adds the set of `q` to everything that `u` points to.",
    plan: "Keep a set for each variable, and never let two share one. In a loop, apply the rule of every statement, \
           and note whether any set has grown. Copy a set before you walk it.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: points_to,
        lacks: "Order does not count, so a later statement can feed an earlier one, and nothing is ever killed.",
        extra: "`p = q` flows one way only, and `*u = q` changes what `u` points to, not `u`.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::new(
        "addresses",
        "Nothing is killed, so a pointer that is assigned twice points to both.",
        &["p = &x; q = &y; p = &a; u = &p"],
    ),
    Group::new(
        "copies",
        "`p = q` adds to the set of `p`, and leaves that of `q` alone, now and later.",
        &["q = &x; p = &y; p = q", "q = &x; p = q; p = &y", "u = &p; v = u; v = &q"],
    ),
    Group::new(
        "loads",
        "`p = *u` takes from everything that `u` may point to, and not from `u`.",
        &["q = &x; r = &y; u = &q; u = &r; p = &a; p = *u", "q = &x; u = &q; p = *u; p = &y; r = *v"],
    ),
    Group::new(
        "stores",
        "`*u = q` adds to everything that `u` may point to, and kills nothing, even if there is only one.",
        &["q = &x; p = &a; u = &p; u = &r; *u = q", "q = &x; p = &y; u = &p; *u = q"],
    ),
    Group::new(
        "a later statement feeds an earlier one",
        "Repeat until no set grows, by whichever of the four rules.",
        &[
            "p = q; q = r; r = s; s = &x",
            "p = *u; u = v; v = &q; q = r; r = &x",
            "*u = q; u = v; v = &p; q = r; r = &x",
            "s = p; p = *u; q = *v; u = &q; v = &r; r = &x",
            "s = r; *v = q; *u = p; u = &q; v = &r; p = &x",
        ],
    ),
    Group::new(
        "a cycle",
        "Sets that feed one another end up equal, and the loop must still stop.",
        &["p = q; q = r; r = p; p = &x; r = &y", "u = &p; p = &x; q = *u; *u = q; q = &y"],
    ),
];

fn points_to(s: &Subject) -> Table {
    table(s.routine().vars().keys().map(|var| (s.name(var), s.targets(var))))
}

fn pointer_statements(size: usize, dice: &mut Dice) -> String {
    let mut text = String::from(POINTERS);
    for _ in 0..size + 3 {
        let (x, u) = (dice.pick(&["x", "y", "z", "w"]), dice.pick(&["u", "v"]));
        let [p, q] = [(); 2].map(|()| dice.pick(&["p", "q", "r", "s"]));
        text += &match dice.weighted(&[4, 3, 2 * u32::from(p != q), 2, 2, 1]) {
            0 => format!("{p} = &{x}\n"),
            1 => format!("{u} = &{p}\n"),
            2 => format!("{p} = {q}\n"),
            3 => format!("{p} = *{u}\n"),
            4 => format!("*{u} = {p}\n"),
            _ => "u = v\n".into(),
        };
    }
    text
}
