package server

// Handle lets a public type contain a Server without exposing it. Only this
// module can import [Of].
type Handle struct {
	// server is a *Server. With that type, every package of an app would compile the generic types that it contains.
	server any
}

// NewHandle wraps server.
func NewHandle(server *Server) Handle { return Handle{server} }

func (h Handle) unwrap() any { return h.server }

// Of returns the server of a value that embeds a [Handle], such as an *oriel.App.
func Of(app interface{ unwrap() any }) *Server { return app.unwrap().(*Server) }
