#!/usr/bin/env bash
# Builds dist/lopper-VERSION-TARGET.tar.gz for this machine, and the two store packages.
set -euo pipefail
cd "$(dirname "$0")/.."
dist=${1:-dist}
target=$(rustc -vV | sed -n 's/^host: //p')
built=${CARGO_TARGET_DIR:-target}/release

flags=()
if [[ $target == *-linux-gnu ]]; then
    # A machine without a compiler often lacks libgomp. The linker takes the first library that it
    # finds, so a folder that holds only the static one puts it inside the program.
    mkdir -p "$built/static"
    cp "$(cc -print-file-name=libgomp.a)" "$built/static/"
    flags=(-L "native=$(cd "$built/static" && pwd)")
fi
cargo rustc --locked --release -p lopper --bin lopper -- ${flags[@]+"${flags[@]}"}

program=$built/lopper
[[ $target == *-windows-* ]] && program+=.exe
version=$("$program" --version | cut -d' ' -f2)
name=lopper-$version-$target
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$dist" "$stage/$name"
cp -R "$program" README.md LICENSE-* docs examples "$stage/$name/"
tar -C "$stage" -czf - "$name" >"$dist/$name.tar.gz"
echo "$dist/$name.tar.gz"
"$program" pack "$dist"
