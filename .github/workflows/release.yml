name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # Ubuntu 22.04 has an older glibc than Debian 12 and Raspberry Pi OS, so its build runs there.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - name: Install the build tools
        run: |
          rustup update stable --no-self-update
          rustup target add wasm32-unknown-unknown
          npm install --global binaryen@121
          case $RUNNER_OS in
            Linux) sudo apt-get update && sudo apt-get install -y cmake clang libclang-dev ;;
            Windows) echo "WASM2JS=$(npm prefix --global)\\wasm2js.cmd" >>"$GITHUB_ENV" ;;
          esac
      - run: scripts/release.sh
      - name: Register and unregister the packed program
        run: |
          mkdir unpacked && tar -xzf dist/*.tar.gz -C unpacked --strip-components=1
          unpacked/lopper setup --browser firefox
          unpacked/lopper uninstall
      - name: Keep one pair of store packages
        if: matrix.os != 'ubuntu-22.04'
        run: rm dist/*.zip
      - name: Sign the Firefox add-on
        if: matrix.os == 'ubuntu-22.04' && github.ref_type == 'tag'
        env:
          LOPPER: unpacked/lopper
          WEB_EXT_API_KEY: ${{ secrets.AMO_JWT_ISSUER }}
          WEB_EXT_API_SECRET: ${{ secrets.AMO_JWT_SECRET }}
        run: if [[ -n $WEB_EXT_API_KEY ]]; then scripts/sign-firefox.sh; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- * >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes --repo "$GITHUB_REPOSITORY" -- *
        env:
          GH_TOKEN: ${{ github.token }}
