//! The socket on which a host serves clients. Each host announces itself with a file in the
//! home's `hosts` folder, which only this user can enter.

use crate::store::{self, Home};
use anyhow::{Context, Result};
use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use interprocess::local_socket::{GenericFilePath, ListenerOptions, Name};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The longest socket path that every Unix takes.
const MOST_PATH_BYTES: usize = 100;

/// A host that is, or was, running.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Announcement {
    pub browser: String,
    pub profile: String,
    pub socket: PathBuf,
    #[serde(skip)]
    file: PathBuf,
}

/// Withdraws its announcement when dropped.
pub struct Serving {
    pub listener: Listener,
    announcement: Announcement,
    _folder: Option<tempfile::TempDir>,
}

pub fn listen(home: &Home, browser: &str, profile: &str) -> Result<Serving> {
    let hosts = home.join("hosts");
    store::create_private_folder(&hosts)?;
    let name = format!("{:08x}", fastrand::u32(..));
    let mut socket = hosts.join(&name);
    let mut folder = None;
    if cfg!(windows) {
        socket = format!(r"\\.\pipe\lopper-{:032x}", fastrand::u128(..)).into();
    } else if socket.as_os_str().len() > MOST_PATH_BYTES {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        socket = folder.insert(builder.prefix("lopper-").tempdir_in("/tmp")?).path().join(&name);
    }
    let listener = ListenerOptions::new().name(socket_name(&socket)?).create_tokio();
    let listener = listener.with_context(|| format!("cannot listen at {}", socket.display()))?;
    #[cfg(unix)]
    fs::set_permissions(&socket, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    let file = hosts.join(name).with_extension("json");
    let announcement =
        Announcement { browser: browser.to_owned(), profile: profile.to_owned(), socket, file };
    store::write(&announcement.file, &serde_json::to_vec(&announcement)?)?;
    Ok(Serving { listener, announcement, _folder: folder })
}

/// The hosts that have announced themselves, oldest first.
pub fn announced(home: &Home) -> Vec<Announcement> {
    let files = fs::read_dir(home.join("hosts")).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        files.filter(|f| f.path().extension() == Some("json".as_ref())).collect();
    files.sort_by_cached_key(|file| file.metadata().and_then(|about| about.modified()).ok());
    let read = |file: PathBuf| {
        let announcement = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
        Some(Announcement { file, ..announcement })
    };
    files.iter().filter_map(|file| read(file.path())).collect()
}

impl Announcement {
    /// A connection, or none if the host is gone, whose leavings are then cleared away.
    pub async fn connect(&self) -> Option<Stream> {
        let stream = Stream::connect(socket_name(&self.socket).ok()?).await;
        let gone = [io::ErrorKind::ConnectionRefused, io::ErrorKind::NotFound];
        if stream.as_ref().is_err_and(|error| gone.contains(&error.kind())) {
            self.withdraw();
        }
        stream.ok()
    }

    fn withdraw(&self) {
        let _ = fs::remove_file(&self.file);
        let _ = fs::remove_file(self.file.with_extension(""));
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.announcement.withdraw();
    }
}

fn socket_name(path: &Path) -> io::Result<Name<'_>> {
    path.to_fs_name::<GenericFilePath>()
}
