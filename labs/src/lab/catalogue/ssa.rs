//! Into static single-assignment form, and out of it.

use do10_ir::{BlockId, EntityRef, Program, VarId};
use do10_passes::analysis::{self, Dominators, Hssa, SsaForm};
use do10_render::listing::listing;

use super::prelude::*;
use crate::lab::marking::Breach;
use crate::lab::tasks::Shortfall;
use crate::lab::tasks::aims::through;

pub(super) const LAB: Lab = Lab {
    number: 11,
    name: "ssa",
    title: "Into and out of SSA form",
    purpose: "
In *static single-assignment* form each name is assigned by one statement, so a use leads straight to
its definition. Where paths meet, `x_3 = phi(B1: x_1, B4: x_2)` takes the argument of the block that
control came from. A block's phis come first in it, and act all at once.

- A *dominates* B if every path from Entry to B passes through A. The *dominance frontier* `df[A]` is
  where that stops: each block with a predecessor that A dominates, unless A dominates the block too
  and is not the block itself.
- In *minimal* form, `x` has a phi in the frontier of each block that assigns it. A phi is an
  assignment too, so repeat until no more appear.
- *Pruned* form keeps only the phis at whose block's top `x` is live.
- Then give each assignment a new name, and each use the name that reaches it. An input keeps its name.

To leave SSA form, replace each phi by a copy on each edge into its block. That is at the end of the
predecessor, if it has no other way out. Otherwise the edge is *critical*, and the copies need a block
of their own, or they would run on the other way out too. The copies on one edge stand for phis that
acted together, so none may overwrite a value that another still needs.",
    exercises: &[
        Exercise {
            name: "program",
            style: Style::Listing,
            templates: &[
                "results (none)
                 ~ $sum = 0
                 ~ $i = {0|1}
                 {~ best = $a|~ best = 0}
                 top: if $i {>|>=} $n goto done
                 $x = $src[$i]
                 if $x {<=|>=} best goto other
                 best = $x
                 {$x = $x * {2..9}|$x = {1..9}|}
                 goto next
                 other: {$x = best - $x|$x = $x + {1..9}}
                 next: $sum = $sum + $x
                 $i = $i + 1
                 goto top
                 done: print $sum, best",
                "results (none)
                 ~ $x = $a
                 ~ $y = {0|1}
                 top: $z = $x % {2..5}
                 if $z {==|!=} 0 goto next
                 {$z = $z * {2..9}|$z = $z + $b}
                 {if $z {<|>} $y goto next|if $z > {5..20} goto done}
                 $y = $y + {$z|1}
                 next: print $z
                 $x = $x - {1..3}
                 if $x > 0 goto top
                 done: print $y",
                "results (none)
                 ~ $sum = 0
                 ~ $i = {1|2}
                 outer: $j = {1|$i}
                 inner: if $j > {$n|$a} goto step
                 $x = $i * $j
                 if $x {<|>} {2..12} goto skip
                 {$sum = $sum + $x|$x = $x - $b; $sum = $sum + $x}
                 skip: $j = $j + {1|2}
                 goto inner
                 step: $i = $i + 1
                 if $i <= $n goto outer
                 print $sum",
            ],
            plans: &INTO,
            example: "results (none); i = 1; top: x = i * i; if x < n goto small; x = 2; small: i = i + x; if i < 9 goto top; print i",
            asks: &[
                Ask {
                    id: "frontiers",
                    points: 2,
                    prompt: "Give each block's dominance frontier.",
                    hints: [
                        "Draw the dominator tree. Only a block with two or more predecessors can be in a frontier.",
                        "From each predecessor of such a block, walk up the tree, and stop short of the block's own parent. \
                         It is in the frontier of all that you pass.",
                    ],
                    traps: &[NotOwnFrontier],
                    fit: Fit::empty_if("no paths that it could ask about meet").given_away_by(&[Style::Ssa]),
                    form: Form::Grid(grid),
                },
                Ask {
                    id: "phis",
                    points: 2,
                    prompt: "Which blocks have a phi for each variable, in minimal form and in pruned form?",
                    hints: [
                        "Take the frontiers of the blocks that assign the variable, then the frontiers of those, and so on.",
                        "For pruned form, drop a block if every path from its top assigns the variable before reading it.",
                    ],
                    traps: &[NotIterated, MinimalOrPruned],
                    fit: Fit::empty_if("no paths that it could ask about meet").given_away_by(&[Style::Ssa]),
                    form: Form::Grid(grid),
                },
                Ask {
                    id: "into",
                    points: 3,
                    prompt: "Put it into SSA form. Pruned form is the least work, but any will do.",
                    hints: [
                        "Add the phis first, just below their blocks' labels, and then number every assignment: `x_1`, `x_2`.",
                        "A use takes the nearest version above it in the dominator tree. A phi's argument takes the one at \
                         the end of that predecessor.",
                    ],
                    traps: &[],
                    fit: Fit::ANY.given_away_by(&[Style::Ssa]),
                    form: Form::Rewrite(Recipe::new("ssa", &[Measure::NotSingle])),
                },
            ],
        },
        Exercise {
            name: "phis",
            style: Style::Ssa,
            templates: &[
                "results (none)
                 $i_1 = {0|1}
                 top: $i_2 = phi($i_1, $i_3)
                 ~ $x_1 = phi($a, $y_1)
                 ~ $y_1 = phi({$b|{1..9}}, $x_1)
                 if $i_2 {>|>=} $n goto done
                 {print $x_1|t1 = $x_1 * $i_2; print t1}
                 $i_3 = $i_2 + {1|2}
                 goto top
                 done: print $x_1, $y_1",
                "results (none)
                 $i_1 = $n
                 top: $i_2 = phi($i_1, $i_3)
                 ~ $x_1 = phi($a, $y_1)
                 ~ $y_1 = phi($b, $z_1)
                 ~ $z_1 = phi({0..9}, $x_1)
                 if $i_2 {<=|<} 0 goto done
                 $i_3 = $i_2 - {1|2}
                 goto top
                 done: {print $x_1, $y_1, $z_1|t1 = $x_1 - $y_1; print t1, $z_1}",
            ],
            plans: &OUT_OF,
            example: "results (none); x_1 = 1; top: x_2 = phi(x_1, x_3); if x_2 > n goto done; x_3 = x_2 * 2; goto top; done: print x_2",
            asks: &[Ask {
                id: "out-of",
                points: 3,
                prompt: "Take it out of SSA form.",
                hints: [
                    "For `x = phi(B1: a, B3: b)`, put `x = a` at the end of B1 and `x = b` at the end of B3, above a \
                     `goto`. For the edge of an `if`, jump to a new label, make the copies there, and then jump on.",
                    "Follow your copies by hand for one trip. Where they form a circle, save one value in a temporary first.",
                ],
                traps: &[PhisInSequence, LostCopy],
                fit: Fit::ANY.given_away_by(&[Style::Listing, Style::Labelled, Style::Fortran]),
                form: Form::Rewrite(Recipe::new("unssa:naive", &[Measure::Phis])),
            }],
        },
    ],
    methods: &[
        Method::new("frontiers", Dominators::VIEW, &["The tree", "Frontiers"]),
        Method {
            settle: |_, settings| settings.form = analysis::Form::Minimal,
            ..Method::new("phis", SsaForm::VIEW, &["Placing"])
        },
        Method::new("into", SsaForm::VIEW, &[]),
    ],
    code: CODE.if_wanted(),
};

