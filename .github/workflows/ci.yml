# Tests on each system, and builds each platform's packages. `.ci/run` does more, on Linux alone.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - if: runner.os != 'Windows'
        run: cargo test --locked --workspace
      # Most tests use `sh`. These crates' do not, and the script covers the binary.
      - if: runner.os == 'Windows'
        shell: bash
        run: |
          cargo test --locked --package hookgate-core --package hookgate-shell
          cargo build --locked --package hookgate-cli
          python scripts/windows/smoke.py target/debug/hookgate.exe

  packages:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python scripts/release
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.os }}
          path: target/dist
