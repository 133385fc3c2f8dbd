package cli

import (
	"bytes"
	"context"
	"errors"
	"os"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

const (
	terminalLineBytes = 4095 // Linux drops what is typed past this.
	pasteGapMillis    = 200  // Input that follows a line's end this soon belongs to the same paste.
)

// discardInput drops what was typed and is not read yet.
func discardInput() {
	if modes, err := unix.IoctlGetTermios(unix.Stdin, getTermios); err == nil {
		_ = unix.IoctlSetTermios(unix.Stdin, flushAndSetTermios, modes) // A terminal that is gone has no input.
	}
}

// unseenKeys are the keys that edit unseen text. The terminal's own editing would cut a long line.
type unseenKeys struct{ erase, eraseWord, eraseLine, end byte }

// takeKeysUnseen drops what was typed ahead, and turns off the echo and the terminal's editing.
func takeKeysUnseen() (keys unseenKeys, restore func(), err error) {
	usual, err := unix.IoctlGetTermios(unix.Stdin, getTermios)
	if err != nil {
		return keys, nil, err
	}
	quiet := *usual
	quiet.Lflag &^= unix.ECHO | unix.ICANON
	quiet.Cc[unix.VMIN], quiet.Cc[unix.VTIME] = 1, 0
	keys = unseenKeys{usual.Cc[unix.VERASE], usual.Cc[unix.VWERASE], usual.Cc[unix.VKILL], usual.Cc[unix.VEOF]}
	restore = func() { _ = unix.IoctlSetTermios(unix.Stdin, flushAndSetTermios, usual) } // It may be gone.
	return keys, restore, unix.IoctlSetTermios(unix.Stdin, flushAndSetTermios, &quiet)
}

// read gives what is typed up to a line's end that nothing follows at once.
func (k unseenKeys) read() (typed []byte) {
	for key := make([]byte, 1); ; {
		if n, _ := os.Stdin.Read(key); n == 0 {
			return nil
		}
		lineStart := bytes.LastIndexByte(typed, '\n') + 1
		switch line := typed[lineStart:]; key[0] {
		case k.end:
			return typed
		case k.erase, '\b':
			_, size := utf8.DecodeLastRune(line)
			typed = typed[:len(typed)-size]
		case k.eraseWord:
			typed = typed[:lineStart+bytes.LastIndexByte(bytes.TrimRight(line, " "), ' ')+1]
		case k.eraseLine:
			typed = typed[:lineStart]
		default:
			typed = append(typed, key[0])
		}
		if key[0] == '\n' && !moreInput() {
			return typed
		}
	}
}

// moreInput uses select, because poll cannot wait for a terminal on macOS.
func moreInput() bool {
	for {
		var ready unix.FdSet
		ready.Set(unix.Stdin)
		count, err := unix.Select(unix.Stdin+1, &ready, nil, nil, &unix.Timeval{Usec: pasteGapMillis * 1000})
		if !errors.Is(err, unix.EINTR) {
			return count > 0
		}
	}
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

// await gives up on a read that cannot be interrupted, as of standard input or a pipe, when ctx ends.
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

// awaitAll is await for a read that can fail.
func awaitAll(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var err error
	content := await(ctx, func() (content []byte) {
		content, err = read()
		return content
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return content, err
}
