name: Memory
on:
  push:
    branches: [main]
  pull_request:
jobs:
  memory:
    runs-on: ubuntu-latest
    # Your image, with your compiler, Valgrind and hpanalyze. Write its name here: a pull request
    # from a fork gets no variables.
    container: example.org/app-build:1
    steps:
      - uses: actions/checkout@v7
      - uses: actions/cache/restore@v6
        with:
          path: history
          key: memory-history-${{ github.run_number }}
          restore-keys: memory-history-
      - name: Record
        run: |
          make app
          test -d history || { mkdir history && cp ci/baseline.hpz history/000000.hpz; }
          hpanalyze run --with dhat --label "commit=$GITHUB_SHA" -o baseline.hpz -- ./app
          cp baseline.hpz "history/$(printf %06d "$GITHUB_RUN_NUMBER").hpz"
      - uses: actions/cache/save@v6
        if: github.event_name == 'push'
        with:
          path: history
          key: memory-history-${{ github.run_number }}
      - name: Report
        run: |
          hpanalyze report baseline.hpz --config ci/memory.conf -o memory.html
          hpanalyze trend history/*.hpz -o trend.html
      - uses: actions/upload-artifact@v7
        with:
          name: memory
          path: |
            memory.html
            trend.html
            baseline.hpz
      - name: Check
        run: |
          hpanalyze check baseline.hpz --config ci/memory.conf --format markdown >>"$GITHUB_STEP_SUMMARY"
