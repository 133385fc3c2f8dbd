// Package style draws on a terminal. Only the tai command links it, so its libraries cost the worker nothing.
package style

import (
	"os"
	"strings"
	"sync"
	"time"

	"github.com/briandowns/spinner"
)

// Parameters of the terminal's "select graphic rendition".
const (
	bold      = "1"
	faint     = "2"
	italic    = "3"
	underline = "4"
	red       = "31"
	green     = "32"
	cyan      = "36"
)

const (
	spinnerDelay = 300 * time.Millisecond
	spinnerFrame = 100 * time.Millisecond
	spinnerDots  = 14
)

// paint styles each line by itself, so that no style outlasts an interruption. s must be printable.
func paint(style, s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		if style != "" && line != "" {
			lines[i] = "\x1b[" + strings.TrimPrefix(style, ";") + "m" + line + "\x1b[0m"
		}
	}
	return strings.Join(lines, "\n")
}

// Output dims a printable line of a command's output.
func Output(line string) string { return paint(faint, line) }

// Diff colours a printable unified diff.
func Diff(diff string) string {
	const headerLines = 2
	styles := map[byte]string{'+': green, '-': red, '@': cyan}
	lines := strings.Split(diff, "\n")
	for i, line := range lines {
		if i < headerLines {
			lines[i] = paint(bold, line)
		} else if line != "" {
			lines[i] = paint(styles[line[0]], line)
		}
	}
	return strings.Join(lines, "\n")
}

// SpinSoon starts a spinner on stderr after a short wait. Once stop returns, its line is empty and stays so.
func SpinSoon() (stop func()) {
	var once sync.Once
	dots := spinner.New(spinner.CharSets[spinnerDots], spinnerFrame,
		spinner.WithWriterFile(os.Stderr), spinner.WithHiddenCursor(false), spinner.WithSuffix(" working"))
	timer := time.AfterFunc(spinnerDelay, func() { once.Do(dots.Start) })
	return func() {
		timer.Stop()
		once.Do(func() {}) // waits for a start that is under way, and prevents a later one
		dots.Stop()
	}
}
