//! Tells why each query came to a database.

use rustc_hash::FxHashMap;

use super::Stores;
use crate::measure::Origin;
use crate::node::Key;
use crate::path::Verb;
use crate::protocol::Store;
use crate::site::placement::ServerIndex;
use crate::site::web::Request;

#[derive(Clone, Default)]
pub(crate) struct Origins {
    pub(super) hot_key: Option<Key>,
    /// For each server that was emptied, how many of the items that it lost it has yet to store again.
    unfilled: FxHashMap<ServerIndex, u32>,
}

impl Origins {
    pub(super) fn emptied(&mut self, server: ServerIndex, items: u32) {
        let unfilled = self.unfilled.entry(server).or_default();
        *unfilled = items.max(*unfilled);
    }

    #[inline(never)]
    pub(super) fn stored(&mut self, server: ServerIndex) {
        if let Some(unfilled) = self.unfilled.get_mut(&server) {
            *unfilled = unfilled.saturating_sub(1);
        }
    }

    pub(super) fn of(&self, query: &Request, is_cold: bool, Stores { cx, caches, .. }: Stores) -> Origin {
        let is_write = query.call.verb == Verb::Write;
        let server = || caches.server_of(Store::Cache(query.from), query.home, cx);
        let is_unfilled = |server| self.unfilled.get(&server).is_some_and(|&items| items > 0);
        if !is_write && query.found_cache_down() {
            let is_up = server().is_some_and(|server| !caches.is_down(server));
            if is_up { Origin::CacheTimeout } else { Origin::ServerDown }
        } else if self.hot_key == Some(query.key) {
            Origin::HotKey
        } else if is_write {
            Origin::Write
        } else if is_cold {
            Origin::ColdCluster
        } else if !self.unfilled.is_empty() && server().is_some_and(is_unfilled) {
            Origin::Flush
        } else {
            Origin::Miss
        }
    }
}
