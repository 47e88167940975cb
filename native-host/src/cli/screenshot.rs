//! `screenshot`.

use super::remote::Options;
use super::terminal::{Terminal, say};
use crate::client::Client;
use crate::{fail, store};
use anyhow::Result;
use base64::prelude::*;
use lopper_protocol::command::{Command, Exit};
use lopper_protocol::report::Screenshot;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "screenshot_args")]
pub struct Args {
    /// A PNG file
    file: PathBuf,
    #[command(flatten)]
    options: Options,
}

pub async fn run(client: Client, Args { file, options }: Args, json: bool) -> Result<Exit> {
    if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        fail!(Usage, "a screenshot is a PNG; give a name that ends in .png");
    }
    let Screenshot { tab, masked, png } =
        options.apply(client).send(Command::Screenshot, &mut Terminal::new(json)).await?;
    store::write(&file, &BASE64_STANDARD.decode(png)?)?;
    Ok(say(&match json {
        true => serde_json::json!({ "tab": tab, "file": file, "masked": masked }).to_string(),
        false => format!("saved {}, with {masked} places masked", file.display()),
    }))
}
