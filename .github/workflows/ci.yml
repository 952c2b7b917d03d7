name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ordinary:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the compiler that loads rustc_codegen_nvvm
        run: rustup toolchain install 1.63.0 --profile minimal --component rustc-dev,rust-src,llvm-tools-preview
      - run: .ci/run

  windows:
    runs-on: windows-2022
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --locked

  gpu:
    # This only saves runner time: a fork's pull request can change this file. What keeps its code off our
    # machines is the repository's setting that all outside contributors' workflows need approval.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: scripts/gpu-tests
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: check
          path: target/gpu-tests/check.xml
