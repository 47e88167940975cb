//! Collects a lazy or virtual list while scrolling through it.

use crate::host::Session;
use anyhow::Result;
use lopper_protocol::content::Look;
use lopper_protocol::outline::Outline;
use lopper_protocol::page::{Node, Page};
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

const MOST_SCREENS: u32 = 200;
const MOST_TIME: Duration = Duration::from_secs(60);
/// How long the end of a list has to load more.
const AT_THE_END: Duration = Duration::from_millis(700);

/// All that the page showed on the way down, and why that may not be everything. The scroll
/// position is put back.
pub async fn collect(session: &Session, look: Look) -> Result<(Page, Option<String>)> {
    let start = session.look(Look::default()).await?.scroll.above;
    let collected = descend(session, look).await;
    session.scroll_to(start).await?;
    collected
}

async fn descend(session: &Session, look: Look) -> Result<(Page, Option<String>)> {
    let started = Instant::now();
    session.scroll_to(0).await?;
    let mut all = session.look(look).await?;
    let mut identities = identify(&all);
    let mut scroll = all.scroll;
    let mut screens = 1;
    while screens < MOST_SCREENS && started.elapsed() < MOST_TIME {
        let at_the_end = scroll.below == 0;
        if at_the_end {
            tokio::time::sleep(AT_THE_END).await;
        }
        session.scroll_to(scroll.above + scroll.screen * 85 / 100).await?;
        let page = session.look(look).await?;
        session.pass_checks(&page).await?;
        let (moved, before) = (page.scroll.above != scroll.above, all.nodes.len());
        scroll = page.scroll;
        add(&mut all, &mut identities, page);
        if !moved && all.nodes.len() == before && (at_the_end || scroll.below > 0) {
            let hidden = "may be incomplete: the tab is hidden, where pages may not load more; show it, or use `new-tab --window`";
            let note = all.hidden.then(|| hidden.to_owned());
            return Ok((all, note));
        }
        screens += 1;
    }
    Ok((
        all,
        Some(format!(
            "incomplete: stopped after {screens} screens; the limits are {MOST_SCREENS} screens and {} s",
            MOST_TIME.as_secs()
        )),
    ))
}

/// A node is the same again if it says the same in a row that says the same: a virtual list
/// keeps neither its elements nor their places.
fn identify(page: &Page) -> Vec<u64> {
    let outline = Outline::new(page);
    let identity = |(at, node): (usize, &Node)| {
        let mut hasher = DefaultHasher::new();
        (node.role, &node.name).hash(&mut hasher);
        for near in outline.row(at).map(|row| outline.range(row)).unwrap_or_default().take(6) {
            page.nodes[near].name.hash(&mut hasher);
        }
        hasher.finish()
    };
    page.nodes.iter().enumerate().map(identity).collect()
}

/// Puts each new node of `page` into `all`, before the next node that both have.
fn add(all: &mut Page, identities: &mut Vec<u64>, page: Page) {
    let mut known: HashMap<u64, VecDeque<usize>> = HashMap::new();
    identities
        .iter()
        .enumerate()
        .for_each(|(at, &identity)| known.entry(identity).or_default().push_back(at));
    let own = identify(&page);
    let twins: Vec<Option<usize>> =
        own.iter().map(|identity| known.get_mut(identity)?.pop_front()).collect();
    let blocks = map_blocks(all, &page, &twins);

    let mut inserted: HashMap<usize, Vec<(Node, u64)>> = HashMap::new();
    let mut run = Vec::new();
    for ((node, twin), identity) in page.nodes.into_iter().zip(twins).zip(own) {
        match twin {
            None => run.push((Node { block: blocks[node.block as usize], ..node }, identity)),
            Some(twin) if !run.is_empty() => inserted.entry(twin).or_default().append(&mut run),
            Some(_) => {}
        }
    }
    let old =
        std::mem::take(&mut all.nodes).into_iter().zip(std::mem::take(identities)).enumerate();
    let merged =
        old.flat_map(|(at, pair)| inserted.remove(&at).into_iter().flatten().chain([pair]));
    (all.nodes, *identities) = merged.chain(run).unzip();
    all.elements = all.elements.max(page.elements);
}

/// For each block of `page`, the block of `all` that it is, which is added if need be.
fn map_blocks(all: &mut Page, page: &Page, twins: &[Option<usize>]) -> Vec<u32> {
    let mut mapped: Vec<Option<u32>> = vec![None; page.blocks.len()];
    for (node, twin) in page.nodes.iter().zip(twins) {
        let theirs = twin.iter().flat_map(|&twin| all.ancestors(all.nodes[twin].block));
        for (own, theirs) in page.ancestors(node.block).zip(theirs) {
            mapped[own as usize].get_or_insert(theirs);
        }
    }
    let (outline, known) = (Outline::new(page), all.blocks.len());
    let mut blocks = vec![0];
    for (at, block) in page.blocks.iter().enumerate().skip(1) {
        let block =
            lopper_protocol::page::Block { parent: blocks[block.parent as usize], ..block.clone() };
        // The list itself is there already, even if none of its rows is.
        let is_frame = !outline.is_row(at as u32) && (block.parent as usize) < known;
        let same = || all.blocks.iter().position(|other| *other == block).map(|at| at as u32);
        blocks.push(mapped[at].or_else(|| is_frame.then(same).flatten()).unwrap_or_else(|| {
            all.blocks.push(block);
            all.blocks.len() as u32 - 1
        }));
    }
    blocks
}
