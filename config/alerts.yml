# Example Prometheus alert rules. Name this file under `rule_files`, and fit the thresholds to your traffic.
# The rules assume a scrape job called `hookproof`. docs/runbook.md says what to do about each kind of failure.
groups:
  - name: hookproof-intake
    rules:
      - alert: HookproofDown
        expr: up{job="hookproof"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes"

      - alert: HookproofDatabaseUnreachable
        expr: hookproof_database_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot read its database"
          description: "The backlog and cleanup alerts are blind meanwhile. `hookproof check` names the cause."

      - alert: HookproofTurningSendersAway
        expr: sum by (source) (increase(hookproof_requests_total{outcome=~"UNAVAILABLE|HANDLER_FAILED"}[5m])) > 0
        for: 6m
        labels: { severity: critical }
        annotations:
          summary: "Requests from {{ $labels.source }} keep being answered with 503"
          description: "These events are lost unless the sender retries. Look for `request not stored` in the log."

      # A ratio, so that a stranger's odd request beside real traffic wakes nobody.
      - alert: HookproofRejectingRequests
        expr: |
          sum by (source) (increase(hookproof_requests_total{outcome=~"MALFORMED_HEADER|TIMESTAMP_OUT_OF_RANGE|SIGNATURE_MISMATCH|NONCE_REUSED"}[15m])) > 3
          and
          sum by (source) (increase(hookproof_requests_total{outcome=~"MALFORMED_HEADER|TIMESTAMP_OUT_OF_RANGE|SIGNATURE_MISMATCH|NONCE_REUSED"}[15m]))
            > 0.1 * sum by (source) (increase(hookproof_requests_total[15m]))
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Over a tenth of the requests from {{ $labels.source }} fail verification"
          description: "The console's overview names the likely cause. Refused signatures can be recovered for 72 hours."

      - alert: HookproofRefusingPayloads
        expr: sum by (source, outcome) (increase(hookproof_requests_total{outcome=~"INVALID_PAYLOAD|BODY_TOO_LARGE"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "Requests from {{ $labels.source }} are refused as {{ $labels.outcome }}"

      - alert: HookproofSourceSilent
        expr: |
          sum by (source) (increase(hookproof_requests_total{outcome="OK"}[6h])) == 0
          and
          sum by (source) (increase(hookproof_requests_total{outcome="OK"}[6h] offset 1w)) > 20
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.source }} has sent no event for six hours, unlike a week ago"

      - alert: HookproofIntakeSlow
        expr: histogram_quantile(0.99, sum by (source, le) (rate(hookproof_intake_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One request in a hundred from {{ $labels.source }} takes over a second"

  # Every instance reports the same gauges, read from the database, so they are merged with `max`.
  # A source that names consumers alerts for each of them, and any other as a whole.
  - name: hookproof-delivery
    rules:
      - alert: HookproofBacklogOld
        expr: |
          max by (source, consumer) (hookproof_consumer_backlog_oldest_age_seconds) > 900
          or on (source)
          max by (source) (hookproof_backlog_oldest_age_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "An event from {{ $labels.source }} has waited {{ $value | humanizeDuration }}{{ with $labels.consumer }} for {{ . }}{{ end }}"

      - alert: HookproofAttemptsFailing
        expr: |
          sum by (source) (increase(hookproof_attempts_total{result!="completed"}[10m]))
            > 0.5 * sum by (source) (increase(hookproof_attempts_total[10m]))
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "Most attempts to hand on the events of {{ $labels.source }} fail"

      - alert: HookproofDeadEvents
        expr: |
          max by (source, consumer) (hookproof_consumer_dead_events) > 0
          or on (source)
          max by (source) (hookproof_dead_events) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} events from {{ $labels.source }} were given up on{{ with $labels.consumer }} for {{ . }}{{ end }}"
          description: "Mend the consumer, then run `hookproof events replay --source {{ $labels.source }}{{ with $labels.consumer }} --consumer {{ . }}{{ end }} --status dead`."

      # The gauge is 0 until the first cleanup, which `for` leaves a day to happen.
      - alert: HookproofCleanupOverdue
        expr: time() - max(hookproof_last_cleanup_timestamp_seconds) > 25 * 3600
        for: 25h
        labels: { severity: warning }
        annotations:
          summary: "No cleanup has succeeded for two days"
          description: "`hookproof cleanup` runs one now and prints its error."
