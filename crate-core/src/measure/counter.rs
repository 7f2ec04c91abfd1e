use super::{Figures, Formula, Frame, Sums, share};
use crate::Time;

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

/// What the closed form expects in a second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prediction {
    pub commits: f64,
    pub conflicts: f64,
    pub dropped: f64,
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
    pub(crate) const LATEST_CAS: usize = 5;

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
        Figures::by(|formula| if let Formula::Counter(of) = formula { Some(of(self)) } else { None })
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.shards[..])
    }

    fn parts(&self) -> Vec<(String, Figures)> {
        let part = |(number, shard): (u32, &ShardState)| {
            let apply =
                |formula| if let Formula::CounterShard(of) = formula { Some(of(self, shard)) } else { None };
            (format!("shard{number}"), Figures::by(apply))
        };
        (1..).zip(&self.shards).map(part).collect()
    }
}
