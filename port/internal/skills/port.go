package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"

	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

const (
	maxZipBytes = 2 * maxBytes
	// sharedFolder is where agents of any make keep skills, below a home or a project.
	sharedFolder = ".agents/skills"
)

var nameForm = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// CheckName refuses what cannot name a skill.
func CheckName(name string) error {
	if !nameForm.MatchString(name) {
		const rule = "a skill's name is 1 to 64 of a-z, 0-9, '-' and '_', led by a letter or digit"
		return fmt.Errorf("%s, not %s", rule, py.Repr(name))
	}
	return nil
}

// Port finds, creates and installs skills.
type Port struct {
	home, installed string
	roots           []string // the folders of skills; a later one hides an earlier
}

// NewPort looks in the host's home and workspace.
func NewPort(h *host.Host) (*Port, error) {
	home, err := h.Home()
	p := &Port{home: home, installed: posixpath.Join(home, "skills")}
	if user := h.Env["HOME"]; user != "" {
		p.roots = append(p.roots, posixpath.Join(user, sharedFolder))
	}
	p.roots = append(p.roots, p.installed)
	p.roots = append(p.roots, posixpath.Join(h.Workspace, sharedFolder), posixpath.Join(h.Workspace, ".tai/skills"))
	return p, err
}

// Folders gives each skill's folder by name. The workspace's hide the user's.
func (p *Port) Folders() map[string]string {
	found := map[string]string{}
	for _, root := range p.roots {
		entries, _ := os.ReadDir(root) // A folder that cannot be read has no skills.
		for _, entry := range entries {
			folder := posixpath.Join(root, entry.Name())
			if nameForm.MatchString(entry.Name()) && isSkill(folder) {
				found[entry.Name()] = folder
			}
		}
	}
	return found
}

// Create gives the new folder.
func (p *Port) Create(skill Skill, replace bool) (string, error) {
	return p.add(skill.Name, replace, func(staged string) error {
		path := posixpath.Join(staged, skillFile)
		return ospath.Error(os.WriteFile(path, []byte(skill.Format()), 0o666), path)
	})
}

// Install gives the new folder. Without a name, the skill's own counts.
func (p *Port) Install(source, name string, replace bool) (string, error) {
	return p.add(name, replace, func(staged string) error {
		if isSkill(source) {
			return copySkill(source, staged)
		}
		if !isFile(source) {
			return nil
		}
		content, err := readStart(source, maxZipBytes+1)
		if err != nil {
			return err
		}
		if len(content) > maxZipBytes {
			return fmt.Errorf("a zip file may be at most %d bytes", maxZipBytes)
		}
		return UnpackZip(content, staged)
	})
}

// add has an empty folder filled, from which one rename installs a skill. What is left of it is removed.
func (p *Port) add(name string, replace bool, fill func(staged string) error) (string, error) {
	stage, err := os.MkdirTemp(p.home, ".skill-")
	if err != nil {
		return "", ospath.Error(err, p.home)
	}
	defer os.RemoveAll(stage)
	staged := posixpath.Join(stage, "new")
	if err := os.Mkdir(staged, 0o777); err != nil {
		return "", ospath.Error(err, staged)
	}
	if err := fill(staged); err != nil {
		return "", err
	}
	if staged, err = skillRoot(staged); err != nil {
		return "", err
	}
	skill, err := Read(staged)
	if err != nil {
		return "", err
	}
	return p.moveIntoPlace(staged, posixpath.Join(stage, "old"), cmp.Or(name, skill.Name), replace)
}

// moveIntoPlace moves any skill of that name to old, and staged to its place.
func (p *Port) moveIntoPlace(staged, old, name string, replace bool) (string, error) {
	if name == "" {
		return "", fmt.Errorf("%s gives no name; pass one", skillFile)
	}
	if err := CheckName(name); err != nil {
		return "", err
	}
	target := posixpath.Join(p.installed, name)
	if _, err := os.Lstat(target); err == nil && !replace {
		return "", fmt.Errorf("skill %s is already installed; set replace to overwrite it", py.Repr(name))
	}
	if err := ospath.MakeDirs(p.installed, 0o700); err != nil {
		return "", err
	}
	if err := os.Rename(target, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", ospath.Error(err, target)
	}
	if err := os.Rename(staged, target); err != nil {
		_ = os.Rename(old, target) // there may have been none
		return "", ospath.Error(err, target)
	}
	return target, nil
}

func skillRoot(staged string) (string, error) {
	if isSkill(staged) {
		return staged, nil
	}
	entries, err := os.ReadDir(staged)
	if err != nil {
		return "", ospath.Error(err, staged)
	}
	var inner []string
	for _, entry := range entries {
		if folder := posixpath.Join(staged, entry.Name()); isSkill(folder) {
			inner = append(inner, folder)
		}
	}
	if len(inner) != 1 {
		return "", fmt.Errorf("the source needs a %s at its top, or in just one top folder of a zip file", skillFile)
	}
	return inner[0], nil
}
