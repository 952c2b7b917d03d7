# Prometheus's rules for `vecadd check --prometheus`. Name this file under `rule_files`.
groups:
  - name: vecadd
    rules:
      # A check that is running has no verdict, so these two keep the last one until it ends.
      - record: vecadd:check_passed:held
        expr: vecadd_check_passed or (vecadd:check_passed:held and on (instance, file) vecadd_check_finished == 0)
      - record: vecadd:finding_status:held
        expr: vecadd_finding_status or (vecadd:finding_status:held and on (instance, file) vecadd_check_finished == 0)

      - alert: VecaddCheckFailed
        expr: vecadd:check_passed:held == 0
        labels: { severity: critical }
        annotations:
          summary: "The GPU check failed on {{ $labels.instance }}"
      - alert: VecaddFinding
        expr: vecadd:finding_status:held >= 2
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.kind }} on {{ $labels.instance }}{{ with $labels.gpu }}, GPU {{ . }}{{ end }}"
      # Allow more than your longest soak.
      - alert: VecaddCheckUnfinished
        expr: vecadd_check_finished == 0 and time() - vecadd_check_timestamp_seconds > 3600
        labels: { severity: warning }
        annotations:
          summary: "The GPU check on {{ $labels.instance }} was killed, or hangs"
      - alert: VecaddCheckStale
        expr: vecadd_check_finished == 1 and time() - vecadd_check_timestamp_seconds > 7 * 86400
        labels: { severity: warning }
        annotations:
          summary: "No GPU check has run on {{ $labels.instance }} for a week"
