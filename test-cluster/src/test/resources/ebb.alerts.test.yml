# For `promtool test rules`. Each case gives all the alerts that fire after 40 minutes.
rule_files: [../../../../conf/ebb.alerts.yml]
evaluation_interval: 1m
tests:
  - name: A healthy pair
    interval: 1m
    input_series:
      - {series: 'up{job="ebb", instance="nn1", daemon="namenode"}', values: 1x60}
      - {series: 'up{job="ebb", instance="nn2", daemon="namenode"}', values: 1x60}
      - {series: 'up{job="ebb", instance="dn1", daemon="datanode"}', values: 1x60}
      - {series: 'up{job="ebb", instance="zkfc1", daemon="zkfc"}', values: 1x60}
      - {series: 'ebb_ha_active{job="ebb", instance="nn1"}', values: 1x60}
      - {series: 'ebb_ha_active{job="ebb", instance="nn2"}', values: 0x60}
      - {series: 'ebb_ha_lag_seconds{job="ebb", instance="nn2"}', values: 0.2x60}
      - {series: 'ebb_safe_mode{job="ebb", instance="nn1", reason="starting"}', values: 0x60}
      - {series: 'ebb_monitor_turn_age_seconds{job="ebb", instance="nn1"}', values: 0.1x60}
      - {series: 'ebb_blocks_missing{job="ebb", instance="nn1"}', values: 0x60}
      - {series: 'ebb_queue_blocks{job="ebb", instance="nn1", priority="one_left"}', values: 0x60}
      - {series: 'ebb_queue_blocked_blocks{job="ebb", instance="nn1", reason="no_space"}', values: 0x60}
      - {series: 'ebb_copies_timed_out_total{job="ebb", instance="nn1"}', values: 4x60}
      - {series: 'ebb_capacity_used_bytes{job="ebb", instance="nn1"}', values: 80x60}
      - {series: 'ebb_capacity_remaining_bytes{job="ebb", instance="nn1"}', values: 20x60}
      - {series: 'ebb_nodes{job="ebb", instance="nn1", liveness="live", state="normal"}', values: 1x60}
      - {series: 'ebb_nodes{job="ebb", instance="nn1", liveness="dead", state="normal"}', values: 0x60}
      - {series: 'ebb_disk_failed{job="ebb", instance="dn1", disk="/a"}', values: 0x60}
      - {series: 'ebb_log_journal_nodes{job="ebb", instance="nn1"}', values: 3x60}
      - {series: 'ebb_log_under_replicated_ledgers{job="ebb", instance="nn1"}', values: 0x60}
      - {series: 'ebb_zkfc_zookeeper_connected{job="ebb", instance="zkfc1"}', values: 1x60}
      - {series: 'ebb_zkfc_namenode_healthy{job="ebb", instance="zkfc1"}', values: 1x60}
      - {series: 'ebb_directory_free_bytes{job="ebb", instance="nn1"}', values: 10000000000x60}
      - {series: 'ebb_tls_certificate_seconds_left{job="ebb", instance="nn1"}', values: 9000000x60}
      - {series: 'ebb_datanode_token_seconds_left{job="ebb", instance="dn1"}', values: 9000000x60}
      - {series: 'ebb_workers_restarts_total{job="ebb", instance="nn1"}', values: 9x60}
      - {series: 'ebb_audit_findings_total{job="ebb", instance="nn1"}', values: 0x60}
      - {series: 'ebb_rpc_duration_seconds_bucket{job="ebb", instance="nn1", method="FileService/List", le="1.0"}', values: 0+100x60}
      - {series: 'ebb_rpc_duration_seconds_bucket{job="ebb", instance="nn1", method="FileService/List", le="2.5"}', values: 0+100x60}
      - {series: 'ebb_rpc_duration_seconds_bucket{job="ebb", instance="nn1", method="FileService/List", le="+Inf"}', values: 0+100x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
  - name: Nodes that are off on purpose
    interval: 1m
    input_series:
      - {series: 'up{job="ebb", instance="dn1", daemon="datanode"}', values: 0x60}
      - {series: 'ebb_nodes{job="ebb", instance="nn1", liveness="live", state="normal"}', values: 0x60}
      - {series: 'ebb_nodes{job="ebb", instance="nn1", liveness="dead", state="in_maintenance"}', values: 1x60}
      - {series: 'ebb_nodes{job="ebb", instance="nn1", liveness="dead", state="decommissioned"}', values: 1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
  - name: A drain that moves, and one that is paused
    interval: 1m
    input_series:
      - {series: 'ebb_drain_left_blocks{job="ebb", instance="nn1", node="dn1"}', values: 900-9x60}
      - {series: 'ebb_drain_paused{job="ebb", instance="nn1", node="dn1"}', values: 0x60}
      - {series: 'ebb_drain_left_blocks{job="ebb", instance="nn1", node="dn2"}', values: 5x60}
      - {series: 'ebb_drain_paused{job="ebb", instance="nn1", node="dn2"}', values: 1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
  - name: A standby that is starting
    interval: 1m
    input_series:
      - {series: 'ebb_ha_active{job="ebb", instance="nn2"}', values: 0x60}
      - {series: 'ebb_safe_mode{job="ebb", instance="nn2", reason="starting"}', values: 1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
  - name: A failover
    interval: 1m
    input_series:
      - {series: 'up{job="ebb", instance="nn1", daemon="namenode"}', values: 1x60}
      - {series: 'up{job="ebb", instance="nn2", daemon="namenode"}', values: 1x60}
      - {series: 'ebb_ha_active{job="ebb", instance="nn1"}', values: 1x38 0x20}
      - {series: 'ebb_ha_active{job="ebb", instance="nn2"}', values: 0x39 1x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
  - name: Weights that cannot be met
    interval: 1m
    input_series:
      - {series: 'ebb_queue_blocks{job="ebb", instance="nn1", priority="off_weights"}', values: 5x60}
      - {series: 'ebb_queue_blocks{job="ebb", instance="nn1", priority="under_replicated"}', values: 0x60}
      - {series: 'ebb_queue_blocked_blocks{job="ebb", instance="nn1", reason="no_space"}', values: 5x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
  - name: Another system's target
    interval: 1m
    input_series:
      - {series: 'up{job="hdfs", instance="x", daemon="namenode"}', values: 0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
  - name: Missing blocks, also just after a failover
    interval: 1m
    input_series:
      - {series: 'ebb_blocks_missing{job="ebb", instance="nn1"}', values: 2x39 stale}
      - {series: 'ebb_blocks_missing{job="ebb", instance="nn2"}', values: _x40 2x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbMissingBlocks"}', value: 1}]
  - name: EbbBlocksWithOneCopyLeft
    interval: 1m
    input_series:
      - {series: 'ebb_queue_blocks{job="ebb", instance="nn1", priority="one_left"}', values: 3x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbBlocksWithOneCopyLeft"}', value: 1}]
  - name: EbbCopiesBlocked
    interval: 1m
    input_series:
      - {series: 'ebb_queue_blocks{job="ebb", instance="nn1", priority="under_replicated"}', values: 5x60}
      - {series: 'ebb_queue_blocked_blocks{job="ebb", instance="nn1", reason="no_space"}', values: 5x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbCopiesBlocked"}', value: 1}]
  - name: EbbCopiesTimingOut
    interval: 1m
    input_series:
      - {series: 'ebb_copies_timed_out_total{job="ebb", instance="nn1"}', values: 0x30 1x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbCopiesTimingOut"}', value: 1}]
  - name: EbbClusterFilling
    interval: 1m
    input_series:
      - {series: 'ebb_capacity_used_bytes{job="ebb", instance="nn1"}', values: 88x60}
      - {series: 'ebb_capacity_remaining_bytes{job="ebb", instance="nn1"}', values: 12x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbClusterFilling"}', value: 1}]
  - name: EbbNodesDead
    interval: 1m
    input_series:
      - {series: 'ebb_nodes{job="ebb", instance="nn1", liveness="dead", state="normal"}', values: 1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbNodesDead"}', value: 1}]
  - name: EbbNodesNotScraped
    interval: 1m
    input_series:
      - {series: 'ebb_nodes{job="ebb", instance="nn1", liveness="live", state="normal"}', values: 1x60}
      - {series: 'up{job="ebb", instance="dn1", daemon="datanode"}', values: 0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbNodesNotScraped"}', value: 1}]
  - name: EbbDiskFailed
    interval: 1m
    input_series:
      - {series: 'ebb_disk_failed{job="ebb", instance="dn1", disk="/a"}', values: 1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbDiskFailed"}', value: 1}]
  - name: EbbDrainBlocked
    interval: 1m
    input_series:
      - {series: 'ebb_drain_left_blocks{job="ebb", instance="nn1", node="dn1"}', values: 5x60}
      - {series: 'ebb_drain_paused{job="ebb", instance="nn1", node="dn1"}', values: 0x60}
      - {series: 'ebb_drain_blocked_blocks{job="ebb", instance="nn1", node="dn1", reason="no_space"}', values: 5x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbDrainBlocked"}', value: 1}]
  - name: EbbDrainStalled
    interval: 1m
    input_series:
      - {series: 'ebb_drain_left_blocks{job="ebb", instance="nn1", node="dn1"}', values: 5x60}
      - {series: 'ebb_drain_paused{job="ebb", instance="nn1", node="dn1"}', values: 0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbDrainStalled"}', value: 1}]
  - name: EbbNoActiveNamenode
    interval: 1m
    input_series:
      - {series: 'up{job="ebb", instance="nn1", daemon="namenode"}', values: 1x60}
      - {series: 'ebb_ha_active{job="ebb", instance="nn1"}', values: 0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbNoActiveNamenode"}', value: 1}]
  - name: EbbSafeMode
    interval: 1m
    input_series:
      - {series: 'ebb_ha_active{job="ebb", instance="nn1"}', values: 1x60}
      - {series: 'ebb_safe_mode{job="ebb", instance="nn1", reason="operator"}', values: 1x60}
      - {series: 'ebb_ha_active{job="ebb", instance="nn2"}', values: 0x60}
      - {series: 'ebb_safe_mode{job="ebb", instance="nn2", reason="operator"}', values: 1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbSafeMode"}', value: 1}]
  - name: EbbMonitorStuck
    interval: 1m
    input_series:
      - {series: 'ebb_monitor_turn_age_seconds{job="ebb", instance="nn1"}', values: 0+60x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbMonitorStuck"}', value: 1}]
  - name: EbbSlowCalls
    interval: 1m
    input_series:
      - {series: 'ebb_rpc_duration_seconds_bucket{job="ebb", instance="nn1", method="FileService/List", le="1.0"}', values: 0+95x60}
      - {series: 'ebb_rpc_duration_seconds_bucket{job="ebb", instance="nn1", method="FileService/List", le="2.5"}', values: 0+100x60}
      - {series: 'ebb_rpc_duration_seconds_bucket{job="ebb", instance="nn1", method="FileService/List", le="+Inf"}', values: 0+100x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbSlowCalls"}', value: 1}]
  - name: EbbStandbyBehind
    interval: 1m
    input_series:
      - {series: 'ebb_ha_lag_seconds{job="ebb", instance="nn2"}', values: 0+60x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbStandbyBehind"}', value: 1}]
  - name: A journal node is down
    interval: 1m
    input_series:
      - {series: 'ebb_log_journal_nodes{job="ebb", instance="nn1"}', values: 2x60}
      - {series: 'ebb_log_under_replicated_ledgers{job="ebb", instance="nn1"}', values: 0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbSharedLogDegraded"}', value: 1}]
  - name: A ledger stays short
    interval: 1m
    input_series:
      - {series: 'ebb_log_journal_nodes{job="ebb", instance="nn1"}', values: 3x60}
      - {series: 'ebb_log_under_replicated_ledgers{job="ebb", instance="nn1"}', values: 1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbSharedLogDegraded"}', value: 1}]
  - name: EbbCannotFailOver
    interval: 1m
    input_series:
      - {series: 'ebb_zkfc_zookeeper_connected{job="ebb", instance="zkfc1"}', values: 0x60}
      - {series: 'ebb_zkfc_namenode_healthy{job="ebb", instance="zkfc1"}', values: 1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbCannotFailOver"}', value: 1}]
  - name: EbbDaemonDown
    interval: 1m
    input_series:
      - {series: 'up{job="ebb", instance="zkfc1", daemon="zkfc"}', values: 0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbDaemonDown"}', value: 1}]
  - name: EbbDirectoryFilling
    interval: 1m
    input_series:
      - {series: 'ebb_directory_free_bytes{job="ebb", instance="nn1"}', values: 1000000000x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbDirectoryFilling"}', value: 1}]
  - name: EbbCertificateExpiring
    interval: 1m
    input_series:
      - {series: 'ebb_tls_certificate_seconds_left{job="ebb", instance="nn1"}', values: 86400x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbCertificateExpiring"}', value: 1}]
  - name: EbbMirrorBehind
    interval: 1m
    input_series:
      - {series: 'ebb_mirror_lag_seconds{job="ebb", instance="nn1", bucket="/b", target="dr"}', values: 0+60x60}
      - {series: 'ebb_mirror_paused{job="ebb", instance="nn1", bucket="/b", target="dr"}', values: 0x60}
      - {series: 'ebb_mirror_lag_seconds{job="ebb", instance="nn1", bucket="/b", target="paused"}', values: 0+60x60}
      - {series: 'ebb_mirror_paused{job="ebb", instance="nn1", bucket="/b", target="paused"}', values: 1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbMirrorBehind"}', value: 1}]
  - name: EbbDatanodeTokenExpiring
    interval: 1m
    input_series:
      - {series: 'ebb_datanode_token_seconds_left{job="ebb", instance="dn1"}', values: 86400x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbDatanodeTokenExpiring"}', value: 1}]
  - name: EbbWorkerRestarting
    interval: 1m
    input_series:
      - {series: 'ebb_workers_restarts_total{job="ebb", instance="dn1"}', values: 0+1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbWorkerRestarting"}', value: 1}]
  - name: EbbAuditFinding
    interval: 1m
    input_series:
      - {series: 'ebb_audit_findings_total{job="ebb", instance="nn1"}', values: 0x30 1x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="EbbAuditFinding"}', value: 1}]
