//! Failover of a MySQL cluster.
