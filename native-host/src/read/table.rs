//! Tables, and cards that repeat, as rows and columns.

use crate::fail;
use anyhow::Result;
use lopper_protocol::outline::{Outline, shorten};
use lopper_protocol::page::{BlockKind, Gap, Node, Page, Role, State};
use lopper_protocol::report::Table;
use std::collections::{BTreeMap, HashMap};

const LEAST_CARDS: usize = 3;
const MOST_NODES_IN_A_CARD: usize = 40;

#[derive(Debug, Clone, Default)]
pub struct Found {
    pub block: u32,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub note: Option<String>,
}

/// The table that is asked for, or the one with the same columns as on the page before, or the largest.
pub fn choose(page: &Page, which: Option<&str>, columns: &[String]) -> Result<Found> {
    let outline = Outline::new(page);
    let real = tables(&outline);
    let size = |found: &Found| {
        let text: usize = found.rows.iter().flatten().map(|cell| cell.len().min(30)).sum();
        if page.kind(found.block) == BlockKind::Table { text * 4 } else { text }
    };
    let mut all: Vec<Found> = real.iter().cloned().chain(cards(&outline, &real)).collect();
    all.sort_by_key(|found| found.block);
    let mentions = |found: &Found, word: &str| {
        let heading =
            outline.heading(outline.range(found.block).start).map(|at| &page.nodes[at].name);
        let mut texts = found
            .columns
            .iter()
            .chain(heading)
            .chain([&page.blocks[found.block as usize].name])
            .chain(found.rows.iter().flatten());
        texts.any(|text| text.to_lowercase().contains(&word.to_lowercase()))
    };
    let fits = |&(at, found): &(usize, &Found)| match which {
        Some(which) => which
            .parse::<usize>()
            .map_or_else(|_| mentions(found, which), |number| number == at + 1),
        None => true,
    };
    let chosen = all
        .iter()
        .enumerate()
        .filter(fits)
        .max_by_key(|(_, found)| (found.columns == columns, size(found)));
    let listed = |except: Option<usize>| {
        let brief = |(at, found): (usize, &Found)| {
            format!(
                "{} ({} rows: {})",
                at + 1,
                found.rows.len(),
                shorten(&found.rows.first().map(|row| row.join(", ")).unwrap_or_default(), 30)
            )
        };
        all.iter()
            .enumerate()
            .filter(|(at, _)| Some(*at) != except)
            .take(8)
            .map(brief)
            .collect::<Vec<_>>()
            .join(", ")
    };
    match chosen {
        Some((at, found)) => Ok(Found {
            note: (all.len() > 1 && which.is_none())
                .then(|| format!("other tables: {}", listed(Some(at)))),
            ..found.clone()
        }),
        None if all.is_empty() => {
            fail!(Failed, "the page has no table and no repeated cards; try `lopper read`")
        }
        None => fail!(
            Failed,
            "no table fits {:?}; there are {}",
            which.unwrap_or_default(),
            listed(None)
        ),
    }
}

/// The tables that hold data, as opposed to those that lay out the page.
pub fn tables(outline: &Outline) -> Vec<Found> {
    let page = outline.page;
    let above = |block: u32, kind| page.ancestors(block).skip(1).find(|&at| page.kind(at) == kind);
    let mut grids: BTreeMap<u32, BTreeMap<u32, Vec<u32>>> = BTreeMap::new();
    for cell in (0..page.blocks.len() as u32)
        .filter(|&at| matches!(page.kind(at), BlockKind::Cell | BlockKind::HeaderCell))
    {
        if let (Some(row), Some(table)) =
            (above(cell, BlockKind::Row), above(cell, BlockKind::Table))
        {
            grids.entry(table).or_default().entry(row).or_default().push(cell);
        }
    }
    let outer: Vec<u32> =
        grids.keys().filter_map(|&table| above(table, BlockKind::Table)).collect();
    grids.retain(|table, rows| {
        !outer.contains(table) && rows.values().any(|cells| cells.len() > 1) && rows.len() > 1
    });
    grids
        .into_iter()
        .map(|(block, rows)| lay_out(outline, block, rows.into_values().collect()))
        .collect()
}

