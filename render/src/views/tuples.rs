//! Quadruples and triples (Aho et al., sections 6.2.2 and 6.2.3). Both number their rows from 0, and read back.

use do10_ir::text::default_type;
use do10_ir::{
    Arg, BlockId, Branch, EntityRef, Expr, Instr, Item, Label, Operand, RoutineKind, SecondaryMap, StmtId, Storage,
    Test, UnaryOp, VarId,
};
use itertools::Itertools;

use super::{Context, Sheet};
use crate::listing::{header, preamble};
use crate::{Cell, Line, Part, Table};

#[derive(Clone)]
enum Field {
    Blank,
    Text(String),
    /// In a triple, a temporary is the number of the row that computes it.
    Operand(Operand),
    Row(usize),
    /// The first row of a block.
    Target(BlockId),
    /// Fields side by side, with these words between them.
    List(Vec<Field>, &'static str),
}

struct Row {
    op: String,
    fields: [Field; 3],
}

struct Writer<'a> {
    cx: &'a Context<'a>,
    has_results: bool,
    rows: Vec<Row>,
    /// The temporaries that need no name, and the row of each.
    is_nameless: SecondaryMap<VarId, bool>,
    row_of: SecondaryMap<VarId, usize>,
    /// The first row of each block.
    starts: Vec<usize>,
}

pub(super) fn quadruples(cx: &Context) -> Sheet {
    Writer::new(cx, true).sheet()
}

pub(super) fn triples(cx: &Context) -> Sheet {
    Writer::new(cx, false).sheet()
}

