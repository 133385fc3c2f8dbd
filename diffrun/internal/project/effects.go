package project

import (
	"fmt"
	"path/filepath"
	"strings"

	"taidiff/cases"
)

// checkEffects checks the keys that say what a call finds in its folder, and which of its effects are compared.
func (f *Function) checkEffects() error {
	for path := range f.Files {
		if !filepath.IsLocal(strings.TrimPrefix(path, "{home}/")) {
			return fmt.Errorf("files: %q leaves the scratch folder; make it relative, or begin it with {home}/", path)
		}
	}
	for _, channel := range f.Off {
		if err := oneOf("off", channel, cases.Stdout, cases.Files); err != nil {
			return err
		}
	}
	return nil
}
