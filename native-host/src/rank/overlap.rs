//! Which words of a goal a node's own text, and the text around it, account for.

use super::words::{self, is_filler, is_plain_verb, split, stem};
use lopper_protocol::outline::Outline;
use lopper_protocol::page::{BlockKind, Node, Page, Role, State};
use std::collections::HashMap;

/// A goal's words are the bits of a `u64`; later ones are not weighed.
const MOST_WORDS: usize = 64;
const ROLE_WORDS: &str = "button link icon tab checkbox radio textbox textarea input field box \
    list dropdown option element widget page страницу страница кнопку кнопка ссылку ссылка поле вкладку флажок список";

pub struct Query {
    pub words: Vec<Word>,
    /// From 1, or -1 for the last.
    pub ordinal: Option<i32>,
}

pub struct Word {
    pub text: String,
    stem: String,
    meanings: u64,
    /// 1 for a word that says what is meant, less for one that any goal might have.
    pub weight: f32,
}

/// The words of the query that a text has.
#[derive(Debug, Clone, Copy, Default)]
pub struct Hits {
    pub same: u64,
    /// A synonym, or a word that begins or holds it.
    pub akin: u64,
    /// How much of the text those words make up.
    pub share: f32,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Overlap {
    pub score: f32,
    pub name: Hits,
    /// The words that the node itself accounts for, and those that only its row does.
    pub own: u64,
    pub near: u64,
}

pub struct Matcher<'a> {
    query: &'a Query,
    known: HashMap<String, (u64, u64, f32)>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let mut words: Vec<Word> = Vec::new();
        for text in split(text) {
            let weight = match () {
                () if is_filler(&text) => 0.05,
                () if is_plain_verb(&text) || is_role_word(&text) => 0.25,
                () => 1.0,
            };
            if words.len() < MOST_WORDS && words.iter().all(|word| word.text != text) {
                let stem = stem(&text);
                words.push(Word { meanings: words::meanings(&stem), text, stem, weight });
            }
        }
        Self { ordinal: words.iter().find_map(|word| words::ordinal(&word.text)), words }
    }

    pub fn having(&self, bits: u64) -> impl Iterator<Item = &Word> {
        self.words.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1).map(|it| it.1)
    }

    /// The bits of the words that say what is meant.
    pub fn telling(&self) -> u64 {
        self.bits(|word| word.weight == 1.0)
    }

    pub fn bits(&self, wanted: impl Fn(&Word) -> bool) -> u64 {
        self.words.iter().enumerate().filter(|it| wanted(it.1)).map(|it| 1 << it.0).sum()
    }

    pub fn matcher(&self) -> Matcher<'_> {
        Matcher { query: self, known: HashMap::new() }
    }
}

impl Hits {
    pub fn any(self) -> u64 {
        self.same | self.akin
    }
}

impl Matcher<'_> {
    pub fn hits(&mut self, text: &str) -> Hits {
        let (mut hits, mut total) = (Hits::default(), 0.0);
        for word in split(text) {
            let query = self.query;
            let (same, akin, weight) = *self.known.entry(word).or_insert_with_key(|word| {
                let root = stem(word);
                let meanings = words::meanings(&root);
                // "The 21st" is the 21 of a date.
                let day = word.parse().ok().filter(|&day| day > 10);
                let same = query
                    .bits(|it| it.stem == root || day.is_some() && words::ordinal(&it.text) == day);
                let akin = query.bits(|it| {
                    it.meanings & meanings != 0 || (it.weight == 1.0 && resembles(&it.stem, &root))
                });
                // A count on a badge is no part of what a control is called.
                let slight = is_filler(word) || (same == 0 && word.parse::<u32>().is_ok());
                (same, akin, if slight { 0.2 } else { 1.0 })
            });
            (hits.same, hits.akin, total) = (hits.same | same, hits.akin | akin, total + weight);
            hits.share += weight * if same != 0 { 1.0 } else { f32::from(akin != 0) * 0.8 };
        }
        Hits { share: hits.share / f32::max(total, 0.2), ..hits }
    }
}

