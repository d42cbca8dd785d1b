version: "2"

run:
  tests: true
  allow-serial-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: none # govet is not here because make lint runs go vet itself
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - ineffassign
    - intrange
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - staticcheck
    - unconvert
    - unparam
    - unused
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: cmd/bench-kv/ # L is Lua's own name for a state
        linters: [gocritic]
        text: "captLocal: `L'"
      - path: cmd/bench-kv/internal/engine/(rocksdb|tidesdb)/ # found in the code that cgo generates
        linters: [gocritic]
        text: dupSubExpr
