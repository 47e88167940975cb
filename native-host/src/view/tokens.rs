//! An estimate of how many tokens Qwen makes of a text, for when no model is loaded.

/// Errs a little on the high side, so that a budget holds.
pub fn estimate(text: &str) -> u32 {
    #[derive(Clone, Copy, PartialEq)]
    enum Kind {
        Latin,
        Alphabet,
        Digit,
        Space,
        Mark,
        Other,
    }
    let kind = |c: char| match c {
        'a'..='z' | 'A'..='Z' => Kind::Latin,
        '0'..='9' => Kind::Digit,
        ' ' => Kind::Space,
        '\0'..='\x7f' => Kind::Mark,
        '\u{c0}'..='\u{8ff}' => Kind::Alphabet,
        _ => Kind::Other,
    };
    let (mut tenths, mut run, mut previous) = (0, 0, '\n');
    for letter in text.chars() {
        let (now, before) = (kind(letter), kind(previous));
        let hump = letter.is_ascii_uppercase() && previous.is_ascii_lowercase();
        run = if now == before && !hump { run + 1 } else { 0 };
        tenths += match now {
            Kind::Latin if run == 0 => 10,
            Kind::Latin if letter.is_ascii_uppercase() => 3,
            Kind::Latin if run >= 5 => 1,
            Kind::Latin => 0,
            Kind::Alphabet if run == 0 => 10,
            Kind::Alphabet => 3,
            // A space joins the word after it, but never a digit.
            Kind::Digit if before == Kind::Space => 20,
            Kind::Digit => 10,
            Kind::Space => 0,
            Kind::Mark if run == 0 => 9,
            Kind::Mark => 4,
            Kind::Other if letter >= '\u{1f000}' || ('\u{900}'..'\u{2000}').contains(&letter) => 15,
            Kind::Other => 9,
        };
        previous = letter;
    }
    u32::div_ceil(tenths, 10)
}
