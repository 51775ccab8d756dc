//! The `cribble` program.

use std::process::ExitCode;

/// Parsing makes many small allocations on one thread that another thread frees.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cribble::internals::main()
}
