//! What gfortran makes of generated programs.

use std::fs::File;
use std::process::Command;

use do10_labs::generate::Sample;

use crate::support::{Folder, printed_or_complaint};

/// Runs many programs for the price of one compilation. Each becomes a subroutine, and the first line of input says
/// which to call.
pub fn outputs(samples: &[(u64, Sample)]) -> Vec<String> {
    let mut source = String::from("integer*8 seed\nread *, seed\n");
    source.extend(samples.iter().map(|(seed, _)| format!("if (seed == {seed}_8) call p{seed}\n")));
    source += "end\n";
    source.extend(samples.iter().map(|(_, sample)| sample.text.replace("program", "subroutine")));
    let folder = Folder::with("all.f90", source);
    folder.gfortran("all.f90", &["-O0", "-fcheck=bounds", "-ffree-line-length-none", "-ffp-contract=off"]);
    samples.iter().map(|(seed, sample)| folder.run_compiled(&format!("{seed}\n{}", sample.input))).collect()
}

/// Holds one program to the standard, with every check on and a value that shows in whatever was never assigned.
pub fn strict_output(sample: &Sample) -> Result<String, String> {
    let folder = Folder::with("one.f90", &sample.text);
    let flags = "-w -std=f2018 -fcheck=all -finit-integer=77777 -finit-real=nan -finit-character=63 one.f90 -o one";
    printed_or_complaint(Command::new("gfortran").args(flags.split(' ')).current_dir(folder.path()))?;
    let input = File::open(folder.write(".input", &sample.input)).unwrap();
    printed_or_complaint(Command::new(folder.path().join("one")).stdin(input))
}
