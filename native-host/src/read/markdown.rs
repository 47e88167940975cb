//! A page's main content as Markdown.

use super::table;
use lopper_protocol::outline::Outline;
use lopper_protocol::page::{BlockKind, Gap, Node, Page, Role};
use std::collections::HashMap;

pub fn main_content(page: &Page) -> String {
    let outline = Outline::new(page);
    let main = main_block(page);
    let is_furniture = |node: &Node| {
        let inside = page.ancestors(node.block).take_while(|&block| block != main);
        inside.map(|block| page.kind(block)).any(|kind| {
            matches!(kind, BlockKind::Navigation | BlockKind::Aside)
                || (main == 0 && kind == BlockKind::Footer)
        })
    };
    let nodes: Vec<&Node> =
        page.nodes[outline.range(main)].iter().filter(|node| !is_furniture(node)).collect();
    let tables: HashMap<u32, table::Found> =
        table::tables(&outline).into_iter().map(|found| (found.block, found)).collect();
    let whole = |node: &Node| {
        page.ancestors(node.block).find(|block| {
            tables.contains_key(block) || page.kind(*block) == BlockKind::Preformatted
        })
    };
    let together = |one: &&Node, next: &&Node| match whole(one) {
        Some(block) => whole(next) == Some(block),
        None => one.block == next.block && next.gap != Gap::Line,
    };
    let mut writer = Writer { page, text: String::new(), items: HashMap::new(), last_item: None };
    for run in nodes.chunk_by(together) {
        let body = match whole(run[0]).map(|block| tables.get(&block)) {
            Some(Some(table)) => grid(table),
            Some(None) => fenced(run),
            None => inline(run),
        };
        writer.add(run[0], &body);
    }
    writer.text
}

struct Writer<'a> {
    page: &'a Page,
    text: String,
    /// How many items of each list have been written.
    items: HashMap<u32, u32>,
    last_item: Option<u32>,
}

impl Writer<'_> {
    fn add(&mut self, first: &Node, body: &str) {
        if body.is_empty() {
            return;
        }
        let page = self.page;
        let around: Vec<u32> = page.ancestors(first.block).collect();
        let item = page.enclosing(first, |kind| kind == BlockKind::Item);
        let (mut opening, mut margin) = (String::new(), String::new());
        for &block in around.iter().rev() {
            let mark = match page.kind(block) {
                BlockKind::Quote => "> ".to_owned(),
                BlockKind::Heading(level) => format!("{} ", "#".repeat(level.clamp(1, 6).into())),
                BlockKind::Item => self.bullet(block),
                _ => continue,
            };
            margin += &if mark == "> " { mark.clone() } else { " ".repeat(mark.len()) };
            opening += &mark;
        }
        let tight = item.is_some() && self.last_item.is_some() && item != self.last_item;
        self.text += if self.text.is_empty() {
            ""
        } else if tight {
            "\n"
        } else {
            "\n\n"
        };
        self.text += &format!("{opening}{}", body.replace('\n', &format!("\n{margin}")));
        self.last_item = item;
    }

    /// An item's mark the first time, and as much space after that.
    fn bullet(&mut self, item: u32) -> String {
        let list = self.page.blocks[item as usize].parent;
        let known = self.items.get(&item).copied();
        let number = known.unwrap_or_else(|| {
            *self.items.entry(list).and_modify(|count| *count += 1).or_insert(1)
        });
        self.items.insert(item, number);
        let mark = if self.page.kind(list) == BlockKind::OrderedList {
            format!("{number}. ")
        } else {
            "- ".to_owned()
        };
        if known.is_some() { " ".repeat(mark.len()) } else { mark }
    }
}

