#!/usr/bin/env bash
# Runs the CPU suite under ASan and UBSan, in build-sanitize/. This is also the build without CUDA.
# tools/test.sh installs the packages.
set -euo pipefail
cd "$(dirname "$0")/.."

cmake -S . -B build-sanitize -G Ninja --log-level=WARNING -DPMSIM_SANITIZE=ON -DPMSIM_CUDA=OFF \
  -DCMAKE_CXX_FLAGS_RELEASE='-O1 -g1' -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32
cmake --build build-sanitize --parallel "$(nproc)" --target pmsim_tests

# These only go on for longer than other tests of the same code, and here would take most of the time.
long='*APlummerSphereKeeps*:*ALargeInputGets*:*SmallPerturbationsGrow*:*EachComponentIs*'
long+=':*FiftyRunsKilled*:*AWallLimitSaves*:*LayzerIrvine*:*AFastSystem*:*TheMeshFollows*'
long+=':Direct.EveryKernelMatches*:Direct.Reruns*:PmForce.EveryAssignment*:*KeepEnergyWhere*'
long+=':*EachTypeOfAGalaxy*:*FilesFromOtherCodesGetTheSame*:*AMergerResumes*:*AClusterFarOut*'
long+=':*TheBitsAreTheSameOnAny*:*MeshesOfAnyShape*:*ARerunAndAResumeGive*:*ForceErrorIsRecorded*'
long+=':*WhileItsMeshMoves*:*TheyAreSummedAndEnter*'
# ASan takes over dlopen, which then does not look beside the program.
export LD_LIBRARY_PATH=$PWD/build-sanitize${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# Small tests gain more from a process for each core than from threads.
export LSAN_OPTIONS=suppressions=$PWD/tests/leaks.supp:print_suppressions=0
export GTEST_TOTAL_SHARDS=12 OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
seq 0 $((GTEST_TOTAL_SHARDS - 1)) | xargs -P "$(nproc)" -I {} env GTEST_SHARD_INDEX={} \
  build-sanitize/pmsim_tests --gtest_brief=1 --gtest_filter="-*/gpu:$long"
