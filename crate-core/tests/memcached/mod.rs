//! The cache server against two independent ones: a real memcached, which must be on the `PATH`, and the
//! `lru` crate.

mod client;
mod differences;
mod eviction;
mod races;
mod replies;
mod server;

use proptest::test_runner::{Config, RngSeed, TestRunner};

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}
