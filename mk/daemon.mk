# Checks of the daemon. Prometheus's own tool judges the metrics page and the alert rules.

.PHONY: check-metrics check-nginx

ci-checks:: check-metrics check-nginx

check-metrics: $(BUILD)/bin/navgated
	@tests/daemon/check_metrics.sh $< build/promtool

# Unpacked and not installed, because installing it would start a web server on port 80.
NGINX := build/nginx/usr/sbin/nginx

$(NGINX):
	@mkdir -p build/nginx && cd build/nginx && apt-get -qq -o APT::Sandbox::User=root download nginx \
		&& dpkg -x nginx_*.deb . && rm nginx_*.deb

check-nginx: $(PROGRAMS) $(BUILD)/tests/proxy/check_nginx $(NGINX)
	@NAVGATE_BIN=$(BUILD)/bin $(BUILD)/tests/proxy/check_nginx $(NGINX)

# All of the product's memory comes from these two, through server/base/memory.c.
$(BUILD)/tests/daemon/test_hot_path: LIBS += -Wl,--wrap=calloc,--wrap=reallocarray

$(BUILD)/tests/daemon/test_long_broadcast: LIBS += -Wl,--wrap=clock_gettime

$(BUILD)/tests/state/test_settler: LIBS += -Wl,--wrap=syncfs
