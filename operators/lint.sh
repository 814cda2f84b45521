#!/usr/bin/env bash
# Lints and type-checks the operators. `npm run lint` has the TypeScript one's ESLint and Prettier.
# --deep adds Clippy, which first checks some 150 crates, and is the only type check of the Rust one.
set -euo pipefail
cd "$(dirname "$0")"
source tools.sh
[[ $* =~ ^(--deep)?$ ]] || fail "usage: lint.sh [--deep]"

[ -z "$(gofmt -l go)" ] || fail "run gofmt -w on $(gofmt -l go | xargs)"
go vet -C go "${go_flags[@]}" ./...

install_python_packages
(
  cd python
  "$out/python/bin/ruff" check --quiet --no-cache
  "$out/python/bin/ruff" format --check --quiet --no-cache
  "$out/python/bin/python" -m mypy --no-error-summary --cache-dir "$out/mypy" .
)

install_node_packages
../node_modules/.bin/tsc -p client-node

maven compile checkstyle:check

cargo fmt --check --manifest-path kube-rs/Cargo.toml
[ $# = 0 ] || cargo clippy --quiet --locked --manifest-path kube-rs/Cargo.toml -- --deny warnings
