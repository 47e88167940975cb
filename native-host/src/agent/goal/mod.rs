//! A goal in English or Russian, taken apart into the things that it asks for, in order.

pub mod date;
mod phrasing;
mod tokens;
mod values;
mod verbs;

pub use values::{Kind, Value};
pub use verbs::{Verb, is_verb};

use crate::rank::overlap::Query;
use crate::rank::words::{is_filler, is_in, split};
use tokens::{Token, spell, tokenize};

const MOST_WORDS_OF_A_WISH: u32 = 3;
const THEN: &str = "then finally затем потом";
const WAYS: &str = "through between among around across along";
const LINKS: &str = "and then also finally next now so but и а но затем потом";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Part {
    pub text: String,
    pub verb: Verb,
    /// The verb as it was written.
    pub verb_word: String,
    pub values: Vec<Value>,
    /// How many like controls it is meant for; `usize::MAX` for all.
    pub count: usize,
    /// What an earlier clause said to find, and this one is about.
    pub subject: String,
    /// It is a step on a way through menus, and not the last.
    pub leads_on: bool,
    /// It says "it" or "them" for what the part before was about.
    pub refers_back: bool,
    /// The verbs of what the goal says not to do.
    pub forbidden: Vec<String>,
}

impl Part {
    /// Whether it names the control to use, and not an outcome.
    pub fn names_control(&self) -> bool {
        self.verb == Verb::Use
            && !self.verb_word.is_empty()
            && !is_in("get take use look see", &self.verb_word)
    }

    /// Whether it tells a story in which no request was recognised.
    pub fn is_vague(&self) -> bool {
        let has_text = self.values.iter().any(|it| it.kind == Kind::Text);
        self.verb == Verb::Use
            && !self.names_control()
            && !has_text
            && Query::new(&self.text).telling().count_ones() > MOST_WORDS_OF_A_WISH
    }

    /// The text without what an earlier clause said.
    pub fn clause(&self) -> &str {
        &self.text[self.subject.len()..]
    }
}

pub fn parse(goal: &str) -> Vec<Part> {
    let mut clauses = clauses(phrasing::plain(tokenize(goal)));
    let forbidden =
        clauses.iter().filter_map(|it| phrasing::reservation(it)).filter(|it| !it.is_empty());
    let forbidden: Vec<String> = forbidden.map(str::to_owned).collect();
    clauses.retain(|clause| phrasing::reservation(clause).is_none());
    // "It is in the archive" goes with the request before it.
    if let [.., before, last] = &mut clauses[..]
        && phrasing::is_remark(last)
        && last[0].is("it it's they they're")
    {
        before.append(last);
        clauses.pop();
    }
    let (mut parts, mut subject) = (Vec::new(), Vec::new());
    for (at, clause) in clauses.iter().enumerate() {
        let next = clauses.get(at + 1).and_then(|next| verbs::verb(next));
        let verb = verbs::verb(clause);
        let states = clause[0].is("my мой моя меня") || verb.is_some();
        // A clause that names a way to look, or whose object is the next clause's, is no step.
        let is_manner = verbs::verb(&clause[clause.len() - 1..]) == Some(Verb::Find)
            || (verb == Some(Verb::Use) && clause.get(1).is_some_and(|it| it.is(WAYS)));
        match (verb, next) {
            (_, Some(_)) if is_manner => {}
            (Some(Verb::Find | Verb::Copy), Some(_)) => subject.extend_from_slice(&clause[1..]),
            // A remark says what the next request is about, or holds a value for the form that it sends.
            _ if phrasing::is_remark(clause)
                && clauses.get(at + 1).is_some_and(|next| !sends_form(next)) =>
            {
                let next = &clauses[at + 1];
                subject.extend(
                    clause
                        .iter()
                        .filter(|_| phrasing::refers_back(next) || phrasing::is_remark(next))
                        .cloned(),
                );
            }
            (None, Some(Verb::Type)) if !states => subject.extend_from_slice(clause),
            (None, Some(_)) if !states && clause.last().is_some_and(|it| it.stop == ',') => {
                subject.extend_from_slice(clause);
            }
            _ if verb == Some(Verb::Select)
                && clause.get(1).is_some_and(|it| it.is("nothing none ничего")) => {}
            _ => parts.extend(
                path(clause).unwrap_or_else(|| vec![part(&std::mem::take(&mut subject), clause)]),
            ),
        }
    }
    parts.iter_mut().for_each(|part| part.forbidden.clone_from(&forbidden));
    parts
}

fn sends_form(clause: &[Token]) -> bool {
    clause.len() <= 3 && clause.iter().any(|it| it.is("submit save send отправь сохрани"))
}

