name: Memory
on:
  push: {branches: [main]}
  pull_request:
concurrency: memory-${{ github.ref }} # overlapping jobs would lose a build from the history
jobs:
  memory:
    runs-on: ubuntu-latest
    container: example.org/app-build:1 # your image, with your compiler and hpanalyze
    env:
      BUILD: history/${{ github.run_number }}.hpz
    steps:
      - uses: actions/checkout@v7
      - uses: actions/cache/restore@v6
        with: {path: history, key: "memory-${{ github.run_number }}", restore-keys: memory-}
      - run: |
          make app
          mkdir -p history heap-report
          hpanalyze run --label "commit=$GITHUB_SHA" -o "$BUILD" -- ./app
          cp "$BUILD" heap-report/baseline.hpz
          hpanalyze report "$BUILD" --config ci/memory.conf -o heap-report/index.html
          hpanalyze trend history/*.hpz -o heap-report/trend.html
      - uses: actions/cache/save@v6
        if: github.event_name == 'push' # so a pull request is always compared with main
        with: {path: history, key: "memory-${{ github.run_number }}"}
      - uses: actions/upload-artifact@v7
        with: {name: memory, path: heap-report}
      - run: |
          hpanalyze check "$BUILD" --config ci/memory.conf --format markdown >>"$GITHUB_STEP_SUMMARY"
