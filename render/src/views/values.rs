//! Where values come from and which are known: chains, constants, and a block's DAG.

use do10_ir::{BitSet, BlockId, EntityRef, Expr, Instr, Operand, StmtId};
use do10_passes::analysis::{self, Constants, Dag, Lattice, NodeKind, Place, Version};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Context, Sheet, alphabetical};
use crate::{Cell, Edge, Graph, Node, Part, Table};

pub(super) fn chains(cx: &Context) -> Sheet {
    let (aliases, hssa) = (cx.facts.aliases(cx.routine), cx.facts.hssa(cx.routine));
    let mut use_def =
        Table::new(&[("at", "line"), ("text", "statement"), ("variable", "reads"), ("definitions", "as defined at")]);
    let mut users: FxHashMap<StmtId, Vec<String>> = FxHashMap::default();
    for chain in analysis::chains(cx.routine, cx.facts) {
        chain.definitions.iter().for_each(|&id| users.entry(id).or_default().push(cx.number(chain.user)));
        let definitions = chain.from_entry.then(|| "Entry".to_owned()).into_iter().chain(cx.numbers(chain.definitions));
        let cells = [Cell::code(aliases.name(cx.routine, chain.place)), Cell::set(definitions)];
        use_def.push(cx.stmt(chain.user).into_iter().chain(cells));
    }
    let outliving = hssa.merges(cx.cfg.exit()).iter().flat_map(|&merge| hssa.definitions(merge)).flatten();
    outliving.for_each(|id| users.entry(id).or_default().push("Exit".into()));

    let mut def_use = Table::new(&[("at", "line"), ("text", "statement"), ("uses", "is used at")]);
    for &id in cx.cfg.listing().iter().filter(|&&id| cx.is_reachable(id) && hssa.writes(id).next().is_some()) {
        def_use.push(cx.stmt(id).into_iter().chain([Cell::set(users.get(&id).into_iter().flatten().dedup())]));
    }
    let parts = [("Use-def chains", &use_def), ("Def-use chains", &def_use)].into_iter();
    let parts = parts.flat_map(|(title, table)| Part::titled(title, table.clone())).collect();
    let caption = "A chain links a use to the definitions that reach it, or a definition to the uses that it reaches. \
                   Entry stands for the value that a variable starts with, and Exit for a use after the routine ends.";
    Sheet::showing(caption, parts, use_def)
}

pub(super) fn constants(cx: &Context) -> Sheet {
    let caption = "Each live variable is one constant on every path, or `⊥` if it may vary. Every branch is assumed to go \
                   both ways.";
    let values = Values { cx, constants: Constants::new(cx.routine, cx.facts, false) };
    let ends = values.at_block_ends();
    let mut table = cx.table(&[("in", "IN"), ("out", "OUT")]);
    if cx.settings.per_statement {
        table = values.per_statement();
    } else {
        cx.cfg.nodes().for_each(|block| table.push([cx.block(block)].into_iter().chain(ends[block.index()].clone())));
    }
    Sheet::new(caption, table).with_graph(cx.overlay(|block| ends[block.index()].clone()))
}

pub(super) fn sccp(cx: &Context) -> Sheet {
    let caption = "A value starts at `⊤` (never seen to be computed), and may fall to one constant, then to `⊥` (it \
                   varies). An edge is followed only once its branch can go that way.";
    let values = Values { cx, constants: Constants::new(cx.routine, cx.facts, true) };
    let ends = values.at_block_ends();
    let mut graph = cx.overlay(|block| ends[block.index()].clone());
    let mut edges = Table::new(&[("at", "from"), ("to", "to"), ("label", "when"), ("executable", "executable")]);
    for (edge, drawn) in cx.cfg.edges().zip(&mut graph.edges) {
        drawn.faint = !values.constants.is_executable(edge);
        edges.push([cx.block(edge.from), cx.block(edge.to), Cell::prose(&drawn.label), Cell::Truth(!drawn.faint)]);
    }
    cx.cfg.nodes().zip(&mut graph.nodes).for_each(|(block, node)| node.faint = !values.constants.is_reached(block));
    let table = values.per_statement();
    let parts = [Part::titled("Values", table.clone()), Part::titled("Edges", edges)].concat();
    Sheet::showing(caption, parts, table).with_graph(graph)
}

