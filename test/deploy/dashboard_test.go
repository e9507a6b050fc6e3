package deploy_test

import (
	"os/exec"
	"strings"
	"testing"
)

const dashboardPath = "../../deploy/grafana/dashboard.json"

func TestDashboardQueriesParse(t *testing.T) {
	dashboard := decode[struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}](t, readFile(t, dashboardPath))
	if len(dashboard.Panels) == 0 {
		t.Fatal("the dashboard has no panels")
	}

	grafanaVariables := strings.NewReplacer("$__range", "1d", "$__rate_interval", "2m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			query := grafanaVariables.Replace(target.Expr)
			if out, err := exec.CommandContext(t.Context(), "promtool", "--experimental", "promql", "format", query).CombinedOutput(); err != nil {
				t.Errorf("panel %q: %v\n%s", panel.Title, err, out)
			}
		}
	}
}
