rule_files: [../../deploy/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="agil-gateway"}', values: 1x60 }
      - { series: gateway_database_up, values: 1x60 }
      - { series: 'gateway_requests_total{route="knowledge"}', values: 0+100x60 }
      - { series: 'gateway_refusals_total{status="401"}', values: 0+1x60 }
      - { series: 'gateway_fallbacks_total{route="knowledge",cause="declined"}', values: 0+30x60 }
      - { series: 'gateway_llm_calls_total{result="ok"}', values: 0+70x60 }
      - { series: 'gateway_llm_calls_total{result="declined"}', values: 0+30x60 }
      - { series: 'gateway_sync_age_seconds{tenant="a",source="hr"}', values: 9000x60 }
      - { series: 'gateway_sync_interval_seconds{tenant="a",source="hr"}', values: 3600x60 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 60m, exp_samples: [] }

  - interval: 1m
    input_series:
      - { series: gateway_database_up, values: 0x60 }
      - { series: 'gateway_requests_total{route="knowledge"}', values: 0+10x60 }
      - { series: 'gateway_refusals_total{status="401"}', values: 0+20x60 }
      - { series: 'gateway_fallbacks_total{route="knowledge",cause="storage"}', values: 0+1x60 }
      - { series: 'gateway_llm_calls_total{result="timeout"}', values: 0+1x60 }
      - { series: 'gateway_directory_broken{tenant="a"}', values: 1x60 }
      - { series: 'gateway_queue_oldest_seconds{tenant="a",queue="answers"}', values: 200000x60 }
      - { series: 'gateway_sync_age_seconds{tenant="a",source="hr"}', values: 9000x60 }
      - { series: 'gateway_sync_interval_seconds{tenant="a",source="hr"}', values: 600x60 }
      - { series: 'gateway_outbox_oldest_seconds{tenant="a",destination="mail"}', values: 4000x60 }
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 60m
        exp_samples: [{ labels: "{}", value: 8 }]
