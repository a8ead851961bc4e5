# Prometheus alert rules for navgated. They expect its scrape job to be named "navgate".
groups:
  - name: navgate
    rules:
      - alert: NavgateDown
        expr: up{job="navgate"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: navgated on {{ $labels.instance }} does not answer.
          description: If it has exited, look for start_failed in its log.

      - alert: NavgateLoopStuck
        expr: navgate_heartbeat_age_seconds > 5
        labels: {severity: critical}
        annotations:
          summary: No move has been answered on {{ $labels.instance }} for over 5 seconds.
          description: Restart it. With a state_directory its rooms then go on.

      - alert: NavgateLoopSlow
        # At a bucket's edge, since a quantile inside a bucket is only a guess.
        expr: >-
          rate(navgate_turn_seconds_bucket{le="0.016384"}[5m])
          / ignoring (le) rate(navgate_turn_seconds_bucket{le="+Inf"}[5m]) < 0.99
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of moves wait over 16 ms on {{ $labels.instance }}.
          description: Give it a whole core, or put fewer rooms on it.

      - alert: NavgateRoomLate
        expr: navgate_rooms_late > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A room on {{ $labels.instance }} has more work than the loop can give it.
          description: The room_late log line names it. Other rooms are not held up.

      - alert: NavgateOverloaded
        expr: sum without (port) (rate(navgate_refusals_total{reason="overloaded"}[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Searches are being refused on {{ $labels.instance }}.
          description: See navgate_job_wait_seconds, and raise workers if there are cores to spare.

      - alert: NavgateManyViolations
        expr: >-
          rate(navgate_violations_total[10m])
          > 0.01 * sum without (strategy) (rate(navgate_moves_total[10m]))
          and rate(navgate_violations_total[10m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of moves on {{ $labels.instance }} pull a player back.
          description: So many point to a client that is faster than its agent's speed, not to cheats.

      - alert: NavgateMapMismatch
        expr: rate(navgate_disconnects_total{reason="map_mismatch"}[5m]) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Clients of {{ $labels.instance }} have another navmesh than the daemon.
          description: Compare the version that they ship with navgate inspect's.

      - alert: NavgateReloadFailed
        expr: navgate_last_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The files on {{ $labels.instance }} were refused, and it runs on the old ones.
          description: The reload_failed log line names the file and the remedy.

      - alert: NavgateDescriptorsLow
        expr: process_open_fds{job="navgate"} > 0.8 * process_max_fds{job="navgate"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: navgated on {{ $labels.instance }} will soon turn players away.
          description: Raise its hard limit on open files.

      - alert: NavgateJournalsCutShort
        expr: increase(navgate_journals_cut_short_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Matches on {{ $labels.instance }} are not recorded to their end.
          description: Free space in the journal directory, or raise its caps.

      - alert: NavgateStateNotWritten
        expr: increase(navgate_state_write_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A crash on {{ $labels.instance }} could now lose more than 2 s of its matches.
          description: Free space in the state_directory. The state_write_failed log line has the cause.
