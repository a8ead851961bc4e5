# For promtool test rules: a healthy daemon raises nothing, and a troubled one raises everything.
rule_files: [../../config/alerts.yml]
evaluation_interval: 1m
tests:
  - name: healthy
    interval: 1m
    input_series:
      - {series: 'up{job="navgate"}', values: 1x30}
      - {series: navgate_heartbeat_age_seconds, values: 0.9x30}
      - {series: 'navgate_turn_seconds_bucket{le="0.016384"}', values: 0+1000x30}
      - {series: 'navgate_turn_seconds_bucket{le="0.065536"}', values: 0+1001x30}
      - {series: 'navgate_turn_seconds_bucket{le="+Inf"}', values: 0+1001x30}
      - {series: 'navgate_refusals_total{port="clients",reason="overloaded"}', values: 3x30}
      - {series: 'navgate_moves_total{strategy="nav_move"}', values: 0+60000x30}
      - {series: navgate_violations_total, values: 0+60x30}
      - {series: 'navgate_disconnects_total{port="clients",reason="map_mismatch"}', values: 0+1x30}
      - {series: navgate_last_reload_failed, values: 0x30}
      - {series: 'process_open_fds{job="navgate"}', values: 100x30}
      - {series: 'process_max_fds{job="navgate"}', values: 1024x30}
      - {series: navgate_journals_cut_short_total, values: 2x30}
    promql_expr_test:
      - {expr: count(ALERTS), eval_time: 30m, exp_samples: []}
  - name: troubled
    interval: 1m
    input_series:
      - {series: 'up{job="navgate"}', values: 0x30}
      - {series: navgate_heartbeat_age_seconds, values: 9x30}
      - {series: 'navgate_turn_seconds_bucket{le="0.016384"}', values: 0+989x30}
      - {series: 'navgate_turn_seconds_bucket{le="0.065536"}', values: 0+1000x30}
      - {series: 'navgate_turn_seconds_bucket{le="+Inf"}', values: 0+1000x30}
      - {series: 'navgate_refusals_total{port="clients",reason="overloaded"}', values: 0+60x30}
      - {series: 'navgate_moves_total{strategy="nav_move"}', values: 0+1000x30}
      - {series: navgate_violations_total, values: 0+60x30}
      - {series: 'navgate_disconnects_total{port="clients",reason="map_mismatch"}', values: 0+9x30}
      - {series: navgate_last_reload_failed, values: 1x30}
      - {series: 'process_open_fds{job="navgate"}', values: 1000x30}
      - {series: 'process_max_fds{job="navgate"}', values: 1024x30}
      - {series: navgate_journals_cut_short_total, values: 0+1x30}
      - {series: navgate_state_write_failures_total, values: 0+1x30}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 10}]
