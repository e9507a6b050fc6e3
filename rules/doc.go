// Package rules holds the Prometheus rules that feed and watch the bot, as YAML
// files. Its only Go code is their tests.
package rules
