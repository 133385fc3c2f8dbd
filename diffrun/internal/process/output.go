package process

import (
	"errors"
	"os"
	"sync"
	"syscall"
)

const (
	readBytes = 32 << 10
	// maxDrainBytes is the most that a pipe can hold. It bounds one drain, so an endless writer cannot prolong it.
	maxDrainBytes = 1 << 20
)

// An Output collects what processes write to a pipe or a terminal. Its methods see everything that was written before
// they were called. They never wait for the end of the file, which a child outside the group could delay for ever.
type Output struct {
	file     *os.File
	limit    int
	keepEnd  bool
	overflow chan struct{}

	// mu is held from each read until its bytes are in data, so no bytes are ever between the file and data.
	mu     sync.Mutex
	buffer []byte
	data   []byte
	ended  bool
}

// Collect reads file until its end, or until it has more than limit bytes. The file must be in non-blocking mode,
// as the files of os.Pipe are.
func Collect(file *os.File, limit int) *Output { return collect(file, limit, false) }

// CollectEnd is like Collect, but reads on past the limit, and keeps only the last limit bytes.
func CollectEnd(file *os.File, limit int) *Output { return collect(file, limit, true) }

func collect(file *os.File, limit int, keepEnd bool) *Output {
	o := &Output{
		file:     file,
		limit:    limit,
		keepEnd:  keepEnd,
		overflow: make(chan struct{}),
		buffer:   make([]byte, readBytes),
	}
	go o.follow()
	return o
}

// Overflow returns a channel that is closed when Collect stops at its limit.
func (o *Output) Overflow() <-chan struct{} { return o.overflow }

// Bytes returns what has been written. The caller must not change it.
func (o *Output) Bytes() []byte {
	o.drain()
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data
}

// Take returns what has been written since the last Take.
func (o *Output) Take() []byte {
	o.drain()
	o.mu.Lock()
	defer o.mu.Unlock()
	data := o.data
	o.data = nil
	return data
}

// Close collects what is left in the file, and closes it. Bytes and Take still work afterwards.
func (o *Output) Close() {
	o.drain()
	o.file.Close()
}

// follow reads whenever the file has data, so that a full pipe does not block the writer.
func (o *Output) follow() {
	conn, err := o.file.SyscallConn()
	if err != nil {
		return
	}
	// Each call of Read waits for one piece of data. It fails once the file is closed.
	var ended bool
	for !ended && err == nil {
		err = conn.Read(func(fd uintptr) bool {
			var n int
			n, ended = o.read(fd)
			return n > 0 || ended
		})
	}
}

// drain reads what the file holds now, and does not wait for more. A closed file holds nothing.
func (o *Output) drain() {
	conn, err := o.file.SyscallConn()
	if err != nil {
		return
	}
	_ = conn.Control(func(fd uintptr) {
		for total := 0; total < maxDrainBytes; {
			n, _ := o.read(fd)
			if n == 0 {
				return
			}
			total += n
		}
	})
}

// read reads once without blocking. It returns the number of bytes, and whether collecting has ended.
func (o *Output) read(fd uintptr) (n int, ended bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ended {
		return 0, true
	}
	n, err := syscall.Read(int(fd), o.buffer)
	for errors.Is(err, syscall.EINTR) {
		n, err = syscall.Read(int(fd), o.buffer)
	}
	if n <= 0 {
		o.ended = !errors.Is(err, syscall.EAGAIN)
		return 0, o.ended
	}
	o.data = append(o.data, o.buffer[:n]...)
	if o.keepEnd {
		o.data = LastBytes(o.data, o.limit)
	} else if len(o.data) > o.limit {
		o.ended = true
		close(o.overflow)
	}
	return n, o.ended
}

// LastBytes returns the last n bytes of b, or all of b if it is shorter.
func LastBytes(b []byte, n int) []byte { return b[max(0, len(b)-n):] }
