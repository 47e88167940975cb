//! llama-cpp-2 with nothing of Lopper's around it, for the benchmarks to compare with.
//!
//! `bare_model MODEL.gguf` reads `{"prompt": …, "most": N}` lines, and for each writes a line with
//! the greedy answer, the prompt's tokens, and the milliseconds of reading and of it all.

use anyhow::{Context, Result};
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::{LlamaChatMessage, LlamaModel, params::LlamaModelParams};
use llama_cpp_2::sampling::LlamaSampler;
use serde_json::json;
use std::time::Instant;

const CONTEXT_TOKENS: u32 = 8192;

#[derive(serde::Deserialize)]
struct Request {
    prompt: String,
    most: usize,
}

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("usage: bare_model MODEL.gguf")?;
    let mut backend = LlamaBackend::init()?;
    backend.void_logs();
    let model = LlamaModel::load_from_file(&backend, path, &LlamaModelParams::default())?;
    let threads = std::thread::available_parallelism()?.get() as i32;
    let params = LlamaContextParams::default()
        .with_n_ctx(CONTEXT_TOKENS.try_into().ok())
        .with_n_batch(CONTEXT_TOKENS)
        .with_n_threads(threads)
        .with_n_threads_batch(threads);
    let mut context = model.new_context(&backend, params)?;
    let vocabulary = model.vocab();
    for line in std::io::stdin().lines() {
        let Request { prompt, most } = serde_json::from_str(&line?)?;
        let chat = [LlamaChatMessage::new("user".into(), prompt)?];
        let prompt = model.apply_chat_template(&model.chat_template(None)?, &chat, true)?;
        let tokens = vocabulary.tokenize(prompt.as_bytes(), true, true);
        context.clear_kv_cache();
        let started = Instant::now();
        context.decode(&mut LlamaBatch::get_one(&tokens)?)?;
        let (read, mut text) = (started.elapsed(), Vec::new());
        for _ in 0..most {
            let token = LlamaSampler::greedy().sample(&context, -1);
            if vocabulary.is_eog(token) {
                break;
            }
            text.extend(vocabulary.token_to_piece(token, false, None));
            context.decode(&mut LlamaBatch::get_one(&[token])?)?;
        }
        let (text, ms) = (String::from_utf8_lossy(&text), started.elapsed().as_millis());
        let read_ms = read.as_millis();
        println!("{}", json!({"text": text, "tokens": tokens.len(), "read_ms": read_ms, "ms": ms}));
    }
    Ok(())
}
