//! Which steps cannot be taken back, judged by the element and the form around it.

use lopper_protocol::action::Action;
use lopper_protocol::page::{BlockKind, Node, Page, Role, State};
use regex::Regex;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Risk {
    Pays,
    Sends,
    Deletes,
    Credentials,
    Uploads,
    Carries,
}

/// What a control's name says when it does something of each kind.
static WORDS: LazyLock<[(Risk, Regex); 4]> = LazyLock::new(|| {
    [
        (Risk::Pays, r"pay|buy|purchase|place (\w+ )?order|(confirm|complete|submit|finish) (\w+ )?(order|payment|booking|purchase|checkout|transfer)|order now|book now|donate|transfer|withdraw|move money|subscribe|upgrade|place (\w+ )?bid|sell|оплатить|заплатить|купить|заказать|оформить|перевести|подтвердить (заказ|оплату|перевод|плат\w+)|пожертвовать|\w*kaufen|\w*zahlen|\w*bestellen|überweisen|payer|acheter|commander|pagar|comprar|支付|付款|购买"),
        (Risk::Deletes, r"delete|remove|erase|destroy|discard|trash|wipe|purge|revoke|deactivate|terminate|unsubscribe|clear (all|history|data|completed)|empty (\w+ )?(bin|folder)|(close|cancel) (\w+ )?(account|subscription|order|booking|plan|membership)|удалить|стереть|очистить|отозвать|отменить (заказ|подписку)|löschen|entfernen|supprimer|eliminar|borrar|excluir|删除"),
        (Risk::Credentials, r"(change|update|reset|set|save) (\w+ )?(password|email|e-mail|passkey|pin)|(disable|turn off|enable) (2fa|mfa|two.\w+)|(generate|create|regenerate|add) (\w+ ){0,2}(token|key|passkey)|grant|authori[sz]e|allow access|(сменить|изменить|сбросить|сохранить) (пароль|почту)|разрешить доступ|passwort ändern|修改密码"),
        (Risk::Sends, r"send|post|publish|tweet|share|invite|submit (\w+ )?(comment|review|application|message|post|report|issue|request|feedback)|(add|leave) comment|отправить|опубликовать|поделиться|пригласить|\w*senden|veröffentlichen|envoyer|publier|enviar|publicar|发送|发布"),
    ]
    .map(|(risk, words)| (risk, Regex::new(&format!(r"(?i)(^|[^\p{{Latin}}\p{{Cyrillic}}])({words})($|[^\p{{Latin}}\p{{Cyrillic}}])")).expect("the pattern is valid")))
});
static AGREES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(ok|yes|confirm|continue|proceed|submit|i understand|да|ок|подтвердить|продолжить)\b").expect("the pattern is valid")
});
/// On a form's own button these commit the user to something; on a link they only lead to the form.
static COMMITS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(book|reserve|order|register|sign up|enrol+|request|заброниров\w+|зарегистриров\w+|записаться)\b")
        .expect("the pattern is valid")
});
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)message|comment|reply|chat|recipient|сообщени|коммент|ответ")
        .expect("the pattern is valid")
});
static MONEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)card|cvv|cvc|iban|payee|карт").expect("the pattern is valid")
});
static NEW_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)new|confirm|repeat|again|нов|повтор").expect("the pattern is valid")
});

impl Risk {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Pays => "pay",
            Self::Sends => "send something",
            Self::Deletes => "delete something",
            Self::Credentials => "change credentials or access",
            Self::Uploads => "upload a file",
            Self::Carries => "carry text from another site",
        }
    }
}

/// `target` is the element acted on, or for a key the one with the focus.
pub fn assess(action: &Action, page: &Page, target: Option<&Node>) -> Option<Risk> {
    let enter =
        |key: &str| ["enter", "return"].iter().any(|name| key.to_lowercase().ends_with(name));
    match (action, target) {
        (Action::Upload { .. }, _) => Some(Risk::Uploads),
        (Action::Click { .. } | Action::DoubleClick { .. }, Some(node))
            if !node.role.is_field() =>
        {
            pressing(page, node)
        }
        (Action::Check { .. } | Action::Uncheck { .. }, Some(node)) => {
            named(&node.name).filter(|&risk| risk == Risk::Credentials)
        }
        (Action::Select { options, .. }, _) => {
            options.iter().find_map(|option| named(option)).filter(|&risk| risk == Risk::Deletes)
        }
        (Action::Type { text, .. }, Some(node)) if text.contains('\n') => sending(page, node),
        (Action::Press { key, .. }, Some(node)) if node.role.is_field() => {
            enter(key).then(|| sending(page, node)).flatten()
        }
        (Action::Press { key, .. }, _) if key.to_lowercase().starts_with("del") => {
            Some(Risk::Deletes)
        }
        (Action::Press { key, .. }, Some(node))
            if enter(key) || matches!(key.to_lowercase().as_str(), " " | "space") =>
        {
            pressing(page, node)
        }
        _ => None,
    }
}

