//! The forwarding client.
