//! From collected fragments to nodes: text joined up, names found beside nameless controls, and
//! nothing said twice. Plain functions over plain data.

use super::Origin;
use super::control::has_letters;
use lopper_protocol::outline::shorten;
use lopper_protocol::page::{BlockKind, Gap, Node, Page, Role};
use lopper_protocol::redact;

const MOST_LABEL_CHARS: usize = 80;

pub fn tidy(page: &mut Page, origins: &mut Vec<Origin>, prose: bool) {
    join_text(&mut page.nodes, origins);
    let mut spent = vec![false; page.nodes.len()];
    for at in 0..page.nodes.len() {
        if page.nodes[at].role.is_control() {
            spend_labels(page, origins, at, &mut spent);
        }
    }
    for at in 0..page.nodes.len() {
        let role = page.nodes[at].role;
        if role.is_field() || role.is_checkable() || page.nodes[at].input.as_deref() == Some("file")
        {
            name_by_neighbour(page, at, &mut spent);
        }
        let heading = matches!(page.kind(page.nodes[at].block), BlockKind::Heading(_));
        let in_cell = matches!(page.kind(page.nodes[at].block), BlockKind::Cell);
        let repeats = role == Role::Img
            && neighbours(at, page.nodes.len()).any(|near| {
                page.nodes[near].role != role && page.nodes[near].name == page.nodes[at].name
            });
        // A trail of breadcrumbs ends in the heading above it.
        let is_its_heading =
            |near: &Node| near.role == Role::Heading && near.name == page.nodes[at].name;
        let echoes = role == Role::Text
            && !heading
            && page.nodes[at.saturating_sub(4)..at].iter().any(is_its_heading);
        let node = &mut page.nodes[at];
        if role.is_control() && !has_letters(&node.name) {
            let stand_in = std::mem::take(&mut origins[at].stand_in);
            if node.name.is_empty() {
                node.name = stand_in;
            } else if node.hint.is_empty() {
                node.hint = stand_in;
            }
        } else if role.is_text() {
            if let std::borrow::Cow::Owned(masked) = redact::text(&node.name) {
                node.name = masked;
            }
            if heading && role == Role::Text {
                node.role = Role::Heading;
            }
            spent[at] |= !prose && !in_cell && (echoes || is_separator(&node.name));
        }
        spent[at] |= repeats;
    }
    remove(&mut page.nodes, origins, &spent);
}

/// Names the container at `at` by the nodes after it, which are its content, and drops the text
/// that the name then holds. A container with nothing of its own to show is a wrapper, and goes.
pub fn absorb(nodes: &mut Vec<Node>, origins: &mut Vec<Origin>, at: usize) {
    let (mut inner, mut inner_origins) = (nodes.split_off(at + 1), origins.split_off(at + 1));
    join_text(&mut inner, &mut inner_origins);
    let controls: Vec<usize> = (0..inner.len()).filter(|&at| inner[at].role.is_control()).collect();
    let mut texts: Vec<usize> = (0..inner.len())
        .filter(|&at| inner[at].role.is_text() && !inner_origins[at].labelling)
        .collect();
    let container = &mut nodes[at];
    if texts.is_empty() && controls.is_empty() {
        texts.extend((0..inner.len()).filter(|&at| inner[at].role == Role::Img));
    }
    let mut spent = vec![false; inner.len()];
    let wraps = !controls.is_empty() || inner_origins.iter().any(|origin| origin.labelling);
    if container.role == Role::Generic && texts.is_empty() && wraps {
        inner[0].gap = container.gap;
        nodes.pop();
        origins.pop();
    } else if let ([only], true) = (&controls[..], texts.is_empty())
        && inner[*only].name == container.name
        && !inner[*only].role.is_checkable()
    {
        // A tab or a menu item around a link is one control, and the link is what takes the click.
        let link = &mut inner[*only];
        (link.role, link.gap) = (container.role, container.gap);
        link.states.append(&mut container.states);
        link.states.dedup();
        nodes.pop();
        origins.pop();
    } else if container.role == Role::Generic || container.name.chars().count() > MOST_LABEL_CHARS {
        let length: usize = texts.iter().map(|&at| inner[at].name.chars().count()).sum();
        if texts.len() > 2 || length > MOST_LABEL_CHARS {
            let first = texts.iter().copied().find(|&at| has_letters(&inner[at].name));
            texts = first.into_iter().collect();
        }
        let own = texts.iter().map(|&at| inner[at].name.as_str()).collect::<Vec<_>>().join(" ");
        let own = redact::text(&own);
        let whole = own.chars().count() <= MOST_LABEL_CHARS;
        if (container.name.is_empty() || container.role != Role::Generic) && !own.is_empty() {
            container.name = shorten(&own, if whole { MOST_LABEL_CHARS } else { 30 });
        }
        for text in texts.into_iter().filter(|_| whole && container.name.contains(own.as_ref())) {
            spent[text] = true;
        }
    } else {
        for text in texts {
            spent[text] = container.name.contains(&inner[text].name);
        }
        container.caption.clear();
    }
    remove(&mut inner, &mut inner_origins, &spent);
    nodes.append(&mut inner);
    origins.append(&mut inner_origins);
}

