package term

import (
	"encoding/json"
	"io"
)

// WriteJSON prints a command's result as one indented document.
func WriteJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
