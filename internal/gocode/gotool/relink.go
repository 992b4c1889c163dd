package gotool

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// actionsFile is where go notes the commands of a Relinkable build.
const actionsFile = "actions.json"

// Relink repeats the last step of a Relinkable build, with another output and further flags for the linker.
// That takes half the time of a build that has all else cached, and no later edit of the source can get into it.
func (p *Package) Relink(ctx context.Context, built, output string, flags []string) error {
	text, err := os.ReadFile(filepath.Join(filepath.Dir(built), actionsFile))
	if err != nil {
		return err
	}
	var actions []struct {
		Mode string
		Cmd  []string
	}
	if err := json.Unmarshal(text, &actions); err != nil {
		return err
	}
	for _, action := range actions {
		if action.Mode != "link" || len(action.Cmd) == 0 {
			continue
		}
		// A wrapper from -toolexec would come before the linker, and its work would be lost.
		words := splitCommand(action.Cmd[0])
		if last := len(words) - 1; last > 1 && words[1] == "-o" {
			args := slices.Concat([]string{"tool", "link"}, words[1:last], flags, []string{"-o", output, words[last]})
			_, err := run(ctx, p.workDir, args...)
			return err
		}
	}
	return errors.New("go noted no plain command of the linker")
}

// splitCommand reads the words of a command, in which go has quoted those that need it.
func splitCommand(line string) (words []string) {
	for line != "" {
		word, _, _ := strings.Cut(line, " ")
		length := len(word)
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			word, _ = strconv.Unquote(quoted)
			length = len(quoted)
		}
		words, line = append(words, word), strings.TrimPrefix(line[length:], " ")
	}
	return words
}
