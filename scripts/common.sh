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

# Only the modules that are used get compiled, and once: the tests start Python many times.
unset PYTHONDONTWRITEBYTECODE

# Installs Python packages into .venv; takes pip's arguments.
install_python_packages() {
  install_packages python3-venv
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  echo "Installing into .venv with pip: $*"
  .venv/bin/pip install --quiet --no-compile --disable-pip-version-check "$@"
}

# With the cache, a wheel's build reuses what the default one has compiled.
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
export CCACHE_BASEDIR=$PWD CCACHE_DEPEND=1

install_build_packages() {
  local packages
  mapfile -t packages <cmake/debian-packages.txt
  install_packages "${packages[@]}" ccache libgmock-dev libgtest-dev
}

# Takes a preset, and further arguments for CMake.
configure() {
  install_build_packages
  if [[ $1 == sanitize ]]; then
    # Clang's sanitized code runs twice as fast as GCC's.
    install_packages clang-22 libclang-rt-22-dev llvm-22
  fi
  cmake --preset "$@" --log-level=NOTICE >/dev/null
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
