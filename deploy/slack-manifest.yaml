# Paste this at https://api.slack.com/apps, under "Create New App". docs/slack.md has the steps.
display_information:
  name: rebalancebot
features:
  bot_user:
    display_name: rebalancebot
  slash_commands:
    # Each site needs its own app and its own command, which slack.command must repeat.
    - command: /rebalance
      description: See, approve and stop Kafka rebalances
      usage_hint: status | why CLUSTER | approve CLUSTER [now] | stop CLUSTER|all | help
      should_escape: false
      # For signed HTTP:
      # url: https://rebalancebot.example.com/slack/commands
oauth_config:
  scopes:
    bot:
      - chat:write
      - commands
      # If slack.operators names a user group:
      # - usergroups:read
      # So that a crash in the middle of a post cannot double it (groups:history for a private channel):
      # - channels:history
settings:
  socket_mode_enabled: true # false for signed HTTP
  interactivity:
    is_enabled: true
    # For signed HTTP:
    # request_url: https://rebalancebot.example.com/slack/actions
