# Builds a release's files from a tag, as one artifact. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  toolchain:
    runs-on: ubuntu-24.04
    # Debian 12, where the toolchain's set-up is tested. The archive needs the glibc that it was built with.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: The tag is the crates' version
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid -p vecadd | sed 's/.*[#@]//')"
      - run: |
          apt-get update && apt-get install -y python3-pip python3-venv
          git config --global --add safe.directory '*'
      - run: .ci/run kernels project toolchain_archive
      - uses: actions/upload-artifact@v4
        with:
          name: part-toolchain
          path: target/dist

  binaries:
    strategy:
      matrix:
        step: [packages, arm, windows]
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      # Ubuntu forbids the namespace in which scripts/with-qemu would register qemu.
      - if: matrix.step == 'arm'
        run: sudo apt-get update && sudo apt-get install -y qemu-user-binfmt
      - run: .ci/run ${{ matrix.step }}
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.step }}
          path: target/dist

  gather:
    needs: [toolchain, binaries]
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
