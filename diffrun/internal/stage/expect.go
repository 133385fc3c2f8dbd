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
	anyChannel     = "any"
	maxQuotedRunes = 80
)

// A checker holds one side's observation against a script's expectations. Its sentences quote only the script,
// never what the side wrote, so that they are the same in every run.
type checker struct {
	stage    *Stage
	channels wire.Object
	record   model.Record
	left     *snapshot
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
	c.failures = slices.Concat(c.record.Problems, c.left.failures)
	if e == nil {
		return c.failures
	}
	c.requests(e.Requests)
	c.answers(e.AnswerContains)
	c.results(e.ResultsContain)
	c.exit(e.Exit)
	for _, name := range slices.Sorted(maps.Keys(e.Files)) {
		c.file(name, e.Files[name])
	}
	for _, name := range e.FilesAbsent {
		c.absent(name)
	}
	for _, channel := range slices.Sorted(maps.Keys(e.Contains)) {
		c.contains(channel, e.Contains[channel])
	}
	for _, channel := range slices.Sorted(maps.Keys(e.Lacks)) {
		c.lacks(channel, e.Lacks[channel])
	}
	return c.failures
}

func (c *checker) requests(want *int) {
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

func (c *checker) answers(texts []string) {
	answers, isCommand := c.channels.Get("stdout").(wire.Array)
	if !isCommand {
		result, _ := c.channels.Get("result").(wire.Object)
		answers, _ = result.Get("answers").(wire.Array)
	}
	for _, text := range texts {
		if !slices.ContainsFunc(answers, func(v wire.Value) bool {
			answer, _ := v.(string) // A turn that failed has no answer.
			if isCommand && strings.Contains(strings.ReplaceAll(answer, "\r\n", "\n"), text) {
				return true // A terminal turns each line end into two characters.
			}
			return strings.Contains(answer, text)
		}) {
			c.fail("answer_contains: no answer holds %s", c.quote(text))
		}
	}
}

// results finds each text after the one before it.
func (c *checker) results(texts []string) {
	results := slices.Clone(c.record.Results)
	for _, text := range texts {
		holds := func(result string) bool { return strings.Contains(result, text) }
		switch i := slices.IndexFunc(results, holds); {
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

// exit says nothing about a worker, which does not exit.
func (c *checker) exit(want *int) {
	codes, isCommand := c.channels.Get("exit").(wire.Array)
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
	info, err := c.left.root.Lstat(name)
	if errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	return name, info, err
}

func (c *checker) file(name, want string) {
	located, info, err := c.stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.fail("files: %s does not exist", c.quote(name))
	case err != nil || !info.Mode().IsRegular():
		c.fail("files: %s is not a plain file", c.quote(name))
	case !c.fileIs(located, info, want):
		c.fail("files: %s does not hold exactly %s", c.quote(name), c.quote(want))
	}
}

func (c *checker) fileIs(name string, info fs.FileInfo, want string) bool {
	f, err := open(c.left.root, name, info)
	if err != nil {
		return false
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, int64(len(want))+1))
	return err == nil && (string(content) == want || wire.Text(content) == want)
}

func (c *checker) absent(name string) {
	switch _, _, err := c.stat(name); {
	case err == nil:
		c.fail("files_absent: %s exists", c.quote(name))
	case !errors.Is(err, fs.ErrNotExist):
		c.fail("files_absent: %s cannot be checked", c.quote(name))
	}
}

func (c *checker) contains(channel string, texts []string) {
	_, has := c.channels.Lookup(channel)
	for _, text := range texts {
		if !has && channel != anyChannel {
			c.fail("contains.%s: this side has no such channel, so it cannot hold %s", channel, c.quote(text))
		} else if len(c.holders(channel, text)) == 0 {
			c.fail("contains.%s: %s is not there", channel, c.quote(text))
		}
	}
}

func (c *checker) lacks(channel string, texts []string) {
	for _, text := range texts {
		if holders := c.holders(channel, text); len(holders) > 0 {
			c.fail("lacks.%s: %s is in %s", channel, c.quote(text), strings.Join(holders, ", "))
		}
	}
}

// holders returns the names of the channels that hold a text, of those that channel stands for.
func (c *checker) holders(channel, text string) []string {
	var names []string
	for _, m := range c.channels {
		if (m.Key == channel || channel == anyChannel) && (search(m.Value, text) || m.Key == "files" && c.left.inHashed[text]) {
			names = append(names, m.Key)
		}
	}
	return names
}
