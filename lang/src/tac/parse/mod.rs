//! From text to syntax, a line at a time, so that one mistake does not hide the next.

mod arrows;
mod plain;
mod rows;
mod trees;

use do10_ir::{AreaKind, Dialect, Instr, RoutineKind, Span, Type};
use pest::Parser;
use plain::Plain;

use super::syntax::{Action, Declarator, Header, Item, Key, Location, Mark, Name, Node, Statement, Tree};
use super::{Outcome, VERSION, dialects, mistakes, tuples};
use crate::parsing::unquoted;
use crate::{Diagnostic, limits};

#[derive(pest_derive::Parser)]
#[grammar = "tac/parse/grammar.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

pub(super) fn parse(text: &str, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Item>, Vec<Diagnostic>> {
    let rule = if arrows::are_in(text) { Rule::figure_line } else { Rule::line };
    let errors = match read_lines(text, warnings, |line, items, warnings| line.read(rule, items, warnings)) {
        Ok(items) => return Ok(items),
        Err(errors) => errors,
    };
    // What is not 3AC may be another compiler's code, or a table.
    if let Some(foreign) = dialects::foreign(text, &errors) {
        return Err(vec![foreign]);
    }
    if !rows::is_table(text) {
        return Err(errors);
    }
    warnings.clear();
    let items = read_lines(text, warnings, Line::read_row)?;
    tuples::translate(items, text, warnings).map_err(|error| vec![error])
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    text.split('\n').scan(0, |start, typed| {
        let line = Line { typed, plain: Plain::new(typed), start: *start };
        *start += typed.len() + 1;
        Some(line)
    })
}

fn read_lines<'a>(
    text: &'a str,
    warnings: &mut Vec<Diagnostic>,
    read: impl Fn(&Line<'a>, &mut Vec<Item>, &mut Vec<Diagnostic>) -> Outcome<()>,
) -> Result<Vec<Item>, Vec<Diagnostic>> {
    let (mut items, mut errors) = (Vec::new(), Vec::new());
    for line in lines(text) {
        let outcome = line.check_nesting().and_then(|()| read(&line, &mut items, warnings));
        match outcome {
            Ok(()) => {}
            // Nothing else can be judged in a format that this release does not know.
            Err(error) if Grammar::parse(Rule::version, line.plain.text.trim_start()).is_ok() => {
                return Err(vec![error]);
            }
            Err(error) => errors.push(error),
        }
        if errors.len() > limits::MESSAGES {
            break;
        }
    }
    if errors.is_empty() { Ok(items) } else { Err(errors) }
}

struct Line<'a> {
    typed: &'a str,
    /// What is parsed.
    plain: Plain<'a>,
    start: usize,
}

