package devstack

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/server/files/locals3"
	"github.com/oriel/oriel/pkg/internal/util/keyfile"
)

// openData loads the stack's stored data, and returns the functions' environment variables for it.
func (s *Stack) openData() ([]string, error) {
	variables, err := s.openDataDirectory()
	if err != nil {
		return nil, err
	}
	s.filesBucket, err = locals3.Start(filepath.Join(cmp.Or(s.options.DataDirectory, s.temporaryDirectory), layout.FilesDir))
	if err != nil {
		return nil, err
	}
	return append(variables, env.LocalFilesBucket+"="+s.filesBucket.URL), nil
}

func (s *Stack) openDataDirectory() (variables []string, err error) {
	directory := s.options.DataDirectory
	if directory == "" {
		s.temporaryDirectory, err = os.MkdirTemp("", "oriel-data-")
		return []string{env.DataDirectory + "=" + s.temporaryDirectory, env.SealKey + "=" + rand.Text()}, err
	}
	// The key must last as long as the data that it encrypts.
	sealKey, err := keyfile.Load(filepath.Join(directory, "seal-key"))
	if err != nil {
		return nil, err
	}
	return []string{env.DataDirectory + "=" + directory, env.SealKey + "=" + sealKey}, s.persistJobs(filepath.Join(directory, JobsBucket))
}

// persistJobs does nothing while another stack uses directory. Each has its own copy of the
// bucket in memory, so this one would see the other's running jobs as abandoned, and fail them.
func (s *Stack) persistJobs(directory string) error {
	lock := flock.New(directory + ".lock")
	isLocked, err := lock.TryLock()
	if !isLocked {
		return err
	}
	s.jobsLock = lock
	return s.S3.Persist(JobsBucket, directory, func(key string, age time.Duration) bool {
		return !strings.HasPrefix(key, layout.StatePrefix) && age > layout.JobDays*24*time.Hour
	})
}

func (s *Stack) closeData() {
	_ = os.RemoveAll(s.temporaryDirectory) // the system removes what is left
	if s.jobsLock != nil {
		_ = s.jobsLock.Close() // exiting also releases it
	}
}
