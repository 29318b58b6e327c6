# shellcheck shell=bash
# Sets up the current folder for each scene of scenes.py. BUILT is the build folder of the tests.
set -o pipefail
fixtures=$BUILT/tests/fixtures
fake=$BUILT/tests/fake_cuda
on_fake=(-L"$BUILT/tests" -L"$fake" -Xlinker "-rpath=$BUILT/tests:$fake")
on_fake+=(-lnvbench_main_on_fake -lnvbench_on_fake -lfake_cuda)

export TERM=dumb NO_COLOR=1 COLUMNS=80 LC_ALL=C.UTF-8 XDG_CACHE_HOME=$SCRATCH/cache
export LD_LIBRARY_PATH=$fake/cupti OPENBLAS_NUM_THREADS=1
export GIT_CONFIG_GLOBAL=$SCRATCH/gitconfig
git config --global user.name Example
git config --global user.email example@example.com

# program FILE: makes FILE a shell script with the text on standard input.
program() {
  { echo '#!/bin/bash -e' && cat; } | install -D /dev/stdin "$1"
}

# fill_taking SECONDS FOLDER: a build of benches/minimal.cu whose kernel takes that long.
fill_taking() {
  mkdir -p "$2"
  local setting="static int set = setenv(\"FAKE_CUDA_KERNELS\", \"write_ones=$1\", 1);"
  c++ -include stdlib.h -x c++ - -x none "$BUILT/benches/CMakeFiles/minimal.dir/minimal.cu.o" \
    "${on_fake[@]}" -o "$2/fill" <<<"$setting"
}

scene_help() {
  ln -s "$BUILT/nvbench_like/nvbench-ctl" bench
}

scene_fake() {
  export FAKE_CUDA_NOISE=0.01
  fill_taking 42e-6 build
  fill_taking 42e-6 old
  fill_taking 45e-6 new
  ln -s "$fixtures/fake_suite" build/suite
}

# Three executables a side. In the new reduce, two states are 12% slower.
scene_two_suites() {
  export FAKE_CUDA_NOISE=0.002
  for file in {old,new}/bin/{reduce,scan,sort}; do
    install -D "$fixtures/fake_gated" "$file"
    echo "$file" >>"$file" # So that the builds differ.
    echo 'shift 0.001' >"$file.settings" # The noise between processes.
  done
  echo 'factor 1.12' >>new/bin/reduce.settings
}

