//! The example alert rules and the manual name what the service really exposes.

use super::{operator::NO_RETRIES, scrape::Scrape};
use crate::support::*;

async fn scrape_with_consumers() -> Scrape {
    let installation = Installation::new(&Database::sqlite()).settings(format!("{NO_RETRIES}consumers.crm = {{}}"));
    Scrape::with_gauges(&installation.with_admin().serve().await).await
}

#[tokio::test]
async fn every_metric_and_label_value_in_the_alerts_exists_from_the_start() {
    let scrape = scrape_with_consumers().await;
    let rules = std::fs::read_to_string(workspace_root().join("config/alerts.yml")).unwrap();
    let uses: Vec<_> = rules.split("hookproof_").skip(1).collect();
    assert!(uses.len() >= 10);
    for text in uses {
        let (metric, rest) = text.split_at(text.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap());
        let series = scrape.series(metric);
        assert!(!series.is_empty(), "no metric is called {metric}");
        let Some((selector, _)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) else { continue };
        let (label, values) = selector.trim_end_matches('"').split_once('"').unwrap();
        for value in values.split('|') {
            let pair = format!(r#"{}="{value}""#, label.trim_end_matches(['=', '~', '!']));
            assert!(series.iter().any(|line| line.contains(&pair)), "{metric} has no {pair}");
        }
    }
}

#[tokio::test]
async fn the_manual_lists_every_metric() {
    let scrape = scrape_with_consumers().await;
    let manual = std::fs::read_to_string(workspace_root().join("docs/observability.md")).unwrap();
    let metrics: Vec<_> =
        scrape.0.lines().filter_map(|line| line.strip_prefix("# TYPE hookproof_")?.split_once(' ')).collect();
    assert_eq!(metrics.len(), 16);
    for (name, kind) in metrics {
        let suffix = if kind == "counter" { "_total" } else { "" };
        assert!(manual.contains(&format!("| `{name}{suffix}` | {kind} |")), "{name}");
    }
}
