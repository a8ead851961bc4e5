# The replay page, and the journal that the tests keep.

PAGE := tools/navgate/replay/page
RECORDER := $(BUILD)/tests/journal/record_fixture
# Where check-page leaves its screenshots.
SCREENSHOTS ?= $(BUILD)/screenshots
FUZZ_SEEDS_journal = tests/fixtures/journal

.PHONY: lint-page check-page journal-fixture

ci-checks:: lint-page check-page

$(BUILD)/obj/$(PAGE).c.o: $(PAGE).html $(PAGE).css $(PAGE).js

lint-page: node-tools
	@npx tsc --noEmit --allowJs --checkJs --strict --target es2019 --typeRoots none $(PAGE).js
	@npx eslint $(PAGE).js tests/page tests/shipping tests/support

check-page: $(BUILD)/bin/navgate $(RECORDER) | browser
	@node tests/page/check.js $^ $(SCREENSHOTS)

# Needed when the rules change on purpose. Never for tests/fixtures/journal/format-*.journal.
journal-fixture: $(RECORDER)
	@$< plain tests/fixtures/journal/match.journal
