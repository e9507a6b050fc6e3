package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// readSelector reads a label selector as kubectl, a Service or a Deployment writes it.
func readSelector(n node) labels.Selector {
	selector := labels.Everything()
	if !n.set() || n.yaml.Kind != yaml.MappingNode {
		read(n, &selector, selectorText)
		return selector
	}
	var spec metav1.LabelSelector
	if isLabelSelector(n.yaml) {
		o := n.object()
		spec.MatchLabels = readLabels(o.key("matchLabels"))
		spec.MatchExpressions = slices.DeleteFunc(readObjects(o.key("matchExpressions"), readRequirement),
			func(r metav1.LabelSelectorRequirement) bool { return r.Key == "" || r.Operator == "" }) // already reported
	} else {
		spec.MatchLabels = readLabels(n)
	}
	parsed, err := metav1.LabelSelectorAsSelector(&spec)
	if err != nil {
		n.fail("not a label selector: %v", err)
		return selector
	}
	return parsed
}

func selectorText(s string) (labels.Selector, error) {
	selector, err := labels.Parse(s)
	if err != nil {
		return nil, fmt.Errorf("%q is not a label selector: %w; write it like tier=gold,env in (dev,test)", s, err)
	}
	return selector, nil
}

// contradicts tells whether a selector gives a label one value, and also rules that value out.
func contradicts(selector labels.Selector) bool {
	requirements, _ := selector.Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		value, exact := selector.RequiresExactMatch(r.Key())
		return exact && !r.Matches(labels.Set{r.Key(): value})
	})
}

// isLabelSelector tells the structured form from a plain map, whose values are all single.
func isLabelSelector(mapping *yaml.Node) bool {
	for _, y := range mapping.Content {
		if y.Kind == yaml.MappingNode || strings.EqualFold(y.Value, "matchLabels") || strings.EqualFold(y.Value, "matchExpressions") {
			return true
		}
	}
	return false
}

func readLabels(n node) map[string]string {
	set := map[string]string{}
	for _, e := range n.entries(verbatim) {
		var value string
		if !e.value.set() {
			e.value.fail(`the label has no value; add one, or "" for an empty label`)
		} else if read(e.value, &value, text) {
			set[e.key] = value
		}
	}
	return set
}

func readRequirement(o *object) (r metav1.LabelSelectorRequirement) {
	read(o.need("key", "tier"), &r.Key, text)
	read(o.need("operator", "In"), &r.Operator, oneOf(
		metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn, metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist))
	r.Values = readList(o.key("values"), text)
	return r
}
