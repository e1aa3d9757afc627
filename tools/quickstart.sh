#!/usr/bin/env bash
# Builds pmsim, makes the classic disc and runs it. Any arguments go to the run.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/build.sh
[[ -e exp128.a.bin ]] || build/pmsim ic exp-disc -n 2097152 -o exp128.a.bin
build/pmsim -f exp128.a.bin "$@"
