//! The labs on the machine, whose answers are judged by their properties: coverings, frames, colourings and schedules.

use do10_labs::lab::{Conventions, Difficulty, Lab, Misconception, Problem};
use itertools::Itertools;
use serde_json::json;

use crate::support::marking::{answered, key, own, said, seeded, share};

#[track_caller]
fn all_right(problem: &Problem, id: &str, answers: &[&str]) {
    for answer in answers {
        let marked = answered(problem, id, answer);
        assert!(marked.is_perfect(), "{answer}\n{}", said(&marked));
    }
}

/// Each answer, with the share that it earns and some of what it is told.
#[track_caller]
fn all_told(problem: &Problem, id: &str, answers: &[(&str, f64, &str)]) {
    for &(answer, share, words) in answers {
        let marked = answered(problem, id, answer);
        let is_told = said(&marked).contains(words);
        assert!(is_told && (marked.score - share * marked.max_score).abs() < 0.011, "{answer}\n{marked:#?}");
    }
}

/// t1 = i * 4, t2 = t1 + j, t3 = p + k, t4 = t3 + 8, t5 = *t4, t6 = x + t5, t7 = t6 * 7, t8 = t2 - t7
const TREE: &str = "address(integer) p; r = (i * 4 + j) - (x + *(p + k + 8)) * 7";
const COVER: &str = "t1 = shift; t2 = add; t5 = loadxi; t6 = add; t7 = mul; t8 = sub";

#[test]
fn a_covering_may_be_written_in_many_ways() {
    let answers = [
        COVER,
        "t1: SHIFT, t2: Add, t5: loadxi, t6: add, t7: mul, t8: sub",
        "t1 = shift; t2 = add; t3 = -; t4 =; t5 = loadxi; t6 = add; t7 = mul + li; t8 = sub",
        "t1 = shift; t2 = add; t3 = loadxi; t4 = loadxi; t5 = loadxi; t6 = add; t7 = li, mul; t8 = sub",
        "t1 = shift; t2 = add; t3 = inside t5; t4 = part of loadxi; t5 = loadxi (cost 2); t6 = add; t7 = mul; t8 = sub",
        "shift t1, i, 2; add t2, t1, j; loadxi t5, p, k, 8; add t6, x, t5; li r, 7; mul t7, t6, r; sub t8, t2, t7",
        "t1 = shift i, 2; t2 = add t1, j; t5 = loadxi p, k, 8; t6 = add x, t5; t7 = mul t6, 7; t8 = sub t2, t7",
        "sub: t8; add: t2, t6; mul: t7; loadxi: {t3, t4, t5}; shift: t1; total cost 10",
        "1. shift; 2. add; 5. loadxi; 6. add; 7. mul; 8. sub",
        "| node | tile |; |--|--|; | t1 | shift |; | t2 | add |; | t5 | loadxi |; | t6 | add |; | t7 | mul |; | t8 | sub |",
        "t1 = a * 2^n; t2 = a + b; t5 = mem[(a + b) + imm]; t6 = a+b; t7 = a × b; t8 = a - b",
        "- t1 → shift; - t2 - add; - t3, t4, t5 -> loadxi; - t6 is add; - t7 = mul, since 7 is no power; - t8 = sub.",
    ];
    all_right(&own(17, TREE), "cover", &answers);
}

#[test]
fn every_covering_of_least_cost_is_right() {
    let problem = own(17, "address(integer) p; r = *(p + i * 4)");
    all_right(&problem, "cover", &["t1 = shift; t3 = loadx", "t2 = shadd; t3 = load"]);
    all_told(&problem, "cover", &[("t1 = shift; t2 = add; t3 = load", 0.0, "With `add` at `t2` that subtree costs 2")]);
}

