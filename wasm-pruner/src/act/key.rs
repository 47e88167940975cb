//! A key with its modifiers: how it is written, and the events that it sends.

use super::events;
use wasm_bindgen::JsValue;
use web_sys::Element;

/// Each key's name, its legacy code, and what else people call it.
const NAMED: &[(&str, u32, &str)] = &[
    ("Enter", 13, "return"),
    ("Tab", 9, ""),
    ("Escape", 27, "esc"),
    (" ", 32, "space"),
    ("Backspace", 8, ""),
    ("Delete", 46, "del"),
    ("Insert", 45, ""),
    ("Home", 36, ""),
    ("End", 35, ""),
    ("PageUp", 33, ""),
    ("PageDown", 34, ""),
    ("ArrowLeft", 37, "left"),
    ("ArrowUp", 38, "up"),
    ("ArrowRight", 39, "right"),
    ("ArrowDown", 40, "down"),
];

/// What each key types without and with Shift, its legacy code, and its place on a US keyboard.
const PUNCTUATION: &[(&str, u32, &str)] = &[
    (";:", 186, "Semicolon"),
    ("=+", 187, "Equal"),
    (",<", 188, "Comma"),
    ("-_", 189, "Minus"),
    (".>", 190, "Period"),
    ("/?", 191, "Slash"),
    ("`~", 192, "Backquote"),
    ("[{", 219, "BracketLeft"),
    ("\\|", 220, "Backslash"),
    ("]}", 221, "BracketRight"),
    ("'\"", 222, "Quote"),
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Key {
    pub name: String,
    pub code: u32,
    pub control: bool,
    pub shift: bool,
    alt: bool,
    pub meta: bool,
}

impl Key {
    pub fn letter(letter: char) -> Self {
        let code = match PUNCTUATION.iter().find(|(letters, ..)| letters.contains(letter)) {
            Some(&(_, code, _)) => code,
            None if letter.is_ascii_alphanumeric() || letter == ' ' => {
                letter.to_ascii_uppercase() as u32
            }
            None => 0,
        };
        Self { name: letter.into(), code, shift: letter.is_uppercase(), ..Self::default() }
    }

    pub fn named(name: &str) -> Self {
        Self::parse(name).unwrap_or_default()
    }

    pub fn parse(chord: &str) -> Option<Self> {
        let (modifiers, name) = match chord.strip_suffix('+') {
            Some(rest) => (rest.trim_end_matches('+'), "+"),
            None => chord.rsplit_once('+').unwrap_or(("", chord)),
        };
        let lower = name.to_lowercase();
        let named = NAMED.iter().find(|(own, _, alias)| {
            own.to_lowercase() == lower || (*alias == lower && !alias.is_empty())
        });
        let function = lower
            .strip_prefix('f')
            .and_then(|number| number.parse::<u32>().ok())
            .filter(|n| (1..=12).contains(n));
        let mut letters = name.chars();
        let mut key = match (named, function, letters.next(), letters.next()) {
            (Some(&(name, code, _)), ..) => Self { name: name.into(), code, ..Self::default() },
            (_, Some(number), ..) => {
                Self { name: format!("F{number}"), code: 111 + number, ..Self::default() }
            }
            (_, _, Some(letter), None) if modifiers.is_empty() => Self::letter(letter),
            (_, _, Some(letter), None) => Self::letter(letter.to_ascii_lowercase()),
            _ => return None,
        };
        for modifier in modifiers.split('+').filter(|modifier| !modifier.is_empty()) {
            *match modifier.to_lowercase().as_str() {
                "control" | "ctrl" => &mut key.control,
                "shift" => &mut key.shift,
                "alt" | "option" => &mut key.alt,
                "meta" | "cmd" | "command" => &mut key.meta,
                _ => return None,
            } = true;
        }
        if key.shift && key.is_printable() {
            key.name = key.name.to_uppercase();
        }
        Some(key)
    }

    pub fn is_printable(&self) -> bool {
        self.name.chars().count() == 1 && !(self.control || self.meta || self.alt)
    }

    pub fn send(&self, to: &Element, kind: &str) -> bool {
        let letter = self.name.chars().next().filter(|_| self.name.chars().count() == 1);
        let place = match letter {
            Some(' ') => "Space".into(),
            Some(letter) if letter.is_ascii_alphabetic() => {
                format!("Key{}", letter.to_ascii_uppercase())
            }
            Some(letter) if letter.is_ascii_digit() => format!("Digit{letter}"),
            Some(letter) => {
                let key = PUNCTUATION.iter().find(|(letters, ..)| letters.contains(letter));
                key.map_or("", |key| key.2).into()
            }
            None => self.name.clone(),
        };
        let typed = if kind == "keypress" { letter.map_or(self.code, u32::from) } else { 0 };
        let code = if kind == "keypress" { typed } else { self.code };
        let init: [(&str, JsValue); 9] = [
            ("key", self.name.as_str().into()),
            ("code", place.into()),
            ("keyCode", code.into()),
            ("which", code.into()),
            ("charCode", typed.into()),
            ("ctrlKey", self.control.into()),
            ("shiftKey", self.shift.into()),
            ("altKey", self.alt.into()),
            ("metaKey", self.meta.into()),
        ];
        events::send(to, "KeyboardEvent", kind, &init)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_read_as_people_write_them() {
        assert_eq!(Key::parse("ctrl+A"), Key::parse("Control+a"));
        assert_eq!(Key::parse("esc").map(|key| key.code), Some(27));
        assert_eq!(
            Key::parse("Control++").map(|key| (key.name, key.control)),
            Some(("+".into(), true))
        );
        assert_eq!(Key::parse("Hyper+a"), None);
        assert_eq!(Key::parse("Entr"), None);
    }
}
