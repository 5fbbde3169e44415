# `make help` lists the targets.

BUILD ?= build
CFLAGS ?= -O2 -g
MATRIX ?= default
# The other recipes follow Debian unstable, or are for one architecture.
RECIPES ?= debian12-pg15 debian13-pg17
JOBS := $(shell nproc)

LIBRARIES := gio-2.0 libvirt libguestfs libpq yaml-0.1 jansson sqlite3 gsl libcurl libxxhash zlib
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings \
	-Wformat=2 -Wvla
# pkg-config runs only when these flags are needed, so that `make setup` works without it.
LIBRARY_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
LIBRARY_LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm
SANITIZED_CFLAGS := -Og -g -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all
# As shared libraries, ASan and UBSan disagree on where reports go. gcc 12's ASan also crashes at
# random in a position-independent program, on kernels that randomise addresses widely.
SANITIZED_LDFLAGS := -static-libasan -static-libubsan -no-pie
# By default, arm64 fuses multiplications with additions and has an unsigned char. The same trials
# must get the same verdict on every machine.
PORTABLE_FLAGS := -ffp-contract=off -fsigned-char
COMPILE_FLAGS = -std=gnu11 -D_GNU_SOURCE -Irunner $(PORTABLE_FLAGS) $(WARNINGS) $(LIBRARY_CFLAGS) \
	$(CPPFLAGS)

# These programs and libraries run on the target, or in its toolchain. labrun carries them as assets.
CARRIED_SOURCES := images/preload/shm.c images/slices/client_clock.c images/slices/slicer.c \
	images/stopwatch/stopwatch.c images/postgres/emulate.c
CARRIED_FLAGS := -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -O2 -s
# An arm64 kernel may have pages of 64 kB. Outline atomics would need libgcc.
CARRIED_FLAGS_aarch64 := -Wl,-z,max-page-size=65536 -mno-outline-atomics
# They are built for each machine whose compiler is installed, together with its C library.
OWN_MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
compiler_for = $(if $(filter $(OWN_MACHINE),$1),$(CC),$1-linux-gnu-gcc)
can_compile_for = $(filter /%,$(shell $1-linux-gnu-gcc -print-file-name=libc.a 2>/dev/null))
CARRIED_MACHINES := $(OWN_MACHINE) $(foreach machine,$(filter-out $(OWN_MACHINE),x86_64 aarch64), \
	$(if $(call can_compile_for,$(machine)),$(machine)))
CARRIED := $(foreach machine,$(CARRIED_MACHINES),$(addprefix carried/$(machine)/, \
	preload/shm.so slices/client_clock.so slices/slicer stopwatch/stopwatch postgres/emulate.so))
RUNNER_FILES := $(wildcard runner/*/*.* runner/target/*/*.*)
SOURCES := $(filter %.c,$(RUNNER_FILES))
UNIT_SOURCES := $(wildcard tests/unit/*.c)
ASSETS := $(filter-out %.c %.h runner/packaging/%,$(RUNNER_FILES) $(wildcard images/*/*)) \
	lab/hosts/host.yaml.example

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/assets.o
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/%.o) $(filter-out $(BUILD)/runner/cli/%,$(OBJECTS))

.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory
.PHONY: all help setup setup-cross setup-test setup-lint run images test test-unit test-cli \
	test-long sanitized test-sanitized test-ci bench rehearsal-host rehearsal-host-stop lint \
	lint-checks format clean

all: $(BUILD)/labrun ## build build/labrun

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 21

setup: ## install the packages that building and running need
	@runner/setup.sh run

setup-cross: ## also install what a target of the other architecture needs
	@runner/setup.sh run cross

setup-test:
	@runner/setup.sh run test

setup-lint:
	@runner/setup.sh run lint

run: setup ## set up, build, and run the default matrix (or MATRIX=name)
	@$(MAKE) -s -j$(JOBS) all
	$(BUILD)/labrun --matrix '$(MATRIX)'

images: setup ## build the stable recipes, or those in RECIPES='NAME...'
	@$(MAKE) -s -j$(JOBS) all
	@set -e; for recipe in $(RECIPES); do $(BUILD)/labrun image build "$$recipe"; done

rehearsal-host: ## start an emulated server with a BMC, and declare it as a host
	@runner/setup.sh run rehearsal $(if $(REHEARSAL_ARCH),cross)
	@$(MAKE) -s -j$(JOBS) all
	@LABRUN='$(BUILD)/labrun' lab/rehearsal-host start

rehearsal-host-stop: ## remove that server
	@lab/rehearsal-host stop

test: setup-test ## set up, build, and run the unit, command and real-boot tests
	@$(MAKE) -s -j$(JOBS) all $(BUILD)/unit-tests
	@tests/run $(BUILD) unit cli system

test-unit: $(BUILD)/unit-tests ## only the unit tests (seconds)
	@tests/run $(BUILD) unit