impl Line<'_> {
    fn read(&self, rule: Rule, items: &mut Vec<Item>, warnings: &mut Vec<Diagnostic>) -> Outcome<()> {
        let text = &*self.plain.text;
        let mut pairs = Grammar::parse(rule, text).map_err(|error| self.placed(mistakes::explain(text, &error)))?;
        warnings.extend(pairs.clone().filter_map(|pair| self.chained_assignment(pair)));
        if text.trim_start().starts_with(';') && pairs.len() > 1 {
            warnings.push(self.placed(mistakes::read_after_semicolon(text)));
        }
        pairs.try_for_each(|pair| self.item(pair, items))
    }

    fn check_nesting(&self) -> Outcome<()> {
        mistakes::check_nesting(&self.plain.text).map_err(|error| self.placed(error))
    }

    /// Moves a message from its place in the plain line to that in the file.
    fn placed(&self, mut message: Diagnostic) -> Diagnostic {
        message.span = self.in_file(message.span.range());
        message
    }

    fn in_file(&self, range: std::ops::Range<usize>) -> Span {
        (self.start + self.plain.origin(range.start)..self.start + self.plain.origin(range.end)).into()
    }

    fn check_version(&self, pair: Pair) -> Outcome<()> {
        let (span, version) = (self.span(&pair), first(pair).as_str());
        if version.parse().is_ok_and(|version: u32| version <= VERSION) {
            return Ok(());
        }
        let message = format!("this listing is in version {version} of the format, and this do10 reads {VERSION}");
        Err(Diagnostic::error(span, message).help("install a newer do10"))
    }

    /// `a = b = 0` compares `b` with 0, which someone who knows C does not expect.
    fn chained_assignment(&self, pair: Pair) -> Option<Diagnostic> {
        if pair.as_rule() != Rule::assign || pair.as_str().matches('=').count() < 2 {
            return None;
        }
        parts(pair.clone(), Rule::becomes).find(|sign| sign.as_str() == "=")?;
        let second = parts(parts(pair, Rule::expr).next()?, Rule::compare).find(|sign| sign.as_str() == "=")?;
        let warning = Diagnostic::warning(self.span(&second), "this `=` compares, and assigns nothing");
        Some(warning.help("write `==` to compare, or give each assignment a statement of its own"))
    }

    fn item(&self, pair: Pair, items: &mut Vec<Item>) -> Outcome<()> {
        let names = |pair| parts(pair, Rule::name).map(|name| self.name(name)).collect();
        let item = match pair.as_rule() {
            Rule::EOI => return Ok(()),
            Rule::version => return self.check_version(pair),
            Rule::update => Item::Statement(self.update(pair)?),
            Rule::reserve => Item::Variables(vec![self.reserve(pair)?]),
            Rule::label | Rule::lone_node | Rule::number_mark => Item::Mark(self.mark(pair)?),
            Rule::path | Rule::arrows => return self.arrows(pair, items),
            Rule::variables => Item::Variables(self.variables(pair)?),
            Rule::header => Item::Header(self.header(pair)),
            Rule::interface => match &*keyword(&pair) {
                "inputs" => Item::Inputs(names(pair)),
                "results" => Item::Results(names(pair)),
                _ => Item::Externals(names(pair)),
            },
            Rule::area => Item::Area {
                kind: if keyword(&pair) == "common" { AreaKind::Common } else { AreaKind::Saved },
                name: self.area_name(part(&pair, Rule::area_name)),
                bytes: self.number(part(&pair, Rule::integer))?,
            },
            Rule::data => Item::Data {
                at: self.location(part(&pair, Rule::location))?,
                ty: kind(part(&pair, Rule::kind)),
                values: parts(pair, Rule::expr).map(|value| self.tree(value, 0)).collect::<Outcome<_>>()?,
            },
            Rule::dialect => Item::Dialect(match &*keyword(&pair) {
                "bril" => Dialect::Bril,
                "fortran" => Dialect::Fortran,
                _ => return Err(Diagnostic::error(self.span(&pair), "the dialects are `fortran` and `bril`")),
            }),
            Rule::read => {
                for place in parts(pair.clone(), Rule::place) {
                    let (place, span) = (self.tree(place, 0)?, self.span(&pair));
                    let operands = vec![place, Tree::leaf(Node::input(false), span)];
                    let (marks, targets) = Default::default();
                    items.push(Item::Statement(Statement { marks, action: Action::Assign, operands, targets, span }));
                }
                return Ok(());
            }
            _ => Item::Statement(self.statement(pair)?),
        };
        items.push(item);
        Ok(())
    }

    /// `x += y` is `x = x + y`.
    fn update(&self, pair: Pair) -> Outcome<Statement> {
        let (span, place) = (self.span(&pair), self.tree(part(&pair, Rule::place), 0)?);
        let (op, amount) = match parts(pair.clone(), Rule::updates).next() {
            Some(sign) => (sign.as_str().trim_end_matches('='), self.tree(part(&pair, Rule::expr), 1)?),
            None => (&part(&pair, Rule::step).as_str()[1..], Tree::leaf(Node::Int(1), span)),
        };
        let op = trees::operator(op).expect("the grammar allows only operators");
        let value = Tree { node: Node::Binary(op), args: vec![place.clone(), amount], span };
        Ok(Statement { operands: vec![place, value], ..Statement::bare(Action::Assign, Vec::new(), span) })
    }

    /// `DEC a 40` is `integer a(10)`.
    fn reserve(&self, pair: Pair) -> Outcome<Declarator> {
        let bytes: u32 = self.number(part(&pair, Rule::integer))?;
        let length = Tree::leaf(Node::Int(bytes.div_ceil(4).into()), self.span(&pair));
        let (name, dimensions) = (self.name(part(&pair, Rule::name)), vec![(None, Some(length))]);
        Ok(Declarator { name, ty: Some(Type::Integer), temporary: false, cells: false, dimensions, at: None })
    }

    fn statement(&self, pair: Pair) -> Outcome<Statement> {
        let (span, mut operands, mut targets, mut ranges) = (self.span(&pair), Vec::new(), Vec::new(), Vec::new());
        let (mut format, mut continued) = (None, false);
        let pieces =
            if pair.as_rule() == Rule::call { vec![pair.clone()] } else { pair.clone().into_inner().collect() };
        for piece in pieces {
            match piece.as_rule() {
                Rule::place | Rule::expr | Rule::argument | Rule::phi | Rule::call | Rule::name | Rule::signed
                    if !continued =>
                {
                    operands.push(self.tree(piece, 0)?);
                }
                Rule::target => targets.push(self.mark(piece)?),
                Rule::case => {
                    ranges.push(self.range(&piece)?);
                    targets.push(self.mark(part(&piece, Rule::target))?);
                }
                Rule::format if operands.is_empty() && format.is_none() => {
                    format = Some(unquoted(first(piece).as_str()))
                }
                Rule::more => continued = true,
                Rule::format | Rule::argument => {
                    let message = "in a `print`, the format comes first and `...` comes last";
                    return Err(Diagnostic::error(self.span(&piece), message));
                }
                _ => {}
            }
        }
        let action = match pair.as_rule() {
            Rule::assign => Action::Assign,
            Rule::jump => Action::Goto,
            Rule::test if first(pair.clone()).as_rule() != Rule::if_word => {
                if !matches!(operands[0].node, Node::Binary(op) if op.is_comparison()) {
                    return Err(Diagnostic::error(span, "this is neither a statement nor a comparison")
                        .help("write `x = …` to assign it, or `if … -> B2, B3` to test it"));
                }
                Action::Branch { when: true }
            }
            Rule::branch | Rule::test => Action::Branch {
                when: !matches!(keyword(&pair)[2..].trim_start_matches(['_', '-']), "false" | "not" | "z"),
            },
            Rule::switch => Action::Switch(ranges),
            Rule::param => Action::Param { is_reversed: keyword(&pair) == "arg" },
            Rule::call => Action::Call,
            Rule::give_back => Action::Return,
            Rule::print => Action::Print { format, continued },
            Rule::free => Action::Free,
            _ => match &*pair.as_str().to_ascii_lowercase() {
                "stop" => Action::Plain(Instr::Stop),
                "exit" | "halt" => Action::Return,
                "end" => Action::End,
                word @ ("input" | "inputln") => Action::Plain(Instr::input(None, word != "input")),
                _ => Action::Plain(Instr::Nop),
            },
        };
        Ok(Statement { marks: Vec::new(), action, operands, targets, span })
    }

    /// `3`, `3..5`, `..5` or `3..`
    fn range(&self, case: &Pair) -> Outcome<(i64, i64)> {
        let (mut range, mut past_dots) = ((i64::MIN, i64::MAX), false);
        for piece in case.clone().into_inner() {
            match piece.as_rule() {
                Rule::signed if past_dots => range.1 = self.number(piece)?,
                Rule::signed => range = (self.number(piece.clone())?, self.number(piece)?),
                Rule::dots => (range.1, past_dots) = (i64::MAX, true),
                _ => {}
            }
        }
        Ok(range)
    }

    fn variables(&self, pair: Pair) -> Outcome<Vec<Declarator>> {
        let temporary = first(pair.clone()).as_rule() == Rule::temporary;
        let ty = parts(pair.clone(), Rule::kind).next().map(kind);
        let declarator = |pair: Pair| {
            let dimensions = parts(pair.clone(), Rule::dimension).map(|dimension| self.dimension(dimension));
            Ok(Declarator {
                name: self.name(first(pair.clone())),
                ty,
                temporary,
                cells: parts(pair.clone(), Rule::cells).next().is_some(),
                dimensions: dimensions.collect::<Outcome<_>>()?,
                at: parts(pair, Rule::location).next().map(|at| self.location(at)).transpose()?,
            })
        };
        parts(pair, Rule::declarator).map(declarator).collect()
    }

    fn dimension(&self, pair: Pair) -> Outcome<(Option<Tree>, Option<Tree>)> {
        let bound = |pair: Pair| (pair.as_rule() == Rule::expr).then(|| self.tree(pair, 0)).transpose();
        let mut bounds = pair.clone().into_inner().map(bound).collect::<Outcome<Vec<_>>>()?;
        match (bounds.pop().flatten(), bounds.pop()) {
            (_, Some(None)) => Err(Diagnostic::error(self.span(&pair), "a lower bound cannot be `*`")),
            (upper, lower) => Ok((lower.flatten(), upper)),
        }
    }

    fn header(&self, pair: Pair) -> Header {
        let parameter = |pair: Pair| (self.name(part(&pair, Rule::name)), pair.as_str().starts_with('&'));
        Header {
            kind: match &*keyword(&pair) {
                "fragment" => RoutineKind::Fragment,
                "program" => RoutineKind::Main,
                _ => RoutineKind::Subprogram,
            },
            name: self.name(part(&pair, Rule::name)),
            params: parts(pair.clone(), Rule::parameter).map(parameter).collect(),
            is_open: keyword(&pair) == "function"
                && pair.as_str().trim_end().ends_with(':')
                && !pair.as_str().contains('('),
            returns: parts(pair, Rule::kind).next().map(kind),
        }
    }

    fn location(&self, pair: Pair) -> Outcome<Location> {
        let offset = self.number(part(&pair, Rule::integer))?;
        Ok(Location { area: self.area_name(first(pair)), offset })
    }

    fn area_name(&self, pair: Pair) -> Name {
        let blank = Name { span: self.span(&pair), ..Name::supplied("") };
        pair.into_inner().next().map_or(blank, |name| self.name(name))
    }

    fn mark(&self, pair: Pair) -> Outcome<Mark> {
        let has_colon = pair.as_str().trim_end().ends_with(':');
        let pair = first(pair);
        let span = self.span(&pair);
        let key = match pair.as_rule() {
            Rule::name => Key::Label(self.name(pair).text),
            _ => Key::Number(pair.as_str().to_ascii_lowercase().parse().map_err(|why| Diagnostic::error(span, why))?),
        };
        Ok(Mark { key, span, has_colon })
    }

    fn name(&self, pair: Pair) -> Name {
        let (span, text) = (self.span(&pair), pair.as_str());
        match text.strip_prefix('`') {
            Some(rest) => Name { text: unescaped(&rest[..rest.len() - 1]).into(), span, quoted: true },
            None => Name { text: text.into(), span, quoted: false },
        }
    }

    fn number<N: std::str::FromStr>(&self, pair: Pair) -> Outcome<N> {
        pair.as_str().parse().map_err(|_| mistakes::too_large(self.span(&pair)))
    }

    /// A rule that ends in something optional takes the blanks after it too, and they are left out here.
    fn span(&self, pair: &Pair) -> Span {
        let start = pair.as_span().start();
        self.in_file(start..start + pair.as_str().trim_end().len())
    }
}

