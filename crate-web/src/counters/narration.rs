//! The sentence that says what is happening to the counter.

use lookaside_core::measure::CounterFrame;
use lookaside_core::scenario::CounterSettings;
use lookaside_core::words::{compact, counted, grouped, percent};

use crate::ui::{Sentence, Tone};

/// The sentence mentions dropped increments or reads from this share up.
const MANY: f64 = 0.05;

pub fn gap_words(gap: i64) -> String {
    match gap {
        0 => "up to date".into(),
        _ => format!("{} {}", grouped(gap.unsigned_abs()), if gap > 0 { "behind" } else { "ahead" }),
    }
}

pub fn sentence(frame: &CounterFrame, settings: &CounterSettings) -> Sentence {
    let (sums, accounts) = (frame.sums, frame.accounts);
    let rate = |count| compact(frame.per_second(count).round());
    let lead = |text: &str| Sentence::lead(format!("{text}: "));
    let shards = |one: &str, many: &str| {
        format!(
            "{} {}",
            counted(frame.shards_in_use as usize, "shard"),
            if frame.shards_in_use == 1 { one } else { many }
        )
    };
    let fates = |lead: Sentence| {
        let commits = lead.plain(format!("of {} increments a second, ", rate(sums.commits + sums.dropped)));
        let dropped = if sums.dropped > 0 { Tone::Down } else { Tone::Ink };
        commits.toned(Tone::Write, format!("{} commit", rate(sums.commits))).plain(" and ").toned(
            dropped,
            format!(
                "{} {} dropped",
                rate(sums.dropped),
                if rate(sums.dropped) == "1" { "is" } else { "are" }
            ),
        )
    };
    let is_many = |part: u64, whole: u64| part > 1 && part as f64 > MANY * whole as f64;
    let dropping = is_many(sums.dropped, sums.commits + sums.dropped);
    let cached_gap = frame.cached_total.map_or(0, |cached| frame.gap(cached.0.into()));
    let cached =
        |lead: Sentence| lead.plain("the cached total is ").toned(Tone::Stale, gap_words(cached_gap));
    // A total normally trails by what commits while it is being read, so that much is not mentioned.
    let far_off = cached_gap.unsigned_abs() > 5 + sums.commits / 4;

    let twice = counted(accounts.counted_twice as usize, "increment") + " counted twice";
    let may_repeat = settings.false_errors > 0.0 && settings.caller_retries > 0 && !settings.idempotency_key;
    let repeats = may_repeat && accounts.counted_twice > 0;

    let sentence = if !settings.transactions && accounts.lost > 0 {
        lead("Puts overwrite each other")
            .toned(Tone::Stale, counted(accounts.lost as usize, "increment") + " lost")
            .plain(", and none reported an error")
    } else if repeats && !dropping {
        return lead("Retries repeat commits").toned(Tone::Stale, twice).plain(".");
    } else if dropping && settings.one_parent {
        fates(lead("One parent makes one entity group"))
    } else if far_off && cached_gap < 0 && !is_many(sums.dropped / 4, sums.commits) {
        cached(lead("The cache counts too much"))
    } else if dropping {
        fates(lead(&shards("is not enough", "are not enough")))
    } else if is_many(sums.failed_reads, sums.reads) {
        lead("An exact total is hard to get").toned(
            Tone::Down,
            format!("{} of reads fail", percent(sums.failed_reads as f64 / sums.reads as f64)),
        )
    } else if far_off && sums.cas_gave_up > 0 {
        cached(lead(&format!("{} CAS updates a second give up", rate(sums.cas_gave_up))))
    } else if far_off {
        cached(lead("Readers see the past"))
    } else if sums.increments + accounts.in_flight == 0 && settings.increment_rate == 0.0 {
        lead("No increments come in")
            .plain(format!("the index is {}", gap_words(frame.gap(frame.query_total()))))
    } else {
        fates(lead(&shards("keeps up", "keep up")))
    };
    if repeats {
        sentence.plain(". Also, retries repeat commits: ").toned(Tone::Stale, twice)
    } else {
        sentence
    }
    .plain(".")
}

#[cfg(test)]
mod tests {
    use lookaside_core::scenario::{BuiltIn, Setting};
    use lookaside_core::{Action, Counter, Scenario, Simulation};

    use super::*;

    #[test]
    fn the_sentence_names_each_trouble() {
        let cases = [
            ("hot-entity", "", "1 shard is not enough"),
            ("hot-entity", "counter.shards=64", "64 shards keep up"),
            ("hot-entity", "counter.shards=64 counter.one_parent=true", "One parent makes one entity group"),
            ("hot-entity", "counter.shards=64 counter.cache_count=false", "64 shards keep up"),
            ("hot-entity", "counter.transactions=false", "Puts overwrite each other"),
            (
                "hot-entity",
                "counter.shards=64 counter.false_errors=0.2 counter.caller_retries=1",
                "Retries repeat commits",
            ),
            ("hot-entity", "counter.false_errors=0.2 counter.caller_retries=1", "1 shard is not enough"),
            (
                "hot-entity",
                "counter.shards=64 counter.total_by=transaction",
                "An exact total is hard to get: 100%",
            ),
            ("stale-total", "", "Readers see the past"),
            ("cas-storm", "", "CAS updates a second give up"),
            ("overcount", "", "The cache counts too much"),
        ];
        for (name, overrides, expected) in cases {
            let overrides: Vec<&str> = overrides.split_whitespace().collect();
            let scenario = Scenario::parse_with(BuiltIn::named(name).unwrap().text, &overrides).unwrap();
            let mut counter = Counter::of(&scenario).unwrap();
            for _ in 0..7 {
                counter.take_frame();
                (0..100).for_each(|_| counter.advance());
            }
            let said = sentence(&counter.take_frame(), &counter.status()).to_string();
            assert!(said.contains(expected), "{name} {overrides:?}: {said}");
            counter.act(Action::Set(Setting::CallerRetries.to(0.0))).unwrap();
            let said = sentence(&counter.take_frame(), &counter.status()).to_string();
            assert!(!said.contains("repeat commits"), "{name} {overrides:?}: {said}");
        }
    }
}
