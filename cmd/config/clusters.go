package config

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rebalancebot/rebalancebot/rebalance"
)

// override is an entry in clusters. A Kafka must meet all that it names.
type override struct {
	namespace, name string
	selector        labels.Selector
	policy          rebalance.Policy
}

// Policy returns the first entry in clusters that matches the Kafka, laid over defaults.
func (c *Config) Policy(id rebalance.ClusterID, kafkaLabels map[string]string) rebalance.Policy {
	for i := range c.clusters {
		o := &c.clusters[i]
		if (o.name == "" || o.name == id.Name) && (o.namespace == "" || o.namespace == id.Namespace) &&
			o.selector.Matches(labels.Set(kafkaLabels)) {
			return o.policy
		}
	}
	return c.defaults
}

// Entry is a policy and the key under which the file sets it.
type Entry struct {
	Key string
	rebalance.Policy
}

// Policies returns defaults, and then each entry in clusters.
func (c *Config) Policies() []Entry {
	entries := []Entry{{"defaults", c.defaults}}
	for i, o := range c.clusters {
		entries = append(entries, Entry{fmt.Sprintf("clusters[%d]", i), o.policy})
	}
	return entries
}

func (c *Config) readNamespaces(n node) {
	c.Namespaces = readList(n, namespaceName)
	slices.Sort(c.Namespaces)
	c.Namespaces = slices.Compact(c.Namespaces)
}

func (c *Config) readClusters(n node) {
	firstPaths := map[[3]string]string{}
	c.clusters = readObjects(n, func(o *object) override {
		entry := override{policy: c.defaults}
		problemsBefore := len(o.doc.problems)
		read(o.key("namespace"), &entry.namespace, optional(namespaceName))
		read(o.key("name"), &entry.name, optional(resourceName))
		entry.selector = readSelector(o.key("selector"))
		selects := [3]string{entry.namespace, entry.name, entry.selector.String()}
		switch {
		case len(o.doc.problems) > problemsBefore: // What it means to select is unknown.
		case selects == [3]string{}:
			o.fail("the entry selects nothing; add namespace, name or selector, or move its keys to defaults")
		case entry.namespace != "" && len(c.Namespaces) > 0 && !slices.Contains(c.Namespaces, entry.namespace):
			o.key("namespace").fail("%q is not watched, so the entry selects nothing; add it to namespaces", entry.namespace)
		case firstPaths[selects] != "":
			o.fail("the entry is shadowed by %s, which selects the same clusters; merge the two", firstPaths[selects])
		default:
			firstPaths[selects] = o.path
		}
		readPolicy(o, &entry.policy)
		c.readChannel(o.key("slackChannel"), &entry.policy.SlackChannel)
		return entry
	})
}

var (
	namespaceName = kubernetesName("namespace", validation.IsDNS1123Label)
	resourceName  = kubernetesName("resource name", validation.IsDNS1123Subdomain)
)

func kubernetesName(what string, check func(string) []string) func(string) (string, error) {
	return func(s string) (string, error) {
		if len(check(s)) > 0 {
			return "", fmt.Errorf("%q is not a Kubernetes %s; use lower-case letters, digits and dashes, without slashes or wildcards", s, what)
		}
		return s, nil
	}
}
