# shellcheck shell=bash
# Sourced by the other scripts. Installs the system packages that are missing, tunes the code to
# this processor, and keeps the build outside the checkout.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

need() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need ca-certificates g++ make cmake libclang-dev libffi-dev
# pip fetches ONNX Runtime on the first run.
python3 -m pip --version >/dev/null 2>&1 || need python3-pip

export RUSTFLAGS=${RUSTFLAGS--C target-cpu=native}
# One build folder for each kind of processor, since tuned code does not run on another.
# shellcheck disable=SC2086
processor=$(rustc --print cfg $RUSTFLAGS | cksum | cut -d' ' -f1)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/storyworld
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/build/$processor}
