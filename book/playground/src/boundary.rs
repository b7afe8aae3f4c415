//! What the WebAssembly module exports. The page writes and reads one buffer, which Rust owns throughout.

#![allow(unsafe_code, reason = "no_mangle counts as unsafe; there is no unsafe block")]

use std::cell::{Cell, RefCell};

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static MISSING: Cell<u32> = const { Cell::new(0) };
}

/// Gives the buffer this length, and says where it is.
#[unsafe(no_mangle)]
extern "C" fn do10_buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the request in the buffer with its reply, and says how long that is.
#[unsafe(no_mangle)]
extern "C" fn do10_answer() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = crate::answer(buffer).into_bytes();
        buffer.len()
    })
}

/// The stub of a function that has not been fetched calls this with the number of its part, and then traps.
#[unsafe(no_mangle)]
extern "C" fn do10_miss(part: u32) {
    MISSING.set(part);
}

/// The part that was missed, or 0 if a trap had some other cause.
#[unsafe(no_mangle)]
extern "C" fn do10_missing() -> u32 {
    MISSING.get()
}