#[test]
fn a_wrong_covering_is_told_why() {
    let with = |right: &str, wrong: &str| COVER.replace(right, wrong);
    let munched = "t2 = madd; t3 = add; t4 = addi; t6 = addm; t7 = mul; t8 = sub";
    let answers = [
        (munched, 0.125, "That is maximal munch"),
        (&with("t7 = mul", "t7 = shift"), 0.5, "`shift` is `a * 2^n`, which does not fit `t7`"),
        (&with("t1 = shift; ", ""), 0.5, "`t1` needs a tile, since `add` at `t2` does not cover it"),
        (&with("t5", "t4 = addi; t5"), 0.5, "covers `t4` too"),
        (&with("t2 = add", "t2 = add or madd"), 0.5, "`t2` is given both"),
        (&with("t2 = add", "t2 = add; t2 = madd"), 0.5, "`t2` is given both"),
        (&with("t5 = loadxi", "t5 = lw"), 0.5, "`lw` means nothing here"),
        ("t2 = add; t5 = loadxi; t6 = add; t8 = sub", 0.0, "`t7` needs a tile"),
        (&munched.replace("t3 = add; ", ""), 0.0625, "`t3` needs a tile"),
        ("t1 = shift; t2, t3, t6 = add; t4 = addi; t5 = load; t7 = mul; t8 = sub", 0.0, "a cheaper one exists"),
        ("t1, t2, t3, t4, t5, t6, t7, t8 = add", 0.0, "does not fit `t8`"),
    ];
    all_told(&own(17, TREE), "cover", &answers);
    let wide = own(17, "address(integer) p; r = *(p + 4000) - x");
    all_told(&wide, "cover", &[("t2 = loadi; t3 = sub", 0.0, "4000 is too large")]);
}

#[test]
fn a_slip_in_the_costs_is_charged_once() {
    let problem = own(17, TREE);
    let costs = |costs: [u32; 8]| costs.iter().zip(1..).map(|(cost, n)| format!("cost[t{n}] = {cost}")).join("; ");
    all_right(&problem, "costs", &[&costs([1, 2, 1, 2, 2, 3, 7, 10])]);
    all_told(&problem, "costs", &[(&costs([1, 2, 1, 2, 2, 3, 6, 9]), 0.875, "A constant is taken to cost nothing")]);
}

#[test]
fn the_handout_has_the_tiles_that_the_exam_has() {
    let problem = seeded(17, 1);
    let cells = |row: &str| row.split([' ', '|', '`', '/']).filter(|cell| !cell.is_empty()).join(" ");
    let (lesson, exam) = (problem.lesson(), problem.on_paper().remove(0).listing);
    let in_exam = exam.lines().skip_while(|line| !line.starts_with("// Tiles")).skip(1);
    let in_exam = in_exam.take_while(|line| line.ends_with(|c: char| c.is_ascii_digit())).map(cells).collect_vec();
    assert_eq!(lesson.lines().filter(|line| line.starts_with("| `")).map(cells).collect_vec(), in_exam);
    assert!(in_exam.len() > 10 && problem.gapped("costs").unwrap().program == exam);
}

fn with_body(body: &str) -> Result<Problem, String> {
    let program = json!({ "file": "body.s", "lines": body.split("; ").collect_vec(), "samples": [] });
    let problem = json!({
        "version": 1, "lab": 17, "practice": true, "conventions": {},
        "programs": [program], "questions": [{ "id": "frame", "points": 4 }],
    });
    Problem::from_json(&problem.to_string()).map_err(|why| why.to_string())
}

const BODY: &str = "# integer k, v(4); mv s1, a0; fld fs0, 0(a1); lw t0, 0(s2); sw t0, k(sp); addi t0, sp, v; \
                    sd t0, 0(sp); call f; fsd fs0, 0(s1); ret";
const FRAME: &str = "size = 64; ra = 56; s1 = 48; fs0 = 40; v = 12; k = 8";

