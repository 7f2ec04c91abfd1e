use crate::Time;
use crate::node::Condition;

/// A client's registers. The last two are not names: one stays unset, and one takes unwanted replies.
pub(super) const REGISTERS: usize = 16;
pub(super) const MOST_NAMES: usize = REGISTERS - 2;
pub(super) const NOTHING: u8 = MOST_NAMES as u8;
pub(super) const DISCARD: u8 = NOTHING + 1;
pub(super) const MOST_NESTED_REPEATS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Cache,
    Warm,
    Gutter,
    Everywhere,
    Markers,
    Db,
    Primary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Get,
    LeaseGet,
    Store(Condition),
    Delete,
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Name(u8),
    Pending,
    Marker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub place: Place,
    pub verb: Verb,
    pub(super) operand: Operand,
    pub(super) into: u8,
    /// A store's `ttl` or a delete's `hold_off`, where the path gives one.
    pub duration: Option<Time>,
}

impl Call {
    /// Stands in until a client makes its first call.
    pub const NONE: Call =
        Call { place: Place::Db, verb: Verb::Read, operand: Operand::Marker, into: DISCARD, duration: None };

    #[inline]
    pub fn is_cache_get(&self) -> bool {
        self.place == Place::Cache && matches!(self.verb, Verb::Get | Verb::LeaseGet)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Instruction {
    Call(Call),
    Sleep(Time),
    /// Goes on if the name's value is of one of these kinds.
    IfName {
        name: u8,
        kinds: u8,
        otherwise: u16,
    },
    IfCold {
        otherwise: u16,
    },
    IfRemote {
        otherwise: u16,
    },
    Jump(u16),
    Repeat {
        depth: u8,
        times: u16,
    },
    EndRepeat {
        depth: u8,
        start: u16,
    },
    Return(u8),
}

/// A compiled path. It never changes, and its last instruction returns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub(super) instructions: Vec<Instruction>,
    pub(super) text: String,
}

impl Program {
    pub fn text(&self) -> &str {
        &self.text
    }
}
