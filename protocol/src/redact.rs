//! Keeps secrets and control characters out of page text and addresses.

use std::borrow::Cow;

pub const MASK: &str = "***";

const TOKEN_PREFIXES: &[&str] = &[
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "AIza",
    "hf_",
    "npm_",
    "pypi-",
    "eyJ",
];
const SECRET_KEY_PARTS: &[&str] = &[
    "token",
    "secret",
    "passw",
    "pwd",
    "session",
    "signature",
    "credential",
    "csrf",
    "xsrf",
    "apikey",
    "jwt",
    "nonce",
    "ticket",
    "saml",
    "authorization",
];
const SECRET_KEY_WORDS: &[&str] =
    &["auth", "key", "code", "sig", "sid", "otp", "pass", "pin", "cvv", "cvc", "hmac"];

/// The text on one line: white space folded, and control and invisible characters dropped.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        let start = line.len();
        if start > 0 {
            line.push(' ');
        }
        let bare = line.len();
        line.extend(word.chars().filter(|&c| is_visible(c)));
        if line.len() == bare {
            line.truncate(start);
        }
    }
    line
}

/// False for control characters, direction overrides, tag characters and icon-font glyphs.
pub fn is_visible(c: char) -> bool {
    !c.is_control()
        && !matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{e000}'..='\u{f8ff}' | '\u{feff}' | '\u{e0000}'..)
}

/// The text with card numbers, access tokens and the tokens in addresses masked.
pub fn text(text: &str) -> Cow<'_, str> {
    let suspect = text.len() >= 13 && text.bytes().any(|b| b.is_ascii_digit() || b == b'=');
    if !suspect {
        return Cow::Borrowed(text);
    }
    let words = text.split_inclusive(char::is_whitespace).map(|word| {
        let bare = word.trim_end();
        let masked = if bare.contains("://") { url(bare) } else { mask_runs(bare, is_token) };
        masked + &word[bare.len()..]
    });
    Cow::Owned(mask_cards(&words.collect::<String>()))
}

/// The address with its credentials, and whatever in it looks like a token, masked.
pub fn url(url: &str) -> String {
    let (base, rest) = url.split_at(url.find(['?', '#', ';']).unwrap_or(url.len()));
    let host = base.find("://").map_or(0, |at| at + 3);
    let path = base[host..].find('/').map_or(base.len(), |at| host + at);
    let after_user = base[host..path].rfind('@').map_or(host, |at| host + at + 1);
    let mut masked = format!("{}{}", &base[..host], &base[after_user..path]);
    let mut announced = false;
    for segment in base[path..].split_inclusive('/') {
        masked += &mask_runs(segment, |run| is_token(run) || (announced && is_opaque(run)));
        let lower = segment.to_lowercase();
        let links = ["reset", "confirm", "verif", "invit", "activat", "magic", "token", "auth"];
        announced |= links.iter().any(|word| lower.contains(word));
    }
    const SEPARATORS: [char; 4] = ['?', '#', '&', ';'];
    for pair in rest.split_inclusive(SEPARATORS) {
        let bare = pair.trim_end_matches(SEPARATORS);
        match bare.split_once('=') {
            Some((key, value)) if !value.is_empty() && hides_secret(key, value) => {
                masked += &format!("{key}={MASK}");
            }
            _ => masked += &mask_runs(bare, |run| is_token(run) || is_opaque(run)),
        }
        masked += &pair[bare.len()..];
    }
    masked
}

/// Whether a secret can be masked wherever it turns up. Masking a short one or a plain word would
/// mangle the page, and so give it away.
pub fn is_distinctive(secret: &str) -> bool {
    let length = secret.chars().count();
    length >= 12 || (length >= 6 && !secret.chars().all(char::is_alphabetic))
}

/// Whether a parameter or a field of this name holds a secret.
pub fn is_secret_key(key: &str) -> bool {
    let key = key.to_lowercase();
    SECRET_KEY_PARTS.iter().any(|part| key.contains(part))
        || key.split(|c: char| !c.is_alphanumeric()).any(|word| SECRET_KEY_WORDS.contains(&word))
}

fn hides_secret(key: &str, value: &str) -> bool {
    // A return address carries its own parameters, percent-encoded.
    let mut nested = value.split("%26").flat_map(|part| part.split("%3F"));
    is_secret_key(key)
        || is_card(value)
        || nested.any(|pair| pair.split_once("%3D").is_some_and(|(key, _)| is_secret_key(key)))
}

