# shellcheck shell=bash
# Sourced by the scripts that build for other systems. They run on x86-64 Linux, in the checkout.
# shellcheck disable=SC2034  # the scripts use these names

LINUX=x86_64-unknown-linux-gnu
ARM=aarch64-unknown-linux-gnu
WINDOWS=x86_64-pc-windows-gnu
MSVC=x86_64-pc-windows-msvc

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
root=$PWD
built=$(realpath -m "${CARGO_TARGET_DIR:-target}")

fail() {
  echo "error: $1" >&2
  exit 1
}

# require PROGRAM WHERE-FROM
require() { command -v "$1" >/dev/null || fail "$1 is missing. It comes from $2"; }

write_checksums() { (cd "$built/dist" && sha256sum -- vecadd-* >SHA256SUMS); }

# A user's kernels are compiled into the user's crate, which is mostly optimised.
test_optimised_on_cpu() { cargo test --locked --test on_cpu --config profile.test.package.vecadd.opt-level=3 "$@"; }

has_std_for() { [ -d "$(rustc --print target-libdir --target "$1")" ]; }

# Puts first in the PATH a copy of this Rust that also has, from conda-forge, std's source and std for MSVC.
use_fuller_rust() {
  local version copy
  version=$(rustc --version | cut -d' ' -f2)
  copy=$built/cross/rust-$version
  if [ ! -e "$copy/ready" ]; then
    require micromamba https://mamba.readthedocs.io
    rm -rf "$copy"
    micromamba create -q -y --no-deps -p "$copy" -c conda-forge "rust-src=$version" "rust-std-$MSVC=$version"
    cp -r "$(rustc --print sysroot)"/{bin,lib} "$copy"
    touch "$copy/ready"
  fi
  export PATH=$copy/bin:$PATH
}

use_rust_src() {
  [ -d "$(rustc --print sysroot)/lib/rustlib/src" ] || rustup component add rust-src >/dev/null 2>&1 || use_fuller_rust
}

# Lets cargo build for a target. Where no std can be had for it, that is built from its source.
use_target() {
  unset CARGO_UNSTABLE_BUILD_STD RUSTC_BOOTSTRAP
  if has_std_for "$1" || rustup target add "$1" >/dev/null 2>&1; then return; fi
  use_fuller_rust
  has_std_for "$1" || export CARGO_UNSTABLE_BUILD_STD=std RUSTC_BOOTSTRAP=1
}

# Sets `emulator` to the words that start a program of this target, and of its children too.
use_emulator() {
  case $1 in
    "$ARM")
      require qemu-aarch64 "Debian's qemu-user"
      emulator=("$root/scripts/with-qemu")
      ;;
    "$WINDOWS")
      require wine "Debian's wine and wine64"
      require x86_64-w64-mingw32-gcc "Debian's gcc-mingw-w64-x86-64"
      prepare_wine
      emulator=("$wine")
      ;;
    *) emulator=(env) ;;
  esac
}

prepare_wine() {
  export WINEPREFIX=$built/cross/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' LC_ALL=C.UTF-8
  # Debian's `wine` is a script that complains of the missing 32-bit half.
  wine=$(command -v /usr/lib/wine/wine64 || command -v wine)
  system_folder=$WINEPREFIX/drive_c/windows/system32
  mkdir -p "$WINEPREFIX"
  # Wine's own services start now. Started by a test, they would hold its pipes open.
  wineserver --persistent=120 2>/dev/null || true
  "$wine" wineboot >/dev/null 2>&1
  # Rust's std needs this library for its random numbers, and Wine 8 has only the older function.
  [ -e "$system_folder/bcryptprimitives.dll" ] ||
    x86_64-w64-mingw32-gcc -shared -o "$system_folder/bcryptprimitives.dll" -x c - -ladvapi32 <<'END'
unsigned char SystemFunction036(void *, unsigned long);
int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
END
}
