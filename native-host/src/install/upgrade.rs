//! Brings the host and the extension into step after the program has been replaced: the old host
//! leaves, the browser starts the new one, and that one rewrites the extension and has it reloaded.

use super::browsers::Family;
use super::extension::{self, write_if_changed};
use super::manifest::extension_id;
use super::setup::{extension_folder, write_extension};
use crate::host::Host;
use crate::store::{self, Home};
use anyhow::{Result, ensure};
use lopper_protocol::extension::{Hello, Order};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

const LOOK_EVERY: Duration = Duration::from_secs(2);
/// An extension that comes back unchanged this often is left alone for a while.
const MOST_RELOADS: usize = 3;
const RETRY_AFTER: Duration = Duration::from_secs(600);
/// Where Firefox keeps its profiles, under the user's home folder.
const FIREFOX_PROFILES: [&str; 4] = [
    ".mozilla/firefox",
    ".config/mozilla/firefox",
    "Library/Application Support/Firefox/Profiles",
    "AppData/Roaming/Mozilla/Firefox/Profiles",
];

/// Returns when the host should make way for a newer one. `launch` matches them by itself.
pub async fn follow(host: &Host) {
    let Hello { version, browser, profile, launched, .. } = &host.hello;
    if *launched {
        return std::future::pending().await;
    }
    if !extension::matches(version) && refresh(&host.home, browser, profile).is_ok() {
        // Firefox may keep the old files if it is asked while it is still starting.
        tokio::time::sleep(LOOK_EVERY).await;
        // No answer comes, since the extension hangs up.
        let _ = host.link.order::<()>(Order::Restart).await;
    }
    program_replaced().await;
    while host.busy() > 0 {
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

/// No command may run while the two differ, since they could misread each other.
pub fn check(extension_version: &str) -> Result<()> {
    ensure!(
        extension::matches(extension_version),
        "the extension is version {extension_version} and the host {}; restart the browser, \
         and if they still differ run `lopper setup` and load the extension again",
        extension::version()
    );
    Ok(())
}

/// Returns once the file of this program holds another, and has stopped changing.
async fn program_replaced() {
    let Ok(program) = super::register::this_program() else { return std::future::pending().await };
    let stamp = || program.metadata().ok().map(|about| (about.len(), about.modified().ok()));
    let (started, mut last) = (stamp(), stamp());
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let before = std::mem::replace(&mut last, stamp());
        if last.is_some() && last != started && last == before {
            return;
        }
    }
}

/// Writes this program's extension over the one that `setup` wrote. Fails if reloading cannot help.
fn refresh(home: &Home, browser: &str, profile: &str) -> Result<()> {
    let family = Family::of(browser);
    let folder = extension_folder(home, family);
    ensure!(folder.exists(), "`setup` has not been run");
    let name: String = profile.chars().filter(|c| c.is_alphanumeric()).collect();
    let mark = folder.with_extension(format!("{name}.reloaded"));
    let age =
        mark.metadata().and_then(|about| about.modified()).ok().and_then(|at| at.elapsed().ok());
    let recent =
        fs::read_to_string(&mark).ok().filter(|_| age.is_some_and(|age| age < RETRY_AFTER));
    let tries =
        recent.unwrap_or_default().lines().filter(|tried| *tried == extension::version()).count();
    ensure!(tries < MOST_RELOADS, "reloading did not help");
    store::write(&mark, format!("{}\n", extension::version()).repeat(tries + 1).as_bytes())?;
    write_extension(home, family)?;
    if family == Family::Firefox {
        let archive = fs::read(folder.with_extension("xpi"))?;
        unsigned_copies().try_for_each(|copy| write_if_changed(&copy, &archive))?;
    }
    Ok(())
}

/// Firefox installs an add-on by copying it into the profile. A signed one is the store's to update.
fn unsigned_copies() -> impl Iterator<Item = PathBuf> {
    let user = std::env::home_dir().unwrap_or_default();
    let is_unsigned = |copy: &Path| {
        let archive = fs::File::open(copy).ok().and_then(|file| zip::ZipArchive::new(file).ok());
        archive.is_some_and(|archive| archive.index_for_name("META-INF/manifest.mf").is_none())
    };
    let name = format!("extensions/{}.xpi", extension_id(Family::Firefox));
    (FIREFOX_PROFILES.into_iter().filter_map(move |folder| fs::read_dir(user.join(folder)).ok()))
        .flat_map(|profiles| profiles.flatten())
        .map(move |profile| profile.path().join(&name))
        .filter(move |copy| is_unsigned(copy))
}
