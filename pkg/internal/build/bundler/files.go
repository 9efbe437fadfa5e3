package bundler

import (
	"bytes"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// projectRoot returns the parent of views/, given one view's directory.
func projectRoot(dir string) string { return filepath.Dir(filepath.Dir(dir)) }

// projectPath returns the project-relative path of a file of the view in dir.
func projectPath(dir, name string) string {
	return filepath.ToSlash(filepath.Join(filepath.Base(filepath.Dir(dir)), filepath.Base(dir), name))
}

func fileExists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// IsSourceName reports whether a file or directory name under views/ can be source, as opposed to
// an installed package, generated output or an editor's temporary file.
func IsSourceName(name string) bool {
	return !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, "~") && !strings.HasSuffix(name, ".gen.d.ts") && name != "node_modules"
}

// isInstalled reports whether path belongs to an npm package. The lock file represents those.
func isInstalled(path string) bool {
	return strings.Contains(filepath.ToSlash(path), "/node_modules/")
}

// listSourceFiles returns the source files under root, except in the directories that skipDir selects.
func listSourceFiles(root string, skipDir func(path string) bool) (paths []string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // the callback returns no error
		switch {
		case err != nil || path == root: // the compiler reports an unreadable file that it needs
		case entry.IsDir() && (!IsSourceName(entry.Name()) || skipDir(path)):
			return filepath.SkipDir
		case !entry.IsDir() && IsSourceName(entry.Name()):
			paths = append(paths, path)
		}
		return nil //nolint:nilerr // see the first case
	})
	return paths
}

// WriteIfChanged replaces a file atomically, since a starting function or a concurrent build may be reading
// it. An unchanged file is not rewritten, so file watchers are not triggered.
func WriteIfChanged(path string, data []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temporaryPath := filepath.Join(filepath.Dir(path), "."+rand.Text())
	if err := os.WriteFile(temporaryPath, data, 0o644); err != nil {
		return err
	}
	return os.Rename(temporaryPath, path)
}
