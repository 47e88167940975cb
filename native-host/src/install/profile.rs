//! Prepares a profile of Lopper's own, and the command that starts a browser on it.

use super::browsers::{Browser, Family, Hosts};
use super::extension::Extension;
use super::manifest;
use super::register::{register, this_program, write_starter};
use super::setup::user_folders;
use crate::store::{self, Home};
use anyhow::Result;
use directories::BaseDirs;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use tokio::process::Command;

/// No first-run screens, telemetry, updates or traffic of the browser's own.
const CHROMIUM_FLAGS: &[&str] = &[
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-domain-reliability",
    "--disable-client-side-phishing-detection",
    "--metrics-recording-only",
    "--no-pings",
    // These two call home despite the flags above, unless their addresses lead nowhere.
    "--component-updater=url-source=data:,",
    r#"--gaia-config-contents={"urls":{"list_accounts_url":{"url":"data:,"}}}"#,
    "--disable-features=Translate,OptimizationHints,MediaRouter,AutofillServerCommunication,\
     NetworkTimeServiceQuerying,DisableLoadExtensionCommandLineSwitch",
];

pub struct Profile<'a> {
    pub home: &'a Home,
    pub browser: &'static Browser,
    pub folder: PathBuf,
    pub headless: bool,
}

impl Profile<'_> {
    pub fn prepare(&self, program: &Path, url: Option<&str>) -> Result<Command> {
        let mut command = Command::new(program);
        command.env("LOPPER_HOME", self.home.root());
        if self.headless {
            command.arg("--headless");
        }
        let extension = Extension::new(self.browser.family).launched(self.headless, url);
        extension.write_folder(&self.extension_folder())?;
        let folders = user_folders()?;
        match self.browser.family {
            Family::Chromium => self.chromium(&mut command, &folders)?,
            Family::Firefox => self.firefox(&mut command, &extension, &folders)?,
        }
        Ok(command)
    }

    pub fn extension_folder(&self) -> PathBuf {
        self.folder.join("lopper-extension")
    }

    /// Google Chrome ignores `--load-extension`, and takes the same wish on descriptor 3. It closes
    /// when the returned end does.
    #[cfg(unix)]
    pub fn load_by_pipe(&self, command: &mut Command) -> Result<impl Sized + use<>> {
        use std::io::Write;
        use std::os::fd::AsRawFd;
        let (theirs, mut ours) = std::os::unix::net::UnixStream::pair()?;
        let load = serde_json::json!({
            "id": 1,
            "method": "Extensions.loadUnpacked",
            "params": { "path": self.extension_folder() },
        });
        write!(ours, "{load}\0")?;
        command.args(["--remote-debugging-pipe", "--enable-unsafe-extension-debugging"]);
        // SAFETY: `dup2` is safe between fork and exec. The runtime holds descriptors 3 and 4, so
        // `theirs` is another.
        unsafe {
            command.pre_exec(move || {
                let failed = [3, 4].iter().any(|&to| libc::dup2(theirs.as_raw_fd(), to) < 0);
                if failed { Err(std::io::Error::last_os_error()) } else { Ok(()) }
            });
        }
        Ok(ours)
    }

    fn chromium(&self, command: &mut Command, user: &BaseDirs) -> Result<()> {
        let preferences = self.folder.join("Default/Preferences");
        if !preferences.exists() {
            let first = serde_json::json!({
                // Lopper's clicks are no gestures, so every download but the first would be held.
                "profile": { "default_content_setting_values": { "automatic_downloads": 1 } },
                "extensions": { "pinned_extensions": [manifest::extension_id(Family::Chromium)] },
            });
            store::write(&preferences, first.to_string().as_bytes())?;
        }
        let hosts = match self.browser.hosts(user) {
            Hosts::Folder(_) if !self.browser.borrows_hosts() => {
                Hosts::Folder(self.folder.join("NativeMessagingHosts"))
            }
            shared => shared,
        };
        register(self.home, &hosts, Family::Chromium, &this_program()?, None)?;
        let flag = |name: &str, path: &Path| OsString::from_iter([name.as_ref(), path.as_os_str()]);
        command.args(CHROMIUM_FLAGS).arg(flag("--user-data-dir=", &self.folder));
        // The flag takes a list, so the path is a relative one, in which there is no comma.
        command.current_dir(&self.folder).arg("--load-extension=lopper-extension");
        if self.headless {
            command.args(["--window-size=1280,860", "--mute-audio"]);
        }
        #[cfg(unix)]
        // SAFETY: `geteuid` takes nothing and cannot fail.
        if unsafe { libc::geteuid() } == 0 {
            // Chromium refuses to start as root with its sandbox.
            command.arg("--no-sandbox");
        }
        Ok(())
    }

    fn firefox(&self, command: &mut Command, extension: &Extension, user: &BaseDirs) -> Result<()> {
        let archive = format!("extensions/{}.xpi", manifest::extension_id(Family::Firefox));
        extension.write_archive(&self.folder.join(archive))?;
        // Firefox grants an add-on its sites only on installing it, and saves that seconds later. A
        // first launch that ended sooner would leave the profile without them for good.
        let grants = self.folder.join("extension-preferences.json");
        if !grants.exists() {
            let all = serde_json::json!({ "permissions": [], "origins": ["<all_urls>"] });
            let ours = serde_json::json!({ manifest::extension_id(Family::Firefox): all });
            store::write(&grants, ours.to_string().as_bytes())?;
        }
        let mut preferences = include_str!("firefox.prefs").to_owned();
        if cfg!(target_os = "linux") {
            // Firefox looks for hosts only under HOME, so it gets its own, and the host the real one.
            let private = self.folder.join("home");
            let starter = write_starter(&private.join("lopper"), "HOME", user.home_dir())?;
            register(
                self.home,
                &self.browser.hosts_under(&private),
                Family::Firefox,
                &starter,
                None,
            )?;
            command.env("HOME", &private);
            if env::var_os("XAUTHORITY").is_none() {
                command.env("XAUTHORITY", user.home_dir().join(".Xauthority"));
            }
            let folders = directories::UserDirs::new();
            let downloads = folders.as_ref().and_then(|folders| folders.download_dir());
            let downloads = downloads.map_or(user.home_dir().join("Downloads"), Path::to_owned);
            preferences += "user_pref(\"browser.download.folderList\", 2);\n";
            let downloads = serde_json::to_string(&downloads)?;
            preferences += &format!("user_pref(\"browser.download.dir\", {downloads});\n");
        } else {
            register(
                self.home,
                &self.browser.hosts(user),
                Family::Firefox,
                &this_program()?,
                None,
            )?;
        }
        store::write(&self.folder.join("user.js"), preferences.as_bytes())?;
        command.arg("--no-remote").arg("--profile").arg(&self.folder);
        // A release build heeds the preference that turns off Remote Settings only with this.
        command.env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1").env("MOZ_CRASHREPORTER_DISABLE", "1");
        Ok(())
    }
}
