package model

import (
	"slices"
	"time"
)

// Outcome says how an execution ended.
type Outcome string

// The outcomes of an execution.
const (
	ExecutionRunning  Outcome = "running"
	ExecutionFinished Outcome = "finished"
	ExecutionFailed   Outcome = "failed"
	ExecutionStopped  Outcome = "stopped"
	// ExecutionLost means that Cruise Control went down.
	ExecutionLost Outcome = "lost"
)

// Execution is one period in which Cruise Control moves data.
type Execution struct {
	// Rebalance names the KafkaRebalance that began it. It is empty for a foreign execution.
	Rebalance string
	SessionID string
	// Throttle is in bytes a second; zero means none.
	Throttle int64
	Plan     Plan
	// Percent is the share of the data that has moved.
	Percent  int
	TimeLeft time.Duration
	// StopRequested is set once Cruise Control has accepted a stop.
	StopRequested bool
	Outcome       Outcome
}

// Limits for [CruiseControl.LimitRequests].
const (
	NoRequestLimit   = -1
	RealRequestLimit = 5
)

// CruiseControl is the Cruise Control of one Kafka. Its exported methods are the test's controls
// and questions. An execution that has anything to move runs until it is told to end, whatever
// becomes of the KafkaRebalance.
type CruiseControl struct {
	plan           Plan
	planOnApproval *Plan
	failureCause   string
	lacksWindows   bool
	slow           bool
	unreachable    bool
	busyAfterStop  bool
	stopsToRefuse  int
	pollsToFail    int

	requestLimit int
	period       time.Time
	requests     int

	tasks            map[string]*task
	tasksIssued      int
	proposals        int
	executions       []Execution
	leftoverThrottle int64
}

// NewCruiseControl returns an idle, healthy Cruise Control that proposes [DefaultPlan].
func NewCruiseControl() *CruiseControl {
	return &CruiseControl{plan: DefaultPlan, requestLimit: NoRequestLimit, tasks: map[string]*task{}}
}

// SetPlan sets the plan of all later proposals and executions.
func (c *CruiseControl) SetPlan(p Plan) { c.plan = p }

// SetPlanOnApproval makes the next execution differ from the plan that was shown.
func (c *CruiseControl) SetPlanOnApproval(p Plan) { c.planOnApproval = &p }

// FailProposals makes proposals and approvals fail with the cause, such as [TooFewRacks].
// The empty string ends that.
func (c *CruiseControl) FailProposals(cause string) { c.failureCause = cause }

// SetLacksWindows makes proposals and approvals end in PendingProposal without a sessionId.
func (c *CruiseControl) SetLacksWindows(lacks bool) { c.lacksWindows = lacks }

// SetSlow withholds the plan or error of each new request until it is called with false.
// An error that comes so late reaches the status without reason or message.
func (c *CruiseControl) SetSlow(slow bool) {
	c.slow = slow
	for _, t := range c.tasks {
		t.withheld = t.withheld && slow
	}
}

// RefuseStops makes the next n stop requests fail, leaving the execution running.
func (c *CruiseControl) RefuseStops(n int) { c.stopsToRefuse = n }

// FailPolls makes the next n questions about a task fail, leaving the task as it is.
func (c *CruiseControl) FailPolls(n int) { c.pollsToFail = n }

// LimitRequests refuses all but the first n requests of every five seconds.
// The default is [NoRequestLimit]; zero refuses everything.
func (c *CruiseControl) LimitRequests(n int) { c.requestLimit = n }

// StayBusyAfterStop makes a stopped execution run on until [CruiseControl.FinishExecution].
func (c *CruiseControl) StayBusyAfterStop(busy bool) { c.busyAfterStop = busy }

// SetUnreachable cuts or mends the network. Tasks and the execution carry on.
func (c *CruiseControl) SetUnreachable(unreachable bool) { c.unreachable = unreachable }

// GoDown kills Cruise Control until [CruiseControl.Restart]. It forgets its tasks, and the execution
// ends with its throttle still on the brokers.
func (c *CruiseControl) GoDown() {
	c.end(ExecutionLost)
	clear(c.tasks)
	c.unreachable = true
}

// Restart brings up a fresh Cruise Control, killing the old one first.
func (c *CruiseControl) Restart() {
	c.GoDown()
	c.unreachable = false
}

// BeginForeignExecution begins an execution that no KafkaRebalance asked for. It reports false if
// one is running already.
func (c *CruiseControl) BeginForeignExecution() bool {
	if c.Running() {
		return false
	}
	c.begin("", 0, c.newTask(c.plan))
	return true
}

// SetProgress says how far the running execution, if any, has come.
func (c *CruiseControl) SetProgress(percent int, timeLeft time.Duration) {
	if e := c.running(); e != nil {
		e.Percent, e.TimeLeft = percent, timeLeft
	}
}

// FinishExecution ends the running execution, if any: as stopped if a stop was accepted, else as finished.
func (c *CruiseControl) FinishExecution() {
	if e := c.running(); e != nil && e.StopRequested {
		c.end(ExecutionStopped)
		return
	}
	c.SetProgress(100, 0)
	c.end(ExecutionFinished)
}

// FailExecution ends the running execution, if any, with an error.
func (c *CruiseControl) FailExecution() { c.end(ExecutionFailed) }

// StopExecution stops the running execution, if any, as a request from outside Strimzi would.
func (c *CruiseControl) StopExecution() {
	if e := c.running(); e != nil {
		e.StopRequested = true
		if !c.busyAfterStop {
			c.end(ExecutionStopped)
		}
	}
}

// Executions returns every execution that began, oldest first.
func (c *CruiseControl) Executions() []Execution { return slices.Clone(c.executions) }

// Running reports whether data is moving.
func (c *CruiseControl) Running() bool { return c.running() != nil }

// Proposals counts the dry runs that reached Cruise Control.
func (c *CruiseControl) Proposals() int { return c.proposals }

// LeftoverThrottle returns the throttle that a lost execution left on the brokers, or zero.
// The end of a later throttled execution clears it.
func (c *CruiseControl) LeftoverThrottle() int64 { return c.leftoverThrottle }

func (c *CruiseControl) running() *Execution {
	if n := len(c.executions); n > 0 && c.executions[n-1].Outcome == ExecutionRunning {
		return &c.executions[n-1]
	}
	return nil
}

func (c *CruiseControl) begin(rebalance string, throttle int64, t *task) {
	t.state = taskActive
	c.executions = append(c.executions, Execution{
		Rebalance: rebalance, SessionID: t.id, Throttle: throttle, Plan: t.plan, Outcome: ExecutionRunning,
	})
	if t.plan.movesNothing() {
		c.FinishExecution()
	}
}

func (c *CruiseControl) end(outcome Outcome) {
	e := c.running()
	if e == nil {
		return
	}
	e.Outcome = outcome
	c.tasks[e.SessionID].state = taskFailed
	if outcome == ExecutionFinished {
		c.tasks[e.SessionID].state = taskDone
	}
	if e.Throttle > 0 {
		c.leftoverThrottle = 0
		if outcome == ExecutionLost {
			c.leftoverThrottle = e.Throttle
		}
	}
}
