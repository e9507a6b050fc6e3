// Package rig starts the real programs that rebalancebot works with, on loopback, and fills the API
// server with Strimzi's resources. It serves tests and the demo alike.
package rig

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// patience bounds a wait whose context has no deadline. The slowest, for a silent socket, takes a minute.
const patience = 3 * time.Minute

// WaitFor calls check until it returns nil. It gives up when ctx ends, or after patience if ctx has
// no deadline, with an error that holds what was awaited and check's last complaint.
func WaitFor(ctx context.Context, what string, check func() error) error {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	var complaint error
	err := wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) {
		latest := check()
		// A check that the deadline cut short says less than the one before it.
		if complaint == nil || ctx.Err() == nil {
			complaint = latest
		}
		return latest == nil, nil
	})
	if err != nil {
		return fmt.Errorf("wait for %s: %w: %w", what, err, complaint)
	}
	return nil
}

// WaitUntil is [WaitFor] for a condition that has nothing to explain.
func WaitUntil(ctx context.Context, what string, holds func() bool) error {
	return WaitFor(ctx, what, func() error {
		if holds() {
			return nil
		}
		return errors.New("it did not happen")
	})
}
