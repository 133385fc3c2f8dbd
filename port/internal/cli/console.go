package cli

import (
	"bytes"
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

	*output

	mu           sync.Mutex
	shown        strings.Builder // what has been streamed since the last line of our own
	held         []string        // what other agents show while a line here is unfinished
	busy, asking bool
	afterUnseen  bool // the last question was for unseen text
	stopSpinner  func()
}

func newConsole(styles Styles, out *output) *console {
	c := &console{styles: styles, output: out, interactive: term.IsTerminal(unix.Stdin), live: term.IsTerminal(unix.Stdout)}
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
			c.tell(held + "\n")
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
		c.tell(text.Printable(note) + "\n")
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
		c.draw(func() { c.print(piece) })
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

// Ask takes only what is typed after the question, so that keys meant for something else cannot answer it.
func (c *console) Ask(ctx context.Context, question string) (string, bool) {
	return c.askLine(ctx, question, true)
}

// prompt keeps what was typed ahead, unless that could be the rest of a secret.
func (c *console) prompt(ctx context.Context) (string, bool) {
	return c.askLine(ctx, ">", c.afterUnseen)
}

func (c *console) askLine(ctx context.Context, question string, discardAhead bool) (string, bool) {
	c.afterUnseen = false
	for c.interactive {
		if discardAhead {
			discardInput()
		}
		line := c.ask(ctx, question, readLine, false)
		answer := bytes.TrimSuffix(line, []byte("\n"))
		if len(answer) < terminalLineBytes {
			return py.DecodeReplace(answer), len(line) > 0
		}
		c.Note(fmt.Sprintf("tai: a terminal cuts a line at %d bytes, so that one was not used", terminalLineBytes))
	}
	return "", false
}

// AskUnseen takes text of any length, and all the lines of a paste.
func (c *console) AskUnseen(ctx context.Context, question string) (string, bool) {
	keys, restore, err := takeKeysUnseen()
	if err != nil {
		return "", false
	}
	defer restore()
	c.afterUnseen = true
	typed := c.ask(ctx, question, keys.read, true)
	return py.DecodeReplace(bytes.TrimRight(typed, "\n")), len(typed) > 0
}

// ask reads nothing if the question cannot be shown.
func (c *console) ask(ctx context.Context, question string, read func() []byte, unseen bool) (typed []byte) {
	shown := false
	c.draw(func() { c.endStream() })
	c.draw(func() {
		c.asking = true
		shown = c.tell(text.Printable(question) + " ")
	})
	if shown {
		typed = await(ctx, read)
	}
	c.draw(func() {
		c.asking = false
		if unseen || !bytes.HasSuffix(typed, []byte("\n")) {
			c.tell("\n")
		}
	})
	return typed
}

func (c *console) answer(answer string) {
	c.draw(func() {
		switch shown := c.endStream(); {
		case shown != "" && shown == answer:
		case c.glow != nil:
			c.print(c.glow.Write(answer) + c.glow.Flush())
		case c.live:
			c.print(text.Printable(answer) + "\n")
		default:
			c.print(answer + "\n")
		}
	})
}

// endStream gives what has been streamed. It is called within draw.
func (c *console) endStream() string {
	shown := c.shown.String()
	c.shown.Reset()
	if c.glow != nil {
		c.print(c.glow.Flush())
	} else if shown != "" {
		c.print("\n")
	}
	return shown
}
