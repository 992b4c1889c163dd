version: "2"

linters:
  default: standard
  enable:
    - bodyclose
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
