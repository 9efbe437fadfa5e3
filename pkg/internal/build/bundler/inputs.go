package bundler

import (
	"hash/maphash"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// timestampResolution is how far a file's modification time may be behind the system clock.
const timestampResolution = 10 * time.Millisecond

// inputSet collects the paths that one view's build depends on. It is safe for concurrent use.
type inputSet struct {
	viewsDir string
	// configuration is hashed before the build, and paths after it.
	configuration snapshot
	paths         sync.Map
}

// newInputSet starts with the view's page, and the configuration files directly in views/.
func newInputSet(dir string) *inputSet {
	viewsDir := filepath.Dir(dir)
	inputs := &inputSet{viewsDir: viewsDir, configuration: snapshot{viewsDir: hashPath(viewsDir)}}
	for _, path := range listSourceFiles(viewsDir, func(string) bool { return true }) {
		inputs.configuration[path] = hashPath(path)
	}
	inputs.add(filepath.Join(dir, pageFile))
	return inputs
}

// add records files, and what can change how they resolve or compile: the names beside them, and
// the tsconfig.json and package.json of each directory up to views/.
func (s *inputSet) add(paths ...string) {
	for _, path := range paths {
		if isInstalled(path) {
			continue
		}
		s.paths.Store(path, nil)
		for dir := filepath.Dir(path); strings.HasPrefix(dir, s.viewsDir+string(filepath.Separator)); dir = filepath.Dir(dir) {
			for _, name := range []string{"", "tsconfig.json", "package.json"} {
				s.paths.Store(filepath.Join(dir, name), nil)
			}
		}
	}
}

// snapshot maps paths to the hashes of their contents. A nil snapshot is never current.
type snapshot map[string]uint64

// takeSnapshot returns nil if an input has changed since startTime, because the build may have
// read either version.
func (s *inputSet) takeSnapshot(startTime time.Time) snapshot {
	hashes := maps.Clone(s.configuration)
	for key := range s.paths.Range {
		path, _ := key.(string)
		if _, isHashed := hashes[path]; isHashed {
			continue
		}
		hashes[path] = hashPath(path)
		if info, err := os.Stat(path); err == nil && info.ModTime().After(startTime.Add(-timestampResolution)) {
			return nil
		}
	}
	return hashes
}

func (s snapshot) isCurrent() bool {
	for path, hash := range s {
		if hashPath(path) != hash {
			return false
		}
	}
	return s != nil
}

var hashSeed = maphash.MakeSeed()

// hashPath hashes a file's contents or a directory's source names. A missing path hashes to zero.
func hashPath(path string) uint64 {
	if data, err := os.ReadFile(path); err == nil {
		return maphash.Bytes(hashSeed, data)
	}
	names, err := fs.Glob(os.DirFS(path), "*")
	if err != nil || len(names) == 0 {
		return 0
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !IsSourceName(name) })
	return maphash.String(hashSeed, strings.Join(names, "/"))
}
