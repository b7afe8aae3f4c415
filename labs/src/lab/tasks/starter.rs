//! What a lab's folder holds for its code task: a section of the handout, and the starters.

use itertools::Itertools;

use super::groups::MOST_IF_WRONG;
use super::task::{Kind, Task};
use super::toolchain::{Toolchain, needs_commands, starters_of, where_to_write};
use super::{FOLDER, ID, stubs};
use crate::lab::marking::report::worth;
use crate::lab::prose::wrapped;

pub const COMMANDS: &str = "commands.toml";
/// One program, as the student's code reads it.
pub const SAMPLE: &str = "sample.jsonl";
const GUIDE: &str = include_str!("../../../starters/README.md");

/// What a student is given to begin with in one language.
pub struct Starter {
    pub toolchain: Toolchain,
    /// The file to write in.
    pub file: &'static str,
    pub text: fn(Task) -> String,
    /// What stands in a function that is not written yet.
    pub stub: &'static str,
    /// The name and the text of the file that reads and writes the JSON, which a student need not hand back.
    pub plumbing: (&'static str, &'static str),
    /// How to run it by hand. It builds in `target`, which is no part of the code.
    pub command: &'static str,
}

impl Starter {
    pub const ALL: [&Starter; 4] = [&Starter::PYTHON, &Starter::RUST, &Starter::JAVA, &Starter::CPP];

    pub const PYTHON: Starter = Starter {
        toolchain: Toolchain::Python,
        file: "task.py",
        text: stubs::python,
        stub: "NotImplementedError",
        plumbing: ("ir.py", include_str!("../../../starters/ir.py")),
        command: "python3 task.py",
    };

    pub const RUST: Starter = Starter {
        toolchain: Toolchain::Rust,
        file: "task.rs",
        text: stubs::rust,
        stub: "todo!",
        plumbing: ("ir.rs", include_str!("../../../starters/ir.rs")),
        command: "rustc --edition=2021 --out-dir target task.rs && target/task",
    };

    pub const JAVA: Starter = Starter {
        toolchain: Toolchain::Java,
        file: "Task.java",
        text: stubs::java,
        stub: "NotWritten",
        plumbing: ("Ir.java", include_str!("../../../starters/Ir.java")),
        command: "javac -d target Task.java && java -cp target Task",
    };

    pub const CPP: Starter = Starter {
        toolchain: Toolchain::Cpp,
        file: "task.cpp",
        text: stubs::cpp,
        stub: "NotWritten",
        plumbing: ("ir.hpp", include_str!("../../../starters/ir.hpp")),
        command: "mkdir -p target && c++ -std=c++17 -g -D_GLIBCXX_ASSERTIONS -o target/task task.cpp && target/task",
    };
}

impl Task {
    /// A section of Markdown.
    pub(crate) fn handout(&self, points: f64, offered: &[Toolchain]) -> String {
        let (worth, place) = (worth(points), where_to_write(offered, &format!("{FOLDER}/")));
        let opening = format!(
            "**[{ID}]** ({worth}) {}. Write it {place}; `{FOLDER}/README.md` describes the programs that you are \
             given. `do10 lab check` tries your code on many programs, and shows a small one that it gets wrong.",
            self.brief.title
        );
        let parts = self.parts().iter().map(|part| {
            let ban = if matches!(part.kind, Kind::Cheaper(_)) { " Add no `if`." } else { "" };
            wrapped(&format!("`{}`: {} {}{ban}", part.name, part.asks, part.how), "- ", "  ")
        });
        let groups = format!(
            "The programs come in groups, and code that is wrong in any of them earns at most {}% of the points. The \
             groups are: {}.",
            100.0 * MOST_IF_WRONG,
            self.groups().iter().map(|group| group.name).join("; ")
        );
        let [opening, groups] = [opening, groups].map(|paragraph| wrapped(&paragraph, "", ""));
        format!("## Code task\n\n{opening}\n\n{}\n\n{groups}\n", parts.format("\n"))
    }

    /// Each file's path within the lab's folder, and its contents.
    pub fn starters(&self) -> Vec<(String, String)> {
        self.starters_in(&[])
    }

    /// Only those of the languages that are offered.
    pub(crate) fn starters_in(&self, offered: &[Toolchain]) -> Vec<(String, String)> {
        let mut files = vec![("README.md", guide(offered)), (SAMPLE, self.sample().input())];
        if needs_commands(offered) {
            files.push((COMMANDS, include_str!("../../../starters/commands.toml").into()));
        }
        for Starter { file, text, plumbing, .. } in starters_of(offered) {
            files.extend([(*file, text(*self)), (plumbing.0, plumbing.1.into())]);
        }
        files.into_iter().map(|(name, text)| (format!("{FOLDER}/{name}"), text)).collect()
    }
}

/// The paragraph below its title offers every language, so a course that offers fewer has its own.
fn guide(offered: &[Toolchain]) -> String {
    let (title, usual, rest) = GUIDE.splitn(3, "\n\n").collect_tuple().expect("it has several paragraphs");
    let own = format!(
        "Write the lab's task {}. Then run `do10 lab check`. Your course grades {}, with no packages.",
        where_to_write(offered, ""),
        Toolchain::listed(offered, "and")
    );
    let opening = if offered.is_empty() { usual.into() } else { wrapped(&own, "", "") };
    let commands: String = starters_of(offered).map(|each| format!("{} < {SAMPLE}\n", each.command)).collect();
    let by_hand = if commands.is_empty() {
        format!("`{SAMPLE}` holds one program, to try your code on by hand.")
    } else {
        format!("`{SAMPLE}` holds one program. To try your code on it by hand:\n\n```text\n{commands}```")
    };
    [title, &opening, &by_hand, rest].join("\n\n")
}
