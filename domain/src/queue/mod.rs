//! The queue through which events reach their consumer.
