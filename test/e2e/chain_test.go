package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rebalancebot/rebalancebot/rebalance"
	"github.com/rebalancebot/rebalancebot/test/rig"
	"github.com/rebalancebot/rebalancebot/test/stage"
	"github.com/rebalancebot/rebalancebot/test/strimzisim/model"
)

const prometheusConfig = `
global: {scrape_interval: 500ms, scrape_timeout: 500ms, evaluation_interval: 500ms}
rule_files: [%q]
alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}
scrape_configs:
  - {job_name: kafka, static_configs: [{targets: [%q], labels: {namespace: %q, strimzi_io_cluster: orders}}]}
`

const kafkaMetrics = `kafka_cruisecontrol_anomalydetector_balancedness_score_value %d
kafka_cruisecontrol_anomalydetector_goal_violation_rate_count %d
kafka_cruisecontrol_anomalydetector_goal_violation_has_unfixable_goals_value 0
kafka_server_replicamanager_underreplicatedpartitions %d
`

var ruleMinutes = regexp.MustCompile(`(\[|for: )(\d+)m`)

func (s *scene) shipped(pattern string) map[string]string {
	s.t.Helper()
	paths, err := filepath.Glob(filepath.Join(s.Root, pattern))
	if err != nil || len(paths) == 0 {
		s.t.Fatalf("nothing matches %s (%v)", pattern, err)
	}
	files := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		s.must(err)
		files[filepath.Base(path)] = string(content)
	}
	return files
}

// The chain is real from the scrape on: Prometheus with the shipped rules, their
// minutes cut to seconds, and Alertmanager with the shipped route.
func TestFromMetricsToRebalanceAndBrake(t *testing.T) {
	s := prepare(t, shared, stage.SiteOptions{Config: auto})
	var underReplicated atomic.Int64
	began := time.Now()
	exporter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		fmt.Fprintf(w, kafkaMetrics, 80, int(time.Since(began).Seconds()), underReplicated.Load())
	}))
	defer exporter.Close()
	for name, rules := range s.shipped("rules/*.yaml") {
		s.must(s.WriteFile("rule-"+name, ruleMinutes.ReplaceAllString(rules, "${1}${2}s")))
	}

	address, err := rig.FreeAddress()
	s.must(err)
	alertmanager, err := s.StartAlertmanager(s.ctx, address)
	s.must(err)
	defer func() { s.must(alertmanager.Stop()) }()
	s.must(s.Configure(auto + "alertmanager: {url: " + alertmanager.URL + "}"))
	s.bot, err = s.StartReplicaAt(s.ctx, address)
	s.must(err)
	host := func(url string) string { return strings.TrimPrefix(url, "http://") }
	prometheus, err := rig.StartPrometheus(s.ctx, fmt.Sprintf(prometheusConfig, filepath.Join(s.Dir, "rule-*.yaml"), host(alertmanager.URL), host(exporter.URL), s.Namespace))
	s.must(err)
	defer func() { s.must(prometheus.Stop()) }()

	s.contains(s.phase(rebalance.Rebalancing).Run.Cause, violation)
	s.resourceIs(model.Rebalancing)
	underReplicated.Store(3)
	s.contains(s.ends(rebalance.OutcomeBraked).Detail, "KafkaClusterUnhealthy")
	s.executed(model.ExecutionStopped)
}

func TestRulesAndDashboardUseExportedMetrics(t *testing.T) {
	s := prepare(t, shared, stage.SiteOptions{Config: auto, Transport: stage.SocketMode})
	s.start()
	name := regexp.MustCompile(`\brebalancebot_[a-z_]+`)
	missing := map[string]bool{}
	for _, pattern := range []string{"rules/*.yaml", "deploy/grafana/*.json"} {
		for _, content := range s.shipped(pattern) {
			for _, metric := range name.FindAllString(content, -1) {
				missing[metric] = true
			}
		}
	}
	tickOff := func() error {
		series, err := s.bot.Metrics(s.ctx)
		for exported := range series {
			delete(missing, name.FindString(exported))
		}
		if err == nil && len(missing) > 0 {
			err = fmt.Errorf("not exported: %v", slices.Sorted(maps.Keys(missing)))
		}
		return err
	}

	// Some exist only while a run moves data, and others only while it is stopping.
	s.run()
	if tickOff() == nil {
		t.Fatal("every metric was exported before any stop")
	}
	s.forget()
	s.cli(0, "stop", "orders")
	s.must(rig.WaitFor(s.ctx, "every metric", tickOff))
}
