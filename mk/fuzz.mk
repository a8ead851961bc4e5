# Every tests/fuzz/fuzz_NAME.c is one libFuzzer program, under ASan and UBSan. `make fuzz` runs each
# for FUZZ_SECONDS; ONLY=text runs those with text in their name. What it learns stays in
# build/fuzz/corpus/NAME, and an input that fails is saved in build/fuzz/found/.
#
# A program starts from the files in tests/fuzz/seeds/NAME/ and in the folders of FUZZ_SEEDS_NAME.
# FUZZ_FLAGS_NAME adds libFuzzer options.

FUZZ_SECONDS ?= 300
FUZZ := build/fuzz
ALL_FUZZERS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZERS := $(if $(ONLY),$(foreach name,$(ALL_FUZZERS),\
	$(if $(findstring $(ONLY),$(name)),$(name))),$(ALL_FUZZERS))
FUZZ_RUNS := $(addprefix fuzz/,$(FUZZERS))

FUZZ_SEEDS_detour = $(NAVMESHES)/detour
FUZZ_SEEDS_gltf = $(NAVMESHES)/gltf $(FUZZ)/seeds/gltf_text
FUZZ_SEEDS_obj = $(NAVMESHES)/obj
FUZZ_SEEDS_unity_binary = $(NAVMESHES)/unity
FUZZ_SEEDS_unity_text = $(NAVMESHES)/unity
FUZZ_SEEDS_unity_scene = $(NAVMESHES)/unity
FUZZ_SEEDS_godot_binary = $(NAVMESHES)/godot $(NAVMESHES)/../projects/godot-binary-polygon
FUZZ_SEEDS_godot_text = $(NAVMESHES)/godot $(NAVMESHES)/../projects/godot-*

.PHONY: fuzz fuzz-programs $(FUZZ_RUNS)

fuzz:: $(FUZZ_RUNS)
	@$(if $(FUZZERS),,echo "ONLY matches none of: $(ALL_FUZZERS)" >&2; exit 1)

fuzz-programs: setup
	@tools/setup/install.sh test fuzz
	@$(MAKE) BUILD=$(FUZZ) CC=clang CXX=clang++ WARNINGS= SANITIZE=fuzz \
		SANITIZER_fuzz='$(SANITIZER_address) -fsanitize=fuzzer-no-link' \
		$(FUZZERS:%=$(FUZZ)/bin/fuzz_%) $(FUZZ)/tests/fuzz/mesh_seeds
	@mkdir -p $(FUZZ)/seeds $(FUZZ)/found && cd $(FUZZ)/seeds && ../tests/fuzz/mesh_seeds

$(FUZZ_RUNS): fuzz/%: fuzz-programs
	@mkdir -p $(FUZZ)/corpus/$* && echo "  FUZZ $* for $(FUZZ_SECONDS) s"
	@$(FUZZ)/bin/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -max_len=40000 -timeout=120 \
		-artifact_prefix=$(FUZZ)/found/$*- $(FUZZ_FLAGS_$*) $(FUZZ)/corpus/$* \
		$(wildcard $(FUZZ)/seeds/$* tests/fuzz/seeds/$* $(FUZZ_SEEDS_$*)) >$(FUZZ)/$*.log 2>&1 \
		|| { tail -n 60 $(FUZZ)/$*.log; exit 1; }
	@echo "  $*: $$(grep '^Done' $(FUZZ)/$*.log)"

$(FUZZ)/bin/fuzz_%: $(FUZZ)/obj/tests/fuzz/fuzz_%.c.o $(ASSERTIONS_ON) $(FUZZ)/lib/libsupport.a $(CORE)
	@$(LINK) -fsanitize=fuzzer $(LIBS) -lcmocka
