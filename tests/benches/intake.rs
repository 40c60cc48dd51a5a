//! The intake benchmark.

fn main() {}
