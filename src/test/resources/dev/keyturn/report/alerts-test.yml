# Each alert is silent at 150 minutes, and fires at 300.
rule_files: [keyturn-alerts.yml]
tests:
  - input_series: [{series: 'keyturn_token_overdue_timestamp_seconds{cluster="lab",accessor="a"}', values: '7200x400'}]
    interval: 1m
    alert_rule_test:
      - {alertname: KeyturnTokensOverdue, eval_time: 150m}
      - alertname: KeyturnTokensOverdue
        eval_time: 300m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: lab}
            exp_annotations: {summary: "Tokens that are overdue on lab: 1. See 'keyturn report'."}
  - input_series: [{series: 'keyturn_tokens_not_checked{cluster="lab"}', values: '0x120 1x280'}]
    interval: 1m
    alert_rule_test:
      - {alertname: KeyturnTokensNotChecked, eval_time: 150m}
      - alertname: KeyturnTokensNotChecked
        eval_time: 300m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: lab}
            exp_annotations: {summary: "Keyturn cannot list all tokens of lab. See 'keyturn cluster check'."}
  - input_series: [{series: 'keyturn_schedule_healthy{schedule="web"}', values: '1x120 0x280'}]
    interval: 1m
    alert_rule_test:
      - {alertname: KeyturnScheduleUnhealthy, eval_time: 150m}
      - alertname: KeyturnScheduleUnhealthy
        eval_time: 300m
        exp_alerts:
          - exp_labels: {severity: warning, schedule: web}
            exp_annotations: {summary: "The schedule web is blocked, paused or failing. See 'keyturn schedule list'."}
  - input_series: [{series: 'keyturn_schedule_last_pass_timestamp_seconds{schedule="web"}', values: '60x400'}]
    interval: 1m
    alert_rule_test:
      - {alertname: KeyturnScheduleNotRunning, eval_time: 150m}
      - alertname: KeyturnScheduleNotRunning
        eval_time: 300m
        exp_alerts:
          - exp_labels: {severity: warning, schedule: web}
            exp_annotations: {summary: "The schedule web has had no pass for three hours."}
  - input_series: [{series: 'keyturn_notifications_unsent', values: '0x120'}]
    interval: 1m
    alert_rule_test:
      - {alertname: KeyturnMetricsMissing, eval_time: 150m}
      - alertname: KeyturnMetricsMissing
        eval_time: 300m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Keyturn's metrics are not being collected."}
  - input_series: [{series: 'keyturn_rotations_paused', values: '0x120 1x280'}]
    interval: 1m
    alert_rule_test:
      - {alertname: KeyturnRotationPaused, eval_time: 150m}
      - alertname: KeyturnRotationPaused
        eval_time: 300m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A rotation waits for a person. See 'keyturn rotation list'."}
  - input_series: [{series: 'keyturn_rotation_damage', values: '0x200 1x200'}]
    interval: 1m
    alert_rule_test:
      - {alertname: KeyturnRotationDamage, eval_time: 150m}
      - alertname: KeyturnRotationDamage
        eval_time: 300m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "A recent rotation may have done damage. 'keyturn schedule run' says what, and how to mend it."}
  - input_series: [{series: 'keyturn_notifications_unsent', values: '0x120 2x280'}]
    interval: 1m
    alert_rule_test:
      - {alertname: KeyturnNotificationsStuck, eval_time: 150m}
      - alertname: KeyturnNotificationsStuck
        eval_time: 300m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Keyturn's notifications are not being taken. See 'keyturn notify list'."}
