//! Handing events on to their consumer.
