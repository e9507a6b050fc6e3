package rules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const runbooks = "https://github.com/rebalancebot/rebalancebot/blob/main/docs/alerts.md"

type rule struct {
	Alert       string            `json:"alert"`
	Annotations map[string]string `json:"annotations"`
}

type ruleFile struct {
	Groups []struct {
		Rules []rule `json:"rules"`
	} `json:"groups"`
}

type unitTestFile struct {
	Tests []struct {
		Checks []struct {
			Alert    string     `json:"alertname"`
			Expected []struct{} `json:"exp_alerts"`
		} `json:"alert_rule_test"`
	} `json:"tests"`
}

func alertingRules(t *testing.T) []rule {
	t.Helper()
	var alerts []rule
	for _, path := range files(t, "*.yaml") {
		for _, group := range readYAML[ruleFile](t, path).Groups {
			for _, r := range group.Rules {
				if r.Alert != "" {
					alerts = append(alerts, r)
				}
			}
		}
	}
	return alerts
}

func TestRulesLoad(t *testing.T) {
	promtool(t, append([]string{"check", "rules", "--lint-fatal"}, files(t, "*.yaml")...)...)
}

func TestUnitTestsPass(t *testing.T) {
	for _, path := range files(t, "tests/*.yaml") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			promtool(t, "test", "rules", path)
		})
	}
}

func TestEveryAlertIsTestedFiringAndQuiet(t *testing.T) {
	firing, quiet := map[string]bool{}, map[string]bool{}
	for _, path := range files(t, "tests/*.yaml") {
		for _, test := range readYAML[unitTestFile](t, path).Tests {
			for _, check := range test.Checks {
				if len(check.Expected) > 0 {
					firing[check.Alert] = true
				} else {
					quiet[check.Alert] = true
				}
			}
		}
	}
	for _, r := range alertingRules(t) {
		if !firing[r.Alert] || !quiet[r.Alert] {
			t.Errorf("%s: tested firing: %t, tested quiet: %t; add the case to tests/", r.Alert, firing[r.Alert], quiet[r.Alert])
		}
	}
}

func TestEveryAlertHasASummaryAndARunbook(t *testing.T) {
	page, err := os.ReadFile("../docs/alerts.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range alertingRules(t) {
		if r.Annotations["summary"] == "" {
			t.Errorf("%s has no summary", r.Alert)
		}
		if got, want := r.Annotations["runbook_url"], runbooks+"#"+strings.ToLower(r.Alert); got != want {
			t.Errorf("%s links to %q, want %q", r.Alert, got, want)
		}
		if !strings.Contains(string(page), "\n### "+r.Alert+"\n") {
			t.Errorf("docs/alerts.md has no heading %q", "### "+r.Alert)
		}
	}
}
