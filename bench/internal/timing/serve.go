package timing

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// A Server is a running "lexspace serve".
type Server struct {
	*exec.Cmd
	Address string // a URL that ends with a slash
}

// Serve starts a server on a free loopback port, with the given models and options.
func Serve(ctx context.Context, program string, args ...string) (*Server, error) {
	s := &Server{Cmd: exec.CommandContext(ctx, program, append([]string{"serve", "--quiet", "--host=127.0.0.1", "--port=0"}, args...)...)}
	s.Stderr = os.Stderr
	out, err := s.StdoutPipe()
	if err != nil {
		return nil, err
	} else if err := s.Start(); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	if s.Address = strings.TrimSpace(line); !strings.HasPrefix(s.Address, "http://127.0.0.1:") {
		s.Stop()
		return nil, fmt.Errorf("the server printed %q, not a loopback address", line)
	}
	return s, nil
}

// Stop ends the server.
func (s *Server) Stop() {
	s.Process.Kill()
	s.Wait()
}
