use yew::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Icon {
    Play,
    Pause,
    Step,
    Restart,
    Bolt,
    Plus,
    Clock,
    Empty,
    Close,
    Down,
    Sun,
    Moon,
    Undo,
    Save,
    Present,
    Keys,
    Tick,
}

impl Icon {
    pub fn view(self) -> Html {
        let solid = matches!(self, Icon::Play | Icon::Pause | Icon::Step | Icon::Restart | Icon::Bolt);
        let path = match self {
            Icon::Play => "M4.5 3v10l8-5z",
            Icon::Pause => "M4 3h2.4v10H4zM9.6 3H12v10H9.6z",
            Icon::Step => "M3 3.5v9L10 8zM12 3h1v10h-1z",
            Icon::Restart => "M13 3.5v9L6 8zM3 3h1v10H3z",
            Icon::Bolt => "M9 2 4 9h3.6L7 14l5-7H8.4z",
            Icon::Plus => "M8 3.5v9M3.5 8h9",
            Icon::Clock => "M8 2.5a5.5 5.5 0 1 0 .01 0M8 5.2V8l2 1.4",
            Icon::Empty => "M3.5 3v9q0 1.5 1.5 1.5h6q1.5 0 1.5-1.5V3M6 10.5h4",
            Icon::Close => "m4 4 8 8m0-8-8 8",
            Icon::Down => "m4.5 6.5 3.5 3.5 3.5-3.5",
            Icon::Sun => {
                "M8 5.5a2.5 2.5 0 1 0 .01 0M8 1.5v1m0 11v1M1.5 8h1m11 0h1M3.4 3.4l.7.7m7.8 7.8.7.7m0-9.2-.7.7m-7.8 7.8-.7.7"
            }
            Icon::Undo => "M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H6",
            Icon::Save => "M8 2.5V10M5 7.5l3 3 3-3M3 13.5h10",
            Icon::Present => "M2 3h12v7.5H2zM8 10.5v3m-2.5 0h5",
            Icon::Keys => "M1.5 4h13v8h-13zM4.5 6.7h0m2.3 0h0m2.4 0h0m2.3 0h0M5.5 9.4h5",
            Icon::Tick => "m3 8.5 3.5 3.5L13 4.5",
            Icon::Moon => "M13.5 9.5A5.7 5.7 0 1 1 6.5 2.5a4.9 4.9 0 0 0 7 7",
        };
        html! {
            <svg class={classes!("icon", solid.then_some("solid"))} viewBox="0 0 16 16" aria-hidden="true">
                <path d={path} />
            </svg>
        }
    }
}
