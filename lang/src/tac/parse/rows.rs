//! The rows of a table of quadruples or triples.

use do10_ir::Wanted;

use do10_ir::BinaryOp;
use pest::Parser;

use super::{Grammar, Line, Pair, Rule, first, lines, trees};
use crate::Diagnostic;
use crate::tac::Outcome;
use crate::tac::names::is_intrinsic;
use crate::tac::syntax::{Item, Name};
use crate::tac::tuples::{Field, Heading, Operator, Row};

/// So many lines are enough to tell a table by.
const SAMPLE: usize = 200;

/// Whether a text that is not plain 3AC is a table, and not just 3AC with a slip that looks like a row.
pub(crate) fn is_table(text: &str) -> bool {
    let (mut rows, mut assignments, mut is_marked) = (0, 0, false);
    for line in lines(text).filter(|line| line.check_nesting().is_ok()).take(SAMPLE) {
        let text = &*line.plain.text;
        let row = Grammar::parse(Rule::table_line, text).into_iter().flatten().find(|pair| !is_mark(pair));
        is_marked |= row.as_ref().is_some_and(|row| row.as_rule() == Rule::heading);
        match (Grammar::parse(Rule::line, text), row.filter(is_row)) {
            (Ok(mut pairs), _) => assignments += usize::from(pairs.any(|pair| pair.as_rule() == Rule::assign)),
            (Err(_), Some(row)) if text.contains(',') && row.as_rule() == Rule::tuple => {
                (rows, is_marked) = (rows + 1, true)
            }
            (Err(_), Some(row)) => rows += usize::from(line.operator(&row).is_some()),
            (Err(_), None) => assignments += 1,
        }
    }
    // One bare row may be an assignment that has lost its name.
    let is_numbered = text.lines().any(|line| line.trim_start().trim_start_matches('(').starts_with(char::is_numeric));
    rows > 0 && (is_marked || rows > assignments && (rows > 1 || is_numbered))
}

impl Line<'_> {
    pub(super) fn read_row(&self, items: &mut Vec<Item>, warnings: &mut Vec<Diagnostic>) -> Outcome<()> {
        let Ok(pairs) = Grammar::parse(Rule::table_line, &self.plain.text) else {
            return self.read(Rule::line, items, warnings);
        };
        if let Some(heading) = pairs.clone().find(|pair| pair.as_rule() == Rule::heading) {
            let result = heading.into_inner().position(|title| title.as_rule() == Rule::result_title);
            items.push(Item::Heading(Heading { has_result: result.is_some(), is_result_first: result == Some(0) }));
            return Ok(());
        }
        let Some(row) = pairs.clone().find(is_row) else { return Ok(()) };
        let Some(operator) = self.operator(&row) else {
            let name = pieces(&row).next().expect("a row opens with its operator");
            let unknown = Diagnostic::error(self.span(&name), format!("`{}` is not an operator", name.as_str()))
                .help("a row is an operator, its operands and, in a quadruple, its result, as in `(+, a, b, t1)`");
            return self.read(Rule::line, items, warnings).map_err(|_| unknown);
        };
        for mark in pairs.filter(is_mark) {
            self.item(mark, items)?;
        }
        let is_field =
            |piece: &Pair| piece.as_rule() != Rule::comma && !piece.as_str().trim().eq_ignore_ascii_case("goto");
        let fields = pieces(&row).skip(1).filter(is_field);
        let fields = fields.map(|field| self.field(field)).collect::<Outcome<Vec<_>>>()?;
        let width = fields.len().max(pieces(&row).filter(|piece| piece.as_rule() == Rule::comma).count());
        let is_bracketed = row.as_rule() == Rule::tuple;
        items.push(Item::Row(Row { operator, fields, width, is_bracketed, span: self.span(&row) }));
        Ok(())
    }

    fn field(&self, pair: Pair) -> Outcome<Field> {
        Ok(match pair.as_rule() {
            Rule::blank => Field::Blank,
            Rule::open => Field::Open,
            Rule::reference | Rule::target => Field::Row(self.mark(pair)?),
            _ => Field::Value(self.tree(pair, 1)?),
        })
    }

    fn operator(&self, row: &Pair) -> Option<Operator> {
        let pair = pieces(row).next()?;
        let word = pair.as_str().to_lowercase().replace([' ', '_'], "");
        Some(match &*word {
            "=" | ":=" | "←" | "<-" | "assign" | "copy" | "mov" | "move" => Operator::Copy,
            "minus" | "uminus" | "neg" | "@" | "~" | "u-" | "-u" => Operator::Negate,
            "not" | "!" | "¬" => Operator::Not,
            "=[]" | "[]" | "=[" => Operator::Load,
            "[]=" | "[]:=" => Operator::Store,
            "=*" | "deref" => Operator::Deref,
            "*=" => Operator::StoreThrough,
            "&" | "=&" => Operator::Address,
            "goto" | "j" | "jmp" | "jump" | "jp" | "br" => Operator::Goto,
            "if" | "iftrue" | "if-true" | "ifnz" | "jnz" | "jt" | "jtrue" | "bnz" => Operator::If(true),
            "iffalse" | "if-false" | "ifnot" | "ifz" | "jz" | "jez" | "jf" | "jfalse" | "bz" => Operator::If(false),
            "label" => Operator::Label,
            "param" | "par" => Operator::Param,
            "call" => Operator::Call,
            "return" | "ret" | "halt" | "exit" => Operator::Return,
            "print" | "write" => Operator::Print,
            "read" | "input" => Operator::Read { ends_line: false, wanted: Wanted::Value },
            "inputln" => Operator::Read { ends_line: true, wanted: Wanted::Value },
            word if let Some(wanted) = Wanted::SPECIAL.into_iter().find(|it| it.spelling(false) == word) => {
                Operator::Read { ends_line: false, wanted }
            }
            "phi" | "φ" => Operator::Phi,
            "free" => Operator::Free,
            "stop" => Operator::Stop,
            "nop" => Operator::Nop,
            // Outside brackets, these open a declaration.
            "int" | "real" | "float" | "char" if row.as_rule() == Rule::columns => return None,
            word if let Some(op) = binary(word) => Operator::Binary(op),
            word if is_intrinsic(word) => {
                Operator::Function(Name { quoted: false, span: self.span(&pair), text: word.into() })
            }
            word => {
                let test = word.strip_prefix("if").or_else(|| word.strip_prefix('j'))?.trim_end_matches("goto");
                Operator::Compare(binary(test).filter(|op| op.is_comparison())?)
            }
        })
    }
}

fn binary(word: &str) -> Option<BinaryOp> {
    trees::operator(match word {
        "add" => "+",
        "sub" => "-",
        "mul" | "mult" | "x" => "*",
        "eq" => "==",
        "ne" | "neq" => "!=",
        "lt" => "<",
        "le" => "<=",
        "gt" => ">",
        "ge" => ">=",
        word => word,
    })
}

fn is_mark(pair: &Pair) -> bool {
    matches!(pair.as_rule(), Rule::number_mark | Rule::label)
}

fn is_row(pair: &Pair) -> bool {
    matches!(pair.as_rule(), Rule::tuple | Rule::columns)
}

/// A row's operator, and then its fields and any commas.
fn pieces<'a>(row: &Pair<'a>) -> impl Iterator<Item = Pair<'a>> + use<'a> {
    let inner = first(row.clone());
    if inner.as_rule() == Rule::columns { inner } else { row.clone() }.into_inner()
}
