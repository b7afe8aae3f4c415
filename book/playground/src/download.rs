//! Files to take away.

use do10_render::Graph;
use do10_render::format::dot;
use do10_render::listing::listing;
use serde::Deserialize;

use crate::{Reply, analysis, timeline};

/// Each holds the request for what is on show.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Request {
    Svg(timeline::Request),
    Dot(timeline::Request),
    Listing(timeline::Request),
    Fortran(timeline::Request),
    ViewSvg(analysis::Request),
    ViewDot(analysis::Request),
}

impl Request {
    #[inline(never)]
    pub(crate) fn reply(&self) -> Reply {
        const NO_GRAPH: &str = "this analysis has no graph";
        let text = match self {
            Request::Svg(step) => step.figure()?.picture().map_err(|why| why.to_string())?.svg(),
            Request::Dot(step) => dot::graph(&step.figure()?.into_graph()),
            Request::Listing(step) => {
                let mut program = step.setup.load()?.program;
                step.recipe.with_levels(false)?.short_of_machine().run(&mut program);
                listing(&program)
            }
            Request::Fortran(step) => {
                let program = step.setup.load()?.program;
                let origin = program.origin.as_ref().ok_or("only Fortran can be written as Fortran")?;
                let (found, _) = step.recipe.pipeline()?.transform_nests(&program);
                origin.fortran(&found.nests)?
            }
            Request::ViewSvg(view) => view.sheet()?.picture().ok_or(NO_GRAPH)?.map_err(|why| why.to_string())?.svg(),
            Request::ViewDot(view) => dot::graph(&Graph::together(view.sheet()?.graphs().ok_or(NO_GRAPH)?)),
        };
        Ok(text.into())
    }
}
