//! The Page view: views of a page that is read once, marks on it, and the picker.

use crate::browser::Frames;
use crate::fail;
use crate::guard::site::Site;
use crate::guard::sites::Right;
use crate::host::{Session, locked};
use crate::view::{self, notation};
use anyhow::Result;
use futures_util::future::join_all;
use lopper_protocol::action::TabId;
use lopper_protocol::command::View;
use lopper_protocol::content::{Look, Query};
use lopper_protocol::page::{Page, Role};
use lopper_protocol::popup::{Inspect, Inspection, Mark, PageAsk, Picking, Place};
use lopper_protocol::report::{ShownNode, Snapshot};
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value as report};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The median for Qwen on real pages. The HTML holds secrets, so only its length leaves the page.
const MARKUP_CHARS_PER_TOKEN: f64 = 4.5;
/// A frame that is busy for longer must not hold up the others.
const FRAME_PATIENCE: Duration = Duration::from_secs(5);
/// Between two nodes' lines stands at most a line such as `dialog:`.
const MOST_LINES_AHEAD: usize = 3;

pub struct Inspected {
    tab: TabId,
    page: Page,
    markup_tokens: u32,
    ms: f64,
}

pub async fn answer(session: &Session, url: &str, want: PageAsk) -> Result<Box<RawValue>> {
    let frames = session.frames(session.tab().await?, Right::Read).await?;
    // The user consented to the site that they saw.
    if Site::of(url).as_ref() != Some(&frames.top().site) {
        fail!(Failed, "the tab has moved to another site; read the page again");
    }
    if !matches!(want, PageAsk::Inspect { .. }) {
        let mut marked = locked(&session.host.popup.marked);
        marked.retain(|other| other.tab != frames.tab);
        marked.push(frames.clone());
    }
    Ok(match want {
        PageAsk::Inspect { view, fresh } => report(&inspect(session, &frames, &view, fresh).await?),
        PageAsk::Draw { drawing } => report(&tell(session, &frames, Inspect::Draw(drawing)).await),
        PageAsk::Pick => report(&pick(session, &frames).await?),
        PageAsk::StopPicking => report(&tell(session, &frames, Inspect::StopPicking).await),
    }?)
}

pub async fn leave(session: &Session) {
    locked(&session.host.popup.inspected).take();
    let marked = std::mem::take(&mut *locked(&session.host.popup.marked));
    join_all(marked.iter().map(|frames| tell(session, frames, Inspect::Clear))).await;
}

async fn inspect(
    session: &Session,
    frames: &Frames,
    view: &View,
    fresh: bool,
) -> Result<Inspection> {
    let known = locked(&session.host.popup.inspected).clone();
    let inspected = match known.filter(|known| !fresh && known.tab == frames.tab) {
        Some(known) => known,
        None => read(session, frames).await?,
    };
    let Inspected { tab, page, markup_tokens, ms } = &*inspected;
    let mut snapshot =
        tokio::task::block_in_place(|| view::present(session, page, view, Vec::new()));
    (snapshot.tab, snapshot.stats.ms) = (*tab, *ms);
    Ok(Inspection { places: places(page, &snapshot), snapshot, markup_tokens: *markup_tokens })
}

async fn read(session: &Session, frames: &Frames) -> Result<Arc<Inspected>> {
    let started = Instant::now();
    let page = session.look(Look { whole: true, ..Look::default() }).await?;
    let ms = started.elapsed().as_millis() as f64;
    let chars: u32 = ask::<u32>(session, frames, Inspect::Measure).await.iter().sum();
    let markup_tokens = (f64::from(chars) / MARKUP_CHARS_PER_TOKEN) as u32;
    let inspected = Arc::new(Inspected { tab: frames.tab, page, markup_tokens, ms });
    *locked(&session.host.popup.inspected) = Some(inspected.clone());
    Ok(inspected)
}

