//! How operands, expressions and statements are spelt. The 3AC reader reads all of it back.

use std::cell::OnceCell;
use std::fmt::{self, Display, Formatter, from_fn};

use itertools::Itertools;

use crate::machine::{Names, Reg, Symbol, symbols};
use crate::{
    Arg, Cfg, Dialect, Expr, Instr, Item, Label, Operand, Phi, Print, Program, Routine, RoutineId, Stmt, StmtId,
    Switch, Test, Type, UnaryOp,
};

/// Spells the parts of one routine as it stands.
pub struct Speller<'a> {
    program: &'a Program,
    routine: &'a Routine,
    /// Only phis need it, and jumps to blocks that have names.
    cfg: OnceCell<Cfg>,
}

/// The type that an argument or output item has unless the listing says otherwise.
pub fn default_type(operand: Type, dialect: Dialect) -> Type {
    match (operand.widened(), dialect) {
        (Type::Integer8, Dialect::Fortran) => Type::Integer,
        (ty, _) => ty,
    }
}

impl<'a> Speller<'a> {
    pub fn new(program: &'a Program, routine: RoutineId) -> Speller<'a> {
        Speller { program, routine: &program[routine], cfg: OnceCell::new() }
    }

    /// A statement without its number.
    pub fn stmt(&self, id: StmtId) -> impl Display {
        from_fn(move |f| self.write_stmt(f, id))
    }

    /// `3. x = y / z`, or for a hidden statement its block and its arrows.
    pub fn numbered(&self, id: StmtId) -> impl Display {
        let id = self.routine.whole_statement(id);
        from_fn(move |f| match &self.routine[id] {
            Stmt { number, .. } if !number.is_hidden() => write!(f, "{number}{} {}", number.stop(), self.stmt(id)),
            Stmt { instr: Instr::Nop, .. } => write!(f, "{}:", self.routine.name_above(id)),
            _ => write!(f, "{} {}", self.routine.name_above(id), self.stmt(id)),
        })
    }

    pub fn operand(&self, operand: Operand) -> impl Display {
        from_fn(move |f| match operand {
            Operand::Var(var) => f.write_str(&self.routine[var].name),
            Operand::Const(value) => value.fmt(f),
            Operand::Addr(var) if self.routine[var].is_scalar() => write!(f, "&{}", self.routine[var].name),
            Operand::Addr(var) => write!(f, "addr({})", self.routine[var].name),
        })
    }

    pub fn expr(&self, expr: Expr) -> impl Display {
        let spelt = |operand| self.operand(operand);
        from_fn(move |f| match expr {
            Expr::Copy(a) => spelt(a).fmt(f),
            // `-5` would read back as a constant.
            Expr::Unary(UnaryOp::Neg, a @ Operand::Const(_)) => write!(f, "-({})", spelt(a)),
            Expr::Unary(UnaryOp::Neg, a) => write!(f, "-{}", spelt(a)),
            Expr::Unary(UnaryOp::Not, a) => write!(f, "not {}", spelt(a)),
            Expr::Unary(op, a) => write!(f, "{}({})", op.spelling(), spelt(a)),
            // `-2 ** n` would look like the negative of a power.
            Expr::Binary(crate::BinaryOp::Pow, a, b) if spelt(a).to_string().starts_with('-') => {
                write!(f, "({}) ** {}", spelt(a), spelt(b))
            }
            Expr::Binary(op, a, b) if op.is_infix() => {
                spelt(a).fmt(f)?;
                [" ", op.spelling(), " "].into_iter().try_for_each(|piece| f.write_str(piece))?;
                spelt(b).fmt(f)
            }
            Expr::Binary(op, a, b) => write!(f, "{}({}, {})", op.spelling(), spelt(a), spelt(b)),
            Expr::Deref(base) => write!(f, "*{}", spelt(base)),
            Expr::Index(base, offset) => self.write_element(f, base, spelt(offset)),
        })
    }

    fn write_element(&self, f: &mut Formatter, base: Operand, offset: impl Display) -> fmt::Result {
        match base {
            Operand::Addr(array) if self.routine[array].is_scalar() => write!(f, "({})[{offset}]", self.operand(base)),
            Operand::Addr(array) => write!(f, "{}[{offset}]", self.routine[array].name),
            _ => write!(f, "{}[{offset}]", self.operand(base)),
        }
    }

    /// A statement's expression, with any addition that is folded into its offset.
    fn write_access(&self, f: &mut Formatter, id: StmtId, expr: Expr) -> fmt::Result {
        if let Expr::Index(base, _) = expr
            && let Some(sum) = self.routine.folded_into(id).and_then(|sum| self.routine[sum].instr.value())
        {
            return self.write_element(f, base, self.expr(sum));
        }
        self.expr(expr).fmt(f)
    }

    pub fn test(&self, test: Test) -> impl Display {
        from_fn(move |f| match test.expr() {
            Some(expr) => self.expr(expr).fmt(f),
            None => f.write_str("?"),
        })
    }

    /// Where a jump goes: the name of a block if they have names, and otherwise the number of a statement.
    pub fn label(&self, label: Label) -> impl Display {
        let Speller { routine, .. } = *self;
        from_fn(move |f| match routine.figure.authors_name(label) {
            Some(name) => f.write_str(name),
            None if routine.figure.has_names() => self.cfg().name(self.cfg().block_at(label)).fmt(f),
            None => routine.target(label).map_or(routine.end_number(), |id| routine[id].number).fmt(f),
        })
    }

    fn cfg(&self) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::new(self.routine))
    }

    fn write_stmt(&self, f: &mut Formatter, id: StmtId) -> fmt::Result {
        let instr = &self.routine[id].instr;
        if let Some(dest) = instr.dest() {
            f.write_str(&self.routine[dest].name)?;
            f.write_str(" = ")?;
        }
        match instr {
            Instr::Assign { value, .. } => self.write_access(f, id, *value),
            Instr::Store { base, offset, value } => {
                self.write_access(f, id, Expr::load(*base, *offset))?;
                write!(f, " = {}", self.operand(*value))
            }
            Instr::Phi(phi) => self.write_phi(f, id, phi),
            Instr::Goto(target) if self.routine.is_hidden(id) => write!(f, "-> {}", self.label(*target)),
            Instr::Choice(targets) => {
                write!(f, "-> {}", targets.iter().map(|&to| self.label(to).to_string()).unique().format(", "))
            }
            Instr::Goto(target) => write!(f, "goto {}", self.label(*target)),
            Instr::Branch(branch) => {
                let word = if branch.when { "if" } else { "ifFalse" };
                let (test, target) = (self.test(branch.test), self.label(branch.target));
                match branch.otherwise.map(|otherwise| self.label(otherwise)) {
                    None => write!(f, "{word} {test} goto {target}"),
                    Some(other) if self.routine.figure.has_arrows => write!(f, "{word} {test} -> {target}, {other}"),
                    Some(other) => write!(f, "{word} {test} goto {target} else goto {other}"),
                }
            }
            Instr::Switch(switch) => self.write_switch(f, switch),
            Instr::Call(call) => {
                let args = call.args.iter().map(|arg| self.arg(*arg)).format(", ");
                write!(f, "call {}({args})", self.program[call.callee].name)
            }
            Instr::Return(Some(value)) => write!(f, "return {}", self.operand(*value)),
            Instr::Return(None) => f.write_str("return"),
            Instr::Stop => f.write_str("stop"),
            Instr::Print(print) => self.write_print(f, print),
            &Instr::Input { ends_line, wanted, operand, .. } => match operand {
                Some(operand) => write!(f, "{}({})", wanted.spelling(ends_line), self.operand(operand)),
                None if wanted == crate::Wanted::Value => f.write_str(wanted.spelling(ends_line)),
                None => write!(f, "{}()", wanted.spelling(ends_line)),
            },
            Instr::Alloc { cells, in_bytes, .. } => {
                write!(f, "{}({})", if *in_bytes { "allocate" } else { "alloc" }, self.operand(*cells))
            }
            Instr::Free(address) => write!(f, "free {}", self.operand(*address)),
            Instr::Nop => f.write_str("nop"),
            Instr::Machine(instruction) => instruction.spelt(self).fmt(f),
        }
    }

    /// `phi(B1: i_1, B3: i_3)`
    fn write_phi(&self, f: &mut Formatter, id: StmtId, phi: &Phi) -> fmt::Result {
        if !self.routine.contains(id) {
            return write!(f, "phi({})", phi.args.iter().map(|&(_, arg)| self.operand(arg)).format(", "));
        }
        let cfg = self.cfg();
        let args = phi.args.iter().map(|&(way, arg)| (cfg.source(cfg.block_of(id), way), arg));
        let args = args.sorted_by_key(|arg| arg.0).dedup_by(|a, b| a.0 == b.0);
        let spelt =
            args.format_with(", ", |(from, arg), f| f(&format_args!("{}: {}", cfg.name(from), self.operand(arg))));
        write!(f, "phi({spelt})")
    }

    /// `switch k (1: goto 5, 2..4: goto 7) else goto 9`
    fn write_switch(&self, f: &mut Formatter, switch: &Switch) -> fmt::Result {
        let cases = switch.cases.iter().format_with(", ", |case, f| {
            let target = self.label(case.target);
            match (case.low, case.high) {
                (low, high) if low == high => f(&format_args!("{low}: goto {target}")),
                (i64::MIN, high) => f(&format_args!("..{high}: goto {target}")),
                (low, i64::MAX) => f(&format_args!("{low}..: goto {target}")),
                (low, high) => f(&format_args!("{low}..{high}: goto {target}")),
            }
        });
        write!(f, "switch {} ({cases}) else goto {}", self.operand(switch.value), self.label(switch.default))
    }

    /// `print format '(i5)', x, 'text', ...`, where the dots mean that the list goes on.
    fn write_print(&self, f: &mut Formatter, print: &Print) -> fmt::Result {
        let quoted = |text: &str| format!("'{}'", text.replace('\'', "''"));
        let format = print.format.iter().map(|format| format!("format {}", quoted(format)));
        let items = print.items.iter().map(|item| match item {
            Item::Value(arg) => self.arg(*arg).to_string(),
            Item::Text(text) => quoted(text),
        });
        let list = format.chain(items).chain(print.continued.then(|| "...".into())).join(", ");
        f.write_str(format!("print {list}").trim_end())
    }

    /// `k`, or `k:integer*8` where the source's type is not the default.
    pub fn arg(&self, arg: Arg) -> impl Display {
        let usual = default_type(arg.value.ty(self.routine), self.program.dialect);
        from_fn(move |f| match self.operand(arg.value) {
            value if arg.ty == usual => value.fmt(f),
            value => write!(f, "{value}:{}", arg.ty),
        })
    }
}

/// A virtual register is `%i`, a jump names a number as in 3AC, and a constant in memory is `=0.5`.
impl Names for Speller<'_> {
    fn write_register(&self, f: &mut Formatter, reg: Reg) -> fmt::Result {
        match reg.var() {
            Some(var) => write!(f, "%{}", self.routine[var].name),
            None => f.write_str(reg.name().unwrap_or_default()),
        }
    }

    fn write_symbol(&self, f: &mut Formatter, symbol: &Symbol) -> fmt::Result {
        match symbol {
            Symbol::Label(label) => self.label(*label).fmt(f),
            Symbol::Routine(id) => f.write_str(&symbols::routine(&self.program[*id])),
            Symbol::Library(name) => f.write_str(name),
            Symbol::Slot(var) => f.write_str(&self.routine[*var].name),
            Symbol::Incoming => f.write_str("arguments"),
            Symbol::Static(var) => f.write_str(&symbols::variable(&self.routine[*var].name)),
            Symbol::Area(area) => f.write_str(&symbols::area(&self.program.areas[*area])),
            Symbol::Real(value) => write!(f, "={value}"),
            Symbol::Text(text) => write!(f, "={text:?}"),
        }
    }
}

/// `1 statement`, `2 statements`.
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}
