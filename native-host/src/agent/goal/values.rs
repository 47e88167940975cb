//! The values in a part of a goal: what is to be typed or chosen, and what names things.

use super::tokens::{Token, spell};
use super::verbs::Verb;
use crate::rank::overlap::is_role_word;
use crate::rank::words::{is_filler, ordinal, split};
use std::ops::Range;

/// Nouns after which the next word is their value, however it is written.
const KEYS: &str = "username user login password passphrase pin email name title subject phone \
    zip postcode city quantity code tag логин логином пароль паролем имя именем почту почтой город";
/// What follows such a noun as part of it: "email address".
const TAILS: &str = "address number code line name";
/// Words after which a value can only be meant for a field.
const LEADS: &str = "text message body description content comment note titled saying username \
    password passphrase pin title subject quantity текст текстом сообщение описанием заголовком \
    логин логином пароль паролем темой";
/// Verbs whose "to" is followed by an addressee.
const SENDS: &str = "forward send share перешли отправь";
const NAMING: &str = "named called titled saying названием";
const PLACES: &str = "as into in on for to from with at using в во как на из с для";
const ARTICLES: &str = "the a an my your it that this them its этот это его ее";
const JOINS: &str = "and и";

#[derive(Debug, Clone, PartialEq)]
pub struct Value {
    pub text: String,
    /// The words that say where it goes.
    pub cue: String,
    /// The word just before it.
    pub lead: String,
    /// The last word before it that is more than a preposition.
    pub head: String,
    pub kind: Kind,
    pub quoted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// It must go into a field.
    Text,
    /// It may go into a field, or be the name of something on the page.
    Name,
    /// One of several options to choose.
    Item,
    /// It describes a text that is on the page, or has to be composed.
    Described,
}

/// `start` is the token after the verb.
pub fn values(tokens: &[Token], verb: Verb, start: usize) -> Vec<Value> {
    let mut spans = literals(tokens, verb, start);
    for (span, kind) in by_pattern(tokens, verb, start, &spans) {
        spans.retain(|(other, _)| other.end <= span.start || other.start >= span.end);
        spans.push((span, kind));
    }
    spans.sort_by_key(|(span, _)| span.start);
    // A value runs up to the next one's cue, unless it is followed by its own: "X as the name".
    let tail = |at: usize| {
        // What follows a text to type may name its field: "in Search products".
        let is_label = |kind| verb == Verb::Type && (spans[at].1, kind) == (Kind::Text, Kind::Name);
        let next = spans[at + 1..].iter().find(|(_, kind)| !is_label(*kind));
        let (end, next) = (spans[at].0.end, next.map(|(span, _)| span.start));
        let stop = (end..next.unwrap_or(tokens.len()))
            .find(|&at| tokens[at].is(JOINS) || tokens[at - 1].stop == ',');
        let placed = tokens.get(end).is_some_and(|it| it.is("as into in for в как"));
        end..stop.or(next.is_none().then_some(tokens.len())).filter(|_| placed).unwrap_or(end)
    };
    let case = |a: &str, b: &str| {
        let named = |pair: &[Token]| pair[0].is(a) && pair[1].is("case letters");
        tokens.windows(2).any(named) || tokens.iter().any(|token| token.is(b))
    };
    let value = |(at, (span, kind)): (usize, &(Range<usize>, Kind))| {
        let before = if at == 0 { start.min(span.start) } else { tail(at - 1).end };
        // In "set Start to 9, First day to 12", the name before a value is its field's.
        let is_text = |at: &usize| spans[*at].1 == Kind::Text;
        let earlier = (0..at).rfind(is_text).filter(|_| is_text(&at) && verb != Verb::Type);
        let before = earlier.map_or(before, |earlier| tail(earlier).end);
        let cue = match spans.len() {
            1 => [&tokens[..span.start], &tokens[span.end..]].concat(),
            _ => [&tokens[before.min(span.start)..span.start], &tokens[tail(at)]].concat(),
        };
        let quoted = span.len() == 1 && tokens[span.start].is_quoted();
        let text =
            if quoted { tokens[span.start].text.clone() } else { spell(&tokens[span.clone()]) };
        let text = if *kind == Kind::Name && !quoted {
            text.trim_end_matches(['?', '!']).to_owned()
        } else {
            text
        };
        let text = match kind {
            Kind::Text if case("upper capital", "uppercase capitals заглавными") => {
                text.to_uppercase()
            }
            Kind::Text if case("lower small", "lowercase строчными") => {
                text.to_lowercase()
            }
            _ => text,
        };
        let lead = span.start.checked_sub(1).map(|at| tokens[at].word.clone()).unwrap_or_default();
        let words = tokens[before.min(span.start)..span.start].iter().rev().take(3);
        let head = words.map(|it| it.word.clone()).find(|it| !is_filler(it)).unwrap_or_default();
        let (head, cue) = match lead.as_str() {
            "titled" => ("title".into(), format!("{} title", spell(&cue))),
            "named" | "called" => ("name".into(), format!("{} name title", spell(&cue))),
            _ => (head, spell(&cue)),
        };
        Value { text, cue, lead, head, kind: *kind, quoted }
    };
    spans.iter().enumerate().map(value).collect()
}

