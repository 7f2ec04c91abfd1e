use super::Role;
use crate::scenario::{Design, Failover, Fault, Protocol, Scenario};
use crate::topology::Shape;

/// What can happen in a site or a search, so that a path can leave out what could never run there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    pub gutter: bool,
    pub cold_clusters: bool,
    pub other_regions: bool,
    pub servers_fail: bool,
    /// In a search no database fails, and two tries for a lease show all that two hundred would.
    pub searched: bool,
}

impl Reach {
    pub fn of(shape: &Shape) -> Reach {
        Reach {
            gutter: shape.topology.gutter_servers > 0,
            cold_clusters: shape.clusters.iter().any(|&clusters| clusters > 1),
            other_regions: shape.topology.regions > 1,
            servers_fail: true,
            searched: false,
        }
    }

    pub fn of_search(Scenario { topology, explore, .. }: &Scenario) -> Reach {
        Reach {
            cold_clusters: !explore.cold.is_empty(),
            servers_fail: explore.faults.contains(&Fault::ServerDown),
            searched: true,
            ..Reach::of(&Shape::new(*topology))
        }
    }
}

/// The user's own path if there is one, or else the one that the switches write.
pub fn path_text(protocol: &Protocol, reach: Reach, role: Role) -> String {
    let markers = protocol.remote_markers && reach.other_regions;
    match (role, &protocol.read, &protocol.write) {
        (Role::Read, Some(own), _) | (Role::Write, _, Some(own)) => own.clone(),
        (Role::Read, ..) => match protocol.design {
            Design::LookAside => read_path(protocol, reach, markers),
            Design::Expiry => read_path(protocol, reach, false),
            Design::NoDatabase => "v = cache.get()\nreturn v".into(),
            Design::ReadAny => "v = db.read()\nreturn v".into(),
            Design::ReadCritical => {
                "v = db.read_critical()\nif v is miss { v = primary.read() }\nreturn v".into()
            }
            Design::ReadLatest => "v = primary.read()\nreturn v".into(),
        },
        (Role::Write, ..) if protocol.design == Design::NoDatabase => "v = app.write()\ncache.set(v)".into(),
        (Role::Write, ..) if protocol.design != Design::LookAside || protocol.db_pushes => {
            "primary.write()".into()
        }
        (Role::Write, ..) => {
            let mark = if markers { "if remote { markers.set() }\n" } else { "" };
            format!("{mark}primary.write()\ncache.delete()")
        }
    }
}

fn read_path(protocol: &Protocol, reach: Reach, markers: bool) -> String {
    let if_answered = |name: &str, store: &str| match reach.searched {
        true => store.to_owned(),
        false => format!("if {name} is hit {{ {store} }}"),
    };
    // The Races view numbers each step beside its line, so there each call has a short line to itself.
    let enclose = |head: &str, body: &[&str]| {
        if reach.searched { block(head, body) } else { format!("{head} {{ {} }}", body.join("; ")) }
    };
    let (get, leave) = ("v = cache.lease_get()", "if v is not wait { break }");
    let repeat = if reach.searched { "repeat 2" } else { "repeat 200" };
    let mut lines = vec![
        match protocol.leases {
            true if protocol.stale_values => {
                block(repeat, &[get, leave, "s = recent.get()", "if s is hit { return s }", "sleep 2ms"])
            }
            true => enclose(repeat, &[get, leave, "sleep 2ms"]),
            false => "v = cache.get()".into(),
        },
        "if v is hit { return v }".into(),
    ];
    let spare = if protocol.gutter && reach.gutter {
        Some("gutter")
    } else {
        (protocol.failover != Failover::Database).then_some("fallback")
    };
    if let Some(spare) = spare.filter(|_| reach.servers_fail) {
        let fill = if_answered("v", &format!("{spare}.set(v, ttl = {})", protocol.gutter_ttl));
        let body =
            [&format!("v = {spare}.get()"), "if v is hit { return v }", "v = db.read()", &fill, "return v"];
        lines.push(block("if v is down", &body));
    } else if reach.servers_fail {
        lines.push("if v is down { v = db.read(); return v }".into());
    }
    if protocol.warm_up && reach.cold_clusters {
        lines.push(block(
            "if cold",
            &["w = warm.get()", &enclose("if w is hit", &["r = cache.add(w)", "if r is ok { return w }"])],
        ));
    }
    lines.push(match markers {
        true => format!(
            "if remote {{ m = markers.get() }}\n{} {}",
            enclose("if m is hit", &["w = primary.read()"]),
            enclose("else", &["w = db.read()"])
        ),
        false => "w = db.read()".into(),
    });
    lines.push(match (protocol.leases, reach.searched) {
        (false, _) => if_answered("w", "cache.set(w)"),
        (true, true) => block("if v is miss", &["cache.lease_set(w)"]),
        (true, false) => block(
            "if v is miss",
            &["if w is hit { cache.lease_set(w) } else { cache.delete() }  # give the lease back"],
        ),
    });
    lines.join("\n") + "\nreturn w"
}

fn block(head: &str, body: &[&str]) -> String {
    format!("{head} {{\n  {}\n}}", body.join("\n").replace('\n', "\n  "))
}
