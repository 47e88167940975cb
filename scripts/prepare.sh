#!/usr/bin/env bash
# Installs what is missing to build and try Lopper; with --tests, also what the tests need.
# Source it: it puts the tools and the built binary on PATH. Tools go to .tools in the checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools
export LOPPER_TEST_MODELS=${LOPPER_TEST_MODELS:-$HOME/.cache/lopper-models}
export PATH=$root/target/release:$tools/python/bin:$tools/conda/bin:$tools/bin:$HOME/.cargo/bin:$PATH
export PYTHONPATH=$root/tests:$root/tests/acceptance:$root/examples${PYTHONPATH:+:$PYTHONPATH}

has() { command -v "$1" >/dev/null; }

# Each argument is a Debian package, after the command that shows it to be there and a colon.
need_packages() {
    local missing=() pair sudo=sudo
    for pair in "$@"; do has "${pair%%:*}" || missing+=("${pair#*:}"); done
    [ ${#missing[@]} = 0 ] && return
    has apt-get || { echo "Install these, then run this again: ${missing[*]}" >&2; return 1; }
    [ "$(id -u)" = 0 ] && sudo=
    $sudo apt-get update -q
    # shellcheck disable=SC2068  # An entry may name several packages.
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends ${missing[@]}
}

# Debian's binaryen 108 cannot translate the content script, and it has no geckodriver.
need_tool() {
    local command=$1 conda=$2
    shift 2
    has "$command" && return
    if has micromamba; then
        local verb=create
        [ -d "$tools/conda" ] && verb=install
        micromamba "$verb" -q -y -p "$tools/conda" -c conda-forge "$conda" && return
    fi
    "$@"
}

need_python() {
    cmp -s "$root/tests/requirements.txt" "$tools/python/installed.txt" && return
    python3 -c "import ensurepip" 2>/dev/null || need_packages python3-venv:python3-venv
    python3 -m venv "$tools/python"
    "$tools/python/bin/pip" install -q -r "$root/tests/requirements.txt"
    # Only for its copy of Qwen's vocabulary.
    "$tools/python/bin/pip" install -q --no-deps qwen-agent==0.0.34
    cp "$root/tests/requirements.txt" "$tools/python/installed.txt"
}

# need_model SIZE QUANTIZATION makes $LOPPER_TEST_MODELS/smollm2-SIZE-QUANTIZATION.gguf.
need_model() {
    local file=$LOPPER_TEST_MODELS/smollm2-$1-$2.gguf
    [ -f "$file" ] && return
    need_python
    mkdir -p "$LOPPER_TEST_MODELS"
    python "$root/scripts/smollm2_to_gguf.py" "$1" "$file.partial" "$2"
    mv "$file.partial" "$file"
}

has cargo || { echo "Install Rust from https://rustup.rs, then run this again." >&2; return 1; }
need_packages g++:g++ make:make cmake:cmake "clang:clang libclang-dev" python3:python3 npm:npm
rustup target list --installed | grep -q wasm32-unknown-unknown || rustup target add wasm32-unknown-unknown
need_tool wasm2js binaryen=121 npm install --global --prefix "$tools" binaryen@121
has firefox || has firefox-esr || need_packages "chromium:chromium fonts-liberation"

if [ "${1:-}" = --tests ]; then
    need_packages "chromium:chromium fonts-liberation" chromedriver:chromium-driver
    has firefox || need_packages firefox-esr:firefox-esr
    need_tool geckodriver geckodriver cargo install --locked --root "$tools" geckodriver
    need_python
    for folder in "$root" "$root/tests"; do
        [ ! -f "$folder/package.json" ] || npm --prefix "$folder" ci --no-audit --no-fund --loglevel=error
    done
    need_model 135M q8_0
    need_model 360M q8_0
fi
