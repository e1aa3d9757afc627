#!/usr/bin/env bash
# Installs what is missing and builds one target, by default the program, in build/.
# Usage: [PMSIM_BUILD_DIR=FOLDER] tools/build.sh [TARGET [CMAKE OPTIONS...]]
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh g++ cmake ninja-build pkgconf libboost-dev libcli11-dev libfftw3-dev \
  libfmt-dev libgmock-dev libgtest-dev libhdf5-dev libhwy-dev libpng-dev librandom123-dev \
  libstb-dev libxxhash-dev libyaml-cpp-dev

folder=${PMSIM_BUILD_DIR:-build}
[[ -e $folder/CMakeCache.txt ]] || export CMAKE_GENERATOR=Ninja
# One kind of GPU compiles in a fifth of the time. A login node has none, and gets the usual ones.
cmake -S . -B "$folder" --log-level=WARNING -DPMSIM_OWN_GPUS=ON "${@:2}"
cmake --build "$folder" --parallel "$(nproc)" --target "${1:-pmsim}"
