memory:
  image: example.org/app-build:1 # yours, with your compiler, Valgrind and hpanalyze
  cache:
    key: memory-history-$CI_COMMIT_REF_SLUG
    fallback_keys: [memory-history-$CI_DEFAULT_BRANCH]
    paths: [history]
    when: always
  script:
    # A job that stops early must not publish what an earlier one left on the runner.
    - rm -f memory.html memory.xml trend.html baseline.hpz
    - make app
    - test -d history || { mkdir history && cp ci/baseline.hpz history/000000.hpz; }
    - hpanalyze run --with dhat --label "commit=$CI_COMMIT_SHA" -o baseline.hpz -- ./app
    - cp baseline.hpz "history/$(printf %06d "$CI_PIPELINE_IID").hpz"
    - hpanalyze report baseline.hpz --config ci/memory.conf -o memory.html
    - hpanalyze trend history/*.hpz -o trend.html
    - hpanalyze check baseline.hpz --config ci/memory.conf -o memory.xml
  artifacts:
    when: always
    expose_as: Memory report
    paths: [memory.html, trend.html, baseline.hpz]
    reports:
      junit: memory.xml
