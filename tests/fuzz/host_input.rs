//! Everything that the host parses: frames, the messages in them, and a page down to its notation.
//! The host's modules come in by path, which spares an instrumented build of llama.cpp.

#![no_main]
#![allow(dead_code)]

#[path = "../../native-host/src/wire/framing.rs"]
mod framing;
#[path = "../../native-host/src/view/notation.rs"]
mod notation;

use futures_util::FutureExt;
use lopper_protocol::action::Ref;
use lopper_protocol::command::FromClient;
use lopper_protocol::content::Verified;
use lopper_protocol::extension::FromExtension;
use lopper_protocol::outline::Outline;
use lopper_protocol::page::Page;
use lopper_protocol::redact;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut stream = bytes;
    while let Some(Ok(Some(frame))) = framing::read_frame(&mut stream).now_or_never() {
        parse(&frame);
    }
    parse(bytes);
});

fn parse(json: &[u8]) {
    let _ = serde_json::from_slice::<FromExtension>(json);
    let _ = serde_json::from_slice::<FromClient>(json);
    let _ = serde_json::from_slice::<Verified>(json);
    let text = String::from_utf8_lossy(json);
    let _ = (redact::url(&text), redact::text(&text));
    if let Ok(page) = serde_json::from_slice::<Page>(json) {
        let outline = Outline::new(&page);
        let show = |index| notation::Shown { index, context: outline.context(index), most_chars: Some(9) };
        let shown: Vec<_> = (0..page.nodes.len()).map(show).collect();
        for line in notation::write(&outline, &shown, &mut |node| Ref(node.element)) {
            assert!(!line.text.contains(char::is_control));
        }
    }
}
