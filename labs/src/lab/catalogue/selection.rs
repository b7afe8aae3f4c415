//! Covering a tree with tiles, and laying out a frame.

use do10_passes::analysis::machine::{Match, Method as Choice, NodeId};

use super::prelude::*;
use crate::lab::marking::machine::cover::{self, Proposal};
use crate::lab::marking::machine::{Tree, layout};
use crate::lab::tasks::Fault;
use crate::lab::variety::{template, trees};

pub(super) const LAB: Lab = Lab {
    number: 17,
    name: "selection",
    title: "Instruction selection and frames",
    purpose: "
One instruction may do the work of several operators. So an instruction is a *tile*, a small tree,
and to select instructions is to *cover* an expression's tree with tiles that do not overlap. This
lab's machine has more tiles than RISC-V, so that there is more to choose.

| Tile | Tree | Cost |
|---|---|---|
| `li` | `k` | 1 |
| `add` | `a + b` | 1 |
| `addi` | `a + imm` | 1 |
| `sub` | `a - b` | 1 |
| `mul` | `a * b` | 3 |
| `shift` | `a * 2^n` | 1 |
| `shadd` | `a + (b * 2^n)` | 1 |
| `madd` | `(a * b) + c` | 3 |
| `load` | `mem[a]` | 2 |
| `loadi` | `mem[a + imm]` | 2 |
| `loadx` | `mem[a + b]` | 2 |
| `loadxi` | `mem[(a + b) + imm]` | 2 |
| `addm` | `a + mem[b]` | 2 |

`a`, `b` and `c` are any subtrees, which the tile leaves for others to cover. `k` is any constant,
`imm` one from -2048 to 2047, and `2^n` a power of two. `mem[p]` is the load `*p`. A tile fits only
as it is written, with no operands exchanged.

- A variable is in a register already, and costs 0. A constant that a tile leaves costs 1, for `li`.
- `cost[t]` is the least, over the tiles that fit at `t`, of the tile's cost plus the costs of the
  subtrees that it leaves.

A routine's *frame* is the room that it takes on the stack, by subtracting the frame's size from
`sp`. This is RISC-V's own convention, with no frame pointer. The frame holds:

- each of `s0` to `s11` and `fs0` to `fs11` that the body changes, and `ra` if the body has a `call`;
- each variable that the comments declare;
- at the bottom, whatever the body stores at a fixed offset such as `8(sp)`. Those are the
  arguments of a call, past the eighth.

An instruction changes the first register that it names, unless it is a store: `sw`, `sd` or `fsd`.
A register or a `double precision` takes 8 bytes and an `integer` 4, and `v(6)` is an array of six.
Each lies at a multiple of its size, or of its element's. The frame's size is a multiple of 16.",
    exercises: &[
        Exercise {
            name: "tree",
            style: Style::Tree,
            templates: &[
                "address(integer) $src
                 r = ($a * {2|4|8} + $c - *($src + {4|8|12|16|20|24})) {+|-} {$b|($b + {1..9})} * {3|5|6|7}",
                "address(integer) $src
                 r = ($x {+|-} $y) * {3|5|6|10} - ({$a|$b} + *($src + $i + {4|8|12|16|20|24}))",
                "address(integer) $src
                 r = *($src + $i * {4|8}) * {3|5|7|9} {+|-} (($x {+|-} $y) * {2|4|8|16} + {$a|$b|$z})",
            ],
            plans: &TREES,
            example: "address(integer) p; r = i * 4 + *(p + 8)",
            asks: &[
                Ask {
                    id: "costs",
                    points: 3,
                    prompt: "Give the least cost of each subtree.",
                    hints: [
                        "Work down the listing, which is up the tree, so that you know the cost of all that a tile leaves.",
                        "At each node try every tile that fits. Add its own cost to those of the subtrees that it leaves, \
                         and keep the least.",
                    ],
                    traps: &[Munched, ConstantFree],
                    fit: Fit::ANY,
                    form: Form::Grid(costs),
                },
                Ask {
                    id: "cover",
                    points: 4,
                    prompt: "Cover the whole tree with tiles, at the least cost.",
                    hints: [
                        "Start at the root, with a tile that gave its least cost.",
                        "Then do the same at each subtree that the tile leaves. A node that it covers gets no tile of its own.",
                    ],
                    traps: &[Munched],
                    fit: Fit::ANY,
                    form: Form::Puzzle(cover::puzzle),
                },
            ],
        },
        Exercise {
            name: "body",
            style: Style::Assembly,
            templates: &["let one = s{0..5}
                 let two = s{6..11}
                 # integer $i, $src({4|6|8|10|12})
                 ~ mv $one, a0
                 ~ lw t1, 0(a1)
                 {addi t1, t1, {1..9}|slli t1, t1, {1..3}}
                 sw t1, $i(sp)
                 {lw $two, 0(a2)|lw t2, 0(a2); sw t2, $src(sp)}
                 addi a0, sp, $i
                 addi a1, sp, $src
                 call {f|g|fill|scan}
                 lw $two, $src+{4|8|12}(sp)
                 sw $two, 0($one)
                 ret"],
            plans: &BODIES,
            example: "# integer k; mv s1, a0; addi a0, sp, k; call f; lw t1, k(sp); sw t1, 0(s1); ret",
            asks: &[Ask {
                id: "frame",
                points: 3,
                prompt: "Lay out this routine's frame, in any order, and no larger than it need be.",
                hints: [
                    "Go down the body, and note each register that is changed. Which of them does the caller count on?",
                    "Put the things of 8 bytes first and those of 4 after them, so that no gap is needed. Then round up.",
                ],
                traps: &[ReturnAddressUnsaved, ScratchSaved],
                fit: Fit::ANY,
                form: Form::Puzzle(layout::puzzle),
            }],
        },
    ],
    methods: &[],
    code: CODE.if_wanted(),
};

const TREE: Plan = Plan {
    writer: Some(|lines, dice| format!("{}{}", trees::POINTERS, trees::write(lines, dice))),
    latest_line: 80,
    lines: 12,
    work: 32,
    suits: is_varied,
    ..Plan::BASE
};
const TREES: [Plan; 2] = [TREE, Plan { lines: 17, work: 45, suits: |s| is_varied(s) && has_wide_constant(s), ..TREE }];

const BODIES: [Plan; 2] = [
    Plan {
        writer: Some(|_, dice| template::expand(&[DECLARATIONS, OPENING, CALL, CLOSING].concat(), dice)),
        work: 8,
        ..Plan::BASE
    },
    Plan {
        writer: Some(|_, dice| {
            template::expand(&[DECLARATIONS, MORE, OPENING, CALL, LONG_CALL, CLOSING].concat(), dice)
        }),
        work: 11,
        ..Plan::BASE
    },
];

/// Arrays of integers have even lengths, so that do10's own order leaves no needless gap.
const DECLARATIONS: &str = "
    let one two three = {s{0..3} s{4..7} s{8..11}|s{4..7} s{8..11} s{0..3}|s{8..11} s{0..3} s{4..7}}
    let real = {fs{0..11}|fs{0..11}|ft{0..7}}
    let other = {$two|$three}
    # integer $i, $src({4|6|8|10|12|14})
    # double precision $x";
const MORE: &str = "
    # integer $n
    # double precision $dst({2..5})";
const OPENING: &str = "
    ~ mv $one, a0
    ~ lw t1, 0(a1)
    ~ fld $real, 0(a2)
    ~ lw $two, 0(a3)
    {addi t1, t1, {1..9}|add t1, t1, $two|mul t1, t1, $two}
    ~ sw t1, $i(sp)
    ~ fsd $real, $x(sp)
    --";
const CALL: &str = "
    ~ addi a0, sp, $i
    ~ addi a1, sp, $src
    ~ addi a2, sp, $x
    call {f|g|fill|scan}
    lw t2, $src+{4|8|12}(sp)
    {add|sub|mul} $other, $two, t2";
/// Only the arguments that go on the stack are shown.
const LONG_CALL: &str = "
    sw $other, $n(sp)
    addi t3, sp, $n
    sd t3, 0(sp)
    addi t3, sp, $dst
    {sd t3, 8(sp)|sd t3, 8(sp); sd $one, 16(sp)|mv a0, t3}
    call {h|solve|mix}";
const CLOSING: &str = "
    sw $other, 0($one)
    ret";

fn tree(s: &Subject) -> Tree<'_> {
    Tree::of(s).expect("the program is a tree")
}

