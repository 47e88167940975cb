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
            Kind::Latin if run == 0 => 11,
            Kind::Latin if letter.is_ascii_uppercase() => 3,
            Kind::Latin if run >= 4 => 1,
            Kind::Latin => 0,
            Kind::Alphabet if run == 0 => 10,
            Kind::Alphabet => 3,
            // A space joins the word after it, but never a digit.
            Kind::Digit if before == Kind::Space => 20,
            Kind::Digit => 10,
            Kind::Space => 0,
            Kind::Mark if run == 0 => 9 + u32::from(letter == '\n'),
            Kind::Mark => 4,
            Kind::Other if letter >= '\u{1f000}' || ('\u{900}'..'\u{2000}').contains(&letter) => 15,
            Kind::Other => 10,
        };
        previous = letter;
    }
    u32::div_ceil(tenths, 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_is_close_to_what_qwen_counts() {
        for (text, counted) in [
            (
                "page: Checkout\n12 textbox Full name=\"Ann Lee\" required\n13 button Remove (Steel bottle)\n> Total · $89.00\n(7 more: scroll or --all)",
                42,
            ),
            (
                "4 button Показать историю заказов\n5 Настройки учётной записи\n> Записей пока нет",
                26,
            ),
            (
                "101 socket.getdefaulttimeout\n102 multiprocessing.TimeoutError\n103 PyUnicode_DecodeUTF16Stateful",
                27,
            ),
            ("7 button 下载发票\n8 button تغيير اللغة", 12),
        ] {
            let percent = estimate(text) * 100 / counted;
            assert!((90..=135).contains(&percent), "{percent}% for {text}");
        }
    }
}
