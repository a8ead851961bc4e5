# The daemon beside a bare relay, and the soak. See docs/performance.md.

LOAD_MAP ?= $(firstword $(wildcard $(NAVMESHES)/benchmarks/iron-harvest.obj) navdata/arena.navmesh)
SOAK_MINUTES ?= 30
RESTARTS ?= 100
SEED ?= 1

RELAY := $(BUILD)/bench/relay
LOAD_BENCHES := $(addprefix $(BUILD)/bench/,cost capacity restart soak)
LOAD_RIG := tools/bench/load/rig.c tools/navgate/terminal.c \
	$(addprefix tools/navgate/load/,bot.c field.c latency.c swarm.c websocket_tunnel.c)

.PHONY: bench bench-cost bench-capacity bench-restart soak soak-restarts load-programs

bench:: bench-cost bench-capacity bench-restart

load-programs: setup
	@tools/setup/install.sh test
	@$(MAKE) -j$(JOBS) $(LOAD_BENCHES) $(RELAY) $(BUILD)/bin/navgated

bench-cost bench-capacity bench-restart: bench-%: load-programs
	@echo "On $(LOAD_MAP):" && NAVGATE_BIN=$(BUILD)/bin $(BUILD)/bench/$* $(LOAD_MAP) $(ONLY)

soak: load-programs
	@echo "On $(LOAD_MAP):" && NAVGATE_BIN=$(BUILD)/bin $(BUILD)/bench/soak $(LOAD_MAP) $(SOAK_MINUTES)

soak-restarts: setup
	@tools/setup/install.sh test
	@$(MAKE) -j$(JOBS) $(BUILD)/tests/state/test_restart_soak $(BUILD)/bin/navgated
	@NAVGATE_BIN=$(BUILD)/bin $(BUILD)/tests/state/test_restart_soak $(RESTARTS) $(SEED)

$(RELAY): $(call objects_of,tools/bench/load/relay.c) $(CORE)
	@$(LINK) $(LIBS)

$(LOAD_BENCHES): $(BUILD)/bench/%: $(call objects_of,tools/bench/load/%.c $(LOAD_RIG)) \
		$(BUILD)/lib/libsupport.a $(CORE)
	@$(LINK) $(LIBS) -lcmocka

FUZZ_FLAGS_client_messages = -max_len=1500 -len_control=0
FUZZ_FLAGS_control_messages = $(FUZZ_FLAGS_client_messages)

$(BUILD)/tests/faults/test_load_command: $(call objects_of,tools/navgate/load/latency.c) | $(RELAY)
