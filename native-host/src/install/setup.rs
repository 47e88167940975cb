//! `lopper setup` connects the user's own browsers, and `lopper uninstall` undoes it.

use super::browsers::{BROWSERS, Browser, Family};
use super::confinement::Confinement;
use super::extension::{self, Extension};
use super::register::{register, this_program, unregister, write_starter};
use crate::client::Client;
use crate::fail;
use crate::store::Home;
use anyhow::{Context, Result};
use directories::BaseDirs;
use lopper_protocol::report::HostStatus;
use serde::Serialize;
use std::fs;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const USUAL_WAIT_SECONDS: u64 = 300;

#[derive(Debug, Clone, clap::Args)]
#[group(id = "setup_args")]
pub struct Args {
    /// How long to wait for the browser; by default 300 on a terminal, and otherwise 0
    #[arg(long, value_name = "SECONDS")]
    pub wait: Option<u64>,
    /// Also admit the extension under the id that a Chromium store gave it
    #[arg(long, value_name = "ID")]
    pub store_id: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub registered: Vec<&'static str>,
    pub extension: Vec<PathBuf>,
    pub connected: Vec<HostStatus>,
}

/// The unpacked extension that the user loads.
pub fn extension_folder(home: &Home, family: Family) -> PathBuf {
    home.join("extension").join(family.name())
}

pub fn write_extension(home: &Home, family: Family) -> Result<()> {
    let (extension, folder) = (Extension::new(family), extension_folder(home, family));
    if family == Family::Firefox {
        extension.write_archive(&folder.with_extension("xpi"))?;
    }
    extension.write_folder(&folder)
}

pub fn user_folders() -> Result<BaseDirs> {
    BaseDirs::new().context("this user has no home folder; set HOME")
}

/// `say` hears each line for the user as it comes.
pub async fn run(client: &Client, args: &Args, say: impl Fn(String)) -> Result<Report> {
    let (home, user) = (&client.home, user_folders()?);
    let browsers: Vec<_> = match &client.browser {
        Some(name) => vec![Browser::named(name)?],
        None => BROWSERS.iter().filter(|browser| browser.program().is_some()).collect(),
    };
    for browser in BROWSERS.iter().filter(|one| browsers.is_empty() || browsers.contains(one)) {
        Confinement::of(browser, user.home_dir()).inspect(|how| say(how.explain(browser)));
    }
    if browsers.is_empty() {
        fail!(NoBrowser, "no browser was found; install one, or name yours with --browser");
    }
    // The browser knows nothing of this shell's environment.
    let program = match std::env::var_os("LOPPER_HOME").filter(|folder| !folder.is_empty()) {
        Some(_) => write_starter(&home.join("start-host"), "LOPPER_HOME", home.root())?,
        None => this_program()?,
    };
    let mut report = Report::default();
    for browser in &browsers {
        write_extension(home, browser.family)?;
        register(home, &browser.hosts(&user), browser.family, &program, args.store_id.as_deref())?;
        say(format!("Registered with {}.", browser.title));
        report.registered.push(browser.name);
        report.extension.push(extension_folder(home, browser.family));
    }
    report.extension.dedup();

    let connected = async || {
        let mut hosts = client.browsers().await;
        hosts.retain(|host| {
            extension::matches(&host.extension_version)
                && browsers.iter().any(|browser| browser.family == Family::of(&host.browser))
        });
        hosts
    };
    report.connected = connected().await;
    if report.connected.is_empty() {
        say("\nOne step is yours: load the extension, in each browser that you want to use.".into());
        for browser in &browsers {
            let folder = extension_folder(home, browser.family);
            say(format!("\n{}", instructions(browser, &folder)));
            if browser.family == Family::Firefox {
                say(format!(
                    "That lasts until Firefox restarts. ESR and Developer Edition keep it if you set \
                     xpinstall.signatures.required to false in about:config and open {}",
                    folder.with_extension("xpi").display()
                ));
            }
        }
        let usual = if std::io::stdout().is_terminal() { USUAL_WAIT_SECONDS } else { 0 };
        let (wait, started) = (args.wait.unwrap_or(usual), Instant::now());
        if wait == 0 {
            say("\nThen check with `lopper doctor`.".into());
            return Ok(report);
        }
        say("\nWaiting for the browser. Ctrl-C is safe.".into());
        while report.connected.is_empty() {
            if started.elapsed().as_secs() >= wait {
                fail!(NoBrowser, "no browser connected within {wait} s; run `lopper doctor`");
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
            report.connected = connected().await;
        }
    }
    for host in &report.connected {
        say(format!("Connected: {}:{}", host.browser, host.profile));
    }
    say("Try `lopper allow example.com`, then `lopper open example.com`.".into());
    Ok(report)
}

/// How to load the extension in this folder.
pub fn instructions(browser: &Browser, folder: &Path) -> String {
    let Browser { title, extensions_page, family, .. } = browser;
    let (steps, choice) = match family {
        Family::Chromium => ("turn on Developer mode, press Load unpacked", folder.to_owned()),
        Family::Firefox => ("press Load Temporary Add-on", folder.join("manifest.json")),
    };
    format!("In {title}, open {extensions_page}, {steps}, and choose {}", choice.display())
}

/// Removes what `setup` wrote, and answers with a list of it. The user's own data stays.
pub fn uninstall(home: &Home) -> Result<Vec<String>> {
    let user = user_folders()?;
    let mut removed = Vec::new();
    for browser in BROWSERS {
        if unregister(home, &browser.hosts(&user), browser.family)? {
            removed.push(format!("the registration with {}", browser.title));
        }
    }
    // By name, since `LOPPER_HOME` may be a folder with other things in it.
    let folders = [home.join("extension"), home.join("manifests")];
    let inside = folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
    let is_ours = |path: &PathBuf| {
        [Family::Chromium, Family::Firefox]
            .iter()
            .any(|family| path.file_prefix() == Some(family.name().as_ref()))
    };
    let starters = ["start-host.sh", "start-host.bat"].map(|name| home.join(name));
    let ours = inside.map(|entry| entry.path()).filter(is_ours).chain(starters);
    for path in ours.filter(|path| path.exists()) {
        let result = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
        result.with_context(|| format!("cannot remove {}", path.display()))?;
        removed.push(path.display().to_string());
    }
    // Each fails, as it should, unless it is empty now.
    folders.iter().map(PathBuf::as_path).chain([home.root()]).for_each(|at| _ = fs::remove_dir(at));
    Ok(removed)
}
