//! The file that a student writes in, in each language: a function to fill in for each part of the task.

use itertools::Itertools;

use super::task::{Given, Kind, Part, Rows, Task};
use crate::lab::prose::wrapped;

pub(crate) fn python(task: Task) -> String {
    let function = |part: &Part| {
        let returns = match part.rows() {
            Some(Rows::LineToLines) => "dict[int, set[int]]",
            Some(Rows::LineToNumber) => "dict[int, int]",
            Some(Rows::NameToLines) => "dict[str, set[int]]",
            Some(Rows::NameToNames) => "dict[str, set[str]]",
            Some(Rows::NameToNumber) => "dict[str, int]",
            None => "list[Block]",
        };
        let (name, words) = (part.name, part.comment("    "));
        format!(
            "def {name}(program: Program) -> {returns}:\n    \"\"\"{}\n    \"\"\"\n    raise NotImplementedError\n",
            words.trim_start()
        )
    };
    let gives_blocks = task.parts().iter().any(|part| part.rows().is_none());
    format!(
        "\"\"\"{}\"\"\"\n\nfrom __future__ import annotations\n\nfrom ir import {}\n\n\n{}\n\n\
         if __name__ == \"__main__\":\n    serve({})\n",
        opening(task, "ir.py"),
        if gives_blocks { "Block, Program, serve" } else { "Program, serve" },
        task.parts().iter().map(function).join("\n\n"),
        task.parts().iter().map(|part| part.name).join(", "),
    )
}

pub(crate) fn rust(task: Task) -> String {
    let (given, wrapper) = match task.brief.given {
        Given::Nest | Given::NestAndVectors => ("nest: Nest", "nest_part"),
        Given::Routines => ("routines: Vec<Routine>", "routines_part"),
        _ => ("program: Program", "part"),
    };
    let function = |part: &Part| {
        let returns = match part.rows() {
            Some(Rows::LineToLines) => "BTreeMap<usize, BTreeSet<usize>>",
            Some(Rows::LineToNumber) => "BTreeMap<usize, i64>",
            Some(Rows::NameToLines) => "BTreeMap<String, BTreeSet<usize>>",
            Some(Rows::NameToNames) => "BTreeMap<String, BTreeSet<String>>",
            Some(Rows::NameToNumber) => "BTreeMap<String, i64>",
            None => "Vec<Block>",
        };
        format!("{}\nfn {}({given}) -> {returns} {{\n    todo!()\n}}\n", part.comment("/// "), part.name)
    };
    format!(
        "//! {}\n#![allow(unused)]\n\nmod ir;\n\nuse ir::*;\nuse std::collections::{{BTreeMap, BTreeSet}};\n\n{}\n\
         fn main() {{\n    serve(&[{}]);\n}}\n",
        opening(task, "ir.rs"),
        task.parts().iter().map(function).join("\n"),
        served(task, wrapper, ""),
    )
}

pub(crate) fn java(task: Task) -> String {
    let function = |part: &Part| {
        let returns = match part.rows() {
            Some(Rows::LineToLines) => "Map<Integer, Set<Integer>>",
            Some(Rows::LineToNumber) => "Map<Integer, Long>",
            Some(Rows::NameToLines) => "Map<String, Set<Integer>>",
            Some(Rows::NameToNames) => "Map<String, Set<String>>",
            Some(Rows::NameToNumber) => "Map<String, Long>",
            None => "List<Block>",
        };
        let (name, words) = (part.name, part.comment("    // "));
        format!("{words}\n    static {returns} {name}(Program program) {{\n        throw new NotWritten();\n    }}\n")
    };
    format!(
        "// {}\n\nimport java.util.*;\n\npublic class Task extends Ir {{\n{}\n    \
         public static void main(String[] args) {{\n        serve({});\n    }}\n}}\n",
        opening(task, "Ir.java"),
        task.parts().iter().map(function).join("\n"),
        served(task, "part", "Task::"),
    )
}

pub(crate) fn cpp(task: Task) -> String {
    let function = |part: &Part| {
        let returns = match part.rows() {
            Some(Rows::LineToLines) => "std::map<int, std::set<int>>",
            Some(Rows::LineToNumber) => "std::map<int, long long>",
            Some(Rows::NameToLines) => "std::map<std::string, std::set<int>>",
            Some(Rows::NameToNames) => "std::map<std::string, std::set<std::string>>",
            Some(Rows::NameToNumber) => "std::map<std::string, long long>",
            None => "std::vector<Block>",
        };
        let (name, words) = (part.name, part.comment("// "));
        format!("{words}\n{returns} {name}([[maybe_unused]] Program program) {{\n    throw NotWritten();\n}}\n")
    };
    format!(
        "// {}\n\n#include \"ir.hpp\"\n\n{}\nint main() {{\n    serve({{{}}});\n}}\n",
        opening(task, "ir.hpp"),
        task.parts().iter().map(function).join("\n"),
        served(task, "part", ""),
    )
}

fn opening(task: Task, plumbing: &str) -> String {
    format!("Lab {:02}: {}. See {plumbing} for what a program is made of.", task.lab, task.brief.title)
}

/// Each part's name with its function, which is in this scope.
fn served(task: Task, wrapper: &str, scope: &str) -> String {
    task.parts().iter().map(|Part { name, .. }| format!("{wrapper}(\"{name}\", {scope}{name})")).join(", ")
}

impl Part {
    /// `None` if its answer is a program.
    fn rows(&self) -> Option<Rows> {
        match self.kind {
            Kind::Table { rows, .. } | Kind::Judged { rows, .. } => Some(rows),
            Kind::Translation | Kind::Cheaper(_) | Kind::Reshaped { .. } | Kind::Fastest => None,
        }
    }

    fn comment(&self, margin: &str) -> String {
        let returns = if self.rows().is_none() { " Change `program.blocks` as you like, and return them." } else { "" };
        format!(
            "{}\n{}\n{}",
            wrapped(self.asks, margin, margin),
            margin.trim_end(),
            wrapped(&format!("{}{returns}", self.how), margin, margin)
        )
    }
}
