# What a busy room costs another. See docs/performance.md. ONLY=text picks the rows with that text.

.PHONY: bench bench-isolation

bench:: bench-isolation

bench-isolation: setup
	@tools/setup/install.sh test
	@$(MAKE) -j$(JOBS) $(BUILD)/bench/isolation $(BUILD)/bin/navgated
	@echo && NAVGATE_BIN=$(BUILD)/bin $(BUILD)/bench/isolation "$(ONLY)"

$(BUILD)/bench/isolation: $(call objects_of,$(call sources_in,tools/bench/isolation)) \
		$(BUILD)/lib/libsupport.a $(CORE)
	@$(LINK) $(LIBS) -lcmocka
