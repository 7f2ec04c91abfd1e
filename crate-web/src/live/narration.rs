//! The sentence that says what is happening: the site's state, then what it does to the database.

use lookaside_core::measure::{ShardFrame, SiteFrame, Totals, Wire};
use lookaside_core::scenario::SiteAction;
use lookaside_core::topology::{ClusterId, RegionId, Shape};
use lookaside_core::words::{compact, counted, duration, percent, times};
use lookaside_core::{Action, Part};

use super::session::Session;
use super::stage::Stage;
use crate::ui::{Sentence, Tone};

/// The sentence mentions misses, stale reads and failures from these shares of reads up.
const MANY_MISSES: f64 = 0.1;
const MANY_STALE: f64 = 0.003;
const VERY_MANY_STALE: f64 = 0.05;
const MANY_FAILURES: f64 = 0.005;

/// Names parts in the words of a stage: a lone cache is "the cache", not "A1.1".
#[derive(Clone, Copy)]
pub struct Names(Stage);

impl Names {
    pub fn of(shape: &Shape) -> Names {
        Names(Stage::of(shape))
    }

    pub fn part(self, part: Part) -> String {
        match part {
            Part::Server(..) | Part::Cluster(_) if self.0 == Stage::OneCache => "the cache".into(),
            Part::Database(_) if self.0 < Stage::World => "the database".into(),
            Part::Database(region) => format!("region {region}'s database"),
            Part::Shard(region, number) => {
                format!("shard {} of {}", number + 1, self.part(Part::Database(region)))
            }
            Part::Region(region) => format!("region {region}"),
            Part::Cluster(_) | Part::Server(..) | Part::Gutter(..) => part.to_string(),
        }
    }

    pub fn web_server(self, cluster: ClusterId) -> String {
        if self.0 < Stage::Region { "a web server".into() } else { format!("a web server in {cluster}") }
    }
}

pub fn capitalized(mut text: String) -> String {
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

/// The most notable thing about the site just now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Situation {
    Idle,
    Down(Part),
    /// The database answers only after its callers have given up.
    Collapse,
    Cold(ClusterId),
    HotKey,
    Behind(RegionId),
    Misses,
    StaleCopies,
    Overload,
    Normal,
}

pub struct Diagnosis {
    pub situation: Situation,
    pub sentence: Sentence,
}

/// The region whose database has most to do for its size.
pub fn busiest_region(frame: &SiteFrame) -> RegionId {
    let load = |region: &RegionId| frame.totals_of(Part::Database(*region)).db_load;
    frame
        .regions
        .iter()
        .rev()
        .map(|region| region.id)
        .max_by(|a, b| load(a).total_cmp(&load(b)))
        .unwrap_or(RegionId::PRIMARY)
}

/// Everything that is down, each as the largest part that is down as a whole, the gravest first.
pub fn parts_down(frame: &SiteFrame) -> Vec<Part> {
    let mut down = Vec::new();
    for region in &frame.regions {
        let shards: Vec<_> = region.all_shards().filter(|shard| shard.1.down).map(|shard| shard.0).collect();
        down.extend(if shards.len() == region.shards.len() {
            vec![Part::Database(region.id)]
        } else {
            shards
        });
    }
    down.extend(
        frame.clusters.iter().filter(|cluster| cluster.down).map(|cluster| Part::Cluster(cluster.id)),
    );
    let servers =
        frame.clusters.iter().filter(|cluster| !cluster.down).flat_map(|cluster| cluster.all_servers());
    down.extend(servers.filter(|server| server.1.down).map(|server| server.0));
    down
}

pub fn diagnose(session: &Session) -> Diagnosis {
    let totals = session.frame().totals();
    let situation = situation(session, &totals);
    Diagnosis {
        situation,
        sentence: with_effect(session, &totals, situation, describe(session, &totals, situation)),
    }
}

fn is_failing(totals: &Totals) -> bool {
    totals.of_reads(totals.tally.failed_reads) > MANY_FAILURES
}

