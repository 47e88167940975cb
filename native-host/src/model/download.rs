//! Files from the model hub, kept in the usual Hugging Face cache.
//!
//! `hf-hub` supplies only the cache's layout. Its 1.0 downloader cannot resume, and its 0.5 fails on
//! mirrors that name a file's hash only in answer to `HEAD`.

use anyhow::{Context, Result, anyhow, bail};
use hf_hub::{Cache, Repo};
use lopper_protocol::command::Progress;
use reqwest::{Client, Response, StatusCode, header::RANGE, redirect::Policy};
use sha2::{Digest, Sha256};
use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(300);
const REPORT_EVERY: Duration = Duration::from_millis(100);
const MOST_REDIRECTS: usize = 10;

pub fn cached(repository: &str, file: &str) -> Option<PathBuf> {
    Cache::from_env().model(repository.into()).get(file)
}

/// Returns the cached file, or downloads it, going on from where an earlier attempt ended.
pub async fn download(
    repository: &str,
    file: &str,
    progress: impl Fn(Progress),
) -> Result<PathBuf> {
    if let Some(path) = cached(repository, file) {
        return Ok(path);
    }
    transfer(repository, file, progress).await.map_err(|error| {
        if let Some(error) = error.downcast_ref::<std::io::Error>() {
            return anyhow!(
                "cannot store {file}: {error}; make room, or set HF_HOME to another disk"
            );
        }
        let Some(error) = error.downcast_ref::<reqwest::Error>() else { return error };
        match error.status() {
            Some(status) => anyhow!(
                "the model hub refused {repository} ({status}); \
                 set HF_ENDPOINT to a mirror, or LOPPER_MODEL to a GGUF file"
            ),
            None if error.is_connect() || error.is_builder() => anyhow!(
                "cannot reach the model hub for {file}; check the connection and HF_ENDPOINT"
            ),
            None => {
                anyhow!("the download of {file} was cut short; run the command again to resume it")
            }
        }
    })
}

async fn transfer(repository: &str, file: &str, progress: impl Fn(Progress)) -> Result<PathBuf> {
    let hub = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let url = format!("{}/{repository}/resolve/main/{file}", hub.trim_end_matches('/'));
    let (commit, hash) = identify(&url).await?;
    let cache = Cache::from_env();
    let blobs = cache.path().join(Repo::model(repository.into()).folder_name()).join("blobs");
    fs::create_dir_all(&blobs)?;
    let partial = blobs.join(format!("{hash}.partial"));
    let mut out = File::options().create(true).read(true).append(true).open(&partial)?;
    if let Err(TryLockError::WouldBlock) = out.try_lock() {
        bail!("another program is downloading {file}; try again when it has finished");
    }

    let mut done = out.metadata()?.len();
    let request = client(Policy::limited(MOST_REDIRECTS))?.get(&url);
    let response = request.header(RANGE, format!("bytes={done}-")).send().await?;
    // The range lies past the end if all had come before.
    if response.status() != StatusCode::RANGE_NOT_SATISFIABLE {
        let mut response = response.error_for_status()?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            done = 0;
            out.set_len(0)?;
        }
        let total = (done + response.content_length().unwrap_or(0)) as f64;
        let mut next_report = Instant::now();
        while let Some(chunk) = response.chunk().await? {
            out.write_all(&chunk)?;
            done += chunk.len() as u64;
            if Instant::now() >= next_report || done as f64 == total {
                next_report = Instant::now() + REPORT_EVERY;
                progress(Progress::Download { what: file.to_owned(), done: done as f64, total });
            }
        }
    }
    let whole = partial.clone();
    if !tokio::task::spawn_blocking(move || is_intact(out, &whole)).await?? {
        fs::remove_file(&partial)?;
        bail!("{file} arrived corrupt and was deleted; run the command again");
    }
    let repository = cache.model(repository.into());
    let folder = repository.pointer_path(&commit);
    fs::create_dir_all(&folder)?;
    fs::rename(&partial, folder.join(file))?;
    repository.create_ref(&commit)?;
    Ok(folder.join(file))
}

/// The commit and the hash of a file. The hub names them before it redirects to its storage.
async fn identify(url: &str) -> Result<(String, String)> {
    let within_hub = Policy::custom(|step| {
        let stays = step.url().origin() == step.previous()[0].origin();
        if stays && step.previous().len() < MOST_REDIRECTS { step.follow() } else { step.stop() }
    });
    let response = client(within_hub)?.head(url).send().await?.error_for_status()?;
    let hash = hex(&response, "x-linked-etag").or_else(|| hex(&response, "etag"));
    hex(&response, "x-repo-commit")
        .zip(hash)
        .context("the server does not answer as a model hub does; check HF_ENDPOINT")
}

/// A header that becomes a file's name, and so may hold nothing but hexadecimal digits.
fn hex(response: &Response, header: &str) -> Option<String> {
    let value = response.headers().get(header)?.to_str().ok()?;
    let value = value.trim_start_matches("W/").trim_matches('"');
    (!value.is_empty() && value.chars().all(|c| c.is_ascii_hexdigit())).then(|| value.to_owned())
}

fn client(redirects: Policy) -> reqwest::Result<Client> {
    Client::builder().redirect(redirects).connect_timeout(PATIENCE).read_timeout(PATIENCE).build()
}

/// A large file is named after its SHA-256. Small ones have another kind of hash, and pass.
fn is_intact(mut file: File, path: &Path) -> std::io::Result<bool> {
    let Some(name) = path.file_stem().filter(|name| name.len() == 64) else { return Ok(true) };
    std::io::Seek::rewind(&mut file)?;
    let (mut reader, mut hash) = (BufReader::with_capacity(1 << 20, file), Sha256::new());
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hash.update(chunk);
        let read = chunk.len();
        reader.consume(read);
    }
    Ok(*name == *hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}
