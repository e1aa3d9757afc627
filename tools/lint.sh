#!/usr/bin/env bash
# Checks the format of all code, and lints it. Needs a configured build/. With --fix, it formats.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh clang-format-22 clang-tidy-22 libomp-22-dev shellcheck

files() { git ls-files --cached --others --exclude-standard "$@"; }

format=(--dry-run --Werror)
[[ ${1:-} != --fix ]] || format=(-i)
files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs clang-format-22 "${format[@]}"
files '*.sh' .ci/run | xargs shellcheck

tools/python-env.sh
[[ ${1:-} != --fix ]] || build/venv/bin/ruff format --quiet .
build/venv/bin/ruff format --quiet --check .
build/venv/bin/ruff check --quiet .
build/venv/bin/mypy --disallow-untyped-defs --ignore-missing-imports --follow-imports=skip tools

# Clang needs commands without GCC's precompiled headers. In unity batches, it checks a header once
# for many files. A batch is no test's own file, so the tests' settings have to be named.
cmake -S . -B build/lint --log-level=WARNING -DPMSIM_CUDA=OFF -DPMSIM_WERROR=ON \
  -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32 \
  >/dev/null
cp tests/.clang-tidy build/lint/tests/

tidy() { xargs -P "$(nproc)" -I {} clang-tidy-22 --quiet {} "$@"; }
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/lint/compile_commands.json | sort -r | tidy -p build/lint

# Nor can it read nvcc's commands. It checks the host side of CUDA files, kernels' bodies included.
nvcc=$(sed -n 's/^PMSIM_NVCC:FILEPATH=//p' build/CMakeCache.txt)
if [[ -x $nvcc ]]; then
  cuda=$(dirname "$(dirname "$(realpath "$nvcc")")")
  files '*.cu' | tidy -- -std=c++20 -Isrc -I. --cuda-host-only -Wno-unknown-cuda-version \
    --cuda-path="$cuda" -isystem "$cuda/include/cccl"
fi
