# shellcheck shell=bash
# What the toolchain's scripts share: where it lives, its pins, and how to call it.

toolchain=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
prefix=$(realpath -m "${VECADD_TOOLCHAIN_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/vecadd/toolchain}")

export HOST=x86_64-unknown-linux-gnu
export RUST_VERSION=1.63.0
export LLVM_VERSION=7.0.1
export NVCC_WHEEL=nvidia-cuda-nvcc-cu11==11.8.89

fail() {
  printf 'error: %s\n' "$1" >&2
  [ $# -lt 2 ] || printf '  %s\n' "${@:2}" >&2
  exit "${FAILURE_STATUS:-1}"
}

# As fail, for the user's own mistake.
refuse() { FAILURE_STATUS=2 fail "$@"; }

require_programs() {
  local program missing=()
  for program; do command -v "$program" >/dev/null || missing+=("$program"); done
  [ ${#missing[@]} -eq 0 ] || fail "the kernel toolchain needs: ${missing[*]}" \
    "install them, and run this again"
}

# Identifies the back end's sources, so that a change to them redoes its build.
back_end_key() {
  (cd "$toolchain" && LC_ALL=C && cat patches/*.{patch,rs} builder/{Cargo.*,rustc-dispatch,src/*.rs}) |
    sha256sum | cut -c1-16
}

# Identifies all that a toolchain is built from. A finished one has this in its file `version`.
toolchain_version() {
  { back_end_key && echo "$RUST_VERSION $NVCC_WHEEL" && cat "$toolchain/kernels.lock"; } |
    sha256sum | cut -c1-16
}

is_ready() { [ "$(cat "$prefix/version" 2>/dev/null)" = "$(toolchain_version)" ]; }

# lock_prefix --shared|--exclusive [--nonblock]: compilers share the folder, and a set-up has it alone.
lock_prefix() {
  exec 9>>"$prefix/lock"
  flock --nonblock "$1" 9 || { [ $# -eq 1 ] && echo "waiting for another build in $prefix" >&2 && flock "$1" 9; }
}

# Prints the components of the rustup toolchain at $1 that the back end needs and that it lacks.
missing_components() {
  local component file lib=lib/rustlib/$HOST/lib
  while read -r component file; do
    compgen -G "$1/$file" >/dev/null || echo "$component"
  done <<LIST
cargo bin/cargo
rust-std $lib/libstd-*.rlib
rustc-dev $lib/librustc_middle-*
rust-src lib/rustlib/src/rust/library/core/Cargo.toml
llvm-tools-preview $lib/libLLVM*
LIST
}

# Cargo 1.63 has no sparse index and no version 4 lock file, so today's cargo fetches for it.
vendor() {
  rm -rf .cargo
  CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback \
    cargo vendor -q --versioned-dirs "$@" vendor >/dev/null
  sed -i 's/^version = 4$/version = 3/' Cargo.lock
  mkdir .cargo
  printf '[source.crates-io]\nreplace-with = "vendor"\n[source.vendor]\ndirectory = "vendor"\n' \
    >.cargo/config.toml
}

# old_rust [NAME=VALUE...] COMMAND...: runs with Rust 1.63 and none of the caller's build settings.
old_rust() {
  env -i HOME="$HOME" PATH="$prefix/rust/bin:$PATH" CARGO_HOME="$prefix/cargo-home" \
    CARGO_NET_OFFLINE=true RUSTC_BOOTSTRAP=1 CUDA_PATH="$prefix/cuda" \
    LLVM_CONFIG="$prefix/llvm/bin/llvm-config" "$@"
}

# write_manifests [FEATURE...]: makes crates of ./{macros,device,kernels}/src. Their own manifests
# are for today's cargo, and the GPU's build has the same dependencies whatever the kernels are.
write_manifests() {
  local feature
  cat >macros/Cargo.toml <<TOML
[package]
name = "vecadd-macros"
version = "0.1.0"
edition = "2021"
[lib]
proc-macro = true
[dependencies]
md5 = "0.7"
proc-macro2 = "1"
quote = "1"
syn = { version = "2", features = ["full"] }
TOML
  cat >device/Cargo.toml <<TOML
[package]
name = "vecadd-device"
version = "0.1.0"
edition = "2021"
[dependencies]
cuda_std = { version = "=0.2.2", optional = true }
vecadd-macros = { path = "../macros" }
[features]
sm_52 = ["cuda_std"]
sm_60 = ["sm_52"]
sm_80 = ["sm_60"]
sm_90 = ["sm_80"]
TOML
  cat >kernels/Cargo.toml <<TOML
[package]
name = "kernels"
version = "0.1.0"
edition = "2021"
rust-version = "$RUST_VERSION"
[lib]
crate-type = ["cdylib", "rlib"]
[dependencies]
cuda_std = "=0.2.2"
vecadd-device = { path = "../device" }
[patch.crates-io]
cuda_std = { path = "../../../patched/cuda_std-0.2.2" }
# Several units would be joined in the order of their hashes, which depend on this folder's path.
[profile.release.package]
kernels.codegen-units = 1
vecadd-device.codegen-units = 1
[workspace]
[features]
TOML
  for feature; do echo "$feature = []"; done >>kernels/Cargo.toml
  cp --no-preserve=mode "$toolchain/kernels.lock" kernels/Cargo.lock
}

# compile_kernels SOURCES TARGET FEATURES OUT: compiles SOURCES/kernels, with SOURCES/{macros,device}, through
# cuda_builder. Each target has its own stage, or `core` would be rebuilt at every change of target.
compile_kernels() (
  local crate features
  mkdir -p "$prefix/stage/$2"/{macros,device,kernels}
  cd "$prefix/stage/$2" || exit
  exec 8>>lock
  flock --nonblock 8 || { echo "waiting for another project's kernels to compile for $2, in $prefix" && flock 8; }
  for crate in macros device kernels; do
    # A copy has new times, which is what makes cargo compile it.
    diff -rq "$1/$crate" $crate/src >/dev/null 2>&1 || { rm -rf $crate/src && cp -r "$1/$crate" $crate/src; }
  done
  IFS=, read -ra features <<<"$3"
  write_manifests "${features[@]}"
  old_rust RUSTC="$prefix/rustc-dispatch" \
    LD_LIBRARY_PATH="$prefix/builder/target/debug/deps:$prefix/sysroot/lib:$prefix/cuda/nvvm/lib64" \
    "$prefix/builder/target/debug/ptx-builder" "$PWD/kernels" "$2" "$3,vecadd-device/$2" "$4" >/dev/null
  # The fingerprint would not notice a change to such a file.
  if tr ' ' '\n' <kernels/target/nvptx64-nvidia-cuda/release/kernels.d | grep -vF "$prefix/" >&2; then
    fail "the kernels include the file above, which is not under their src/"
  fi
)
