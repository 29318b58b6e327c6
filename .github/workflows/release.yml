# Attaches the wheels to a draft release, once they have worked where there is no CUDA toolkit.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: test "$GITHUB_REF_NAME" = "v$(cat version.txt)"
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/wheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: dist/*.whl

  try:
    needs: build
    runs-on: ubuntu-22.04
    strategy:
      matrix:
        python: ["3.10", "3.11", "3.12", "3.x"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v4
        with:
          name: wheels
          path: dist
      - run: pip install dist/nvbench_like-*.whl pytest
      - run: pip install --no-index --find-links dist nvbench-like-bench
      - run: python benches/python/numpy_sort.py --smoke
      - run: pytest benches/python/test_sort.py --nvbench-json=sort.json

  release:
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: wheels
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*.whl
