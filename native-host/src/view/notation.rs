//! The one notation in which pages are shown to people and models; `docs/notation.md` is its manual.

use lopper_protocol::action::Ref;
use lopper_protocol::outline::{Outline, shorten};
use lopper_protocol::page::{BlockKind, Change, Gap, Node, Role, State};
use std::collections::HashMap;
use std::fmt::Write;

const MOST_OPTIONS: usize = 5;

/// Shorter texts that follow each other share a line.
const SHORT_TEXT: usize = 60;

/// A node as a view shows it.
#[derive(Debug, Clone, Default)]
pub struct Shown {
    pub index: usize,
    /// What tells the control from its namesakes, where the lines around it do not.
    pub context: Option<String>,
    /// Text is cut to this many characters.
    pub most_chars: Option<usize>,
}

/// A node without its ref: `button Save`, `textbox Email="ann" required`. A link has no role word.
pub fn control(node: &Node) -> String {
    describe(node, None, false)
}

/// Page text as it stands inside a line, where it can neither end the line nor pose as a node.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        // At the end of the text, the next node's first character is unknown.
        let next = letters.peek().copied();
        let is_markup = match letter {
            '[' => next.is_none_or(|next| next.is_ascii_digit()),
            '\\' => next.is_none_or(|next| "[|\\\"".contains(next)),
            other => other == '|',
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}

fn quote(text: &str) -> String {
    format!(
        "\"{}\"",
        text.split('\n').map(escape).collect::<Vec<_>>().join("\\n").replace('"', "\\\"")
    )
}

/// The lines for these nodes, in this order. `number` is asked once for each control.
pub fn write(
    outline: &Outline,
    shown: &[Shown],
    number: &mut dyn FnMut(&Node) -> Ref,
) -> Vec<Line> {
    let page = outline.page;
    let grid = Grid::new(outline);
    let same_line = |one: &Shown, next: &Shown| {
        let (before, node) = (&page.nodes[one.index], &page.nodes[next.index]);
        match (grid.place(before), grid.place(node)) {
            (Some((row, _)), Some((other, _))) => row == other,
            (None, None) => {
                next.index == one.index + 1
                    && node.gap != Gap::Line
                    && before.block == node.block
                    && node.role != Role::Iframe
            }
            _ => false,
        }
    };
    let mut lines: Vec<Line> = Vec::new();
    let mut layer = None;
    let mut open_text = None;
    for group in shown.chunk_by(same_line) {
        let nodes = || group.iter().map(|shown| &page.nodes[shown.index]);
        let first = &page.nodes[group[0].index];
        let change =
            nodes().filter_map(|node| node.change).max_by_key(|change| *change == Change::Changed);
        let dialog = page.enclosing(first, |kind| kind == BlockKind::Dialog);
        if dialog != layer {
            let name = dialog
                .map(|block| &page.blocks[block as usize].name)
                .filter(|name| !name.is_empty() && **name != first.name);
            let name = name.map(|name| format!(" {}", escape(name))).unwrap_or_default();
            let text = format!("{}:{name}", if dialog.is_some() { "dialog" } else { "page" });
            lines.push(Line { text, change: None });
            (layer, open_text) = (dialog, None);
        }
        let mut push = |text: String| lines.push(Line { text, change });
        let heading = matches!(page.kind(first.block), BlockKind::Heading(_));
        let only_text = nodes().all(|node| node.role.is_text());
        let mut piece =
            |node: &Node, shown: &Shown, inline: bool| piece(node, shown, inline, number);
        let follows = open_text.take();
        if grid.place(first).is_some() {
            let (mut text, mut column) = (String::new(), 0);
            for (shown, node) in group.iter().zip(nodes()) {
                let own = grid.place(node).map_or(column, |place| place.1 + 1);
                let first_in_cell = own > column;
                text += &"|".repeat(own.saturating_sub(column));
                text += if !first_in_cell && node.gap != Gap::None { " " } else { "" };
                // A field that is named by its row need not say that again.
                let borrowed = (node.role.is_field() || node.role.is_checkable())
                    && nodes().any(|other| other.role != node.role && other.name == node.name);
                let unnamed = borrowed.then(|| Node { name: String::new(), ..node.clone() });
                text += &piece(unnamed.as_ref().unwrap_or(node), shown, true);
                column = own;
            }
            push(text);
        } else if !heading && !nodes().any(|node| node.role.is_text()) {
            group.iter().zip(nodes()).for_each(|(shown, node)| push(piece(node, shown, false)));
        } else {
            let mut text = String::new();
            for (at, (shown, node)) in group.iter().zip(nodes()).enumerate() {
                text += if at > 0 && node.gap != Gap::None { " " } else { "" };
                text += &piece(node, shown, true);
            }
            let short = only_text && !heading && text.len() <= SHORT_TEXT;
            let place = (outline.row(group[0].index), change);
            match lines.last_mut().filter(|_| short && follows == Some((place, group[0].index))) {
                Some(line) if line.text.len() < 200 => line.text += &format!(" · {text}"),
                _ => lines.push(Line {
                    text: format!("{} {text}", if heading { '#' } else { '>' }),
                    change,
                }),
            }
            open_text = short.then_some((place, group[group.len() - 1].index + 1));
        }
    }
    lines
}

