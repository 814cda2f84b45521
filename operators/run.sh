#!/usr/bin/env bash
# run.sh LIBRARY starts that operator, as build.sh left it, on the cluster of $KUBECONFIG.
set -euo pipefail
cd "$(dirname "$0")"
: "${KUBECONFIG:?names no cluster}"
out=$(cd .. && pwd)/.servers/operators
export PYTHONPYCACHEPREFIX=$out/pycache

case "${1:-}" in
  controller-runtime | client-go) exec "$out/$1" ;;
  kube-rs) exec "$out/cargo/debug/kube-rs" ;;
  kopf) PYTHONPATH=python exec "$out/python/bin/python" -m kopf run --standalone --all-namespaces python/with_kopf.py ;;
  python) exec "$out/python/bin/python" python/with_client.py ;;
  client-node) exec "$out/node/bin/node" client-node/main.ts ;;
  # The flags only make it start sooner.
  fabric8) exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
    -cp "$out/fabric8/classes:$(cat "$out/fabric8/classpath")" widgets.Operator ;;
  *)
    echo "usage: run.sh controller-runtime|client-go|kopf|python|kube-rs|fabric8|client-node" >&2
    exit 2
    ;;
esac
