//! The dependences of each loop nest, with a witness for each, and their graph.

use std::collections::BTreeMap;

use do10_ir::nests::{Kind, Nest, Node};
use do10_ir::trace::Trace;
use do10_passes::analysis::nests::{self, Accesses, Dependence, Pair, Path, Witness, node_at, spelt};
use itertools::Itertools;

use crate::nests::numbered;
use crate::views::{Context, Plate, Sheet};
use crate::{Cell, Edge, Graph, Line, NodeShape, Part, Table, Text};

const CAPTION: &str = "A dependence is two accesses to one element, of which one writes. A direction vector has a sign \
    for each loop round both, outermost first: `<` if the sink comes in a later trip than the source, `=` in the same \
    one, and `>` in an earlier one. The loop of the first `<` carries it.";

const COLUMNS: &[(&str, &str)] = &[
    ("at", "from"),
    ("to", "to"),
    ("kind", "kind"),
    ("variable", "on"),
    ("source", "source"),
    ("sink", "sink"),
    ("directions", "directions"),
    ("distance", "distance"),
    ("carried_by", "carried by"),
    ("test", "test"),
    ("witness", "witness"),
];

/// The dependences of one outermost loop.
pub(crate) struct Found {
    title: String,
    pub lines: Vec<Line>,
    pub table: Table,
    graph: Graph,
}

pub(crate) fn deps(cx: &Context) -> Sheet {
    let ((nests, notes), trace) = (super::nests(cx), cx.trace());
    let (mut all, mut parts, mut plates) = (Table::new(COLUMNS), Vec::new(), Vec::new());
    for nest in nests {
        for path in outermost_loops(nest) {
            let found = Found::at(nest, &path, Some(&trace));
            let answer = found.answer();
            parts.extend([Part::Heading(found.title.as_str().into()), Part::Listing(found.lines)]);
            plates.push(Plate { title: found.title, graph: found.graph, beside: answer[..1].to_vec() });
            parts.extend(answer);
            all.rows.extend(found.table.rows);
        }
    }
    if parts.is_empty() {
        parts.push(super::nothing(cx, "This routine has no loop nest."));
    }
    Sheet { notes, ..Sheet::showing(CAPTION, parts, all) }.with_plates(plates).with_steps(cx, trace)
}

/// Those of the outermost loops that are wanted.
pub(crate) fn dependences(nest: &Nest, is_wanted: impl Fn(&Node) -> bool) -> Vec<Found> {
    let paths = outermost_loops(nest).into_iter().filter(|path| is_wanted(node_at(nest, path)));
    paths.map(|path| Found::at(nest, &path, None)).collect()
}

impl Found {
    fn at(nest: &Nest, path: &Path, trace: Option<&Trace>) -> Found {
        let (top, accesses) = (node_at(nest, path), Accesses::of(nest, path));
        let (mut rows, mut graph) = (Vec::new(), Drawing::default());
        trace.inspect(|trace| Pair::begin(trace, top.line));
        for pair in accesses.pairs() {
            trace.inspect(|trace| pair.trace(trace));
            for dependence in &pair.dependences {
                rows.push(((dependence.source.line, dependence.sink.line, dependence.kind()), row(&pair, dependence)));
                graph.add(dependence);
            }
        }
        rows.sort_by_key(|&(key, _)| key);
        Found {
            title: format!("The loop on line {}", top.line),
            lines: numbered(&top.lines()),
            table: Table { rows: rows.into_iter().map(|(_, row)| row).collect(), ..Table::new(COLUMNS) },
            graph: graph.finish(nest, path),
        }
    }

    /// The table and its witnesses, or a sentence if there are none.
    pub(crate) fn answer(&self) -> Vec<Part> {
        if self.table.rows.is_empty() { vec![Part::prose("It has no dependences.")] } else { shown(&self.table) }
    }
}

/// A pass may have put a loop within an IF.
fn outermost_loops(nest: &Nest) -> Vec<Path> {
    fn search(node: &Node, path: Path) -> Vec<Path> {
        match node.kind {
            Kind::Loop(_) => vec![path],
            _ => node
                .children()
                .enumerate()
                .flat_map(|(nth, child)| search(child, [&path[..], &[nth]].concat()))
                .collect(),
        }
    }
    nest.body.iter().enumerate().flat_map(|(nth, node)| search(node, vec![nth])).collect()
}

fn row(pair: &Pair, dependence: &Dependence) -> Vec<Cell> {
    let Dependence { source, sink, vectors, doubt } = dependence;
    let signs = vectors.iter().map(|vector| vector.directions.iter().map(|it| it.sign()).collect::<String>());
    let carriers =
        vectors.iter().filter_map(|vector| vector.carrier()).sorted().dedup().map(|depth| &pair.common()[depth].index);
    let witness = match (doubt, vectors.iter().find_map(|vector| pair.witness(dependence, vector))) {
        (Some(doubt), _) => Text::markup(&format!("It is assumed, since {doubt}.")),
        (None, Some(witness)) => told(dependence, &witness),
        (None, None) => "No witness was found, since a bound or a subscript is not linear in the inputs.".into(),
    };
    vec![
        Cell::prose(source.line),
        Cell::prose(sink.line),
        Cell::prose(dependence.kind().name()),
        Cell::code(source.name),
        Cell::code(source.reference),
        Cell::code(sink.reference),
        Cell::list(signs),
        pair.distance(dependence).filter(|_| doubt.is_none()).map_or(Cell::Empty, Cell::Numbers),
        Cell::list(carriers),
        Cell::prose(if doubt.is_some() { "assumed" } else { pair.decided_by.name() }),
        witness.into(),
    ]
}