fn situation(session: &Session, totals: &Totals) -> Situation {
    let (frame, settings) = (session.frame(), session.settings());
    let clogged =
        |shard: &ShardFrame| shard.queued as f64 / shard.capacity > settings.network.timeout.as_secs();
    let down = parts_down(frame).first().map(|&part| Situation::Down(part));
    let cold = frame.clusters.iter().rfind(|cluster| cluster.cold).map(|cluster| Situation::Cold(cluster.id));
    let lagging =
        frame.regions.iter().find(|region| region.cut || region.set_lag > settings.db.replication_lag);
    let behind = lagging.map(|region| Situation::Behind(region.id));
    let hot = session.status().hot_key.map(|_| Situation::HotKey);
    // Of several troubles, the user wants to hear about the one that they caused last.
    let latest = session.player.happened().iter().rev().find_map(|(_, action)| match action {
        Action::Site(SiteAction::Fail(_)) => down,
        Action::Site(SiteAction::AddCluster(_)) => cold,
        Action::Site(SiteAction::HotKey { .. }) => hot,
        Action::Site(SiteAction::LagReplication(..)) | Action::Site(SiteAction::CutReplication(_)) => behind,
        Action::Site(SiteAction::Flush(_)) => {
            Some(Situation::Misses).filter(|_| totals.hit_rate() < 1.0 - MANY_MISSES)
        }
        _ => None,
    });
    // With several clusters and nobody to tell them of a write, an old copy stays, however seldom it is read.
    let are_stuck = totals.stale_items > 0 && frame.clusters.len() > 1 && !settings.protocol.tells_caches();
    let is_stale = totals.of_reads(totals.tally.stale_reads) > if are_stuck { 0.0 } else { MANY_STALE };
    match latest.or(cold) {
        _ if settings.load.rate == 0.0 => Situation::Idle,
        None | Some(Situation::Misses)
            if is_failing(totals) && frame.regions.iter().flat_map(|region| &region.shards).any(clogged) =>
        {
            Situation::Collapse
        }
        Some(situation) => situation,
        None if totals.db_load <= 1.0 && is_stale => Situation::StaleCopies,
        None if totals.tally.reads > 0 && totals.hit_rate() < 1.0 - MANY_MISSES => Situation::Misses,
        None if totals.busiest_shard_load > 1.0 => Situation::Overload,
        None => Situation::Normal,
    }
}

fn describe(session: &Session, totals: &Totals, situation: Situation) -> Sentence {
    let (frame, names) = (session.frame(), Names::of(&session.status().shape));
    let lead = |text: String| Sentence::lead(capitalized(text) + ": ");
    let missing = |totals: &Totals| percent(totals.miss_rate());
    let stale = |totals: &Totals| percent(totals.of_reads(totals.tally.stale_reads));
    let hitting = format!("{} of reads hit", percent(totals.hit_rate()));
    match situation {
        Situation::Idle => lead("the site is idle".into()).plain("no requests come in"),
        Situation::Down(part) => {
            let lead = match parts_down(frame).len() - 1 {
                0 => lead(format!("{} is down", names.part(part))),
                more => lead(format!("{} and {} are down", names.part(part), counted(more, "other"))),
            };
            describe_failure(frame, part, lead.clone()).unwrap_or_else(|| lead.toned(Tone::Hit, hitting))
        }
        Situation::Collapse => lead("the site has collapsed".into())
            .plain(format!("{} queued queries make every answer late", compact(totals.queued as f64))),
        Situation::Cold(id) if frame.totals_of(Part::Cluster(id)).tally.reads == 0 => {
            lead(format!("{id} is cold")).plain("it starts empty")
        }
        Situation::Cold(id) => {
            let misses = format!("{} of its reads miss", missing(&frame.totals_of(Part::Cluster(id))));
            let sentence = lead(format!("{id} is cold")).toned(Tone::Miss, misses);
            let copies = frame.cluster(id).is_some_and(|cluster| cluster.flow(Wire::WarmHit).count > 0);
            if copies { sentence.plain(format!(" and turn to {}1", id.region)) } else { sentence }
        }
        Situation::HotKey => {
            let key = session.status().hot_key.map(|key| key.to_string()).unwrap_or_default();
            if totals.tally.db_reads * totals.tally.db_writes == 0 {
                return lead(format!("{key} is hot")).toned(Tone::Hit, hitting);
            }
            let each = totals.tally.db_reads as f64 / totals.tally.db_writes as f64;
            lead(format!("{key} is hot"))
                .toned(Tone::Miss, format!("database reads are {} the writes", times(each)))
        }
        Situation::Behind(region) => {
            let there = frame.totals_of(Part::Region(region));
            let (missed, read_backs) = (there.tally.missed_own_writes, there.tally.read_backs);
            let state = if frame.regions[region.index()].cut { "cut off and " } else { "" };
            let harm = match missed {
                0 => format!("{} of its reads are stale", stale(&there)),
                _ => format!(
                    "{} of its writers miss their own write",
                    percent(missed as f64 / read_backs as f64)
                ),
            };
            lead(format!("region {region} is {state}{} behind", duration(there.lag.as_millis())))
                .toned(Tone::Stale, harm)
        }
        Situation::Misses => {
            let deletes = totals.tally.writes * frame.clusters.len() as u64;
            let state = match totals.fullness() {
                _ if !session.settings().protocol.uses_caches() => "there is no cache",
                _ if 2 * deletes > totals.tally.reads - totals.tally.hits => "writes keep deleting keys",
                ..0.99 => "the cache is filling",
                _ => "the keys do not fit",
            };
            lead(state.into()).toned(Tone::Miss, format!("{} of reads miss", missing(totals)))
        }
        Situation::StaleCopies => lead("old values linger".into())
            .toned(Tone::Stale, format!("{} of reads are stale", stale(totals))),
        Situation::Overload => lead("the load is too much".into()).toned(Tone::Hit, hitting),
        Situation::Normal if is_failing(totals) => {
            lead("the site is recovering".into()).toned(Tone::Hit, hitting)
        }
        Situation::Normal => lead("all is well".into()).toned(Tone::Hit, hitting + " the cache"),
    }
}

