# Every target installs and builds what it needs. docs/contributing.md describes them.

export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/build/node/bin:$(PATH)
# Some images set it, and each of the tests' many processes would then compile the backend afresh.
unexport PYTHONDONTWRITEBYTECODE
MAKEFLAGS += --no-print-directory

CONTRACT := backend/selvedge/contract/edge_pb2.py
DASHBOARD := frontend/dist/index.html
DASHBOARD_SOURCES := $(shell find frontend -mindepth 1 \( -name node_modules -o -name dist -o -name test-results \) -prune -o -print)
C_SOURCES = $(shell find edge-agent -name '*.[ch]' -o -name '*.cc')
SANITIZED_TESTS = $(wildcard $(addprefix tests/edge/test_,http*.py tls_*.py keyholder.py renewal.py dnssec.py \
	dnssec_entries.py dns_cookies.py packet_entries.py))
STACK_TESTS := tests/stack tests/browser
# These start stacks of their own, and so can run beside the shared one.
OWN_STACK_TESTS := $(addprefix tests/stack/test_,acme.py acme_moving.py lifecycle.py) tests/faults tests/deployments
# Clang's path analyzer would take a quarter of all the tests' time, so it is left to `conformance`.
# Without it clang-tidy heeds -Werror, and would hold the BPF program to flags that it is not built with.
TIDY_FLAGS := --checks=-clang-analyzer-* --extra-arg=-Wno-error
NPM := cd frontend && npm run --silent

# Enough for Django to load its settings, for tools that open no connection.
OFFLINE := DJANGO_SETTINGS_MODULE=selvedge.settings SELVEDGE_DATABASE_URL=postgresql://%2Fnonexistent/selvedge \
	SELVEDGE_REDIS_URL=unix:///nonexistent SELVEDGE_SECRET_KEY=nothing-is-encrypted-under-this-key \
	SELVEDGE_URL=http://localhost SELVEDGE_PLATFORM_ZONE=selvedge.localhost

.PHONY: up build test lint format bench conformance api-client edge checked-edge openapi run-tools test-tools \
	lint-python lint-edge lint-dashboard test-python test-edge test-dashboard test-stack test-own-stacks test-parts \
	test-protocols test-arm64 fuzz soak packages conformance-tools edge-tools test-backend test-beyond-backend \
	test-and-lint-edge
.DELETE_ON_ERROR:

up: build
	@exec .venv/bin/selvedge up $(ARGS)

build: $(CONTRACT) edge $(DASHBOARD)

# The longest first. Tests often wait, so it takes three at a time to keep two cores busy.
test:
	@deploy/bootstrap debian edge run test
	@$(MAKE) --jobs=2 test-tools edge
	@$(MAKE) --jobs=2 build build/edge-checked/build.ninja
	@$(MAKE) --jobs=3 --output-sync=line test-stack test-and-lint-edge test-beyond-backend test-backend \
		test-own-stacks lint-dashboard lint-python test-dashboard

# One job. As a goal of its own, `test-edge` would lose its turn while the edge is built, and run last and alone.
test-and-lint-edge:
	@$(MAKE) test-edge
	@$(MAKE) lint-edge

lint: lint-python lint-edge lint-dashboard

format: test-tools
	.venv/bin/ruff check --quiet --fix-only
	.venv/bin/ruff format --quiet
	@clang-format -i $(C_SOURCES)
	$(NPM) format

bench: test-tools build
	@deploy/bootstrap debian bench
	@exec .venv/bin/python -m tests.bench $(ARGS)

soak: test-tools build
	@exec .venv/bin/python -m tests.faults $(ARGS)

fuzz: checked-edge $(CONTRACT)
	@deploy/bootstrap atheris
	@$(OFFLINE) PYTHONPATH=build/atheris .venv/bin/python -m tests.fuzz $(ARGS)

conformance: export SELVEDGE_CONFORMANCE := 1
conformance: TIDY_FLAGS :=
conformance: test-protocols lint-edge test-edge test-arm64 test-python

test-arm64: conformance-tools
	deploy/cross/test-arm64

