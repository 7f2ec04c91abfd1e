//! The link to a moment, and the snippets that put it in another page.

use lookaside_core::{Moment, Position, Source, Time};
use yew::prelude::*;

use super::{Command, Subject};
use crate::host::Host;
use crate::player::minutes;
use crate::ui::{segments, tag};

/// The element copies the text. Where it may not, it selects it.
fn to_copy(label: &'static str, text: String) -> Html {
    html! {
        <div class="to-copy">
            <label>{label}<textarea readonly=true spellcheck="false" value={text} /></label>
            <button data-copy="" aria-live="polite">{"Copy"}</button>
        </div>
    }
}

fn hosting_note(site: &str) -> Html {
    let note =
        "This address is on your own disk. For others to open it, put Lookaside on a web server first.";
    Html::from_iter(site.starts_with("file:").then(|| tag("p", "", note)))
}

pub(super) fn share(subject: &Subject, site: &str, send: &Callback<Command>) -> Html {
    let about = match &subject.saved.run {
        Some((_, digest)) => format!(
            "It opens this run at {}, with every action and any twin. `lookaside run` replays the link or the file to the digest {digest:016x}.",
            minutes(subject.moment.at())
        ),
        None => "It opens this race, with its paths and the steps on screen. `lookaside check` says what they reach.".into(),
    };
    let parts = [
        to_copy("Link", format!("{site}{}", subject.link)),
        tag("p", "", crate::guide::marked(&about)),
        hosting_note(site),
        Html::from_iter(subject.lesson.map(|_| tag("p", "", "The lesson's text and ticks are not in it."))),
        tag("p", "quiet", "The link holds everything itself. Nothing is sent to any server."),
        tag("div", "row", subject.save_button(send)),
    ];
    parts.into_iter().collect()
}

/// The attribute that names what is on screen: by name, if the user has changed nothing.
fn attribute(Subject { moment, lesson, link, .. }: &Subject) -> (&'static str, String) {
    let at_start = Moment { position: Position::At(Time::ZERO), ..moment.clone() };
    match (lesson, &moment.source, &moment.position) {
        (Some(Some(name)), ..) => ("lesson", (*name).into()),
        (Some(None), ..) => ("src", "my-lesson.toml".into()),
        (_, &Source::BuiltIn(built_in), Position::At(_)) if at_start == built_in.into() => {
            ("scenario", built_in.name.into())
        }
        _ => ("link", link.clone()),
    }
}

pub(super) fn embed(subject: &Subject, compact: bool, host: &Host, send: &Callback<Command>) -> Html {
    let (name, value) = attribute(subject);
    let (layout, height) = if compact && subject.lesson.is_none() { ("compact", 420) } else { ("full", 900) };
    let address = |option| host.option(option).map(|url| url.replace('"', "%22"));
    let mut parts = Vec::from_iter((subject.lesson.is_none()).then(|| {
        tag(
            "div",
            "row",
            segments(
                "Size",
                &[(true, "Compact"), (false, "Every panel")],
                compact,
                send.reform(Command::Compact),
            ),
        )
    }));
    parts.extend(address("script").map(|script| {
        let element =
            format!("<lookaside-sim {name}=\"{value}\" layout=\"{layout}\" autoplay></lookaside-sim>");
        to_copy(
            "For a page that allows scripts",
            format!("<script type=\"module\" src=\"{script}\"></script>\n{element}"),
        )
    }));
    let query = if name == "link" { value.clone() } else { format!("&amp;{name}={value}") };
    let frame = format!(
        "<iframe src=\"{}?layout={layout}&amp;autoplay{query}\" title=\"Lookaside\" width=\"100%\" height=\"{height}\" style=\"border:0\"></iframe>",
        address("site").unwrap_or_default()
    );
    parts.push(to_copy("For Canvas, Moodle and others that do not", frame));
    parts.push(hosting_note(&address("site").unwrap_or_default()));
    if name == "src" {
        parts.push(tag("p", "", "Put your lesson's file beside your page, or for the frame beside Lookaside, and give its name in place of my-lesson.toml."));
        return parts.into_iter().collect();
    }
    let of = |wanted| Some(value.clone()).filter(|_| name == wanted);
    parts.push(html! {
        <lookaside-sim key={layout} class="preview" scenario={of("scenario")} lesson={of("lesson")} link={of("link")} {layout} autoplay=true />
    });
    parts.into_iter().collect()
}
