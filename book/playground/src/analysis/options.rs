//! The options that a view is given.

use do10_ir::dataflow::{Method, Order, Solver, Widening};
use do10_passes::analysis::Form;
use do10_render::views::{self, Settings, View};

/// `contexts` looks this many calls back at most.
const DEEPEST_CONTEXT: usize = 2;

/// Options as the command spells them, with `=` before a value. Those that the view does not take are passed over.
pub(crate) struct Given<'a> {
    pub view: &'static View,
    pub options: &'a [String],
}

impl Given<'_> {
    /// All that does not depend on the program or its passes.
    pub(crate) fn settings(&self) -> Settings {
        let solver = Solver {
            method: self.choice("--solver", &Method::NAMES).unwrap_or_default(),
            order: self.choice("--order", &Order::NAMES),
            most_rounds: self.number("--rounds").map_or(Solver::MOST_ROUNDS, |n| n.clamp(1, Solver::MOST_ROUNDS)),
        };
        Settings {
            solver,
            bits: self.has("--bits"),
            shade: self.value("--shade").map(String::from),
            per_statement: self.has("--per"),
            steps: self.has("--steps"),
            form: self.choice("--form", &Form::NAMES).unwrap_or_default(),
            facts: self.facts(),
            widening: self.widening(),
            context: self.number("--context").map(|depth| depth.min(DEEPEST_CONTEXT)),
            munch: self.has("--munch"),
            undefined: self.has("--undefined"),
            entry_exit: self.has("--entry-exit"),
            separate_loops: self.has("--separate-loops"),
            ..Settings::default()
        }
    }

    /// The other view whose analysis this one is of.
    pub(crate) fn facts(&self) -> Option<&'static View> {
        views::find(self.value("--facts")?).filter(|view| view.overlays)
    }

    pub(crate) fn has(&self, option: &str) -> bool {
        self.takes(option) && self.options.iter().any(|given| given == option)
    }

    pub(crate) fn value(&self, option: &str) -> Option<&str> {
        let value = self.options.iter().find_map(|given| given.strip_prefix(option)?.strip_prefix('='));
        value.filter(|_| self.takes(option))
    }

    pub(crate) fn takes(&self, option: &str) -> bool {
        self.view.options.contains(&option)
    }

    fn widening(&self) -> Widening {
        if self.has("--no-widening") {
            Widening::Off
        } else if self.has("--no-narrowing") {
            Widening::Only
        } else {
            Widening::ThenNarrowing
        }
    }

    fn number(&self, option: &str) -> Option<usize> {
        self.value(option)?.parse().ok()
    }

    fn choice<T: Copy>(&self, option: &str, names: &[(&str, T)]) -> Option<T> {
        let given = self.value(option)?;
        names.iter().find(|(name, _)| *name == given).map(|&(_, value)| value)
    }
}

/// The options that ask for these settings, for the views that show a lab's method.
pub(crate) fn spelt(settings: &Settings) -> Vec<String> {
    let switches = [
        ("--form=minimal", settings.form == Form::Minimal),
        ("--per", settings.per_statement),
        ("--no-widening", matches!(settings.widening, Widening::Off)),
        ("--no-narrowing", matches!(settings.widening, Widening::Only)),
    ];
    let mut options: Vec<String> =
        switches.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| (*name).into()).collect();
    options.extend(settings.facts.map(|view| format!("--facts={}", view.name)));
    options.extend(settings.context.map(|depth| format!("--context={depth}")));
    options
}
