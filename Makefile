SEED ?= 1
PYTHON ?= python3
GO ?= go


# Values reach the recipes through the environment, so that spaces and quotes in them are safe.
export SEED PYTHON TAI ONLY CASES CASE
PAIR = --python "$$PYTHON" $${TAI:+--reference "$$TAI"}

.PHONY: diff replay doctor build test bench data check-data

diff: build
	@bin/diffrun run --seed "$$SEED" $(PAIR) $${ONLY:+--only "$$ONLY"} $${CASES:+--cases "$$CASES"} $(FLAGS)

replay: build
	@bin/diffrun replay $(PAIR) $(FLAGS) "$${CASE:?name a saved case or a script: make replay CASE=path}"

doctor: build
	@bin/diffrun doctor $(PAIR) $(FLAGS)

build:
	@$(GO) build -o bin/ ./diffrun ./port/cmd/...

# Go's test cache cannot see a change in a worker, hence -count=1.
test:
	$(GO) test -count=1 -timeout 25m ./...
	"$$PYTHON" -B -m unittest discover -s oracle/tests

bench:
	$(GO) test -run '^$$' -bench . -benchtime 1x -timeout 30m ./diffrun

data:
	"$$PYTHON" -B oracle/export_tables.py
	"$$PYTHON" -B oracle/export_data.py $${TAI:+--reference "$$TAI"}

check-data:
	"$$PYTHON" -B oracle/export_tables.py --check
	"$$PYTHON" -B oracle/export_data.py --check $${TAI:+--reference "$$TAI"}
