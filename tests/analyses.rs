//! Each analysis against its definition, by brute force on small random flow graphs.

use std::cell::Cell;
use std::collections::BTreeSet;

use do10_ir::{BitSet, BlockId, Cfg, EntityRef, Expr, Instr, Program, Routine, StmtId, VarId, dataflow};
use do10_lang::{Language, Options, Source};
use do10_passes::analysis::{
    Analyses, Available, Definition, Dominators, Expressions, Facts, Precision, Reaching, SetAnalysis, VeryBusy, chains,
};

/// Jumps go anywhere, so there are irreducible loops, endless ones and unreachable code.
fn random_program(seed: u64) -> Program {
    let mut chance = fastrand::Rng::with_seed(seed);
    let length = chance.u32(2..16);
    let mut text = String::from("integer a, b, c\nresults a\n");
    for line in 1..=length {
        let [x, y, z] = [(); 3].map(|()| ["a", "b", "c"][chance.u32(..3) as usize]);
        text += &match chance.u32(..8) {
            0 => format!("{line}. goto {}\n", chance.u32(1..=length + 1)),
            1..=3 => format!("{line}. if {x} > 0 goto {}\n", chance.u32(1..=length + 1)),
            _ => format!("{line}. {x} = {y} - {z}\n"),
        };
    }
    read(Language::Tac, &text)
}

fn read(language: Language, text: &str) -> Program {
    do10_lang::read(&Source::new("p", text), language, &Options::default()).unwrap().program
}

fn for_each_graph(check: impl Fn(&Routine, Facts, &Cfg)) {
    for seed in 0..400 {
        let program = random_program(seed);
        let (id, analyses) = (program.entry().unwrap(), Analyses::new(&program, Precision::default()));
        println!("seed {seed}");
        check(&program[id], analyses.of(id), analyses.of(id).cfg(&program[id]));
    }
}

/// Everything on some path from `start` that goes on only through what `passes` allows.
fn paths<T: Copy + Ord>(start: Vec<T>, next: impl Fn(T) -> Vec<T>, passes: impl Fn(T) -> bool) -> BTreeSet<T> {
    let (mut seen, mut work) = (BTreeSet::new(), start);
    while let Some(node) = work.pop() {
        if seen.insert(node) && passes(node) {
            work.extend(next(node));
        }
    }
    seen
}

/// The statements that can run just after one, or just before it. `None` is Exit, or Entry.
fn neighbours(cfg: &Cfg, id: Option<StmtId>, forward: bool) -> Vec<Option<StmtId>> {
    let Some(id) = id else { return Vec::new() };
    let (block, position) = (cfg.block_of(id), cfg.position(id));
    match forward {
        true if cfg.last(block) == Some(id) => cfg.succs(block).map(|succ| cfg.stmts(succ).first().copied()).collect(),
        true => vec![Some(cfg.listing()[position + 1])],
        false if cfg.stmts(block)[0] == id => cfg.preds(block).map(|pred| cfg.last(pred)).collect(),
        false => vec![Some(cfg.listing()[position - 1])],
    }
}

/// Where the paths onwards from a statement, or back from it, first meet a statement that `stops` them, or the end.
fn first_met(cfg: &Cfg, id: StmtId, forward: bool, stops: impl Fn(StmtId) -> bool) -> Vec<Option<StmtId>> {
    let met =
        paths(neighbours(cfg, Some(id), forward), |id| neighbours(cfg, id, forward), |id| !id.is_some_and(&stops));
    met.into_iter().filter(|id| id.is_none_or(&stops)).collect()
}

/// For each statement, the set on its far side from the direction of flow: IN if forward, OUT if backward.
fn incoming_sets(analysis: &impl SetAnalysis, routine: &Routine, facts: Facts) -> Vec<(StmtId, BitSet)> {
    let (cfg, problem) = (facts.cfg(routine), analysis.problem(routine, facts));
    let solution = dataflow::solve(cfg, &problem);
    let by_rounds = dataflow::rounds(cfg, &problem).pop().unwrap();
    assert!(cfg.nodes().all(|block| solution.entry(block) == by_rounds.entry(block)));
    let rows = cfg.blocks().flat_map(|block| analysis.statement_rows(routine, facts, &solution, block));
    let forward = analysis.direction() == dataflow::Direction::Forward;
    cfg.listing().iter().copied().zip(rows.map(|row| if forward { row.entry } else { row.exit })).collect()
}

