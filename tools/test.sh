#!/usr/bin/env bash
# Builds everything and runs the test suite. Any arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh libopenmpi-dev openmpi-bin time
tools/build.sh all "$@"
tools/python-env.sh &
build/pmsim_tests
wait $!
build/venv/bin/pytest --quiet -p no:cacheprovider tests/python
