//! A view, with its rounds.

use do10_lang::{Diagnostic, fortran};
use do10_render::Part;
use do10_render::views::{self, Make, Settings, Sheet, View};
use serde::{Deserialize, Serialize};

use crate::setup::{Loaded, Recipe, Setup};
use crate::{Reply, shown};

#[derive(Deserialize)]
pub struct Request {
    setup: Setup,
    recipe: Recipe,
    /// Of the pipeline's result, not the original.
    optimised: bool,
    view: String,
    /// As the command spells them.
    options: Vec<String>,
    registers: Option<usize>,
    dark: bool,
}

#[derive(Serialize)]
pub struct Shown {
    caption: shown::Text,
    parts: Vec<shown::Part>,
    rounds: Vec<Vec<shown::Part>>,
    picture: Option<shown::Picture>,
}

impl Request {
    pub fn reply(&self) -> Reply<Shown> {
        let sheet = self.sheet()?;
        let sections: Vec<&[Part]> = sheet.parts.chunk_by(|_, next| !matches!(next, Part::Heading(_))).collect();
        let is_round = |section: &&[Part]| self.has("--steps") && matches!(section[0], Part::Heading(_));
        let (rounds, rest): (Vec<_>, Vec<_>) = sections.into_iter().partition(is_round);
        Ok(Shown {
            caption: shown::text(&sheet.caption),
            parts: shown::parts(&rest.concat()),
            rounds: rounds.into_iter().map(shown::parts).collect(),
            picture: sheet.picture().map(|picture| shown::picture(picture, self.dark)),
        })
    }

    pub fn sheet(&self) -> Reply<Sheet> {
        let view = views::find(&self.view).ok_or_else(|| format!("there is no view `{}`", self.view))?;
        let loaded = self.setup.load()?;
        let (source, language) = (&loaded.source, loaded.language);
        let refusal = |mut errors: Vec<Diagnostic>| errors.swap_remove(0).message;
        match view.make {
            Make::Tokens(make) => Ok(make(&source.text, &fortran::tokens(source, language).map_err(refusal)?)),
            Make::Trees(make) => {
                let trees = fortran::syntax_tree(source, language, self.has("--typed")).map_err(refusal)?;
                let chosen = loaded.program.defined().zip(trees).find(|((id, _), _)| *id == loaded.routine);
                Ok(make(&chosen.ok_or("this routine has no syntax tree")?.1))
            }
            Make::Routine(_) => self.of_routine(view, loaded),
        }
    }

    fn of_routine(&self, view: &View, loaded: Loaded) -> Reply<Sheet> {
        let program = if self.optimised { self.recipe.on_show(&loaded)? } else { loaded.program };
        let settings = Settings {
            per_statement: self.has("--per"),
            steps: self.has("--steps"),
            precision: self.recipe.pipeline()?.precision(),
            registers: self.registers.map(|count| count.max(2)),
            undefined: self.has("--undefined"),
            entry_exit: self.has("--entry-exit"),
            separate_loops: self.has("--separate-loops"),
            ..Settings::default()
        };
        Ok(view.sheets(&program, &[loaded.routine], &settings).pop().ok_or("there is nothing to show")?)
    }

    fn has(&self, option: &str) -> bool {
        views::find(&self.view).is_some_and(|view| view.options.contains(&option))
            && self.options.iter().any(|given| given == option)
    }
}
