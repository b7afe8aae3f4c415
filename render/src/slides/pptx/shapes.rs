//! Items as DrawingML: text boxes, shapes, lines and tables that can all be edited.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use quick_xml::escape::partial_escape;

use super::connectors::{geometry, joints, with_sites};
use crate::Text;
use crate::picture::geometry::{Point, Rect};
use crate::picture::ink::{Ink, Theme};
use crate::picture::item::{Grid, Item, Pen, Polyline, Shape};
use crate::picture::paragraph::{Align, Paragraph, Span};

const ARROWHEAD: &str = r#"<a:round/><a:tailEnd type="triangle"/>"#;

/// The shapes of one slide, layout or master.
pub(crate) struct Tree {
    xml: String,
    last_id: usize,
    theme: Theme,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placeholder {
    Title,
    Lead,
    CoverTitle,
    Subtitle,
    Footer,
    Number,
}

/// A length in English Metric Units.
pub(crate) fn emu(points: f32) -> i64 {
    (f64::from(points) * 12_700.0).round() as i64
}

fn hundredths(points: f32) -> i64 {
    (points * 100.0).round() as i64
}

impl Display for Tree {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let root = r#"<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>"#;
        write!(f, "<p:spTree>{root}{}</p:spTree>", self.xml)
    }
}

impl Tree {
    pub(super) fn new(theme: Theme) -> Tree {
        Tree { xml: String::new(), last_id: 1, theme }
    }

    pub(super) fn of(xml: &str) -> Tree {
        Tree { xml: xml.into(), ..Tree::new(Theme::Light) }
    }