struct Values<'a> {
    cx: &'a Context<'a>,
    constants: Constants,
}

impl Values<'_> {
    fn per_statement(&self) -> Table {
        let (cx, hssa) = (self.cx, self.cx.facts.hssa(self.cx.routine));
        let columns =
            [("at", "line"), ("text", "statement"), ("reached", "reached"), ("in", "reads"), ("out", "gives")];
        let mut table = Table::new(&columns);
        for &id in cx.cfg.listing() {
            let reached = self.constants.is_reached(cx.cfg.block_of(id));
            let read = hssa.reads(id).iter().copied().filter(|&version| reached && cx.names(id, version));
            let made = cx.assigned(id);
            table.push(cx.stmt(id).into_iter().chain([Cell::Truth(reached), self.cell(read), self.cell(made)]));
        }
        table
    }

    /// The variables that are live at the top and bottom of each block. Only they have one version there.
    fn at_block_ends(&self) -> Vec<[Cell; 2]> {
        let Context { routine, cfg, facts, .. } = *self.cx;
        let (hssa, dominators, liveness) = (facts.hssa(routine), facts.dominators(routine), facts.liveness(routine));
        let mut ends = vec![[Cell::Empty, Cell::Empty]; cfg.size()];
        // Each place's versions, innermost last, with the blocks that made them.
        let mut made: Vec<Vec<(BlockId, Version)>> = vec![Vec::new(); facts.aliases(routine).count()];
        for &block in dominators.preorder().iter().filter(|&&block| self.constants.is_reached(block)) {
            let written = cfg.stmts(block).iter().flat_map(|&id| hssa.writes(id)).collect_vec();
            let mut side = |versions: &[Version], live: &BitSet| {
                versions.iter().for_each(|&version| made[hssa.place(version).index()].push((block, version)));
                self.cell(live.iter().map(|place| {
                    while made[place].pop_if(|(maker, _)| !dominators.dominates(*maker, block)).is_some() {}
                    made[place].last().map_or(Version::new(place), |&(_, version)| version)
                }))
            };
            let top = side(hssa.merges(block), liveness.live_in(block));
            ends[block.index()] = [top, side(&written, &liveness.live_out(block))];
        }
        ends
    }

    /// `{i = 1, n = ⊥}`. Arrays are left out.
    fn cell(&self, versions: impl IntoIterator<Item = Version>) -> Cell {
        let Context { routine, facts, .. } = *self.cx;
        let fact = |version| {
            let place: Place = facts.hssa(routine).place(version);
            let variable = &routine[facts.aliases(routine).variable(place)?];
            variable.is_scalar().then(|| match self.constants.of(version) {
                Lattice::Top => format!("{} = ⊤", variable.name),
                Lattice::Constant(value) => format!("{} = {value}", variable.name),
                Lattice::Bottom => format!("{} = ⊥", variable.name),
            })
        };
        Cell::set(alphabetical(self.cx.members(versions).filter_map(fact).unique()))
    }
}

