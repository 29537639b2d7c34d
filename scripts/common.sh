# shellcheck shell=bash
# What the scripts share. Sourcing it sets `root`, the top of the checkout.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

# The tests and the generated docs know nothing of the plugins that a developer has installed.
export HEADRACE_PLUGIN_PATH=

install_packages() { "$root/scripts/install-packages" "$@"; }

# build_folder PRESET prints the folder that CMakePresets.json gives the preset.
build_folder() {
  if [[ $1 == release ]]; then echo "$root/build"; else echo "$root/build-$1"; fi
}

# configure PRESET [--tests] [--canvas] turns those on when asked, and never turns them off again.
# They change no flags of the engine, so every script can share one build folder.
configure() {
  local preset=$1 part purposes=(engine) options=() log
  for part in tests canvas; do
    if [[ " $* " == *" --$part "* ]] ||
      grep -qsx "HEADRACE_${part^^}:BOOL=ON" "$(build_folder "$preset")/CMakeCache.txt"; then
      purposes+=("$part")
      options+=("-DHEADRACE_${part^^}=ON")
    else
      options+=("-DHEADRACE_${part^^}=OFF")
    fi
  done
  install_packages "${purposes[@]}"
  if ! log=$(cmake -S "$root" --preset "$preset" "${options[@]}" 2>&1); then
    echo "$log" >&2
    return 1
  fi
}

# compile PRESET [TARGET]... builds the targets, or else everything.
compile() {
  local preset=$1
  shift
  cmake --build "$(build_folder "$preset")" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    ${1:+--target} "$@" >&2
}

# make_venv FOLDER REQUIREMENTS... makes a virtual environment, unless it is up to date.
make_venv() {
  local folder=$1 python wanted file options=()
  shift
  python=python$(<"$root/.python-version")
  wanted=$(echo "$folder" && "$python" --version && cat "$@")
  [[ $(cat "$folder/installed" 2>/dev/null) != "$wanted" ]] || return 0
  echo "Installing Python packages in $folder" >&2
  for file in "$@"; do options+=(--requirement "$file"); done
  "$python" -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "${options[@]}" >&2
  echo "$wanted" >"$folder/installed"
}
