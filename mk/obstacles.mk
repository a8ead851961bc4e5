# `make bench-obstacles` times obstacles beside Detour's tile cache. See docs/obstacles.md.

.PHONY: bench bench-obstacles bench-sample-obstacles

BENCH_OBSTACLES := $(BUILD)/bench/bench-obstacles
OBSTACLE_LEVELS := nav_test dungeon undulating

bench:: bench-obstacles

bench-obstacles bench-sample-obstacles: export NAVGATE_BIN = $(BUILD)/bin

bench-obstacles: setup
	@tools/setup/install.sh test
	@$(MAKE) -j$(JOBS) $(BENCH_OBSTACLES) build/bench/hills.bin $(BUILD)/bin/navgated
	@$(BENCH_OBSTACLES) build/bench/hills.bin
	@test -d $(NAVMESHES) || echo "Skipped the sample navmeshes: set NAVMESHES to their folder."
	@test ! -d $(NAVMESHES) || $(MAKE) bench-sample-obstacles

# Each level is baked as the tile cache bakes it.
bench-sample-obstacles: $(BENCH_OBSTACLES) $(PROGRAMS)
	@for level in $(OBSTACLE_LEVELS); do \
		$(BUILD)/bin/navgate bake $(NAVMESHES)/geometry/$$level.obj -o build/bench/$$level.bin \
			--cell-size 0.3 --cell-height 0.2 --tile-size 14.4 --agent-radius 0.6 >/dev/null && \
		$(BENCH_OBSTACLES) build/bench/$$level.bin $(NAVMESHES)/geometry/$$level.obj || exit; done
	@$(BENCH_OBSTACLES) $(NAVMESHES)/benchmarks/iron-harvest.obj
	@$(BENCH_OBSTACLES) $(NAVMESHES)/benchmarks/aurora.obj

$(BENCH_OBSTACLES): $(call objects_of,$(call sources_in,tools/bench/obstacles)) \
		$(BUILD)/lib/libsupport.a $(CORE)
	@$(LINK) -lDetourTileCache $(LIBS) -lcmocka
