package collection

import (
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/oriel/oriel/pkg/internal/server/table"
	"github.com/oriel/oriel/pkg/internal/testutil"
	"github.com/oriel/oriel/pkg/internal/util/netutil"
)

// faultProxy forwards requests to dynalite, and applies one fault to each of the next PutItem requests.
type faultProxy struct {
	mutex      sync.Mutex
	faults     []func(w http.ResponseWriter, forward func())
	operations []string
}

func (p *faultProxy) start(t *testing.T) Partition {
	target, err := url.Parse(dynaliteURL)
	testutil.NoError(t, err)
	upstream := netutil.NewReverseProxy(httputil.NewSingleHostReverseProxy(target))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		p.operations = append(p.operations, operation)
		if operation != "PutItem" || len(p.faults) == 0 {
			upstream.ServeHTTP(w, r)
			return
		}
		fault := p.faults[0]
		p.faults = p.faults[1:]
		fault(w, func() { upstream.ServeHTTP(httptest.NewRecorder(), r) })
	}))
	t.Cleanup(server.Close)
	return UserPartition(newDynamoTable(server.URL), rand.Text())
}

func throttle(w http.ResponseWriter, _ func()) {
	w.WriteHeader(http.StatusBadRequest)
	_, _ = io.WriteString(w, `{"__type":"com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException"}`)
}

func loseResponse(w http.ResponseWriter, forward func()) {
	forward()
	w.WriteHeader(http.StatusInternalServerError)
}

func TestGetAndPutMakeOneRequestEach(t *testing.T) {
	var proxy faultProxy
	partition, notes := proxy.start(t), newCollection[string](t, "notes")
	testutil.NoError(t, notes.Put(t.Context(), partition, "n", new("created")))
	testutil.NoError(t, notes.Put(t.Context(), partition, "n", new("replaced")))
	testutil.Equal(t, getValue[string](t, notes, partition, "n"), "replaced")
	testutil.Equal(t, proxy.operations, []string{"PutItem", "PutItem", "GetItem"})
}

func TestUpdateIsAppliedOnceDespiteThrottlingAndALostResponse(t *testing.T) {
	var proxy faultProxy
	proxy.faults = append(proxy.faults, throttle, loseResponse, throttle)
	partition, counters := proxy.start(t), newCollection[int](t, "counters")
	_, err := counters.Update(t.Context(), partition, "views", increment)
	testutil.NoError(t, err)
	testutil.Equal(t, getValue[int](t, counters, partition, "views"), 1)
}

func TestUpdateIsNotRepeatedWhenALostResponseIsFollowedByAnotherWrite(t *testing.T) {
	var proxy faultProxy
	partition, counters := proxy.start(t), newCollection[int](t, "counters")
	proxy.faults = append(proxy.faults, func(w http.ResponseWriter, forward func()) {
		loseResponse(w, forward)
		if _, err := counters.Update(t.Context(), Partition{newDynamoTable(dynaliteURL), partition.Name}, "views", increment); err != nil {
			t.Error(err)
		}
	})
	if _, err := counters.Update(t.Context(), partition, "views", increment); !errors.Is(err, table.ErrOutcomeUnknown) || !table.IsRaceLost(err) {
		t.Errorf("Update returned %v", err)
	}
	testutil.Equal(t, getValue[int](t, counters, partition, "views"), 2)
}