fn assigns(routine: &Routine, id: StmtId, var: VarId) -> bool {
    routine[id].instr.dest() == Some(var)
}

fn computes(routine: &Routine, id: StmtId, expr: Expr) -> bool {
    matches!(routine[id].instr, Instr::Assign { value, .. } if value == expr)
}

#[test]
fn a_definition_reaches_along_a_path_that_does_not_redefine_it() {
    for_each_graph(|routine, facts, cfg| {
        let reaching = Reaching::new(routine, facts, false);
        for (id, set) in incoming_sets(&reaching, routine, facts) {
            let found: BTreeSet<_> = set
                .iter()
                .map(|bit| reaching.definitions[bit])
                .map(|def| if let Definition::Stmt(def) = def { Some(def) } else { None })
                .collect();
            let last_of = |var| first_met(cfg, id, false, |def| assigns(routine, def, var));
            assert_eq!(found, routine.vars().keys().flat_map(last_of).filter(Option::is_some).collect());
        }
    });
}

#[test]
fn a_chain_links_a_use_to_the_reachable_definitions_that_reach_it() {
    for_each_graph(|routine, facts, cfg| {
        for chain in chains(routine, facts) {
            let var = facts.aliases(routine).variable(chain.place).unwrap();
            let is_live = |id: Option<StmtId>| id.is_none_or(|id| cfg.is_reachable(cfg.block_of(id)));
            let mut met = first_met(cfg, chain.user, false, |def| assigns(routine, def, var) || !is_live(Some(def)));
            met.retain(|&def| is_live(def));
            assert_eq!(chain.from_entry, met.contains(&None));
            assert_eq!(chain.definitions, met.into_iter().flatten().collect::<Vec<_>>());
        }
    });
}

#[test]
fn a_variable_is_live_if_some_path_reads_it_first() {
    for_each_graph(|routine, facts, cfg| {
        for (id, set) in incoming_sets(facts.liveness(routine), routine, facts) {
            for var in routine.vars().keys() {
                let met = first_met(cfg, id, true, |next| routine[next].instr.uses(var) || assigns(routine, next, var));
                let is_read = met
                    .iter()
                    .any(|next| next.map_or(routine.results.contains(&var), |next| routine[next].instr.uses(var)));
                assert_eq!(set.contains(facts.aliases(routine).place(var).index()), is_read);
            }
        }
    });
}

#[test]
fn expressions_are_available_or_very_busy_on_every_path() {
    for_each_graph(|routine, facts, cfg| {
        let expressions = Expressions::new(routine, facts);
        let available = incoming_sets(&Available(&expressions), routine, facts);
        let busy = incoming_sets(&VeryBusy(&expressions), routine, facts);
        for (bit, &expr) in expressions.exprs.iter().enumerate() {
            let kills = |id| expr.vars().any(|var| assigns(routine, id, var));
            let met = |id, forward| first_met(cfg, id, forward, |other| kills(other) || computes(routine, other, expr));
            for ((id, available), (_, busy)) in available.iter().zip(&busy) {
                assert_eq!(
                    available.contains(bit),
                    met(*id, false).iter().all(|last| last.is_some_and(|last| !kills(last)))
                );
                assert_eq!(
                    busy.contains(bit),
                    met(*id, true).iter().all(|next| next.is_some_and(|next| computes(routine, next, expr)))
                );
            }
        }
    });
}

#[test]
fn removing_a_dominator_cuts_a_block_off() {
    for_each_graph(|routine, facts, cfg| {
        let (dominators, post) = (facts.dominators(routine), Dominators::post(cfg));
        let reachable = cfg.reverse_postorder();
        for &a in reachable {
            let without = paths(vec![Cfg::ENTRY], |block| cfg.succs(block).collect(), |block| block != a);
            let dominated = |b: BlockId| cfg.is_reachable(b) && (a == b || !without.contains(&b));
            assert!(cfg.nodes().all(|b| dominators.dominates(a, b) == dominated(b)));
            let frontier = cfg.nodes().filter(|&b| cfg.preds(b).any(dominated) && (a == b || !dominated(b)));
            assert_eq!(dominators.frontier(a), frontier.collect::<Vec<_>>());

            if !cfg.blocks().any(|block| post.is_endless(block)) {
                let without = paths(vec![cfg.exit()], |block| cfg.preds(block).collect(), |block| block != a);
                assert!(reachable.iter().all(|&b| post.dominates(a, b) == (a == b || !without.contains(&b))));
            }
        }
    });
}

