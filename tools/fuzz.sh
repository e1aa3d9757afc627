#!/usr/bin/env bash
# Fuzzes the parsers under ASan and UBSan, in build-fuzz/. Usage: tools/fuzz.sh [SECONDS]
set -euo pipefail
cd "$(dirname "$0")/.."

PMSIM_BUILD_DIR=build-fuzz/seeds tools/build.sh pmsim_tests -DPMSIM_CUDA=OFF \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=16
tools/install-packages.sh clang-22 libclang-rt-22-dev libomp-22-dev
CC=clang-22 CXX=clang++-22 cmake -S . -B build-fuzz -G Ninja --log-level=WARNING \
  -DCMAKE_BUILD_TYPE=RelWithDebInfo -DPMSIM_CUDA=OFF -DPMSIM_SANITIZE=ON -DPMSIM_FUZZ=ON
cmake --build build-fuzz --target reader_fuzzer config_fuzzer

# The seeds are the small files that the tests write, and the example configs.
mkdir -p build-fuzz/{reader,config}_corpus
PMSIM_KEEP_FILES=$PWD/build-fuzz/reader_corpus \
  build-fuzz/seeds/pmsim_tests --gtest_brief=1 \
  --gtest_filter='Abin.*:OtherFormats.*:Formats.*:Gadget.*:TextTable.*'
cp config/*.yaml build-fuzz/config_corpus

cd build-fuzz
printf '%s\n' reader config | xargs -P 2 -I {} env OMP_NUM_THREADS=1 \
  ./{}_fuzzer {}_corpus -max_total_time="${1:-600}" -max_len=2048 -malloc_limit_mb=64 -verbosity=0 \
  -print_funcs=0 -print_final_stats=1
