//! The analysis that the user has written, and what is wrong with it.

use std::sync::Arc;

use do10_ir::dataflow::spec::Spec;
use do10_ir::{Program, RoutineId};
use do10_lang::{Diagnostic, Source, notation};
use do10_passes::analysis::own::{self, NotMonotone, Own, Refusal};
use do10_passes::analysis::{Analyses, Precision};

#[derive(Default)]
pub(super) struct Rules {
    /// There is none if they have errors.
    pub spec: Option<Arc<Spec>>,
    pub messages: Vec<Diagnostic>,
}

impl Rules {
    #[inline(never)]
    pub(super) fn read(source: &Source) -> Rules {
        let reading = match notation::read(source) {
            Ok(reading) => reading,
            Err(errors) => return Rules { spec: None, messages: errors },
        };
        let mut rules = Rules { spec: None, messages: reading.warnings };
        match own::check_rules(&reading.spec) {
            Ok(()) => rules.spec = Some(Arc::new(reading.spec)),
            Err(fault) => rules.refuse(fault),
        }
        rules
    }

    /// A rule may fail to be monotone only on a statement of this routine. A view says so, but not where the rule is.
    #[inline(never)]
    pub(crate) fn check_on(&mut self, program: &Program, routine: RoutineId, precision: Precision) {
        let Some(spec) = self.spec.clone() else { return };
        let analyses = Analyses::new(program, precision);
        if let Err(Refusal::NotMonotone(fault)) = Own::new(&spec, program, analyses.of(routine)) {
            self.refuse(fault);
        }
    }

    fn refuse(&mut self, fault: NotMonotone) {
        self.spec = None;
        self.messages.insert(0, Diagnostic::error(fault.rule, fault.to_string()).help(fault.advice));
    }
}
