//! Builds declarations and the headers of routines from their parses.

use super::{Pair, Pairs, Parser, Rule, next, optional};
use crate::Diagnostic;
use crate::fortran::syntax::{
    Attribute, DataSet, Declaration, Entity, Expr, ExprKind, Header, Intent, Kind, Name, Statement, TypeSpec, UnitKind,
    Use,
};
use crate::fortran::{Result, outside};

impl Parser<'_> {
    pub(crate) fn declaration(self, rule: Rule, pairs: Pairs) -> Result<Statement> {
        let each = |rule| pairs.clone().filter(move |pair| pair.as_rule() == rule);
        let entities = || each(Rule::entity).map(|entity| self.entity(entity)).collect::<Result<_>>();
        let names = || each(Rule::name).map(|name| self.name(&name)).collect::<Result<Vec<_>>>();
        let declaration = match rule {
            Rule::contains => return Ok(self.unnamed(Kind::Contains)),
            Rule::interface => return Ok(self.unnamed(Kind::Interface(names()?.pop()))),
            Rule::usage => Declaration::Use(self.usage(pairs)?),
            Rule::naming if self.text().starts_with("import") => Declaration::Import,
            Rule::naming if self.text().starts_with("module") => Declaration::Specifics(names()?),
            Rule::naming => Declaration::Access { is_public: self.text().starts_with("public"), names: names()? },
            Rule::program | Rule::block_data | Rule::module | Rule::routine => {
                return Ok(self.unnamed(Kind::Header(self.header(rule, pairs)?.into())));
            }
            Rule::data => {
                let sets = each(Rule::data_set).map(|set| self.data_set(set));
                return Ok(self.unnamed(Kind::Data(sets.collect::<Result<_>>()?)));
            }
            Rule::declaration => {
                let ty = each(Rule::type_spec).next().map(|ty| self.type_spec(ty)).transpose()?;
                let attributes = each(Rule::attribute).map(|attribute| self.attribute(attribute));
                Declaration::Entities(ty, attributes.flat_map(Result::transpose).collect::<Result<_>>()?, entities()?)
            }
            Rule::parameter => Declaration::Entities(None, vec![Attribute::Parameter], entities()?),
            Rule::save if self.text() == "save" => Declaration::SaveAll,
            // A COMMON block always keeps its values, so naming one here adds nothing.
            Rule::save => Declaration::Entities(None, vec![Attribute::Save], entities()?),
            Rule::common => Declaration::Common(self.common(pairs)?),
            Rule::equivalence => {
                Declaration::Equivalence(each(Rule::list).map(|list| self.list(list)).collect::<Result<_>>()?)
            }
            _ if self.text().starts_with("implicitnone") => Declaration::ImplicitNone,
            _ => Declaration::Implicit(
                each(Rule::implication).map(|pair| self.implication(pair)).collect::<Result<_>>()?,
            ),
        };
        Ok(self.unnamed(Kind::Declaration(declaration)))
    }

    fn header(self, rule: Rule, pairs: Pairs) -> Result<Header> {
        let kind = match rule {
            Rule::program => UnitKind::Program,
            Rule::module => UnitKind::Module,
            _ => UnitKind::BlockData,
        };
        let name = Name { text: "".into(), span: self.whole() };
        let mut header = Header {
            kind,
            name,
            params: Vec::new(),
            recursive: false,
            elemental: false,
            pure: None,
            ty: None,
            result: None,
        };
        for pair in pairs {
            match pair.as_rule() {
                Rule::recursive => header.recursive = true,
                Rule::elemental => header.elemental = true,
                Rule::pure => header.pure = Some(true),
                Rule::impure => header.pure = Some(false),
                Rule::type_spec => header.ty = Some(self.type_spec(pair)?),
                Rule::subroutine => header.kind = UnitKind::Subroutine,
                Rule::function => header.kind = UnitKind::Function,
                Rule::name => header.name = self.name(&pair)?,
                Rule::result => header.result = Some(self.name(&next(&mut pair.into_inner()))?),
                Rule::dummies => {
                    let params = pair.into_inner().map(|param| match param.as_rule() {
                        // The checker refuses it, once it knows where each routine is.
                        Rule::star => Ok(Name { text: "alternate.return".into(), span: self.span(&param) }),
                        _ => self.name(&param),
                    });
                    header.params = params.collect::<Result<_>>()?;
                }
                _ => {}
            }
        }
        if header.kind == UnitKind::Subroutine && (header.ty.is_some() || header.result.is_some()) {
            return Err(
                Diagnostic::error(self.whole(), "a subroutine has no type or result").help("make it a FUNCTION")
            );
        }
        Ok(header)
    }

    fn usage(self, mut pairs: Pairs) -> Result<Use> {
        let (module, is_only) = (self.name(&next(&mut pairs))?, optional(&mut pairs, Rule::only).is_some());
        let mut names = Vec::new();
        while let Some(renaming) = optional(&mut pairs, Rule::renaming) {
            let both = renaming.into_inner().map(|name| self.name(&name)).collect::<Result<Vec<_>>>()?;
            names.push((both[0].clone(), both[both.len() - 1].clone()));
        }
        Ok(Use { module, is_only, names })
    }

    pub(crate) fn type_spec(self, pair: Pair) -> Result<TypeSpec> {
        let mut pairs = pair.into_inner();
        let name = next(&mut pairs);
        let name = Name { text: name.as_str().into(), span: self.span(&name) };
        let is_text = name.text == "character";
        let given = match pairs.next() {
            Some(list) if list.as_rule() == Rule::list && is_text => self.list(list)?,
            Some(list) if list.as_rule() == Rule::list => vec![self.condition(list)?],
            Some(size) => vec![self.size(size)?],
            None => Vec::new(),
        };
        let mut spec = TypeSpec { name, size: None, length: None };
        for entry in given {
            match entry.kind {
                ExprKind::Keyword(keyword) if keyword.0.text == "kind" => spec.size = Some(keyword.1),
                ExprKind::Keyword(keyword) if keyword.0.text == "len" && is_text => spec.length = Some(keyword.1),
                _ if is_text && spec.length.is_none() => spec.length = Some(entry),
                _ => spec.size = Some(entry),
            }
        }
        Ok(spec)
    }

    /// `*8`, or `*(n)`
    fn size(self, pair: Pair) -> Result<Expr> {
        let mut pairs = pair.into_inner();
        optional(&mut pairs, Rule::list).map_or_else(|| self.lone_operand(&mut pairs), |list| self.condition(list))
    }

    fn attribute(self, pair: Pair) -> Result<Option<Attribute>> {
        let (span, text) = (self.span(&pair), pair.as_str());
        let mut pairs = pair.into_inner();
        let word = next(&mut pairs).as_str();
        Ok(Some(match (text, pairs.next()) {
            ("parameter", _) => Attribute::Parameter,
            ("save", _) => Attribute::Save,
            ("external", _) => Attribute::External,
            ("intrinsic", _) => Attribute::Intrinsic,
            ("intent(in)", _) => Attribute::Intent(Intent::In),
            ("intent(out)", _) => Attribute::Intent(Intent::Out),
            ("intent(inout)", _) => Attribute::Intent(Intent::InOut),
            ("allocatable", _) => Attribute::Allocatable,
            ("optional", _) => Attribute::Optional,
            ("public" | "private", _) => Attribute::Access { is_public: text == "public" },
            ("value", _) => Attribute::Value,
            // Every array here is contiguous, a conforming program keeps a protection by itself, and nothing points.
            ("contiguous" | "protected" | "target", _) => return Ok(None),
            (_, Some(list)) if word == "procedure" => match &self.list(list)?[..] {
                [] => Attribute::Procedure(None),
                [only] if let Some((name, None)) = only.reference() => Attribute::Procedure(Some(name)),
                _ => return Err(outside(span, "PROCEDURE statements that do not name an interface")),
            },
            ("procedure", _) => Attribute::Procedure(None),
            // The DIMENSION statement gives each name its own bounds.
            ("dimension", _) => return Ok(None),
            (_, Some(bounds)) if word == "dimension" => Attribute::Dimension(self.list(bounds)?),
            _ if word == "intent" => return Err(Diagnostic::error(span, "an INTENT is IN, OUT or INOUT")),
            _ => return Err(outside(span, &format!("{} variables", text.to_uppercase()))),
        }))
    }

    fn entity(self, pair: Pair) -> Result<Entity> {
        let mut pairs = pair.into_inner();
        Ok(Entity {
            name: self.name(&next(&mut pairs))?,
            dimensions: optional(&mut pairs, Rule::list).map(|list| self.list(list)).transpose()?,
            length: optional(&mut pairs, Rule::size).map(|size| self.size(size)).transpose()?,
            value: pairs.next().map(|value| self.expr(value)).transpose()?,
        })
    }

    fn implication(self, pair: Pair) -> Result<(TypeSpec, Vec<(u8, u8)>)> {
        let mut pairs = pair.into_inner();
        let ty = self.type_spec(next(&mut pairs))?;
        let ranges = pairs.map(|letters| match *letters.as_str().as_bytes() {
            [first, _, last] if first <= last => Ok((first, last)),
            [only] => Ok((only, only)),
            _ => Err(Diagnostic::error(self.span(&letters), "a range of letters must be in alphabetical order")),
        });
        Ok((ty, ranges.collect::<Result<_>>()?))
    }

    fn common(self, mut pairs: Pairs) -> Result<Vec<(Name, Vec<Entity>)>> {
        let mut blocks = Vec::new();
        while optional(&mut pairs, Rule::EOI).is_none() {
            let name = match optional(&mut pairs, Rule::block_name).and_then(|block| block.into_inner().next()) {
                Some(name) => self.name(&name)?,
                None => Name { text: "".into(), span: self.whole() },
            };
            let members = std::iter::from_fn(|| optional(&mut pairs, Rule::entity)).map(|entity| self.entity(entity));
            blocks.push((name, members.collect::<Result<_>>()?));
        }
        Ok(blocks)
    }

    fn data_set(self, pair: Pair) -> Result<DataSet> {
        let mut pairs = pair.into_inner();
        let mut targets = Vec::new();
        while pairs.peek().is_some_and(|pair| pair.as_rule() != Rule::datum) {
            targets.push(self.lone_operand(&mut pairs)?);
        }
        let values = pairs.map(|datum| {
            let mut pairs = datum.into_inner();
            let first = self.lone_operand(&mut pairs)?;
            Ok(if pairs.peek().is_some() { (Some(first), self.lone_operand(&mut pairs)?) } else { (None, first) })
        });
        Ok(DataSet { targets, values: values.collect::<Result<_>>()? })
    }
}
