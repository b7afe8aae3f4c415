//! `course.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use do10_labs::lab::tasks::{self, ID as CODE};
use do10_labs::lab::{Conventions, Difficulty, LABS, Lab, Problem};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::exercise::{Exercise, MOST_POINTS, is_word};
use super::lateness::{Late, Policy};
use super::{Assignment, Columns, Error, Result, SETTINGS};
use crate::sandbox;

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    pub title: String,
    id_column: Option<String>,
    name_column: Option<String>,
    first_name_column: Option<String>,
    last_name_column: Option<String>,
    email_column: Option<String>,
    team_column: Option<String>,
    #[serde(default)]
    labs: Vec<u8>,
    #[serde(default)]
    difficulty: Difficulty,
    /// Where handouts link to.
    book: Option<String>,
    #[serde(default)]
    conventions: Conventions,
    #[serde(default)]
    pub code: Code,
    /// By assignment, and then by question.
    #[serde(default)]
    points: BTreeMap<String, BTreeMap<String, f64>>,
    #[serde(default)]
    late: Late,
    #[serde(default)]
    assignments: BTreeMap<String, Terms>,
    #[serde(default, rename = "exercise")]
    exercises: Vec<Exercise>,
}

/// How one lab or exercise is handed in and recorded.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
struct Terms {
    /// A date and time of TOML's, or one in quotes.
    deadline: Option<toml::Value>,
    difficulty: Option<Difficulty>,
    teams: Option<bool>,
    gradebook_column: Option<String>,
}

/// What students' programs may use.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Code {
    pub seconds: u64,
    megabytes: u64,
    tools: Vec<PathBuf>,
    /// Those that handouts offer. With none named, they offer all.
    #[serde(skip_serializing)]
    languages: Vec<tasks::Toolchain>,
}

impl Settings {
    pub(crate) fn first_text(title: &str, columns: &Columns) -> String {
        // JSON's strings are TOML's too.
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let points = LABS.iter().map(|lab| {
            let questions = Problem::generate(lab, 0, Conventions::default()).questions.into_iter();
            let code = lab.task().map(|_| format!("{CODE} = {}", tasks::POINTS));
            let points = questions.map(|question| format!("{} = {}", question.id, question.points)).chain(code);
            format!("# {}\n{:02} = {{ {} }}\n", lab.title, lab.number, points.format(", "))
        });
        let Code { seconds, megabytes, .. } = Code::default();
        format!(
            include_str!("course.toml"),
            version = VERSION,
            title = quoted(title),
            columns =
                columns.named().iter().map(|(key, heading)| format!("{key}-column = {}", quoted(heading))).join("\n"),
            labs = LABS.iter().map(|lab| lab.number).join(", "),
            seconds = seconds,
            megabytes = megabytes,
            points = points.collect::<String>(),
        )
    }

    pub(crate) fn parse(text: &str) -> std::result::Result<Settings, String> {
        let unreadable = |error: toml::de::Error| error.to_string().trim_end().to_owned();
        let table: toml::Table = toml::from_str(text).map_err(unreadable)?;
        if table.get("version").and_then(toml::Value::as_integer).is_some_and(|version| version > VERSION.into()) {
            return Err("it was written for a newer do10".into());
        }
        let settings: Settings = toml::from_str(text).map_err(unreadable)?;

        settings.check_assignments()?;
        settings.check_values()?;
        Ok(settings)
    }

    /// Each lab or exercise that is named must exist, and be named once.
    fn check_assignments(&self) -> std::result::Result<(), String> {
        let mut numbers = self.labs.iter().chain(self.exercises.iter().map(|exercise| &exercise.lab));
        if let Some(number) = numbers.find(|&&number| Lab::numbered(number).is_none()) {
            return Err(format!("there is no lab {number}; they run from 1 to {}", LABS.len()));
        }
        let mut names = self.exercises.iter().map(|exercise| &exercise.name);
        if let Some(name) = names.clone().duplicates().next() {
            return Err(format!("two exercises are called `{name}`"));
        }
        if let Some(name) = names.find(|name| !is_word(name)) {
            return Err(format!(
                "an exercise's name is a small letter and then small letters, digits and `-`, and `{name}` is not"
            ));
        }
        self.check_keys("points", self.points.keys().collect())?;
        self.check_keys("assignments", self.assignments.keys().collect())
    }

    /// The keys of a table that has an entry for each lab or exercise.
    fn check_keys(&self, table: &str, keys: Vec<&String>) -> std::result::Result<(), String> {
        let is_assignment = |name: &String| {
            name.parse().ok().and_then(Lab::numbered).is_some()
                || self.exercises.iter().any(|exercise| exercise.name == *name)
        };
        if let Some(name) = keys.iter().find(|name| !is_assignment(name)) {
            return Err(format!("[{table}] names `{name}`, which is neither a lab's number nor an exercise"));
        }
        if let Some(name) = keys.iter().map(|name| canonical(name)).duplicates().next() {
            return Err(format!("[{table}] has lab {name} twice"));
        }
        Ok(())
    }

