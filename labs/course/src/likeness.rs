//! Work that looks like someone else's. It is listed for a person to look at, and no mark depends on it.

use do10_labs::lab::Problem;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Grade;
use super::marker::Marker;
use super::parallel::in_parallel;
use super::submission::Variant;

/// How many other variants a sheet is marked against.
const MOST_TRIED: usize = 2;
/// A sheet answers another variant if it earns this share of the points there,
const LEAST_SHARE: f64 = 0.5;
/// and this share more than on its own.
const LEAST_GAIN: f64 = 0.2;

/// Every student's key, by its lines. Marking each sheet against each variant would take a large class hours.
pub(crate) struct Keys<'a> {
    problems: &'a [Option<Problem>],
    variants: Vec<Option<Variant>>,
    students_by_line: FxHashMap<u32, Vec<usize>>,
}

impl<'a> Keys<'a> {
    pub(crate) fn new(problems: &'a [Option<Problem>]) -> Keys<'a> {
        let keys = in_parallel(problems, |problem| problem.as_ref().map(|problem| lines(&problem.key_sheet())));
        let mut students_by_line: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
        for (student, key) in keys.into_iter().enumerate() {
            for line in key.into_iter().flatten() {
                students_by_line.entry(line).or_default().push(student);
            }
        }
        let variants = problems.iter().map(|problem| Variant::of(problem.as_ref()?)).collect();
        Keys { problems, variants, students_by_line }
    }

    pub(crate) fn owner(&self, variant: Variant) -> Option<usize> {
        self.variants.iter().position(|other| *other == Some(variant))
    }

    /// The student whose variant this sheet answers much better than its own, on which it earned `score`.
    pub(crate) fn answered(&self, sheet: &str, score: f64, members: &[usize], marker: &Marker) -> Option<usize> {
        let mut shared = vec![0; self.problems.len()];
        for students in lines(sheet).iter().filter_map(|line| self.students_by_line.get(line)) {
            for &student in students {
                shared[student] += 1;
            }
        }
        let own = members.iter().map(|&member| shared[member]).max()?;
        let likelier = (0..shared.len()).filter(|&student| shared[student] > own);
        likelier.sorted_by_key(|&student| std::cmp::Reverse(shared[student])).take(MOST_TRIED).find(|&student| {
            let report = self.problems[student].as_ref().and_then(|problem| marker.mark_sheet(problem, sheet).ok());
            report.is_some_and(|there| {
                there.score >= (LEAST_SHARE * there.max_score).max(score + LEAST_GAIN * there.max_score)
            })
        })
    }
}

/// A checksum of each line's words, in which their order and the punctuation between them do not count.
fn lines(sheet: &str) -> Vec<u32> {
    let checksum = |line: &str| {
        let words = line.split('#').next()?.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let words = words.map(str::to_lowercase).sorted().join(" ");
        (!words.is_empty()).then(|| crc32fast::hash(words.as_bytes()))
    };
    sheet.lines().filter_map(checksum).unique().collect()
}

/// Sets of students who handed in the same code apart, by their places.
fn same_code(grades: &[Grade]) -> Vec<Vec<usize>> {
    let fingerprints =
        grades.iter().enumerate().filter_map(|(place, grade)| Some((grade.fingerprint.as_ref()?, place)));
    let is_one_team = |places: &[usize]| {
        places[1..].iter().all(|&other| grades[places[0]].teammates.contains(&grades[other].student.id))
    };
    fingerprints.into_group_map().into_values().filter(|places| !is_one_team(places)).sorted().collect()
}

/// Notes who has the same code as another, and gives a line for each likeness of any sort.
pub(crate) fn note_likeness(grades: &mut [Grade]) -> Vec<String> {
    /// How many of the others a student's row names.
    const MOST_NAMED: usize = 10;
    let mut lines = Vec::new();
    for grade in grades.iter() {
        lines.extend(grade.likenesses.iter().map(|how| format!("{}: {how}", grade.student.id)));
    }
    for places in same_code(grades) {
        let ids = places.iter().map(|&place| grades[place].student.id.clone()).collect_vec();
        lines.push(format!("{}: their code is identical", ids.join(", ")));
        for (&place, id) in places.iter().zip(&ids) {
            let others = ids.iter().filter(|&other| other != id).take(MOST_NAMED).join(", ");
            let more = if ids.len() > MOST_NAMED + 1 { " and others" } else { "" };
            let note = format!("the code is identical to that of {others}{more}");
            grades[place].likenesses.push(note);
        }
    }
    lines
}
