package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// Styles is how the console draws on a terminal that takes colours.
type Styles struct {
	// Markdown renders an answer as it arrives, and makes it printable.
	Markdown     Renderer
	Output, Diff func(printable string) string
	// Spin shows that work goes on, until it is stopped.
	Spin func() (stop func())
}

// Renderer gives what is ready after each piece of a text, and the rest at its end.
type Renderer interface {
	Write(piece string) string
	Flush() string
}

// console is the user, on the standard streams. Only answers go to stdout: as they arrive on a terminal,
// and otherwise whole and unchanged.
type console struct {
	interactive, live bool
	styled            bool // stderr takes colours and a spinner
	styles            Styles
	glow              Renderer // nil unless stdout takes colours

	mu           sync.Mutex
	shown        strings.Builder // what has been streamed since the last line of our own
	held         []string        // what other agents show while a line here is unfinished
	busy, asking bool
	stopSpinner  func()
}

func newConsole(styles Styles) *console {
	c := &console{styles: styles, interactive: term.IsTerminal(int(os.Stdin.Fd())), live: term.IsTerminal(int(os.Stdout.Fd()))}
	if kind := os.Getenv("TERM"); kind != "" && kind != "dumb" && os.Getenv("NO_COLOR") == "" && c.live {
		c.glow, c.styled = styles.Markdown, term.IsTerminal(int(os.Stderr.Fd()))
	}
	return c
}

// draw runs write with the screen to itself. The spinner returns if nothing more is drawn for a while.
func (c *console) draw(write func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopSpinner != nil {
		c.stopSpinner()
		c.stopSpinner = nil
	}
	write()
	if !c.asking && c.shown.Len() == 0 {
		for _, held := range c.held {
			fmt.Fprintln(os.Stderr, held)
		}
		c.held = nil
	}
	if c.styled && c.busy && !c.asking {
		c.stopSpinner = c.styles.Spin()
	}
}

func (c *console) setBusy(busy bool) { c.draw(func() { c.busy = busy }) }

func (c *console) Note(note string) {
	c.draw(func() {
		c.endStream()
		fmt.Fprintln(os.Stderr, text.Printable(note))
	})
}

func (c *console) Stream(piece string) {
	if !c.live {
		return
	}
	c.mu.Lock()
	c.shown.WriteString(piece)
	if c.glow != nil {
		piece = c.glow.Write(piece)
	} else {
		piece = text.Printable(piece)
	}
	c.mu.Unlock()
	if piece != "" {
		c.draw(func() { fmt.Print(piece) })
	}
}

// showOutput serves a LaneBoard. Output waits for the end of a question or of streamed text.
func (c *console) showOutput(line string) {
	if c.styled {
		line = c.styles.Output(line)
	}
	c.draw(func() { c.held = append(c.held, line) })
}

func (c *console) showDiff(diff string) {
	if c.styled {
		diff = c.styles.Diff(diff)
	}
	c.draw(func() { c.held = append(c.held, diff) })
}

func (c *console) Ask(ctx context.Context, question string) (string, bool) {
	if !c.interactive {
		return "", false
	}
	c.draw(func() { c.endStream() })
	c.draw(func() {
		c.asking = true
		fmt.Fprint(os.Stderr, text.Printable(question), " ")
	})
	line := await(ctx, readLine)
	answer, ended := strings.CutSuffix(py.DecodeReplace(line), "\n")
	c.draw(func() {
		if c.asking = false; !ended {
			fmt.Fprintln(os.Stderr)
		}
	})
	return answer, len(line) > 0
}

// AskUnseen turns the echo off itself, because term.ReadPassword would leave it off after Ctrl-C.
func (c *console) AskUnseen(ctx context.Context, question string) (string, bool) {
	stdin := int(os.Stdin.Fd())
	usual, err := unix.IoctlGetTermios(stdin, getTermios)
	if err != nil {
		return "", false
	}
	quiet := *usual
	quiet.Lflag = quiet.Lflag&^unix.ECHO | unix.ECHONL
	if unix.IoctlSetTermios(stdin, setTermios, &quiet) != nil {
		return "", false
	}
	defer func() { _ = unix.IoctlSetTermios(stdin, setTermios, usual) }() // the terminal may be gone
	return c.Ask(ctx, question)
}

func (c *console) answer(answer string) (err error) {
	c.draw(func() {
		switch shown := c.endStream(); {
		case shown != "" && shown == answer:
		case c.glow != nil:
			_, err = fmt.Print(c.glow.Write(answer) + c.glow.Flush())
		case c.live:
			_, err = fmt.Println(text.Printable(answer))
		default:
			_, err = fmt.Println(answer)
		}
	})
	return err
}

// endStream gives what has been streamed. It is called within draw.
func (c *console) endStream() string {
	shown := c.shown.String()
	c.shown.Reset()
	if c.glow != nil {
		fmt.Print(c.glow.Flush())
	} else if shown != "" {
		fmt.Println()
	}
	return shown
}

// readLine takes nothing past the end of the line, which may be meant for another reader.
func readLine() (line []byte) {
	for c := make([]byte, 1); c[0] != '\n'; line = append(line, c[0]) {
		if n, _ := os.Stdin.Read(c); n == 0 {
			break
		}
	}
	return line
}

// await gives up on a read of standard input, which cannot be interrupted, when ctx ends.
func await(ctx context.Context, read func() []byte) []byte {
	done := make(chan []byte, 1)
	go func() { done <- read() }()
	select {
	case input := <-done:
		return input
	case <-ctx.Done():
		return nil
	}
}
