//! Builds the content script, as WASM and as its JavaScript translation, and embeds the extension.

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for source in ["protocol", "wasm-pruner", "extension"] {
        println!("cargo:rerun-if-changed={}", root.join(source).display());
    }
    // Beside `build`, so that `cargo clippy` and `cargo build` share the work.
    let work = out.ancestors().nth(3).context("OUT_DIR is not in a target folder")?.join("content");
    let module = compile(&root, &work)?;
    let (wasm, translated) = (work.join("wasm.js"), work.join("translated.js"));
    let modified = |path: &Path| path.metadata().and_then(|about| about.modified()).ok();
    if modified(&translated) < modified(&module).max(modified(&root.join("native-host/build.rs"))) {
        let glue = bind(&module, &work)?;
        let module = work.join("pruner_bg.wasm");
        fs::write(&wasm, as_wasm(&glue, &fs::read(&module)?))?;
        fs::write(&translated, as_javascript(&glue, &translate(&module)?)?)?;
    }

    let mut files =
        vec![("content/wasm.js".into(), wasm), ("content/translated.js".into(), translated)];
    collect(&root.join("extension"), "", &mut files)?;
    files.sort();
    let entry =
        |(name, path): &(String, PathBuf)| format!("({name:?}, include_bytes!({path:?})),\n");
    fs::write(out.join("files.rs"), format!("&[{}]", files.iter().map(entry).collect::<String>()))?;
    Ok(())
}

fn compile(root: &Path, work: &Path) -> Result<PathBuf> {
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--package=lopper-pruner", "--profile=content"])
        .args(["--target=wasm32-unknown-unknown", "--target-dir"])
        .arg(work)
        .current_dir(root)
        // wasm2js translates little beyond the first version of WebAssembly.
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-cpu=mvp")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(
        status.success(),
        "the content script did not build; it needs `rustup target add wasm32-unknown-unknown`"
    );
    Ok(work.join("wasm32-unknown-unknown/content/lopper_pruner.wasm"))
}

/// Runs wasm-bindgen, and returns its JavaScript.
fn bind(module: &Path, work: &Path) -> Result<String> {
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("pruner").no_modules(true)?.generate(work)?;
    // Each member that the glue reads is read as `content/port.js` says.
    let glue = fs::read_to_string(work.join("pruner.js"))?;
    ensure!(glue.contains("getObject(arg0)."), "this wasm-bindgen reads members in an unknown way");
    let glue = ["getObject(arg0)", "getObject(arg1)"].iter().fold(glue, |glue, object| {
        glue.replace(&format!("{object}."), &format!("unshadowed({object})."))
    });
    Ok(glue.replace("Reflect.get(getObject(arg0)", "Reflect.get(unshadowed(getObject(arg0))"))
}

fn translate(module: &Path) -> Result<String> {
    let features = ["bulk-memory", "sign-ext", "nontrapping-float-to-int", "mutable-globals"];
    let output = Command::new(env::var_os("WASM2JS").unwrap_or("wasm2js".into()))
        .args(["--emscripten", "-O2"])
        .args(features.map(|feature| format!("--enable-{feature}")))
        .arg(module)
        .output()
        .context("cannot run wasm2js; install binaryen, or name the program in WASM2JS")?;
    ensure!(output.status.success(), "wasm2js: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// The module travels inside the script: a file that pages could fetch would give Lopper away.
fn as_wasm(glue: &str, module: &[u8]) -> String {
    let decode =
        "Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (c) => c.charCodeAt(0))";
    let setup = format!("const text = \"{}\", bytes = {decode};", BASE64_STANDARD.encode(module));
    engine("wasm", &setup, glue)
}

fn as_javascript(glue: &str, translation: &str) -> Result<String> {
    // The glue notices that memory grew only by its old buffer being detached.
    let growth = "buffer = newBuffer;";
    ensure!(translation.contains(growth), "this wasm2js grows memory in an unknown way");
    let translation = translation.replace(growth, &format!("buffer.transfer(0); {growth}"));
    // Indentation is half of it, and every strict frame must parse it.
    let translation = translation.lines().map(str::trim_start).collect::<Vec<_>>().join("\n");
    let setup = format!(
        "{translation}
        const bytes = null, WebAssembly = {{
            Module: class {{}},
            Instance: class {{ constructor(_, imports) {{ this.exports = instantiate(imports); }} }},
        }};"
    );
    Ok(engine("js", &setup, glue))
}

/// A script that defines how to make an instance, for `content/port.js` to call.
fn engine(name: &str, setup: &str, glue: &str) -> String {
    format!(
        "void (globalThis.lopperEngine ??= function (unshadowed) {{\n{setup}\n{glue}
        wasm_bindgen.initSync({{ module: bytes }});
        return {{ ...wasm_bindgen, name: {name:?} }};\n}});\n"
    )
}

fn collect(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        if path.is_dir() {
            collect(&path, &format!("{name}/"), files)?;
        } else if !name.ends_with(".d.ts") {
            files.push((name, path));
        }
    }
    Ok(())
}
