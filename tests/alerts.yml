# For `promtool test rules`. Runner a fails, runs another check for 20 minutes, and passes. Runner b is killed.
rule_files: [../docs/recipes/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'vecadd_check_finished{instance="n", file="a"}', values: "1x9 0x19 1x10100" }
      - { series: 'vecadd_check_timestamp_seconds{instance="n", file="a"}', values: "0x9 600x19 1800x10100" }
      - { series: 'vecadd_check_passed{instance="n", file="a"}', values: "0x9 stale _x19 1x100" }
      - { series: 'vecadd_finding_status{instance="n", file="a", gpu="1", kind="timeout"}', values: "3x9 stale" }
      - { series: 'vecadd_finding_status{instance="n", file="a", kind="nvml"}', values: "1x9 stale _x19 1x100" }
      - { series: 'vecadd_check_finished{instance="n", file="b"}', values: "1x4 0x100" }
      - { series: 'vecadd_check_timestamp_seconds{instance="n", file="b"}', values: "0x4 300x100" }
      - { series: 'vecadd_check_passed{instance="n", file="b"}', values: "1x4 stale" }
    promql_expr_test:
      - expr: &firing count by (alertname, file) (ALERTS)
        eval_time: 8m
        exp_samples: &failed
          - { labels: '{alertname="VecaddCheckFailed", file="a"}', value: 1 }
          - { labels: '{alertname="VecaddFinding", file="a"}', value: 1 }
      - { expr: *firing, eval_time: 29m, exp_samples: *failed }
      - { expr: *firing, eval_time: 31m, exp_samples: [] }
      - expr: *firing
        eval_time: 70m
        exp_samples: [{ labels: '{alertname="VecaddCheckUnfinished", file="b"}', value: 1 }]
      - expr: *firing
        eval_time: 7d40m
        exp_samples: [{ labels: '{alertname="VecaddCheckStale", file="a"}', value: 1 }]
    alert_rule_test:
      - alertname: VecaddFinding
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: "n", file: a, gpu: "1", kind: timeout, severity: warning }
            exp_annotations: { summary: "timeout on n, GPU 1" }
