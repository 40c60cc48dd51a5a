//! The connections that each lane gets, and how long it waits.

use std::time::Duration;

use hookproof_domain::store::Lane;

/// One value for each lane.
pub(super) struct PerLane<T> {
    pub(super) intake: T,
    pub(super) inline: T,
    pub(super) work: T,
    pub(super) report: T,
}

/// One for each group being written, and one for the readiness probe.
const INTAKE_CONNECTIONS: u32 = 5;

impl PerLane<u32> {
    /// The service's share-out of `database.max-connections`. It makes no inline calls.
    pub(super) fn within(max_connections: u32) -> Self {
        let intake = INTAKE_CONNECTIONS.min(max_connections.saturating_sub(2)).max(1);
        let others = max_connections.saturating_sub(intake).max(2);
        let report = (others / 3).max(1);
        Self { intake, inline: others, work: others - report, report }
    }

    /// The limits beside a host's pool of this size.
    pub(super) fn beside(host_connections: u32) -> Self {
        Self { intake: INTAKE_CONNECTIONS, inline: host_connections, work: (host_connections / 2).max(1), report: 2 }
    }
}

impl<T> PerLane<T> {
    pub(super) fn from_fn(make: impl Fn(Lane) -> T) -> Self {
        Self {
            intake: make(Lane::Intake),
            inline: make(Lane::Inline),
            work: make(Lane::Work),
            report: make(Lane::Report),
        }
    }

    pub(super) fn of(&self, lane: Lane) -> &T {
        match lane {
            Lane::Intake => &self.intake,
            Lane::Inline => &self.inline,
            Lane::Work => &self.work,
            Lane::Report => &self.report,
        }
    }

    pub(super) fn all(&self) -> [&T; 4] {
        [&self.intake, &self.inline, &self.work, &self.report]
    }
}

/// How long the lane waits for a connection.
pub(super) fn acquire_timeout(lane: Lane) -> Duration {
    Duration::from_secs(match lane {
        Lane::Intake | Lane::Inline => 4,
        Lane::Work => 15,
        Lane::Report => 120,
    })
}

/// How long the lane waits for a statement.
pub(super) fn patience(lane: Lane) -> Duration {
    Duration::from_secs(match lane {
        Lane::Intake | Lane::Inline => 5,
        Lane::Work => 60,
        Lane::Report => 900,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_service_never_passes_its_limit_and_no_lane_goes_without() {
        for limit in 6..=1000 {
            let PerLane { intake, work, report, .. } = PerLane::within(limit);
            assert_eq!(intake + work + report, limit);
            assert!(intake >= 4 && work >= 1 && report >= 1, "{limit}");
        }
    }
}