fn lay_out(outline: &Outline, block: u32, cells: Vec<Vec<u32>>) -> Found {
    let page = outline.page;
    let is_header = |row: &&Vec<u32>| {
        row.iter()
            .all(|&cell| page.kind(cell) == BlockKind::HeaderCell || outline.range(cell).is_empty())
    };
    let headers = cells.iter().take(cells.len() - 1).take_while(is_header).count();
    let mut grid: Vec<Vec<Option<String>>> = vec![Vec::new(); cells.len()];
    let mut links: HashMap<(usize, usize), String> = HashMap::new();
    for (y, row) in cells.iter().enumerate() {
        for &cell in row {
            let x = grid[y].iter().position(Option::is_none).unwrap_or(grid[y].len());
            let (across, down) = page.blocks[cell as usize].span.unwrap_or((1, 1));
            let nodes = &page.nodes[outline.range(cell)];
            let picks_all = y < headers && nodes.iter().all(|node| node.role.is_checkable());
            let text = if picks_all { String::new() } else { cell_text(nodes) };
            links.extend(
                nodes
                    .iter()
                    .find_map(|node| {
                        node.url.clone().filter(|_| node.role == Role::Link && y >= headers)
                    })
                    .map(|url| ((x, y), url)),
            );
            for line in grid.iter_mut().skip(y).take(down.into()) {
                line.resize(line.len().max(x + usize::from(across)), None);
                for (offset, slot) in line[x..x + usize::from(across)].iter_mut().enumerate() {
                    *slot =
                        Some(if offset == 0 || y < headers { text.clone() } else { String::new() });
                }
            }
        }
    }
    let width = grid.iter().map(Vec::len).max().unwrap_or(0);
    let whole = |line: Vec<Option<String>>| {
        (0..width).map(|x| line.get(x).cloned().flatten().unwrap_or_default()).collect()
    };
    let mut grid: Vec<Vec<String>> = grid.into_iter().map(whole).collect();
    let heading = |x: usize| {
        let mut parts: Vec<&str> = grid[..headers]
            .iter()
            .map(|line| line[x].as_str())
            .filter(|part| !part.is_empty())
            .collect();
        parts.dedup();
        if parts.is_empty() { format!("column {}", x + 1) } else { parts.join(" ") }
    };
    let mut columns: Vec<String> = (0..width).map(heading).collect();
    for x in (0..width)
        .filter(|&x| (0..grid.len()).any(|y| links.contains_key(&(x, y))))
        .collect::<Vec<_>>()
    {
        columns.push(format!("{} url", columns[x]));
        grid.iter_mut()
            .enumerate()
            .for_each(|(y, line)| line.push(links.remove(&(x, y)).unwrap_or_default()));
    }
    let mut rows = grid.split_off(headers);
    rows.retain(|row| !grid.contains(row) && row.iter().any(|cell| !cell.is_empty()));
    Found { block, columns, rows, note: None }
}

fn cell_text(nodes: &[Node]) -> String {
    let has_data = nodes.iter().any(|node| !matches!(node.role, Role::Button | Role::Img));
    let mut text = String::new();
    for node in
        nodes.iter().filter(|node| !has_data || !matches!(node.role, Role::Button | Role::Img))
    {
        text.extend((!text.is_empty() && node.gap != Gap::None).then_some(' '));
        text += &datum(node);
    }
    text.trim().to_owned()
}

fn datum(node: &Node) -> String {
    match node.role {
        role if role.is_field() => node.value.clone().unwrap_or_default(),
        role if role.is_checkable() => node.has(State::Checked).to_string(),
        _ => node.name.clone(),
    }
}

/// Siblings of one shape are cards, and what stands at the same place in each is a column.
fn cards(outline: &Outline, tables: &[Found]) -> Vec<Found> {
    let page = outline.page;
    let mut lists: BTreeMap<(u32, u16), Vec<u32>> = BTreeMap::new();
    for (at, block) in page.blocks.iter().enumerate().skip(1) {
        let elsewhere = |block: u32| {
            matches!(page.kind(block), BlockKind::Navigation | BlockKind::Form)
                || tables.iter().any(|table| table.block == block)
        };
        if (2..=MOST_NODES_IN_A_CARD).contains(&outline.range(at as u32).len())
            && block.kind != BlockKind::Paragraph
            && !page.ancestors(at as u32).any(elsewhere)
        {
            lists.entry((block.parent, block.shape)).or_default().push(at as u32);
        }
    }
    let lists = lists.into_iter().filter(|(_, cards)| cards.len() >= LEAST_CARDS);
    let all: Vec<Found> =
        lists.filter_map(|((block, _), cards)| align(outline, block, &cards)).collect();
    let nested = |found: &Found| {
        page.ancestors(found.block)
            .skip(1)
            .any(|outer| all.iter().any(|other| other.block == outer))
    };
    all.iter().filter(|found| !nested(found)).cloned().collect()
}

