//! Splits a file into its main program, modules, subroutines and functions, or finds that it is a fragment.

use std::cell::OnceCell;

use do10_ir::{RoutineKind, Span};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::syntax::{Action, Declaration, Expr, Header, Kind, Name, Statement, UnitKind, Use};

pub(crate) struct Unit {
    pub header: Option<Box<Header>>,
    /// Those between the header and CONTAINS or END, less any interface blocks.
    pub statements: Vec<Statement>,
    /// A fragment has none.
    pub end: Option<Statement>,
    /// Its first statement.
    pub span: Span,
    /// How many units back in the file's list its host is, if it lies within another.
    pub host: Option<usize>,
    /// It only describes a routine, in an interface block.
    pub is_interface: bool,
    /// Each generic name that it declares, with the routines that may be meant.
    pub generics: Vec<(Name, Vec<Name>)>,
    /// What a main program with no header is called.
    unnamed: &'static str,
    /// What its CALL statements name, and its DEALLOCATE statements.
    called: OnceCell<FxHashSet<SmolStr>>,
    deallocated: OnceCell<FxHashSet<SmolStr>>,
}

/// A host, and the routines within it, within which are only interfaces and internal routines.
const DEEPEST: usize = 5;

struct Splitter {
    statements: std::iter::Peekable<std::vec::IntoIter<Statement>>,
    unnamed: &'static str,
}

/// A host comes before all that lies within it, and a module before its users.
pub(crate) fn split(statements: Vec<Statement>) -> Result<Vec<Unit>> {
    if statements.is_empty() {
        return Err(Diagnostic::error(Span::default(), "the file has no statements"));
    }
    let main_is_taken =
        statements.iter().any(|s| matches!(&s.kind, Kind::Header(header) if header.name.text == "main"));
    let unnamed = if main_is_taken { "main__" } else { "main" };
    let (mut splitter, mut families) =
        (Splitter { statements: statements.into_iter().peekable(), unnamed }, Vec::new());
    while splitter.statements.peek().is_some() {
        families.push(splitter.family(0)?);
    }

    let mut mains = families.iter().map(|family| &family[0]).filter(|unit| unit.kind() == UnitKind::Program);
    if let (Some(first), Some(second)) = (mains.next(), mains.next()) {
        return Err(Diagnostic::error(second.span, "this starts a second main program")
            .also(first.end.as_ref().map_or(first.span, |end| end.span), "the first ends here")
            .help("END alone ends a whole routine; a block ends with END IF or END DO"));
    }
    Ok(modules_first(families))
}

/// Modules that use one another in a ring are left in their order, and the USE is reported later.
fn modules_first(mut families: Vec<Vec<Unit>>) -> Vec<Unit> {
    let modules = families.iter().map(|family| &family[0]).filter(|unit| unit.kind() == UnitKind::Module);
    let mut to_come: FxHashSet<SmolStr> = modules.map(Unit::name).collect();
    let mut units = Vec::new();
    loop {
        let before = units.len();
        families.retain_mut(|family| {
            let must_wait = family.iter().flat_map(Unit::uses).any(|it| to_come.contains(&it.module.text));
            if !must_wait {
                to_come.remove(&family[0].name());
                units.append(family);
            }
            must_wait
        });
        if units.len() == before {
            units.extend(families.into_iter().flatten());
            return units;
        }
    }
}

impl Splitter {
    /// The next unit, and all that lie within it.
    fn family(&mut self, depth: usize) -> Result<Vec<Unit>> {
        let span = self.statements.peek().map_or_else(Span::default, |first| first.span);
        if depth > DEEPEST {
            return Err(Diagnostic::error(span, format!("routines and interfaces may lie at most {DEEPEST} deep")));
        }
        let header = self.statements.next_if(|first| matches!(first.kind, Kind::Header(_)));
        let header = header.and_then(|first| if let Kind::Header(header) = first.kind { Some(header) } else { None });
        let (statements, generics, unnamed) = (Vec::new(), Vec::new(), self.unnamed);
        let unit = Unit {
            header,
            statements,
            end: None,
            span,
            host: None,
            is_interface: false,
            generics,
            unnamed,
            called: OnceCell::new(),
            deallocated: OnceCell::new(),
        };
        let mut family = vec![unit];
        while let Some(statement) = self.statements.next() {
            match statement.kind {
                Kind::Header(_) => {
                    return Err(Diagnostic::error(
                        statement.span,
                        "a routine starts before the one above it has ended",
                    )
                    .also(span, "this has no END")
                    .help("put END above this line, or CONTAINS if this routine belongs inside that one"));
                }
                Kind::Interface(generic) => self.interface(&mut family, generic, statement.span, depth)?,
                Kind::EndInterface => return Err(Diagnostic::error(statement.span, "this ends no INTERFACE")),
                Kind::Contains => self.contained(&mut family, statement.span, depth)?,
                Kind::End(_) => {
                    family[0].end = Some(statement);
                    break;
                }
                _ => family[0].statements.push(statement),
            }
        }
        family[0].check_end(family.len() > 1)?;
        Ok(family)
    }

