//! Which nodes of a page are shown, and how.

pub mod changes;
mod collect;
pub mod goal;
pub mod notation;
pub mod tokens;

pub use collect::collect;

use crate::browser::Refs;
use crate::fail;
use crate::host::{Session, locked};
use anyhow::Result;
use lopper_protocol::command::View;
use lopper_protocol::content::Look;
use lopper_protocol::outline::{Outline, shorten};
use lopper_protocol::page::{BlockKind, Node, Page, Role};
use lopper_protocol::report::{ShownNode, Snapshot, Stats};
use notation::Shown;
use std::collections::HashMap;
use std::time::Instant;

const GOAL_BUDGET: u32 = 400;
/// Less leaves no room for a node beside the title and the note of what is left out.
const LEAST_BUDGET: u32 = 40;
/// On the screen and under a budget, longer text is cut.
const SCREEN_CHARS: usize = 120;
/// On the screen, a text that has been shown already is cut to this.
const REPEAT_CHARS: usize = 20;

/// Nodes that are shown together or not at all.
pub type Unit = Vec<Shown>;

pub async fn snapshot(session: &Session, view: &View) -> Result<Snapshot> {
    let started = Instant::now();
    if view.budget.is_some_and(|budget| budget < LEAST_BUDGET) {
        fail!(Usage, "no page fits in so few tokens; give a budget of {LEAST_BUDGET} or more");
    }
    let look = Look {
        whole: view.all || view.scroll || view.goal.is_some(),
        glance: true,
        urls: view.urls,
        attrs: view.attrs,
        prose: false,
    };
    let (page, note) =
        if view.scroll { collect(session, look).await? } else { (session.look(look).await?, None) };
    let tab = session.tab().await?;
    let mut snapshot =
        tokio::task::block_in_place(|| present(session, &page, view, note.into_iter().collect()));
    snapshot.tab = tab;
    snapshot.stats.ms = (started.elapsed().as_secs_f64() * 1e4).round() / 10.0;
    Ok(snapshot)
}

/// A view of a page that has been read.
pub fn present(session: &Session, page: &Page, view: &View, mut notes: Vec<String>) -> Snapshot {
    let outline = Outline::new(page);
    let whole = view.all || view.scroll;
    let (units, budget) = match &view.goal {
        Some(goal) => (
            goal::units(session, &outline, goal, &mut notes),
            Some(view.budget.unwrap_or(GOAL_BUDGET)),
        ),
        None if whole => (in_reading_order(&outline, |_| true), view.budget),
        None => (on_screen(&outline), view.budget),
    };
    let left_out = |shown: &[Shown]| {
        let cure = if view.goal.is_some() || shown.len() < units.iter().map(Vec::len).sum() {
            "raise --budget"
        } else {
            "scroll or --all"
        };
        let mut notes = notes.clone();
        notes.splice(0..0, omissions(page, shown, cure));
        if notes.is_empty() { String::new() } else { format!("\n({})", notes.join("; ")) }
    };
    let title_chars = match budget {
        Some(_) => 40,
        None if whole => 120,
        None => 60,
    };
    let title = format!("page: {}", notation::escape(&shorten(&page.title, title_chars)));
    let text = |shown: &[Shown], number: &mut dyn FnMut(&Node) -> _| {
        let lines: String = notation::write(&outline, shown, number)
            .iter()
            .flat_map(|line| ["\n", &line.text])
            .collect();
        format!("{}{lines}{}", title.trim_end(), left_out(shown))
    };
    let mut refs = locked(&session.host.browser.refs);
    let shown = fit(page, &units, budget, &refs, &text);
    let text = session.mask(&text(&shown, &mut |node| refs.show(node.key())));
    let node = |shown: &Shown| {
        let node = &page.nodes[shown.index];
        ShownNode {
            r#ref: node.role.is_control().then(|| refs.show(node.key())),
            role: node.role,
            name: session.mask(&node.name),
            value: node.value.as_deref().map(|value| session.mask(value)),
            states: node.states.clone(),
            context: shown
                .context
                .clone()
                .or_else(|| node.role.is_control().then(|| outline.context(shown.index)).flatten())
                .map(|context| session.mask(&context)),
            options: node.options.clone(),
            url: node.url.clone(),
            bounds: node.bounds,
        }
    };
    let stats = Stats {
        elements: page.elements,
        kept: page.nodes.len() as u32,
        tokens: tokens::estimate(&text),
        ms: 0.0,
        engine: page.engine,
    };
    Snapshot {
        tab: 0,
        url: session.mask(&page.url),
        title: session.mask(&page.title),
        nodes: shown.iter().filter(|_| !session.caller.text_only).map(node).collect(),
        text,
        stats,
    }
}

