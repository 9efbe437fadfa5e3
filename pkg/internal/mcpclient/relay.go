package mcpclient

import (
	"encoding/json/jsontext"
	"maps"
	"slices"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

// addRelayedResponses returns the params of a tool call with the responses to elicitations among its
// arguments, as a model relays them. It returns nil if one has no response.
func (c *Client) addRelayedResponses(params Params, elicitations map[string]Elicitation) Params {
	var arguments protocol.Object
	if c.options.HandleElicitation == nil || protocol.Unmarshal(protocol.MustMarshal(params["arguments"]), &arguments) != nil {
		return nil
	}
	responses := map[string]jsontext.Value{}
	for _, key := range slices.Sorted(maps.Keys(elicitations)) {
		response, err := c.options.HandleElicitation(key, elicitations[key])
		if err != nil {
			return nil
		}
		var relayed any = protocol.RelayedDecline
		if result, _ := response.(Params); result["action"] == "accept" {
			relayed = Params{}
			if result["content"] != nil {
				relayed = result["content"]
			}
		}
		responses[key], err = protocol.Marshal(relayed)
		if err != nil {
			return nil
		}
	}
	arguments = slices.DeleteFunc(arguments, func(member protocol.Member) bool { return member.Name == protocol.RelayArgument })
	next := maps.Clone(params)
	next["arguments"] = arguments.With(protocol.RelayArgument, protocol.MustMarshal(responses)).Encode()
	return next
}
