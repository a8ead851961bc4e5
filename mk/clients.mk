# Tests and lint of all three clients: C, C# and the Godot example. `make test` needs only the first.

CLIENT_TEST_ENV = NAVGATE_BIN="$(abspath $(BUILD)/bin)" NAVGATE_NAVMESHES="$(abspath $(NAVMESHES))"

.PHONY: test-clients lint-clients test-c-client godot-setup test-godot lint-godot

ci-checks:: lint-clients test-clients

test-clients: setup
	@tools/setup/install.sh test
	@$(MAKE) -j$(JOBS) all
	@tests/total.sh test-c-client test-csharp test-csharp-mono test-csharp-package test-csharp-webgl test-godot

lint-clients: lint-csharp lint-godot

test-c-client:
	@$(MAKE) -j$(JOBS) run-tests ONLY=tests/client/

godot-setup:
	@tools/setup/install.sh godot

test-godot: godot-setup $(PROGRAMS)
	@$(CLIENT_TEST_ENV) clients/godot/tests/run.sh

lint-godot: godot-setup
	@clients/godot/lint.sh

# docs/godot.md runs the example.
check-docs: godot-setup
