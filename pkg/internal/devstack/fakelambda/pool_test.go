package fakelambda

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/oriel/oriel/pkg/internal/testutil"
)

// TestMain also serves as the bootstrap, using the official runtime client.
func TestMain(m *testing.M) {
	if os.Getenv("FUNCTION_VERSION") == "" {
		m.Run()
		return
	}
	lambda.Start(func(action string) (string, error) {
		switch action {
		case "fail":
			return "", errors.New("handler error")
		case "exit":
			os.Exit(3)
		case "hang":
			time.Sleep(time.Hour)
		}
		return os.Getenv("FUNCTION_VERSION"), nil
	})
}

func newFunction(version string, timeout time.Duration) Function {
	return Function{Name: "test", Command: []string{os.Args[0]}, Env: []string{"FUNCTION_VERSION=" + version}, Timeout: timeout}
}

func startPool(t *testing.T) *Pool {
	pool := NewPool()
	t.Cleanup(pool.Close)
	pool.Update(newFunction("1", testutil.Timeout))
	return pool
}

// invoke occupies an instance until the returned function reads and closes the response.
func invoke(t *testing.T, pool *Pool) (readResponse func() string) {
	response, err := pool.Invoke(t.Context(), []byte(`""`))
	testutil.NoError(t, err)
	return func() string {
		defer response.Close()
		body, err := io.ReadAll(response)
		testutil.NoError(t, err)
		return string(body)
	}
}

func TestPoolStartsAnInstanceOnlyWhenAllAreBusy(t *testing.T) {
	pool := startPool(t)
	invoke(t, pool)()
	readFirst := invoke(t, pool)
	testutil.Equal(t, len(pool.Instances()), 1)
	invoke(t, pool)()
	readFirst()
	testutil.Equal(t, len(pool.Instances()), 2)
}

func TestUpdateDrainsBusyInstances(t *testing.T) {
	pool := startPool(t)
	readOld := invoke(t, pool)
	old := pool.Instances()[0]
	pool.Update(newFunction("2", testutil.Timeout))
	testutil.Equal(t, invoke(t, pool)(), `"2"`)
	testutil.Equal(t, readOld(), `"1"`)
	testutil.Equal(t, old.Alive(), false)
}

func TestFailuresAreReportedAndReleaseTheirSlot(t *testing.T) {
	pool := startPool(t)
	for payload, expected := range map[string]string{`"fail"`: "handler error", `"exit"`: "exit status 3"} {
		_, err := pool.Invoke(t.Context(), []byte(payload))
		testutil.Contains(t, fmt.Sprint(err), expected)
		testutil.Equal(t, len(pool.slots), 0)
		testutil.Equal(t, invoke(t, pool)(), `"1"`)
	}
}

func TestTimeoutKillsTheInstance(t *testing.T) {
	pool := startPool(t)
	pool.Update(newFunction("1", 50*time.Millisecond))
	_, err := pool.Invoke(t.Context(), []byte(`"hang"`))
	testutil.Equal(t, errors.Is(err, context.DeadlineExceeded), true)
	testutil.Equal(t, len(pool.Instances()), 0)
}

func TestInvokeWaitsAtTheConcurrencyLimit(t *testing.T) {
	pool := startPool(t)
	pool.slots = make(chan struct{}, 1)
	defer invoke(t, pool)()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := pool.Invoke(ctx, nil)
	testutil.Equal(t, errors.Is(err, context.DeadlineExceeded), true)
}

func TestCloseKillsInstancesAndRejectsEvents(t *testing.T) {
	pool := startPool(t)
	invoke(t, pool)()
	instance := pool.Instances()[0]
	pool.Close()
	testutil.Equal(t, instance.Alive(), false)
	_, err := pool.Invoke(t.Context(), nil)
	testutil.Contains(t, fmt.Sprint(err), "not deployed")
}
