package rebalance_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEveryHoldAndOutcomeIsDocumented(t *testing.T) {
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	manual := read("../docs/decisions.md")
	names := regexp.MustCompile(`(?:Reason|Outcome) = "(\w+)"`).FindAllStringSubmatch(read("hold.go")+read("outcome.go"), -1)
	if len(names) == 0 {
		t.Fatal("no constants were found")
	}
	for _, name := range names {
		if !strings.Contains(manual, "`"+name[1]+"`") {
			t.Errorf("docs/decisions.md lacks %s", name[1])
		}
	}
}
