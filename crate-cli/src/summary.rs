//! The report as a person reads it.

use lookaside_core::Measure::*;
use lookaside_core::measure::Cause;
use lookaside_core::node::MOST_GROUPS;
use lookaside_core::scenario::{CounterSettings, System, TotalBy};
use lookaside_core::topology::Topology;
use lookaside_core::words::{compact, counted, grouped};
use lookaside_core::{Figures, Measure, Part, Report, Scenario};

use crate::table;

type Labelled = (&'static str, Measure);

const HIGHER_IS_BETTER: [Labelled; 2] =
    [("Hit rate", HitRate), ("Served without the database", ServedWithoutDbRate)];

const LOWER_IS_BETTER: [Labelled; 13] = [
    ("Stale reads", StaleRate),
    ("Age of stale reads, mean", MeanStaleAgeMs),
    ("Writers who missed their own write", MissedOwnWriteRate),
    ("Failed reads", FailedRate),
    ("Failed writes", FailedWriteRate),
    ("Read latency, p50", P50ReadMs),
    ("Read latency, p99", P99ReadMs),
    ("Database reads a second", DbReadsPerS),
    ("Database writes a second", DbWritesPerS),
    ("Database load against capacity", DbLoad),
    ("Queries queued (at the end)", DbQueue),
    ("Stale items in caches (at the end)", StaleItems),
    ("Replication lag (at the end)", ReplicationLagMs),
];

const OF_COUNTER: [Labelled; 10] = [
    ("Dropped a second", DroppedPerS),
    ("Conflicts a second", ConflictsPerS),
    ("CAS refusals a second", CasRefusalsPerS),
    ("Shards (at the end)", Shards),
    ("Query behind the true total (at the end)", QueryGap),
    ("Cache behind the true total (at the end)", CachedGap),
    ("Readers' error, mean", MeanReadError),
    ("Failed reads", FailedRate),
    ("Read latency, mean", MeanReadMs),
    ("Entities for each read", EntitiesPerRead),
];

const BY_PART: [Labelled; 7] = [
    ("reads", Reads),
    ("hit rate", HitRate),
    ("stale", StaleRate),
    ("failed", FailedRate),
    ("p99", P99ReadMs),
    ("DB reads/s", DbReadsPerS),
    ("DB load", DbLoad),
];

pub fn write(title: &str, scenario: &Scenario, report: &Report) -> String {
    let sections = match &scenario.system {
        System::Counter(counter) => {
            let measures = measures(report, &[], &OF_COUNTER, Measure::write_in_full);
            vec![ledger(title, scenario, counter, report), events(scenario), measures]
        }
        System::Site(site) => {
            let measures = measures(report, &HIGHER_IS_BETTER, &LOWER_IS_BETTER, Measure::write);
            vec![
                heading(title, scenario, site.topology, report),
                events(scenario),
                answers(scenario, report),
                measures,
                causes(report),
                parts(report),
            ]
        }
    };
    let sections: Vec<String> = sections.into_iter().filter(|section| !section.is_empty()).collect();
    format!("{}\nDigest {}\n", sections.join("\n"), report.digest)
}

fn heading(title: &str, scenario: &Scenario, topology: Topology, report: &Report) -> String {
    format!(
        "{}\n{} of {} of {} and {}\n{} and {} in {}, seed {}\n",
        title,
        counted(topology.regions as usize, "region"),
        counted(topology.clusters as usize, "cluster"),
        counted(topology.cache_servers as usize, "cache server"),
        counted(topology.db_shards as usize, "database shard"),
        grouped(report.summary[Reads] as u64) + " reads",
        grouped(report.summary[Writes] as u64) + " writes",
        scenario.duration,
        scenario.seed,
    )
}

fn ledger(title: &str, scenario: &Scenario, counter: &CounterSettings, report: &Report) -> String {
    let spans_too_many_groups = matches!(counter.total_by, TotalBy::Transaction | TotalBy::AncestorQueries)
        && !counter.one_parent
        && report.summary[Shards] > MOST_GROUPS as f64;
    let count = |measure: Measure| measure.write_in_full(report.summary[measure]);
    format!(
        "{title}\nA sharded counter, run for {}, seed {}\n\
         Increments: {} committed ({} a second), {} dropped, {} in flight\n\
         The shards add up to {}: {} were counted twice, and {} lost\n",
        scenario.duration,
        scenario.seed,
        count(Committed),
        compact(report.summary[CommitsPerS]),
        count(Dropped),
        count(InFlight),
        count(ShardSum),
        count(CountedTwice),
        count(Lost),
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

fn measures(
    report: &Report,
    higher_is_better: &[Labelled],
    lower_is_better: &[Labelled],
    write: fn(Measure, f64) -> String,
) -> String {
    let row = |&(label, measure): &Labelled, sign: f64| {
        let with_reads = report.series.iter().filter(|row| sign > 0.0 || row[Reads] > 0.0);
        let worst =
            with_reads.rev().max_by(|a, b| (sign * a[measure].abs()).total_cmp(&(sign * b[measure].abs())));
        let worst = worst.filter(|worst| worst[measure] != report.summary[measure]);
        let mut cells = vec![label.into(), write(measure, report.summary[measure])];
        if let Some(worst) = worst {
            cells.extend([write(measure, worst[measure]), format!("at {}s", worst[Second])]);
        }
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
    let row = |(label, measure): &(String, Measure)| {
        vec![label.replace(char::is_control, " "), measure.write(report.summary[*measure])]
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
            Part::Server(..) | Part::Gutter(..) | Part::Database(_) | Part::Shard(..) => return None,
        };
        let cells = BY_PART.iter().filter_map(|&(_, measure)| Some(measure.write(figures.get(measure)?)));
        Some([label].into_iter().chain(cells).collect())
    };
    let header = [""].into_iter().chain(BY_PART.map(|measure| measure.0)).map(String::from).collect();
    let rows: Vec<Vec<String>> = [header].into_iter().chain(report.parts.iter().filter_map(row)).collect();
    table::aligned(&rows, 1)
}
