//! Handing events on: handlers, inline calls, forwarding and pull.

mod admin;
mod axum_host;
mod context;
mod crashes;
mod destination;
mod example;
mod forward;
mod forward_options;
mod forward_proxy;
mod handlers;
mod host;
mod host_faults;
mod host_log;
mod inline;
mod leases;
mod outages;
mod pull;
mod puller;
mod refusals;
mod setup;
mod stranded;
mod verify;
