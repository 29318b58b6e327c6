name: nvbench-like A/B
description: >-
  Builds the base and the head of a change, interleaves their benchmarks with `nvbench-like ab`,
  and fails on a slowdown. Writes the job summary and uploads HTML reports.

inputs:
  benchmarks:
    description: >-
      One benchmark command a line, from the root of the repository. Its program may be a pattern,
      such as build/bin/*. All get one verdict.
    default: ""
  kernels:
    description: >-
      A path or pattern, from the root, of built files whose kernels to compare. This needs no GPU,
      and may be given without benchmarks.
    default: ""
  kernels-options:
    description: Further options of `nvbench-like kernels`, such as --fail-on-spill.
    default: ""
  build:
    description: One build command a line, run from the root of each checkout, without a shell.
    default: |
      cmake -S . -B build -DCMAKE_BUILD_TYPE=Release
      cmake --build build --parallel 4
  base:
    description: >-
      The commit, branch or tag to compare with. It is fetched if the clone lacks it. A branch
      stands for the commit at which the head left it. Empty for what the pull request, merge
      group or push is built on. A pull request's base.sha, which may be stale, means the same.
    default: ""
  head:
    description: >-
      The commit to judge. If the workspace is at that commit, the edits and untracked sources that
      earlier steps left there are part of it.
    default: HEAD
  threshold:
    description: The smallest slowdown that fails, in percent. Empty for the default of `ab`.
    default: ""
  budget:
    description: The seconds that all benchmarks together may take, without the builds. Empty for no limit.
    default: ""
  ab-options:
    description: Further options of `nvbench-like ab`, such as --strict.
    default: ""
  repository-path:
    description: Where the repository is checked out.
    default: .
  artifact-name:
    description: The name of the uploaded reports. Empty to upload nothing.
    default: nvbench-like-report

outputs:
  result:
    description: The worst outcome, one of pass, sampled, undecided, fail and error.
    value: ${{ steps.compare.outputs.result }}
  reports:
    description: The folder with ab.html, ab.md and ab.json, and with kernels.md and kernels.json.
    value: ${{ steps.compare.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Install nvbench-like
      shell: bash
      env:
        EXTRA: ${{ inputs.kernels && '[kernels]' || '' }}
      run: |
        python3 -m venv "$RUNNER_TEMP/nvbench-like"
        "$RUNNER_TEMP/nvbench-like/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH$EXTRA"

    # Inputs travel in the environment, where no shell reads them as code.
    - name: Build and compare both commits
      id: compare
      shell: bash
      env:
        INPUT_BENCHMARKS: ${{ inputs.benchmarks }}
        INPUT_KERNELS: ${{ inputs.kernels }}
        INPUT_KERNELS_OPTIONS: ${{ inputs.kernels-options }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_AB_OPTIONS: ${{ inputs.ab-options }}
        INPUT_REPOSITORY_PATH: ${{ inputs.repository-path }}
      run: |
        "$RUNNER_TEMP/nvbench-like/bin/python" -I -m nvbench_like.cli.github_action

    - name: Upload the reports
      if: ${{ !cancelled() && steps.compare.outputs.reports && inputs.artifact-name }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.compare.outputs.reports }}
        if-no-files-found: ignore
