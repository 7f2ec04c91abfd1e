//! What the mechanisms do that no experiment's choice turns on.

use lookaside_core::Measure::*;
use lookaside_core::Scenario;
use lookaside_core::scenario::Location;

use crate::{mean, run};

const SMALL: &str = "format = 1\nduration = '6s'\ntopology.regions = 1\nload = { keys = 1_000, zipf = 0 }\n";

fn events(list: &[(&str, &str, &str, &str)]) -> String {
    let event = |(at, action, target, more): &(&str, &str, &str, &str)| {
        format!("[[event]]\nat = '{at}'\ndo = '{action}'\ntarget = '{target}'\n{more}\n")
    };
    list.iter().map(event).collect()
}

#[test]
fn a_cut_off_cluster_is_stale_until_its_deletes_are_replayed() {
    let cut = events(&[("1s", "cut-invalidation", "A2", ""), ("3s", "heal-invalidation", "A2", "")]);
    let report = run(&format!("{SMALL}invalidation.pipeline = true\n{cut}"), "");
    assert!(report.series[2][StaleItems] > 100.0);
    assert!(report.series[3][StaleItems] < 10.0 && mean(&report, StaleRate, 4..6) < 0.005);
}

#[test]
fn a_marker_stays_until_every_router_has_its_writes_batch() {
    // B1 reads the key once B has it, and goes to the primary only if the marker is still there.
    let asks_primary = |overrides, more: &[_]| {
        let write = [("0s", "write", "B1", "key = 1")];
        let all = events(&[&write, more, &[("2s", "read", "B1", "key = 1")]].concat());
        let text = format!("format = 1\nduration = '3s'\nload.rate = 0\ninvalidation.pipeline = true\n{all}");
        run(&text, overrides).series[2][MeanReadMs] > 70.0
    };
    let (cut, heal) = (("0s", "cut-invalidation", "B2", ""), ("1s", "heal-invalidation", "B2", ""));
    assert!(!asks_primary("", &[]) && asks_primary("invalidation.batch_interval=2s", &[]));
    assert!(!asks_primary("invalidation.batch_interval=2s invalidation.batch_size=1", &[]));
    assert!(asks_primary("", &[cut]) && !asks_primary("", &[cut, heal]));
}

#[test]
fn a_mechanism_that_is_named_and_not_used_changes_nothing() {
    let text =
        "format = 1\nduration = '1s'\nload = { rate = 2_000, keys = 50, write_share = 0.1, read_back = 1 }\n";
    let family = "family = [{ name = 'f', churn = 5 }]\n";
    for (both, named) in [
        (family, "pool = [{ name = 'z', servers = 0, layout = 'regional' }]"),
        (
            "family = [{ name = 'f', pool = 'z' }]\n",
            "pool = [{ name = 'z', servers = 0, layout = 'replicated' }]",
        ),
        (family, "network.between_clusters = '5ms'"),
        ("", "cache.topples_after = '0s'"),
        ("", "network = { window = 1, buffer = 1, reply_time = '1ms', packet_time = '1ms' }"),
        ("", "invalidation = { batch_size = 2, batch_interval = '1s' }"),
        ("protocol.db_invalidation = false\n", "invalidation.pipeline = true"),
        ("protocol.leases = false\n", "protocol.stale_values = true"),
        ("protocol.gutter = false\n", "protocol.failover = 'rehash'"),
        ("", "topology.gutter_servers = 3"),
        ("topology.regions = 1\n", "db.masters = 'per-record'"),
        ("", "event = [{ at = '500ms', do = 'set', rate = 2_000 }]"),
    ] {
        let plain = run(&format!("{text}{}", both.replace(", pool = 'z'", "")), "");
        let other = run(&format!("{text}{both}{named}"), "");
        assert!(plain.digest == other.digest && plain.summary == other.summary, "{named}");
    }
    let one_region = |overrides| run(&format!("{text}topology.regions = 1"), overrides).digest;
    assert_eq!(one_region(""), one_region("load.locality=0.8 load.derived_share=0.5"));
}

#[test]
fn the_summary_has_the_state_that_the_run_ends_in() {
    let text = "format = 1\nduration = '2s'\nload.keys = 5\nprotocol.design = 'no-database'\n\
        event = [{ at = '1.5s', do = 'set', design = 'look-aside' }, { at = '1.6s', do = 'fail', target = 'A1.1' }]";
    let report = run(text, "");
    assert_eq!(report.summary[Rows], 10.0);
    for gauge in [Rows, StaleItems, ServersDown] {
        assert_eq!(report.summary[gauge], report.series[1][gauge], "{gauge:?}");
    }
}

