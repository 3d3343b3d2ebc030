# Add these lines to a project's Makefile on Linux. `make io-baseline` writes io-baseline.csv and its settings, which
# belong in git. `make io-check` then fails if a clean build reads or writes a tenth more, and names the edit.
CI_GATE ?= /usr/local/share/etwpipe/ci-gate.sh

.PHONY: io-baseline io-check
io-baseline io-check: clean
	FAIL='Size>10%' $(CI_GATE) $(if $(filter io-check,$@),check,accept) io-baseline.csv -- $(MAKE)
