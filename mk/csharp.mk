# The C# library. See docs/csharp.md.

DOTNET_HOME := $(CURDIR)/build/dotnet
# Packages come from the feed that dotnet.sh makes, and nothing is written outside build/.
# The last two settings spare the compiler tuning that only a long run would repay.
DOTNET_ENV := DOTNET_CLI_HOME="$(DOTNET_HOME)" NUGET_PACKAGES="$(DOTNET_HOME)/packages" \
	RestoreSources="$(DOTNET_HOME)/feed" DOTNET_ROOT="$(DOTNET_HOME)/sdk/lib/dotnet" \
	DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 \
	DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true DOTNET_GENERATE_ASPNET_CERTIFICATE=false \
	DOTNET_TieredPGO=0 DOTNET_gcServer=0
DOTNET_PROGRAM := $(DOTNET_HOME)/sdk/lib/dotnet/dotnet
DOTNET := $(DOTNET_ENV) "$(DOTNET_PROGRAM)"
DOTNET_FLAGS := -c Release -v quiet --nologo -m:1 -nodeReuse:false -p:UseSharedCompilation=false
CSHARP_SOLUTION := clients/csharp/Navgate.sln
CSHARP_TESTS := build/csharp/bin/Navgate.Tests/release/Navgate.Tests.dll

.PHONY: csharp-setup csharp csharp-package csharp-generate format-csharp lint-csharp test-csharp \
	test-csharp-mono test-csharp-package test-csharp-webgl

csharp-setup:
	@tools/setup/install.sh csharp
	@$(DOTNET_ENV) tools/setup/dotnet.sh "$(DOTNET_HOME)"

csharp: build/csharp/built

# The analyzers run in the build, and any warning fails it. One compiler serves every project, since
# warming the analyzers up is most of the work; it is not left running.
build/csharp/built: $(shell find clients/csharp) | csharp-setup
	@$(DOTNET) build $(CSHARP_SOLUTION) $(DOTNET_FLAGS) -clp:NoSummary -p:UseSharedCompilation=true; \
		status=$$?; $(DOTNET) build-server shutdown --vbcscompiler >/dev/null; exit $$status
	@touch $@

csharp-package: csharp
	@$(DOTNET) pack clients/csharp/Navgate $(DOTNET_FLAGS) --no-build -o build/nuget
	@echo build/nuget/Navgate.$(VERSION).nupkg

test-csharp: csharp $(PROGRAMS)
	@$(CLIENT_TEST_ENV) $(DOTNET) $(CSHARP_TESTS) "$(ONLY)"

# The same tests on Unity's runtime.
test-csharp-mono: csharp $(PROGRAMS)
	@$(CLIENT_TEST_ENV) "$(DOTNET_HOME)/sdk/bin/mono" $(CSHARP_TESTS) "$(ONLY)"

# The JavaScript half of the WebGL adapter.
test-csharp-webgl:
	@tools/setup/install.sh csharp
	@node clients/csharp/Tests/jslib.js

# NuGet would go on using its unpacked copy of an older build with the same version.
test-csharp-package: csharp-package $(PROGRAMS)
	@rm -rf "$(DOTNET_HOME)/packages/navgate"
	@$(DOTNET) build clients/csharp/Example $(DOTNET_FLAGS) -clp:NoSummary --force \
		-p:RestoreAdditionalProjectSources="$(CURDIR)/build/nuget"
	@$(CLIENT_TEST_ENV) $(DOTNET_ENV) clients/csharp/Tests/package.sh "$(DOTNET_PROGRAM)" \
		build/csharp/bin/Example/release/Example.dll

csharp-generate: csharp-setup
	@clients/csharp/generate.sh

CSHARP_FORMAT := $(DOTNET) format whitespace --folder clients/csharp

format-csharp: csharp-setup
	@$(CSHARP_FORMAT)

lint-csharp: csharp
	@$(CSHARP_FORMAT) --verify-no-changes
	@clients/csharp/generate.sh --check