#[test]
fn a_server_that_returns_with_its_items_hears_of_what_it_missed_only_through_the_pipeline() {
    let outage = events(&[("1s", "fail", "A1.2", ""), ("4s", "recover", "A1.2", "contents = 'old'")]);
    let stale = |overrides| {
        run(&format!("{SMALL}protocol.gutter = false\n{outage}"), overrides).series[5][StaleItems]
    };
    assert!(stale("") > 20.0);
    assert!(stale("invalidation.pipeline=true") < 3.0);
}

#[test]
fn markers_in_a_crowded_regional_pool_are_evicted() {
    let text = "format = 1\nduration = '5s'\nload.read_back = 1\n\
        [[family]]\nname = 'all'\nzipf = 0\npool = 'shared'\n\
        [[pool]]\nname = 'shared'\nlayout = 'regional'\n";
    let missed = |items| run(text, items).summary[MissedOwnWriteRate];
    assert!(missed("cache.items=100000") < 0.01);
    assert!(missed("cache.items=100") > 0.4);
}

#[test]
fn a_leases_lifetime_and_its_reissue_interval_act_apart() {
    let text = "format = 1\nduration = '3s'\ntopology = { regions = 1, clusters = 1 }\n\
        load = { rate = 2_000, keys = 1, write_share = 0 }\ncache.ttl = '200ms'\ndb.service = '50ms'\ndb.slots = 1_000\n";
    let summary = |overrides| run(text, overrides).summary;
    let (usual, eager) = (summary(""), summary("cache.lease_interval=5ms"));
    assert!(usual[DbReadsPerS] < 6.0 && eager[DbReadsPerS] > 3.0 * usual[DbReadsPerS]);
    assert!(usual[HitRate] > 0.6 && summary("cache.lease_lifetime=100us")[HitRate] < 0.1);
}

#[test]
fn a_change_of_write_share_reaches_every_family() {
    let text = "format = 1\nduration = '2s'\nfamily = [{ name = 'a', write_share = 0 }, { name = 'b', write_share = 0 }]\n\
        event = [{ at = '1s', do = 'set', write_share = 0.1 }]";
    let report = run(text, "");
    assert!(report.series[0][Writes] == 0.0 && (1_800.0..2_200.0).contains(&report.series[1][Writes]));
}

#[test]
fn a_family_takes_its_defaults_from_an_override_too() {
    let text = "format = 1\nduration = '1s'\nfamily = [{ name = 'a' }]";
    assert_eq!(run(text, "load.write_share=0").summary[Writes], 0.0);
    assert_eq!(run(text, "family.a.write_share=1 load.write_share=0").summary[Reads], 0.0);
}

#[test]
fn pushes_wait_for_a_cut_router_too() {
    let cut = events(&[("1s", "cut-invalidation", "A2", ""), ("3s", "heal-invalidation", "A2", "")]);
    let report = run(&format!("{SMALL}{cut}"), "invalidation.pipeline=true protocol.db_pushes=true");
    assert!(report.series[2][StaleItems] > 100.0 && report.series[3][StaleItems] < 20.0);
}

#[test]
fn markers_protect_every_region_where_each_record_has_its_own_master() {
    let text = "format = 1\nduration = '4s'\nload = { zipf = 0, read_back = 1 }\ndb.masters = 'per-record'";
    assert!(run(text, "").summary[MissedOwnWriteRate] < 0.01);
    assert!(run(text, "protocol.remote_markers=false").summary[MissedOwnWriteRate] > 0.4);
}

#[test]
fn a_design_without_a_cache_has_no_stale_items() {
    assert_eq!(run(SMALL, "protocol.design=read-latest").summary[StaleItems], 0.0);
}

#[test]
fn a_mistake_in_a_list_is_blamed_on_its_own_line() {
    let experiment = |choice: &str, measure: &str| {
        format!(
            "[experiment]\nname = 'x'\nchoices = [['a'],\n{choice}]\nmeasures = [['b', 'reads'],\n{measure}]"
        )
    };
    for (text, line, cause) in [
        (experiment("['b', 'cache.itms=2']", ""), 5, "cache.items"),
        (experiment("['a']", ""), 5, "earlier choice"),
        (experiment("['']", ""), 5, "one line of text"),
        (experiment("", "['c', 'hitrate']"), 7, "hit_rate"),
        ("[[family]]\nname = 'a'\n[[family]]\nname = 'b'\npool = 'p'".into(), 4, "no pool `p`"),
        ("[[family]]\nname = 'a'\n[[family]]\nname = 'a'".into(), 4, "of its own"),
    ] {
        let error = Scenario::parse(&format!("format = 1\n{text}")).unwrap_err();
        assert!(
            matches!(error.location, Location::File { line: at, .. } if at == line)
                && error.message.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_load_of_too_many_keys_a_second_is_refused() {
    let parse = |rate| Scenario::parse_with("format = 1", &["load.fan_out=1000", rate]);
    assert!(parse("load.rate=10000").is_ok() && parse("load.rate=10001").is_err());
}
