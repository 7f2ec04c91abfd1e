//! Any text is refused at a place within it, or is a path that both drivers can run.

#![no_main]

use std::sync::LazyLock;

use lookaside_core::explore::{self, Search};
use lookaside_core::path::{Program, Role};
use lookaside_core::{Scenario, Simulation, Site};

static SCENARIO: LazyLock<Scenario> = LazyLock::new(|| {
    let text = "format = 1
        topology = { clusters = 1, cache_servers = 1, db_shards = 1 }
        load = { rate = 500, keys = 2, write_share = 0.5 }
        network = { between_regions = '1ms', timeout = '3ms' }
        event = [{ at = '0s', do = 'add-cluster', target = 'B' }, { at = '9ms', do = 'fail', target = 'A1.1' }]
        [explore]
        clients = [{ in = 'A1', does = ['read'] }, { in = 'B1', does = ['write', 'read'] }]
        faults = ['evict', 'lose-delete', 'server-down']";
    Scenario::parse(text).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = Program::compile(text, Role::Read) {
        return assert!(text.is_char_boundary(error.offset));
    }
    let mut scenario = SCENARIO.clone();
    let protocol = &mut scenario.site_mut().unwrap().protocol;
    protocol.read = Some(text.into());
    protocol.write = Program::compile(text, Role::Write).is_ok().then(|| text.into());

    let mut site = Site::of(&scenario).unwrap();
    (0..2).for_each(|_| site.advance());
    let mut search = Search::asking(explore::model_of(&scenario).unwrap(), 300, |_| true);
    while !search.work() {}
    search.findings().to_json();
});
