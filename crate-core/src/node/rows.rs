use rustc_hash::FxHashMap;

use super::{Key, Version};

/// Keys are numbered by popularity. The first this many have a place each, written or not.
const LISTED_KEYS: usize = 1 << 20;

/// The latest version of every key. One that was never written is at version 0.
#[derive(Clone, Default)]
pub(crate) struct Rows {
    listed: Vec<Version>,
    others: FxHashMap<Key, Version>,
}

impl Rows {
    pub(crate) fn latest(&self, key: Key) -> Version {
        self.listed.get(key.0 as usize).or_else(|| self.others.get(&key)).copied().unwrap_or_default()
    }

    /// Makes the key's next version.
    pub(crate) fn write(&mut self, key: Key) -> Version {
        let index = key.0 as usize;
        if (self.listed.len()..LISTED_KEYS).contains(&index) {
            self.listed.resize((index + 1).next_power_of_two(), Version::default());
        }
        let version = self.listed.get_mut(index).unwrap_or_else(|| self.others.entry(key).or_default());
        version.0 = version.0.saturating_add(1);
        *version
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.listed[..]) + 9 * self.others.capacity()
    }
}
