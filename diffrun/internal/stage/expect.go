package stage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/model"
)

const (
	// anyChannel stands for all channels in a script's `contains` and `lacks`.
	anyChannel     = "any"
	maxQuotedRunes = 80
)

// A checker compares one side's observation with a script's expectations. Its sentences quote only the script,
// never what the side wrote, so that they are the same in every run.
type checker struct {
	stage    *Stage
	channels channelValues
	record   model.Record
	snapshot *snapshot
	failures []string
}

func (c *checker) fail(format string, args ...any) {
	c.failures = append(c.failures, fmt.Sprintf(format, args...))
}

// quote shortens a text only after its paths are unexpanded, so that no part of one stays.
func (c *checker) quote(text string) string {
	runes := wire.Runes(c.stage.unexpand.Replace(text))
	if len(runes) > maxQuotedRunes {
		runes = append(runes[:maxQuotedRunes], '…')
	}
	return string(wire.Indent(wire.String(runes), 0))
}

// all returns every reason why the conversation fails on this side, whatever the other side did.
func (c *checker) all(e *cases.Expect) []string {
	c.failures = slices.Concat(c.record.Problems, c.snapshot.failures)
	if e == nil {
		return c.failures
	}
	c.checkRequests(e.Requests)
	c.checkAnswers(e.AnswerContains)
	c.checkResults(e.ResultsContain)
	c.checkExit(e.Exit)
	for _, name := range slices.Sorted(maps.Keys(e.Files)) {
		c.checkFile(name, e.Files[name])
	}
	for _, name := range e.FilesAbsent {
		c.checkAbsent(name)
	}
	for _, channel := range slices.Sorted(maps.Keys(e.Contains)) {
		c.checkContains(channel, e.Contains[channel])
	}
	for _, channel := range slices.Sorted(maps.Keys(e.Lacks)) {
		c.checkLacks(channel, e.Lacks[channel])
	}
	return c.failures
}

func (c *checker) checkRequests(want *int) {
	got := 0
	for _, request := range c.record.Requests {
		if request.Model {
			got++
		}
	}
	if want != nil && got != *want {
		c.fail("requests: the model got %d, want %d", got, *want)
	}
}

func (c *checker) checkAnswers(texts []string) {
	answers, isCommand := c.channels[cases.Stdout].(wire.Array)
	if !isCommand {
		result, _ := c.channels[cases.Result].(wire.Object)
		answers, _ = result.Get("answers").(wire.Array)
	}
	for _, text := range texts {
		holdsText := func(v wire.Value) bool {
			answer, _ := v.(string) // A turn that failed has no answer.
			if isCommand && strings.Contains(strings.ReplaceAll(answer, "\r\n", "\n"), text) {
				return true // A terminal turns each line end into two characters.
			}
			return strings.Contains(answer, text)
		}
		if !slices.ContainsFunc(answers, holdsText) {
			c.fail("answer_contains: no answer holds %s", c.quote(text))
		}
	}
}

// checkResults looks for each text in the tool results, after the text before it.
func (c *checker) checkResults(texts []string) {
	results := slices.Clone(c.record.Results)
	for _, text := range texts {
		holds := func(result string) bool { return strings.Contains(result, text) }
		i := slices.IndexFunc(results, holds)
		switch {
		case i >= 0:
			results = results[i:]
			_, results[0], _ = strings.Cut(results[0], text)
		case slices.ContainsFunc(c.record.Results, holds):
			c.fail("results_contain: %s is in a tool result, but not after the texts before it", c.quote(text))
		default:
			c.fail("results_contain: no tool result holds %s", c.quote(text))
		}
	}
}

// checkExit passes for a worker, which does not exit.
func (c *checker) checkExit(want *int) {
	codes, isCommand := c.channels[cases.Exit].(wire.Array)
	switch {
	case want == nil || !isCommand:
	case len(codes) == 0:
		c.fail("exit: no turn ended, want code %d", *want)
	case !wire.Equal(codes[len(codes)-1], wire.IntOf(*want)):
		c.fail("exit: the last turn ended with %v, want %d", codes[len(codes)-1], *want)
	}
}

// stat looks at the disk, not at the files channel, which leaves out ignored files and the content of large ones.
func (c *checker) stat(name string) (string, fs.FileInfo, error) {
	name, err := c.stage.locate(name)
	if err != nil {
		return "", nil, err
	}
	info, err := c.snapshot.root.Lstat(name)
	if errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	return name, info, err
}

func (c *checker) checkFile(name, want string) {
	located, info, err := c.stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.fail("files: %s does not exist", c.quote(name))
	case err != nil || !info.Mode().IsRegular():
		c.fail("files: %s is not a plain file", c.quote(name))
	case !c.fileHolds(located, info, want):
		c.fail("files: %s does not hold exactly %s", c.quote(name), c.quote(want))
	}
}

func (c *checker) fileHolds(name string, info fs.FileInfo, want string) bool {
	f, err := openFile(c.snapshot.root, name, info)
	if err != nil {
		return false
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, int64(len(want))+1))
	return err == nil && (string(content) == want || wire.Text(content) == want)
}

func (c *checker) checkAbsent(name string) {
	_, _, err := c.stat(name)
	switch {
	case err == nil:
		c.fail("files_absent: %s exists", c.quote(name))
	case !errors.Is(err, fs.ErrNotExist):
		c.fail("files_absent: %s cannot be checked", c.quote(name))
	}
}

func (c *checker) checkContains(channel string, texts []string) {
	_, has := c.channels[cases.Channel(channel)]
	for _, text := range texts {
		if !has && channel != anyChannel {
			c.fail("contains.%s: this side has no such channel, so it cannot hold %s", channel, c.quote(text))
		} else if len(c.holders(channel, text)) == 0 {
			c.fail("contains.%s: %s is not there", channel, c.quote(text))
		}
	}
}

func (c *checker) checkLacks(channel string, texts []string) {
	for _, text := range texts {
		if holders := c.holders(channel, text); len(holders) > 0 {
			c.fail("lacks.%s: %s is in %s", channel, c.quote(text), strings.Join(holders, ", "))
		}
	}
}

// holders returns the channels that hold a text. It searches the named channel, or all of them for anyChannel.
func (c *checker) holders(name, text string) []string {
	var holders []string
	for _, channel := range cases.Channels() {
		value, has := c.channels[channel]
		if !has || name != anyChannel && name != string(channel) {
			continue
		}
		if search(value, text) || channel == cases.Files && c.snapshot.foundInHashed[text] {
			holders = append(holders, string(channel))
		}
	}
	return holders
}
