//! What people say around a request: courtesies, remarks, reservations and two-word verbs.

use super::tokens::Token;
use super::verbs::{self, Verb};
use crate::rank::words::is_filler;

/// Each is followed by a verb.
#[rustfmt::skip]
const REQUESTS: &[&str] = &[
    "can|could|would|will you", "can|could|may i|we", "i|we want|need|wish|have you to",
    "i|we want|need|wish to", "i'd|we'd like|love you to", "i'd|we'd like|love to",
    "i|we would like|love you to", "i|we would like|love to", "i'm trying to", "help me to", "help me",
    "let's", "go ahead and", "try to", "time to", "make sure to|you", "don't forget to",
    "можешь|можете|нужно|надо|давай|давайте", "мне нужно|надо",
];
const OPENERS: &str = "please kindly just пожалуйста";
/// These are courtesies only where a comma sets them off.
const ASIDES: &str = "please thanks hi hey hello ok okay oh ugh oops well actually sorry пожалуйста \
    спасибо привет";
const CLOSERS: &[&str] = &["please", "for me", "thank you"];
const LINKS: &str = "and then so but also now и а но";
/// A beginning, the word that may end the clause or follow its object, and the verb that they make.
#[rustfmt::skip]
const PHRASAL: &[(&str, &str, &str)] = &[
    ("get rid of", "", "remove"), ("take", "off|out", "remove"), ("throw", "away|out", "remove"),
    ("turn|switch|shut", "off", "disable"), ("turn|switch", "on", "enable"),
    ("i|we don't want|need", "", "disable"), ("i|we no longer want|need", "", "disable"),
    ("не хочу", "", "disable"), ("give|bring me", "", "show"), ("take me to", "", "open"),
    ("let me see", "", "show"), ("make sure", "", "ensure"), ("сделай так", "", "ensure"),
    ("check out", "", "checkout"), ("call", "off", "cancel"), ("tick|check|cross", "off", "complete"), ("bring|turn", "up|down", "change"),
    ("bring|get|put", "back", "restore"), ("make|file|raise a|an", "", "create"),
    ("open|start a new", "", "create"), ("set up a|an", "", "create"),
];
const PRONOUNS: &str = "it them those that him her his their there one его ее её их это";
const SPEAKERS: &str = "i i'm i've we we're we've the that this it it's there there's they he she \
    my our я мы у он она это";
const STATING: &str = "is are was were has have had sent wrote";

/// The tokens without the courtesies.
pub fn plain(tokens: Vec<Token>) -> Vec<Token> {
    let (mut kept, mut at, mut commands) = (Vec::<Token>::new(), 0, false);
    while at < tokens.len() {
        let (rest, before) = (&tokens[at..], kept.last());
        let begins = before.is_none_or(|it| it.stop != ' ' && it.stop != ':' || it.is(LINKS));
        let ends = |length: usize| length == rest.len() || rest[length - 1].stop != ' ';
        let request =
            REQUESTS.iter().find_map(|it| length_of(it, rest)).filter(|&it| begins && !ends(it));
        let opener = (begins && rest[0].is(OPENERS) && !ends(1)).then_some(1);
        let aside = (begins && rest[0].is(ASIDES) && ends(1) && tokens.len() > 1).then_some(1);
        let closer =
            CLOSERS.iter().find_map(|it| length_of(it, rest)).filter(|&it| at > 1 && ends(it));
        if let Some(length) = request.or(opener) {
            (at, commands) = (at + length, commands || request.is_some());
        } else if let Some(length) = aside.or(closer) {
            at += length;
            // "Call, please, a plumber" goes on, and "Call a plumber, please." ends.
            let stop = tokens[at - 1].stop;
            if let Some(last) = kept.last_mut().filter(|last| " ,".contains(last.stop)) {
                last.stop = if stop == ',' && last.stop == ',' { ' ' } else { stop };
            }
        } else {
            kept.push(Token { commands: std::mem::take(&mut commands), ..rest[0].clone() });
            at += 1;
        }
    }
    // A request is no question, however it ends.
    for sentence in kept.split_inclusive_mut(|it| ".!?".contains(it.stop)) {
        let is_request = sentence.iter().any(|it| it.commands);
        sentence
            .last_mut()
            .filter(|it| is_request && it.stop == '?')
            .into_iter()
            .for_each(|it| it.stop = '.');
    }
    kept
}

/// The clause with its verb first, and as one word.
pub fn one_verb(mut clause: Vec<Token>) -> Vec<Token> {
    if let Some(length) = place_before_verb(&clause) {
        clause.iter_mut().last().into_iter().for_each(|last| last.stop = ' ');
        clause[0].text = clause[0].word.clone();
        clause.rotate_left(length);
    }
    if let Some((length, particle, verb)) = phrasal(&clause) {
        if let Some(at) = particle {
            clause.remove(at);
        }
        let verb = Token { text: verb.into(), word: verb.into(), stop: ' ', commands: true };
        clause.splice(..length, [verb]);
    }
    clause
}

/// "Choose red as the colour and XL as the size" is two clauses.
pub fn one_choice_each(clause: Vec<Token>) -> Vec<Vec<Token>> {
    let pieces = clause[1..].split_inclusive(|it| it.stop == ',');
    let pieces: Vec<&[Token]> =
        pieces.flat_map(|it| it.split(|it| it.is("and"))).filter(|it| !it.is_empty()).collect();
    let is_choice = |piece: &&[Token]| piece[1..].iter().any(|it| it.is("as for"));
    if verbs::verb(&clause) != Some(Verb::Select)
        || pieces.len() < 2
        || !pieces.iter().all(is_choice)
    {
        return vec![clause];
    }
    pieces.iter().map(|piece| [&clause[..1], piece].concat()).collect()
}

