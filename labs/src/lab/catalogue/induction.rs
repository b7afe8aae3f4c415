//! Induction variables: strength reduction, test replacement and elimination.

use do10_ir::{BinaryOp, Expr, Operand, StmtId, UnaryOp, VarId};
use do10_passes::analysis::{Derived, Induction};

use super::prelude::*;
use crate::lab::marking::products::sums_of_counters;
use crate::lab::tasks::aims::{Aim, operation, through};
use crate::lab::tasks::programs::{Mix, Simple};

pub(super) const LAB: Lab = Lab {
    number: 10,
    name: "induction",
    title: "Strength reduction and induction variables",
    purpose: "
A *basic induction variable* changes in its loop only by adding or subtracting a constant. A *derived*
one is computed from it, and so equals `a * i + b` just after it is assigned.

**Strength reduction** replaces the multiplication. For `t = a * i + b`, keep a new variable equal to
`a * i + b`: set it before the loop, and wherever `i` goes up by `c`, add `a * c` to it. Then `t` is a
copy of it; or, if nothing reads `t` after `i` moves on, `t` itself can be the new variable.

**Elimination** goes further. Use the new variable in place of its copies, and delete what is dead. If
`i` is now read only by the loop's test, compare the new variable instead: for positive `a`, `i > n`
holds exactly when `a * i + b > a * n + b`, whose right side is computed before the loop. Then `i`
can go.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "results $sum
             ~ $sum = 0
             ~ $i = {0..2}
             top: if $i {>|>=} $n goto done
             ~ t1 = $i * {4|8}
             ~ t2 = $i {+|-} {1..5}
             --
             ~ t3 = $src[t1]
             ~ t4 = t2 * {2|3|5|6|7}
             t5 = t3 {+|-} t4
             $sum = $sum + t5
             $i = $i + {1..3}
             goto top
             done:",
            "results $dst, $sum
             ~ $sum = {0|$a}
             ~ $i = {1|2}
             top: if $i {>|>=} $n goto done
             t1 = $i {+|-} {1..3}
             ~ t2 = t1 * {4|8}
             ~ t3 = $i * {2|3|5|6|7|9}
             t4 = t3 {+|-} {1..9}
             $sum = $sum + t4
             $dst[t2] = $sum
             $i = $i + {1|2}
             goto top
             done:",
            "results $sum
             ~ $sum = 0
             ~ $i = $n
             top: if $i {<|<=} {0..2} goto done
             t1 = $i {+|-} {1..4}
             t2 = t1 * {4|8}
             ~ t3 = $src[t2]
             ~ t4 = $i * {2|3|5|6|7}
             if t3 {<|>} t4 goto next
             $sum = $sum + t3
             next: $i = $i - {1|2}
             goto top
             done:",
        ],
        plans: &PLANS,
        example: "results s; i = 1; top: if i > n goto done; t1 = i * 4; t2 = a[t1]; s = s + t2; i = i + 1; goto top; done:",
        asks: &[
            Ask {
                id: "families",
                points: 3,
                prompt: "Give each variable that the loop assigns as a function of a basic induction variable.",
                hints: [
                    "Find the variable that only goes up or down by a constant. It is `1 * i + 0` of itself.",
                    "Substitute down the loop, multiplying out as you go. A load, or a sum of changing values, is `none`.",
                ],
                traps: &[OffsetNotMultiplied, VaryingStep],
                fit: Fit::empty_if("no loop has a variable that changes only by a fixed step"),
                form: Form::Grid(families),
            },
            Ask {
                id: "reduce",
                points: 3,
                prompt: "Replace each multiplication in the loop by an addition.",
                hints: [
                    "Each product needs a new variable. Give it its first value just above the loop's label.",
                    "Next to the counter's own step, add the factor times that step. The product becomes a copy.",
                ],
                traps: &[],
                fit: Fit::ANY,
                form: Form::Rewrite(
                    Recipe::new("sr", &[Measure::LongMultiplications]).not_by(&[Shortcut::Part("const, gcse, licm")]),
                ),
            },
            Ask {
                id: "eliminate",
                points: 4,
                prompt: "Replace the multiplications, and then remove the copies and the counter too.",
                hints: [
                    "Start from the reduced loop. Read each new variable in place of its copy, and delete what is dead.",
                    "Put the bound through the same `a * n + b` before the loop, and keep the comparison as it was.",
                ],
                traps: &[OffByOne],
                fit: Fit::ANY,
                form: Form::Rewrite(Recipe::new(
                    "sr, copy, dce, lftr, ive, dce",
                    &[Measure::LongMultiplications, Measure::LongAssignments],
                )),
            },
        ],
    }],
    methods: &[Method::new("families", Induction::VIEW, &[])],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "results $sum; $sum = {0|$a}",
    closing: "",
    motifs: &[
        "loop: t1 = $i {+|-} {1..5}
         under: t2 = t1 * {4|8}
         under: t3 = $src[t2]; $sum = $sum + t3",
        "loop: t1 = $i * {2|3|5|6|7|9}
         under: {$y = t1 {+|-} {1..9}; print $y|$sum = $sum - t1}",
    ],
    fillers: &["$sum = $sum {+|-} {$a|{1..9}}", "$sum = $sum / 2", "print $sum"],
    tests: &["$sum {<|>} {$b|{5..40}}", "$a {<|>} {$b|{2..7}}"],
    loop_forms: &[LoopForm::TestFirst],
    lines: 14,
    work: 36,
    suits: counter_can_go,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [
    EXAM,
    Plan {
        // A second basic variable, and a negative factor.
        extras: &["top: $second = {0..9}
                   loop: $second = $second {+|-} {2..5}
                   loop: t1 = {10..40} - $second; $z = t1 * {2..7}; print $z"],
        lines: 20,
        work: 52,
        ..EXAM
    },
];

/// The last question asks for that.
fn counter_can_go(s: &Subject) -> bool {
    let after = Subject::of(through("sr, copy, dce, lftr, ive, dce", &s.program));
    let loops = s.facts().loops(s.routine());
    let mut tests = loops.ids().filter_map(|id| s.cfg().last(loops[id].header));
    tests.all(|test| !after.stmts().any(|id| after.instr(id).dest().is_some_and(|var| s.instr(test).uses(var))))
}

/// `factor * basic + offset`
#[derive(Clone)]
struct Linear {
    basic: String,
    factor: i64,
    offset: i64,
}

impl Linear {
    fn of(basic: String) -> Linear {
        Linear { basic, factor: 1, offset: 0 }
    }

    /// `4 * i + 8`, `8 + 4i`, `i*4`, `i + i`, or the textbook's triple `(i, 4, 8)`.
    fn read(text: &str) -> Option<Linear> {
        let text = text.replace(' ', "");
        if let Some((basic, factor, offset)) =
            text.trim_matches(['(', ')', '<', '>', '⟨', '⟩']).split(',').collect_tuple()
        {
            return Some(Linear {
                basic: basic.to_lowercase(),
                factor: factor.parse().ok()?,
                offset: offset.parse().ok()?,
            });
        }
        if let Some((before, (inside, after))) =
            text.split_once('(').and_then(|(before, rest)| Some((before, rest.split_once(')')?)))
        {
            if inside.contains('(') || after.contains('(') {
                return None;
            }
            let (inside, outside) = (Linear::read(inside)?, Linear::read(&format!("{before}x{after}"))?);
            let offset = inside.offset.checked_mul(outside.factor)?.checked_add(outside.offset)?;
            return Some(Linear { basic: inside.basic, factor: inside.factor.checked_mul(outside.factor)?, offset });
        }
        let (mut term_of_basic, mut offset) = (None, 0_i64);
        for term in text.replace('-', "+-").replace("*+", "*").split('+').filter(|term| !term.is_empty()) {
            let Some(start) = term.find(char::is_alphabetic) else {
                offset = offset.checked_add(term.parse().ok()?)?;
                continue;
            };
            let (basic, after) = term[start..].split_once('*').unwrap_or((&term[start..], "1"));
            let before = match term[..start].trim_end_matches('*') {
                "" => 1,
                "-" => -1,
                digits => digits.parse::<i64>().ok()?,
            };
            let is_name = basic.chars().all(|c| c.is_alphanumeric() || c == '_');
            let (sum_of, factor) = term_of_basic.get_or_insert((basic.to_lowercase(), 0_i64));
            if !is_name || *sum_of != basic.to_lowercase() {
                return None;
            }
            *factor = factor.checked_add(before.checked_mul(after.parse().ok()?)?)?;
        }
        term_of_basic.map(|(basic, factor)| Linear { basic, factor, offset })
    }

    fn spelt(&self) -> String {
        format!(
            "{} * {} {} {}",
            self.factor,
            self.basic,
            if self.offset < 0 { '-' } else { '+' },
            self.offset.unsigned_abs()
        )
    }

    /// What a derived variable is, if this is its source and the other operand is a literal.
    fn through(&self, derived: &Derived, multiplies_offset: bool) -> Option<Linear> {
        let (times, plus) = match derived.value {
            Expr::Copy(_) => (1, 0),
            Expr::Unary(UnaryOp::Neg, _) => (-1, 0),
            Expr::Binary(op, a, b) => match (op, a.int(), b.int()) {
                (BinaryOp::Mul, a, b) => (a.or(b)?, 0),
                (BinaryOp::Add, a, b) => (1, a.or(b)?),
                (BinaryOp::Sub, Some(a), _) => (-1, a),
                (BinaryOp::Sub, _, b) => (1, b?.checked_neg()?),
                _ => return None,
            },
            _ => return None,
        };
        let offset = if multiplies_offset { self.offset.checked_mul(times)? } else { self.offset };
        Some(Linear {
            basic: self.basic.clone(),
            factor: self.factor.checked_mul(times)?,
            offset: offset.checked_add(plus)?,
        })
    }
}

/// What may be said of one variable: a formula in any of the program's, or that it is basic.
fn formulas(s: &Subject, var: VarId) -> Vocabulary {
    let names: Set = s.routine().vars().keys().map(|var| s.name(var).to_lowercase()).collect();
    let own = s.name(var).to_lowercase();
    let read = move |text: &str| {
        let is_basic = ["basic", "biv", "itself"].contains(&text.to_lowercase().as_str());
        let linear = if is_basic { Linear::of(own.clone()) } else { Linear::read(text)? };
        names.contains(&linear.basic).then(|| linear.spelt())
    };
    let format = "Write `4 * i + 8` or the triple `(i, 4, 8)`, or `none` if it is no induction variable. A basic one is \
                  just its own name, or `basic`.";
    Vocabulary::single(read, format)
}

/// A menu in which no answer stands out: each factor with each offset, and each variable as if it were basic.
fn formulas_like<'a>(answers: impl Iterator<Item = &'a String>, own: impl Iterator<Item = Linear>) -> Vec<String> {
    let answers = answers.filter_map(|text| Linear::read(text)).collect_vec();
    let mixed =
        itertools::iproduct!(&answers, &answers).map(|(product, sum)| Linear { offset: sum.offset, ..product.clone() });
    let formulas = mixed.chain(own).sorted_by_key(|linear| (linear.basic.clone(), linear.factor, linear.offset));
    ["none".into()].into_iter().chain(formulas.map(|linear| linear.spelt()).dedup()).collect()
}

