//! The past of a key's copy in one cache, drawn without simulating it. Times are seconds before the start.

use libm::{exp, expm1, log1p, pow};

use crate::kernel::{Random, Zipf};

/// Stands for "since ever": thirty thousand years.
pub(super) const EVER: f64 = 1e12;

/// The Poisson rates of what happens to a copy.
#[derive(Clone, Copy)]
pub(super) struct Traffic {
    pub reads: f64,
    /// Writes that leave a new item: those that are pushed, or read back.
    pub stores: f64,
    /// Writes that leave none.
    pub deletes: f64,
}

impl Traffic {
    fn total(self) -> f64 {
        self.reads + self.stores + self.deletes
    }

    fn times(self, factor: f64) -> Traffic {
        Traffic { reads: self.reads * factor, stores: self.stores * factor, deletes: self.deletes * factor }
    }

    /// How old an item is just after a use, if one that goes unused for `patience` is evicted.
    ///
    /// An item has one use at age 0, and then reads for as long as it survives. So the ages at its uses
    /// are spread as its chance of surviving is.
    fn age_at_use(self, ttl: f64, patience: f64, random: &mut Random) -> f64 {
        let (writes, safe) = (self.stores + self.deletes, patience.min(ttl));
        let young = self.reads * mean_life(writes, safe);
        // From `patience` on it may be evicted too. The even rate that stands for this keeps the mean life.
        let reads_in_time = (self.reads * patience).clamp(1e-6, 100.0);
        let read_in_time = -expm1(-reads_in_time);
        let losses = writes + self.reads * read_in_time / (expm1(reads_in_time) - reads_in_time);
        let old = self.reads * read_in_time * exp(-writes * safe) * mean_life(losses, ttl - safe);
        let (choice, bits) = random.pair();
        match Random::fraction(choice) * (1.0 + young + old) - 1.0 {
            ..0.0 => 0.0,
            uses if uses < young => exponential_below(safe, writes, bits),
            _ => safe + exponential_below(ttl - safe, losses, bits),
        }
    }
}

/// The mean life of what ends at `rate`, or else at `limit`.
fn mean_life(rate: f64, limit: f64) -> f64 {
    if rate * limit > 1e-9 { -expm1(-rate * limit) / rate } else { limit }
}

fn exponential_below(limit: f64, rate: f64, bits: u32) -> f64 {
    let fraction = Random::fraction(bits);
    if rate * limit > 1e-9 { -log1p(fraction * expm1(-rate * limit)) / rate } else { fraction * limit }
}

/// A Zipf distribution's cumulative curve, straight within each band. Rank k covers `k..k + 1`.
pub(super) struct Popularity {
    ranks: Vec<f64>,
    shares: Vec<f64>,
}

impl Popularity {
    pub(super) fn new(keys: u32, exponent: f64) -> Popularity {
        let (mut ranks, mut shares, mut sum) = (vec![0.0], vec![0.0], 0.0);
        for band in Zipf::bands(keys) {
            let (start, end) = (f64::from(band.start), f64::from(band.end));
            sum += (end - start) * pow((start + end + 1.0) / 2.0, -exponent);
            ranks.push(end);
            shares.push(sum);
        }
        Popularity { ranks, shares: shares.iter().map(|share| share / sum).collect() }
    }

    /// The share of operations that one key of this rank gets.
    pub(super) fn share_of(&self, rank: f64) -> f64 {
        self.share_before(rank.floor() + 1.0) - self.share_before(rank.floor())
    }

    fn share_before(&self, rank: f64) -> f64 {
        interpolate(&self.ranks, &self.shares, rank)
    }

    fn rank_after(&self, share: f64) -> f64 {
        interpolate(&self.shares, &self.ranks, share)
    }
}

/// The line through the points, and level beyond its ends.
fn interpolate(xs: &[f64], ys: &[f64], x: f64) -> f64 {
    match xs.partition_point(|&it| it <= x) {
        0 => ys[0],
        next if next == xs.len() => ys[next - 1],
        next => ys[next - 1] + (ys[next] - ys[next - 1]) * (x - xs[next - 1]) / (xs[next] - xs[next - 1]),
    }
}

#[derive(Clone, Copy)]
pub(super) enum History<'a> {
    /// The key has always had this traffic.
    Even(Traffic),
    /// It began as its family's hottest, and has sunk to `rank` by `churn` ranks a second.
    Sinking { family: Traffic, popularity: &'a Popularity, rank: f64, churn: f64 },
}

impl History<'_> {
    /// The chance that anything happened to the copy within `span`.
    pub(super) fn chance_of_event(self, span: f64) -> f64 {
        let events = match self {
            History::Even(traffic) => traffic.total() * span,
            History::Sinking { family, popularity, rank, churn } => {
                let passed = popularity.share_before(rank) - popularity.share_before(rank - churn * span);
                family.total() * passed.max(0.0) / churn
            }
        };
        -expm1(-events)
    }

    /// The chance that an event leaves an item.
    pub(super) fn chance_of_item(self) -> f64 {
        let (History::Even(traffic) | History::Sinking { family: traffic, .. }) = self;
        if traffic.total() > 0.0 { 1.0 - traffic.deletes / traffic.total() } else { 0.0 }
    }

    /// The span whose [`History::chance_of_event`] is this.
    pub(super) fn span_with(self, chance: f64) -> f64 {
        let events = -log1p(-chance);
        match self {
            History::Even(traffic) => events / traffic.total(),
            History::Sinking { family, popularity, rank, churn } => {
                let share = popularity.share_before(rank) - events * churn / family.total();
                (rank - popularity.rank_after(share)).max(0.0) / churn
            }
        }
    }

    /// How long ago an item was stored, given how long it has been `idle`. See [`Traffic::age_at_use`].
    pub(super) fn age(self, idle: f64, ttl: f64, patience: f64, random: &mut Random) -> f64 {
        idle + match self {
            History::Even(traffic) => traffic.age_at_use(ttl, patience, random),
            History::Sinking { family, popularity, rank, churn } => {
                let last_used_at = rank - churn * idle;
                let first_used_at =
                    popularity.rank_after(Random::exponential(random.pair().0) * churn / family.total());
                let in_use = (last_used_at - first_used_at).max(0.0) / churn;
                // No item of a key that is younger than the TTL has expired yet.
                let ttl = if in_use < ttl { EVER } else { ttl };
                family.times(popularity.share_of(last_used_at)).age_at_use(ttl, patience, random).min(in_use)
            }
        }
    }
}
