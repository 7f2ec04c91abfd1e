//! Where today's memcached is not the paper's server. `docs/testing.md` lists the same.

use crate::Time;
use crate::node::{Cache, Condition, Key, Op, Token, Value, Version};

use super::server::Memcached;

/// Our server's reply to an `add` that follows `first`.
fn add_after(first: Op) -> Value {
    let (mut cache, value) = (Cache::new(1), Value::of(Version(7)));
    let add = Op::Store { condition: Condition::Absent, value, token: Token::NONE, ttl: Time::NEVER };
    [first, add].map(|op| cache.serve(Key(0), 1, op, Time::ZERO).reply.value)[1]
}

#[test]
fn memcached_has_no_hold_off() {
    let mut real = Memcached::start();
    assert!(real.ask("delete key 2").starts_with("CLIENT_ERROR"));
    assert_eq!(real.ask("add key 0 0 1\r\n7"), "STORED");
    assert_eq!(add_after(Op::Delete { hold_off: Time::secs(2) }), Value::REFUSED);
}

#[test]
fn a_lease_in_memcached_is_an_item_whose_token_anyone_can_use() {
    let mut real = Memcached::start();
    let ((_, token), _) = real.lease_get("key");
    assert_eq!(real.look("key").map(|lease| lease.token), token);
    assert_eq!(real.ask("add key 0 0 1\r\n7"), "NOT_STORED");
    assert_eq!(add_after(Op::LeaseGet), Value::OK);
}

#[test]
fn a_stale_value_in_memcached_is_still_an_item() {
    let mut real = Memcached::start();
    assert_eq!([real.ask("set key 0 0 1\r\n7"), real.ask("md key I")], ["STORED", "HD"]);
    assert_eq!(real.ask("add key 0 0 1\r\n8"), "NOT_STORED");
    assert_eq!([real.ask("get key"), real.next_line()], ["VALUE key 0 1", "7"]);
}
