//! The Settings view: models, sites and options.

use crate::guard::sites::{Rule, Sites};
use crate::host::{Session, locked};
use crate::store::Settings;
use crate::{fail, model, rank};
use anyhow::Result;
use lopper_protocol::command::Progress;
use lopper_protocol::popup::{Download, ModelPreset, Preference, Preferences, SiteRule};
use serde_json::{from_value, json};

pub fn answer(session: &Session, change: Option<Preference>) -> Result<Preferences> {
    let home = &session.home;
    match change {
        Some(Preference::Model(typed)) => {
            let name = model_name(&typed)?;
            Settings::change(home, |settings| settings.model = name)?;
        }
        Some(Preference::ConfirmCli(on)) => Settings::change(home, |it| it.confirm_cli = on)?,
        Some(Preference::Site(SiteRule { name, allow, subdomains })) => {
            Sites::set(home, &name.parse()?, Some((from_value(json!(allow))?, subdomains)))?;
        }
        Some(Preference::ForgetSite(name)) => drop(Sites::set(home, &name.parse()?, None)?),
        None => {}
    }
    let Settings { model, confirm_cli, .. } = Settings::load(home)?;
    let preset = |preset: &model::Preset| ModelPreset {
        name: preset.name.into(),
        title: preset.title.into(),
        bytes: preset.bytes,
        licence: preset.licence.into(),
        downloaded: preset.path().is_some(),
    };
    let rule = |rule: &Rule| from_value(json!(rule));
    Ok(Preferences {
        model_problem: model::ModelFile::locate(&model).err().map(|error| format!("{error:#}")),
        model,
        presets: model::PRESETS.iter().map(preset).collect(),
        has_encoder: rank::encoder_is_cached(),
        download: locked(&session.host.popup.download).clone(),
        confirm_cli,
        sites: Sites::load(home)?.rules.iter().map(rule).collect::<Result<_, _>>()?,
    })
}

/// The progress is kept in the host, for a popup that opens later.
pub async fn download(session: &Session, name: Option<String>) -> Result<()> {
    let state = &session.host.popup.download;
    let preset = name.as_deref().and_then(model::preset);
    {
        let mut state = locked(state);
        if state.as_ref().is_some_and(|download| download.failure.is_none()) {
            fail!(Failed, "another download is under way; wait for it, or stop it");
        }
        *state = Some(Download { preset: name, ..Download::default() });
    }
    let progress = |progress| {
        if let (Progress::Download { done, total, .. }, Some(state)) =
            (progress, &mut *locked(state))
        {
            (state.done, state.total) = (done, total);
        }
    };
    let fetch = async {
        if let Some(preset) = preset {
            model::fetch(preset, progress).await?;
            Settings::change(&session.home, |settings| settings.model = preset.name.into())?;
        }
        rank::fetch_encoder(progress).await.map(drop)
    };
    let ended: Option<Result<()>> = session.stop.run_until_cancelled(fetch).await;
    let failure = ended.and_then(Result::err).map(|error| format!("{error:#}"));
    let mut state = locked(state);
    *state = state.take().filter(|_| failure.is_some()).map(|last| Download { failure, ..last });
    Ok(())
}

/// A preset, or a path as a file manager copies it. A file must be a model that can be used.
fn model_name(typed: &str) -> Result<String> {
    let typed = typed.trim().trim_matches(['"', '\'']);
    if let Some(preset) = model::preset(typed) {
        return Ok(preset.name.into());
    }
    let in_home = typed.strip_prefix("~/").zip(std::env::home_dir());
    let path = in_home.map_or_else(|| typed.into(), |(rest, home)| home.join(rest));
    if !path.is_absolute() {
        fail!(Usage, "give the whole path of a GGUF file, such as ~/models/my.gguf");
    }
    let name = path.to_string_lossy().into_owned();
    tokio::task::block_in_place(|| model::check(&name))?;
    Ok(name)
}
