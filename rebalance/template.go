package rebalance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// TemplateFault says what is wrong with the policy's template and how to fix
// it, or nothing. A nil template is one that does not exist.
func (p Policy) TemplateFault(template *Resource, kafka Kafka) string {
	const mark = `strimzi.io/rebalance-template: "true"`
	switch {
	case p.Template == "":
		return ""
	case template == nil:
		return fmt.Sprintf("template %s does not exist; create that KafkaRebalance beside the Kafka, annotated %s", p.Template, mark)
	case !template.IsTemplate:
		return fmt.Sprintf("KafkaRebalance %s is not marked as a template; annotate it with %s", p.Template, mark)
	case template.Spec.RebalanceDisk:
		return fmt.Sprintf("template %s sets rebalanceDisk, which no throttle limits; remove it", p.Template)
	}
	goals := template.Spec.Goals
	missing := where(kafka.DetectedGoals, func(goal string) bool { return !slices.Contains(goals, goal) })
	if len(goals) > 0 && len(missing) > 0 {
		return fmt.Sprintf("template %s lacks goals that Cruise Control detects, so their violation would stay; add %s to its spec.goals",
			p.Template, strings.Join(missing, ", "))
	}
	return ""
}

// wantedSpec is the spec of the next KafkaRebalance. It always has a throttle.
func (m *machine) wantedSpec() Spec {
	var spec Spec
	if m.seen.Template != nil {
		spec = m.seen.Template.Spec
	}
	spec.ReplicationThrottle = cmp.Or(spec.ReplicationThrottle, m.policy.Throttle)
	if m.Abort != nil && m.Abort.Throttle > 0 {
		spec.ReplicationThrottle = min(spec.ReplicationThrottle, m.Abort.Throttle)
	}
	return spec
}
