//! A goal's words with their punctuation. A quotation or a spelled-out date is one token.

use super::date::SPELLED;
use crate::rank::words::is_in;

#[derive(Debug, Clone, Default)]
pub struct Token {
    /// As written, without quotes or the punctuation after it.
    pub text: String,
    /// In lower case. Empty for a quotation, whose words are never the goal's own.
    pub word: String,
    /// The punctuation that follows, or a space.
    pub stop: char,
    /// It follows "could you" or the like, and so is a verb.
    pub commands: bool,
}

const QUOTES: [(char, char); 6] =
    [('"', '"'), ('“', '”'), ('«', '»'), ('\'', '\''), ('‘', '’'), ('`', '`')];
const STOPS: [char; 6] = [',', '.', ';', ':', '!', '?'];

impl Token {
    pub fn is(&self, words: &str) -> bool {
        !self.is_quoted() && is_in(words, &self.word)
    }

    pub fn is_quoted(&self) -> bool {
        self.word.is_empty()
    }

    pub fn is_capital(&self) -> bool {
        !self.is_quoted() && self.text.chars().any(char::is_uppercase) && !self.is("i i'm i'd")
    }

    /// A number, an address, a date or a code: something that is no word of a language.
    pub fn is_shaped(&self) -> bool {
        let odd = self.text.contains(|c: char| c.is_ascii_digit() || "@_{*".contains(c));
        odd && crate::rank::words::ordinal(&self.word).is_none()
    }
}

pub fn tokenize(goal: &str) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::<Token>::new(), goal.trim());
    while !rest.is_empty() {
        let (text, after, quoted) = match quotation(rest) {
            Some((text, after)) => (text, after, true),
            None => {
                let date = SPELLED.find(rest).map(|date| date.end());
                let end = date.or(rest.find(char::is_whitespace)).unwrap_or(rest.len());
                let word = rest[..end].trim_end_matches(STOPS);
                // A password may well end in "!", which a sentence seldom does after a code.
                let bang = rest[word.len()..].starts_with('!') && word.contains(char::is_numeric);
                let (word, after) = rest.split_at(word.len() + usize::from(bang));
                (word, after, false)
            }
        };
        let stop = after.chars().next().filter(|c| STOPS.contains(c)).unwrap_or(' ');
        if quoted || !text.is_empty() {
            let word = if quoted { String::new() } else { text.to_lowercase().replace('’', "'") };
            tokens.push(Token { text: text.to_owned(), word, stop, commands: false });
        }
        rest = after.trim_start_matches(STOPS).trim_start();
    }
    tokens
}

/// The tokens as text again.
pub fn spell(tokens: &[Token]) -> String {
    let spelled = |token: &Token| {
        let quote = if token.is_quoted() { "\"" } else { "" };
        format!("{quote}{}{quote}{}", token.text, token.stop).trim_end().to_owned()
    };
    let text = tokens.iter().map(spelled).collect::<Vec<_>>().join(" ");
    text.trim_end_matches([',', '.', ';', ':']).to_owned()
}

fn quotation(text: &str) -> Option<(&str, &str)> {
    let (open, close) = QUOTES.into_iter().find(|(open, _)| text.starts_with(*open))?;
    let inner = &text[open.len_utf8()..];
    let mut ends =
        inner.match_indices(close).map(|(at, _)| (&inner[..at], &inner[at + close.len_utf8()..]));
    ends.find(|(_, after)| !after.starts_with(char::is_alphanumeric))
}
