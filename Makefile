# make build    the tools, into bin/; ENGINES="rocksdb tidesdb" adds those engines to bench-kv
TOOLS   := bench-init bench-run bench-kv bench-agg bench-plot
BIN     ?= $(CURDIR)/bin
ENGINES ?=

.PHONY: build $(TOOLS)
build: $(TOOLS)

CGO := 0
bench-kv: CGO := $(if $(strip $(ENGINES)),1,0)
$(TOOLS):
	CGO_ENABLED=$(CGO) go build -tags '$(ENGINES)' -o '$(BIN)/$@' ./cmd/$@
