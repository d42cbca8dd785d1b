# make build     the tools, into bin/; ENGINES="rocksdb tidesdb" adds those to bench-kv
# make demo      a short tour, on a throwaway PostgreSQL
# make test      every test, installing what they need; MODULES="pkg e2e" picks modules, here and for lint and tidy
# make test-slow all slow tests, installing what they need; SLOW="e2e/apps cluster" picks folders, or test-cluster
# make test-cluster  the slow tests of shards under Slurm and Kubernetes, on Linux, installing what they need
# make lint      gofmt, go vet, golangci-lint, and make api
# make api       check that pkg/stream and the Example tests of the last release still hold; at a release, make api-export records it
# make tidy      go mod tidy in every module
# make bench     measure against the peers; BENCH="-rows null -rounds 3" picks
# make profiles  record anew the profiles that guide the compiler; PGO=off builds faster, without them
# make install   tools, manual pages and completion, under DESTDIR and PREFIX
# make dist      release archives, Debian packages and checksums, into dist/
# make image     an OCI image of the tools, as the file IMAGE; ARCH=arm64 picks the processor

TOOLS   := bench-init bench-run bench-kv bench-agg bench-plot bench-capture
MODULES ?= pkg internal $(addprefix cmd/,$(TOOLS)) e2e
ENGINES ?=
SLOW    ?= $(MODULES) cluster
BIN     ?= $(CURDIR)/bin
PGO     ?= $(or $(wildcard cmd/$@/cpu.pgo),off)
REPORT  ?= $(BIN)/demo.html
PREFIX  ?= /usr/local
VERSION ?= $(shell packaging/version.sh)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
IMAGE    = $(BIN)/benchpipe-image.tar
ARCH     = $(shell go env GOARCH)

export ENGINES
# The linter caches findings with their files' full paths, and reads those files
# again for exclusions, so findings from a checkout elsewhere would fail this one.
export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/.tools/lint-cache/$(subst /,_,$(CURDIR))

LDFLAGS  = $(STRIP) -X $(PKG)/cli.version=$(VERSION)
LINTER  := bin/.tools/golangci-lint
APIDIFF := bin/.tools/apidiff
LICENSES := bin/.tools/go-licenses
API     := e2e/release/testdata/stream.api
EXAMPLES := e2e/release/testdata/examples
PKG     := github.com/benchpipe/benchpipe/pkg
# The compiler needs a sixth less processor time when it collects less garbage.
ROOMY   := GOGC=400
# The race detector compiles every dependency a second time, so it is spared
# where it could find nothing: two tools have one thread, and e2e runs built tools.
UNRACED  = $(filter cmd/bench-plot cmd/bench-capture,$(MODULES))
RACED    = $(patsubst %,./%/...,$(filter-out $(UNRACED) e2e,$(MODULES)))
# These packages start no goroutine either, and their tests are long simulations.
SIMULATED = $(filter $(addsuffix /%,$(MODULES)),pkg/result internal/plan internal/autorepeat)
RACE     = -race -tags '$(ENGINES)' $(filter-out $(addprefix %/,$(SIMULATED)),$(shell go list -e -tags '$(ENGINES)' $(RACED)))
E2E      = $(filter e2e,$(MODULES))
POSTGRES = go run ./e2e/cmd/with-postgres
CONDA    = micromamba create --quiet --yes --override-channels --channel conda-forge
# The image's packer stays out of go.work, so that its dependencies cannot move
# the tools'. It is linted and tidied with e2e, which tests it.
PACKER  := packaging/image
KUBERNETES := bin/.tools/kubernetes

.PHONY: build release-build $(TOOLS) demo test test-slow test-cluster test-e2e test-compile test-needs lint linters api api-export tidy bench profiles install dist image clean

build: $(TOOLS)

# Only the optional engines need cgo; without it the binaries are static.
# A profile is not named default.pgo, since go test and the linters would then
# compile every dependency once for each tool.
$(TOOLS): CGO = $(if $(and $(filter bench-kv,$@),$(strip $(ENGINES))),1,0)
$(TOOLS):
	CGO_ENABLED=$(CGO) $(ROOMY) go build $(BUILDFLAGS) -pgo=$(PGO) -tags '$(ENGINES) $(TAGS)' -ldflags '$(LDFLAGS)' -o '$(BIN)/$@' ./cmd/$@

release-build:
	$(MAKE) build ENGINES= BUILDFLAGS=-trimpath STRIP='-s -w'

demo: PGO = off
demo: build
	@PATH='$(BIN)':"$$PATH" $(POSTGRES) e2e/demo.sh '$(REPORT)'

# The e2e tests mostly wait, so the unit tests compile meanwhile, at low priority.
test: test-needs
	$(if $(E2E),@$(MAKE) --no-print-directory -j2 test-e2e test-compile)
	$(if $(RACED),go test -vet=off $(RACE))
	$(if $(UNRACED)$(SIMULATED),go test -vet=off $(UNRACED:%=./%/...) $(SIMULATED:%=./%))

# Go's test cache cannot see that the tools which e2e runs have changed. The
# tests run make themselves, and must not inherit this one's options.
test-e2e:
	MAKEFLAGS= go test -count=1 -vet=off -timeout=20m -parallel=4 -tags '$(ENGINES)' ./e2e/...

test-compile:
	$(if $(RACED),@$(ROOMY) nice -n 19 go list -export -test $(RACE) >/dev/null)

