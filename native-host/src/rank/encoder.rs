//! The multilingual sentence encoder: a small BERT whose word table stays in its mapped file.

use crate::model::{cached, download};
use anyhow::{Context, Result, anyhow};
use candle_core::{Device, Module, Tensor, safetensors::Load};
use candle_nn::{LayerNorm, Linear};
use lopper_protocol::command::Progress;
use safetensors::SafeTensors;
use std::ops::Range;
use tokenizers::Tokenizer;

const REPOSITORY: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const FILES: [&str; 2] = ["tokenizer.json", "model.safetensors"];
const LAYERS: usize = 12;
const HEADS: usize = 12;
const WIDTH: usize = 384;
const MOST_TOKENS: usize = 40;
/// Texts are encoded this many at a time, which bounds the memory.
const BATCH: usize = 64;

/// Of length one, so that the dot product of two is their cosine.
pub type Meaning = std::sync::Arc<[f32]>;

pub fn encoder_is_cached() -> bool {
    FILES.iter().all(|file| cached(REPOSITORY, file).is_some())
}

pub async fn fetch_encoder(progress: impl Fn(Progress)) -> Result<()> {
    if !encoder_is_cached() {
        progress(Progress::Note("Fetching the sentence encoder (480 MB, Apache 2.0)".into()));
    }
    for file in FILES {
        download(REPOSITORY, file, &progress).await?;
    }
    Ok(())
}

pub struct Encoder {
    tokenizer: Tokenizer,
    file: memmap2::Mmap,
    words: Range<usize>,
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    attention: [Linear; 3],
    mixed: (Linear, LayerNorm),
    widened: Linear,
    narrowed: (Linear, LayerNorm),
}

impl Encoder {
    pub fn load() -> Result<Self> {
        let [tokenizer, weights] = FILES.map(|file| cached(REPOSITORY, file).context(file));
        let mut tokenizer = Tokenizer::from_file(tokenizer?).map_err(|error| anyhow!(error))?;
        let cut = tokenizers::TruncationParams { max_length: MOST_TOKENS, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(cut)).map_err(|error| anyhow!(error))?;
        // SAFETY: files in the hub's cache are replaced by renaming, never written in place.
        let map = |path| unsafe { memmap2::Mmap::map(&std::fs::File::open(path)?) };
        let weights = weights?;
        // The layers are copied out of a second mapping, which then gives its pages back.
        let (file, source) = (map(&weights)?, map(&weights)?);
        let tensors = SafeTensors::deserialize(&source)?;
        let get = |name: &str| anyhow::Ok(tensors.tensor(name)?.load(&Device::Cpu)?);
        let pair =
            |at: &str| anyhow::Ok((get(&format!("{at}.weight"))?, get(&format!("{at}.bias"))?));
        let linear = |at: String| pair(&at).map(|(weight, bias)| Linear::new(weight, Some(bias)));
        let norm = |at: String| pair(&at).map(|(weight, bias)| LayerNorm::new(weight, bias, 1e-12));
        let layer = |number| {
            let at = format!("encoder.layer.{number}");
            let [query, key, value] =
                ["query", "key", "value"].map(|it| linear(format!("{at}.attention.self.{it}")));
            let output = |at: String| {
                anyhow::Ok((linear(format!("{at}.dense"))?, norm(format!("{at}.LayerNorm"))?))
            };
            anyhow::Ok(Layer {
                attention: [query?, key?, value?],
                mixed: output(format!("{at}.attention.output"))?,
                widened: linear(format!("{at}.intermediate.dense"))?,
                narrowed: output(format!("{at}.output"))?,
            })
        };
        let table = tensors.tensor("embeddings.word_embeddings.weight")?.data();
        let start = table.as_ptr().addr() - source.as_ptr().addr();
        let first_type = get("embeddings.token_type_embeddings.weight")?.get(0)?;
        Ok(Self {
            tokenizer,
            file,
            words: start..start + table.len(),
            positions: get("embeddings.position_embeddings.weight")?.broadcast_add(&first_type)?,
            norm: norm("embeddings.LayerNorm".into())?,
            layers: (0..LAYERS).map(layer).collect::<Result<_>>()?,
        })
    }

    pub fn encode(&self, texts: &[&str]) -> Result<Vec<Meaning>> {
        let mut tokens = Vec::new();
        for (at, text) in texts.iter().enumerate() {
            let encoding =
                self.tokenizer.encode_fast(*text, true).map_err(|error| anyhow!(error))?;
            tokens.push((at, encoding.get_ids().to_vec()));
        }
        tokens.sort_by_key(|(_, ids)| ids.len());
        let mut meanings = vec![Meaning::default(); texts.len()];
        for batch in tokens.chunks(BATCH) {
            let (states, mut row) = (self.forward(batch)?, 0);
            for (at, ids) in batch {
                let sum = states.narrow(0, row, ids.len())?.sum(0)?.to_vec1::<f32>()?;
                let length = sum.iter().map(|x| x * x).sum::<f32>().sqrt();
                meanings[*at] = sum.iter().map(|x| x / length).collect();
                row += ids.len();
            }
        }
        Ok(meanings)
    }

    /// The texts lie end to end without padding. Attention takes those of one length together.
    fn forward(&self, batch: &[(usize, Vec<u32>)]) -> Result<Tensor> {
        let (mut words, mut positions) = (Vec::new(), Vec::new());
        for (position, &id) in batch.iter().flat_map(|(_, ids)| ids.iter().enumerate()) {
            let mut rows = self.file[self.words.clone()].chunks(WIDTH * 4);
            words.extend_from_slice(rows.nth(id as usize).context("a word without a row")?);
            positions.push(position as u32);
        }
        let shape = [positions.len(), WIDTH];
        let words = Tensor::from_raw_buffer(&words, candle_core::DType::F32, &shape, &Device::Cpu)?;
        let positions = self.positions.index_select(&Tensor::new(positions, &Device::Cpu)?, 0)?;
        let mut states = self.norm.forward(&(words + positions)?)?;
        for layer in &self.layers {
            let [query, key, value] = layer.attention.each_ref().map(|it| it.forward(&states));
            let (query, key, value) = (query?, key?, value?);
            let (mut parts, mut row) = (Vec::new(), 0);
            for group in batch.chunk_by(|a, b| a.1.len() == b.1.len()) {
                let (count, length) = (group.len(), group[0].1.len());
                let heads = |all: &Tensor| {
                    let part = all.narrow(0, row, count * length)?;
                    part.reshape((count, length, HEADS, ()))?.transpose(1, 2)?.contiguous()
                };
                let fit = heads(&query)?.matmul(&heads(&key)?.t()?)?;
                let fit = (fit / ((WIDTH / HEADS) as f64).sqrt())?;
                let mixed = candle_nn::ops::softmax_last_dim(&fit)?.matmul(&heads(&value)?)?;
                parts.push(mixed.transpose(1, 2)?.reshape((count * length, WIDTH))?);
                row += count * length;
            }
            let add = |(linear, norm): &(Linear, LayerNorm), new: Tensor, old: &Tensor| {
                norm.forward(&(linear.forward(&new)? + old)?)
            };
            states = add(&layer.mixed, Tensor::cat(&parts, 0)?, &states)?;
            states = add(&layer.narrowed, layer.widened.forward(&states)?.gelu_erf()?, &states)?;
        }
        Ok(states)
    }
}
