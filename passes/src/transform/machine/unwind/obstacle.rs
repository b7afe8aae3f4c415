//! Why a loop of machine code was not unrolled.

use do10_ir::{Editor, StmtId, because};

pub(super) enum Obstacle {
    Scattered,
    Calls,
    NothingToSave,
    TooLong { size: usize, share: usize },
}

impl Obstacle {
    pub(super) fn decline(self, edit: &mut Editor, top: StmtId) {
        match self {
            Obstacle::Scattered => edit.decline(
                top,
                because!(
                    "scattered",
                    "its loop does not run from here down to a single jump back, with no other way in and no foreign \
                     loop between"
                ),
            ),
            Obstacle::Calls => edit.decline(top, because!("calls", "the code of its loop has a call")),
            Obstacle::NothingToSave => edit.decline(
                top,
                because!(
                    "nothing-to-save",
                    "the pass can neither count the trips of its loop, nor put off any step or copy"
                ),
            ),
            Obstacle::TooLong { size, share } => edit.decline(
                top,
                because!(
                    "too-long",
                    "two copies of its loop's {size} instructions would pass the {share} that a loop of this routine is allowed",
                    size,
                    share
                ),
            ),
        }
    }
}
