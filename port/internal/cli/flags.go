package cli

import (
	"errors"
	"regexp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"taidiff/port/internal/ospath"
)

// flagWord tells flags from the words of a prompt, such as "-5" or "- an item".
var flagWord = regexp.MustCompile(`^--?[A-Za-z][!-~]*$`)

// yesWord is a flag that may turn --yes on.
var yesWord = regexp.MustCompile(`^(--yes|-r*y)`)

// promptLast moves the words of a prompt behind "--". The arguments of a sub-command stay as they are.
func promptLast(root *cobra.Command, args []string) []string {
	first := slices.IndexFunc(args, func(word string) bool { return word != "--yes" && word != "-y" })
	if first < 0 || slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == args[first] }) {
		return args
	}
	var flags, prompt []string
	for i, word := range args {
		if word == "--" {
			prompt = append(prompt, args[i+1:]...)
			break
		}
		if flagWord.MatchString(word) {
			flags = append(flags, word)
		} else {
			prompt = append(prompt, word)
		}
	}
	return slices.Concat(flags, []string{"--"}, prompt)
}

// approvesBeforePrompt is false if the words of the prompt come before any --yes, which may then be one of them.
func approvesBeforePrompt(args []string) bool {
	for _, word := range args {
		if !flagWord.MatchString(word) {
			return false
		}
		if yesWord.MatchString(word) {
			return true
		}
	}
	return false
}

// flagError words a mistake without the names of Go's parsers.
func flagError(_ *cobra.Command, err error) error {
	spelt := func(name, shorthands string) string {
		if shorthands != "" {
			return "-" + name
		}
		return "--" + name
	}
	message := err.Error()
	if e, ok := errors.AsType[*pflag.NotExistError](err); ok {
		message = "unknown flag: " + spelt(e.GetSpecifiedName(), e.GetSpecifiedShortnames())
	} else if e, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		message = spelt(e.GetSpecifiedName(), e.GetSpecifiedShortnames()) + " needs a value"
	} else if e, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		message = "--" + e.GetFlag().Name + " cannot be " + ospath.Repr(e.GetValue())
	}
	return exitError{exitUsage, message}
}
