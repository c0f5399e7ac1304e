# A tag such as v0.1.0 builds, tries and publishes a release. Started by hand, it does all but publish.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  build:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The containers have glibc 2.28, so what they build runs on older clusters too.
          - target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
          - target: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
          - target: x86_64-apple-darwin
            runner: macos-15-intel
          - target: aarch64-apple-darwin
            runner: macos-15
          - target: x86_64-pc-windows-msvc
            runner: windows-2025
          - target: aarch64-pc-windows-msvc
            runner: windows-11-arm
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    env:
      CARGO_BUILD_TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: ${{ matrix.container }}
        name: Set up the container
        run: |
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp313-cp313/bin >>"$GITHUB_PATH"
      - if: ${{ runner.os == 'Windows' }}
        name: Need no C runtime on the user's machine
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >>"$GITHUB_ENV"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$CARGO_BUILD_TARGET"

      - name: Build and try the program
        env:
          PROGRAM: kusari${{ runner.os == 'Windows' && '.exe' || '' }}
          FORMAT: ${{ runner.os == 'Windows' && 'zip' || 'gztar' }}
        run: |
          cargo build --release --locked --package kusari-cli
          name=kusari-$CARGO_BUILD_TARGET
          mkdir "$name" dist
          cp "target/$CARGO_BUILD_TARGET/release/$PROGRAM" README*.md CHANGELOG.md LICENSE-* "$name"
          cp -R docs "$name"
          bash .ci/smoke "$name/$PROGRAM"
          python -c 'import shutil, sys; shutil.make_archive(*sys.argv[1:])' "dist/$name" "$FORMAT" . "$name"

      - name: Build and try the wheel
        run: |
          python -m pip install "maturin>=1.9,<2"
          maturin build --release --locked --out dist
          python -m pip install --only-binary :all: dist/*.whl
          bash .ci/smoke "$(command -v kusari)"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  source:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: ${{ github.ref_type == 'tag' }}
        name: Check that the tag names this version
        run: grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Install from git, the crates and the sdist
        run: bash .ci/install
      - run: pipx run --spec "maturin>=1.9,<2" maturin sdist --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist
          if-no-files-found: error

  publish:
    if: ${{ github.event_name == 'push' }}
    needs: [build, source]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Attach the files to a release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum kusari-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" kusari-* SHA256SUMS --verify-tag --title "kusari ${GITHUB_REF_NAME#v}" \
            --notes "[What is in this version](https://github.com/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md)"
