GO ?= go

.PHONY: build test demo bench generate reference clean

build:
	CGO_ENABLED=0 $(GO) build -buildvcs=auto -o bin/ ./cmd/lexspace

test:
	$(GO) test ./...

# The comments of Go's standard library are real text that every Go user has.
demo: build
	$(GO) run ./bench/gocomments > bin/comments.txt
	bin/lexspace build bin/comments.txt -o bin/comments.space
	bin/lexspace similar bin/comments.space goroutine mutex cipher --top 4 --hide-forms

bench:
	$(GO) test -run '^$$' -bench . ./...

generate:
	cd asm/gen && $(GO) generate

reference:
	$(GO) test ./cmd/lexspace -run CommandReference -update-reference

clean:
	rm -rf bin dist

-include cmd/*/*.mk