fn families(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    let (loops, induction) = (s.facts().loops(s.routine()), Induction::new(s.routine(), s.facts()));
    let depth = |id: StmtId| loops.depth(s.cfg().block_of(id));
    let in_loop = |id: &StmtId| depth(*id) > 0;
    // An inner loop's counter is also set in the outer loop, but it is the step that makes it basic.
    let deepest = |var: VarId| s.assignments(var).map(depth).max();
    let assigned = s.stmts().filter(in_loop).filter_map(|id| Some((s.instr(id).dest()?, id)));
    let assigned = assigned.filter(|&(var, id)| Some(depth(id)) == deepest(var)).collect_vec();
    let has_several = loops.ids().count() > 1;
    if has_several {
        grid.detail("families", "There are several loops; use the basic variable of whichever changes it.".into());
    }
    let own = |var: VarId| Linear::of(s.name(var).to_lowercase());
    let chained = |index: usize, multiplies_offset| {
        let links = induction.chain(index);
        links
            .iter()
            .try_fold(own(induction.derived[index].basic), |linear, link| linear.through(link, multiplies_offset))
    };

    let set = |linear: Option<Linear>| linear.iter().map(Linear::spelt).collect::<Set>();
    let (mut cells, mut unmultiplied, mut totals) = (Vec::<(VarId, usize)>::new(), Vec::new(), Vec::new());
    for &(var, id) in assigned.iter().unique_by(|(var, _)| *var) {
        let mut around = loops.ids().filter(|&of| loops.contains(of, s.cfg().block_of(id)));
        let is_basic = around.any(|of| induction.basic(of, var).is_some());
        let derived = induction.derived.iter().position(|derived| derived.stmt == id).filter(|_| !is_basic);
        let linear = if is_basic { Some(own(var)) } else { derived.and_then(|index| chained(index, true)) };
        // One with two assignments, or with an address in its formula, has no short answer.
        if !is_basic && (s.assignments(var).filter(in_loop).count() > 1 || derived.is_some() && linear.is_none()) {
            continue;
        }
        // In a nest, `t1 + t2` may be an induction variable of the inner loop, whose `b` the outer one changes.
        let is_none = |read: VarId| cells.iter().any(|&(var, cell)| var == read && grid.key(cell).is_empty());
        let is_sum = s.computed(id).is_some_and(|value| value.base().is_none() && !value.vars().any(is_none));
        if has_several && linear.is_none() && is_sum && !s.instr(id).uses(var) {
            continue;
        }
        let why = match derived.map(|index| induction.derived[index].source) {
            _ if is_basic => format!("{} changes it by a fixed step, so it is basic", s.cite(id)),
            Some(source) => format!("put the formula for `{}` into {}", s.name(source), s.cite(id)),
            None => format!("what {} gives does not change by the same amount on every trip", s.cite(id)),
        };
        let cell =
            grid.add(&Column::new("families", "family", formulas(s, var)), s.name(var), set(linear), move |_, _| {
                why.clone()
            });
        cells.push((var, cell));
        if let Some(index) = derived {
            let link = induction.derived[index];
            unmultiplied.push((cell, set(chained(index, false))));
            if let Some(&(_, source)) = cells.iter().find(|(var, _)| *var == link.source && link.parent.is_some()) {
                grid.rule(cell, vec![source], move |sets| {
                    set(sets[0].first().and_then(|text| Linear::read(text)?.through(&link, true)))
                });
            }
        } else if !is_basic && s.instr(id).uses(var) {
            totals.push((cell, set(Some(own(var)))));
        }
    }
    let answers = cells.iter().map(|&(_, cell)| grid.key(cell)).chain(unmultiplied.iter().map(|(_, set)| set));
    let choices = formulas_like(answers.flatten(), cells.iter().map(|&(var, _)| own(var)));
    grid.offer("families", Offer::Among(choices));
    grid.mistake(OffsetNotMultiplied, unmultiplied);
    grid.mistake(VaryingStep, totals);
    grid
}

