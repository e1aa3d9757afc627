#!/usr/bin/env bash
# Makes build/venv, with what the Python examples and their checks need.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh python3-venv
[[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
build/venv/bin/pip install --quiet --no-compile --disable-pip-version-check \
  -r tests/python/requirements.txt