fn part(subject: &[Token], clause: &[Token]) -> Part {
    let verb = verbs::verb(clause);
    let start = usize::from(verb.is_some());
    let asks = clause.last().is_some_and(|last| last.stop == '?');
    let is_noun = asks && verb == Some(Verb::Use) && !clause[0].commands;
    let verb = verb.filter(|_| !is_noun).unwrap_or(if asks { Verb::Ask } else { Verb::Use });
    let mut values = values::values(clause, verb, start);
    match values.iter_mut().find(|value| value.kind == Kind::Described) {
        Some(described) if !subject.is_empty() => described.text = spell(subject),
        _ => {
            let mut names = values::values(
                &[
                    &[Token::default()],
                    &subject[usize::from(subject.first().is_some_and(|it| is_filler(&it.word)))..],
                ]
                .concat(),
                Verb::Use,
                1,
            );
            names.retain(|name| {
                name.quoted || !split(&name.text).iter().all(|word| is_filler(word))
            });
            // In "Ann has a new number, 555-0200. Update it", the remark has the value.
            let has_value = verb == Verb::Change && values.is_empty();
            for name in &mut names {
                if has_value && name.text.contains(char::is_numeric) {
                    name.kind = Kind::Text;
                } else {
                    (name.cue, name.lead, name.head) = Default::default();
                }
            }
            let cues = values.iter_mut().filter(|_| !subject.is_empty() && verb != Verb::Do);
            cues.for_each(|value| value.cue = format!("{} {}", spell(subject), value.cue));
            values.splice(0..0, names.into_iter().filter(|name| !name.text.is_empty()));
        }
    }
    let number = clause.windows(3).find_map(|three| {
        let counts =
            three[0].is("on first первые") && three[2].word.ends_with(['s', 'а', 'я', 'в']);
        three[1].word.parse().ok().filter(|_| counts)
    });
    values.retain(|value| number.is_none_or(|number: usize| value.text != number.to_string()));
    let all = clause.iter().any(|it| {
        it.is("all every everyone each both все всех всем каждый оба обоих") && !it.is_capital()
    }) && !clause.iter().any(|it| it.is("case uppercase lowercase letters"));
    let several = |two: &[Token]| {
        two[0].is("her his their those these")
            && two[1].word.ends_with('s')
            && !two[1].word.ends_with("ss")
    };
    let all = all || (verb == Verb::Do && clause.windows(2).any(several));
    let text = [spell(subject), spell(clause)].join(if subject.is_empty() { "" } else { ", " });
    let verb_word = clause[..start].iter().map(|token| token.word.as_str()).collect();
    let count = number.unwrap_or(if all { usize::MAX } else { 1 });
    let refers_back = subject.is_empty() && phrasing::refers_back(clause);
    Part {
        text,
        verb,
        verb_word,
        values,
        count,
        subject: spell(subject),
        refers_back,
        ..Part::default()
    }
}

/// "Open File > Export > PDF" is one part for each step of the way.
fn path(clause: &[Token]) -> Option<Vec<Part>> {
    let start = usize::from(matches!(verbs::verb(clause), Some(Verb::Use | Verb::Select)));
    let rest = &clause[start + usize::from(clause.get(start)?.is("to on в"))..];
    let text = spell(rest).replace("->", ">");
    let names: Vec<&str> =
        text.split(['>', '→']).map(|name| name.trim_matches([' ', '"'])).collect();
    let step = |(at, name): (usize, &&str)| Part {
        leads_on: at + 1 < names.len(),
        ..part(&[], &tokenize(&format!("Open \"{name}\"")))
    };
    (start == 1 && names.len() > 1 && !names.contains(&""))
        .then(|| names.iter().enumerate().map(step).collect())
}

