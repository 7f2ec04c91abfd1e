use super::Prediction;
use crate::measure::share;
use crate::{Figures, Frame, Time};

/// What a counter did over a span of time, and its state at the end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CounterFrame {
    pub span: Time,
    pub sums: Sums,
    /// Every shard that has ever been in use. Increments go to the first `shards_in_use`.
    pub shards: Vec<ShardState>,
    pub shards_in_use: u32,
    pub accounts: Accounts,
    /// With the time that it has left.
    pub cached_total: Option<(u32, Time)>,
    pub offered_rate: f64,
    pub predicted: Prediction,
    /// The latest updates of the cached total by CAS, the newest last.
    pub latest_cas: Vec<CasOutcome>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    pub increments: u64,
    pub commits: u64,
    pub dropped: u64,
    pub conflicts: u64,
    /// Those of the conflicts that were on the shard count.
    pub count_conflicts: u64,
    pub cache_updates: u64,
    pub cas_refusals: u64,
    pub cas_gave_up: u64,
    pub reads: u64,
    pub failed_reads: u64,
    pub cached_reads: u64,
    pub entities_read: u64,
    pub read_micros: u64,
    /// How far each total lay outside the true totals from its read's start to its end.
    pub read_error: u64,
    pub calls: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ShardState {
    pub value: u32,
    pub indexed: u32,
    pub open_transactions: u32,
    pub commits: u64,
    pub conflicts: u64,
}

/// The ledger. Every increment that has begun is committed, dropped or in flight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accounts {
    /// The true total: increments that were applied at least once.
    pub committed: u64,
    pub dropped: u64,
    pub in_flight: u64,
    /// Applications after an increment's first.
    pub counted_twice: u64,
    /// Committed increments that a put outside any transaction then overwrote.
    pub lost: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CasOutcome {
    pub refusals: u32,
    pub stored: bool,
}

impl CounterFrame {
    pub const LATEST_CAS: usize = 5;

    pub fn per_second(&self, count: u64) -> f64 {
        share(count as f64, self.span.as_secs())
    }

    pub fn shard_sum(&self) -> u64 {
        self.shards.iter().map(|shard| u64::from(shard.value)).sum()
    }

    pub fn query_total(&self) -> u64 {
        self.shards.iter().map(|shard| u64::from(shard.indexed)).sum()
    }

    /// How far a total is behind the true one. It is negative if it is ahead.
    pub fn gap(&self, total: u64) -> i64 {
        self.accounts.committed as i64 - total as i64
    }
}

impl Sums {
    fn merge(&mut self, other: &Sums) {
        self.increments += other.increments;
        self.commits += other.commits;
        self.dropped += other.dropped;
        self.conflicts += other.conflicts;
        self.count_conflicts += other.count_conflicts;
        self.cache_updates += other.cache_updates;
        self.cas_refusals += other.cas_refusals;
        self.cas_gave_up += other.cas_gave_up;
        self.reads += other.reads;
        self.failed_reads += other.failed_reads;
        self.cached_reads += other.cached_reads;
        self.entities_read += other.entities_read;
        self.read_micros += other.read_micros;
        self.read_error += other.read_error;
        self.calls += other.calls;
    }
}

impl Frame for CounterFrame {
    fn merge(&mut self, later: &CounterFrame) {
        let earlier = std::mem::replace(self, later.clone());
        self.span += earlier.span;
        self.sums.merge(&earlier.sums);
        for (shard, earlier) in self.shards.iter_mut().zip(earlier.shards) {
            shard.commits += earlier.commits;
            shard.conflicts += earlier.conflicts;
        }
    }

    fn figures(&self) -> Figures {
        let (sums, accounts) = (&self.sums, &self.accounts);
        let of_reads = |count: u64| share(count as f64, sums.reads as f64);
        Figures(vec![
            ("increments_per_s", self.per_second(sums.increments)),
            ("commits_per_s", self.per_second(sums.commits)),
            ("dropped_per_s", self.per_second(sums.dropped)),
            ("conflicts_per_s", self.per_second(sums.conflicts)),
            ("offered_per_s", self.offered_rate),
            ("predicted_commits_per_s", self.predicted.commits),
            ("predicted_dropped_per_s", self.predicted.dropped),
            ("predicted_conflicts_per_s", self.predicted.conflicts),
            ("shards", self.shards_in_use.into()),
            ("committed", accounts.committed as f64),
            ("dropped", accounts.dropped as f64),
            ("in_flight", accounts.in_flight as f64),
            ("counted_twice", accounts.counted_twice as f64),
            ("lost", accounts.lost as f64),
            ("shard_sum", self.shard_sum() as f64),
            ("query_gap", self.gap(self.query_total()) as f64),
            ("cached_gap", self.cached_total.map_or(0, |cached| self.gap(cached.0.into())) as f64),
            ("cas_refusals_per_s", self.per_second(sums.cas_refusals)),
            ("cas_gave_up_per_s", self.per_second(sums.cas_gave_up)),
            ("reads", sums.reads as f64),
            ("hit_rate", of_reads(sums.cached_reads)),
            ("failed_rate", of_reads(sums.failed_reads)),
            ("mean_read_ms", of_reads(sums.read_micros) / 1e3),
            ("entities_per_read", of_reads(sums.entities_read)),
            ("mean_read_error", share(sums.read_error as f64, (sums.reads - sums.failed_reads) as f64)),
            ("calls", sums.calls as f64),
        ])
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.shards[..])
    }

    fn parts(&self) -> Vec<(String, Figures)> {
        let part = |(number, shard): (u32, &ShardState)| {
            let rates = [("commits_per_s", shard.commits), ("conflicts_per_s", shard.conflicts)]
                .map(|(name, count)| (name, self.per_second(count)));
            (
                format!("shard{number}"),
                Figures([[("value", shard.value.into()), ("indexed", shard.indexed.into())], rates].concat()),
            )
        };
        (1..).zip(&self.shards).map(part).collect()
    }
}
