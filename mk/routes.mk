# `make bench-routes` times routes beside Detour. See docs/routes.md.

.PHONY: bench bench-routes bench-sample-routes

BENCH_ROUTES := $(BUILD)/bench/bench-routes

bench:: bench-routes

bench-routes: $(BENCH_ROUTES) build/bench/hills.bin
	@$(BENCH_ROUTES) build/bench/hills.bin
	@test -d $(NAVMESHES) || echo "Skipped the sample navmeshes: set NAVMESHES to their folder."
	@test ! -d $(NAVMESHES) || $(MAKE) bench-sample-routes

bench-sample-routes: $(BENCH_ROUTES)
	@$(BENCH_ROUTES) $(NAVMESHES)/benchmarks/iron-harvest.obj \
		$(NAVMESHES)/benchmarks/iron-harvest-routes.tsv
	@$(BENCH_ROUTES) $(NAVMESHES)/godot/g3-large-terrain.tscn
	@$(BENCH_ROUTES) $(NAVMESHES)/unity/u5.6-large-terrain.asset
	@$(BENCH_ROUTES) $(NAVMESHES)/benchmarks/aurora.obj
	@$(BENCH_ROUTES) $(NAVMESHES)/worlds/batallia.nav
	@$(BENCH_ROUTES) $(NAVMESHES)/worlds/valkurm.nav

$(BENCH_ROUTES): $(call objects_of,tools/bench/routes.c tests/support/route_site.c \
		tests/support/route_dense.c \
		tests/support/detour_baseline.cpp tests/support/detour_reference.cpp) $(CORE)
	@$(LINK) $(LIBS)

$(BUILD)/bench/hills: $(call objects_of,tools/bench/hills.c)
	@$(LINK)

build/bench/hills.bin: $(BUILD)/bench/hills | $(BUILD)/bin/navgate
	@mkdir -p $(@D) && $< > $(@:.bin=.obj)
	@$(BUILD)/bin/navgate bake $(@:.bin=.obj) -o $@ --tile-size 16 --cell-size 0.25
