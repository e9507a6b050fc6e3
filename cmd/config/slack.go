package config

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/rebalancebot/rebalancebot/handler/slack"
)

func (c *Config) readSlack(o *object) {
	c.Slack = slack.Settings{Command: "/rebalance", APIURL: "https://slack.com/api/"}
	s := &c.Slack
	read(o.key("botTokenFile"), &s.BotTokenFile, o.doc.secretFile)
	read(o.key("appTokenFile"), &s.AppTokenFile, o.doc.secretFile)
	read(o.key("signingSecretFile"), &s.SigningSecretFile, o.doc.secretFile)
	c.readChannel(o.key("channel"), &s.Channel)
	read(o.key("command"), &s.Command, slashCommand)
	s.Mention = readList(o.key("mention"), slackID)
	s.Operators = readList(o.key("operators"), slackID)
	read(o.key("apiURL"), &s.APIURL, apiURL)

	if s.AppTokenFile != "" && s.SigningSecretFile != "" {
		o.key("signingSecretFile").fail("slack.appTokenFile is set too; keep appTokenFile for Socket Mode, or signingSecretFile for signed HTTP")
	}
	if s.BotTokenFile != "" && s.Channel == "" {
		o.key("channel").fail("missing, though slack.botTokenFile is set; add the channel, in quotes if it starts with #")
	}
	if s.BotTokenFile == "" && s.Channel == "" && s.AppTokenFile+s.SigningSecretFile != "" {
		o.key("botTokenFile").fail("missing, so commands could not be answered; add it and slack.channel")
	}
}

func (c *Config) readChannel(n node, channel *string) {
	if read(n, channel, text) && *channel != "" && c.Slack.BotTokenFile == "" {
		n.fail("%q cannot be posted to without a bot token; set slack.botTokenFile", *channel)
	}
}

var (
	userOrGroupID = regexp.MustCompile(`^[UWS]([A-Z0-9]*[0-9][A-Z0-9]*|[A-Z]{8,})$`)
	commandName   = regexp.MustCompile(`^[^\s/]+$`)
)

// slackID does not fold case, and refuses short words: the handle "sre" or "SRE" must not pass for a group's ID.
func slackID(s string) (string, error) {
	if !userOrGroupID.MatchString(s) {
		return "", fmt.Errorf("%q is not a Slack user or group ID; copy the ID, which is in capitals and starts with U, W or S, such as U012AB3CD", s)
	}
	return s, nil
}

func slashCommand(s string) (string, error) {
	name := strings.ToLower(strings.TrimPrefix(s, "/"))
	if !commandName.MatchString(name) {
		return "", fmt.Errorf("%q is not a slash command; write one word, such as /rebalance", s)
	}
	return "/" + name, nil
}

func apiURL(s string) (string, error) {
	_, err := httpURL(s)
	return strings.TrimRight(s, "/") + "/", err
}