const CODE: Brief = Brief {
    title: "Reduce strength",
    given: Given::Blocks,
    programs: Programs { write: |size, dice| PRODUCTS.write(size, dice), is_fair: saves_one_each, ..Programs::PLAIN },
    groups: GROUPS,
    parts: &[REDUCE],
};

const REDUCE: Part = Part {
    name: "reduce_strength",
    asks: "Take out of each loop every multiplication of one of its induction variables by a constant.",
    how: "Look at the innermost natural loop round `x = i * k` or `x = k * i`. If `i` changes there, and only by \
          `i = i + c` or `i = i - c`, make a new variable `s`. Put `s = i * k` at the end of each predecessor of the header \
          that is outside the loop, before any jump. After each step of `i`, step `s` by `c * k`. Then `x = s` will do.",
    plan: "Find the natural loops as in lab 09. List the products before you change anything. For each, gather every \
           assignment to `i` in all the blocks of its loop, and go on only if there are some and all are steps.",
    kind: Kind::Cheaper(Aim {
        cost: multiplications,
        unit: "multiplications in loops (each counts once for every loop round it)",
        spare: reducible,
        why: "multiplies an induction variable of its loop by a constant",
        deletes: false,
        evasion: |original, answer| added_operations(original, answer).or_else(|| added_sums(original, answer)),
    }),
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "a step up",
        "`s` moves by `c * k`, which you can work out yourself. It starts from whatever `i` is then.",
        &[
            "i = `0|M`; top: if i >= n goto out; x = i * K; print x; i = i + `1|L`; goto top; out: print i",
            "j = 0; top: x = a * K; print x; a = a + L; j = j + 1; if j < n goto top",
        ],
    ),
    Group::new(
        "a step down",
        "Where `i = i - c`, `s` must go down too.",
        &["i = n; top: x = i * K; print x; i = i - `1|L`; if i > 0 goto top"],
    ),
    Group::new(
        "the constant first",
        "`k * i` is a product as much as `i * k` is.",
        &["i = 1; top: x = K * i; print x; i = i + L; if i < n goto top"],
    ),
    Group::new(
        "several steps",
        "Every step of `i` needs its own step of `s` right after it, with its own constant and sign.",
        &[
            "i = 0; top: x = i * K; print x; i = i + L; `i = i + M|i = i + L|i = i - 1`; if i < n goto top",
            "i = 0; top: x = i * K; print x; if a < b goto other; i = i + L; goto join; other: i = i + M; \
             join: if i < n goto top",
        ],
    ),
    Group::new(
        "a product after the step",
        "Step `s` directly after `i`, and not at the end of the block or of the loop.",
        &[
            "i = 0; top: i = i + L; x = i * K; print x; if i < n goto top",
            "i = 0; top: x = i * K; i = i + L; y = i * K; i = i + 1; print x, y; if i < n goto top",
        ],
    ),
    Group::new(
        "several ways in",
        "Each predecessor of the header that is outside the loop must set `s`, and none inside it may.",
        &[
            "i = 1; if a < b goto top; i = L; top: x = i * K; print x; i = i + 1; if i < n goto top",
            "if a < b goto other; i = 1; goto top; other: i = L; top: x = i * K; print x; i = i + 1; if i < n goto top",
        ],
    ),
    Group::new(
        "a jump into the loop",
        "Put `s = i * k` before the predecessor's jump. That predecessor need not be the block above the header, and \
         may be Entry.",
        &[
            "i = 1; goto test; body: x = i * K; print x; i = i + L; test: if i < n goto body",
            "i = 1; if i >= n goto out; top: x = i * K; print x; i = i + L; if i < n goto top; out: print i",
            "top: x = i * K; print x; i = i + L; if i < n goto top",
        ],
    ),
    Group::new(
        "several back edges",
        "Loops that share a header are one, so look for steps in all their blocks.",
        &["i = 0; top: if i >= n goto out; x = i * K; print x; if i < a goto other; i = i + L; goto top; \
             other: i = i + 1; goto top; out: print i"],
    ),
    Group::new(
        "several products",
        "Each needs an `s` of its own, and `x` cannot serve as one, since other statements may assign or read it.",
        &[
            "i = 0; j = 1; top: x = i * K; print x; x = `i * L|j * K`; print x; i = i + 1; j = j + M; \
             if i < n goto top",
            "i = 1; top: print x; if i < a goto skip; x = i * K; skip: i = i + 1; if i < n goto top; print x",
            "i = 0; one: x = i * K; print x; i = i + 1; if i < n goto one; i = 1; two: x = i * K; print x; \
             i = i + L; if i < n goto two",
        ],
    ),
    Group::new(
        "nested loops",
        "Use the innermost loop round the product, whose blocks include those of any loop inside it.",
        &[
            "i = 0; outer: y = i * L; j = 1; inner: x = j * K; print x, y; j = j + 1; if j < 4 goto inner; \
             i = i + 1; if i < n goto outer",
            "i = 0; outer: x = i * K; print x; j = 0; inner: i = i + L; j = j + 1; if j < 2 goto inner; i = i + 1; \
             if i < n goto outer",
            "i = 0; outer: j = 0; inner: x = j * K; y = i * L; print x, y; j = j + 1; if j < 3 goto inner; \
             i = i + 1; if i < n goto outer",
        ],
    ),
    Group::new(
        "a variable that changes in another way",
        "One assignment that is not `i = i + c` or `i = i - c` is enough to leave its products alone.",
        &[
            "i = 0; top: x = i * K; y = a * L; print x, y; a = `i + M|M - a|a + b|a * 2`; i = i + 1; if i < n goto top",
            "i = 0; top: x = i * K; y = a * L; print x, y; a = a + 1; if i != 1 goto skip; a = `M|b`; \
             skip: i = i + 1; if i < n goto top",
        ],
    ),
    Group::new(
        "other products",
        "Only a variable times a constant, inside a loop, is to be reduced.",
        &["i = 1; d = i * M; top: x = i * K; y = `i * i|a * i|L * M`; print x, y; a = x - a; i = i + 1; \
             if i < n goto top; c = i * L; print c, d"],
    ),
];

