# shellcheck shell=bash
# Builds the toolchain. The compiler's own libraries come from rustup, or else are built from source.
# shellcheck disable=SC2119,SC2154,SC2164 # some arguments are optional, and setup has common.sh and -e

RUST_SOURCE_SHA256=1f9580295642ef5da7e475a8da2397d65153d3f2cb92849dbd08ed0effca99d0
DEBIAN_SOURCE_SHA256=ad79e62b57ab06516595da2513369b0285b6e2bde1331c00a4197f492f7fad3d
RUSTUP_COMMAND="rustup toolchain install $RUST_VERSION -c rustc-dev -c rust-src -c llvm-tools-preview"

# Prints the sysroot of a rustup toolchain that can build the back end, if one is installed.
rustup_sysroot() {
  local root lacking
  root=$(RUSTUP_AUTO_INSTALL=0 rustup run "$RUST_VERSION" rustc --print sysroot 2>/dev/null) || return 0
  lacking=$(missing_components "$root" | xargs)
  if [ -z "$lacking" ]; then
    echo "$root"
  else
    echo "rustup's Rust $RUST_VERSION lacks $lacking, so the compiler is built from source." >&2
    echo "  To save that time: rustup component add --toolchain $RUST_VERSION $lacking" >&2
  fi
}

# Prints where the compiler's source may be, best first.
source_addresses() {
  local server=${RUSTUP_DIST_SERVER:-https://static.rust-lang.org} package
  [ -z "${VECADD_RUSTC_SOURCE:-}" ] || echo "$VECADD_RUSTC_SOURCE"
  echo "${server%/}/dist/rustc-$RUST_VERSION-src.tar.gz"
  # Debian 12 has this version, and its mirror may be all that a machine can reach.
  package=$(apt-get download --print-uris rust-src 2>/dev/null | cut -d"'" -f2) || true
  [[ $package != http* ]] || echo "${package%/*}/rustc_$RUST_VERSION+dfsg1.orig.tar.xz"
}

source_from() {
  download "$1" "$TMPDIR/source" || return
  case $(sha256sum <"$TMPDIR/source") in
    "$RUST_SOURCE_SHA256"* | "$DEBIAN_SOURCE_SHA256"*) ;;
    *) echo "its SHA-256 is not that of Rust $RUST_VERSION's source" >&2 && return 1 ;;
  esac
  rm -rf "$TMPDIR/rustc" && mkdir "$TMPDIR/rustc" &&
    tar xf "$TMPDIR/source" -C "$TMPDIR/rustc" --no-same-owner --strip-components=1 \
      --wildcards --no-wildcards-match-slash '*/compiler' '*/library' '*/Cargo.lock'
}

fetch_source() {
  local addresses address why tried=()
  mapfile -t addresses < <(source_addresses)
  for address in "${addresses[@]}"; do
    echo "downloading the compiler's source from $address"
    if why=$(source_from "$address" 2>&1); then return; fi
    tried+=("$address: ${why%%$'\n'*}")
  done
  fail "the source of Rust $RUST_VERSION could not be fetched from any of these" "${tried[@]}" \
    "name a mirror in RUSTUP_DIST_SERVER, or the archive's address in VECADD_RUSTC_SOURCE" \
    "or do without the source: $RUSTUP_COMMAND"
}

llvm() {
  rm -rf llvm
  micromamba create -q -y -p "$prefix/llvm" -c conda-forge "llvmdev=$LLVM_VERSION" zlib
}

# `rust` is the stock compiler, and `sysroot` the one that can load a back end.
compiler() {
  rm -rf rust sysroot rustc done/{rustc_dev,back_end}
  if [ -n "$from_rustup" ]; then
    ln -s "$from_rustup" rust
    ln -s "$from_rustup" sysroot
  else
    micromamba create -q -y -p "$prefix/rust" -c conda-forge --no-deps \
      "rust=$RUST_VERSION" "rust-std-$HOST=$RUST_VERSION"
    mv "$TMPDIR/rustc" rustc
    for root in rust sysroot; do # -Zbuild-std reads the library's source from the sysroot
      mkdir -p $root/lib/rustlib/src/rust
      cp -r rustc/library rustc/Cargo.lock $root/lib/rustlib/src/rust
    done
  fi
  # A workspace for the standard library, so that its dependencies can be vendored.
  rm -rf std
  cp -r sysroot/lib/rustlib/src/rust std
  {
    printf '[workspace]\nmembers = ["library/std", "library/test"]\n'
    printf 'exclude = ["library/stdarch"]\n[patch.crates-io]\n'
    for crate in core alloc std; do
      echo "rustc-std-workspace-$crate = { path = 'library/rustc-std-workspace-$crate' }"
    done
  } >std/Cargo.toml
}

