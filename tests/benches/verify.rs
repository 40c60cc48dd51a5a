//! The verify benchmark.

fn main() {}
