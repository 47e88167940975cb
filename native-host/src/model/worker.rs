//! The thread that owns the model. It loads it on first use and ends, freeing it, when idle.

use super::engine::{Engine, with_engine};
use super::lease::Lease;
use super::{Branch, Constraint, ModelFile, Prompt, Usage, Written, file};
use crate::store::Home;
use anyhow::{Result, anyhow, ensure};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use tokio_util::sync::CancellationToken;

const MOST_REMEMBERED_SCORES: usize = 2000;

type Job = Box<dyn FnOnce(&mut Engine) + Send>;

/// At most one model is in memory, whatever the callers ask for.
#[derive(Clone, Default)]
pub struct Models {
    loaded: Arc<Mutex<Option<Worker>>>,
    validated: Arc<Mutex<Option<ModelFile>>>,
}

/// One caller's use of a model. Its calls block.
#[derive(Clone)]
pub struct Model {
    models: Models,
    pub file: ModelFile,
    home: Home,
    idle: Duration,
    stop: CancellationToken,
}

struct Worker {
    file: ModelFile,
    jobs: mpsc::Sender<Job>,
    thread: JoinHandle<Result<()>>,
    /// A run often weighs the same candidate for the same goal again.
    scores: HashMap<(Arc<Prompt>, Branch), f32>,
}

impl Models {
    /// Checks a preset or GGUF file, which is loaded only once it is asked something. Blocks.
    pub fn open(
        &self,
        name: &str,
        home: &Home,
        idle: Duration,
        stop: CancellationToken,
    ) -> Result<Model> {
        let file = ModelFile::locate(name)?;
        let mut validated = lock(&self.validated);
        if validated.as_ref() != Some(&file) {
            file.validate()?;
            *validated = Some(file.clone());
        }
        Ok(Model { models: self.clone(), file, home: home.clone(), idle, stop })
    }
}

impl Model {
    /// The log-likelihood of each branch.
    pub fn score(&self, prompt: &Prompt, branches: &[Branch]) -> Result<(Vec<f32>, Usage)> {
        let mut worker = lock(&self.models.loaded);
        let prompt = Arc::new(prompt.clone());
        let key = |branch: &Branch| (prompt.clone(), branch.clone());
        let same = worker.as_ref().filter(|worker| worker.file == self.file);
        let known: Vec<Option<f32>> =
            branches.iter().map(|branch| same?.scores.get(&key(branch)).copied()).collect();
        let new = branches.iter().zip(&known).filter(|(_, known)| known.is_none());
        let (asked, new) = (prompt.clone(), new.map(|it| it.0.clone()).collect::<Vec<_>>());
        let (new, usage) = self.call(&mut worker, move |engine| engine.score(&asked, &new))?;
        let mut new = new.into_iter();
        let scores: Vec<f32> = known.iter().filter_map(|it| it.or_else(|| new.next())).collect();
        if let Some(worker) = worker.as_mut() {
            if worker.scores.len() > MOST_REMEMBERED_SCORES {
                worker.scores.clear();
            }
            worker.scores.extend(branches.iter().map(key).zip(scores.iter().copied()));
        }
        Ok((scores, usage))
    }

    /// Writes one line of at most `most` tokens.
    pub fn write(&self, prompt: &Prompt, under: &Constraint, most: usize) -> Result<Written> {
        let (prompt, under) = (prompt.clone(), under.clone());
        let (text, usage) = self.call(&mut lock(&self.models.loaded), move |engine| {
            engine.write(&prompt, &under, most).map(|written| (written.text, written.usage))
        })?;
        Ok(Written { text, usage })
    }

    fn call<T: Send + 'static>(
        &self,
        slot: &mut Option<Worker>,
        work: impl Fn(&mut Engine) -> Result<(T, Usage)> + Clone + Send + 'static,
    ) -> Result<(T, Usage)> {
        let asked = Instant::now();
        loop {
            ensure!(!self.stop.is_cancelled(), "stopped");
            let (reply, result) = mpsc::channel();
            let (work, stop) = (work.clone(), self.stop.clone());
            let job: Job = Box::new(move |engine| {
                let (load_ms, started) = (asked.elapsed().as_millis() as u32, Instant::now());
                engine.stop = stop;
                let timed = work(engine).map(|(value, usage)| {
                    (value, Usage { load_ms, ms: started.elapsed().as_millis() as u32, ..usage })
                });
                reply.send(timed).ok();
            });
            slot.take_if(|worker| worker.file != self.file).map(Worker::end);
            let worker = match slot {
                Some(worker) => worker,
                None => slot.insert(self.start()?),
            };
            worker.jobs.send(job).ok();
            match result.recv() {
                Ok(outcome) => return outcome,
                // The worker failed to load, or had gone idle and is started again.
                Err(_) => slot.take().map_or(Ok(()), Worker::end)?,
            }
        }
    }

    fn start(&self) -> Result<Worker> {
        let lease = Lease::take(&self.home, &self.stop)?;
        self.file.check_memory(file::memory().free)?;
        let (jobs, queue) = mpsc::channel::<Job>();
        let Self { file, home, idle, stop, .. } = self.clone();
        let thread = std::thread::Builder::new().name("model".into()).spawn(move || {
            with_engine(&file, home.join("prefixes"), &stop, |engine| {
                while let Some(job) = lease.next(&queue, idle) {
                    job(engine);
                }
            })
        })?;
        Ok(Worker { file: self.file.clone(), jobs, thread, scores: HashMap::new() })
    }
}

impl Worker {
    fn end(self) -> Result<()> {
        drop(self.jobs);
        self.thread.join().map_err(|_| anyhow!("the model crashed; try again, or use another"))?
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
