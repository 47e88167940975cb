//! What a part of a goal asks for, told by its verb.

use super::LINKS;
use super::phrasing::is_imperative;
use super::tokens::Token;
use crate::rank::words::{is_in, is_plain_verb};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Verb {
    /// Use a control: "click", "open", or no verb that is known.
    #[default]
    Use,
    /// Bring something about, which may take a form or several controls: "delete", "log in".
    Do,
    Type,
    /// Give a field a value: "set", "fill".
    Set,
    /// The same, and keep it: "change", "rename".
    Change,
    Select,
    Uncheck,
    Search,
    Find,
    Copy,
    Ask,
    Scroll,
    Hover,
    Focus,
    Drag,
}

const VERBS: &[(Verb, &str)] = &[
    (
        Verb::Use,
        "click press hit tap push open go visit show view navigate switch expand collapse \
         sort toggle browse read continue proceed turn нажми нажмите кликни щелкни открой \
         откройте перейди перейдите покажи покажите отсортируй зайди",
    ),
    (
        Verb::Do,
        "close закрой закройте delete remove add create make reply respond answer forward send submit save buy book \
         order reserve like share follow block report star mark archive edit download subscribe \
         log login sign register post comment publish write pay checkout confirm apply clear \
         cancel invite assign complete leave put filter enable disable ensure mute unmute pin unpin \
         unstar unfollow unlike unblock unsubscribe favorite favourite bookmark flag suspend activate \
         deactivate lock unlock freeze ban approve reject decline accept reopen restore renew move \
         transfer give grant revoke rate tip play pause resume stop start schedule reschedule remind \
         export import print upgrade downgrade silence bill charge invoice tag label extend call message dm \
         duplicate merge join vote upvote downvote retweet repost place request \
         new включи выключи отключи вызови передай сделай поставь назначь перемести перенеси переведи \
         запиши продли загрузи отклони прими закрепи удали удалите убери добавь добавьте создай \
         создайте ответь перешли отправь отправьте сохрани сохраните купи закажи забронируй \
         пометь войди войдите выйди зарегистрируйся подпишись оформи оплати подтверди напиши \
         очисти отмени положи опубликуй",
    ),
    (Verb::Type, "type enter input paste введи введите впиши вставь набери укажи укажите"),
    (Verb::Set, "set fill заполни заполните установи задай"),
    (
        Verb::Change,
        "change rename update replace increase decrease raise lower reduce bump убавь прибавь увеличь \
         уменьши измени измените поменяй смени переименуй",
    ),
    (Verb::Select, "select choose pick check tick выбери выберите отметь отметьте"),
    (Verb::Uncheck, "uncheck untick deselect unselect сними снимите"),
    (Verb::Search, "search поищи поищите ищи"),
    (Verb::Find, "find locate найди найдите"),
    (Verb::Copy, "copy скопируй скопируйте"),
    (Verb::Scroll, "scroll прокрути прокрутите пролистай"),
    (Verb::Hover, "hover наведи наведите"),
    (Verb::Focus, "focus"),
    (Verb::Drag, "drag перетащи перетащите"),
];

const ASKING: &str = "what what's who when where which why how что кто когда где какой какая \
    какое какие каков какова сколько почему чему скажи узнай";

pub fn is_verb(word: &str) -> bool {
    VERBS.iter().any(|(_, words)| is_in(words, word))
}

/// The verb with which these tokens begin.
pub fn verb(tokens: &[Token]) -> Option<Verb> {
    let first = tokens.first()?;
    let then = |words: &str| tokens.get(1).is_some_and(|next| next.is(words));
    match () {
        () if first.is("look") && tokens.get(2).is_some_and(|it| it.is(ASKING)) => Some(Verb::Ask),
        () if first.is("look") && then("up for") => Some(Verb::Search),
        // Unlike "write a reply", this names a field, and asks for nothing to be sent.
        () if first.is("put write") && tokens.last().is_some_and(|it| it.is("field box")) => {
            Some(Verb::Type)
        }
        () if first.is("move slide drag")
            && matches!(tokens, [.., to, number] if to.is("to") && number.word.parse::<f64>().is_ok()) =>
        {
            Some(Verb::Set)
        }
        // "Switch to the map" shows something, and "switch the units to miles" sets it.
        () if first.is("switch") && !then("to") && tokens.iter().any(|it| it.is("to")) => {
            Some(Verb::Change)
        }
        () if first.is("tell") && then("me") || first.is("find") && then("out") => Some(Verb::Ask),
        () if first.is(ASKING) && !then("done finished") => Some(Verb::Ask),
        // Any word may say what kind of search it is.
        () if then("search")
            && tokens.get(2).is_some_and(|it| it.is("for"))
            && !first.is(LINKS) =>
        {
            Some(Verb::Search)
        }
        () => {
            VERBS.iter().find(|(_, words)| first.is(words)).map(|(verb, _)| *verb).or_else(|| {
                let guess = if is_plain_verb(&first.word) { Verb::Use } else { Verb::Do };
                is_imperative(tokens).then_some(guess)
            })
        }
    }
}