/// Splits at the ends of sentences, and at "and", "then" or a comma where a verb follows.
fn clauses(tokens: Vec<Token>) -> Vec<Vec<Token>> {
    let mut clauses: Vec<Vec<Token>> = vec![Vec::new()];
    let mut at = 0;
    while at < tokens.len() {
        let open = clauses.last().and_then(|clause| clause.last());
        // In "click Next, then", it is a label.
        let is_label = tokens[at].is("next") && open.is_some_and(|last| last.stop == ' ');
        let links = tokens[at..].iter().take_while(|token| token.is(LINKS) && !is_label).count();
        let (linking, rest) = tokens[at..].split_at(links);
        let stop = open.map_or(' ', |last| last.stop);
        let verb = verbs::verb(rest);
        // In a list of names, "Order" or "book" is one more name. A verb has words after it.
        let acts = verb
            .is_some_and(|verb| verb != Verb::Ask || !rest[0].is("which who where when что где"))
            && (!rest[0].is_capital() || rest[0].is("click press select enter type"))
            && (rest[0].stop == ' '
                || (links > 0
                    && rest[0].is(
                        "submit save send login confirm search checkout сохрани отправь войди",
                    )));
        let acts = acts || phrasing::begins_clause(rest);
        let abbreviated = open.is_some_and(|last| {
            last.is("mr mrs ms dr st no vs") || (last.is_capital() && last.text.len() == 1)
        });
        let ends = ";!?".contains(stop)
            || (stop == '.' && (verb.is_some() || (!abbreviated && tokens[at].is_capital())));
        let unlinked = rest.len() > 1
            && open.is_some()
            && rest[0].is("click press hit")
            && !rest[0].is_capital()
            && rest[1].is("submit save enter ok")
            && open.is_some_and(|last| !last.is("to"));
        let splits = ends
            || unlinked
            || (linking.iter().any(|token| token.is(THEN)) && !rest.is_empty())
            || ((linking.first().is_some_and(|it| it.is("and so but и а но")) || stop == ',')
                && acts);
        if splits || (open.is_none() && verb.is_some()) {
            clauses.push(Vec::new());
            at += links;
        }
        clauses.last_mut().into_iter().for_each(|clause| clause.extend(tokens.get(at).cloned()));
        at += 1;
    }
    for clause in &mut clauses {
        let done =
            clause.windows(2).position(|two| two[0].is("when once") && two[1].is("done finished"));
        clause.truncate(done.unwrap_or(clause.len()));
    }
    let clauses = clauses.into_iter().filter(|clause| !clause.is_empty());
    clauses.map(phrasing::one_verb).flat_map(phrasing::one_choice_each).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use expect_test::{Expect, expect};

    fn check(goals: &[&str], expected: Expect) {
        let value = |it: &Value| format!(" {:?}({})", it.kind, it.text);
        let part =
            |it: &Part| format!("{:?}{}", it.verb, it.values.iter().map(value).collect::<String>());
        let line =
            |goal: &&str| parse(goal).iter().map(part).collect::<Vec<_>>().join(" | ") + "\n";
        expected.assert_eq(&goals.iter().map(line).collect::<String>());
    }

    #[test]
    fn goals_come_apart_into_parts_and_values() {
        check(
            &[
                "Log in as ann with password s3cret!, then open Settings > Privacy",
                "Set the city to New York and the zip to 10115 and press Save",
                "Tick cheese, olives and red onion",
                "Find the order by Ann Lee and cancel it",
                "Copy the tracking number and paste it into the search box",
                "Look up list comprehensions in the docs",
                "Put kim@example.org in as the email address, then enter my VAT id",
                "Введи «Иван Петров» в поле Имя и нажми Отправить",
                "Открой корзину, затем удали «Чайник». Сколько стоит доставка?",
                "Hi, could you get rid of the draft for me? Thanks",
                "I'm away next week. Turn reminders off, but don't save yet",
                "Ravi has a new number, 555-0117. Can you update it?",
                "Pin Budget and mute the thread",
                "Under Vehicle enter AB12 CDE, click Next, then press Pay",
                "В поле «Куда» введи Казань",
                "Choose Red as Colour and XL as Size, then press Sign up on Evening class",
            ],
            expect![[r#"
                Do Text(ann) Text(s3cret!) | Use Name(Settings) | Use Name(Privacy)
                Set Text(New York) Text(10115) | Use Name(Save)
                Select Item(cheese) Item(olives) Item(red onion)
                Do Name(Ann Lee)
                Type Described(the tracking number)
                Search Text(list comprehensions)
                Do Name(kim@example.org) | Type Described(my VAT id)
                Type Text(Иван Петров) | Use Name(Отправить)
                Use | Do Name(Чайник) | Ask
                Do
                Do
                Change Name(Ravi) Text(555-0117)
                Do Name(Budget) | Do
                Type Text(AB12 CDE) Name(Vehicle) | Use Name(Next) | Use Name(Pay)
                Type Text(Казань)
                Select Name(Red) Name(Colour) | Select Name(XL) Name(Size) | Use Name(Sign up) Name(Evening)
            "#]],
        );
    }

    #[test]
    fn no_text_breaks_the_parser() {
        let pieces: Vec<_> = "set to \" ' and , . then select similar type the of > for search my is : ю é 5 on all look up with find could you please don't i it off take in under Ann ? but"
            .split(' ')
            .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let goal: String = (0..random.usize(..9))
                .flat_map(|_| {
                    [pieces[random.usize(..pieces.len())], [" ", " ", ""][random.usize(..3)]]
                })
                .collect();
            assert!(parse(&goal).iter().all(|part| part.count > 0), "{goal}");
        }
    }
}
