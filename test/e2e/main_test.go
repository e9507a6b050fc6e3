package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/rebalancebot/rebalancebot/test/stage"
	"github.com/rebalancebot/rebalancebot/test/strimzisim"
)

// shared serves every test that leaves the API server running. Each has namespaces of its own.
var shared *stage.Stage

func TestMain(m *testing.M) {
	// The tests mostly wait for polls, so more can run at once than there are cores.
	err := flag.Set("test.parallel", "8")
	if err == nil {
		shared, err = stage.Start(context.Background(), strimzisim.Options{})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "start the stage (make test installs what it needs):", err)
		os.Exit(1)
	}
	if code := m.Run(); code != 0 {
		err = errors.New("tests failed")
	}
	if err = errors.Join(err, shared.Stop()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
