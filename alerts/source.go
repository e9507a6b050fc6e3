package alerts

import (
	"net/http"
	"net/url"
	"regexp"
)

// Source is the API of the Alertmanager that notifies the bot.
type Source struct {
	URL *url.URL
	// Receiver matches the whole name of the bot's receiver: compile it as ^(?:expression)$.
	Receiver *regexp.Regexp
	Client   *http.Client
}
