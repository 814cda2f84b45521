#!/usr/bin/env bash
# go.sh build RELEASE FOLDER            builds the reference server and that release's etcd
# go.sh build RELEASE FOLDER informer   also builds the informer
# go.sh lint                            runs gofmt and go vet
set -euo pipefail
cd "$(dirname "$0")"

fail() {
  echo "reference server: $*" >&2
  exit 2
}

# Where .ci/install puts Go on a machine that has none.
PATH=$PATH:$PWD/../.servers/go/bin
export CGO_ENABLED=0
# Both commands compile alike, so that each finds the other's work in Go's cache.
flags=(-trimpath -buildvcs=false -gcflags=all=-dwarf=false)

build() {
  local release=$1 folder=$2 modfile=go.mod tags=() version
  # go.mod is for the newest release.
  [ ! -f "releases/$release.mod" ] || modfile=releases/$release.mod
  version=$(go list -modfile="$modfile" -m -f '{{.Version}}' k8s.io/apiserver)
  [[ ${version/v0/1} = "$release".* ]] || fail "there is no releases/$release.mod"
  for changed in 35 37; do
    [ "${release#1.}" -ge $changed ] || tags+=("before_1_$changed")
  done
  flags+=(-modfile="$modfile" -tags="${tags[*]:-}")
  echo "Building the reference server $release and its etcd. The first time takes some minutes." >&2
  # The lab tells it from kube-apiserver by this version.
  go build "${flags[@]}" -o "$folder/kube-apiserver" \
    -ldflags="-s -w -X k8s.io/component-base/version.gitVersion=${version/v0/v1}+reference" ./apiserver
  go build "${flags[@]}" -o "$folder/etcd" -ldflags='-s -w' go.etcd.io/etcd/server/v3
  [ -z "${3:-}" ] || go build "${flags[@]}" -o "$folder/$3" -ldflags='-s -w' "./$3"
}

lint() {
  [ -z "$(gofmt -l .)" ] || fail "run gofmt -w on $(gofmt -l . | xargs)"
  go vet "${flags[@]}" ./...
}

command -v go >/dev/null || fail "go is not on PATH. Install Go 1.26 or later (https://go.dev/dl)."
case "${1:-}:$#" in
  build:[34] | lint:1) "$@" ;;
  *) fail "usage: go.sh build RELEASE FOLDER [informer], or go.sh lint" ;;
esac
