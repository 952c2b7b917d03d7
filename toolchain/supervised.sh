# shellcheck shell=bash
# Lets a signal end a script with all that it has started.
# shellcheck disable=SC2154 # the script has sourced common.sh

# supervised COMMAND...: runs it in a process group of its own, which a signal to this script ends.
#
# The vecadd command sets VECADD_SCRIPTS_ARE_TEMPORARY, and holds standard input open. When that closes,
# vecadd has been killed, and so the scripts' folder is left for us to remove.
supervised() {
  local job='' watcher='' status=0
  trap 'stop_job 129' HUP
  trap 'stop_job 130' INT
  trap 'stop_job 143' TERM
  set -m
  (trap 'exit 143' TERM PIPE && "$@") </dev/null &
  job=$!
  set +m
  if [ -n "${VECADD_SCRIPTS_ARE_TEMPORARY:-}" ]; then
    { read -r || kill $$; } <&0 >/dev/null 2>&1 &
    watcher=$!
  fi
  wait "$job" || status=$?
  [ -z "$watcher" ] || kill "$watcher"
  exit "$status"
}

stop_job() {
  trap '' HUP INT TERM PIPE
  set +e
  kill -- "-${job:-$!}" ${watcher:+"$watcher"} 2>/dev/null
  wait
  [ -z "${VECADD_SCRIPTS_ARE_TEMPORARY:-}" ] || rm -rf "$toolchain"
  exit "$1"
}
