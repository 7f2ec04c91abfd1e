//! The report as a person reads it.

use lookaside_core::measure::Cause;
use lookaside_core::node::MOST_GROUPS;
use lookaside_core::scenario::TotalBy;
use lookaside_core::words::{compact, counted, duration, grouped, measure, percent, times};
use lookaside_core::{Figures, Part, Report, Scenario};

use crate::table;

/// A measure's label, its name in the report, and how to write it.
type Measure = (&'static str, &'static str, fn(f64) -> String);

const HIGHER_IS_BETTER: [Measure; 2] =
    [("Hit rate", "hit_rate", percent), ("Served without the database", "served_without_db_rate", percent)];

const LOWER_IS_BETTER: [Measure; 13] = [
    ("Stale reads", "stale_rate", percent),
    ("Age of stale reads, mean", "mean_stale_age_ms", duration),
    ("Writers who missed their own write", "missed_own_write_rate", percent),
    ("Failed reads", "failed_rate", percent),
    ("Failed writes", "failed_write_rate", percent),
    ("Read latency, p50", "p50_read_ms", duration),
    ("Read latency, p99", "p99_read_ms", duration),
    ("Database reads a second", "db_reads_per_s", compact),
    ("Database writes a second", "db_writes_per_s", compact),
    ("Database load against capacity", "db_load", times),
    ("Queries queued (at the end)", "db_queue", compact),
    ("Stale items in caches (at the end)", "stale_items", compact),
    ("Replication lag (at the end)", "replication_lag_ms", duration),
];

const OF_COUNTER: [Measure; 10] = [
    ("Dropped a second", "dropped_per_s", compact),
    ("Conflicts a second", "conflicts_per_s", compact),
    ("CAS refusals a second", "cas_refusals_per_s", compact),
    ("Shards (at the end)", "shards", whole),
    ("Query behind the true total (at the end)", "query_gap", whole),
    ("Cache behind the true total (at the end)", "cached_gap", whole),
    ("Readers' error, mean", "mean_read_error", compact),
    ("Failed reads", "failed_rate", percent),
    ("Read latency, mean", "mean_read_ms", duration),
    ("Entities for each read", "entities_per_read", compact),
];

fn whole(count: f64) -> String {
    format!("{}{}", if count < 0.0 { "-" } else { "" }, grouped(count.abs() as u64))
}

const BY_PART: [Measure; 7] = [
    ("reads", "reads", compact),
    ("hit rate", "hit_rate", percent),
    ("stale", "stale_rate", percent),
    ("failed", "failed_rate", percent),
    ("p99", "p99_read_ms", duration),
    ("DB reads/s", "db_reads_per_s", compact),
    ("DB load", "db_load", times),
];

pub fn write(title: &str, scenario: &Scenario, report: &Report) -> String {
    let sections = if scenario.is_counter {
        vec![ledger(title, scenario, report), events(scenario), measures(report, &[], &OF_COUNTER)]
    } else {
        let measures = measures(report, &HIGHER_IS_BETTER, &LOWER_IS_BETTER);
        vec![
            heading(title, scenario, report),
            events(scenario),
            answers(scenario, report),
            measures,
            causes(report),
            parts(report),
        ]
    };
    let sections: Vec<String> = sections.into_iter().filter(|section| !section.is_empty()).collect();
    format!("{}\nDigest {}\n", sections.join("\n"), report.digest)
}

fn heading(title: &str, scenario: &Scenario, report: &Report) -> String {
    let topology = scenario.topology;
    format!(
        "{}\n{} of {} of {} and {}\n{} and {} in {}, seed {}\n",
        title,
        counted(topology.regions as usize, "region"),
        counted(topology.clusters as usize, "cluster"),
        counted(topology.cache_servers as usize, "cache server"),
        counted(topology.db_shards as usize, "database shard"),
        grouped(report.summary["reads"] as u64) + " reads",
        grouped(report.summary["writes"] as u64) + " writes",
        scenario.duration,
        scenario.seed,
    )
}

