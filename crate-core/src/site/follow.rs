//! Follows one key, so that a person can watch a write spread.

use super::Site;
use crate::node::{Key, Value, Version};
use crate::path::Place;
use crate::{Part, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyEvent {
    pub at: Time,
    pub part: Part,
    pub change: KeyChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyChange {
    Committed(Version),
    Replicated(Version),
    Deleted,
    Filled(Version),
}

impl Site {
    pub fn follow(&mut self, key: Option<Key>) {
        self.followed = key;
        self.key_events.clear();
    }

    /// What has happened to the followed key since this was last called.
    pub fn take_key_events(&mut self) -> Vec<KeyEvent> {
        std::mem::take(&mut self.key_events)
    }

    /// Every database and cache server that could hold `key`, with the version that it holds now.
    pub fn copies(&self, key: Key) -> Vec<(Part, Option<Version>)> {
        let home = self.placement.home(key);
        let databases =
            self.shape.regions().map(|region| (Part::Database(region), Some(self.row(region, key))));
        let places = (0..self.clusters.len() as u8)
            .flat_map(|cluster| [(Place::Cache, cluster), (Place::Gutter, cluster)]);
        let caches = places.filter_map(|(place, cluster)| self.route(place, home, cluster)).map(|server| {
            let item = self.servers[usize::from(server)].cache.peek(key, self.now);
            (self.server_part(server), item.and_then(Value::version))
        });
        databases.chain(caches).collect()
    }

    #[inline(never)]
    pub(super) fn trace(&mut self, part: Part, change: KeyChange) {
        self.key_events.push(KeyEvent { at: self.now, part, change });
    }
}
