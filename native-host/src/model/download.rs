//! Files from the model hub, kept in the usual Hugging Face cache.

use anyhow::{Context, Result, anyhow, bail};
use hf_hub::api::tokio::{ApiBuilder, ApiError};
use lopper_protocol::command::Progress;
use sha2::{Digest, Sha256};
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tokio::sync::{oneshot, watch};

const PATIENCE: Duration = Duration::from_secs(120);
const REPORT_EVERY: Duration = Duration::from_millis(100);

pub fn cached(repository: &str, file: &str) -> Option<PathBuf> {
    hf_hub::Cache::from_env().model(repository.into()).get(file)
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
    let (counter, mut counts) = watch::channel((0, 0));
    let (mut reply, mut result) = oneshot::channel();
    let names = (repository.to_owned(), file.to_owned());
    // The hub client leaves its tasks running when dropped, so they get a runtime that ends.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    std::thread::spawn(move || {
        let outcome = runtime.block_on(async {
            tokio::select! {
                outcome = transfer(&names.0, &names.1, Counter(counter)) => Some(outcome),
                () = reply.closed() => None,
            }
        });
        drop(runtime);
        outcome.map(|outcome| reply.send(outcome))
    });
    let mut silence = Duration::ZERO;
    loop {
        let ended = tokio::time::timeout(REPORT_EVERY, &mut result).await;
        let seen = counts.borrow_and_update();
        let ((done, total), moved) = (*seen, seen.has_changed());
        drop(seen);
        silence = if moved || (total > 0 && done >= total) {
            Duration::ZERO
        } else {
            silence + REPORT_EVERY
        };
        if moved {
            let (done, total) = (done.min(total) as f64, total as f64);
            progress(Progress::Download { what: file.to_owned(), done, total });
        }
        match ended {
            Ok(outcome) => return outcome?,
            Err(_) if silence > PATIENCE => {
                bail!("the download of {file} stalled; run the command again to resume it")
            }
            Err(_) => {}
        }
    }
}

async fn transfer(repository: &str, file: &str, counter: Counter) -> Result<PathBuf> {
    let hub = ApiBuilder::from_env().with_progress(false).build()?.model(repository.into());
    let path = hub.download_with_progress(file, counter).await.map_err(|error| match error {
        ApiError::RequestError(error) => match error.status() {
            Some(status) => anyhow!(
                "the model hub refused {repository} ({status}); \
                 set HF_ENDPOINT to a mirror, or LOPPER_MODEL to a GGUF file"
            ),
            None if error.is_connect() => {
                anyhow!("cannot reach the model hub for {file}; check the connection and try again")
            }
            None => {
                anyhow!("the download of {file} was cut short; run the command again to resume it")
            }
        },
        ApiError::LockAcquisition(_) => {
            anyhow!("another program is downloading {file}; try again when it has finished")
        }
        ApiError::IoError(error) => {
            anyhow!("cannot store {file}: {error}; make room, or set HF_HOME to another disk")
        }
        other => anyhow!("cannot download {file}: {other}; check HF_ENDPOINT and try again"),
    })?;
    let blob = path.canonicalize()?;
    if !is_intact(&blob).with_context(|| format!("cannot read {}", blob.display()))? {
        std::fs::remove_file(&path)?;
        std::fs::remove_file(&blob)?;
        bail!("{file} arrived corrupt and was deleted; run the command again");
    }
    Ok(path)
}

/// The cache names a large file after its SHA-256. Small ones have another name, and pass.
fn is_intact(blob: &Path) -> std::io::Result<bool> {
    let Some(name) =
        blob.file_name().and_then(|name| name.to_str()).filter(|name| name.len() == 64)
    else {
        return Ok(true);
    };
    let mut reader = std::io::BufReader::with_capacity(1 << 20, std::fs::File::open(blob)?);
    let mut hash = Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hash.update(chunk);
        let read = chunk.len();
        reader.consume(read);
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == name)
}

/// Bytes done and in all.
#[derive(Clone)]
struct Counter(watch::Sender<(usize, usize)>);

impl hf_hub::api::tokio::Progress for Counter {
    async fn init(&mut self, size: usize, _: &str) {
        self.0.send_replace((0, size));
    }

    async fn update(&mut self, size: usize) {
        self.0.send_modify(|(done, _)| *done += size);
    }

    async fn finish(&mut self) {}
}
