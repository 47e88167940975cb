//! Native messaging's framing: a length of four bytes in the machine's order, then JSON.

use anyhow::{Context, Result, bail};
use byteorder::{ByteOrder, NativeEndian};
use lopper_protocol::extension::ToExtension;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// The largest frame that is read.
pub const MOST_BYTES: usize = 256 << 20;
/// A browser drops the connection when one frame from its host is larger.
const BROWSER_MOST_BYTES: usize = 1 << 20;

/// The next frame, or none if the stream ends between frames.
pub async fn read_frame(from: &mut (impl AsyncRead + Unpin)) -> Result<Option<Vec<u8>>> {
    let mut header = [0; 4];
    if from.read(&mut header[..1]).await? == 0 {
        return Ok(None);
    }
    from.read_exact(&mut header[1..]).await.context("a message ended inside its length")?;
    let length = NativeEndian::read_u32(&header) as usize;
    if length > MOST_BYTES {
        bail!("a message claims {length} bytes, and the limit is {MOST_BYTES}");
    }
    let mut frame = Vec::with_capacity(length.min(BROWSER_MOST_BYTES));
    let read = from.take(length as u64).read_to_end(&mut frame).await?;
    if read < length {
        bail!("a message ended after {read} of its {length} bytes");
    }
    Ok(Some(frame))
}

pub async fn read<T: DeserializeOwned>(from: &mut (impl AsyncRead + Unpin)) -> Result<Option<T>> {
    let Some(frame) = read_frame(from).await? else { return Ok(None) };
    Ok(Some(serde_json::from_slice(&frame).context("a message is not one of Lopper's")?))
}

pub async fn write(to: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> Result<()> {
    write_frame(to, &serde_json::to_string(message)?).await
}

/// Writes a message to the browser, in parts if it is too large for one frame.
pub async fn write_split(
    to: &mut (impl AsyncWrite + Unpin),
    message: &impl Serialize,
) -> Result<()> {
    let json = serde_json::to_string(message)?;
    if json.len() <= BROWSER_MOST_BYTES {
        return write_frame(to, &json).await;
    }
    let mut rest = json.as_str();
    while !rest.is_empty() {
        // Quoting JSON again at most doubles it.
        let (text, after) = rest.split_at(rest.floor_char_boundary(BROWSER_MOST_BYTES / 2 - 64));
        write(to, &ToExtension::Part { text: text.to_owned(), last: after.is_empty() }).await?;
        rest = after;
    }
    Ok(())
}

async fn write_frame(to: &mut (impl AsyncWrite + Unpin), json: &str) -> Result<()> {
    let mut frame = vec![0; 4];
    NativeEndian::write_u32(&mut frame, u32::try_from(json.len())?);
    frame.extend_from_slice(json.as_bytes());
    to.write_all(&frame).await?;
    Ok(to.flush().await?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn any_message_survives_splitting_in_frames_that_a_browser_takes() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in [0, 9, 500_000, 1_048_574, 1_048_575, 1_500_000] {
            let letters =
                if length % 2 == 0 { &['a'][..] } else { &['"', '\\', 'ж', '🦀', '\n'] };
            let sent: String =
                (0..length).map(|_| letters[random.usize(..letters.len())]).collect();
            let mut wire = Vec::new();
            write_split(&mut wire, &sent).await.unwrap();
            let (mut from, mut json) = (wire.as_slice(), String::new());
            while let Some(frame) = read_frame(&mut from).await.unwrap() {
                assert!(frame.len() <= BROWSER_MOST_BYTES);
                match serde_json::from_slice(&frame) {
                    Ok(ToExtension::Part { text, last }) => {
                        assert_eq!(last, from.is_empty());
                        json += &text;
                    }
                    _ => json = String::from_utf8(frame).unwrap(),
                }
            }
            assert_eq!(serde_json::from_str::<String>(&json).unwrap(), sent);
        }
    }

    #[tokio::test]
    async fn a_frame_cut_anywhere_is_an_error() {
        let mut wire = Vec::new();
        write(&mut wire, &"whole").await.unwrap();
        for end in 1..wire.len() {
            assert!(read::<String>(&mut &wire[..end]).await.is_err(), "cut at {end}");
        }
        assert!(read::<String>(&mut &wire[..0]).await.unwrap().is_none());
        assert!(read::<String>(&mut &[0xff; 8][..]).await.is_err());
    }
}
