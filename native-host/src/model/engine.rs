//! The one module that touches llama.cpp.

use super::{Branch, Constraint, ModelFile, Prompt, Speaker, Usage, Written};
use crate::store;
use anyhow::{Context, Result, anyhow, bail, ensure};
use llama_cpp_2::context::{LlamaContext, params::LlamaContextParams};
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::{LlamaChatMessage, LlamaModel, params::LlamaModelParams};
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::{LlamaBackendDeviceType, list_llama_ggml_backend_devices};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use tokio_util::sync::CancellationToken;

const CONTEXT_TOKENS: usize = 2048;
const MOST_BRANCHES: usize = 31;
const MOST_SAVED_PREFIXES: usize = 8;
/// The sequence that holds the prompt. Branches share its cells and have the numbers after it.
const TRUNK: i32 = 0;
/// Stands for a turn's text while the chat template is applied.
const SLOT: &str = "\u{e000}";

static BACKEND: LazyLock<LlamaBackend> = LazyLock::new(|| {
    llama_cpp_2::send_logs_to_tracing(llama_cpp_2::LogOptions::default().with_logs_enabled(false));
    LlamaBackend::init().expect("nothing else starts llama.cpp")
});

pub fn has_gpu() -> bool {
    LazyLock::force(&BACKEND);
    use LlamaBackendDeviceType::{Gpu, IntegratedGpu};
    list_llama_ggml_backend_devices().iter().any(|it| matches!(it.device_type, Gpu | IntegratedGpu))
}

/// Reads all of a GGUF but its weights, whose extent llama.cpp checks against the file.
pub fn validate(path: &Path) -> Result<()> {
    let shown = path.display();
    let params = LlamaModelParams::default().with_vocab_only(true);
    let model = LlamaModel::load_from_file(&BACKEND, path, &params).map_err(|_| {
        anyhow!(
            "{shown} is cut short, damaged or no language model; delete it and download it again"
        )
    })?;
    frame(&model, &[Speaker::User]).map(drop).map_err(|_| {
        anyhow!("{shown} has no chat template that llama.cpp knows; use an instruct model")
    })
}

/// Loads the model, on a GPU if there is one that takes it, and lends it to `work`.
pub fn with_engine(
    file: &ModelFile,
    prefixes: PathBuf,
    stop: &CancellationToken,
    work: impl FnOnce(&mut Engine),
) -> Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = sysinfo::System::physical_core_count().unwrap_or(cores).clamp(1, cores);
    for gpu in [true, false].into_iter().filter(|&gpu| !gpu || has_gpu()) {
        let loading = stop.clone();
        // Weights are repacked for the CPU, so a mapped file would be in memory twice.
        let params = LlamaModelParams::default()
            .with_use_mmap(false)
            .with_n_gpu_layers(if gpu { 999 } else { 0 })
            .with_progress_callback(move |_| !loading.is_cancelled());
        let Ok(model) = LlamaModel::load_from_file(&BACKEND, &file.path, &params) else { continue };
        // A batch cannot be interrupted, so it is sized to take under two seconds. At half of
        // that, reading is a fifth slower.
        let stride = (threads as u64 * 80_000_000_000 / model.n_params().max(1)) as usize;
        let stride = if gpu { 128 } else { stride.clamp(8, 128) / 8 * 8 };
        let params = LlamaContextParams::default()
            .with_n_ctx((CONTEXT_TOKENS as u32).try_into().ok())
            .with_n_batch(128)
            .with_n_ubatch(128)
            .with_n_seq_max(MOST_BRANCHES as u32 + 1)
            .with_kv_unified(true)
            .with_op_offload(gpu)
            .with_n_threads(threads as i32)
            .with_n_threads_batch(threads as i32);
        let Ok(context) = model.new_context(&BACKEND, params) else { continue };
        let (model, trunk) = (&model, Vec::new());
        work(&mut Engine { model, context, file, prefixes, stride, trunk, stop: stop.clone() });
        return Ok(());
    }
    ensure!(!stop.is_cancelled(), "stopped");
    bail!("cannot load {}; free some memory, or download it again", file.path.display())
}

