package rig

import (
	_ "embed"
	"fmt"
	"os"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"
)

// CRDsVariable names the environment variable that swaps the rig's CRDs for those in a folder.
const CRDsVariable = "REBALANCEBOT_TEST_CRDS"

//go:embed crds.yaml
var ownCRDs []byte

// loadCRDs returns the CRDs of the folder that the environment names, or else the rig's own at the given version.
func loadCRDs(version string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	if dir := os.Getenv(CRDsVariable); dir != "" {
		folder := envtest.CRDInstallOptions{Paths: []string{dir}, ErrorIfPathMissing: true}
		if err := envtest.ReadCRDFiles(&folder); err != nil {
			return nil, fmt.Errorf("%s: %w; give the absolute path of a folder of Strimzi's CRDs", CRDsVariable, err)
		}
		return folder.CRDs, nil
	}
	if version != "v1" && version != "v1beta2" {
		return nil, fmt.Errorf("unknown Strimzi API version %q; use v1 or v1beta2", version)
	}
	var list struct {
		Items []*apiextensionsv1.CustomResourceDefinition `json:"items"`
	}
	if err := yaml.Unmarshal(ownCRDs, &list); err != nil {
		return nil, fmt.Errorf("read crds.yaml: %w", err)
	}
	for _, crd := range list.Items {
		crd.Spec.Versions[0].Name = version
	}
	return list.Items, nil
}

func storedVersion(crds []*apiextensionsv1.CustomResourceDefinition) (string, error) {
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			if crd.Spec.Names.Kind == "KafkaRebalance" && version.Storage {
				return version.Name, nil
			}
		}
	}
	return "", fmt.Errorf("%s: %s has no KafkaRebalance CRD; give a folder of Strimzi's CRDs", CRDsVariable, os.Getenv(CRDsVariable))
}
