# Example alerts for Prometheus, with the jobs named as in docs/monitoring.md.
# `page` means that visitors or changes are affected now, and `ticket` that it can wait until morning.
groups:
  - name: selvedge-edges
    rules:
      - alert: EdgeDown
        expr: up{job="selvedge-edge"} == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} does not answer. Check its service, and drain it if it stays away."
      - alert: EdgeFailsRequests
        expr: >-
          sum by (instance) (rate(selvedge_edge_http_errors_total{party="edge"}[5m]))
          / sum by (instance) (rate(selvedge_edge_http_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} itself fails over 1% of requests. Their Proxy-Status header says why."
      - alert: EdgeFailsQueries
        expr: >-
          sum by (instance) (rate(selvedge_edge_dns_replies_total{rcode="servfail"}[5m]))
          / sum by (instance) (rate(selvedge_edge_dns_replies_total[5m])) > 0.01
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} answers over 1% of queries with SERVFAIL."
      - alert: EdgeCrashLoop
        expr: increase(selvedge_edge_crashes_total[10m]) > 3
        labels: { severity: page }
        annotations:
          summary: "The {{ $labels.role }} of {{ $labels.instance }} keeps crashing. See its crash reports."
      - alert: EdgeCannotStore
        expr: increase(selvedge_edge_updates_total{outcome="failed"}[5m]) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot store updates. Check its disk and its log."
      - alert: EdgeBusy
        expr: >-
          sum by (instance) (rate(selvedge_edge_cpu_seconds_total{role=~"server|keyholder"}[5m]))
          / on (instance) selvedge_edge_cores > 0.8
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} uses over 80% of its cores."
      - alert: EdgeLosesQueries
        expr: rate(selvedge_edge_dns_socket_drops_total[5m]) > 10
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "The DNS sockets of {{ $labels.instance }} overflow. Run selvedge-edge doctor there."

  - name: selvedge-control-plane
    rules:
      - alert: ControlPlaneDown
        expr: up{job="selvedge"} == 0 or selvedge_database_up == 0 or selvedge_redis_up == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: The API, PostgreSQL or Redis does not answer. Edges go on serving, but nothing can be changed.
      - alert: ApiFailsRequests
        expr: >-
          sum(rate(selvedge_api_requests_total{status="5xx"}[5m])) / sum(rate(selvedge_api_requests_total[5m])) > 0.02
        for: 5m
        labels: { severity: page }
        annotations:
          summary: The API fails over 2% of requests. Its log has the tracebacks.
      - alert: PublishingStalled
        expr: selvedge_publishing_lag_seconds > 120
        for: 2m
        labels: { severity: page }
        annotations:
          summary: A change has waited for minutes. Check the workers of the publish and slow queues.
      - alert: NoPushWorker
        expr: selvedge_push_workers == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No push worker runs, so no change reaches an edge.
      - alert: SweepStopped
        expr: selvedge_redis_up == 1 unless on () rate(selvedge_tasks_total{task="sweep",outcome="success"}[5m]) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Nothing that is due gets done, such as renewals. Check beat and the publish workers.
      - alert: QueueUnattended
        expr: min_over_time(selvedge_queue_messages[15m]) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "No worker empties the {{ $labels.queue }} queue."
      - alert: TaskKeepsFailing
        expr: increase(selvedge_tasks_total{outcome="failure"}[15m]) > 5
        labels: { severity: ticket }
        annotations:
          summary: "The task {{ $labels.task }} keeps failing. The workers' log has the tracebacks."
      - alert: EdgeCutOff
        expr: selvedge_fleet_connected == 0 unless selvedge_fleet_drained == 1
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "The workers cannot reach {{ $labels.edge }}, so it gets no changes."
      - alert: EdgeLags
        expr: selvedge_fleet_lag_seconds > 60 and selvedge_fleet_connected == 1
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.edge }} is connected, but is missing changes."
      - alert: ChangeRefused
        expr: selvedge_fleet_refused_scopes > 0 or selvedge_failed_scopes > 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: A change does not compile, or an edge refuses it. Its receipt says why.
      - alert: RemovalsWithheld
        expr: selvedge_fleet_withheld_removals > 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.edge }} still serves deleted zones. If that is right, run confirm_removals."
      - alert: EdgeCertificateExpires
        expr: selvedge_fleet_certificate_expiry_time_seconds - time() < 7 * 86400
        for: 1h
        labels: { severity: ticket }
        annotations:
          summary: "The certificate of {{ $labels.edge }} expires within a week, and has not been renewed."
      - alert: RenewalsOverdue
        expr: selvedge_overdue_certificate_packs > 0
        for: 1d
        labels: { severity: ticket }
        annotations:
          summary: Some sites' certificates cannot be renewed. Each zone's certificates page says why.
      - alert: MailUndelivered
        expr: selvedge_mails{status="retrying"} > 0 or delta(selvedge_mails{status="failed"}[1h]) > 3
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: Mail is not getting out, and that includes crash reports. Check SELVEDGE_SMTP_URL.