test-cli: all ## only the command tests (seconds)
	@tests/run $(BUILD) cli

sanitized:
	@$(MAKE) -s -j$(JOBS) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZED_CFLAGS)' \
		LDFLAGS='$(SANITIZED_LDFLAGS)' all $(BUILD)/sanitized/unit-tests

test-sanitized: setup-test ## the unit and command tests under ASan and UBSan
	@$(MAKE) sanitized
	@tests/run $(BUILD) sanitized/unit sanitized/cli

# CI runs every test of `make test` once, under the sanitizers unless it boots or measures.
test-ci: setup-test
	@$(MAKE) -s -j$(JOBS) all
	@$(MAKE) sanitized
	@tests/run $(BUILD) sanitized/unit sanitized/cli system

test-long: setup-test ## the slow real tests
	@runner/setup.sh long
	@$(MAKE) -s -j$(JOBS) all $(BUILD)/unit-tests
	@tests/run $(BUILD) long

bench: ## measure labrun's own speed (or only BENCH='trial report')
	@runner/setup.sh run test bench
	@$(MAKE) -s -j$(JOBS) all
	@tests/bench/run $(BUILD) $(BENCH)

clean: ## remove build/
	rm -rf $(BUILD)

$(BUILD)/labrun: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/unit-tests: $(UNIT_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/tools.checked:
	@runner/check-tools.sh $(firstword $(CC)) $(LIBRARIES)
	@mkdir -p $(@D) && touch $@

$(BUILD)/%.o: %.c | $(BUILD)/tools.checked
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The target may have any C library, so what runs there links against none, or statically.
define carried_rules
$(BUILD)/carried/$1/%.so: images/%.c $(wildcard images/*/*.h) | $(BUILD)/tools.checked
	@mkdir -p $$(@D)
	$(call compiler_for,$1) $(CARRIED_FLAGS) $(CARRIED_FLAGS_$1) -fPIC -fno-stack-protector \
		-shared -nostdlib -o $$@ $$<

$(BUILD)/carried/$1/%: images/%.c $(wildcard images/*/*.h) | $(BUILD)/tools.checked
	@mkdir -p $$(@D)
	$(call compiler_for,$1) $(CARRIED_FLAGS) $(CARRIED_FLAGS_$1) -static -o $$@ $$<
endef
$(foreach machine,$(CARRIED_MACHINES),$(eval $(call carried_rules,$(machine))))

# The folders are listed too, since a file that is moved keeps its time.
$(BUILD)/assets.o: $(ASSETS) $(sort $(dir $(ASSETS))) $(CARRIED:%=$(BUILD)/%)
	@{ echo '<gresources><gresource prefix="/labrun">'; \
		printf '<file>%s</file>\n' $(ASSETS); \
		for name in $(CARRIED); do echo "<file alias='$$name'>$(BUILD)/$$name</file>"; done; \
		echo '</gresource></gresources>'; } >$(BUILD)/assets.xml
	glib-compile-resources --generate-source --target=$(BUILD)/assets.c $(BUILD)/assets.xml
	$(CC) $(LIBRARY_CFLAGS) $(CFLAGS) -c -o $@ $(BUILD)/assets.c

C_FILES := $(SOURCES) $(UNIT_SOURCES) $(CARRIED_SOURCES) $(wildcard tests/bench/*.c)
HEADERS := $(filter %.h,$(RUNNER_FILES)) $(wildcard tests/unit/*.h images/*/*.h)
SHELL_FILES := $(filter %.sh,$(RUNNER_FILES)) \
	$(wildcard runner/*.sh images/*/*.sh tests/*.bash tests/*/*.bats) \
	$(filter-out %.c,$(wildcard tests/bench/*)) images/guest/init tests/run tests/check-layers tests/bare-tree \
	.ci/run lab/nightly $(wildcard lab/rehearsal-host*)

include runner/packaging/packaging.mk tests/fuzz/fuzz.mk

lint: setup-lint ## check format, layers, warnings, clang-tidy and shellcheck
	@$(MAKE) -s -j$(JOBS) lint-checks

lint-checks: $(C_FILES:%=$(BUILD)/lint/%.checked)
	clang-format --dry-run --Werror $(C_FILES) $(HEADERS)
	shellcheck --external-sources $(SHELL_FILES)
	tests/check-layers

$(BUILD)/lint/%.checked: % .clang-tidy
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) -O2 -Werror -MMD -MP -MF $(@:.checked=.d) -MT $@ -S -o /dev/null $<
	clang-tidy --quiet $< -- $(COMPILE_FLAGS) -fno-caret-diagnostics
	@touch $@

format: ## rewrite the C files in the project's format
	clang-format -i $(C_FILES) $(HEADERS)

-include $(wildcard $(C_FILES:%.c=$(BUILD)/%.d) $(C_FILES:%=$(BUILD)/lint/%.d))
