# From a folder of traces to CSV tables, a comparison with a baseline, a gate and one HTML page.
#
#   make -f report.mk TRACES=dir [BASELINE=dir] [UNDER=name] [SYMBOLS=dir] [FAIL=limit] [OUT=dir] [report|gate]
#
# etwpipe-report(7) is the manual. report.sh does each step. Its `plan` step gives every trace a
# stamp with a plain name, touched when the trace or a setting changes, so make never sees a user's file name.

OUT ?= report
SETTINGS := TRACES BASELINE HISTORY UNDER SYMBOLS FAIL TABLE OWN OUT
export $(SETTINGS)

nothing :=
quoted = '$(subst ','\'',$(1))'
STEP := bash $(call quoted,$(patsubst %.mk,%.sh,$(strip $(MAKEFILE_LIST))))
WORK := $(subst $(nothing) ,\ ,$(OUT))/.work

STAMPS := $(shell $(foreach name,$(SETTINGS),$(name)=$(call quoted,$($(name)))) $(STEP) plan)
ifneq ($(.SHELLSTATUS),0)
$(error the report cannot be planned)
endif

.PHONY: report gate

report: $(WORK)/page.done

gate: report
	@$(STEP) gate

$(WORK)/page.done: $(WORK)/settings $(foreach stamp,$(STAMPS),$(WORK)/$(stamp).done)
	@$(STEP) page

$(WORK)/%.done: $(WORK)/%.stamp
	@$(STEP) trace $*
