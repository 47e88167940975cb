#!/usr/bin/env bash
# Has Mozilla sign the extension as an unlisted add-on, which release Firefox then keeps.
# Mozilla signs each version once, and only for the account that owns the add-on's id.
set -euo pipefail
keys="from https://addons.mozilla.org/developers/addon/api/key/"
: "${WEB_EXT_API_KEY:?set it to the JWT issuer $keys}"
: "${WEB_EXT_API_SECRET:?set it to the JWT secret $keys}"
dist=${1:-dist}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
"${LOPPER:-lopper}" pack "$stage" >/dev/null
unzip -q "$stage"/lopper-*-firefox.zip -d "$stage/extension"
# The content script is compiled, so Mozilla asks for its source.
git -C "$(dirname "$0")/.." archive --format=zip --output="$stage/source.zip" HEAD
npx --yes web-ext@10 sign --channel=unlisted --source-dir="$stage/extension" \
    --upload-source-code="$stage/source.zip" --artifacts-dir="$dist"
