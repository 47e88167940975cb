#!/usr/bin/env bash
# Lints the host's Rust for the other platforms, after a release build. No C or C++ is compiled and
# nothing is linked: this machine's bindings to llama.cpp stand in for theirs.
set -euo pipefail
cd "$(dirname "$0")/.."
targets=("$@")
[ $# -gt 0 ] || targets=(x86_64-pc-windows-msvc aarch64-apple-darwin aarch64-unknown-linux-gnu)

bindings=$PWD/target/cross-bindings
built=(target/release/build/llama-cpp-sys-2-*/out/bindings.rs)
mkdir -p "$bindings"
# Their assertions of sizes hold only here.
sed '/^#\[allow(clippy::unnecessary_operation/,/^};/d' "${built[0]}" >"$bindings/bindings.rs"

for target in "${targets[@]}"; do
    rustup target add "$target"
    mkdir -p "target/$target/release"
    ln -sfn ../../release/content "target/$target/release/content"
    cargo clippy --release --locked -p lopper --target "$target" \
        --config "target.$target.llama.rustc-env.OUT_DIR='$bindings'" \
        --config "target.$target.onig.rustc-cfg=[]" \
        --config "target.$target.ring_core_0_17_14_.rustc-cfg=[]" -- -D warnings
done
