name: Memory
on: pull_request
jobs:
  memory:
    runs-on: ubuntu-latest
    container: ${{ vars.BUILD_IMAGE }} # with your compiler, Valgrind and hpanalyze
    steps:
      - uses: actions/checkout@v4
      - name: Record
        run: |
          make app
          valgrind --tool=massif --massif-out-file=massif.out ./app
      - name: Report
        run: |
          hpanalyze report massif.out --config ci/memory.conf -o memory.html
          hpanalyze convert massif.out -o baseline.hpz
      - uses: actions/upload-artifact@v4
        with:
          name: memory
          path: |
            memory.html
            baseline.hpz
      - name: Check
        run: |
          hpanalyze check massif.out --config ci/memory.conf --format markdown >>"$GITHUB_STEP_SUMMARY"
