//! Whose work a service has handed over, and so which problem it answers.

use do10_labs::lab::Problem;
use itertools::Itertools;
use serde_json::Value;

use crate::Service;
use crate::bundle::Manifest;
use crate::roster::Directory;
use crate::submission::{Submission, Variant};
use crate::tree::{self, Item};

pub(crate) enum Submitter<'a> {
    /// With the problem of each member of the team.
    Students(Vec<&'a Problem>),
    Staff(&'a Problem),
    /// With the problem on record that came back in the work, if one did.
    Stranger(Option<&'a Problem>),
}

pub(crate) fn identify<'a>(manifest: &'a Manifest, identity: &Value, items: &[Item]) -> Submitter<'a> {
    let own = places(manifest, identity).into_iter().filter_map(|place| manifest.problems.get(place)).collect_vec();
    let trial = manifest.trial.as_ref();
    let passed = trial.filter(|trial| tree::files(items).iter().any(|file| file.name() == trial.pass));
    // PrairieLearn deals a variant to staff as it does to students, so there only the pass tells them apart.
    if let Some(trial) = passed.filter(|_| own.is_empty() || manifest.service == Service::PrairieLearn) {
        return Submitter::Staff(&trial.problem);
    } else if !own.is_empty() {
        return Submitter::Students(own);
    }

    let returned = returned(manifest, items);
    // Only staff can have work graded that is nobody's.
    let is_nobodys = manifest.service == Service::Gradescope && users(identity).next().is_none();
    if let Some(problem) = returned.or(trial.map(|trial| &trial.problem)).filter(|_| is_nobodys) {
        return Submitter::Staff(problem);
    }
    match trial {
        // Where there are no variants, it does not matter who it is.
        Some(trial) if manifest.problems.iter().all(|problem| *problem == trial.problem) => {
            Submitter::Students(vec![&trial.problem])
        }
        _ => Submitter::Stranger(returned),
    }
}

/// The students whom the service names. A name is not enough, since students can change their own.
fn places(manifest: &Manifest, identity: &Value) -> Vec<usize> {
    let directory = Directory::new(&manifest.students);
    let only = |id: &str| directory.with_id(id).into_iter().exactly_one().ok();
    if manifest.service == Service::PrairieLearn {
        return only(&identity["params"]["variant"].to_string()).into_iter().collect();
    }
    let lacks_address = |&place: &usize| !manifest.students[place].has_address();
    let student = |user: &Value| {
        let (address, id) = (user["email"].as_str().unwrap_or_default(), user["sid"].as_str().unwrap_or_default());
        only(address).or_else(|| only(id)).or_else(|| only(address.split_once('@')?.0).filter(lacks_address))
    };
    users(identity).filter_map(student).collect()
}

fn users(identity: &Value) -> impl Iterator<Item = &Value> {
    identity["users"].as_array().into_iter().flatten()
}

fn returned<'a>(manifest: &'a Manifest, items: &[Item]) -> Option<&'a Problem> {
    let returned = Submission::new(items, manifest.problems.first()?.lab().number).ok()?.returned;
    manifest.problems.iter().find(|problem| Variant::of(problem).is_some_and(|variant| returned.contains(&variant)))
}
