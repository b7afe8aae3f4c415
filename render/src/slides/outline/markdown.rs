//! Markdown, as a flat list of the pieces that a slide can have.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{Block, Directive, Mistake};
use crate::{Style, Text};

/// Lists nested deeper than this are set at this depth.
const DEEPEST: usize = 3;

pub(crate) enum Piece {
    /// A line of the front matter.
    Setting(String, String),
    Heading {
        is_top: bool,
        text: Text,
    },
    Block(Block),
    /// A block of code with a file's name after its fence.
    Program(String, String),
    /// What follows is for the speaker.
    Notes,
    Rule,
    Directive(Directive),
}

type Pieces = Vec<(Range<usize>, Piece)>;

pub(crate) fn pieces(text: &str) -> Result<Pieces, Mistake> {
    let (mut reader, mut start) = (Reader::default(), 0);
    for span in directives(text)? {
        reader.read(text, start..span.start)?;
        let inside = text[span.clone()].trim_start_matches(['{', ' ', '#']).trim_end_matches('}');
        reader.pieces.push((span.clone(), Piece::Directive(Directive::read(inside, span.clone())?)));
        start = span.end;
    }
    reader.read(text, start..text.len())?;
    Ok(reader.pieces)
}

fn parser(text: &str, is_start: bool) -> Parser<'_> {
    let mut options = Options::ENABLE_TABLES;
    options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, is_start && text.starts_with("---"));
    Parser::new_ext(text, options)
}

/// They are found before the Markdown is read, since that would take a `*` in one for emphasis.
fn directives(text: &str) -> Result<Vec<Range<usize>>, Mistake> {
    let is_verbatim = |(event, span): &(Event, Range<usize>)| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) | Event::Code(_) => true,
        Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => text[span.clone()].trim_start().starts_with("<!--"),
        _ => false,
    };
    let mut verbatim = parser(text, true).into_offset_iter().filter(is_verbatim).map(|(_, span)| span).peekable();
    let mut found: Vec<Range<usize>> = Vec::new();
    for (start, _) in text.match_indices("{{") {
        while verbatim.next_if(|span| span.end <= start).is_some() {}
        let is_hidden = verbatim.peek().is_some_and(|span| span.contains(&start))
            || found.last().is_some_and(|last| start < last.end);
        if is_hidden || !text[start + 2..].trim_start_matches(' ').starts_with('#') {
            continue;
        }
        let mut end = start;
        for line in text[start..].split_inclusive('\n').take_while(|line| !line.trim().is_empty()) {
            end += line.len();
            if line.contains("}}") {
                break;
            }
        }
        let span = start..start + text[start..end].trim_end().len();
        let before = text[..start].rsplit('\n').next().unwrap_or_default();
        if !before.trim().is_empty() || !text[span.clone()].ends_with("}}") {
            return Err(Mistake { span, message: "a figure stands on lines of its own, from `{{#` to `}}`".into() });
        }
        found.push(span);
    }
    Ok(found)
}

/// What follows `Notes:`, if that opens a line. `before` is all that precedes the words.
fn after_notes<'w>(words: &'w str, before: &str) -> Option<&'w str> {
    let (word, rest) = words.split_once(':')?;
    let opens_line = || before.trim_end_matches([' ', '*', '_', '>']).bytes().last().is_none_or(|last| last == b'\n');
    (word.eq_ignore_ascii_case("notes") && opens_line()).then(|| rest.trim_start())
}

#[derive(Default)]
struct Reader {
    pieces: Pieces,
    /// The words so far, and where they are.
    text: Text,
    span: Range<usize>,
    /// For each emphasis that is open, its stars if they are only text, as in `a*b*c`.
    emphases: Vec<Option<&'static str>>,
    /// For each list that is open, its next number.
    lists: Vec<Option<u64>>,
    /// The words are the first of an item.
    opens_item: bool,
    rows: Vec<Vec<Text>>,
}

impl Reader {
    fn read(&mut self, whole: &str, part: Range<usize>) -> Result<(), Mistake> {
        let mut events = parser(&whole[part.clone()], part.start == 0).into_offset_iter();
        while let Some((event, span)) = events.next() {
            let span = part.start + span.start..part.start + span.end;
            let mut verbatim = || {
                let inside = events.by_ref().map_while(|(event, _)| match event {
                    Event::Text(text) | Event::Html(text) => Some(text.into_string()),
                    _ => None,
                });
                inside.collect::<String>()
            };
            match event {
                Event::Start(Tag::CodeBlock(kind)) => self.code(&kind, verbatim(), span),
                Event::Start(Tag::MetadataBlock(_)) => self.settings(&verbatim(), span)?,
                Event::Start(Tag::HtmlBlock) => self.html(&verbatim(), span)?,
                Event::Start(Tag::Emphasis | Tag::Strong) => {
                    let is_single = matches!(event, Event::Start(Tag::Emphasis));
                    let stars = are_operators(whole, &span).then_some(if is_single { "*" } else { "**" });
                    self.words(stars.unwrap_or_default(), span);
                    self.emphases.push(stars);
                }
                Event::End(TagEnd::TableRow) => self.check_row(&whole[span.clone()], span)?,
                Event::Start(Tag::Image { .. }) => {
                    let message = "do10 cannot put an image on a slide; add it to the PowerPoint or Beamer file";
                    return Err(Mistake { span, message: message.into() });
                }
                Event::Text(ref words) if let Some(rest) = after_notes(words, &whole[..span.start]) => {
                    self.flush();
                    self.pieces.push((span.clone(), Piece::Notes));
                    self.words(rest, span);
                }
                event => self.event(event, span),
            }
        }
        Ok(())
    }

