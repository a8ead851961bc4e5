# The TypeScript library, and the game of `make play`. See docs/typescript.md and docs/playing.md.

TS := clients/typescript
TS_MODULES := $(TS)/node_modules/.package-lock.json
TS_SOURCES := $(shell find $(TS)/src -name '*.ts' -not -name '*_pb.ts' 2>/dev/null) $(PROTOS) \
	$(TS)/package.json $(TS)/tsconfig.json
TS_LIBRARY := $(TS)/dist/index.js
TS_PACKAGE := build/npm/navgate-$(VERSION).tgz
TS_TEST = cd $(TS) && NAVGATE_BIN="$(abspath $(BUILD)/bin)" node --test --test-reporter=spec
TUTORIAL_PACKAGES := build/npm/cache/filled

.PHONY: play play-bundles typescript typescript-package format-typescript lint-typescript \
	test-typescript test-typescript-package check-play

ci-checks:: lint-typescript test-typescript test-typescript-package check-play

play: setup
	@$(MAKE) -j$(JOBS) $(BUILD)/bin/navgated play-bundles
	@exec node $(TS)/play/dist/server.js $(PLAY_FLAGS) $(BUILD)/bin/navgated navdata/lanes.json

play-bundles: $(TS_LIBRARY)
	@cd $(TS) && npm run --silent build-play

$(TS_MODULES): $(TS)/package-lock.json | node
	@tools/setup/install.sh typescript
	@echo "  NPM $(TS)"
	@cd $(TS) && npm ci --loglevel=error --ignore-scripts --no-audit --no-fund >/dev/null

typescript: $(TS_LIBRARY)

$(TS_LIBRARY): $(TS_SOURCES) $(TS_MODULES)
	@echo "  TSC $(TS)"
	@cd $(TS) && rm -rf dist && npm run --silent build

typescript-package: $(TS_PACKAGE)
	@echo $<

# Like Unity, npm needs the version written out. It is set here, on a copy, to the product's.
$(TS_PACKAGE): $(TS_SOURCES) $(TS)/README.md $(VERSION_FILE)
	@$(MAKE) typescript
	@rm -rf $(@D)/package $(@D)/*.tgz && mkdir -p $(@D)/package
	@cp -r $(TS)/package.json $(TS)/README.md $(TS)/dist $(@D)/package
	@cd $(@D)/package && npm pkg set version=$(VERSION) && npm pkg delete scripts devDependencies prettier \
		&& npm pack --silent --pack-destination .. >/dev/null

format-typescript: $(TS_MODULES)
	@cd $(TS) && node_modules/.bin/prettier --write --log-level warn .

lint-typescript: $(TS_LIBRARY) | node-tools
	@cd $(TS) && node_modules/.bin/prettier --check --log-level warn .
	@cd $(TS) && node_modules/.bin/tsc -p play
	@cd $(TS) && ../../node_modules/.bin/eslint --max-warnings 0 .
	@node_modules/.bin/eslint tests/docs

# Most of these wait on a clock, so several files run at once.
test-typescript: $(TS_LIBRARY) $(BUILD)/bin/navgated
	@tools/setup/install.sh test
	@$(TS_TEST) --test-concurrency=2 tests/*$(ONLY)*.test.js

test-typescript-package: $(TS_PACKAGE) $(BUILD)/bin/navgated $(TS_MODULES)
	@$(CLIENT_TEST_ENV) $(TS)/tests/package.sh $<

check-play: play-bundles $(BUILD)/bin/navgated | browser
	@$(TS_TEST) play/tests/*$(ONLY)*.test.js

# The pages run with no network, so what the tutorial installs is fetched beforehand.
check-docs: $(TUTORIAL_PACKAGES) | browser

$(TUTORIAL_PACKAGES): docs/tutorial.md $(TS_PACKAGE) | node
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && echo '{}' >"$$scratch/package.json" \
		&& grep '^npm install ' $< | (cd "$$scratch" && NAVGATE="$(CURDIR)" \
			npm_config_cache="$(CURDIR)/$(@D)" npm_config_loglevel=error bash -e >/dev/null)
	@touch $@
