#!/usr/bin/env bash
# Usage: make.sh PROGRAM
# The commands that made this folder. PROGRAM is program.cpp on the fake runtime. It, and the
# nvbench-like and nvbench_like.bench in use, must be of the release that is to be frozen.
set -euo pipefail
cd "$(dirname "$0")"
PATH="$(dirname "$1"):$PATH"
program="$(basename "$1") --text banana"
measure() {
  # shellcheck disable=SC2086
  FAKE_CUDA_NOISE=0.002 FAKE_CUDA_SEED=$1 $program -q --sustained 0.03 -b typed --max-time 0.001 \
    -b phases --max-time 0.001 -b twice --max-time 0.001 -b host "${@:2}"
}

scratch=$(mktemp -d)
measure 1 --jsonbin result.json --label commit=1
for seed in 2 3 4 5 6; do
  measure "$seed" --json "$scratch/$seed.json" --label "commit=$seed"
done
nvbench-like compare result.json "$scratch/2.json" --json verdicts.json || (($? == 1))
nvbench-like profile result.json "$scratch"/*.json -o profile.json
nvbench-like history add --db history.db --branch main result.json "$scratch"/*.json
nvbench-like history accept --db history.db 2..3 -b host --note "meant"

# Without isolation, the abort in the last state leaves a journal with the six others.
FROZEN_ABORT=1 measure 1 --no-isolate --json unfinished.json || true
python ../names.py "$1" >../names.json
