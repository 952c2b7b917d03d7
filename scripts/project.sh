# shellcheck shell=bash
# Sourced by the scripts that test a project from `vecadd new`. They need the kernel toolchain, and
# `cargo build` to have run.
# shellcheck source=toolchain/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../toolchain/common.sh"
root=$(realpath "$toolchain/..")
built=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
(cd "$root" && cargo build -q --locked -p vecadd-fake-driver --target-dir "$built/dependent")
mkdir "$folder/driver"
cp "$built/dependent/debug/libvecadd_fake_driver.so" "$folder/driver/libcuda.so.1"
export CARGO_TARGET_DIR=$built/project PATH=$built/debug:$PATH VECADD=$root
log=$folder/log

# listing LANGUAGE N: the guide's Nth listing in that language.
listing() {
  awk -v start="\`\`\`$1" -v n="$2" '/^```/ { on = $0 == start && ++seen == n; next } on' "$root/docs/your-own-kernel.md"
}
passes() { "$@" >"$log" 2>&1 || fail "this failed: $*" "$(cat "$log")"; }
fails() { ! "$@" >"$log" 2>&1 || fail "this did not fail: $*" "$(cat "$log")"; }
says() { for text; do grep -qF -- "$text" "$log" || fail "it did not say: $text" "$(cat "$log")"; done; }
never_says() { ! grep -qF -- "$1" "$log" || fail "it said: $1" "$(cat "$log")"; }
no_toolchain() { VECADD_TOOLCHAIN_DIR=$folder/none "$@"; }
on_fake_gpu() { CUDA_VISIBLE_DEVICES=0 LD_LIBRARY_PATH=$folder/driver "$CARGO_TARGET_DIR/debug/demo"; }
follow() { passes bash -euc "$(listing sh "$1")"; }
export CUDA_VISIBLE_DEVICES=''
