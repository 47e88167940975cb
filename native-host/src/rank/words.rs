//! Words of English and Russian: their stems, which carry no meaning, and which mean the same.

use rust_stemmers::{Algorithm, Stemmer};
use std::collections::HashMap;
use std::sync::LazyLock;

const FILLERS: &str = "a an the this that these those it its i me my we our you your they them \
    their he she him her his s m t d ll re ve to of in on at for from by with as into onto and or \
    is are was were be been am do does did has have had can could would should will please want \
    need like let lets there here then so also just instead below above what which who whose \
    when where how about named called labeled labelled titled one thing stuff everyone yet still \
    much many some any \
    в во на с со к ко у о об от до из по за для и или а но же ли бы это этот эту эти этого мне \
    меня мой моя мое мои мою моих я мы ты вы его ее их пожалуйста хочу нужно надо затем потом \
    как что какой какая какое какие кто где когда сколько";

/// Verbs that any control answers to, so they say little about which is meant.
const PLAIN_VERBS: &str = "click press hit tap push open go goto visit show see view display \
    select choose pick use take jump navigate switch find get set enter type put check tick look \
    нажми нажмите нажать кликни щелкни открой откройте открыть перейди перейдите перейти покажи \
    покажите выбери выберите выбрать найди найдите введи введите укажи поставь отметь зайди";

/// The everyday vocabulary of user interfaces. Each line is one meaning, named by its first word.
const MEANINGS: &[&str] = &[
    "delete remove trash erase discard bin destroy удалить удали удалите убрать убери стереть",
    "add create new plus добавить добавь добавьте создать создай создайте новый",
    "edit change modify rename pencil update изменить измени редактировать переименуй",
    "search magnifier поиск искать найти поищи",
    "close dismiss x × ✕ ✖ закрыть закрой",
    "cancel abort abandon отмена отменить отмени",
    "submit send place отправить отправь отправьте",
    "save apply сохранить сохрани применить примени",
    "login signin logon войти войди войдите вход",
    "logout signout logoff выйти выйди выход",
    "register signup регистрация зарегистрируйся зарегистрироваться",
    "next following > › » → далее следующий дальше вперед",
    "previous prev back earlier < ‹ « ← назад предыдущий",
    "settings preferences options gear cog настройки параметры",
    "menu dropdown ellipsis more kebab hamburger меню еще",
    "cart basket bag корзина",
    "reply respond ответить ответь",
    "favorite favourite star bookmark heart wishlist избранное",
    "email mail почта",
    "phone telephone tel mobile телефон",
    "username user login логин пользователь",
    "password passphrase passcode пароль",
    "quantity qty amount количество",
    "complete done finish toggle выполнено выполненный завершить заверши",
    "help support справка помощь",
    "home homepage главная",
    "download скачать скачай",
    "title заголовок заголовком",
    "name имя именем название названием",
    "issue task задача",
    "forward переслать перешли",
    "notification bell alert уведомления",
    "spam junk спам",
    "fullscreen maximize maximise",
    "attach paperclip прикрепить прикрепи вложение",
    "copy duplicate clone копировать скопируй",
    "refresh reload sync обновить обнови",
    "print printer печать распечатай",
    "sort arrange сортировать отсортируй",
    "follow subscribe подписаться подпишись",
    "account profile avatar аккаунт профиль",
    "documentation docs manual документация",
    "invoice bill счет",
    "photo picture image camera фото",
    "enable activate включить включи",
    "disable deactivate выключить выключи отключить отключи",
    "lock freeze block заблокировать заблокируй",
    "compose write написать напиши",
    "coupon promo voucher discount промокод купон",
    "pay оплатить оплати",
    "move переместить перемести перенеси",
    "older earlier",
    "pin закрепить закрепи",
    "mute silence",
    "restore undelete unarchive recover восстановить восстанови",
];

/// Two words that are one in a label or a goal.
const PAIRS: &[(&str, &str, &str)] = &[
    ("log", "in", "login"),
    ("sign", "in", "signin"),
    ("log", "out", "logout"),
    ("sign", "out", "signout"),
    ("sign", "up", "signup"),
    ("check", "out", "checkout"),
    ("e", "mail", "email"),
    ("text", "area", "textarea"),
    ("text", "box", "textbox"),
    ("text", "field", "textbox"),
    ("text", "fields", "textbox"),
    ("text", "input", "textbox"),
    ("check", "box", "checkbox"),
    ("drop", "down", "dropdown"),
    ("full", "screen", "fullscreen"),
    ("wish", "list", "wishlist"),
    ("look", "up", "search"),
    ("vote", "up", "upvote"),
    ("vote", "down", "downvote"),
];

