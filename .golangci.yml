version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gochecknoglobals
    - gochecknoinits
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        # These keep their first error for Flush or Close.
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
        - (*compress/gzip.Writer).Write
    nolintlint:
      require-explanation: true
      require-specific: true
    # The rows of docs/architecture.md, from the bottom. A package imports only from its own row and
    # those below it. The top row, the ways in, may import anything.
    depguard:
      rules:
        sys:
          list-mode: lax
          files: ["**/internal/sys/**", "**/internal/testkit/**", "!$test"]
          deny: &ours [{pkg: example.com/hotpath, desc: that is in a higher row}]
          allow: [&sys example.com/hotpath/internal/sys, &testkit example.com/hotpath/internal/testkit]
        profile:
          list-mode: lax
          files: ["**/internal/profile/**", "!$test"]
          deny: *ours
          allow: [*sys, *testkit, &profile example.com/hotpath/internal/profile]
        gocode:
          list-mode: lax
          files: ["**/internal/gocode/**", "!$test"]
          deny: *ours
          allow: [*sys, *testkit, *profile, &gocode example.com/hotpath/internal/gocode]
        data:
          list-mode: lax
          files: ["**/internal/data/**", "**/internal/pprof/**", "!$test"]
          deny: *ours
          allow: [*sys, *testkit, *profile, *gocode, &data example.com/hotpath/internal/data, &pprof example.com/hotpath/internal/pprof]
        measure:
          list-mode: lax
          files: ["**/internal/measure/**", "!$test"]
          deny: *ours
          allow: [*sys, *testkit, *profile, *gocode, *data, *pprof, &measure example.com/hotpath/internal/measure]
        finding:
          list-mode: lax
          files: ["**/internal/finding/**", "!$test"]
          deny: *ours
          allow: [*sys, *testkit, *profile, *gocode, *data, *pprof, *measure, &finding example.com/hotpath/internal/finding]
        advice:
          list-mode: lax
          files: ["**/internal/advice/**", "!$test"]
          deny: *ours
          allow: [*sys, *testkit, *profile, *gocode, *data, *pprof, *measure, *finding, &advice example.com/hotpath/internal/advice]
        target:
          list-mode: lax
          files: ["**/internal/target/**", "**/internal/attribute/**", "!$test"]
          deny: *ours
          allow: [*sys, *testkit, *profile, *gocode, *data, *pprof, *measure, *finding, *advice, &target example.com/hotpath/internal/target, &attribute example.com/hotpath/internal/attribute]
        verify:
          list-mode: lax
          files: ["**/internal/verify/**", "!$test"]
          deny: *ours
          allow: [*sys, *testkit, *profile, *gocode, *data, *pprof, *measure, *finding, *advice, *target, *attribute, &verify example.com/hotpath/internal/verify]
        job:
          list-mode: lax
          files: ["**/internal/job/**", "!$test"]
          deny: *ours
          allow: [*sys, *testkit, *profile, *gocode, *data, *pprof, *measure, *finding, *advice, *target, *attribute, *verify, &job example.com/hotpath/internal/job]
  exclusions:
    presets:
      - std-error-handling
    rules:
      # The probe is copied into other programs: it is called from there, keeps to
      # the oldest Go, and has nowhere but globals for its state.
      - path: internal/measure/capture/probe/
        linters: [unused, gochecknoglobals, modernize]
      # The guides mend this, and quote its lines.
      - path: examples/shop/receipt/
        linters: [modernize]

formatters:
  enable:
    - gofmt
