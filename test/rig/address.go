package rig

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
)

// The kernel hands out ports from 32768 up. None below is taken by chance
// between its choice and its use, or while its program restarts.
const firstPort, portCount = 20_000, 12_000

var (
	// portOffset keeps programs that run side by side apart.
	portOffset  = rand.N[int64](portCount)
	portsChosen atomic.Int64
)

// FreeAddress returns a loopback host:port on which nothing listens, and another at each call.
func FreeAddress() (address string, err error) {
	for range 100 {
		address = fmt.Sprint("127.0.0.1:", firstPort+(portOffset+portsChosen.Add(1))%portCount)
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", fmt.Errorf("find a free port: %w", err)
}
