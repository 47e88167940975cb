//! What is put to a model, and what it cost.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Speaker {
    System,
    User,
    Assistant,
}

/// A chat. The model goes on from the last turn if that is its own, and otherwise answers it.
/// All its text is read as plain text, so nothing in it can be a control token.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Prompt {
    pub turns: Vec<(Speaker, String)>,
    /// The turn and the byte in it up to which the prompt never varies. That part is saved on disk.
    pub fixed: (usize, usize),
}

/// One way for a prompt to go on: `given` is read, and the likelihood of `scored` is measured.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Branch {
    pub given: String,
    pub scored: String,
}

#[derive(Debug, Clone, Default)]
pub struct Usage {
    /// The prompt exactly as the model read it, with its chat template.
    pub text: String,
    /// How many bytes of `text` came from the cache.
    pub cached_bytes: usize,
    pub prompt_tokens: u32,
    pub evaluated_tokens: u32,
    pub load_ms: u32,
    pub ms: u32,
}

#[derive(Debug, Clone, Default)]
pub struct Written {
    pub text: String,
    pub usage: Usage,
}

impl Speaker {
    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}
