# The cross-build; `make windows` runs the Makefile again with PLATFORM=windows.

override CC := x86_64-w64-mingw32-gcc
override AR := x86_64-w64-mingw32-ar
EXE := .exe
OTHER_PLATFORM := %_posix.c %_linux.c
DEPENDENCY_DIR ?= $(BUILD)/deps
DEPENDENCIES := $(DEPENDENCY_DIR)/done
PLATFORM_FLAGS := -isystem $(DEPENDENCY_DIR)/include -D_WIN32_WINNT=0x0601 -DWIN32_LEAN_AND_MEAN -DPSAPI_VERSION=2 \
	-D__USE_MINGW_ANSI_STDIO -D__USE_MINGW_SETJMP_NON_SEH -DLIBARCHIVE_STATIC -DPCRE2_STATIC -DXML_STATIC -DUTF8PROC_STATIC
LIBS := -s -static -L$(DEPENDENCY_DIR)/lib -lcsv -ljansson -lyajl -lutf8proc -lpcre2-8 -lexpat -larchive -lzstd -llzma -lbz2 -lz \
	-lntdll -lshell32 -lbcrypt -lws2_32 -lole32 -loleaut32 -lwbemuuid

$(DEPENDENCIES): share/mk/windows-deps.sh
	@echo "building the libraries from Debian's source packages"
	@env -u CC -u CFLAGS -u LDFLAGS -u MAKEFLAGS share/mk/windows-deps.sh $(DEPENDENCY_DIR)

ZIP_NAME := etwpipe-$(VERSION)-windows-x64

.PHONY: zip
zip: $(BUILD)/$(ZIP_NAME).zip

$(BUILD)/$(ZIP_NAME).zip: $(patsubst bin/%.c,$(BUILD)/bin/%.exe,$(wildcard bin/*.c)) $(wildcard man/*.[17] share/*.*) LICENSE
	@rm -rf $@ $(BUILD)/$(ZIP_NAME) && mkdir -p $(BUILD)/$(ZIP_NAME)/manual
	@cp -r $(filter %.exe,$^) LICENSE share/etwpipe.wprp $(DEPENDENCY_DIR)/licenses $(BUILD)/$(ZIP_NAME)
	@for page in $(filter man/%,$^); do mandoc -Thtml $$page >$(BUILD)/$(ZIP_NAME)/manual/$${page#man/}.html; done
	$(call say,ZIP $@)cd $(BUILD) && zip -qr $(ZIP_NAME).zip $(ZIP_NAME) && rm -r $(ZIP_NAME)
