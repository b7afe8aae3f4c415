//! Where results and messages go.

use std::cell::LazyCell;
use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};

use anstream::{AutoStream, ColorChoice};
use do10_lang::{Diagnostic, Source};
use do10_render::{Part, Terminal};

use crate::failure::Outcome;

/// Standard output, buffered. What goes through [`Write`] is written byte for byte.
pub(crate) struct Console {
    out: BufWriter<StdoutLock<'static>>,
    has_paged: bool,
    terminal: LazyCell<Terminal>,
}

impl Console {
    pub(crate) fn new() -> Console {
        Console {
            out: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
            has_paged: false,
            terminal: LazyCell::new(terminal),
        }
    }

    /// Lays out these parts, an empty line below any before them.
    pub(crate) fn page(&mut self, parts: &[Part]) -> Outcome {
        let gap = if std::mem::replace(&mut self.has_paged, true) { "\n" } else { "" };
        Ok(write!(self, "{gap}{}", self.terminal().page(parts))?)
    }

    pub(crate) fn terminal(&self) -> Terminal {
        *self.terminal
    }
}

/// How to lay out text for whoever is reading. A pipe or a file gets 80 columns, unless `COLUMNS` is set.
fn terminal() -> Terminal {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let width = asked.or_else(|| Some(terminal_size::terminal_size_of(io::stdout())?.0.0.into()));
    // Making the stream is what turns colour on in a Windows console.
    Terminal::new(width.unwrap_or(80), anstream::stdout().current_choice() != ColorChoice::Never)
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.out.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Writes a line to standard error. If that is closed there is nobody to tell.
pub(crate) fn message(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// Writes messages about a program to standard error.
pub(crate) fn diagnose(source: &Source, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        message(diagnostic.render(source, colour).trim_end());
    }
}
