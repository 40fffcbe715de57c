.PHONY: lib wheel lib-compare

LIB_OS = $(shell $(GO) env GOOS)
LIB_FILE = liblexspace.$(if $(filter darwin,$(LIB_OS)),dylib,$(if $(filter windows,$(LIB_OS)),dll,so))
LIB_FLAGS = -ldflags='-s -w$(if $(filter darwin,$(LIB_OS)), -extldflags "-install_name @rpath/$(LIB_FILE)")'
LIB_MODULES = $(patsubst %,cmd/liblexspace/python/lexspace/%.py,__init__ _library _texts _build _models _space)
LIB_DIR ?= bin
LEXSPACE_PYTHON ?= python3

# The header that cgo writes describes the inside, so the real one takes its place.
# The Python package becomes one file, since a folder could not stand beside the command of the same name.
lib:
	CGO_ENABLED=1 $(GO) build -trimpath -buildmode=c-shared $(LIB_FLAGS) -o "$(LIB_DIR)/$(LIB_FILE)" ./cmd/liblexspace
	rm -f "$(LIB_DIR)/liblexspace.h"
	cp cmd/liblexspace/lexspace.h "$(LIB_DIR)"
	sed '/^from \./d' $(LIB_MODULES) > "$(LIB_DIR)/lexspace.py"

# LEXSPACE_PYTHON needs pip and setuptools. Nothing is downloaded but Go's modules.
wheel:
	rm -rf cmd/liblexspace/build dist/lexspace-*.whl
	"$(LEXSPACE_PYTHON)" -m pip wheel --no-build-isolation --check-build-dependencies --no-deps --no-index --wheel-dir dist ./cmd/liblexspace

# Times the same calls from Go, C, Python and HTTP: make lib-compare INDEX=corpus.index SPACE=english.space
lib-compare: lib
	$(CC) -O2 -I bin -o bin/compare cmd/liblexspace/testdata/compare.c -L bin -llexspace -Wl,-rpath,"$(CURDIR)/bin"
	PYTHONPATH=bin $(GO) run ./cmd/liblexspace/compare -index "$(INDEX)" -space "$(SPACE)" -threads $(or $(THREADS),0) -rounds $(or $(ROUNDS),15) -rows "$(ROWS)" -python "$(LEXSPACE_PYTHON)"