/// Loops that multiply their counters.
const PRODUCTS: Mix = Mix {
    loops: 8,
    inside_loops: Simple { new: 2, repeat: 0, copy: 0, constant: 0, print: 0, product: 5 },
    ..Mix::PLAIN
};

fn multiplications(s: &Subject) -> usize {
    let products = s.stmts().filter(|&id| matches!(operation(s, id), Some((BinaryOp::Mul, ..))));
    products.map(|id| depth(s, id)).sum()
}

fn reducible(s: &Subject) -> Vec<StmtId> {
    s.stmts().filter(|&id| steps_of_factor(s, id).is_some()).collect()
}

/// Whether the handout's method pays off. It does not if it sets `s` in another loop, or twice in the enclosing one.
fn saves_one_each(s: &Subject) -> bool {
    let loops = s.facts().loops(s.routine());
    let mut reduced = reducible(s).into_iter().filter_map(|id| loops.innermost(s.cfg().block_of(id)));
    reduced.all(|id| loops[id].entries.iter().map(|edge| loops.depth(edge.from)).sum::<usize>() < loops[id].depth)
}

/// If the statement multiplies an induction variable of its loop by a constant, the steps of that variable there.
fn steps_of_factor(s: &Subject, id: StmtId) -> Option<Vec<StmtId>> {
    let loops = s.facts().loops(s.routine());
    let around = loops.innermost(s.cfg().block_of(id))?;
    let ((BinaryOp::Mul, Operand::Var(var), Operand::Const(_)) | (BinaryOp::Mul, Operand::Const(_), Operand::Var(var))) =
        operation(s, id)?
    else {
        return None;
    };
    let writes = s.assignments(var).filter(|&write| loops.contains(around, s.cfg().block_of(write))).collect_vec();
    (!writes.is_empty() && writes.iter().all(|&write| is_step(s, write))).then_some(writes)
}