# The same with a hundred times the states, a slow set-up and no slowdown.
scene_large_suites() {
  scene_two_suites
  for file in {old,new}/bin/*.settings; do
    printf '%s\n' 'last_case 100' 'setup 0.1' >"$file"
  done
}

# A project whose `make` writes build/fill. The fourth of its seven commits doubles the time.
scene_repository() {
  export FAKE_CUDA_NOISE=0.01
  export GIT_AUTHOR_DATE='2027-01-01T12:00Z' GIT_COMMITTER_DATE='2027-01-01T12:00Z'
  program "$SCRATCH/bin/make" <<<"$(declare -p on_fake; declare -f fill_taking)
    fill_taking \$(cat kernel_time) build"
  git init -q -b main
  printf '%s\n' build/ '*.json' '*.db' '*.html' >.gitignore
  echo 42e-6 >kernel_time
  for subject in 'Add the benchmark' 'Rename a variable' 'Support empty inputs' \
    'Check bounds in the kernel' 'Update the README' 'Add a test' 'Fix a typo'; do
    [[ $subject != Check* ]] || echo 84e-6 >kernel_time
    git add . && git commit -q --allow-empty -m "$subject"
  done
  git tag v1.2 main~6
}

# The same project, with an edit that makes the kernel slower still.
scene_branch() {
  scene_repository
  echo 90e-6 >kernel_time
}

# The same project, with a run of each commit but the last in history.db.
scene_nightly() {
  scene_repository
  for commit in $(git rev-list --reverse main~); do
    git checkout -q "$commit" && make && build/fill --quiet --json results.json
    nvbench-like history add --db history.db results.json --branch main
  done
  git checkout -q main && make
}

scene_host() {
  export PYTHONPATH=$BUILT/tests/bindings/site:$ROOT/python_scripts FAKE_CUDA_DRIVER=missing
  # No entry point names the plugin in a build folder.
  export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
  export PYTEST_PLUGINS=nvbench_like.bench.pytest_plugin,pytest_benchmark.plugin
  unset PYTEST_XDIST_WORKER # pytest-benchmark times nothing under xdist, which may run this scene.
  ln -s "$BUILT"/benches/host_{sort,matmul} .
}

scene_long_host() {
  scene_host
}

# A pytest-benchmark suite, in a working tree that sorts twice where main sorts once.
scene_pytest_project() {
  scene_host
  # As if the bindings were installed, whatever PYTHONPATH the command sets.
  program "$SCRATCH/bin/pytest" <<<"PYTHONPATH=\$PYTHONPATH:$PYTHONPATH exec python -m pytest \"\$@\""
  git init -q -b main
  mkdir src tests
  echo 'def ordered(keys): return sorted(keys)' >src/ordering.py
  cat >tests/test_ordering.py <<'END'
import random
from ordering import ordered

def test_ordered(benchmark):
    benchmark(ordered, random.Random(1).choices(range(10**6), k=1000))
END
  printf '%s\n' __pycache__ .pytest_cache .benchmarks >.gitignore
  git add . && git commit -qm 'Add a benchmark'
  echo 'def ordered(keys): return sorted(keys) and sorted(keys)' >src/ordering.py
}

scene_compiled() {
  local side tile
  for side in old:256 new:8192; do
    tile=${side#*:} side=${side%:*}
    mkdir "$side"
    nvcc -arch=sm_90 -c -DTILE="$tile" "$ROOT/tools/manual/tiled.cu" -o "$side/sort.o"
  done
}

# The tutorial's own commands, with stand-ins for what is slow or needs a GPU. With REAL_TOOLS, the
# library is built and the package installed as well.
scene_tutorial() {
  export SOURCE=$SCRATCH/source FAKE_CUDA_NOISE=0.01 FAKE_CUDA_KERNELS=write_ones=42e-6
  mkdir "$SOURCE"
  if [[ ${REAL_TOOLS-} ]]; then
    git -C "$ROOT" ls-files -z | tar -C "$ROOT" --null -T - -c | tar -C "$SOURCE" -x
    unset PYTHONPATH
    # `native` needs a GPU, and the fake can only precede the shared runtime.
    local cmake
    cmake=$(command -v cmake)
    program "$SCRATCH/bin/cmake" <<<"[[ \$1 == --build ]] && exec $cmake \"\$@\"
      exec $cmake \"\${@/=native/=90}\" -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared \
        -DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed,$fake/libfake_cuda.so,-rpath,$fake"
    hash -r
  else
    install -D "$ROOT/benches/minimal.cu" "$SOURCE/benches/minimal.cu"
    program "$SCRATCH/bin/python3" <<<'install -D /dev/null .venv/bin/activate'
    program "$SCRATCH/bin/pip" </dev/null
    # Each version of fill.cu is compiled once, against the library of this build.
    program "$SCRATCH/bin/cmake" <<<"[[ \$1 == --build ]] || exec mkdir -p build
      built=$SCRATCH/\$(sha1sum <fill.cu | cut -c-40)
      [[ -f \$built ]] || nvcc -std=c++17 -cudart=none -arch=compute_80 fill.cu -o \$built \
        -I$ROOT/nvbench_like/{include,compat} -I$BUILT/include ${on_fake[*]}
      cp \$built build/fill"
  fi
  (cd "$SOURCE" && git init -q && git add -f . && git commit -qm Source)
}

scene_cudf() {
  cp "$PUBLIC_DATA/results/cudf/fast/CSV_READER_REALISTIC_NVBENCH.json" old.json
  cp "$PUBLIC_DATA/results/cudf/slow_run1/CSV_READER_REALISTIC_NVBENCH.json" new.json
  cp old.json csv_reader.json
}

scene_kernel_tuner() {
  ln -s "$PUBLIC_DATA/tuning/convolution_A6000.json.gz" .
}
