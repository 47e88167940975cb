//! What a part of a goal asks for, told by its verb.

use super::LINKS;
use super::tokens::Token;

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
        "click press hit tap push open go visit show view navigate switch expand collapse close \
         sort toggle browse read continue proceed turn enable нажми нажмите кликни щелкни открой \
         откройте перейди перейдите покажи покажите закрой закройте отсортируй включи зайди",
    ),
    (
        Verb::Do,
        "delete remove add create make reply respond answer forward send submit save buy book \
         order reserve like share follow block report star mark archive edit download subscribe \
         log login sign register post comment publish write pay checkout confirm apply clear \
         cancel invite assign complete leave put filter удали удалите убери добавь добавьте создай \
         создайте ответь перешли отправь отправьте сохрани сохраните купи закажи забронируй \
         пометь войди войдите выйди зарегистрируйся подпишись оформи оплати подтверди напиши \
         очисти отмени положи опубликуй",
    ),
    (Verb::Type, "type enter input paste введи введите впиши вставь набери укажи укажите"),
    (Verb::Set, "set fill заполни заполните установи задай"),
    (Verb::Change, "change rename update измени измените поменяй смени переименуй"),
    (Verb::Select, "select choose pick check tick выбери выберите отметь отметьте"),
    (Verb::Uncheck, "uncheck untick deselect unselect disable сними снимите выключи отключи"),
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

/// The verb with which these tokens begin.
pub fn verb(tokens: &[Token]) -> Option<Verb> {
    let first = tokens.first()?;
    let then = |words: &str| tokens.get(1).is_some_and(|next| next.is(words));
    match () {
        () if first.is("look") && then("up for") => Some(Verb::Search),
        // Unlike "write a reply", this names a field, and asks for nothing to be sent.
        () if first.is("put write") && tokens.last().is_some_and(|it| it.is("field box")) => {
            Some(Verb::Type)
        }
        () if first.is("check") && then("out") => Some(Verb::Do),
        () if first.is("turn switch") && then("off") => Some(Verb::Uncheck),
        () if first.is("tell") && then("me") || first.is("find") && then("out") => Some(Verb::Ask),
        () if first.is(ASKING) && !then("done finished") => Some(Verb::Ask),
        // Any word may say what kind of search it is.
        () if then("search")
            && tokens.get(2).is_some_and(|it| it.is("for"))
            && !first.is(LINKS) =>
        {
            Some(Verb::Search)
        }
        () => VERBS.iter().find(|(_, words)| first.is(words)).map(|(verb, _)| *verb),
    }
}