# Stands in for rustup's rustc-dev. The version string must equal the stock compiler's, so that
# each loads what the other built. At opt-level 0 it would take 7 minutes to compile `core`.
rustc_dev() {
  cd rustc
  printf '[workspace]\nmembers = ["compiler/rustc"]\nexclude = ["library"]\n' >Cargo.toml
  # Each further unit repeats some work, so there are no more than the cores need.
  printf '[profile.release]\nopt-level = "s"\ncodegen-units = %d\n' $((($(nproc) + 1) / 2)) >>Cargo.toml
  vendor
  old_rust CFG_RELEASE="$RUST_VERSION" CFG_RELEASE_CHANNEL=stable \
    CFG_VERSION="$(../rust/bin/rustc -V | cut -d' ' -f2-)" \
    CFG_COMPILER_HOST_TRIPLE="$HOST" RUSTC_INSTALL_BINDIR=bin \
    RUSTFLAGS="-Cprefer-dynamic -Zforce-unstable-if-unmarked -Csymbol-mangling-version=v0 --cap-lints allow" \
    cargo build --release -p rustc-main --target "$HOST" --features max_level_info
  local lib=../sysroot/lib/rustlib/$HOST/lib built=target/$HOST/release
  mkdir -p ../sysroot/bin "$lib"
  cp ../rust/lib/rustlib/"$HOST"/lib/*.{rlib,so} "$built"/deps/*.{rlib,so} target/release/deps/*.so "$lib"
  cp ../rust/lib/libstd-*.so "$built"/deps/librustc_driver*.so ../sysroot/lib
  cp "$built/rustc-main" ../sysroot/bin/rustc
  rm -rf target
}

patch_crates() {
  local file crate archives
  mkdir patched
  for file in "$toolchain"/patches/*.patch; do
    crate=$(basename "$file" .patch)
    cargo info -q "${crate%-*}@${crate##*-}" >/dev/null # downloads it
    archives=("${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"$crate".crate)
    tar xf "${archives[0]}" -C patched
    find "patched/$crate" \( -name '*.rs' -o -name '*.toml' \) -exec sed -i 's/\r$//' {} +
    patch -s -p1 -d "patched/$crate" <"$file"
  done
  cp "$toolchain"/patches/*.rs patched/rustc_codegen_nvvm-*/src
}

back_end() {
  rm -rf patched builder done/dependencies
  patch_crates
  cp -r --no-preserve=mode "$toolchain/builder" .
  install -m 755 builder/rustc-dispatch .
  cd builder
  mv Cargo.toml.in Cargo.toml
  vendor
  old_rust RUSTFLAGS="--sysroot $prefix/sysroot --cap-lints allow" \
    LD_LIBRARY_PATH="$prefix/llvm/lib" cargo build
}

# Fetches the crates that every GPU build uses, so that compiling needs no network.
dependencies() {
  rm -rf stage done/first_kernel
  mkdir -p stage/fetch/{macros,device,kernels}/src
  cd stage/fetch
  touch {macros,device,kernels}/src/lib.rs
  write_manifests
  cd kernels
  vendor -s "$prefix/std/Cargo.toml"
  mv vendor .cargo ../..
  rm -rf "$prefix/stage/fetch"
}

# build_with SYSROOT: that of rustup's toolchain, or an empty one to build the compiler from source.
build_with() {
  from_rustup=$1
  [ -n "$from_rustup" ] || is_done compiler "$RUST_VERSION " || fetch_source
  rm -f version done/unpack
  step llvm "$LLVM_VERSION" "20 s" "fetching LLVM $LLVM_VERSION"
  step libnvvm "$NVCC_WHEEL" "10 s" "fetching libNVVM and ptxas"
  step compiler "$RUST_VERSION $from_rustup" "1 min" "setting up Rust $RUST_VERSION${from_rustup:+ from rustup}"
  [ -n "$from_rustup" ] || step rustc_dev "$RUST_VERSION" "10 min" "building the compiler's libraries"
  step back_end "$(back_end_key) $RUST_VERSION $from_rustup" "2 min" "building rustc_codegen_nvvm and cuda_builder"
  step dependencies "$(toolchain_version) $from_rustup" "10 s" "fetching cuda_std's dependencies"
  finish
}

build_from_source() {
  local root status
  require_programs cargo micromamba g++ patch curl gzip
  echo "kernel toolchain: $prefix (5 GB)"
  root=$(rustup_sysroot)
  # A compiler that has been built already is kept.
  if [ -n "$root" ] && ! is_done rustc_dev "$RUST_VERSION"; then
    attempt build_with "$root"
    [ "$status" -ne 0 ] || return 0
    echo "rustup's Rust $RUST_VERSION did not work, so the compiler is built from source" >&2
  fi
  build_with ""
}
