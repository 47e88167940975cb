//! The small numbers by which callers name elements.

use lopper_protocol::action::{Ref, TabId};
use lopper_protocol::extension::FrameId;
use lopper_protocol::page::Key;
use std::collections::{BTreeSet, HashMap, VecDeque};

/// A number is used again only once its tab has loaded this many pages since.
const NAVIGATIONS_BEFORE_REUSE: usize = 3;

#[derive(Default)]
pub struct Refs {
    by_key: HashMap<Key, Ref>,
    keys: HashMap<Ref, Key>,
    /// Where each document of a current page is.
    documents: HashMap<u32, (TabId, FrameId)>,
    /// For each tab, its top document, and the numbers of its earlier pages, latest last.
    tabs: HashMap<TabId, (u32, VecDeque<Vec<Ref>>)>,
    free: BTreeSet<Ref>,
    highest: u32,
}

impl Refs {
    /// The element's ref, which it gets when first shown.
    pub fn show(&mut self, key: Key) -> Ref {
        *self.by_key.entry(key).or_insert_with(|| {
            let number = self.free.pop_first().unwrap_or_else(|| {
                self.highest += 1;
                Ref(self.highest)
            });
            self.keys.insert(number, key);
            number
        })
    }

    /// Numbers elements as [`Self::show`] would, and gives nothing out.
    pub fn preview(&self) -> impl FnMut(Key) -> Ref + '_ {
        let mut fresh = self.free.iter().copied().chain((self.highest + 1..).map(Ref));
        move |key| self.by_key.get(&key).copied().or_else(|| fresh.next()).unwrap_or(Ref(0))
    }

    pub fn find(&self, r#ref: Ref) -> Option<(Key, TabId, FrameId)> {
        let key = *self.keys.get(&r#ref)?;
        self.documents.get(&key.document).map(|&(tab, frame)| (key, tab, frame))
    }

    /// Notes which document a frame holds. A new top document makes all of the tab's refs stale.
    pub fn note(&mut self, tab: TabId, frame: FrameId, document: u32) {
        if frame == 0 && self.tabs.get(&tab).is_none_or(|(top, _)| *top != document) {
            let stale = self.retire(tab);
            let (top, earlier) = self.tabs.entry(tab).or_default();
            *top = document;
            earlier.push_back(stale);
            if earlier.len() == NAVIGATIONS_BEFORE_REUSE {
                self.free.extend(earlier.pop_front().into_iter().flatten());
            }
        }
        self.documents.insert(document, (tab, frame));
    }

    /// The numbers of a closed tab are never used again.
    pub fn forget(&mut self, tab: TabId) {
        self.retire(tab);
        self.tabs.remove(&tab);
    }

    fn retire(&mut self, tab: TabId) -> Vec<Ref> {
        self.documents.retain(|_, place| place.0 != tab);
        let stale = self.by_key.extract_if(|key, _| !self.documents.contains_key(&key.document));
        let stale: Vec<Ref> = stale.map(|(_, number)| number).collect();
        for number in &stale {
            self.keys.remove(number);
        }
        stale
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_rests_for_three_navigations_of_its_own_tab() {
        let mut refs = Refs::default();
        let mut first_on_new_page = |tab, document| {
            refs.note(tab, 0, document);
            let key = Key { document, element: 1 };
            let previewed = refs.preview()(key);
            assert_eq!(refs.show(key), previewed);
            previewed.0
        };
        let numbers = [(1, 10), (1, 11), (2, 20), (2, 21), (1, 12), (1, 13)]
            .map(|(tab, document)| first_on_new_page(tab, document));
        assert_eq!(numbers, [1, 2, 3, 4, 5, 1]);
        assert!(refs.find(Ref(2)).is_none());
        assert_eq!(refs.find(Ref(4)).map(|found| found.1), Some(2));
    }
}