    fn check_values(&self) -> std::result::Result<(), String> {
        let mut points = self.points.values().flatten();
        if let Some((id, points)) = points.find(|(_, points)| !(0.0..=MOST_POINTS).contains(*points)) {
            return Err(format!("`{id}` is worth {points}, and points run from 0 to {MOST_POINTS}"));
        }
        if !(1..=600).contains(&self.code.seconds) || self.code.megabytes < 32 {
            return Err("in [code], `seconds` runs from 1 to 600, and `megabytes` is at least 32".into());
        }
        if let Some(book) = self.book.as_ref().filter(|book| !is_web_address(book)) {
            return Err(format!("`book` is the address of a web site, starting with https://, and `{book}` is not"));
        }
        if let Some(folder) = self.code.tools.iter().find(|folder| !folder.has_root()) {
            return Err(format!("in [code], each of `tools` is a full path, and {} is not", folder.display()));
        }
        Ok(())
    }

    pub(crate) fn columns(&self) -> Columns {
        Columns {
            id: self.id_column.clone(),
            name: self.name_column.clone(),
            first_name: self.first_name_column.clone(),
            last_name: self.last_name_column.clone(),
            email: self.email_column.clone(),
            team: self.team_column.clone(),
        }
    }

    /// The name that records give a lab or an exercise, if the course sets it.
    pub(crate) fn known(&self, name: &str) -> Option<String> {
        let name = canonical(name);
        let is_lab = name.parse().is_ok_and(|number| self.labs.contains(&number));
        (is_lab || self.exercises.iter().any(|exercise| exercise.name == name)).then_some(name)
    }

    pub(crate) fn assignment(&self, name: &str, dir: &Path) -> Result<Assignment> {
        let name = canonical(name);
        let exercise = self.exercises.iter().find(|exercise| exercise.name == name);
        let number =
            exercise.map(|exercise| exercise.lab).or(name.parse().ok().filter(|number| self.labs.contains(number)));
        let Some(lab) = number.and_then(Lab::numbered) else {
            let all =
                self.labs.iter().map(u8::to_string).chain(self.exercises.iter().map(|exercise| exercise.name.clone()));
            return Err(Error(format!("{SETTINGS} sets no lab or exercise `{name}`; it has {}", all.format(", "))));
        };
        let points = self.points.iter().find(|(key, _)| canonical(key) == name).map(|(_, points)| points.clone());
        let terms = self.assignments.iter().find(|(key, _)| canonical(key) == name).map(|(_, terms)| terms.clone());
        let Terms { deadline, difficulty, teams, gradebook_column } = terms.unwrap_or_default();
        let difficulty = difficulty.unwrap_or(self.difficulty);
        let exercise = exercise.map(|it| it.prepare(lab, dir, self.conventions, difficulty)).transpose()?;
        let deadline = deadline.map(|value| match value {
            toml::Value::Datetime(time) => time.to_string(),
            other => other.as_str().unwrap_or(other.type_str()).into(),
        });
        let lateness =
            Policy::new(&self.late, deadline.as_deref()).map_err(|why| Error(format!("{SETTINGS}: {why}")))?;
        let (conventions, points) = (self.conventions, points.unwrap_or_default());
        let languages = self.code.languages.iter().copied().unique().collect();
        let assignment = Assignment {
            name,
            lab,
            difficulty,
            book: self.book.clone(),
            conventions,
            points,
            exercise,
            languages,
            lateness,
            teams,
            gradebook_column,
        };

        let sample = assignment.variant(0);
        let ids = sample.questions.iter().map(|question| question.id.as_str());
        let ids = ids.chain(lab.task().map(|_| CODE)).collect_vec();
        if let Some(id) = assignment.points.keys().find(|id| !ids.contains(&id.as_str()) && !assignment.leaves_out(id))
        {
            return Err(Error(format!(
                "in {SETTINGS}, {} has no question `{id}`; it has {}",
                assignment.name,
                ids.join(", ")
            )));
        } else if assignment.weighed(sample).questions.is_empty() && assignment.code().is_none() {
            return Err(Error(format!("in {SETTINGS}, no question of {} is worth anything", assignment.name)));
        }
        Ok(assignment)
    }
}

/// It has nothing that would end a link in Markdown.
fn is_web_address(text: &str) -> bool {
    let is_plain = |c: char| !c.is_whitespace() && !c.is_control() && !"<>\\".contains(c);
    (text.starts_with("https://") || text.starts_with("http://")) && text.chars().all(is_plain)
}

/// `5`, `05` and `lab05` are one.
pub(crate) fn canonical(name: &str) -> String {
    name.trim_start_matches("lab").parse::<u8>().map_or(name.into(), |number| format!("{number:02}"))
}

impl Code {
    pub(crate) fn sandbox(&self, confined: bool, hidden: Vec<PathBuf>) -> sandbox::Settings {
        sandbox::Settings {
            confined,
            seconds: self.seconds,
            megabytes: self.megabytes,
            hidden,
            tools: self.tools.clone(),
        }
    }
}

impl Default for Code {
    fn default() -> Code {
        let sandbox::Settings { seconds, megabytes, tools, .. } = sandbox::Settings::default();
        Code { seconds, megabytes, tools, languages: Vec::new() }
    }
}
