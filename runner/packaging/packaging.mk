# Installing, uninstalling, and the Debian package.

PREFIX ?= /usr/local
DEB_MAINTAINER ?= The labrun authors
# Debian's zsh looks in site-functions only under /usr/local.
ZSH_COMPLETIONS ?= share/zsh/$(if $(filter /usr,$(PREFIX)),$(ZSH_SYSTEM_FOLDER),site-functions)
ZSH_SYSTEM_FOLDER = $(if $(wildcard /etc/debian_version),vendor-completions,site-functions)

MANUALS := $(patsubst docs/%.scd,$(BUILD)/%,$(wildcard docs/man/*.scd))
PLACE_FILES = ZSH_COMPLETIONS='$(ZSH_COMPLETIONS)' runner/packaging/files.sh

SHELL_FILES += runner/packaging/completion/candidates runner/packaging/completion/labrun.bash

.PHONY: install uninstall deb

# A staged install changes nothing outside DESTDIR, so it installs no package.
install: ## set up, build, and install under PREFIX (/usr/local), within DESTDIR
	@$(if $(DESTDIR),,runner/setup.sh run install)
	@$(MAKE) -s -j$(JOBS) all $(MANUALS)
	@$(PLACE_FILES) install '$(BUILD)' '$(DESTDIR)' '$(PREFIX)'

uninstall: ## remove what install put there
	@$(PLACE_FILES) uninstall '$(BUILD)' '$(DESTDIR)' '$(PREFIX)'

deb: ## build a Debian package in build/
	@runner/setup.sh build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) install DESTDIR=$(BUILD)/deb/debian/labrun PREFIX=/usr
	@runner/packaging/deb.sh $(BUILD) '$(DEB_MAINTAINER)'

$(BUILD)/man/%: docs/man/%.scd
	@command -v scdoc >/dev/null || \
		{ echo 'The manual pages need scdoc: install the package of that name.' >&2; exit 3; }
	@mkdir -p $(@D)
	scdoc <$< >$@