    fn event(&mut self, event: Event, span: Range<usize>) {
        match event {
            Event::Text(words) => self.words(&words, span),
            Event::InlineHtml(tag) if tag.starts_with("<!--") => {}
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.words(" ", span),
            Event::InlineHtml(tag) => self.words(&tag, span),
            Event::Code(code) => self.text = std::mem::take(&mut self.text).code(code),
            Event::SoftBreak | Event::HardBreak => self.words(" ", span),
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => {
                let stars = self.emphases.pop().flatten();
                self.words(stars.unwrap_or_default(), span);
            }
            Event::Start(Tag::Heading { .. } | Tag::Table(_)) => self.flush(),
            Event::Start(Tag::List(first)) => {
                self.flush();
                self.lists.push(first);
            }
            Event::End(TagEnd::List(_)) => _ = self.lists.pop(),
            Event::Start(Tag::Item) => self.opens_item = true,
            Event::End(TagEnd::Paragraph | TagEnd::Item) => self.flush(),
            Event::End(TagEnd::Heading(level)) => {
                let (is_top, text) = (level as usize == 1, std::mem::take(&mut self.text));
                self.pieces.push((span, Piece::Heading { is_top, text }));
            }
            Event::Rule => {
                self.flush();
                self.pieces.push((span, Piece::Rule));
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => self.rows.push(Vec::new()),
            Event::End(TagEnd::TableCell) => {
                self.rows.last_mut().expect("a cell is in a row").push(std::mem::take(&mut self.text))
            }
            Event::End(TagEnd::Table) => {
                self.pieces.push((span, Piece::Block(Block::Table(std::mem::take(&mut self.rows)))));
            }
            _ => {}
        }
    }

    fn words(&mut self, words: &str, span: Range<usize>) {
        if words.is_empty() {
            return;
        }
        let style = if self.emphases.contains(&None) { Style::Strong } else { Style::Prose };
        let words = if self.text.is_empty() { words.trim_start() } else { words };
        self.span = if self.text.is_empty() { span } else { self.span.start..span.end };
        self.text = std::mem::take(&mut self.text).with(style, words);
    }

    /// Ends a paragraph, or an item's own words.
    fn flush(&mut self) {
        let (text, span) = (std::mem::take(&mut self.text), self.span.clone());
        if text.is_empty() {
            return;
        }
        let depth = self.lists.len().saturating_sub(1).min(DEEPEST);
        let block = match self.lists.last_mut().filter(|_| std::mem::take(&mut self.opens_item)) {
            Some(next) => Block::Point { depth, number: std::mem::replace(next, next.map(|number| number + 1)), text },
            None => Block::Paragraph(text),
        };
        self.pieces.push((span, Piece::Block(block)));
    }

    fn code(&mut self, kind: &CodeBlockKind, code: String, span: Range<usize>) {
        self.flush();
        let name = match kind {
            CodeBlockKind::Fenced(info) => info.split_whitespace().find(|word| is_file_name(word)),
            CodeBlockKind::Indented => None,
        };
        let piece = match name {
            Some(name) => Piece::Program(name.into(), code),
            None => Piece::Block(Block::Code(code.lines().map(|line| line.trim_end().replace('\t', "    ")).collect())),
        };
        self.pieces.push((span, piece));
    }

    /// Markdown drops the cells that a table has no heading for.
    fn check_row(&self, row: &str, span: Range<usize>) -> Result<(), Mistake> {
        let row = row.replace("\\|", "");
        let inside = row.trim().trim_start_matches(['>', ' ']).trim_matches(['|', ' ']);
        if inside.split('|').count() > self.rows[0].len() {
            let message = "this row has more cells than the table has headings; write `\\|` for a bar within a cell";
            return Err(Mistake { span, message: message.into() });
        }
        Ok(())
    }

    fn settings(&mut self, text: &str, span: Range<usize>) -> Result<(), Mistake> {
        // Left open, it would run on to the next rule, and hide the slides between.
        let is_more_of_a_setting = |line: &str| line.trim().is_empty() || line.starts_with([' ', '\t']);
        for line in text.lines().filter(|line| !is_more_of_a_setting(line)) {
            let Some((key, value)) = line.split_once(':').filter(|_| !line.starts_with('#')) else {
                let message =
                    format!("front matter has only lines such as `title: …`; is a `---` missing above `{line}`?");
                return Err(Mistake { span: span.start..span.start + "---".len(), message });
            };
            let value = value.trim().trim_matches(['"', '\'']);
            self.pieces.push((span.clone(), Piece::Setting(key.trim().to_lowercase(), value.into())));
        }
        Ok(())
    }

    /// A comment is left out, and any other HTML is only text.
    fn html(&mut self, html: &str, span: Range<usize>) -> Result<(), Mistake> {
        let (mut shown, mut rest) = (String::new(), html);
        while let Some((before, comment)) = rest.split_once("<!--") {
            let Some((_, after)) = comment.split_once("-->") else {
                let span = span.start..span.start + html.find('\n').unwrap_or(html.len());
                return Err(Mistake { span, message: "a comment here is never closed with `-->`".into() });
            };
            shown += before;
            rest = after;
        }
        self.words((shown + rest).replace('\n', " ").trim(), span);
        self.flush();
        Ok(())
    }
}

/// Stars that touch a word on their outer side multiply or point, as in `2*x + y*z`.
fn are_operators(whole: &str, emphasis: &Range<usize>) -> bool {
    whole[emphasis.start..].starts_with('*')
        && (whole[..emphasis.start].ends_with(char::is_alphanumeric)
            || whole[emphasis.end..].starts_with(char::is_alphanumeric))
}

/// `loop.tac`, and not an attribute such as `title="a.py"` or `{.numberLines}`.
fn is_file_name(word: &str) -> bool {
    word.contains('.') && !word.starts_with('.') && !word.contains(['=', '{', '}'])
}