#[test]
fn a_frame_may_be_in_any_order_and_written_in_many_ways() {
    let answers = [
        FRAME,
        "size = 64; k = 60; v = 44; ra = 8; s1 = 16; fs0 = 24",
        "Frame size: 64 bytes; RA: 56(sp); x9 at sp+48; fs0 = sp + 40; v(4) = 12-27; k = 8 (4 bytes)",
        "addi sp, sp, -64; sd ra, 56(sp); sd s1, 48(sp); fsd fs0, 40(sp); v = 12 to 27; k = 8..11",
        "56: ra; 48: s1; 40: fs0; 28: padding; 12: v; 8: k; 0: outgoing argument; size = 64",
        "size = 52 + 12 = 64; ra = 64 - 8 = 56; s1 = 0x30, fs0 = 40, v = 12, k = 8",
        "size\tra\ts1\tfs0\tv\tk; 64\t56\t48\t40\t12\t8",
    ];
    all_right(&with_body(BODY).unwrap(), "frame", &answers);
}

#[test]
fn a_wrong_frame_is_told_why() {
    let with = |right: &str, wrong: &str| FRAME.replace(right, wrong);
    let answers = [
        (&with("ra = 56; ", "")[..], 0.5, "`call f` changes it"),
        (&with("k = 8", "k = 8; s2 = 32"), 0.5, "`s2` need not be saved: the body never changes it"),
        (&with("k = 8", "k = 8; t0 = 32"), 0.5, "the caller does not count on it"),
        (&with("k = 8", "k = 4"), 0.5, "stores arguments in the lowest 8 bytes"),
        (&with("k = 8", "k = 24"), 0.5, "overlaps"),
        (&with("fs0 = 40", "fs0 = 36"), 0.5, "no multiple of 8"),
        (&with("size = 64", "size = 80"), 0.5, "larger than its contents need"),
        (&with("size = 64", "size = 48"), 0.5, "`ra` (bytes 56 to 63) does not fit"),
        (&with("k = 8", "k = 8; k = 28"), 0.5, "`k` is given both"),
        ("size = 56; ra = 48; s1 = 40; fs0 = 32; v = 12; k = 8", 0.5, "no multiple of 16"),
        ("size = 64; ra = -8; s1 = -16; fs0 = -24; v = -40; k = -44", 0.0, "Offsets count up from `sp`"),
        ("size = 16000; ra = 800; s1 = 1600; fs0 = 2400; v = 3200; k = 4000", 0.0, "larger than its contents need"),
        ("size = 64; ra = 800; s1 = 1600; fs0 = 2400; v = 3200; k = 4000", 0.0, "does not fit"),
        ("ra = 800; s1 = 1600; fs0 = 2400; v = 3200; k = 4000", 0.0, "is not given"),
        (&with("ra = 56", "ra = 560"), 0.5, "does not fit"),
        ("size = 64; v = 12; k = 8", 0.0, "`s1` needs a place"),
        ("size, ra, s1, fs0, v, k = 16", 0.0, "overlaps"),
    ];
    all_told(&with_body(BODY).unwrap(), "frame", &answers);
}

#[test]
fn a_problem_whose_program_was_tampered_with_is_refused() {
    assert!(with_body("mv s1, nowhere").unwrap_err().contains("no routine's body"));
    for (lab, from, to) in [(17, " * ", " / "), (19, " = ", " = 1.5 * ")] {
        let refusal = Problem::from_json(&seeded(lab, 1).to_json().replace(from, to)).unwrap_err();
        assert!(refusal.to_string().contains("is not what lab"), "{refusal}");
    }
}

const COLOURED: &str = "results (none); a = input; b = a; c = b * 2; d = c + 1; e = d * c; print a, e";
const EDGES: [(usize, usize); 4] = [(0, 2), (0, 3), (0, 4), (2, 3)];

#[test]
fn exactly_the_valid_colourings_are_right() {
    let problem = own(18, COLOURED);
    for colours in (0..5).map(|_| 1..=3).multi_cartesian_product() {
        let answer = "abcde".chars().zip(&colours).map(|(name, colour)| format!("{name} = r{colour}")).join("; ");
        let clashes = EDGES.iter().filter(|&&(a, b)| colours[a] == colours[b]).count();
        assert_eq!(share(&problem, "colour", &answer), [1.0, 0.5, 0.0, 0.0, 0.0][clashes], "{answer}");
        assert_eq!(share(&problem, "coalesce", &answer) == 1.0, clashes == 0 && colours[0] == colours[1], "{answer}");
    }
}