const PLAIN: Plan = Plan {
    opening: "results (none); ~ $sum = {0|1}; ~ $x = {$a|$b|{1..9}}",
    closing: "print $sum, $x",
    // It is not live at every join, so pruning has something to do.
    motifs: &[
        "any: $y = {$x|$i} {*|+} {2..9}
               under: {$sum = $sum + $y|print $y}",
        ANY_JUMP,
    ],
    fillers: &["$sum = $sum {+|-} {$x|$i}", "$x = $x {+|-} {$i|$b|{1..5}}", "$x = {$sum|{0..9}}"],
    loop_forms: LoopForm::ALL,
    others: 1,
    lines: 15,
    work: 97,
    ..Plan::BASE
};
const INTO: [Plan; 2] =
    [PLAIN, Plan { extras: &[SIDE_ENTRY, RETURN], loops: 2, others: 0, lines: 21, work: 135, ..PLAIN }];

/// Propagating the copies makes phis read one another, and makes a phi's variable outlive the loop.
const PROPAGATED: Plan = Plan {
    opening: "results (none); ~ $x = {$a|{1..9}}; ~ $y = $b; ~ $sum = {0|$c}",
    closing: "print {$x|$y}, $z",
    motifs: &["loop: t1 = $x; $x = $y; $y = {t1|t1|t1 + $x}", "loop: $z = $sum; $sum = $sum + {$i|$x|{2..9}}"],
    fillers: &["print {$x|$y}", "$sum = $sum {+|-} {$y|{1..9}}"],
    loop_forms: &[LoopForm::TestLast],
    branches: 0,
    passes: "ssa, copy, dce",
    lines: 13,
    work: 31,
    ..Plan::BASE
};
const OUT_OF: [Plan; 2] = [
    PROPAGATED,
    Plan {
        extras: &["loop: if TEST goto L1; t1 = $y; $y = $sum; $sum = t1; L1:", BREAK],
        lines: 17,
        work: 62,
        ..PROPAGATED
    },
];

