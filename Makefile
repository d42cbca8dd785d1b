# make build     the tools, into bin/; ENGINES="rocksdb tidesdb" adds those to bench-kv
# make demo      a short tour, on a throwaway PostgreSQL
# make test      every test; MODULES="pkg e2e" picks modules, here and for lint and tidy
# make lint      gofmt, go vet and golangci-lint
# make tidy      go mod tidy in every module
# make bench     measure against the peers; BENCH="-rows null -rounds 3" picks
# make install   tools, manual pages and completion, under DESTDIR and PREFIX
# make dist      release archives, Debian packages and checksums, into dist/

TOOLS   := bench-init bench-run bench-kv bench-agg bench-plot
MODULES ?= pkg internal $(addprefix cmd/,$(TOOLS)) e2e
ENGINES ?=
BIN     ?= $(CURDIR)/bin
REPORT  ?= $(BIN)/demo.html
PREFIX  ?= /usr/local
VERSION ?= $(shell packaging/version.sh)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

export ENGINES

LDFLAGS  = $(STRIP) -X github.com/benchpipe/benchpipe/pkg/cli.version=$(VERSION)
LINTER  := bin/.tools/golangci-lint
# The race detector compiles every dependency a second time, so it is spared
# where it could find nothing: bench-plot has one thread, and e2e runs built tools.
RACED    = $(patsubst %,./%/...,$(filter-out cmd/bench-plot e2e,$(MODULES)))
POSTGRES = go run ./e2e/cmd/with-postgres

.PHONY: build $(TOOLS) demo test test-needs lint tidy bench install dist clean

build: $(TOOLS)

# Only the optional engines need cgo; without it the binaries are static.
# Releases set BUILDFLAGS and STRIP.
$(TOOLS): CGO = $(if $(and $(filter bench-kv,$@),$(strip $(ENGINES))),1,0)
$(TOOLS):
	CGO_ENABLED=$(CGO) go build $(BUILDFLAGS) -tags '$(ENGINES)' -ldflags '$(LDFLAGS)' -o '$(BIN)/$@' ./cmd/$@

demo: build
	@PATH='$(BIN)':"$$PATH" $(POSTGRES) e2e/demo.sh '$(REPORT)'

# Go's test cache cannot see that the tools which e2e runs have changed.
test: test-needs
	$(if $(RACED),go test -race -vet=off -tags '$(ENGINES)' $(RACED))
	$(if $(filter cmd/bench-plot,$(MODULES)),go test -vet=off ./cmd/bench-plot/...)
	$(if $(filter e2e,$(MODULES)),go test -count=1 -vet=off -timeout=20m -tags '$(ENGINES)' ./e2e/...)

test-needs:
	@missing=$$(e2e/missing.sh); [ -z "$$missing" ] || { \
		echo "The tests need more programs. On Debian or Ubuntu: sudo apt-get install" $$missing >&2; exit 1; }
	@for version in 18 15 13; do $(POSTGRES) -version $$version >/dev/null || exit; done

lint: $(LINTER)
	@unformatted=$$(gofmt -l $(MODULES)); [ -z "$$unformatted" ] || { echo "gofmt would change:" $$unformatted >&2; exit 1; }
	go vet -tags '$(ENGINES)' $(MODULES:%=./%/...)
	'$(LINTER)' run --build-tags '$(ENGINES)' $(MODULES:%=./%/...)

$(LINTER): e2e/tools/go.mod
	cd e2e/tools && GOWORK=off go build -ldflags '-s -w' -o ../../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint
	@touch '$@'

tidy:
	for module in $(MODULES); do (cd $$module && GOWORK=off go mod tidy) || exit; done

bench: ENGINES = rocksdb
bench: build
	go run ./e2e/cmd/bench -bin '$(BIN)' $(BENCH)

install: build
	packaging/install.sh '$(BIN)' '$(BIN)' '$(DESTDIR)$(PREFIX)' $(TOOLS)

dist: build
	packaging/dist.sh '$(BIN)' '$(VERSION)' '$(PLATFORMS)' $(TOOLS)

clean:
	rm -rf bin dist
