#!/bin/sh
# Pins each environment in requirements/ with hashes. Arguments go to `uv pip compile`.
set -eu
cd "$(dirname "$0")/../requirements"
bin=../.venv/bin

pin() {
  name=$1
  shift
  # Universal, since a back-port that Python 3.11 needs does not build on 3.14.
  "$bin/uv" pip compile --quiet --universal --generate-hashes --no-annotate --python-version 3.11 \
    --custom-compile-command "make lock" --output-file "$name.txt" "$name.in" "$@"
}

pin jazzy "$@"
pin distribution "$@"
pin kilted "$@"
pin uv "$@"
