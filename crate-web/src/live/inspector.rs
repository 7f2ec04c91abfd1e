//! What a click on a part of the map shows: its figures and its actions.

use lookaside_core::measure::SiteFrame;
use lookaside_core::scenario::{Contents, Switch};
use lookaside_core::topology::RegionId;
use lookaside_core::words::{compact, duration, grouped, percent, times};
use lookaside_core::{Action, Part};

use super::buttons::{self, LAG, Offer};
use super::narration::{Names, capitalized, parts_down};
use super::session::{Command, Session};
use super::stage::Stage;

/// A label, the measure's name, how to write it, and the stage from which it means something.
type Row = (&'static str, &'static str, fn(f64) -> String, Stage);

const ROWS: [Row; 16] = [
    ("Hit rate", "hit_rate", percent, Stage::OneCache),
    ("Served without the database", "served_without_db_rate", percent, Stage::OneCache),
    ("Gets a second", "gets_per_s", compact, Stage::OneCache),
    ("Items", "items", count, Stage::OneCache),
    ("Stale items", "stale_items", count, Stage::OneCache),
    ("Stale reads", "stale_rate", percent, Stage::OneCache),
    ("Stale by, on average", "mean_stale_age_ms", duration, Stage::OneCache),
    ("Writers missing their write", "missed_own_write_rate", percent, Stage::World),
    ("Failed reads", "failed_rate", percent, Stage::OneCache),
    ("Latency, p50", "p50_read_ms", duration, Stage::OneCache),
    ("Latency, p99", "p99_read_ms", duration, Stage::OneCache),
    ("Database reads a second", "db_reads_per_s", compact, Stage::OneCache),
    ("Database writes a second", "db_writes_per_s", compact, Stage::OneCache),
    ("Load against capacity", "db_load", times, Stage::OneCache),
    ("Queries queued", "db_queue", count, Stage::OneCache),
    ("Replication lag", "replication_lag_ms", duration, Stage::World),
];

fn count(value: f64) -> String {
    grouped(value as u64)
}

#[derive(PartialEq)]
pub struct Inspection {
    pub title: String,
    pub figures: Vec<(&'static str, String)>,
    pub offers: Vec<Offer>,
    /// Its servers or shards, which may be too small on the map to press.
    pub inside: Vec<Part>,
}

pub fn inspect(session: &Session, part: Part) -> Inspection {
    let figures = session.frame().totals_of(part).figures();
    let rows = ROWS.iter().filter(|row| session.stage() >= row.3);
    let title = match part {
        Part::Cluster(_) if session.stage() == Stage::OneCache => "Web servers".into(),
        Part::Cluster(_) => format!("Cluster {part}"),
        Part::Server(..) => format!("Cache server {part}"),
        Part::Gutter(..) => format!("Gutter server {part}"),
        Part::Region(_) | Part::Database(_) | Part::Shard(..) => {
            capitalized(Names::of(&session.status().shape).part(part))
        }
    };
    Inspection {
        title,
        figures: rows
            .filter_map(|&(label, name, write, _)| Some((label, write(figures.get(name)?))))
            .collect(),
        offers: offers(session, part),
        inside: inside(session.frame(), part),
    }
}

fn inside(frame: &SiteFrame, part: Part) -> Vec<Part> {
    match part {
        Part::Cluster(id) => {
            frame.cluster(id).iter().flat_map(|it| it.all_servers()).map(|it| it.0).collect()
        }
        Part::Database(id) => frame.regions[id.index()].all_shards().map(|it| it.0).collect(),
        _ => Vec::new(),
    }
}

fn offers(session: &Session, part: Part) -> Vec<Offer> {
    let (frame, stage) = (session.frame(), session.stage());
    let down = parts_down(frame);
    let region_is_down = |id| {
        down.contains(&Part::Database(id)) && frame.clusters.iter().all(|it| it.down || it.id.region != id)
    };
    // A server of a failed cluster comes back with its cluster, but a shard can come back alone.
    let failed = match part {
        Part::Region(id) => region_is_down(id).then_some(part),
        Part::Database(_) | Part::Shard(..) => down.iter().any(|whole| whole.contains(part)).then_some(part),
        _ => down.iter().copied().find(|whole| whole.contains(part)),
    };
    match (part, failed) {
        (Part::Database(_) | Part::Shard(..), Some(failed)) => {
            vec![Offer::act("Recover", Action::Recover(failed, Contents::Empty))]
        }
        (_, Some(failed)) => vec![
            Offer::act("Recover, empty", Action::Recover(failed, Contents::Empty)),
            Offer::act("Recover with old contents", Action::Recover(failed, Contents::Old)),
        ],
        (Part::Server(..) | Part::Gutter(..), None) => {
            vec![Offer::act("Fail", Action::Fail(part)), Offer::act("Flush", Action::Flush(part))]
        }
        (Part::Shard(..), None) => vec![Offer::act("Fail", Action::Fail(part))],
        (Part::Database(region), None) => {
            [Offer::act("Fail", Action::Fail(part))].into_iter().chain(replication(session, region)).collect()
        }
        (Part::Cluster(id), None) => {
            let mut offers =
                Vec::from_iter((stage >= Stage::Region).then(|| Offer::act("Fail", Action::Fail(part))));
            offers.extend([
                Offer::act("Flush", Action::Flush(part)),
                Offer::new("Write a key from here", Command::WriteKey(id)),
            ]);
            if session.settings().invalidation.pipeline {
                offers.push(match frame.cluster(id).is_some_and(|cluster| cluster.deletes_cut) {
                    true => Offer::act("Heal its deletes", Action::HealInvalidation(id)),
                    false => Offer::act("Cut its deletes", Action::CutInvalidation(id)),
                });
            }
            if frame.cluster(id).is_some_and(|cluster| cluster.cold) {
                offers.push(Offer::act("End its warm-up", Action::EndWarmUp(id)));
                offers.push(buttons::flip(&session.settings().protocol, Switch::WarmUp));
            }
            offers
        }
        (Part::Region(id), None) => {
            let mut offers =
                Vec::from_iter((stage == Stage::World).then(|| Offer::act("Fail", Action::Fail(part))));
            offers.extend([
                Offer::act("Flush", Action::Flush(part)),
                Offer::act("Add cold cluster", Action::AddCluster(id)),
            ]);
            offers
        }
    }
}

fn replication(session: &Session, id: RegionId) -> Vec<Offer> {
    let region = &session.frame().regions[id.index()];
    let lagged = region.set_lag > session.settings().db.replication_lag;
    let offers = [
        (region.set_lag < LAG, "Lag replication", Action::LagReplication(id, LAG)),
        (!region.cut, "Cut replication", Action::CutReplication(id)),
        (region.cut || lagged, "Heal replication", Action::HealReplication(id)),
    ];
    let offered = offers.into_iter().filter(|offer| offer.0 && id != RegionId::PRIMARY);
    offered.map(|(_, label, action)| Offer::act(label, action)).collect()
}