/// `i = i + c` or `i = i - c`
fn is_step(s: &Subject, id: StmtId) -> bool {
    match operation(s, id) {
        Some((BinaryOp::Add | BinaryOp::Sub, from, Operand::Const(_))) => from.var() == s.instr(id).dest(),
        _ => false,
    }
}

/// A product gives way to one addition at each step of its variable, and to itself just before its loop.
fn added_operations(original: &Subject, answer: &Subject) -> Option<String> {
    let in_loops =
        |s: &Subject| s.stmts().filter(|&id| operation(s, id).is_some()).map(|id| depth(s, id)).sum::<usize>();
    let cost_of = |steps: Vec<StmtId>| steps.into_iter().map(|step| depth(original, step)).sum::<usize>();
    let asked = original.stmts().filter_map(|id| steps_of_factor(original, id)).map(|steps| cost_of(steps) - 1);
    // A stronger method reduces other products too, and may have to follow any step for each.
    let unasked = (multiplications(original) - reducible(original).len()).saturating_sub(multiplications(answer));
    let every_step = cost_of(original.stmts().filter(|&id| is_step(original, id)).collect());
    let added = asked.sum::<usize>() + unasked * every_step;
    let (cost, most) = (in_loops(answer), in_loops(original) + added);
    (cost > most).then(|| {
        format!(
            "The number of operations in loops (each counts once for every loop round it) is {cost}, and can be {most}. \
             Keep each product in a variable from one trip to the next, so that one addition brings it up to date."
        )
    })
}

/// `i + i` takes no more operations than a reduction does, but is a multiplication still.
fn added_sums(original: &Subject, answer: &Subject) -> Option<String> {
    let in_loops = |s: &Subject| sums_of_counters(s).into_iter().map(|id| depth(s, id)).sum::<usize>();
    let message = "An addition builds a product afresh on each trip, as `i + i` does. Keep each product in a variable \
                   from one trip to the next, so that adding a constant brings it up to date.";
    (in_loops(answer) > in_loops(original)).then(|| message.into())
}

fn depth(s: &Subject, id: StmtId) -> usize {
    s.facts().loops(s.routine()).depth(s.cfg().block_of(id))
}
