//! Edges as connectors, which are glued to their blocks and follow them when they are moved.

use itertools::Itertools;

use super::shapes::emu;
use crate::picture::geometry::{Point, Rect, point, rect};
use crate::picture::item::{Item, Polyline, Shape};

/// A right angle, in DrawingML's units.
const QUARTER_TURN: i64 = 5_400_000;

/// How a slide's edges are joined to its shapes.
pub(crate) struct Joints {
    /// For each item, the points on its border where edges end.
    pub sites: Vec<Vec<Point>>,
    /// For each item that is an edge, the item and the site at each end.
    pub ends: Vec<Option<[(usize, usize); 2]>>,
}

pub(crate) fn joints(items: &[Item]) -> Joints {
    /// An edge stops a little short of a rounded corner.
    const REACH: f32 = 1.5;
    let touched = |at: Point| {
        let is_node = |item: &Item| matches!(item, Item::Shape(Shape { outline: Some(_), .. }));
        items.iter().position(|item| {
            is_node(item) && item.bounds().shrunk(point(-REACH, -REACH)).overlaps(rect(at.x, at.y, 0.0, 0.0))
        })
    };
    let mut joints = Joints { sites: vec![Vec::new(); items.len()], ends: vec![None; items.len()] };
    for (index, item) in items.iter().enumerate() {
        let Item::Line(line @ Polyline { arrow: true, points, .. }) = item else { continue };
        let (first, last) = (points[0], points[points.len() - 1]);
        let (Some(from), Some(to), Some(_)) = (touched(first), touched(last), geometry(line)) else { continue };
        joints.ends[index] = Some([(from, first), (to, last)].map(|(shape, at)| {
            joints.sites[shape].push(at);
            (shape, joints.sites[shape].len() - 1)
        }));
    }
    joints
}

/// The place and shape of a line that is straight, or that turns two right angles. No connector has any other shape.
pub(crate) fn geometry(line: &Polyline) -> Option<String> {
    let (start, end) = (line.points[0], line.points[line.points.len() - 1]);
    let (dx, dy) = (end.x - start.x, end.y - start.y);
    let middle = point(start.x + dx / 2.0, start.y + dy / 2.0);
    // `along` and `across` are the directions of the first leg and of the second.
    let connector = |kind: &str, turn: i64, along: f32, across: f32, guides: String| {
        let [x, y, width, height] =
            [middle.x - along.abs() / 2.0, middle.y - across.abs() / 2.0, along.abs(), across.abs()].map(emu);
        let (flip_along, flip_across) = (u8::from(along < 0.0), u8::from(across < 0.0));
        format!(
            r#"<a:xfrm rot="{turn}" flipH="{flip_along}" flipV="{flip_across}"><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>
<a:prstGeom prst="{kind}"><a:avLst>{guides}</a:avLst></a:prstGeom>"#
        )
    };
    let bent = |turn, along: f32, across, first_leg: f32| {
        // The first leg is given as a share of the whole, which therefore cannot be zero.
        let along = if along.abs() < 1.0 { 1.0 } else { along };
        let guide = format!(r#"<a:gd name="adj1" fmla="val {:.0}"/>"#, first_leg / along * 1e5);
        connector("bentConnector3", turn, along, across, guide)
    };
    match line.points[..] {
        [_, _] => Some(connector("straightConnector1", 0, dx, dy, String::new())),
        [a, b, c, d] if a.y == b.y && b.x == c.x && c.y == d.y => Some(bent(0, dx, dy, b.x - a.x)),
        [a, b, c, d] if a.x == b.x && b.y == c.y && c.x == d.x => Some(bent(QUARTER_TURN, dy, -dx, b.y - a.y)),
        _ => None,
    }
}

/// A rounded rectangle with sites of its own. The built-in one has them only at the middles of its sides.
pub(crate) fn with_sites(frame: Rect, radius: f32, sites: &[Point]) -> String {
    let [width, height] = [frame.width, frame.height].map(emu);
    let (mut guides, mut list) = (String::new(), String::new());
    for (n, site) in sites.iter().enumerate() {
        let [x, y] = [site.x - frame.x, site.y - frame.y].map(emu);
        guides +=
            &format!(r#"<a:gd name="x{n}" fmla="*/ {x} w {width}"/><a:gd name="y{n}" fmla="*/ {y} h {height}"/>"#);
        // An edge leaves by the nearest side: right, bottom, left or top.
        let side = [width - x, height - y, x, y].into_iter().position_min().unwrap_or(0) as i64;
        list += &format!(r#"<a:cxn ang="{}"><a:pos x="x{n}" y="y{n}"/></a:cxn>"#, side * QUARTER_TURN);
    }
    let r = emu(radius.min(frame.width / 2.0).min(frame.height / 2.0));
    let corners = [(width - r, 0, 3), (width, height - r, 0), (r, height, 1), (0, r, 2)].map(|(x, y, start)| {
        let start = start * QUARTER_TURN;
        format!(r#"<a:lnTo><a:pt x="{x}" y="{y}"/></a:lnTo><a:arcTo wR="{r}" hR="{r}" stAng="{start}" swAng="{QUARTER_TURN}"/>"#)
    });
    format!(
        r#"<a:custGeom><a:avLst/><a:gdLst>{guides}</a:gdLst><a:ahLst/><a:cxnLst>{list}</a:cxnLst><a:rect l="l" t="t" r="r" b="b"/>
<a:pathLst><a:path w="{width}" h="{height}"><a:moveTo><a:pt x="{r}" y="0"/></a:moveTo>{}<a:close/></a:path></a:pathLst></a:custGeom>"#,
        corners.concat()
    )
}
