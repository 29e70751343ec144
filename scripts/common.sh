# What the scripts share. Sourcing it changes to the top of the checkout.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# configure PRESET, into build/PRESET
configure() {
  cmake --preset "$1" --log-level=WARNING >/dev/null
}

# build PRESET [TARGET]...; a terminal shows progress, a log only what went wrong.
build() {
  configure "$1"
  local log=build/$1/build.log
  if [[ -t 1 ]]; then
    ninja -C "build/$1" "${@:2}"
  elif ! ninja -C "build/$1" "${@:2}" >"$log" 2>&1; then
    grep -v '^\[[0-9]*/' "$log" >&2
    return 1
  fi
}
