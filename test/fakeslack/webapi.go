package fakeslack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

type answer struct {
	OK       bool             `json:"ok"`
	Error    string           `json:"error,omitempty"`
	Team     string           `json:"team,omitempty"`
	TeamID   string           `json:"team_id,omitempty"`
	URL      string           `json:"url,omitempty"`
	Channel  string           `json:"channel,omitempty"`
	TS       string           `json:"ts,omitempty"`
	Users    []string         `json:"users,omitempty"`
	Messages []historyMessage `json:"messages,omitempty"`
}

type historyMessage struct {
	TS       string          `json:"ts"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
}

// perMinute holds Slack's rates. It allows short bursts, of a size that it does not publish.
var perMinute = map[string]int{"chat.postMessage": 60, "chat.update": 50, "conversations.history": 50, "usergroups.users.list": 20}

const burst = 20

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	method := r.PathValue("method")
	token := cmp.Or(r.FormValue("token"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[method]++
	if s.trouble.Down {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if wait := s.throttle(method); wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	a := s.call(method, token, r)
	if a.OK = a.Error == ""; a.OK && method == "chat.postMessage" && s.trouble.LoseAnswers {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(a) // the caller may have been killed
}

func (s *Server) throttle(method string) (wait time.Duration) {
	if perMinute[method] == 0 {
		return 0
	}
	if time.Now().Before(s.notBefore[method]) {
		s.faults = append(s.faults, method+" was called before its Retry-After")
	}
	if s.limiters[method] == nil {
		s.limiters[method] = rate.NewLimiter(rate.Limit(perMinute[method])/60, burst)
	}
	if strings.HasPrefix(method, "chat.") {
		wait = s.trouble.RetryAfter
	}
	if wait == 0 && !s.limiters[method].Allow() {
		wait = time.Minute / time.Duration(perMinute[method])
	}
	s.notBefore[method] = time.Now().Add(wait)
	return wait
}

func (s *Server) call(method, token string, r *http.Request) answer {
	if method == "apps.connections.open" && token == AppToken {
		return answer{URL: "ws" + strings.TrimPrefix(s.URL, "http") + "/socket"}
	}
	if token != BotToken || method == "apps.connections.open" {
		return answer{Error: "invalid_auth"}
	}
	channel := r.FormValue("channel")
	if s.trouble.Refuse != nil {
		if refusal := s.trouble.Refuse(method, channel); refusal != "" {
			return answer{Error: refusal}
		}
	}
	switch {
	case method == "auth.test":
		return answer{Team: "Example", TeamID: Team}
	case method == "usergroups.users.list":
		if members, ok := s.groups[r.FormValue("usergroup")]; ok {
			return answer{Users: members}
		}
		return answer{Error: "no_such_subteam"}
	case perMinute[method] == 0:
		return answer{Error: "unknown_method"}
	case method == "chat.postMessage" && strings.TrimPrefix(channel, "#") == "kafka":
		return s.write(Channel, "", r) // only this method takes a name
	case channel != Channel && channel != OtherChannel:
		return answer{Error: "channel_not_found"}
	case method == "conversations.history":
		return s.history(channel, r.FormValue("include_all_metadata") == "1")
	case method == "chat.update":
		return s.write(channel, cmp.Or(r.FormValue("ts"), "none"), r)
	}
	return s.write(channel, "", r)
}

// write posts a message or, given a timestamp, edits one.
func (s *Server) write(channel, timestamp string, r *http.Request) answer {
	content := Content{Text: r.FormValue("text")}
	err := json.Unmarshal([]byte(cmp.Or(r.FormValue("blocks"), "[]")), &content.Blocks)
	if err = cmp.Or(err, content.validate()); err != nil {
		s.faults = append(s.faults, err.Error())
		return answer{Error: "invalid_blocks"}
	}
	if timestamp == "" {
		timestamp = fmt.Sprintf("%d.%06d", time.Now().Unix(), s.calls["chat.postMessage"])
		s.messages = append(s.messages, Message{Channel: channel, Timestamp: timestamp, metadata: json.RawMessage(r.FormValue("metadata"))})
	}
	at := slices.IndexFunc(s.messages, func(m Message) bool { return m.Channel == channel && m.Timestamp == timestamp })
	if at < 0 {
		return answer{Error: "message_not_found"}
	}
	m := &s.messages[at]
	m.Content, m.Versions = content, append(slices.Clip(m.Versions), content)
	s.changed(*m)
	return answer{Channel: channel, TS: timestamp}
}

func (s *Server) history(channel string, withMetadata bool) (a answer) {
	for _, m := range slices.Backward(s.messages) {
		if m.Channel != channel || len(a.Messages) == 100 {
			continue
		}
		if !withMetadata {
			m.metadata = nil
		}
		a.Messages = append(a.Messages, historyMessage{TS: m.Timestamp, Metadata: m.metadata})
	}
	return a
}
