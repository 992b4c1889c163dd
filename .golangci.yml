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
    # The layers of docs/architecture.md. A package may import those of ours that
    # its rule lists, and a rule may list only packages that come before its own.
    depguard:
      rules:
        independent:
          list-mode: lax
          files: # every package that has no rule below
            - "**/internal/**"
            - "!$test"
            - "!**/examples/**"
            - "!**/benchmarks/**"
            - "!**/internal/limit/*.go"
            - "!**/internal/memory/*.go"
            - "!**/internal/profile/*.go"
            - "!**/internal/symbol/*.go"
            - "!**/internal/textprofile/*.go"
            - "!**/internal/recording/*.go"
            - "!**/internal/snapshot/*.go"
            - "!**/internal/filestore/*.go"
            - "!**/internal/clickhouse/*.go"
            - "!**/internal/store/*.go"
            - "!**/internal/input/*.go"
            - "!**/internal/query/*.go"
            - "!**/internal/gotool/*.go"
            - "!**/internal/picture/*.go"
            - "!**/internal/code/*.go"
            - "!**/internal/rules/*.go"
            - "!**/internal/rewrite/*.go"
            - "!**/internal/escape/*.go"
            - "!**/internal/fix/*.go"
            - "!**/internal/report/*.go"
            - "!**/internal/listing/*.go"
            - "!**/internal/explore/*.go"
            - "!**/internal/capture/*.go"
            - "!**/internal/explain/*.go"
            - "!**/internal/load/*.go"
            - "!**/internal/watch/*.go"
            - "!**/internal/revision/*.go"
            - "!**/internal/compare/*.go"
            - "!**/internal/bench/*.go"
            - "!**/internal/stopwatch/*.go"
            - "!**/internal/calltree/*.go"
            - "!**/internal/workbench/*.go"
            - "!**/internal/web/*.go"
            - "!**/internal/shell/*.go"
            - "!**/internal/cli/*.go"
          deny: &ours
            - pkg: example.com/hotpath
              desc: this breaks the layers of docs/architecture.md
        limit:
          list-mode: lax
          files: ["**/internal/limit/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/unit
        profile:
          list-mode: lax
          files: ["**/internal/profile/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/limit
            - example.com/hotpath/internal/intern
            - example.com/hotpath/internal/unit
            - example.com/hotpath/internal/gunzip
        memory:
          list-mode: lax
          files: ["**/internal/memory/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/unit
        symbol:
          list-mode: lax
          files: ["**/internal/symbol/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/profile
        textprofile:
          list-mode: lax
          files: ["**/internal/textprofile/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/logtext
            - example.com/hotpath/internal/limit
            - example.com/hotpath/internal/profile
        recording:
          list-mode: lax
          files: ["**/internal/recording/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/limit
            - example.com/hotpath/internal/source
            - example.com/hotpath/internal/memory
            - example.com/hotpath/internal/profile
        snapshot:
          list-mode: lax
          files: ["**/internal/snapshot/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/memory
        filestore:
          list-mode: lax
          files: ["**/internal/filestore/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/atomicfile
            - example.com/hotpath/internal/snapshot
        clickhouse:
          list-mode: lax
          files: ["**/internal/clickhouse/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/remote
            - example.com/hotpath/internal/snapshot
        store:
          list-mode: lax
          files: ["**/internal/store/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/unit
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/memory
            - example.com/hotpath/internal/remote
            - example.com/hotpath/internal/recording
            - example.com/hotpath/internal/snapshot
            - example.com/hotpath/internal/filestore
            - example.com/hotpath/internal/clickhouse
        input:
          list-mode: lax
          files: ["**/internal/input/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/child
            - example.com/hotpath/internal/limit
            - example.com/hotpath/internal/unzstd
            - example.com/hotpath/internal/gunzip
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/remote
            - example.com/hotpath/internal/textprofile
            - example.com/hotpath/internal/recording
            - example.com/hotpath/internal/store
        query:
          list-mode: lax
          files: ["**/internal/query/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/unit
            - example.com/hotpath/internal/profile
        gotool:
          list-mode: lax
          files: ["**/internal/gotool/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/child
        picture:
          list-mode: lax
          files: ["**/internal/picture/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/layout
        code:
          list-mode: lax
          files: ["**/internal/code/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/gotool
        rules:
          list-mode: lax
          files: ["**/internal/rules/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/code
        rewrite:
          list-mode: lax
          files: ["**/internal/rewrite/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/gotool
            - example.com/hotpath/internal/code
            - example.com/hotpath/internal/rules
        report:
          list-mode: lax
          files: ["**/internal/report/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/intern
            - example.com/hotpath/internal/unit
            - example.com/hotpath/internal/funcname
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/source
            - example.com/hotpath/internal/query
            - example.com/hotpath/internal/picture
        listing:
          list-mode: lax
          files: ["**/internal/listing/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/unit
            - example.com/hotpath/internal/funcname
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/source
            - example.com/hotpath/internal/symbol
            - example.com/hotpath/internal/query
            - example.com/hotpath/internal/report
        explore:
          list-mode: lax
          files: ["**/internal/explore/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/atomicfile
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/source
            - example.com/hotpath/internal/symbol
            - example.com/hotpath/internal/recording
            - example.com/hotpath/internal/input
            - example.com/hotpath/internal/query
            - example.com/hotpath/internal/report
            - example.com/hotpath/internal/listing
        capture:
          list-mode: lax
          files: ["**/internal/capture/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/limit
            - example.com/hotpath/internal/gunzip
            - example.com/hotpath/internal/memory
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/child
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/source
            - example.com/hotpath/internal/remote
            - example.com/hotpath/internal/recording
            - example.com/hotpath/internal/gotool
        explain:
          list-mode: lax
          files: ["**/internal/explain/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/memory
            - example.com/hotpath/internal/unit
            - example.com/hotpath/internal/funcname
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/source
            - example.com/hotpath/internal/recording
            - example.com/hotpath/internal/query
            - example.com/hotpath/internal/report
            - example.com/hotpath/internal/gotool
            - example.com/hotpath/internal/code
            - example.com/hotpath/internal/rules
        escape:
          list-mode: lax
          files: ["**/internal/escape/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/funcname
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/gotool
            - example.com/hotpath/internal/code
            - example.com/hotpath/internal/explain
        fix:
          list-mode: lax
          files: ["**/internal/fix/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/atomicfile
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/gotool
            - example.com/hotpath/internal/code
            - example.com/hotpath/internal/rules
            - example.com/hotpath/internal/rewrite
            - example.com/hotpath/internal/compare
            - example.com/hotpath/internal/capture
            - example.com/hotpath/internal/explain
            - example.com/hotpath/internal/bench
        load:
          list-mode: lax
          files: ["**/internal/load/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/remote
            - example.com/hotpath/internal/recording
            - example.com/hotpath/internal/capture
            - example.com/hotpath/internal/explain
        watch:
          list-mode: lax
          files: ["**/internal/watch/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/unit
            - example.com/hotpath/internal/intern
            - example.com/hotpath/internal/funcname
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/memory
            - example.com/hotpath/internal/trend
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/remote
            - example.com/hotpath/internal/textprofile
            - example.com/hotpath/internal/recording
            - example.com/hotpath/internal/store
            - example.com/hotpath/internal/rules
            - example.com/hotpath/internal/capture
            - example.com/hotpath/internal/explain
        revision:
          list-mode: lax
          files: ["**/internal/revision/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/child
        compare:
          list-mode: lax
          files: ["**/internal/compare/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/logtext
            - example.com/hotpath/internal/unit
            - example.com/hotpath/internal/stats
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/textprofile
            - example.com/hotpath/internal/recording
        bench:
          list-mode: lax
          files: ["**/internal/bench/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/child
            - example.com/hotpath/internal/stats
            - example.com/hotpath/internal/funcname
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/revision
            - example.com/hotpath/internal/recording
            - example.com/hotpath/internal/gotool
            - example.com/hotpath/internal/compare
            - example.com/hotpath/internal/capture
            - example.com/hotpath/internal/explain
        stopwatch:
          list-mode: lax
          files: ["**/internal/stopwatch/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/stats
            - example.com/hotpath/internal/child
            - example.com/hotpath/internal/measure
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/compare
        calltree:
          list-mode: lax
          files: ["**/internal/calltree/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/intern
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/query
            - example.com/hotpath/internal/report
        workbench:
          list-mode: lax
          files: ["**/internal/workbench/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/unit
            - example.com/hotpath/internal/funcname
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/source
            - example.com/hotpath/internal/remote
            - example.com/hotpath/internal/recording
            - example.com/hotpath/internal/input
            - example.com/hotpath/internal/query
            - example.com/hotpath/internal/gotool
            - example.com/hotpath/internal/layout
            - example.com/hotpath/internal/report
            - example.com/hotpath/internal/listing
            - example.com/hotpath/internal/snapshot
            - example.com/hotpath/internal/store
            - example.com/hotpath/internal/calltree
            - example.com/hotpath/internal/explore
            - example.com/hotpath/internal/explain
        web:
          list-mode: lax
          files: ["**/internal/web/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/limit
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/input
            - example.com/hotpath/internal/query
            - example.com/hotpath/internal/report
            - example.com/hotpath/internal/explore
            - example.com/hotpath/internal/workbench
        shell:
          list-mode: lax
          files: ["**/internal/shell/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/query
            - example.com/hotpath/internal/report
            - example.com/hotpath/internal/explore
        cli:
          list-mode: lax
          files: ["**/internal/cli/*.go", "!$test"]
          deny: *ours
          allow:
            - example.com/hotpath/internal/child
            - example.com/hotpath/internal/unit
            - example.com/hotpath/internal/profile
            - example.com/hotpath/internal/term
            - example.com/hotpath/internal/symbol
            - example.com/hotpath/internal/remote
            - example.com/hotpath/internal/recording
            - example.com/hotpath/internal/store
            - example.com/hotpath/internal/input
            - example.com/hotpath/internal/query
            - example.com/hotpath/internal/gotool
            - example.com/hotpath/internal/explore
            - example.com/hotpath/internal/capture
            - example.com/hotpath/internal/explain
            - example.com/hotpath/internal/load
            - example.com/hotpath/internal/memory
            - example.com/hotpath/internal/watch
            - example.com/hotpath/internal/atomicfile
            - example.com/hotpath/internal/compare
            - example.com/hotpath/internal/bench
            - example.com/hotpath/internal/stopwatch
            - example.com/hotpath/internal/shell
            - example.com/hotpath/internal/workbench
            - example.com/hotpath/internal/web
            - example.com/hotpath/internal/rules
            - example.com/hotpath/internal/rewrite
            - example.com/hotpath/internal/escape
            - example.com/hotpath/internal/fix
  exclusions:
    presets:
      - std-error-handling
    rules:
      # The probe is copied into other programs: it is called from there, keeps to
      # the oldest Go, and has nowhere but globals for its state.
      - path: internal/capture/probe/
        linters: [unused, gochecknoglobals, modernize]

formatters:
  enable:
    - gofmt
