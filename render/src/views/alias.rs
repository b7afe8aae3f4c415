//! What may share storage with what, and why.

use do10_ir::{AreaKind, BitSet, EntityRef, Instr, Operand, RoutineId, Storage, VarId};
use do10_passes::analysis::{Aliases, Object, Place, PointsTo, Precision};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Context, Sheet, alphabetical, classes};
use crate::{Cell, Edge, Graph, Node, Part, Table, Text};

pub(super) fn alias(cx: &Context) -> Sheet {
    let aliases = cx.facts.aliases(cx.routine);
    let names = |places: &[Place]| {
        Cell::set(alphabetical(cx.members(places).unique().map(|&place| aliases.name(cx.routine, place))))
    };
    let mut sets = Table::new(&[("at", "place"), ("aliases", "may alias"), ("reason", "because")]);
    for place in aliases.memory() {
        let others = aliases.overlapping(place);
        sets.push([Cell::code(aliases.name(cx.routine, place)), names(others), why(cx, aliases, place, others).into()]);
    }

    let mut pointers = Table::new(&[("at", "address"), ("targets", "may point into")]);
    let (mut arrows, mut addresses) = (Vec::new(), Vec::new());
    let mut mentioned = BitSet::from_iter(cx.routine.params.iter().map(|var| var.index()));
    for instr in cx.routine.instrs() {
        instr.dest().into_iter().for_each(|dest| _ = mentioned.insert(dest.index()));
        instr.each_operand(|operand| {
            if let Operand::Var(var) | Operand::Addr(var) = operand {
                mentioned.insert(var.index());
            }
        });
    }
    for (var, variable) in cx.routine.vars().iter().filter(|(var, _)| mentioned.contains(var.index())) {
        let (name, address) = match variable.storage {
            _ if variable.ty.is_address() => (variable.name.to_string(), Operand::Var(var)),
            Storage::Reference if cx.routine.params.contains(&var) => {
                (cx.speller.operand(Operand::Addr(var)).to_string(), Operand::Addr(var))
            }
            _ => continue,
        };
        addresses.push((name.clone(), address));
        let targets = cx.facts.points_to.targets(cx.id, address).iter().map(|index| object(cx, index));
        let targets = targets.collect_vec();
        arrows.extend(targets.iter().map(|target| [name.clone(), target.to_string()]));
        pointers.push([Cell::code(name), Text::short_list(targets).into()]);
    }

    let mut effects =
        Table::new(&[("at", "line"), ("text", "statement"), ("reads", "may read"), ("writes", "may write")]);
    for &id in cx.cfg.listing() {
        let instr = &cx.routine[id].instr;
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        let in_memory = |place: Place| aliases.variable(place).is_none_or(|var| !aliases.is_register(var));
        aliases.each_read(id, instr, |place| reads.extend(Some(place).filter(|&place| in_memory(place))));
        aliases.each_write(id, instr, |place| writes.extend(Some(place).filter(|&place| in_memory(place))));
        if reads.len() + writes.len() > 0 || matches!(instr, Instr::Call(_)) {
            effects.push(cx.stmt(id).into_iter().chain([names(&reads), names(&writes)]));
        }
    }

    let is_unified = cx.settings.precision == Precision::Steensgaard;
    if is_unified {
        classes::add_losses(cx, &mut pointers, &addresses);
    }
    let points_to = Some(("Points-to sets", &pointers)).filter(|_| cx.settings.precision.follows_pointers());
    let tables = [Some(("Places in memory", &sets)), points_to, Some(("Statements that touch memory", &effects))];
    let tables = tables.into_iter().flatten().filter(|(_, table)| !table.rows.is_empty());
    let parts = tables.flat_map(|(title, table)| Part::titled(title, table.clone())).collect();
    let caption = "Two places may alias if they may share storage; `*p` is whatever `p` points to. A variable that is \
                   not listed can be reached only by its own name.";
    let sheet = Sheet::showing(caption, parts, sets).or_say("Nothing is in memory, so nothing aliases.");
    let sheet = sheet.with_graph(if is_unified && !arrows.is_empty() {
        classes::graph(cx, &addresses)
    } else {
        points_to_graph(cx, &arrows)
    });
    if !cx.is_first {
        return sheet;
    }
    // One constraint graph covers the whole file.
    let trace = cx.trace();
    PointsTo::trace(cx.program, cx.settings.precision, cx.id, &trace);
    sheet.with_steps(cx, trace).with_sketches(|_| is_unified.then(classes::sketch))
}

