# Crowds beside DetourCrowd, and on the sample navmeshes. See docs/crowds.md.

SEEDS ?= 20
CROWD_MAPS = navdata/arena.json \
	$(wildcard $(addprefix $(NAVMESHES)/,detour/* unity/* godot/* benchmarks/*.obj worlds/*))

.PHONY: bench bench-crowds

bench:: bench-crowds

bench-crowds: setup
	@tools/setup/install.sh test
	@$(MAKE) -j$(JOBS) $(BUILD)/bench/crowds
	@echo && $(BUILD)/bench/crowds $(SEEDS) && echo && $(BUILD)/bench/crowds $(SEEDS) $(CROWD_MAPS)

$(BUILD)/bench/crowds: $(call objects_of,$(call sources_in,tools/bench/crowds)) \
		$(BUILD)/lib/libsupport.a $(CORE)
	@$(LINK) -lDetourCrowd $(LIBS) -lcmocka
