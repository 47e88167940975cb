//! Numbers for elements. An element keeps its number for life, unless a list reuses it for
//! another row: then it gets a new one, so that the old number cannot act on the new row.

use super::Sight;
use js_sys::WeakMap;
use lopper_protocol::outline::Outline;
use lopper_protocol::page::{BlockKind, Role};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::RefCell;
use std::hash::BuildHasher;
use std::rc::Rc;
use web_sys::Element;

/// Hashes of the texts and links of a row, in order. An odd one is of a text with no digits.
type Meaning = Rc<[u32]>;

struct Known {
    element: Element,
    meaning: Option<Meaning>,
}

#[derive(Default)]
struct Register {
    numbers: WeakMap,
    known: FxHashMap<u32, Known>,
    last: u32,
    /// The register is swept for removed elements when it grows past this.
    sweep_at: usize,
    /// The last action's target, whose row is expected to change.
    acted_on: u32,
    /// The highest number when the last action began.
    last_before_action: u32,
}

thread_local! {
    static REGISTER: RefCell<Register> = RefCell::default();
}

pub fn element(number: u32) -> Option<Element> {
    REGISTER
        .with_borrow(|register| Some(register.known.get(&number)?.element.clone()))
        .filter(|element| element.is_connected())
}

pub fn note_action(number: u32) {
    REGISTER.with_borrow_mut(|register| {
        (register.acted_on, register.last_before_action) = (number, register.last)
    });
}

pub fn predates_action(element: &Element) -> bool {
    REGISTER.with_borrow(|register| {
        let number = register.numbers.get(element).as_f64();
        number.is_some_and(|number| number as u32 <= register.last_before_action)
    })
}

pub fn assign(sight: &mut Sight) {
    REGISTER.with_borrow_mut(|register| {
        let numbered: Vec<usize> = (0..sight.origins.len())
            .filter(|&at| {
                sight.page.nodes[at].role.is_control() || sight.page.nodes[at].role == Role::Iframe
            })
            .collect();
        let number = |&at: &usize| {
            register.numbers.get(sight.element(at)).as_f64().map_or(0, |number| number as u32)
        };
        let numbers: Vec<u32> = numbered.iter().map(number).collect();
        let meanings = meanings(sight, &numbered);
        let was = |number: &u32| register.known.get(number).and_then(|known| known.meaning.clone());
        let old: Vec<Option<Meaning>> = numbers.iter().map(was).collect();
        let acted = numbers
            .iter()
            .position(|&number| number == register.acted_on)
            .and_then(|at| old[at].clone());
        let recycled = recycled(&old, &meanings, acted.as_ref());

        for (((at, mut number), meaning), recycled) in
            numbered.into_iter().zip(numbers).zip(meanings).zip(recycled)
        {
            let element = sight.element(at);
            if recycled {
                register.known.remove(&number);
            }
            if number == 0 || recycled {
                register.last += 1;
                number = register.last;
                register.numbers.set(element, &number.into());
            }
            let known = register
                .known
                .entry(number)
                .or_insert_with(|| Known { element: element.clone(), meaning: None });
            known.meaning = meaning.or(known.meaning.take());
            sight.page.nodes[at].element = number;
        }
        if register.known.len() > register.sweep_at {
            register.known.retain(|_, known| known.element.is_connected());
            register.sweep_at = register.known.len() * 2 + 256;
        }
    });
}

