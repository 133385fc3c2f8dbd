package stage

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/model"
)

// These are in the folder that a side's run is kept in, with its home and its workspace.
const (
	requestsFolder = "requests"
	besideFolder   = "beside" // for what the side wrote beside its home and its workspace
	channelsFile   = "channels.json"
)

// keep copies all that was compared into a folder, in place of any earlier copy.
func (s *snapshot) keep(to string, requests []model.Request, channels wire.Object) error {
	for _, name := range []string{homeFolder, workspaceFolder, besideFolder, requestsFolder} {
		if err := RemoveAll(filepath.Join(to, name)); err != nil {
			return err
		}
	}
	if err := keepRequests(requests, filepath.Join(to, requestsFolder)); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(to, channelsFile), append(wire.Indent(channels, 2), '\n'), 0o644); err != nil {
		return err
	}
	return s.keepFiles(to)
}

func keepRequests(requests []model.Request, to string) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	for i, request := range requests {
		if err := os.WriteFile(filepath.Join(to, fmt.Sprintf("%03d.json", i)), request.Body, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// keepFiles leaves out special files, and files that would bring the total past maxReadBytes.
// Ignored files have a total of their own, so that they cannot crowd out those that were compared.
func (s *snapshot) keepFiles(to string) error {
	room := map[bool]int64{false: maxReadBytes, true: maxReadBytes}
	return walk(s.root, ".", func(name string, info fs.FileInfo) error {
		target := filepath.Join(to, name)
		if top, _, _ := strings.Cut(name, "/"); top != homeFolder && top != workspaceFolder {
			target = filepath.Join(to, besideFolder, name)
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		switch ignored := s.ignores(name); {
		case info.IsDir():
			return os.Mkdir(target, info.Mode().Perm()|0o700)
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := s.root.Readlink(name)
			if err != nil {
				return err
			}
			return os.Symlink(link, target)
		case info.Mode().IsRegular() && info.Size() <= room[ignored]:
			room[ignored] -= info.Size()
			return copyOut(s.root, name, info, target)
		}
		return nil
	})
}
