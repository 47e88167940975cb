//! Snap and Flatpak keep a browser from starting programs outside its sandbox.

use super::browsers::{Browser, Family};
use std::fs;
use std::path::Path;

/// Ubuntu's `firefox` and `chromium-browser` are short scripts that start the Snap.
const MOST_SCRIPT_BYTES: u64 = 16 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confinement {
    Snap,
    Flatpak,
}

impl Confinement {
    /// How the installed browser is confined, if it is.
    pub fn of(browser: &Browser, user_home: &Path) -> Option<Self> {
        match browser.program() {
            Some(program) => Self::of_program(&program),
            None => {
                user_home.join(".var/app").join(browser.flatpak).is_dir().then_some(Self::Flatpak)
            }
        }
    }

    pub fn of_program(program: &Path) -> Option<Self> {
        let is_short = program.metadata().is_ok_and(|about| about.len() < MOST_SCRIPT_BYTES);
        let script = is_short.then(|| fs::read_to_string(program).ok()).flatten();
        let script = script.unwrap_or_default();
        if program.starts_with("/snap") || script.contains("/snap/bin/") {
            Some(Self::Snap)
        } else {
            script.contains("flatpak run").then_some(Self::Flatpak)
        }
    }

    /// The cause and the cure.
    pub fn explain(self, browser: &Browser) -> String {
        let title = browser.title;
        let cure = format!("install {title} from its maker's or your distribution's own package");
        if (self, browser.family) == (Self::Snap, Family::Firefox) {
            format!(
                "{title} is a Snap, which starts Lopper only through the desktop's WebExtensions \
                 portal; allow that when it asks, or {cure}"
            )
        } else {
            format!("{title} is a {self:?}, whose sandbox cannot start Lopper; {cure}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_through_starter_scripts() {
        let check = |script: &str, expected| {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, script).unwrap();
            assert_eq!(Confinement::of_program(file.path()), expected);
        };
        check("#!/bin/sh\nexec /snap/bin/firefox \"$@\"", Some(Confinement::Snap));
        check("#!/bin/sh\nexec /usr/bin/flatpak run com.brave.Browser", Some(Confinement::Flatpak));
        check("#!/bin/sh\nexec /usr/lib/chromium/chromium", None);
    }
}
