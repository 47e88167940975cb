//! Colours for the notation, on a terminal. The characters stay exactly as they are.

use anstyle::{AnsiColor, Style};
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// The groups of [`MARKS`], in order.
const STYLES: [Style; 7] = [
    AnsiColor::Green.on_default().bold(),
    AnsiColor::Yellow.on_default().bold(),
    AnsiColor::Red.on_default().bold(),
    AnsiColor::Cyan.on_default(),
    AnsiColor::Cyan.on_default(),
    Style::new().bold(),
    Style::new().dimmed(),
];

/// Verdicts, refs, headings and notes. Page text starts no line, so it cannot pass for a verdict.
static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let verdicts = r"(?:^|→ )(?:(ok|done)|(no_effect|gave_up|needs_user)|(failed|broken))\b";
    let refs = r"^(?:[+~] )?(\d+)\b|[^\\]\[(\d+)\b";
    Regex::new(&format!(r"(?m){verdicts}|{refs}|^(# .*)|^(\(.*\))$")).expect("a valid pattern")
});

pub fn paint(text: &str) -> String {
    let mark = |found: &Captures| {
        let whole = found.get_match();
        let mut groups = found.iter().skip(1).zip(STYLES);
        let Some((group, style)) = groups.find_map(|(group, style)| Some((group?, style))) else {
            return whole.as_str().to_owned();
        };
        format!("{}{style}{}{style:#}", &text[whole.start()..group.start()], group.as_str())
    };
    MARKS.replace_all(text, mark).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_verdicts_and_refs_and_changes_no_character() {
        let text = "ok\n# Title\n+ 7 button ok\n> see [8 more] and \\[9]\n(3 below)";
        let painted = paint(text);
        assert_eq!(anstream::adapter::strip_str(&painted).to_string(), text);
        assert_eq!(painted.matches("\x1b[0m").count(), 5);
    }
}