/// Jumps that only go back make frontiers as large as the routine.
#[test]
fn large_frontiers_hold_the_labels_above_that_are_jumped_to_from_below() {
    let mut chance = fastrand::Rng::with_seed(1);
    let targets: Vec<usize> = (1..=600).map(|line| chance.usize(1..=line)).collect();
    let text: String =
        targets.iter().zip(1..).map(|(target, line)| format!("{line}. if a > 0 goto {target}\n")).collect();
    let program = read(Language::Tac, &text);
    let cfg = Cfg::new(&program[program.entry().unwrap()]);
    let dominators = Dominators::new(&cfg);
    for block in cfg.blocks() {
        let from_below = targets[block.index() - 1..].iter().map(|&target| BlockId::new(target));
        let expected: BTreeSet<_> = from_below.filter(|&target| target <= block).collect();
        assert_eq!(dominators.frontier(block), Vec::from_iter(expected));
    }
}

#[test]
fn a_loop_is_what_reaches_a_back_edge_without_passing_the_header() {
    for_each_graph(|routine, facts, cfg| {
        let (dominators, loops) = (facts.dominators(routine), facts.loops(routine));
        for header in cfg.blocks() {
            let tails = cfg.preds(header).filter(|&tail| dominators.dominates(header, tail)).collect();
            let expected = paths(
                tails,
                |block| cfg.preds(block).filter(|&pred| cfg.is_reachable(pred)).collect(),
                |block| block != header,
            );
            let found = loops.headed_by(header).map_or(&[][..], |id| loops.blocks(id));
            assert_eq!(found.iter().copied().collect::<BTreeSet<_>>(), expected);
            let exits = cfg.edges().filter(|edge| expected.contains(&edge.from) && !expected.contains(&edge.to));
            let mut found = loops.headed_by(header).map_or(Vec::new(), |id| loops.exits(id).collect());
            found.sort_by_key(|exit| cfg.edges().position(|edge| edge == *exit));
            assert_eq!(found, exits.collect::<Vec<_>>());
        }
    });
}

/// Which blocks lie on some path to a point, and how many transfers it took to find out.
struct Passed(dataflow::Direction, Cell<usize>);

impl dataflow::Analysis for Passed {
    type Fact = BitSet;

    fn direction(&self) -> dataflow::Direction {
        self.0
    }

    fn boundary(&self) -> BitSet {
        BitSet::new()
    }

    fn initial(&self) -> BitSet {
        BitSet::new()
    }

    fn meet(&self, fact: &mut BitSet, other: &BitSet) {
        fact.union_with(other);
    }

    fn transfer(&self, block: BlockId, fact: &mut BitSet) {
        self.1.set(self.1.get() + 1);
        fact.insert(block.index());
    }
}

#[test]
fn a_deep_nest_settles_in_a_few_visits_to_each_block() {
    let opening: String = (0..90).map(|n| format!("do i{n} = 1, n\n")).collect();
    let program = read(Language::FreeForm, &(opening + &"k = k + 1\nend do\n".repeat(90)));
    let cfg = Cfg::new(&program[program.entry().unwrap()]);
    for direction in [dataflow::Direction::Forward, dataflow::Direction::Backward] {
        let passed = Passed(direction, Cell::new(0));
        let solution = dataflow::solve(&cfg, &passed);
        assert!(passed.1.get() < 7 * cfg.size(), "{} visits to {} blocks", passed.1.get(), cfg.size());
        let by_rounds = dataflow::rounds(&cfg, &passed).pop().unwrap();
        assert!(cfg.nodes().all(|block| solution.exit(block) == by_rounds.exit(block)));
    }
}
