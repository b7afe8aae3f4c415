//! The loops that array statements become.

use super::{Context, Sheet};
use crate::{Cell, Line, Part, Table, Text};

pub(super) fn scalarised(cx: &Context) -> Sheet {
    let mut table = Table::new(&[("at", "statement"), ("loops", "loops"), ("reason", "reason")]);
    let mut parts = Vec::new();
    for statement in cx.routine.scalarised.iter().flat_map(|all| all.iter()) {
        let reason = Text::markup(&statement.reasons.join(" "));
        parts.push(Part::Heading(Text::new().code(&statement.written)));
        parts.push(Part::Listing(statement.loops.iter().map(Line::plain).collect()));
        parts.extend((!reason.is_empty()).then(|| Part::Prose(reason.clone())));
        table.push([Cell::code(&statement.written), Cell::list(&statement.loops), reason.into()]);
    }
    let caption = "Each statement on arrays, input and output apart, with the loops that it becomes. A name with a \
                   point, such as `i.1`, is the compiler's own.";
    Sheet::showing(caption, parts, table).or_say("This routine has no statement on arrays.")
}
