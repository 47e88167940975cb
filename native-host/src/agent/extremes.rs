//! Goals that ask for the least or the most of something: the cheapest, the longest.

use super::scene::Scene;
use crate::rank::Match;
use crate::rank::words::{is_in, split};
use regex::Regex;
use std::sync::LazyLock;

const LEAST: &str = "cheapest cheaper smaller shorter faster lowest smallest least shortest fastest quickest дешевый дешевую меньший";
const MOST: &str = "priciest pricier larger bigger longer expensive highest largest greatest biggest longest дорогой дорогую";

/// The word that asks for the least or the most of something, and whether it is the most.
pub fn superlative(text: &str) -> Option<(String, bool)> {
    let words = split(text);
    // "The longer" picks one of two, and "no longer" nothing.
    let picks = |&(at, word): &(usize, &String)| {
        !word.ends_with("er") || words[..at].last().is_some_and(|it| it == "the")
    };
    let (_, word) = words
        .iter()
        .enumerate()
        .filter(picks)
        .rfind(|(_, word)| is_in(LEAST, word) || is_in(MOST, word))?;
    Some((word.clone(), !words.iter().any(|word| is_in(LEAST, word))))
}

/// Among like controls in like rows, the one whose row has the least or the most.
pub fn extreme(scene: &Scene, matches: &[Match]) -> Option<Match> {
    let (word, most) = superlative(&scene.rest())?;
    let best = matches.first().filter(|best| best.words.own != 0)?;
    let alike = |it: &&Match| {
        it.words.own == best.words.own && scene.nodes[it.index].role == scene.nodes[best.index].role
    };
    let group: Vec<&Match> = matches.iter().filter(alike).collect();
    let measured = group.iter().filter_map(|found| {
        let has_rival = |block: &u32| {
            group.iter().any(|it| {
                it.index != found.index && scene.outline.range(*block).contains(&it.index)
            })
        };
        let row = scene
            .page()
            .ancestors(scene.nodes[found.index].block)
            .take_while(|it| !has_rival(it))
            .last()?;
        let amount = amount(&scene.text(scene.outline.range(row)), &word)?;
        Some((if most { -amount } else { amount }, **found))
    });
    measured.filter(|_| group.len() > 1).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, found)| found)
}

/// The duration, the price or else the first number in a row, as the superlative calls for.
fn amount(row: &str, superlative: &str) -> Option<f64> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let number = r"[0-9][0-9,]*(?:\.[0-9]+)?";
        let span = r"([0-9]+) ?(?:h|ч)\w* ?([0-9]+)?|([0-9]+) ?(?:min|мин)".to_owned();
        [
            span,
            format!(r"[$€£₽] ?({number})|({number}) ?(?:[$€£₽](?:\D|$)|руб|USD|EUR)"),
            format!("({number})"),
        ]
        .map(|pattern| Regex::new(&pattern).expect("the pattern is valid"))
    });
    let [span, price, number] = &*PATTERNS;
    let part = |found: &regex::Captures, at| {
        found.get(at).and_then(|it| it.as_str().replace(',', "").parse().ok()).unwrap_or(0.0)
    };
    if is_in("shortest fastest quickest longest", superlative) {
        return span.captures(row).map(|it| part(&it, 1) * 60.0 + part(&it, 2) + part(&it, 3));
    }
    price.captures(row).or_else(|| number.captures(row)).map(|it| part(&it, 1) + part(&it, 2))
}