/// Why a place may alias some others.
pub(super) fn why(cx: &Context, aliases: &Aliases, place: Place, others: &[Place]) -> Text {
    let (mut reasons, mut shared) = (Vec::new(), BitSet::new());
    for &other in cx.members(others) {
        match overlap(cx, aliases, place, other) {
            Overlap::Because(reason) => reasons.push(reason),
            Overlap::Sharing(objects) => _ = shared.union_with(&objects),
        }
    }
    if !shared.is_empty() {
        let objects = Text::short_list(shared.iter().map(|index| object(cx, index)).collect_vec());
        reasons.push(Text::from("they may share the storage of ").then(objects));
    }
    let all = reasons.into_iter().unique_by(Text::to_string).reduce(|all, reason| all.prose("; ").then(reason));
    all.unwrap_or_else(|| "nothing else here can reach its storage".into())
}

/// An edge from each address to what it may point into. A pointer that is itself pointed to is one node.
fn points_to_graph(cx: &Context, arrows: &[[String; 2]]) -> Graph {
    let titles = arrows.iter().flatten().map(String::as_str).unique().collect_vec();
    let index: FxHashMap<&str, usize> = titles.iter().copied().zip(0..).collect();
    let edges = arrows.iter().map(|[from, to]| Edge { from: index[&**from], to: index[&**to], ..Edge::default() });
    let titles = if titles.is_empty() { vec!["no pointers"] } else { titles };
    let nodes = titles.into_iter().map(Node::round);
    Graph { name: cx.routine.name.to_string(), nodes: nodes.collect(), edges: edges.collect() }
}

/// Why two places that may alias are not known to be apart.
enum Overlap {
    Because(Text),
    /// Both may be in these objects.
    Sharing(BitSet),
}

fn overlap(cx: &Context, aliases: &Aliases, a: Place, b: Place) -> Overlap {
    if aliases.is_pool(a) || aliases.is_pool(b) {
        return Overlap::Because("the pool may be wherever any of its members may".into());
    }
    let points_to = cx.facts.points_to;
    let [ours, theirs] = [a, b].map(|place| points_to.targets(cx.id, aliases.address(place)));
    let objects = |set: &BitSet| set.iter().map(|index| points_to.object(index)).collect_vec();
    let shared_area = objects(ours).into_iter().cartesian_product(objects(theirs)).find_map(|pair| match pair {
        (Object::Window { area, start, end }, Object::Window { area: other, start: from, end: to }) => {
            (area == other && start < to && from < end).then_some(&cx.program.areas[area])
        }
        _ => None,
    });
    let is_declared = |place| aliases.variable(place).is_some_and(|var| cx.routine[var].storage != Storage::Reference);
    let is_unknown = |set| objects(set).contains(&Object::Unknown);
    Overlap::Because(match (shared_area, cx.settings.precision) {
        (Some(area), _) if is_declared(a) && is_declared(b) => match area.kind {
            AreaKind::Common => Text::from("they overlap in COMMON ").code(format_args!("/{}/", area.name)),
            AreaKind::Saved => "EQUIVALENCE overlays them".into(),
        },
        (_, Precision::Everything) => "a pointer or an argument is assumed to reach anything".into(),
        (_, Precision::AddressTaken) => "a pointer or an argument is assumed to reach all that is in memory".into(),
        (_, Precision::Types) if aliases.address(a).ty(cx.routine) == aliases.address(b).ty(cx.routine) => {
            "a pointer or an argument is assumed to reach all that has its type".into()
        }
        _ if is_unknown(ours) || is_unknown(theirs) => "an address from outside the file may point anywhere".into(),
        _ if ours.intersects(theirs) => return Overlap::Sharing(ours.common(theirs).collect()),
        _ => "they may be in storage that COMMON or EQUIVALENCE overlays".into(),
    })
}

pub(super) fn object(cx: &Context, index: usize) -> Text {
    let name = |routine: RoutineId, var: VarId| Text::new().code(&cx.program[routine][var].name);
    let of =
        |text: Text, routine| if routine == cx.id { text } else { text.prose(" of ").code(&cx.program[routine].name) };
    match cx.facts.points_to.object(index) {
        Object::Unknown => "anything".into(),
        Object::Local(routine, var) => of(name(routine, var), routine),
        Object::Argument(routine, var) => {
            of(Text::from("any other storage passed as ").then(name(routine, var)), routine)
        }
        Object::Window { area, start, end } => {
            let area = Text::new().code(format_args!("/{}/", cx.program.areas[area].name));
            Text::from(format!("bytes {start} to {} of ", end.saturating_sub(1))).then(area)
        }
        Object::Heap(routine, span) => {
            let body = &cx.program[routine];
            let site = body.stmts().find(|&id| body[id].span == span && matches!(body[id].instr, Instr::Alloc { .. }));
            of(
                Text::from("the cells made").prose(site.map_or(String::new(), |id| format!(" at {}", body[id].number))),
                routine,
            )
        }
    }
}
