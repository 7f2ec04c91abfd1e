use super::{Cause, Histogram};
use crate::Time;

/// Sums over operations. A cache server keeps one for the keys that hash to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub reads: u64,
    pub hits: u64,
    pub served_without_db: u64,
    pub failed_reads: u64,
    pub read_micros: u64,
    pub latencies: Histogram,
    pub stale_reads: u64,
    pub stale_by_cause: [u64; Cause::ALL.len()],
    pub stale_millis: f64,
    pub stalest: Time,
    pub read_backs: u64,
    pub missed_own_writes: u64,
    pub writes: u64,
    pub write_micros: u64,
    pub failed_writes: u64,
    pub db_reads: u64,
    pub db_writes: u64,
}

impl Tally {
    pub fn merge(&mut self, other: &Tally) {
        self.reads += other.reads;
        self.hits += other.hits;
        self.served_without_db += other.served_without_db;
        self.failed_reads += other.failed_reads;
        self.read_micros += other.read_micros;
        self.latencies.merge(&other.latencies);
        self.stale_reads += other.stale_reads;
        self.stale_by_cause.iter_mut().zip(other.stale_by_cause).for_each(|(sum, count)| *sum += count);
        self.stale_millis += other.stale_millis;
        self.stalest = self.stalest.max(other.stalest);
        self.read_backs += other.read_backs;
        self.missed_own_writes += other.missed_own_writes;
        self.writes += other.writes;
        self.write_micros += other.write_micros;
        self.failed_writes += other.failed_writes;
        self.db_reads += other.db_reads;
        self.db_writes += other.db_writes;
    }
}
