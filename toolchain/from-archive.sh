# shellcheck shell=bash
# Installs the toolchain from what `pack` made. A toolchain that is there stays until the new one works.
# shellcheck disable=SC2154 # setup has sourced common.sh, and read its arguments

check_archive() {
  local found
  if [[ $archive == *://* ]]; then
    require_programs curl
    echo "downloading $archive"
    download "$archive" "$TMPDIR/archive" || fail "$archive could not be downloaded"
    archive=$TMPDIR/archive
  fi
  [[ -f $archive && -r $archive ]] || refuse "$archive is not a file that can be read"
  found=$(sha256sum <"$archive" | cut -d' ' -f1)
  [ "$found" = "${checksum,,}" ] || refuse "the archive's SHA-256 is $found, not $checksum" \
    "fetch it again, and compare the checksum with its maker's"
  found=$(tar xzOf "$archive" --occurrence version 2>/dev/null) ||
    refuse "that file is not an archive of the kernel toolchain" "vecadd toolchain pack makes one"
  [ "$found" = "$(toolchain_version)" ] || refuse "the archive is for another version of vecadd" \
    "it holds toolchain $found, and this vecadd needs $(toolchain_version)"
}

unpack() { tar xzf "$archive" --no-same-owner --anchored --exclude version; }

# Moves all that is installed into previous/. NVIDIA's files stay as well, which saves fetching them.
set_aside() {
  local name
  mkdir previous
  for name in version *; do
    [[ ! -e $name || $name =~ ^(lock|logs|tmp|previous)$ ]] || mv "$name" previous
  done
  mkdir "done"
  [ ! -e previous/done/libnvvm ] || { cp -al previous/cuda . && cp previous/done/libnvvm "done"; }
}

# Ends what set_aside began, even if its set-up was killed: the old toolchain goes, or it comes back.
settle_previous() {
  local name
  [ -d previous ] || return 0
  if [ -e version ]; then mv previous "$TMPDIR" && return; fi
  # `version` comes last, as it says that all is there.
  for name in previous/[!v]* previous/version; do
    [ ! -e "$name" ] || { rm -rf "${name#*/}" && mv "$name" .; }
  done
  rmdir previous
}

install_from_archive() {
  require_programs gzip
  check_archive
  if is_ready && is_done unpack "${checksum,,}"; then return; fi
  echo "kernel toolchain: $prefix (1.1 GB)"
  set_aside
  step unpack "${checksum,,}" "10 s" "unpacking the archive"
  step libnvvm "$NVCC_WHEEL" "10 s" "fetching libNVVM and ptxas"
  finish
}
