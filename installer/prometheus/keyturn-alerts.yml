# Alerts on what "keyturn schedule run --metrics FILE" writes for node_exporter's textfile collector.
groups:
  - name: keyturn
    rules:
      - alert: KeyturnTokensOverdue
        expr: count by (cluster) (keyturn_token_overdue_timestamp_seconds < time())
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Tokens that are overdue on {{ $labels.cluster }}: {{ $value }}. See 'keyturn report'."
      - alert: KeyturnTokensNotChecked
        expr: keyturn_tokens_not_checked > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Keyturn cannot list all tokens of {{ $labels.cluster }}. See 'keyturn cluster check'."
      - alert: KeyturnScheduleUnhealthy
        expr: keyturn_schedule_healthy == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The schedule {{ $labels.schedule }} is blocked, paused or failing. See 'keyturn schedule list'."
      # A pass writes its metrics when it ends, and a large rotation takes a while.
      - alert: KeyturnScheduleNotRunning
        expr: time() - keyturn_schedule_last_pass_timestamp_seconds > 3 * 3600
        labels: {severity: warning}
        annotations:
          summary: "The schedule {{ $labels.schedule }} has had no pass for three hours."
      - alert: KeyturnMetricsMissing
        expr: absent(keyturn_notifications_unsent)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Keyturn's metrics are not being collected."
      - alert: KeyturnRotationPaused
        expr: keyturn_rotations_paused > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "A rotation waits for a person. See 'keyturn rotation list'."
      - alert: KeyturnRotationDamage
        expr: keyturn_rotation_damage > 0
        labels: {severity: critical}
        annotations:
          summary: "A recent rotation may have done damage. 'keyturn schedule run' says what, and how to mend it."
      - alert: KeyturnNotificationsStuck
        expr: keyturn_notifications_unsent > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Keyturn's notifications are not being taken. See 'keyturn notify list'."
