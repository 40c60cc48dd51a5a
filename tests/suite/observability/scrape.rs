//! A reader of the metrics' text.

use crate::support::*;

pub struct Scrape(pub String);

impl Scrape {
    pub async fn of(server: &Server) -> Self {
        let response = server.admin_get("/metrics").send().await.unwrap();
        assert_eq!(response.status(), 200);
        Self(response.text().await.unwrap())
    }

    /// A scrape that could read the database, which on a busy machine may not be the first.
    pub async fn with_gauges(server: &Server) -> Self {
        let is_up = |scrape: &Self| scrape.value("database_up") == Some(1.);
        eventually("the database to be read", async || Some(Self::of(server).await).filter(is_up)).await
    }

    /// The value of the series that is written as `hookproof_` and `series`.
    pub fn value(&self, series: &str) -> Option<f64> {
        let start = format!("hookproof_{series} ");
        self.0.lines().find_map(|line| line.strip_prefix(&start)).map(|value| value.parse().unwrap())
    }

    /// The value of a metric of the source `recruitment`; `labels` are its others, each after a comma.
    pub fn of_recruitment(&self, metric: &str, labels: &str) -> Option<f64> {
        self.value(&format!(r#"{metric}{{source="recruitment"{labels}}}"#))
    }

    /// The lines of one metric's series.
    pub fn series(&self, metric: &str) -> Vec<&str> {
        let name = format!("hookproof_{metric}");
        self.0
            .lines()
            .filter(|line| line.strip_prefix(&name).is_some_and(|rest| rest.starts_with(['{', ' '])))
            .collect()
    }
}
