package cases

import "regexp"

var (
	identRe  = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)
	setting  = regexp.MustCompile(`^(\w+)=?[^\w=]*$`)
	percent  = regexp.MustCompile(`^[Aa]{1,2}[,%]`)
	greedy   = regexp.MustCompile(`^[ab]*a$`)
	anywhere = regexp.MustCompile(`a+b`)
)

func Tests(s string) [3]bool {
	return [3]bool{identRe.MatchString(s), setting.MatchString(s), percent.MatchString(s)}
}

func MissGoesBack(s string) bool { return greedy.MatchString(s) }

func MissAnywhere(s string) bool { return anywhere.MatchString(s) }

var (
	entry   = regexp.MustCompile(`^(a+|UTC)(,(b*))?[= ]([^,]*)`)
	lazyEnd = regexp.MustCompile(`^(a+?)`)
	lastOne = regexp.MustCompile(`^([ab])+`)
)

func Entry(s string) []string { return entry.FindStringSubmatch(s) }

func MissLazyGroup(s string) []string { return lazyEnd.FindStringSubmatch(s) }

func MissRepeatedGroup(s string) []string { return lastOne.FindStringSubmatch(s) }

var (
	spacesRe  = regexp.MustCompile(`[\s,]+`)
	nonLetter = regexp.MustCompile(`[^a-zé]`)
	word      = regexp.MustCompile(`[^ ,世]+`)
	comma     = regexp.MustCompile(`,`)
	lazy      = regexp.MustCompile(`[ab]+?`)
	pair      = regexp.MustCompile(`[ab]{1,2}`)
	whole     = regexp.MustCompile(`^[ab]+$`)
	optional  = regexp.MustCompile(`[ab]*`)
)

func Squeezed(s string) string { return spacesRe.ReplaceAllString(s, " ") }

func Letters(s, with string) string { return nonLetter.ReplaceAllLiteralString(s, with) }

func Words(s string) []string { return word.FindAllString(s, -1) }

func Fields(s string) []string { return comma.Split(s, -1) }

func MissLazy(s string) string { return lazy.ReplaceAllString(s, "x") }

func MissAtMostTwo(s string) string { return pair.ReplaceAllString(s, "x") }

func MissAnchored(s string) string { return whole.ReplaceAllString(s, "x") }

func MissEmptyMatches(s string) string { return optional.ReplaceAllString(s, "x") }

func MissExpanded(s string) string { return spacesRe.ReplaceAllString(s, "<$0>") }

func MissFirstFew(s string) ([]string, []string) { return word.FindAllString(s, 2), comma.Split(s, 2) }

var zone = regexp.MustCompile(`^(UTC|Local|b?)$`)

var image = regexp.MustCompile(`\.(png|jpe?g)$`)

func Kinds(a, b string) [3]bool {
	return [3]bool{zone.MatchString(a), zone.MatchString(b), image.MatchString(a)}
}
