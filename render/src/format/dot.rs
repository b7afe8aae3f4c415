//! A graph in Graphviz's DOT language.

use graphviz_rust::dot_structures as dot;
use graphviz_rust::printer::{DotPrinter, PrinterContext};
use quick_xml::escape::partial_escape;

use super::{Margin, printable};
use crate::picture::ink::{Ink, Theme};
use crate::{Edge, Graph, Node, NodeShape};

pub fn graph(graph: &Graph) -> String {
    let font = [("fontname", "Courier"), ("fontsize", "12")];
    // A tree's children stay in order, while a flow graph's edges go where they cross least.
    let is_tree = !graph.is_flow();
    let defaults = [
        dot::GraphAttributes::Node(attributes(
            font.into_iter().chain([("shape", "box")]).chain(is_tree.then_some(("ordering", "out"))),
        )),
        dot::GraphAttributes::Edge(attributes(font.into_iter().chain([("arrowsize", "0.8")]))),
    ];
    let nodes = graph.nodes.iter().enumerate().map(|(index, shown)| node(index, shown).into());
    let edges = graph.edges.iter().map(|shown| edge(shown, graph.nodes[shown.from].shape).into());
    let layout = graph.is_made_of(NodeShape::Disc).then(|| attributes([("layout", "circo")]));
    let defaults = layout.map(dot::GraphAttributes::Graph).into_iter().chain(defaults);
    let stmts = defaults.map(dot::Stmt::from).chain(nodes).chain(edges).collect();
    let name = graph.name.replace(|c: char| !c.is_alphanumeric(), "_");
    dot::Graph::DiGraph { id: quoted(&name), strict: false, stmts }.print(&mut PrinterContext::default()) + "\n"
}

fn node(index: usize, node: &Node) -> dot::Node {
    let margin = Margin::of(&node.lines);
    let align = if node.shape == NodeShape::Box { "left" } else { "center" };
    let row = |cell: &str, content: String| format!(r#"<tr><td align="{align}"{cell}>{content}</td></tr>"#);
    let fact = |fact: &String| row("", format!(r#"<font color="{}">{} </font>"#, colour(Ink::Accent), escape(fact)));
    let lines = node.lines.iter().map(|line| {
        let fill = Ink::behind(line.mark).map_or(String::new(), |ink| format!(r#" bgcolor="{}""#, colour(ink)));
        row(&fill, escape(&margin.line(line)))
    });
    let title = row("", format!("<b>{}</b>", escape(&node.title)));
    let rows: String = [title]
        .into_iter()
        .chain(node.above.iter().map(fact))
        .chain(lines)
        .chain(node.below.iter().map(fact))
        .collect();
    let label = format!(r#"<<table border="0" cellborder="0" cellspacing="0" cellpadding="1">{rows}</table>>"#);

    let is_shaded = node.shading.contains(&true);
    let style = match (matches!(node.shape, NodeShape::Box | NodeShape::Slot | NodeShape::Statement), node.faint) {
        (true, false) => "solid",
        (true, true) => "dotted",
        (false, false) => "rounded",
        (false, true) => "rounded,dotted",
    };
    let filled = if is_shaded || node.tint.is_some() { ",filled" } else { "" };
    let mut list = attributes([("style", &*format!("{style}{filled}"))]);
    if let Some(tint) = node.tint {
        list.extend(attributes([("fillcolor", &*colour(Ink::TINTS[tint]))]));
    }
    if is_shaded {
        let [upper, lower] = node.shading.map(|holds| colour(if holds { Ink::Added } else { Ink::Paper }));
        list.extend(attributes([("fillcolor", &*format!("{upper};0.5:{lower}")), ("gradientangle", "270")]));
    }
    if node.faint {
        list.extend(attributes([("fontcolor", &*colour(Ink::Muted))]));
    }
    list.push(html("label", label));
    dot::Node::new(node_id(index), list)
}

/// What an edge means depends on the shape of the nodes that it joins.
fn edge(edge: &Edge, shape: NodeShape) -> dot::Edge {
    let [faint, back, lit] = &[Ink::Muted, Ink::Warm, Ink::Accent].map(colour);
    let mut list = match *edge {
        _ if shape == NodeShape::Slot => attributes([("style", "invis")]),
        Edge { tint: Some(tint), .. } => {
            attributes([("penwidth", "12"), ("color", &*colour(Ink::TINTS[tint])), ("dir", "none")])
        }
        Edge { is_lit: true, .. } => attributes([("penwidth", "3.2"), ("color", lit)]),
        Edge { faint: true, .. } => attributes([("style", "dotted"), ("color", faint), ("fontcolor", faint)]),
        Edge { back: true, .. } => attributes([("penwidth", "2.4"), ("color", back), ("fontcolor", back)]),
        _ => Vec::new(),
    };
    if shape == NodeShape::Disc {
        list.extend(attributes([("dir", "none")]));
    }
    if edge.is_weighted && edge.retreating {
        list.extend(attributes([("constraint", "false")]));
    }
    let label = format!("{} {}", edge.label, if edge.back { "back" } else { "" });
    if !label.trim().is_empty() {
        list.push(html("label", format!("< {} >", escape(label.trim()))));
    }
    let [from, to] = [edge.from, edge.to].map(|index| dot::Vertex::N(node_id(index)));
    dot::Edge { ty: dot::EdgeTy::Pair(from, to), attributes: list }
}

fn colour(ink: Ink) -> String {
    format!("#{}", ink.hex(Theme::Light))
}

fn node_id(index: usize) -> dot::NodeId {
    dot::NodeId(dot::Id::Plain(format!("n{index}")), None)
}

fn attributes<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<dot::Attribute> {
    pairs.into_iter().map(|(name, value)| dot::Attribute(dot::Id::Plain(name.into()), quoted(value))).collect()
}

fn html(name: &str, markup: String) -> dot::Attribute {
    dot::Attribute(dot::Id::Plain(name.into()), dot::Id::Html(markup))
}

fn quoted(word: &str) -> dot::Id {
    dot::Id::Escaped(format!("\"{word}\""))
}

/// Graphviz reads `\N` even in an HTML label.
fn escape(text: &str) -> String {
    partial_escape(printable(text)).replace('\\', r"\\")
}