    fn contained(&mut self, family: &mut Vec<Unit>, contains: Span, depth: usize) -> Result<()> {
        while self.at_routine() {
            let member = self.adopt(family, depth)?;
            if family[0].kind() != UnitKind::Module && family[member + 1..].iter().any(|unit| !unit.is_interface) {
                return Err(Diagnostic::error(family[member].span, "an internal routine cannot contain others"));
            }
        }
        match self.statements.peek() {
            Some(next) if !matches!(next.kind, Kind::End(_)) => {
                Err(Diagnostic::error(next.span, "only subroutines and functions may follow CONTAINS")
                    .also(contains, "move it above this"))
            }
            _ => Ok(()),
        }
    }

    fn interface(&mut self, family: &mut Vec<Unit>, generic: Option<Name>, start: Span, depth: usize) -> Result<()> {
        let mut specifics = Vec::new();
        loop {
            if self.at_routine() {
                let member = self.adopt(family, depth)?;
                family[member].is_interface = true;
                specifics.extend(family[member].header.as_ref().map(|header| header.name.clone()));
                continue;
            }
            match self.statements.next().map(|statement| statement.kind) {
                Some(Kind::Declaration(Declaration::Specifics(names))) => specifics.extend(names),
                Some(Kind::Declaration(Declaration::Entities(None, _, entities))) if generic.is_some() => {
                    specifics.extend(entities.into_iter().map(|entity| entity.name));
                }
                Some(Kind::EndInterface) => break,
                _ => return Err(Diagnostic::error(start, "this INTERFACE is never closed").help("add END INTERFACE")),
            }
        }
        family[0].generics.extend(generic.map(|name| (name, specifics)));
        Ok(())
    }

    fn at_routine(&mut self) -> bool {
        matches!(self.statements.peek().map(|next| &next.kind),
            Some(Kind::Header(header)) if matches!(header.kind, UnitKind::Subroutine | UnitKind::Function))
    }

    /// Reads a routine into its host's family, and says where it is.
    fn adopt(&mut self, family: &mut Vec<Unit>, depth: usize) -> Result<usize> {
        let member = family.len();
        family.extend(self.family(depth + 1)?);
        family[member].host = Some(member);
        Ok(member)
    }
}

impl Unit {
    fn check_end(&self, is_host: bool) -> Result<()> {
        let (span, keyword) = (self.span, self.kind().keyword());
        match self.end.as_ref().map(|end| (end, &end.kind)) {
            None if self.header.is_some() || is_host => {
                Err(Diagnostic::error(span, format!("this {keyword} has no END")).help("add END as its last line"))
            }
            Some((end, Kind::End(Some(ended)))) if *ended != self.kind() => {
                Err(Diagnostic::error(end.span, format!("END {} cannot end a {keyword}", ended.keyword()))
                    .also(span, "it starts here"))
            }
            Some((Statement { construct: Some(name), .. }, _)) if name.text != self.name() => {
                Err(Diagnostic::error(name.span, format!("this ends `{}`, not `{name}`", self.name()))
                    .also(span, "it starts here"))
            }
            _ => Ok(()),
        }
    }

    fn uses(&self) -> impl Iterator<Item = &Use> {
        self.statements.iter().map_while(|statement| match &statement.kind {
            Kind::Declaration(Declaration::Use(usage)) => Some(usage),
            _ => None,
        })
    }

    /// Whether a CALL statement names it.
    pub(crate) fn calls(&self, name: &Name) -> bool {
        let callee = |statement: &Statement| {
            let statement = if let Kind::Action(Action::If(_, then)) = &statement.kind { then } else { statement };
            if let Kind::Action(Action::Call(called, _)) = &statement.kind { Some(called.text.clone()) } else { None }
        };
        self.called.get_or_init(|| self.statements.iter().filter_map(callee).collect()).contains(&name.text)
    }

    pub(crate) fn deallocates(&self, array: &Name) -> bool {
        let find_all = || {
            let mut names = FxHashSet::default();
            for statement in &self.statements {
                if let Kind::Action(Action::Deallocate(list)) = &statement.kind {
                    names.extend(list.iter().filter_map(Expr::reference).map(|(name, _)| name.text.clone()));
                }
            }
            names
        };
        self.deallocated.get_or_init(find_all).contains(&array.text)
    }

    pub(super) fn kind(&self) -> UnitKind {
        self.header.as_ref().map_or(UnitKind::Program, |header| header.kind)
    }

    pub(super) fn name(&self) -> SmolStr {
        self.header.as_ref().map_or_else(|| self.unnamed.into(), |header| header.name.text.clone())
    }

    pub(crate) fn name_span(&self) -> Span {
        self.header.as_ref().map_or(self.span, |header| header.name.span)
    }

    pub(crate) fn params(&self) -> &[Name] {
        self.header.as_ref().map_or(&[], |header| &header.params)
    }

    pub(crate) fn routine_kind(&self) -> RoutineKind {
        match self.kind() {
            UnitKind::Program if self.is_fragment() => RoutineKind::Fragment,
            UnitKind::Program => RoutineKind::Main,
            _ => RoutineKind::Subprogram,
        }
    }

    /// Whether it becomes a routine of the program.
    pub(crate) fn has_code(&self) -> bool {
        !self.is_interface && !matches!(self.kind(), UnitKind::BlockData | UnitKind::Module)
    }

    /// Whether each of its variables exists just once.
    pub(crate) fn is_static(&self) -> bool {
        matches!(self.kind(), UnitKind::Program | UnitKind::Module)
    }

    pub(crate) fn is_fragment(&self) -> bool {
        self.end.is_none()
    }

    pub(crate) fn is_recursive(&self) -> bool {
        self.header.as_ref().is_some_and(|header| header.recursive)
    }
}
