//! All that can be seen of one run from outside.

use std::io::{self, Write};

use do10_ir::run::{Datum, Ending, Failure, Limits, Observer};

use super::allowance::Cost;
use super::player::Player;

#[derive(Clone)]
pub(crate) struct Transcript {
    pub end: Result<Ending, Failure>,
    pub printed: Vec<u8>,
    /// How many values of the input it left for its caller.
    pub unread: usize,
    pub cost: Cost,
}

impl Transcript {
    /// Makes the run. It is stopped as soon as it has printed more than the run that it is `expected` to match.
    pub(super) fn of(
        player: &mut Player,
        limits: Limits,
        given: &[Datum],
        stdin: &str,
        expected: Option<&Transcript>,
        observer: &mut dyn Observer,
    ) -> Transcript {
        let mut output = Capped { text: Vec::new(), room: expected.map_or(usize::MAX, |run| run.printed.len()) };
        let mut rest = stdin.as_bytes();
        let outcome = player.run(limits, given, &mut rest, &mut output, observer);
        let unread = rest.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).count();
        let cost = Cost::of(player, outcome.executed, &output.text);
        Transcript { end: outcome.end, printed: output.text, unread, cost }
    }
}

impl Default for Transcript {
    fn default() -> Transcript {
        Transcript { end: Ok(Ending::default()), printed: Vec::new(), unread: 0, cost: Cost::default() }
    }
}

struct Capped {
    text: Vec<u8>,
    room: usize,
}

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.text.extend(bytes);
        if self.text.len() > self.room { Err(io::ErrorKind::StorageFull.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