/// What stands out by its spelling, or by the word before it.
fn literals(tokens: &[Token], verb: Verb, start: usize) -> Vec<(Range<usize>, Kind)> {
    let types = matches!(verb, Verb::Type | Verb::Set | Verb::Change);
    let fills = types || verb == Verb::Do;
    let (mut spans, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let (token, before) = (&tokens[at], at.checked_sub(1).map(|at| &tokens[at]));
        // "Pin the note" has no PIN.
        let is_verb = at == 1 && start == 1 && !tokens[0].is("comment message text");
        let after = |words: &str| {
            !is_verb && before.is_some_and(|it| it.is(words) && ":= ".contains(it.stop))
        };
        let run = |goes_on: &dyn Fn(usize) -> bool| {
            (at + 1..tokens.len()).find(|&next| !goes_on(next)).unwrap_or(tokens.len())
        };
        let joined = |next: usize| tokens[next - 1].stop == ' ' && !tokens[next].is_quoted();
        let next = tokens.get(at + 1).filter(|_| token.stop == ' ');
        let is_key = token.is(KEYS) || token.is(LEADS) || token.is(NAMING) || token.stop == ':';
        // After a colon comes one text, unless it is a list of labels with their numbers.
        let mut items = tokens[at..].split_inclusive(|it| it.stop == ',');
        let is_list = tokens[at..].iter().any(|it| it.stop == ',')
            && items.all(|it| it.len() > 1 && it[it.len() - 1].is_shaped());
        let labelled = before.is_some_and(|it| it.stop == ':' && !it.is_quoted()) && !is_list;
        let opens = at == 0 || at + 1 == start || before.is_some_and(|it| ".!?".contains(it.stop));
        let end = match () {
            () if token.is_quoted() => at + 1,
            () if labelled && fills => run(&|next| {
                let it = &tokens[next];
                let dated = it.is(PLACES) && tokens.get(next + 1).is_some_and(Token::is_shaped);
                let key = it.stop == ':' || it.is(JOINS);
                let listed = tokens[next - 1].stop == ',' && it.is_capital();
                !dated && !key && (joined(next) || listed)
            }),
            () if token.is_shaped() => at + 1,
            () if is_key && next.is_some_and(|it| it.is_quoted() || it.is_shaped()) => at,
            () if token.is_capital() && !opens => run(&|next| {
                // "Sign up" is one word.
                let goes_on =
                    tokens[next].is_capital() || split(&spell(&tokens[next - 1..=next])).len() == 1;
                joined(next) && goes_on && !tokens[next - 1].word.ends_with("'s")
            }),
            () if is_filler(&token.word) || is_key || at < start || !fills => at,
            () if after(NAMING) => run(&|next| joined(next) && !tokens[next].is("with and in и с")),
            () if after(KEYS) && at > start && !token.is(TAILS) && !is_role_word(&token.word) => {
                at + usize::from(next.is_none_or(|it| it.is(JOINS) || it.is(PLACES)))
            }
            () if after("as как") && next.is_none_or(|it| it.is("with с")) && logs_in(tokens) => {
                at + 1
            }
            () => at,
        };
        if end > at {
            let addressed = start == 1 && tokens[0].is(SENDS) && after("to with");
            let firm =
                token.text.contains("{{") || addressed || (fills && (after(LEADS) || labelled));
            let kind = match () {
                () if firm || (verb == Verb::Type && (token.is_quoted() || token.is_shaped())) => {
                    Kind::Text
                }
                () if verb == Verb::Do && logs_in(tokens) && !token.is_capital() => Kind::Text,
                () => Kind::Name,
            };
            // In "type X into "Y"" the second names the field.
            let names_field = types
                && !spans.is_empty()
                && (tokens[..at].iter().rev().take(2).any(|it| it.is("into поле"))
                    || token.is_quoted() && after("in в"));
            if !names_field {
                spans.push((at..end, kind));
            }
        }
        at = end.max(at + 1);
    }
    spans
}

fn logs_in(tokens: &[Token]) -> bool {
    crate::rank::words::means(&spell(&tokens[..tokens.len().min(2)]), "login")
}

