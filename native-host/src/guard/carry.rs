//! Notices when a model takes text from one site to another.

use super::site::Site;
use crate::host::{Session, locked};
use lopper_protocol::page::Page;
use std::collections::{HashSet, VecDeque};

const MOST_SITES: usize = 16;
const MOST_BYTES_PER_SITE: usize = 2 << 20;
/// This many words in a row are taken to be copied, as is one word that looks like an identifier.
const RUN_OF_WORDS: usize = 4;

/// What a model has been shown, by site, latest last.
#[derive(Default)]
pub struct Read(VecDeque<(Site, HashSet<String>, usize)>);

impl Session {
    pub fn note_read(&self, site: &Site, page: &Page) {
        if self.goal.is_some() || self.confirms_every_chooser() {
            locked(&self.memory.read).add(site, page);
        }
    }
}

impl Read {
    fn add(&mut self, site: &Site, page: &Page) {
        let known =
            self.0.iter().position(|(known, ..)| known == site).and_then(|at| self.0.remove(at));
        let (site, mut texts, mut bytes) = known
            .filter(|(.., bytes)| *bytes < MOST_BYTES_PER_SITE)
            .unwrap_or_else(|| (site.clone(), HashSet::new(), 0));
        for text in
            page.nodes.iter().flat_map(|node| [Some(&node.name), node.value.as_ref()]).flatten()
        {
            let plain = format!(" {} ", words(text).join(" "));
            bytes += if texts.insert(plain) { text.len() } else { 0 };
        }
        self.0.push_back((site, texts, bytes));
        if self.0.len() > MOST_SITES {
            self.0.pop_front();
        }
    }

    /// The other site from which some of the text comes, unless the user wrote that part too.
    pub fn source(&self, text: &str, to: &Site, goal: &str) -> Option<Site> {
        let (typed, goal) = (words(text), format!(" {} ", words(goal).join(" ")));
        let identifier = |word: &&String| {
            word.chars().count() >= 14
                || (word.len() >= 5 && word.contains(|c: char| c.is_ascii_digit() || c == '@'))
        };
        let whole = Some(typed.join(" ")).filter(|_| typed.len() > 1 && typed.len() < RUN_OF_WORDS);
        let pieces = typed
            .windows(RUN_OF_WORDS)
            .map(|run| run.join(" "))
            .chain(typed.iter().filter(identifier).cloned())
            .chain(whole);
        let pieces: Vec<String> = pieces
            .take(500)
            .map(|piece| format!(" {piece} "))
            .filter(|piece| !goal.contains(piece))
            .collect();
        let others = self.0.iter().rev().filter(|(site, ..)| site != to);
        others
            .into_iter()
            .find(|(_, texts, _)| {
                texts.iter().any(|text| pieces.iter().any(|piece| text.contains(piece)))
            })
            .map(|(site, ..)| site.clone())
    }
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"@.,-".contains(c));
    words
        .map(|word| word.trim_matches(['.', ',', '-']).to_lowercase())
        .filter(|word| !word.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use lopper_protocol::page::Node;

    #[test]
    fn copied_text_is_traced_to_its_site() {
        let [mail, shop] = ["mail.test", "shop.test"].map(|name| name.parse::<Site>().unwrap());
        let name = "Your code is 482913. Meet me at the old mill, says ann@example.com".into();
        let mut read = Read::default();
        read.add(&mail, &Page { nodes: vec![Node { name, ..Node::default() }], ..Page::default() });
        for text in ["482913", "fyi: meet me at the OLD mill", "ann@example.com", "/x?q=482913"] {
            assert_eq!(read.source(text, &shop, ""), Some(mail.clone()), "{text}");
            assert_eq!(read.source(text, &mail, ""), None);
        }
        assert_eq!(read.source("mill", &shop, ""), None);
        assert_eq!(read.source("ann@example.com", &shop, "Write to ann@example.com."), None);
    }
}
