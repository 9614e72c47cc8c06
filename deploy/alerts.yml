# Prometheus rules. They assume a scrape job called agil-gateway.
groups:
  - name: agil-gateway
    rules:
      - alert: GatewayDown
        expr: up{job="agil-gateway"} == 0 or gateway_database_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} or its database does not answer."

      - alert: GatewayCannotAnswer
        expr: |
          sum by (route) (rate(gateway_fallbacks_total{cause=~"overload|deadline|storage|error"}[10m]))
            / sum by (route) (rate(gateway_requests_total[10m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Over 5% of {{ $labels.route }} calls meet overload or a failure."

      - alert: GatewayRefusesAgil
        expr: |
          sum(rate(gateway_refusals_total[15m]))
            > (sum(rate(gateway_requests_total[15m])) or vector(0))
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "Most calls are refused. Check the HMAC secret and the tenantId."

      - alert: GatewayDirectoryBroken
        expr: max by (tenant) (gateway_directory_broken) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The directory file of {{ $labels.tenant }} is unreadable: all askers are strangers."

      - alert: GatewayModelUnused
        expr: |
          sum(rate(gateway_llm_calls_total{result!="ok"}[30m]))
            / sum(rate(gateway_llm_calls_total[30m])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Most calls to the language model fail or are declined. Run agil-gateway doctor."

      - alert: GatewayReviewIsLate
        expr: max by (tenant, queue) (gateway_queue_oldest_seconds) > 2 * 86400
        labels: { severity: warning }
        annotations:
          summary: "An item of {{ $labels.tenant }} has waited two days for a reviewer."

      - alert: GatewaySyncIsStale
        expr: |
          max by (tenant, source) (gateway_sync_failed) == 1
            or max by (tenant, source) (gateway_sync_age_seconds > 3 * gateway_sync_interval_seconds)
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.tenant }}/{{ $labels.source }} is not syncing: its pages and rights age."

      - alert: GatewayDeliveryIsStuck
        expr: max by (tenant, destination) (gateway_outbox_oldest_seconds) > 3600
        labels: { severity: warning }
        annotations:
          summary: "Messages for {{ $labels.destination }} have waited an hour."
