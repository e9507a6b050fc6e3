// Package e2e tests the built binary on a real API server, under the chart's
// ServiceAccount. Strimzi, Cruise Control and Slack are simulated.
package e2e
