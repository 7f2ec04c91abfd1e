//! Random sequences of operations go to both servers, and every reply must be the same.

use std::cell::RefCell;
use std::collections::HashSet;

use crate::Time;
use crate::node::{Cache, Condition, Key, LeaseTerms, Op, Reply, Token, Value, Version};
use proptest::prelude::*;
use proptest::sample::select;

use super::client::{LEASE, NO_TOKEN};
use super::server::Memcached;

const NOW: Time = Time::ZERO;
const TTL: Time = Time::secs(3_600);
const DELETE: Op = Op::Delete { hold_off: Time::ZERO };
const KEYS: usize = 2;

#[derive(Clone, Copy, Debug)]
enum Request {
    Get,
    LeaseGet,
    /// With how many tokens back the client's own is.
    Store(Condition, Value, Time, usize),
    Delete,
    /// A delete that keeps the value for readers that would sooner not wait.
    MarkStale,
    Incr,
    /// Asks whether the key's item will expire.
    Expires,
    Flush,
}

struct Both<'a> {
    ours: Cache,
    real: &'a mut Memcached,
    /// For each key, the tokens of leases and of items that both servers have handed out.
    tokens: [[Vec<(Token, u64)>; 2]; KEYS],
    /// Each pair of a kind of request and a kind of reply that has come up.
    seen: &'a mut HashSet<(String, usize)>,
}

impl Both<'_> {
    fn send(&mut self, number: usize, request: Request) -> Result<(), TestCaseError> {
        let (key, name) = (Key(number as u32), &format!("key{number}"));
        let mut serve = |op| self.ours.serve(key, 1, op, NOW).reply;
        let said = |yes: bool| if yes { Value::OK } else { Value::MISS };
        let (ours, (real, number_given)): (Reply, _) = match request {
            Request::Get => (serve(Op::Get), self.real.get(name)),
            Request::LeaseGet => {
                let (ours, (real, stale)) = (serve(Op::LeaseGet), self.real.lease_get(name));
                if !ours.value.is_item() {
                    prop_assert_eq!(self.ours.recent(key, NOW), stale);
                    self.seen.insert(("Recent".into(), stale.kind()));
                }
                (ours, real)
            }
            Request::Store(condition, value, ttl, age) => {
                let given = &self.tokens[number][usize::from(condition == Condition::Leased)];
                let (token, cas) = given.iter().rev().nth(age).copied().unwrap_or((Token::NONE, NO_TOKEN));
                let real = self.real.store(name, condition, value, cas, ttl);
                (serve(Op::Store { condition, value, token, ttl }), (real, None))
            }
            Request::Delete => {
                let found = self.ours.delete(key, DELETE, |_| None, NOW) != Value::MISS;
                (said(found).into(), (said(self.real.delete(name)), None))
            }
            Request::MarkStale => {
                self.ours.delete(
                    key,
                    DELETE,
                    |old| old.version().map(|_| Op::store(Condition::Always, old, TTL)),
                    NOW,
                );
                self.real.mark_stale(name);
                return Ok(());
            }
            Request::Incr => (serve(Op::Incr), (self.real.incr(name), None)),
            Request::Expires => {
                let ours = self.ours.peek(key, NOW).0 != self.ours.peek(key, TTL).0;
                let real = self.real.look(name).is_some_and(|item| item.seconds_left.is_some());
                (said(ours).into(), (said(real), None))
            }
            Request::Flush => {
                self.ours.flush();
                self.real.flush();
                return Ok(());
            }
        };
        prop_assert_eq!((ours.value, ours.token != Token::NONE), (real, number_given.is_some()));
        self.tokens[number][usize::from(real == Value::MISS)]
            .extend(number_given.map(|cas| (ours.token, cas)));
        let kind = match request {
            Request::Store(condition, ..) => format!("{condition:?}"),
            other => format!("{other:?}"),
        };
        self.seen.insert((kind, real.kind()));
        Ok(())
    }
}

fn store(
    conditions: &'static [Condition],
    value: impl Strategy<Value = Value>,
) -> impl Strategy<Value = Request> {
    (select(conditions), value, select(&[TTL, Time::NEVER]), select(&[0, 0, 0, 1, 2]))
        .prop_map(|(condition, value, ttl, age)| Request::Store(condition, value, ttl, age))
}

fn version() -> impl Strategy<Value = Value> {
    (0..12u32).prop_map(|number| Value::of(Version(number)))
}

/// Gives how many different pairs of a kind of request and a kind of reply came up.
fn compare(request: impl Strategy<Value = Request>) -> usize {
    let (real, seen) = (RefCell::new(Memcached::start()), RefCell::new(HashSet::new()));
    let result = super::runner(300).run(&prop::collection::vec((0..KEYS, request), 1..80), |requests| {
        let mut both = Both {
            ours: Cache::new(100),
            real: &mut real.borrow_mut(),
            tokens: Default::default(),
            seen: &mut seen.borrow_mut(),
        };
        both.ours.lease_terms = LeaseTerms { lifetime: LEASE, interval: LEASE };
        both.real.flush();
        requests.into_iter().try_for_each(|(key, request)| both.send(key, request))
    });
    result.unwrap();
    seen.into_inner().len()
}

#[test]
fn every_reply_is_the_one_that_memcached_gives() {
    use Condition::*;
    let value = prop_oneof![5 => version(), 1 => Just(Value::PENDING)];
    let request = prop_oneof![
        20 => select(&[Request::Get, Request::LeaseGet, Request::Delete]),
        20 => store(&[Always, Absent, Unchanged, Unchanged, Leased, Leased, Newer], value),
        8 => select(&[Request::Incr, Request::Expires]),
        1 => Just(Request::Flush),
    ];
    assert_eq!(compare(request), 23, "every reply that each request can have comes up");
}

/// To `get`, `add` and `incr`, memcached's stale value is still an item, so those are left out.
#[test]
fn with_stale_values_every_reply_is_the_one_that_memcached_gives() {
    let request = prop_oneof![
        30 => select(&[Request::LeaseGet, Request::LeaseGet, Request::MarkStale]),
        20 => store(&[Condition::Always, Condition::Unchanged, Condition::Leased], version()),
        1 => Just(Request::Flush),
    ];
    assert_eq!(compare(request), 10, "every reply that each request can have comes up");
}
