//! A source of either form, in free form.

use do10_ir::Span;

use super::text::comment;
use crate::Source;
use crate::fortran::{Form, lines, parse};

pub(crate) fn converted(source: &Source, first_form: Form) -> Result<String, String> {
    let later = source.later.iter().map(|file| (file.start, Form::of(file.language).unwrap_or(first_form)));
    let mut all = String::new();
    for (start, form) in [(0, first_form)].into_iter().chain(later) {
        let (name, range) = source.file(Span::from(start..start));
        let text = source.text[range].trim_end_matches(['\x1a', '\n']);
        let free = if form == Form::Fixed { from_cards(text) } else { format!("{text}\n") };
        if form == Form::Fixed && !reads_alike(text, &free) {
            return Err(format!(
                "{name} relies on fixed form, perhaps by blanks within a name, so it cannot be written in free form"
            ));
        }
        all += &free;
    }
    Ok(all)
}

fn from_cards(text: &str) -> String {
    let mut free: Vec<String> = Vec::new();
    // The line with the last card's code, where that ends, and the quote of the string that it leaves open.
    let (mut last, mut end, mut quote) = (0, 0, None);
    for card in text.lines() {
        let (label, mark, rest) = lines::fields(card);
        if let Some(words) = comment(card, Form::Fixed) {
            let continues_directive = words.starts_with("$omp&");
            if continues_directive && let Some(above) = free.last_mut() {
                above.push('&');
            }
            free.push(format!("!{words}"));
            continue;
        }
        let code = &rest[..rest.len() - lines::beyond_last_column(card).len()];
        if mark.is_none() && label.trim().is_empty() && code.trim().is_empty() {
            free.push(String::new());
            continue;
        }
        if mark.is_some() {
            free[last].insert(end, '&');
        } else {
            quote = None;
        }
        let (code, remark) = match start_of_remark(code, &mut quote) {
            Some(at) => (&code[..at], &rest[at..]),
            None => (code, ""),
        };
        let lead = format!("{:<5}{}", label.replace(' ', ""), if mark.is_some() { '&' } else { ' ' });
        let line = if quote.is_some() { format!("{lead}{code:<66}") } else { format!("{lead}{}", code.trim_end()) };
        (last, end) = (free.len(), line.len());
        free.push(if remark.is_empty() { line } else { format!("{line} {remark}") });
    }
    free.join("\n") + "\n"
}

/// The first `!` outside a string. `quote` is that of the string that is open, before the code and then after it.
fn start_of_remark(code: &str, quote: &mut Option<char>) -> Option<usize> {
    for (at, c) in code.char_indices() {
        match (*quote, c) {
            (Some(open), _) if c == open => *quote = None,
            (None, '\'' | '"') => *quote = Some(c),
            (None, '!') => return Some(at),
            _ => {}
        }
    }
    None
}

/// Whether the two have the same statements, and free form finds no more fault with their blanks than fixed form does.
fn reads_alike(fixed: &str, free: &str) -> bool {
    let statements = |text: &str, form| {
        let mut statements = Vec::new();
        let split = lines::split(text, 0, form, &mut |line| {
            statements.push((line.label.map(|label| label.number), line.text.clone()));
            std::ops::ControlFlow::Continue(())
        });
        split.ok().map(|_| statements)
    };
    let parses = parse::parse(&Source::new("", free), Form::Free, None).is_ok_and(|parsed| !parsed.has_errors());
    parses && statements(fixed, Form::Fixed) == statements(free, Form::Free)
}
