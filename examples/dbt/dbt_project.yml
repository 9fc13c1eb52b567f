name: basket_rules
version: "1.0"
profile: basket_rules

flags:
  send_anonymous_usage_stats: false