fn grid(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    let dominators = Dominators::new(&s.drawn_cfg());
    let column = Column::new("frontiers", "df", Vocabulary::blocks(s));
    for block in s.cfg().blocks() {
        let key = s.blocks(dominators.frontier(block));
        let exit = &key & &s.blocks([s.cfg().exit()]);
        let cell = grid.add(&column, s.block(block), key, move |join, _| why_in_frontier(s, block, join));
        if !s.conventions.entry_exit {
            grid.allow(cell, exit);
        }
    }
    if s.conventions.entry_exit {
        grid.detail("frontiers", SHORTCUT.into());
    }
    let others =
        s.cfg().blocks().enumerate().map(|(cell, block)| (cell, grid.key(cell) - &s.blocks([block]))).collect_vec();
    grid.mistake(NotOwnFrontier, others);
    add_phis(s, &mut grid);
    grid
}

fn add_phis<'a>(s: &'a Subject, grid: &mut Grid<'a>) {
    let (routine, cfg, aliases) = (s.routine(), s.cfg(), s.facts().aliases(s.routine()));
    let (minimal_form, pruned_form) = (Hssa::new(routine, s.facts(), analysis::Form::Minimal), s.facts().hssa(routine));
    let sites = |hssa: &Hssa, var| {
        s.blocks(
            cfg.blocks()
                .filter(|&block| hssa.merges(block).iter().any(|&merge| hssa.place(merge) == aliases.place(var))),
        )
    };
    let [minimal, pruned] = ["minimal", "pruned"].map(|name| Column::new("phis", name, Vocabulary::blocks(s)));
    // The grid opens with a frontier for each block but Entry and Exit.
    let frontier_cells = (0..cfg.size() - 2).collect_vec();
    let (mut once, mut all_minimal, mut all_pruned) = (Vec::new(), Vec::new(), Vec::new());
    let vars = routine
        .instrs()
        .filter_map(|instr| instr.dest())
        .unique()
        .filter(|&var| aliases.is_register(var) && !routine[var].temporary);
    for var in vars {
        let assigning = s.blocks(s.assignments(var).map(|id| cfg.block_of(id)));
        let live =
            s.blocks(cfg.blocks().filter(|&block| s.facts().liveness(routine).is_live_in(block, aliases.place(var))));
        let (all, kept) = (sites(&minimal_form, var), sites(pruned_form, var));
        let (sources, needed) = (&assigning | &all, all.clone());
        let minimal_cell = grid.add(&minimal, s.name(var), all.clone(), move |join, _| why_phi(s, var, &sources, join));
        let why = move |join: &str, belongs| why_pruned(&s.name(var), needed.contains(join), belongs);
        let pruned_cell = grid.add(&pruned, s.name(var), kept.clone(), why);

        let frontiers = frontier_cells.iter().map(|&cell| grid.key(cell)).collect_vec();
        once.push((minimal_cell, frontier(s, &frontiers, &assigning)));
        all_minimal.push((pruned_cell, all));
        all_pruned.extend([(minimal_cell, kept.clone()), (pruned_cell, kept)]);
        grid.rule(minimal_cell, frontier_cells.clone(), move |frontiers| {
            // The iterated frontier. A round that changes anything adds a block, so this many are enough.
            let mut phis = Set::new();
            for _round in cfg.blocks() {
                phis = frontier(s, frontiers, &(&assigning | &phis));
            }
            phis
        });
        grid.rule(pruned_cell, vec![minimal_cell], move |sets| sets[0] & &live);
    }
    grid.mistake(NotIterated, once);
    grid.mistake(MinimalOrPruned, all_minimal);
    grid.mistake(MinimalOrPruned, all_pruned);
}

fn why_pruned(name: &str, is_in_minimal: bool, is_in_pruned: bool) -> String {
    match (is_in_minimal, is_in_pruned) {
        (false, _) => "even minimal form has no phi there".into(),
        (true, true) => format!("minimal form has it, and some path from there reads `{name}` before assigning it"),
        (true, false) => format!("no path from there reads `{name}` before assigning it"),
    }
}