/// Gives nothing where the failure has no particular effect to tell of.
fn describe_failure(frame: &SiteFrame, part: Part, lead: Sentence) -> Option<Sentence> {
    match (part, part.cluster().and_then(|id| frame.cluster(id))) {
        (Part::Cluster(_), _) if frame.clusters.iter().any(|cluster| !cluster.down) => {
            Some(lead.plain("its users go to the other clusters"))
        }
        (Part::Server(..), Some(cluster)) => {
            let [timeouts, hits, misses] =
                [Wire::CacheDown, Wire::GutterHit, Wire::GutterMiss].map(|wire| cluster.flow(wire).count);
            Some(match hits + misses {
                0 if timeouts == 0 => lead.plain("its reads will time out"),
                0 => lead.toned(
                    Tone::Down,
                    format!("{} reads a second time out", compact(frame.per_second(timeouts))),
                ),
                all => lead.toned(
                    Tone::Hit,
                    format!("Gutter answers {} of its reads", percent(hits as f64 / all as f64)),
                ),
            })
        }
        (Part::Database(_) | Part::Shard(..), _) => {
            Some(lead.plain("only the cache can answer for its keys"))
        }
        (Part::Region(_) | Part::Cluster(_) | Part::Server(..) | Part::Gutter(..), _) => None,
    }
}

fn with_effect(session: &Session, totals: &Totals, situation: Situation, sentence: Sentence) -> Sentence {
    let (frame, names) = (session.frame(), Names::of(&session.status().shape));
    let failed = totals.of_reads(totals.tally.failed_reads);
    let stale = totals.of_reads(totals.tally.stale_reads);
    let failing = format!("{} of reads fail", percent(failed));
    let load = |sentence: Sentence, part: Part, load: f64| {
        let tone = if load > 1.0 { Tone::Down } else { Tone::Ink };
        sentence
            .plain(format!(", and {} is at ", names.part(part)))
            .toned(tone, format!("{} its capacity", times(load)))
    };
    let shards = frame.regions.iter().flat_map(|region| region.all_shards());
    let busiest_shard = shards.max_by_key(|(_, shard)| shard.reads + shard.writes).map(|shard| shard.0);
    let sentence = match (situation, busiest_shard) {
        (Situation::Collapse, _) => sentence.plain(", and ").toned(Tone::Down, failing),
        (_, Some(shard)) if totals.db_load <= 1.0 && totals.busiest_shard_load > 1.0 => {
            load(sentence, shard, totals.busiest_shard_load)
        }
        _ if totals.db_load <= 1.0 && is_failing(totals) => {
            sentence.plain(", and ").toned(Tone::Down, failing)
        }
        (Situation::Idle | Situation::Down(Part::Database(_)), _) => sentence,
        (Situation::Behind(_), _) if totals.db_load <= 1.0 => sentence,
        (Situation::Down(_) | Situation::HotKey, _) if totals.db_load <= 1.0 && stale > VERY_MANY_STALE => {
            sentence.plain(", and ").toned(Tone::Stale, format!("{} of all reads are stale", percent(stale)))
        }
        _ => load(sentence, Part::Database(busiest_region(frame)), totals.db_load),
    };
    sentence.plain(".")
}
