#!/bin/sh
# Pins each environment in requirements/ with hashes. Arguments go to `uv pip compile`.
set -eu
cd "$(dirname "$0")/../requirements"
bin=../.venv/bin

pin() {
  name=$1
  shift
  "$bin/uv" pip compile --quiet --generate-hashes --no-annotate --python-version 3.11 \
    --custom-compile-command "make lock" --output-file "$name.txt" "$name.in" "$@"
}

"$bin/python" -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["build-system"]["requires"], sep="\n")' <../pyproject.toml |
  pin jazzy - "$@"
pin distribution "$@"
pin kilted "$@"
pin uv "$@"
