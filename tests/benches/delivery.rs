//! The delivery benchmark.

fn main() {}
