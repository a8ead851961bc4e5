# The simulator and the visibility benchmark. See docs/fairness.md and docs/vision.md.

CLAIMS ?= 1000000
SIMULATOR := $(BUILD)/tests/simulator/simulate
SIMULATOR_PARTS := $(call objects_of,$(filter-out %/main.c %/test_simulator.c,\
	$(call sources_in,tests/simulator))) $(ASSERTIONS_ON) $(TEST_SUPPORT) $(CORE)
SIMULATOR_MAIN := $(call objects_of,tests/simulator/main.c)
WITH_NAVMESHES = NAVGATE_NAVMESHES=$(abspath $(NAVMESHES))

.PHONY: simulate simulate-match simulate-worse-lines simulate-mutants bench bench-sight

simulate: $(SIMULATOR)
	@$(WITH_NAVMESHES) $< --claims $(CLAIMS) && echo && $(WITH_NAVMESHES) $< --search
	@echo && $< --level harbour --claims $$(($(CLAIMS) / 4)) && echo && $< --level harbour --search
	@echo && $(WITH_NAVMESHES) $< --restarts --claims $$(($(CLAIMS) / 10))

LEVEL ?= arena
SEED ?= 1
simulate-match: $(SIMULATOR)
	@$(WITH_NAVMESHES) $< --level $(LEVEL) --seed $(SEED) --trace

simulate-worse-lines: $(SIMULATOR)
	@$(WITH_NAVMESHES) $< --worse-lines --claims 100000

SCENE := $(call objects_of,tests/world/scene.c)
DIRECTED_TESTS := $(call objects_of,$(patsubst %,tests/world/test_%.c,\
	claims gains stalls interruptions slices loopholes terrain versions vision))
simulate-mutants: CLAIMS := 60000
simulate-mutants: $(SIMULATOR) $(DIRECTED_TESTS) $(SCENE)
	@$(WITH_NAVMESHES) ONLY="$(ONLY)" CLAIMS=$(CLAIMS) SIMULATOR=$< \
		SIMULATOR_OBJECTS="$(SIMULATOR_MAIN) $(filter %.o,$(SIMULATOR_PARTS))" \
		DIRECTED_TESTS="$(DIRECTED_TESTS)" SCENE=$(SCENE) \
		COMPILE="$(CC) -std=c17 $(CODE_FLAGS) -D_GNU_SOURCE -Iserver" LINK="$(CXX) $(CODE_FLAGS)" \
		LIBRARIES="$(TEST_SUPPORT) $(CORE) $(LIBS) -lcmocka" tests/simulator/mutants.sh

$(SIMULATOR): $(SIMULATOR_MAIN) $(SIMULATOR_PARTS)
	@$(LINK) $(LIBS)

$(BUILD)/tests/simulator/test_simulator: $(call objects_of,tests/simulator/test_simulator.c) \
		$(SIMULATOR_PARTS)
	@$(LINK) $(LIBS) -lcmocka

$(BUILD)/tests/world/%: $(call objects_of,tests/world/%.c tests/world/scene.c) $(ASSERTIONS_ON) \
		$(TEST_SUPPORT) $(CORE)
	@$(LINK) $(LIBS) -lcmocka

bench:: bench-sight

bench-sight: $(BUILD)/bench/sight
	@echo && $<

$(BUILD)/bench/sight: $(call objects_of,tools/bench/sight.c) $(CORE)
	@$(LINK) $(LIBS)
