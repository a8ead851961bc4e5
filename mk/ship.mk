# Installing and packaging. See docs/installing.md.

PREFIX ?= /usr/local
DESTDIR ?=
RELEASE := navgate-$(VERSION)
STAGE := $(BUILD)/stage
DEBIAN_ARCHIVE := build/debian.tar

.PHONY: stage install uninstall dist deb check-shipping check-manifests check-docs \
	check-image check-bare

ci-checks:: check-docs check-manifests check-shipping

# The programs find their data at ../share/navgate, in the build folder as when installed.
$(BUILD)/bin/navgate: | $(BUILD)/share/navgate/navdata
$(BUILD)/share/navgate/navdata:
	@mkdir -p $(@D) && ln -sfnr navdata $@

# Everything that is installed, laid out as under PREFIX.
stage: setup
	@tools/setup/install.sh install
	@$(MAKE) -j$(JOBS) all
	@tools/packaging/stage.sh $(BUILD) $(STAGE) "$(PREFIX)" $(VERSION) $(CLIENT_PC_TEMPLATE)
	@install -m 644 -t $(STAGE)/lib $(CLIENT_SHARED) $(CLIENT_STATIC)
	@ln -s $(CLIENT_SONAME) $(STAGE)/lib/libnavgate.so
	@install -D -m 644 -t $(STAGE)/include/navgate $(CLIENT_HEADERS)
	@install -D -m 644 -t $(STAGE)/include/navgate/v1 $(CLIENT_PROTO_HEADERS)

# After sudo, a stage that stayed would be root's, and `make clean` could not remove it.
install: stage
	@tools/packaging/install.sh $(STAGE) "$(DESTDIR)$(PREFIX)"
	@rm -r $(STAGE)

uninstall:
	@tools/packaging/uninstall.sh "$(DESTDIR)$(PREFIX)"

dist:
	@test -e .git || { echo "make dist packs the last commit; run it in a git clone" >&2; exit 1; }
	@mkdir -p build && git archive --prefix=$(RELEASE)/ -o build/$(RELEASE).tar.gz HEAD
	@echo build/$(RELEASE).tar.gz

deb:
	@tools/setup/install.sh deb
	@$(MAKE) stage PREFIX=/usr STAGE=$(BUILD)/deb/root/usr
	@tools/packaging/deb.sh $(BUILD)/deb $(VERSION) build

check-shipping:
	@tools/setup/install.sh shipping
	@tests/shipping/installs.sh $(VERSION)

$(DEBIAN_ARCHIVE):
	@tools/setup/install.sh containers
	@mkdir -p $(@D) && debootstrap --variant=minbase bookworm $@.d $(MIRROR) >$@.log
	@tar -cf $@ -C $@.d . && rm -rf --one-file-system $@.d

check-image check-bare: check-%: $(DEBIAN_ARCHIVE)
	@tests/shipping/containers.sh $* $<

check-manifests: all
	@tools/setup/install.sh manifests
	@tests/shipping/manifests.sh $(BUILD)

check-docs: all
	@tools/setup/install.sh docs install
	@tests/docs/run.sh $(BUILD) $(or $(PAGES),README.md CHANGELOG.md $(wildcard docs/*.md clients/*/README.md))
