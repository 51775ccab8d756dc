//! The `cribble` program.

fn main() {}
