apiVersion: v2
name: rebalancebot
description: Rebalances Strimzi's Kafka clusters from Prometheus alerts, with people in charge through Slack
type: application
version: 0.1.0
appVersion: 0.1.0
home: https://github.com/rebalancebot/rebalancebot
keywords: [kafka, strimzi, cruise-control, alertmanager]
