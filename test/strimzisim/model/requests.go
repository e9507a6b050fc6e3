package model

import (
	"cmp"
	"fmt"
	"time"
)

// This file is Cruise Control's REST API, as the operator sees it.

type taskState int

const (
	taskDone taskState = iota
	taskActive
	taskFailed
	taskUnknown
	// taskUnanswered means that the request limit kept the question out.
	taskUnanswered
)

// task is a dry run or an execution. Its id is the sessionId.
type task struct {
	id       string
	plan     Plan
	state    taskState
	withheld bool
}

// answer is what the operator learns of a task. It has no plan while that is being computed.
type answer struct {
	id    string
	plan  *Plan
	state taskState
}

func (t *task) answer() answer {
	if t.withheld {
		return answer{id: t.id, state: taskActive}
	}
	return answer{id: t.id, plan: &t.plan, state: t.state}
}

func (c *CruiseControl) newTask(plan Plan) *task {
	c.tasksIssued++
	t := &task{id: fmt.Sprintf("%08x-0000-4000-8000-000000000000", c.tasksIssued), plan: plan, withheld: c.slow}
	c.tasks[t.id] = t
	return t
}

// admit counts a request against the limit.
func (c *CruiseControl) admit(now time.Time) bool {
	if period := now.Truncate(5 * time.Second); !period.Equal(c.period) {
		c.period, c.requests = period, 0
	}
	c.requests++
	return c.requestLimit == NoRequestLimit || c.requests <= c.requestLimit
}

// rebalance asks for a proposal or an execution. The answer has no id if metric windows are lacking.
func (c *CruiseControl) rebalance(r Rebalance, dryRun bool, now time.Time) (answer, *failure) {
	if c.unreachable {
		return answer{}, &cannotConnect
	}
	if !c.admit(now) {
		return answer{}, new(rejected(r.Spec, dryRun, tooManyRequests))
	}
	cause := cmp.Or(goalMistake(r.Spec), c.failureCause)
	if dryRun {
		c.proposals++
	} else if c.Running() {
		cause = ongoingExecution
	}
	switch {
	case cause != "" && !c.slow:
		return answer{}, new(rejected(r.Spec, dryRun, cause))
	case cause == "" && c.lacksWindows:
		return answer{}, nil
	}

	t := c.newTask(c.plan)
	switch {
	case cause != "":
		t.state = taskFailed
	case !dryRun:
		if c.planOnApproval != nil {
			t.plan, c.planOnApproval = *c.planOnApproval, nil
		}
		c.begin(r.Name, r.Spec.ReplicationThrottle, t)
	}
	return t.answer(), nil
}

func (c *CruiseControl) poll(id string, now time.Time) (answer, *failure) {
	switch {
	case c.unreachable:
		return answer{}, &cannotConnect
	case !c.admit(now):
		return answer{id: id, state: taskUnanswered}, nil
	case c.pollsToFail > 0:
		c.pollsToFail--
		return answer{}, &pollFailed
	case c.tasks[id] == nil:
		return answer{state: taskUnknown}, nil
	}
	return c.tasks[id].answer(), nil
}

// stop hits whatever is executing, and succeeds if nothing is.
func (c *CruiseControl) stop(now time.Time) *failure {
	switch {
	case c.unreachable:
		return &cannotConnect
	case !c.admit(now):
		return &stopRefused
	case c.stopsToRefuse > 0:
		c.stopsToRefuse--
		return &stopRefused
	}
	c.StopExecution()
	return nil
}

const movingReplicas = "INTER_BROKER_REPLICA_MOVEMENT_TASK_IN_PROGRESS"

// executor returns the execution that is moving data, or else why no progress can be told.
func (c *CruiseControl) executor(now time.Time) (e *Execution, whyNot string) {
	if !c.admit(now) {
		return nil, stateRefused.message
	}
	e, state := c.running(), movingReplicas
	switch {
	case e == nil:
		state = "NO_TASK_IN_PROGRESS"
	case e.StopRequested:
		state = "STOPPING_EXECUTION"
	case e.Percent > 0:
		return e, ""
	}
	return nil, "Partition movement information unavailable; executor is in '" + state + "' state, progress estimation will be updated on next reconciliation."
}
