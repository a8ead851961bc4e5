# Every tests/<group>/test_*.c is one cmocka program. ONLY=text runs those with text in their path.

# Other people's navmeshes, read in place. Tests that need them are skipped when it is missing.
NAVMESHES ?= ../shared/navmeshes

ALL_TEST_SOURCES := $(sort $(wildcard tests/*/test_*.c))
TEST_SOURCES := $(if $(ONLY),$(foreach source,$(ALL_TEST_SOURCES),\
	$(if $(findstring $(ONLY),$(source)),$(source))),$(ALL_TEST_SOURCES))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
TEST_SUPPORT := $(BUILD)/lib/libsupport.a

.PHONY: test test-programs run-tests

test: setup
	@tools/setup/install.sh test
	@$(MAKE) -j$(JOBS) run-tests

test-programs: $(PROGRAMS) $(TEST_PROGRAMS)

run-tests: test-programs
	@NAVGATE_BIN=$(abspath $(BUILD)/bin) NAVGATE_NAVMESHES=$(abspath $(NAVMESHES)) JOBS=$(JOBS) \
		tests/run.sh $(TEST_PROGRAMS)

$(TEST_SUPPORT): $(call objects_of,$(call sources_in,tests/support tests/support/*))
	@$(ARCHIVE)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.c.o $(ASSERTIONS_ON) $(TEST_SUPPORT) $(CORE)
	@$(LINK) $(LIBS) -lcmocka
