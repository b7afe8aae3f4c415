//! A deck as a PowerPoint file: a zip of XML parts, as ECMA-376 lays down.

mod connectors;
mod shapes;

use std::io::{Cursor, Write};

use itertools::Itertools;
use quick_xml::escape::escape;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Deck;
use super::slide::Slide;
use crate::Text;
use crate::picture::ink::{Ink, Theme};
use crate::picture::item::Shape;
use shapes::{Placeholder, Tree, emu};

const NAMESPACES: &str = concat!(
    r#"xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" "#,
    r#"xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" "#,
    r#"xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main""#,
);
const THEME: &str = include_str!("../../../assets/pptx/theme.xml");
const TEXT_STYLES: &str = include_str!("../../../assets/pptx/text-styles.xml");
const NOTES_SHAPES: &str = include_str!("../../../assets/pptx/notes-shapes.xml");

/// The ids of masters and layouts start here, and those of slides at 256.
const MASTER_ID: u32 = 1 << 31;

/// A part of the package, by its kind and its number among those of that kind.
#[derive(Clone, Copy)]
struct Name(&'static str, usize);

const PRESENTATION: Name = Name("presentation", 0);
const PROPERTIES: Name = Name("presProps", 0);
const VIEW: Name = Name("viewProps", 0);
const TABLE_STYLES: Name = Name("tableStyles", 0);
const MASTER: Name = Name("slideMaster", 1);
const NOTES_MASTER: Name = Name("notesMaster", 1);
const COVER_LAYOUT: Name = Name("slideLayout", 1);
const LAYOUT: Name = Name("slideLayout", 2);

/// The files of the zip, and the entries of its list of content types.
#[derive(Default)]
struct Package {
    files: Vec<(String, String)>,
    types: String,
}

pub(crate) fn pptx(deck: &Deck) -> Vec<u8> {
    let mut package = Package::default();
    package.presentation(deck);
    package.masters(deck);
    for n in 0..deck.slides.len() {
        package.slide(deck, n);
    }
    package.finish(&deck.title)
}

impl Name {
    fn path(self) -> String {
        match self {
            Name(kind, 0) => format!("{kind}.xml"),
            Name("theme", n) => format!("theme/theme{n}.xml"),
            Name(kind, n) => format!("{kind}s/{kind}{n}.xml"),
        }
    }
}

impl Package {
    fn presentation(&mut self, deck: &Deck) {
        let first = [MASTER, NOTES_MASTER, PROPERTIES, VIEW, TABLE_STYLES, Name("theme", 1)];
        let numbers = 1..=deck.slides.len();
        let slides = numbers.clone().map(|n| format!(r#"<p:sldId id="{}" r:id="rId{}"/>"#, 255 + n, first.len() + n));
        let (slides, size) = (slides.format(""), deck.aspect.size());
        let xml = format!(
            r#"<p:presentation {NAMESPACES}>
<p:sldMasterIdLst><p:sldMasterId id="{MASTER_ID}" r:id="rId1"/></p:sldMasterIdLst>
<p:notesMasterIdLst><p:notesMasterId r:id="rId2"/></p:notesMasterIdLst>
<p:sldIdLst>{slides}</p:sldIdLst>
<p:sldSz cx="{}" cy="{}"/><p:notesSz cx="6858000" cy="9144000"/>
</p:presentation>"#,
            emu(size.x),
            emu(size.y),
        );
        self.add(PRESENTATION, xml, &first.into_iter().chain(numbers.map(|n| Name("slide", n))).collect_vec());
        self.add(PROPERTIES, format!("<p:presentationPr {NAMESPACES}/>"), &[]);
        self.add(VIEW, format!("<p:viewPr {NAMESPACES}/>"), &[]);
        let usual = "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}";
        self.add(TABLE_STYLES, format!(r#"<a:tblStyleLst {NAMESPACES} def="{usual}"/>"#), &[]);
    }

    /// The master, its layouts and its theme, which an instructor edits to restyle the whole deck.
    fn masters(&mut self, deck: &Deck) {
        let prompt = Text::from("Text");
        let content = Slide::new(deck.aspect, &"Title".into(), &prompt);
        let cover = Slide::cover(deck.aspect, "Title", &prompt);
        let shapes = |slide: &Slide, ornament: bool| {
            let mut tree = Tree::new(deck.theme);
            if ornament {
                tree.items(&[slide.ornament().into()]);
            }
            place_text(&mut tree, deck, slide, 1, Tree::define);
            tree
        };

        let background = r#"<p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg>"#;
        let layouts = (1..=2).map(|n| format!(r#"<p:sldLayoutId id="{}" r:id="rId{n}"/>"#, MASTER_ID + n)).join("");
        let (tree, map) = (shapes(&content, false), colour_map(deck.theme));
        let xml = format!(
            "<p:sldMaster {NAMESPACES}><p:cSld>{background}{tree}</p:cSld>{map}\
             <p:sldLayoutIdLst>{layouts}</p:sldLayoutIdLst>{TEXT_STYLES}</p:sldMaster>"
        );
        self.add(MASTER, xml, &[COVER_LAYOUT, LAYOUT, Name("theme", 1)]);
        for (name, slide, kind, title) in
            [(COVER_LAYOUT, &cover, "title", "Title Slide"), (LAYOUT, &content, "tx", "Title and Text")]
        {
            let tree = shapes(slide, true);
            let xml = format!(
                r#"<p:sldLayout {NAMESPACES} type="{kind}"><p:cSld name="{title}">{tree}</p:cSld></p:sldLayout>"#
            );
            self.add(name, xml, &[MASTER]);
        }

        let (tree, map) = (Tree::of(NOTES_SHAPES), colour_map(Theme::Light));
        let xml = format!("<p:notesMaster {NAMESPACES}><p:cSld>{background}{tree}</p:cSld>{map}</p:notesMaster>");
        self.add(NOTES_MASTER, xml, &[Name("theme", 2)]);
        self.add(Name("theme", 1), theme(deck.theme), &[]);
        self.add(Name("theme", 2), theme(Theme::Light), &[]);
    }

    fn slide(&mut self, deck: &Deck, index: usize) {
        let slide = &deck.slides[index];
        let (name, notes) = (Name("slide", index + 1), Name("notesSlide", index + 1));
        let mut tree = Tree::new(deck.theme);
        place_text(&mut tree, deck, slide, index + 1, Tree::fill);
        tree.items(&slide.body);
        let layout = if slide.is_cover { COVER_LAYOUT } else { LAYOUT };
        self.add(name, format!("<p:sld {NAMESPACES}><p:cSld>{tree}</p:cSld></p:sld>"), &[layout, notes]);

        let tree = Tree::notes(&slide.notes);
        self.add(notes, format!("<p:notes {NAMESPACES}><p:cSld>{tree}</p:cSld></p:notes>"), &[NOTES_MASTER, name]);
    }

    /// Adds a part, whose relationships `rId1`, `rId2`, … lead to `related`.
    fn add(&mut self, name: Name, xml: String, related: &[Name]) {
        let path = format!("ppt/{}", name.path());
        let kind = match name.0 {
            "theme" => "theme".into(),
            "presentation" => "presentationml.presentation.main".into(),
            kind => format!("presentationml.{kind}"),
        };
        self.declare(&path, &format!("officedocument.{kind}"));
        if let Some((folder, file)) = path.rsplit_once('/').filter(|_| !related.is_empty()) {
            let up = if name.1 == 0 { "" } else { "../" };
            let targets = related
                .iter()
                .map(|to| (format!("officeDocument/2006/relationships/{}", to.0), format!("{up}{}", to.path())));
            self.files.push((format!("{folder}/_rels/{file}.rels"), relationships(targets)));
        }
        self.files.push((path, xml));
    }

    fn declare(&mut self, path: &str, kind: &str) {
        self.types +=
            &format!(r#"<Override PartName="/{path}" ContentType="application/vnd.openxmlformats-{kind}+xml"/>"#);
    }

    fn finish(mut self, title: &str) -> Vec<u8> {
        const CORE: &str = "docProps/core.xml";
        self.declare(CORE, "package.core-properties");
        let core = format!(
            r#"<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"
 xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{}</dc:title></cp:coreProperties>"#,
            escape(title)
        );
        let roots = [
            ("officeDocument/2006/relationships/officeDocument".into(), format!("ppt/{}", PRESENTATION.path())),
            ("package/2006/relationships/metadata/core-properties".into(), CORE.into()),
        ];
        let types = format!(
            r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>{}</Types>"#,
            self.types
        );
        let first = [("[Content_Types].xml", types), ("_rels/.rels", relationships(roots.into_iter())), (CORE, core)];
        let files = first.map(|(path, xml)| (path.to_string(), xml)).into_iter().chain(self.files);
        zipped(files).expect("writing to memory cannot fail")
    }
}

/// Passes each of a slide's placeholders to `place`.
fn place_text(tree: &mut Tree, deck: &Deck, slide: &Slide, number: usize, place: fn(&mut Tree, Placeholder, &Shape)) {
    place(tree, if slide.is_cover { Placeholder::CoverTitle } else { Placeholder::Title }, &slide.title);
    if let Some(lead) = &slide.lead {
        place(tree, if slide.is_cover { Placeholder::Subtitle } else { Placeholder::Lead }, lead);
    }
    if !slide.is_cover {
        let [title, number] = deck.aspect.footer(&deck.title, number);
        place(tree, Placeholder::Footer, &title);
        place(tree, Placeholder::Number, &number);
    }
}

fn relationships(targets: impl Iterator<Item = (String, String)>) -> String {
    const SCHEMAS: &str = "http://schemas.openxmlformats.org";
    let each = (1..)
        .zip(targets)
        .map(|(n, (kind, to))| format!(r#"<Relationship Id="rId{n}" Type="{SCHEMAS}/{kind}" Target="{to}"/>"#));
    format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{}</Relationships>"#, each.format(""))
}

/// A dark deck takes its background from the theme's dark colours.
fn colour_map(theme: Theme) -> String {
    let (back, text) = if theme == Theme::Light { ("lt", "dk") } else { ("dk", "lt") };
    let accents = (1..=6).map(|n| format!(r#"accent{n}="accent{n}""#)).join(" ");
    format!(
        r#"<p:clrMap bg1="{back}1" tx1="{text}1" bg2="{back}2" tx2="{text}2" {accents} hlink="hlink" folHlink="folHlink"/>"#
    )
}

fn theme(theme: Theme) -> String {
    let mut inks = Ink::ALL[..10].iter().chain(&[Ink::Accent, Ink::Muted]).collect_vec();
    if theme == Theme::Dark {
        inks.swap(0, 1);
        inks.swap(2, 3);
    }
    let slots = "dk1 lt1 dk2 lt2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink".split(' ');
    let colours =
        slots.zip(inks).map(|(slot, ink)| format!(r#"<a:{slot}><a:srgbClr val="{}"/></a:{slot}>"#, ink.hex(theme)));
    THEME.replace("<!-- colours -->", &colours.collect::<String>())
}

fn zipped(files: impl Iterator<Item = (String, String)>) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, xml) in files {
        zip.start_file(path, SimpleFileOptions::DEFAULT.system(zip::System::Unix))?;
        zip.write_all(format!("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n{xml}").as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}
