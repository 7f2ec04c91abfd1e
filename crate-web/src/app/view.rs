use yew::prelude::*;

use super::{App, Message, Tab};
use crate::desk::Order;
use crate::screen::Framing;
use crate::tools::{self, Tool};
use crate::ui::{Icon, button, flag, icon_button};

const STYLES: &str = concat!(
    include_str!("../ui/controls.css"),
    include_str!("../ui/marks.css"),
    include_str!("app.css"),
    include_str!("../player/timeline.css"),
    include_str!("../charts/charts.css"),
    include_str!("../diagram/diagram.css"),
    include_str!("../races/races.css"),
    include_str!("../live/live.css"),
    include_str!("../live/map/map.css"),
    include_str!("../counters/counters.css"),
    include_str!("../tools/tools.css"),
    include_str!("../guide/guide.css"),
    include_str!("embed.css"),
);

const TABS: [(Tab, &str); 4] =
    [(Tab::Live, "Live"), (Tab::Races, "Races"), (Tab::Counters, "Counters"), (Tab::Lessons, "Lessons")];

impl App {
    pub(super) fn page(&self) -> Html {
        let (options, send) = (&self.options, &self.send);
        let guide = self.guide();
        let (dark, is_large) = (self.dark.unwrap_or(options.dark), guide.is_some_and(|guide| guide.is_large));
        let framing = Framing {
            shown: guide.map_or(options.shown(), |guide| guide.shown()),
            compact: options.compact && guide.is_none(),
            way_out: if options.is_page { Html::default() } else { self.way_out() },
            history: self.history_buttons(),
            control: send.reform(|control| Message::Order(Order::Control(control))),
            tool: send.reform(|tool| Message::Tools(tools::Command::Open(tool))),
            open: send.reform(|moment: Result<_, _>| {
                moment.map(Box::new).map_or_else(Message::Complain, Message::Open)
            }),
        };
        let class = classes!(
            "app",
            options.is_page.then_some("page"),
            framing.compact.then_some("compact"),
            is_large.then_some("large-type")
        );
        let waits = guide.is_some_and(|guide| guide.awaits_prediction());
        html! {
            <div {class} data-theme={if dark { "dark" } else { "light" }} tabindex="-1">
                <style>{lookaside_draw::TOKENS}{STYLES}</style>
                if options.is_page && !is_large { {self.top_bar(dark, &framing.tool)} }
                <@{if options.is_page { "main" } else { "div" }} class={classes!("desk", guide.map(|_| "guided"))}>
                    if options.is_page && is_large { <h1 class="unseen">{"Lookaside"}</h1> }
                    if let Some(notice) = &self.notice { <p class="notice" role="alert">{notice}</p> }
                    if let Some(guide) = guide { {guide.view(&send.reform(Message::Guide), options.is_page)} }
                    if let Some(screen) = self.screen() {
                        <div key={self.desk.shown} class="screen" inert={waits}>{screen.view(&framing)}</div>
                    } else if self.desk.work.tab == Tab::Lessons && guide.is_none() {
                        {self.shelf.view(send)}
                    }
                </@>
                {self.tools.view(&self.desk.work, send, &options.site, &self.host)}
            </div>
        }
    }

    fn history_buttons(&self) -> Html {
        let (history, send) = (&self.desk.history, &self.send);
        html! {
            <>
                <button class="icon-only undo" aria-label="Undo" title="Undo" disabled={!history.can_undo()}
                    onclick={send.reform(|_| Message::Undo)}>{Icon::Undo.view()}</button>
                if history.can_redo() {
                    <button class="icon-only undo redo" aria-label="Redo" title="Redo"
                        onclick={send.reform(|_| Message::Redo)}>{Icon::Undo.view()}</button>
                }
            </>
        }
    }

    /// The link is made when it is about to be followed, since the run moves on all the while.
    fn way_out(&self) -> Html {
        html! { <a class="way-out" href={self.options.site.clone()} target="_blank">{"Open in Lookaside"}</a> }
    }

    fn top_bar(&self, dark: bool, open: &Callback<Tool>) -> Html {
        let (icon, label) = if dark { (Icon::Sun, "Light theme") } else { (Icon::Moon, "Dark theme") };
        let tab = |(tab, name): (Tab, &'static str)| {
            html! { <button aria-current={(tab == self.desk.work.tab).then_some("page")} onclick={self.send.reform(move |_| Message::Tab(tab))}>{name}</button> }
        };
        let (mut tools, unfolded) = (Vec::new(), self.tools_unfolded);
        if self.screen().is_some() {
            let worded = [
                (Tool::Sweep, "Sweep"),
                (Tool::Edit, "Edit"),
                (Tool::Share, "Share"),
                (Tool::Embed, "Embed"),
            ];
            let skipped = usize::from(matches!(self.desk.work.tab, Tab::Races | Tab::Lessons));
            tools.extend(worded[skipped..].iter().map(|&(tool, name)| button("", name, open, tool)));
            tools.push(icon_button(Icon::Save, "Export", open.reform(|_| Tool::Export)));
        }
        tools.push(icon_button(Icon::Present, "Present", open.reform(|_| Tool::Present)));
        tools.push(icon_button(Icon::Keys, "Keys", open.reform(|_| Tool::Keys)));
        html! {
            <header class="top-bar">
                <h1>{"Lookaside"}</h1>
                <nav aria-label="Views">{for TABS.map(tab)}</nav>
                {self.screen().filter(|_| self.desk.work.tab != Tab::Lessons).map(|screen| screen.menus()).unwrap_or_default()}
                <button class="fold" aria-expanded={flag(unfolded)} onclick={self.send.reform(move |_| Message::UnfoldTools(!unfolded))}>
                    {"Tools"}{Icon::Down.view()}
                </button>
                <div class="tools">
                    {for tools}
                    {icon_button(icon, label, self.send.reform(move |_| Message::Theme(!dark)))}
                </div>
            </header>
        }
    }
}