impl<'a> Writer<'a> {
    fn new(cx: &'a Context<'a>, has_results: bool) -> Writer<'a> {
        let is_nameless = if has_results { SecondaryMap::new() } else { nameless(cx) };
        let mut writer =
            Writer { cx, has_results, rows: Vec::new(), is_nameless, row_of: SecondaryMap::new(), starts: Vec::new() };
        for block in cx.cfg.nodes() {
            writer.starts.push(writer.rows.len());
            cx.cfg.stmts(block).iter().for_each(|&id| writer.statement(id));
        }
        writer
    }

    /// Like the listing it has no caption, so that all of it reads back.
    fn sheet(&self) -> Sheet {
        let columns = [("at", "#"), ("op", "op"), ("arg1", "arg1"), ("arg2", "arg2"), ("result", "result")];
        let mut table = Table::new(&columns);
        for (nth, Row { op, fields }) in self.rows.iter().enumerate() {
            let cell = |field| Some(self.spelt(field)).filter(|text| !text.is_empty()).map_or(Cell::Empty, Cell::code);
            table.push(
                [Cell::prose(format_args!("({nth})")), Cell::code(op)].into_iter().chain(fields.iter().map(cell)),
            );
        }
        let table = if self.has_results { table } else { table.without(&["result"]) };
        let Context { program, id, routine, is_first, .. } = *self.cx;
        let above = if is_first { preamble(program) } else { Vec::new() }.into_iter().chain(header(program, id));
        let mut parts = vec![Part::Listing(above.map(Line::plain).collect()), Part::Table(table.clone())];
        if routine.kind != RoutineKind::Fragment || program.defined().nth(1).is_some() {
            parts.push(Part::Listing(vec![Line::plain("end")]));
        }
        Sheet::showing("", parts, table)
    }

    fn spelt(&self, field: &Field) -> String {
        match field {
            Field::Blank => String::new(),
            Field::Text(text) => text.clone(),
            Field::Operand(Operand::Var(var)) if self.is_nameless[*var] => format!("({})", self.row_of[*var]),
            Field::Operand(operand) => self.cx.speller.operand(*operand).to_string(),
            Field::Row(row) => format!("({row})"),
            Field::Target(block) => format!("({})", self.starts[block.index()]),
            Field::List(fields, between) => fields.iter().map(|field| self.spelt(field)).join(between),
        }
    }

    fn push(&mut self, op: &str, fields: [Field; 3]) {
        self.rows.push(Row { op: op.into(), fields });
    }

    fn last_row(&self) -> Field {
        Field::Row(self.rows.len() - 1)
    }

    fn statement(&mut self, id: StmtId) {
        use Field::{Blank, Text};
        let cx = self.cx;
        match &cx.routine[id].instr {
            &Instr::Assign { dest, value: Expr::Copy(source) } => {
                self.copy(Field::Operand(dest.into()), Field::Operand(source))
            }
            &Instr::Assign { dest, value } => {
                let (op, operands) = self.operation(value);
                self.compute(op, operands, dest);
            }
            &Instr::Store { base, offset, value } => self.store(base, offset, value),
            Instr::Phi(phi) => {
                let block = cx.cfg.block_of(id);
                let args = phi.args.iter().map(|&(way, arg)| (cx.cfg.source(block, way), arg));
                let args = args.sorted_by_key(|arg| arg.0).dedup_by(|a, b| a.0 == b.0).map(|arg| Field::Operand(arg.1));
                // No copy may come between two phis, so even a triple names what it assigns.
                let (args, dest) = (Field::List(args.collect(), ", "), Field::Operand(phi.dest.into()));
                self.push("phi", if self.has_results { [args, Blank, dest] } else { [args, dest, Blank] });
            }
            Instr::Goto(target) => self.jump("goto", [Blank, Blank], *target),
            // Two rows would make two predecessors of one, and a phi there would lack an argument.
            Instr::Branch(branch) if branch.otherwise.is_some() && cx.cfg.succs(cx.cfg.block_of(id)).all_equal() => {
                self.jump("goto", [Blank, Blank], branch.target);
            }
            Instr::Branch(branch) => self.branch(*branch),
            Instr::Choice(targets) => {
                let (&last, others) = targets.split_last().expect("a choice has targets");
                others.iter().for_each(|&target| self.branch(Branch::new(Test::Open, target)));
                self.jump("goto", [Blank, Blank], last);
            }
            Instr::Switch(switch) => {
                let limit = |n: i64| if n == i64::MIN || n == i64::MAX { String::new() } else { n.to_string() };
                let case = |case: &do10_ir::Case| {
                    let range = [case.low, case.high].into_iter().dedup().map(limit).join("..");
                    Field::List(vec![Text(range), self.target(case.target)], ": goto ")
                };
                let cases = Field::List(switch.cases.iter().map(case).collect(), ", ");
                let (value, default) = (Field::Operand(switch.value), self.target(switch.default));
                let pieces = vec![value, Text(" (".into()), cases, Text(") else goto ".into()), default];
                self.push("switch", [Field::List(pieces, ""), Blank, Blank]);
            }
            Instr::Call(call) => {
                call.args.iter().for_each(|&arg| self.push("param", [argument(cx, arg), Blank, Blank]));
                let operands = [Text(cx.program[call.callee].name.to_string()), Text(call.args.len().to_string())];
                match (call.dest, operands) {
                    (Some(dest), operands) => self.compute("call", operands, dest),
                    (None, [callee, count]) => self.push("call", [callee, count, Blank]),
                }
            }
            Instr::Return(value) => self.push("return", [value.map_or(Blank, Field::Operand), Blank, Blank]),
            Instr::Print(print) => {
                let list = match (lone_item(cx, print), cx.speller.stmt(id).to_string()) {
                    (Some(item), _) => Field::Operand(item),
                    (None, spelt) => Text(spelt.trim_start_matches("print").trim_start().into()),
                };
                self.push("print", [list, Blank, Blank]);
            }
            &Instr::Input { dest, ends_line, wanted, operand } => {
                let dest = dest.map_or(Blank, |dest| Field::Operand(dest.into()));
                let fields = match operand.map(Field::Operand) {
                    operand if self.has_results => [operand.unwrap_or(Blank), Blank, dest],
                    Some(operand) => [operand, dest, Blank],
                    None => [dest, Blank, Blank],
                };
                self.push(wanted.spelling(ends_line), fields);
            }
            &Instr::Alloc { dest, cells, in_bytes } => {
                self.compute(if in_bytes { "allocate" } else { "alloc" }, [Field::Operand(cells), Blank], dest)
            }
            &Instr::Free(address) => self.push("free", [Field::Operand(address), Blank, Blank]),
            Instr::Stop => self.push("stop", [Blank, Blank, Blank]),
            Instr::Nop => self.push("nop", [Blank, Blank, Blank]),
            Instr::Machine(_) => unreachable!("these views are of 3AC"),
        }
    }

    fn operation(&self, value: Expr) -> (&'static str, [Field; 2]) {
        match value {
            Expr::Copy(a) => ("=", [Field::Operand(a), Field::Blank]),
            Expr::Unary(UnaryOp::Neg, a) => ("minus", [Field::Operand(a), Field::Blank]),
            Expr::Unary(op, a) => (op.spelling(), [Field::Operand(a), Field::Blank]),
            Expr::Binary(op, a, b) => (op.spelling(), [a, b].map(Field::Operand)),
            Expr::Deref(base) => ("=*", [Field::Operand(base), Field::Blank]),
            Expr::Index(base, offset) => ("=[]", [self.base(base), Field::Operand(offset)]),
        }
    }

    /// An array goes by its name.
    fn base(&self, base: Operand) -> Field {
        match base {
            Operand::Addr(array) if !self.cx.routine[array].is_scalar() => {
                Field::Text(self.cx.routine[array].name.to_string())
            }
            _ => Field::Operand(base),
        }
    }

    /// A triple's value reaches a variable by a second triple.
    fn compute(&mut self, op: &str, [first, second]: [Field; 2], dest: VarId) {
        self.row_of[dest] = self.rows.len();
        self.push(op, [first, second, Field::Operand(dest.into())]);
        if !self.has_results && !self.is_nameless[dest] {
            self.copy(Field::Operand(dest.into()), self.last_row());
        }
    }

    fn copy(&mut self, place: Field, value: Field) {
        self.push("=", if self.has_results { [value, Field::Blank, place] } else { [place, value, Field::Blank] });
    }

    fn store(&mut self, base: Operand, offset: Option<Operand>, value: Operand) {
        let op = if offset.is_some() { "[]=" } else { "*=" };
        let (array, stored) = (offset.map_or(Field::Operand(base), |_| self.base(base)), Field::Operand(value));
        let is_plain = matches!(array, Field::Text(_)) && !value.ty(self.cx.routine).is_address();
        match offset {
            _ if !self.has_results => {
                self.push(op, [array, offset.map_or(Field::Blank, Field::Operand), Field::Blank]);
                self.copy(self.last_row(), stored);
            }
            // Where a pointer is concerned, only this says which field is the array.
            Some(offset) if !is_plain => {
                let element = self.cx.speller.expr(Expr::Index(base, offset)).to_string();
                self.push(op, [stored, Field::Blank, Field::Text(element)]);
            }
            _ => self.push(op, [stored, offset.map_or(Field::Blank, Field::Operand), array]),
        }
    }

    fn branch(&mut self, Branch { test, when, target, otherwise }: Branch) {
        let word = if when { "if" } else { "ifFalse" };
        match test {
            Test::Open => self.jump(word, [Field::Text("?".into()), Field::Blank], target),
            Test::Truth(truth) => self.jump(word, [Field::Operand(truth), Field::Blank], target),
            Test::Compare(op, a, b) if !self.has_results => {
                self.push(op.spelling(), [Field::Operand(a), Field::Operand(b), Field::Blank]);
                self.jump(word, [self.last_row(), Field::Blank], target);
            }
            Test::Compare(op, a, b) => {
                let operands = [a, b].map(Field::Operand);
                match if when { Some(op) } else { op.opposite(a.ty(self.cx.routine)) } {
                    Some(op) => self.jump(&format!("if{}", op.spelling()), operands, target),
                    // A comparison of reals has no opposite, so this jumps over a `goto`.
                    None => {
                        let [a, b] = operands;
                        self.push(&format!("if{}", op.spelling()), [a, b, Field::Row(self.rows.len() + 2)]);
                        self.jump("goto", [Field::Blank, Field::Blank], target);
                    }
                }
            }
        }
        otherwise.into_iter().for_each(|otherwise| self.jump("goto", [Field::Blank, Field::Blank], otherwise));
    }

    /// The target is a quadruple's result, and a triple's last operand.
    fn jump(&mut self, op: &str, [first, second]: [Field; 2], target: Label) {
        let target = self.target(target);
        let fields = match first {
            _ if self.has_results => [first, second, target],
            Field::Blank => [target, Field::Blank, Field::Blank],
            _ => [first, target, Field::Blank],
        };
        self.push(op, fields);
    }

    fn target(&self, label: Label) -> Field {
        Field::Target(self.cx.cfg.block_at(label))
    }
}

