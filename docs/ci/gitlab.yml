memory:
  image: $BUILD_IMAGE # with your compiler, Valgrind and hpanalyze
  script:
    - make app
    - valgrind --tool=massif --massif-out-file=massif.out ./app
    - hpanalyze report massif.out --config ci/memory.conf -o memory.html
    - hpanalyze convert massif.out -o baseline.hpz
    - hpanalyze check massif.out --config ci/memory.conf -o memory.xml
  artifacts:
    when: always
    expose_as: Memory report
    paths: [memory.html, baseline.hpz]
    reports:
      junit: memory.xml
