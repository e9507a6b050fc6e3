package model

import (
	"cmp"
	"encoding/json"
	"strconv"
)

// Plan is what Cruise Control proposes.
type Plan struct {
	DataMB       int64
	ReplicaMoves int
	LeaderMoves  int
	// ScoreBefore and ScoreAfter are the balancedness, from 0 to 100.
	ScoreBefore float64
	ScoreAfter  float64
	// Brokers is the size of the cluster in brokerLoad.json. Zero means three.
	Brokers int
}

// DefaultPlan is what a new [CruiseControl] proposes.
var DefaultPlan = Plan{DataMB: 18432, ReplicaMoves: 48, LeaderMoves: 6, ScoreBefore: 79.8, ScoreAfter: 96, Brokers: 3}

func (p Plan) movesNothing() bool { return p.DataMB == 0 && p.ReplicaMoves == 0 && p.LeaderMoves == 0 }

// OptimizationResult is the summary of a plan in a KafkaRebalance's status.
type OptimizationResult struct {
	NumReplicaMovements            int      `json:"numReplicaMovements"`
	DataToMoveMB                   int64    `json:"dataToMoveMB"`
	NumLeaderMovements             int      `json:"numLeaderMovements"`
	NumIntraBrokerReplicaMovements int      `json:"numIntraBrokerReplicaMovements"`
	IntraBrokerDataToMoveMB        int64    `json:"intraBrokerDataToMoveMB"`
	RecentWindows                  int      `json:"recentWindows"`
	MonitoredPartitionsPercentage  float64  `json:"monitoredPartitionsPercentage"`
	ScoreBefore                    float64  `json:"onDemandBalancednessScoreBefore"`
	ScoreAfter                     float64  `json:"onDemandBalancednessScoreAfter"`
	ExcludedTopics                 []string `json:"excludedTopics"`
	ExcludedBrokersForLeadership   []int    `json:"excludedBrokersForLeadership"`
	ExcludedBrokersForReplicaMove  []int    `json:"excludedBrokersForReplicaMove"`
	ProvisionStatus                string   `json:"provisionStatus"`
	ProvisionRecommendation        string   `json:"provisionRecommendation"`
	AfterBeforeLoadConfigMap       string   `json:"afterBeforeLoadConfigMap"`
}

func (p Plan) result(rebalance string) *OptimizationResult {
	return &OptimizationResult{
		NumReplicaMovements:           p.ReplicaMoves,
		DataToMoveMB:                  p.DataMB,
		NumLeaderMovements:            p.LeaderMoves,
		RecentWindows:                 1,
		MonitoredPartitionsPercentage: 100,
		ScoreBefore:                   p.ScoreBefore,
		ScoreAfter:                    p.ScoreAfter,
		ExcludedTopics:                []string{},
		ExcludedBrokersForLeadership:  []int{},
		ExcludedBrokersForReplicaMove: []int{},
		ProvisionStatus:               "RIGHT_SIZED",
		AfterBeforeLoadConfigMap:      rebalance,
	}
}

type change[T int | float64] struct {
	Before T `json:"before"`
	After  T `json:"after"`
	Diff   T `json:"diff"`
}

// brokerLoad renders brokerLoad.json for a cluster whose broker 0 sheds the plan's load evenly onto
// the others, so that all end level.
func (p Plan) brokerLoad() string {
	brokers := cmp.Or(p.Brokers, 3)
	diskMB := max(2*float64(p.DataMB), 1024)
	load := make(map[string]map[string]any, brokers)
	for id := range brokers {
		gained := 1 / float64(max(brokers-1, 1))
		if id == 0 {
			gained = -1
		}
		count := func(moved int) change[int] {
			after, diff := 100+moved, int(gained*float64(moved))
			return change[int]{Before: after - diff, After: after, Diff: diff}
		}
		followsData := func(after float64) change[float64] {
			diff := after * gained * float64(p.DataMB) / diskMB
			return change[float64]{Before: after - diff, After: after, Diff: diff}
		}
		load[strconv.Itoa(id)] = map[string]any{
			"leaders":                      count(p.LeaderMoves),
			"replicas":                     count(p.ReplicaMoves),
			"cpuPercentage":                followsData(30),
			"diskUsedPercentage":           followsData(50),
			"diskUsedMB":                   followsData(diskMB),
			"networkOutRateKB":             followsData(4000),
			"leaderNetworkInRateKB":        followsData(1000),
			"followerNetworkInRateKB":      followsData(2000),
			"potentialMaxNetworkOutRateKB": followsData(12000),
		}
	}
	return mustJSON(load)
}

// mustJSON encodes values that hold only strings and finite numbers, which cannot fail.
func mustJSON(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}
