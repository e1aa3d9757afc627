#!/usr/bin/env bash
# Compiles the SIMD sources for aarch64. They may fail only as they are inlined, so this optimises.
# tools/test.sh installs the libraries, whose headers suit any processor.
set -euo pipefail
cd "$(dirname "$0")/.."

[[ $(uname -m) != aarch64 ]] || exit 0
tools/install-packages.sh g++-aarch64-linux-gnu

printf '%s\n' src/cpu/{adaptive/near_pair_summer,direct/pair_tiles,fft/pencil_convolver,fft/plane_transform,pm/sweeper}.cpp |
  xargs -P "$(nproc)" -I {} aarch64-linux-gnu-g++ -std=c++20 -O1 -fopenmp -Wall -Wextra -Wno-psabi \
    -Werror -Isrc -idirafter /usr/include -c {} -o /dev/null
