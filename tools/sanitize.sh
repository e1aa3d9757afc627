#!/usr/bin/env bash
# Runs the CPU suite under ASan and UBSan, in build-sanitize/. This is also the build without CUDA.
# tools/test.sh installs the packages.
set -euo pipefail
cd "$(dirname "$0")/.."

cmake -S . -B build-sanitize -G Ninja --log-level=WARNING -DPMSIM_SANITIZE=ON -DPMSIM_CUDA=OFF \
  -DCMAKE_CXX_FLAGS_RELEASE='-O1 -g1'
cmake --build build-sanitize --parallel "$(nproc)"
# One long run would take as long here as all other tests, and reaches no code that they do not.
LSAN_OPTIONS=suppressions=$PWD/tests/leaks.supp:print_suppressions=0 \
  build-sanitize/pmsim_tests --gtest_brief=1 --gtest_filter='-*/gpu:*APlummerSphereKeeps*'