    /// A page of speaker's notes, under a picture of its slide.
    pub(crate) fn notes(notes: &[Text]) -> Tree {
        let mut tree = Tree::new(Theme::Light);
        let run = |span: Span| format!("<a:r><a:rPr>{}</a:rPr>{}</a:r>", typeface(&span), text(&span));
        let paragraph = |note| {
            format!("<a:p>{}</a:p>", Paragraph::styled(note, 0.0, Ink::Text).spans.into_iter().map(run).format(""))
        };
        let paragraphs = if notes.is_empty() { "<a:p/>".into() } else { notes.iter().map(paragraph).join("") };
        tree.placeholder("Slide", r#"type="sldImg" idx="2""#, "", "");
        tree.placeholder(
            "Notes",
            r#"type="body" idx="1""#,
            "",
            &format!("<p:txBody><a:bodyPr/>{paragraphs}</p:txBody>"),
        );
        tree
    }

    /// A placeholder in a master or a layout, which sets the place and the style of those that fill it.
    pub(crate) fn define(&mut self, placeholder: Placeholder, shape: &Shape) {
        let paragraph = &shape.paragraphs[0];
        let style = self.run_properties("defRPr", &paragraph.spans[0]);
        let style = format!("<a:lstStyle>{}</a:lstStyle>", self.paragraph_properties("lvl1pPr", paragraph, &style));
        let body = format!(
            "<p:txBody>{}{style}<a:p>{}</a:p></p:txBody>",
            body_properties(shape, false),
            self.runs(placeholder, paragraph)
        );
        self.placeholder(&format!("{placeholder:?}"), placeholder.attributes(), &self.look(shape, &[]), &body);
    }

    /// A placeholder on a slide. It takes from the layout all that it can, so that it follows a change there.
    pub(crate) fn fill(&mut self, placeholder: Placeholder, shape: &Shape) {
        let own_place =
            matches!(placeholder, Placeholder::Lead | Placeholder::Subtitle).then(|| transform("a", shape.rect));
        let body =
            format!("<p:txBody><a:bodyPr/><a:p>{}</a:p></p:txBody>", self.runs(placeholder, &shape.paragraphs[0]));
        self.placeholder(&format!("{placeholder:?}"), placeholder.attributes(), &own_place.unwrap_or_default(), &body);
    }

    pub(crate) fn items(&mut self, items: &[Item]) {
        let (joints, first_id) = (joints(items), self.last_id + 1);
        for (index, item) in items.iter().enumerate() {
            let xml = match (item, joints.ends[index]) {
                (Item::Shape(shape), _) => self.shape(shape, &joints.sites[index]),
                (Item::Line(line), Some(ends)) => {
                    self.connector(line, ends.map(|(item, site)| (first_id + item, site)))
                }
                (Item::Line(line), None) => self.line(line),
                (Item::Grid(grid), _) => self.table(grid, item.bounds()),
            };
            self.xml += &xml;
        }
    }

    fn identity(&mut self, name: &str) -> String {
        self.last_id += 1;
        format!(r#"<p:cNvPr id="{0}" name="{name} {0}"/>"#, self.last_id)
    }

    fn placeholder(&mut self, name: &str, attributes: &str, look: &str, body: &str) {
        let identity = self.identity(name);
        self.xml += &format!(
            r#"<p:sp><p:nvSpPr>{identity}<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph {attributes}/></p:nvPr>
</p:nvSpPr><p:spPr>{look}</p:spPr>{body}</p:sp>"#
        );
    }

    fn runs(&self, placeholder: Placeholder, paragraph: &Paragraph) -> String {
        let has_code = paragraph.spans.iter().any(|span| span.font.code);
        let run = |span: &Span| {
            let inherits = !has_code && (span.size, span.ink, span.font.bold) == placeholder.style();
            let properties =
                if inherits { r#"<a:rPr lang="en-GB"/>"#.into() } else { self.run_properties("rPr", span) };
            match placeholder {
                Placeholder::Number => format!(
                    r#"<a:fld id="{{D0100000-0000-4000-8000-000000000001}}" type="slidenum">{properties}{}</a:fld>"#,
                    text(span)
                ),
                _ => format!("<a:r>{properties}{}</a:r>", text(span)),
            }
        };
        paragraph.spans.iter().map(run).collect()
    }

    fn shape(&mut self, shape: &Shape, sites: &[Point]) -> String {
        let is_text = shape.fill.is_none() && shape.outline.is_none();
        let identity = self.identity(if is_text { "Text" } else { "Shape" });
        let mut paragraphs = String::new();
        // A list counts on by itself, for as long as its items give the same start.
        for list in shape.paragraphs.chunk_by(|a, b| a.number.is_some() && a.number.map(|n| n + 1) == b.number) {
            for item in list {
                paragraphs +=
                    &self.paragraph(&Paragraph { number: list[0].number, ..item.clone() }, item.band, f32::INFINITY);
            }
        }
        let body = if paragraphs.is_empty() {
            String::new()
        } else {
            format!("<p:txBody>{}{paragraphs}</p:txBody>", body_properties(shape, !sites.is_empty()))
        };
        let look = self.look(&Shape { rect: with_slack(shape), ..shape.clone() }, sites);
        format!(
            r#"<p:sp><p:nvSpPr>{identity}<p:cNvSpPr txBox="{}"/><p:nvPr/></p:nvSpPr><p:spPr>{look}</p:spPr>{body}</p:sp>"#,
            u8::from(is_text)
        )
    }

    fn look(&self, shape: &Shape, sites: &[Point]) -> String {
        let geometry = if !sites.is_empty() {
            with_sites(shape.rect, shape.radius, sites)
        } else if shape.radius > 0.0 {
            let share = (shape.radius / shape.rect.width.min(shape.rect.height)).min(0.5);
            let adjustment = format!(r#"<a:gd name="adj" fmla="val {:.0}"/>"#, share * 1e5);
            format!(r#"<a:prstGeom prst="roundRect"><a:avLst>{adjustment}</a:avLst></a:prstGeom>"#)
        } else {
            r#"<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>"#.into()
        };
        format!(
            "{}{geometry}{}{}",
            transform("a", shape.rect),
            self.paint(shape.fill),
            self.pen("ln", shape.outline, "")
        )
    }

    /// Each end is a shape's id and the index of its site.
    ///
    /// LibreOffice ignores a shape's own sites and a connector's bends. So the connector is for readers that know
    /// Office 2016's namespace, and the others get a plain line.
    fn connector(&mut self, line: &Polyline, [(from, start), (to, end)]: [(usize, usize); 2]) -> String {
        let (identity, pen) = (self.identity("Edge"), self.pen("ln", Some(line.pen), ARROWHEAD));
        format!(
            r#"<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
<mc:Choice xmlns:a16="http://schemas.microsoft.com/office/drawing/2014/main" Requires="a16">
<p:cxnSp><p:nvCxnSpPr>{identity}<p:cNvCxnSpPr><a:stCxn id="{from}" idx="{start}"/><a:endCxn id="{to}" idx="{end}"/>
</p:cNvCxnSpPr><p:nvPr/></p:nvCxnSpPr><p:spPr>{}{pen}</p:spPr></p:cxnSp></mc:Choice>
<mc:Fallback>{}</mc:Fallback></mc:AlternateContent>"#,
            geometry(line).unwrap_or_default(),
            self.plain_line(line, &identity)
        )
    }

    fn line(&mut self, line: &Polyline) -> String {
        let identity = self.identity("Line");
        self.plain_line(line, &identity)
    }

    fn plain_line(&self, line: &Polyline, identity: &str) -> String {
        let bounds = line.bounds();
        let points = line.points.iter().enumerate().map(|(n, at)| {
            let verb = if n == 0 { "moveTo" } else { "lnTo" };
            format!(r#"<a:{verb}><a:pt x="{}" y="{}"/></a:{verb}>"#, emu(at.x - bounds.x), emu(at.y - bounds.y))
        });
        let (width, height) = (emu(bounds.width).max(1), emu(bounds.height).max(1));
        let path = format!(r#"<a:path w="{width}" h="{height}" fill="none">{}</a:path>"#, points.format(""));
        let end = if line.arrow { ARROWHEAD } else { "" };
        let (place, pen) = (transform("a", bounds), self.pen("ln", Some(line.pen), end));
        format!(
            "<p:sp><p:nvSpPr>{identity}<p:cNvSpPr/><p:nvPr/></p:nvSpPr>\
             <p:spPr>{place}<a:custGeom><a:pathLst>{path}</a:pathLst></a:custGeom><a:noFill/>{pen}</p:spPr></p:sp>"
        )
    }

    fn table(&mut self, grid: &Grid, bounds: Rect) -> String {
        let identity = self.identity("Table");
        let columns = grid.widths.iter().map(|&width| format!(r#"<a:gridCol w="{}"/>"#, emu(width))).join("");
        let mut rows = String::new();
        let mut rule_above = None;
        for row in &grid.rows {
            let pens = [("lnL", None), ("lnR", None), ("lnT", rule_above), ("lnB", row.rule)];
            let borders = pens.map(|(side, pen)| self.pen(side, pen, "")).concat();
            let cells = row.cells.iter().zip(&grid.widths).map(|(cell, width)| {
                let (x, y) = (emu(grid.inset.x), emu(grid.inset.y));
                let (paragraph, paint, right) = (
                    self.paragraph(cell, None, width - 2.0 * grid.inset.x),
                    self.paint(cell.band),
                    right_inset(cell, x),
                );
                format!(
                    r#"<a:tc><a:txBody><a:bodyPr/>{paragraph}</a:txBody>
<a:tcPr marL="{x}" marR="{right}" marT="{y}" marB="{y}">{borders}{paint}</a:tcPr></a:tc>"#
                )
            });
            rows += &format!(r#"<a:tr h="{}">{}</a:tr>"#, emu(grid.row_height(row)), cells.format(""));
            rule_above = row.rule;
        }
        format!(
            r#"<p:graphicFrame><p:nvGraphicFramePr>{identity}<p:cNvGraphicFramePr/><p:nvPr/></p:nvGraphicFramePr>{}
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table">
<a:tbl><a:tblPr/><a:tblGrid>{columns}</a:tblGrid>{rows}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>"#,
            transform("p", bounds)
        )
    }

    /// Prose wraps by itself. Code in a cell of this `width` is broken as in the other formats, so that no member of a
    /// set is split.
    fn paragraph(&self, paragraph: &Paragraph, highlight: Option<Ink>, width: f32) -> String {
        let highlight = highlight.map(|ink| format!("<a:highlight>{}</a:highlight>", self.colour(ink)));
        let highlight = highlight.unwrap_or_default();
        let run = |span: &Span| format!("<a:r>{}{}</a:r>", self.marked_run("rPr", span, &highlight), text(span));
        let is_code = paragraph.spans.iter().all(|span| span.font.code || span.text.ends_with('*'));
        let lines = paragraph.lines(if is_code { width } else { f32::INFINITY });
        let runs = lines.iter().map(|line| line.iter().map(run).join("")).join("<a:br/>");
        // An empty paragraph would otherwise be 18 points high.
        let end = self.run_properties("endParaRPr", &Span::code("", paragraph.size, Ink::Text));
        format!(
            "<a:p>{}{}</a:p>",
            self.paragraph_properties("pPr", paragraph, ""),
            if runs.is_empty() { end } else { runs }
        )
    }

    fn paragraph_properties(&self, tag: &str, paragraph: &Paragraph, rest: &str) -> String {
        let align = match paragraph.align {
            Align::Left => "l",
            Align::Centre => "ctr",
            Align::Right => "r",
        };
        let sign = match paragraph.number {
            Some(start) => format!(r#"<a:buAutoNum type="arabicPeriod" startAt="{}"/>"#, start.clamp(1, 32_767)),
            None => r#"<a:buChar char="•"/>"#.into(),
        };
        let bullet = if paragraph.bullet {
            format!(r#"<a:buClr>{}</a:buClr><a:buFont typeface="Arial"/>{sign}"#, self.colour(Ink::Accent))
        } else {
            "<a:buNone/>".into()
        };
        let (indent, leading, above) =
            (emu(paragraph.indent()), hundredths(paragraph.leading), hundredths(paragraph.space_above));
        format!(
            r#"<a:{tag} marL="{indent}" indent="{}" algn="{align}"><a:lnSpc><a:spcPts val="{leading}"/></a:lnSpc>
<a:spcBef><a:spcPts val="{above}"/></a:spcBef>{bullet}{rest}</a:{tag}>"#,
            -indent
        )
    }

    fn run_properties(&self, tag: &str, span: &Span) -> String {
        self.marked_run(tag, span, "")
    }

    /// `noProof` keeps the spelling checker's red lines off the code.
    fn marked_run(&self, tag: &str, span: &Span, highlight: &str) -> String {
        let (proof, font) = (if span.font.code { r#" noProof="1""# } else { "" }, typeface(span));
        let (size, bold, paint) = (hundredths(span.size), u8::from(span.font.bold), self.paint(Some(span.ink)));
        format!(r#"<a:{tag} lang="en-GB" sz="{size}" b="{bold}"{proof}>{paint}{highlight}{font}</a:{tag}>"#)
    }

    fn pen(&self, tag: &str, pen: Option<Pen>, rest: &str) -> String {
        let dash = if pen.is_some_and(|pen| pen.dashed) { r#"<a:prstDash val="dash"/>"# } else { "" };
        let width = pen.map_or(0, |pen| emu(pen.width));
        format!(r#"<a:{tag} w="{width}">{}{dash}{rest}</a:{tag}>"#, self.paint(pen.map(|pen| pen.ink)))
    }

    fn paint(&self, ink: Option<Ink>) -> String {
        ink.map_or("<a:noFill/>".into(), |ink| format!("<a:solidFill>{}</a:solidFill>", self.colour(ink)))
    }

    /// The theme has ten slots, which hold the first ten inks.
    fn colour(&self, ink: Ink) -> String {
        const SLOTS: [&str; 10] =
            ["tx1", "bg1", "tx2", "bg2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6"];
        match SLOTS.get(ink as usize) {
            Some(slot) => format!(r#"<a:schemeClr val="{slot}"/>"#),
            None => format!(r#"<a:srgbClr val="{}"/>"#, ink.hex(self.theme)),
        }
    }
}

impl Placeholder {
    fn attributes(self) -> &'static str {
        match self {
            Placeholder::Title => r#"type="title""#,
            Placeholder::Lead => r#"type="body" idx="1""#,
            Placeholder::CoverTitle => r#"type="ctrTitle""#,
            Placeholder::Subtitle => r#"type="subTitle" idx="1""#,
            Placeholder::Footer => r#"type="ftr" idx="11""#,
            Placeholder::Number => r#"type="sldNum" idx="12""#,
        }
    }

    /// The size, ink and boldness that its layout gives it.
    fn style(self) -> (f32, Ink, bool) {
        use crate::slides::slide::{COVER_SIZE, FOOTER_SIZE, LEAD_SIZE, SUBTITLE_SIZE, TITLE_SIZE};
        match self {
            Placeholder::Title => (TITLE_SIZE, Ink::Text, true),
            Placeholder::Lead => (LEAD_SIZE, Ink::Muted, false),
            Placeholder::CoverTitle => (COVER_SIZE, Ink::Text, true),
            Placeholder::Subtitle => (SUBTITLE_SIZE, Ink::Muted, false),
            Placeholder::Footer | Placeholder::Number => (FOOTER_SIZE, Ink::Muted, false),
        }
    }
}

/// Consolas comes with Office on every system, and is a little narrower than the font that code is measured with.
/// Prose names the theme's font, since LibreOffice would otherwise keep that of the code before it.
fn typeface(span: &Span) -> &'static str {
    if span.font.code {
        r#"<a:latin typeface="Consolas" pitchFamily="49" charset="0"/>"#
    } else {
        r#"<a:latin typeface="+mn-lt"/>"#
    }
}

fn text(span: &Span) -> String {
    format!("<a:t>{}</a:t>", partial_escape(span.text.as_str()))
}

fn transform(prefix: &str, rect: Rect) -> String {
    let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(emu);
    format!(r#"<{prefix}:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></{prefix}:xfrm>"#)
}

/// A box that one line of text just fills is widened, so that a wider font does not wrap onto what is below.
fn with_slack(shape: &Shape) -> Rect {
    /// Less than a slide's margin.
    const SLACK: f32 = 36.0;
    let is_bare = shape.fill.is_none() && shape.outline.is_none();
    match &shape.paragraphs[..] {
        [only] if is_bare && only.align == Align::Left && shape.rect.height < 2.0 * only.leading => {
            Rect { width: shape.rect.width + SLACK, ..shape.rect }
        }
        _ => shape.rect,
    }
}

/// Text that starts at the left may run into the right inset, so that a wider font does not add a line.
fn right_inset(paragraph: &Paragraph, inset: i64) -> i64 {
    if paragraph.align == Align::Left { 0 } else { inset }
}

fn body_properties(shape: &Shape, has_sites: bool) -> String {
    // The built-in rounded rectangle keeps its text clear of the corners by itself.
    let corner = if has_sites { 0.0 } else { shape.radius * 0.2929 };
    let [x, y] = [shape.inset.x, shape.inset.y].map(|inset| emu((inset - corner).max(0.0)));
    let (right, anchor) = (right_inset(&shape.paragraphs[0], x), if shape.middle { "ctr" } else { "t" });
    format!(
        r#"<a:bodyPr wrap="square" lIns="{x}" tIns="{y}" rIns="{right}" bIns="{y}" anchor="{anchor}"><a:noAutofit/></a:bodyPr>"#
    )
}