test-needs:
	@e2e/setup.sh $(MODULES) $(if $(RACED),race) $(if $(filter cmd/bench-kv e2e,$(MODULES)),$(ENGINES))
	$(if $(E2E),@for version in 18 15 13; do $(POSTGRES) -version $$version >/dev/null || exit; done)

test-slow: FOLDERS = $(filter-out cluster,$(SLOW))
test-slow:
	$(if $(FOLDERS),@e2e/setup.sh slow $(MODULES) $(ENGINES))
	$(if $(FOLDERS),MAKEFLAGS= e2e/slow.sh $(FOLDERS))
	$(if $(filter cluster,$(SLOW)),@$(MAKE) --no-print-directory test-cluster)

test-cluster: image $(KUBERNETES)
	@e2e/setup.sh cluster
	@$(POSTGRES) -version 18 >/dev/null
	IMAGE='$(abspath $(IMAGE))' PATH='$(CURDIR)/$(KUBERNETES)/bin':"$$PATH" MAKEFLAGS= go test -count=1 -tags cluster ./e2e/cluster

$(KUBERNETES):
	@command -v micromamba >/dev/null || { echo "make test-cluster needs micromamba, to install Kubernetes from conda-forge" >&2; exit 1; }
	$(CONDA) --prefix '$(CURDIR)/$@' kubernetes-server kubernetes-client etcd || { rm -rf '$@'; exit 1; }

lint: $(LINTER) $(if $(filter pkg,$(MODULES)),api)
	@unformatted=$$(gofmt -l $(MODULES) $(if $(E2E),$(PACKER))); [ -z "$$unformatted" ] || { echo "gofmt would change:" $$unformatted >&2; exit 1; }
	$(ROOMY) go vet -tags '$(ENGINES) cluster slow' $(MODULES:%=./%/...)
	'$(LINTER)' run --build-tags '$(ENGINES) cluster slow' $(MODULES:%=./%/...)
	$(if $(E2E),cd $(PACKER) && export GOWORK=off && go vet . && '$(CURDIR)/$(LINTER)' run .)

# The Go API that is kept is all of pkg/stream, and what the Example tests of the
# last release use. apidiff exits with 0 whatever it finds.
api: $(APIDIFF)
	@broken=$$($(ROOMY) '$(APIDIFF)' -incompatible $(API) $(PKG)/stream) || exit; \
		[ -z "$$broken" ] || { printf 'pkg/stream breaks the API of the last release:\n%s\n' "$$broken" >&2; exit 1; }
	go test -vet=off ./$(EXAMPLES)/*

api-export: api
	GOFLAGS=-trimpath '$(APIDIFF)' -w $(API) $(PKG)/stream
	for example in pkg/*/example_test.go; do install -D -m 644 $$example $(EXAMPLES)/$${example#pkg/} || exit; done

linters: $(LINTER) $(APIDIFF)

BUILD_TOOL = cd $(^D) && GOWORK=off $(ROOMY) go build -ldflags '-s -w' -o '$(CURDIR)/$@' tool
FETCH_LINTER = $(CONDA) --prefix '$(CURDIR)/$@.conda' golangci-lint=$$(sed -n 's|.*/golangci-lint/v2 v\([0-9.]*\).*|\1|p' $^) && \
	mv '$@.conda/bin/golangci-lint' '$@' && rm -r '$@.conda'

# conda-forge's build of the pinned version spares minutes of compiling.
$(LINTER): e2e/tools/go.mod
	$(if $(shell command -v micromamba),$(FETCH_LINTER),$(BUILD_TOOL))
	@touch '$@'

$(APIDIFF): e2e/tools/apidiff/go.mod
	$(BUILD_TOOL)
	@touch '$@'

$(LICENSES): e2e/tools/licenses/go.mod
	$(BUILD_TOOL)
	@touch '$@'

tidy:
	for module in $(MODULES) $(if $(E2E),$(PACKER)); do (cd $$module && GOWORK=off go mod tidy) || exit; done

bench: ENGINES = rocksdb
bench: build
	go run ./e2e/cmd/bench -bin '$(BIN)' $(BENCH)

profiles:
	$(POSTGRES) e2e/profile.sh $(patsubst cmd/%/cpu.pgo,%,$(wildcard cmd/*/cpu.pgo))

install: build
	packaging/install.sh '$(BIN)' '$(BIN)' '$(DESTDIR)$(PREFIX)' $(TOOLS)

dist: build $(LICENSES)
	packaging/dist.sh '$(BIN)' '$(CURDIR)/$(LICENSES)' '$(VERSION)' '$(PLATFORMS)' $(TOOLS)

image: $(LICENSES)
	GOOS=linux GOARCH=$(ARCH) $(MAKE) --silent release-build BIN='$(BIN)/.image-$(ARCH)' VERSION='$(VERSION)'
	GOOS=linux GOARCH=$(ARCH) packaging/licenses.sh '$(CURDIR)/$(LICENSES)' '$(abspath $(BIN))/.licenses-$(ARCH)' $(TOOLS)
	GOWORK=off go run -C $(PACKER) . '$(abspath $(BIN))/.image-$(ARCH)' '$(abspath $(BIN))/.licenses-$(ARCH)' $(ARCH) '$(VERSION)' '$(abspath $(IMAGE))'

clean:
	rm -rf bin dist