/// Whether the text is a payment card's number.
pub fn is_card(text: &str) -> bool {
    let digits: Option<Vec<u32>> =
        text.chars().filter(|c| !matches!(c, ' ' | '-' | '+')).map(|c| c.to_digit(10)).collect();
    let Some(digits) = digits else { return false };
    let issued =
        matches!((digits.first(), digits.len()), (Some(3), 14..=16) | (Some(2 | 4..=6), 16))
            || matches!((digits.first(), digits.len()), (Some(4 | 6), 19));
    let luhn = |(at, &digit): (usize, &u32)| match at % 2 {
        0 => digit,
        _ => digit * 2 % 10 + digit / 5,
    };
    issued && digits.iter().rev().enumerate().map(luhn).sum::<u32>() % 10 == 0
}

fn mask_cards(text: &str) -> String {
    let bytes = text.as_bytes();
    let digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let (mut masked, mut copied) = (String::new(), 0);
    for start in 0..bytes.len() {
        let joined =
            start > 0 && (bytes[start - 1].is_ascii_alphanumeric() || bytes[start - 1] == b'.');
        if start < copied || !digit(start) || joined {
            continue;
        }
        let run =
            bytes[start..].iter().take(23).take_while(|b| b" -0123456789".contains(b)).count();
        let whole = |&end: &usize| digit(end - 1) && !digit(end);
        let grouped =
            |card: &str| card.split([' ', '-']).rev().skip(1).all(|group| group.len() >= 4);
        let card = |&end: &usize| is_card(&text[start..end]) && grouped(&text[start..end]);
        if let Some(end) = (start + 14..=start + run).filter(whole).find(card) {
            masked += &text[copied..start];
            masked += MASK;
            copied = end;
        }
    }
    masked + &text[copied..]
}

fn mask_runs(text: &str, secret: impl Fn(&str) -> bool) -> String {
    let outside = |c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-');
    text.split_inclusive(outside)
        .flat_map(|piece| {
            let run = piece.trim_end_matches(outside);
            [if secret(run) { MASK } else { run }, &piece[run.len()..]]
        })
        .collect()
}

/// A known kind of key, or a long run that changes between capitals, small letters and digits
/// more often than words do. Hashes and order numbers have only two of the three, and stay.
fn is_token(run: &str) -> bool {
    let bytes = run.as_bytes();
    if bytes.len() < 20 || !bytes.iter().any(u8::is_ascii_digit) {
        return false;
    }
    let class = |b: &u8| (b.is_ascii_digit(), b.is_ascii_uppercase());
    let changes = bytes.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let mixed =
        bytes.iter().any(u8::is_ascii_uppercase) && bytes.iter().any(u8::is_ascii_lowercase);
    TOKEN_PREFIXES.iter().any(|prefix| run.starts_with(prefix))
        || (mixed && changes * 2 > bytes.len())
}

/// A long run of letters and digits that is no phrase.
fn is_opaque(run: &str) -> bool {
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    run.len() >= 16 && digits * 5 >= run.len() && run.bytes().any(|b| b.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_lose_their_tokens_and_keep_the_rest() {
        for (given, expected) in [
            ("https://a.example/s?q=heron&page=2#top", "https://a.example/s?q=heron&page=2#top"),
            ("https://ann:pw@a.example/x", "https://a.example/x"),
            ("/r?year=2030&access_token=abc", "/r?year=2030&access_token=***"),
            ("/cb#id_token=abc&x=1", "/cb#id_token=***&x=1"),
            ("/reset/3f9a0c1d2e4b5a6978877665", "/reset/***"),
            ("/commit/3f9a0c1d2e4b5a6978877665", "/commit/3f9a0c1d2e4b5a6978877665"),
            ("/go?next=%2Fa%3Ftoken%3Dabc", "/go?next=***"),
            ("/a;jsessionid=77?author=kit", "/a;jsessionid=***?author=kit"),
        ] {
            assert_eq!(url(given), expected);
        }
    }

    #[test]
    fn text_loses_cards_and_keys_and_keeps_other_numbers() {
        for (given, expected) in [
            ("Card 4111 1111 1111 1111, exp 12/30", "Card ***, exp 12/30"),
            ("Order 4111111111111112 shipped", "Order 4111111111111112 shipped"),
            ("Key: ghp_0123456789abcdefghijABCD.", "Key: ***."),
            ("Use Lw94mTc1d7Hs02pXa6Ko once", "Use *** once"),
            ("PyUnicode_DecodeUTF16Stateful", "PyUnicode_DecodeUTF16Stateful"),
            ("ISBN 978-3-16-148410-0 ёж", "ISBN 978-3-16-148410-0 ёж"),
        ] {
            assert_eq!(text(given), expected);
        }
    }

    #[test]
    fn a_line_has_no_breaks_escapes_or_hidden_characters() {
        assert_eq!(one_line(" a\n\u{1b}[2Jb \u{f007} \u{202e}c\u{e0041}\u{2028}d "), "a [2Jb c d");
    }
}
