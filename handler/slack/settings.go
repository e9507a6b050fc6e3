package slack

// Settings is the Slack part of the configuration. Without a BotTokenFile, Slack is off.
type Settings struct {
	// Site names this Kubernetes cluster in every message.
	Site         string
	BotTokenFile string
	// AppTokenFile selects Socket Mode, SigningSecretFile signed HTTP.
	AppTokenFile      string
	SigningSecretFile string
	Channel           string
	// Command includes its slash.
	Command string
	// Mention and Operators hold user and user group IDs.
	Mention   []string
	Operators []string
	// APIURL ends in a slash.
	APIURL string
}
