//! `do10 course autograder`

use std::io::Write;
use std::path::PathBuf;

use do10_course::output::Seal;
use do10_course::{Bundling, Service};
use do10_labs::lab::tasks::Toolchain;

use super::{OneLab, write_upload};
use crate::console::{Console, message};
use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    lab: OneLab,
    /// gradescope or prairielearn
    #[arg(long = "for", value_name = "SERVICE")]
    service: Service,
    /// The archive to write
    #[arg(short, long, value_name = "ZIP")]
    out: PathBuf,
    /// A do10 for x86-64 Linux [default: this one, if it is]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// How many variants PrairieLearn deals from
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=1000))]
    variants: u16,
    /// An image for PrairieLearn that has all the course's languages [default: its own, for Python alone]
    #[arg(long, value_name = "NAME")]
    image: Option<String>,
    /// Run students' programs unconfined, where the service cannot confine them
    #[arg(long)]
    unconfined: bool,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let Args { lab, service, out, binary, variants, image, unconfined } = args;
    if image.is_some() && service == Service::Gradescope {
        return Err(Failure::refused(
            "--image is for PrairieLearn; Gradescope installs the `languages` of course.toml",
        ));
    }
    let (course, assignment) = lab.open()?;
    let (binary, image) = (binary.as_deref(), image.as_deref());
    let how = Bundling { service, binary, pool: variants.into(), image, confined: !unconfined };
    let bundle = course.bundle_with(&assignment, &how)?;
    write_upload(&out, &bundle.zip, Seal::ZipComment)?;

    if service == Service::Gradescope && !course.roster()?.has_addresses() {
        message(
            "note: the roster has no email addresses, so each id must be Gradescope's SID or what comes before the @",
        );
    }
    if bundle.offers_more {
        message(
            "note: the handouts offer any language; to offer only those that are graded, set `languages` in [code]",
        );
    }
    for id in &bundle.unmarked {
        message(format_args!("note: its scores leave out `{id}`; mark that with the service's own manual grading"));
    }
    let next = match service {
        Service::Gradescope => {
            "Upload it under Configure Autograder, and give out the folders of `do10 course handouts`."
        }
        Service::PrairieLearn => "Unpack it in your course's questions folder.",
    };
    writeln!(console, "Wrote {}. {next}", out.display())?;
    if !bundle.languages.is_empty() {
        writeln!(console, "It grades code in {}.", Toolchain::listed(&bundle.languages, "and"))?;
    }
    Ok(writeln!(console, "To try it there, submit {} from inside it.", bundle.trial)?)
}