/// What the sentence's form marks as a value: "set X to V", "search for V", "my X is V".
fn by_pattern(
    tokens: &[Token],
    verb: Verb,
    start: usize,
    literals: &[(Range<usize>, Kind)],
) -> Vec<(Range<usize>, Kind)> {
    let find = |from: usize, words: &str| (from..tokens.len()).find(|&at| tokens[at].is(words));
    let until = |from: usize, words: &str| from..find(from + 1, words).unwrap_or(tokens.len());
    let inside = |span: &Range<usize>| -> Vec<Range<usize>> {
        literals.iter().map(|it| it.0.clone()).filter(|it| span.contains(&it.start)).collect()
    };
    let text = |span: Range<usize>| {
        let quoted = inside(&span).into_iter().find(|it| tokens[it.start].is_quoted());
        vec![(quoted.unwrap_or(span), Kind::Text)]
    };
    let found = match verb {
        Verb::Search => {
            let from = find(start, "for up").map_or(start, |at| at + 1);
            let span = until(from, "in on instead using в на");
            // With several values, the search is a form that has a field for each.
            if inside(&(from..tokens.len())).len() > 1 { Vec::new() } else { text(span) }
        }
        Verb::Set | Verb::Change => {
            let (mut found, mut from) = (Vec::new(), start);
            while let Some(at) = find(from, "to with на до значением") {
                let mut span = until(at + 1, "and и");
                span.end =
                    span.clone().find(|&at| tokens[at].stop == ',').map_or(span.end, |at| at + 1);
                from = span.end.max(at + 1);
                let keyed = tokens.get(span.start).is_some_and(|it| it.is(KEYS) || it.is(ARTICLES));
                found.extend(if keyed && !inside(&span).is_empty() {
                    Vec::new()
                } else {
                    text(span)
                });
            }
            found
        }
        Verb::Type => {
            let span = until(start, "as into in under for в во под как");
            let first = tokens.get(start);
            // In "the number of Ann" and "my API key", the name only says which.
            let describes = |it: &Range<usize>| {
                let modifies = tokens[it.start].is_capital() && it.end < span.end;
                (modifies || tokens[it.start - 1].is("of for"))
                    && first.is_some_and(|it| it.is(ARTICLES))
            };
            match &inside(&span)[..] {
                [] if first.is_some_and(|it| it.is(PLACES))
                    || literals.iter().any(|it| it.1 == Kind::Text) =>
                {
                    Vec::new()
                }
                [] if first.is_some_and(|it| it.is(ARTICLES)) => vec![(span, Kind::Described)],
                [] => text(span),
                [only] if describes(only) => vec![(span, Kind::Described)],
                // A plate or a postcode is one text.
                [first, .., last]
                    if (first.start..last.end) == span
                        && tokens[span.start..span.end - 1]
                            .iter()
                            .all(|it| it.stop == ' ' && !it.is_quoted() && !it.is(JOINS)) =>
                {
                    vec![(span, Kind::Text)]
                }
                found => {
                    let is_name =
                        |it: &&Range<usize>| literals.contains(&((*it).clone(), Kind::Name));
                    found.iter().filter(is_name).map(|it| (it.clone(), Kind::Text)).collect()
                }
            }
        }
        Verb::Select | Verb::Uncheck => items(tokens, until(start, "from as with in из в")),
        Verb::Use
            if start == 0 && tokens.first().is_some_and(|it| it.is("my мой моя мое меня")) =>
        {
            let link = find(1, "is — - зовут").map(|at| text(until(at + 1, "and и")));
            link.unwrap_or_default()
        }
        _ => Vec::new(),
    };
    found.into_iter().filter(|(span, _)| !span.is_empty() && span.end <= tokens.len()).collect()
}

/// The entries of a list such as "A, B and C".
fn items(tokens: &[Token], span: Range<usize>) -> Vec<(Range<usize>, Kind)> {
    let (mut items, mut from) = (Vec::new(), span.start);
    for at in span.clone() {
        if tokens[at].is(JOINS) || tokens[at].stop == ',' || at + 1 == span.end {
            items.push((from..at + usize::from(!tokens[at].is(JOINS)), Kind::Item));
            from = at + 1;
        }
    }
    let counted = span.clone().any(|at| ordinal(&tokens[at].word).is_some());
    if items.len() > 1 && !counted { items } else { Vec::new() }
}

impl Value {
    /// Whether the word before it says that it goes somewhere: "to Ann", "with …", "called …".
    pub fn lead_is_address(&self) -> bool {
        let addresses = "to with as named called titled name email с именем названием";
        crate::rank::words::is_in(addresses, &self.lead)
    }

    /// Whether it is what a new thing is to be called.
    pub fn is_new_name(&self) -> bool {
        crate::rank::words::is_in(NAMING, &self.lead)
    }

    /// Whether the goal calls it a password or the like.
    pub fn is_secret(&self) -> bool {
        let near = if self.cue.split(' ').count() > 8 { &self.lead } else { &self.cue };
        let pins = self.kind == Kind::Name && !self.text.contains(char::is_numeric);
        let codes = split(near).iter().any(|it| ["pin", "cvv", "cvc", "otp"].contains(&&**it));
        self.kind != Kind::Described
            && (codes && !pins || crate::rank::words::means(near, "password"))
    }
}
