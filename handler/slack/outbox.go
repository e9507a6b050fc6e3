package slack

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rebalancebot/rebalancebot/rebalance"
)

// newsLifetime bounds what is caught up on, so that turning Slack on posts no old history.
const newsLifetime = 24 * time.Hour

// These stand in for a post's digest.
const (
	// carried marks a notice that was told by its run's first post, in place of one of its own.
	carried = "carried"
	// abandoned marks a message that can no longer be edited.
	abandoned = "abandoned"
)

// priority orders deliveries in a storm.
type priority int

const (
	alarmPost priority = iota
	questionPost
	plainPost
	edit
)

// parcel is a message whose content Slack does not have yet.
type parcel struct {
	cluster rebalance.ClusterID
	// Exactly one of run and notice is set.
	run, notice int
	// carries lists the notices that a run's first post tells.
	carries []int

	priority priority
	since    time.Time
	channel  string
	message  message
	// post is where the message is, if it was posted. Its digest is that of the new content.
	post rebalance.Post
	// replaces means that an earlier post of the message is known, and is of no use.
	replaces bool
	// farewell marks an edit that is still due, although no state calls for it.
	farewell bool
}

// id is unique across the workspace, and across Kafkas of the same name.
func (p *parcel) id() string {
	return fmt.Sprintf("%s/%d/%d/%d", p.cluster, p.run, p.notice, p.since.UnixMilli())
}

func (p *parcel) compare(other *parcel) int {
	return cmp.Or(cmp.Compare(p.priority, other.priority), p.since.Compare(other.since), cmp.Compare(p.notice, other.notice))
}

// outstanding compares what a state should show with what was delivered.
// Edits merge by themselves, since only the latest content is ever sent.
func outstanding(settings Settings, s *rebalance.State, now time.Time) (parcels []*parcel) {
	add := func(p *parcel, stored rebalance.Post, digest string) {
		if stored.Digest == digest {
			return
		}
		p.replaces = stored.Digest == abandoned
		p.cluster, p.channel = s.Cluster, cmp.Or(stored.Channel, s.SlackChannel, settings.Channel)
		if p.post, p.post.Digest = stored, digest; stored.Timestamp != "" {
			p.priority = edit
		}
		parcels = append(parcels, p)
	}

	var inRunPost []int
	for _, run := range runsOf(s) {
		posted := run.Post.Timestamp != ""
		if !posted && (run.Routine() || run.Outcome != "" && now.Sub(run.EndedAt) > newsLifetime) {
			continue
		}
		p := &parcel{run: run.Number, priority: plainPost, since: run.CreatedAt, message: runMessage(settings.Site, s, run)}
		for _, n := range s.Journal.Notices {
			if n.Run != run.Number || n.Post.Digest != carried && (posted || !fitsRunPost(n)) {
				continue
			}
			p.carries = append(p.carries, n.Serial)
			if n.Level == rebalance.Urgent && !isClosedQuestion(s, n) {
				p.message.mention, p.priority = settings.Mention, min(p.priority, priorityOf(n))
			}
		}
		inRunPost = append(inRunPost, p.carries...)
		add(p, run.Post, p.message.digest(run.Outcome == ""))
	}

	for _, n := range s.Journal.Notices {
		stale := n.Resolved || isClosedQuestion(s, n) || !isOpenQuestion(s, n) && now.Sub(n.At) > newsLifetime
		if n.Level == rebalance.Logged || n.Post.Digest == carried || slices.Contains(inRunPost, n.Serial) || n.Post.Timestamp == "" && stale {
			continue
		}
		p := &parcel{notice: n.Serial, priority: priorityOf(n), since: n.At, message: noticeMessage(settings.Site, s, n)}
		if n.Level == rebalance.Urgent && !n.Resolved && !isClosedQuestion(s, n) {
			p.message.mention = settings.Mention
		}
		add(p, n.Post, p.message.digest(true))
	}
	return parcels
}

func runsOf(s *rebalance.State) (runs []*rebalance.Run) {
	for i := range s.History {
		runs = append(runs, &s.History[i])
	}
	if s.Run != nil {
		runs = append(runs, s.Run)
	}
	return runs
}

// findRun goes by the time too, since numbers begin again in a fresh state.
func findRun(s *rebalance.State, number int, createdAt time.Time) *rebalance.Run {
	for _, run := range runsOf(s) {
		if run.Number == number && run.CreatedAt.Equal(createdAt) {
			return run
		}
	}
	return nil
}

// fitsRunPost tells whether the run's message says all that the notice does.
func fitsRunPost(n rebalance.Notice) bool {
	return n.Level != rebalance.Logged && n.Post.Digest == "" && (n.Topic == rebalance.TopicQuestion || n.Topic == rebalance.TopicEnded)
}

func isClosedQuestion(s *rebalance.State, n rebalance.Notice) bool {
	return n.Topic == rebalance.TopicQuestion && !isOpenQuestion(s, n)
}

func priorityOf(n rebalance.Notice) priority {
	switch {
	case n.Level != rebalance.Urgent:
		return plainPost
	case n.Topic == rebalance.TopicQuestion:
		return questionPost
	default:
		return alarmPost
	}
}

// markDelivered writes a parcel's receipt into a state.
func (p *parcel) markDelivered(s *rebalance.State) {
	if run := findRun(s, p.run, p.since); run != nil {
		run.Post = p.post
		for _, serial := range p.carries {
			if n := s.Journal.Notice(serial); n != nil {
				n.Post.Digest = carried
			}
		}
	}
	if n := s.Journal.Notice(p.notice); n != nil && n.At.Equal(p.since) {
		n.Post = p.post
	}
}
