# shellcheck shell=bash
# Sourced by the project's commands. Each need_* function installs what is missing, and costs
# nothing when nothing is. Only Debian packages land outside the checkout, and only for root.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
venv="$root/.venv"

have() { command -v "$1" >/dev/null; }
step() { printf '\n== %s\n' "$*"; }
warn() { printf 'warning: %s\n' "$*" >&2; }
die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# refuse_arguments "$@"
# For a command that takes none, so that `--help` shows its first comment and starts nothing.
refuse_arguments() {
  if (($# > 0)); then
    sed -n '2,/^[^#]/s/^# //p' "$0" >&2
    exit 1
  fi
}

# debian_packages NAME...
# Does nothing for an ordinary user or on another system, so the caller checks for what it needs.
debian_packages() {
  if ((EUID != 0)) || ! have apt-get; then
    return
  fi
  local name missing=()
  for name in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) != installed ]]; then
      missing+=("$name")
    fi
  done
  if ((${#missing[@]} > 0)); then
    step "Installing ${missing[*]}"
    apt-get update -qq || warn "apt-get could not update its lists"
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      "${missing[@]}" >/dev/null || warn "apt-get could not install ${missing[*]}"
  fi
}

# Makes .venv and puts it first on PATH.
need_venv() {
  if [[ ! -x $venv/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || debian_packages python3 python3-venv
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
      die "Python 3.10 or newer is needed, as python3"
    python3 -m venv "$venv"
  fi
  [[ $PATH == "$venv/bin:"* ]] || export PATH="$venv/bin:$PATH"
}

pip_install() {
  need_venv
  step "Installing $*"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
}

# need_python_tools [EXTRA]
# Installs the package nvbench_like into .venv, again whenever its metadata has changed.
# shellcheck disable=SC2120
need_python_tools() {
  local extra=${1:-}
  local installed="$venv/installed-${extra:-base}.toml"
  local metadata=("$root/pyproject.toml" "$root/version.txt")
  need_venv
  if ! cat "${metadata[@]}" | cmp -s - "$installed"; then
    pip_install --editable "$root${extra:+[$extra]}"
    cat "${metadata[@]}" >"$installed"
  fi
}

# need_conda_environment FOLDER SPEC...
# Makes FOLDER from conda-forge, again whenever the specs have changed.
need_conda_environment() {
  local folder=$1
  shift
  if [[ $(cat "$folder/installed.txt" 2>/dev/null) != "$*" ]]; then
    have micromamba || die "micromamba is needed to install $*"
    step "Installing $*"
    rm -rf "$folder"
    micromamba create --yes --prefix "$folder" --override-channels -c conda-forge "$@" >/dev/null
    echo "$*" >"$folder/installed.txt"
  fi
}
