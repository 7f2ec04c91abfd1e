//! The words of the path language: its places, their operations, its tests and its keywords.

use super::{Place, Verb};
use crate::node::{Condition, Value, Version};

pub(super) const PLACES: [(&str, Place); 12] = [
    ("cache", Place::Cache),
    ("warm", Place::Warm),
    ("gutter", Place::Gutter),
    ("everywhere", Place::Everywhere),
    ("markers", Place::Markers),
    ("db", Place::Db),
    ("primary", Place::Primary),
    ("fallback", Place::Fallback),
    ("recent", Place::Recent),
    ("app", Place::App),
    ("local", Place::Local),
    ("locals", Place::Locals),
];

/// What a name may be tested for, each with the values that pass.
pub(super) const WORDS: [(&str, &[Value]); 8] = [
    ("hit", &[Value::MARKER, Value::of(Version(0))]),
    ("miss", &[Value::MISS]),
    ("wait", &[Value::WAIT]),
    ("pending", &[Value::PENDING]),
    ("absent", &[Value::ABSENT]),
    ("down", &[Value::DOWN]),
    ("ok", &[Value::OK]),
    ("refused", &[Value::REFUSED]),
];

/// `reply`, `chance`, `older` and `absent` are not among them, since released paths may have them as names.
pub(super) const KEYWORDS: [&str; 11] =
    ["if", "else", "repeat", "break", "sleep", "return", "is", "not", "cold", "remote", "pending"];

pub(super) fn verbs_of(place: Place) -> &'static [(&'static str, Verb)] {
    const GET: (&str, Verb) = ("get", Verb::Get);
    const SET: (&str, Verb) = ("set", Verb::Store(Condition::Always));
    const DELETE: (&str, Verb) = ("delete", Verb::Delete);
    const READ: (&str, Verb) = ("read", Verb::Read);
    match place {
        Place::Cache | Place::Warm | Place::Gutter | Place::Fallback | Place::Local => &[
            GET,
            ("lease_get", Verb::LeaseGet),
            SET,
            ("add", Verb::Store(Condition::Absent)),
            ("cas", Verb::Store(Condition::Unchanged)),
            ("lease_set", Verb::Store(Condition::Leased)),
            ("set_if_newer", Verb::Store(Condition::Newer)),
            DELETE,
        ],
        Place::Everywhere | Place::Locals => &[DELETE],
        Place::Markers => &[GET, SET, DELETE],
        Place::Db => &[READ, ("read_critical", Verb::ReadCritical)],
        Place::Recent => &[GET],
        Place::App => &[("write", Verb::Write)],
        Place::Primary => &[READ, ("write", Verb::Write)],
    }
}

impl Place {
    pub fn name(self) -> &'static str {
        PLACES.iter().find(|place| place.1 == self).map_or("", |place| place.0)
    }

    /// How a path writes a call: `cache.get`.
    pub(crate) fn spelling(self, verb: Verb) -> String {
        format!(
            "{}.{}",
            self.name(),
            verbs_of(self).iter().find(|known| known.1 == verb).map_or("", |known| known.0)
        )
    }
}
