//! Cache servers and databases, as state machines that know no driver. Time is an argument.

mod cache;
mod database;
mod datastore;
mod entry;
mod rows;
mod slot;
mod value;

pub(crate) use cache::{Cache, Served};
pub(crate) use database::{Admission, Database};
pub use datastore::MOST_GROUPS;
pub(crate) use datastore::{Datastore, Entity, Failure, Stored, Transaction};
pub(crate) use entry::Tag;
pub(crate) use rows::Rows;
pub use slot::Condition;
pub(crate) use slot::{LeaseTerms, Op, Reply, Slot, Token};
pub use value::{Key, Value, Version};
