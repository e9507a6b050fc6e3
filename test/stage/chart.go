package stage

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// installChartRights applies the chart's RBAC, and returns a kubeconfig for its ServiceAccount.
func (s *Site) installChartRights(ctx context.Context) (string, error) {
	const release = "rebalancebot"
	args := []string{"template", release, filepath.Join(s.Root, "deploy/helm/rebalancebot"), "--namespace", s.BotNamespace()}
	if !s.Everywhere {
		args = append(args, "--set", "config.namespaces={"+s.Namespace+"}")
	}
	helm := exec.CommandContext(ctx, "helm", args...)
	helm.Env = []string{"HOME=" + s.Dir}
	manifests, err := helm.Output()
	if err != nil {
		return "", fmt.Errorf("render the chart: %w", err)
	}
	for manifest := range strings.SplitSeq(string(manifests), "\n---") {
		var object unstructured.Unstructured
		if err := yaml.Unmarshal([]byte(manifest), &object.Object); err != nil {
			return "", err
		}
		if object.GroupVersionKind().Group != "rbac.authorization.k8s.io" {
			continue
		}
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		if _, err := s.Kubernetes.Dynamic.Resource(resource).Namespace(object.GetNamespace()).Create(ctx, &object, metav1.CreateOptions{}); err != nil {
			return "", fmt.Errorf("apply the chart's %s: %w", object.GetKind(), err)
		}
	}
	return s.Kubernetes.ServiceAccountKubeconfig(ctx, s.BotNamespace(), release)
}
