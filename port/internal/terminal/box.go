package terminal

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"

	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/py/posixpath"
	"taidiff/port/py/shlex"
)

const (
	// boxShown is the system's programs and what they need to start. No user's file is among these.
	boxShown    = "/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group"
	boxApart    = "--unshare-all --hostname box --cap-drop ALL --die-with-parent --new-session"
	boxMounts   = "--symlink box /tmp --proc /proc --dev /dev"
	boxSeals    = "--remount-ro /proc --remount-ro /dev --remount-ro /"
	boxSettings = "--chdir /box --setenv HOME /box --setenv LANG C.UTF-8 --setenv PATH /usr/local/bin:/usr/bin:/bin"
)

// BoxPort gives the host's box, or a refusal if there is no bubblewrap.
var BoxPort = host.Port[*Box]{Name: "box", Wire: newBox}

// Box is one folder, and a bubblewrap sandbox in which nothing else can be written and nothing reached.
type Box struct {
	// Works says whether the sandbox has been seen to start.
	Works atomic.Bool

	program, folder string
}

func newBox(h *host.Host) (*Box, error) {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("the box needs bubblewrap (bwrap), which is not installed; nothing was run")
	}
	home, err := h.Home()
	if err != nil {
		return nil, err
	}
	return &Box{program: program, folder: posixpath.Join(home, "box")}, nil
}

// Prepare makes the folder one that the sandbox can enter, even if a command has locked or deleted it.
func (b *Box) Prepare() error {
	if err := ospath.MakeDirs(b.folder, 0o700); err != nil {
		return err
	}
	return ospath.Error(os.Chmod(b.folder, 0o700), b.folder)
}

// Command gives a line for the host's shell that runs a script inside. source, unless empty, is readable as /source.
func (b *Box) Command(source, script string, args ...string) string {
	// --clearenv would leave the host's variables in the sandbox's /proc/1/environ.
	words := append([]string{"/usr/bin/env", "-i", b.program}, strings.Fields(boxApart)...)
	for path := range strings.FieldsSeq(boxShown) {
		words = append(words, "--ro-bind-try", path, path)
	}
	if source != "" {
		words = append(words, "--ro-bind", source, "/source")
	}
	words = slices.Concat(words, []string{"--bind", b.folder, "/box"}, strings.Fields(boxMounts),
		[]string{"--bind", b.folder, "/dev/shm"}, strings.Fields(boxSeals), strings.Fields(boxSettings),
		[]string{"/bin/sh", "-c", "--", script, "sh"}, args)
	for i, word := range words {
		words[i] = shlex.Quote(word)
	}
	return "exec " + strings.Join(words, " ")
}
