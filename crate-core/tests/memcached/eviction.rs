//! Memcached's LRU is not exact, so eviction is held against the `lru` crate.

use std::cell::Cell;

use crate::Time;
use crate::node::{Cache, Condition, Key, Op, Token, Value, Version};
use lru::LruCache;
use proptest::prelude::*;

#[test]
fn the_lru_agrees_with_the_crate_hit_for_hit() {
    let (hits, evictions) = (Cell::new(0), Cell::new(0));
    let trace = prop::collection::vec((0..1_000u32, 0..1_000u32, 0..10), 0..2_000);
    let result = super::runner(100).run(&(1..100u32, trace), |(room, trace)| {
        let (mut ours, mut oracle) = (Cache::new(room), LruCache::new((room as usize).try_into().unwrap()));
        for (step, (a, b, choice)) in (0..).zip(trace) {
            // A product makes the low keys the popular ones.
            let (key, value) = (Key(a * b * room / 300_000), Value::of(Version(step)));
            let mut serve = |op| ours.serve(key, 1, op, Time::ZERO).reply.value;
            match choice {
                0..5 => {
                    let found = serve(if choice < 3 { Op::Get } else { Op::LeaseGet });
                    prop_assert_eq!(found.is_item().then_some(&found), oracle.get(&key));
                    hits.set(hits.get() + u32::from(found.is_item()));
                }
                5..9 => {
                    serve(Op::Store {
                        condition: Condition::Always,
                        value,
                        token: Token::NONE,
                        ttl: Time::NEVER,
                    });
                    let evicted = oracle.push(key, value).is_some_and(|old| old.0 != key);
                    evictions.set(evictions.get() + u32::from(evicted));
                }
                _ => {
                    serve(Op::Delete { hold_off: Time::ZERO });
                    oracle.pop(&key);
                }
            }
            prop_assert_eq!(ours.used() as usize, oracle.len());
        }
        Ok(())
    });
    result.unwrap();
    assert!(hits.get() > 10_000 && evictions.get() > 10_000, "{hits:?} {evictions:?}");
}
