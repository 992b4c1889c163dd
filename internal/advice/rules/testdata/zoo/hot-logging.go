package zoo

import (
	"log"
	"log/slog"
)

type service struct{ log *log.Logger }

func (s *service) debugf(format string, args ...any) { s.log.Printf(format, args...) }

func (s *service) handle(id int) {
	s.debugf("request %d", id) // want
}

func structured(id int) {
	slog.Info("request", "id", id) // want
}

func giveUp(err error) { log.Fatal(err) }

// Print is a logger's own code.
func (s *service) Print(level int, line string) error {
	if level > 0 {
		s.log.Print(line)
	}
	return nil
}
