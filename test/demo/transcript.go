package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rebalancebot/rebalancebot/test/fakeslack"
	"github.com/rebalancebot/rebalancebot/test/stage"
)

var readable = strings.NewReplacer("*", "", "<!subteam^"+stage.OnCallGroup+">", "@on-call")

// transcript prints Slack's channel: each post whole, and of an edit the lines that are new.
type transcript struct{ numbers map[string]int }

func newTranscript() *transcript { return &transcript{numbers: map[string]int{}} }

func (t *transcript) show(m fakeslack.Message) {
	lines := strings.Split(m.String(), "\n")
	if len(m.Versions) == 1 {
		t.numbers[m.Timestamp] = len(t.numbers) + 1
		printMessage(fmt.Sprintf("new message %d", len(t.numbers)), lines)
		return
	}
	before := strings.Split(m.Versions[len(m.Versions)-2].String(), "\n")
	if lines = slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(before, line) }); len(lines) > 0 {
		printMessage(fmt.Sprintf("message %d, edited in place", t.numbers[m.Timestamp]), lines)
	}
}

func printMessage(label string, lines []string) {
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "```" })
	fmt.Printf("\n  ┌ Slack: %s\n  │ %s\n", label, readable.Replace(strings.Join(lines, "\n  │ ")))
}

func narrate(text string) { fmt.Printf("\n%s\n", text) }
