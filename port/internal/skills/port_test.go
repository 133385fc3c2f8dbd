package skills

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"taidiff/port/internal/host"
)

// No script can make a write fail halfway. A limit on the size of files does, as a full disk would.
func TestAFailedWriteKeepsTheOldSkill(t *testing.T) {
	home := t.TempDir()
	port, err := NewPort(&host.Host{Workspace: t.TempDir(), Env: map[string]string{"TAI_HOME": home}})
	if err != nil {
		t.Fatal(err)
	}
	old := Skill{Name: "a", Description: "old", Instructions: "Keep me."}
	folder, err := port.Create(old, false)
	if err != nil {
		t.Fatal(err)
	}
	withFileSizeLimit(t, 1000, func() {
		_, err = port.Create(Skill{Name: "a", Instructions: strings.Repeat("x", 2000)}, true)
	})
	if err == nil {
		t.Error("the write did not fail")
	}
	if got, err := Read(folder); got != old {
		t.Errorf("the skill is now %+v, %v", got, err)
	}
	if left, _ := filepath.Glob(filepath.Join(home, ".skill-*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// A rename is the only step that follows the removal of the old skill.
func TestAFailedRenamePutsTheOldSkillBack(t *testing.T) {
	stage := t.TempDir()
	port := &Port{home: stage, installed: t.TempDir()}
	old := Skill{Name: "a", Description: "old", Instructions: "Keep me."}
	folder, err := port.Create(old, false)
	if err != nil {
		t.Fatal(err)
	}
	_, err = port.moveIntoPlace(filepath.Join(stage, "missing"), filepath.Join(stage, "old"), "a", true)
	if err == nil {
		t.Error("the rename did not fail")
	}
	if got, err := Read(folder); got != old {
		t.Errorf("the skill is now %+v, %v", got, err)
	}
}

func withFileSizeLimit(t *testing.T, size uint64, work func()) {
	t.Helper()
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	work()
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
}
