//! The grammars that a model writes under. A token that would leave one is never chosen.

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// Exactly one of these lines.
    OneOf(Vec<String>),
    /// Whole words in a row from one of these lines.
    Excerpt(Vec<String>),
    /// Any one line.
    Line,
}

impl Constraint {
    /// Whether `text` can still grow into something allowed.
    pub(super) fn admits(&self, text: &[u8]) -> bool {
        match self {
            Self::OneOf(lines) => lines.iter().any(|line| line.as_bytes().starts_with(text)),
            Self::Excerpt(lines) => excerpts(lines, text).next().is_some(),
            Self::Line => !text.contains(&b'\n'),
        }
    }

    pub(super) fn may_end(&self, text: &[u8]) -> bool {
        match self {
            Self::OneOf(lines) => lines.iter().any(|line| line.as_bytes() == text),
            Self::Excerpt(lines) => {
                !text.is_empty() && excerpts(lines, text).any(|(line, end)| is_edge(line, end))
            }
            Self::Line => !text.is_empty(),
        }
    }

    /// What must follow `text` whatever the model thinks, and whether nothing can follow that.
    pub(super) fn forced(&self, text: &[u8]) -> (&[u8], bool) {
        let Self::OneOf(lines) = self else { return (&[], false) };
        let mut rests = lines.iter().filter_map(|line| line.as_bytes().strip_prefix(text));
        let Some(first) = rests.next() else { return (&[], true) };
        let (mut shared, mut alone) = (first.len(), true);
        for rest in rests.filter(|&rest| rest != first) {
            shared = shared.min(first.iter().zip(rest).take_while(|(a, b)| a == b).count());
            alone = false;
        }
        if !alone {
            // Stop before a space, since tokens begin with theirs.
            shared = first[..shared].iter().rposition(|&byte| byte == b' ').unwrap_or(0);
        }
        (&first[..shared], alone)
    }
}

/// Each line in which `text` stands at the start of a word, with the byte at which it ends.
fn excerpts<'a>(lines: &'a [String], text: &'a [u8]) -> impl Iterator<Item = (&'a str, usize)> {
    lines.iter().flat_map(move |line| {
        (0..line.len())
            .filter(move |&at| line.as_bytes()[at..].starts_with(text) && is_edge(line, at))
            .map(move |at| (line.as_str(), at + text.len()))
    })
}

fn is_edge(line: &str, at: usize) -> bool {
    line.split_at_checked(at).is_some_and(|(before, after)| {
        !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_forced_as_far_as_its_lines_agree() {
        let choice = Constraint::OneOf(vec!["link Log in".into(), "link Log out".into()]);
        assert_eq!(choice.forced(b""), (&b"link Log"[..], false));
        assert_eq!(choice.forced(b"link Log o"), (&b"ut"[..], true));
        assert!(!choice.admits(b"button") && !choice.may_end(b"link Log"));
    }

    #[test]
    fn an_excerpt_is_whole_words() {
        let excerpt = Constraint::Excerpt(vec!["Цена: 120 рублей".into()]);
        assert!(excerpt.admits(b"12") && !excerpt.may_end(b"12") && !excerpt.admits(b"20"));
        assert!(excerpt.may_end("120 рублей".as_bytes()));
    }
}
