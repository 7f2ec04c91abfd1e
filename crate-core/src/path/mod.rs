//! The path language: what a web server does to read or write one key.
//!
//! Text compiles to a flat [`Program`]. A [`Client`] steps through it to its next call and leaves the
//! call to its driver, so the same program can run in simulated time or under any other scheduler.

mod ages;
mod client;
mod compile;
mod dead;
mod lexer;
mod liveness;
mod program;
#[cfg(test)]
pub(crate) mod tests;
mod vocabulary;

pub(crate) use ages::Ages;
pub(crate) use client::{Client, Next, Situation};
pub use compile::PathError;
pub(crate) use dead::Possible;
pub(crate) use program::{Call, Change, Followup};
pub use program::{Place, Program, Role, Test, Verb};
