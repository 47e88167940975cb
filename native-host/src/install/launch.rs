//! `lopper launch`: a browser on a profile of Lopper's own, which needs no `setup`.

use super::browsers::{BROWSERS, Browser, Family};
use super::confinement::Confinement;
use super::profile::Profile;
use super::setup::instructions;
use crate::client::Client;
use crate::fail;
use crate::guard::site;
use crate::store::{self, Home};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use tokio::process::Child;
use tokio::time::{sleep, timeout};

const CONNECT_SECONDS: u64 = 90;
const ADVICE_SECONDS: u64 = 15;
const CLOSE_SECONDS: u64 = 10;

#[derive(Debug, Clone, clap::Args)]
#[group(id = "launch_args")]
pub struct Args {
    #[arg(from_global)]
    pub browser: Option<String>,
    /// The browser's program, if it is not in the usual place
    #[arg(long, value_name = "FILE")]
    pub program: Option<PathBuf>,
    /// Show no window
    #[arg(long)]
    pub headless: bool,
    /// The first page
    pub url: Option<String>,
    /// Passed on to the browser
    #[arg(last = true)]
    pub browser_args: Vec<OsString>,
}

pub async fn run(home: Home, args: Args) -> Result<()> {
    let url = args.url.as_deref().map(site::address).transpose()?;
    let (browser, program) = choose(&args)?;
    let display = ["DISPLAY", "WAYLAND_DISPLAY"].map(std::env::var_os);
    if cfg!(target_os = "linux") && !args.headless && display.iter().flatten().all(|d| d.is_empty())
    {
        fail!(Usage, "there is no display to show {} on; add --headless", browser.title);
    }
    if let Some(how) = Confinement::of_program(&program) {
        fail!(
            NoBrowser,
            "{how:?} keeps {} from Lopper's profile; install it another way",
            browser.title
        );
    }
    let folder = home.join("profiles").join(browser.name);
    store::create_private_folder(&folder)
        .with_context(|| format!("cannot create {}; set LOPPER_HOME", folder.display()))?;
    let lock = File::create(folder.with_extension("lock"))?;
    if lock.try_lock().is_err() {
        fail!(Failed, "Lopper's {} is running already; use it, or close it first", browser.title);
    }
    let log = folder.with_extension("log");
    let profile = Profile { home: &home, browser, folder, headless: args.headless };
    let mut command = profile.prepare(&program, url.as_ref().map(|url| url.as_str()))?;
    command.args(&args.browser_args).arg("about:blank");
    let output = File::create(&log)?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).kill_on_drop(true);
    #[cfg(unix)]
    let _pipes =
        (browser.name == "chrome").then(|| profile.load_by_pipe(&mut command)).transpose()?;
    #[cfg(target_os = "linux")]
    // SAFETY: `prctl` is safe between fork and exec. The browser goes even if we are killed.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
            Ok(())
        });
    }

    let client = Client::new(home.clone());
    let known: Vec<u32> = client.browsers().await.iter().map(|host| host.pid).collect();
    let asked_to_stop = stop_signal()?;
    let mut child =
        command.spawn().with_context(|| format!("cannot start {}", program.display()))?;
    let result = tokio::select! {
        result = attend(&mut child, &client, &known, &profile, &log) => result,
        () = asked_to_stop => Ok(()),
    };
    close(&mut child).await;
    result
}

fn choose(args: &Args) -> Result<(&'static Browser, PathBuf)> {
    let named = args.browser.as_deref().map(Browser::named).transpose()?;
    let installed = BROWSERS.iter().filter_map(|browser| Some((browser, browser.program()?)));
    match (named, &args.program) {
        (Some(browser), Some(program)) => Ok((browser, std::path::absolute(program)?)),
        (None, Some(_)) => fail!(Usage, "say with --browser which browser that program is"),
        (Some(browser), None) => match browser.program() {
            Some(program) => Ok((browser, program)),
            None => {
                fail!(NoBrowser, "{} was not found; install it, or give --program", browser.title)
            }
        },
        (None, None) => match installed.min_by_key(|(_, at)| Confinement::of_program(at).is_some())
        {
            Some(found) => Ok(found),
            None => fail!(NoBrowser, "no browser was found; install Chromium or Firefox ESR"),
        },
    }
}

/// Says when the browser has connected, and returns when it has closed.
async fn attend(
    child: &mut Child,
    client: &Client,
    known: &[u32],
    profile: &Profile<'_>,
    log: &Path,
) -> Result<()> {
    let connected = async {
        while !client.browsers().await.iter().any(|host| {
            !known.contains(&host.pid) && Family::of(&host.browser) == profile.browser.family
        }) {
            sleep(Duration::from_millis(25)).await;
        }
    };
    let title = profile.browser.title;
    // Release Firefox takes no unsigned add-on, and Chrome on Windows no extension by a flag.
    let patience = async {
        if profile.headless {
            return sleep(Duration::from_secs(CONNECT_SECONDS)).await;
        }
        sleep(Duration::from_secs(ADVICE_SECONDS)).await;
        let advice = instructions(profile.browser, &profile.extension_folder());
        let _ = writeln!(std::io::stderr(), "The extension has not loaded by itself. {advice}");
        std::future::pending().await
    };
    tokio::select! {
        () = connected => {}
        () = patience => fail!(
            NoBrowser,
            "{title} did not load Lopper's extension; leave out --headless, or use Chromium or Firefox ESR"
        ),
        _ = child.wait() => {
            let said = fs::read_to_string(log).unwrap_or_default();
            let last = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message");
            fail!(NoBrowser, "{title} closed at once ({last}); see {}", log.display());
        }
    }
    // The browser is of use even if nobody reads this.
    let _ = writeln!(std::io::stdout(), "ready");
    let status = child.wait().await?;
    if !status.success() {
        fail!(Failed, "{title} ended with {status}; see {}", log.display());
    }
    Ok(())
}

/// Lets the browser save its cookies first.
async fn close(child: &mut Child) {
    #[cfg(unix)]
    if let Some(id) = child.id() {
        // SAFETY: the id is that of our own child, which has not been waited for.
        unsafe { libc::kill(id.cast_signed(), libc::SIGTERM) };
    }
    if timeout(Duration::from_secs(CLOSE_SECONDS), child.wait()).await.is_err() {
        let _ = child.kill().await;
    }
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! { _ = terminate.recv() => (), _ = interrupt.recv() => () }
    })
}

#[cfg(windows)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
