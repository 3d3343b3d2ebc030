# Installing and packaging.

ROOT = $(DESTDIR)$(PREFIX)
MAN_PAGES := $(wildcard man/*.[137])
SHARED_FILES := $(notdir $(wildcard share/*.*))
LIBRARY_FILES := libetl.a libetl.so libetl.so.$(SOVERSION) libetl.so.$(VERSION) pkgconfig/libetl.pc
SHELLS := bash zsh fish
completion_bash = bash-completion/completions/$(1)
completion_zsh = zsh/site-functions/_$(1)
completion_fish = fish/vendor_completions.d/$(1).fish
man_path = share/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
DIST := etwpipe-$(VERSION)

define newline


endef

.PHONY: install uninstall dist deb

$(BUILD)/completions/%.done: $(BUILD)/bin/% share/mk/completions.sh
	@mkdir -p $(@D)
	$(call say,GEN $(@D)/$*)for shell in $(SHELLS); do share/mk/completions.sh $$shell $< >$(@D)/$*.$$shell || exit; done
	@touch $@

install: all $(TOOLS:%=$(BUILD)/completions/%.done) ## install under PREFIX, and DESTDIR
	install -d "$(ROOT)/bin" "$(ROOT)/include" "$(ROOT)/share/etwpipe" "$(DESTDIR)$(LIBDIR)/pkgconfig"
	install -m 755 $(PROGRAMS) "$(ROOT)/bin"
	install -m 644 lib/etl.h "$(ROOT)/include"
	install -m 644 $(addprefix share/,$(SHARED_FILES)) "$(ROOT)/share/etwpipe"
	@chmod 755 "$(ROOT)"/share/etwpipe/*.sh
	install -m 644 $(PUBLIC_LIBRARIES) "$(DESTDIR)$(LIBDIR)"
	ln -sf libetl.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/libetl.so.$(SOVERSION)"
	ln -sf libetl.so.$(SOVERSION) "$(DESTDIR)$(LIBDIR)/libetl.so"
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|; s|@LIBS@|$(TRACE_LIBS)|' share/mk/libetl.pc.in \
		>"$(DESTDIR)$(LIBDIR)/pkgconfig/libetl.pc"
	@chmod 644 "$(DESTDIR)$(LIBDIR)/pkgconfig/libetl.pc"
	$(foreach page,$(MAN_PAGES),@install -Dm 644 $(page) "$(ROOT)/$(call man_path,$(page))"$(newline))
	$(foreach tool,$(TOOLS),$(foreach shell,$(SHELLS),\
		@install -Dm 644 $(BUILD)/completions/$(tool).$(shell) "$(ROOT)/share/$(call completion_$(shell),$(tool))"$(newline)))

uninstall: ## remove what install put there
	@rm -f $(foreach file,$(TOOLS:%=bin/%) include/etl.h $(SHARED_FILES:%=share/etwpipe/%) \
		$(foreach page,$(MAN_PAGES),$(call man_path,$(page))) \
		$(foreach tool,$(TOOLS),$(foreach shell,$(SHELLS),share/$(call completion_$(shell),$(tool)))),"$(ROOT)/$(file)")
	@rm -f $(foreach file,$(LIBRARY_FILES),"$(DESTDIR)$(LIBDIR)/$(file)")
	@rmdir "$(ROOT)/share/etwpipe" 2>/dev/null || true

dist: | $(AFTER_SETUP) ## make a source archive in build
	@mkdir -p $(BUILD)
	$(call say,TAR $(BUILD)/$(DIST).tar.gz)tar -czf $(BUILD)/$(DIST).tar.gz --sort=name --owner=0 --group=0 --exclude=__pycache__ \
		--transform 's|^|$(DIST)/|' Makefile README.md LICENSE .clang-format .clang-tidy .ci bin examples lib man share test

deb: all ## make a Debian package in build
	@rm -rf $(BUILD)/deb
	+@$(MAKE) -s install DESTDIR=$(abspath $(BUILD))/deb PREFIX=/usr LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	@share/mk/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)
