# Copy to .github/workflows/ in a repository that has kube-stampede among its devDependencies,
# and a cluster.yaml. The job fails when a "must" property is violated.
name: stampede
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20, cache: npm }
      - run: npm ci
      - run: npx kube-stampede lint cluster.yaml
      - run: npx kube-stampede check cluster.yaml --runs 500
      - if: always() && hashFiles('stampede-out/report.md') != ''
        run: cat stampede-out/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: stampede, path: stampede-out }
