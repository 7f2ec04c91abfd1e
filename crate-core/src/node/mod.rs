//! Cache servers and databases, as state machines that know no driver. Time is an argument.

mod cache;
mod database;
mod datastore;
mod entry;
mod rows;
mod slot;
mod value;

pub use cache::{Cache, Served};
pub use database::{Admission, Database};
pub use datastore::{Conflict, Datastore, Entity, Group, MOST_GROUPS, Stored, TooManyGroups, Transaction};
pub use entry::Tag;
pub use rows::Rows;
pub use slot::{Condition, LeaseTerms, Op, Reply, Slot, Token};
pub use value::{Key, Value, Version};
