//! A program's text.

use std::ops::Range;

use do10_ir::Span;

use crate::{Diagnostic, Language, limits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// Every line ends in a line feed alone, except perhaps the last.
    pub text: String,
    /// The files of Fortran that follow the first in the text.
    pub(crate) later: Vec<File>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct File {
    name: String,
    pub start: usize,
    pub language: Language,
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Source {
        Source { name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n"), later: Vec::new() }
    }

    /// Adds another file of a Fortran program, such as one with a module that it uses.
    pub fn append(&mut self, other: &Source, language: Language) {
        self.text.push('\n');
        self.later.push(File { name: other.name.clone(), start: self.text.len(), language });
        self.text.push_str(&other.text);
    }

    /// The name of the file that a span starts in, and where that lies in the text.
    pub fn file(&self, span: Span) -> (&str, Range<usize>) {
        let next = self.later.partition_point(|file| file.start <= span.start as usize);
        let end = self.later.get(next).map_or(self.text.len(), |file| file.start - 1);
        self.later[..next].last().map_or((&self.name, 0..end), |file| (&file.name, file.start..end))
    }

    /// Reads UTF-8, or UTF-16 after a byte-order mark. Any other byte becomes U+FFFD, which is harmless in a comment.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Source, Diagnostic> {
        limits::check_file(bytes.len())?;
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        if text.contains('\0') {
            let message = "this is not a text file, or is UTF-16 with no byte-order mark";
            return Err(Diagnostic::error(Span::default(), message).help("save it as plain text in UTF-8"));
        }
        Ok(Source::new(name, &text))
    }

    /// The line of its file, counting from 1, on which a span starts.
    pub fn line(&self, span: Span) -> usize {
        let before = self.text.bytes().take(span.start as usize).skip(self.file(span).1.start);
        1 + before.filter(|&byte| byte == b'\n').count()
    }
}