/// The wanted nodes, an open dialog or menu first. A control gets its context only if nothing
/// around it is shown that tells it from a namesake.
fn in_reading_order(outline: &Outline, wanted: impl Fn(&Node) -> bool) -> Vec<Unit> {
    let page = outline.page;
    let is_wanted = |at: usize| wanted(&page.nodes[at]);
    let unit = |index: usize| {
        let hidden_title = || {
            outline.namesakes(index).len() > 1
                && outline.title(index).is_some_and(|title| !is_wanted(title))
        };
        let context = (page.nodes[index].role.is_control()
            && !outline.surroundings(index).any(is_wanted)
            && hidden_title())
        .then(|| outline.context(index));
        vec![Shown { index, context: context.flatten(), most_chars: None }]
    };
    let mut indices: Vec<usize> = (0..page.nodes.len()).filter(|&at| is_wanted(at)).collect();
    // A budget goes to the page's own content before the bars that every page of a site has.
    indices.sort_by_cached_key(|&at| (!is_in_front(page, at), is_in_bar(page, &page.nodes[at])));
    indices.into_iter().map(unit).collect()
}

/// Without the logos in a site's bars, and with long and repeated texts cut.
fn on_screen(outline: &Outline) -> Vec<Unit> {
    let page = outline.page;
    let wanted = |node: &Node| node.on_screen && !(node.role == Role::Img && is_in_bar(page, node));
    let mut units = in_reading_order(outline, wanted);
    // Each beginning, with the first node that has it, unless two different texts do.
    let mut firsts: HashMap<String, Option<usize>> = HashMap::new();
    let beginning = |at: usize| shorten(&page.nodes[at].name, REPEAT_CHARS);
    for &Shown { index, .. } in units.iter().flatten() {
        let first = firsts.entry(beginning(index)).or_insert(Some(index));
        *first = first.filter(|&at| page.nodes[at].name == page.nodes[index].name);
    }
    for shown in units.iter_mut().flatten() {
        let repeats = firsts[&beginning(shown.index)].is_some_and(|first| first < shown.index);
        let is_cut = repeats && !page.nodes[shown.index].role.is_control();
        shown.most_chars = Some(if is_cut { REPEAT_CHARS } else { SCREEN_CHARS });
    }
    units
}

fn is_in_bar(page: &Page, node: &Node) -> bool {
    let is_bar =
        |kind| matches!(kind, BlockKind::Navigation | BlockKind::Banner | BlockKind::Footer);
    page.enclosing(node, is_bar).is_some()
}

fn is_in_front(page: &Page, node: usize) -> bool {
    page.enclosing(&page.nodes[node], |kind| matches!(kind, BlockKind::Dialog | BlockKind::Menu))
        .is_some()
}

type Writer<'a> =
    &'a dyn Fn(&[Shown], &mut dyn FnMut(&Node) -> lopper_protocol::action::Ref) -> String;

/// As many of the first units as the budget has room for, in the order in which they are shown.
fn fit(page: &Page, units: &[Unit], budget: Option<u32>, refs: &Refs, text: Writer) -> Vec<Shown> {
    let arrange = |count: usize| {
        let mut shown = units[..count].concat();
        shown.sort_by_cached_key(|shown| (!is_in_front(page, shown.index), shown.index));
        shown.dedup_by_key(|shown| shown.index);
        shown
    };
    let Some(budget) = budget else { return arrange(units.len()) };
    let fits = |count: usize| {
        let mut preview = refs.preview();
        tokens::estimate(&text(&arrange(count), &mut |node| preview(node.key()))) <= budget
    };
    // No unit costs less than a token, unless it repeats another.
    let counts: Vec<usize> = (1..=units.len().min(budget as usize)).collect();
    arrange(if counts.len() == units.len() && fits(units.len()) {
        units.len()
    } else {
        counts.partition_point(|&count| fits(count))
    })
}

/// What a view leaves out, and how to get it.
fn omissions(page: &Page, shown: &[Shown], cure: &str) -> Vec<String> {
    let controls = page.controls().count()
        - shown.iter().filter(|shown| page.nodes[shown.index].role.is_control()).count();
    let cut = |shown: &Shown| {
        shown
            .most_chars
            .is_some_and(|most| page.nodes[shown.index].name.chars().nth(most).is_some())
    };
    let mut notes = Vec::new();
    notes.extend(match () {
        () if page.partial => Some(format!("much more: {cure}")),
        () if controls > 0 => Some(format!("{controls} more: {cure}")),
        () if shown.len() < page.nodes.len() || shown.iter().any(cut) => {
            Some(format!("more text: {cure}"))
        }
        () => None,
    });
    notes
        .extend((page.blocked > 0).then(|| format!("{} behind a dialog or overlay", page.blocked)));
    notes.extend(page.cut.as_ref().map(|limit| format!("the page is cut at {limit}")));
    notes
}