/// The union of some blocks' frontiers. Exit needs no phi.
fn frontier(s: &Subject, frontiers: &[&Set], of: &Set) -> Set {
    let blocks = s.cfg().blocks().filter(|&block| of.contains(&s.block(block)));
    blocks.flat_map(|block| frontiers[block.index() - 1]).filter(|join| *join != "Exit").cloned().collect()
}

fn why_in_frontier(s: &Subject, block: BlockId, name: &str) -> String {
    let (cfg, join) = (s.drawn_cfg(), s.block_named(name).unwrap_or(block));
    let dominators = Dominators::new(&cfg);
    let own = s.block(block);
    match cfg.preds(join).find(|&pred| dominators.dominates(block, pred)).map(|pred| s.block(pred)) {
        None => format!("{own} dominates no predecessor of {name}"),
        Some(pred) if join == block => format!("{own} dominates {pred}, which leads back to {own} itself"),
        Some(_) if dominators.dominates(block, join) => format!("{own} still dominates {name}"),
        Some(pred) if pred == own => format!("{own} leads to {name}, but there is another way there too"),
        Some(pred) => format!("{own} dominates {pred}, which leads to {name}, but there is another way there too"),
    }
}

fn why_phi(s: &Subject, var: VarId, sources: &Set, name: &str) -> String {
    let dominators = s.facts().dominators(s.routine());
    let causes = s.cfg().blocks().filter(|&block| {
        sources.contains(&s.block(block)) && dominators.frontier(block).iter().any(|&join| s.block(join) == name)
    });
    let assigns = |block: BlockId| s.assignments(var).any(|id| s.cfg().block_of(id) == block);
    match causes.min_by_key(|&block| (!assigns(block), s.block(block) == name)).filter(|_| name != "Exit") {
        Some(block) => format!(
            "it is in the frontier of {}, which {} `{}`",
            s.block(block),
            if assigns(block) { "assigns" } else { "has a phi for" },
            s.name(var)
        ),
        None => format!("it is not a block in the frontier of one that assigns `{}`, or has a phi for it", s.name(var)),
    }
}

const CODE: Brief = Brief {
    title: "Build SSA form",
    given: Given::Blocks,
    // Textbooks disagree about phis in Exit.
    programs: Programs { is_fair: |s| s.cfg().preds(s.cfg().exit()).count() == 1, ..Programs::PLAIN },
    groups: GROUPS,
    parts: &[FRONTIERS, SSA],
};

const FRONTIERS: Part = Part {
    name: "frontiers",
    asks: "For each block, its dominance frontier.",
    how: "Y is in the frontier of X if X dominates a predecessor of Y but does not strictly dominate Y.",
    plan: "Find the dominators as in lab 09. For each block Y and each predecessor P, put Y in the frontier of every \
           block that dominates P and does not strictly dominate Y.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: frontiers,
        lacks: "No block strictly dominates itself, so a loop's header is in its own frontier.",
        extra: "The frontier is where dominance just stops: X must dominate a predecessor of Y, and not Y.",
    },
};

