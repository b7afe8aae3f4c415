//! The layout of a file: its methods, and their lines of code.

use do10_ir::Span;
use pest::Parser;
use pest::iterators::Pair;
use smol_str::SmolStr;

use super::instruction;
use crate::Diagnostic;
use crate::parsing::{joined, range};

#[derive(pest_derive::Parser)]
#[grammar = "stack/stack.pest"]
struct Grammar;

#[derive(Default)]
pub(super) struct Listing<'a> {
    /// The code before any method.
    pub bare: Method<'a>,
    pub methods: Vec<Method<'a>>,
}

#[derive(Default)]
pub(super) struct Method<'a> {
    /// As the JVM spells it, such as `demo/Sort`.
    pub class: SmolStr,
    pub name: SmolStr,
    /// The modifiers, then the result's type.
    pub words: Vec<&'a str>,
    pub parameters: &'a str,
    pub span: Span,
    pub code: Vec<Line<'a>>,
    /// Each with the index of the line that it stands before.
    pub labels: Vec<(Word<'a>, usize)>,
    pub exception_table: Option<Span>,
}

pub(super) struct Line<'a> {
    pub mnemonic: Word<'a>,
    pub operands: Vec<Word<'a>>,
    /// A switch's keys and targets.
    pub cases: Vec<(Word<'a>, Word<'a>)>,
    /// The comment, where javap says what an entry of the constant pool is.
    pub note: &'a str,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub(super) fn parse(text: &str) -> Result<Listing<'_>, Diagnostic> {
    let mut listing = Listing::default();
    // Outside code lie javap's fields and tables, which are passed over.
    let (mut class, mut in_code, mut start) = (SmolStr::default(), true, 0);
    for line in text.split('\n') {
        let word = move |pair: Pair<'_, Rule>| {
            let range = start + range(&pair).start..start + range(&pair).end;
            Word { text: &text[range.clone()], span: range.into() }
        };
        let span = Span::from(start + line.len() - line.trim_start().len()..start + line.len());
        start += line.len() + 1;
        let Some(pair) = Grammar::parse(Rule::line, line).ok().and_then(|mut pairs| pairs.next()) else {
            if in_code {
                return Err(not_an_instruction(span));
            }
            continue;
        };
        let method = listing.methods.last_mut().unwrap_or(&mut listing.bare);
        match pair.as_rule() {
            Rule::code => in_code = true,
            Rule::attribute => {
                if pair.as_str() == "Exception table:" {
                    method.exception_table.get_or_insert(span);
                }
                in_code = false;
            }
            Rule::class => (class, in_code) = (pair.into_inner().as_str().replace('.', "/").into(), false),
            Rule::initialiser | Rule::header => {
                let parts = pair.into_inner().map(|part| (part.as_rule(), word(part).text));
                let method = Method::from_header(parts, &class, span);
                if in_code && method.is_stray_call(text.get(start..).unwrap_or_default()) {
                    return Err(not_an_instruction(span));
                }
                listing.methods.push(method);
                in_code = true;
            }
            Rule::instruction => {
                let (mut label, mut words, mut note) = (None, Vec::new(), None);
                for part in pair.into_inner() {
                    match part.as_rule() {
                        Rule::label => label = part.into_inner().next().map(word),
                        Rule::operand | Rule::reference => words.push(word(part)),
                        Rule::note => note = Some(word(part)),
                        _ => {}
                    }
                }
                in_code |= words.first().is_some_and(|first| instruction::is_mnemonic(first.text));
                if in_code {
                    if let Some(note) = note {
                        check_one_instruction(text, note)?;
                    }
                    method.add(label, words, note.map_or("", |note| note.text.trim()));
                }
            }
            _ => {}
        }
    }
    Ok(listing)
}

fn not_an_instruction(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this is not an instruction")
        .help("a line is like `iload 1`, `loop: iinc 2, -1` or `12: goto 4`")
}

/// A `;` opens a comment, so `iload 1; iload 2` would quietly lose its second half.
fn check_one_instruction(text: &str, note: Word) -> Result<(), Diagnostic> {
    let words: Vec<_> = note.text.split(';').next().unwrap_or_default().split_whitespace().take(4).collect();
    let is_code = (1..4).contains(&words.len())
        && instruction::is_mnemonic(words[0])
        && words[1..].iter().all(|word| words.len() == 2 || word.trim_end_matches(',').parse::<i32>().is_ok());
    let before = text[..note.span.start as usize].trim_end().strip_suffix(';');
    if is_code && before.is_some_and(|code| !code.ends_with(char::is_whitespace)) {
        let error = Diagnostic::error(note.span, "`;` opens a comment, but this looks like an instruction");
        return Err(error.help("put each instruction on its own line, or open the comment with `//`"));
    }
    Ok(())
}

impl<'a> Method<'a> {
    fn from_header(parts: impl Iterator<Item = (Rule, &'a str)>, class: &SmolStr, span: Span) -> Method<'a> {
        let mut method = Method { class: class.clone(), span, ..Method::default() };
        for (rule, text) in parts {
            if rule == Rule::parameters {
                method.parameters = text;
                break;
            }
            method.words.push(text);
        }
        method.name = method.words.pop().unwrap_or_default().into();
        method
    }

    /// `print(x)` has the shape of a constructor, which would be skipped with all the code below it.
    fn is_stray_call(&self, below: &str) -> bool {
        let is_bare = self.words.is_empty() && !self.name.is_empty();
        let is_from_javap = ["Code:", "descriptor:"].iter().any(|heading| below.trim_start().starts_with(heading));
        is_bare && !is_from_javap && self.name.replace('.', "/") != self.class
    }

    /// A constructor, which has no result type, or `static {}`.
    pub(super) fn is_initialiser(&self) -> bool {
        self.words.iter().all(|word| matches!(*word, "public" | "private" | "protected"))
    }

    fn add(&mut self, label: Option<Word<'a>>, mut words: Vec<Word<'a>>, note: &'a str) {
        if let Some(switch) = self.code.last_mut().filter(|line| line.awaits_case())
            && let (Some(key), &[target]) = (label, &words[..])
        {
            return switch.cases.push((key, target));
        }
        self.labels.extend(label.map(|label| (label, self.code.len())));
        if words.first().is_some_and(|first| first.text.eq_ignore_ascii_case("wide")) {
            words.remove(0);
        }
        if let (Some(&mnemonic), Some(last)) = (words.first(), words.last()) {
            let span = joined(mnemonic.span, last.span);
            self.code.push(Line { mnemonic, operands: words.split_off(1), cases: Vec::new(), note, span });
        }
    }
}

impl Line<'_> {
    /// Whether it is a switch whose last case, the default, has not come.
    pub(super) fn awaits_case(&self) -> bool {
        ["tableswitch", "lookupswitch"].iter().any(|switch| self.mnemonic.text.eq_ignore_ascii_case(switch))
            && self.cases.last().is_none_or(|(key, _)| !key.text.eq_ignore_ascii_case("default"))
    }
}