/// It needs many sorts of tile, and works nothing out twice.
fn is_varied(s: &Subject) -> bool {
    const FEWEST_SORTS: usize = 6;
    let sorts = cover::chosen(&tree(s), Choice::LeastCost).into_iter().unique_by(|&(_, tile)| tile).count();
    sorts >= FEWEST_SORTS && s.stmts().map(|id| s.computed(id).map(|value| s.expr(value))).all_unique()
}

fn has_wide_constant(s: &Subject) -> bool {
    let Tree { forest, root, .. } = tree(s);
    forest.postorder(root).into_iter().any(|node| !do10_ir::machine::fits_immediate(forest[node].constant))
}

/// A tile that fits at a node, as the table of costs sees it.
#[derive(Clone)]
struct Candidate {
    own_cost: u32,
    /// How many constants it leaves, and the cells of the operators that it leaves.
    constants: u32,
    cells: Vec<usize>,
}

fn costs(s: &Subject) -> Grid<'_> {
    let (mut grid, tree) = (Grid::default(), tree(s));
    let (best, munched, operators) = (tree.covering(Choice::LeastCost), tree.covering(Choice::Munch), tree.operators());
    let column = Column::new("costs", "cost", Vocabulary::sum());
    let spelt = |cost: u32| Set::from([cost.to_string()]);
    let mut with_free_constants: Vec<u32> = Vec::new();
    for &node in &operators {
        let tiles = best.candidates(&tree.forest, node).collect_vec();
        let why = tiles.iter().map(|tile| sum(&tree, tile, |hole| best.cost(hole))).join("; ");
        let cell = grid.add(&column, tree.name(node), spelt(best.cost(node)), move |_, _| why.clone());

        let candidate = |tile: &Match| Candidate {
            own_cost: tile.cost(),
            constants: tile.holes().filter(|&hole| tree.is_constant(hole)).count() as u32,
            cells: operators.iter().positions(|node| tile.holes().contains(node)).collect(),
        };
        let candidates = tiles.iter().map(candidate).collect_vec();
        let free = |it: &Candidate| it.own_cost + it.cells.iter().map(|&cell| with_free_constants[cell]).sum::<u32>();
        with_free_constants.push(candidates.iter().map(free).min().unwrap_or(0));
        let inputs = candidates.iter().flat_map(|it| it.cells.clone()).unique().collect_vec();
        grid.rule(cell, inputs.clone(), move |sets| cheapest(&candidates, &inputs, sets));
    }
    grid.mistake(Munched, operators.iter().map(|&node| spelt(munched.cost(node))).enumerate());
    grid.mistake(ConstantFree, with_free_constants.into_iter().map(spelt).enumerate());
    grid
}