const SSA: Part = Part {
    name: "into_ssa",
    asks: "Put the program into SSA form, with no more phis than the minimal form has.",
    how: "Place a phi for each variable on the iterated frontier of the blocks that assign it. Then walk down the \
          dominator tree, giving each definition a new name and each use the nearest definition above it. A variable's \
          own name stands for its value on entry.",
    plan: "Place all the phis first, with a worklist for each variable. Then write a recursive function that renames \
           a block, fills in its successors' phis, visits its children in the dominator tree, and restores the \
           names.",
    kind: Kind::Reshaped {
        is_demanding: |original| minimal_phis(original) > 0,
        shortfall: short_of_minimal_ssa,
        model: |original| format!("do10 makes this of it:\n{}", listing(&through("ssa:minimal", &original.program))),
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "paths that join",
        "A phi has one argument for each predecessor, in the order of its `sources`.",
        &[
            "if a < b goto other; x = K; goto join; other: x = L; join: print x",
            "if a < b goto other; x = K; goto join; other: if a < c goto last; x = L; goto join; last: x = M; \
             join: print x",
            "x = M; if a < b goto last; if a < c goto other; x = K; goto join; other: x = L; goto join; \
             last: print x; join: print x",
        ],
    ),
    Group::new(
        "a value from entry",
        "Where no definition lies above, use the variable's own name. So no definition may keep that name.",
        &["if a < b goto join; a = K; join: print a", "a = a + K; if a < b goto join; b = a; join: print b"],
    ),
    Group::new(
        "a loop",
        "A header is in its own frontier. Its phi gets an argument from a block that is renamed later, or from itself.",
        &[
            "i = 0; top: if i >= n goto out; print i; i = i + 1; goto top; out: print i",
            "i = 0; top: c = a; a = b; b = c; i = i + 1; if i < n goto top; print a, b",
            "top: print i; i = i + 1; if i < n goto top; print i",
        ],
    ),
    Group::new(
        "a phi that calls for another",
        "A phi is a definition too, so its block's frontier needs one as well.",
        &[
            "x = K; if a < b goto three; if a < c goto two; if a < d goto one; x = L; one: print a; two: print b; \
             three: print x",
            "x = K; i = 0; top: print x; if i < a goto skip; x = i; skip: i = i + 1; if i < n goto top; print x",
        ],
    ),
    Group::new(
        "a statement that reads what it assigns",
        "Rename the operands before the destination.",
        &["x = a; x = x + K; if a < b goto join; x = L - x; x = x * M; join: print x"],
    ),
    Group::new(
        "names from another branch",
        "On leaving a block, take back every name that it gave, those of its phis too.",
        &[
            "x = K; if a < b goto other; print x; x = L; x = x + M; goto join; other: print x; x = M; x = x + a; \
             join: print x",
            "x = K; if a < b goto other; if a < c goto one; x = L; one: print x; goto join; \
             other: if a < d goto two; x = M; two: print x; join: print x",
        ],
    ),
    Group::new(
        "every kind of use",
        "An `if` and a `print` have operands to rename, though they have no destination.",
        &["x = a + K; y = b + L; if x < y goto join; x = y; join: print a, b, y, x"],
    ),
    Group::new(
        "joins that need no phi",
        "A phi goes only on the iterated frontier of its own variable's definitions, and only once.",
        &["x = K; y = L; if a < b goto one; x = M; one: if a < c goto two; print y; two: print x, y"],
    ),
    Group::new(
        "a cycle with two ways in",
        "The dominator tree, and not the listing, says which definition is nearest.",
        &[
            "i = 0; x = K; if a < b goto two; one: x = x + L; two: i = i + 1; if i < n goto one; print x",
            "i = 0; x = K; if a < b goto four; one: x = x + L; two: i = i + 1; if i < K goto one; three: i = i + 1; \
             if i < L goto two; four: i = i + 1; if i < n goto three; print x",
        ],
    ),
];

fn frontiers(s: &Subject) -> Table {
    let dominators = s.facts().dominators(s.routine());
    table(s.cfg().blocks().map(|block| (block, s.blocks(dominators.frontier(block)))))
}

fn minimal_phis(original: &Subject) -> usize {
    phis(&through("ssa:minimal", &original.program))
}

fn phis(program: &Program) -> usize {
    program.routines.values().flat_map(|routine| routine.instrs()).filter(|instr| instr.is_phi()).count()
}

fn short_of_minimal_ssa(original: &Subject, answer: &Subject) -> Option<Shortfall> {
    if let Some(fault) = ssa_fault(original, answer) {
        return Some(("gives a program that is not in SSA form", format!("There, {fault}.")));
    }
    let (placed, needed) = (phis(&answer.program), minimal_phis(original));
    let words = format!("The number of phis is {placed}, and minimal SSA form needs only {needed}.");
    (placed > needed).then_some(("places needless phis", words))
}

/// Why an answer is not in SSA form.
fn ssa_fault(original: &Subject, s: &Subject) -> Option<String> {
    let mut assigned = s.stmts().filter_map(|id| Some((s.name(s.instr(id).dest()?), facts::line(s, id))));
    if let Some((name, line)) = assigned.find(|(name, _)| original.is_input(name)) {
        return Some(format!("`{name}` is an input, so it is defined on entry, and {line} assigns it again"));
    }
    let counts = |breach: &Breach| breach.assigns || s.cfg().is_reachable(s.cfg().block_of(breach.at));
    let Breach { var, definition, at, assigns } = s.breaches().into_iter().find(counts)?;
    let (name, from, to) = (s.name(var), facts::line(s, definition), facts::line(s, at));
    Some(if assigns {
        format!("`{name}` is assigned at both {from} and {to}")
    } else {
        format!("the definition of `{name}` at {from} does not dominate its use at {to}")
    })
}