pub struct Line {
    pub text: String,
    pub change: Option<Change>,
}

fn piece(node: &Node, shown: &Shown, inline: bool, number: &mut dyn FnMut(&Node) -> Ref) -> String {
    if node.role.is_text() {
        return escape(&shorten(&node.name, shown.most_chars.unwrap_or(usize::MAX)));
    }
    let mut text = describe(node, shown.most_chars, true);
    if node.role.is_control() {
        text = format!("{} {text}", number(node)).trim_end().to_owned();
    }
    if let Some(context) = &shown.context {
        let _ = write!(text, " ({})", escape(context));
    }
    if inline { format!("[{text}]") } else { text }
}

fn describe(node: &Node, most_chars: Option<usize>, with_options: bool) -> String {
    let first_word = node.name.split(' ').next().unwrap_or_default();
    let mut text = match (node.role, node.input.as_deref()) {
        (Role::Graphic, kind) => format!("unreadable {}", kind.unwrap_or("picture")),
        (Role::Iframe, _) => "frame".to_owned(),
        (
            _,
            Some(kind @ ("date" | "time" | "datetime-local" | "month" | "week" | "color" | "file")),
        ) => kind.to_owned(),
        (Role::Link, _) if Role::parse(first_word).is_some() || node.name.is_empty() => {
            "link".to_owned()
        }
        (Role::Generic, _) if Role::parse(first_word).is_some() || node.name.is_empty() => {
            "clickable".to_owned()
        }
        (Role::Link | Role::Generic, _) => String::new(),
        (role, _) if role.is_text() => String::new(),
        (role, _) => role.to_string(),
    };
    let mut add = |part: &str| {
        text.extend((!text.is_empty() && !part.is_empty()).then_some(' '));
        text += part;
    };
    add(&escape(&shorten(&node.name, most_chars.unwrap_or(usize::MAX))));
    if !node.caption.is_empty() {
        add(&format!("({})", escape(&shorten(&node.caption, most_chars.unwrap_or(usize::MAX)))));
    }
    match &node.value {
        Some(why) if node.role == Role::Iframe => text += &format!(": {}", escape(why)),
        Some(value) => {
            text += &format!("={}", quote(&shorten(value, most_chars.unwrap_or(usize::MAX))))
        }
        None => {}
    }
    for state in node
        .states
        .iter()
        .filter(|state| !matches!(state, State::Multiline | State::Focused | State::Secret))
    {
        let _ = write!(text, " {state}");
    }
    let others: Vec<&String> = node
        .options
        .iter()
        .filter(|option| !option.is_empty() && Some(*option) != node.value.as_ref())
        .collect();
    if with_options && !others.is_empty() {
        let listed = if others.len() > MOST_OPTIONS { 2 } else { others.len() };
        let names: Vec<String> =
            others[..listed].iter().map(|option| escape(&shorten(option, 40))).collect();
        let more = if listed < others.len() {
            format!(", {} more", others.len() - listed)
        } else {
            String::new()
        };
        let _ = write!(text, " (or {}{more})", names.join(", "));
    }
    for (key, value) in &node.attrs {
        let _ = write!(text, " {key}={}", quote(value));
    }
    text.extend(node.url.iter().map(|url| format!(" <{}>", escape(url))));
    text
}

