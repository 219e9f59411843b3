# shellcheck shell=bash
# Set-up that the scripts share. Sourcing it moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the named Debian packages that are missing.
install_packages() {
  local missing=() package sudo=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Make sure that you have the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing with apt: ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs Python packages into .venv; takes pip's arguments.
install_python_packages() {
  install_packages python3-venv
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  echo "Installing into .venv with pip: $*"
  .venv/bin/pip install --quiet --disable-pip-version-check "$@"
}

configure() {
  install_packages g++ cmake ninja-build pkg-config libbenchmark-dev libcli11-dev libdeflate-dev \
    libfmt-dev libglm-dev libgmock-dev libgtest-dev libopenexr-dev libpng-dev libstb-dev libtbb-dev \
    libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev libarchive-dev libassimp-dev libdraco-dev \
    libmeshoptimizer-dev libturbojpeg0-dev libwebp-dev
  cmake --preset "$1" --log-level=NOTICE >/dev/null
}

# Builds a preset: all of it, or the targets that follow its name.
build() {
  configure "$1"
  cmake --build --preset "$1" --parallel "$(nproc)" ${2:+--target "${@:2}"}
}

built_with_cuda() {
  grep -q /cuda_device.cpp build/compile_commands.json
}

advise_on_toolkit() {
  if nvidia-smi -L 2>/dev/null | grep -q GPU && ! built_with_cuda; then
    cat <<'ADVICE'

This machine has an NVIDIA GPU, but the build found no CUDA Toolkit 12.4 or later, so it uses only
the CPU. Install the toolkit from https://developer.nvidia.com/cuda-downloads, delete the folder
build, and run this command again.
ADVICE
  fi
}
