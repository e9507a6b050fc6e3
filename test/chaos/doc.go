// Package chaos is the fault campaign. Two replicas serve twenty clusters on a
// real API server while processes, Slack and Strimzi fail at random. The seed
// fixes the order of the faults; their timing against the work is left to chance.
package chaos