const ORDINALS: [&str; 10] = [
    "first перв",
    "second втор",
    "third трет",
    "fourth четверт",
    "fifth пят",
    "sixth шест",
    "seventh седьм",
    "eighth восьм",
    "ninth девят",
    "tenth десят",
];

static MEANINGS_BY_STEM: LazyLock<HashMap<String, u64>> = LazyLock::new(|| {
    let mut table = HashMap::new();
    for (bit, line) in MEANINGS.iter().enumerate() {
        for word in line.split(' ') {
            *table.entry(stem(word)).or_default() |= 1 << bit;
        }
    }
    table
});

/// The words of a text in lower case, `camelCase` taken apart. A lone sign counts as a word.
pub fn split(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut last = ' ';
    for c in text.chars() {
        if c.is_alphanumeric() {
            let hump = last.is_lowercase() && c.is_uppercase();
            if !last.is_alphanumeric() || hump || is_unspaced(c) || is_unspaced(last) {
                words.push(String::new());
            }
            let letters = c.to_lowercase().map(|c| if c == 'ё' { 'е' } else { c });
            words.last_mut().into_iter().for_each(|word| word.extend(letters.clone()));
        }
        last = c;
    }
    words.dedup_by(|second, first| {
        let pair = PAIRS.iter().find(|pair| pair.0 == first && pair.1 == second);
        pair.map(|pair| *first = pair.2.into()).is_some()
    });
    if words.is_empty() && !text.trim().is_empty() {
        words.push(text.trim().into());
    }
    words
}

/// Chinese and Japanese leave no space between words, so each sign counts as one.
fn is_unspaced(letter: char) -> bool {
    ('\u{3040}'..='\u{9fff}').contains(&letter)
}

pub fn stem(word: &str) -> String {
    let language = if word.is_ascii() { Algorithm::English } else { Algorithm::Russian };
    Stemmer::create(language).stem(word).into_owned()
}

pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn is_filler(word: &str) -> bool {
    is_in(FILLERS, word)
}

pub fn is_plain_verb(word: &str) -> bool {
    is_in(PLAIN_VERBS, word)
}

/// One bit for each line of [`MEANINGS`] that has the stem.
pub fn meanings(stem: &str) -> u64 {
    MEANINGS_BY_STEM.get(stem).copied().unwrap_or(0)
}

/// Whether a word of the text has the meaning that one of these words names.
pub fn means(text: &str, names: &str) -> bool {
    let named = |line: &&str| line.split(' ').next().is_some_and(|name| is_in(names, name));
    let wanted =
        MEANINGS.iter().enumerate().filter(|it| named(it.1)).map(|it| 1 << it.0).sum::<u64>();
    split(text).iter().any(|word| meanings(&stem(word)) & wanted != 0)
}

/// Whether the texts have a word, or a meaning of [`MEANINGS`], in common.
pub fn agree(one: &str, other: &str) -> bool {
    let stems = |text| split(text).iter().map(|word| stem(word)).collect::<Vec<_>>();
    let others = stems(other);
    stems(one)
        .iter()
        .any(|it| others.iter().any(|other| it == other || meanings(it) & meanings(other) != 0))
}

/// The number, from two to ten, that a word spells.
pub fn spelled_number(word: &str) -> Option<i64> {
    let numbers = [
        "two два две",
        "three три",
        "four четыре",
        "five пять",
        "six шесть",
        "seven семь",
        "eight восемь",
        "nine девять",
        "ten десять",
    ];
    numbers.iter().position(|line| is_in(line, word)).map(|at| at as i64 + 2)
}

/// The place that a word such as "third", "3rd" or "last" names: from 1, or -1 for the last.
pub fn ordinal(word: &str) -> Option<i32> {
    let root = if word.is_ascii() { word.to_owned() } else { stem(word) };
    let inflected = |root: &str| !word.ends_with('ь') && word != root;
    if root == "last" || root == "последн" {
        return Some(-1);
    }
    if let Some(at) = ORDINALS.iter().position(|line| is_in(line, &root)) {
        return (word.is_ascii() || inflected(&root)).then_some(at as i32 + 1);
    }
    ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_in_both_languages() {
        assert_eq!(split("Log in to findByStatus"), ["login", "to", "find", "by", "status"]);
        assert_eq!(split("下载PDF"), ["下", "载", "pdf"]);
        assert!(means("Удалите письмо", "delete") && means("×", "close") && !means("Go", "delete"));
        let places = ["3rd", "fifth", "вторую", "пять", "last", "north"].map(ordinal);
        assert_eq!(places, [Some(3), Some(5), Some(2), None, Some(-1), None]);
    }
}
