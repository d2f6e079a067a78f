# For `promtool test rules`. It covers the alerts that join several metrics.
rule_files: [alerts.yml]
tests:
  - name: of two edges and a control plane, only what ails fires
    interval: 1m
    input_series:
      - { series: 'selvedge_edge_http_requests_total{instance="a",status="2xx"}', values: 0+1000x30 }
      - { series: 'selvedge_edge_http_requests_total{instance="b",status="2xx"}', values: 0+1000x30 }
      - { series: 'selvedge_edge_http_errors_total{instance="a",party="edge"}', values: 0+50x30 }
      - { series: 'selvedge_edge_http_errors_total{instance="b",party="edge"}', values: 0+1x30 }
      - { series: 'selvedge_edge_http_errors_total{instance="b",party="origin"}', values: 0+500x30 }
      - { series: 'selvedge_edge_dns_replies_total{instance="a",rcode="noerror"}', values: 0+1000x30 }
      - { series: 'selvedge_edge_dns_replies_total{instance="a",rcode="servfail"}', values: 0+100x30 }
      - { series: 'selvedge_edge_cores{instance="a"}', values: 2x30 }
      - { series: 'selvedge_edge_cores{instance="b"}', values: 8x30 }
      - { series: 'selvedge_edge_cpu_seconds_total{instance="a",role="server"}', values: 0+110x30 }
      - { series: 'selvedge_edge_cpu_seconds_total{instance="b",role="server"}', values: 0+110x30 }
      - { series: 'selvedge_fleet_connected{edge="cut-off"}', values: 0x30 }
      - { series: 'selvedge_fleet_drained{edge="cut-off"}', values: 0x30 }
      - { series: 'selvedge_fleet_lag_seconds{edge="cut-off"}', values: 100+60x30 }
      - { series: 'selvedge_fleet_connected{edge="resting"}', values: 0x30 }
      - { series: 'selvedge_fleet_drained{edge="resting"}', values: 1x30 }
      - { series: 'selvedge_fleet_connected{edge="slow"}', values: 1x30 }
      - { series: 'selvedge_fleet_lag_seconds{edge="slow"}', values: 100+60x30 }
      - { series: selvedge_redis_up, values: 1x30 }
      - { series: 'selvedge_tasks_total{task="sweep",outcome="success"}', values: 0+30x10 300x20 }
    promql_expr_test:
      - expr: count by (alertname, instance, edge) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="EdgeFailsRequests",instance="a"}', value: 1 }
          - { labels: '{alertname="EdgeFailsQueries",instance="a"}', value: 1 }
          - { labels: '{alertname="EdgeBusy",instance="a"}', value: 1 }
          - { labels: '{alertname="EdgeCutOff",edge="cut-off"}', value: 1 }
          - { labels: '{alertname="EdgeLags",edge="slow"}', value: 1 }
          - { labels: '{alertname="SweepStopped"}', value: 1 }
      - expr: ALERTS{alertname="SweepStopped"}
        eval_time: 10m