/// The innermost block that holds most of the page's prose, and no less than a `main` that does.
fn main_block(page: &Page) -> u32 {
    let mut weights = vec![0; page.blocks.len().max(1)];
    let aside = |kind| matches!(kind, BlockKind::Navigation | BlockKind::Aside | BlockKind::Footer);
    for node in page.nodes.iter().filter(|node| page.enclosing(node, aside).is_none()) {
        let weight = if node.role.is_text() { node.name.len() * 4 } else { node.name.len() };
        page.ancestors(node.block).for_each(|block| weights[block as usize] += weight);
    }
    let holds = |block: usize, percent: usize| {
        weights[block] > 0 && weights[block] * 100 >= weights[0] * percent
    };
    let marked = |kind| {
        (0..page.blocks.len()).rfind(|&block| page.blocks[block].kind == kind && holds(block, 50))
    };
    let title = page.nodes.iter().find(|node| {
        page.kind(node.block) == BlockKind::Heading(1) && page.enclosing(node, aside).is_none()
    });
    let has_title = |block: usize| {
        title.is_none_or(|title| page.ancestors(title.block).any(|at| at as usize == block))
    };
    let plain = || {
        (0..page.blocks.len()).rfind(|&block| {
            holds(block, 85) && page.blocks[block].kind == BlockKind::Plain && has_title(block)
        })
    };
    marked(BlockKind::Article)
        .filter(|&block| has_title(block))
        .or_else(|| marked(BlockKind::Main))
        .or_else(plain)
        .unwrap_or(0) as u32
}

fn inline(run: &[&Node]) -> String {
    let mut line = String::new();
    for node in run {
        let text = escape(&node.name);
        let target = node.url.as_ref().map(|url| url.replace(' ', "%20").replace(')', "%29"));
        let piece = match (node.role, target) {
            (Role::Code, _) if !node.name.contains('`') => format!("`{}`", node.name),
            (Role::Strong, _) => format!("**{text}**"),
            (Role::Emphasis, _) => format!("*{text}*"),
            (Role::Link, Some(url)) => format!("[{text}]({url})"),
            // Never `![…](…)`, which a viewer would fetch.
            (Role::Img, _) => format!("(picture: {text})"),
            (Role::Graphic | Role::Iframe, _) => {
                format!("({})", escape(&crate::view::notation::control(node)))
            }
            (role, _) if role.is_field() => node
                .value
                .as_ref()
                .map(|value| format!("{text}: {}", escape(value)))
                .unwrap_or_default(),
            (Role::Button, _) if run.len() == 1 && node.states.is_empty() => String::new(),
            _ => text,
        };
        line.extend(
            (!line.is_empty() && !piece.is_empty() && node.gap != Gap::None).then_some(' '),
        );
        line += &piece;
    }
    if line.starts_with(['#', '>', '|']) || line.starts_with("- ") {
        format!("\\{line}")
    } else {
        line
    }
}

fn fenced(run: &[&Node]) -> String {
    let mut code = String::new();
    for node in run {
        code.extend(
            (node.gap == Gap::Line && !code.is_empty() && !code.ends_with('\n')).then_some('\n'),
        );
        code += &node.name;
    }
    let fence = (3..)
        .map(|length| "`".repeat(length))
        .find(|fence| !code.contains(fence))
        .unwrap_or_default();
    format!("{fence}\n{}\n{fence}", code.trim_matches('\n'))
}

fn grid(table: &table::Found) -> String {
    let line = |cells: &[String]| {
        format!(
            "| {} |",
            cells
                .iter()
                .map(|cell| escape(cell).replace('|', "\\|"))
                .collect::<Vec<_>>()
                .join(" | ")
        )
    };
    let rule = format!("|{}", " --- |".repeat(table.columns.len()));
    [line(&table.columns), rule]
        .into_iter()
        .chain(table.rows.iter().map(|row| line(row)))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Page text makes no link, picture or HTML.
fn escape(text: &str) -> String {
    text.replace('\n', " ")
        .chars()
        .flat_map(|letter| ["\\*[<`".contains(letter).then_some('\\'), Some(letter)])
        .flatten()
        .collect()
}
