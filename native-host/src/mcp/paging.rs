//! Hands out a long result a page at a time, since clients cut or refuse large ones.

/// About 6,000 tokens of English, and under 10,000 of digits and Chinese mixed with it.
const PAGE_BYTES: usize = 20_000;

/// What is left of the latest result.
#[derive(Debug, Default)]
pub struct Pager {
    text: String,
    given: usize,
}

impl Pager {
    pub fn first(&mut self, text: String) -> String {
        *self = Self { text, given: 0 };
        self.page()
    }

    pub fn next(&mut self) -> String {
        if self.given < self.text.len() { self.page() } else { "(nothing more)".into() }
    }

    fn page(&mut self) -> String {
        let rest = &self.text[self.given..];
        let mut end = rest.floor_char_boundary(PAGE_BYTES);
        if end < rest.len() {
            end = rest[..end].rfind('\n').map_or(end, |line_end| line_end + 1);
        }
        // Page text must not start a line, where it could pose as a node.
        let in_mid_line = self.given > 0 && !self.text[..self.given].ends_with('\n');
        let lead = if in_mid_line { "…" } else { "" };
        let (page, left) = (rest[..end].trim_end_matches('\n'), rest.len() - end);
        self.given += end;
        match left.div_ceil(PAGE_BYTES) {
            0 => format!("{lead}{page}"),
            pages => format!("{lead}{page}\n(about {pages} more pages: browser_more)"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_add_up_to_the_result() {
        let mut random = fastrand::Rng::with_seed(1);
        for longest in [10, 3000, 50_000] {
            let text: String =
                (0..40).map(|_| "é語".repeat(random.usize(..longest)) + "\n").collect();
            let mut pager = Pager::default();
            let mut pages = vec![pager.first(text.clone())];
            while pages.last().unwrap().ends_with("browser_more)") {
                pages.push(pager.next());
            }
            assert!(pages.iter().all(|page| page.len() < PAGE_BYTES + 60));
            let letters =
                |text: &str| text.chars().filter(|c| "é語".contains(*c)).collect::<String>();
            assert_eq!(letters(&pages.concat()), letters(&text));
            assert_eq!(pager.next(), "(nothing more)");
        }
    }
}
