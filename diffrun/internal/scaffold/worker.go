package scaffold

import (
	_ "embed"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"taidiff/diffrun/internal/project"
)

// goVersion is the Go that port/py needs.
const goVersion = "1.26.0"

//go:embed _worker/main.go
var workerMain []byte

// workerTest takes the paths of the project file and of the recording.
//
//go:embed _worker/port_test.go.txt
var workerTest string

// goModule is a Go module of the user's.
type goModule struct {
	path      string
	folder    string
	goVersion string // "" if its go.mod has none
}

// workerFiles returns the files of the worker, by their slash-separated paths in its folder.
func (p Plan) workerFiles() (map[string][]byte, error) {
	functions, err := stubs(p.Functions)
	if err != nil {
		return nil, err
	}
	parent, err := enclosingModule(filepath.Dir(p.Worker))
	if err != nil {
		return nil, err
	}
	library, err := libraryFiles()
	if err != nil {
		return nil, err
	}
	recording := filepath.Join(filepath.Dir(p.File), project.DefaultRecording)
	test := fmt.Appendf(nil, workerTest, relativePath(p.Worker, p.File), relativePath(p.Worker, recording))
	files := map[string][]byte{
		"port_test.go":                         test,
		".gitignore":                           []byte("/bin/\n"),
		"functions.go":                         functions,
		"main.go":                              workerMain,
		"go.mod":                               goModFile(p.Worker, parent),
		"go.work":                              goWorkFile(p.Worker, parent),
		path.Join(libraryModule, manifestName): manifestOf(library).encode(),
	}
	for name, content := range library {
		files[path.Join(libraryModule, name)] = content
	}
	return files, nil
}

// enclosingModule returns the module that a folder belongs to, or nil if there is none that the worker could use.
func enclosingModule(folder string) (*goModule, error) {
	file := filepath.Join(folder, "go.mod")
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		if folder == filepath.Dir(folder) {
			return nil, nil
		}
		return enclosingModule(filepath.Dir(folder))
	}
	if err != nil {
		return nil, err
	}
	parsed, err := modfile.ParseLax(file, content, nil)
	if err != nil {
		return nil, fmt.Errorf("the worker would import from the Go module around it, but: %w", err)
	}
	if parsed.Module == nil || parsed.Module.Mod.Path == libraryModule { // A workspace cannot hold one name twice.
		return nil, nil
	}
	found := &goModule{path: parsed.Module.Mod.Path, folder: folder}
	if parsed.Go != nil {
		found.goVersion = parsed.Go.Version
	}
	return found, nil
}

// goModFile names the worker as a package of the parent module, which lets it import that module's internal packages.
// The replace line keeps the copy of port/py usable with GOWORK=off.
func goModFile(worker string, parent *goModule) []byte {
	name := "worker"
	if parent != nil {
		name = path.Join(parent.path, relativePath(parent.folder, worker))
		if module.CheckImportPath(name) != nil { // A folder's name may hold a space, for example.
			name = path.Join(parent.path, "diffrun-worker")
		}
	}
	const format = "module %s\n\ngo %s\n\nrequire %[3]s v0.0.0\n\nreplace %[3]s => ./%[3]s\n"
	return fmt.Appendf(nil, format, name, goVersion, libraryModule)
}

// goWorkFile lists the modules that the worker can import. Go takes the nearest go.work, so this one also keeps a
// go.work in a folder above from breaking the build.
func goWorkFile(worker string, parent *goModule) []byte {
	newest := goVersion
	uses := "\t.\n\t./" + libraryModule + "\n"
	if parent != nil {
		uses += "\t" + relativePath(worker, parent.folder) + "\n"
		if version.Compare("go"+parent.goVersion, "go"+newest) > 0 {
			newest = parent.goVersion
		}
	}
	const format = "// The worker can import these modules. Add one with \"go work use FOLDER\".\ngo %s\n\nuse (\n%s)\n"
	return fmt.Appendf(nil, format, newest, uses)
}

// relativePath returns the slash-separated way from one absolute folder to another.
func relativePath(from, to string) string {
	relative, _ := filepath.Rel(from, to) // It cannot fail for two absolute paths.
	return filepath.ToSlash(relative)
}