/// Which row and column of a table each cell is. A table that only lays out a page is no table.
pub struct Grid<'a> {
    outline: &'a Outline<'a>,
    cells: HashMap<u32, (u32, usize)>,
}

impl<'a> Grid<'a> {
    pub fn new(outline: &'a Outline<'a>) -> Self {
        let page = outline.page;
        let mut widths: HashMap<u32, usize> = HashMap::new();
        let (mut cells, mut layout) = (HashMap::new(), Vec::new());
        let row_of =
            |block: u32| page.ancestors(block).skip(1).find(|&at| page.kind(at) == BlockKind::Row);
        for at in 0..page.blocks.len() as u32 {
            match (page.kind(at), page.blocks[at as usize].span) {
                (BlockKind::Cell | BlockKind::HeaderCell, span) => {
                    let Some(row) = row_of(at) else { continue };
                    let width = widths.entry(row).or_default();
                    cells.insert(at, (row, *width));
                    *width += usize::from(span.map_or(1, |span| span.0));
                }
                (BlockKind::Row, _) => layout.extend(row_of(at)),
                _ => {}
            }
        }
        cells.retain(|_, (row, _)| {
            widths[row] > 1
                && outline.range(*row).len() <= 20 + widths[row] * 4
                && !layout.contains(row)
        });
        Self { outline, cells }
    }

    /// The block of the node's row, and its column from 0.
    pub fn place(&self, node: &Node) -> Option<(u32, usize)> {
        if self.cells.is_empty() {
            return None;
        }
        self.outline.page.ancestors(node.block).find_map(|block| self.cells.get(&block).copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lopper_protocol::page::{Block, Page};

    /// Whatever a page says, the refs that can be read off the text are exactly its controls'.
    #[test]
    fn no_page_text_reads_as_a_node() {
        let pieces =
            ["\n", "\r", "7", "[7", "]", "\\", " ", "|", "\"", "button", "\u{1b}", "# ", "> ", "ж"];
        let kinds = [
            BlockKind::Plain,
            BlockKind::Heading(1),
            BlockKind::Row,
            BlockKind::Cell,
            BlockKind::Dialog,
        ];
        let roles = [Role::Text, Role::Link, Role::Textbox, Role::Img, Role::Iframe];
        let start_of_node = regex::Regex::new(r"(?m)^(\d+)|\\.|\[(\d+)").unwrap();
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let mut chance = random.fork();
            let mut text =
                || (0..4).map(|_| pieces[chance.usize(..pieces.len())]).collect::<String>();
            let block = |at: u32| Block {
                parent: random.u32(..at.max(1)),
                kind: kinds[random.usize(..kinds.len())],
                name: text(),
                ..Block::default()
            };
            let blocks = (0..5).map(block).collect();
            let node = |at: u32| Node {
                role: roles[random.usize(..roles.len())],
                element: 100 + at,
                block: at / 2,
                gap: [Gap::None, Gap::Space, Gap::Line][random.usize(..3)],
                name: text(),
                value: Some(text()),
                options: vec![text()],
                attrs: vec![("id".into(), text())],
                url: Some(text()),
                ..Node::default()
            };
            let page = Page { nodes: (0..10).map(node).collect(), blocks, ..Page::default() };
            let shown: Vec<Shown> =
                (0..10).map(|index| Shown { index, ..Shown::default() }).collect();
            let lines = write(&Outline::new(&page), &shown, &mut |node| Ref(node.element));
            let written =
                lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
            let read = start_of_node
                .captures_iter(&written)
                .filter_map(|found| found.get(1).or(found.get(2))?.as_str().parse().ok());
            let controls: Vec<u32> = page.controls().map(|(_, node)| node.element).collect();
            assert_eq!(read.collect::<Vec<u32>>(), controls, "{written}");
            assert_eq!(written.matches(char::is_control).count(), lines.len() - 1, "{written}");
        }
    }
}