/// "With `n = 3`, `b(2, 2)` is assigned at `i = 2, j = 2`, and then read at `i = 3, j = 1`."
fn told(dependence: &Dependence, Witness { trips, element, given }: &Witness) -> Text {
    let [source, sink] = [dependence.source, dependence.sink];
    let [first, then] = [source, sink].map(|end| if end.writes { "assigned" } else { "read" });
    let [from, to] =
        trips.each_ref().map(|trip| trip.iter().map(|(index, value)| format!("{index} = {value}")).join(", "));
    let given = given.iter().map(|(term, value)| format!("{term} = {value}")).join(", ");
    let opening = if given.is_empty() { String::new() } else { format!("With `{given}`, ") };
    let proviso = if source.is_guarded || sink.is_guarded { ", if the IFs allow" } else { "" };
    Text::markup(&format!("{opening}`{element}` is {first} at `{from}`, and then {then} at `{to}`{proviso}."))
}

/// The table in a page's width, and the witnesses below it.
fn shown(table: &Table) -> Vec<Part> {
    let mut narrow = Table::new(&[("number", "#"), ("kind", "kind"), ("source", "source"), ("sink", "sink")]);
    narrow.columns.extend(table.columns[6..9].iter().cloned());
    let mut witnesses = Vec::new();
    for (number, row) in (1..).zip(&table.rows) {
        let end = |line: &Cell, reference: &Cell| Cell::code(format_args!("{}: {}", line.text(), reference.text()));
        let kind = row[2].text().prose(if row[9] == Cell::prose("assumed") { ", assumed" } else { "" });
        let ends = [Cell::Count(number), kind.into(), end(&row[0], &row[4]), end(&row[1], &row[5])];
        // Bare signs such as `<=` would be read as an operator.
        let directions = match &row[6] {
            Cell::List(vectors) => Cell::list(vectors.iter().map(|signs| format!("({})", signs.chars().join(",")))),
            other => other.clone(),
        };
        narrow.push(ends.into_iter().chain([directions]).chain(row[7..9].iter().cloned()));
        witnesses.push(Text::from(format!("#{number}: ")).then(row[10].text()));
    }
    vec![Part::Table(narrow), Part::Points(witnesses)]
}

/// The direction vectors of each kind of dependence on each variable.
type Vectors = BTreeMap<(nests::Kind, String), Vec<String>>;

/// Those between each two statements.
#[derive(Default)]
struct Drawing(BTreeMap<[Path; 2], Vectors>);

impl Drawing {
    fn add(&mut self, dependence: &Dependence) {
        let edge = self.0.entry([dependence.source.path.clone(), dependence.sink.path.clone()]).or_default();
        let doubt = if dependence.doubt.is_some() { ", assumed" } else { "" };
        let vectors = edge.entry((dependence.kind(), format!("{}{doubt}", dependence.source.name))).or_default();
        vectors.extend(dependence.vectors.iter().map(|vector| spelt(&vector.directions).replace(", ", ",")));
    }

    /// A node for each assignment, and for each other statement that has a dependence.
    fn finish(self, nest: &Nest, top: &Path) -> Graph {
        let mut paths = self.0.keys().flatten().cloned().collect_vec();
        let mut waiting = vec![top.clone()];
        while let Some(path) = waiting.pop() {
            let node = node_at(nest, &path);
            waiting.extend((0..node.children().count()).map(|nth| [&path[..], &[nth]].concat()));
            paths.extend(matches!(node.kind, Kind::Assign(..)).then_some(path));
        }
        let paths = paths.into_iter().sorted().dedup().collect_vec();
        let drawn = |path: &Path| {
            let node = node_at(nest, path);
            let code = match &node.kind {
                Kind::Assign(target, value) => format!("{target} = {value}"),
                Kind::If(condition, ..) => format!("if ({condition})"),
                Kind::Loop(it) => it.header(),
            };
            let (title, lines) = (format!("line {}", node.line), vec![Line::plain(code)]);
            crate::Node { title, lines, shape: NodeShape::Statement, ..Default::default() }
        };
        let edge = |(ends, dependences): ([Path; 2], _)| {
            let [from, to] = ends.map(|end| paths.partition_point(|path| *path < end));
            let label = label(dependences);
            Edge { from, to, label, retreating: to <= from, is_weighted: true, ..Edge::default() }
        };
        Graph {
            name: format!("line {}", node_at(nest, top).line),
            nodes: paths.iter().map(drawn).collect(),
            edges: self.0.into_iter().map(edge).collect(),
        }
    }
}

/// A line for each kind and variable, such as `flow a (<,=) (<,<)`.
fn label(dependences: Vectors) -> String {
    const MOST_VECTORS: usize = 3;
    let line = |((kind, variable), vectors): ((nests::Kind, String), Vec<String>)| {
        let vectors = vectors.into_iter().unique().collect_vec();
        let more = vectors.len().saturating_sub(MOST_VECTORS);
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        format!("{} {variable} {}{more}", kind.name(), vectors.iter().take(MOST_VECTORS).join(" "))
    };
    dependences.into_iter().map(line).join("; ")
}