/// The least cost that follows from what a sheet has in the `inputs`.
fn cheapest(candidates: &[Candidate], inputs: &[usize], sets: &[&Set]) -> Set {
    let stated = |cell: &usize| sets[inputs.iter().position(|input| input == cell)?].first()?.parse::<u32>().ok();
    let total = |it: &Candidate| {
        let below: u64 = it.cells.iter().map(|cell| stated(cell).map(u64::from)).sum::<Option<u64>>()?;
        Some(u64::from(it.own_cost + it.constants) + below)
    };
    candidates.iter().filter_map(total).min().iter().map(u64::to_string).collect()
}

/// "`add` costs 1, with 2 for `t3` and 1 for `5000`"
fn sum(tree: &Tree, tile: &Match, cost: impl Fn(NodeId) -> u32) -> String {
    let left =
        tile.holes().filter(|&hole| cost(hole) > 0).map(|hole| format!("{} for `{}`", cost(hole), tree.name(hole)));
    match left.collect_vec() {
        left if left.is_empty() => format!("`{}` costs {}", tile.tile.text, tile.cost()),
        left => format!("`{}` costs {}, with {}", tile.tile.text, tile.cost(), left.join(" and ")),
    }
}

const CODE: Brief = Brief {
    title: "Select instructions",
    given: Given::Blocks,
    programs: Programs {
        write: |size, dice| trees::write(size * 3 / 4, dice),
        preamble: "address(integer) p, q\nresults (none)\n",
        is_fair: |s| Tree::of(s).is_some(),
        ..Programs::PLAIN
    },
    groups: GROUPS,
    parts: &[COSTS, COVER, NEED],
};

const COSTS: Part = Part {
    name: "costs",
    asks: "For the `dest` of each statement, the least cost of its subtree, with the handout's tiles.",
    how: "The block `B1` is one tree, whose root is its last statement. An operand is a leaf unless an earlier statement \
          assigns it. Go down the block, try every tile at each statement, and add the costs of the subtrees that it leaves.",
    plan: "Keep a table from each `dest` to its statement. Write a function that gives the tiles that fit at a statement, \
           each with its cost and the operands that it leaves. A leaf costs 1 if it is a number, and otherwise 0.",
    kind: Kind::Table {
        rows: Rows::NameToNumber,
        key: least_costs,
        lacks: "Every statement has a cost.",
        extra: EACH_TILE,
    },
};
const EACH_TILE: &str = "Try every tile that fits, and count 1 for each constant that it leaves.";

