//! What a course knows before it looks at any work, and the grade that this gives each student.

use do10_labs::lab::tasks::ID as CODE;
use do10_labs::lab::{Kind, Problem};
use do10_render::counted;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::download::HandIn;
use super::import::Import;
use super::issued::Issued;
use super::likeness::Keys;
use super::marker::{Marker, Marking};
use super::marks::Marks;
use super::overrides::{Change, Override};
use super::submission::Refusal;
use super::{Assignment, Grade, Roster, Status};

pub(crate) struct Setting<'a> {
    pub assignment: &'a Assignment,
    pub roster: Roster,
    pub issued: Issued,
    /// For each student who has been handed one.
    pub problems: Vec<Option<Problem>>,
}

impl Setting<'_> {
    pub(crate) fn mark(&self, hand_in: &HandIn, marker: &Marker, keys: &Keys) -> Result<Grade, Refusal> {
        let id = |student: usize| &self.roster.students[student].id;
        if let Some(why) = &hand_in.disputed {
            return Err((Status::Ambiguous, why.clone()));
        }
        let problems =
            hand_in.members.iter().filter_map(|&member| self.problems[member].as_ref()).dedup().collect_vec();
        if problems.is_empty() {
            let why = self.issued.problem(self.assignment, id(hand_in.members[0])).err();
            return Err((Status::Ungraded, why.map(|why| why.to_string()).unwrap_or_default()));
        }
        let Marking { mut grade, sheet, foreign, attempt } = marker.mark(&problems, &hand_in.items)?;
        grade.receipt = hand_in.receipt_at(attempt);

        let paper = grade.questions().filter(|marked| marked.kind == Kind::Paper).map(|marked| marked.score).sum();
        let answered = sheet.and_then(|sheet| keys.answered(&sheet, paper, &hand_in.members, marker));
        let how = match (foreign.map(|variant| keys.owner(variant)), answered) {
            (Some(Some(owner)), _) => format!("it came with the problem of {}", id(owner)),
            (_, Some(owner)) => format!("its sheet answers the problem of {}", id(owner)),
            (Some(None), None) => "it came with another problem".into(),
            (None, None) => return Ok(grade),
        };
        if hand_in.lacks_members {
            return Err((
                Status::Ambiguous,
                format!("{how}, who may be in the same team; list the teams in teams.csv"),
            ));
        }
        grade.likenesses.push(format!("{how}, and was graded against the student's own"));
        Ok(grade)
    }

    /// The ids of the questions that a person marks.
    pub(crate) fn written(&self) -> Vec<&str> {
        self.problems.iter().flatten().flat_map(Problem::written).map(|question| &*question.id).unique().collect()
    }

    /// A student's own overrides. A person marks a team's answer once, so a teammate's mark stands in for theirs.
    fn overrides_for<'o>(&self, place: usize, grade: &Grade, all: &'o [Override]) -> Vec<&'o Override> {
        let mut own = all.iter().filter(|each| each.students.contains(&place)).collect_vec();
        let is_teammate = |&other: &usize| grade.teammates.contains(&self.roster.students[other].id);
        for marked in grade.pending() {
            let marks_it = |each: &&Override| matches!(&each.change, Change::Question(id, _) if *id == marked.id);
            if !own.iter().any(marks_it) {
                own.extend(all.iter().filter(marks_it).find(|each| each.students.iter().any(is_teammate)));
            }
        }
        own
    }

    /// A grade for each student of the roster.
    pub(crate) fn adjusted(&self, mut marks: Marks, overrides: &[Override], import: &Import) -> Vec<Grade> {
        let mut grades = Vec::new();
        for (place, student) in self.roster.students.iter().enumerate() {
            let problem = self.problems[place].as_ref();
            let nothing =
                if problem.is_some() { "nothing was handed in" } else { "nothing was handed out or handed in" };
            let mut grade =
                marks.grades.remove(&student.id).unwrap_or_else(|| Grade::refused((Status::Missing, nothing.into())));
            grade.student = student.clone();
            if let Some(problem) = problem {
                grade.reweigh(&asked(problem));
            }
            grade.doubt(&marks.strays);
            if let Some(why) = import.against_zero(place).filter(|_| grade.status == Status::Missing) {
                (grade.status, grade.notes) = (Status::Ambiguous, vec![format!("no work was found, but {why}")]);
            }
            let own = self.overrides_for(place, &grade, overrides);
            grade.adjust(&self.assignment.lateness, &own);
            grades.push(grade);
        }
        grades
    }

    pub(crate) fn unknown_lateness(&self, grades: &[Grade]) -> Option<String> {
        let is_unknown = |grade: &&Grade| grade.report.is_some() && grade.adjustments.days_late.is_none();
        let unknown = grades.iter().filter(is_unknown).count();
        (unknown > 0 && self.assignment.lateness.has_deadline())
            .then(|| format!("nothing says when {} handed in, so they count as on time", counted(unknown, "student")))
    }
}

/// A warning for each team whose members do not all have one score.
pub(crate) fn unequal_teams(grades: &[Grade]) -> Vec<String> {
    let team = |grade: &Grade| grade.teammates.iter().chain([&grade.student.id]).cloned().sorted().collect_vec();
    let teams = grades.iter().filter(|grade| !grade.teammates.is_empty()).map(team).unique();
    let by_id: FxHashMap<&String, &Grade> = grades.iter().map(|grade| (&grade.student.id, grade)).collect();
    let mut warnings = Vec::new();
    for ids in teams {
        let members = ids.iter().filter_map(|id| by_id.get(id)).collect_vec();
        if !members.iter().map(|member| member.score()).all_equal() {
            let score = |member: &Grade| member.score().map_or("none".into(), |score| score.to_string());
            let scores = members.iter().map(|member| format!("{} has {}", member.student.id, score(member))).join(", ");
            warnings.push(format!(
                "a team's scores are unequal: {scores}; to override them all, name the team or each member"
            ));
        }
    }
    warnings
}

/// The id and the points of each question of a problem, and of its code.
pub(crate) fn asked(problem: &Problem) -> Vec<(String, f64)> {
    let paper = problem.questions.iter().map(|question| (question.id.clone(), question.points));
    paper.chain(problem.code_task().map(|(_, points)| (CODE.into(), points))).collect()
}
