//! Whether a field holds what was typed into it.

/// Words must come back as they are. A number or a code may have changed its case and been given
/// the punctuation of a mask, but not a sign or a decimal point, which would make it another.
pub fn reads_back(typed: &str, value: &str) -> bool {
    let words = |text: &str| {
        text.replace(['\u{200b}', '\u{feff}'], "").split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let (typed, value) = (words(typed), words(value));
    if typed.is_empty() {
        return value.chars().all(|letter| "_()-/.:+ ".contains(letter));
    }
    let is_code = typed.contains(|letter: char| letter.is_ascii_digit());
    typed == value || (is_code && (same_amount(&typed, &value) || same_code(&typed, &value)))
}

/// Whether the value is what it was `before`, with the text put in somewhere.
pub fn has_gained(before: &str, typed: &str, value: &str) -> bool {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let (old, new, added) = (bare(before), bare(value), bare(typed));
    let masked = |text: &str| text.replace('_', "");
    value != before
        && (new.match_indices(&added).any(|(at, _)| {
            new.len() == old.len() + added.len() && old.get(..at) == Some(&new[..at])
        }) || reads_back(&(masked(before) + typed), &masked(value))
            || reads_back(typed, value))
}

fn same_amount(typed: &str, value: &str) -> bool {
    let bare = value.trim_matches(|letter: char| "$€£¥% ".contains(letter));
    let grouped =
        bare.split('.').next().unwrap_or("").split(',').skip(1).all(|group| group.len() == 3);
    // A leading zero belongs to a code.
    let is_amount = !typed.starts_with('0') || typed == "0" || typed.starts_with("0.");
    is_amount
        && grouped
        && typed.len() < 16
        && matches!((typed.parse::<f64>(), bare.replace(',', "").parse::<f64>()), (Ok(one), Ok(other)) if one == other)
}

fn same_code(typed: &str, value: &str) -> bool {
    let bare = |text: &str| {
        let mut letters = text.to_lowercase().chars().collect::<Vec<_>>();
        let sign = letters.first().copied().filter(|&first| first == '-');
        letters.retain(|&letter| !" ()-".contains(letter));
        sign.into_iter().chain(letters).collect::<String>()
    };
    let (typed, value) = (bare(typed), bare(value));
    let mut wanted = typed.chars().peekable();
    for (at, letter) in value.char_indices() {
        if wanted.next_if_eq(&letter).is_none() {
            let rest = &value[at + letter.len_utf8()..];
            let decimals = rest.chars().take_while(char::is_ascii_digit).count();
            let is_point = matches!(letter, '.' | ',')
                && (decimals != 3 || letter == '.')
                && value.matches(letter).count() == 1;
            if !"/:.,+$€£¥%".contains(letter) || is_point {
                return false;
            }
        }
    }
    wanted.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_must_add_to_what_was_there() {
        assert!(has_gained("ad", "bc", "abcd"));
        assert!(has_gained("(202) ", "555", "(202) 555-"));
        assert!(!has_gained("abc", "abc", "abc"));
        assert!(!has_gained("ab", "abc", "aba"));
    }

    #[test]
    fn a_value_may_be_formatted_but_not_altered() {
        for (typed, value) in [
            ("2025550143", "(202) 555-0143"),
            ("ab1", "AB 1"),
            ("1500", "1,500"),
            ("1500", "$1,500.00"),
            ("(202) 555-0143", "2025550143"),
            ("01022031", "01/02/2031"),
            ("a\nb", "a\n\nb\n"),
            ("", "\n"),
        ] {
            assert!(reads_back(typed, value), "{typed} as {value}");
        }
        for (typed, value) in [
            ("ABCDEFG", "ABCD"),
            ("1.5", "15"),
            ("1500", "15.00"),
            ("-4", "4"),
            ("4", "-4"),
            ("007", "7"),
            ("1500", "1.500"),
            ("12", "12__"),
            ("Ann Lee", "annlee"),
            ("hello", "h***o"),
            ("new", "oldnew"),
            ("", "x"),
        ] {
            assert!(!reads_back(typed, value), "{typed} as {value}");
        }
    }
}
