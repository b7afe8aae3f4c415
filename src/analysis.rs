//! Finding and reading the analysis that `--analysis` names.

use std::path::Path;
use std::sync::Arc;

use do10_ir::dataflow::spec::Spec;
use do10_lang::{Diagnostic, Source, notation};
use do10_passes::analysis::own;
use do10_render::views::View;

use crate::built_in::{self, ANALYSES, stem};
use crate::console::diagnose;
use crate::disk::is_same;
use crate::failure::{Failure, Outcome};
use crate::input::read_text;

/// The analysis of this name, if any of these views takes one. `text_of` finds its text.
pub(crate) fn for_views(
    views: &[&View],
    name: Option<&Path>,
    text_of: impl Fn(&Path) -> Outcome<Source>,
) -> Outcome<Option<Arc<Spec>>> {
    match name.filter(|_| views.iter().any(|view| view.options.contains(&"--analysis"))) {
        Some(name) => read(&text_of(name)?).map(Some),
        None if views.iter().any(|view| view.name == own::VIEW) => {
            let (view, names) = (own::VIEW, examples().join(", "));
            Err(Failure::Refused(format!("`{view}` needs --analysis, with a file of your own or an example: {names}")))
        }
        None => Ok(None),
    }
}

/// The text of a file, or else of the example of that name. `folder` is where a file is looked for.
pub(crate) fn text(folder: &Path, name: &Path) -> Outcome<Source> {
    let (path, word) = (folder.join(name), name.to_string_lossy());
    if path.exists() && !path.is_dir() {
        return read_text(&path);
    }
    match built_in::analyses()
        .find(|(file, _)| [*file, stem(file)].iter().any(|known| known.eq_ignore_ascii_case(&word)))
    {
        Some((file, text)) => Ok(Source::new(file, text)),
        None if word == "-" || word.contains(['.', '/', '\\']) => read_text(&path),
        None if path.with_extension(notation::ENDING).is_file() => read_text(&path.with_extension(notation::ENDING)),
        None => Err(Failure::unknown("file or example called", &word, &examples())),
    }
}

fn examples() -> Vec<&'static str> {
    ANALYSES.iter().map(|(file, _)| stem(file)).collect()
}

/// Reads an analysis, and reports its errors and warnings.
fn read(source: &Source) -> Outcome<Arc<Spec>> {
    let reading = notation::read(source).map_err(|errors| Failure::reported(source, &errors))?;
    diagnose(source, &reading.warnings);
    if let Err(fault) = own::check_rules(&reading.spec) {
        let error = Diagnostic::error(fault.rule, fault.to_string()).label("this rule").help(fault.advice);
        return Err(Failure::reported(source, &[error]));
    }
    Ok(Arc::new(reading.spec))
}

/// Refuses to write over the analysis.
pub(crate) fn protect(name: Option<&Path>, output: &Path) -> Outcome {
    if name.is_some_and(|name| is_same(name, output)) {
        return Err(Failure::Refused(format!("{} is the analysis being read; name another file", output.display())));
    }
    Ok(())
}