/// How well each node of the page matches the query by its words.
pub fn overlaps(outline: &Outline, query: &Query) -> Vec<Overlap> {
    let (page, mut matcher) = (outline.page, query.matcher());
    let names: Vec<Hits> = page.nodes.iter().map(|node| matcher.hits(&node.name)).collect();
    let weights: Vec<f32> = (query.words.iter().enumerate())
        .map(|(bit, word)| {
            let count = names.iter().filter(|hits| hits.same >> bit & 1 == 1).count();
            word.weight * (0.45 + 0.55 / (1.0 + 0.35 * (count.max(1) as f32).ln()))
        })
        .collect();
    let total = weights.iter().sum::<f32>().max(0.25);
    let places = query.ordinal.map(|place| at_place(outline, query, place)).unwrap_or_default();
    let (ordinal, telling) = (query.bits(|it| words::ordinal(&it.text).is_some()), query.telling());
    let mut kinds: HashMap<&str, u64> = HashMap::new();
    let heads = cell_heads(page);
    let overlap = |(at, node): (usize, &Node)| {
        let (name, mut hint, mut near, mut far) = (names[at], Hits::default(), 0, 0);
        if node.role.is_control() {
            let label = term(page, at).unwrap_or_default();
            hint = matcher.hits(&format!("{label} {} {}", node.caption, node.hint));
            hint.same |= *kinds.entry(kind(node)).or_insert_with(|| matcher.hits(kind(node)).same);
            hint.same |= node.options.iter().fold(0, |bits, it| bits | matcher.hits(it).same);
            hint.same |= if places.binary_search(&at).is_ok() { ordinal } else { 0 };
            near = outline.surroundings(at).fold(0, |bits, other| bits | names[other].same);
            // Where a row repeats a control, only its row's and its column's heads tell it apart.
            if outline.namesakes(at).len() > 1 && outline.scope(at).is_none() {
                let cells = page.ancestors(node.block).find_map(|block| heads.get(&block));
                let labels = cells.into_iter().flatten().flat_map(|&cell| outline.range(cell));
                near |= labels.fold(0, |bits, other| bits | names[other].same);
            }
            far = outline.heading(at).map_or(0, |heading| names[heading].same);
            for block in page.ancestors(node.block).map(|at| &page.blocks[at as usize]) {
                far |= if block.name.is_empty() { 0 } else { matcher.hits(&block.name).same };
                // An item of a nested list belongs to the line that heads the list.
                if block.kind == BlockKind::List && page.kind(block.parent) == BlockKind::Item {
                    far |= names.get(outline.range(block.parent).start).map_or(0, |it| it.same);
                }
            }
        }
        let levels =
            [(name.same, 1.0), (hint.same, 0.8), (name.akin, 0.7), (near, 0.65), (hint.akin, 0.55)];
        let found = |bit: usize| {
            let level = levels.into_iter().chain([(far, 0.4)]).find(|it| it.0 >> bit & 1 == 1);
            level.map_or(0.0, |level| level.1)
        };
        let covered = weights.iter().enumerate().map(|(bit, it)| it * found(bit)).sum::<f32>();
        let own = name.any() | hint.any();
        // Being wholly named by the goal counts for little if only by its plainest words.
        let named = name.share * if name.any() & telling != 0 || telling == 0 { 0.3 } else { 0.1 };
        let borrowed = if own & !query.bits(|it| it.weight < 0.1) == 0 { 0.7 } else { 1.0 };
        let score = covered / total * (borrowed + named);
        Overlap { score, name, own, near: (near | far) & !own }
    };
    page.nodes.iter().enumerate().map(overlap).collect()
}

/// For each cell of a table, the first cell of its row and the first of its column.
fn cell_heads(page: &Page) -> HashMap<u32, [u32; 2]> {
    let (mut rows, mut columns) = (HashMap::new(), HashMap::new());
    let cells = (0..).zip(&page.blocks);
    let cells = cells.filter(|(_, it)| matches!(it.kind, BlockKind::Cell | BlockKind::HeaderCell));
    cells
        .map(|(at, cell)| {
            let (first, column) = rows.entry(cell.parent).or_insert((at, 0));
            let table = page.ancestors(at).find(|&it| page.kind(it) == BlockKind::Table);
            let top = *columns.entry((table, *column)).or_insert(at);
            *column += cell.span.map_or(1, |(across, _)| u32::from(across));
            (at, [*first, top])
        })
        .collect()
}

/// The short text with a colon that stands before a control: "Phone:".
pub fn term(page: &Page, at: usize) -> Option<&str> {
    let before = &page.nodes[at.checked_sub(1)?];
    (before.role.is_text() && before.name.ends_with(':') && before.name.len() < 40)
        .then_some(&before.name)
}

pub fn is_role_word(word: &str) -> bool {
    words::is_in(ROLE_WORDS, word)
}

/// What people call a control of this kind.
pub fn kind(node: &Node) -> &'static str {
    match node.role {
        Role::Link => "link ссылка",
        Role::Button => "button кнопка",
        Role::Tab => "tab вкладка",
        Role::Checkbox | Role::Switch => "checkbox box tick флажок",
        Role::Radio => "radio button option",
        Role::Searchbox => "search textbox input field box поиск поле",
        Role::Spinbutton => "spinner number textbox input field поле",
        Role::Slider => "slider ползунок",
        Role::Textbox if node.has(State::Multiline) => "textarea textbox field box поле",
        Role::Combobox | Role::Listbox if !node.is_editable() => "list dropdown список",
        Role::Textbox | Role::Combobox => "textbox input field box поле",
        _ => "",
    }
}

/// The controls at this place among their namesakes, or among the kind that the query names.
fn at_place(outline: &Outline, query: &Query, place: i32) -> Vec<usize> {
    let pick = |group: &[usize]| match place {
        ..=0 => group.last().copied(),
        _ => group.get(place as usize - 1).copied(),
    };
    let (mut matcher, mut found) = (query.matcher(), Vec::new());
    let mut kinds: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, node) in outline.page.controls() {
        let namesakes = outline.namesakes(at);
        found.extend(pick(namesakes).filter(|&picked| picked == at && namesakes.len() > 1));
        kinds.entry(kind(node)).or_default().push(at);
    }
    kinds.retain(|kind, _| matcher.hits(kind).same != 0);
    found.extend(kinds.values().filter_map(|group| pick(group)));
    found.sort_unstable();
    found
}

/// Whether one stem begins the other, or is most of it.
fn resembles(one: &str, other: &str) -> bool {
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let letters = short.chars().filter(|c| c.is_alphabetic()).count();
    (letters >= 4 && long.starts_with(short)) || (letters >= 5 && long.contains(short))
}