#[test]
fn a_colouring_may_be_written_in_many_ways() {
    let answers = [
        "a = 1; b = R1; c = reg 2; d = register3; e = $r2",
        "a: red, b: red, c: Green, d: blue, e: green",
        "a = b = r0; c+e -> r1; d → r2",
        "r1 = {a, b}; r2: c e; r3 - d",
        "{a, b} {c, e}; {d}",
        "a = A; b = A; c = B; d = C; e = B",
        "a = R, b = R, c = G, d = B, e = G",
        "a = b; b = b; c = a; d = x; e = a",
        "A: a, b; B: c, e; C: d",
        "A=t0 B=t0 C=t1 D=s1 E=t1",
        "| a | b | c | d | e |; |---|---|---|---|---|; | 1 | 1 | 2 | 3 | 2 |",
        "stack: b, e, a, c, d; 1. d = r1; 2. c = r2 (d has r1); 3. a = r3, since c has r2; 4. e = r1; 5. b gets r1",
        "I used a stack and 3 registers; colour[a] = 1; colour[b] = 1; colour[c] = 2; colour[d] = 3; colour[e] = 2",
        "a = ; b = ; a = r1; a = r1; b = r1; c = r2; d = r3; e = r2",
    ];
    all_right(&own(18, COLOURED), "colour", &answers);
}

#[test]
fn a_wrong_colouring_is_told_why() {
    let problem = own(18, COLOURED);
    let answers = [
        ("a, b, e = r1; c = r2; d = r3", 0.5, "line 5 (`e = d * c`) assigns `e` while `a` is live"),
        ("a, b = r1; c = r2; d = r3; e = r4", 0.5, "uses 4 registers, and there are only 3"),
        ("a = r1; b = r2; c = r3; d = r4; e = r5", 0.0, "uses 5 registers"),
        ("a, b = r1; c, e = r2", 0.5, "`d` has no register"),
        ("a, b = r1; c = r2", 0.0, "`e` has no register"),
        ("a, b = r1; c, e = r2; d = r2 or r3", 0.5, "`d` is given both"),
        ("a, b, c, d, e = spill", 0.0, "every variable must have a register"),
    ];
    all_told(&problem, "colour", &answers);
    all_told(&problem, "coalesce", &[("a = r1; b, c, e = r2; d = r3", 0.0, "It keeps line 2 (`b = a`)")]);
    all_right(&problem, "spill", &["a, b = 1; c, e = 2; d = spilled", "spill: d; r1: b, c, e; r2: a"]);
    let answers = [
        ("a = memory; b, c, e = 1; d = 2", 0.5, "Spilling `a` costs 3, and 2 is enough"),
        ("a, b, c, d, e = spill", 0.0, "costs 12"),
        ("a, b = 1; c, e = 2", 0.5, "write `d = spill`"),
    ];
    all_told(&problem, "spill", &answers);
}

#[test]
fn a_wrong_edge_is_charged_in_only_one_of_its_rows() {
    let answer = "a = {c, d}; b = {}; c = {a, d}; d = {a, c}; e = {}";
    all_told(&own(18, COLOURED), "interference", &[(answer, 0.8, "lacks `e`")]);
}

const BLOCK: &str = "r1 = a[0]; r2 = r1 * k; b[i] = r2; r3 = a[1]; r1 = r3 + 1; b[0] = r1";

