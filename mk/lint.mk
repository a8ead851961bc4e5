# `make lint` checks everything; FILES="a.c b.h" limits it, and `make format`, to those files.

FILES ?= $(shell find server tools tests clients -name node_modules -prune -o -type f \
	\( -name '*.c' -o -name '*.cpp' -o -name '*.h' -o -name '*.hpp' -o -name '*.sh' \) -print 2>/dev/null) .ci/run
C_FAMILY := $(filter %.c %.cpp %.h %.hpp,$(FILES))
SCRIPTS := $(filter %.sh .ci/run,$(FILES))
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c %.cpp,$(FILES)))

.PHONY: lint format $(TIDY_TARGETS)

lint: $(TIDY_TARGETS)
	@$(if $(C_FAMILY),clang-format --dry-run --Werror $(C_FAMILY))
	@$(if $(SCRIPTS),shellcheck $(SCRIPTS))
	@tests/layers.sh
	@tests/simulator/mutants.sh --check

format:
	@clang-format -i $(C_FAMILY)

$(TIDY_TARGETS): tidy/%: | $(PROTO_SOURCES)
	@report=$$(clang-tidy --quiet $* -- -std=$(if $(filter %.c,$*),c17,c++17) $(INCLUDES) 2>&1) \
		|| { echo "$$report"; exit 1; }