/// The nodes that are sent along with this one: its form or dialog, or else what is near it.
pub fn company<'a>(page: &'a Page, node: &'a Node) -> impl Iterator<Item = &'a Node> + Clone {
    let group = page.enclosing(node, |kind| matches!(kind, BlockKind::Form | BlockKind::Dialog));
    let own = page.nodes.iter().position(|other| other.key() == node.key()).unwrap_or(0);
    let inside = move |(at, other): &(usize, &Node)| match group {
        Some(group) => page.ancestors(other.block).any(|block| block == group),
        None => at.abs_diff(own) <= 6,
    };
    page.nodes.iter().enumerate().filter(inside).map(|(_, other)| other)
}

fn named(name: &str) -> Option<Risk> {
    WORDS.iter().find(|(_, words)| words.is_match(name)).map(|(risk, _)| *risk)
}

fn pressing(page: &Page, node: &Node) -> Option<Risk> {
    if node.role.is_checkable()
        || matches!(node.role, Role::Tab | Role::Treeitem)
        || node.has(State::Collapsed)
    {
        return None;
    }
    let label = format!("{} {}", node.name, node.caption);
    // A long link is a headline, whatever words it has.
    let commands = node.role != Role::Link || label.split_whitespace().count() <= 4;
    let by_icon = || {
        named(&node.hint)
            .filter(|_| node.role != Role::Link || !node.name.contains(char::is_alphabetic))
    };
    let in_dialog = page.enclosing(node, |kind| kind == BlockKind::Dialog).is_some();
    let agrees = AGREES.is_match(&node.name);
    let asked = || {
        company(page, node)
            .filter(|other| other.role.is_text() && agrees && in_dialog)
            .find_map(|text| named(&text.name))
    };
    let submits = node.input.as_deref() == Some("submit")
        || (node.role == Role::Button
            && (agrees || MESSAGE.is_match(&node.name) || node.name.eq_ignore_ascii_case("save")));
    commands
        .then(|| named(&label).or_else(by_icon))
        .flatten()
        .or_else(asked)
        .or_else(|| submits.then(|| contents(page, node).or_else(|| commits(node))).flatten())
}

fn commits(button: &Node) -> Option<Risk> {
    COMMITS.is_match(&button.name).then_some(Risk::Sends)
}

fn sending(page: &Page, field: &Node) -> Option<Risk> {
    if field.role == Role::Searchbox {
        return None;
    }
    let in_form = page.enclosing(field, |kind| kind == BlockKind::Form).is_some();
    let mut buttons =
        company(page, field).skip_while(|other| !in_form && other.key() != field.key());
    let button = buttons.find(|other| {
        if in_form { other.input.as_deref() == Some("submit") } else { other.role == Role::Button }
    });
    let by_button = button
        .and_then(|button| named(&button.name).or_else(|| commits(button)))
        .filter(|&risk| in_form || risk != Risk::Deletes);
    by_button
        .or_else(|| contents(page, field))
        .or_else(|| MESSAGE.is_match(&field.name).then_some(Risk::Sends))
}

/// The risk in sending a form, by what has been filled in.
fn contents(page: &Page, node: &Node) -> Option<Risk> {
    let filled = company(page, node).filter(|field| {
        field.role.is_field() && (field.value.is_some() || field.has(State::Filled))
    });
    let passwords =
        filled.clone().filter(|field| field.has(State::Secret) && !MONEY.is_match(&field.name));
    match () {
        () if filled.clone().any(|field| MONEY.is_match(&field.name)) => Some(Risk::Pays),
        () if passwords.clone().any(|field| NEW_SECRET.is_match(&field.name)) => {
            Some(Risk::Credentials)
        }
        () if filled.clone().any(|field| MESSAGE.is_match(&field.name)) => Some(Risk::Sends),
        () => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_commit_are_told_from_ordinary_ones() {
        for (name, risk) in [
            ("Place your order", Some(Risk::Pays)),
            ("Оплатить", Some(Risk::Pays)),
            ("Jetzt kaufen", Some(Risk::Pays)),
            ("Delete account", Some(Risk::Deletes)),
            ("trash", Some(Risk::Deletes)),
            ("确认删除", Some(Risk::Deletes)),
            ("Send", Some(Risk::Sends)),
            ("Update password", Some(Risk::Credentials)),
            ("Add to cart", None),
            ("Payments", None),
            ("Sent", None),
            ("Postcode", None),
            ("Sign in", None),
            ("Search", None),
            ("Cancel", None),
        ] {
            assert_eq!(named(name), risk, "{name}");
        }
    }

    #[test]
    fn booking_is_a_risk_on_a_form_and_not_on_a_link() {
        let link = Node { role: Role::Link, name: "Book a table".into(), ..Node::default() };
        let button = Node { role: Role::Button, input: Some("submit".into()), ..link.clone() };
        assert_eq!(
            [link, button].map(|it| pressing(&Page::default(), &it)),
            [None, Some(Risk::Sends)]
        );
    }
}