#[test]
fn exactly_the_legal_orders_that_are_short_enough_are_right() {
    // Counting from 0: the pairs that must keep their order, and those where the second waits for a slow result.
    let (ordered, slow) = ([(0, 1), (1, 2), (1, 4), (3, 4), (4, 5), (2, 5)], [(0, 1), (1, 2), (3, 4)]);
    let problem = own(19, BLOCK);
    for order in (0..6).permutations(6) {
        let (mut cycles, mut now) = ([0; 6], 0);
        for &nth in &order {
            now = slow.iter().filter(|edge| edge.1 == nth).map(|edge| cycles[edge.0] + 3).fold(now + 1, u32::max);
            cycles[nth] = now;
        }
        let is_legal = ordered.iter().all(|&(a, b)| cycles[a] < cycles[b]);
        // As written it takes 12 cycles, and list scheduling 8.
        let earned = if is_legal { f64::from(12 - now.max(8)) / 4.0 } else { 0.0 };
        assert_eq!(share(&problem, "schedule", &order.iter().map(|nth| nth + 1).join(" ")), earned, "{order:?}");
    }
    let loose = own(19, "r1 = a[0]; r2 = r1 + 1; r3 = k + 1; r4 = k + 2");
    all_right(&loose, "schedule", &["1 3 4 2", "1 4 3 2"]);
}

#[test]
fn an_order_may_be_written_in_many_ways() {
    let answers = [
        "order = 1, 4, 2, 5, 3, 6",
        "order = [1, 4, 2, 5, 3, 6] (8 cycles)",
        "order = ; 1 -> 4 -> stall -> 2 -> 5 -> nop -> 3 -> 6; Total: 8",
        "1; 4; -; 2; 5; -; 3; 6; 8 cycles, with 2 stalls",
        "L1 L4 L2 L5 L3 L6",
        "1-4-2-5-3-6",
        "order = 1 in 1, 4 in 2, stall in 3, 2 in 4, 5 in 5, 3 in 7, 6 in 8",
        "line 1 in cycle 1, line 4 in cycle 2, line 2 in cycle 4, line 5 in cycle 5, line 3 in cycle 7, line 6 in cycle 8",
        "order = 1@1 4@2 2@4 5@5 3@7 6@8",
        "1@1 2@4 3@7 4@2 5@5 6@8",
        "cycle 1: 1; cycle 2: 4; cycle 3: stall; cycle 4: 2; cycle 5: 5; cycle 6: stall; cycle 7: 3; cycle 8: 6",
        "1: 1, 2: 4, 4: 2, 5: 5, 7: 3, 8: 6",
        "cycle[1] = 1; cycle[2] = 4; cycle[3] = 7; cycle[4] = 2; cycle[5] = 5; cycle[6] = 8",
        "| cycle | line |; |---|---|; | 1 | 1 |; | 2 | 4 |; | 3 | |; | 4 | 2 |; | 5 | 5 |; | 7 | 3 |; | 8 | 6 |",
        "cycle 1 2 3 4 5 6 7 8; line 1 4 - 2 5 - 3 6",
        "1. r1 = a[0]; 4. r3 = a[1]; 2. r2 = r1 * k; 5. r1 = r3 + 1; 3. b[i] = r2; 6. b[0] = r1",
        "r1=a[0]; r3 := a[1]; stall; R2 = r1×k; r1 = r3+1; stall; b[i] = r2; b[0] = r1",
        "1. r1 = a[0]; 2. r3 = a[1]; 3. r2 = r1 * k; 4. r1 = r3 + 1; 5. b[i] = r2; 6. b[0] = r1",
    ];
    all_right(&own(19, BLOCK), "schedule", &answers);
}

#[test]
fn a_wrong_order_is_told_why() {
    let answers = [
        ("1 4 5 2 3 6", 0.0, "Line 5 cannot come before line 2: line 5 (`r1 = r3 + 1`) overwrites the `r1`"),
        ("1 4 2 5 6 3", 0.0, "Only registers are looked at"),
        ("1 2 3 4 5 6", 0.0, "Line 2 waits 2 cycles for line 1"),
        ("4 1 2 5 3 6", 0.75, "issued in cycle 9, not 8"),
        ("1 4 2 5 6", 0.0, "Line 3 is left out"),
        ("1 4 2 5 3 3 6", 0.0, "Line 3 comes more than once"),
        ("1 4 2 5 3 6 7", 0.0, "no line 7"),
        ("1: 1; 1: 4; 4: 2; 5: 5; 7: 3; 8: 6", 0.0, "only one can be issued"),
        ("as it is", 0.0, "Write all the lines' numbers"),
    ];
    all_told(&own(19, BLOCK), "schedule", &answers);
}