pub struct Engine<'a> {
    model: &'a LlamaModel,
    context: LlamaContext<'a>,
    file: &'a ModelFile,
    prefixes: PathBuf,
    stride: usize,
    /// The tokens that [`TRUNK`] holds.
    trunk: Vec<LlamaToken>,
    pub stop: CancellationToken,
}

/// A token that one or more branches share, and the tokens whose likelihood is read after it.
struct Cell {
    token: LlamaToken,
    depth: usize,
    parent: Option<usize>,
    sequences: Vec<i32>,
    next: Vec<(usize, LlamaToken)>,
}

impl Engine<'_> {
    /// The log-likelihood of each branch's scored text. What branches share is evaluated once.
    pub fn score(&mut self, prompt: &Prompt, branches: &[Branch]) -> Result<(Vec<f32>, Usage)> {
        ensure!(branches.len() <= MOST_BRANCHES, "more than {MOST_BRANCHES} candidates");
        let (tokens, mut usage) = self.read(prompt, 0)?;
        let mut cells: Vec<Cell> = Vec::new();
        for (number, branch) in branches.iter().enumerate() {
            let mut path = self.plain(&branch.given);
            let given = path.len();
            path.extend(self.plain(&branch.scored));
            let mut parent = None;
            for (depth, pair) in path.windows(2).enumerate() {
                let known = cells.iter().position(|it| it.parent == parent && it.token == pair[0]);
                let at = known.unwrap_or_else(|| {
                    let (sequences, next) = Default::default();
                    cells.push(Cell { token: pair[0], depth, parent, sequences, next });
                    cells.len() - 1
                });
                cells[at].sequences.push(number as i32 + 1);
                cells[at].next.extend((depth + 1 >= given).then_some((number, pair[1])));
                parent = Some(at);
            }
        }
        check_length(tokens.len() + cells.len())?;
        usage.prompt_tokens += cells.len() as u32;
        usage.evaluated_tokens += cells.len() as u32;
        let sequences = 1..=branches.len() as i32;
        for sequence in sequences.clone() {
            self.context.copy_kv_cache_seq(TRUNK, sequence, None, None)?;
        }
        let scores = self.read_cells(&cells, branches.len());
        for sequence in sequences {
            self.context.clear_kv_cache_seq(Some(sequence as u32), None, None)?;
        }
        Ok((scores?, usage))
    }

    /// The likeliest line under the constraint, token by token, so always the same one.
    pub fn write(&mut self, prompt: &Prompt, under: &Constraint, most: usize) -> Result<Written> {
        let (tokens, mut usage) = self.read(prompt, 1)?;
        check_length(tokens.len() + most)?;
        let mut unread = tokens[self.trunk.len()..].to_vec();
        // After "Answer:" the first token brings its own space.
        let open =
            prompt.turns.last().is_some_and(|(_, text)| !text.ends_with(char::is_whitespace));
        let mut space =
            open && prompt.turns.last().is_some_and(|turn| turn.0 == Speaker::Assistant);
        let mut text = Vec::new();
        for _ in 0..most {
            let (forced, finished) = under.forced(&text);
            text.extend(forced);
            if finished {
                break;
            }
            if !forced.is_empty() {
                let forced = [if std::mem::take(&mut space) { &b" "[..] } else { b"" }, forced];
                unread.extend(self.model.vocab().tokenize(&forced.concat(), false, false));
            }
            usage.evaluated_tokens += unread.len() as u32;
            let last = self.extend(&std::mem::take(&mut unread), true)?;
            let Some((token, piece)) = self.pick(last, under, &text) else { break };
            space = false;
            text.extend(piece);
            unread.push(token);
        }
        Ok(Written { text: String::from_utf8_lossy(&text).trim().to_owned(), usage })
    }

    /// The likeliest token that the constraint admits, or none if ending is likelier.
    fn pick(&self, row: i32, under: &Constraint, text: &[u8]) -> Option<(LlamaToken, Vec<u8>)> {
        let (vocabulary, logits) = (self.model.vocab(), self.context.get_logits_ith(row));
        let mut order: Vec<usize> = (0..logits.len()).collect();
        order.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
        let may_end = under.may_end(text);
        for token in order.into_iter().map(|id| LlamaToken(id as i32)) {
            let mut piece = vocabulary.token_to_piece(token, false, None);
            if may_end && (vocabulary.is_eog(token) || piece.contains(&b'\n')) {
                return None;
            }
            if text.is_empty() && piece == b" " {
                // Digits carry no space of their own, so a number follows a bare one.
                let spaced = self.trunk.last().is_some_and(|&last| last == token);
                if !spaced {
                    return Some((token, Vec::new()));
                }
            }
            if text.is_empty() {
                piece = piece.trim_ascii_start().to_vec();
            }
            if !piece.is_empty() && under.admits(&[text, &piece].concat()) {
                return Some((token, piece));
            }
        }
        None
    }

    /// Brings the trunk to the prompt's tokens, but for the last `unread` of them.
    fn read(&mut self, prompt: &Prompt, unread: usize) -> Result<(Vec<LlamaToken>, Usage)> {
        let (tokens, fixed) = self.tokenize(prompt)?;
        check_length(tokens.len())?;
        let end = tokens.len() - unread;
        let fixed = fixed.min(end);
        let mut cached = self.trunk.iter().zip(&tokens[..end]).take_while(|(a, b)| a == b).count();
        if cached < fixed {
            cached = if self.restore(&tokens[..fixed])? { fixed } else { 0 };
        } else if self.context.clear_kv_cache_seq(Some(TRUNK as u32), Some(cached as u32), None)? {
            self.trunk.truncate(cached);
        } else {
            bail!("this model cannot rewind its state; use a transformer model such as a preset");
        }
        self.extend(&tokens[self.trunk.len()..end], false)?;
        let spell = |tokens: &[LlamaToken]| -> Vec<u8> {
            tokens
                .iter()
                .flat_map(|&it| self.model.vocab().token_to_piece(it, true, None))
                .collect()
        };
        let text = String::from_utf8_lossy(&spell(&tokens)).into_owned();
        let usage = Usage {
            cached_bytes: text.floor_char_boundary(spell(&tokens[..cached]).len()),
            text,
            prompt_tokens: tokens.len() as u32,
            evaluated_tokens: (end - cached) as u32,
            ..Usage::default()
        };
        Ok((tokens, usage))
    }

    /// Makes the trunk this fixed prefix: from disk (true), or by reading and then saving it.
    fn restore(&mut self, prefix: &[LlamaToken]) -> Result<bool> {
        let mut hash = DefaultHasher::new();
        (lopper_protocol::VERSION, self.file, prefix.iter().map(|it| it.0).collect::<Vec<_>>())
            .hash(&mut hash);
        let path = self.prefixes.join(format!("{:016x}.kv", hash.finish()));
        self.context.clear_kv_cache();
        self.trunk.clear();
        let saved = self.context.state_seq_load_file(&path, TRUNK, prefix.len());
        if saved.is_ok_and(|(tokens, _)| tokens == prefix) {
            self.trunk = prefix.to_vec();
            return Ok(true);
        }
        self.context.clear_kv_cache();
        self.extend(prefix, false)?;
        // Without the file the prefix is only read again, so a full disk need not end the task.
        self.save(&path).ok();
        Ok(false)
    }

    fn save(&self, path: &Path) -> Result<()> {
        store::create_private_folder(&self.prefixes)?;
        let file = tempfile::NamedTempFile::new_in(&self.prefixes)?;
        self.context.state_seq_save_file(file.path(), TRUNK, &self.trunk)?;
        file.persist(path)?;
        let mut files: Vec<_> = std::fs::read_dir(&self.prefixes)?.flatten().collect();
        files.sort_by_cached_key(|file| file.metadata().and_then(|facts| facts.modified()).ok());
        for old in files.iter().rev().skip(MOST_SAVED_PREFIXES) {
            std::fs::remove_file(old.path())?;
        }
        Ok(())
    }

    /// Adds tokens to the trunk, and returns the row that holds the last one's logits.
    fn extend(&mut self, tokens: &[LlamaToken], logits: bool) -> Result<i32> {
        let (end, mut rows) = (self.trunk.len() + tokens.len(), 0);
        for chunk in tokens.chunks(self.stride) {
            let mut batch = LlamaBatch::new(chunk.len(), 1);
            for (position, &token) in (self.trunk.len()..).zip(chunk) {
                batch.add(token, position as i32, &[TRUNK], logits && position + 1 == end)?;
            }
            self.decode(&mut batch)?;
            self.trunk.extend(chunk);
            rows = chunk.len() as i32;
        }
        Ok(rows - 1)
    }

    fn read_cells(&mut self, cells: &[Cell], branches: usize) -> Result<Vec<f32>> {
        let mut scores = vec![0.0; branches];
        for chunk in cells.chunks(self.stride) {
            let mut batch = LlamaBatch::new(chunk.len(), MOST_BRANCHES as i32);
            for cell in chunk {
                let position = (self.trunk.len() + cell.depth) as i32;
                batch.add(cell.token, position, &cell.sequences, !cell.next.is_empty())?;
            }
            self.decode(&mut batch)?;
            for (row, cell) in chunk.iter().enumerate().filter(|(_, cell)| !cell.next.is_empty()) {
                let logits = self.context.get_logits_ith(row as i32);
                let top = logits.iter().copied().fold(f32::MIN, f32::max);
                let total = top + logits.iter().map(|logit| (logit - top).exp()).sum::<f32>().ln();
                for &(branch, token) in &cell.next {
                    scores[branch] += logits[token.0 as usize] - total;
                }
            }
        }
        Ok(scores)
    }

    fn decode(&mut self, batch: &mut LlamaBatch) -> Result<()> {
        ensure!(!self.stop.is_cancelled(), "stopped");
        self.context.decode(batch).context("the model failed; free some memory and try again")
    }

    /// The prompt in the model's own chat template, and how many of its tokens are fixed.
    fn tokenize(&self, prompt: &Prompt) -> Result<(Vec<LlamaToken>, usize)> {
        let speakers: Vec<_> = prompt.turns.iter().map(|turn| turn.0).collect();
        let closed = speakers.strip_suffix(&[Speaker::Assistant]).unwrap_or(&speakers);
        let (mut tokens, mut fixed) = (Vec::new(), 0);
        for (at, markup) in frame(self.model, closed)?.iter().enumerate() {
            tokens.extend(self.model.vocab().tokenize(markup.as_bytes(), at == 0, true));
            let Some((_, text)) = prompt.turns.get(at) else { break };
            let (head, tail) = text.split_at(if at == prompt.fixed.0 { prompt.fixed.1 } else { 0 });
            tokens.extend(self.plain(head));
            if at == prompt.fixed.0 {
                fixed = tokens.len();
            }
            tokens.extend(self.plain(tail));
        }
        Ok((tokens, fixed))
    }

    /// Text as text: the spelling of a control token stays a spelling.
    fn plain(&self, text: &str) -> Vec<LlamaToken> {
        self.model.vocab().tokenize(text.as_bytes(), false, false)
    }
}

/// The template's markup before, between and after the turns of these speakers.
fn frame(model: &LlamaModel, speakers: &[Speaker]) -> Result<Vec<String>> {
    let turn = |speaker: &Speaker| LlamaChatMessage::new(speaker.name().into(), SLOT.into());
    let turns = speakers.iter().map(turn).collect::<Result<Vec<_>, _>>()?;
    let text = model.apply_chat_template(&model.chat_template(None)?, &turns, true)?;
    let markup: Vec<String> = text.split(SLOT).map(str::to_owned).collect();
    ensure!(markup.len() == speakers.len() + 1, "the model's chat template drops a turn");
    Ok(markup)
}

fn check_length(tokens: usize) -> Result<()> {
    ensure!(
        tokens < CONTEXT_TOKENS,
        "the prompt has {tokens} tokens and {CONTEXT_TOKENS} fit; shorten the goal, template or budget"
    );
    Ok(())
}
