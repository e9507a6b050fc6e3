package fakeslack

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

const pingInterval = 5 * time.Second

type socket struct {
	writing sync.Mutex
	conn    *websocket.Conn
	silent  atomic.Bool
}

type envelope struct {
	Type       string          `json:"type,omitempty"`
	EnvelopeID string          `json:"envelope_id,omitempty"`
	Payload    json.RawMessage `json:"payload,omitempty"`
}

func (c *socket) send(e envelope) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.conn.WriteJSON(e)
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	c := &socket{conn: conn}
	if c.send(envelope{Type: "hello"}) != nil {
		return
	}
	s.mu.Lock()
	s.sockets = append(s.sockets, c)
	hangUp := s.trouble.HangUp
	s.mu.Unlock()
	defer s.forget(c)
	if hangUp {
		return
	}

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go c.ping(ctx)
	for {
		var ack envelope
		if conn.ReadJSON(&ack) != nil {
			return
		}
		s.answer(ack.EnvelopeID, ack.Payload)
	}
}

func (c *socket) ping(ctx context.Context) {
	for ticks := time.Tick(pingInterval); !c.silent.Load(); {
		_ = c.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(time.Second)) // the reader notices a dead peer
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func (s *Server) forget(c *socket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == c })
}

func (s *Server) openSockets() []*socket {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.sockets), func(c *socket) bool { return c.silent.Load() })
}

// Sockets counts the connections that can take a request.
func (s *Server) Sockets() int { return len(s.openSockets()) }

// SilenceSockets leaves the connections open, and sends nothing on them ever again.
func (s *Server) SilenceSockets() {
	for _, c := range s.openSockets() {
		c.silent.Store(true)
	}
}

// DropSockets closes the connections.
func (s *Server) DropSockets() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.sockets {
		c.conn.Close()
	}
	s.sockets = nil
}

// overSocket sends an envelope to one connection, and returns the acknowledgement's payload.
func (s *Server) overSocket(ctx context.Context, kind string, payload []byte) ([]byte, error) {
	sockets := s.openSockets()
	if len(sockets) == 0 {
		return nil, errors.New("the app has no socket open")
	}
	id, acknowledged := s.expect()
	if err := sockets[len(sockets)-1].send(envelope{Type: kind, EnvelopeID: id, Payload: payload}); err != nil {
		return nil, err
	}
	select {
	case ack := <-acknowledged:
		if len(ack) >= 20_000 {
			return nil, errors.New("the acknowledgement is 20 KB or more")
		}
		return ack, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
