//! Secrets that are typed by name. `secrets.toml` binds each name to a site and says where its
//! value is kept; the value itself is only ever in the environment or the system's key store.

use super::site::Site;
use crate::fail;
use crate::host::{Session, locked};
use crate::store::{self, Home};
use anyhow::{Context, Result};
use lopper_protocol::action::Action;
use lopper_protocol::command::Secret;
use lopper_protocol::page::{Node, Page, State};
use lopper_protocol::redact::{self, MASK};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const FILE: &str = "secrets.toml";
const VERSION: u32 = 1;
const OPENING: &str = "{{secret:";
const MOST_REMEMBERED: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bindings {
    version: u32,
    pub secret: BTreeMap<String, Binding>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binding {
    pub site: Site,
    /// The environment variable that holds the value. Without one, the key store does.
    pub env: Option<String>,
}

impl Bindings {
    pub fn load(home: &Home) -> Result<Self> {
        store::read_toml_or_default(&home.join(FILE), VERSION)
    }

    /// Replaces the name's binding, or with `None` removes it. Returns the one before.
    pub fn set(home: &Home, name: &str, binding: Option<Binding>) -> Result<Option<Binding>> {
        let _lock = store::lock(&home.join(FILE))?;
        let mut secret = Self::load(home)?.secret;
        let before = secret.remove(name);
        secret.extend(binding.map(|binding| (name.to_owned(), binding)));
        store::write_toml(&home.join(FILE), &Self { version: VERSION, secret })?;
        Ok(before)
    }

    fn get(&self, name: &str) -> Result<&Binding> {
        match self.secret.get(name) {
            Some(binding) => Ok(binding),
            None => fail!(
                Usage,
                "there is no secret {name:?}; add it with `lopper secret add {name} --site SITE`"
            ),
        }
    }
}

pub fn key_store(name: &str) -> Result<keyring::Entry> {
    keyring::Entry::new("lopper", name).context("the system's key store is out of reach; keep the secret in a variable and name it with --env")
}

/// The values of the placeholders in a command. The client gathers them, since the host has
/// neither its environment nor its login session.
pub fn gather(home: &Home, command: &str) -> Result<BTreeMap<String, Secret>> {
    let value = |name: &str| {
        let value = match &Bindings::load(home)?.get(name)?.env {
            Some(variable) => std::env::var(variable).with_context(|| {
                format!("the secret {name:?} is kept in {variable}; set that variable")
            })?,
            None => key_store(name)?
                .get_password()
                .with_context(|| format!("the key store has no secret {name:?}; add it again"))?,
        };
        Ok((name.to_owned(), Secret::new(value)))
    };
    names(command).map(value).collect()
}

impl Session {
    /// Replaces the placeholders in what an action types, if this is the secrets' site. Says
    /// whether there were any.
    pub fn put_in_secrets(&self, action: &mut Action, site: &Site) -> Result<bool> {
        let mut any = false;
        for text in action.texts_mut() {
            for name in names(&text.clone()) {
                let bound = Bindings::load(&self.home)?.get(name)?.site.clone();
                let Some(value) = self.caller.secrets.get(name).filter(|_| bound == *site) else {
                    fail!(
                        Failed,
                        "the secret {name:?} is typed only on {bound}, and only when the command names it; this field is on {site}"
                    );
                };
                self.note_secret(value.reveal());
                *text = text.replace(&format!("{OPENING}{name}}}}}"), value.reveal());
                any = true;
            }
        }
        Ok(any)
    }

    /// From now on, [`Self::mask`] hides this text.
    pub fn note_secret(&self, text: &str) {
        let mut typed = locked(&self.memory.typed);
        if !text.is_empty() && !text.contains(OPENING) && !typed.iter().any(|known| known == text) {
            typed.insert(0, text.to_owned());
            typed.truncate(MOST_REMEMBERED);
        }
    }

    /// Remembers what went into a secret field, since the content script forgets with its page
    /// and the next page may repeat it.
    pub fn note_typed(&self, mut action: Action, page: &Page) {
        let refs = action.refs();
        let is_target = |node: &Node, at: usize| match refs.get(at) {
            Some(&r#ref) => locked(&self.host.browser.refs)
                .find(r#ref)
                .is_some_and(|found| found.0 == node.key()),
            None => node.has(State::Focused),
        };
        for (at, text) in action.texts_mut().into_iter().enumerate() {
            if redact::is_distinctive(text)
                && page.nodes.iter().any(|node| node.has(State::Secret) && is_target(node, at))
            {
                self.note_secret(text);
            }
        }
    }

    /// The text without what this task has typed into secret fields, also quoted or in an address.
    pub fn mask(&self, text: &str) -> String {
        let mut secrets = locked(&self.memory.typed).clone();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.iter().fold(text.to_owned(), |text, secret| {
            // A few digits would turn up in refs and dates, so they are hidden only as a quotation.
            let quoted = format!("{secret:?}");
            let text = text.replace(&quoted, &format!("{MASK:?}"));
            let in_address: String =
                url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            if secret.chars().count() < 4 {
                text
            } else {
                text.replace(secret, MASK).replace(&in_address, MASK)
            }
        })
    }
}

pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(OPENING).skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0))
}