async fn pick(session: &Session, frames: &Frames) -> Result<Picking> {
    let inspected = locked(&session.host.popup.inspected).clone();
    let nodes = inspected.iter().flat_map(|inspected| &inspected.page.nodes);
    let sealed = nodes.filter(|node| node.role == Role::Iframe).map(Mark::of).collect();
    let answers: Vec<Picking> = ask(session, frames, Inspect::Pick { sealed }).await;
    let Some(mut over) = answers.into_iter().find(|it| !matches!(it, Picking::Waiting)) else {
        return Ok(Picking::Waiting);
    };
    tell(session, frames, Inspect::StopPicking).await;
    if let Picking::Picked(picked) = &mut over {
        let page = &read(session, frames).await?.page;
        let found = picked.mark.as_ref().and_then(|mark| {
            page.nodes.iter().position(|node| {
                (node.document, node.element) == (mark.document, mark.element)
                    && (mark.element != 0 || node.bounds == mark.bounds)
            })
        });
        picked.node = found.map(|at| at as u32);
    }
    Ok(over)
}

async fn tell(session: &Session, frames: &Frames, query: Inspect) {
    ask::<()>(session, frames, query).await;
}

/// The answers of the frames that are still there.
async fn ask<T: DeserializeOwned>(session: &Session, frames: &Frames, query: Inspect) -> Vec<T> {
    let call = |frame| {
        let answer = session.call(frames.tab, frame, None, Query::Inspect(query.clone()));
        tokio::time::timeout(FRAME_PATIENCE, answer)
    };
    join_all(frames.readable.iter().map(call)).await.into_iter().flatten().flatten().collect()
}

fn places(page: &Page, snapshot: &Snapshot) -> Vec<Place> {
    // Nodes of one role can share a box, in different frames or layers, and then come in order.
    let mut indices: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, node) in page.nodes.iter().enumerate().rev() {
        indices.entry((node.role, node.bounds)).or_default().push(at);
    }
    let place = |(shown, line): (&ShownNode, u32)| {
        let alike = indices.entry((shown.role, shown.bounds)).or_default();
        let named = alike.iter().rposition(|&at| page.nodes[at].name == shown.name);
        let at = named.map(|at| alike.remove(at)).or_else(|| alike.pop()).unwrap_or_default();
        Place(line, at as u32, page.nodes[at].document, page.nodes[at].element)
    };
    snapshot.nodes.iter().zip(lines_of(&snapshot.nodes, &snapshot.text)).map(place).collect()
}

/// The line of the text on which each node stands.
fn lines_of(nodes: &[ShownNode], text: &str) -> Vec<u32> {
    let lines: Vec<&str> = text.lines().collect();
    // The first line is the page's title.
    let (mut line, mut column) = (1, 0);
    let find = |node: &ShownNode| {
        let sought = match node.r#ref {
            Some(number) => number.to_string(),
            None => notation::escape(&node.name.chars().take(12).collect::<String>()),
        };
        let end_in = |at: usize| {
            let (text, from) = (*lines.get(at)?, if at == line { column } else { 0 });
            let is_it = |start: usize| {
                let before = &text[..start];
                let whole = !text[start + sought.len()..].starts_with(|c: char| c.is_ascii_digit());
                match node.r#ref {
                    Some(_) => whole && (before.is_empty() || before.ends_with('[')),
                    None => !text.starts_with(|c: char| c.is_ascii_digit()),
                }
            };
            let mut starts = text[from..].match_indices(&sought).map(|(start, _)| from + start);
            starts.find(|&start| is_it(start)).map(|start| (at, start + sought.len()))
        };
        (line, column) =
            (line..=line + MOST_LINES_AHEAD).find_map(end_in).unwrap_or((line, column));
        line as u32
    };
    nodes.iter().map(find).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use lopper_protocol::action::Ref;

    #[test]
    fn each_node_is_found_on_its_line() {
        let text = "page: Save\n1 button Save 2\n> Save\n| Ann | [2 Edit] [21 Go]\npage:\n> Save";
        let node = |(number, name): (u32, &str)| ShownNode {
            r#ref: (number > 0).then_some(Ref(number)),
            name: name.into(),
            ..ShownNode::default()
        };
        let nodes = [(1, "Save 2"), (0, "Save"), (0, "Ann"), (2, "Edit"), (21, "Go"), (0, "Save")];
        assert_eq!(lines_of(&nodes.map(node), text), [1, 2, 3, 3, 3, 5]);
    }
}