test-protocols: conformance-tools edge $(CONTRACT)
	@deploy/bootstrap h2spec
	@deploy/bootstrap cache-tests
	.venv/bin/python -m tests.conformance

api-client: openapi
	$(NPM) api:generate -- ../build/openapi.json

# Installing

edge-tools:
	@deploy/bootstrap debian edge

run-tools:
	@deploy/bootstrap debian edge run
	@deploy/bootstrap python run
	@deploy/bootstrap npm run

test-tools:
	@deploy/bootstrap debian edge run test
	@deploy/bootstrap python test & python=$$!; deploy/bootstrap npm test; npm=$$?; wait $$python && exit $$npm

conformance-tools: test-tools
	@deploy/bootstrap debian conformance deb
	@deploy/bootstrap validators

# Building

packages: build
	@deploy/bootstrap debian deb
	.venv/bin/pip wheel --quiet --no-deps --wheel-dir build/dist .
	deploy/build-deb build/edge/selvedge-edge build/dist

$(CONTRACT): $(wildcard edge-agent/proto/*.proto) | run-tools
	@deploy/generate-contract $(<D) $(@D)

edge: build/edge/build.ninja
	@ninja -C build/edge --quiet selvedge-edge

build/edge/build.ninja: | edge-tools
	@echo Building the edge
	@meson setup build/edge edge-agent --buildtype=release >/dev/null || { cat $(@D)/meson-logs/meson-log.txt; false; }

checked-edge: build/edge-checked/build.ninja
	@ninja -C build/edge-checked --quiet

# Unoptimized, which compiles three times as fast and keeps every access for the sanitizers to see.
build/edge-checked/build.ninja: | test-tools
	CC=clang CXX=clang++ CC_LD=lld CXX_LD=lld meson setup build/edge-checked edge-agent -Dtests=true -Dfuzzers=true \
		-Dwerror=true -Doptimization=0 -Db_sanitize=address,undefined -Db_lundef=false >/dev/null \
		|| { cat $(@D)/meson-logs/meson-log.txt; false; }

$(DASHBOARD): $(DASHBOARD_SOURCES) | run-tools
	@echo Building the dashboard
	@$(NPM) build -- --logLevel warn

openapi: test-tools $(CONTRACT)
	@mkdir -p build
	@$(OFFLINE) django-admin spectacular --fail-on-warn --format openapi-json --file build/openapi.json

# Checking

lint-python: test-tools $(CONTRACT)
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/lint-imports --no-logo
	@$(OFFLINE) .venv/bin/mypy

lint-edge: checked-edge
	@echo clang-format, clang-tidy
	@clang-format --dry-run --Werror $(C_SOURCES)
	@printf '%s\n' $(filter %.c %.cc,$(C_SOURCES)) | xargs -P "$$(nproc)" -n 4 nice clang-tidy --quiet -p build/edge-checked \
		--extra-arg=-fno-caret-diagnostics $(TIDY_FLAGS)

lint-dashboard: openapi
	$(NPM) lint
	$(NPM) api:check -- ../build/openapi.json

test-edge: checked-edge $(CONTRACT)
	meson test -C build/edge-checked --print-errorlogs
	SELVEDGE_EDGE_BINARY="$(CURDIR)"/build/edge-checked/selvedge-edge .venv/bin/pytest -q $(SANITIZED_TESTS)

test-dashboard: test-tools
	$(NPM) test

test-stack: test-tools build
	.venv/bin/pytest -q $(STACK_TESTS) $(addprefix --ignore=,$(OWN_STACK_TESTS))

test-own-stacks: test-tools build
	.venv/bin/pytest -q $(OWN_STACK_TESTS)

test-parts: test-backend test-beyond-backend

test-backend: test-tools build
	.venv/bin/pytest -q backend

test-beyond-backend: test-tools build
	.venv/bin/pytest -q workers deploy tests $(addprefix --ignore=,$(STACK_TESTS) $(OWN_STACK_TESTS) $(SANITIZED_TESTS))

test-python: test-tools build
	.venv/bin/pytest $(ARGS)
