# The demo map, its picture, and the benchmarks of docs/maps.md.

MAP_BENCHES := bench-loading bench-doors bench-parts bench-platforms bench-uids bench-projects

.PHONY: navdata bench bench-maps $(MAP_BENCHES)

# The baked tiles are kept in git, because releases of Recast bake differently.
navdata: $(BUILD)/bin/navgate
	$< bake navdata/source/arena.obj --settings navdata/source/arena.bake.json \
		-o navdata/arena.navmesh
	$< bake navdata/source/lanes.obj --settings navdata/source/lanes.bake.json \
		-o navdata/lanes.navmesh

docs/arena.svg: $(BUILD)/bin/navgate navdata/arena.json navdata/arena.navmesh
	$< render navdata/arena.json -o $@ --from 30,0,4 --to 4,3,24

bench:: bench-maps

bench-maps:
	@test -d $(NAVMESHES) || echo "Skipped the map benchmarks: set NAVMESHES to the samples' folder."
	@test ! -d $(NAVMESHES) || $(MAKE) -j1 $(MAP_BENCHES)

$(MAP_BENCHES): bench-%: $(BUILD)/bench/maps/%
	@test -d $(NAVMESHES) || { echo "Set NAVMESHES to the samples' folder." >&2; exit 1; }
	@echo && NAVGATE_BIN=$(abspath $(BUILD)/bin) NAVGATE_NAVMESHES=$(abspath $(NAVMESHES)) $<

bench-platforms: $(BUILD)/bin/navgated

$(BUILD)/bench/maps/%: $(call objects_of,tools/bench/maps/%.c tools/bench/maps/staging.c) \
		$(BUILD)/lib/libsupport.a $(CORE)
	@$(LINK) $(LIBS) -lcmocka