fn join_text(nodes: &mut Vec<Node>, origins: &mut Vec<Origin>) {
    let mut spent = vec![false; nodes.len()];
    let mut open: Option<usize> = None;
    for at in 0..nodes.len() {
        let (before, rest) = nodes.split_at_mut(at);
        let next = &rest[0];
        let joins = |&run: &usize| {
            let same = before[run].role == next.role && before[run].block == next.block;
            same && next.gap != Gap::Line && origins[run].labelling == origins[at].labelling
        };
        match open.filter(joins) {
            Some(run) => {
                let run = &mut before[run];
                run.name.extend((next.gap == Gap::Space).then_some(' '));
                run.name.push_str(&next.name);
                run.on_screen |= next.on_screen;
                run.bounds = around(run.bounds, next.bounds);
                spent[at] = true;
            }
            None => open = next.role.is_text().then_some(at),
        }
    }
    remove(nodes, origins, &spent);
}

/// Marks the text near a control that its name already says.
fn spend_labels(page: &Page, origins: &[Origin], at: usize, spent: &mut [bool]) {
    let control = &page.nodes[at];
    let labelled =
        control.role.is_field() || control.role.is_checkable() || control.input.is_some();
    if !labelled || control.input.as_deref() == Some("submit") {
        return;
    }
    for near in at.saturating_sub(4)..page.nodes.len().min(at + 5) {
        let text = &page.nodes[near];
        let bare = text.name.trim_end_matches([':', '*', ' ']);
        let says_it = if origins[near].labelling {
            control.name.contains(bare)
        } else {
            (near + 1 == at || near == at + 1 && control.role.is_checkable())
                && bare == control.name
        };
        spent[near] |= text.role == Role::Text && says_it;
    }
}

/// A field is labelled by the text before it, and a checkbox mostly by the text after it.
fn name_by_neighbour(page: &mut Page, at: usize, spent: &mut [bool]) {
    let control = &page.nodes[at];
    let (before, after) = (at.checked_sub(1), Some(at + 1).filter(|&at| at < page.nodes.len()));
    // Boxes that end their line, as in "Yes ( ) No ( )", have their labels before them.
    let line = page.nodes[at + 1..].iter().take(40).take_while(|next| next.gap != Gap::Line);
    let trails =
        line.last().is_some_and(|last| last.role == control.role) && control.gap != Gap::Line;
    let sides =
        if control.role.is_checkable() && !trails { [after, before] } else { [before, after] };
    let labels = |&near: &usize| {
        let (text, [x, y, _, height]) = (&page.nodes[near], control.bounds);
        let [left, top, width, tall] = text.bounds;
        let level = top < y + height && y < top + tall;
        let above = near < at
            && (-4..40).contains(&(y - top - tall))
            && (left - x).abs() < 60 + width
            && !control.role.is_checkable();
        // A label may have a hand cursor, and a box goes by the link beside it.
        let borrowed = (text.role == Role::Generic && near < at)
            || (control.role.is_checkable()
                && text.role.is_control()
                && !text.role.is_checkable()
                && text.role != Role::Button);
        !spent[near]
            && (text.role.is_text() || borrowed)
            && has_letters(&text.name)
            && text.name.chars().count() <= MOST_LABEL_CHARS
            && (level || above)
    };
    // The box that picks a row stands for the row, however many icons come between.
    let row = page
        .enclosing(control, |kind| matches!(kind, BlockKind::Row | BlockKind::Item))
        .filter(|_| control.role.is_checkable());
    let in_row = |&near: &usize| {
        row.is_some_and(|row| page.ancestors(page.nodes[near].block).any(|block| block == row))
    };
    let further = (at + 2..page.nodes.len().min(at + 5)).take_while(in_row);
    let Some(near) = sides.into_iter().flatten().chain(further).find(labels) else { return };
    let text = &page.nodes[near];
    let label = text.name.trim_end_matches([':', '*', ' ']).to_owned();
    // A sentence, a heading or a table's cell is more than a label, so it stays.
    let stays = text.role != Role::Text
        || text.name.chars().count() > MOST_LABEL_CHARS / 2
        || text.name.ends_with('.')
        || matches!(page.kind(text.block), BlockKind::Heading(_))
        || page
            .enclosing(text, |kind| matches!(kind, BlockKind::Cell | BlockKind::HeaderCell))
            .is_some_and(|cell| !page.ancestors(control.block).any(|block| block == cell));
    let control = &mut page.nodes[at];
    if control.name.is_empty() {
        control.name = label;
        spent[near] = !stays;
    } else if near < at && !control.role.is_checkable() {
        control.hint = format!("{label} {}", control.hint).trim_end().to_owned();
    }
}

fn is_separator(text: &str) -> bool {
    text.chars().all(|c| " |·•/»«›‹,.;:-–—*()[]¶".contains(c))
}

fn neighbours(at: usize, length: usize) -> impl Iterator<Item = usize> {
    at.saturating_sub(1)..length.min(at + 3)
}

fn around(one: [i32; 4], other: [i32; 4]) -> [i32; 4] {
    let (left, top) = (one[0].min(other[0]), one[1].min(other[1]));
    let right = (one[0] + one[2]).max(other[0] + other[2]);
    let bottom = (one[1] + one[3]).max(other[1] + other[3]);
    [left, top, right - left, bottom - top]
}

/// Removes nodes, and hands the gap that each leaves to the next, unless it was joined on.
fn remove(nodes: &mut Vec<Node>, origins: &mut Vec<Origin>, spent: &[bool]) {
    let (mut at, mut line) = (0, false);
    nodes.retain_mut(|node| {
        at += 1;
        line |= node.gap == Gap::Line;
        if !spent[at - 1] && std::mem::take(&mut line) {
            node.gap = Gap::Line;
        }
        !spent[at - 1]
    });
    let mut flags = spent.iter();
    origins.retain(|_| flags.next() == Some(&false));
}
