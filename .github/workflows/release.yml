# Builds a release's files from a tag, as one artifact. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    # The oldest that GitHub has, since the toolchain's archive needs the glibc that it was built with.
    runs-on: ubuntu-22.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: The tag is the crates' version
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid -p vecadd | sed 's/.*[#@]//')"
      - name: Install the compiler that loads rustc_codegen_nvvm
        run: rustup toolchain install 1.63.0 --profile minimal --component rustc-dev,rust-src,llvm-tools-preview
      - run: .ci/run packages kernels toolchain_archive
      - uses: actions/upload-artifact@v4
        with:
          name: part-linux
          path: target/dist

  emulated:
    strategy:
      matrix:
        system: [arm, windows]
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      # Ubuntu forbids the namespace in which scripts/with-qemu would register qemu.
      - if: matrix.system == 'arm'
        run: sudo apt-get update && sudo apt-get install -y qemu-user-binfmt
      - run: .ci/run ${{ matrix.system }}
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.system }}
          path: target/dist

  gather:
    needs: [build, emulated]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          merge-multiple: true
      - run: sha256sum -- vecadd* >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: vecadd-${{ github.ref_name }}
          path: .
