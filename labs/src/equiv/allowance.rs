//! How much time, memory and output a run may take. The other program's share follows from what the original took, so
//! no answer can exhaust the machine, whatever it declares or does.

use do10_ir::machine::Image;
use do10_ir::run::Limits;
use do10_ir::{Program, Variable};

use super::player::Player;

/// How many instructions a statement may well take.
const PER_STATEMENT: u64 = 4;
/// How long the other program may run, beyond a hundred times as long as the original, before it is said to run on.
const PATIENCE: u64 = 20_000_000;
/// The memory that any program may have.
const SPARE_MEMORY: u64 = 32 << 20;
/// A careful run stores some arrays sparsely, which takes this many times the room at most.
const MEMORY_FACTOR: u64 = 16;
const MOST_PRINTED: u64 = 16 << 20;
const MOST_CALLS_IN_PROGRESS: usize = 200_000;

/// What a run of the original took.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub executed: u64,
    memory: u64,
    allocated: u64,
    printed: u64,
}

impl Cost {
    /// Of the player's last run.
    pub(super) fn of(player: &Player, executed: u64, printed: &[u8]) -> Cost {
        let (memory, allocated) = player.memory();
        Cost { executed, memory, allocated, printed: printed.len() as u64 }
    }

    /// What the other program gets in one of the search's many runs. To need more makes it only a suspect.
    pub(crate) fn brisk(self, other: Size) -> Limits {
        let steps = 2000 + 20 * (other.pace * self.executed + other.statements);
        let patient = self.patient();
        let memory = other.bytes.saturating_mul(4).saturating_add(MEMORY_FACTOR * self.memory + 256 * steps);
        let memory = memory.min(patient.memory.into()) as u32;
        Limits { steps, memory, allocation: 20 * self.allocated + 4 * u64::from(memory), ..patient }
    }

    /// What it gets in the run that settles the matter.
    pub(crate) fn patient(self) -> Limits {
        Limits {
            steps: PATIENCE + 100 * self.executed,
            depth: MOST_CALLS_IN_PROGRESS.max(self.executed.min(Limits::default().depth as u64) as usize),
            memory: within_limit(SPARE_MEMORY + MEMORY_FACTOR * self.memory),
            allocation: 16 * SPARE_MEMORY + 100 * self.allocated,
            output: 40_000 + 16 * self.printed,
        }
    }
}

/// How large a program is, and how much memory its declarations need.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub statements: u64,
    bytes: u64,
    /// How many of its steps stand for one statement.
    pub pace: u64,
}

impl Size {
    pub(super) fn of(program: &Program) -> Size {
        let variables = program.routines.values().flat_map(|routine| routine.vars().values());
        let areas = program.areas.values().map(|area| area.bytes);
        let bytes = variables.filter_map(Variable::bytes).chain(areas).fold(0, u64::saturating_add);
        Size { statements: program.size() as u64, bytes, pace: 1 }
    }

    /// Of assembly that has the same declarations.
    pub(crate) fn as_assembly(self, image: &Image) -> Size {
        Size { statements: image.code.len() as u64, pace: PER_STATEMENT, ..self }
    }

    /// What the original gets, if it may run so many statements.
    pub(crate) fn for_original(self, steps: u64) -> Limits {
        let memory = within_limit(self.bytes.saturating_mul(4).saturating_add(256 * steps));
        Limits { steps, memory, allocation: 64 * u64::from(memory), output: MOST_PRINTED, ..Limits::default() }
    }
}

fn within_limit(bytes: u64) -> u32 {
    bytes.min(Limits::default().memory.into()) as u32
}
