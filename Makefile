# Builds into build/. SANITIZE=address or SANITIZE=thread builds into build/<sanitizer>/.
# Each file in mk/ adds one group of targets.

# Unity needs the version written out in its package, so everything else reads it from there.
VERSION_FILE := clients/csharp/Package/package.json
VERSION := $(shell sed -n 's/^  "version": "\([^"]*\)",$$/\1/p' $(VERSION_FILE))
$(if $(VERSION),,$(error $(VERSION_FILE) has no "version" line))

BUILD ?= build$(if $(SANITIZE),/$(SANITIZE))
JOBS ?= $(shell nproc)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Werror=switch $(if $(CI),-Werror)
SANITIZER_address := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
SANITIZER_thread := -fsanitize=thread
OPTIMIZE ?= $(if $(SANITIZE),-O1 -fno-omit-frame-pointer,-O2)
# Fused multiply-adds would make map versions and replays differ between machines.
CODE_FLAGS := -g $(OPTIMIZE) $(SANITIZER_$(SANITIZE)) -pthread -ffp-contract=off -fno-math-errno
INCLUDES := -D_GNU_SOURCE -DNAVGATE_VERSION='"$(VERSION)"' -Iserver -Itools -Itests \
	-Iclients/c/include -isystem build/gen -isystem /usr/include/recastnavigation
LIBS := -Wl,--as-needed -lDetour -lRecast -luv -lprotobuf-c -lcjson -lssl -lcrypto -lmicrohttpd \
	-lwslay -lhttp_parser -ltinygltf -lyaml -lzstd -lm

sources_in = $(sort $(foreach folder,$(1),$(wildcard $(folder)/*.c $(folder)/*.cpp)))
objects_of = $(patsubst %,$(BUILD)/obj/%.o,$(1))
LINK = mkdir -p $(@D) && $(CXX) $(CODE_FLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^)
ARCHIVE = mkdir -p $(@D) && rm -f $@ && $(AR) rcs $@ $^

PROTOS := $(wildcard proto/navgate/v1/*.proto)
PROTO_SOURCES := $(PROTOS:proto/%.proto=build/gen/%.pb-c.c)
DAEMON_MAIN := $(wildcard server/daemon/main.c)
CORE_SOURCES := $(filter-out $(DAEMON_MAIN),$(call sources_in,server/* server/*/* clients/c/src))
CORE := $(BUILD)/lib/libcore.a
ASSERTIONS_ON := $(call objects_of,tests/assertions_on.c)
TOOL_SOURCES := $(call sources_in,tools/navgate tools/navgate/*)
PROGRAMS := $(if $(DAEMON_MAIN),$(BUILD)/bin/navgated) $(if $(TOOL_SOURCES),$(BUILD)/bin/navgate)

.PHONY: all setup demo clean bench ci-checks
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

all: $(PROGRAMS)

setup:
	@tools/setup/install.sh build

demo: setup
	@$(MAKE) -j$(JOBS) all
	@$(BUILD)/bin/navgate demo

clean:
	rm -rf build

# Files in mk/ add to these: the benchmarks, and what CI checks besides the C tests and linters.
bench::
ci-checks::

# With the headers named, what includes them is compiled again in the same run.
$(PROTO_SOURCES) $(PROTO_SOURCES:.c=.h) &: $(PROTOS)
	@mkdir -p build/gen
	@protoc-c -Iproto --c_out=build/gen $(PROTOS)

$(BUILD)/obj/build/gen/%: WARNINGS :=
# With a sanitizer, optimizing the inline destructors of tinygltf takes a quarter of a minute.
$(call objects_of,server/formats/gltf/model.cpp): CXXFLAGS += $(if $(SANITIZE),-O0)

$(BUILD)/obj/%.c.o: %.c | $(PROTO_SOURCES)
	@mkdir -p $(@D) && echo "  CC  $<"
	@$(CC) -std=c17 $(CODE_FLAGS) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -MD -MP -c $< -o $@

$(BUILD)/obj/%.cpp.o: %.cpp
	@mkdir -p $(@D) && echo "  CXX $<"
	@$(CXX) -std=c++17 $(CODE_FLAGS) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CXXFLAGS) -MD -MP \
		-c $< -o $@

$(call objects_of,$(shell grep -rl NAVGATE_VERSION server tools tests)): $(VERSION_FILE)

$(CORE): $(call objects_of,$(CORE_SOURCES) $(PROTO_SOURCES))
	@$(ARCHIVE)

$(BUILD)/bin/navgated: $(call objects_of,$(DAEMON_MAIN)) $(CORE)
	@$(LINK) $(LIBS)

$(BUILD)/bin/navgate: $(call objects_of,$(TOOL_SOURCES)) $(CORE)
	@$(LINK) $(LIBS) -lassimp

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
