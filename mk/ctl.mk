# The table from which `navgate ctl` knows each field's unit, and a second one for its test.

UNITS_SCRIPT := tools/navgate/ctl/units.awk
WRITE_UNITS = mkdir -p $(@D) && awk -v root=proto -f $(UNITS_SCRIPT) $< >$@

build/gen/control_units.c: proto/navgate/v1/control.proto $(PROTOS) $(UNITS_SCRIPT)
	@$(WRITE_UNITS)

$(BUILD)/bin/navgate: $(call objects_of,build/gen/control_units.c)

CTL_SAMPLE := tests/unit/ctl_sample.proto

build/gen/ctl_sample_units.c: $(CTL_SAMPLE) $(PROTOS) $(UNITS_SCRIPT)
	@$(WRITE_UNITS)

build/gen/ctl_sample.pb-c.c: $(CTL_SAMPLE) $(PROTOS)
	@mkdir -p $(@D) && protoc-c -Iproto -I$(<D) --c_out=$(@D) $<

$(BUILD)/tests/unit/test_ctl_fields: $(call objects_of,$(call sources_in,tools/navgate/ctl) \
	tools/navgate/command.c tools/navgate/terminal.c build/gen/ctl_sample_units.c \
	build/gen/ctl_sample.pb-c.c)
$(call objects_of,tests/unit/test_ctl_fields.c) tidy/tests/unit/test_ctl_fields.c: \
	build/gen/ctl_sample.pb-c.c
# Those objects come after the archive that they need.
$(BUILD)/tests/unit/test_ctl_fields: private LIBS := $(CORE) $(LIBS)
