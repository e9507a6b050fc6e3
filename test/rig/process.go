package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
)

// Process is a running child. On Linux it dies with its parent.
type Process struct {
	cmd    *exec.Cmd
	log    logBuffer
	exited chan struct{}
	err    error
}

// StartProcess starts cmd and captures its output, which also goes to any writers that cmd has.
func StartProcess(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p.log.tee(cmd.Stdout), p.log.tee(cmd.Stderr)
	dieWithParent(cmd)
	started := make(chan error)
	go func() {
		// Linux ties the child to the thread that started it, so that thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", p.name(), err)
	}
	return p, nil
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log returns all that the process has written to stdout and stderr.
func (p *Process) Log() string { return p.log.String() }

// Signal sends a signal.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait waits for the process to end. Any exit status but zero is an [exec.ExitError].
func (p *Process) Wait(ctx context.Context) error {
	select {
	case <-p.exited:
		return p.err
	case <-ctx.Done():
		return fmt.Errorf("wait for %s to exit: %w", p.name(), ctx.Err())
	}
}

// Kill is kill -9, and returns once the process is gone. It may be called again.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if the process has ended already
	<-p.exited
}

// WaitReady waits until url answers with success, and gives up at once if the process ends.
// The error holds the log.
func (p *Process) WaitReady(ctx context.Context, url string) error {
	var died error
	err := WaitFor(ctx, p.name()+" to be ready", func() error {
		select {
		case <-p.exited:
			died = fmt.Errorf("%s ended before it was ready: %s", p.name(), p.cmd.ProcessState)
			return nil
		default:
			return get(ctx, url)
		}
	})
	if err := errors.Join(err, died); err != nil {
		return fmt.Errorf("%w\n%s", err, p.Log())
	}
	return nil
}

func (p *Process) name() string { return filepath.Base(p.cmd.Path) }

// logBuffer can be read while a process writes to it.
type logBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

func (b *logBuffer) tee(other io.Writer) io.Writer {
	if other == nil {
		return b
	}
	return io.MultiWriter(b, other)
}
