package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
)

const maxTimeout = 24 * 60 * 60 // seconds

func (p *Project) check() error {
	c := p.Conversation
	switch {
	case p.Cases < 0 || c.Cases < 0:
		return errors.New("cases cannot be negative")
	case !(p.Timeout > 0 && p.Timeout <= maxTimeout && c.Timeout > 0 && c.Timeout <= maxTimeout):
		return fmt.Errorf("timeout is in seconds, above 0 and at most %d", maxTimeout)
	case p.Seeds == "":
		return errors.New("seeds needs a folder; remove the key for testdata/seeds")
	case p.Port.BuiltIn() && p.Port.Module == "":
		return errors.New(`[port] needs worker = ["program"], command = ["program", "{prompt}"] or module = "file.py"`)
	case p.Port.Standin || p.Port.Export != nil || p.Port.Copied != nil:
		return errors.New("[port]: standin, export and copied belong under [reference]")
	}
	for _, channel := range c.Off {
		if err := checkChannel("[conversation] off", channel); err != nil {
			return err
		}
	}
	for _, pattern := range c.Ignore {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("[conversation] ignore: %q is not a valid pattern; close its brackets", pattern)
		}
	}
	return cmp.Or(checkMode(p.Compare), checkMode(c.Compare), p.Reference.check("reference"), p.Port.check("port"))
}

func (s Side) check(name string) error {
	programs := map[string][]string{"build": s.Build, "worker": s.Worker, "command": s.Command, "export": s.Export}
	for key, argv := range programs {
		if argv != nil && (len(argv) == 0 || argv[0] == "") {
			return fmt.Errorf("[%s] %s is empty; name a program", name, key)
		}
	}
	switch {
	case s.Worker != nil && s.Command != nil || !s.BuiltIn() && s.Module != "":
		return fmt.Errorf("[%s] has more than one of module, worker and command; keep one", name)
	case !s.BuiltIn() && (s.Adapter != "" || s.Allow != nil):
		return fmt.Errorf("[%s]: adapter and allow are for the built-in Python worker; remove them, or use module", name)
	case s.Command == nil && (s.Stdin != "" || s.Files != nil || s.TTY || s.Session):
		return fmt.Errorf("[%s]: stdin, files and tty are for a command, and so is session; "+
			"remove them, or use command", name)
	case s.Session && strings.Contains(fmt.Sprint(s.Command, s.Env), "{prompt}"):
		return fmt.Errorf("[%s]: a session is started once, so its prompts go on stdin; "+
			"take {prompt} out of command and env", name)
	case s.Session && s.Stdin != "" && !strings.Contains(s.Stdin, "{prompt}"):
		return fmt.Errorf("[%s]: a session's stdin is written for each turn, so it needs {prompt}", name)
	}
	return CheckAllow("["+name+"] allow", s.Allow)
}

// CheckAllow refuses a word that the built-in worker's guard does not know. The error names the key or flag.
func CheckAllow(key string, words []string) error {
	for _, word := range words {
		if err := oneOf(key, word, "network", "write", "subprocess"); err != nil {
			return err
		}
	}
	return nil
}

// checkChannel accepts a channel that may be masked or turned off. A crash, a hang or a missed expectation may not.
func checkChannel(key string, channel cases.Channel) error {
	return oneOf(key, channel, slices.DeleteFunc(cases.Channels(), cases.Channel.Failure)...)
}

func checkMode(mode compare.Mode) error {
	return oneOf("compare", mode, compare.Exact, compare.JSON, compare.JSONText)
}

func oneOf[S ~string](key string, got S, known ...S) error {
	if slices.Contains(known, got) {
		return nil
	}
	var words []string
	for _, k := range known {
		words = append(words, string(k))
	}
	return fmt.Errorf("%s cannot be %q; %s", key, got, cases.Suggest(string(got), words))
}
