use super::Role;
use crate::scenario::{Protocol, Shape};

/// What exists in a site, so that a path can leave out what could never run there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    pub gutter: bool,
    pub other_clusters: bool,
    pub other_regions: bool,
}

impl Reach {
    pub fn of(shape: &Shape) -> Reach {
        Reach {
            gutter: shape.topology.gutter_servers > 0,
            other_clusters: shape.clusters.iter().any(|&clusters| clusters > 1),
            other_regions: shape.topology.regions > 1,
        }
    }
}

/// The user's own path if there is one, or else the one that the switches write.
pub fn path_text(protocol: &Protocol, reach: Reach, role: Role) -> String {
    let markers = protocol.remote_markers && reach.other_regions;
    match (role, &protocol.read, &protocol.write) {
        (Role::Read, Some(own), _) | (Role::Write, _, Some(own)) => own.clone(),
        (Role::Read, ..) => read_path(protocol, reach, markers),
        (Role::Write, ..) => {
            let mark = if markers { "if remote { markers.set() }\n" } else { "" };
            format!("{mark}primary.write()\ncache.delete()")
        }
    }
}

fn read_path(protocol: &Protocol, reach: Reach, markers: bool) -> String {
    let (get, fill) = if protocol.leases {
        (
            "repeat 200 { v = cache.lease_get(); if v is not wait { break }; sleep 2ms }",
            "if v is miss {
  if w is hit { cache.lease_set(w) } else { cache.delete() }  # give the lease back
}",
        )
    } else {
        ("v = cache.get()", "if w is hit { cache.set(w) }")
    };
    let server_down = if protocol.gutter && reach.gutter {
        &format!(
            "if v is down {{
  v = gutter.get()
  if v is hit {{ return v }}
  v = db.read()
  if v is hit {{ gutter.set(v, ttl = {}) }}
  return v
}}",
            protocol.gutter_ttl
        )
    } else {
        "if v is down { v = db.read(); return v }"
    };
    let warm_up = if protocol.warm_up && reach.other_clusters {
        "if cold {
  w = warm.get()
  if w is hit { r = cache.add(w); if r is ok { return w } }
}
"
    } else {
        ""
    };
    let query = if markers {
        "if remote { m = markers.get() }\nif m is hit { w = primary.read() } else { w = db.read() }"
    } else {
        "w = db.read()"
    };
    format!("{get}\nif v is hit {{ return v }}\n{server_down}\n{warm_up}{query}\n{fill}\nreturn w")
}
