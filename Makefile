# Needs only Go and make. Go fetches the libraries itself.

PREFIX ?= $(HOME)/.local
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

# A stored point is reused only by a program with the same model: the code that results depend on.
MODEL = $(shell go run ./experiments/internal/generate model)
STAMP = -X dualnet/experiments/runner.modelSource=$(MODEL)

.PHONY: run test build install dist docs lint bench profile

## run: compare a dual network with the classics, into results/dual-vs-classic
run: build
	bin/dualnet run dual-vs-classic

## test: every test that needs nothing but Go; .ci/run has the others
test:
	go test ./...

## build: bin/dualnet
build:
	CGO_ENABLED=0 go build -ldflags '$(STAMP)' -o bin/ ./cmd/dualnet

## install: copy the program to PREFIX/bin
install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install bin/dualnet '$(DESTDIR)$(PREFIX)/bin/dualnet'

## dist: static programs for Linux, macOS and Windows, in dist/
dist:
	set -e; stamp='$(STAMP)'; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; \
		GOOS=$$os GOARCH=$$arch CGO_ENABLED=0 go build -trimpath -ldflags "-s -w $$stamp" -o dist/$$os-$$arch/ ./cmd/dualnet; \
	done

## docs: write the generated pages of the manual
docs:
	go run ./experiments/internal/generate docs

## lint: formatting, vet and the linters
lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run

## bench: the speed workloads, beside the peers that BOOKSIM and CNSIM name
bench:
	go run ./experiments/bench $(ARGS)

## profile: renew the CPU profile that guides the compiler, after a change to an engine
profile:
	go run -trimpath ./experiments/bench -profile cmd/dualnet/default.pgo