fn ledger(title: &str, scenario: &Scenario, report: &Report) -> String {
    let counter = scenario.counter;
    let spans_too_many_groups = matches!(counter.total_by, TotalBy::Transaction | TotalBy::AncestorQueries)
        && !counter.one_parent
        && report.summary["shards"] > MOST_GROUPS as f64;
    let count = |name| whole(report.summary[name]);
    format!(
        "{title}\nA sharded counter, run for {}, seed {}\n\
         Increments: {} committed ({} a second), {} dropped, {} in flight\n\
         The shards add up to {}: {} were counted twice, and {} lost\n",
        scenario.duration,
        scenario.seed,
        count("committed"),
        compact(report.summary["commits_per_s"]),
        count("dropped"),
        count("in_flight"),
        count("shard_sum"),
        count("counted_twice"),
        count("lost"),
    ) + if spans_too_many_groups {
        "A transaction spans at most five entity groups, so every total is refused\n"
    } else {
        ""
    }
}

fn events(scenario: &Scenario) -> String {
    let rows = scenario.events.iter().map(|(at, action)| {
        let late = if *at >= scenario.duration { " (not reached: the run had ended)" } else { "" };
        vec![format!("At {at}"), format!("{action}{late}")]
    });
    table::aligned(&rows.collect::<Vec<_>>(), 2)
}

fn measures(report: &Report, higher_is_better: &[Measure], lower_is_better: &[Measure]) -> String {
    let row = |&(label, name, write): &Measure, sign: f64| {
        let with_reads = report.series.iter().filter(|row| sign > 0.0 || row["reads"] > 0.0);
        let worst = with_reads.rev().max_by(|a, b| (sign * a[name].abs()).total_cmp(&(sign * b[name].abs())));
        let worst = worst.filter(|worst| worst[name] != report.summary[name]);
        let mut cells = vec![label.into(), write(report.summary[name])];
        cells.extend(
            worst.into_iter().flat_map(|worst| [write(worst[name]), format!("at {}s", worst["t_s"])]),
        );
        cells
    };
    let mut rows = vec![["", "whole run", "worst second"].map(String::from).into()];
    rows.extend(higher_is_better.iter().map(|measure| row(measure, -1.0)));
    rows.extend(lower_is_better.iter().map(|measure| row(measure, 1.0)));
    table::aligned(&rows, 1)
}

/// The measures that the scenario's experiment is about.
fn answers(scenario: &Scenario, report: &Report) -> String {
    let measures = scenario.experiment.iter().flat_map(|experiment| &experiment.measures);
    let row = |(label, name): &(String, String)| {
        vec![label.replace(char::is_control, " "), measure(name, report.summary[name])]
    };
    table::aligned(&measures.map(row).collect::<Vec<_>>(), 1)
}

fn causes(report: &Report) -> String {
    let counts = Cause::ALL.map(|cause| (cause, report.summary[cause.measure()] as u64));
    let seen = counts.into_iter().filter(|count| count.1 > 0);
    let rows: Vec<_> =
        seen.map(|(cause, count)| vec![format!("  {}", cause.title()), grouped(count)]).collect();
    if rows.is_empty() {
        String::new()
    } else {
        format!("Stale reads by cause\n{}", table::aligned(&rows, 1))
    }
}

fn parts(report: &Report) -> String {
    let row = |(name, figures): &(String, Figures)| {
        let label = match name.parse().ok()? {
            Part::Region(_) => format!("Region {name}"),
            Part::Cluster(_) => format!("  {name}"),
            _ => return None,
        };
        let cells = BY_PART.iter().filter_map(|(_, name, write)| figures.get(name).map(write));
        Some([label].into_iter().chain(cells).collect())
    };
    let header = [""].into_iter().chain(BY_PART.map(|measure| measure.0)).map(String::from).collect();
    let rows: Vec<Vec<String>> = [header].into_iter().chain(report.parts.iter().filter_map(row)).collect();
    table::aligned(&rows, 1)
}
