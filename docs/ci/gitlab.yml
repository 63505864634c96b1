memory:
  image: example.org/app-build:1 # your image, with your compiler and hpanalyze
  rules: # only the default branch adds to the history, so a merge request is compared with it
    - {if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH, variables: {POLICY: pull-push}}
    - {if: $CI_PIPELINE_SOURCE == "merge_request_event", variables: {POLICY: pull}}
  resource_group: memory-$CI_COMMIT_REF_SLUG # overlapping jobs would lose a build
  cache: {key: memory, paths: [history], policy: $POLICY, unprotect: true, when: always}
  script:
    - rm -rf heap-report && mkdir -p history heap-report && BUILD=history/$CI_PIPELINE_IID.hpz
    - make app
    - hpanalyze run --label "commit=$CI_COMMIT_SHA" -o "$BUILD" -- ./app
    - cp "$BUILD" heap-report/baseline.hpz
    - hpanalyze report "$BUILD" --config ci/memory.conf -o heap-report/index.html
    - hpanalyze trend history/*.hpz -o heap-report/trend.html
    - hpanalyze check "$BUILD" --config ci/memory.conf -o heap-report/junit.xml
  artifacts: {when: always, expose_as: Memory, paths: [heap-report/], reports: {junit: heap-report/junit.xml}}
