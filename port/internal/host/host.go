// Package host holds what agents use but do not own: the environment, time, ids, the user and ports.
package host

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"

	"taidiff/port/internal/ospath"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

// Host is the world that the agents of one process share. A copy shares the ports, and whoever made the
// first closes them. Only Observer, Board and Origin may be nil.
type Host struct {
	Workspace string
	Env       map[string]string
	UI        UI
	Approval  Approval
	Clock     Clock
	IDs       IDs
	Ports     *Ports
	// Observer sees each change to the vault once it is committed.
	Observer func(agentID, name string, args []any)
	// Board shows commands and changes as they happen.
	Board *LaneBoard
	// Unattended says that nobody sees or answers the UI.
	Unattended bool
	// Origin, in a sub-agent's copy, is the first host, with which shared ports are wired.
	Origin *Host
}

// Home gives the folder of the agent's own state.
func (h *Host) Home() (string, error) {
	if home := h.Env["TAI_HOME"]; home != "" {
		return posixpath.Join(h.Workspace, home), nil
	}
	if home := h.Env["HOME"]; home != "" {
		return posixpath.Join(home, ".tai"), nil
	}
	return "", errors.New("neither TAI_HOME nor HOME is set")
}

// OpenLock opens a file to lock, in a folder of the home. It is never deleted: two processes could then lock two
// files of one name.
func (h *Host) OpenLock(folder, name string) (*os.File, error) {
	home, err := h.Home()
	if err != nil {
		return nil, err
	}
	folder = posixpath.Join(home, folder)
	if err := ospath.MakeDirs(folder, 0o700); err != nil {
		return nil, err
	}
	path := posixpath.Join(folder, name+".lock")
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	return file, ospath.Error(err, path)
}

var settingForm = regexp.MustCompile(`^[1-9][0-9]{0,8}$`)

// Setting reads a positive number from the environment.
func (h *Host) Setting(name string, otherwise int) (int, error) {
	value := h.Env[name]
	if value == "" {
		return otherwise, nil
	}
	if !settingForm.MatchString(value) {
		return 0, fmt.Errorf("%s must be a whole number from 1 to 999999999, not %s", name, py.Repr(py.FSDecode(value)))
	}
	return strconv.Atoi(value)
}

// IDs names calls, jobs and further agents.
type IDs interface {
	// New gives an unused id that begins with the agent's own.
	New(agentID string) string
}

// RandomIDs needs no memory of the ids that other processes gave out.
type RandomIDs struct{}

// New implements IDs.
func (RandomIDs) New(agentID string) string {
	var suffix [4]byte
	rand.Read(suffix[:])
	return fmt.Sprintf("%s-%x", agentID, suffix)
}
