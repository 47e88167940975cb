//! The one table of where each browser lives and where it looks for native-messaging hosts.

use crate::fail;
use anyhow::Result;
use directories::BaseDirs;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Family {
    Chromium,
    Firefox,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Browser {
    pub name: &'static str,
    pub title: &'static str,
    pub family: Family,
    /// The page on which extensions are loaded.
    pub extensions_page: &'static str,
    commands: &'static [&'static str],
    /// Under `/Applications`.
    mac_program: &'static str,
    /// Under Program Files or the user's local application data.
    windows_program: &'static str,
    /// Under `~/.config`; for Firefox, under `~`.
    linux_hosts: &'static str,
    /// Under `~/Library/Application Support`.
    mac_hosts: &'static str,
    /// Under `HKCU\Software`.
    windows_hosts: &'static str,
    pub flatpak: &'static str,
}

/// In the order in which `launch` tries them.
pub const BROWSERS: &[Browser] = &[
    Browser {
        name: "chromium",
        title: "Chromium",
        family: Family::Chromium,
        extensions_page: "chrome://extensions",
        commands: &["chromium", "chromium-browser"],
        mac_program: "Chromium.app/Contents/MacOS/Chromium",
        windows_program: r"Chromium\Application\chrome.exe",
        linux_hosts: "chromium/NativeMessagingHosts",
        mac_hosts: "Chromium/NativeMessagingHosts",
        windows_hosts: r"Chromium\NativeMessagingHosts",
        flatpak: "org.chromium.Chromium",
    },
    Browser {
        name: "chrome",
        title: "Chrome",
        family: Family::Chromium,
        extensions_page: "chrome://extensions",
        commands: &["google-chrome", "google-chrome-stable"],
        mac_program: "Google Chrome.app/Contents/MacOS/Google Chrome",
        windows_program: r"Google\Chrome\Application\chrome.exe",
        linux_hosts: "google-chrome/NativeMessagingHosts",
        mac_hosts: "Google/Chrome/NativeMessagingHosts",
        windows_hosts: r"Google\Chrome\NativeMessagingHosts",
        flatpak: "com.google.Chrome",
    },
    Browser {
        name: "edge",
        title: "Edge",
        family: Family::Chromium,
        extensions_page: "edge://extensions",
        commands: &["microsoft-edge", "microsoft-edge-stable"],
        mac_program: "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        windows_program: r"Microsoft\Edge\Application\msedge.exe",
        linux_hosts: "microsoft-edge/NativeMessagingHosts",
        mac_hosts: "Microsoft Edge/NativeMessagingHosts",
        windows_hosts: r"Microsoft\Edge\NativeMessagingHosts",
        flatpak: "com.microsoft.Edge",
    },
    Browser {
        name: "brave",
        title: "Brave",
        family: Family::Chromium,
        extensions_page: "brave://extensions",
        commands: &["brave-browser", "brave"],
        mac_program: "Brave Browser.app/Contents/MacOS/Brave Browser",
        windows_program: r"BraveSoftware\Brave-Browser\Application\brave.exe",
        linux_hosts: "BraveSoftware/Brave-Browser/NativeMessagingHosts",
        // On macOS and Windows, Brave reads Chrome's hosts.
        mac_hosts: "Google/Chrome/NativeMessagingHosts",
        windows_hosts: r"Google\Chrome\NativeMessagingHosts",
        flatpak: "com.brave.Browser",
    },
    Browser {
        name: "vivaldi",
        title: "Vivaldi",
        family: Family::Chromium,
        extensions_page: "vivaldi://extensions",
        commands: &["vivaldi", "vivaldi-stable"],
        mac_program: "Vivaldi.app/Contents/MacOS/Vivaldi",
        windows_program: r"Vivaldi\Application\vivaldi.exe",
        linux_hosts: "vivaldi/NativeMessagingHosts",
        mac_hosts: "Vivaldi/NativeMessagingHosts",
        windows_hosts: r"Google\Chrome\NativeMessagingHosts",
        flatpak: "com.vivaldi.Vivaldi",
    },
    Browser {
        name: "firefox",
        title: "Firefox",
        family: Family::Firefox,
        extensions_page: "about:debugging#/runtime/this-firefox",
        commands: &["firefox-esr", "firefox-developer-edition", "firefox"],
        mac_program: "Firefox.app/Contents/MacOS/firefox",
        windows_program: r"Mozilla Firefox\firefox.exe",
        linux_hosts: ".mozilla/native-messaging-hosts",
        mac_hosts: "Mozilla/NativeMessagingHosts",
        windows_hosts: r"Mozilla\NativeMessagingHosts",
        flatpak: "org.mozilla.firefox",
    },
];

/// Where a browser looks for a user's hosts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Hosts {
    Folder(PathBuf),
    RegistryKey(String),
}

impl Browser {
    /// A profile's name after a colon is left aside.
    pub fn named(name: &str) -> Result<&'static Self> {
        let name = name.split(':').next().unwrap_or(name).trim().to_lowercase();
        let known = |browser: &&Self| browser.name == name || browser.commands.contains(&&*name);
        let Some(browser) = BROWSERS.iter().find(known) else {
            let names: Vec<_> = BROWSERS.iter().map(|browser| browser.name).collect();
            fail!(Usage, "{name:?} is not a browser that Lopper knows; use {}", names.join(", "))
        };
        Ok(browser)
    }

    /// The installed program, if there is one.
    pub fn program(&self) -> Option<PathBuf> {
        let folders = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
        let windows = folders.into_iter().filter_map(std::env::var_os);
        let roots = [Some("/".into()), std::env::home_dir()].into_iter().flatten();
        (self.commands.iter().filter_map(|command| which::which(command).ok()))
            .chain(roots.map(|root| root.join("Applications").join(self.mac_program)))
            .chain(windows.map(|folder| Path::new(&folder).join(self.windows_program)))
            .find(|program| program.is_file())
    }

    pub fn hosts(&self, folders: &BaseDirs) -> Hosts {
        if cfg!(windows) {
            Hosts::RegistryKey(format!(r"HKCU\Software\{}", self.windows_hosts))
        } else if cfg!(target_os = "macos") {
            Hosts::Folder(folders.config_dir().join(self.mac_hosts))
        } else if self.family == Family::Firefox {
            self.hosts_under(folders.home_dir())
        } else {
            self.hosts_under(folders.config_dir())
        }
    }

    /// Whether it looks in Chrome's folder for hosts, whichever profile it runs on.
    pub fn borrows_hosts(&self) -> bool {
        cfg!(target_os = "macos") && self.name == "brave"
    }

    /// Where the browser looks on Linux, given its home or configuration folder.
    pub fn hosts_under(&self, folder: &Path) -> Hosts {
        Hosts::Folder(folder.join(self.linux_hosts))
    }
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Chromium => "chromium",
            Self::Firefox => "firefox",
        }
    }

    /// The family of a browser as its extension names it.
    pub fn of(browser: &str) -> Self {
        if browser == "firefox" { Self::Firefox } else { Self::Chromium }
    }
}
