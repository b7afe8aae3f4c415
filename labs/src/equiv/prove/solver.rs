//! Puts one question to z3.

use std::io::Write;
use std::process::{Command, Stdio};

use do10_ir::{Type, Value};
use itertools::Itertools;

use super::Unproved;
use super::terms::{FALSE, Sort, Term, Terms, Unknown, int};
use crate::equiv::trial::{Key, Trial, converted};

/// For each unit of effort, z3's own measure of work, which unlike time is the same on every machine.
const WORK: u64 = 10;

/// Left to choose for itself, z3 4.8 can spend minutes on trivial formulas that mix bit-vectors and functions.
const STRATEGY: &str = "(check-sat-using (then simplify solve-eqs smt))";

pub(super) enum Answer {
    Impossible,
    Example(Trial),
    Unknown,
}

/// Can the goal be true?
pub(crate) fn ask(terms: &Terms, goal: Term, exact: bool, effort: u64, seconds: u32) -> Result<Answer, Unproved> {
    if goal == FALSE {
        return Ok(Answer::Impossible);
    }
    let unknowns = terms.unknowns.iter().unique().collect_vec();
    let work = effort.saturating_mul(WORK).clamp(1, u32::MAX.into());
    let mut script = format!("(set-option :rlimit {work})\n{}(assert {goal})\n{STRATEGY}\n", terms.script(exact));
    for &&(unknown, value) in &unknowns {
        let index = if let Unknown::Element(_, index) | Unknown::Read(index) = unknown { index } else { int(0) };
        script += &format!("(eval {index} :completion true)\n(eval {} :completion true)\n", bits(value));
    }
    let reply = z3(&script, seconds).map_err(|error| Unproved::NoSolver(error.to_string()))?;
    let mut lines = reply.lines();
    match lines.next() {
        Some("sat") => {}
        Some("unsat") => return Ok(Answer::Impossible),
        Some(error) if error.starts_with("(error") && !error.contains("limit") && !error.contains("cancel") => {
            return Err(Unproved::NoSolver(error.into()));
        }
        _ => return Ok(Answer::Unknown),
    }
    let numbers = lines.map_while(|line| u64::from_str_radix(line.strip_prefix("#x")?, 16).ok());
    let fixed = unknowns.iter().zip(numbers.tuples()).map(|(&&(unknown, term), (index, bits))| {
        let key = match unknown {
            Unknown::Scalar(slot) => Key::Scalar(slot),
            Unknown::Element(slot, _) => Key::Element(slot, index as i64),
            Unknown::Read(_) => Key::Read(index as u32),
        };
        let value = match term.sort() {
            Sort::Of(Type::Real) => Value::Real(f32::from_bits(bits as u32)),
            Sort::Of(Type::Double) => Value::Double(f64::from_bits(bits)),
            Sort::Of(ty) | Sort::Array(ty) => converted(Value::Int(bits as i64), ty),
        };
        (key, value)
    });
    Ok(Answer::Example(Trial { fixed: fixed.collect(), ..Trial::default() }))
}

/// A value as a bit-vector, which is all that the reply is then made of.
fn bits(term: Term) -> String {
    match term.sort() {
        Sort::Of(Type::Real) => format!("(ite (fp.isNaN {term}) #x7fc00000 (fp.to_ieee_bv {term}))"),
        Sort::Of(Type::Double) => format!("(ite (fp.isNaN {term}) #x7ff8000000000000 (fp.to_ieee_bv {term}))"),
        Sort::Of(Type::Logical) => format!("(ite {term} #x1 #x0)"),
        _ => term.to_string(),
    }
}

fn z3(script: &str, seconds: u32) -> std::io::Result<String> {
    let mut command = Command::new("z3");
    command.args(["-in", &format!("-T:{seconds}"), "-memory:2000"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut stdin = child.stdin.take().expect("it is piped");
    // It answers while it reads, so the writing must not wait for the reading.
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(script.as_bytes()));
        child.wait_with_output()
    })?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
