# What build.sh and lint.sh share. All that they install or compile lies in .servers/operators.
out=$(cd .. && pwd)/.servers/operators
mkdir -p "$out"

fail() {
  echo "operators: $*" >&2
  exit 2
}

# Where .ci/install puts the toolchains that a machine lacks.
PATH=$PATH:$out/../go/bin:$out/../tools/bin
for tool in go cargo mvn python3 npm; do
  command -v $tool >/dev/null || fail "$tool is not on PATH. operators/README.md lists the toolchains."
done

# As in reference/go.sh, whose work they then find in Go's cache.
export CGO_ENABLED=0
go_flags=(-trimpath -buildvcs=false -gcflags=all=-dwarf=false)
export CARGO_TARGET_DIR=$out/cargo
export PYTHONPYCACHEPREFIX=$out/pycache

maven() {
  MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn --batch-mode --quiet --file fabric8/pom.xml "$@"
}

# Its programs are run as modules, since their scripts name the path at which they were installed.
install_python_packages() {
  [ -x "$out/python/bin/pip" ] || python3 -m venv "$out/python"
  "$out/python/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --requirement python/requirements.txt
}

install_node_packages() {
  npm ci --prefix client-node --ignore-scripts --no-audit --loglevel error >/dev/null
}
