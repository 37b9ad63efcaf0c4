# Prometheus's alert rules for Ebb. They expect the scrape config of docs/monitoring.md: a job for
# each cluster, whose name begins with "ebb", and a label "daemon" on each target.
# The cluster's figures are taken by job, so that an alert stays the same one through a failover.
groups:
  - name: ebb-data
    rules:
      - alert: EbbMissingBlocks
        expr: max by (job) (ebb_blocks_missing) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} blocks have no readable copy."
          next_step: "'ebb fsck / -list-corruptfileblocks' names their files. Bring back the nodes that are down."
      - alert: EbbBlocksWithOneCopyLeft
        expr: max by (job) (ebb_queue_blocks{priority="one_left"}) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} blocks are down to their last copy."
          next_step: "Stop no node. 'ebb dfsadmin -report' shows which are down; bring one back."
      - alert: EbbCopiesBlocked
        expr: |
          max by (job, reason) (ebb_queue_blocked_blocks{reason!="no_readable_copy"}) > 0
          and on (job) ebb_queue_blocks{priority!~"off_weights|balancing|paused|missing"} > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} blocks cannot get a copy: {{ $labels.reason }}."
          next_step: "'ebb fsck /' names their files, and 'ebb drain explain PATH' gives the remedy."
      - alert: EbbCopiesTimingOut
        expr: sum by (job) (increase(ebb_copies_timed_out_total[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Copies between datanodes have timed out."
          next_step: "The active namenode's log names the nodes. Check their disks and network."
      - alert: EbbClusterFilling
        expr: |
          max by (job) (ebb_capacity_used_bytes / (ebb_capacity_used_bytes + ebb_capacity_remaining_bytes)) > 0.85
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The nodes in service are {{ $value | humanizePercentage }} full."
          next_step: "Delete files or add nodes. By default, drains fill no disk past 90%."

  - name: ebb-nodes
    rules:
      - alert: EbbNodesDead
        expr: sum by (job) (ebb_nodes{liveness="dead", state!~"decommissioned|in_maintenance"}) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} datanodes are dead."
          next_step: "'ebb dfsadmin -report -dead' names them. Start them, or see 'A lost node' in docs/runbook.md."
      - alert: EbbNodesNotScraped
        expr: |
          sum by (job) (ebb_nodes{liveness="live"}) - sum by (job) (up{daemon="datanode"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} live datanodes are not scraped, so their disks are not watched."
          next_step: "Add them to Prometheus's targets, or mend the error that its Targets page shows."
      - alert: EbbDiskFailed
        expr: ebb_disk_failed == 1
        labels: {severity: warning}
        annotations:
          summary: "The disk {{ $labels.disk }} of {{ $labels.instance }} has failed."
          next_step: "Its blocks are being copied again. Replace the disk, and restart the datanode."
      - alert: EbbDrainBlocked
        expr: max by (job, node, reason) (ebb_drain_blocked_blocks)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The drain of {{ $labels.node }} is held up: {{ $labels.reason }}."
          next_step: "'ebb drain status' gives the files and the remedy."
      - alert: EbbDrainStalled
        expr: |
          max by (job, node) (changes(ebb_drain_left_blocks[15m])) == 0
          and on (job, node) ebb_drain_paused == 0
          unless on (job, node) ebb_drain_blocked_blocks
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The drain of {{ $labels.node }} moves nothing, and nothing is known to block it."
          next_step: "Look for a low limit in 'ebb drain status', and then run 'ebb drain explain' on the node."

  - name: ebb-namenodes
    rules:
      - alert: EbbNoActiveNamenode
        expr: count by (job) (up{job=~"ebb.*", daemon="namenode"}) unless on (job) ebb_ha_active == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No active namenode answers Prometheus."
          next_step: "Run 'ebb dfsadmin -report'. If it fails, read the namenodes' logs; if not, check Prometheus's token."
      - alert: EbbSafeMode
        expr: ebb_safe_mode == 1 and on (job, instance) ebb_ha_active == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "The cluster takes no writes, as it is in safe mode: {{ $labels.reason }}."
          next_step: "'ebb dfsadmin -safemode get' says what ends it."
      - alert: EbbMonitorStuck
        expr: ebb_monitor_turn_age_seconds > 30
        labels: {severity: critical}
        annotations:
          summary: "The ReplicationMonitor of {{ $labels.instance }} is stuck."
          next_step: "Keep the output of 'jcmd PID Thread.print' for a bug report, and restart that namenode."
      - alert: EbbSlowCalls
        expr: |
          histogram_quantile(0.99, sum by (job, le) (
            rate(ebb_rpc_duration_seconds_bucket{method=~"FileService/(GetStatus|List|Locate|Create|Mkdir|Rename)"}[5m])
          )) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One call in a hundred to the namenode takes over a second."
          next_step: "Look at ebb_jvm_gc_seconds_total, and at the disks of the namenode and the journal nodes."
      - alert: EbbStandbyBehind
        expr: ebb_ha_lag_seconds > 30
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The standby {{ $labels.instance }} is {{ $value | humanizeDuration }} behind."
          next_step: "Its log says if it cannot read the shared log. Check the journal nodes and its disk."
      - alert: EbbSharedLogDegraded
        expr: count by (job) (ebb_log_journal_nodes < 3 or ebb_log_under_replicated_ledgers > 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The shared log is not whole on three journal nodes."
          next_step: "Start or replace the journal node that is down. The log then mends itself."
      - alert: EbbCannotFailOver
        expr: ebb_zkfc_zookeeper_connected * ebb_zkfc_namenode_healthy == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The ZKFC {{ $labels.instance }} has lost ZooKeeper, or finds its namenode unhealthy."
          next_step: "Its log says which. Until that is mended, its namenode cannot take over."

  - name: ebb-daemons
    rules:
      # A datanode may be down on purpose, which only the namenode knows.
      - alert: EbbDaemonDown
        expr: up{job=~"ebb.*", daemon!="datanode"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.daemon }} at {{ $labels.instance }} does not answer Prometheus."
          next_step: "If its /health does not answer, start it. If it does, check Prometheus's token."
      - alert: EbbDirectoryFilling
        expr: ebb_directory_free_bytes < 2 * 2^30
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanize1024 }}B free for its directory."
          next_step: "Free space on that disk before it is full, which stops writes."
      - alert: EbbMirrorBehind
        expr: ebb_mirror_lag_seconds > 900 and ebb_mirror_paused == 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} lacks changes to {{ $labels.bucket }} that are over 15 minutes old."
          next_step: "'ebb mirror status' says what fails, or that no worker is running."
      - alert: EbbCertificateExpiring
        expr: ebb_tls_certificate_seconds_left < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires within two weeks."
          next_step: "Give the host a new one ('ebb cert issue'), and restart its daemons."
      - alert: EbbDatanodeTokenExpiring
        expr: ebb_datanode_token_seconds_left < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The token of the datanode {{ $labels.instance }} expires within two weeks."
          next_step: "Give the host a new bundle ('ebb cert issue'). The datanode takes up the token as it runs."
      - alert: EbbWorkerRestarting
        expr: increase(ebb_workers_restarts_total[15m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "A background worker of {{ $labels.instance }} keeps failing."
          next_step: "That daemon's log has the worker's name and the error."
      - alert: EbbAuditFinding
        expr: increase(ebb_audit_findings_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} found a block wrongly filed, and filed it again."
          next_step: "This is a bug in Ebb; report it with that namenode's log."