fn argument(cx: &Context, arg: Arg) -> Field {
    if is_untyped(cx, arg) { Field::Operand(arg.value) } else { Field::Text(cx.speller.arg(arg).to_string()) }
}

fn is_untyped(cx: &Context, arg: Arg) -> bool {
    arg.ty == default_type(arg.value.ty(cx.routine), cx.program.dialect)
}

/// What a `print` writes, if that is one operand and nothing more.
fn lone_item(cx: &Context, print: &do10_ir::Print) -> Option<Operand> {
    match print.items[..] {
        [Item::Value(arg)] if print.format.is_none() && !print.continued && is_untyped(cx, arg) => Some(arg.value),
        _ => None,
    }
}

/// The temporaries that one operation computes, and that are only ever plain operands.
fn nameless(cx: &Context) -> SecondaryMap<VarId, bool> {
    let (mut assignments, mut needs_name) = (SecondaryMap::<VarId, usize>::new(), SecondaryMap::<VarId, bool>::new());
    let routine = cx.routine;
    routine.params.iter().chain(&routine.inputs).chain(&routine.results).for_each(|&var| needs_name[var] = true);
    for instr in routine.instrs() {
        if let Some(dest) = instr.dest() {
            assignments[dest] += 1;
            needs_name[dest] |=
                matches!(instr, Instr::Assign { value: Expr::Copy(_), .. } | Instr::Input { .. } | Instr::Phi(_));
        }
        let is_spelt_out = match instr {
            Instr::Print(print) => lone_item(cx, print).is_none(),
            Instr::Call(call) => call.args.iter().any(|&arg| !is_untyped(cx, arg)),
            instr => matches!(instr, Instr::Switch(_)),
        };
        instr.each_operand(|operand| match operand {
            Operand::Var(var) => needs_name[var] |= is_spelt_out,
            Operand::Addr(var) => needs_name[var] = true,
            Operand::Const(_) => {}
        });
    }
    let mut nameless = SecondaryMap::new();
    for (var, variable) in routine.vars() {
        nameless[var] =
            variable.temporary && variable.storage == Storage::Local && assignments[var] == 1 && !needs_name[var];
    }
    nameless
}
