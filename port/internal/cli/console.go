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

// console is the user, on the standard streams. Only answers go to stdout: as they arrive on a terminal,
// and otherwise whole and unchanged.
type console struct {
	interactive, live bool

	mu    sync.Mutex
	shown strings.Builder // what has been streamed since the last line of our own
}

func newConsole() *console {
	return &console{interactive: term.IsTerminal(int(os.Stdin.Fd())), live: term.IsTerminal(int(os.Stdout.Fd()))}
}

func (c *console) Note(note string) {
	c.endStream()
	fmt.Fprintln(os.Stderr, text.Printable(note))
}

func (c *console) Stream(piece string) {
	if c.live {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.shown.WriteString(piece)
		fmt.Print(text.Printable(piece))
	}
}

func (c *console) Ask(ctx context.Context, question string) (string, bool) {
	if !c.interactive {
		return "", false
	}
	c.endStream()
	fmt.Fprint(os.Stderr, text.Printable(question), " ")
	line := await(ctx, readLine)
	return strings.TrimSuffix(py.DecodeReplace(line), "\n"), len(line) > 0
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

func (c *console) answer(answer string) error {
	if shown := c.endStream(); shown != "" && shown == answer {
		return nil
	}
	if c.live {
		answer = text.Printable(answer)
	}
	_, err := fmt.Println(answer)
	return err
}

func (c *console) endStream() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	shown := c.shown.String()
	if shown != "" {
		c.shown.Reset()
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
