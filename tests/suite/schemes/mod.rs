//! Tests of schemes.