#[test]
fn dependences_may_be_labelled_and_implied_ones_left_out() {
    let problem = own(19, BLOCK);
    let answers = [
        "1 -> 2; 2 -> 3, 5; 3 -> 6; 4 -> 5 -> 6",
        "1 -> 2, 5, 6; 2 -> 3, 5; 3 -> 6; 4 -> 5; 5 -> 6",
        "1 -> 2 (flow, r1); 2 -> 3 flow on r2, delay 3; 2 -> 5: anti; 3 -> 6 memory; 4 -> 5 RAW; 5 -> 6 (1)",
        "flow: 1 -> 2, 2 -> 3, 4 -> 5, 5 -> 6; anti: 2 -> 5; output: 1 -> 5; memory: 3 -> 6",
        "1 -flow-> 2; 2 --> {3, 5}; line 3 -> line 6; L4 -> L5; 5 -> 6 r1; no edge 1 -> 4",
        "1: 2; 2: 3 5; 3: 6; 4: 5; 5: 6; 6: -",
        "(1, 2, flow); (2, 3) flow; 2-5 anti; 3 to 6; 4 5; 5-6",
        "(1, 2) (2, 3) (2, 5); (3, 6), (4, 5), (5, 6)",
        "1->2(flow) 2->3(flow) 2->5(anti) 3->6(mem) 4->5(flow) 5->6(flow); 6 -> none",
    ];
    all_right(&problem, "dependences", &answers);
    let everything = (1..=6).tuple_combinations().map(|(a, b)| format!("{a} -> {b}")).join("; ");
    let answers = [
        ("1 -> 2; 2 -> 3; 3 -> 6; 4 -> 5 -> 6", 5.0 / 6.0, "Only the flow of values"),
        ("1 -> 2, 4; 2 -> 3, 5; 3 -> 6; 4 -> 5 -> 6", 5.0 / 6.0, "two loads may go in either order"),
        (&everything, 0.0, "should not have"),
    ];
    all_told(&problem, "dependences", &answers);
}

#[test]
fn a_quiz_offers_no_edge_that_may_be_in_or_out() {
    let from_first = own(19, BLOCK).gapped("dependences").unwrap().gaps.remove(0);
    assert_eq!((from_first.choices.join(" "), from_first.key.join(" ")), ("2 3 4".into(), "2".into()));
}

#[test]
fn the_working_of_a_spill_promises_no_second_round() {
    let solution = own(18, COLOURED).solution();
    assert!(solution.contains("so it is spilled") && !solution.contains("built again"), "{solution}");
}

#[test]
fn an_order_may_have_runs() {
    let problem = own(19, "r1 = a[0]; r2 = r1 + 1; r3 = k + 1; r4 = k + 2; r5 = k + 3");
    let answers = ["order = 1, 3-5, 2", "1 3..5 2", "1, 3 to 5, 2", "1 -> 3 - 5 -> 2", "1, 3, ..., 5, 2"];
    all_right(&problem, "schedule", &answers);
    all_told(&problem, "schedule", &[("1-2, 3-5", 0.0, "keeps the dependences"), ("1, 3-9, 2", 0.0, "no line 9")]);
}

#[test]
fn an_interference_graph_may_be_given_as_edges() {
    let problem = own(18, COLOURED);
    let answers = [
        "a - c; a - d; e - a; c - d",
        "neighbours[a] = ; neighbours[b] = ; a -- c; a -- d; a -- e; c -- d; d -- c",
        "edges: a-c, a-d, a-e, c-d",
        "(a, c), (a, d); {a, e}; c <-> d",
        "a -> c; a -> d, e; c -> d",
    ];
    all_right(&problem, "interference", &answers);
    all_told(&problem, "interference", &[("a - c; a - d; c - d", 0.8, "lacks `e`")]);
}

