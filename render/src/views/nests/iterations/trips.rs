//! The trips of one innermost loop, and a plane cut through them.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::bodies::Body;
use super::inputs::Inputs;
use super::run::{Event, Outcome, run};
use crate::space::{Arrow, Dot, Space};

pub(super) struct Trips {
    /// The DO variables, in the order that the source has them in.
    pub indices: Vec<SmolStr>,
    /// In the order in which they start.
    pub all: Vec<Trip>,
    arrows: BTreeSet<Arrow>,
    is_tiled: bool,
    /// They are the source's own trips, and not those of an unrolled loop.
    pub are_traced: bool,
    pub used: Inputs,
    pub has_guessed: bool,
    /// The scalars that have dependences between trips, but pass no value.
    pub ignored: BTreeSet<SmolStr>,
}

pub(super) struct Trip {
    /// A value for each DO variable.
    pub at: Vec<i64>,
    /// The values of the loops over tiles.
    tile: Vec<i64>,
    /// As `at`, for the first of the trips that are jammed together with it.
    leader: Vec<i64>,
}

/// Which loops are drawn, by their depth in the source, and the value at which each other one is held.
pub(super) struct Plane {
    pub axes: Vec<usize>,
    pub held: Vec<(usize, i64)>,
}

impl Trips {
    /// Those of a body that is, or was made from, that of the source.
    pub(super) fn of(body: &Body, source: &Body, inputs: &Inputs) -> Outcome<Trips> {
        let run = run(body.nest, &body.tops(), inputs)?;
        let indices = indices(body, source).ok_or("its loops are not those of the source")?;
        let offsets = body.offsets(source);
        let (are_traced, offsets) = (offsets.is_some(), offsets.unwrap_or_else(|| body.no_offsets()));
        let trip = |event: &Event| {
            let offset = offsets.get(&std::ptr::from_ref(event.node))?;
            let value = |index: &SmolStr| Some(event.indices.iter().find(|(own, _)| *own == index)?.1);
            let ahead = |index: &SmolStr| offset.iter().find(|(own, _)| own == index).map_or(0, |(_, by)| *by);
            let leader: Vec<i64> = indices.iter().map(value).collect::<Option<_>>()?;
            let at = indices.iter().zip(&leader).map(|(index, value)| value + ahead(index)).collect();
            let tile = event.indices.iter().filter(|(index, _)| body.is_new(index)).map(|(_, value)| *value).collect();
            Some(Trip { at, tile, leader })
        };

        let (mut all, mut known, mut trip_of) = (Vec::new(), FxHashMap::default(), Vec::new());
        for event in &run.events {
            trip_of.push(trip(event).map(|trip| {
                *known.entry(trip.at.clone()).or_insert_with(|| {
                    all.push(trip);
                    all.len() - 1
                })
            }));
        }
        let (own_scalars, mut arrows, mut ignored) = (body.own_scalars(), BTreeSet::new(), BTreeSet::new());
        for link in &run.links {
            let Some((from, to)) = trip_of[link.from].zip(trip_of[link.to]).filter(|(from, to)| from != to) else {
                continue;
            };
            if own_scalars.contains(link.variable) {
                ignored.insert(link.variable.clone());
            } else {
                arrows.insert(Arrow { from, to, kind: link.kind, variable: link.variable.clone() });
            }
        }
        let is_tiled = body.loops().iter().any(|it| body.is_new(&it.index));
        Ok(Trips { indices, all, arrows, is_tiled, are_traced, used: run.used, has_guessed: run.has_guessed, ignored })
    }

    /// How many values the DO variable at this depth takes.
    pub(super) fn extent(&self, depth: usize) -> usize {
        self.all.iter().map(|trip| trip.at[depth]).unique().count()
    }

    /// For each way to choose the axes, outermost first, the first plane that has the most trips.
    pub(super) fn planes(&self) -> Vec<Plane> {
        let depths = 0..self.indices.len();
        let fullest = |axes: Vec<usize>| {
            let held = |trip: &Trip| {
                depths.clone().filter(|depth| !axes.contains(depth)).map(|depth| (depth, trip.at[depth])).collect_vec()
            };
            let counts = self.all.iter().map(held).counts();
            let held = self.all.iter().rev().map(held).max_by_key(|held| counts[held]).unwrap_or_default();
            Plane { axes, held }
        };
        depths.clone().combinations(self.indices.len().min(2)).map(fullest).collect()
    }

    /// The trips in a plane that are wanted, and the dependences among them.
    pub(super) fn cut(&self, plane: &Plane, is_wanted: impl Fn(&[i64]) -> bool) -> Space {
        let along_axes = |values: &[i64]| plane.axes.iter().map(|&depth| values[depth]).collect_vec();
        let (mut dots, mut dot_of, mut groups) = (Vec::new(), vec![None; self.all.len()], Vec::new());
        for (nth, trip) in self.all.iter().enumerate() {
            let at = along_axes(&trip.at);
            if plane.held.iter().all(|&(depth, value)| trip.at[depth] == value) && is_wanted(&at) {
                dot_of[nth] = Some(dots.len());
                dots.push(Dot { at, group: None });
                groups.push(if self.is_tiled { trip.tile.clone() } else { along_axes(&trip.leader) });
            }
        }
        let (sizes, mut numbers) = (groups.iter().counts(), FxHashMap::default());
        for (dot, group) in dots.iter_mut().zip(&groups).filter(|(_, group)| self.is_tiled || sizes[group] > 1) {
            let next = numbers.len();
            dot.group = Some(*numbers.entry(group).or_insert(next));
        }
        let within = |arrow: &Arrow| Some(Arrow { from: dot_of[arrow.from]?, to: dot_of[arrow.to]?, ..arrow.clone() });
        Space {
            caption: String::new(),
            axes: plane.axes.iter().map(|&depth| self.indices[depth].clone()).collect(),
            dots,
            arrows: self.arrows.iter().filter_map(within).collect(),
            is_tiled: self.is_tiled,
        }
    }
}

/// What the source's DO variables are called in a body. A loop that is fused takes the name of the other.
fn indices(body: &Body, source: &Body) -> Option<Vec<SmolStr>> {
    let [new, old] = [body, source].map(|body| body.loops().into_iter().map(|it| it.index.clone()).collect_vec());
    let new = new.into_iter().filter(|index| !body.is_new(index)).collect_vec();
    let is_renamed = old.iter().any(|index| !new.contains(index));
    (new.len() == old.len()).then_some(if is_renamed { new } else { old })
}