pub(super) fn dag(cx: &Context) -> Sheet {
    let columns =
        [("at", "block"), ("node", "node"), ("label", "value"), ("children", "of nodes"), ("names", "held by")];
    let mut all = Table::new(&[&columns[..], &[("lines", "computed at")]].concat());
    let (mut parts, mut graph) = (Vec::new(), Graph { name: cx.routine.name.to_string(), ..Graph::default() });
    let is_wanted = |block: &BlockId| cx.settings.block.is_none_or(|wanted| wanted == block.index());
    let blocks = cx.cfg.blocks().filter(is_wanted).collect_vec();
    for &block in &blocks {
        let dag = Dag::new(cx.routine, cx.facts.aliases(cx.routine), cx.cfg.stmts(block));
        let repeats = dag.repeats.iter().map(|&(id, node, _)| (node, id)).into_group_map();
        let mut table = Table { columns: all.columns.clone(), rows: Vec::new() };
        let (base, mut is_root) = (graph.nodes.len(), vec![true; dag.nodes.len()]);
        for (index, node) in dag.nodes.iter().enumerate() {
            let (label, first) = match node.kind {
                NodeKind::Leaf(operand) => (leaf(cx, operand), None),
                NodeKind::Stmt(id) => (operation(cx, id), Some(id)),
            };
            let names = node.holders.iter().map(|&var| cx.routine[var].name.to_string()).collect_vec();
            let below = Vec::from_iter((!names.is_empty()).then(|| names.join(", ")));
            graph.nodes.push(Node { below, ..Node::round(&label) });
            for (nth, &child) in node.children.iter().enumerate() {
                // A layout may not keep operands in their order.
                let label = if node.children.len() > 1 { (nth + 1).to_string() } else { String::new() };
                graph.edges.push(Edge { from: base + index, to: base + child, label, ..Edge::default() });
                is_root[child] = false;
            }
            let lines = cx.numbers(first.into_iter().chain(repeats.get(&index).into_iter().flatten().copied()));
            let children = Cell::list(node.children.iter().map(|child| format!("n{}", child + 1)));
            let node = Cell::prose(format_args!("n{}", index + 1));
            table.push([cx.block(block), node, Cell::code(label), children, Cell::list(names), Cell::list(lines)]);
        }
        if blocks.len() > 1 {
            let from = graph.nodes.len();
            graph.nodes.push(Node { title: cx.cfg.name(block).to_string(), faint: true, ..Node::default() });
            let roots = is_root.iter().positions(|&is_root| is_root);
            graph.edges.extend(roots.map(|root| Edge { from, to: base + root, faint: true, ..Edge::default() }));
        }
        all.rows.extend(table.rows.iter().cloned());
        parts.extend(Part::titled(cx.cfg.name(block).to_string(), table.without(&["at"])));
    }
    let caption = "A block's DAG has one node for each value, so a node computed twice is a common subexpression. A \
                   leaf `x₀` is `x` as the block found it, or as a store or call left it.";
    Sheet::showing(caption, parts, all).or_say("There is no such block.").with_graph(graph)
}

fn leaf(cx: &Context, operand: Operand) -> String {
    format!("{}{}", cx.speller.operand(operand), if operand.var().is_some() { "₀" } else { "" })
}

/// What a statement does, without its operands.
fn operation(cx: &Context, id: StmtId) -> String {
    match &cx.routine[id].instr {
        Instr::Assign { value: Expr::Unary(op, _), .. } => op.spelling().into(),
        Instr::Assign { value: Expr::Binary(op, ..), .. } => op.spelling().into(),
        Instr::Assign { value: Expr::Index(..), .. } => "=[]".into(),
        Instr::Assign { .. } => "=*".into(),
        Instr::Store { offset, .. } => if offset.is_some() { "[]=" } else { "*=" }.into(),
        Instr::Branch(branch) => {
            let op = if let do10_ir::Test::Compare(op, ..) = branch.test { op.spelling() } else { "" };
            format!("{} {op}", if branch.when { "if" } else { "ifFalse" }).trim_end().into()
        }
        Instr::Call(call) => format!("call {}", cx.program[call.callee].name),
        Instr::Phi(_) => "phi".into(),
        Instr::Switch(_) => "switch".into(),
        Instr::Return(_) => "return".into(),
        Instr::Print(_) => "print".into(),
        Instr::Input { .. } => "input".into(),
        Instr::Alloc { .. } => "alloc".into(),
        Instr::Free(_) => "free".into(),
        Instr::Goto(_) | Instr::Stop | Instr::Nop => cx.speller.stmt(id).to_string(),
    }
}
