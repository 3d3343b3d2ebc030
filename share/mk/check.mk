# Tests, linters, fuzzing and benchmarks.

UNIT_TESTS := $(patsubst test/unit/%.c,$(BUILD)/test/%,$(wildcard test/unit/*_test.c))
FUZZ_TARGETS := $(filter-out support,$(basename $(notdir $(wildcard test/fuzz/*.c))))
FUZZ_SECONDS ?= 600
SANITIZERS := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
TOOL_PATH = $(abspath $(BUILD))/bin:$(abspath $(BUILD))/examples:$$PATH
AGAIN = $(MAKE) --no-print-directory

C_FILES = $(filter-out test/release/%,$(shell find lib -name '*.[ch]') $(wildcard bin/*.c examples/*.c examples/*/*.[ch] test/*/*.[ch]))
SCRIPTS = .ci/run $(wildcard share/mk/*.sh share/*.sh share/completions/*.sh examples/*.sh test/*.sh test/*.bats test/*/*.sh test/*/*.bash test/*/*.bats)

.PHONY: check check-all check-deps check-gate check-system check-sanitized check-threads check-windows test-programs fuzz fuzz-programs mutate bench format lint lint-format lint-tidy lint-shell lint-man lint-cppcheck

test-programs: all $(UNIT_TESTS)

check: | $(AFTER_SETUP) ## run the tests
	+@$(AGAIN) $(if $(findstring -j,$(MAKEFLAGS)),,-j "$$(nproc)") test-programs
	@test/run.sh $(BUILD) $(TESTS)

check-all: check check-system check-windows ## the same, and those that need a browser, ssh, clang or Wine

check-gate: all ## run the gate on the whole matrix of real builds, of which check-all runs a part
	@rm -rf $(BUILD)/gate && mkdir $(BUILD)/gate
	@cd $(BUILD)/gate && PATH="$(TOOL_PATH)" env -u MAKEFLAGS -u MAKELEVEL python3 -B $(CURDIR)/test/helpers/gate_matrix.py $(CURDIR)/share all

check-deps: all ## hold iodeps against make and ninja on 200 generated projects each, of which check-all runs a few
	@rm -rf $(BUILD)/deps && mkdir $(BUILD)/deps
	@cd $(BUILD)/deps && for tool in make ninja; do \
		PATH="$(TOOL_PATH)" env -u MAKEFLAGS -u MAKELEVEL python3 -B $(CURDIR)/test/helpers/deps_oracle.py $$tool 1 200 || exit; done

mutate: ## flip each condition behind a verdict, and list those that no test misses; PLACES chooses
	@rm -rf $(BUILD)/mutate
	@env -u MAKEFLAGS -u MAKELEVEL python3 -B test/helpers/mutate.py $(BUILD)/mutate '$(PLACES)'

check-system: all
	@test/run.sh $(BUILD) $(or $(TESTS),test/system/*.bats)

# With clang, as the fuzzers are: its UBSan finds arithmetic on a null pointer, which gcc's lets pass.
check-sanitized: | $(AFTER_SETUP) ## run them under ASan and UBSan
	+@SANITIZED=1 $(AGAIN) BUILD=$(BUILD)/sanitized CC=clang CFLAGS='$(SANITIZERS)' check

check-threads: | $(AFTER_SETUP) ## run the threaded paths under ThreadSanitizer
	+@$(AGAIN) BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread' all
	@TSAN_OPTIONS='halt_on_error=1 exitcode=66' setarch --addr-no-randomize test/run.sh $(BUILD)/threads test/speed.bats

check-windows: all windows ## run the end-to-end tests on the Windows tools, under Wine
	+@$(AGAIN) PLATFORM=windows BUILD=$(BUILD)/windows $(patsubst test/windows/%.c,$(BUILD)/windows/test/%.exe,$(wildcard test/windows/*.c))
	@test/windows/run.sh $(BUILD)

$(BUILD)/test/%_test: $(BUILD)/obj/test/unit/%_test.o $(BUILD)/obj/test/unit/support.o $(LIBRARY)
	$(LINK) -lcmocka

$(BUILD)/test/%.exe: $(BUILD)/obj/test/windows/%.o $(LIBRARY)
	$(LINK)

fuzz: all ## fuzz each parser for FUZZ_SECONDS; FUZZ_TARGETS chooses
	+@$(AGAIN) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' fuzz-programs
	@PATH="$(TOOL_PATH)" test/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzz-programs: $(FUZZ_TARGETS:%=$(BUILD)/targets/%)

$(BUILD)/targets/%: $(BUILD)/obj/test/fuzz/%.o $(BUILD)/obj/test/fuzz/support.o $(LIBRARY)
	$(LINK) -fsanitize=fuzzer

bench: all ## time the tools beside their baselines; PARTS chooses
	@PATH="$(TOOL_PATH):$(abspath $(BUILD))/duckdb/bin" test/bench/run.sh $(BUILD)/bench $(PARTS)

format: ## lay out the C files, and write the column reference
	awk -f share/mk/columns.awk lib/table/columns.def >man/etwpipe-columns.7
	clang-format -i $(C_FILES)

lint: lint-format lint-tidy lint-shell lint-man lint-cppcheck ## run the linters

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-tidy: $(EMBEDDED)
	@printf '%s\n' $(filter-out %_win32.c test/windows/%,$(filter %.c,$(C_FILES))) | \
		xargs -P "$$(nproc)" -I {} clang-tidy --quiet {} -- -std=c11 -fno-caret-diagnostics $(DEFINES)
	@printf '%s\n' $(filter %_win32.c test/windows/%.c,$(C_FILES)) | xargs -P "$$(nproc)" -I {} clang-tidy --quiet {} -- \
		-std=c11 -fno-caret-diagnostics --target=x86_64-w64-mingw32 -isystem /usr/x86_64-w64-mingw32/include -idirafter /usr/include $(DEFINES)

lint-shell:
	@shellcheck -x $(SCRIPTS)

lint-man:
	@mandoc -Tlint -Wwarning man/*

lint-cppcheck: $(EMBEDDED)
	@cppcheck --quiet --error-exitcode=1 --std=c11 --enable=warning,portability --inline-suppr -j "$$(nproc)" \
		-D__x86_64__ $(DEFINES) bin lib examples
