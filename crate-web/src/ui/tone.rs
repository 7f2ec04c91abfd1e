use lookaside_core::measure;
use yew::prelude::*;

/// A meaning, which has one colour and one shape wherever it appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Hit,
    Miss,
    Stale,
    Write,
    Inval,
    Down,
    Ink,
    Wire,
}

impl From<measure::Tone> for Tone {
    fn from(tone: measure::Tone) -> Tone {
        match tone {
            measure::Tone::Hit => Tone::Hit,
            measure::Tone::Miss => Tone::Miss,
            measure::Tone::Stale => Tone::Stale,
            measure::Tone::Write => Tone::Write,
            measure::Tone::Inval => Tone::Inval,
            measure::Tone::Down => Tone::Down,
            measure::Tone::Ink => Tone::Ink,
            measure::Tone::Wire => Tone::Wire,
        }
    }
}

impl Tone {
    pub const ALL: [Tone; 8] =
        [Tone::Hit, Tone::Miss, Tone::Stale, Tone::Write, Tone::Inval, Tone::Down, Tone::Ink, Tone::Wire];

    pub fn class(self) -> &'static str {
        match self {
            Tone::Hit => "tone-hit",
            Tone::Miss => "tone-miss",
            Tone::Stale => "tone-stale",
            Tone::Write => "tone-write",
            Tone::Inval => "tone-inval",
            Tone::Down => "tone-down",
            Tone::Ink => "tone-ink",
            Tone::Wire => "tone-wire",
        }
    }

    /// The CSS property that holds the colour.
    pub fn property(self) -> String {
        self.class().replace("tone", "-")
    }

    /// An SVG path around the origin.
    pub fn shape(self) -> &'static str {
        match self {
            Tone::Hit | Tone::Ink | Tone::Wire => "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
            Tone::Miss => "M-3.8 0a3.8 3.8 0 1 0 7.6 0a3.8 3.8 0 1 0-7.6 0",
            Tone::Stale => "M0-6 6 0 0 6-6 0z",
            Tone::Write => "M-4.2-4.2h8.4v8.4h-8.4z",
            Tone::Inval => "M0-5.6 5.6 4.4H-5.6z",
            Tone::Down => "m-4-4 8 8m0-8-8 8",
        }
    }

    pub fn is_outline(self) -> bool {
        matches!(self, Tone::Miss | Tone::Down)
    }

    pub fn mark(self) -> Html {
        html! {
            <svg class={classes!("mark", self.class(), self.is_outline().then_some("outline"))}
                viewBox="-7 -7 14 14" aria-hidden="true">
                <path d={self.shape()} />
            </svg>
        }
    }

    pub fn text(self, text: impl Into<AttrValue>) -> Html {
        html! { <b class={classes!("toned", self.class())}>{text.into()}</b> }
    }
}

/// Text in which some runs are stressed with a tone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence(Vec<(Option<Tone>, String)>);

impl Sentence {
    pub fn lead(text: impl Into<String>) -> Sentence {
        Sentence::default().toned(Tone::Ink, text)
    }

    pub fn plain(mut self, text: impl Into<String>) -> Sentence {
        self.0.push((None, text.into()));
        self
    }

    pub fn toned(mut self, tone: Tone, text: impl Into<String>) -> Sentence {
        self.0.push((Some(tone), text.into()));
        self
    }

    pub fn then(mut self, rest: Sentence) -> Sentence {
        self.0.extend(rest.0);
        self
    }

    /// Its first words, which name the state of things and change only with that.
    pub fn opening(&self) -> &str {
        self.0.first().map_or("", |run| run.1.trim_end_matches([' ', ':']))
    }

    pub fn view(&self) -> Html {
        let run = |(tone, text): &(Option<Tone>, String)| match tone {
            Some(tone) => tone.text(text.clone()),
            None => text.clone().into(),
        };
        self.0.iter().map(run).collect()
    }
}

impl std::fmt::Display for Sentence {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.iter().try_for_each(|run| f.write_str(&run.1))
    }
}

pub fn quiet(text: String) -> Html {
    html! { <span class="quiet">{text}</span> }
}
