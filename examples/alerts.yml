# Prometheus alert rules for the metrics of `slotscope analyze` and `slotscope capacity`.
groups:
  - name: slotscope
    rules:
      - alert: RedisNodeSkewed
        expr: slotscope_node_share_ratio > 1.3
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.node }} holds {{ $value | printf "%.2f" }}x its share of the data'

      - alert: RedisNodeFillsWithinAMonth
        expr: slotscope_node_time_to_full_seconds < 30 * 86400
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.node }} reaches maxmemory in {{ $value | humanizeDuration }}'

      # A cache is meant to reach its limit, so only a node that would refuse writes pages anyone.
      - alert: RedisNodeFillsWithinAWeek
        expr: slotscope_node_time_to_full_seconds < 7 * 86400 and slotscope_node_evicts == 0
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.node }} reaches maxmemory in {{ $value | humanizeDuration }}'

      - alert: SlotscopeInputIsOld
        expr: time() - slotscope_capacity_input_timestamp_seconds > 3 * 86400
        labels:
          severity: warning
        annotations:
          summary: 'The forecast rests on an input that is {{ $value | humanizeDuration }} old'