/// Whether a request of its own, or a reservation, begins here without a verb.
pub fn begins_clause(tokens: &[Token]) -> bool {
    phrasal(tokens).is_some()
        || place_before_verb(tokens).is_some()
        || reservation(tokens).is_some()
        || is_wish(tokens)
}

/// For "don't send it" or "I'll pay myself", the word for what is not to be done. For "leave the
/// rest blank", none.
pub fn reservation(clause: &[Token]) -> Option<&str> {
    let forbids = ["don't|never|не", "do not", "i'll", "i will"];
    let spares = ["leave|leaving|skip the|everything|all rest|else|other|others|remaining"];
    let forbidden = forbids.iter().find_map(|it| clause.get(length_of(it, clause)?));
    let forbidden = forbidden.filter(|it| !it.is("want need хочу take have"));
    let spared = || spares.iter().find_map(|it| length_of(it, clause)).map(|_| "");
    forbidden.map(|it| it.word.as_str()).or_else(spared)
}

/// Whether the clause only tells how things stand.
pub fn is_remark(clause: &[Token]) -> bool {
    let states = |it: &Token| it.is(STATING) || it.word.ends_with("ed");
    let asks = clause.last().is_some_and(|last| last.stop == '?');
    let names_value = clause[0].is("my") && clause.iter().any(|it| it.is("is"));
    verbs::verb(clause).is_none()
        && !(asks || names_value || is_wish(clause))
        && (clause[0].is(SPEAKERS) || clause.iter().skip(1).take(2).any(states))
}

/// Whether the clause is about something that was said before it.
pub fn refers_back(clause: &[Token]) -> bool {
    verbs::verb(clause) == Some(Verb::Ask) || clause.iter().skip(1).any(|it| it.is(PRONOUNS))
}

/// Whether a word that is no known verb stands where only a verb does.
pub fn is_imperative(tokens: &[Token]) -> bool {
    let objects =
        "the a an my our it this that these those him her them me all both every everyone";
    let others = "under over after before during inside within without near around between through \
        across since if until while once all both only not yes no but maybe";
    let russian = ["ите", "йте", "ьте", "ись", "йся", "ай", "уй", "яй"];
    let (first, word) = (&tokens[0], &tokens[0].word);
    let inflected =
        ["ing", "ed", "s"].iter().any(|end| word.ends_with(end)) && !word.ends_with("ss");
    let has_object = first.stop == ' ' && tokens.get(1).is_some_and(|it| it.is(objects));
    word.chars().all(char::is_alphabetic)
        && !(first.is_quoted() || first.is(others) || is_filler(word) || inflected)
        && (first.commands
            || has_object
            || word.chars().count() > 5 && russian.iter().any(|it| word.ends_with(it)))
}

/// In "under Billing press Edit", how many tokens come before the verb.
fn place_before_verb(tokens: &[Token]) -> Option<usize> {
    let phrase = tokens.split_inclusive(|it| it.stop != ' ').next()?;
    let is_verb = |&at: &usize| {
        let is_named =
            |it: &Token| it.is_quoted() || it.is_capital() || it.is_shaped() || it.is("field box");
        !phrase[at].is_capital()
            && is_named(&phrase[at - 1])
            && verbs::verb(&phrase[at..]).is_some_and(|it| it != Verb::Ask)
    };
    (2..phrase.len().saturating_sub(1).min(6))
        .find(is_verb)
        .filter(|_| phrase[0].is("in on under for at в у на под для"))
}

fn is_wish(clause: &[Token]) -> bool {
    let wishes = [
        "i|we want|need|prefer",
        "i|we do|also want|need",
        "i'd|we'd like|love|prefer",
        "i|we would like|love|prefer",
    ];
    wishes.iter().any(|it| length_of(it, clause).is_some())
}

/// How many tokens the verb's beginning has, where its last word is, and the one verb.
fn phrasal(clause: &[Token]) -> Option<(usize, Option<usize>, &'static str)> {
    let sentence = clause.split_inclusive(|it| it.stop != ' ').next()?;
    PHRASAL.iter().find_map(|&(beginning, particle, verb)| {
        let length = length_of(beginning, clause)?;
        let at =
            (length..sentence.len()).find(|&at| length_of(particle, &sentence[at..]).is_some());
        // In "switch to Go on this page", it is a preposition.
        let is_apart = |&at: &usize| {
            !["on", "up|down"].contains(&particle)
                || sentence.get(at + 1).is_some_and(|it| it.is("to") && particle != "on")
                || particle == "on" && (at == length || at + 1 == sentence.len())
        };
        let at = at.filter(is_apart);
        (particle.is_empty() || at.is_some()).then_some((
            length,
            at.filter(|_| !particle.is_empty()),
            verb,
        ))
    })
}

/// How many tokens the phrase takes up, if they begin with it. `|` parts a word's alternatives.
fn length_of(phrase: &str, tokens: &[Token]) -> Option<usize> {
    let length = phrase.split(' ').count();
    let fits = |(words, token): (&str, &Token)| {
        !token.is_quoted() && words.split('|').any(|it| it == token.word)
    };
    let run =
        tokens.get(..length).filter(|run| run[..length - 1].iter().all(|it| it.stop == ' '))?;
    phrase.split(' ').zip(run).all(fits).then_some(length)
}
