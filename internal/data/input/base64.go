package input

import (
	"encoding/base64"
	"strings"
)

// findBase64 decodes the longest block of base64 in text, in either alphabet. It
// may be wrapped, quoted, and among prompts or in a log. It returns nil if there is none.
func findBase64(text string) []byte {
	const shortest = 16 // less is a word

	var best, block base64Block
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		gap := strings.LastIndexAny(line, " \t") + 1
		prefixWords, word := len(strings.Fields(line[:gap])), strings.Trim(line[gap:], `"'`)
		if line == "" || block.add(word, prefixWords) {
			continue
		}
		if len(block.digits) > len(best.digits) {
			best = block
		}
		block = base64Block{width: len(word), prefixWords: prefixWords}
		block.add(word, prefixWords)
	}
	if len(block.digits) > len(best.digits) {
		best = block
	}
	if len(best.digits) < shortest {
		return nil
	}
	// One digit is no byte. It is all that can be wrong, and only in text that was cut.
	data, _ := base64.RawStdEncoding.AppendDecode(nil, best.digits)
	return data
}

// A base64Block is some lines that end in base64. All but the last have the same width.
type base64Block struct {
	digits             []byte // in the standard alphabet, without padding
	width, prefixWords int
	isOver             bool
}

// add reports whether a line with that last word belongs to the block.
func (b *base64Block) add(word string, prefixWords int) bool {
	if b.isOver || b.width == 0 || len(word) > b.width || prefixWords != b.prefixWords {
		return false
	}
	digits, unpadded := b.digits, strings.TrimRight(word, "=")
	for _, c := range []byte(unpadded) {
		switch {
		case c == '-':
			c = '+'
		case c == '_':
			c = '/'
		case 'A' <= c && c <= 'Z', 'a' <= c && c <= 'z', '0' <= c && c <= '9', c == '+', c == '/':
		default:
			b.isOver = true
			return false
		}
		digits = append(digits, c)
	}
	b.digits, b.isOver = digits, len(unpadded) < b.width
	return true
}
