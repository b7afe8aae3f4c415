//! An analysis applied to one small program.

use do10_ir::dataflow::spec::{Domain, Element, MapSpec, Shape, Spec};
use do10_ir::dataflow::{self, ByStatement};
use do10_ir::{Instr, Operand, StmtId};
use do10_lang::{Language, Options, Source};
use do10_passes::analysis::own::{Own, Refusal};
use do10_render::listing::listing;

use crate::lab::marking::Subject;

pub(super) struct Trial {
    subject: Subject,
    pub rows: Vec<Row>,
}

/// What the analysis says of a statement.
pub(crate) struct Row {
    id: StmtId,
    pub shape: Shape,
    /// The values of what it reads, in order.
    pub operands: Vec<Element>,
    pub result: Option<Element>,
}

/// The rules of an analysis that is known to be a map.
pub(crate) fn map(spec: &Spec) -> &MapSpec {
    let Domain::Map(map) = &spec.domain else { unreachable!("it was checked to be a map") };
    map
}

/// `None` if the text is no program, as much that the shrinker tries is not.
pub(super) fn program(text: &str) -> Option<Subject> {
    let reading =
        do10_lang::read(&Source::new("", text), Language::Tac, &Options { strict: true, ..Options::default() });
    let program = reading.ok()?.program;
    program.entry().map(|_| Subject::of(program))
}

impl Trial {
    pub(super) fn new(spec: &Spec, subject: Subject) -> Result<Trial, Refusal> {
        let Own::Map(analysis) = Own::new(spec, &subject.program, subject.facts())? else {
            unreachable!("it was checked to be a map")
        };
        let (cfg, mut rows) = (subject.cfg(), Vec::new());
        let solution = dataflow::solve(cfg, &analysis);
        for block in cfg.blocks() {
            let ends = solution.within(cfg, block, |id, values| analysis.transfer_stmt(id, values));
            for (&id, [before, _]) in cfg.stmts(block).iter().zip(ends) {
                let (instr, mut operands) = (subject.instr(id), Vec::new());
                instr.each_operand(|operand: Operand| operands.push(analysis.value(operand, &before)));
                let shape = Shape::of_statement(instr);
                let result = shape.dest.map(|_| analysis.assigned(&shape, &before).value);
                rows.push(Row { id, shape, operands, result });
            }
        }
        Ok(Trial { subject, rows })
    }

    /// The values of all that it prints.
    pub(crate) fn printed(&self) -> Vec<Element> {
        let prints = self.rows.iter().filter(|row| matches!(self.subject.instr(row.id), Instr::Print(_)));
        prints.flat_map(|row| row.operands.iter().copied()).collect()
    }

    /// The program, with the value that each line assigns or prints.
    pub(crate) fn annotated(&self, spec: &MapSpec) -> String {
        let text = listing(&self.subject.program);
        let lines = text.lines().skip(text.lines().count() - self.rows.len());
        let width = lines.clone().map(str::len).max().unwrap_or(0);
        let annotate = |(line, row): (&str, &Row)| {
            let is_print = matches!(self.subject.instr(row.id), Instr::Print(_));
            match row.result.or(row.operands.first().copied().filter(|_| is_print)) {
                Some(value) => format!("\n{line:width$}   // {}", spec.lattice.name(value)),
                None => format!("\n{line}"),
            }
        };
        lines.zip(&self.rows).map(annotate).collect()
    }
}
