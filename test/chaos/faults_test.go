package chaos

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/rebalancebot/rebalancebot/test/fakeslack"
	"github.com/rebalancebot/rebalancebot/test/rig"
	"github.com/rebalancebot/rebalancebot/test/strimzisim/model"
)

// fault breaks something, and mends what does not mend itself. It tells whether it found anything to break.
type fault func(random *rand.Rand) bool

// cause plays shuffled decks, each once at least, so that a short campaign has every kind too.
func (c *campaign) cause(deck map[string]fault, random *rand.Rand) {
	for round := 0; ; round++ {
		names := slices.Sorted(maps.Keys(deck))
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		for _, name := range names {
			c.mu.Lock()
			enough := c.faults >= *faultCount
			c.mu.Unlock()
			if round > 0 && enough || c.ctx.Err() != nil {
				return
			}
			c.linger(random, 4*time.Second)
			if deck[name](random) {
				c.count("fault: " + name)
				c.mu.Lock()
				c.faults++
				c.mu.Unlock()
			}
		}
	}
}

// linger lets a fault, or the calm between two, last for a random time.
func (c *campaign) linger(random *rand.Rand, longest time.Duration) {
	select {
	case <-c.ctx.Done():
	case <-time.After(time.Duration(random.Int64N(int64(longest)))):
	}
}

func (c *campaign) leader() (index int) {
	c.await("a leader", func() error {
		for index = range c.replicas {
			if c.replica(index).Leads(c.ctx) {
				return nil
			}
		}
		return errors.New("there is none")
	})
	return index
}

func (c *campaign) replace(index int, signal syscall.Signal) bool {
	old := c.replica(index)
	_ = old.Signal(signal) // it cannot have exited by itself
	if err := old.Wait(c.ctx); err != nil && signal == syscall.SIGTERM {
		c.fail("", err)
	}
	replica, err := c.StartReplica(c.ctx)
	if err != nil {
		c.fail("", err)
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replicas[index] = replica
	return true
}

func (c *campaign) processFaults() map[string]fault {
	return map[string]fault{
		"kill -9 of the leader":  func(*rand.Rand) bool { return c.replace(c.leader(), syscall.SIGKILL) },
		"kill -9 of the standby": func(*rand.Rand) bool { return c.replace(1-c.leader(), syscall.SIGKILL) },
		"SIGTERM of the leader":  func(*rand.Rand) bool { return c.replace(c.leader(), syscall.SIGTERM) },
		"SIGSTOP of the leader": func(random *rand.Rand) bool {
			frozen := c.replica(c.leader())
			err := frozen.Signal(syscall.SIGSTOP)
			c.linger(random, 24*time.Second) // about half outlast the lease
			return errors.Join(err, frozen.Signal(syscall.SIGCONT)) == nil
		},
		"API server restart": func(*rand.Rand) bool {
			if err := c.Kubernetes.RestartAPIServer(c.ctx); err != nil {
				c.fail("", err)
			}
			return true
		},
	}
}

func (c *campaign) neighbourFaults() map[string]fault {
	slack := func(trouble fakeslack.Trouble) fault {
		return func(random *rand.Rand) bool {
			c.Slack.SetTrouble(trouble)
			c.linger(random, 4*time.Second)
			c.Slack.SetTrouble(fakeslack.Trouble{})
			return true
		}
	}
	cc := func(upset func(*model.CruiseControl)) fault {
		return c.duringARun(func(_ *rand.Rand, kafka *rig.Kafka, _ string) error {
			c.Strimzi.CruiseControl(kafka.Namespace, kafka.Name, upset)
			return nil
		})
	}
	return map[string]fault{
		"Slack outage":           slack(fakeslack.Trouble{Down: true}),
		"Slack 429":              slack(fakeslack.Trouble{RetryAfter: 2 * time.Second}),
		"stop refused":           cc(func(cc *model.CruiseControl) { cc.RefuseStops(1) }),
		"poll fails":             cc(func(cc *model.CruiseControl) { cc.FailPolls(1) }),
		"Cruise Control restart": cc((*model.CruiseControl).Restart),
		"Kafka not ready": c.duringARun(func(random *rand.Rand, kafka *rig.Kafka, resource string) error {
			err := errors.Join(kafka.SetState(c.ctx, rig.KafkaNotReady), kafka.AnnotateRebalance(c.ctx, resource, "example.com/poll", time.Now().Format("150405")))
			c.linger(random, 3*time.Second)
			c.await("the Kafka to be made ready", func() error { return kafka.SetState(c.ctx, rig.KafkaReady) })
			return err
		}),
		"resource deleted": c.duringARun(func(_ *rand.Rand, kafka *rig.Kafka, resource string) error {
			return kafka.DeleteRebalance(c.ctx, resource)
		}),
		"resource edited": c.duringARun(func(_ *rand.Rand, kafka *rig.Kafka, resource string) error {
			return kafka.EditRebalanceSpec(c.ctx, resource, func(spec *model.Spec) { spec.ReplicationThrottle++ })
		}),
		"approve left over": c.duringARun(c.leaveApprove),
	}
}

// leaveApprove waits for the removal: with another fault on top and no bot to
// remove it, Strimzi would take the annotation for a person's approval.
func (c *campaign) leaveApprove(_ *rand.Rand, kafka *rig.Kafka, resource string) error {
	if r, err := kafka.Rebalance(c.ctx, resource); err != nil || r.Status.State() != model.Rebalancing || r.Command() != "" {
		return errors.New("it is not running undisturbed")
	}
	err := kafka.AnnotateRebalance(c.ctx, resource, model.CommandAnnotation, model.Approve)
	c.await("the leftover approve to be removed", func() error {
		all, err := kafka.Rebalances(c.ctx)
		if slices.ContainsFunc(all, func(r model.Rebalance) bool { return r.Name == resource && r.Command() == model.Approve }) {
			return errors.New("it is still on " + resource)
		}
		return err
	})
	return err
}

// duringARun aims a fault at a cluster whose data is moving.
func (c *campaign) duringARun(upset func(random *rand.Rand, kafka *rig.Kafka, resource string) error) fault {
	return func(random *rand.Rand) bool {
		order := random.Perm(len(c.kafkas))
		ctx, cancel := context.WithTimeout(c.ctx, 30*time.Second)
		defer cancel()
		at := -1
		running := func(i int) bool { return c.Strimzi.Running(c.Namespace, c.kafkas[i].Name) }
		if rig.WaitUntil(ctx, "a run", func() bool { at = slices.IndexFunc(order, running); return at >= 0 }) != nil {
			return false
		}
		kafka := c.kafkas[order[at]]
		executions := c.Strimzi.Executions(c.Namespace, kafka.Name)
		return upset(random, kafka, executions[len(executions)-1].Rebalance) == nil
	}
}
