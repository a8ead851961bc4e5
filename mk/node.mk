# Node.js, and the checking tools of package.json, installed once for every check that needs them.

.PHONY: node node-tools browser

node:
	@command -v npm >/dev/null || tools/setup/install.sh npm

node-tools: node_modules/.package-lock.json

node_modules/.package-lock.json: package-lock.json | node
	@npm ci --silent --ignore-scripts --no-audit --no-fund

# What tests/support/browser.mjs needs.
browser: node-tools
	@tools/setup/install.sh browser
