//! What a search asks of each system.

use std::ops::BitAnd;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, PartialEq, Eq)]
pub struct Question {
    pub name: &'static str,
    pub title: &'static str,
    pub meaning: &'static str,
    /// An anomaly scores 0 or 1. Anything else is a count.
    pub is_anomaly: bool,
    /// Nearly every correct protocol has it, so it is no news.
    pub is_routine: bool,
}

impl Question {
    const fn anomaly(name: &'static str, title: &'static str, meaning: &'static str) -> Question {
        Question { name, title, meaning, is_anomaly: true, is_routine: false }
    }

    const fn count(name: &'static str, title: &'static str, meaning: &'static str) -> Question {
        Question { name, title, meaning, is_anomaly: false, is_routine: false }
    }
}

impl Serialize for Question {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for &'static Question {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let mut all = SITE_QUESTIONS.iter().chain(&COUNTER_QUESTIONS);
        all.find(|question| question.name == name).ok_or_else(|| Error::custom("there is no such question"))
    }
}

/// Some of a model's questions, as a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuestionSet(pub(crate) u16);

impl QuestionSet {
    /// `list` has something for each question, in order.
    pub(crate) fn of<T>(list: &[T], wanted: impl Fn(&T) -> bool) -> QuestionSet {
        QuestionSet(list.iter().rev().fold(0, |bits, item| bits << 1 | u16::from(wanted(item))))
    }

    pub(crate) fn only(index: usize) -> QuestionSet {
        QuestionSet(1 << index)
    }

    pub(crate) fn has(self, index: usize) -> bool {
        self.0 >> index & 1 != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn without(self, other: QuestionSet) -> QuestionSet {
        QuestionSet(self.0 & !other.0)
    }

    pub(crate) fn indices(self) -> impl Iterator<Item = usize> {
        (0..(u16::BITS - self.0.leading_zeros()) as usize).filter(move |&index| self.has(index))
    }
}

impl BitAnd for QuestionSet {
    type Output = QuestionSet;

    fn bitand(self, other: QuestionSet) -> QuestionSet {
        QuestionSet(self.0 & other.0)
    }
}

/// The worst come first.
pub const SITE_QUESTIONS: [Question; 8] = [
    Question::anomaly("stuck", "Stuck stale value", "A cache is still wrong after all is quiet."),
    Question::anomaly(
        "stuck_for_good",
        "Stuck for good",
        "A cache is still wrong after all is quiet, and no TTL will end that.",
    ),
    Question::anomaly("missed_own_write", "Missed own write", "A writer reads back an older version."),
    Question::anomaly(
        "stale_after_write",
        "Stale after a write",
        "A read is stale though the write had returned before it began.",
    ),
    Question::anomaly("failed_read", "Failed read", "A read returns no value."),
    Question {
        is_routine: true,
        ..Question::anomaly(
            "stale_read",
            "Stale read",
            "A read returns a version overwritten before it began.",
        )
    },
    Question::count(
        "herd",
        "Herd",
        "The most database reads by all clients together, less those of readers that gave up waiting.",
    ),
    Question::count(
        "most_db_reads",
        "Most database reads",
        "The most by all clients together, in any one schedule.",
    ),
];

pub(crate) const COUNTER_QUESTIONS: [Question; 9] = [
    Question::anomaly("lost_update", "Lost update", "A write overwrites an increment that it never saw."),
    Question::anomaly("counted_twice", "Counted twice", "One increment is applied twice."),
    Question::anomaly(
        "dropped",
        "Dropped increment",
        "An increment runs out of attempts and is never applied.",
    ),
    Question::anomaly(
        "stale_total",
        "Stale total",
        "A total is lower than the shards' sum was at any time during its read.",
    ),
    Question::anomaly("torn_total", "Torn total", "A total is one that the shards never added up to."),
    Question::anomaly("failed_total", "Failed total", "A reader gets no total."),
    Question::anomaly(
        "unseen_write",
        "Own write unseen",
        "A get does not show what the same client has put or deleted.",
    ),
    Question::anomaly(
        "wrong_cache",
        "Wrong cached total",
        "The cached total is still wrong after all is quiet.",
    ),
    Question::count("most_conflicts", "Most conflicts", "In any one schedule."),
];
