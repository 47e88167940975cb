#!/usr/bin/env bash
# Sets up, builds, and runs every test. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/prepare.sh --tests

# One profile and one set of features throughout, so that llama.cpp is built once.
cargo build --release --locked -p lopper --all-targets
cargo test --release --locked -p lopper -p lopper-protocol
cargo test --locked -p lopper-pruner
lopper model get encoder
pytest --numprocesses 2 --dist loadgroup "$@"
