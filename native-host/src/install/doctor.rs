//! `lopper doctor`: checks each link between a command and a page, in order.

use super::browsers::{BROWSERS, Browser, Family};
use super::confinement::Confinement;
use super::register::{manifest_file, this_program};
use super::setup::{extension_folder, instructions, user_folders};
use super::{extension, manifest, processor, upgrade};
use crate::client::Client;
use crate::store::{Home, Settings};
use anyhow::{Context, Result, anyhow, bail, ensure};
use directories::BaseDirs;
use lopper_protocol::report::HostStatus;
use serde::Serialize;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

#[derive(Debug, Serialize)]
pub struct Report {
    pub checks: Vec<Check>,
    /// What to do about the first broken link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cure: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub link: String,
    pub ok: bool,
    /// What was found; if it is wrong, the cause, a semicolon and the cure.
    pub detail: String,
}

pub async fn run(client: &Client) -> Result<Report> {
    let (home, user) = (&client.home, user_folders()?);
    let mut checks = Vec::new();
    let mut check = |link: &str, found: Result<String>| {
        let (ok, link) = (found.is_ok(), link.to_owned());
        checks.push(Check { link, ok, detail: found.unwrap_or_else(|error| format!("{error:#}")) });
    };
    let settings = Settings::load(home);
    let model = client.caller.model.clone().or(settings.as_ref().ok().map(|it| it.model.clone()));
    check("home", writable(home));
    check("settings", settings.map(|_| "readable".into()));

    let hosts = client.browsers().await;
    let browsers = browsers_in_question(client, &user, &hosts)?;
    if browsers.is_empty() && hosts.is_empty() {
        check("browser", Err(anyhow!("none was found; install Chromium or Firefox")));
    }
    for browser in &browsers {
        let mut check = |link: &str, found| check(&format!("{} {link}", browser.name), found);
        let connected = hosts.iter().any(|host| host.browser == browser.name);
        check(
            "confinement",
            match Confinement::of(browser, user.home_dir()) {
                Some(how) if !connected => Err(anyhow!(how.explain(browser))),
                how => Ok(how.map_or("none".into(), |how| format!("{how:?}"))),
            },
        );
        let program = registered(home, &user, browser);
        check(
            "manifest",
            program.as_ref().map(|_| "registered".into()).map_err(|e| anyhow!("{e}")),
        );
        if let Ok(program) = program {
            check("host", starts(Path::new(&program)));
            check("extension", unpacked(home, browser.family));
        }
    }
    if let Some(browser) = browsers.first().filter(|_| hosts.is_empty()) {
        let load = instructions(browser, &extension_folder(home, browser.family));
        check("connection", Err(anyhow!("no browser is connected; start yours. {load}")));
    }
    for host in &hosts {
        let name = format!("{}:{}", host.browser, host.profile);
        check(&name, versions(host));
        let access = (!host.sites_withheld).then(|| "all sites".into());
        check(&format!("{name} access"), access.context(extension::SITES_WITHHELD));
    }
    let processor = processor::check();
    let can_load = processor.is_ok();
    check("processor", processor.map(|()| "has the instructions that the model needs".into()));
    if let Some(model) = model.filter(|_| can_load) {
        let found = crate::model::check(&model);
        let gib = |bytes| bytes as f64 / f64::from(1 << 30);
        let show = |file: crate::model::ModelFile| {
            format!("{}, {:.1} GiB, fits in memory", file.path.display(), gib(file.bytes))
        };
        check("model", found.map(show));
    }
    let encoder = crate::rank::encoder_is_cached().then(|| "downloaded".into());
    check(
        "encoder",
        encoder
            .context("missing, so goals are ranked by words alone; run `lopper model get encoder`"),
    );
    let cure = checks.iter().find(|check| !check.ok).map(|check| {
        check.detail.split_once("; ").map_or(&*check.detail, |(_, cure)| cure).to_owned()
    });
    Ok(Report { checks, cure })
}

/// The one that was named; or those that `setup` has seen; or, with none connected, those installed.
fn browsers_in_question(
    client: &Client,
    user: &BaseDirs,
    hosts: &[HostStatus],
) -> Result<Vec<&'static Browser>> {
    if let Some(name) = &client.browser {
        return Ok(vec![Browser::named(name)?]);
    }
    let present = BROWSERS.iter().filter(|browser| {
        browser.program().is_some() || Confinement::of(browser, user.home_dir()).is_some()
    });
    let (set_up, others): (Vec<_>, _) = present.partition(|browser| {
        manifest_file(&client.home, &browser.hosts(user), browser.family).exists()
    });
    Ok(if set_up.is_empty() && hosts.is_empty() { others } else { set_up })
}

fn writable(home: &Home) -> Result<String> {
    let folder = home.root();
    crate::store::create_private_folder(folder)
        .and_then(|()| tempfile::tempfile_in(folder))
        .map_err(|error| {
            anyhow!("cannot write in {}: {error}; set LOPPER_HOME", folder.display())
        })?;
    Ok(folder.display().to_string())
}

/// The program that the browser would start.
fn registered(home: &Home, user: &BaseDirs, browser: &Browser) -> Result<String> {
    let file = manifest_file(home, &browser.hosts(user), browser.family);
    let Ok(text) = fs::read_to_string(&file) else {
        bail!("{} is missing; run `lopper setup`, or `lopper launch` instead", file.display());
    };
    let found: Value = serde_json::from_str(&text).unwrap_or_default();
    let program =
        found["path"].as_str().filter(|_| text.contains(&manifest::extension_id(browser.family)));
    let program =
        program.with_context(|| format!("{} is damaged; run `lopper setup`", file.display()));
    Ok(program?.to_owned())
}

fn starts(program: &Path) -> Result<String> {
    let version = |program: &Path| {
        let output = Command::new(program).arg("--version").stdin(Stdio::null()).output();
        output.ok().filter(|output| output.status.success()).map(|output| output.stdout)
    };
    let shown = program.display();
    let theirs =
        version(program).with_context(|| format!("{shown} does not start; run `lopper setup`"))?;
    let same = Some(theirs) == version(&this_program()?);
    ensure!(same, "{shown} is another version of Lopper; run `lopper setup`");
    Ok(shown.to_string())
}

fn unpacked(home: &Home, family: Family) -> Result<String> {
    let folder = extension_folder(home, family);
    let whole = crate::bundle::FILES.iter().all(|(path, _)| folder.join(path).exists());
    ensure!(whole, "{} is incomplete; run `lopper setup`", folder.display());
    Ok(folder.display().to_string())
}

fn versions(host: &HostStatus) -> Result<String> {
    if host.host_version != lopper_protocol::VERSION {
        bail!(
            "its host is version {}; run `lopper setup` and restart the browser",
            host.host_version
        );
    }
    upgrade::check(&host.extension_version)?;
    Ok(format!("connected, version {}", extension::version()))
}
