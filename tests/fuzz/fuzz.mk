# libFuzzer targets. Each C file here but harness.c is one, and starts from its SEEDS.

FUZZ_SECONDS ?= 30
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
FUZZ_TARGETS ?= $(filter-out harness,$(basename $(notdir $(FUZZ_SOURCES))))
FUZZ := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -gline-tables-only -fno-sanitize-recover=all \
	-fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/%.o,$(filter-out runner/cli/%,$(SOURCES)))

C_FILES += $(FUZZ_SOURCES)
HEADERS += $(wildcard tests/fuzz/*.h)

SEEDS = $(wildcard tests/fuzz/seeds/$*/*) $(SEEDS_$*)
SEEDS_cmdline := $(wildcard kernel-cmdlines/*)
SEEDS_compare := $(wildcard tests/fuzz/seeds/pgbench/*)
SEEDS_host := lab/hosts/host.yaml.example
SEEDS_matrix := $(wildcard lab/matrices/*) runner/cli/starter.yaml
SEEDS_recipe := $(wildcard images/*.yaml)
SEEDS_text := $(wildcard lab/scripts/*)
SEEDS_yaml := $(SEEDS_matrix) $(wildcard tests/fuzz/seeds/matrix/*)

.PHONY: fuzz
.PRECIOUS: $(FUZZ)/%.o $(FUZZ)/bin/%

fuzz: ## fuzz each parser for FUZZ_SECONDS (or only FUZZ_TARGETS)
	@runner/setup.sh run fuzz
	@$(MAKE) -s -j$(JOBS) $(FUZZ_TARGETS:%=$(FUZZ)/bin/%)
	@$(MAKE) -s --keep-going $(FUZZ_TARGETS:%=fuzz-%)

fuzz-%: $(FUZZ)/bin/%
	@mkdir -p $(FUZZ)/corpus/$* $(FUZZ)/found
	@cp $(SEEDS) $(FUZZ)/corpus/$*
	@G_SLICE=always-malloc $< -max_total_time=$(FUZZ_SECONDS) -timeout=25 -max_len=4096 \
		-dict=tests/fuzz/words.dict -artifact_prefix=$(FUZZ)/found/$*- $(FUZZ)/corpus/$* \
		2>$(FUZZ)/$*.log || { tail -n 60 $(FUZZ)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(FUZZ)/$*.log)"

$(FUZZ)/%.o: %.c
	@mkdir -p $(@D)
	clang $(COMPILE_FLAGS) $(FUZZ_CFLAGS) -MMD -MP -c -o $@ $<

$(FUZZ)/labrun.a: $(FUZZ_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(FUZZ)/bin/%: $(FUZZ)/tests/fuzz/%.o $(FUZZ)/tests/fuzz/harness.o $(BUILD)/assets.o $(FUZZ)/labrun.a
	@mkdir -p $(@D)
	clang $(FUZZ_CFLAGS) -fsanitize=fuzzer -Wl,--as-needed -o $@ $^ $(LIBRARY_LIBS)

-include $(wildcard $(FUZZ)/*/*/*.d)
