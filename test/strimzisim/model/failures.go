package model

import (
	"fmt"
	"slices"
	"strings"
)

// Causes for [CruiseControl.FailProposals]. Strimzi quotes them at the end of a NotReady message.
const (
	TooFewRacks        = optimizationFailure + "[RackAwareGoal] Insufficient number of racks to distribute each replica (Current: 1, Needed: 2). Add at least 1 rack with brokers. Add at least 1 rack with brokers."
	TooLittleDisk      = optimizationFailure + "[DiskCapacityGoal] Insufficient capacity for disk (Utilization 653.32, Allowed Capacity 480.00, Threshold: 0.80). Add at least 2 brokers with the same disk capacity (150.00) as broker-0. Add at least 2 brokers with the same disk capacity (150.00) as broker-0."
	MissingHardGoals   = illegalArgument + "Missing hard goals [DiskCapacityGoal, RackAwareGoal, CpuCapacityGoal, ReplicaCapacityGoal] in the provided goals: [DiskUsageDistributionGoal]." + skipCheckHint
	LoadMonitorLoading = illegalState + "The load monitor is in LOADING state."
)

const (
	optimizationFailure = "com.linkedin.kafka.cruisecontrol.exception.OptimizationFailureException: "
	illegalArgument     = "com.linkedin.kafka.cruisecontrol.exception.KafkaCruiseControlException: java.lang.IllegalArgumentException: "
	illegalState        = "java.lang.IllegalStateException: "
	skipCheckHint       = " Add skip_hard_goal_check=true parameter to ignore this sanity check."
	ongoingExecution    = illegalState + "Cannot start a new execution while there is an ongoing execution. Please use stop_ongoing_execution=true to stop ongoing execution and start a new one."
	tooManyRequests     = "java.lang.RuntimeException: There are already 5 active user tasks, which has reached the servlet capacity."

	clientPackage = "io.strimzi.operator.cluster.operator.resource.cruisecontrol."
	restException = "CruiseControlRestException"
	endpoint      = "127.0.0.1:9090/kafkacruisecontrol/"
)

// failure is the reason and message of a NotReady condition.
type failure struct{ reason, message string }

var (
	kafkaNotReady   = failure{"RuntimeException", "Kafka cluster is not Ready"}
	noLabel         = failure{"InvalidResourceException", "Resource lacks label '" + ClusterLabel + "': No cluster related to a possible rebalance."}
	noCruiseControl = failure{"InvalidResourceException", "Kafka resource lacks 'cruiseControl' declaration"}
	cannotConnect   = wrapped("CruiseControlRetriableConnectionException", "java.net.ConnectException")
	stopRefused     = failure{restException, status500("stop_proposal_execution?json=true")}
	pollFailed      = wrapped(restException, status500("user_tasks?json=true"))
	stateRefused    = wrapped(restException, status500("state?verbose=false&json=true"))
)

// retried reports whether the operator leaves NotReady by itself once the cause is gone.
func (f failure) retried() bool {
	return slices.Contains([]failure{kafkaNotReady, noLabel, noCruiseControl, cannotConnect}, f)
}

func noKafka(r Rebalance) failure {
	return failure{"NoSuchResourceException", fmt.Sprintf("Kafka resource '%s' identified by label '%s' does not exist in namespace %s.",
		r.Labels[ClusterLabel], ClusterLabel, r.Namespace)}
}

func noBrokers(mode string) failure {
	return failure{"IllegalArgumentException", "The brokers list is mandatory when using the " + mode + " rebalancing mode"}
}

func wrapped(class, message string) failure {
	return failure{"CompletionException", clientPackage + class + ": " + message}
}

func status500(request string) string {
	return "Unexpected status code 500 for request to " + endpoint + request
}

// rejected is how Strimzi reports that Cruise Control turned down a rebalance request.
func rejected(spec Spec, dryRun bool, cause string) failure {
	query := fmt.Sprintf("json=true&dryrun=%t&verbose=true&skip_hard_goal_check=%t", dryRun, spec.SkipHardGoalCheck)
	if len(spec.Goals) > 0 {
		query += "&goals=" + strings.Join(spec.Goals, "%2C")
	}
	if spec.ReplicationThrottle > 0 {
		query += fmt.Sprintf("&replication_throttle=%d", spec.ReplicationThrottle)
	}
	return wrapped(restException, fmt.Sprintf(
		"Error for request: %srebalance?%s&rebalance_disk=%t. Server returned: Error processing POST request '/rebalance' due to: '%s'.",
		endpoint, query, spec.RebalanceDisk, cause))
}
