# etwpipe. `make help` lists the targets.

VERSION := 0.2.0
SOVERSION := 0

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
BUILD ?= build
OBJCOPY ?= objcopy
# The vectoriser packs records and cells into vector registers, which slows the hot loops.
CFLAGS ?= -O2 -g -fno-tree-vectorize

WARNINGS := -Wall -Wextra -Wconversion
DEFINES := -Ilib -I$(BUILD)/gen -DETWPIPE_VERSION='"$(VERSION)"'
COMPILE = $(CC) -std=c11 $(WARNINGS) $(WERROR) $(DEFINES) $(PLATFORM_FLAGS) $(CPPFLAGS) $(CFLAGS)

ifeq ($(PLATFORM),windows)
include share/mk/windows.mk
else
OTHER_PLATFORM := %_win32.c
PLATFORM_FLAGS := -fPIC -fvisibility=hidden -pthread
TRACE_LIBS := -larchive -lz -lexpat -lutf8proc -pthread
LIBS := -Wl,--as-needed -lcsv -ljansson -lyajl -lpcre2-8 -lseccomp $(TRACE_LIBS) -lm
PUBLIC_LIBRARIES := $(BUILD)/lib/libetl.a $(BUILD)/lib/libetl.so.$(VERSION)
endif

TOOLS := $(basename $(notdir $(wildcard bin/*.c)))
LIB_SOURCES := $(filter-out $(OTHER_PLATFORM),$(sort $(shell find lib -name '*.c')))
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o)
LIBRARY := $(BUILD)/obj/private.a
PROGRAMS := $(TOOLS:%=$(BUILD)/bin/%$(EXE))
GENERATOR := $(BUILD)/examples/mktrace$(EXE)

# `make setup demo` must install before it builds, also under -j.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

.PHONY: all help setup demo windows clean
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAMS) $(GENERATOR) $(PUBLIC_LIBRARIES) ## build the tools into build/bin

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(MAKEFILE_LIST) | expand -t 16

setup: ## install what the other targets named with it need; alone, all of it
	@share/mk/setup.sh $(filter-out setup,$(MAKECMDGOALS))

demo: all ## run the main job on constructed traces, and leave a report
	@PATH="$(abspath $(BUILD))/bin:$(abspath $(BUILD))/examples:$$PATH" examples/demo.sh $(BUILD)/demo

windows: | $(AFTER_SETUP) ## cross-build into build/windows/bin, and a zip beside it
	@$(MAKE) --no-print-directory PLATFORM=windows BUILD=$(BUILD)/windows all zip

clean: ## remove all that was built
	rm -rf $(BUILD)

$(BUILD)/obj/%.o: %.c Makefile | $(AFTER_SETUP) $(DEPENDENCIES)
	@mkdir -p $(@D)
	$(call say,CC $<)$(COMPILE) -MMD -MP -c -o $@ $<

# Texts that are built in.
EMBEDDED := $(patsubst %,$(BUILD)/gen/%.inc,stable.rules homes.rules flame.js page.js page.css)
vpath %.rules share
vpath %.js lib/filter/plot lib/report
vpath %.css lib/report
$(patsubst %,$(BUILD)/obj/lib/%.o,filter/sum/rules filter/plot/flame report/html): $(EMBEDDED)

$(BUILD)/gen/%.inc: %
	@mkdir -p $(@D)
	$(call say,GEN $@)od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

$(LIBRARY): $(LIB_OBJECTS)
	@mkdir -p $(@D) && rm -f $@
	$(call say,AR $@)$(AR) rcs $@ $^

# What the public functions need, as one object in which only their names are global.
$(BUILD)/obj/libetl.o: $(BUILD)/obj/lib/source/etl/public.o $(BUILD)/obj/lib/source/etl/public_table.o $(LIBRARY)
	$(call say,LINK $@)$(LD) -r -o $@ $^ && $(OBJCOPY) --localize-hidden $@

$(BUILD)/lib/libetl.a: $(BUILD)/obj/libetl.o
	@mkdir -p $(@D) && rm -f $@
	$(call say,AR $@)$(AR) rcs $@ $^

$(BUILD)/lib/libetl.so.$(VERSION): $(BUILD)/obj/libetl.o
	@mkdir -p $(@D)
	$(call say,LINK $@)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libetl.so.$(SOVERSION) -o $@ $^ $(TRACE_LIBS)
	@ln -sf $(@F) $(@D)/libetl.so.$(SOVERSION) && ln -sf $(@F) $(@D)/libetl.so

LINK = @mkdir -p $(@D) && $(call echo,LINK $@) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/bin/%$(EXE): $(BUILD)/obj/bin/%.o $(LIBRARY)
	$(LINK)

$(GENERATOR): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard examples/mktrace/*.c)) $(LIBRARY)
	$(LINK)

# V=1 shows whole commands.
echo = $(if $(V),set -x;,echo '$(1)';)
say = @$(call echo,$(1))

-include share/mk/install.mk share/mk/check.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
