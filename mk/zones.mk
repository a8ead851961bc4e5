# Searches, zones and a full match. See docs/zones.md. ONLY=searches, aggro or match picks one.

.PHONY: bench bench-zones

bench:: bench-zones

bench-zones: setup
	@tools/setup/install.sh test
	@$(MAKE) -j$(JOBS) $(BUILD)/bench/zones $(BUILD)/bin/navgated
	@echo && NAVGATE_BIN=$(BUILD)/bin $(BUILD)/bench/zones "$(ONLY)"

$(BUILD)/bench/zones: $(call objects_of,$(call sources_in,tools/bench/zones) \
		tools/bench/crowds/detour_crowd.cpp) $(BUILD)/lib/libsupport.a $(CORE)
	@$(LINK) -lDetourCrowd $(LIBS) -lcmocka