fn meanings(sight: &Sight, numbered: &[usize]) -> Vec<Option<Meaning>> {
    let (page, outline) = (&sight.page, Outline::new(&sight.page));
    let listed = |block: u32| matches!(page.kind(block), BlockKind::Row | BlockKind::Item);
    let hash = |at: usize| {
        let name = &page.nodes[at].name;
        (FxBuildHasher.hash_one(name) as u32) << 1 | u32::from(!name.contains(char::is_numeric))
    };
    let mut rows: FxHashMap<u32, Meaning> = FxHashMap::default();
    let mut meaning = |at: usize| {
        let node = &page.nodes[at];
        // At the edge of a partial walk a row may be cut in two.
        if page.partial && !node.on_screen {
            return None;
        }
        let repeats =
            |&block: &u32| listed(block) || (outline.alike(block) >= 3 && !node.role.is_field());
        let telling = |&at: &usize| {
            page.nodes[at].role.is_text()
                || matches!(page.nodes[at].role, Role::Link | Role::Generic | Role::Checkbox)
        };
        let row = outline.row(at).filter(repeats).map(|row| {
            rows.entry(row)
                .or_insert_with(|| outline.range(row).filter(telling).map(hash).collect())
                .clone()
        });
        let alone = || {
            page.ancestors(node.block)
                .take_while(|&block| outline.range(block).len() == 1)
                .any(|block| repeats(&block))
        };
        row.filter(|row| !row.is_empty()).or_else(|| alone().then(|| Rc::from([hash(at)])))
    };
    numbered.iter().map(|&at| meaning(at)).collect()
}

/// For each element, whether its row now stands for something else: what another row said has
/// moved into it, or what set it apart from the others is gone and it was not just acted on.
fn recycled(
    old: &[Option<Meaning>],
    new: &[Option<Meaning>],
    acted: Option<&Meaning>,
) -> Vec<bool> {
    let changed = |(old, new): (&Option<Meaning>, &Option<Meaning>)| {
        old.is_some() && new.is_some() && old != new
    };
    if !old.iter().zip(new).any(changed) {
        return vec![false; new.len()];
    }
    let left: rustc_hash::FxHashSet<&Meaning> = old
        .iter()
        .zip(new)
        .filter(|&pair| changed(pair))
        .filter_map(|(old, _)| old.as_ref())
        .collect();
    let mut rows_with: FxHashMap<u32, u32> = FxHashMap::default();
    for row in old.iter().flatten().collect::<rustc_hash::FxHashSet<_>>() {
        row.iter().for_each(|name| *rows_with.entry(*name).or_default() += 1);
    }
    let lost_its_key = |old: &Meaning, new: &Meaning| {
        // A row may begin with its place in the list, so its first words count as well.
        let own = || old.iter().filter(|name| rows_with[name] == 1);
        let keys = [own().next().or(old.first()), own().find(|&name| name & 1 == 1)];
        keys.into_iter().flatten().any(|key| !new.contains(key))
    };
    let pairs = || old.iter().zip(new).map(|(old, new)| old.as_ref().zip(new.as_ref()));
    let others_too =
        pairs().flatten().any(|(old, new)| Some(old) != acted && lost_its_key(old, new));
    let judge = |(old, new): (&Meaning, &Meaning)| {
        old != new && (left.contains(new) || (others_too && lost_its_key(old, new)))
    };
    pairs().map(|pair| pair.is_some_and(judge)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(old: &[&[u32]], new: &[&[u32]], acted: Option<usize>, expected: &[bool]) {
        let rows =
            |rows: &[&[u32]]| rows.iter().map(|&row| Some(Rc::from(row))).collect::<Vec<_>>();
        let old = rows(old);
        assert_eq!(recycled(&old, &rows(new), acted.and_then(|at| old[at].as_ref())), expected);
    }

    #[test]
    fn a_row_is_recycled_when_it_comes_to_mean_something_else() {
        check(&[&[1, 9], &[2, 9]], &[&[2, 9], &[3, 9]], Some(0), &[true, true]);
        check(&[&[1], &[2]], &[&[7], &[2]], None, &[true, false]);
        check(&[&[9, 2, 3], &[9, 4, 5]], &[&[9, 2, 7], &[9, 4, 11]], None, &[true, true]);
    }

    #[test]
    fn a_row_lives_on_when_a_cell_ticks_or_an_action_changes_it() {
        check(&[&[1, 4], &[3, 6]], &[&[1, 8], &[3, 10]], None, &[false, false]);
        check(&[&[1], &[2]], &[&[2], &[2]], Some(0), &[false, false]);
        check(&[&[1, 5, 7], &[5, 7]], &[&[1], &[1]], Some(1), &[false, false]);
    }
}
