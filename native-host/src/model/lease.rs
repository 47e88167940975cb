//! Each browser profile has its own host, and only one of them holds a model at a time.

use crate::store::Home;
use anyhow::{Context, Result, ensure};
use std::fs::{File, TryLockError};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use tokio_util::sync::CancellationToken;

const LOOK_EVERY: Duration = Duration::from_millis(200);
/// A run acts between its questions to the model, and should not lose it at each step.
const TURN: Duration = Duration::from_secs(3);

/// The right to have weights in memory. It ends when dropped, or with the process.
pub struct Lease {
    _held: File,
    /// Locked by a host for as long as it waits.
    wanted: File,
}

impl Lease {
    /// Blocks until the other hosts have unloaded theirs.
    pub fn take(home: &Home, stop: &CancellationToken) -> Result<Self> {
        crate::store::create_private_folder(home.root())?;
        let open = |name| File::create(home.join(name)).context("cannot lock the model");
        let (held, wanted) = (open("model.lock")?, open("model-wanted.lock")?);
        for file in [&wanted, &held] {
            while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                ensure!(!stop.is_cancelled(), "stopped");
                std::thread::sleep(LOOK_EVERY);
            }
        }
        wanted.unlock()?;
        Ok(Self { _held: held, wanted })
    }

    /// The next job, or none if it is time to unload.
    pub fn next<T>(&self, jobs: &Receiver<T>, idle: Duration) -> Option<T> {
        let since = Instant::now();
        loop {
            match jobs.recv_timeout(LOOK_EVERY.min(idle)) {
                Err(RecvTimeoutError::Timeout) if since.elapsed() < idle => {}
                received => return received.ok(),
            }
            if since.elapsed() > TURN && self.is_wanted() {
                return None;
            }
        }
    }

    fn is_wanted(&self) -> bool {
        let taken = matches!(self.wanted.try_lock(), Err(TryLockError::WouldBlock));
        let _ = self.wanted.unlock();
        taken
    }
}
