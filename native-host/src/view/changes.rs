//! What an action changed, short enough that a new snapshot is seldom needed.

use super::notation::{self, Shown};
use super::{SCREEN_CHARS, Unit, fit, is_in_front};
use crate::host::{Session, locked};
use lopper_protocol::command::View;
use lopper_protocol::outline::{Outline, shorten};
use lopper_protocol::page::{BlockKind, Change, Node, Page};
use std::collections::BTreeSet;

const BUDGET: u32 = 300;
const MOST_REMOVED: usize = 3;
const MOST_NODES_IN_A_ROW: usize = 24;

/// The address and the screen of a page that has just been loaded.
pub fn new_page(session: &Session, page: &Page) -> String {
    let view = View { budget: Some(BUDGET), ..View::default() };
    let text = super::present(session, page, &view, Vec::new()).text;
    format!("address {}\n{}", page.url, text.replace("raise --budget", "take a snapshot"))
}

/// Added (`+`), changed (`~`) and removed (`-`) nodes; empty if there are none.
pub fn diff(session: &Session, page: &Page, removed: &[Node]) -> String {
    let page = &with_whole_rows(page);
    let outline = Outline::new(page);
    let mut marked: Vec<usize> =
        (0..page.nodes.len()).filter(|&at| page.nodes[at].change.is_some()).collect();
    marked.sort_by_cached_key(|&at| (!is_in_front(page, at), !page.nodes[at].on_screen));
    let unit = |&index: &usize| {
        let is_marked = |near: usize| page.nodes[near].change.is_some();
        let alone =
            page.nodes[index].role.is_control() && !outline.surroundings(index).any(is_marked);
        vec![Shown {
            index,
            context: alone.then(|| outline.context(index)).flatten(),
            most_chars: Some(SCREEN_CHARS),
        }]
    };
    let units: Vec<Unit> = marked.iter().map(unit).collect();
    let text = |shown: &[Shown], number: &mut dyn FnMut(&Node) -> _| {
        let sign = |change| match change {
            Some(Change::Changed) => "~ ",
            Some(Change::Added) => "+ ",
            None => "",
        };
        let lines = notation::write(&outline, shown, number).into_iter();
        let mut lines: Vec<String> =
            lines.map(|line| format!("{}{}", sign(line.change), line.text)).collect();
        lines
            .extend((shown.len() < marked.len()).then(|| {
                format!("({} more changes: take a snapshot)", marked.len() - shown.len())
            }));
        lines.extend(gone(removed));
        lines.join("\n")
    };
    let mut refs = locked(&session.host.browser.refs);
    let shown = fit(page, &units, Some(BUDGET), &refs, &text);
    text(&shown, &mut |node| refs.show(node.key()))
}

/// A table row with only its new cells would read as a row with holes.
fn with_whole_rows(page: &Page) -> Page {
    let row = |node: &Node| page.enclosing(node, |kind| kind == BlockKind::Row);
    let added = page.nodes.iter().filter(|node| node.change == Some(Change::Added));
    let outline = Outline::new(page);
    let mut whole = page.clone();
    for cells in
        added.filter_map(row).collect::<BTreeSet<_>>().into_iter().map(|row| outline.range(row))
    {
        // A longer one lays out the page.
        if cells.len() <= MOST_NODES_IN_A_ROW {
            whole.nodes[cells].iter_mut().for_each(|node| node.change = Some(Change::Added));
        }
    }
    whole
}

fn gone(removed: &[Node]) -> Option<String> {
    let brief = |node: &Node| {
        notation::control(&Node {
            name: shorten(&node.name, 40),
            role: node.role,
            ..Node::default()
        })
    };
    let named: Vec<String> = removed.iter().take(MOST_REMOVED).map(brief).collect();
    let more = if removed.len() > MOST_REMOVED {
        format!(" · {} more", removed.len() - MOST_REMOVED)
    } else {
        String::new()
    };
    (!removed.is_empty()).then(|| format!("- > {}{more}", named.join(" · ")))
}
