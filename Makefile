SEED ?= 1
PYTHON ?= python3
PREFIX ?= /usr/local
GO ?= go

# Values reach the recipes through the environment, so that spaces and quotes in them are safe.
export SEED PYTHON TAI ONLY CASES CASE PREFIX DESTDIR
PAIR = --python "$$PYTHON" $${TAI:+--reference "$$TAI"}
RUN = run --seed "$$SEED" $(PAIR) $${CASES:+--cases "$$CASES"} $(FLAGS)
# The two agents as whole programs: flags, sub-commands, the chat, signals and the terminal.
CONSOLE = bin/diffrun run --project cases/console/diffrun.toml --python "$$PYTHON" --out out/console
PROGRAMS = ./diffrun ./port/cmd/tai ./port/cmd/tai-worker
STATIC = CGO_ENABLED=0 $(GO) build -trimpath -ldflags=-s

.PHONY: diff cover diff-live replay doctor build test fuzz bench rare planted data check-data record-clis mutate install dist

diff: build
	@bin/diffrun $(RUN) $${ONLY:+--only "$$ONLY"}
	@[ -n "$$TAI$$ONLY" ] || $(CONSOLE)

# A default run, which must reach 98% of the stand-in outside the adapters of other programs, the terminal's display and
# the command line. The run of whole programs compares the last, but cannot count its lines.
ADAPTERS = $(shell grep '^[a-z]' cases/adapters.txt)
cover: override FLAGS += --min-cover 98 $(patsubst %,--cover-omit 'oracle/standin/%.py',$(ADAPTERS) cli/*)
cover: diff

# Everything, with the real programs that some scripts need. The npm packages go into an ignored folder.
diff-live: build .cache/live/node_modules
	@PATH="$$PWD/.cache/live/node_modules/.bin:$$PATH" bin/diffrun $(RUN) --strict --keep
	@[ -n "$$TAI" ] || "$$PYTHON" -B oracle/check_handlers.py out/keep
	@$(CONSOLE) --strict

.cache/live/node_modules: cases/live/package-lock.json
	@command -v npm >/dev/null || { echo 'npm is missing: apt-get install nodejs npm' >&2; exit 2; }
	mkdir -p .cache/live && cp cases/live/package.json $< .cache/live
	npm ci --prefix .cache/live --ignore-scripts --no-audit --no-fund && touch $@

replay: build
	@bin/diffrun replay $(PAIR) $(FLAGS) "$${CASE:?name a saved case or a script: make replay CASE=path}"

doctor: build
	@bin/diffrun doctor $(PAIR) $(FLAGS)

build:
	@$(GO) build -o bin/ $(PROGRAMS)

# Go's test cache cannot see a change in a worker, hence -count=1.
test:
	$(GO) test -count=1 -timeout 25m ./...
	"$$PYTHON" -B -m unittest discover -s oracle/tests

# Fuzzes each of our own parsers in turn. Go keeps an input that fails in the package's testdata/fuzz/.
# It also minimises each input that is merely new, which would take most of the time if it were not bounded.
# A "context deadline exceeded" just as the time ends, with no input kept, is no finding.
FUZZTIME ?= 40s
fuzz:
	@for file in $$(grep -rl --include='*_test.go' '^func Fuzz' cases diffrun port); do \
	$(GO) test -run '^$$' -fuzz . -fuzztime $(FUZZTIME) -fuzzminimizetime 20x $(FLAGS) "./$${file%/*}" || exit; done

# One benchmark needs Hypothesis, which gets an environment of its own.
bench:
	"$$PYTHON" -m venv .cache/bench && .cache/bench/bin/pip install --quiet --disable-pip-version-check hypothesis==6.170.1
	TAIDIFF_HYPOTHESIS_PYTHON="$$PWD/.cache/bench/bin/python" \
	$(GO) test -run '^$$' -bench . -benchtime 1x -timeout 30m ./diffrun

# Rare bugs in other people's code, for the search and for two rivals. docs/figures.md has both methods.
rare: build
	"$$PYTHON" -m venv .cache/rare-tools
	.cache/rare-tools/bin/pip install --quiet --disable-pip-version-check --requirement cases/rare/requirements.txt
	.cache/rare-tools/bin/python -B cases/rare/run.py $(FLAGS)

# Known bugs in right ports, for the findings and for both gates.
planted: build
	"$$PYTHON" -B cases/planted/run.py $(FLAGS)

# Runs the real claude, codex and opencode in a sandbox, and rewrites cases/conversations/clis/recorded-*.toml.
record-clis:
	GO="$(GO)" "$$PYTHON" -B cases/live/clis/record.py

mutate:
	$(GO) run ./cases/mutate --python "$$PYTHON" --seed "$$SEED" $(FLAGS)

data:
	"$$PYTHON" -B oracle/export_tables.py
	"$$PYTHON" -B oracle/export_data.py $${TAI:+--reference "$$TAI"}

check-data:
	"$$PYTHON" -B oracle/export_tables.py --check
	"$$PYTHON" -B oracle/export_data.py --check $${TAI:+--reference "$$TAI"}

install:
	mkdir -p "$$DESTDIR$$PREFIX/bin"
	$(STATIC) -o "$$DESTDIR$$PREFIX/bin/" $(PROGRAMS)

dist:
	@name=taidiff-$$($(GO) env GOOS)-$$($(GO) env GOARCH) && rm -rf "dist/$$name" && \
	$(STATIC) -o "dist/$$name/bin/" $(PROGRAMS) && cp -R README.md docs "dist/$$name/" && \
	tar -C dist -czf "dist/$$name.tar.gz" "$$name" && rm -rf "dist/$$name" && echo "dist/$$name.tar.gz"