fn align(outline: &Outline, block: u32, cards: &[u32]) -> Option<Found> {
    let page = outline.page;
    let mut places: Vec<(Vec<u16>, &str, usize)> = Vec::new();
    let mut rows: Vec<Vec<String>> = Vec::new();
    for &card in cards {
        let mut row: Vec<String> = Vec::new();
        let mut taken = Vec::new();
        for node in &page.nodes[outline.range(card)] {
            let path: Vec<u16> = page
                .ancestors(node.block)
                .take_while(|&at| at != card)
                .map(|at| page.blocks[at as usize].shape)
                .collect();
            let kind = match node.role {
                _ if matches!(page.kind(node.block), BlockKind::Heading(_)) => "title",
                Role::Link => "link",
                Role::Img | Role::Graphic => "picture",
                role if role.is_text() => "text",
                _ => "control",
            };
            for (kind, text) in [(kind, Some(datum(node))), ("url", node.url.clone())] {
                let Some(text) = text else { continue };
                let place = (
                    path.clone(),
                    kind,
                    taken.iter().filter(|other| **other == (path.clone(), kind)).count(),
                );
                taken.push((path.clone(), kind));
                let x = places.iter().position(|known| *known == place).unwrap_or_else(|| {
                    places.push(place);
                    places.len() - 1
                });
                row.resize(row.len().max(x + 1), String::new());
                row[x] = text;
            }
        }
        rows.push(row);
    }
    let cell = |row: &Vec<String>, x: usize| row.get(x).cloned().unwrap_or_default();
    let filled =
        |rows: &[Vec<String>], x: usize| rows.iter().filter(|row| !cell(row, x).is_empty()).count();
    // A pager or an advertisement among the cards has their shape and none of their columns.
    let usual: Vec<usize> =
        (0..places.len()).filter(|&x| filled(&rows, x) * 2 > rows.len()).collect();
    rows.retain(|row| usual.iter().any(|&x| !cell(row, x).is_empty()));
    let filled = |x: usize| filled(&rows, x);
    let used = (0..places.len()).filter(|&x| filled(x) > 0).count();
    // Boxes with little in common are a layout, not a list.
    if (0..places.len()).filter(|&x| filled(x) * 4 >= rows.len() * 3).count()
        < 2.max(used.div_ceil(3))
        || rows.len() < LEAST_CARDS
    {
        return None;
    }
    let is_furniture = |x: usize| {
        matches!(places[x].1, "control" | "link")
            && rows.iter().all(|row| cell(row, x) == cell(&rows[0], x))
    };
    let kept: Vec<usize> =
        (0..places.len()).filter(|&x| !is_furniture(x) && filled(x) > 0).collect();
    let name = |(at, &x): (usize, &usize)| match kept[..at]
        .iter()
        .filter(|&&other| places[other].1 == places[x].1)
        .count()
    {
        0 => places[x].1.to_owned(),
        before => format!("{} {}", places[x].1, before + 1),
    };
    let columns = kept.iter().enumerate().map(name).collect();
    Some(Found {
        block,
        columns,
        rows: rows.iter().map(|row| kept.iter().map(|&x| cell(row, x)).collect()).collect(),
        note: None,
    })
}

/// The table as CSV, in which no cell is a formula to a spreadsheet.
pub fn csv(table: &Table) -> Result<String> {
    let defuse = |cell: &String| {
        let is_number = cell.chars().skip(1).all(|c| c.is_ascii_digit() || " .,%".contains(c));
        let formula = cell.starts_with(['=', '@', '\t', '\r', '＝', '＠', '＋', '－'])
            || (cell.starts_with(['+', '-']) && !is_number);
        if formula { format!("'{cell}") } else { cell.clone() }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in std::iter::once(&table.columns).chain(&table.rows) {
        writer.write_record(row.iter().map(defuse))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_becomes_a_formula_and_numbers_stay_numbers() {
        let cells =
            ["=1+1", "-2+3", "@SUM(A1)", "-4.5", "+7%", "ёж, да", ""].map(String::from).to_vec();
        let table = Table { columns: cells, ..Table::default() };
        assert_eq!(csv(&table).unwrap(), "'=1+1,'-2+3,'@SUM(A1),-4.5,+7%,\"ёж, да\",\n");
    }
}