#[test]
fn a_cost_may_be_left_as_a_sum() {
    let problem = own(18, COLOURED);
    all_right(&problem, "costs", &["a = 1 + 1 + 1; cost[b] = 2*1; c = 1 + 2 x 1; d = (1 + 1) * 1; e = 1 + 1 = 2"]);
    all_told(&problem, "costs", &[("a = 3 +; b = 2; c = 3; d = 2; e = 2", 0.8, "cannot read")]);
}

#[test]
fn answers_that_dodge_the_question_earn_nothing() {
    for (difficulty, seed) in [Difficulty::Exam, Difficulty::Hard].into_iter().cartesian_product(1..=12) {
        let problem = variant(19, difficulty, seed);
        let lines = key(&problem, "priorities");
        let chain = lines.lines().filter_map(|line| line.split(['[', ']']).nth(1)).join(" -> ");
        all_told(&problem, "dependences", &[(&chain, 0.0, "a chain from each line to the next")]);
        let problem = variant(18, difficulty, seed);
        for id in ["coalesce", "spill"] {
            assert_eq!(share(&problem, id, &key(&problem, "colour")), 0.0, "{id}, seed {seed}");
        }
    }
}

#[test]
fn colouring_without_coalescing_says_nothing_of_moves() {
    let solution = own(18, COLOURED).solution().split_whitespace().join(" ");
    assert!(solution.contains("which is less than 2. It goes on the stack"), "{solution}");
}

#[test]
fn the_leaves_of_your_own_tree_keep_their_names() {
    let listing = own(17, "t5 = t1 * 4; t6 = t5 + x2; r = t6 - c").on_paper().remove(0).listing;
    assert!(listing.contains("t2 = t1 * 4") && listing.contains("t3 = t2 + x2"), "{listing}");
}

fn variant(lab: u8, difficulty: Difficulty, seed: u64) -> Problem {
    Problem::generate_at(difficulty, Lab::numbered(lab).unwrap(), seed, Conventions::default())
}

#[test]
fn neither_a_friend_s_sheet_nor_one_answer_everywhere_earns_much() {
    const SEEDS: u64 = 8;
    for lab in 17..=19 {
        let problems = (0..SEEDS).map(|seed| variant(lab, Difficulty::Exam, seed)).collect_vec();
        let copied: f64 = problems.windows(2).map(|pair| pair[1].grade(&pair[0].key_sheet()).score).sum();
        assert!(copied <= (SEEDS - 1) as f64, "lab {lab}: {copied}");
        for (problem, filler) in problems.iter().zip(["1", "2", "r1", "add", "spill", "{}", "16", "0"]) {
            let score = problem.grade(&problem.blank_sheet().replace(" = \n", &format!(" = {filler}\n"))).score;
            assert!(score < 0.7, "lab {lab}, {filler}: {score}");
        }
    }
}

#[test]
fn a_mistake_in_a_puzzle_is_remembered_by_its_name() {
    for (lab, mistake) in [(17, Misconception::ScratchSaved), (19, Misconception::ReuseIgnored)] {
        let problem = variant(lab, Difficulty::Hard, 3);
        assert_eq!(problem.grade(&problem.mistaken_sheet(mistake)).mistakes(), [mistake]);
    }
}

#[test]
fn scrambled_answers_are_marked_without_a_panic() {
    let extras =
        ["é", "->", "..", "(", ")", "{", "|", "=", ":", ";", "-", "99999999999999999999", "İ", " cycles", "\n"];
    for lab in 17..=19 {
        let problem = seeded(lab, 2);
        for question in problem.printed() {
            let text = key(&problem, &question.id) + &question.program;
            let pieces = text.split_inclusive([' ', '\n']).collect_vec();
            for stride in [2, 3, 7] {
                let piece = |n: usize| match n % stride {
                    0 => extras[n * n % 101 % extras.len()],
                    _ => pieces[n * 5 / 4 % pieces.len()],
                };
                let share = share(&problem, &question.id, &(0..600).map(piece).collect::<String>());
                assert!((0.0..=1.0).contains(&share), "lab {lab}, {}", question.id);
            }
        }
    }
}
