# Every tests/<group>/test_*.c is one cmocka program. ONLY=text runs those with text in their path.

# Other people's navmeshes, read in place. Tests that need them are skipped when it is missing.
NAVMESHES ?= ../shared/navmeshes

ALL_TEST_SOURCES := $(sort $(wildcard tests/*/test_*.c))
TEST_SOURCES := $(if $(ONLY),$(foreach source,$(ALL_TEST_SOURCES),\
	$(if $(findstring $(ONLY),$(source)),$(source))),$(ALL_TEST_SOURCES))
# These folders start no thread and no daemon, but for the few programs that say so.
ifeq ($(SANITIZE),thread)
ONE_THREAD := $(shell grep -L pthread_create \
	$(wildcard $(patsubst %,tests/%/test_*.c,formats nav route simulator world)))
TEST_SOURCES := $(filter-out $(ONE_THREAD),$(TEST_SOURCES))
endif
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

# The clock that tests move. It has no sanitizer, because it may run before one is ready.
FAKE_CLOCK := $(BUILD)/lib/fake_clock

$(FAKE_CLOCK).o: tests/clock/fake_clock.c tests/clock/fake_clock.h
	@mkdir -p $(@D) && echo "  CC  $<"
	@$(CC) -std=c17 -g -O2 -fPIC $(WARNINGS) $(INCLUDES) -c $< -o $@

$(FAKE_CLOCK).so: $(FAKE_CLOCK).o
	@$(CC) -shared -o $@ $<

$(ALL_TEST_SOURCES:%.c=$(BUILD)/%): | $(FAKE_CLOCK).so
$(addprefix $(BUILD)/tests/,client/test_library daemon/test_workers journal/test_store): \
	$(FAKE_CLOCK).o
