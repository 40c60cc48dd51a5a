//! Tests of observability.
