#!/usr/bin/env bash
# Installs what is missing, builds Lopper, fetches a model, and has the agent book a table on a
# bundled page. Your own browser and Lopper's settings are left alone.
set -euo pipefail
cd "$(dirname "$0")/.."
goal='Book a table for Friday with the name "Ann Lee" and the email ann@example.com'

source scripts/prepare.sh
cargo build --release --locked -p lopper

export LOPPER_HOME
LOPPER_HOME=$(mktemp -d)
started=()
finish() {
    [ ${#started[@]} = 0 ] || kill "${started[@]}" 2>/dev/null || true
    wait
    rm -rf "$LOPPER_HOME"
}
trap finish EXIT

if [ -z "${LOPPER_MODEL:-}" ] && ! lopper model get qwen2.5-3b; then
    echo "Qwen 2.5 3B could not be downloaded. This demo goes on with SmolLM2 360M, a much smaller model."
    need_model 360M q8_0
    export LOPPER_MODEL=$LOPPER_TEST_MODELS/smollm2-360M-q8_0.gguf
fi

# Starts a command, and reads the first line that it prints into `line`.
start() {
    local output=$LOPPER_HOME/output${#started[@]}
    : >"$output"
    "$@" >"$output" &
    started+=($!)
    until read -r line <"$output"; do
        kill -0 $! 2>/dev/null || exit 1
        sleep 0.1
    done
}

start python3 examples/demo/serve.py
page=$line
hidden=
[[ $OSTYPE == linux* && -z ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]] && hidden=--headless
start lopper launch $hidden

show() {
    printf '\n$ lopper'
    for word in "$@"; do [[ $word == *' '* ]] && printf " '%s'" "$word" || printf ' %s' "$word"; done
    echo
    lopper "$@"
}
show allow 127.0.0.1
show open "$page"
show run "$goal" --yes
show snapshot
[ -n "$hidden" ] || sleep 5

cat <<END

To use your own browser:
  cargo install --locked --path native-host   # or copy target/release/lopper onto your PATH
  lopper setup
END
[ -z "${LOPPER_MODEL:-}" ] || echo "  lopper model use $LOPPER_MODEL"
