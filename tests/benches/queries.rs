//! The queries benchmark.

fn main() {}
