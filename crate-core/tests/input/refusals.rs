use lookaside_core::path::{Program, Role};
use lookaside_core::scenario::limits::FILE_BYTES;
use lookaside_core::{Scenario, Time};

use crate::{durations, ranges, with};

#[test]
fn every_number_is_refused_outside_the_range_that_it_names() {
    let ranges = ranges();
    assert!(ranges.len() >= 30);
    for (setting, least, most) in ranges {
        let (below, above) = (i128::from(least) - 1, i128::from(most) + 1);
        for value in [&below.to_string(), &above.to_string(), "nan", "inf", "-inf", "1e400", "-0.5", "'1'"] {
            let error = with(setting, value).expect_err(&format!("{setting} = {value}"));
            assert!(error.message.contains("number from"), "{error}");
        }
    }
}

#[test]
fn every_duration_is_refused_with_its_cause() {
    let causes = [
        ("'10'", "needs a unit"),
        ("-1s", "negative"),
        ("nans", "not a duration"),
        ("1001d", "limit of 1000d"),
    ];
    assert!(durations().len() >= 20);
    for setting in durations() {
        for (value, cause) in causes {
            assert!(with(setting, value).unwrap_err().message.contains(cause), "{setting} = {value}");
        }
    }
}

#[test]
fn timers_take_days_and_what_must_fit_in_a_run_does_not() {
    let refused = Vec::from_iter(durations().into_iter().filter(|setting| with(setting, "30d").is_err()));
    assert_eq!(refused, ["duration", "network.jitter", "db.service"]);
    let event = |at| {
        format!("format = 1\nevent = [{{ at = '{at}', do = 'lag-replication', target = 'B', lag = '7d' }}]")
    };
    assert!(Scenario::parse(&event("23h 59m")).is_ok());
    assert!(Scenario::parse(&event("2d")).unwrap_err().message.contains("at most 24h"));
    let path = "v = db.read(); sleep 1m30s; cache.set(v, ttl = 1 d 12h); cache.delete(hold_off = 1h 30m)";
    assert!(Program::compile(path, Role::Read).is_ok());
}

#[test]
fn sizes_are_refused_together_with_a_way_out() {
    let parse = |text: &str| Scenario::parse(&format!("format = 1\n{text}")).map_err(|error| error.message);
    let servers =
        |clusters| format!("topology = {{ regions = 8, clusters = {clusters}, cache_servers = 1_000 }}\n");
    assert!(parse(&servers(8)).is_ok() && parse(&servers(9)).unwrap_err().contains("limit of 65,000"));
    let added = "event = [{ at = '1s', do = 'add-cluster', target = 'A' }]";
    assert!(parse(&(servers(8) + added)).unwrap_err().contains("limit of 65,000"));
    assert!(parse(&(servers(1) + "family = [{ name = 'a' }, { name = 'b' }]")).is_ok());
    assert!(parse("family = [{ name = 'b', keys = 1e9 }, { name = 'a' }]").is_ok());
    assert!(
        parse("family = [{ name = 'a' }, { name = 'b', keys = 1e9 }]").unwrap_err().contains("put `b` first")
    );
}

/// As many numbered items as the largest file has room for, in falling order.
fn largest_file(head: &str, item: impl Fn(usize) -> String, tail: &str) -> String {
    let count = (FILE_BYTES - 100) / item(0).len();
    format!("format = 1\n{head}{}{tail}", (0..count).rev().map(item).collect::<String>())
}

#[test]
fn the_largest_file_of_events_in_reverse_order_is_sorted_and_ties_keep_their_order() {
    let event = |number: usize| format!("{{at='{:05}us',do='set',queue={}}},", number / 2, number % 2);
    let events = Scenario::parse(&largest_file("event = [", event, "]")).unwrap().events;
    let (pairs, _) = events.as_chunks();
    assert!(pairs.len() > 15_000);
    for (at, [first, second]) in (0..).map(Time).zip(pairs) {
        assert_eq!((first.0, second.0), (at, at));
        assert_eq!([first, second].map(|event| event.1.to_string()), ["Queue limit 1", "Queue limit 0"]);
    }
}

#[test]
fn huge_and_deep_files_are_refused() {
    let repeated = |head, piece: &str, tail| largest_file(head, |_| piece.into(), tail);
    let cases = [
        (largest_file("", |number| format!("{number:05x}=1\n"), ""), "unknown key"),
        (repeated("a = ", "[", ""), "depth"),
        (repeated("a = ", "{a=", ""), "depth"),
        (repeated("", "a.", "a = 1"), "depth"),
        (repeated("load.rate = ", "1", ""), "a number from"),
        (repeated("protocol.read = '", ";", "'"), "at most 16,384 bytes"),
    ];
    for (text, cause) in cases {
        assert!(Scenario::parse(&text).unwrap_err().message.contains(cause), "{cause}");
    }
}

#[test]
fn a_path_is_refused_just_past_each_limit() {
    type Writer = fn(usize) -> String;
    let cases: [(Writer, usize, &str); 7] = [
        (|size| ";".repeat(size), 16_384, "bytes"),
        (|size| (0..size).map(|name| format!("v{name} = db.read();")).collect(), 14, "names"),
        (|size| "if cold {".repeat(size) + &"}".repeat(size), 32, "deep"),
        (|size| "repeat 1 {".repeat(size) + &"}".repeat(size), 4, "deep"),
        (|size| format!("repeat {size} {{ cache.get() }}"), 9_999, "statements"),
        (|size| format!("repeat 99 {{ repeat {size} {{ cache.get() }} }}"), 100, "statements"),
        (|size| format!("repeat 99 {{ repeat {size} {{}} }}"), 100, "statements"),
    ];
    for (write, most, cause) in cases {
        assert!(Program::compile(&write(most), Role::Read).is_ok(), "{}", write(most));
        assert!(
            Program::compile(&write(most + 1), Role::Read).unwrap_err().message.contains(cause),
            "{cause}"
        );
    }
}
