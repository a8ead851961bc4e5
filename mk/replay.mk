# The replay page, and the journal that the tests keep.

PAGE := tools/navgate/replay/web
PAGE_MODULES := $(filter-out %/main.js,$(sort $(wildcard $(PAGE)/*.js))) $(PAGE)/main.js
RECORDER := $(BUILD)/tests/journal/record_fixture
SCENE_RECORDER := $(BUILD)/tests/page/record_scene
PAGE_PROGRAMS := $(BUILD)/bin/navgate $(RECORDER) $(SCENE_RECORDER)
# Where check-page leaves its screenshots.
SCREENSHOTS ?= $(BUILD)/screenshots
FUZZ_SEEDS_journal = tests/fixtures/journal

.PHONY: lint-page check-page bench-page replay-picture journal-fixture

ci-checks:: lint-page check-page
bench:: bench-page

# One script, with no imports, since the page may fetch nothing and building needs no Node.js.
build/gen/replay_page.js: $(PAGE_MODULES)
	@mkdir -p $(@D)
	@sed -e '/^import .*;$$/d' -e '/^import /,/;$$/d' -e 's/^export //' $^ >$@

$(BUILD)/obj/tools/navgate/replay/page.c.o: $(PAGE)/index.html $(PAGE)/style.css \
	build/gen/replay_page.js

lint-page: node-tools
	@npx tsc -p $(PAGE)
	@npx eslint $(PAGE_MODULES) tests/page tests/shipping tests/support

check-page: $(PAGE_PROGRAMS) | browser
	@BUILD=$(BUILD) SCREENSHOTS=$(SCREENSHOTS) node tests/page/check.mjs

bench-page: $(PAGE_PROGRAMS) | browser
	@BUILD=$(BUILD) node tests/page/bench.mjs

replay-picture: check-page
	@cp $(SCREENSHOTS)/manual.png docs/replay.png

# Needed when the rules change on purpose. Never for tests/fixtures/journal/format-*.journal.
journal-fixture: $(RECORDER)
	@$< plain tests/fixtures/journal/match.journal
