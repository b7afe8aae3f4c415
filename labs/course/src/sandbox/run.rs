//! What came of running a student's program.

use std::fmt::{self, Display};
use std::process::ExitStatus;

pub(crate) struct Run {
    pub end: End,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Finished,
    Failed(ExitStatus),
    OutOfTime {
        seconds: u64,
    },
    /// It was stopped for doing this.
    Greedy(String),
}

impl Run {
    pub(crate) fn said(&self) -> String {
        [&self.stdout, &self.stderr].map(|bytes| String::from_utf8_lossy(bytes)).concat()
    }
}

impl End {
    pub(crate) const OUT_OF_TIME: &str = "runs out of time";
    pub(crate) const NO_COMMAND: &str = "needs a command that cannot be run";
    const GREEDY: &str = "passes a limit";

    /// Completes "the code …".
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            End::Finished => "finishes",
            End::Failed(status) if matches!(status.code(), Some(126 | 127)) => End::NO_COMMAND,
            End::Failed(_) => "crashes",
            End::OutOfTime { .. } => End::OUT_OF_TIME,
            End::Greedy(_) => End::GREEDY,
        }
    }

    pub(crate) fn is_limit(&self) -> bool {
        End::is_limit_kind(self.kind())
    }

    pub(crate) fn is_limit_kind(kind: &str) -> bool {
        kind == End::OUT_OF_TIME || kind == End::GREEDY
    }
}

impl Display for End {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            End::Finished => f.write_str("finished"),
            End::Failed(_) if self.kind() == End::NO_COMMAND => f.write_str(
                "needs a command that is not installed, or that lies outside the system's folders and so out of a confined \
                 program's reach (on your own machine, try `--unconfined`)",
            ),
            End::Failed(status) => write!(f, "failed with {status}"),
            End::OutOfTime { seconds } => write!(f, "was stopped at its limit of {seconds} s, perhaps in a loop that never ends"),
            End::Greedy(what) => write!(f, "{what}, and was stopped"),
        }
    }
}
