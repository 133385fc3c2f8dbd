package stage

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"taidiff/diffrun/internal/model"
)

const requestsFolder = "requests"

// keepCopy copies the home, the workspace and the request bodies into a folder, in place of any earlier copy.
func keepCopy(root *os.Root, requests []model.Request, to string) error {
	for _, folder := range []string{homeFolder, workspaceFolder, requestsFolder} {
		if err := RemoveAll(filepath.Join(to, folder)); err != nil {
			return err
		}
	}
	if err := keepRequests(requests, filepath.Join(to, requestsFolder)); err != nil {
		return err
	}
	return keepFiles(root, to)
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
func keepFiles(root *os.Root, to string) error {
	room := int64(maxReadBytes)
	return walk(root, ".", func(name string, info fs.FileInfo) error {
		target := filepath.Join(to, name)
		switch {
		case path.Dir(name) == "." && name != homeFolder && name != workspaceFolder:
			return fs.SkipDir
		case info.IsDir():
			return os.Mkdir(target, info.Mode().Perm()|0o700)
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := root.Readlink(name)
			if err != nil {
				return err
			}
			return os.Symlink(link, target)
		case info.Mode().IsRegular() && info.Size() <= room:
			room -= info.Size()
			return copyOut(root, name, info, target)
		}
		return nil
	})
}
