#!/usr/bin/env bash
# Installs real Kubernetes servers, kubectl and etcd into .servers/<minor>/bin. Needs no root, starts nothing.
# For 1.35 to 1.37, and for the control 1.34-reference, it builds the reference server and etcd with Go instead.
# `prometheus` is the real one that a live test of test-controller runs.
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

install_packages() {
  if ! .servers/etcd/bin/etcd --version >/dev/null 2>&1; then
    etcd_from_apt || from_conda .servers/etcd 'etcd>=3.4'
  fi
  # The link to etcd is made last, so it marks a whole install.
  if [ ! -x ".servers/$1/bin/etcd" ]; then
    from_conda ".servers/$1" "kubernetes-server=$(patch_of "$1")" "kubernetes-client=$(patch_of "$1")"
    ln -s ../../etcd/bin/etcd ".servers/$1/bin/etcd"
  fi
}

[ $# -gt 0 ] || set -- 1.30 1.34
for name in "$@"; do
  [[ $name =~ ^1\.[0-9]+$ || $name = 1.34-reference || $name = prometheus ]] || fail "\"$name\" is not a Kubernetes minor release, such as 1.34"
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for name in "$@"; do
  case "$name" in
    prometheus)
      .servers/prometheus/bin/prometheus --version >/dev/null 2>&1 || from_conda .servers/prometheus prometheus=2.34.0
      continue
      ;;
    1.34-reference | 1.3[5-7]) reference/go.sh build "${name%-reference}" "$PWD/.servers/$name/bin" ;;
    *) install_packages "$name" ;;
  esac
  echo ".servers/$name/bin: $(".servers/$name/bin/kube-apiserver" --version), $(".servers/$name/bin/etcd" --version | sed -n 1p)"
done
