package oriel

import (
	"context"
	"encoding/json/jsontext"
	"reflect"

	"github.com/oriel/oriel/pkg/internal/protocol"
	"github.com/oriel/oriel/pkg/internal/server"
	"github.com/oriel/oriel/pkg/internal/server/schema"
)

// erasedHandler is a handler without its type parameters.
//
// An app's package compiles every generic function that it calls, and the generic methods of every type
// that those functions or an exported type's methods mention. For the dispatcher's types, that takes a
// quarter of a second in each package, at each save. So this package's generic functions only erase their
// types, and its exported types have no field or method that mentions the dispatcher.
type erasedHandler struct {
	// input and output are nil pointers to In and Out.
	input, output any
	// call takes a pointer to an In, and returns a pointer to an Out. It is nil if the handler is.
	call func(ctx context.Context, input any) (output any, err error)
}

func eraseTypes[In, Out any](handler func(context.Context, In) (Out, error)) erasedHandler {
	erased := erasedHandler{input: (*In)(nil), output: (*Out)(nil)}
	if handler != nil {
		erased.call = func(ctx context.Context, input any) (any, error) {
			output, err := handler(ctx, *input.(*In))
			return &output, err
		}
	}
	return erased
}

func getTargetType(pointer any) reflect.Type { return reflect.TypeOf(pointer).Elem() }

// bindHandler adapts a handler to the dispatcher. encode receives a pointer to the handler's output.
func bindHandler(
	input *schema.Input, handler erasedHandler, encode func(context.Context, any) (protocol.Result, error),
) func(jsontext.Value) (server.Handler, error) {
	inputType := getTargetType(handler.input)
	return func(arguments jsontext.Value) (server.Handler, error) {
		in := reflect.New(inputType).Interface()
		if err := input.Decode(arguments, in); err != nil {
			return nil, err
		}
		return func(ctx context.Context) (protocol.Result, error) {
			out, err := handler.call(ctx, in)
			if err != nil {
				return protocol.Result{}, err
			}
			return encode(ctx, out)
		}, nil
	}
}
