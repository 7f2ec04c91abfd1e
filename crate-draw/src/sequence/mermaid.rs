use lookaside_core::diagram::{Diagram, Mark};

/// The diagram in Mermaid's notation. Its words are all our own, so none needs escaping.
pub fn mermaid(diagram: &Diagram) -> String {
    let mut lines = vec!["sequenceDiagram".to_owned()];
    let lanes = || diagram.lanes.iter().enumerate();
    lines.extend(lanes().map(|(id, lane)| {
        format!("{} L{id} as {}", if lane.is_store { "participant" } else { "actor" }, lane.name)
    }));
    let stores = || lanes().filter(|lane| lane.1.is_store);
    lines.extend(stores().map(|(id, lane)| format!("Note over L{id}: {}", lane.starts_with.text)));
    let mut held: Vec<&str> = diagram.lanes.iter().map(|lane| lane.starts_with.text.as_str()).collect();
    for (number, row) in (1..).zip(&diagram.rows) {
        let (from, to, label) = (row.from, row.to, &row.label.0);
        lines.push(if from == to {
            format!("Note over L{to}: {number}. {label}")
        } else if row.label.1 == Mark::Fault {
            format!("L{from}-xL{to}: {number}. {label}")
        } else {
            format!("L{from}->>L{to}: {number}. {label}")
        });
        lines.extend(
            row.reply.iter().filter(|_| from != to).map(|reply| format!("L{to}-->>L{from}: {}", reply.0)),
        );
        for (id, _) in stores() {
            let now = &row.holdings[id].text;
            if std::mem::replace(&mut held[id], now) != now {
                lines.push(format!("Note over L{id}: {now}"));
            }
        }
    }
    lines.join("\n    ") + "\n"
}
