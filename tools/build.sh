#!/usr/bin/env bash
# Installs what is missing and builds one target, by default the program, in build/.
# Usage: tools/build.sh [TARGET [CMAKE OPTIONS...]]
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh g++ cmake ninja-build pkgconf libboost-dev libcli11-dev libfftw3-dev \
  libfmt-dev libgmock-dev libgtest-dev libhdf5-dev libhwy-dev libpng-dev librandom123-dev \
  libstb-dev libxxhash-dev libyaml-cpp-dev

[[ -e build/CMakeCache.txt ]] || export CMAKE_GENERATOR=Ninja
# One kind of GPU compiles in a fifth of the time. Without one, take PTX, which runs on any.
if nvidia-smi -L >/dev/null 2>&1; then gpus=native; else gpus=75-virtual; fi
export CUDAARCHS=${CUDAARCHS:-$gpus}
cmake -S . -B build --log-level=WARNING "${@:2}"
cmake --build build --parallel "$(nproc)" --target "${1:-pmsim}"
