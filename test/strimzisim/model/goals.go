package model

import (
	"fmt"
	"slices"
	"strings"
)

var (
	hardGoals      = []string{"DiskCapacityGoal", "RackAwareGoal", "CpuCapacityGoal", "ReplicaCapacityGoal"}
	supportedGoals = []string{
		"CpuCapacityGoal", "CpuUsageDistributionGoal", "DiskCapacityGoal", "DiskUsageDistributionGoal",
		"IntraBrokerDiskCapacityGoal", "IntraBrokerDiskUsageDistributionGoal", "LeaderBytesInDistributionGoal",
		"LeaderReplicaDistributionGoal", "MinTopicLeadersPerBrokerGoal", "NetworkInboundCapacityGoal",
		"NetworkInboundUsageDistributionGoal", "NetworkOutboundCapacityGoal", "NetworkOutboundUsageDistributionGoal",
		"PotentialNwOutGoal", "RackAwareDistributionGoal", "RackAwareGoal", "ReplicaCapacityGoal",
		"ReplicaDistributionGoal", "TopicReplicaDistributionGoal",
	}
)

// goalMistake returns Cruise Control's objection to the spec's goals, if it has one.
func goalMistake(spec Spec) string {
	exempt := len(spec.Goals) == 0 || spec.SkipHardGoalCheck || slices.Equal(spec.Goals, []string{"PreferredLeaderElectionGoal"})
	if missing := without(hardGoals, spec.Goals); !exempt && len(missing) > 0 {
		return illegalArgument + fmt.Sprintf("Missing hard goals %s in the provided goals: %s.", javaList(missing), javaList(spec.Goals)) + skipCheckHint
	}
	if unknown := without(spec.Goals, supportedGoals); len(unknown) > 0 {
		return illegalArgument + fmt.Sprintf("Goals %s are not supported. Supported: %s", javaList(unknown), javaList(supportedGoals))
	}
	return ""
}

func without(items, drop []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(drop, item) })
}

func javaList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }
