# The benchmark of snapshots, and their fixtures. See docs/snapshots.md.

FUZZ_SEEDS_snapshot = tests/fixtures/snapshots

.PHONY: bench-snapshots snapshot-fixture

# Not part of `make bench`: playing its largest room takes a minute.
bench-snapshots: $(BUILD)/bench/snapshots
	@echo && $< $(NAVMESHES)/benchmarks/iron-harvest.obj

$(BUILD)/bench/snapshots: $(call objects_of,tools/bench/snapshots.c) $(CORE)
	@$(LINK) $(LIBS)

# For a release that adds to the format. It never replaces a file.
snapshot-fixture: $(BUILD)/tests/world/record_snapshot
	@set -C && name=tests/fixtures/snapshots/$(VERSION)-$(SEED) && \
		$< $(SEED) >$$name.snapshot 2>$$name.txt
