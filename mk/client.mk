# libnavgate, the C client library, and its examples. Both forms export only names in navgate_*.

CLIENT_SONAME := libnavgate.so.0
CLIENT_SHARED := $(BUILD)/lib/$(CLIENT_SONAME)
CLIENT_STATIC := $(BUILD)/lib/libnavgate.a
# For include/navgate/ and include/navgate/v1/.
CLIENT_HEADERS := $(wildcard clients/c/include/navgate/*.h)
CLIENT_PROTO_HEADERS := $(patsubst %,build/gen/navgate/v1/%.pb-c.h,move client control)
CLIENT_PC_TEMPLATE := clients/c/navgate.pc.in
CLIENT_EXAMPLES := $(addprefix $(BUILD)/examples/,battle_server three_lanes)

CLIENT_SOURCES := $(call sources_in,clients/c/src) $(CLIENT_PROTO_HEADERS:.h=.c) \
	$(addprefix server/wire/,decode.c frame.c tls.c) \
	$(addprefix server/base/,array.c geometry.c id_map.c memory.c problem.c)
CLIENT_OBJECTS := $(CLIENT_SOURCES:%=$(BUILD)/obj/pic/%.o)
CLIENT_LIBS := -lprotobuf-c -lssl -lcrypto -lm

.PHONY: client-library example

all: client-library
client-library: $(CLIENT_SHARED) $(CLIENT_STATIC)
example: $(CLIENT_EXAMPLES)

$(BUILD)/obj/pic/build/gen/%: WARNINGS :=

$(BUILD)/obj/pic/%.c.o: %.c | $(PROTO_SOURCES)
	@mkdir -p $(@D) && echo "  CC  $< (library)"
	@$(CC) -std=c17 -fPIC $(CODE_FLAGS) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -MD -MP \
		-c $< -o $@

$(CLIENT_SHARED): $(CLIENT_OBJECTS) clients/c/exports.map
	@mkdir -p $(@D)
	@$(CC) -shared $(CODE_FLAGS) $(LDFLAGS) -o $@ $(CLIENT_OBJECTS) $(CLIENT_LIBS) \
		-Wl,-z,defs,-soname,$(CLIENT_SONAME),--version-script=clients/c/exports.map

$(BUILD)/obj/pic/navgate.o: $(CLIENT_OBJECTS)
	@$(LD) -r -o $@ $^
	@objcopy --wildcard --keep-global-symbol='navgate_*' $@

$(CLIENT_STATIC): $(BUILD)/obj/pic/navgate.o
	@$(ARCHIVE)

$(CLIENT_EXAMPLES): $(BUILD)/examples/%: $(call objects_of,clients/c/examples/%.c) $(CLIENT_STATIC)
	@$(LINK) $(CLIENT_LIBS)

$(BUILD)/tests/client/test_example: | $(CLIENT_EXAMPLES) $(CLIENT_SHARED)
