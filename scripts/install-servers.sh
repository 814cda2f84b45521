#!/usr/bin/env bash
# Installs real Kubernetes servers, kubectl and etcd into .servers/<minor>/bin. Needs no root, starts nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  echo "install-servers: $*" >&2
  exit 2
}

# The patch releases that the recordings were made with. Any other minor gets its newest patch.
patch_of() {
  case "$1" in
    1.30) echo 1.30.3 ;;
    1.31) echo 1.31.4 ;;
    1.32) echo 1.32.3 ;;
    1.33) echo 1.33.4 ;;
    1.34) echo 1.34.3 ;;
    *) echo "$1" ;;
  esac
}

# Makes the folder $1 hold the conda-forge packages that follow. An install that was cut short is made again.
from_conda() {
  local folder=$1
  shift
  command -v micromamba >/dev/null ||
    fail "micromamba is not on PATH. Install it (https://mamba.readthedocs.io), or set KUBEBUILDER_ASSETS to servers that you have."
  rm -rf "$folder"
  micromamba create --yes --quiet --prefix "$PWD/$folder" --override-channels --channel conda-forge "$@" ||
    fail "conda-forge did not supply $*"
}

# The package is unpacked, not installed, so that no system service starts. Its lists are kept apart from the system's.
etcd_from_apt() {
  command -v apt-get >/dev/null && command -v dpkg-deb >/dev/null || return 1
  local apt=(apt-get -qq -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch/cache" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$scratch/lists/partial" "$scratch/cache" .servers/etcd/bin &&
    "${apt[@]}" update &&
    (cd "$scratch" && "${apt[@]}" download etcd-server) &&
    dpkg-deb --extract "$scratch"/etcd-server_*.deb "$scratch/etcd" &&
    mv "$scratch/etcd/usr/bin/etcd" .servers/etcd/bin/etcd
}

[ $# -gt 0 ] || set -- 1.30 1.34
for minor in "$@"; do
  [[ $minor =~ ^1\.[0-9]+$ ]] || fail "\"$minor\" is not a Kubernetes minor release, such as 1.34"
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if ! .servers/etcd/bin/etcd --version >/dev/null 2>&1; then
  etcd_from_apt || from_conda .servers/etcd 'etcd>=3.4'
fi

for minor in "$@"; do
  # The link to etcd is made last, so it marks a whole install.
  if [ ! -x ".servers/$minor/bin/etcd" ]; then
    from_conda ".servers/$minor" "kubernetes-server=$(patch_of "$minor")" "kubernetes-client=$(patch_of "$minor")"
    ln -s ../../etcd/bin/etcd ".servers/$minor/bin/etcd"
  fi
  echo ".servers/$minor/bin: $(".servers/$minor/bin/kube-apiserver" --version), $(".servers/$minor/bin/etcd" --version | sed -n 1p)"
done
