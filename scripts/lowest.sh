#!/bin/bash
# Builds a copy of the checkout with the oldest release that each `>=` allows, and tests it.
# The first argument is a scratch folder, which a later run reuses. The others go to pytest.
set -eu -o pipefail
cd "$(dirname "$0")/.."
scratch=$(realpath "${1:?usage: scripts/lowest.sh FOLDER [PYTEST ARGUMENTS]}")
shift
uv=$PWD/.venv/bin/uv
venv=$scratch/venv

mkdir -p "$scratch/source"
git ls-files -z --cached --others --exclude-standard |
  tar --create --null --ignore-failed-read --files-from=- |
  tar --extract --directory "$scratch/source"
[ ! -d ../shared ] || ln -sfn "$(realpath ../shared)" "$scratch/shared" # The test data.

cat requirements/{runtime,ros,build,learn,video,test}.in >"$scratch/all.in"
# Only what has a bound goes down to it. The first release of the others is of no interest.
grep '^[^#]*>=' "$scratch/all.in" |
  "$uv" pip compile --quiet --python .venv/bin/python --no-deps --resolution lowest \
    --no-header --no-annotate - | tee "$scratch/lowest.txt"

"$uv" venv --quiet --allow-existing --python .venv/bin/python "$venv"
cd "$scratch/source"
"$uv" pip install --quiet --python "$venv" -r ../all.in -r ../lowest.txt
"$uv" pip install --quiet --python "$venv" --no-deps --no-build-isolation -e .
"$venv/bin/lapsim" model
exec "$venv/bin/pytest" "$@"