fn first(pair: Pair) -> Pair {
    pair.into_inner().next().expect("the grammar gives this rule a part")
}

fn parts(pair: Pair, rule: Rule) -> impl Iterator<Item = Pair> {
    pair.into_inner().filter(move |part| part.as_rule() == rule)
}

fn part<'a>(pair: &Pair<'a>, rule: Rule) -> Pair<'a> {
    parts(pair.clone(), rule).next().expect("the grammar gives this rule that part")
}

fn keyword(pair: &Pair) -> String {
    first(pair.clone()).as_str().to_ascii_lowercase()
}

fn kind(pair: Pair) -> Type {
    let inner = first(pair);
    if inner.as_rule() == Rule::kind {
        return kind(inner).address();
    }
    let word = inner.as_str().to_ascii_lowercase();
    match (&word[..3], word.ends_with('8')) {
        ("int", false) => Type::Integer,
        ("int", true) => Type::Integer8,
        ("rea" | "flo", false) => Type::Real,
        ("rea" | "flo" | "dou", _) => Type::Double,
        ("log" | "boo", false) => Type::Logical,
        ("log" | "boo", true) => Type::Logical8,
        _ => Type::Char,
    }
}

/// Between backquotes, `\u{60}` stands for the character with that code.
fn unescaped(name: &str) -> String {
    let mut pieces = name.split("\\u{");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let decoded = |(code, rest)| Some((char::from_u32(u32::from_str_radix(code, 16).ok()?)?, rest));
        match piece.split_once('}').and_then(decoded) {
            Some((c, rest)) => plain.extend([c].into_iter().chain(str::chars(rest))),
            None => plain.extend(["\\u{", piece]),
        }
    }
    plain
}