const COVER: Part = Part {
    name: "cover",
    asks: "A covering of least cost: for the `dest` at the root of each tile, a set that holds the tile's name. Leave out `li`.",
    how: "Take a cheapest tile at the root, and then do the same for each subtree that it leaves.",
    plan: "As you find each least cost, remember the tile that gave it and what that leaves. Then walk down from the \
           last statement, with a stack or by recursion.",
    kind: Kind::Judged { rows: Rows::NameToNames, is_demanding: |_| true, judge: judge_cover, model: a_covering },
};

const NEED: Part = Part {
    name: "need",
    asks: "For the `dest` of each statement, its Sethi-Ullman number: how many registers its subtree needs.",
    how: "Forget the tiles. Every leaf needs 1, and a load needs what its address does. An operator needs the greater of \
          its operands' numbers, or one more than that if they are equal.",
    plan: "Go down the block with a table of the numbers so far. An operand that is not in it is a leaf.",
    kind: Kind::Table {
        rows: Rows::NameToNumber,
        key: needs,
        lacks: "Every statement has a number.",
        extra: "Only operands with equal numbers need one register more.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::new(
        "a constant that is left",
        "It costs 1, for `li`, on either side of an operator. A variable costs nothing.",
        &["t1 = a * `3|7`; t2 = t1 - b", "t1 = K - a; t2 = b * t1"],
    ),
    Group::new(
        "powers of two",
        "`shift` and `shadd` fit only a power of two, and 1 is one.",
        &["t1 = a * `1|2|6|64|4096`; t2 = b + t1"],
    ),
    Group::new(
        "the size of a constant",
        "An `imm` runs from -2048 to 2047. Any other constant needs `li`.",
        &["t1 = p + `2047|2048|-2048|-2049`; t2 = *t1; t3 = t2 + `2048|2047|-2049|-2048`"],
    ),
    Group::new(
        "addresses",
        "Four tiles fit a load, and the largest looks two additions deep.",
        &["t1 = *p; t2 = t1 - a", "t1 = p + a; t2 = *t1", "t1 = p + a; t2 = t1 + `8|4000`; t3 = *t2"],
    ),
    Group::new(
        "the order of operands",
        "A tile fits only as it is written. `madd` has its product on the left, and `shadd` and `addm` their work on the right.",
        &["t1 = a * b; t2 = `t1 + c|c + t1|t1 - c`", "t1 = *p; t2 = `t1 + c|c + t1|c - t1`"],
    ),
    Group::new(
        "the largest tile is not the cheapest",
        "Do not stop at the first tile that fits. Work out the whole cost of each.",
        &["t1 = a * 4; t2 = t1 + b", "t1 = p + a; t2 = t1 + 8; t3 = *t2; t4 = b + t3"],
    ),
    Group::new(
        "subtrees on both sides",
        "A tile may leave several subtrees, and each needs covering. Two that need as many registers need one more together.",
        &[
            "t1 = a - b; t2 = c - d; t3 = t1 * t2; t4 = x - y; t5 = t3 + t4",
            "t1 = a - b; t2 = c - d; t3 = x - y; t4 = t2 - t3; t5 = t1 - t4",
        ],
    ),
];

fn least_costs(s: &Subject) -> Table {
    let tree = tree(s);
    let covering = tree.covering(Choice::LeastCost);
    table(tree.operators().into_iter().map(|node| (tree.name(node), [covering.cost(node)])))
}

fn needs(s: &Subject) -> Table {
    let tree = tree(s);
    table(tree.operators().into_iter().map(|node| (tree.name(node), [tree.forest.registers_needed(node)])))
}

fn a_covering(s: &Subject) -> String {
    let rows = cover::chosen(&tree(s), Choice::LeastCost).into_iter().map(|(node, tile)| format!("{node}: {tile}\n"));
    format!("One covering of least cost is:\n{}", rows.format(""))
}

fn judge_cover(s: &Subject, given: &Table) -> Result<(), Fault> {
    if let Some((node, _)) = given.iter().find(|(_, tiles)| tiles.len() > 1) {
        return Err(Fault::new("gives a node several tiles", format!("`{node:.40}` can have only one.")));
    }
    let tree = tree(s);
    let proposal = Proposal::new(&tree, &|node| given.get(node)?.first().cloned());
    match (proposal.flaws.first(), proposal.waste()) {
        (Some(flaw), _) => Err(Fault::new("leaves the tree without a covering", &flaw.words)),
        (None, Some(waste)) => Err(Fault::new("gives a dearer covering than it need", waste.words)),
        (None, None) => Ok(()),
    }
}
