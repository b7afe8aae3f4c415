//! The tests that drive the command and the crates together. They are one program, so that an edit costs one link.
//!
//! `cargo test --test all passes::` runs those of one module.

mod analyses;
mod assembly;
mod bril;
mod cache;
mod code;
mod commands;
mod course;
mod equiv;
mod figures;
mod fortran;
mod install;
mod iterations;
mod lab;
mod lab_calls;
mod lab_lattices;
mod lab_machine;
mod lab_nests;
mod lab_programs;
mod lab_ranges;
mod lab_tables;
mod lab_variety;
mod lectures;
mod modern;
mod nests;
mod notation;
mod outputs;
mod passes;
mod pool;
mod random;
mod readers;
mod reasons;
mod reports;
mod run;
mod simulator;
mod slides;
mod spellings;
mod stack;
mod steps;
mod stored;
mod support;
mod tac;
mod unwinding;
mod views;

/// Cargo builds only what is listed above, so a file that was left out would never fail.
#[test]
fn every_file_of_tests_is_listed() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let is_module = path.extension().is_some_and(|ending| ending == "rs") || path.join("mod.rs").exists();
        if is_module && name != "main" {
            assert!(include_str!("main.rs").contains(&format!("\nmod {name};")), "tests/main.rs lacks `mod {name};`");
        }
    }
}
