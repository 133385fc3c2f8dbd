package skills

import (
	"errors"
	"fmt"
	"os"

	"taidiff/port/internal/ospath"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
	"taidiff/port/py/zipfile"
)

const (
	maxBytes   = 32 << 20
	maxEntries = 2000
	maxName    = 512

	encryptedOrPatched = 0x61
)

var errDamagedMember = errors.New("it is damaged")

func checkSize(entries, size int) error {
	if entries > maxEntries {
		return fmt.Errorf("a skill may hold at most %d files and folders", maxEntries)
	}
	if size > maxBytes {
		return fmt.Errorf("a skill may hold at most %d bytes, unpacked", maxBytes)
	}
	return nil
}

// UnpackZip fills an empty folder. After a failure, the caller removes what is there.
func UnpackZip(content []byte, folder string) error {
	members, err := zipfile.Members(content)
	if err != nil {
		return errors.New("not a zip file, or a damaged one")
	}
	size := 0
	for _, member := range members {
		size += member.Size
	}
	if err := checkSize(len(members), size); err != nil {
		return err
	}
	for _, member := range members {
		if err = refusal(member); err == nil {
			err = extract(member, folder)
		}
		if err != nil {
			return fmt.Errorf("cannot unpack %s: %w", py.Repr(py.Slice(member.Name, 0, maxName)), py.OSError(err))
		}
	}
	return nil
}

func refusal(member *zipfile.Member) error {
	switch {
	case py.Len(member.Name) > maxName:
		return fmt.Errorf("its name is longer than %d characters", maxName)
	case !member.IsDir() && member.Path() == "":
		return errors.New("it has no name")
	case member.Flags&encryptedOrPatched != 0:
		return errors.New("it is encrypted, or is a patch")
	case !member.Supported():
		return fmt.Errorf("compression method %d is not supported", member.Method)
	}
	return nil
}

// extract meets faults in the order that ZipFile.extract does.
func extract(member *zipfile.Member, folder string) error {
	target := posixpath.Join(folder, member.Path())
	parent, _ := posixpath.Split(target)
	if _, err := os.Stat(parent); err != nil {
		if err := os.MkdirAll(parent, 0o777); err != nil {
			return err
		}
	}
	if member.IsDir() {
		if ospath.IsDir(target) {
			return nil
		}
		return os.Mkdir(target, 0o777)
	}
	if member.CheckHeader() != nil {
		return errDamagedMember
	}
	data, damage := member.Read()
	if err := os.WriteFile(target, data, 0o666); err != nil {
		return err
	}
	if damage != nil {
		return errDamagedMember
	}
	return nil
}
